// The server's process, and the status item that says how it is.

import * as vscode from "vscode";
import { LanguageClient, type Middleware, RevealOutputChannelOn, State } from "vscode-languageclient/node";

const SELECTOR = ["file", "untitled"].flatMap((scheme) =>
  ["lan", "lsql", "fun", "ott"].map((language) => ({ scheme, language })),
);

export class Server implements vscode.Disposable {
  readonly log = vscode.window.createOutputChannel("LangLens", { log: true });
  private readonly status = vscode.window.createStatusBarItem("langlens.status", vscode.StatusBarAlignment.Left);
  private readonly started = new vscode.EventEmitter<void>();
  readonly onDidStart = this.started.event;
  private client: LanguageClient | undefined;
  private starting = Promise.resolve();

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly middleware: Middleware,
  ) {
    this.status.name = "LangLens";
    this.status.command = "langlens.menu";
    this.status.show();
  }

  restart(): Promise<void> {
    this.starting = this.starting.then(() => this.start());
    return this.starting;
  }

  async request<Answer>(method: string, params: object, token?: vscode.CancellationToken): Promise<Answer> {
    await this.starting;
    if (!this.client?.isRunning()) throw new Error("The LangLens server is not running.");
    const name = `langlens/${method}`;
    return token ? this.client.sendRequest(name, params, token) : this.client.sendRequest(name, params);
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    // A server that does not answer is ended all the same.
    if (client?.isRunning()) await client.dispose().catch(() => undefined);
  }

  dispose(): void {
    vscode.Disposable.from(this.log, this.status, this.started).dispose();
  }

  private async start(): Promise<void> {
    await this.stop();
    const packed = process.platform === "win32" ? "server/langlens.exe" : "server/langlens";
    const command = setting<string>("server.path", "") || this.context.asAbsolutePath(packed);
    const client = new QuietClient(
      "langlens",
      "LangLens",
      // Started in the workspace, a relative path could name a program that the workspace supplies.
      { command, args: ["lsp"], options: { cwd: this.context.extensionPath } },
      {
        documentSelector: SELECTOR,
        initializationOptions: {
          showsReports: true,
          exampleEffort: setting("budget.exampleEffort", 1),
          z3Path: setting("z3.path", ""),
          ottDefinitions: setting("ott.definitions", []),
        },
        outputChannel: this.log,
        revealOutputChannelOn: RevealOutputChannelOn.Never,
        middleware: this.middleware,
      },
    );
    this.client = client;
    client.onDidChangeState(({ newState }) => {
      if (client === this.client) this.showState(newState);
    });
    this.log.info(`Starting ${command}`);
    try {
      await client.start();
      this.started.fire();
    } catch (error) {
      this.showState(State.Stopped);
      void this.explain(command, error);
    }
  }

  private showState(state: State): void {
    const [icon, word] =
      state === State.Running
        ? ["check", "ready"]
        : state === State.Starting
          ? ["loading~spin", "starting"]
          : ["error", "stopped"];
    this.status.text = `$(${icon}) LangLens`;
    this.status.tooltip = `LangLens is ${word}`;
    this.status.accessibilityInformation = { label: `LangLens is ${word}` };
    this.status.backgroundColor =
      word === "stopped" ? new vscode.ThemeColor("statusBarItem.errorBackground") : undefined;
  }

  private async explain(command: string, error: unknown): Promise<void> {
    const cause = String(error).includes("ENOENT") ? "there is no such program" : String(error);
    const choice = await vscode.window.showErrorMessage(
      `LangLens could not start ${command}: ${cause}. Set langlens.server.path to the langlens program, or clear it.`,
      "Open Settings",
      "Show Log",
    );
    if (choice === "Show Log") this.log.show();
    if (choice === "Open Settings") await vscode.commands.executeCommand("langlens.settings");
  }
}

/** While it starts, its errors only go to the log: one message of ours says what to do. */
class QuietClient extends LanguageClient {
  override error(message: string, data?: unknown, notify?: boolean | "force"): void {
    super.error(message, data, this.initializeResult ? notify : false);
  }
}

/** A setting that names a program has the scope `machine`, so VS Code never takes it from a workspace. */
export function setting<Value>(name: string, otherwise: Value): Value {
  return vscode.workspace.getConfiguration("langlens").get(name, otherwise);
}

export function isDefinition(document: vscode.TextDocument | undefined): boolean {
  return document?.languageId === "lan" || document?.languageId === "ott";
}
