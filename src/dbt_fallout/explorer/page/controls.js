// What surrounds the canvas: the toggles, the zoom buttons, the legend and the notice.

import { go } from "./address.js";
import { byId, fill, h, number } from "./dom.js";
import { isOpaque } from "./graph.js";
import { CARDS_AT_FIRST, SMALL_PROJECT } from "./scene.js";
import { fit, zoomBy } from "./viewport.js";

const THEME = "dbt-fallout-theme";

export function drawControls(state, scene) {
  const { view, graph } = state;
  const toggle = (key, text, title) => {
    const onclick = () => go({ [key]: !view[key] });
    const pressed = String(view[key]);
    return h("button.toggle", { "aria-pressed": pressed, "data-key": key, title, onclick }, text);
  };
  const whole = graph.nodes.length <= SMALL_PROJECT;
  fill(
    byId("toolbar"),
    state.hasChange && toggle("change", "Change", "Overlay the change"),
    toggle("columns", "Columns", "List columns on the cards"),
    toggle("indirect", "Indirect edges", "Follow joins, filters, groupings and conditions"),
    whole && toggle("focus", "Focus", "Hide the models that are unrelated to the selection"),
    iconButton("◐", "Switch between light and dark", switchTheme),
  );
  fill(
    byId("zoom"),
    scene && [
      iconButton("−", "Zoom out", () => zoomBy(0.8)),
      iconButton("+", "Zoom in", () => zoomBy(1.25)),
      iconButton("Fit", "Fit to the window", () => fit()),
    ],
  );
  fill(byId("legend"), scene && legend(scene));
  fill(byId("notice"), scene?.undrawn > 0 && notice(scene, view));
}

const iconButton = (text, name, onclick) =>
  h("button.icon", { "aria-label": name, title: name, "data-key": name, onclick }, text);

function legend({ kind, edges, cards }) {
  const key = (look, text) => h("span.key", { "data-look": look }, text);
  const has = (start) => edges.some((edge) => edge.kind.startsWith(start));
  const nodes = [...cards.keys()];
  const sided = kind === "column" || kind === "model";
  return [
    kind === "project" && h("span", null, "Select a column to trace it"),
    sided && [key("up", "upstream"), key("down", "downstream")],
    kind === "change" && key("reached", "reached"),
    has("breaks") && key("breaks", "breaks"),
    has("indirect") && key("indirect", "indirect"),
    has("unknown") && key("unknown", "assumed"),
    nodes.some(isOpaque) && key("opaque", "not analysed"),
  ];
}

function notice({ nodes, undrawn, canGrow }, view) {
  const drawn = nodes.length - undrawn;
  const onclick = () => go({ limit: (view.limit || CARDS_AT_FIRST) * 2 });
  return [
    `The nearest ${number(drawn)} of ${number(nodes.length)} nodes`,
    canGrow && h("button.plain", { "data-key": "grow", onclick }, "Draw more"),
  ];
}

function switchTheme() {
  const root = document.documentElement;
  root.dataset.theme = root.dataset.theme === "dark" ? "light" : "dark";
  stored(root.dataset.theme);
  dispatchEvent(new Event("recoloured"));
}

export function followTheme() {
  const dark = matchMedia("(prefers-color-scheme: dark)");
  const apply = () => {
    document.documentElement.dataset.theme = stored() ?? (dark.matches ? "dark" : "light");
    dispatchEvent(new Event("recoloured"));
  };
  dark.addEventListener("change", apply);
  apply();
}

function stored(theme) {
  try {
    if (theme) localStorage.setItem(THEME, theme);
    return localStorage.getItem(THEME);
  } catch {
    return null; // A sandboxed frame has no storage, and the choice then lasts until a reload.
  }
}
