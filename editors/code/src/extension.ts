// A thin client: it starts the server, and draws what the server answers.

import * as vscode from "vscode";
import { openExport, Panel } from "./panel";
import { Preview } from "./preview";
import { graphStates, offerMore, type Picture, type Question, Questions } from "./questions";
import { isReport } from "./report";
import { isDefinition, Server } from "./server";
import { Testing } from "./testing";

let running: Server | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const results = new Panel(context.extensionUri, "LangLens results");
  const server = new Server(context, {
    async executeCommand(command, args: unknown[], next) {
      const [uri, item, asked] = args;
      const states = typeof asked === "number" ? asked : graphStates();
      const isGraph = command === "langlens.graph";
      const result: unknown = await next(command, isGraph ? [uri, item, states] : args);
      if (!isReport(result)) return result;
      if (isGraph) offerMore(result, states, command, (more) => [uri, item, more]);
      results.show(result);
      return result;
    },
  });
  running = server;
  const started = server.restart();
  const preview = new Preview(context.extensionUri, server);
  const questions = new Questions(server, results);
  const ask = (kind: Picture) => onDefinition((editor) => questions.prompt(kind, editor));

  const commands: Record<string, (question: Question) => unknown> = {
    restart: () => server.restart(),
    showLog: () => {
      server.log.show();
    },
    settings: () => vscode.commands.executeCommand("workbench.action.openSettings", `@ext:${context.extension.id}`),
    menu,
    newLanguage: () => newLanguage(context.extensionUri),
    preview: onDefinition(({ document }) => preview.open(document.uri)),
    exportLatex: onDefinition(async ({ document }) =>
      openExport("tex", await server.request("latex", { uri: document.uri.toString() })),
    ),
    derive: ask("derivation"),
    step: ask("steps"),
    drawGraph: ask("graph"),
    ask: (question) => questions.ask(question),
  };
  context.subscriptions.push(
    results,
    server,
    preview,
    new Testing(server),
    ...Object.entries(commands).map(([name, run]) => vscode.commands.registerCommand(`langlens.${name}`, run)),
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      const readAtStart = ["server", "z3", "ott", "budget.exampleEffort"];
      if (readAtStart.some((it) => change.affectsConfiguration(`langlens.${it}`))) await server.restart();
    }),
  );
  await started;
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}

/** A panel or the walkthrough may have the focus, so any definition in sight will do. */
function onDefinition(run: (editor: vscode.TextEditor) => Promise<void>): () => Promise<void> {
  return async () => {
    const { activeTextEditor, visibleTextEditors } = vscode.window;
    const editor = [activeTextEditor, ...visibleTextEditors].find((it) => isDefinition(it?.document));
    if (editor) await run(editor);
    else void vscode.window.showInformationMessage("Open a .lan or .ott file first, or run LangLens: New Language.");
  };
}

async function menu(): Promise<void> {
  const choice = await vscode.window.showQuickPick([
    { label: "Restart Server", command: "langlens.restart" },
    { label: "Show Log", command: "langlens.showLog" },
    { label: "Open Settings", command: "langlens.settings" },
    { label: "Open Walkthrough", command: "welcome.showAllWalkthroughs" },
  ]);
  if (choice) await vscode.commands.executeCommand(choice.command);
}

async function newLanguage(extension: vscode.Uri): Promise<void> {
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri;
  const fileOf = (name: string) => folder && vscode.Uri.joinPath(folder, `${name.toLowerCase()}.lan`);
  const exists = (file?: vscode.Uri) => file && vscode.workspace.fs.stat(file).then(Boolean, () => false);
  const name = await vscode.window.showInputBox({
    prompt: "The name of the language",
    value: "Mini",
    async validateInput(name) {
      if (!/^[A-Za-z]\w*$/.test(name)) return "A name has letters, digits and underscores, and starts with a letter.";
      return (await exists(fileOf(name))) ? `${name.toLowerCase()}.lan already exists.` : undefined;
    },
  });
  if (!name) return;
  const template = await vscode.workspace.fs.readFile(vscode.Uri.joinPath(extension, "templates/language.lan"));
  const content = new TextDecoder().decode(template).replace("language Mini", `language ${name}`);
  const file = fileOf(name);
  if (file) {
    const edit = new vscode.WorkspaceEdit();
    edit.createFile(file, { contents: new TextEncoder().encode(content) });
    await vscode.workspace.applyEdit(edit);
  }
  const { workspace, window } = vscode;
  const document = await (file ? workspace.openTextDocument(file) : workspace.openTextDocument({ content, language: "lan" }));
  await window.showTextDocument(document, { viewColumn: vscode.ViewColumn.One, preview: false });
}
