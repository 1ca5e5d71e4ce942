// The TextMate grammars, run by the engine that VS Code uses.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { createOnigScanner, createOnigString, loadWASM } from "vscode-oniguruma";
import { INITIAL, parseRawGrammar, Registry } from "vscode-textmate";
import { inRepository } from "./repository";

const registry = new Registry({
  onigLib: loadWASM(readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm"))).then(() => ({
    createOnigScanner,
    createOnigString,
  })),
  loadGrammar(scope) {
    const file = inRepository("syntaxes", `${scope.replace("source.", "")}.tmLanguage.json`);
    return Promise.resolve(parseRawGrammar(readFileSync(file, "utf8"), file));
  },
});

/** Lines, and how the scopes of some tokens of the last one start. `null` stands for a text that is no token. */
type Case = [lines: string, scopes: Record<string, string | null>];

const cases: Record<string, Case[]> = {
  lan: [
    ["language Stlc // simple", { language: "keyword", Stlc: "entity.name.type", "// simple": "comment" }],
    ['use "a//b.lan" as F', { '"a//b.lan"': "string", as: "keyword", F: "entity.name.type" }],
    ["Type T ::= Bool | T1 → T2 @right", { Type: "entity", T: "variable", T1: "variable", "@right": "storage" }],
    ["Env Γ ::= map x T", { Γ: "variable.parameter", map: "support.type" }],
    ["given CT ::= map C L", { given: "keyword", CT: "entity.name.type" }],
    ["------ T-Abs", { "------": "keyword.control.bar", "T-Abs": "entity.name.function" }],
    ["Γ ⊢ λx:T. e' : T₁", { Γ: "variable", "⊢": "keyword", λ: "keyword", x: "variable", "e'": "variable" }],
    ["test halts: stuck ?e", { halts: "entity.name.function", stuck: "keyword", "?e": "variable.language" }],
    ["  start index", { start: null, index: null }],
    ["token name = /[a-z]\\w*/", { "/[a-z]\\w*/": "string.regexp" }],
    ["(app V E) --> E <== value V.", { app: "support.function", "-->": "keyword", "<==": "keyword" }],
    ["Gamma |- (abs T (x)E) : T.", { Gamma: "variable", "|-": "keyword", x: "variable" }],
  ],
  lsql: [
    ["DEFINE Heads = SELECT GET-ARGS(term) AS ROWS* a", { Heads: "entity", "GET-ARGS": "support", "ROWS*": "keyword" }],
    ["TEST grammar-info IS EMPTY // why", { TEST: "keyword", "grammar-info": "support.type", "// why": "comment" }],
    ["SELECT rule-name, count FROM rule", { "rule-name": "variable", count: "variable", rule: "support.type" }],
    ["WHERE stepSource = CONCL", { stepSource: "support.function.macro", CONCL: "constant" }],
  ],
  ott: [
    ["metavar x ::= {{ lex alphanum }} % names", { metavar: "keyword", lex: "storage", "% names": "comment" }],
    ["  | t1 % t2 :: M :: rem {{ coq [[t1]] }}", { "% t2": null, M: "storage", rem: "entity", "[[t1]]": "string" }],
    ["  | \\ x . t :: :: abs (+ bind x in t +)", { abs: "entity.name.function", bind: "keyword" }],
    ["defn t1 --> t2 :: :: step :: 'E_' by\n---- :: beta", { "----": "keyword.control.bar", beta: "entity" }],
    ["defn t ok :: :: ok :: '' by\nleft t1 .. tn % x", { left: null, "..": "keyword", "% x": null }],
    ["defn t ok :: :: ok :: '' by\n  % why", { "% why": "comment" }],
    ["defn t ok :: :: ok :: '' by\nt ok\nparsing a left b", { parsing: "keyword", left: "keyword" }],
    [">> outer >> inner <<\ngrammar << embed", { "grammar ": "comment.block", embed: "keyword" }],
  ],
  fun: [
    ["# a comment", { "# a comment": "comment" }],
    ["def half : Int = div 7 --2", { half: "entity.name.function", Int: "support.type", "7": "constant" }],
    ["match index with | Succ k -> true", { match: "keyword", index: "variable", Succ: "entity", true: "constant" }],
  ],
};

for (const [language, lines] of Object.entries(cases)) {
  for (const [source, expected] of lines) {
    test(`.${language}: ${JSON.stringify(source)}`, async () => {
      const grammar = await registry.loadGrammar(`source.${language}`);
      const before = source.split("\n");
      const line = before.pop() ?? "";
      const state = before.reduce((stack, it) => grammar?.tokenizeLine(it, stack).ruleStack ?? stack, INITIAL);
      const tokens = grammar?.tokenizeLine(line, state).tokens ?? [];
      for (const [text, scope] of Object.entries(expected)) {
        const found = tokens.find((token) => line.slice(token.startIndex, token.endIndex) === text)?.scopes[1];
        assert.ok(scope === null ? !found : found?.startsWith(scope), `\`${text}\` has the scope ${String(found)}`);
      }
    });
  }
}
