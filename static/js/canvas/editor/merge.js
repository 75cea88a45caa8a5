// Joins two sets of changes to an agent: field by field, node by node and connection by connection.
// It knows nothing of the page, and changes no value in place.
/** @import {Edge, Flow, Layout} from "../board/geometry.js" */

/**
 * @typedef {{flow: Flow | null, layout: Layout} & Record<string, any>} Doc All that the canvas edits.
 * @typedef {Map<string, Record<string, any>>} Items A doc's parts, under the keys `agent`, `flow`, `node:ID` and `edge:ID`.
 * @typedef {{key: string, field?: string}} Clash With no field, one side deleted an item that the other worked on.
 */

/** The fields of a connection, and of the flow, that hold a node's id. */
const REFERENCES = ["from", "to", "start"];

/**
 * How a connection is recognised when it comes back from the server, from surest to least sure.
 * @type {((one: Edge, other: Edge) => boolean)[]}
 */
const LIKENESSES = [
  (one, other) => one.from === other.from && one.to === other.to && one.condition === other.condition,
  (one, other) => one.condition === other.condition && one.condition !== "",
  (one, other) => one.from === other.from && one.to === other.to,
  (one, other) => one.condition === other.condition && (one.from === other.from || one.to === other.to),
];

/**
 * Random, so that two editors never make the same one.
 * @param {string} kind
 */
export function newId(kind) {
  return `${kind}_${crypto.getRandomValues(new Uint32Array(1))[0].toString(36)}`;
}

/**
 * @param {any} one
 * @param {any} other
 * @returns {boolean}
 */
export function same(one, other) {
  if (one === other || !(one instanceof Object && other instanceof Object)) return one === other;
  const keys = Object.keys(one);
  return keys.length === Object.keys(other).length && keys.every((key) => same(one[key], other[key]));
}

/**
 * Stored connections have no id. Each takes that of the known one that it most resembles, or else a new one.
 * @param {Edge[]} edges
 * @param {Edge[]} known
 * @returns {Edge[]}
 */
export function identified(edges, known) {
  const unclaimed = new Set(known);
  /** @type {(string | undefined)[]} */
  const ids = [];
  for (const isLike of LIKENESSES) {
    edges.forEach((edge, index) => {
      if (ids[index]) return;
      for (const candidate of unclaimed) {
        if (!isLike(candidate, edge)) continue;
        ids[index] = candidate.id;
        unclaimed.delete(candidate);
        return;
      }
    });
  }
  return edges.map((edge, index) => ({ ...edge, id: ids[index] ?? newId("edge") }));
}

/**
 * Both sides' changes. Wherever they clash, `doc` holds mine. A card that both moved is no clash: it stays where I put it.
 * @param {Doc} base What both began from.
 * @param {Doc} mine
 * @param {Doc} theirs
 * @param {Clash[]} [earlier] Those that are still to be settled.
 * @returns {{doc: Doc, clashes: Clash[]}}
 */
export function merged(base, mine, theirs, earlier = []) {
  const [before, here, there] = [base, mine, theirs].map(itemsOf);
  const clashes = [...earlier, ...deletedInUse(before, here, there), ...deletedInUse(before, there, here)];
  /** @type {Items} */
  const items = new Map();
  for (const key of inOrder(there, here)) {
    const [was, my, their] = [before.get(key), here.get(key), there.get(key)];
    let item = my;
    if (same(was, my)) item = same(my, their) ? my : their;
    else if (my && their) {
      const theirsOnly = Object.keys(their).filter((field) => was?.[field] === my[field] && my[field] !== their[field]);
      const disputed = Object.keys(their).filter((field) => new Set([was?.[field], my[field], their[field]]).size === 3);
      if (theirsOnly.length) item = { ...my, ...pick(their, theirsOnly) };
      clashes.push(...disputed.map((field) => ({ key, field })));
    } else if (!same(was, their) && (my || their)) clashes.push({ key });
    if (item) items.set(key, item);
  }
  const layout = { ...mine.layout, ...theirs.layout, ...moved(base.layout, mine.layout) };
  const doc = taken(docOf(items, layout), mine, clashes);
  return { doc, clashes: outstanding(doc, theirs, clashes) };
}

/**
 * The doc, with the source's side of each clash. A node comes or goes with its connections, and the flow with all that is in it.
 * @param {Doc} doc
 * @param {Doc} source
 * @param {Clash[]} clashes
 * @returns {Doc}
 */
