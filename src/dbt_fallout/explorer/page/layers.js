// Sorts boxes into layers from left to right, in an order that makes few edges cross.
// A box is `{ ins, outs }`, the boxes that it is linked from and to.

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
  const place = (box) => (box.rank + 0.5) / layers[box.layer].length;
  for (const layer of side === "ins" ? layers : layers.toReversed()) {
    number(layer);
    for (const box of layer) {
      const total = box[side].reduce((sum, other) => sum + place(other), 0);
      box.pull = box[side].length ? total / box[side].length : place(box);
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
      if (crossed(b.ins, a.ins) + crossed(b.outs, a.outs) >= tangle(a, b)) continue;
      [layer[n - 1], layer[n], a.rank, b.rank] = [b, a, n, n - 1];
      better = true;
    }
  }
}

const tangle = (upper, lower) => crossed(upper.ins, lower.ins) + crossed(upper.outs, lower.outs);

function crossed(upperEnds, lowerEnds) {
  let total = 0;
  for (const a of upperEnds) for (const b of lowerEnds) if (a.rank > b.rank) total++;
  return total;
}

export function countCrossings(layers) {
  let total = 0;
  for (const layer of layers) {
    const above = [];
    for (const box of layer) {
      total += crossed(above, box.outs);
      above.push(...box.outs);
    }
  }
  return total;
}
