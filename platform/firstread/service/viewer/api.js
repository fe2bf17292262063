// Calls to the service, and the banner that stands while they cannot succeed. The token lives in memory only.

import { byId, say } from "./page.js";

const NO_ANSWER = "The service does not answer.";
const NO_TOKEN = "The service needs its API token.";
let token = "";
let asking = null;
let declined = false;

/** Fires "restored" when calls can succeed again. */
export const connection = new EventTarget();

export const isTroubled = () => !byId("problem").hidden;

export function showTrouble(message) {
  const restored = isTroubled() && !message;
  say("problem-text", message);
  byId("problem").hidden = !message;
  byId("enter-token").hidden = message !== NO_TOKEN;
  if (restored) connection.dispatchEvent(new Event("restored"));
}

function askForToken() {
  asking ??= new Promise((resolve) => {
    const dialog = byId("token-dialog");
    byId("token-hint").textContent = token ? "That token was not accepted." : "It is held until this page closes.";
    dialog.returnValue = "";
    dialog.addEventListener(
      "close",
      () => {
        declined = !dialog.returnValue;
        token = declined ? "" : byId("token").value.trim();
        byId("token").value = "";
        asking = null;
        resolve(!declined);
      },
      { once: true },
    );
    dialog.showModal();
  });
  return asking;
}

function failure(message) {
  showTrouble(message);
  return new Error(message);
}

/** The response to a request that succeeded. Any other throws an Error with the service's reason and `answer`. */
export async function call(path, options = {}) {
  const sent = token;
  const headers = { ...options.headers, ...(sent && { Authorization: `Bearer ${sent}` }) };
  const response = await fetch(path, { ...options, headers }).catch((error) => {
    throw error.name === "AbortError" ? error : failure(NO_ANSWER);
  });
  if (response.status === 401) {
    if ((token && token !== sent) || (!declined && (await askForToken()))) return call(path, options);
    throw failure(NO_TOKEN);
  }
  if (response.ok) {
    showTrouble("");
    return response;
  }
  const answer = await response.json().catch(() => ({ reason: `The service answered ${response.status}.` }));
  throw Object.assign(new Error(answer.reason), { answer, headers: response.headers });
}

export async function ask(path, request, signal) {
  const post = request && {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(request),
  };
  return (await call(path, { ...post, signal })).json();
}

export function upload(path, fields, signal) {
  const body = new FormData();
  for (const [name, value] of Object.entries(fields)) body.append(name, value);
  return call(path, { method: "POST", body, signal });
}

byId("enter-token").addEventListener("click", async () => {
  if (await askForToken()) showTrouble("");
});
