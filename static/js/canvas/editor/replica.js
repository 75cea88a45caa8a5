// One tab's copy of the draft: what it shows, what it should save, and how it takes in the server's answers.
// The server accepts a save only from a tab that has seen its latest state, so all merging happens here.
/** @import {Clash, Doc} from "./merge.js" */
import { completed } from "../board/arrange.js";
import { boxesOf, freeSpot, overlap } from "../board/geometry.js";
import { identified, merged, outstanding, pick, same, taken } from "./merge.js";

/** @typedef {{doc: Doc, stamp: string, lastSave: number}} Snapshot `lastSave` is this tab's latest save that arrived. */

export class Replica {
  /** @type {Clash[]} While one waits for a choice, the page shows this editor's side and the server keeps the other. */
  clashes = [];
  /** @type {Map<number, Doc>} What the server would hold, for each save that may have arrived. */
  #sent = new Map();
  #saves = 0;

  /** @param {Snapshot} snapshot */
  constructor({ doc, stamp }) {
    this.stamp = stamp;
    /** What the server holds, as last seen. */
    this.stored = understood(doc);
    /** What the page shows. */
    this.doc = this.stored;
  }

  /** @param {Doc} doc */
  edit(doc) {
    this.doc = { ...doc, layout: completed(doc.flow, doc.layout) };
    this.clashes = outstanding(this.doc, this.stored, this.clashes);
  }

  /** Every edit that is not in dispute. */
  get undisputed() {
    return taken(this.doc, this.stored, this.clashes);
  }

  /** The names of the fields that have something to save. */
  get unsaved() {
    const { undisputed } = this;
    return Object.keys(undisputed).filter((name) => !same(undisputed[name], this.stored[name]));
  }

  /** Whether a save got no answer, so that the server may hold something other than `stored`. */
  get isUnsure() {
    return this.#sent.size > 0;
  }

  /**
   * The request that saves these fields.
   * @param {string[]} names
   */
  save(names) {
    const fields = pick(this.undisputed, names);
    this.#sent.set(++this.#saves, { ...this.stored, ...fields });
    return { number: this.#saves, stamp: this.stamp, fields: withoutEdgeIds(fields) };
  }

  /** @param {Snapshot} snapshot */
  receive({ doc, stamp, lastSave }) {
    const base = this.#sent.get(lastSave) ?? this.stored;
    const theirs = understood(doc, base);
    if (!same(base, theirs)) {
      const both = merged(base, this.doc, theirs, this.clashes);
      [this.doc, this.clashes] = [apart(both.doc, base, theirs), both.clashes];
    }
    [this.stored, this.stamp] = [theirs, stamp];
    this.clashes = outstanding(this.doc, theirs, this.clashes);
    this.#sent.clear();
  }

  /**
   * @param {Clash} clash
   * @param {"mine" | "theirs"} side
   * @returns {Doc} What the page should show now.
   */
  settle(clash, side) {
    this.clashes = this.clashes.filter((one) => !same(one, clash));
    return side === "mine" ? this.doc : taken(this.doc, this.stored, [clash]);
  }
}

/** @param {Partial<Doc>} fields */
export function withoutEdgeIds({ flow, ...fields }) {
  return flow === undefined ? fields : { ...fields, flow: flow && { ...flow, edges: flow.edges.map(({ id: _, ...edge }) => edge) } };
}

/**
 * The server's doc, with an id for every connection and a place for every node.
 * @param {Doc} doc
 * @param {Doc} [known]
 * @returns {Doc}
 */
function understood(doc, known) {
  const flow = doc.flow && { ...doc.flow, edges: identified(doc.flow.edges, known?.flow?.edges ?? []) };
  return { ...doc, flow, layout: completed(flow, { ...known?.layout, ...doc.layout }) };
}

/**
 * Two editors who add a node at the same moment often put it in the same spot. The unsaved one makes way.
 * @param {Doc} doc
 * @param {Doc} base
 * @param {Doc} theirs
 * @returns {Doc}
 */
function apart(doc, base, theirs) {
  const nodes = doc.flow?.nodes ?? [];
  const added = nodes.filter(({ id }) => !Object.hasOwn(base.layout, id));
  const arrived = [...boxesOf(added.filter(({ id }) => Object.hasOwn(theirs.layout, id)), doc.layout).values()];
  let { layout } = doc;
  for (const node of added.filter(({ id }) => !Object.hasOwn(theirs.layout, id))) {
    const [box] = boxesOf([node], layout).values();
    if (!arrived.some((other) => overlap(box, other))) continue;
    const others = boxesOf(nodes.filter((one) => one !== node), layout);
    layout = { ...layout, [node.id]: freeSpot(layout[node.id], node.type, [...others.values()]) };
  }
  return { ...doc, layout };
}
