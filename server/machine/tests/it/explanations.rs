//! What derivations and why-nots say.

use std::fmt::Write;

use expect_test::{Expect, expect};
use machine::{Derivation, Reason, Verdict};

use crate::support::Definition;

fn tree(definition: &Definition, derivation: &Derivation, depth: usize, out: &mut String) {
    let rule =
        derivation.rule.and_then(|rule| rule.name).map(|name| format!("  [{name}]")).unwrap_or_default();
    writeln!(out, "{}{}{rule}", "  ".repeat(depth), definition.printer.formula(&derivation.conclusion))
        .unwrap();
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
                    writeln!(out, "{} for {}", attempt.rule.name.unwrap(), printer.formula(&attempt.goal))
                        .unwrap();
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
    check(
        "examples/stlc.lan",
        &questions,
        expect![[r#"
        > ∅ ⊢ λf:Bool → Bool. f true : ?T
        ∅ ⊢ λf:Bool → Bool. f true : (Bool → Bool) → Bool  [T-Abs]
          f:Bool → Bool ⊢ f true : Bool  [T-App]
            f:Bool → Bool ⊢ f : Bool → Bool  [T-Var]
              {f ↦ Bool → Bool}(f) = Bool → Bool
            f:Bool → Bool ⊢ true : Bool  [T-True]
        > ∅ ⊢ λb:Bool. if b then b b else b : _
        T-Abs for ∅ ⊢ λb:Bool. if b then b b else b : Bool → ?T2
        T-If for b:Bool ⊢ if b then b b else b : ?T2
        T-App for b:Bool ⊢ b b : ?T2
        T-Var for b:Bool ⊢ b : ?T1 → ?T2
        {b ↦ Bool}(b) = ?T1 → ?T2: expected ?T1 → ?T2, found Bool
        > ∅ ⊢ λb:Bool. c : _
        T-Abs for ∅ ⊢ λb:Bool. c : Bool → ?T1
        T-Var for b:Bool ⊢ c : ?T1
        {b ↦ Bool}(c) = ?T1: {b ↦ Bool}(c) has no value
        > ∅ ⊢ true : Bool → Bool
        ∅ ⊢ true : Bool → Bool: expected Bool → Bool, found Bool
        > if (if (λb:Bool. b) true then false else true) then true else false ⟶ ?e
        if if (λb:Bool. b) true then false else true then true else false ⟶ if if true then false else true then true else false  [E-Context]
          (λb:Bool. b) true ⟶ true  [E-Beta]
        > true ⟶ _
        true ⟶ _: NoRule
        > (λb:Bool. b) true ⟶* false
        (λb:Bool. b) true ⟶* false: 2 states, loops: false
    "#]],
    );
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
    check(
        "test-data/machine/declarative.lan",
        &questions,
        expect![[r#"
        > Nat <: Real
        Nat <: Real  [S-Trans]
          Nat <: Int  [S-Nat]
          Int <: Real  [S-Int]
        > ∅ ⊢ (λa:Int. a) zero : ?T
        ∅ ⊢ (λa:Int. a) zero : Int  [T-App]
          ∅ ⊢ λa:Int. a : Int → Int  [T-Abs]
            a:Int ⊢ a : Int  [T-Var]
              {a ↦ Int}(a) = Int
          ∅ ⊢ zero : Int  [T-Sub]
            ∅ ⊢ zero : Nat  [T-Zero]
            Nat <: Int  [S-Nat]
        > ∅ ⊢ (λa:Nat. a) pi : _
        T-App for ∅ ⊢ (λa:Nat. a) pi : Nat
        ∅ ⊢ pi : Nat: expected Nat, found Real
        > ∅ ⊢ {a=zero, b=pi}.b : ?T
        ∅ ⊢ {a=zero, b=pi}.b : Real  [T-Project]
          ∅ ⊢ {a=zero, b=pi} : {a:Nat, b:Real}  [T-Record]
            ∅ ⊢ zero : Nat  [T-Zero]
            ∅ ⊢ pi : Real  [T-Pi]
        > ∅ ⊢ {a=zero}.b : _
        T-Project for ∅ ⊢ {a=zero}.b : ?T2
        b ∈ {a}: False
    "#]],
    );
}

#[test]
fn binders_are_renamed_only_where_they_would_capture() {
    let questions =
        ["∅ ⊢ ΛA. λa:A. a : ?T", "(ΛA. ΛB. λa:A. λb:B. a) [B] ⟶ ?e", "∅ ⊢ ΛA. λa:A. ΛA. λb:A. a : ?T"];
    check(
        "examples/system-f.lan",
        &questions,
        expect![[r#"
        > ∅ ⊢ ΛA. λa:A. a : ?T
        ∅ ⊢ ΛA. λa:A. a : ∀A. A → A  [T-TypeAbs]
          ∅, A ⊢ λa:A. a : A → A  [T-Abs]
            ∅, A ⊢ A type  [W-Var]
              A ∈ ∅, A
            ∅, A, a:A ⊢ a : A  [T-Var]
              (∅, A, a:A)(a) = A
        > (ΛA. ΛB. λa:A. λb:B. a) [B] ⟶ ?e
        (ΛA. ΛB. λa:A. λb:B. a) [B] ⟶ ΛB1. λa:B. λb:B1. a  [E-TypeBeta]
        > ∅ ⊢ ΛA. λa:A. ΛA. λb:A. a : ?T
        ∅ ⊢ ΛA. λa:A. ΛA. λb:A. a : ∀A. A → ∀A1. A1 → A  [T-TypeAbs]
          ∅, A ⊢ λa:A. ΛA. λb:A. a : A → ∀A1. A1 → A  [T-Abs]
            ∅, A ⊢ A type  [W-Var]
              A ∈ ∅, A
            ∅, A, a:A ⊢ ΛA. λb:A. a : ∀A1. A1 → A  [T-TypeAbs]
              ∅, A, a:A, A1 ⊢ λb:A1. a : A1 → A  [T-Abs]
                ∅, A, a:A, A1 ⊢ A1 type  [W-Var]
                  A1 ∈ ∅, A, a:A, A1
                ∅, A, a:A, A1, b:A1 ⊢ a : A  [T-Var]
                  (∅, A, a:A, A1, b:A1)(a) = A
    "#]],
    );
}

#[test]
fn guessed_types_and_side_conditions() {
    let questions = ["∅ ⊢ λf. λa. f a : ?T", "∅ ⊢ λa. a a : _", "iszero 1 ⟶ true"];
    check(
        "examples/mini-ml.lan",
        &questions,
        expect![[r#"
        > ∅ ⊢ λf. λa. f a : ?T
        ∅ ⊢ λf. λa. f a : (?T1 → ?T2) → ?T1 → ?T2  [T-Abs]
          f:?T1 → ?T2 ⊢ λa. f a : ?T1 → ?T2  [T-Abs]
            f:?T1 → ?T2, a:?T1 ⊢ f a : ?T2  [T-App]
              f:?T1 → ?T2, a:?T1 ⊢ f : ?T1 → ?T2  [T-Var]
                {f ↦ ?T1 → ?T2, a ↦ ?T1}(f) = ?T1 → ?T2
              f:?T1 → ?T2, a:?T1 ⊢ a : ?T1  [T-Var]
                {f ↦ ?T1 → ?T2, a ↦ ?T1}(a) = ?T1
        > ∅ ⊢ λa. a a : _
        T-Abs for ∅ ⊢ λa. a a : (?T1 → ?T2) → ?T2
        T-App for a:?T1 → ?T2 ⊢ a a : ?T2
        T-Var for a:?T1 → ?T2 ⊢ a : ?T1
        {a ↦ ?T1 → ?T2}(a) = ?T1: expected ?T1, found ?T1 → ?T2
        > iszero 1 ⟶ true
        iszero 1 ⟶ true: expected true, found false
    "#]],
    );
}

#[test]
fn what_a_premise_was_yet_to_determine_is_an_unknown() {
    check(
        "examples/records.lan",
        &["∅ ⊢ true true : _"],
        expect![[r#"
        > ∅ ⊢ true true : _
        T-App for ∅ ⊢ true true : ?T1
        ∅ ⊢ true : ?T2 → ?T1: expected ?T2 → ?T1, found Bool
    "#]],
    );
}

#[test]
fn a_value_is_not_blamed_for_having_no_step() {
    let definition = Definition::open("examples/stlc.lan");
    let run = definition.run(&definition.term("if true false then true else true"), 10);
    let machine::End::Stuck(Some(why)) = run.end else { panic!("{:?}", run.end) };
    assert_eq!(definition.printer.formula(&why.goal), "true false ⟶ _");
    assert_eq!(why.attempts.len(), 1);
}
