// What the server's commands answer, and what the extension and its view say to each other.

import type { Command, Location } from "vscode-languageclient";

export interface Report {
  title: string;
  verdict?: "passed" | "failed" | "vacuous" | "undecided" | null;
  sections: Section[];
  /** For a table that may go on: the command that answers with more of it. */
  more?: Command | null;
}

export interface Section {
  heading?: string | null;
  /** Laid out for a font of fixed width: a derivation, a trace or a reason. */
  text?: string | null;
  columns?: string[] | null;
  rows?: Row[] | null;
  /** The number of rows before the server cut the table short. */
  total?: number | null;
}

export interface Row {
  cells: string[];
  location?: Location | null;
}

/** The view names a row and never a file, so it can open only what the server sent. */
export type ViewMessage = { kind: "ready" } | { kind: "more" } | { kind: "jump"; section: number; row: number };

export function isReport(result: unknown): result is Report {
  return typeof result === "object" && result !== null && "sections" in result;
}
