//! One query serves both styles: the language reference's `Stlc` and a classic twin get the same
//! answers from the corpus, whole and with the same faults planted.

use std::fs;

use anyhow::{Context, Result, ensure};

use super::{Conformance, query};

const CLASSIC: &str = r"
Type T ::= (bool) | (arrow T T)
Expression E ::= x | (true) | (false) | (app E E) | (if E E E) | (abs T (x)E)
Value V ::= (true) | (false) | (abs T (x)E)
Context C ::= [] | (app C e) | (app v C) | (if C e e)

Gamma |- (true) : (bool).
Gamma |- (false) : (bool).
Gamma |- (if E1 E2 E3) : T <== Gamma |- E1 : (bool) /\ Gamma |- E2 : T /\ Gamma |- E3 : T.
Gamma |- (abs T1 R) : (arrow T1 T2) <== Gamma, x : T1 |- R : T2.
Gamma |- (app E1 E2) : T2 <== Gamma |- E1 : (arrow T1 T2) /\ Gamma |- E2 : T1.
(app (abs T R) V) --> R[V/x].
(if (true) E1 E2) --> E1.
(if (false) E1 E2) --> E2.
";

/// A text to replace, and its replacement. An empty one appends.
type Edit = (&'static str, &'static str);

struct Variant {
    name: &'static str,
    paper: &'static [Edit],
    classic: &'static [Edit],
    /// The numbers of the language tests that fail.
    failing: &'static [usize],
    /// The numbers of the searches for missing contexts and rules that find something.
    lacking: &'static [usize],
}

const SOUND: Variant = Variant { name: "as written", paper: &[], classic: &[], failing: &[], lacking: &[] };

const PAPER_RAISE: [Edit; 3] = [
    ("| false  ", "| raise e @raise\n         | false  "),
    ("Name x ::=", "Error r ::= raise v\nName x ::="),
    ("| v E |", "| v E | raise E |"),
];
const CLASSIC_RAISE: [Edit; 2] = [
    ("::= x |", "::= x | (raise E) |"),
    ("Context C ::= [] |", "Error ::= (raise V)\nContext C ::= [] | (raise C) |"),
];
const PAPER_REF: Edit = ("| T1 → T2  ", "| Ref T1 @refType\n         | T1 → T2  ");
const CLASSIC_REF: Edit = ("::= (bool) |", "::= (bool) | (refType T) |");

