//! Gaps: what is reported when a rule or a context is taken out of a sound language.

use expect_test::expect;

use crate::{harmless, planted};

#[test]
fn expressions_with_no_typing_rule() {
    planted(
        "configurations",
        &[("------------------ T-Unit\nΓ; Σ ⊢ unit : Unit\n", "")],
        expect![[r#"
        no-typing-rule at `unit`
          `unit` has no typing rule, so no program that contains it has a type
          help: add a typing rule for it, or remove it from the grammar
    "#]],
    );
    planted(
        "functional",
        &[("Gamma |- (fst E) : T1 <== Gamma |- E : (times T1 T2).", "")],
        expect![[r#"
        no-typing-rule at `(fst E)`
          `fst` has no typing rule, so no program that contains it has a type
          help: add a typing rule for it, or remove it from the grammar
    "#]],
    );
    planted(
        "bidirectional",
        &[("Γ, x:T1 ⊢ e ⇐ T2\n------------------- Abs\nΓ ⊢ λx. e ⇐ T1 → T2\n", "")],
        expect![[r#"
        no-typing-rule at `λx. e`
          `λx. e` has no typing rule, so no program that contains it has a type
          help: add a typing rule for it, or remove it from the grammar
    "#]],
    );
    planted(
        "arith",
        &[("------------- T-True\n⊢ true : Bool\n", "")],
        expect![[r#"
        no-typing-rule at `true`
          `true` has no typing rule, so no program that contains it has a type
          help: add a typing rule for it, or remove it from the grammar
    "#]],
    );
    planted(
        "bidirectional",
        &[("Γ(x) = T\n--------- Var\nΓ ⊢ x ⇒ T\n", "")],
        expect![[r#"
        no-typing-rule at `x`
          the variable `x` has no typing rule, so no program that uses one has a type
          help: add a rule that looks its type up in the environment
    "#]],
    );
    planted(
        "vectors",
        &[("Gamma |- (unit) : (unit).", "")],
        expect![[r#"
        no-typing-rule at `(unit)`
          `unit` has no typing rule, so no program that contains it has a type
          help: add a typing rule for it, or remove it from the grammar
    "#]],
    );
    harmless("functional", &[("Gamma |- (tt) : (bool).", "Gamma |- E : T <== (constant E T).")]);
}

#[test]
fn expressions_that_are_always_stuck() {
    planted(
        "vectors",
        &[
            ("(head (cons V1 V2)) --> V1.", ""),
            ("(zip (nil) (nil)) --> (nil).", ""),
            ("(zip (cons V1 V2) (cons V3 V4)) --> (cons V1 (zip V2 V4)).", ""),
        ],
        expect![[r#"
        stuck-expression at `(head E)`
          `head` is never a value and never steps, so it is always stuck
          help: add a rule that steps it, or list it in `Value`
        stuck-expression at `(zip E E)`
          `zip` is never a value and never steps, so it is always stuck
          help: add a rule that steps it, or list it in `Value`
    "#]],
    );
    planted(
        "functional",
        &[("(fst (pair V1 V2)) --> V1.", "")],
        expect![[r#"
        stuck-expression at `(fst E)`
          `fst` is never a value and never steps, so it is always stuck
          help: add a rule that steps it, or list it in `Value`
    "#]],
    );
    planted(
        "functional",
        &[("(tt) | (ff) | (pair V1 V2)", "(ff) | (pair V1 V2)")],
        expect![[r#"
        stuck-expression at `(tt)`
          `tt` is never a value and never steps, so it is always stuck
          help: add a rule that steps it, or list it in `Value`
    "#]],
    );
    planted(
        "bidirectional",
        &[("----------- Erase\n⟨e : T⟩ ↝ e\n", "")],
        expect![[r#"
        stuck-expression at `⟨e : T⟩`
          `⟨e : T⟩` is never a value and never steps, so it is always stuck
          help: add a rule that steps it, or list it in `Value`
    "#]],
    );
    planted(
        "arith",
        &[("v ::= true | false", "v ::= false")],
        expect![[r#"
        stuck-expression at `true`
          `true` is never a value and never steps, so it is always stuck
          help: add a rule that steps it, or list it in `Value`
    "#]],
    );
    harmless("functional", &[("(fst (pair V1 V2)) --> V1.", "E --> E' <== (delta E E').")]);
}

#[test]
fn missing_cases() {
    planted(
        "constants",
        &[("(not (ff)) --> (tt).", "")],
        expect![[r#"
        missing-case at `(not (tt))`
          no rule steps `(not (ff))`, so a program can get stuck there
          help: add a rule for `(not (ff))`; if it has no result, step it to an error
    "#]],
    );
    planted(
        "functional",
        &[("(if (ff) E1 E2) --> E2.", "")],
        expect![[r#"
        missing-case at `(if (tt) E1 E2)`
          no rule steps `(if (ff) E1 E2)`, so a program can get stuck there
          help: add a rule for `(if (ff) E1 E2)`; if it has no result, step it to an error
    "#]],
    );
    planted(
        "functional",
        &[("(head (cons V1 V2)) --> V1.", "")],
        expect![[r#"
        missing-case at `(head (nil))`
          no rule steps `(head (cons V1 V2))`, so a program can get stuck there
          help: add a rule for `(head (cons V1 V2))`; if it has no result, step it to an error
    "#]],
    );
    planted(
        "arith",
        &[("------------------- E-PredSucc\npred (succ nv) ⟶ nv\n", "")],
        expect![[r#"
        missing-case at `pred zero`
          no rule steps `pred succ nv`, so a program can get stuck there
          help: add a rule for `pred succ nv`; if it has no result, step it to an error
    "#]],
    );
    planted(
        "functional",
        &[("(try V E) --> V.", "")],
        expect![[r#"
        missing-case at `(try E E)`
          no rule steps `(try V E)`, so a program can get stuck there
          help: add a rule for `(try V E)`; if it has no result, step it to an error
    "#]],
    );
    planted(
        "congruences",
        &[("(ap (lam R) W) --> R[W/x].", "")],
        expect![[r#"
        missing-case at `(ap M M)`
          no rule steps `(ap W1 W2)`, so a program can get stuck there
          help: add a rule for `(ap W1 W2)`; if it has no result, step it to an error
    "#]],
    );
}

#[test]
fn missing_cases_that_are_nested_or_joint() {
    planted(
        "functional",
        &[("(half (succ (zero))) --> (zero).", "")],
        expect![[r#"
        missing-case at `(half (zero))`
          no rule steps `(half (succ (zero)))`, so a program can get stuck there
          help: add a rule for `(half (succ (zero)))`; if it has no result, step it to an error
    "#]],
    );
    planted(
        "functional",
        &[("(xor (tt) (ff)) --> (tt).", "")],
        expect![[r#"
        missing-case at `(xor (tt) (tt))`
          no rule steps `(xor (tt) (ff))`, so a program can get stuck there
          help: add a rule for `(xor (tt) (ff))`; if it has no result, step it to an error
    "#]],
    );
    planted(
        "vectors",
        &[(
            "(head E) : (unit) <== Gamma |- E : (vector (s N))",
            "(head E) : (unit) <== Gamma |- E : (vector N)",
        )],
        expect![[r#"
        missing-case at `(head (cons V1 V2))`
          no rule steps `(head (nil))`, so a program can get stuck there
          help: add a rule for `(head (nil))`; if it has no result, step it to an error
    "#]],
    );
}

#[test]
fn a_subtype_brings_its_canonical_forms() {
    planted(
        "channels",
        &[("T <: (top).", "T <: (top).\n(unitType) <: (refType T).")],
        expect![[r#"
        missing-case at `(unwrap (wrap V))`
          no rule steps `(unwrap (unit))`, so a program can get stuck there
          help: add a rule for `(unwrap (unit))`; if it has no result, step it to an error
    "#]],
    );
}

#[test]
fn missing_contexts() {
    planted(
        "frames",
        &[(" | v []", "")],
        expect![[r#"
        missing-context at `v`
          `t2` in `t1 t2` must be a value here, but no context evaluates it
          help: add a rule that steps this argument, or a context with its hole there
    "#]],
    );
    planted(
        "functional",
        &[("(app C e) | ", "")],
        expect![[r#"
        missing-context at `(abs T R)`
          argument 1 of `app` must be a value here, but no context evaluates it
          help: add `(app C e)` to `Context`
    "#]],
    );
    planted(
        "functional",
        &[("(app v C) | ", "")],
        expect![[r#"
        missing-context at `V`
          argument 2 of `app` must be a value here, but no context evaluates it
          help: add `(app v C)` to `Context`
    "#]],
    );
    planted(
        "functional",
        &[("(pair v C) | ", "")],
        expect![[r#"
        missing-context at `V2`
          argument 2 of `pair` must be a value here, but no context evaluates it
          help: add `(pair v C)` to `Context`
    "#]],
    );
    planted(
        "functional",
        &[("(raise C) | ", "")],
        expect![[r#"
        missing-context at `V`
          argument 1 of `raise` must be a value here, but no context evaluates it
          help: add `(raise C)` to `Context`
    "#]],
    );
    planted(
        "functional",
        &[("(let C e) | ", "")],
        expect![[r#"
        missing-context at `E`
          argument 1 of `let` must be a value here, but no context evaluates it
          help: add `(let C e)` to `Context`
    "#]],
    );
    planted(
        "boxes",
        &[(" | v + E", "")],
        expect![[r#"
        missing-context at `n2`
          `e2` in `e1 + e2` must be a value here, but no context evaluates it
          help: add `v + E` to `Context`
    "#]],
    );
    planted(
        "congruences",
        &[("(ap W M2) --> (ap W M2') <== M2 --> M2'.", "")],
        expect![[r#"
        missing-context at `W`
          argument 2 of `ap` must be a value here, but no context evaluates it
          help: add a rule that steps this argument, or a context with its hole there
    "#]],
    );
    harmless(
        "functional",
        &[("(app v C) | ", ""), ("(app (abs T R) V) --> R[V/x]", "(app (abs T R) E) --> R[E/x]")],
    );
}

#[test]
fn axioms_alone_need_no_contexts() {
    let contexts = "Context C ::= [] | (cons C e) | (cons v C) | (head C) | (zip C e) | (zip v C)";
    harmless("vectors", &[(contexts, "")]);
    planted(
        "vectors",
        &[(contexts, "Context C ::= []")],
        expect![[r#"
        missing-context at `V`
          argument 1 of `cons` must be a value here, but no context evaluates it
          help: add `(cons C e)` to `Context`
        missing-context at `V`
          argument 2 of `cons` must be a value here, but no context evaluates it
          help: add `(cons v C)` to `Context`
        missing-context at `(cons V1 V2)`
          argument 1 of `head` must be a value here, but no context evaluates it
          help: add `(head C)` to `Context`
        missing-context at `(nil)`
          argument 1 of `zip` must be a value here, but no context evaluates it
          help: add `(zip C e)` to `Context`
        missing-context at `(nil)`
          argument 2 of `zip` must be a value here, but no context evaluates it
          help: add `(zip v C)` to `Context`
    "#]],
    );
}

#[test]
fn contexts_that_wait_for_each_other() {
    planted(
        "functional",
        &[("(xor e C)", "(xor v C)")],
        expect![[r#"
        missing-context at `(tt)`
          argument 1 of `xor` must be a value here, but no context evaluates it
          help: add `(xor C e)` to `Context`
    "#]],
    );
}

#[test]
fn a_lazy_form_under_a_strict_pattern() {
    planted(
        "functional",
        &[("(pair C e) | (pair v C) | ", ""), ("(pair V1 V2) | (nil)", "(pair E1 E2) | (nil)")],
        expect![[r#"
        missing-context at `(pair V1 V2)`
          argument 1 of `pair` must be a value here, but no context evaluates it
          help: add `(pair C e)` to `Context`
    "#]],
    );
    harmless("functional", &[("(pair V1 V2) | (nil)", "(pair E1 E2) | (nil)")]);
}

#[test]
fn contexts_that_no_rule_uses() {
    planted(
        "bidirectional",
        &[("E[e] ⟶ E[e']", "e ⟶ e'")],
        expect![[r#"
        missing-context at `E e`
          no rule steps inside a `Context`, so these contexts evaluate nothing
          help: add a rule by which `E[e]` steps to `E[e']` if `e` steps to `e'`
    "#]],
    );
}

#[test]
fn subtyping_that_no_rule_uses() {
    planted(
        "channels",
        &[("Gamma | Sigma |- E : T2 <== Gamma | Sigma |- E : T1 /\\ T1 <: T2.", "")],
        expect![[r#"
        unused-subtyping at `T <: T`
          no typing rule uses subtyping, so the subtyping rules have no effect
          help: add a subsumption rule, or a subtyping premise to the rules that should accept a subtype
    "#]],
    );
}
