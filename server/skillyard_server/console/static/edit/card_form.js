// A card or a tool as a form. It changes only the keys that it shows.
import { may } from "../api.js";
import { labelOf } from "../catalogue.js";
import { button, h } from "../dom.js";
import { t } from "../words.js";
import {
  asFields, asList, checkbox, choiceInput, field, hoursInput, isBlank, linesBox, listInput, textBox, textInput,
} from "./controls.js";
import { exampleInput } from "./examples.js";

const EFFECTS = ["read", "write", "irreversible"];
// What says which skill this is, and what the page's own buttons change.
const SHOWN_ELSEWHERE = ["id", "name", "type", "rpc", "status", "parameters"];

export const keyName = (path) => t(`key.${path.join(".")}`, {}, path.join(" › "));

// `edit(path, value)` is called with each change, and null removes the key. `opened` has the open sections.
export function cardForm({ fields, adminKeys }, { skill, isTool, opened }, edit) {
  const shown = new Set(SHOWN_ELSEWHERE);

  // The value at a path, and what changes it. A key that was there stays, with its comment, while it is blank.
  function at(...path) {
    const value = path.reduce((outer, key) => asFields(outer)[key], fields);
    shown.add(path[0]);
    return [value, (changed) => edit(path, isBlank(changed) && value === undefined ? null : changed)];
  }

  // The same for a key that may not be blank.
  function optional(...path) {
    return [at(...path)[0], (changed) => edit(path, isBlank(changed) || changed === false ? null : changed)];
  }

  function section(name, ...parts) {
    const details = h("details.section", { open: opened.has(name), "data-section": name });
    details.append(h("summary", t(`section.${name}`)), h("div", parts));
    details.addEventListener("toggle", () => (details.open ? opened.add(name) : opened.delete(name)));
    return details;
  }

  function list(path, make) {
    const box = field(keyName(path), listInput(...at(...path), t("addItem"), make), t(`help.${path.join(".")}`));
    box.dataset.key = path.join(".");
    return box;
  }

  const sentence = (text, change) => textInput(text, change, { "aria-label": t("sentence") });
  const inputs = skill.inputs.filter((each) => !each.rules?.sensitive);
  const example = (item, change) => exampleInput(item, change, inputs);

  function control(key, make) {
    const forAdmins = skill.bound && adminKeys.includes(key);
    const label = [keyName([key]), " ", forAdmins && h("span.badge.warn", t("needsAdmin"))];
    return h("fieldset", { disabled: forAdmins && !may("admin"), "data-key": key }, make(label));
  }

  function approval(label) {
    const [stated, change] = optional("approval");
    const role = textInput(stated?.role, (own) => change(own && { ...stated, role: own }), { placeholder: t("noApproval") });
    return field(label, role, stated?.when && t("approvalWhen", stated));
  }

  const effects = [["", t("is.unspecified")], ...EFFECTS.map((name) => [name, t(`effect.${name}`)])];
  const callsOthers = ["steps", "plan", "meta"].some((key) => key in fields);
  const title = isTool ? "title" : "name";
  const sections = [
    field(t("key.name"), textInput(...at(title), { name: "name" })),
    field(t("key.description"), textBox(...at("description"), { name: "description" })),
    !isTool && field(t("key.group"), textInput(...at("group"))),
    section("examples", list(["examples"], example)),
    section("exclusions", list(["exclusions"], sentence), !isTool && list(["mistakes"], sentence)),
    section("tests", list(["tests", "positive"], example), list(["tests", "negative"], sentence)),
    (!isTool || "x-openapi" in fields) && section("replies", h("small", t("repliesHelp")), ["zh", "en"].map(replies)),
    section(
      "controls",
      !callsOthers && control("effect", (label) => field(label, choiceInput(effects, ...optional("effect")))),
      control("roles", (label) => field(label, linesBox(...at("roles")), t("help.roles"))),
      !isTool && control("environments", (label) => field(label, linesBox(...at("environments")))),
      !isTool && control("hours", (label) => field(label, listInput(...at("hours"), t("addItem"), hoursInput))),
      control("approval", approval),
      control("job", (label) => checkbox(label, ...optional("job"))),
      control("internal", (label) => checkbox(label, ...optional("internal"))),
      !callsOthers && field(t("key.timeout"), textInput(...optional("timeout"), { inputmode: "decimal" })),
    ),
  ];

  function replies(code) {
    const failure = (reason) => field(t("failureReply", { reason }), textInput(...at("replies", code, "failures", reason)));
    return h(
      "div",
      { "data-key": `replies.${code}` },
      h("h3", t(`repliesIn.${code}`)),
      field(t("replyName"), textInput(...at("replies", code, "name"))),
      templateInput(t("replyDone"), ...at("replies", code, "done"), skill.outputs),
      field(t("replyEmpty"), textInput(...at("replies", code, "empty"))),
      Object.keys(asFields(fields.replies?.[code]?.failures)).map(failure),
    );
  }

  const others = Object.keys(fields).filter((key) => !shown.has(key));
  if (asList(fields.tests?.replies).length) others.push("tests.replies");
  const other = (key) => h("code", key, skill.bound && adminKeys.includes(key) && ` · ${t("needsAdmin")}`);
  return [sections, others.length > 0 && h("p.chips", h("small", t("onlyInText")), others.map(other))];
}

// Each field of the result has a button that puts it in at the cursor.
function templateInput(label, value, change, outputs) {
  const box = textBox(value, change);
  const insert = (output) => () => {
    box.setRangeText(`{{ ${output.name} }}`, box.selectionStart, box.selectionEnd, "end");
    box.focus();
    change(box.value.trim());
  };
  return field(label, box, h("span.row", outputs.map((output) => button(`＋ ${labelOf(output)}`, insert(output), "quiet"))));
}
