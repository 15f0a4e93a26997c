// Sorts boxes into layers from left to right, in an order that makes few edges cross.
// A box has `ins` and `outs`, the boxes that it is linked from and to. It may have `ports`: for each
// of those, how far down that box the link meets it, from 0 to 1.

/** Sets each box's `layer`, so that every link runs to the right and is as short as it can be. */
export function assignLayers(boxes) {
  const waiting = new Map(boxes.map((box) => [box, box.ins.length]));
  const order = new Set(boxes.filter((box) => !box.ins.length));
  for (const box of boxes) box.layer = 0;
  const done = new Set();
  while (done.size < boxes.length) {
    // Only a cycle leaves boxes waiting. It is cut at its first box.
    if (done.size === order.size) order.add(boxes.find((box) => !order.has(box)));
    for (const box of order) {
      if (done.has(box)) continue;
      done.add(box);
      for (const next of box.outs.filter((other) => !order.has(other))) {
        next.layer = Math.max(next.layer, box.layer + 1);
        waiting.set(next, waiting.get(next) - 1);
        if (!waiting.get(next)) order.add(next);
      }
    }
  }
  for (const box of [...order].reverse()) {
    if (box.outs.length < Math.max(1, box.ins.length)) continue;
    const nearest = box.outs.reduce((least, next) => Math.min(least, next.layer), Infinity);
    box.layer = Math.max(box.layer, nearest - 1);
  }
  const layers = [];
  for (const box of boxes) {
    while (layers.length <= box.layer) layers.push([]);
    layers[box.layer].push(box);
  }
  return layers;
}

/** Reorders each layer, and sets each box's `rank`. Links must join neighbouring layers. */
export function untangle(layers, sweeps) {
  layers.forEach(number);
  let best = { crossings: Infinity };
  for (let sweep = 0; sweep < sweeps && best.crossings; sweep++) {
    sortByNeighbours(layers, sweep % 2 ? "outs" : "ins");
    layers.forEach(swapWhileBetter);
    const crossings = countCrossings(layers);
    if (crossings < best.crossings) best = { crossings, layers: layers.map((layer) => [...layer]) };
  }
  layers.splice(0, layers.length, ...best.layers);
  layers.forEach(number);
}

/** One sweep that moves each box to the mean place of its neighbours on one side. */
export function sortByNeighbours(layers, side) {
  const place = (box, other) => endOf(box, other) / layers[other.layer].length;
  for (const layer of side === "ins" ? layers : layers.toReversed()) {
    number(layer);
    for (const box of layer) {
      const total = box[side].reduce((sum, other) => sum + place(box, other), 0);
      box.pull = box[side].length ? total / box[side].length : place(box, box);
    }
    layer.sort((a, b) => a.pull - b.pull);
    number(layer);
  }
}

function number(layer) {
  for (const [rank, box] of layer.entries()) box.rank = rank;
}

function swapWhileBetter(layer) {
  for (let pass = 0, better = true; better && pass < 4; pass++) {
    better = false;
    for (let n = 1; n < layer.length; n++) {
      const [a, b] = [layer[n - 1], layer[n]];
      if (tangle(b, a) >= tangle(a, b)) continue;
      [layer[n - 1], layer[n], a.rank, b.rank] = [b, a, n, n - 1];
      better = true;
    }
  }
}

const endOf = (box, other) => other.rank + (box.ports?.get(other) ?? 0.5);
const tangle = (upper, lower) => crossed(upper, lower, "ins") + crossed(upper, lower, "outs");

function crossed(upper, lower, side) {
  let total = 0;
  for (const a of upper[side]) {
    for (const b of lower[side]) {
      if (a === b ? endOf(upper, a) > endOf(lower, b) : a.rank > b.rank) total++;
    }
  }
  return total;
}

function countCrossings(layers) {
  let total = 0;
  for (const layer of layers) {
    for (const [n, lower] of layer.entries()) {
      for (let above = 0; above < n; above++) total += crossed(layer[above], lower, "outs");
    }
  }
  return total;
}
