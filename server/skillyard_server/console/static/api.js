// The token is sent as a header and never as a cookie, so no other site can borrow it.
import { language, t, told } from "./words.js";

// Those that end within the server's 30 s are given up just after. The rest may wait for the gate.
const SLOW = /^(?!Get|List|Search|View|Handle|Rate)/;

// A typed token lasts as long as its tab. The link's ends with the server, so all tabs may share it.
export const token = () => sessionStorage.token ?? localStorage.token;

let person = null;

// Who is signed in: {name, roles, owner, pack}. The owner has no name, and states its roles.
export const me = () => person;

// Only to choose what to show. The server checks every request itself.
export const may = (role) => person.owner || person.roles.includes(role) || person.roles.includes("admin");

export async function identify() {
  const { caller, roles, authenticated, pack } = await rpc("GetRelease");
  person = { name: caller, roles, owner: !authenticated, pack };
}

export function signOut() {
  delete sessionStorage.token;
  delete sessionStorage.acting;
  delete localStorage.token;
}

export async function useLink() {
  const code = location.hash.match(/^#code=(.*)/)?.[1];
  if (!code) return;
  history.replaceState(null, "", location.pathname);
  const response = await fetch("sign-in", { method: "POST", body: code }).catch(() => null);
  if (!response?.ok) return;
  signOut();
  localStorage.token = (await response.json()).token;
}

const refusal = ({ message, reason }) => Object.assign(new Error(told(message, reason)), { reason });

const authorization = () => (token() ? { Authorization: `Bearer ${token()}` } : {});
const cutOff = () => Promise.reject(new Error(t("unreachable")));

export async function rpc(method, request = {}) {
  const headers = { "Content-Type": "application/json", ...authorization() };
  const signal = AbortSignal.timeout(SLOW.test(method) ? 3_600_000 : 35_000);
  let response, answer;
  try {
    response = await fetch(`v1/${method}`, { method: "POST", headers, body: JSON.stringify(request), signal });
    answer = await response.json();
  } catch {
    // Cut off, or a gateway's own page: the server may have acted all the same.
    throw new Error(t(/^(Get|List|Search|View|Diff)/.test(method) ? "unreachable" : "unanswered"));
  }
  if (response.ok) return answer;
  if (response.status === 401) dispatchEvent(new Event("signedout"));
  throw refusal(answer);
}

// A skill may have chosen the file's type, so no browser is told of it: a page would run here.
async function fileIn(response, name) {
  if (response.status === 401) dispatchEvent(new Event("signedout"));
  if (!response.ok) throw refusal(await response.json().catch(cutOff));
  name ??= decodeURIComponent(response.headers.get("Content-Disposition").split("UTF-8''")[1]);
  return new File([await response.blob().catch(cutOff)], name, { type: "application/octet-stream" });
}

// `callers` are tried in turn.
export async function fetchFile(id, callers) {
  for (const caller of new Set(callers)) {
    const address = `v1/files/${encodeURIComponent(id)}?${new URLSearchParams({ caller })}`;
    const response = await fetch(address, { headers: authorization() }).catch(cutOff);
    if (response.status !== 404) return fileIn(response);
  }
  throw new Error(t("noSuchFile"));
}

export async function exportAudit(search, name) {
  const query = new URLSearchParams({ language, zone: Intl.DateTimeFormat().resolvedOptions().timeZone });
  const headers = { "Content-Type": "application/json", ...authorization() };
  const response = await fetch(`audit.xlsx?${query}`, { method: "POST", headers, body: JSON.stringify(search) }).catch(cutOff);
  return fileIn(response, name);
}
