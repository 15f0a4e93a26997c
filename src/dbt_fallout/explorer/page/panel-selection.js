// The side panel for a selected column, model or exposure.

import { selecting } from "./address.js";
import { count, h, sentence } from "./dom.js";
import { isExposure, isOpaque, isRows, kindOf, label } from "./graph.js";
import { changeNotes } from "./panel-change.js";
import {
  aside,
  breakable,
  code,
  columnLink,
  detail,
  exposureList,
  facts,
  heading,
  link,
  listed,
  nodeLink,
  opacityNote,
  prose,
  section,
} from "./parts.js";
import { exposuresReached, relatives, trace } from "./trace.js";
import { whatIfForm } from "./whatif.js";

const DECLARED = { critical: "critical", low_impact: "low impact" };
const KINDS = {
  identity: "copied",
  transformation: "computed",
  aggregation: "aggregated",
  "indirect:join": "join key",
  "indirect:filter": "filter",
  "indirect:group_by": "grouping",
  "indirect:sort": "ordering",
  "indirect:window": "window",
  "indirect:conditional": "condition",
};

export function columnPanel(state, scene) {
  const { view, node, column } = state;
  const { up, down } = scene.kind === "column" ? scene : trace(column, view.indirect);
  const side = (title, distances, edges, end) => {
    const columns = [...distances.keys()].filter((other) => !isExposure(other.node));
    const draw = (other) => {
      const kinds = edges.filter((edge) => edge[end] === other).map((edge) => KINDS[edge.kind]);
      const far = distances.get(other) > 1 && `${distances.get(other)} steps`;
      return [columnLink(view, other), aside([...new Set(kinds)].join(", ") || far)];
    };
    const unseen = view.indirect ? "" : " Indirect edges are hidden.";
    return listed(title, columns, draw) || section(title, 0, detail(`No column.${unseen}`));
  };
  return [
    heading(nodeLink(view, node), label(column)),
    prose(isRows(column) ? "What decides which rows this model has." : column.description),
    facts({
      Type: column.type && h("code", null, column.type),
      Severity: !isRows(column) && !column.ghost && severityOf(column),
      Tests: !isRows(column) && !column.ghost && (column.tests?.join(", ") || "none"),
    }),
    changeNotes(state),
    opacityNote(node),
    column.expression && section("Expression", 0, code(column.expression)),
    !column.ghost && [
      side("Upstream", up, column.inputs, "from"),
      side("Downstream", down, column.outputs, "to"),
      exposureList(view, exposuresReached(column)),
      state.server && !isRows(column) && column.name !== "*" && whatIfForm(state),
    ],
  ];
}

/** The severity that the column would have if a change reached it. */
function severityOf({ severity, expression, inputs, node }) {
  if (severity) return `${DECLARED[severity]} (declared)`;
  if (isOpaque(node)) return "unknown";
  if (expression) return "critical (derived)";
  return inputs.length ? "low impact (passed through)" : "not declared";
}

export function nodePanel(state) {
  const { view, node } = state;
  const neighbour = (other) => [
    nodeLink(view, other),
    aside(node.declared.includes(other) ? "declared only" : other.kind),
  ];
  const own = (column) => [
    link(view, selecting(node, column), breakable(label(column))),
    aside(column.type?.toLowerCase()),
  ];
  const downstream = [...relatives(node, "children").keys()];
  const models = downstream.filter((other) => !isExposure(other));
  const reach = `${count(relatives(node, "parents").size, "node")} upstream, ${models.length} downstream`;
  const problems = (node.diagnostics ?? []).filter((text) => text !== node.opacity?.detail);
  const shown = [...new Set(node.rows.inputs.map((edge) => edge.from))];
  return [
    heading(kindOf(node), node.name),
    prose(node.description),
    facts({
      Relation: node.relation && h("code", null, breakable(node.relation)),
      File: node.path && h("code", null, breakable(node.path)),
      Owner: node.owner,
      Address: node.url && address(node.url),
      Lineage: node.kind === "model" && node.confidence,
      Reach: !node.ghost && !isExposure(node) && reach,
    }),
    changeNotes(state),
    opacityNote(node),
    listed("Notes", problems, (text) => detail(sentence(text))),
    listed("Columns", node.columns, own, 12),
    listed(isExposure(node) ? "Shows" : "Rows shaped by", shown, (at) => columnLink(view, at)),
    listed("Reads", node.parents, neighbour),
    listed("Read by", node.children, neighbour),
    exposureList(view, downstream.filter(isExposure)),
  ];
}

/** Only a web address becomes a link: any other scheme could run code. */
function address(url) {
  if (!/^https?:\/\//i.test(url)) return url;
  return h("a", { href: url, target: "_blank", rel: "noopener noreferrer" }, url);
}
