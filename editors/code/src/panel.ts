// The one panel in which reports are shown.

import * as vscode from "vscode";
import type { Report, ViewMessage } from "./report";

export class ResultsPanel implements vscode.Disposable {
  private panel: vscode.WebviewPanel | undefined;
  private report: Report | undefined;
  /** Where the command was run, so that a source opens there and does not cover the report. */
  private sourceColumn: vscode.ViewColumn | undefined;

  constructor(private readonly extension: vscode.Uri) {}

  show(report: Report): void {
    this.report = report;
    this.sourceColumn = vscode.window.activeTextEditor?.viewColumn;
    this.panel ??= this.open();
    this.panel.reveal(undefined, true);
    void this.panel.webview.postMessage(report);
  }

  dispose(): void {
    this.panel?.dispose();
  }

  private open(): vscode.WebviewPanel {
    const assets = vscode.Uri.joinPath(this.extension, "dist");
    const panel = vscode.window.createWebviewPanel(
      "langlens.results",
      "LangLens results",
      { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true },
      { enableScripts: true, enableFindWidget: true, localResourceRoots: [assets] },
    );
    const { webview } = panel;
    const asset = (name: string): string => webview.asWebviewUri(vscode.Uri.joinPath(assets, name)).toString();
    const policy = `default-src 'none'; script-src ${webview.cspSource}; style-src ${webview.cspSource}`;
    webview.html = `<!DOCTYPE html>
      <html lang="en">
        <head>
          <meta charset="utf-8">
          <meta http-equiv="Content-Security-Policy" content="${policy}">
          <link rel="stylesheet" href="${asset("view.css")}">
        </head>
        <body><script src="${asset("view.js")}"></script></body>
      </html>`;
    webview.onDidReceiveMessage((message: ViewMessage) => this.receive(message));
    panel.onDidDispose(() => (this.panel = undefined));
    return panel;
  }

  private async receive(message: ViewMessage): Promise<void> {
    if (message.kind === "ready") {
      // A view that was hidden is loaded anew.
      await this.panel?.webview.postMessage(this.report);
      return;
    }
    if (message.kind === "more") {
      const more = this.report?.more;
      if (more) await vscode.commands.executeCommand(more.command, ...((more.arguments ?? []) as unknown[]));
      return;
    }
    const location = this.report?.sections[message.section]?.rows?.[message.row]?.location;
    if (!location) return;
    const { start, end } = location.range;
    await vscode.window.showTextDocument(vscode.Uri.parse(location.uri), {
      viewColumn: this.sourceColumn,
      selection: new vscode.Range(start.line, start.character, end.line, end.character),
    });
  }
}