export function taken(doc, source, clashes) {
  if (!clashes.length) return doc;
  const [own, other] = [itemsOf(doc), itemsOf(source)];
  const wholes = new Set(widened(clashes, own, other).flatMap(({ key, field }) => (field ? [] : key)));
  /** @type {Items} */
  const items = new Map();
  for (const key of inOrder(own, other)) {
    const [kept, given] = [own.get(key), other.get(key)];
    const citing = REFERENCES.filter((field) => [kept, given].some((item) => wholes.has(cited(item, field))));
    const fields = [...citing, ...clashes.flatMap((clash) => (clash.key === key && clash.field) || [])];
    const isWhole = wholes.has(key) || (wholes.has("flow") && key !== "agent") || (key !== "flow" && citing.length && !(kept && given));
    const item = isWhole ? given : kept && given && fields.length ? { ...kept, ...pick(given, fields) } : kept;
    if (item) items.set(key, item);
  }
  // What was taken may cite a node that has since been deleted, with no dispute.
  for (const [key, item] of items) {
    const isLoose = REFERENCES.map((field) => cited(item, field)).some((node) => other.has(node) && !items.has(node));
    if (isLoose && key === "flow") items.set(key, { start: "" });
    else if (isLoose) items.delete(key);
  }
  return docOf(items, { ...source.layout, ...doc.layout });
}

/**
 * The clashes on which the two sides still differ, less those that are part of a wider one.
 * @param {Doc} mine
 * @param {Doc} theirs
 * @param {Clash[]} clashes
 */
export function outstanding(mine, theirs, clashes) {
  if (!clashes.length) return clashes;
  const width = (/** @type {Clash} */ { key, field }) => (field ? 0 : key === "flow" ? 3 : key.startsWith("node:") ? 2 : 1);
  /** @type {Clash[]} */
  const left = [];
  let covered = mine;
  for (const clash of widened(clashes, itemsOf(mine), itemsOf(theirs)).toSorted((one, other) => width(other) - width(one))) {
    const wider = taken(mine, theirs, [...left, clash]);
    if (same({ ...wider, layout: 0 }, { ...covered, layout: 0 })) continue;
    left.push(clash);
    covered = wider;
  }
  return left;
}

/**
 * The places that differ from the base.
 * @param {Layout} base
 * @param {Layout} layout
 * @returns {Layout}
 */
export function moved(base, layout) {
  return Object.fromEntries(Object.entries(layout).filter(([id, place]) => !same(place, base[id])));
}

/**
 * @param {Record<string, any>} from
 * @param {string[]} names
 */
export function pick(from, names) {
  return Object.fromEntries(names.map((name) => [name, from[name]]));
}

/**
 * @param {Doc} doc
 * @returns {Items}
 */
export function itemsOf({ flow, layout: _, ...fields }) {
  /** @type {Items} */
  const items = new Map([["agent", fields]]);
  if (!flow) return items;
  items.set("flow", { start: flow.start });
  for (const node of flow.nodes) items.set(`node:${node.id}`, node);
  for (const edge of flow.edges) items.set(`edge:${edge.id}`, edge);
  return items;
}

/**
 * @param {Items} items
 * @param {Layout} layout
 * @returns {Doc}
 */
function docOf(items, layout) {
  /** @type {(kind: string) => any[]} */
  const all = (kind) => [...items].filter(([key]) => key.startsWith(kind)).map(([, item]) => item);
  const flow = items.get("flow");
  return { ...items.get("agent"), flow: flow ? { start: flow.start, nodes: all("node:"), edges: all("edge:") } : null, layout };
}

/**
 * Once one side has deleted what a clash is in, the clash is about all that was deleted.
 * @param {Clash[]} clashes
 * @param {Items} one
 * @param {Items} other
 * @returns {Clash[]}
 */
function widened(clashes, one, other) {
  const isOneSided = (/** @type {string} */ key) => one.has(key) !== other.has(key);
  return clashes.map((clash) => (isOneSided(clash.key) ? { key: isOneSided("flow") ? "flow" : clash.key } : clash));
}

/**
 * The key of the node that this field names, if it names one.
 * @param {Record<string, any> | undefined} item
 * @param {string} field
 */
const cited = (item, field) => (item?.[field] ? `node:${item[field]}` : "");

/**
 * What one side deleted, and the other side's changes need: a node that they connected, or the flow that they edited.
 * @param {Items} base
 * @param {Items} deleter
 * @param {Items} keeper
 * @returns {Clash[]}
 */
function deletedInUse(base, deleter, keeper) {
  const needed = [...keeper].flatMap(([key, item]) => {
    const was = base.get(key);
    if (key === "agent" || same(was, item)) return [];
    const fields = REFERENCES.filter((field) => item[field] !== was?.[field] || !deleter.has(key));
    return ["flow", ...fields.map((field) => cited(item, field))];
  });
  return [...new Set(needed)].filter((key) => base.has(key) && !deleter.has(key)).map((key) => ({ key }));
}

/**
 * The first's keys, with each that only the second has after the key that it follows there.
 * Order is part of the content, so undoing a deletion must put the item back in its place.
 * @param {Items} first
 * @param {Items} second
 */
function inOrder(first, second) {
  /** @type {Map<string, string[]>} */
  const followers = new Map([...first.keys()].map((key) => [key, []]));
  /** @type {string[]} */
  let run = [];
  for (const key of second.keys()) {
    if (first.has(key)) run = followers.get(key) ?? [];
    else run.push(key);
  }
  return [...followers].flatMap(([key, after]) => [key, ...after]);
}
