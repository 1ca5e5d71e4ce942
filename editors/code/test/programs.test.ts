// A folder with no `.lan` file: programs in KOOL, and an Ott definition. The tests share one window, and run in order.

import assert from "node:assert/strict";
import { copyFileSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { after, before, test } from "node:test";
import { Editor } from "./editor";
import { inRepository } from "./repository";

const home = mkdtempSync(path.join(tmpdir(), "langlens-"));
const workspace = path.join(home, "project");
let editor: Editor;

before(async () => {
  mkdirSync(workspace);
  copyFileSync(inRepository("examples/kool/account.kool"), path.join(workspace, "account.kool"));
  copyFileSync(inRepository("examples/ott/core.ott"), path.join(workspace, "core.ott"));
  writeFileSync(path.join(workspace, "hello.kool"), 'console << "<b>hello</b>" << 6 * 7 << nil.frobnicate\n');
  editor = await Editor.start(home, workspace);
});

after(async () => {
  await editor.stop();
  rmSync(home, { recursive: true, maxRetries: 10 });
});

function scene(name: string, play: () => Promise<void>): void {
  test(name, () => play().finally(() => editor.screenshot(name)));
}

const column = (number: number) => editor.results.locator(`td:nth-child(${number})`).allInnerTexts();

scene("a program runs from its lens, in a folder with no definition", async () => {
  await editor.open("hello.kool");
  await editor.lens("Run").click();
  await editor.results.getByText("uncaught(0, NoSuchMethod)").waitFor();
  assert.deepEqual(await column(1), ["<b>hello</b>", "42"]);
});

scene("the Search lens lists what a race can print", async () => {
  await editor.open("account.kool");
  await editor.lens("Search").click();
  await editor.results.getByText(/3 solutions in all \d+ states/).waitFor();
  assert.deepEqual((await column(2)).sort(), ['"10"', '"15"', '"5"']);
});

scene("a syntax error of a program is marked, until it is mended", async () => {
  await editor.open("hello.kool");
  await editor.replace("6 * 7", "6 * ;");
  assert.match(await editor.hover(";", "expected"), /expected an expression, found `?;/);
  await editor.screenshot("a syntax error of a program");
  await editor.replace(";", "7");
  await editor.settle(editor.main.locator(".squiggly-error"), 0);
});

scene("a fault in an Ott rule gets a counterexample", async () => {
  await editor.open("core.ott");
  await editor.replace("--> {v/x}t", "--> v");
  await editor.main.locator(".squiggly-warning").first().waitFor({ state: "attached" });
  assert.match(await editor.hover("v --> v", "preservation fails"), /has type .* and steps to/);
});
