//! Slips: each is reported once, at the term that is wrong.

use expect_test::expect;

use crate::{harmless, planted};

#[test]
fn undeclared_constructors() {
    planted("functional", &[("(and (ff) E) --> (ff)", "(and (ff) E) --> (false)")], expect![[""]]);
    planted("functional", &[("(head (nil))", "(head (nill))")], expect![[""]]);
    planted("functional", &[("(nil) : (list T)", "(nil) : (lsit T)")], expect![[""]]);
    planted("functional", &[("(fst C)", "(fst C) | (snd C)")], expect![[""]]);
    planted("processes", &[("--(tick)-->", "--(tock)-->")], expect![[""]]);
}

#[test]
fn values_that_are_no_expressions() {
    planted("functional", &[("(absT R)\nError", "(absT R) | (inl V)\nError")], expect![[""]]);
    planted("big-step", &[("(zero) | (succ V)", "(zero) | (succ V) | (unused)")], expect![[""]]);
    harmless("functional", &[("Expression E ::= x |", "Expression E ::= x | V |"), ("(absT R)\nError", "(absT R) | (inl V)\nError")]);
}

#[test]
fn wrong_counts() {
    planted("functional", &[("(if (ff) E1 E2) -->", "(if (ff) E2) -->")], expect![[""]]);
    planted("functional", &[("(if C e e)", "(if C e)")], expect![[""]]);
    planted("functional", &[("(nil) : (list T)", "(nil) : (list)")], expect![[""]]);
    planted("processes", &[("Label Process)", "Label Process) | (idle Process)"), ("P1 -/-(a)-->", "(idle P1 P2)")], expect![[""]]);
}

#[test]
fn wrong_sorts() {
    planted("functional", &[("(and (ff) E) --> (ff)", "(and (ff) E) --> (bool)")], expect![[""]]);
    planted("functional", &[("(tt) : (bool)", "(tt) : (tt)")], expect![[""]]);
    planted("functional", &[("(appT (absT R) T) --> R[T/X]", "(appT (absT R) V) --> R[V/X]")], expect![[""]]);
    planted("channels", &[("--> (at L) ; H2", "--> L ; H2")], expect![[""]]);
    planted("functional", &[("(appT C e)", "(appT C e) | (appT v C)")], expect![[""]]);
}

#[test]
fn binders_and_plain_terms() {
    planted("functional", &[("(let E R) --> R[E/x]", "(let E R) --> R")], expect![[""]]);
    planted("functional", &[("/\\ Gamma, x : T1 |- R : T2", "/\\ Gamma |- R : T2")], expect![[""]]);
    planted("functional", &[("(and (tt) E) --> E", "(and (tt) E) --> (let E (tt))")], expect![[""]]);
    planted("functional", &[("(and (tt) E) --> E", "(and (tt) E) --> (let E (X)E)")], expect![[""]]);
    planted("functional", &[("(and (tt) E) --> E", "(and (tt) E) --> (fst (x)E)")], expect![[""]]);
}

#[test]
fn a_letter_is_only_a_hint() {
    harmless("functional", &[("(app (abs T R) V) --> R[V/x]", "(app (abs T E) V) --> E[V/x]")]);
    harmless("functional", &[("(app (abs T R) V) --> R[V/x]", "(app (abs T (x)E) V) --> E[V/x]")]);
    harmless("functional", &[("(if (tt) E1 E2) --> E1", "(if (tt) Then Else) --> Then")]);
}

#[test]
fn unbound_targets() {
    planted("functional", &[("(try V E) --> V.", "(try V1 E2) --> E1 <== value V1.")], expect![[""]]);
    planted("functional", &[("(try V E) --> V.", "(try V E) --> E1 <== value E1.")], expect![[""]]);
    planted("channels", &[("--> V ; H <== (lookup", "--> V ; H2 <== (lookup")], expect![[""]]);
    planted("processes", &[("/\\ P2 --(a)--> P2'", "/\\ P2' -/-(a)-->")], expect![[""]]);
    planted("arith", &[("else t3 ⟶ t3", "else t3 ⟶ t4")], expect![[""]]);
}

#[test]
fn self_steps() {
    planted("functional", &[("(and (tt) E) --> E", "(and (tt) E) --> (and (tt) E)")], expect![[""]]);
    planted("arith", &[("pred t ⟶ pred t'", "pred t ⟶ pred t")], expect![[""]]);
    planted("congruences", &[("(cond (no) M2 M3) --> M3.", "(cond (no) M2 M3) --> M3.\n(yes) --> (yes).")], expect![[""]]);
    harmless("channels", &[("(unit) ; H2 <==", "(put (at L) V) ; H2 <==")]);
}

#[test]
fn duplicates() {
    planted("functional", &[("Gamma |- (nil)", "Gamma |- (pair E E2) : (times T T3) <== Gamma |- E2 : T3 /\\ Gamma |- E : T.\nGamma |- (nil)")], expect![[""]]);
    planted("arith", &[("---------------- E-PredZero", "t1 ⟶ t2\n--- E-Again\npred t1 ⟶ pred t2\n\n--- E-PredZero")], expect![[""]]);
    harmless("functional", &[("(if (tt) E1 E2) --> E1.", "(if (tt) E1 E2) --> E1.\n(if (tt) V E2) --> V.\n(if (tt) E1 E1) --> E1.")]);
}

#[test]
fn lost_allocations() {
    planted("channels", &[("(at L) ; H2 <== (fresh H1 V L) /\\ (update H1 L V H2)", "(at L) ; H1 <== (fresh H1 V L)")], expect![[""]]);
    planted("boxes", &[("H[p ↦ v]; E[p]", "H; E[p]")], expect![[""]]);
    harmless("channels", &[("(at L) ; H2 <== (fresh H1 V L) /\\ (update H1 L V H2)", "(unit) ; H1 <== (fresh H1 V L)")]);
}
