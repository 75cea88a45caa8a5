// Saves edits as they are made. A field that someone else changed, in the draft or live, waits for a choice.
/** @import {Doc} from "./store.js" */
import { api, ApiError } from "../../system/api.js";
import { mergedFlow, mergedLayout, same } from "./merge.js";
import { adopt, announce, change, docOf, loaded, pick, state, watch } from "./store.js";

const PAUSE_MS = 600;
const RETRY_MS = 5000;
const path = `/agents/${loaded.agent.id}`;

export const saving = {
  /** @type {string[]} Edited here and by someone else. */
  clashes: [],
  /** @type {string[]} The draft's fields whose live value has changed. */
  conflicts: loaded.draft.conflicts,
  /** @type {ApiError | null} */
  failure: null,
};

let { agent, draft } = loaded;
/** The server's fields, as last seen. */
let stored = state.doc;
/** @type {Partial<Doc>[]} Sent, and perhaps saved, though no answer came. */
let unanswered = [];
/** @type {string[]} Conflicts that the editor chose to settle. */
let settling = [];
/** @type {Map<string, {value: unknown, messages: string[]}>} */
const refused = new Map();
let queue = Promise.resolve();
let timer = 0;

export const unsaved = () => Object.keys(stored).filter((name) => state.doc[name] !== stored[name] || settling.includes(name));

/** @param {string} name */
export function complaints(name) {
  const refusal = refused.get(name);
  return refusal && refusal.value === state.doc[name] ? refusal.messages : [];
}

export function sendable() {
  const held = [...saving.clashes, ...saving.conflicts.filter((name) => !settling.includes(name))];
  return unsaved().filter((name) => !held.includes(name) && !complaints(name).length);
}

/** Save now what can be saved. */
export const flush = () => inTurn(push);

export const reload = () => inTurn(() => pull().then(push));

/**
 * @param {"clashes" | "conflicts"} kind
 * @param {boolean} keepMine
 */
export function choose(kind, keepMine) {
  const names = saving[kind];
  if (kind === "clashes") saving.clashes = [];
  else settling = names;
  if (!keepMine) change(pick(kind === "clashes" ? stored : agent, names));
  return flush().then(() => document.dispatchEvent(new Event("draft-reloaded")));
}

export function startSaving() {
  let seen = state.doc;
  watch(() => {
    if (seen !== state.doc) flushIn(PAUSE_MS);
    seen = state.doc;
  });
}

/** @param {number} milliseconds */
function flushIn(milliseconds) {
  clearTimeout(timer);
  timer = setTimeout(flush, milliseconds);
}

/** @param {() => Promise<void>} task */
function inTurn(task) {
  queue = queue.then(async () => {
    try {
      await task();
      saving.failure = null;
    } catch (error) {
      if (!(error instanceof ApiError)) return reportError(error);
      saving.failure = error;
      flushIn(RETRY_MS);
    }
    announce();
  });
  return queue;
}

async function push() {
  const names = sendable().filter((name) => name !== "layout");
  if (names.length && !(await pushContent(pick(state.doc, names)))) return push();
  if (sendable().includes("layout")) {
    const { layout } = state.doc;
    await api("PATCH", path, { layout: mergedLayout(stored.layout, layout, (await api("GET", path)).layout) });
    stored = { ...stored, layout };
  }
}

/**
 * @param {Partial<Doc>} fields
 * @returns {Promise<boolean>} False when what can be sent must be worked out again.
 */
async function pushContent(fields) {
  try {
    draft = await api("PATCH", `${path}/draft`, { ...fields, expectedVersion: draft.version, expectedAgentVersion: agent.version });
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    const bad = Object.keys(fields).filter((name) => error.code === "INVALID_INPUT" && name in error.details);
    for (const name of bad) refused.set(name, { value: fields[name], messages: error.details[name] });
    if (error.code === "VERSION_CONFLICT") await pull();
    else if (!bad.length) {
      unanswered.push(fields);
      throw error;
    }
    return false;
  }
  stored = { ...stored, ...fields };
  [unanswered, settling] = [[], []];
  [state.problems, saving.conflicts] = [draft.problems, draft.conflicts];
  document.dispatchEvent(new Event("draft-saved"));
  return true;
}

/** Take the server's value of each field that was not edited here, and note those that changed on both sides. */
async function pull() {
  const before = [agent.version, draft.version];
  // In this order, a publication between the two leaves a stale version, which the next save would be refused for.
  [agent, draft] = [await api("GET", path), await api("GET", `${path}/draft`)];
  const [mine, theirs] = [state.doc, docOf(agent, draft, stored.layout)];
  /** @type {Partial<Doc>} */
  const taken = {};
  for (const name of Object.keys(theirs)) {
    if (same(theirs[name], mine[name])) theirs[name] = mine[name];
    else if (mine[name] === stored[name]) taken[name] = theirs[name];
    else if (![stored, ...unanswered].some((known) => same(known[name], theirs[name]))) {
      const both = joined(name, mine, theirs);
      if (both) taken[name] = both;
      else saving.clashes.push(name);
    }
  }
  stored = theirs;
  [unanswered, settling] = [[], []];
  [state.problems, saving.conflicts] = [draft.problems, draft.conflicts];
  adopt(taken);
  saving.clashes = unsaved().filter((name) => saving.clashes.includes(name));
  if (!same(before, [agent.version, draft.version])) document.dispatchEvent(new Event("draft-reloaded"));
}

/**
 * A field that changed on both sides, with both changes in it, if that can be.
 * @param {string} name
 * @param {Doc} mine
 * @param {Doc} theirs
 */
function joined(name, mine, theirs) {
  if (name === "layout") return mergedLayout(stored.layout, mine.layout, theirs.layout);
  const knowsBase = !unanswered.length && !saving.clashes.includes(name);
  const flow = name === "flow" && knowsBase ? mergedFlow(stored.flow, mine.flow, theirs.flow) : undefined;
  return same(flow, theirs.flow) ? theirs.flow : flow;
}
