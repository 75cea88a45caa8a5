import assert from "node:assert/strict";
import { test } from "node:test";
import { taken } from "../../../static/js/canvas/editor/merge.js";
import { withoutEdgeIds } from "../../../static/js/canvas/editor/replica.js";
import { Editor, Server } from "./editors.js";

/** Runs with a server and two editors who have just opened the canvas. */
function story(name, tell) {
  test(name, () => {
    const server = new Server();
    tell(server, new Editor(server), new Editor(server));
  });
}

const labels = ({ doc }) => doc.flow.nodes.map(({ label }) => label);
const edges = ({ doc }) => doc.flow.edges.map(({ from, to, condition }) => `${from}>${to} ${condition}`);
const syncAll = (...editors) => [...editors, ...editors].forEach((editor) => editor.sync());

story("two steps added at once are both kept, in different spots", (server, ana, beto) => {
  const ids = [ana.addNode("Ana"), beto.addNode("Beto")];
  syncAll(ana, beto);
  assert.deepEqual(labels(server).toSorted(), ["Ana", "Beto", "a", "b", "c"]);
  assert.notDeepEqual(server.doc.layout[ids[0]], server.doc.layout[ids[1]]);
});

story("one redirects a connection while the other rewrites its condition", (server, ana, beto) => {
  ana.editEdge(0, { to: "c" });
  beto.editEdge(0, { condition: "nueva" });
  syncAll(ana, beto);
  assert.deepEqual(edges(server), ["a>c nueva", "b>c bc"]);
});

for (const [side, kept] of [["mine", "Beto"], ["theirs", "Ana"]]) {
  story(`a clash holds back only its own field, and choosing ${side} changes only that`, (server, ana, beto) => {
    ana.editNode("a", { label: "Ana" });
    ana.editNode("b", { label: "b de Ana" });
    beto.editNode("a", { label: "Beto", instructions: "De Beto" });
    beto.editNode("c", { label: "c de Beto" });
    syncAll(ana, beto);
    assert.deepEqual(beto.clashes, [{ key: "node:a", field: "label" }]);
    assert.deepEqual(labels(server), ["Ana", "b de Ana", "c de Beto"]);
    beto.choose(beto.clashes[0], side);
    beto.sync();
    assert.deepEqual(labels(server), [kept, "b de Ana", "c de Beto"]);
    assert.equal(server.doc.flow.nodes[0].instructions, "De Beto");
  });
}

story("deleting a node that the other has just connected is one clash, about that node", (server, ana, beto) => {
  ana.connect("a", "c", "ac");
  beto.deleteNode("c");
  syncAll(ana, beto);
  assert.deepEqual(beto.clashes, [{ key: "node:c" }]);
  beto.choose(beto.clashes[0], "theirs");
  assert.deepEqual(edges(beto), ["a>b ab", "b>c bc", "a>c ac"]);
});

story("a save whose answer was lost is not taken for somebody else's", (server, ana) => {
  ana.change({ name: "Otro" });
  ana.push("answer");
  ana.change({ name: "Citas" });
  ana.sync();
  assert.deepEqual([server.doc.name, ana.clashes], ["Citas", []]);
});

story("undo takes back one action of one's own, whatever the other did since", (server, ana, beto) => {
  ana.addNode("Uno");
  ana.addNode("Dos");
  syncAll(ana, beto);
  beto.move("a", 50);
  beto.editNode("b", { label: "Beto" });
  syncAll(beto, ana);
  assert.equal(ana.travel("undo").isPartial, false);
  assert.deepEqual([labels(ana), ana.doc.layout.a.x], [["a", "Beto", "c", "Uno"], 50]);
  ana.travel("redo");
  assert.deepEqual(labels(ana), ["a", "Beto", "c", "Uno", "Dos"]);
});

story("undo leaves a node that the other has since written in, and says so", (server, ana, beto) => {
  const id = ana.addNode("Uno");
  syncAll(ana, beto);
  beto.editNode(id, { instructions: "De Beto" });
  syncAll(beto, ana);
  assert.equal(ana.travel("undo").isPartial, true);
  assert.equal(ana.doc.flow.nodes.at(-1).instructions, "De Beto");
});

story("a change that arrives while one types is no part of that typing", (server, ana, beto) => {
  ana.editNode("a", { label: "H" }, "typing");
  beto.editNode("b", { label: "Beto" });
  syncAll(beto, ana);
  ana.editNode("a", { label: "Hola" }, "typing");
  ana.travel("undo");
  assert.deepEqual(labels(ana), ["a", "Beto", "c"]);
});

story("undoing a deletion puts everything back in its order", (server, ana) => {
  const before = server.doc;
  ana.deleteNode("a");
  ana.sync();
  ana.travel("undo");
  ana.sync();
  assert.deepEqual(server.doc, before);
});

