// Rolling back, and switching a skill off or on, withdraw a canary. Nobody does that unwarned.
import { rpc } from "../api.js";
import { t } from "../words.js";

// Asks `question`, and sends the request if the answer is yes. The server refuses it if another canary has begun since.
export async function askAndSend(question, method, request) {
  const { canary, canaryPercent } = await rpc("ListReleases", { pageSize: 1 });
  const warning = canary > 0 ? `\n\n${t("withdrawsCanary", { canary, canaryPercent })}` : "";
  return confirm(question + warning) ? rpc(method, { ...request, knownCanary: canary }) : null;
}
