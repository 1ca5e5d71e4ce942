// The views, the Testing view and the first minutes. The tests share one window, and run in order.

import assert from "node:assert/strict";
import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { after, before, test } from "node:test";
import { Editor, textOf } from "./editor";
import { inRepository } from "./repository";

const home = mkdtempSync(path.join(tmpdir(), "langlens-"));
const workspace = path.join(home, "project");
let editor: Editor;

before(async () => {
  mkdirSync(path.join(workspace, ".vscode"), { recursive: true });
  for (const file of ["hostile.lan", "choice.lan"]) {
    copyFileSync(inRepository("test-data/views", file), path.join(workspace, file));
  }
  const rules = ["Last", "=1+1", "<b>bold</b>"].map((name, number) => `--- ${name}\n${number} ok`);
  const rows = ['language Rows\nuse "rows.lsql"', "Number n ::= int", "judgment n ok @ok", ...rules];
  writeFileSync(path.join(workspace, "rows.lan"), rows.join("\n\n"));
  writeFileSync(path.join(workspace, "rows.lsql"), "SELECT rulename FROM rule\n\nTEST (SELECT rulename FROM rule) IS EMPTY\n");
  setEffort(0.3);
  editor = await Editor.start(home, workspace);
  await editor.page.getByLabel("LangLens is ready").first().waitFor();
});

after(async () => {
  await editor.stop();
  rmSync(home, { recursive: true, maxRetries: 10 });
});

function setEffort(effort: number): void {
  const settings = { "langlens.budget.propertyEffort": effort };
  writeFileSync(path.join(workspace, ".vscode/settings.json"), JSON.stringify(settings));
}

/** A test that leaves a screenshot in each theme. */
function scene(name: string, play: () => Promise<void>): void {
  test(name, async () => {
    await play().finally(() => editor.screenshot(name));
    await editor.inLightTheme(() => editor.screenshot(`${name} light`));
  });
}

const view = (selector: string, hasText?: string | RegExp) => editor.results.locator(selector, { hasText });
const formula = (text: string) => editor.results.getByRole("img", { name: text, exact: true });
const press = (key: string) => editor.page.keyboard.press(key);
const closePanels = () => editor.command("View: Close Editors in Other Groups");

async function answer(text: string): Promise<void> {
  await editor.page.locator(".quick-input-message", { hasText: /to confirm/ }).waitFor();
  await editor.page.locator(".quick-input-box input").fill(text);
  await press("Enter");
}

async function exported(label: string): Promise<string> {
  await view("button", `Export ${label}`).first().click();
  const lines = editor.main.locator('.monaco-editor[data-uri^="untitled:"] .view-lines', { hasText: /\w/ });
  const text = await textOf(lines);
  await editor.command("View: Revert and Close Editor");
  return text;
}

scene("a new language works at once", async () => {
  await editor.command("LangLens: New Language");
  await answer("Tiny");
  await editor.main.locator(".view-line", { hasText: "Tiny" }).waitFor();
  await editor.select("test runs");
  await editor.settle(editor.lens("Run test: passed"), 2);
  assert.match(readFileSync(path.join(workspace, "tiny.lan"), "utf8"), /^language Tiny$/m);
  await editor.page.locator('.statusbar-item[aria-label*="No Problems"]').waitFor();
});

scene("the preview follows edits, and links to the source", async () => {
  await editor.command("LangLens: Open Preview");
  await formula("Γ ⊢ e1 e2 : T2").waitFor();
  await editor.replace("T-Unit", "T-Trivial");
  await view(".rule-name", "T-Trivial").waitFor();
  assert.equal(await view(".untypeset").count(), 0);
  await view(".formula").filter({ has: formula("Γ ⊢ e2 : T1") }).press("Enter");
  await editor.main.locator(".view-overlays > div:has(.selected-text)").first().waitFor();
  assert.match((await editor.linesWith(".selected-text")).join(), /^Γ ⊢ e2 :[^,]*T1$/);
});

scene("the preview of a large definition comes in pieces", async () => {
  const rules = Array.from({ length: 130 }, (_, number) => `--- R${number}\n${number} ok`);
  const large = ["language Large", "Number n ::= int", "judgment n ok @ok", ...rules].join("\n\n");
  await editor.command("View: Focus First Editor Group");
  await press("Control+a");
  await editor.page.keyboard.insertText(large);
  await view("button", "Show more (10 left)").press("Enter");
  await view(".rule-name", "R129").waitFor();
  assert.equal(await view("button").count(), 0);
  await editor.command("View: Focus First Editor Group");
  await editor.command("File: Revert File");
});

scene("hostile text stays text in the preview", async () => {
  await editor.open("hostile.lan");
  await view(".rule-name", "<img/src=x>**bold**$%\\input{nothing}]").waitFor();
  assert.match(await textOf(view(".productions")), /<script>[^]*\\input\{nothing\}[^]*\$/);
  assert.equal(await view("main :is(img, b, script, .untypeset)").count(), 0);
});

scene("hostile text stays text in a graph", async () => {
  await closePanels();
  await editor.lens("Graph").click();
  await view(".edge text", '<b>step</b>"\\N').waitFor();
  await view(".state", '<script> "<b>\\"&amp;\\\\N" </script>').waitFor();
  assert.equal(await view("section :is(img, b, script)").count(), 0);
});

