// VS Code in a browser (code-server), with the packed extension installed.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { createInterface } from "node:readline";
import { chromium, type FrameLocator, type Locator, type Page } from "playwright-core";

const SETTINGS = {
  "chat.disableAIFeatures": true,
  "editor.autoClosingBrackets": "never",
  "editor.autoSurround": "never",
  "editor.hover.above": false,
  "editor.minimap.enabled": false,
  "editor.stickyScroll.enabled": false,
  "extensions.autoCheckUpdates": false,
  "extensions.autoUpdate": false,
  "files.autoSave": "off",
  "files.hotExit": "off",
  "git.enabled": false,
  "remote.autoForwardPorts": false,
  "security.workspace.trust.banner": "never",
  "security.workspace.trust.startupPrompt": "never",
  "telemetry.telemetryLevel": "off",
  "window.autoDetectColorScheme": true,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
};

function provided(name: string): string {
  return process.env[name] ?? assert.fail(`${name} is not set: run \`cargo xtask test editor\``);
}

export class Editor {
  private constructor(
    readonly page: Page,
    readonly stop: () => Promise<void>,
  ) {}

  /** Opens the folder `workspace`, in restricted mode unless it is trusted. The editor keeps its own files in `home`. */
  static async start(home: string, workspace: string, { trusted = true } = {}): Promise<Editor> {
    mkdirSync(path.join(home, "user/User"), { recursive: true });
    writeFileSync(path.join(home, "user/User/settings.json"), JSON.stringify(SETTINGS));
    // The launcher takes the first Node.js on PATH, and extensions start only on the one that it came with.
    const PATH = [provided("CODE_SERVER"), provided("PATH")].join(path.delimiter);
    const env = { ...process.env, PATH, EXTENSIONS_GALLERY: "{}" };
    const folders = [`--config=${home}/config.yaml`, `--user-data-dir=${home}/user`, `--extensions-dir=${home}/ext`];
    execFileSync("code-server", [...folders, "--install-extension", provided("VSIX")], { env });

    const browser = await chromium.launch({
      executablePath: provided("CHROMIUM"),
      args: ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
    });
    const page = await browser.newPage({ viewport: { width: 1500, height: 1000 }, colorScheme: "dark" });
    page.setDefaultTimeout(Number(process.env.PATIENCE ?? 120) * 1000);

    const features = ["telemetry", "update-check", "proxy", ...(trusted ? ["workspace-trust"] : [])];
    const disabled = features.map((name) => `--disable-${name}`);
    const server = spawn("code-server", [...folders, "--bind-addr=127.0.0.1:0", "--auth=none", ...disabled], {
      env,
      detached: true,
      stdio: ["ignore", "pipe", "inherit"],
    });
    const editor = new Editor(page, async () => {
      await browser.close();
      // The launcher is a script with children, so its whole group must end.
      if (server.pid && server.exitCode === null) process.kill(-server.pid);
    });
    try {
      await page.goto(`${await address(server.stdout)}?folder=${encodeURIComponent(workspace)}`);
      await page.locator(".explorer-item").first().waitFor();
      await editor.command("View: Toggle Primary Side Bar Visibility");
    } catch (error) {
      await editor.stop();
      throw error;
    }
    return editor;
  }

  /** The editor group in which files open. */
  get main(): Locator {
    return this.page.locator(".editor-group-container").first();
  }

  get results(): FrameLocator {
    return this.page.frameLocator("iframe.webview.ready").frameLocator("#active-frame");
  }

  async command(name: string): Promise<void> {
    await this.page.keyboard.press("F1");
    await this.pick(`>${name}`, name);
  }

  async open(file: string): Promise<void> {
    await this.command("View: Focus First Editor Group");
    await this.page.keyboard.press("F1");
    await this.pick(file, file);
    await this.main.locator(`.monaco-editor[data-uri$="/${file}"] .view-line`).first().waitFor();
  }

  /** Selects the first occurrence of `text` in the open file. */
  async select(text: string): Promise<void> {
    await this.command("View: Focus First Editor Group");
    await this.page.keyboard.press("Control+Home");
    await this.page.keyboard.press("Control+f");
    // The widget keeps its last search, and selects nothing when it is given the same one.
    const input = this.main.locator(".find-widget.visible .find-part textarea");
    await input.fill("");
    await this.main.locator(".find-widget .matchesCount", { hasText: "No results" }).waitFor();
    await input.fill(text);
    await this.main.locator(".find-widget .matchesCount", { hasText: /^1 of/ }).waitFor();
    await this.page.keyboard.press("Escape");
  }

  async replace(text: string, by: string): Promise<void> {
    await this.select(text);
    await (by ? this.page.keyboard.insertText(by) : this.page.keyboard.press("Delete"));
  }

  /** The hover at the start of `text`, once it says `awaited`. */
  async hover(text: string, awaited: string | RegExp): Promise<string> {
    await this.select(text);
    await this.page.keyboard.press("ArrowLeft");
    await this.page.keyboard.press("ArrowRight");
    await this.command("Show or Focus Hover");
    return textOf(this.page.locator(".monaco-hover:visible", { hasText: awaited }));
  }

  lens(title: string | RegExp): Locator {
    return this.main.locator(".codelens-decoration a", { hasText: title });
  }

  /** Waits until exactly `count` elements match. */
  async settle(elements: Locator, count: number): Promise<void> {
    if (count > 0) await elements.nth(count - 1).waitFor({ state: "attached" });
    await elements.nth(count).waitFor({ state: "detached" });
  }

  /** The text of each line on the screen that has this decoration, from the top. */
  async linesWith(decoration: string): Promise<string[]> {
    const decorated = this.main.locator(`.view-overlays > div:has(${decoration})`);
    await decorated.first().waitFor({ state: "attached" });
    const tops = await decorated.evaluateAll((lines) => lines.map((line) => parseInt(line.style.top)));
    const line = (top: number): Locator =>
      this.main.locator(`.view-line:is([style*="top:${top}px"], [style*="top: ${top}px"])`);
    return Promise.all(tops.sort((a, b) => a - b).map((top) => textOf(line(top))));
  }

  async inLightTheme(look: () => Promise<void>): Promise<void> {
    await this.switchTheme("light");
    await look();
    await this.switchTheme("dark");
  }

  private async switchTheme(colorScheme: "light" | "dark"): Promise<void> {
    await this.page.emulateMedia({ colorScheme });
    await this.page.locator(`.monaco-workbench.${colorScheme === "light" ? "vs" : "vs-dark"}`).waitFor();
    if (await this.page.locator("iframe.webview.ready").isVisible()) {
      await this.results.locator(`body.vscode-${colorScheme}`).waitFor();
    }
  }

  async screenshot(name: string): Promise<void> {
    await this.page.screenshot({ path: path.join(provided("SCREENSHOTS"), `${name.replace(/\W+/g, "-")}.png`) });
  }

  private async pick(query: string, choice: string): Promise<void> {
    await this.page.locator(".quick-input-box input").fill(query);
    const label = this.page.locator(".quick-input-list .label-name").getByText(choice, { exact: true });
    await label.first().click();
  }
}

export async function textOf(element: Locator): Promise<string> {
  return withPlainSpaces(await element.innerText());
}

function withPlainSpaces(text: string): string {
  return text.replaceAll("\u00a0", " ");
}

async function address(output: NodeJS.ReadableStream): Promise<string> {
  for await (const line of createInterface(output)) {
    const url = /listening on (http\S+)/.exec(line)?.[1];
    if (url) return url;
  }
  throw new Error("code-server ended before it listened");
}
