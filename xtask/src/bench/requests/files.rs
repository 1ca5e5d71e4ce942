//! A file of each kind at any size, and what to ask about it.

use std::process::Command;

use anyhow::Result;

use crate::bench::{Bench, edit::paper_style};
use crate::shell;

/// A name, a method, the text at the cursor, and a part of the right answer.
pub type Request = (&'static str, &'static str, &'static str, &'static str);

pub struct File {
    pub name: &'static str,
    pub extension: &'static str,
    pub text: fn(&Bench, usize) -> Result<String>,
    /// Each becomes the other in turn.
    pub edit: [&'static str; 2],
    pub requests: &'static [Request],
}

pub const FILES: [File; 6] = [PAPER, CLASSIC, OTT, FUNCTIONS, QUERIES, PROGRAM];

const ALL_TOKENS: Request = ("all semantic tokens", "semanticTokens/full", "", "data");
/// An editor asks for all only when it opens the file.
const NEW_TOKENS: Request = ("semantic tokens", "semanticTokens/full/delta", "", "edits");

pub const PAPER: File = File {
    name: "paper",
    extension: "lan",
    text: |_, rules| paper_style(rules),
    edit: ["--- Beta\n", "--- Apply\n"],
    requests: &[
        ("hover", "hover", "pairAAB(e1, e2) :", "typing rule"),
        ("completion", "completion", "e1 e2 : T2", "pairAAA(e1, e2)"),
        ALL_TOKENS,
        NEW_TOKENS,
        ("references", "references", "pairAAB(e1, e2) :", "range"),
        ("outline", "documentSymbol", "", "T-App"),
        ("rename", "rename", "pairAAB(e1, e2) :", "couple"),
        ("format", "formatting", "", "-----"),
        ("preview", "preview", "", "T-App"),
    ],
};

const CLASSIC: File = File {
    name: "classic",
    extension: "lan",
    text: |bench, rules| {
        let generator = bench.shared.join("lang-sql/synthetic.py");
        shell::read(Command::new("python3").arg(generator).arg(rules.to_string()))
    },
    edit: ["(succ V)) --> V.", "(succ V1)) --> V1."],
    requests: &[
        ("hover", "hover", "succ V", "typing rule"),
        ("completion", "completion", "succ V", "succ"),
        ALL_TOKENS,
        NEW_TOKENS,
        ("references", "references", "succ V", "range"),
        ("outline", "documentSymbol", "", "Expression"),
        ("rename", "rename", "succ V", "couple"),
        ("format", "formatting", "", "["),
        ("preview", "preview", "", "succ"),
    ],
};

const OTT: File = File {
    name: "Ott",
    extension: "ott",
    text: |_, rules| {
        let productions = each(rules / 2, |tag, _| format!("  | op{tag} ( t1 , t2 ) :: :: op{tag}\n"));
        let rules = each(rules / 2, |tag, _| {
            let inside = format!("t1 --> t1'\n---- :: In{tag}\nop{tag}(t1, t2) --> op{tag}(t1', t2)\n\n");
            format!("{inside}---- :: Out{tag}\nop{tag}(x, t2) --> t2\n\n")
        });
        let judgment = "defns\nJ :: '' ::=\n\ndefn\nt --> t' :: :: step :: 'E_' by";
        Ok(format!(
            "metavar x ::=\ngrammar\nt :: 't_' ::=\n  | x :: :: var\n{productions}\n{judgment}\n\n{rules}"
        ))
    },
    edit: ["(x, t2) --> t2", "(x, t3) --> t3"],
    requests: &[
        ("hover", "hover", "opB(t1, t2) -->", "opB"),
        ALL_TOKENS,
        NEW_TOKENS,
        ("references", "references", "opB(t1, t2) -->", "range"),
        ("outline", "documentSymbol", "", "InB"),
        ("rename", "rename", "opB(t1, t2) -->", "couple"),
        ("preview", "preview", "", "InB"),
    ],
};

const FUNCTIONS: File = File {
    name: "functions",
    extension: "fun",
    text: |_, count| {
        let definitions = each(count, |tag, earlier| {
            format!("def  f{tag} : Int -> Int = \\x -> if x < 1 then 0 else f{earlier} (x - 1)\n")
        });
        Ok(format!("def start = fB 1\n{definitions}test small: fB 2 = 0\n"))
    },
    edit: ["start = fB 1", "start = fB 2"],
    requests: &[
        ("hover", "hover", "fB (x", "Int -> Int"),
        ("completion", "completion", "fB (x", "fA"),
        ALL_TOKENS,
        NEW_TOKENS,
        ("references", "references", "fB (x", "range"),
        ("outline", "documentSymbol", "", "start"),
        ("rename", "rename", "fB (x", "couple"),
        ("format", "formatting", "", "newText"),
    ],
};

const QUERIES: File = File {
    name: "queries",
    extension: "lsql",
    text: |_, statements| {
        Ok(each(statements / 2, |tag, earlier| {
            let define =
                format!("DEFINE  Rules{tag} = SELECT rulename FROM conclusions WHERE predname = typeOf");
            format!("{define}\nTEST Rules{tag} CONTAINS Rules{earlier}\n")
        }))
    },
    edit: ["RulesA = SELECT rulename", "RulesA = SELECT DISTINCT rulename"],
    requests: &[
        ("hover", "hover", "RulesB CONTAINS", "rulename"),
        ("completion", "completion", "RulesB CONTAINS", "RulesA"),
        ALL_TOKENS,
        NEW_TOKENS,
        ("references", "references", "RulesB CONTAINS", "range"),
        ("outline", "documentSymbol", "", "RulesB"),
        ("rename", "rename", "RulesB CONTAINS", "Couple"),
        ("format", "formatting", "", "newText"),
    ],
};

const PROGRAM: File = File {
    name: "KOOL",
    extension: "kool",
    text: |_, methods| {
        let methods = each(methods, |tag, earlier| {
            format!(
                "  method m{tag}(x) is if x < 1 then return 0; else return self.m{earlier}(x - 1); fi end\n"
            )
        });
        Ok(format!("class Main is\n{methods}end\nconsole << (new Main).mB(3)\n"))
    },
    edit: ["mB(3)", "mB(4)"],
    requests: &[("lenses", "codeLens", "", "Run")],
};

/// Joins what `write` makes of each of so many tags, and of one that is no later. Digits would read as an index.
fn each(count: usize, write: impl Fn(&str, &str) -> String) -> String {
    let tag =
        |n: usize| n.to_string().bytes().map(|digit| char::from(digit - b'0' + b'A')).collect::<String>();
    (0..count).map(|n| write(&tag(n), &tag(n / 2))).collect()
}
