// Pans and zooms the canvas, by pointer, wheel and pinch.

import { byId, clamp } from "./dom.js";

const MARGIN = 44;
/** Below this scale, column names are too small to read. */
const READABLE = 0.7;
const canvas = byId("canvas");
const camera = { x: 0, y: 0, scale: 1 };
let bounds = { width: 1, height: 1 };

function moveTo(x, y, scale) {
  Object.assign(camera, { x, y, scale });
  byId("world").style.transform =
    `translate(${Math.round(x)}px,${Math.round(y)}px) scale(${scale})`;
}

export const panBy = (dx, dy) => moveTo(camera.x + dx, camera.y + dy, camera.scale);

export function zoomBy(factor, x = canvas.clientWidth / 2, y = canvas.clientHeight / 2) {
  const scale = clamp(camera.scale * factor, 0.05, 2.5);
  const ratio = scale / camera.scale;
  moveTo(x - (x - camera.x) * ratio, y - (y - camera.y) * ratio, scale);
}

export function setBounds(size) {
  bounds = size;
}

/** Shows everything; or, where that would be too small to read, what is around `subject`. */
export function fit(subject, least = subject ? READABLE : 0.05) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  const whole = Math.min((width - MARGIN) / bounds.width, (height - 2.6 * MARGIN) / bounds.height);
  // Slightly smaller text is better than cutting off the last few cards.
  const scale = Math.min(whole > least * 0.87 ? whole : least, 1.1);
  const offset = (room, size, middle, margin) => {
    const spare = room - size * scale;
    if (spare >= margin || !subject) return spare / 2;
    return clamp(room / 2 - middle * scale, spare - margin, margin);
  };
  const [x, y] = subject ? [subject.x + subject.width / 2, subject.y + subject.height / 2] : [];
  moveTo(offset(width, bounds.width, x, 16), offset(height, bounds.height, y, MARGIN), scale);
}

/** Pans so that a card which a new layout moved stays where it was on the screen. */
export function hold(before, after) {
  panBy((before.x - after.x) * camera.scale, (before.y - after.y) * camera.scale);
}

export function reveal(element) {
  const [inner, outer] = [element.getBoundingClientRect(), canvas.getBoundingClientRect()];
  const push = (start, end) =>
    Math.max(0, outer[start] + 16 - inner[start]) || Math.min(0, outer[end] - MARGIN - inner[end]);
  panBy(push("left", "right"), push("top", "bottom"));
}

export function followPointer() {
  const pointers = new Map();
  let travelled = 0;
  const zoomAt = (factor, { clientX, clientY }) => {
    const { left, top } = canvas.getBoundingClientRect();
    zoomBy(factor, clientX - left, clientY - top);
  };
  const apart = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);

  canvas.addEventListener("pointerdown", (event) => {
    if (event.button) return;
    pointers.set(event.pointerId, event);
    travelled = 0;
  });
  addEventListener("pointermove", (event) => {
    const last = pointers.get(event.pointerId);
    if (!last) return;
    const other = [...pointers.values()].find((each) => each !== last);
    pointers.set(event.pointerId, event);
    travelled += apart(event, last);
    if (other) zoomAt(apart(event, other) / (apart(last, other) || 1), other);
    else panBy(event.clientX - last.clientX, event.clientY - last.clientY);
  });
  for (const end of ["pointerup", "pointercancel"]) {
    addEventListener(end, (event) => pointers.delete(event.pointerId));
  }
  // A drag that began on a column is not a click on it. A key press has no `detail`.
  const dropDrag = (event) => event.detail && travelled > 5 && event.stopPropagation();
  canvas.addEventListener("click", dropDrag, { capture: true });
  const onWheel = (event) => {
    event.preventDefault();
    const pixels = event.deltaMode ? 30 : 1;
    if (event.deltaX && !event.ctrlKey) panBy(-event.deltaX * pixels, -event.deltaY * pixels);
    else
      zoomAt(
        Math.exp(-clamp(event.deltaY * pixels * (event.ctrlKey ? 6 : 1), -90, 90) / 500),
        event,
      );
  };
  canvas.addEventListener("wheel", onWheel, { passive: false });
}
