// Pins the engine's account of a change (see overlay.py) on the graph's nodes and columns.

import { groupBy } from "./dom.js";
import { newColumn, newNode, ROWS } from "./graph.js";

export const MARKS = {
  breaks: "breaks",
  unknown: "unknown",
  critical: "critical",
  low_impact: "low impact",
  filter: "rows change",
  added: "added",
  removed: "removed",
  renamed: "renamed",
  reordered: "moved",
  type_changed: "retyped",
  logic_changed: "changed",
  rows_changed: "changed",
  model_added: "new model",
  model_removed: "removed",
};

export class Overlay {
  /** Nodes and columns that the change names and the graph lacks, such as removed ones. */
  #ghostNodes = new Map();
  #ghostColumns = new Map();
  #marks = new Map();

  constructor(graph, account) {
    this.graph = graph;
    this.account = account;
    const pin = (entries) => entries.map((entry) => ({ ...entry, at: this.#column(entry) }));
    this.changes = pin(account.changes);
    this.breaks = pin(account.breaks);
    this.unknowns = pin(account.unknowns);
    this.affected = pin(account.affected);
    this.exposures = pin(account.exposures);
    this.builds = new Map(account.builds.map((build) => [this.#node(build), build]));
    // Later marks win.
    for (const { at, severity } of this.affected) this.#marks.set(at, severity);
    for (const { at } of this.unknowns) this.#marks.set(at, "unknown");
    for (const { at, kind } of this.changes) this.#marks.set(at, kind);
    for (const { at, inside } of this.breaks) {
      if (inside || !this.#marks.has(at)) this.#marks.set(at, "breaks");
    }
    this.edges = this.#edges();
    this.nodes = this.#nearestFirst();
  }

  markOf = (column) => this.#marks.get(column);
  nodeNamed = (id) => this.#ghostNodes.get(id);
  columnsOf = (node) => [...node.columns, ...(this.#ghostColumns.get(node) ?? [])];

  /** A mark that belongs on the card's head, as it says nothing of the node's rows. */
  markOfWhole(node) {
    const mark = this.markOf(node.rows);
    return ["model_added", "model_removed", "breaks"].includes(mark) ? mark : undefined;
  }

  /** Whether a node is rebuilt or reused, and why; nothing for what dbt does not build. */
  buildOf(node) {
    const built = !node.ghost && ["model", "snapshot", "seed"].includes(node.kind);
    const untouched = { action: "reuse", reason: "it is not downstream of the change" };
    return this.builds.get(node) ?? (built ? untouched : undefined);
  }

  #node({ node: id, model }) {
    const known = this.graph.named.get(id) ?? this.#ghostNodes.get(id);
    if (known) return known;
    const ghost = newNode({ id, name: model ?? id, kind: id.split(".")[0], ghost: true });
    this.#ghostNodes.set(id, ghost);
    return ghost;
  }

  #column(entry) {
    const node = this.#node(entry);
    const name = entry.column ?? ROWS;
    if (name === ROWS) return node.rows;
    const named = (column) => column.name === name;
    const known = node.columns.find(named) ?? this.#ghostColumns.get(node)?.find(named);
    if (known) return known;
    const ghost = { ...newColumn(node, name), ghost: true, onlyNamed: entry.inside };
    this.#ghostColumns.set(node, [...(this.#ghostColumns.get(node) ?? []), ghost]);
    return ghost;
  }

  /** The way from each change to all that it reaches. */
  #edges() {
    const edges = [];
    const add = (from, to, kind) => from.node !== to.node && edges.push({ from, to, kind });
    for (const { at, via, severity } of this.affected) {
      if (via) add(this.#column(via), at, severity === "filter" ? "indirect:rows" : "identity");
    }
    const marked = groupBy(this.#marks.keys(), (column) => column.node);
    for (const { at, causes } of this.breaks) {
      const near = at.node.parents.flatMap((parent) => marked.get(parent) ?? []);
      const named = near.filter((column) => column.name === at.name);
      const origins = named.length ? named : causes.map((cause) => this.changes[cause].at);
      for (const origin of origins) add(origin, at, "breaks");
    }
    for (const { at } of this.exposures) {
      for (const column of at.node.parents.flatMap((parent) => marked.get(parent) ?? [])) {
        const listed = at.inputs.some((edge) => edge.from === column);
        if (listed || column === column.node.rows || at.node.readsAll.includes(column.node)) {
          add(column, at, "shown");
        }
      }
    }
    return edges;
  }

  /** The nodes worth drawing: the changed ones, what they reach, then the readers they spare. */
  #nearestFirst() {
    const nodesOf = (entries) => entries.map((entry) => entry.at.node);
    const nodes = new Set(nodesOf([...this.changes, ...this.breaks]));
    const leaving = groupBy(this.edges, (edge) => edge.from.node);
    for (const node of nodes) for (const edge of leaving.get(node) ?? []) nodes.add(edge.to.node);
    for (const node of nodesOf([...this.affected, ...this.unknowns, ...this.exposures])) {
      nodes.add(node);
    }
    for (const [node, build] of this.builds) if (build.shown) nodes.add(node);
    // What `--focus` left out of the graph stays off the canvas too.
    const drawable = (node) => !node.ghost || this.markOf(node.rows) === "model_removed";
    return new Set([...nodes].filter(drawable));
  }
}
