// The side panel's account of a change: in whole, and as it concerns the selection.

import { markTag } from "./cards.js";
import { capital, count, groupBy, h, sentence } from "./dom.js";
import { isRows } from "./graph.js";
import {
  aside,
  breakable,
  callout,
  columnLink,
  detail,
  exposureList,
  figures,
  heading,
  list,
  listed,
  nodeLink,
  section,
} from "./parts.js";
import { supposedChanges } from "./whatif.js";

const SEVERITIES = { critical: "Critical", filter: "Rows may change", low_impact: "Low impact" };
const VERDICTS = { block: "Blocked", review: "Needs review", safe: "Nothing blocks" };

export function changePanel(state) {
  const { view, overlay } = state;
  const { account, changes, breaks, unknowns, affected } = overlay;
  const top = [
    view.whatif.length
      ? heading("What if", "Supposed changes")
      : heading("Change", capital(account.label)),
    supposedChanges(state),
  ];
  if (![changes, breaks, unknowns, account.findings, account.builds].some((some) => some.length)) {
    const why = "Both sides give the same columns and rows. Comments and layout do not count.";
    return [top, callout("safe", "No change of meaning", h("p", null, why))];
  }
  const builds = (action) => [...overlay.builds].filter(([, build]) => build.action === action);
  const build = ([node, { reason }]) => [nodeLink(view, node), detail(sentence(reason))];
  const bySeverity = (severity) => affected.filter((entry) => entry.severity === severity);
  return [
    top,
    verdict(account),
    figures([
      [breaks.length, breaks.length === 1 ? "break" : "breaks"],
      [bySeverity("critical").length, "critical"],
      [builds("rebuild").length, "to rebuild"],
      [builds("reuse").length, "to reuse"],
    ]),
    listed("Changed", changes, (change) => changeEntry(view, change)),
    listed("Breaks", breaks, (entry) => breakEntry(view, entry)),
    listed("Unknown", unknowns, ({ at, cause }) => [
      nodeLink(view, at.node),
      detail(sentence(cause)),
    ]),
    Object.entries(SEVERITIES).map(([severity, title]) =>
      listed(title, bySeverity(severity), (entry) => affectedEntry(view, entry)),
    ),
    exposureList(
      view,
      overlay.exposures.map(({ at }) => at.node),
    ),
    listed("Rebuild", builds("rebuild"), build),
    listed("Reuse", builds("reuse"), build),
  ];
}

function verdict({ verdict: outcome, findings }) {
  const standing = ({ level, acknowledged }) => (acknowledged ? "acknowledged" : level);
  const groups = groupBy(findings, (finding) => `${finding.rule} ${standing(finding)}`);
  const draw = (group) =>
    h(
      "details",
      null,
      h(
        "summary",
        null,
        h("code", null, group[0].rule),
        " ",
        aside(`${count(group.length, "finding")} · ${standing(group[0])}`),
      ),
      list(group, ({ message }) => detail(message)),
    );
  return callout(outcome, VERDICTS[outcome], [...groups.values()].map(draw));
}

const subject = (view, at) => (isRows(at) ? nodeLink(view, at.node) : columnLink(view, at));
const place = ({ path, line }) =>
  path && h("p.place", null, breakable(line ? `${path}:${line}` : path));

function changeEntry(view, change) {
  const side = (tag, name, text) => text && h(tag, { "aria-label": `${name}: ${text}` }, text);
  const { kind, before, after } = change;
  const difference =
    kind === "unknown"
      ? detail(sentence(after))
      : (before || after) &&
        h("div.diff", null, side("del", "before", before), side("ins", "after", after));
  return [subject(view, change.at), markTag(kind), difference, place(change)];
}

function breakEntry(view, entry) {
  return [nodeLink(view, entry.at.node), markTag("breaks"), detail(entry.message), place(entry)];
}

function affectedEntry(view, { at, expression, declared }) {
  return [
    subject(view, at),
    aside(declared && "declared"),
    expression && h("p.detail", null, h("code", null, expression)),
  ];
}

/** What the change does to the selected column or model. */
export function changeNotes({ view, overlay, node, column }) {
  if (!overlay) return null;
  const here = (entries) => entries.filter(({ at }) => (column ? at === column : at.node === node));
  const [changes, breaks, affected] = [overlay.changes, overlay.breaks, overlay.affected].map(here);
  const build = overlay.buildOf(node);
  const reached = ({ at, severity, causes }) => {
    const origins = causes.slice(0, 3).map((cause) => subject(view, overlay.changes[cause].at));
    const others = causes.length > 3 && ` and ${count(causes.length - 3, "more change")}`;
    const joined = origins.flatMap((origin, n) => [n > 0 && ", ", origin]);
    return [
      columnLink(view, at),
      markTag(severity),
      column && h("p.detail", null, "From ", joined, others),
    ];
  };
  const entries = [
    ...changes.map((change) => () => changeEntry(view, change)),
    ...breaks.map((entry) => () => breakEntry(view, entry)),
    ...affected.map((entry) => () => reached(entry)),
  ];
  return section(
    "In this change",
    0,
    build &&
      h(
        "p.build",
        null,
        h("span.tag", { "data-mark": build.action }, build.action),
        " ",
        sentence(build.reason),
      ),
    entries.length
      ? list(entries, (draw) => draw())
      : column && detail("The change does not alter this column."),
  );
}
