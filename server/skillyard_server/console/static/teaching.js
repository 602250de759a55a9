// The ways into teaching a sentence, for the playground, a trace and the feedback queue.
import { may, rpc } from "./api.js";
import { button, h, put, toast } from "./dom.js";
import { everyCommand } from "./steps.js";
import { isPlain, labelling } from "./teaching/labelling.js";
import { lessonForm } from "./teaching/lesson.js";
import { reading } from "./teaching/sentence.js";
import { routedSkills } from "./teaching/skills.js";
import { language, t } from "./words.js";

const isDeclined = ({ decision, reason }) => decision === "DECISION_REJECT" && reason === "REASON_CONFIDENCE";

// The skill that the sentence goes to now, or none.
export const asRouted = ({ routed, skill }) => (isDeclined(routed) ? "" : skill);

// `said` is as for `labelling`. `taught(row)` is called once a fix is in service.
export async function teach(said, taught = () => {}) {
  const skills = await routedSkills();
  const label = labelling(said, skills, { propose: asRouted, careful: true, onchange: () => lesson.draw() });
  const lesson = lessonForm(label, skills, taught);
  const close = () => dialog.close();
  const onkeydown = (event) => isPlain(event) && label.key(event) && event.preventDefault();
  const heading = h(".row.spread", h("h2", t("teachTitle")), button([h("kbd", "Esc"), t("closeTeaching")], close, "quiet"));
  const dialog = h("dialog.teaching", { onkeydown, "aria-label": t("teachTitle") }, heading, label.box, lesson.box);
  // A modal dialog would cover them.
  const toasts = document.getElementById("toasts");
  dialog.append(toasts);
  dialog.addEventListener("close", () => {
    document.body.append(toasts);
    dialog.remove();
  });
  for (const event of ["hashchange", "signedout"]) addEventListener(event, close, { once: true });
  document.body.append(dialog);
  dialog.showModal();
  label.focus();
}

// Each command of a trace, or of a turn in the same shape: its reading, its rating and its five steps.
export function teaching({ id, startTime, request, response, redacted }, callers) {
  function above(command, at) {
    if (redacted) return h("p.notice.warn", t("secretSentence"));
    if (!command.said || command.depth || command.tracking) return null;
    const said = { text: command.said, now: request.now, sayTime: startTime };
    const rating = (right) => async () => {
      await rpc("Rate", { traceId: id, command: at, right, caller: request.caller });
      toast(t("rated"));
    };
    const [shown, name] = [h("div", reading(said.text, { values: [], unexplained: [] })), h("strong")];
    const teachButton = may("editor") && button(t("teach"), () => teach(said), "primary");
    const actions = h(".row", button(t("right"), rating(true)), button(t("wrong"), rating(false)), teachButton);
    if (teachButton) {
      const { skill, arguments: values, sources, problems, obstacle, targets, candidates } = command;
      const asItWas = { skill, arguments: values, sources, problems, obstacle, targets, candidates };
      const show = (found) => {
        put(shown, reading(said.text, found), found.secret && h("p.notice.warn", t("secretSentence")));
        put(name, skill && !command.offers.length ? found.skillName : found.skillName && t("nearestSkill", { skill: found.skillName }));
        actions.hidden = found.secret;
      };
      // The plain sentence stays if it cannot be read, as when its skill is gone.
      rpc("GetReading", { ...said, command: asItWas, language }).then(show, () => {});
    }
    return h(".understood", shown, h(".row.spread", name, actions));
  }
  return everyCommand(request, response ?? { commands: [] }, callers, above);
}
