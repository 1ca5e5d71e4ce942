//! The four language tests, in both styles.

use expect_test::expect;

use crate::{harmless, planted};

#[test]
fn contexts_under_binders() {
    planted("functional", &[("(let C e)", "(let C e) | (let v (x)C)")], expect![[""]]);
    planted("functional", &[("(appT C e)", "(appT C e) | (absT (X)C)")], expect![[""]]);
    planted("functional", &[("(app v C)", "(app v C) | (app (abs T (x)C) e)")], expect![[""]]);
    planted("boxes", &[("[] | read E", "[] | λx:T. E | read E")], expect![[""]]);
    harmless("functional", &[("(let C e)", "(let C (x)E)")]);
}

#[test]
fn rules_under_binders() {
    planted("congruences", &[("(ap (lam R) W) -->", "(lam R) --> (lam R') <== R --> R'.\n(ap (lam R) W) -->")], expect![[""]]);
    planted("configurations", &[("⟨e1, σ⟩ ⟶ ⟨e1', σ'⟩", "⟨e2, σ⟩ ⟶ ⟨e2', σ'⟩\n---\n⟨let x = v in e2, σ⟩ ⟶ ⟨let x = v in e2', σ'⟩\n\n⟨e1, σ⟩ ⟶ ⟨e1', σ'⟩")], expect![[""]]);
}

#[test]
fn errors_at_one_type() {
    planted("functional", &[("(raise E) : T", "(raise E) : (list T)")], expect![[""]]);
    planted("boxes", &[("abort : T", "abort : Int")], expect![[""]]);
    planted("channels", &[("(bot) <: T.", "")], expect![[""]]);
    harmless("functional", &[("Gamma |- (raise E) : T", "Gamma |- (raise (zero)) : (nat).\nGamma |- (raise E) : T")]);
}

#[test]
fn errors_typed_by_a_premise() {
    planted("functional", &[("(raise E) : T <== Gamma |- E : (nat)", "(raise E) : T <== Gamma |- E : (list T)")], expect![[""]]);
    harmless("functional", &[("(raise E) : T <== Gamma |- E : (nat)", "(raise E) : T <== Gamma |- E : T1")]);
}

#[test]
fn references_vary_only_as_their_use_allows() {
    planted("channels", &[("T1 <: T2 /\\ T2 <: T1", "T1 <: T2")], expect![[""]]);
    planted("channels", &[("T1 <: T2 /\\ T2 <: T1", "T2 <: T1")], expect![[""]]);
    planted("channels", &[("(sink T2) <== T2 <: T1", "(sink T2) <== T1 <: T2")], expect![[""]]);
    planted("channels", &[("(source T1) <: (source T2) <== T1 <: T2", "(source T1) <: (source T2)")], expect![[""]]);
    harmless("channels", &[("T1 <: T2 /\\ T2 <: T1", "(same T2 T1)")]);
}

#[test]
fn references_are_found_in_any_layout_of_the_state() {
    planted("boxes", &[("T2 <: T1\n", "")], expect![[""]]);
    planted("configurations", &[("---------------- S-Cell\nCell T <: Cell T", "T1 <: T2\n--- S-Cell\nCell T1 <: Cell T2")], expect![[""]]);
}

#[test]
fn types_that_bind_expressions() {
    planted("functional", &[("(all (X)T)", "(all (X)T) | (pi T (x)T)")], expect![[""]]);
    planted("bidirectional", &[("  | T1 → T2        @arrow @right", "  | T1 → T2 @arrow @right\n  | Πx:T1. T2 @pi @bind(x in T2)")], expect![[""]]);
    harmless("functional", &[("(all (X)T)", "(all (X)T) | (mu (X)T)")]);
}
