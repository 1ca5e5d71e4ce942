// Lang-SQL tests, example tests and properties, in the Testing view.

import * as vscode from "vscode";
import type { Location, Range } from "vscode-languageclient";
import { toLocation, toRange } from "./panel";
import type { Report } from "./report";
import { type Server, setting } from "./server";

const FILES = "**/*.{lan,lsql,fun}";
/** How long the list waits for typing to pause, in milliseconds. */
const PAUSE = 400;

interface Case {
  id: string;
  name: string;
  property: boolean;
  range: Range;
}

export class Testing implements vscode.Disposable {
  private readonly controller = vscode.tests.createTestController("langlens", "LangLens");
  private readonly listeners: vscode.Disposable[];
  private readonly pending = new Map<string, NodeJS.Timeout>();
  private readonly details = new WeakMap<vscode.FileCoverage, vscode.StatementCoverage[]>();

  constructor(private readonly server: Server) {
    this.controller.resolveHandler = this.controller.refreshHandler = () => this.discover();
    const { Run, Coverage } = vscode.TestRunProfileKind;
    const run = (request: vscode.TestRunRequest, token: vscode.CancellationToken) => this.run(request, token);
    this.controller.createRunProfile("Run", Run, run, true);
    this.controller.createRunProfile("Rule coverage", Coverage, run, true).loadDetailedCoverage = (_, file) =>
      Promise.resolve(this.details.get(file) ?? []);

    const watcher = vscode.workspace.createFileSystemWatcher(FILES);
    const changed = (uri: vscode.Uri): void => {
      clearTimeout(this.pending.get(uri.toString()));
      this.pending.set(uri.toString(), setTimeout(() => void this.list(uri), PAUSE));
    };
    const edited = (document: vscode.TextDocument): void => {
      if (vscode.languages.match({ scheme: "file", pattern: FILES }, document)) changed(document.uri);
    };
    vscode.workspace.textDocuments.forEach(edited);
    this.listeners = [
      watcher,
      watcher.onDidCreate(changed),
      watcher.onDidChange(changed),
      watcher.onDidDelete((uri) => {
        this.controller.items.delete(uri.toString());
      }),
      vscode.workspace.onDidOpenTextDocument(edited),
      vscode.workspace.onDidChangeTextDocument(({ document }) => {
        edited(document);
      }),
    ];
  }

  dispose(): void {
    this.pending.forEach(clearTimeout);
    vscode.Disposable.from(this.controller, ...this.listeners).dispose();
  }

  private async discover(): Promise<void> {
    for (const uri of await vscode.workspace.findFiles(FILES)) await this.list(uri);
  }

  private async list(uri: vscode.Uri): Promise<void> {
    const id = uri.toString();
    const cases = await this.server.request<Case[]>("tests", { uri: id }).catch(() => []);
    if (cases.length === 0) {
      this.controller.items.delete(id);
      return;
    }
    const file = this.controller.items.get(id) ?? this.item(id, vscode.workspace.asRelativePath(uri), uri);
    this.controller.items.add(file);
    file.children.replace(
      cases.map(({ id, name, property, range }) => {
        const item = file.children.get(id) ?? this.item(id, name, uri);
        item.range = toRange(range);
        item.description = property ? "property" : undefined;
        return item;
      }),
    );
  }

  /** In a label, `$(name)` would be an icon. */
  private item(id: string, label: string, uri: vscode.Uri): vscode.TestItem {
    return this.controller.createTestItem(id, label.replaceAll("$(", "\\$("), uri);
  }

  private async run(request: vscode.TestRunRequest, token: vscode.CancellationToken): Promise<void> {
    if (!request.include) await this.discover();
    const included = (items: readonly vscode.TestItem[]) => items.filter((it) => !request.exclude?.includes(it));
    const roots = included(request.include ?? itemsOf(this.controller.items));
    const tests = included(roots.flatMap((item) => (item.parent ? [item] : itemsOf(item.children))));
    const run = this.controller.createTestRun(request);
    const effort = setting("budget.propertyEffort", 5);
    const ask = <Answer>(method: string, chosen: vscode.TestItem[]) =>
      this.server.request<Answer>(method, { uri: chosen[0]?.parent?.id, ids: chosen.map(({ id }) => id), effort }, token);
    const cancelled = () => token.isCancellationRequested;
    try {
      for (const test of tests) run.enqueued(test);
      for (const test of tests) {
        if (cancelled()) return;
        run.started(test);
        const start = Date.now();
        try {
          record(run, test, (await ask<Record<string, Report>>("runTests", [test]))[test.id], Date.now() - start);
        } catch (error) {
          if (!cancelled()) run.errored(test, new vscode.TestMessage(String(error)));
        }
      }
      if (request.profile?.kind !== vscode.TestRunProfileKind.Coverage) return;
      const rules = [];
      for (const file of new Set(tests.map(({ parent }) => parent))) {
        if (!file?.id.endsWith(".lan") || cancelled()) continue;
        const chosen = tests.filter(({ parent }) => parent === file);
        rules.push(...(await ask<{ location: Location; used: boolean }[]>("coverage", chosen)));
      }
      this.cover(run, rules);
    } finally {
      run.end();
    }
  }

  /** A rule that several definitions inherit is covered if the tests of any use it. */
  private cover(run: vscode.TestRun, rules: { location: Location; used: boolean }[]): void {
    const files = new Map<string, Map<number, vscode.StatementCoverage>>();
    for (const { location, used } of rules) {
      const { uri, range } = location;
      const lines = files.get(uri) ?? new Map<number, vscode.StatementCoverage>();
      if (!lines.get(range.start.line)?.executed) {
        files.set(uri, lines.set(range.start.line, new vscode.StatementCoverage(used, toRange(range))));
      }
    }
    for (const [uri, lines] of files) {
      const coverage = vscode.FileCoverage.fromDetails(vscode.Uri.parse(uri), [...lines.values()]);
      this.details.set(coverage, [...lines.values()]);
      run.addCoverage(coverage);
    }
  }
}

function itemsOf(collection: vscode.TestItemCollection): vscode.TestItem[] {
  return [...collection].map(([, item]) => item);
}

/** An undecided test has errored: it has neither passed nor failed. */
function record(run: vscode.TestRun, test: vscode.TestItem, report: Report | undefined, duration: number): void {
  if (!report) {
    run.skipped(test);
    return;
  }
  // The output is a terminal, which obeys control characters.
  const summary = [report.verdict, test.label, report.sections[0]?.heading].filter(Boolean).join("  ");
  run.appendOutput(`${summary.replace(/\p{Cc}/gu, " ")}\r\n`);
  if (report.verdict === "passed") {
    run.passed(test, duration);
  } else {
    const lines = report.sections.flatMap(({ heading, text, columns, rows }) => [
      heading,
      text,
      ...[columns, ...(rows ?? []).map(({ cells }) => cells)].map((cells) => cells?.join("  ")),
    ]);
    // A string, and not a MarkdownString, is shown as it is.
    const message = new vscode.TestMessage(lines.filter(Boolean).join("\n"));
    const blamed = report.sections.flatMap(({ rows }) => rows ?? []).find(({ location }) => location)?.location;
    if (test.description && blamed) message.location = toLocation(blamed);
    else if (test.uri && test.range) message.location = new vscode.Location(test.uri, test.range);
    run[report.verdict === "undecided" ? "errored" : "failed"](test, message, duration);
  }
}
