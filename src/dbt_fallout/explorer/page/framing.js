// Keeps the reader's place when the picture only unfolds or reloads, and frames it afresh otherwise.

import { fit, hold } from "./viewport.js";

const UNFOLDING = ["open", "parents", "children"];
let last = {};

export function aim(scene, { view, node }) {
  const before = last;
  last = { scene, view };
  if (!scene) return;
  const lead = node ?? scene.nodes[0];
  if (before.scene && settings(view) === settings(before.view)) {
    const id = unfolded(view, before.view) ?? lead.id;
    const [was, is] = [before.scene, scene].map(({ cards }) =>
      [...cards.values()].find((card) => card.node.id === id),
    );
    if (was && is) return hold(was, is);
  }
  // A whole project is worth seeing at once, even if its column names are small.
  if (scene.kind === "project") fit(undefined, 0.45);
  else fit(scene.cards.get(lead));
}

const settings = (view) =>
  JSON.stringify(Object.entries(view).filter(([key]) => !UNFOLDING.includes(key)));

/** The node whose columns or neighbours have just been shown or hidden. */
function unfolded(now, before) {
  const differing = (key) =>
    [...now[key], ...before[key]].filter(
      (id) => now[key].includes(id) !== before[key].includes(id),
    );
  return UNFOLDING.flatMap(differing)[0];
}
