// A panel beside the source, which shows a report or a sheet.

import * as vscode from "vscode";
import type { Location, Range } from "vscode-languageclient";
import { type Format, isReport, type Report, type Sheet, type ViewMessage } from "./report";

export class Panel implements vscode.Disposable {
  private panel: vscode.WebviewPanel | undefined;
  private shown: Report | Sheet | undefined;
  /** Where the command was run, so that a source opens there and does not cover the panel. */
  private sourceColumn: vscode.ViewColumn | undefined;

  constructor(
    private readonly extension: vscode.Uri,
    private readonly title: string,
    /** What to do when a sheet asks for more. A report names its own command. */
    private readonly extend?: () => Promise<void>,
  ) {}

  get isOpen(): boolean {
    return this.panel !== undefined;
  }

  show(content: Report | Sheet): void {
    this.sourceColumn = vscode.window.activeTextEditor?.viewColumn ?? this.sourceColumn;
    this.panel ??= this.open();
    this.panel.reveal(undefined, true);
    this.update(content);
  }

  update(content: Report | Sheet): void {
    this.shown = content;
    void this.panel?.webview.postMessage(content);
  }

  dispose(): void {
    this.panel?.dispose();
  }

  private open(): vscode.WebviewPanel {
    const assets = vscode.Uri.joinPath(this.extension, "dist");
    const panel = vscode.window.createWebviewPanel(
      "langlens.view",
      this.title,
      { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true },
      { enableScripts: true, enableFindWidget: true, localResourceRoots: [assets] },
    );
    const { webview } = panel;
    const asset = (name: string): string => webview.asWebviewUri(vscode.Uri.joinPath(assets, name)).toString();
    const allowed = ["script", "style", "font"].map((kind) => `${kind}-src ${webview.cspSource}`);
    webview.html = `<!DOCTYPE html>
      <html lang="en">
        <head>
          <meta charset="utf-8">
          <meta http-equiv="Content-Security-Policy" content="default-src 'none'; ${allowed.join("; ")}">
          <link rel="stylesheet" href="${asset("view.css")}">
        </head>
        <body><script src="${asset("view.js")}"></script></body>
      </html>`;
    webview.onDidReceiveMessage((message: ViewMessage) => this.receive(message));
    panel.onDidDispose(() => (this.panel = undefined));
    return panel;
  }

  private async receive(message: ViewMessage): Promise<void> {
    switch (message.kind) {
      case "ready":
        // A view that was hidden is loaded anew.
        await this.panel?.webview.postMessage(this.shown);
        break;
      case "more":
        await this.extend?.();
        if (isReport(this.shown) && this.shown.more) {
          const { command, arguments: args = [] } = this.shown.more;
          await vscode.commands.executeCommand(command, ...(args as unknown[]));
        }
        break;
      case "jump":
        // A view can open only a file that the server named.
        if (names(this.shown, message.location.uri)) {
          const { uri, range } = toLocation(message.location);
          await vscode.window.showTextDocument(uri, { viewColumn: this.sourceColumn, selection: range });
        }
        break;
      case "export":
        await openExport(message.format, message.text, this.sourceColumn);
    }
  }
}

/** An export opens as a new document, to be copied from or saved. */
export async function openExport(format: Format, content: string, viewColumn?: vscode.ViewColumn): Promise<void> {
  const language = format === "tex" ? "latex" : format;
  const document = await vscode.workspace.openTextDocument({ content, language });
  await vscode.window.showTextDocument(document, { viewColumn });
}

export function toRange({ start, end }: Range): vscode.Range {
  return new vscode.Range(start.line, start.character, end.line, end.character);
}

export function toLocation({ uri, range }: Location): vscode.Location {
  return new vscode.Location(vscode.Uri.parse(uri), toRange(range));
}

function names(content: unknown, uri: string): boolean {
  if (typeof content !== "object" || content === null) return false;
  return ("uri" in content && content.uri === uri) || Object.values(content).some((part) => names(part, uri));
}
