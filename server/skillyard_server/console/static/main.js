// The frame: navigation, signing in, and the page that the address names.
import { button, card, h, link, put } from "./dom.js";
import { language, t } from "./words.js";
import { identify, may, me, signOut, token, useLink } from "./api.js";
import { learnNames } from "./catalogue.js";
import { forgetQuestion, mayLeave } from "./leaving.js";
import { approval, approvals } from "./pages/approvals.js";
import { audit } from "./pages/audit.js";
import { doctor } from "./pages/doctor.js";
import { editor } from "./pages/editor.js";
import { feedback } from "./pages/feedback.js";
import { file } from "./pages/file.js";
import { insights } from "./pages/insights.js";
import { job, jobs } from "./pages/jobs.js";
import { playground } from "./pages/playground.js";
import { releases } from "./pages/releases.js";
import { skills } from "./pages/skills.js";
import { trace } from "./pages/trace.js";
import { traces } from "./pages/traces.js";
import { vocabulary } from "./pages/vocabulary.js";

const PAGES = { playground, skills, vocabulary, releases, traces, feedback, approvals, jobs, audit, insights, doctor };
const DETAILS = { skills: editor, traces: trace, approvals: approval, jobs: job, files: file };
// All other pages need the role "editor".
const FOR_EVERYONE = ["playground", "approvals", "jobs", "files"];
const main = document.querySelector("main");
let signedIn = false;

const mayOpen = (page) => FOR_EVERYONE.includes(page) || may("editor");
const isSigningIn = () => main.querySelector("[type=password]") && !token();

// Starting afresh is what keeps one person's conversation and work from the next.
const reloading = (change) => () => {
  if (!mayLeave()) return;
  change();
  location.reload();
};

function frame(current) {
  const other = language === "zh" ? "en" : "zh";
  const entry = (page) => link(page, { "aria-current": page === current && "page" }, t(page));
  const brand = h("div", h("strong", "Skillyard"), current && h("small", me().pack));
  put(
    document.querySelector("nav"),
    h(".brand", h("img", { src: "icon.svg", alt: "" }), brand),
    current && h(".pages", Object.keys(PAGES).filter(mayOpen).map(entry)),
    h(
      ".foot",
      current && h("small.person", me().owner ? t("owner") : me().name),
      button(other === "zh" ? "中文" : "English", reloading(() => (localStorage.language = other)), "quiet"),
      token() && button(t("signOut"), reloading(signOut), "quiet"),
    ),
  );
}

function show() {
  const [path, query] = location.hash.slice(2).split("?");
  const [name, id] = path.split("/");
  const page = Object.hasOwn(PAGES, name) || (id && Object.hasOwn(DETAILS, name)) ? name : "playground";
  frame(page);
  document.title = `${t(page)} · Skillyard`;
  const given = new URLSearchParams(query);
  if (!mayOpen(page)) put(main, h(".narrow", card(t(page), h("p", t("forEditors")))));
  else put(main, id && DETAILS[page] ? DETAILS[page](decodeURIComponent(id), given) : PAGES[page](given));
  main.querySelector("[autofocus]")?.focus();
}

function follow({ oldURL }) {
  if (!mayLeave()) history.replaceState(null, "", oldURL);
  else if (location.hash.startsWith("#code=")) location.reload();
  else if (signedIn) show();
}

function signIn() {
  const input = h("input", {
    type: "password",
    autocomplete: "off",
    pattern: "\\s*[!-~]+\\s*",
    required: true,
    "aria-label": t("token"),
  });
  const onsubmit = (event) => {
    event.preventDefault();
    sessionStorage.token = input.value.trim();
    if (me()) location.reload();
    else start();
  };
  const refused = token() && h("p.notice.bad", t("tokenRefused"));
  const form = h("form.row", { onsubmit }, input, h("button.primary", t("signIn")));
  signedIn = false;
  forgetQuestion();
  signOut();
  frame();
  put(main, h(".narrow", card(t("signIn"), h("p.muted", t("tokenHelp")), refused, form)));
  input.focus();
}

async function start() {
  await useLink();
  try {
    await identify();
  } catch (error) {
    if (error.reason === "UNAUTHENTICATED") return;
    put(main, h("p.notice.warn", error.message));
    setTimeout(start, 2000);
    return;
  }
  put(main, h("p.muted.busy", t("loading")));
  await learnNames();
  if (isSigningIn()) return;
  signedIn = true;
  show();
}

document.documentElement.lang = language;
addEventListener("hashchange", follow);
addEventListener("signedout", () => isSigningIn() || signIn());
start();
