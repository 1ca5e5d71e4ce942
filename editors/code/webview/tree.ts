// A derivation or a why-not that folds: with bars as in a paper, or as an outline.

import type { Tree, TreeNode } from "../src/report";
import { button, element, exportButton, math, onKeys, ruleName, send } from "./dom";

/** So many nodes are unfolded at first, the shallowest first. The others are drawn on demand. */
const FIRST_NODES = 150;
/** A larger tree starts as an outline. */
const MOST_WITH_BARS = 24;

interface Branch extends TreeNode {
  premises: Branch[];
}

export function drawTree({ nodes, latex }: Tree): HTMLElement {
  const path: Branch[] = [];
  for (const node of nodes) {
    const branch = { ...node, premises: [] };
    path[node.depth - 1]?.premises.push(branch);
    path[node.depth] = branch;
  }
  const openDepth = nodes.map(({ depth }) => depth).sort((a, b) => a - b)[FIRST_NODES] ?? Infinity;
  const tree = element("ul.tree");
  tree.role = "tree";
  tree.append(...path.slice(0, 1).map((root) => drawBranch(root, tree, Math.max(openDepth - 1, 1))));
  tree.querySelector("li")?.setAttribute("tabindex", "0");

  const restyle = (bars: boolean): void => {
    tree.classList.toggle("bars", bars);
    tree.classList.toggle("outline", !bars);
    style.textContent = bars ? "As outline" : "With bars";
  };
  const style = button("", () => {
    restyle(!tree.classList.contains("bars"));
  });
  restyle(nodes.length <= MOST_WITH_BARS && !nodes[0]?.mark);
  const scroller = element("div.scrolls", tree);
  // Bars that would not fit start as an outline too.
  requestAnimationFrame(() => {
    if (scroller.scrollWidth > scroller.clientWidth) restyle(false);
  });
  return element("figure", scroller, element("div.tools", style, exportButton("LaTeX", "tex", () => latex)));
}

function drawBranch(branch: Branch, tree: HTMLElement, openDepth: number): HTMLElement {
  const { text, rule, mark, premises, depth } = branch;
  const marks = mark ? [element(`span.mark.${mark}`, mark === "held" ? "✓" : "✗")] : [];
  const conclusion = element("div.conclusion", ...marks, math(branch));
  const name = rule ? [Object.assign(ruleName(rule), { tabIndex: -1 })] : [];
  const group = element("ul");
  group.role = "group";
  const item = element(rule || premises.length ? "li.derived" : "li", conclusion, ...name, group);
  Object.assign(item, { role: "treeitem", tabIndex: -1, ariaLabel: [mark, text, rule?.name].filter(Boolean).join(", ") });

  const unfold = (open: boolean): void => {
    if (premises.length === 0) return;
    item.ariaExpanded = String(open);
    group.replaceChildren(...(open ? premises.map((premise) => drawBranch(premise, tree, openDepth)) : []));
  };
  unfold(depth < openDepth);
  const isOpen = () => item.ariaExpanded === "true";
  const focus = (target?: HTMLElement | null): void => {
    if (!target) return;
    tree.querySelector('li[tabindex="0"]')?.setAttribute("tabindex", "-1");
    target.tabIndex = 0;
    target.focus();
  };
  const move = (by: number) => () => {
    const items = [...tree.querySelectorAll("li")];
    focus(items[items.indexOf(item) + by]);
  };
  const toggle = (): void => {
    focus(item);
    unfold(!isOpen());
  };
  conclusion.addEventListener("click", toggle);
  onKeys(item, {
    ArrowDown: move(1),
    ArrowUp: move(-1),
    ArrowRight: () => {
      if (isOpen()) focus(group.querySelector("li"));
      else unfold(true);
    },
    ArrowLeft: () => {
      if (isOpen()) unfold(false);
      else focus(item.parentElement?.closest("li"));
    },
    " ": toggle,
    Enter: () => {
      if (rule?.location) send({ kind: "jump", location: rule.location });
    },
  });
  return item;
}
