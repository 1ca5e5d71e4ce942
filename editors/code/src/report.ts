// What the server answers, and what the extension and its views say to each other.

import type { Command, Location } from "vscode-languageclient";

export interface Report {
  title: string;
  verdict?: "passed" | "failed" | "vacuous" | "undecided" | null;
  sections: Section[];
  /** For a result that may go on: the command that answers with more of it. */
  more?: Command | null;
}

export interface Section {
  heading?: string | null;
  /** Laid out for a font of fixed width: a derivation, a trace or a reason. */
  text?: string | null;
  /** The same as `text`, as pictures. */
  figures?: Figure[];
  columns?: string[] | null;
  rows?: Row[] | null;
  /** The number of rows before the server cut the table short. */
  total?: number | null;
}

export interface Row {
  cells: string[];
  location?: Location | null;
}

export type Figure = Tree | Steps | Graph | { kind: "text"; text: string };

export interface Cited {
  name: string;
  location: Location | null;
}

export interface Tree {
  kind: "tree";
  /** Each conclusion comes before its premises. */
  nodes: TreeNode[];
  latex: string;
}

export interface TreeNode extends Math {
  depth: number;
  rule: Cited | null;
  mark: "held" | "failed" | null;
}

export interface Steps {
  kind: "steps";
  /** Every second part of a state is a redex, and the rule is that of the step from it. */
  frames: { parts: string[]; rule: Cited | null }[];
  /** The steps that are left out before the last frame. */
  hidden: number;
  latex: string;
}

export interface Graph {
  kind: "graph";
  states: { text: string; final: boolean; open: boolean }[];
  edges: { from: number; to: number; rule: Cited | null; inLoop: boolean }[];
  dot: string;
}

export interface Math {
  tex: string;
  text: string;
  location?: Location | null;
}

export interface Sheet {
  title: string;
  incomplete: boolean;
  grammar: { name: string; roots: Math; productions: Math[]; hidden: number }[];
  groups: { name: string; form: Math | null; rules: SheetRule[]; hidden: number }[];
  functions: { name: string; clauses: { left: Math; right: Math; guard: Math | null }[] }[];
  /** The judgments and clauses that are left out. */
  hidden: number;
}

export interface SheetRule {
  name: string | null;
  premises: Math[];
  conclusion: Math;
}

export type Format = "csv" | "tex" | "dot";

export type ViewMessage =
  | { kind: "ready" }
  | { kind: "more" }
  | { kind: "jump"; location: Location }
  | { kind: "export"; format: Format; text: string };

export function isReport(result: unknown): result is Report {
  return typeof result === "object" && result !== null && "sections" in result;
}
