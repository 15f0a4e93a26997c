// Gives cards their places, and long edges a lane between the cards that they pass.

import { assignLayers, untangle } from "./layers.js";

const LAYER_GAP = 64;
const CARD_GAP = 20;
const LANE_GAP = 10;
const TRACK = 5;

/**
 * Sets `x`, `y` and `layer` on each card, and `lanes` on each link, and returns the bounds.
 * A link is `{ source, target, startY, endY }`: two cards, and how far down each it meets them.
 */
export function arrange(cards, links) {
  for (const card of cards) Object.assign(card, { ins: [], outs: [], ties: [], ports: new Map() });
  for (const { source, target } of links) connect(source, target);
  const layers = assignLayers(cards);
  for (const card of cards) Object.assign(card, { ins: [], outs: [] });
  addLanes(links, layers);
  untangle(layers, cards.length > 100 ? 2 : 8);
  placeDown(layers);
  return placeAcross(layers);
}

function connect(from, to) {
  if (from.outs.includes(to)) return;
  from.outs.push(to);
  to.ins.push(from);
}

/** Links from one card share its lane, where each of its columns has a track. */
function addLanes(links, layers) {
  const lanesOf = new Map();
  for (const link of links.toSorted((a, b) => a.startY - b.startY)) {
    const { source, target } = link;
    if (!lanesOf.has(source)) lanesOf.set(source, []);
    const own = lanesOf.get(source);
    link.lanes = [];
    if (target.layer <= source.layer) continue;
    let last = { box: source, offset: link.startY };
    for (let layer = source.layer + 1; layer < target.layer; layer++) {
      own[layer] ??= newLane(layers, layer);
      const box = own[layer];
      if (!box.tracks.includes(link.startY)) box.tracks.push(link.startY);
      box.height = (box.tracks.length - 1) * TRACK;
      const stop = { box, offset: box.tracks.indexOf(link.startY) * TRACK };
      tie(last, stop, link.weight * 2);
      link.lanes.push(stop);
      last = stop;
    }
    tie(last, { box: target, offset: link.endY }, link.weight);
  }
}

function newLane(layers, layer) {
  const lane = {
    layer,
    tracks: [],
    ins: [],
    outs: [],
    ties: [],
    ports: new Map(),
    width: 0,
    height: 0,
  };
  layers[layer].push(lane);
  return lane;
}

/** Asks for two points to be level with each other. */
function tie(a, b, weight) {
  connect(a.box, b.box);
  for (const [own, { box: other, offset }] of [
    [a, b],
    [b, a],
  ]) {
    own.box.ties.push({ other, shift: offset - own.offset, weight });
    own.box.ports.set(other, other.tracks ? 0.5 : offset / other.height);
  }
}

function placeDown(layers) {
  for (const layer of layers) {
    let depth = 0;
    for (const [n, box] of layer.entries()) {
      if (n) depth += box.tracks || layer[n - 1].tracks ? LANE_GAP : CARD_GAP;
      box.depth = depth;
      depth += box.height;
    }
    for (const box of layer) box.y = box.depth - depth / 2;
  }
  const rounds = layers.flat().length > 80 ? 16 : 100;
  for (let round = 0; round < rounds; round++) {
    (round % 2 ? layers.toReversed() : layers).forEach(settle);
  }
}

/** Moves a layer's boxes as near to their wishes as their order allows: those that collide pool. */
function settle(layer) {
  const pools = [];
  for (const box of layer) {
    const pool = { boxes: [box], weight: 0.01, sum: 0.01 * (box.y - box.depth) };
    for (const { other, shift, weight } of box.ties) {
      pool.weight += weight;
      pool.sum += weight * (other.y + shift - box.depth);
    }
    pools.push(pool);
    while (pools.length > 1 && topOf(pools.at(-2)) > topOf(pools.at(-1))) {
      const [lower, upper] = [pools.pop(), pools.at(-1)];
      upper.boxes.push(...lower.boxes);
      upper.weight += lower.weight;
      upper.sum += lower.sum;
    }
  }
  for (const pool of pools) for (const box of pool.boxes) box.y = topOf(pool) + box.depth;
}

const topOf = (pool) => pool.sum / pool.weight;

function placeAcross(layers) {
  const boxes = layers.flat();
  const top = boxes.reduce((least, box) => Math.min(least, box.y), Infinity);
  for (const box of boxes) box.y = Math.round(box.y - top);
  let x = 0;
  let right = 0;
  for (const layer of layers.filter((each) => each.length)) {
    const width = Math.max(...layer.map((box) => box.width));
    for (const box of layer) Object.assign(box, { x, width });
    right = x + width;
    // Steep edges need more room to stay apart.
    const drops = layer.flatMap((box) => box.outs.map((next) => Math.abs(next.y - box.y)));
    x = right + LAYER_GAP + Math.min(90, Math.round(Math.max(0, ...drops) / 14));
  }
  const height = boxes.reduce((most, box) => Math.max(most, box.y + box.height), 0);
  return { x: 0, y: 0, width: right, height };
}