// Every edit below writes a text that no other writes, such as <17>, so each can be followed to the end.
const marks = (doc) => new Set(JSON.stringify(doc).match(/<\d+>/g));
const inView = (editor) => marks([editor.doc, editor.undisputed]); // With the other side of each clash.
const less = (some, others) => [...some].filter((mark) => !others.has(mark));

function play(seed) {
  const below = (count) => Math.floor(((seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32) * count);
  const any = (list) => list[below(list.length)];
  const server = new Server();
  const editors = [new Editor(server), new Editor(server)];
  const [written, replaced, wantedBack] = [new Set(), new Set(), new Set()];
  const mark = () => [...written.add(`<${written.size}>`)].at(-1);

  function edit(editor) {
    const { nodes = [], edges = [] } = editor.doc.flow ?? {};
    const [id, other, edge] = [any(nodes)?.id, any(nodes)?.id, below(edges.length)];
    const [anywhere, onNodes, onEdges] = [
      [() => editor.change({ [any(["name", "instructions"])]: mark() }), () => editor.addNode(mark())],
      [
        () => editor.editNode(id, { label: mark() }, any(["", "typing"])),
        () => editor.editNode(id, { instructions: mark() }),
        () => editor.connect(id, other, mark()),
        () => editor.editFlow({ start: id }),
        () => editor.move(id, below(9000)),
        () => (below(8) ? editor.deleteNode(id) : editor.change({ flow: null })),
      ],
      [
        () => editor.editEdge(edge, { condition: mark() }),
        () => editor.editEdge(edge, { [any(["from", "to"])]: id }),
        () => editor.editFlow({ edges: edges.toSpliced(edge, 1) }),
      ],
    ];
    const before = inView(editor);
    any([...anywhere, ...(id ? onNodes : []), ...(edges.length ? onEdges : [])])();
    for (const gone of less(before, inView(editor))) replaced.add(gone);
  }

  function travel(editor) {
    const way = any(["undo", "undo", "redo"]);
    const [step, before] = [editor.steps[way === "undo" ? "past" : "future"].at(-1), marks(editor.doc)];
    const seen = inView(editor);
    if (!editor.travel(way)) return;
    for (const gone of less(seen, inView(editor))) replaced.add(gone);
    const brought = new Set(less(marks(step.after), marks(step.before)));
    for (const gone of less(before, marks(editor.doc))) {
      assert.ok(brought.has(gone), `${way} removed ${gone}, which its step did not bring`);
      replaced.add(gone);
    }
    for (const back of less(marks(editor.doc), before)) wantedBack.add(back);
  }

  function choose(editor) {
    const [clash, side] = [any(editor.clashes), any(["mine", "theirs"])];
    if (!clash) return;
    const [from, to] = side === "mine" ? [editor.stored, editor.doc] : [editor.doc, editor.stored];
    const [loser, winner] = [marks(from), marks(taken(from, to, [clash]))]; // As the page compares them.
    for (const gone of less(loser, winner)) replaced.add(gone);
    for (const kept of less(marks(to), loser)) wantedBack.add(kept);
    editor.choose(clash, side);
  }

  function check() {
    const held = [server.doc, ...editors.flatMap((editor) => (editor.clashes.length ? [editor.doc] : []))];
    assert.deepEqual(less(less(written, replaced), marks(held)), [], "an edit is in neither the draft nor a clash");
  }

  const push = (editor) => editor.push(any(["", "", "", "request", "answer"]));
  for (let turn = 0; turn < 60; turn++) {
    any([edit, edit, edit, edit, push, push, (editor) => editor.pull(), travel, choose])(any(editors));
    const { start = "", nodes = [], edges = [] } = server.doc.flow ?? {};
    const cited = [start, ...edges.flatMap(({ from, to }) => [from, to])].filter(Boolean);
    assert.deepEqual(less(cited, new Set(nodes.map(({ id }) => id))), [], "the draft cites a node that is gone");
  }
  syncAll(...editors);
  check();
  const hadClash = editors.some(({ clashes }) => clashes.length);
  while (editors.some(({ clashes }) => clashes.length)) {
    choose(any(editors));
    syncAll(...editors);
  }
  check();
  for (const { doc } of editors) assert.deepEqual(marks(withoutEdgeIds(doc)), marks(server.doc), "the editors do not agree");
  assert.deepEqual(less([...marks(server.doc)].filter((one) => replaced.has(one)), wantedBack), [], "a replaced text came back");
  return hadClash;
}

test("whatever the order of two editors' actions, each edit is in the draft, in a clash, or was knowingly replaced", () => {
  const seeds = Array.from({ length: Number(process.env.SEEDS ?? 300) }, (_, seed) => seed + 1);
  const clashed = seeds.filter((seed) => {
    try {
      return play(seed * 7919);
    } catch (error) {
      throw new Error(`Seed ${seed}: ${error.message}`, { cause: error });
    }
  });
  assert.ok(clashed.length > seeds.length / 4, "too few games ended with a clash to test them");
});
