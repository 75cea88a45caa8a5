// Calls a view that answers with JSON, as the signed-in member.
import { noteAnswer } from "./connection.js";
import { csrfHeader } from "./csrf.js";

const TIMEOUT_MS = 60_000;

export class ApiError extends Error {
  /** @param {number} status 0 when the server did not answer. For that and 401, a notice is already shown. */
  constructor(status) {
    super(`The request failed with status ${status}`);
    this.status = status;
  }
}

/**
 * @param {string} url
 * @param {unknown} data Sent as JSON, in the field `data`.
 * @returns {Promise<any>} The answer's JSON. Rejects with an ApiError.
 */
export async function post(url, data) {
  const body = new FormData();
  body.set("data", JSON.stringify(data));
  const headers = { "HX-Request": "true", ...csrfHeader() }; // With the first, an ended sign-in is a 401 and not a redirect.
  const response = await fetch(url, { method: "POST", headers, body, signal: AbortSignal.timeout(TIMEOUT_MS) }).catch(() => null);
  noteAnswer(response?.status ?? 0);
  if (!response?.ok) throw new ApiError(response?.status ?? 0);
  return response.json().catch(() => Promise.reject(new ApiError(0)));
}
