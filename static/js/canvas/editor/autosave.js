// Saves edits as they are made, and asks every few seconds what others have changed and who is there.
/** @import {Clash} from "./merge.js" */
/** @import {Stored} from "./store.js" */
import { ApiError, post } from "../../system/api.js";
import { newId, pick, same } from "./merge.js";
import { adopt, announce, change, loaded, replica, state, watch } from "./store.js";

const PAUSE_MS = 600;
const SYNC_MS = 2500;
const tab = newId("tab");

export const saving = {
  /** The draft's fields whose live value has changed. They are not saved until the editor chooses. */
  conflicts: loaded.stored.conflicts,
  /** @type {ApiError | null} */
  failure: null,
  /** @type {string[]} The other members who have this canvas open. */
  people: [],
};

let seen = loaded.stored;
/** @type {"" | "draft" | "live"} The choice about the conflicts, until it is saved. */
let keeping = "";
/** Whether the editor has chosen their side of a clash, until it is saved. */
let overwrites = false;
/** @type {Map<string, {value: unknown, messages: string[]}>} */
const refused = new Map();
let queue = Promise.resolve();
let waiting = 0;
let timer = 0;

export const isSaved = () => !(replica.unsaved.length || replica.clashes.length || replica.isUnsure || keeping);

/** @param {string} name */
export function complaints(name) {
  const refusal = refused.get(name);
  return refusal && same(refusal.value, replica.undisputed[name]) ? refusal.messages : [];
}

export function sendable() {
  const held = keeping === "draft" ? [] : saving.conflicts;
  return replica.unsaved.filter((name) => !held.includes(name) && !complaints(name).length);
}

/** Save now what can be saved. */
export const flush = () => inTurn(push);

/** Take in what changed elsewhere. An edit that is still being typed waits for its pause. */
export const sync = () => inTurn(() => pull().then(() => (timer ? undefined : push())));

/**
 * @param {Clash} clash
 * @param {"mine" | "theirs"} side
 */
export function settleClash(clash, side) {
  const doc = replica.settle(clash, side);
  if (side === "mine") overwrites = true;
  else change(doc);
  announce();
  return flush();
}

/** @param {"draft" | "live"} side */
export function settleConflicts(side) {
  const edited = saving.conflicts.filter((name) => replica.unsaved.includes(name));
  if (side === "live" && edited.length) change(pick(replica.stored, edited));
  keeping = side;
  announce();
  return flush();
}

export function startSyncing() {
  const tick = () => document.hidden || waiting || saving.failure?.status === 404 || sync();
  setInterval(tick, SYNC_MS);
  tick();
  let shown = state.doc;
  watch(() => {
    if (shown === state.doc) return;
    shown = state.doc;
    clearTimeout(timer);
    timer = setTimeout(() => {
      timer = 0;
      flush();
    }, PAUSE_MS);
  });
}

/**
 * One request at a time. What fails is tried again at the next sync.
 * @param {() => Promise<void>} task
 */
function inTurn(task) {
  waiting++;
  queue = queue.then(async () => {
    try {
      await task();
      saving.failure = null;
    } catch (error) {
      if (error instanceof ApiError) saving.failure = error;
      else reportError(error);
    }
    waiting--;
    announce();
  });
  return queue;
}

async function pull() {
  const { people, stored } = await post(loaded.syncUrl, { tab, stamp: replica.isUnsure ? "" : replica.stamp });
  saving.people = people;
  if (stored) take(stored, "draft-reloaded");
}

/** @returns {Promise<void>} */
async function push() {
  if (replica.isUnsure) await pull();
  const names = sendable();
  if (!names.length && !keeping) return;
  const [values, choices] = [replica.undisputed, { keeping, overwrites }];
  const request = replica.save(names);
  const { stored, refusals = {} } = await post(loaded.saveUrl, { tab, ...request, ...choices });
  const isAccepted = stored.lastSave === request.number;
  for (const name of names) if (name in refusals) refused.set(name, { value: values[name], messages: refusals[name] });
  if (isAccepted && choices.overwrites) overwrites = false;
  if (isAccepted && choices.keeping) keeping = "";
  take(stored, isAccepted && !choices.keeping ? "draft-saved" : "draft-reloaded");
  // A save that was out of date, or held a refused field, is sent again as it stands now.
  if (!isAccepted && (stored.stamp !== request.stamp || names.some((name) => name in refusals))) return push();
}

/**
 * @param {Stored} stored
 * @param {string} event Tells the rest of the page, if more than the layout changed.
 */
function take(stored, event) {
  const before = seen;
  seen = stored;
  // A choice between the draft and live holds only for the live agent that was on screen.
  if (stored.versions[0] !== before.versions[0]) keeping = "";
  saving.conflicts = stored.conflicts;
  adopt(stored);
  if (!same(stored.versions, before.versions)) document.dispatchEvent(new Event(event));
  if (!same(stored.settings, before.settings)) document.dispatchEvent(new Event("settings-reloaded"));
}
