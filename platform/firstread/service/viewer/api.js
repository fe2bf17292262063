// Calls to the service. The token lives in this page's memory only.

import { byId } from "./page.js";

let token = "";
let asking = null;

function askForToken() {
  asking ??= new Promise((resolve) => {
    const dialog = byId("token-dialog");
    byId("token-hint").textContent = token ? "That token was not accepted." : "It is held until this page closes.";
    byId("token").value = dialog.returnValue = "";
    dialog.addEventListener("close", () => {
      asking = null;
      token = dialog.returnValue ? byId("token").value.trim() : "";
      resolve(Boolean(token));
    }, { once: true });
    dialog.showModal();
  });
  return asking;
}

/** The response to a request that succeeded. Any other throws an Error that holds the service's reason. */
export async function call(path, options = {}) {
  const headers = { ...options.headers, ...(token && { Authorization: `Bearer ${token}` }) };
  const response = await fetch(path, { ...options, headers }).catch((error) => {
    throw error.name === "AbortError" ? error : new Error("The service did not answer.");
  });
  if (response.ok) return response;
  if (response.status === 401 && (await askForToken())) return call(path, options);
  const problem = await response.json().catch(() => ({ reason: `The service answered ${response.status}.` }));
  throw Object.assign(new Error(problem.reason), { refused: problem.status === "refused" });
}

export function upload(path, fields, signal) {
  const body = new FormData();
  for (const [name, value] of Object.entries(fields)) body.append(name, value);
  return call(path, { method: "POST", body, signal });
}
