// The canvas is one tab stop, and the arrow keys move inside it.

import { byId } from "./dom.js";
import { fit, panBy, reveal, zoomBy } from "./viewport.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export function followKeys({ stepBack }) {
  const shortcuts = {
    "/": () => byId("search").querySelector("input").select(),
    Escape: stepBack,
    "+": () => zoomBy(1.25),
    "=": () => zoomBy(1.25),
    "-": () => zoomBy(0.8),
    0: () => fit(),
  };
  addEventListener("keydown", (event) => {
    const taken = event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented;
    if (taken || event.target.matches("input, select") || !shortcuts[event.key]) return;
    event.preventDefault();
    shortcuts[event.key]();
  });

  const cards = byId("cards");
  cards.addEventListener("keydown", (event) => {
    if (!ARROWS[event.key] || event.altKey || event.metaKey) return;
    event.preventDefault();
    const [dx, dy] = ARROWS[event.key];
    if (event.shiftKey) return panBy(-80 * dx, -80 * dy);
    const stops = [...cards.querySelectorAll("button")];
    const next = dy ? stops[stops.indexOf(event.target) + dy] : beside(event.target, stops, dx);
    next?.focus({ preventScroll: true });
  });
  cards.addEventListener("focusin", ({ target }) => {
    for (const other of cards.querySelectorAll('[tabindex="0"]')) other.tabIndex = -1;
    target.tabIndex = 0;
    if (target.matches(":focus-visible")) reveal(target);
  });
}

/** The nearest stop in the next layer; from a lit column, the nearest lit one if there is any. */
function beside(from, stops, direction) {
  const across = (stop) => stop.closest(".card").offsetLeft;
  const down = (stop) => stop.getBoundingClientRect().top;
  const ahead = stops.filter(
    (stop) => !stop.matches(".handle, .fold") && (across(stop) - across(from)) * direction > 0,
  );
  const lit = from.dataset.side ? ahead.filter((stop) => stop.dataset.side) : [];
  const distance = (stop) =>
    Math.abs(across(stop) - across(from)) * 1e4 + Math.abs(down(stop) - down(from));
  return (lit.length ? lit : ahead).sort((a, b) => distance(a) - distance(b))[0];
}