scene("a derivation folds by keyboard", async () => {
  await editor.open("tiny.lan");
  await editor.select("test has_a_type");
  await editor.lens("Run test: passed").first().click();
  await editor.settle(view("[role=treeitem]"), 5);
  await view("[role=treeitem]").first().press("ArrowDown");
  await press("ArrowLeft");
  await editor.settle(view("[role=treeitem]"), 3);
  await press("ArrowRight");
  await editor.settle(view("[role=treeitem]"), 5);
  assert.match(await exported("LaTeX"), /\\inferrule\*\[right=\{T-App\}\]/);
});

scene("a why-not marks what held and what failed", async () => {
  await editor.command("LangLens: Derive a Formula");
  await answer("∅ ⊢ (λx:Unit. x) (λy:Unit. y) : ?T");
  await view(".verdict.failed").waitFor();
  assert.deepEqual(await view(".mark").allInnerTexts(), ["✗", "✓", "✗"]);
});

scene("the stepper marks each redex", async () => {
  await editor.lens("Run test: passed").last().click();
  await view("mark", "(λf:Unit → Unit. f (f unit)) λx:Unit. x").waitFor();
  await view(".stepper").press("ArrowRight");
  await view(".position", "1 of 3 taken").waitFor();
  assert.equal(await textOf(view("mark")), "((λx:Unit. x) unit)");
  assert.equal(await textOf(view(".arrow .rule-name")), "E-Beta");
});

scene("a term that steps to itself has a loop", async () => {
  await editor.command("LangLens: Draw the States of a Term");
  await answer("(λy:Unit. y y) ((λz:Unit. z) λx:Unit. x x)");
  await view("h2", "2 states and 2 steps").waitFor();
  await editor.settle(view("g.edge"), 2);
});

scene("a graph has every state, and exports as DOT", async () => {
  await editor.open("choice.lan");
  await editor.lens("Graph").first().click();
  await editor.settle(view("g.node"), 6);
  assert.equal(await view("g.node.final").count(), 2);
  await view("g.node.start").press("ArrowDown");
  await view(".details", "State 2").waitFor();
  assert.match(await exported("DOT"), /s0 -> s1 \[label="(Left|Right)"\]/);
});

scene("the loop of a counterexample is drawn", async () => {
  await editor.lens("Run test: failed").click();
  await editor.settle(view(".edge.loop"), 2);
  assert.deepEqual(await view(".edge.loop text").allTextContents(), ["Flip", "Flop"]);
});

scene("a table sorts, and its CSV holds no formula", async () => {
  await editor.open("rows.lsql");
  await editor.lens("Run query").click();
  await view("th button", "rulename").press("Enter");
  await view("th[aria-sort=ascending]").waitFor();
  assert.deepEqual(await view("td:first-child").allInnerTexts(), ["<b>bold</b>", "=1+1", "Last"]);
  assert.match(await exported("CSV"), /rulename\s+<b>bold<\/b>\s+'=1\+1\s+Last/);
});

const testRow = (label: string) => editor.page.locator(`.test-explorer .monaco-list-row[aria-label*="${label}"]`);

scene("the Testing view runs tests and properties, and says why one fails", async () => {
  await closePanels();
  await editor.open("choice.lan");
  await editor.page.locator(".activitybar .codicon-test-view-icon").click();
  await testRow("hostile.lan").waitFor();
  await editor.command("Test: Run All Tests");
  await testRow("tiny.lan (Passed)").waitFor();
  await testRow("tiny.lan").locator(".monaco-tl-twistie").click();
  await testRow("(Passed)").filter({ hasText: "preservation" }).waitFor();
  await testRow("rows.lsql (Failed)").waitFor();
  await testRow("choice.lan (Failed)").waitFor();
  await editor.page.locator(".monaco-list-row:visible", { hasText: "the formula is false of this run" }).first().waitFor();
});

scene("coverage counts the rules that tests use", async () => {
  await editor.command("Test: Run All Tests with Coverage");
  const row = (file: string, share: string) =>
    editor.page.locator(".monaco-list-row:has(.test-coverage-bars)", { hasText: file }).filter({ hasText: share });
  await row("tiny.lan", "100.00%").waitFor();
  await row("choice.lan", "60.00%").waitFor();
});

scene("a long search can be cancelled", async () => {
  setEffort(1e9);
  const running = editor.page.locator(".test-explorer .monaco-list-row:has(.codicon-loading)", { hasText: "progress" });
  await editor.open("tiny.lan");
  await editor.command("Test: Run Tests in Current File");
  await running.waitFor();
  await editor.command("Test: Cancel Test Run");
  await editor.settle(editor.page.locator(".test-explorer .codicon-loading"), 0);
});

scene("the walkthrough opens", async () => {
  await editor.command("Welcome: Open Walkthrough...");
  await editor.page.locator(".quick-input-list .monaco-list-row", { hasText: "with LangLens" }).click();
  await editor.page.locator(".getting-started-step", { hasText: "Break it" }).waitFor();
});

scene("a server that cannot start says what to do, and can be started again", async () => {
  const settings = path.join(home, "user/Machine/settings.json");
  mkdirSync(path.dirname(settings), { recursive: true });
  writeFileSync(settings, JSON.stringify({ "langlens.server.path": path.join(home, "missing") }));
  await editor.page.locator(".notification-toast", { hasText: "there is no such program" }).waitFor();
  await editor.page.getByLabel("LangLens is stopped").first().waitFor();
  writeFileSync(settings, "{}");
  await editor.page.getByLabel("LangLens is ready").first().waitFor();
});
