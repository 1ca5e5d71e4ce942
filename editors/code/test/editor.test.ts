// A designer's session in a real editor. The tests share one window, and run in order.

import assert from "node:assert/strict";
import { copyFileSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { after, before, test } from "node:test";
import { Editor, textOf } from "./editor";
import { inRepository } from "./repository";

const home = mkdtempSync(path.join(tmpdir(), "langlens-"));
const workspace = path.join(home, "examples");
const plantedServerRan = path.join(home, "planted-server-ran");
let editor: Editor;

before(async () => {
  mkdirSync(path.join(workspace, ".vscode"), { recursive: true });
  for (const example of ["faulty/references.lan", "faulty/references.lsql", "stlc.lan", "bytes.lan"]) {
    copyFileSync(inRepository("examples", example), path.join(workspace, path.basename(example)));
  }
  const planted = path.join(workspace, "server.sh");
  writeFileSync(planted, `#!/bin/sh\ntouch '${plantedServerRan}'\n`, { mode: 0o755 });
  const settings = { "langlens.server.path": planted, "langlens.z3.path": planted };
  writeFileSync(path.join(workspace, ".vscode/settings.json"), JSON.stringify(settings));
  writeFileSync(
    path.join(workspace, "added.lan"),
    'language Added\n\nuse "stlc.lan"\n\ntest mine: ∅ ⊢ (λy:Bool. y) true : Bool\n',
  );
  writeFileSync(
    path.join(workspace, "markup.lan"),
    [
      "language Markup",
      "Expression e ::= s @text",
      "Text s ::= string",
      "judgment e ok @ok",
      "---- Ok\ns ok",
      'test markup: "<img src=x><b>bold</b>" ok',
    ].join("\n\n"),
  );
  writeFileSync(path.join(workspace, "typed.lan"), 'language Typed\nuse "stlc.lan"\n\n--- T-Again\nGAMMA true : Bol\n');
  writeFileSync(path.join(workspace, "divide.fun"), "div 6 2\n\\x : Int -> div 1 x\n");
  editor = await Editor.start(home, workspace, { trusted: false });
});

after(async () => {
  await editor.stop();
  rmSync(home, { recursive: true, maxRetries: 10 });
});

/** A test that leaves a screenshot, whether it passes or fails. */
function scene(name: string, play: () => Promise<void>): void {
  test(name, () => play().finally(() => editor.screenshot(name)));
}

const warnings = () => editor.main.locator(".squiggly-warning");
const errors = () => editor.main.locator(".squiggly-error");

scene("the three mistakes have squiggles", async () => {
  await editor.open("references.lan");
  await warnings().nth(2).waitFor({ state: "attached" });
  const [context, error, variance, ...others] = await editor.linesWith(".squiggly-warning");
  assert.match(context ?? "", /^Context C ::= \[\] \| \(abs T \(x\)C\)/);
  assert.match(error ?? "", /\(raise E\) : \(nat\) <==/);
  assert.equal(variance, "(refType T1) <: (refType T2) <== T1 <: T2.");
  assert.deepEqual(others, []);
});

test("an untrusted workspace cannot choose the server", async () => {
  await editor.page.locator(".statusbar-item", { hasText: "Restricted Mode" }).waitFor();
  assert.ok(!existsSync(plantedServerRan));
});

scene("a counterexample has a squiggle, and a lens to search deeper", async () => {
  await editor.page.locator('.statusbar-item[aria-label*="Errors: 2, Warnings: 3"]').waitFor();
  await editor.lens("preservation failed").waitFor();
});

scene("a type's hover has its canonical forms", async () => {
  const hover = await editor.hover("arrow T T", /canonical form/i);
  assert.match(hover, /canonical forms?[^]*\(abs T \(x\)E\)[^]*elimination forms?[^]*\(app E E\)/i);
});

scene("Run test shows the offending rows", async () => {
  await editor.open("references.lsql");
  await editor.lens("Run test: failed").click();
  await editor.results.locator(".verdict.failed").waitFor();
  assert.deepEqual(await editor.results.locator("td").allInnerTexts(), ["abs", "(x)C"]);
});

scene("a row jumps to its source", async () => {
  await editor.results.locator("tbody tr").click();
  await editor.main.locator('.monaco-editor[data-uri$="/references.lan"] .selected-text').first().waitFor();
  assert.match((await editor.linesWith(".selected-text")).join(), /^Context C ::=/);
});

scene("a squiggle says how to mend the rule", async () => {
  assert.match(await editor.hover("refType T1) <:", "reference-variance"), /T2 <: T1/);
});

scene("each mend removes its squiggle", async () => {
  await editor.command("View: Close Editors in Other Groups");
  const mends = [
    ["<== T1 <: T2.", "<== T1 <: T2 /\\ T2 <: T1.", "Warnings: 2"],
    ["(raise E) : (nat)", "(raise E) : T", "Warnings: 1"],
    [" | (abs T (x)C)", "", "No Problems"],
  ] as const;
  for (const [mistake, mend, left] of mends) {
    await editor.replace(mistake, mend);
    await editor.page.locator(`.statusbar-item[aria-label*="${left}"]`).waitFor();
  }
  await editor.settle(warnings(), 0);
});

scene("the lens follows an edit to another file", async () => {
  await editor.open("references.lsql");
  await editor.settle(editor.lens("Run test: passed"), 3);
});

scene("an example test has a lens, and its derivation on hover", async () => {
  await editor.open("added.lan");
  await editor.lens("Run test: passed").waitFor();
  assert.match(await editor.hover("mine", "T-App"), /─ T-Var[^]*─ T-App\s+∅ ⊢ \(λy:Bool\. y\) true : Bool/);
});

scene("an example test that an edit breaks says why", async () => {
  await editor.replace("y) true", "y) (λz:Bool. z)");
  await errors().first().waitFor({ state: "attached" });
  await editor.lens("Run test: failed").click();
  await editor.results.locator("summary").click();
  assert.match(await textOf(editor.results.locator("pre")), /T-App[^]*expected +Bool\n *found +Bool → Bool/);
});

scene("markup in a definition stays text", async () => {
  await editor.open("markup.lan");
  await editor.lens("Run test: passed").click();
  await editor.results.locator(".tree", { hasText: "<b>bold</b>" }).waitFor();
  await editor.hover("markup:", "<img src=x><b>bold</b>");
  assert.equal(await editor.results.locator("img, b").count(), 0);
  assert.equal(await editor.page.locator(".monaco-hover").locator("img, b").count(), 0);
});

scene("the packed solver refutes a division", async () => {
  await editor.open("divide.fun");
  assert.deepEqual(await editor.linesWith(".squiggly-error"), ["\\x : Int -> div 1 x"]);
});

scene("a rule that loses its premise shows its facts and its SMT-LIB", async () => {
  await editor.open("bytes.lan");
  await editor.replace("b2 ≠ 0", "b2 ≠ 1");
  assert.match(await editor.hover("b2 ≠ 1", "Known here"), /b = b1 \/ b2/);
  await editor.lens(/refuted/).click();
  await editor.results.locator("pre", { hasText: "(check-sat)" }).first().waitFor();
  assert.ok(!existsSync(plantedServerRan));
});

scene("the quick fix gives the premise back", async () => {
  await editor.select("/ b2");
  await editor.page.keyboard.press("ArrowRight");
  await editor.command("Quick Fix...");
  await editor.page.locator(".action-widget .monaco-list-row", { hasText: "Add the premise" }).first().waitFor();
  await editor.page.keyboard.press("Enter");
  await editor.settle(editor.lens(/refuted|Proving/), 0);
  await editor.settle(errors(), 0);
});

scene("a rule is typed, mended, renamed, formatted on save and followed to its grammar", async () => {
  const { keyboard } = editor.page;
  const line = (text: RegExp) => editor.main.locator(".view-line", { hasText: text }).waitFor();
  await editor.open("typed.lan");
  await editor.replace("GAMMA true", "Γ \\vdash");
  await keyboard.type(" ");
  await line(/Γ\s⊢/);
  await keyboard.type("fal");
  await keyboard.press("Control+Space");
  await editor.main.locator(".suggest-widget .monaco-list-row.focused", { hasText: "false" }).waitFor();
  await keyboard.press("Tab");
  await line(/false/);

  await editor.select("Bol");
  await editor.command("Quick Fix...");
  await editor.page.locator(".action-widget .monaco-list-row", { hasText: "Change to" }).waitFor();
  await keyboard.press("Enter");
  await line(/Bool/);

  await editor.select("Again");
  await keyboard.press("F2");
  await editor.main.locator(".rename-box input:focus").fill("T-More");
  await keyboard.press("Enter");
  await line(/T-More/);

  await keyboard.press("Control+s");
  await line(/-{16}\sT-More/);
  await editor.main.locator(".tab.active:not(.dirty)").waitFor();
  assert.match(readFileSync(path.join(workspace, "typed.lan"), "utf8"), /^-{16} T-More\nΓ ⊢ false : Bool\n$/m);

  await editor.select("Bool");
  await editor.command("Go to Definition");
  await editor.main.locator(".tab.active", { hasText: "stlc.lan" }).waitFor();
});
