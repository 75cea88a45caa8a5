// Says when the server cannot be reached or the sign-in has ended, and takes that back at the next answer.
import { byId } from "./dom.js";

let isInterrupted = false;

/**
 * Once requests work again the document gets `raiz:reconnected`, the cue to send what could not be saved.
 * @param {number} status An answer's HTTP status, or 0 for no answer.
 * @returns {boolean} Whether a notice now explains the failure.
 */
export function noteAnswer(status) {
  const wasInterrupted = isInterrupted;
  const isOffline = status === 0;
  byId("offline-notice").hidden = !isOffline;
  byId("signed-out-notice").hidden = status !== 401;
  isInterrupted = isOffline || status === 401;
  if (wasInterrupted && !isInterrupted) document.dispatchEvent(new Event("raiz:reconnected"));
  return isInterrupted;
}
