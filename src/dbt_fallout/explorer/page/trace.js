// Follows lineage edges. What a change would really do is the engine's to say, not this module's.

import { isExposure, isIndirect, isOpaque, isRows } from "./graph.js";

const UNKNOWN = "unknown";
const READS_ROWS = "indirect:rows";

/** The columns on each side of `start`, nearest first, with their distance in models. */
export function trace(start, indirect) {
  return {
    up: spread(start, (column) => edgesInto(column, indirect), "from"),
    down: spread(start, (column) => edgesOutOf(column, indirect), "to"),
  };
}

export function exposuresReached(start) {
  const reached = spread(start, (column) => edgesOutOf(column, true), "to");
  return [...reached.keys()].map((column) => column.node).filter(isExposure);
}

/** The nodes upstream (`"parents"`) or downstream (`"children"`) of `start`, nearest first. */
export function relatives(start, direction) {
  const distances = new Map([[start, 0]]);
  for (const [node, distance] of distances) {
    for (const next of node[direction]) if (!distances.has(next)) distances.set(next, distance + 1);
  }
  distances.delete(start);
  return distances;
}

export function spread(start, edgesOf, end) {
  const distances = new Map([[start, 0]]);
  for (const [column, distance] of distances) {
    for (const edge of edgesOf(column)) {
      const next = edge[end];
      if (!distances.has(next)) distances.set(next, distance + (next.node === column.node ? 0 : 1));
    }
  }
  distances.delete(start);
  return distances;
}

const known = (edges, indirect) => (indirect ? edges : edges.filter((edge) => !isIndirect(edge)));

export function edgesInto(column, indirect) {
  const { node } = column;
  const edges = known(column.inputs, indirect);
  const kind = isOpaque(node) && !edges.length ? UNKNOWN : isRows(column) && indirect && READS_ROWS;
  if (!kind) return edges;
  return [...edges, ...node.parents.map((parent) => ({ from: parent.rows, to: column, kind }))];
}

export function edgesOutOf(column, indirect) {
  const { node } = column;
  const implied = [];
  const add = (to, kind) => implied.push({ from: column, to, kind });
  for (const child of node.children) {
    if (isOpaque(child)) add(child.rows, UNKNOWN);
    else if (child.readsAll.includes(node)) add(child.rows, "shown");
    else if (isRows(column) && indirect) add(child.rows, READS_ROWS);
  }
  // Whatever enters a model that cannot be read may come out in any of its columns.
  if (isRows(column) && isOpaque(node)) for (const own of node.columns) add(own, UNKNOWN);
  const edges = known(column.outputs, indirect);
  return implied.length ? [...edges, ...implied] : edges;
}
