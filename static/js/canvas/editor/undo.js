// One editor's own actions, to undo and redo. Undoing is a merge, so what others have done since stays.
/** @import {Doc} from "./merge.js" */
import { merged, moved, same, taken } from "./merge.js";

const MOST_STEPS = 200;

/**
 * @template Place Where the editor was, to go back there.
 * @typedef {{before: Doc, after: Doc, place: Place}} Step
 */

/** @template Place */
export class Steps {
  /** @type {Step<Place>[]} */
  past = [];
  /** @type {Step<Place>[]} */
  future = [];
  /** Changes in a row with the same gesture, such as a drag, are one step. */
  gesture = "";

  /**
   * @param {Step<Place>} step
   * @param {string} [gesture]
   */
  add(step, gesture = "") {
    const begun = gesture && gesture === this.gesture ? this.past.pop() : undefined;
    // A colleague's change that arrived in mid-gesture is moved to before the step, of which it is no part.
    if (begun) step = { ...begun, before: begun.after === step.before ? begun.before : reverted(begun, step.before).doc, after: step.after };
    this.past = [...this.past.slice(1 - MOST_STEPS), step];
    this.future = [];
    this.gesture = gesture;
  }

  /**
   * @param {"undo" | "redo"} way
   * @param {Doc} doc
   * @param {Place} place
   * @returns {{doc: Doc, place: Place, isPartial: boolean} | undefined} Partial when some of it has been changed by others, and stays.
   */
  travel(way, doc, place) {
    const [from, to] = way === "undo" ? [this.past, this.future] : [this.future, this.past];
    const step = from.pop();
    if (!step) return undefined;
    const result = reverted(step, doc);
    to.push({ before: doc, after: result.doc, place });
    this.gesture = "";
    return { ...result, place: step.place };
  }
}

/**
 * @param {Step<unknown>} step
 * @param {Doc} now
 */
function reverted({ before, after }, now) {
  const { doc, clashes } = merged(after, before, now);
  const places = Object.entries(moved(after.layout, before.layout));
  const unmoved = places.filter(([id]) => same(now.layout[id], after.layout[id]));
  const layout = unmoved.length ? { ...now.layout, ...Object.fromEntries(unmoved) } : now.layout;
  return { doc: { ...taken(doc, now, clashes), layout }, isPartial: clashes.length > 0 || unmoved.length < places.length };
}
