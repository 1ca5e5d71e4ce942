// What all views are made of. Strings become text nodes, and are never read as HTML.

import katex from "katex";
import type { Location } from "vscode-languageclient";
import type { Cited, Format, Math, ViewMessage } from "../src/report";

const host = acquireVsCodeApi();

export function send(message: ViewMessage): void {
  host.postMessage(message);
}

/** `element("td.name", …)` has the class `name`. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  selector: Tag | `${Tag}.${string}`,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const [tag, ...classes] = selector.split(".");
  const made = document.createElement(tag as Tag);
  made.classList.add(...classes);
  made.append(...children);
  return made;
}

export function button(label: string, act: () => void): HTMLButtonElement {
  const made = element("button", label);
  made.addEventListener("click", act);
  return made;
}

export function exportButton(label: string, format: Format, text: () => string): HTMLButtonElement {
  return button(`Export ${label}`, () => {
    send({ kind: "export", format, text: text() });
  });
}

/** Makes a click, or Enter, go to the source. */
export function linked<Target extends HTMLElement | SVGElement>(target: Target, location?: Location | null): Target {
  if (!location) return target;
  target.tabIndex = 0;
  target.classList.add("link");
  if (!(target instanceof HTMLTableRowElement)) target.role = "link";
  const jump = (event: Event): void => {
    if (event instanceof KeyboardEvent && event.key !== "Enter") return;
    event.stopPropagation();
    send({ kind: "jump", location });
  };
  target.addEventListener("click", jump);
  target.addEventListener("keydown", jump);
  return target;
}

export function ruleName({ name, location }: Cited): HTMLElement {
  return linked(element("span.rule-name", name), location);
}

/** An edit changes few formulas, so the others are not typeset again. */
const typeset = new Map<string, HTMLElement>();
const MOST_KEPT = 5000;

/** TeX that KaTeX cannot read is shown as the source spells it. */
export function math({ tex, text }: Math): HTMLElement {
  let drawn = typeset.get(tex);
  if (!drawn) {
    drawn = element("span.math");
    try {
      katex.render(tex, drawn, { output: "html", strict: false, maxSize: 20, macros: { "\\lanChar": '\\text{\\char"#1 }' } });
    } catch (error) {
      return Object.assign(element("code.untypeset", text), { title: String(error) });
    }
    if (typeset.size === MOST_KEPT) typeset.clear();
    typeset.set(tex, drawn);
  }
  return Object.assign(drawn.cloneNode(true) as HTMLElement, { role: "img", ariaLabel: text });
}

/** Appends the first items, and more whenever the end of the list comes near. */
export function inPieces<Item>(parent: HTMLElement, items: Item[], draw: (item: Item) => HTMLElement, piece = 100): void {
  let next = 0;
  const observer = new IntersectionObserver(
    (entries) => {
      if (entries.some(({ isIntersecting }) => isIntersecting)) append();
    },
    { rootMargin: "600px" },
  );
  const append = (): void => {
    const drawn = items.slice(next, (next += piece)).map(draw);
    parent.append(...drawn);
    observer.disconnect();
    const last = drawn.at(-1);
    if (last && next < items.length) observer.observe(last);
  };
  append();
}

/** Handles the keys that are listed, and leaves the others to the editor. */
export function onKeys(target: Element, actions: Record<string, () => void>): void {
  target.addEventListener("keydown", (event) => {
    if (!(event instanceof KeyboardEvent) || event.ctrlKey || event.metaKey || event.altKey) return;
    const act = actions[event.key];
    if (!act) return;
    event.preventDefault();
    event.stopPropagation();
    act();
  });
}
