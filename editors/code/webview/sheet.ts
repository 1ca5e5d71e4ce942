// A definition, typeset. Each formula is a link to its source.

import type { Math as Formula, Sheet, SheetRule } from "../src/report";
import { button, element, inPieces, linked, math, send } from "./dom";

/** The rules or clauses that are typeset together. */
const PIECE = 40;

/** The pieces on the page, which an edit draws again at once so that the page does not jump. */
let drawnPieces = 0;
let shownTitle = "";

export function drawSheet({ title, incomplete, grammar, groups, functions, hidden }: Sheet): void {
  const pieces = [
    ...cut(grammar, () => heading("Syntax"), (rows) => element("table.grammar", ...rows.map(drawCategory))),
    ...groups.flatMap(({ name, form, rules, hidden }) => [
      ...cut(rules, () => heading(name, form), (some) => element("div.rules", ...some.map(drawRule))),
      ...rest(hidden),
    ]),
    ...functions.flatMap(({ name, clauses }) =>
      cut(clauses, () => heading(name), (some) => element("table.clauses", ...some.map(drawClause))),
    ),
    ...rest(hidden),
  ];
  const first = Math.max(title === shownTitle ? drawnPieces : 0, 8);
  [drawnPieces, shownTitle] = [0, title];
  const page = element("main.sheet", element("h1", title));
  if (incomplete) page.append(element("p.undecided", "Items that have errors are left out."));
  const draw = (piece: () => HTMLElement): HTMLElement => {
    drawnPieces++;
    return piece();
  };
  page.append(...pieces.slice(0, first - 1).map(draw));
  inPieces(page, pieces.slice(first - 1), draw, 1);
  document.body.replaceChildren(page);
}

function cut<Item>(items: Item[], head: () => HTMLElement, draw: (items: Item[]) => HTMLElement): (() => HTMLElement)[] {
  return Array.from({ length: Math.max(1, Math.ceil(items.length / PIECE)) }, (_, piece) => () => {
    const body = element("div.scrolls", draw(items.slice(piece * PIECE, (piece + 1) * PIECE)));
    return element("section", ...(piece === 0 ? [head()] : []), body);
  });
}

function rest(hidden: number): (() => HTMLElement)[] {
  return hidden > 0 ? [() => element("p", more(hidden))] : [];
}

function more(hidden: number): HTMLElement {
  return button(`Show more (${hidden.toLocaleString("en")} left)`, () => {
    send({ kind: "more" });
  });
}

function heading(name: string, form?: Formula | null): HTMLElement {
  return element("h2", name, ...(form ? [element("span.form", formula(form))] : []));
}

function formula(source: Formula): HTMLElement {
  return linked(element("span.formula", math(source)), source.location);
}

function drawCategory({ name, roots, productions, hidden }: Sheet["grammar"][number]): HTMLElement {
  const head = formula(roots);
  const forms = [...productions.map(formula), ...(hidden > 0 ? [more(hidden)] : [])];
  const body = productions.length
    ? [element("td.roots", head), element("td", math({ tex: "::=", text: "::=" })), element("td.productions", ...forms)]
    : [Object.assign(element("td", head), { colSpan: 3 })];
  return element("tr", element("th", name), ...body);
}

function drawRule({ name, premises, conclusion }: SheetRule): HTMLElement {
  const label = name === null ? [] : [element("div.rule-name", name)];
  const above = element("div.premises", ...premises.map(formula));
  return element("div.rule", ...label, above, element("div.conclusion", formula(conclusion)));
}

function drawClause({ left, right, guard }: Sheet["functions"][number]["clauses"][number]): HTMLElement {
  const condition = guard ? [element("span.guard", "if"), formula(guard)] : [];
  return element("tr", element("td", formula(left)), element("td", math({ tex: "=", text: "=" })), element("td", formula(right), ...condition));
}
