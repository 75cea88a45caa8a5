// Editors and a server, with no page and no network: only the canvas's own merging and undoing.
import { newId } from "../../../static/js/canvas/editor/merge.js";
import { Replica } from "../../../static/js/canvas/editor/replica.js";
import { Steps } from "../../../static/js/canvas/editor/undo.js";

export const node = (id, label = id) => ({ id, type: "step", label, instructions: "", outcome: "resolved" });

/** Accepts a save only from a tab that has seen its latest state, as the real one does. */
export class Server {
  doc = {
    name: "Citas",
    instructions: "Agendas citas.",
    flow: {
      start: "a",
      nodes: ["a", "b", "c"].map((id) => node(id)),
      edges: [{ from: "a", to: "b", condition: "ab" }, { from: "b", to: "c", condition: "bc" }],
    },
    layout: { a: { x: 0, y: 0 }, b: { x: 400, y: 0 }, c: { x: 800, y: 0 } },
  };
  version = 0;
  lastSaves = new Map();

  read(tab) {
    return structuredClone({ doc: this.doc, stamp: String(this.version), lastSave: this.lastSaves.get(tab) ?? 0 });
  }

  save(tab, { number, stamp, fields }) {
    if (stamp === String(this.version)) {
      this.doc = { ...this.doc, ...structuredClone(fields) };
      this.version++;
      this.lastSaves.set(tab, number);
    }
    return this.read(tab);
  }
}

export class Editor extends Replica {
  steps = new Steps();

  constructor(server) {
    super(server.read());
    this.server = server;
  }

  change(fields, gesture) {
    const before = this.doc;
    this.edit({ ...before, ...fields });
    this.steps.add({ before, after: this.doc, place: null }, gesture);
  }

  editFlow(fields, gesture) {
    this.change({ flow: { ...this.doc.flow, ...fields } }, gesture);
  }

  editNode(id, fields, gesture) {
    this.editFlow({ nodes: this.doc.flow.nodes.map((one) => (one.id === id ? { ...one, ...fields } : one)) }, gesture);
  }

  editEdge(index, fields) {
    this.editFlow({ edges: this.doc.flow.edges.with(index, { ...this.doc.flow.edges[index], ...fields }) });
  }

  addNode(label) {
    const [id, flow] = [newId("step"), this.doc.flow ?? { start: "", nodes: [], edges: [] }];
    const layout = { ...this.doc.layout, [id]: { x: 0, y: 500 } };
    this.change({ flow: { ...flow, start: flow.start || id, nodes: [...flow.nodes, node(id, label)] }, layout });
    return id;
  }

  connect(from, to, condition) {
    this.editFlow({ edges: [...this.doc.flow.edges, { id: newId("edge"), from, to, condition }] });
  }

  deleteNode(id) {
    const { start, nodes, edges } = this.doc.flow;
    this.editFlow({
      start: start === id ? "" : start,
      nodes: nodes.filter((one) => one.id !== id),
      edges: edges.filter(({ from, to }) => from !== id && to !== id),
    });
  }

  move(id, x) {
    this.change({ layout: { ...this.doc.layout, [id]: { x, y: 0 } } });
  }

  travel(way) {
    const arrival = this.steps.travel(way, this.doc, null);
    if (arrival) this.edit(arrival.doc);
    return arrival;
  }

  choose(clash, side) {
    const doc = this.settle(clash, side);
    if (side === "theirs") this.change(doc);
  }

  pull() {
    this.receive(this.server.read(this));
  }

  /** One request, which may be lost on its way there or back. */
  push(lost = "") {
    if (this.isUnsure) this.pull();
    if (!this.unsaved.length) return;
    const request = this.save(this.unsaved);
    const answer = lost === "request" ? null : this.server.save(this, request);
    if (!lost) this.receive(answer);
  }

  sync() {
    this.pull();
    this.push();
  }
}
