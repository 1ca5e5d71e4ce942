//! What derivations and why-nots say.

use std::fmt::Write;

use expect_test::{Expect, expect};
use machine::{Derivation, Reason, Verdict};

use crate::support::Definition;

fn tree(definition: &Definition, derivation: &Derivation, depth: usize, out: &mut String) {
    let rule = derivation.rule.and_then(|rule| rule.name).map(|name| format!("  [{name}]")).unwrap_or_default();
    writeln!(out, "{}{}{rule}", "  ".repeat(depth), definition.printer.formula(&derivation.conclusion)).unwrap();
    derivation.premises.iter().for_each(|premise| tree(definition, premise, depth + 1, out));
}

fn check(path: &str, questions: &[&str], expected: Expect) {
    let definition = Definition::open(path);
    let (printer, mut out) = (&definition.printer, String::new());
    for question in questions {
        writeln!(out, "> {question}").unwrap();
        match definition.derive(question) {
            Verdict::Proved(proof) => tree(&definition, &proof.derivation, 0, &mut out),
            Verdict::Undecided(doubt) => writeln!(out, "undecided: {doubt}").unwrap(),
            Verdict::Refuted(why) => {
                for attempt in &why.attempts {
                    writeln!(out, "{} for {}", attempt.rule.name.unwrap(), printer.formula(&attempt.goal)).unwrap();
                }
                let reason = match &why.reason {
                    Reason::Mismatch { expected, found } => {
                        format!("expected {}, found {}", printer.term(expected), printer.term(found))
                    }
                    Reason::Undefined(term) => format!("{} has no value", printer.term(term)),
                    Reason::Unreached { states, loops, .. } => format!("{states} states, loops: {loops}"),
                    Reason::Holds(_) => "it holds".into(),
                    other => format!("{other:?}"),
                };
                writeln!(out, "{}: {reason}", printer.formula(&why.goal)).unwrap();
            }
        }
    }
    expected.assert_eq(&out);
}

#[test]
fn simple_types() {
    let questions = [
        "∅ ⊢ λf:Bool → Bool. f true : ?T",
        "∅ ⊢ λb:Bool. if b then b b else b : _",
        "∅ ⊢ λb:Bool. c : _",
        "∅ ⊢ true : Bool → Bool",
        "if (if (λb:Bool. b) true then false else true) then true else false ⟶ ?e",
        "true ⟶ _",
        "(λb:Bool. b) true ⟶* false",
    ];
    check("examples/stlc.lan", &questions, expect![[""]]);
}

#[test]
fn subsumption() {
    let questions = [
        "Nat <: Real",
        "∅ ⊢ (λa:Int. a) zero : ?T",
        "∅ ⊢ (λa:Nat. a) pi : _",
        "∅ ⊢ {a=zero, b=pi}.b : ?T",
        "∅ ⊢ {a=zero}.b : _",
    ];
    check("test-data/machine/declarative.lan", &questions, expect![[""]]);
}

#[test]
fn binders_are_renamed_only_where_they_would_capture() {
    let questions = ["∅ ⊢ ΛA. λa:A. a : ?T", "(ΛA. ΛB. λa:A. λb:B. a) [B] ⟶ ?e", "∅ ⊢ ΛA. λa:A. ΛA. λb:A. a : ?T"];
    check("examples/system-f.lan", &questions, expect![[""]]);
}

#[test]
fn guessed_types_and_side_conditions() {
    let questions = ["∅ ⊢ λf. λa. f a : ?T", "∅ ⊢ λa. a a : _", "iszero 1 ⟶ true"];
    check("examples/mini-ml.lan", &questions, expect![[""]]);
}
