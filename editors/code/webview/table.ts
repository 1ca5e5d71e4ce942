// A table that sorts by any column, and exports what it shows.

import type { Row } from "../src/report";
import { button, element, exportButton, inPieces, linked } from "./dom";

const collator = new Intl.Collator(undefined, { numeric: true });

export function drawTable(columns: string[], rows: Row[], total: number): HTMLElement {
  let sorted = rows;
  let body = drawBody(rows);
  const heads = columns.map((name, column) => {
    const sort = (): void => {
      const order = head.ariaSort === null ? "ascending" : head.ariaSort === "ascending" ? "descending" : null;
      for (const other of heads) other.ariaSort = other === head ? order : null;
      const sign = order === "ascending" ? 1 : -1;
      sorted = order ? rows.toSorted((a, b) => sign * compare(a.cells[column] ?? "", b.cells[column] ?? "")) : rows;
      body.replaceWith((body = drawBody(sorted)));
    };
    const head = element("th", button(name, sort));
    return head;
  });
  const csv = () => [columns, ...sorted.map(({ cells }) => cells)].map((row) => `${row.map(field).join(",")}\n`).join("");
  const tools = element("div.tools", exportButton("CSV", "csv", csv), element("span.count", count(rows.length, total)));
  return element("figure", element("div.scrolls", element("table.rows", element("thead", element("tr", ...heads)), body)), tools);
}

function drawBody(rows: Row[]): HTMLElement {
  const body = element("tbody");
  const draw = ({ cells, location }: Row) => linked(element("tr", ...cells.map((cell) => element("td", cell))), location);
  inPieces(body, rows, draw, 500);
  return body;
}

/** A collator reads no minus signs. */
function compare(a: string, b: string): number {
  return [a, b].every((cell) => /^-?\d+$/.test(cell)) ? Number(BigInt(a) - BigInt(b)) : collator.compare(a, b);
}

/** A cell that a spreadsheet would take for a formula starts with `'`, as on the command line. */
function field(cell: string): string {
  const guarded = /^[=+\-@\t\r]/.test(cell) ? `'${cell}` : cell;
  return /[,"\r\n]/.test(cell) ? `"${guarded.replaceAll('"', '""')}"` : guarded;
}

function count(shown: number, total: number): string {
  if (shown < total) return `The first ${shown} of ${total} rows`;
  return shown === 1 ? "1 row" : `${shown} rows`;
}
