//! Gaps: what is reported when a rule or a context is taken out of a sound language.

use expect_test::expect;

use crate::{harmless, planted};

#[test]
fn expressions_with_no_typing_rule() {
    planted("functional", &[("Gamma |- (fst E) : T1 <== Gamma |- E : (times T1 T2).", "")], expect![[""]]);
    planted("bidirectional", &[("Γ, x:T1 ⊢ e ⇐ T2\n------------------- Abs\nΓ ⊢ λx. e ⇐ T1 → T2\n", "")], expect![[""]]);
    planted("arith", &[("------------- T-True\n⊢ true : Bool\n", "")], expect![[""]]);
    planted("vectors", &[("Gamma |- (unit) : (unit).", "")], expect![[""]]);
    harmless("functional", &[("Gamma |- (tt) : (bool).", "Gamma |- E : T <== (constant E T).")]);
}

#[test]
fn expressions_that_are_always_stuck() {
    planted("functional", &[("(fst (pair V1 V2)) --> V1.", "")], expect![[""]]);
    planted("functional", &[("(tt) | (ff) | (pair V1 V2)", "(ff) | (pair V1 V2)")], expect![[""]]);
    planted("bidirectional", &[("----------- Erase\n⟨e : T⟩ ↝ e\n", "")], expect![[""]]);
    planted("arith", &[("v ::= true | false", "v ::= false")], expect![[""]]);
    harmless("functional", &[("(fst (pair V1 V2)) --> V1.", "E --> E' <== (delta E E').")]);
}

#[test]
fn missing_cases() {
    planted("functional", &[("(if (ff) E1 E2) --> E2.", "")], expect![[""]]);
    planted("functional", &[("(head (cons V1 V2)) --> V1.", "")], expect![[""]]);
    planted("arith", &[("------------------- E-PredSucc\npred (succ nv) ⟶ nv\n", "")], expect![[""]]);
    planted("functional", &[("(try V E) --> V.", "")], expect![[""]]);
    planted("congruences", &[("(ap (lam R) W) --> R[W/x].", "")], expect![[""]]);
}

#[test]
fn missing_cases_that_are_nested_or_joint() {
    planted("functional", &[("(half (succ (zero))) --> (zero).", "")], expect![[""]]);
    planted("functional", &[("(xor (tt) (ff)) --> (tt).", "")], expect![[""]]);
    planted("vectors", &[("(head E) : (unit) <== Gamma |- E : (vector (s N))", "(head E) : (unit) <== Gamma |- E : (vector N)")], expect![[""]]);
}

#[test]
fn a_subtype_brings_its_canonical_forms() {
    planted("channels", &[("T <: (top).", "T <: (top).\n(unitType) <: (refType T).")], expect![[""]]);
}

#[test]
fn missing_contexts() {
    planted("functional", &[("(app C e) | ", "")], expect![[""]]);
    planted("functional", &[("(app v C) | ", "")], expect![[""]]);
    planted("functional", &[("(pair v C) | ", "")], expect![[""]]);
    planted("functional", &[("(raise C) | ", "")], expect![[""]]);
    planted("functional", &[("(let C e) | ", "")], expect![[""]]);
    planted("boxes", &[(" | v + E", "")], expect![[""]]);
    planted("congruences", &[("(ap W M2) --> (ap W M2') <== M2 --> M2'.", "")], expect![[""]]);
    harmless("functional", &[("(app v C) | ", ""), ("(app (abs T R) V) --> R[V/x]", "(app (abs T R) E) --> R[E/x]")]);
}

#[test]
fn contexts_that_wait_for_each_other() {
    planted("functional", &[("(xor e C)", "(xor v C)")], expect![[""]]);
}

#[test]
fn a_lazy_form_under_a_strict_pattern() {
    planted("functional", &[("(pair C e) | (pair v C) | ", ""), ("(pair V1 V2) | (nil)", "(pair E1 E2) | (nil)")], expect![[""]]);
    harmless("functional", &[("(pair V1 V2) | (nil)", "(pair E1 E2) | (nil)")]);
}

#[test]
fn contexts_that_no_rule_uses() {
    planted("bidirectional", &[("E[e] ⟶ E[e']", "e ⟶ e'")], expect![[""]]);
}

#[test]
fn subtyping_that_no_rule_uses() {
    planted("channels", &[("Gamma | Sigma |- E : T2 <== Gamma | Sigma |- E : T1 /\\ T1 <: T2.", "")], expect![[""]]);
}
