// The view lives in the address's fragment, so that links, reloads and the back button keep it.

const DEFAULTS = {
  node: "",
  column: "",
  columns: true,
  indirect: true,
  focus: true,
  change: true,
  limit: 0,
  open: [],
  parents: [],
  children: [],
  whatif: [],
};

export function parseView(fragment) {
  const given = new URLSearchParams(fragment.replace(/^#/, ""));
  const read = (key, usual) => {
    if (Array.isArray(usual)) return given.getAll(key);
    if (!given.has(key)) return usual;
    if (typeof usual === "boolean") return given.get(key) !== "0";
    return typeof usual === "number" ? Math.max(0, Number(given.get(key)) || 0) : given.get(key);
  };
  return Object.fromEntries(
    Object.entries(DEFAULTS).map(([key, usual]) => [key, read(key, usual)]),
  );
}

function formatView(view) {
  const pairs = Object.entries(DEFAULTS).flatMap(([key, usual]) => {
    const value = view[key];
    if (Array.isArray(value)) return value.map((item) => [key, item]);
    if (value === usual) return [];
    return [[key, typeof value === "boolean" ? Number(value) : value]];
  });
  return `#${new URLSearchParams(pairs)}`;
}

export const currentView = () => parseView(location.hash);

/** The changes that select a node or one of its columns, or with no arguments, nothing. */
export function selecting(node, column) {
  const unfolded = { limit: 0, open: [], parents: [], children: [] };
  return { node: node?.id ?? "", column: column?.name ?? "", ...unfolded };
}

export const hrefOf = (view, changes) => formatView({ ...view, ...changes });

export function go(changes) {
  const href = hrefOf(currentView(), changes);
  if (href !== formatView(currentView())) history.pushState(null, "", href);
  dispatchEvent(new Event("navigated"));
}

export function onNavigation(listener) {
  addEventListener("navigated", listener);
  addEventListener("hashchange", listener);
}