const VARIANTS: &[Variant] = &[
    SOUND,
    Variant {
        name: "evaluating under a binder",
        paper: &[("then e1 else e2\nEnv", "then e1 else e2 | λx:T. E\nEnv")],
        classic: &[("(if C e e)", "(if C e e) | (abs T (x)C)")],
        failing: &[1],
        ..SOUND
    },
    Variant {
        name: "with an error of any type",
        paper: &[
            PAPER_RAISE[0],
            PAPER_RAISE[1],
            PAPER_RAISE[2],
            ("", "Γ ⊢ e : Bool\n--- T-Raise\nΓ ⊢ raise e : T"),
        ],
        classic: &[
            CLASSIC_RAISE[0],
            CLASSIC_RAISE[1],
            ("", "Gamma |- (raise E) : T <== Gamma |- E : (bool)."),
        ],
        ..SOUND
    },
    Variant {
        name: "with an error of one type",
        paper: &[
            PAPER_RAISE[0],
            PAPER_RAISE[1],
            PAPER_RAISE[2],
            ("", "Γ ⊢ e : Bool\n--- T-Raise\nΓ ⊢ raise e : Bool"),
        ],
        classic: &[
            CLASSIC_RAISE[0],
            CLASSIC_RAISE[1],
            ("", "Gamma |- (raise E) : (bool) <== Gamma |- E : (bool)."),
        ],
        failing: &[2],
        ..SOUND
    },
    Variant {
        name: "with an error of its argument's type",
        paper: &[
            PAPER_RAISE[0],
            PAPER_RAISE[1],
            PAPER_RAISE[2],
            ("", "Γ ⊢ e : T\n--- T-Raise\nΓ ⊢ raise e : T"),
        ],
        classic: &[CLASSIC_RAISE[0], CLASSIC_RAISE[1], ("", "Gamma |- (raise E) : T <== Gamma |- E : T.")],
        failing: &[3],
        ..SOUND
    },
    Variant {
        name: "with invariant references",
        paper: &[PAPER_REF, ("", "judgment T1 <: T2 @subtype\n\n--- S-Ref\nRef T <: Ref T")],
        classic: &[CLASSIC_REF, ("", "(refType T) <: (refType T).")],
        ..SOUND
    },
    Variant {
        name: "with covariant references",
        paper: &[PAPER_REF, ("", "judgment T1 <: T2 @subtype\n\nT1 <: T2\n--- S-Ref\nRef T1 <: Ref T2")],
        classic: &[CLASSIC_REF, ("", "(refType T1) <: (refType T2) <== T1 <: T2.")],
        failing: &[4],
        ..SOUND
    },
    Variant {
        name: "with a dependent type",
        paper: &[("@arrow @right", "@arrow @right\n         | Πx:T1. T2 @pi @bind(x in T2)")],
        classic: &[("(arrow T T)", "(arrow T T) | (pi T (x)T)")],
        failing: &[5],
        ..SOUND
    },
    Variant {
        name: "without a context for the function",
        paper: &[("| E e ", "")],
        classic: &[("| (app C e) ", "")],
        lacking: &[1],
        ..SOUND
    },
    Variant {
        name: "without a context for the argument",
        paper: &[("| v E ", "")],
        classic: &[("| (app v C) ", "")],
        lacking: &[3],
        ..SOUND
    },
    Variant {
        name: "without a rule for false",
        paper: &[("------------------------------ If-False\nif false then e1 else e2 ⟶ e2\n", "")],
        classic: &[("(if (false) E1 E2) --> E2.", "")],
        lacking: &[4],
        ..SOUND
    },
];

pub fn run(conformance: &mut Conformance) -> Result<()> {
    let page = fs::read_to_string(conformance.shared.join("LANGUAGE.md"))?;
    let paper =
        page.split("```\n").find(|block| block.starts_with("language Stlc\n")).context("no `Stlc`")?;
    for variant in VARIANTS {
        let outcome = compare(conformance, paper, variant);
        conformance.case(&format!("Stlc {}", variant.name), outcome);
    }
    Ok(())
}

fn compare(conformance: &mut Conformance, paper: &str, variant: &Variant) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let corpus = conformance.shared.join("lang-sql/corpus");
    let mut searches = Vec::new();
    for (style, text, edits) in [("paper", paper, variant.paper), ("classic", CLASSIC, variant.classic)] {
        let path = folder.path().join(style).with_extension("lan");
        fs::write(&path, edited(text, edits)?)?;
        let tests = query::results(conformance, &corpus.join("Language_Tests/queries.lsql"), &path)?;
        let failing = numbers(&tests, |test| test.verdict() != "pass");
        ensure!(tests.len() == 5 && failing == variant.failing, "in {style} style tests {failing:?} fail");

        let found = query::results(conformance, &corpus.join("Lang-n-Check/queries.lsql"), &path)?;
        let lacking = numbers(&found, |search| !search.sorted_rows().is_empty());
        ensure!(lacking == variant.lacking, "in {style} style searches {lacking:?} find something");
        searches.push(format!("{found:?}"));
    }
    ensure!(searches[0] == searches[1], "the styles find different rows: {searches:?}");
    Ok(())
}

fn numbers(results: &[query::Block], chosen: impl Fn(&query::Block) -> bool) -> Vec<usize> {
    (1..).zip(results).filter(|(_, result)| chosen(result)).map(|(number, _)| number).collect()
}

fn edited(text: &str, edits: &[Edit]) -> Result<String> {
    edits.iter().try_fold(text.to_owned(), |text, (old, new)| {
        ensure!(text.contains(old), "the language has no `{old}`");
        Ok(if old.is_empty() { format!("{text}\n{new}\n") } else { text.replacen(old, new, 1) })
    })
}
