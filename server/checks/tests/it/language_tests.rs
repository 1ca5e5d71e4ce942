//! The four language tests, in both styles.

use expect_test::expect;

use crate::{harmless, planted};

#[test]
fn contexts_under_binders() {
    planted(
        "frames",
        &[("| v []", "| v [] | λx. []")],
        expect![[r#"
        evaluation-under-binder at `λx. []`
          the context `λx. []` evaluates under a binder, where it can get stuck on the variable
          help: remove this context, so that the body is evaluated only after substitution
    "#]],
    );
    planted(
        "functional",
        &[("(let C e)", "(let C e) | (let v (x)C)")],
        expect![[r#"
        evaluation-under-binder at `(let v (x)C)`
          the context `(let v (x)C)` evaluates under a binder, where it can get stuck on the variable
          help: remove this context, so that the body is evaluated only after substitution
    "#]],
    );
    planted(
        "functional",
        &[("(appT C e)", "(appT C e) | (absT (X)C)")],
        expect![[r#"
        evaluation-under-binder at `(absT (X)C)`
          the context `(absT (X)C)` evaluates under a binder, where it can get stuck on the variable
          help: remove this context, so that the body is evaluated only after substitution
    "#]],
    );
    planted(
        "functional",
        &[("(app v C)", "(app v C) | (app (abs T (x)C) e)")],
        expect![[r#"
        evaluation-under-binder at `(app (abs T (x)C) e)`
          the context `(app (abs T (x)C) e)` evaluates under a binder, where it can get stuck on the variable
          help: remove this context, so that the body is evaluated only after substitution
    "#]],
    );
    planted(
        "boxes",
        &[("[] | read E", "[] | λx:T. E | read E")],
        expect![[r#"
        evaluation-under-binder at `λx:T. E`
          the context `λx:T. E` evaluates under a binder, where it can get stuck on the variable
          help: remove this context, so that the body is evaluated only after substitution
    "#]],
    );
    harmless("functional", &[("(let C e)", "(let C (x)E)")]);
}

#[test]
fn rules_under_binders() {
    planted(
        "congruences",
        &[("(ap (lam R) W) -->", "(lam R) --> (lam R') <== R --> R'.\n(ap (lam R) W) -->")],
        expect![[r#"
        evaluation-under-binder at `(lam R)`
          this rule for `(lam R)` evaluates under a binder, where it can get stuck on the variable
          help: remove this rule, so that the body is evaluated only after substitution
    "#]],
    );
    planted(
        "bidirectional",
        &[("----------- Erase", "e ⟶ e'\n--- Body\nλx. e ⟶ λx. e'\n\n--- Erase")],
        expect![[r#"
        evaluation-under-binder at `λx. e`
          this rule for `λx. e` evaluates under a binder, where it can get stuck on the variable
          help: remove this rule, so that the body is evaluated only after substitution
    "#]],
    );
}

#[test]
fn errors_at_one_type() {
    planted(
        "functional",
        &[("(raise E) : T", "(raise E) : (list T)")],
        expect![[r#"
        error-type at `(list T)`
          the error `(raise E)` has only the type `(list T)`, but it can replace an expression of any type
          help: give it a type metavariable, such as `T`, that no premise mentions
    "#]],
    );
    planted(
        "boxes",
        &[("abort : T", "abort : Int")],
        expect![[r#"
        error-type at `Int`
          the error `abort` has only the type `Int`, but it can replace an expression of any type
          help: give it a type metavariable, such as `T`, that no premise mentions
    "#]],
    );
    planted(
        "channels",
        &[("(bot) <: T.", "")],
        expect![[r#"
        error-type at `(bot)`
          the error `(fail)` has only the type `(bot)`, but it can replace an expression of any type
          help: give it a type metavariable, such as `T`, that no premise mentions
    "#]],
    );
    harmless(
        "functional",
        &[("Gamma |- (raise E) : T", "Gamma |- (raise (zero)) : (nat).\nGamma |- (raise E) : T")],
    );
}

#[test]
fn errors_typed_by_a_premise() {
    planted(
        "functional",
        &[("(raise E) : T <== Gamma |- E : (nat)", "(raise E) : T <== Gamma |- E : (list T)")],
        expect![[r#"
        error-type at `T`
          the error `(raise E)` takes its type from a premise, but it can replace an expression of any type
          help: give it a type metavariable other than `T`, that no premise mentions
    "#]],
    );
    harmless("functional", &[("(raise E) : T <== Gamma |- E : (nat)", "(raise E) : T <== Gamma |- E : T1")]);
}

#[test]
fn references_vary_only_as_their_use_allows() {
    planted(
        "channels",
        &[("T1 <: T2 /\\ T2 <: T1", "T1 <: T2")],
        expect![[r#"
        reference-variance at `(cell T1) <: (cell T2)`
          this rule lets `cell` be covariant, but `put` writes the store through it
          help: add the premise `T2 <: T1`, or require the same type on both sides
          see `(put (at L) V)`: `put` writes the store here
    "#]],
    );
    planted(
        "channels",
        &[("T1 <: T2 /\\ T2 <: T1", "T2 <: T1")],
        expect![[r#"
        reference-variance at `(cell T1) <: (cell T2)`
          this rule lets `cell` be contravariant, but `get` reads the store through it
          help: add the premise `T1 <: T2`, or require the same type on both sides
          see `(get (at L))`: `get` reads the store here
    "#]],
    );
    planted(
        "channels",
        &[("(sink T2) <== T2 <: T1", "(sink T2) <== T1 <: T2")],
        expect![[r#"
        reference-variance at `(sink T1) <: (sink T2)`
          this rule lets `sink` be covariant, but `put` writes the store through it
          help: add the premise `T2 <: T1`, or require the same type on both sides
          see `(put (at L) V)`: `put` writes the store here
    "#]],
    );
    planted(
        "channels",
        &[("(source T1) <: (source T2) <== T1 <: T2", "(source T1) <: (source T2)")],
        expect![[r#"
        reference-variance at `(source T1) <: (source T2)`
          this rule lets `source` be contravariant, but `get` reads the store through it
          help: add the premise `T1 <: T2`, or require the same type on both sides
          see `(get (at L))`: `get` reads the store here
    "#]],
    );
    harmless("channels", &[("T1 <: T2 /\\ T2 <: T1", "(same T2 T1)")]);
}

#[test]
fn references_are_found_in_any_layout_of_the_state() {
    planted(
        "natural",
        &[("T2 <: T1\n", "")],
        expect![[r#"
        reference-variance at `Ref T1 <: Ref T2`
          this rule lets `Ref T` be covariant, but `t1 := t2` writes the store through it
          help: add the premise `T2 <: T1`, or require the same type on both sides
          see `t1 := t2`: `t1 := t2` writes the store here
    "#]],
    );
    planted(
        "natural",
        &[("T1 <: T2\nT2 <: T1", "T2 <: T1")],
        expect![[r#"
        reference-variance at `Ref T1 <: Ref T2`
          this rule lets `Ref T` be contravariant, but `!t` reads the store through it
          help: add the premise `T1 <: T2`, or require the same type on both sides
          see `!t`: `!t` reads the store here
    "#]],
    );
    planted(
        "boxes",
        &[("T2 <: T1\n", "")],
        expect![[r#"
        reference-variance at `Box T1 <: Box T2`
          this rule lets `Box T` be covariant, but `e1 ← e2` writes the store through it
          help: add the premise `T2 <: T1`, or require the same type on both sides
          see `p ← v`: `e1 ← e2` writes the store here
    "#]],
    );
    planted(
        "configurations",
        &[("---------------- S-Cell\nCell T <: Cell T", "T1 <: T2\n--- S-Cell\nCell T1 <: Cell T2")],
        expect![[r#"
        reference-variance at `Cell T1 <: Cell T2`
          this rule lets `Cell T` be covariant, but `set v1 v2` writes the store through it
          help: add the premise `T2 <: T1`, or require the same type on both sides
          see `set a v`: `set v1 v2` writes the store here
    "#]],
    );
}

#[test]
fn types_that_bind_expressions() {
    planted(
        "functional",
        &[("(all (X)T)", "(all (X)T) | (pi T (x)T)")],
        expect![[r#"
        dependent-type at `(pi T (x)T)`
          the type `(pi T (x)T)` binds a variable of expressions
          help: bind a type variable instead; if types are meant to depend on terms, write `// allow(dependent-type)`
    "#]],
    );
    planted(
        "bidirectional",
        &[(
            "  | T1 → T2        @arrow @right",
            "  | T1 → T2 @arrow @right\n  | Πx:T1. T2 @pi @bind(x in T2)",
        )],
        expect![[r#"
        dependent-type at `Πx:T1. T2`
          the type `Πx:T1. T2` binds a variable of expressions
          help: bind a type variable instead; if types are meant to depend on terms, write `// allow(dependent-type)`
    "#]],
    );
    harmless("functional", &[("(all (X)T)", "(all (X)T) | (mu (X)T)")]);
}
