// API client. A failed request throws an Error with the server's message and `status` (0 if unreachable).
import { showNotice } from "./notices.js";

// In characters. Browsers complete only small requests after a page has closed.
export const MAX_KEEPALIVE_LENGTH = 10_000;

async function sendRequest(method, path, body) {
  const isJson = body && !(body instanceof FormData);
  const content = isJson ? JSON.stringify(body) : body;
  let response;
  try {
    response = await fetch(`${location.origin}/api${path}`, {
      method,
      body: content,
      headers: isJson ? { "Content-Type": "application/json" } : {},
      keepalive: method === "PUT" && content.length < MAX_KEEPALIVE_LENGTH,
    });
  } catch {
    throw Object.assign(new Error("Phrasewright does not answer. Check that it is still running."), {
      status: 0,
    });
  }
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({ error: response.statusText }));
  throw Object.assign(new Error(error), { status: response.status });
}

/** Send `body` to `path`, and return the parsed JSON response, or null for status 204. */
export async function callApi(method, path, body) {
  const response = await sendRequest(method, path, body);
  return response.status === 204 ? null : response.json();
}

/** Return a `callApi` for the engine `name`, with `getLink(path)`, `baseUrl` and `download(path)`. */
export function createEngineClient(name) {
  const root = `/engines/${encodeURIComponent(name)}`;
  const callEngine = (method, path, body) => callApi(method, root + path, body);
  callEngine.getLink = (path = "") => `#${root}${path}`;
  callEngine.baseUrl = location.origin + root;
  callEngine.download = async (path) => {
    const response = await sendRequest("GET", root + path);
    const link = document.createElement("a");
    link.download = decodeURIComponent(response.headers.get("Content-Disposition").split("''")[1]);
    link.href = URL.createObjectURL(await response.blob());
    link.click();
    if (response.headers.has("Phrasewright-Notes"))
      showNotice(decodeURIComponent(response.headers.get("Phrasewright-Notes")));
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  };
  return callEngine;
}
