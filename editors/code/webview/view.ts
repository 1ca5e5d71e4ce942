// Draws whatever the extension sends: a report, or the sheet of a definition.

import { type Figure, isReport, type Report, type Section, type Sheet } from "../src/report";
import { button, element, send } from "./dom";
import { drawGraph } from "./graph";
import { drawSheet } from "./sheet";
import { drawSteps } from "./steps";
import { drawTable } from "./table";
import { drawTree } from "./tree";

let askedForMore = false;

window.addEventListener("message", ({ data }: MessageEvent<Report | Sheet>) => {
  if (isReport(data)) drawReport(data);
  else drawSheet(data);
});
send({ kind: "ready" });

function drawReport({ title, verdict, sections, more }: Report): void {
  const heading = element("h1", ...(verdict ? [element(`span.verdict.${verdict}`, verdict)] : []), title);
  document.body.replaceChildren(heading, ...sections.map(drawSection));
  if (more) {
    const ask = button(more.title, () => {
      askedForMore = true;
      send({ kind: "more" });
    });
    document.querySelector(".tools")?.append(ask);
    // The button takes the place of a table's count, since the total is not known.
    document.querySelector(".count")?.remove();
  }
  if (!askedForMore) window.scrollTo(0, 0);
  askedForMore = false;
}

function drawSection(section: Section): HTMLElement {
  const { heading, text, figures, columns } = section;
  const drawn = element("section");
  if (heading) drawn.append(element("h2", ...withCode(heading)));
  if (figures) drawn.append(...figures.map(drawFigure));
  if (text) drawn.append(figures ? element("details", element("summary", "As text"), element("pre", text)) : element("pre", text));
  if (columns?.length) drawn.append(drawTable(columns, section.rows ?? [], section.total ?? 0));
  return drawn;
}

function drawFigure(figure: Figure): HTMLElement {
  switch (figure.kind) {
    case "tree":
      return drawTree(figure);
    case "steps":
      return drawSteps(figure);
    case "graph":
      return drawGraph(figure);
    case "text":
      return element("p", element("code", figure.text));
  }
}

/** Backticks enclose code. */
function withCode(text: string): (Node | string)[] {
  return text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? element("code", part) : part));
}
