// A thin client: it starts the server, and shows the reports that the server's commands answer.

import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";
import { ResultsPanel } from "./panel";
import { isReport } from "./report";

let client: LanguageClient | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const panel = new ResultsPanel(context.extensionUri);
  const outputChannel = vscode.window.createOutputChannel("LangLens", { log: true });

  const start = async (): Promise<void> => {
    await deactivate();
    client = new LanguageClient(
      "langlens",
      "LangLens",
      // Started in the workspace, a relative path could name a program that the workspace supplies.
      { command: serverPath(context), args: ["lsp"], options: { cwd: context.extensionPath } },
      {
        documentSelector: ["file", "untitled"].flatMap((scheme) =>
          ["lan", "lsql", "fun"].map((language) => ({ scheme, language })),
        ),
        initializationOptions: { showsReports: true, z3Path: userSetting("z3.path") },
        outputChannel,
        middleware: {
          async executeCommand(command, args, next) {
            const result: unknown = await next(command, args);
            if (isReport(result)) panel.show(result);
            return result;
          },
        },
      },
    );
    await client.start();
  };

  context.subscriptions.push(
    panel,
    outputChannel,
    vscode.commands.registerCommand("langlens.restart", start),
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      if (["langlens.server", "langlens.z3"].some((section) => change.affectsConfiguration(section))) await start();
    }),
  );
  await start();
}

export async function deactivate(): Promise<void> {
  if (client?.isRunning()) await client.dispose();
}

/** A setting that names a program has the scope `machine`, so VS Code never takes it from a workspace. */
function userSetting(name: string): string {
  return vscode.workspace.getConfiguration("langlens").get<string>(name, "");
}

function serverPath(context: vscode.ExtensionContext): string {
  const chosen = userSetting("server.path");
  return chosen || context.asAbsolutePath(process.platform === "win32" ? "server/langlens.exe" : "server/langlens");
}
