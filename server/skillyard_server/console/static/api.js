// The token is sent as a header and never as a cookie, so no other site can borrow it.
import { t } from "./words.js";

export async function rpc(method, request = {}) {
  const headers = { "Content-Type": "application/json" };
  if (sessionStorage.token) headers.Authorization = `Bearer ${sessionStorage.token}`;
  const response = await fetch(`v1/${method}`, { method: "POST", headers, body: JSON.stringify(request) }).catch(() => {
    throw new Error(t("unreachable"));
  });
  const answer = await response.json().catch(() => ({ message: response.statusText }));
  if (response.ok) return answer;
  if (response.status === 401) dispatchEvent(new Event("signedout"));
  throw Object.assign(new Error(answer.message), { reason: answer.reason });
}

export async function allCards() {
  const cards = [];
  let pageToken = "";
  do {
    const page = await rpc("ListCards", { pageSize: 1000, pageToken });
    cards.push(...page.cards);
    pageToken = page.nextPageToken;
  } while (pageToken);
  return cards;
}
