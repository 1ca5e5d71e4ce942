// Draws a report. Strings become text nodes and are never read as HTML.

import type { Report, Row, Section, ViewMessage } from "../src/report";

const host = acquireVsCodeApi();
let askedForMore = false;

window.addEventListener("message", ({ data: report }: MessageEvent<Report>) => {
  const title = element("h1", report.title);
  if (report.verdict) {
    const verdict = element("span", report.verdict);
    verdict.className = `verdict ${report.verdict}`;
    title.prepend(verdict);
  }
  document.body.replaceChildren(title, ...report.sections.map(drawSection));
  if (report.more) {
    const button = element("button", report.more.title);
    button.addEventListener("click", () => {
      askedForMore = true;
      send({ kind: "more" });
    });
    // The button takes the place of the count, since the total is not known.
    document.querySelector("table + p")?.replaceChildren(button);
  }
  if (!askedForMore) window.scrollTo(0, 0);
  askedForMore = false;
});
send({ kind: "ready" });

function drawSection({ heading, text, columns, rows, total }: Section, section: number): HTMLElement {
  const drawn = element("section");
  if (heading) drawn.append(element("h2", ...withCode(heading)));
  if (text) drawn.append(element("pre", text));
  if (columns?.length) {
    const body = element("tbody");
    rows?.forEach((row, index) => body.appendChild(drawRow(row, { kind: "jump", section, row: index })));
    const head = element("thead", element("tr", ...columns.map((name) => element("th", name))));
    drawn.append(element("table", head, body), element("p", count(body.rows.length, total ?? body.rows.length)));
  }
  return drawn;
}

function drawRow({ cells, location }: Row, jump: ViewMessage): HTMLElement {
  const row = element("tr", ...cells.map((cell) => element("td", cell)));
  if (location) {
    row.tabIndex = 0;
    row.title = `Go to line ${location.range.start.line + 1}`;
    row.addEventListener("click", () => {
      send(jump);
    });
    row.addEventListener("keydown", ({ key }) => {
      if (key === "Enter") send(jump);
    });
  }
  return row;
}

/** Backticks enclose code. */
function withCode(text: string): (Node | string)[] {
  return text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? element("code", part) : part));
}

function count(shown: number, total: number): string {
  if (shown < total) return `The first ${shown} of ${total} rows`;
  return total === 1 ? "1 row" : `${total} rows`;
}

function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function send(message: ViewMessage): void {
  host.postMessage(message);
}
