// The typeset definition, which follows edits and the active editor.

import * as vscode from "vscode";
import { Panel } from "./panel";
import type { Sheet } from "./report";
import { isDefinition, type Server } from "./server";

/** The rules of a judgment, and the productions of a category, that each edit sends until more are asked for. */
const FIRST_SHOWN = 120;

export class Preview implements vscode.Disposable {
  private readonly panel: Panel;
  private readonly listeners: vscode.Disposable[];
  private source: vscode.Uri | undefined;
  private fetching = false;
  private changes = 0;
  private most = FIRST_SHOWN;

  constructor(
    extension: vscode.Uri,
    private readonly server: Server,
  ) {
    this.panel = new Panel(extension, "LangLens preview", () => {
      this.most *= 2;
      return this.refresh();
    });
    this.listeners = [
      server.onDidStart(() => this.refresh()),
      // The definition may use the one that changed.
      vscode.workspace.onDidChangeTextDocument(async ({ document }) => {
        if (isDefinition(document)) await this.refresh();
      }),
      vscode.window.onDidChangeActiveTextEditor(async (editor) => {
        if (!editor || !isDefinition(editor.document)) return;
        this.follow(editor.document.uri);
        await this.refresh();
      }),
    ];
  }

  async open(source: vscode.Uri): Promise<void> {
    this.follow(source);
    this.panel.show(await this.sheet());
  }

  dispose(): void {
    vscode.Disposable.from(this.panel, ...this.listeners).dispose();
  }

  private follow(source: vscode.Uri): void {
    if (source.toString() !== this.source?.toString()) this.most = FIRST_SHOWN;
    this.source = source;
  }

  private sheet(): Promise<Sheet> {
    return this.server.request("preview", { uri: this.source?.toString(), most: this.most });
  }

  /** One request at a time, so that typing cannot queue them. */
  private async refresh(): Promise<void> {
    this.changes++;
    if (this.fetching) return;
    this.fetching = true;
    try {
      for (let seen = 0; seen < this.changes && this.panel.isOpen; ) {
        await new Promise((resolve) => setTimeout(resolve, 50));
        seen = this.changes;
        this.panel.update(await this.sheet());
      }
    } catch (error) {
      this.server.log.warn(`The preview is out of date: ${String(error)}`);
    } finally {
      this.fetching = false;
    }
  }
}
