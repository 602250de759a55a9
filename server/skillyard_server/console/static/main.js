// The frame: navigation, signing in, and the page that the address names.
import { button, card, h, link, put } from "./dom.js";
import { language, t } from "./words.js";
import { rpc, signOut, token, useLink } from "./api.js";
import { doctor } from "./pages/doctor.js";
import { editor } from "./pages/editor.js";
import { feedback } from "./pages/feedback.js";
import { file } from "./pages/file.js";
import { insights } from "./pages/insights.js";
import { playground } from "./pages/playground.js";
import { releases } from "./pages/releases.js";
import { skills } from "./pages/skills.js";
import { trace, traces } from "./pages/traces.js";

const PAGES = { playground, skills, releases, traces, feedback, insights, doctor };
const DETAILS = { skills: editor, traces: trace, files: file };
const main = document.querySelector("main");
let pack = "";

function frame(current) {
  const other = language === "zh" ? "en" : "zh";
  const reloading = (change) => () => {
    change();
    location.reload();
  };
  put(
    document.querySelector("nav"),
    h(".brand", h("img", { src: "icon.svg", alt: "" }), h("div", h("strong", "Skillyard"), h("small", pack))),
    Object.keys(PAGES).map((page) => link(page, { "aria-current": page === current && "page" }, t(page))),
    h(
      ".foot",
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
  put(main, id && DETAILS[page] ? DETAILS[page](decodeURIComponent(id), given) : PAGES[page](given));
  main.querySelector("[autofocus]")?.focus();
}

function signIn() {
  const input = h("input", { type: "password", autocomplete: "off", pattern: "\\s*[!-~]+\\s*", required: true, "aria-label": t("token") });
  const onsubmit = (event) => {
    event.preventDefault();
    sessionStorage.token = input.value.trim();
    start();
  };
  const refused = token() && h("p.notice.bad", t("tokenRefused"));
  signOut();
  frame();
  put(main, h(".narrow", card(t("signIn"), h("p.muted", t("tokenHelp")), refused, h("form.row", { onsubmit }, input, h("button.primary", t("signIn"))))));
  input.focus();
}

async function start() {
  await useLink();
  try {
    pack = (await rpc("GetRelease")).pack;
    show();
  } catch (error) {
    if (error.reason === "UNAUTHENTICATED") return;
    put(main, h("p.notice.warn", error.message));
    setTimeout(start, 2000);
  }
}

document.documentElement.lang = language;
addEventListener("hashchange", () => (location.hash.startsWith("#code=") ? start() : show()));
addEventListener("signedout", () => main.querySelector("[type=password]") && !token() || signIn());
start();
