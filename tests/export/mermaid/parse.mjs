// Reads a flowchart on stdin with Mermaid's own parser, and prints what it understood.
import { readFileSync } from "node:fs";
import { JSDOM } from "jsdom";

globalThis.window = new JSDOM("").window;
globalThis.document = window.document;
const { default: mermaid } = await import("mermaid");

const text = readFileSync(0, "utf8");
await mermaid.parse(text);
const { db } = await mermaid.mermaidAPI.getDiagramFromText(text);

// Until it draws a label, Mermaid holds each entity code in a form of its own.
const shown = (label) => label.replace(/ﬂ°°(\d+)¶ß/g, (_, code) => String.fromCodePoint(code));
const labels = new Map([...db.getVertices()].map(([id, vertex]) => [id, shown(vertex.text)]));
const edges = db.getEdges().map((edge) => [labels.get(edge.start), labels.get(edge.end)]);
console.log(JSON.stringify({ nodes: [...labels.values()], edges }));
