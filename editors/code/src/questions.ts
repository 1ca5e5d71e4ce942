// Derivations, steps and graphs of what the user selects or types.

import * as vscode from "vscode";
import type { Panel } from "./panel";
import { isReport, type Report } from "./report";
import { type Server, setting } from "./server";

export type Picture = "derivation" | "steps" | "graph";

/** Asking for more stops at these. */
const MOST = { steps: 6400, graph: 1000 };

export interface Question {
  uri: string;
  kind: Picture;
  text: string;
  most: number;
}

export class Questions {
  private readonly last = new Map<Picture, string>();

  constructor(
    private readonly server: Server,
    private readonly results: Panel,
  ) {}

  /** Asks again, with the reason, for as long as the text cannot be read. */
  async prompt(kind: Picture, { document, selection }: vscode.TextEditor): Promise<void> {
    const most = kind === "steps" ? setting("budget.steps", 100) : graphStates();
    let text = document.getText(selection).replace(/\s+/g, " ") || this.last.get(kind);
    let prompt: string | undefined =
      kind === "derivation" ? "A formula, in which ?name and _ are unknowns" : "A term, or a whole state";
    while (prompt) {
      // In a prompt, `[…](…)` would be a link.
      text = await vscode.window.showInputBox({ prompt: prompt.replaceAll("](", "] ("), value: text });
      if (!text) return;
      this.last.set(kind, text);
      prompt = await this.ask({ uri: document.uri.toString(), kind, text, most });
    }
  }

  /** Shows the answer, or gives what is wrong with the question. */
  async ask(question: Question): Promise<string | undefined> {
    const answer = await vscode.window.withProgress(
      { location: vscode.ProgressLocation.Window, title: "LangLens" },
      () => this.server.request<Report | { error: string; help: string | null }>("draw", question),
    );
    if (!isReport(answer)) return [answer.error, answer.help].filter(Boolean).join(": ");
    offerMore(answer, question.most, "langlens.ask", (most) => [{ ...question, most }]);
    this.results.show(answer);
    return undefined;
  }
}

export function graphStates(): number {
  return setting("budget.graphStates", 60);
}

/** Lets a graph or a run that has filled its size be asked for again, four times as large. */
export function offerMore(report: Report, size: number, command: string, args: (size: number) => unknown[]): void {
  const figure = report.verdict ? undefined : report.sections[0]?.figures?.[0];
  if (figure?.kind !== "graph" && figure?.kind !== "steps") return;
  const isCut = figure.kind === "graph" ? figure.states.some(({ open }) => open) : figure.frames.length > size;
  if (isCut && size < MOST[figure.kind]) {
    const title = figure.kind === "graph" ? "More states" : "More steps";
    report.more = { title, command, arguments: args(Math.min(4 * size, MOST[figure.kind])) };
  }
}
