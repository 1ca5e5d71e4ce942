// States and the steps between them. The chosen state is shown in full, with its steps as links.

import { Graph as Layout, layout, type EdgeLabel, type GraphLabel, type NodeLabel, type Point } from "@dagrejs/dagre";
import type { Graph } from "../src/report";
import { button, element, exportButton, linked, onKeys, ruleName } from "./dom";

/** The room of a character, in the font of `.graph text`. */
const CHARACTER = { width: 7.3, height: 15 };
const LABEL = { columns: 34, lines: 4 };

export function drawGraph({ states, edges, dot }: Graph): HTMLElement {
  const labels = states.map(({ text }) => wrapped(text));
  const graph = new Layout<GraphLabel, NodeLabel, EdgeLabel>({ multigraph: true });
  graph.setGraph({ nodesep: 18, ranksep: 34, marginx: 10, marginy: 10, ranker: "tight-tree" });
  labels.forEach((lines, index) => graph.setNode(`${index}`, size(lines, 16)));
  edges.forEach(({ from, to, rule }, index) => {
    graph.setEdge(`${from}`, `${to}`, { ...size([rule?.name ?? ""], 4), labelpos: "c" }, `${index}`);
  });
  layout(graph);

  const { width = 0, height = 0 } = graph.graph();
  const picture = svg("svg", { class: "graph", viewBox: `0 0 ${width} ${height}`, width, height });
  const heads = ["step", "loop"].map((id) => {
    const shape = { viewBox: "0 0 8 8", refX: 8, refY: 4, markerWidth: 9, markerHeight: 9, orient: "auto" };
    return svg("marker", { id, markerUnits: "userSpaceOnUse", ...shape }, svg("path", { d: "M0 0L8 4L0 8z" }));
  });
  picture.append(svg("defs", {}, ...heads));
  edges.forEach(({ from, to, rule, inLoop }, index) => {
    const { points = [], x = 0, y = 0 } = graph.edge(`${from}`, `${to}`, `${index}`);
    const line = from === to ? ear(graph.node(`${from}`), x) : curve(points);
    const kind = inLoop ? "loop" : "step";
    const name = linked(svg("text", { x, y }, rule?.name ?? ""), rule?.location);
    name.tabIndex = -1;
    picture.append(svg("g", { class: `edge ${kind}` }, svg("path", { d: line, "marker-end": `url(#${kind})` }), name));
  });

  const details = element("div.details");
  const choose = (index: number, focus = true): void => {
    const [state, node] = [states[index], nodes[index]];
    if (!state || !node) return;
    for (const other of nodes) other.tabIndex = other === node ? 0 : -1;
    const steps = edges.filter(({ from }) => from === index).map(({ to, rule }) => {
      const follow = button(`→ state ${to + 1}`, () => {
        choose(to);
      });
      return element("span", follow, " ", ...(rule ? [ruleName(rule)] : []));
    });
    const note = state.final ? ", which has no step" : state.open ? ", which may have more steps" : "";
    details.replaceChildren(element("p", `State ${index + 1}${note}`), element("div.state", state.text), element("div.tools", ...steps));
    if (focus) node.focus();
  };
  const nodes = states.map(({ text, final, open }, index) => {
    const { x = 0, y = 0, width, height } = graph.node(`${index}`);
    const lines = labels[index] ?? [];
    const box = svg("rect", { x: x - width / 2, y: y - height / 2, width, height, rx: 5 });
    const texts = lines.map((line, row) => svg("text", { x, y: y + (row - (lines.length - 1) / 2) * CHARACTER.height }, line));
    const kinds = Object.entries({ node: true, start: index === 0, final, open }).filter(([, holds]) => holds);
    const node = svg("g", { class: kinds.map(([kind]) => kind).join(" "), role: "button", "aria-label": text }, box, ...texts);
    const to = (target: () => number | undefined) => () => {
      choose(target() ?? index);
    };
    node.addEventListener("click", to(() => index));
    onKeys(node, {
      ArrowDown: to(() => edges.find(({ from }) => from === index)?.to),
      ArrowUp: to(() => edges.find(({ to }) => to === index)?.from),
      ArrowLeft: to(() => index - 1),
      ArrowRight: to(() => index + 1),
    });
    return node;
  });
  picture.append(...nodes);
  choose(0, false);

  const scroller = element("div.scrolls.canvas", picture);
  const fit = button("Fit", () => {
    fit.textContent = picture.classList.toggle("fitted") ? "Actual size" : "Fit";
  });
  requestAnimationFrame(() => (scroller.scrollLeft = (graph.node("0").x ?? 0) - scroller.clientWidth / 2));
  const legend = edges.some(({ inLoop }) => inLoop) ? [element("span.failed", "The thick steps repeat for ever.")] : [];
  return element("figure", element("div.tools", fit, exportButton("DOT", "dot", () => dot), ...legend), scroller, details);
}

/** Breaks at blanks where it can. */
function wrapped(text: string): string[] {
  const lines = text.match(new RegExp(`\\S.{0,${LABEL.columns - 1}}(?=\\s|$)|\\S{1,${LABEL.columns}}`, "gu")) ?? [""];
  return lines.length > LABEL.lines ? [...lines.slice(0, LABEL.lines - 1), "…"] : lines;
}

function size(lines: string[], padding: number): { width: number; height: number } {
  const columns = Math.max(...lines.map(({ length }) => length));
  return { width: columns * CHARACTER.width + padding, height: lines.length * CHARACTER.height + padding };
}

/** A step from a state to itself: out of its right side, around `reach`, and back. */
function ear({ x = 0, y = 0, width }: NodeLabel, reach: number): string {
  const side = x + width / 2;
  const bend = reach + (reach - side) / 3;
  return `M${side} ${y - 7}C${bend} ${y - 34} ${bend} ${y + 34} ${side} ${y + 7}`;
}

/** From the first point to the last, bent towards those between. */
function curve(points: Point[]): string {
  const bends = points.map(({ x, y }, index) => {
    const next = points[index + 1];
    return index === 0 ? `M${x} ${y}` : next ? `Q${x} ${y} ${(x + next.x) / 2} ${(y + next.y) / 2}` : `L${x} ${y}`;
  });
  return bends.join("");
}

function svg(tag: string, attributes: Record<string, string | number>, ...children: (Node | string)[]): SVGElement {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, `${value}`);
  made.append(...children);
  return made;
}
