// Calls the HTTP API as the signed-in member.
import { noteAnswer } from "./connection.js";
import { csrfHeader } from "./csrf.js";

export class ApiError extends Error {
  /**
   * @param {number} status 0 when the server did not answer. For that and 401, a notice is already shown.
   * @param {{code?: string, message?: string, details?: Record<string, any>}} [error]
   */
  constructor(status, { code = "UNREACHABLE", message = "", details = {} } = {}) {
    super(message);
    this.status = status;
    this.code = code;
    this.details = details;
  }
}

/**
 * @param {"GET" | "POST" | "PUT" | "PATCH" | "DELETE"} method
 * @param {string} path Under /v1/raiz, such as `/agents`.
 * @param {unknown} [body]
 * @returns {Promise<any>} The answer's JSON, or null. Rejects with an ApiError.
 */
export async function api(method, path, body) {
  const headers = { "Content-Type": "application/json", ...csrfHeader() };
  const response = await fetch(`/v1/raiz${path}`, { method, headers, body: JSON.stringify(body) }).catch(() => null);
  noteAnswer(response?.status ?? 0);
  if (!response) throw new ApiError(0);
  const answer = response.headers.get("Content-Type")?.includes("json") ? await response.json() : null;
  if (!response.ok) throw new ApiError(response.status, answer?.error);
  return answer;
}
