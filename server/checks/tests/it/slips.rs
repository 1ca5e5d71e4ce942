//! Slips: each is reported once, at the term that is wrong.

use expect_test::expect;

use crate::{harmless, planted};

#[test]
fn undeclared_constructors() {
    planted(
        "functional",
        &[("(and (ff) E) --> (ff)", "(and (ff) E) --> (false)")],
        expect![[r#"
        undeclared-constructor at `(false)`
          no production declares `false`
          help: add a production for it to `Expression`
    "#]],
    );
    planted(
        "functional",
        &[("(head (nil))", "(head (nill))")],
        expect![[r#"
        undeclared-constructor at `(nill)`
          no production declares `nill`
          help: did you mean `nil`?
    "#]],
    );
    planted(
        "functional",
        &[("(nil) : (list T)", "(nil) : (lsit T)")],
        expect![[r#"
        undeclared-constructor at `(lsit T)`
          no production declares `lsit`
          help: did you mean `list`?
    "#]],
    );
    planted(
        "functional",
        &[("(fst C)", "(fst C) | (snd C)")],
        expect![[r#"
        undeclared-constructor at `(snd C)`
          no production declares `snd`
          help: add a production for it to the grammar
    "#]],
    );
    planted(
        "processes",
        &[
            ("(tick) | (a) |", "(tick) |"),
            ("(unless P1 P2) --(a)--> P2' <== P1 -/-(a)--> /\\ P2 --(a)--> P2'.", ""),
        ],
        expect![[r#"
        undeclared-constructor at `(a)`
          no production of `Label` declares `a`
          help: add a production for it to `Label`
    "#]],
    );
    planted(
        "processes",
        &[("--(tick)-->", "--(tock)-->")],
        expect![[r#"
        undeclared-constructor at `(tock)`
          no production declares `tock`
          help: did you mean `tick`?
    "#]],
    );
}

#[test]
fn values_that_are_no_expressions() {
    planted(
        "functional",
        &[("(absT R)\nError", "(absT R) | (inl V)\nError")],
        expect![[r#"
        undeclared-constructor at `(inl V)`
          `Value` lists `inl`, but `Expression` does not declare it
          help: add a production for it to `Expression`
    "#]],
    );
    planted(
        "big-step",
        &[("(zero) | (succ V)", "(zero) | (succ V) | (unused)")],
        expect![[r#"
        undeclared-constructor at `(unused)`
          `Value` lists `unused`, but `Expression` does not declare it
          help: add a production for it to `Expression`
    "#]],
    );
    harmless(
        "functional",
        &[
            ("Expression E ::= x |", "Expression E ::= x | V |"),
            ("(absT R)\nError", "(absT R) | (inl V)\nError"),
        ],
    );
}

#[test]
fn wrong_counts() {
    planted(
        "functional",
        &[("(if (ff) E1 E2) -->", "(if (ff) E2) -->")],
        expect![[r#"
        argument-count at `(if (ff) E2)`
          `if` takes 3 arguments, but here it has 2
          help: `Expression` declares it as `(if E E E)`
          see `(if E E E)`: the production
    "#]],
    );
    planted(
        "functional",
        &[("(if C e e)", "(if C e)")],
        expect![[r#"
        argument-count at `(if C e)`
          `if` takes 3 arguments, but here it has 2
          help: `Expression` declares it as `(if E E E)`
          see `(if E E E)`: the production
    "#]],
    );
    planted(
        "functional",
        &[("(nil) : (list T)", "(nil) : (list)")],
        expect![[r#"
        argument-count at `(list)`
          `list` takes 1 argument, but here it has 0
          help: `Type` declares it as `(list T)`
          see `(list T)`: the production
    "#]],
    );
    planted(
        "processes",
        &[("Label Process)", "Label Process) | (idle Process)"), ("P1 -/-(a)-->", "(idle P1 P2)")],
        expect![[r#"
        argument-count at `(idle P1 P2)`
          `idle` takes 1 argument, but here it has 2
          help: `Relation` declares it as `(idle Process)`
    "#]],
    );
}

#[test]
fn wrong_sorts() {
    planted(
        "functional",
        &[("(and (ff) E) --> (ff)", "(and (ff) E) --> (bool)")],
        expect![[r#"
        argument-sort at `(bool)`
          `(bool)` is a `Type`, but an `Expression` is due here
          help: write an `Expression` in its place
    "#]],
    );
    planted(
        "functional",
        &[("(tt) : (bool)", "(tt) : (tt)")],
        expect![[r#"
        argument-sort at `(tt)`
          `(tt)` is an `Expression`, but a `Type` is due here
          help: write a `Type` in its place
    "#]],
    );
    planted(
        "functional",
        &[("(appT (absT R) T) --> R[T/X]", "(appT (absT R) V) --> R[V/X]")],
        expect![[r#"
        argument-sort at `V`
          `V` is a `Value`, but a `Type` is due here
          help: `Expression` declares `(appT E T)`
          see `(appT E T)`: the production
    "#]],
    );
    planted(
        "channels",
        &[("--> (at L) ; H2", "--> L ; H2")],
        expect![[r#"
        argument-sort at `L`
          `L` is a `Location`, but an `Expression` is due here
          help: did you mean `(at L)`?
    "#]],
    );
    planted(
        "functional",
        &[("(appT C e)", "(appT C e) | (appT v C)")],
        expect![[r#"
        argument-sort at `C`
          `C` is a `Context`, but a `Type` is due here
          help: `Expression` declares `(appT E T)`
          see `(appT E T)`: the production
    "#]],
    );
}

#[test]
fn binders_and_plain_terms() {
    planted(
        "functional",
        &[("(let E R) --> R[E/x]", "(let E R) --> R")],
        expect![[r#"
        argument-sort at `R`
          `R` stands for a binder, but here its variable is not bound
          help: substitute for the variable, as in `R[V/x]`, or extend `Gamma` with it
          see `R`: the earlier `R`
    "#]],
    );
    planted(
        "functional",
        &[("/\\ Gamma, x : T1 |- R : T2", "/\\ Gamma |- R : T2")],
        expect![[r#"
        argument-sort at `R`
          `R` stands for a binder, but here its variable is not bound
          help: substitute for the variable, as in `R[V/x]`, or extend `Gamma` with it
          see `R`: the earlier `R`
    "#]],
    );
    planted(
        "functional",
        &[("(and (tt) E) --> E", "(and (tt) E) --> (let E (tt))")],
        expect![[r#"
        argument-sort at `(tt)`
          `(tt)` has no binder, but a binder `(x)E` is due here
          help: `Expression` declares `(let E (x)E)`
          see `(let E (x)E)`: the production
    "#]],
    );
    planted(
        "functional",
        &[("(and (tt) E) --> E", "(and (tt) E) --> (let E (X)E)")],
        expect![[r#"
        argument-sort at `(X)E`
          `(X)E` binds a type variable, but a binder `(x)E` is due here
          help: `Expression` declares `(let E (x)E)`
          see `(let E (x)E)`: the production
    "#]],
    );
    planted(
        "functional",
        &[("(and (tt) E) --> E", "(and (tt) E) --> (fst (x)E)")],
        expect![[r#"
        argument-sort at `(x)E`
          `(x)E` binds a term variable, but an `Expression` is due here
          help: `Expression` declares `(fst E)`
          see `(fst E)`: the production
    "#]],
    );
}

#[test]
fn a_letter_is_only_a_hint() {
    harmless("functional", &[("(app (abs T R) V) --> R[V/x]", "(app (abs T E) V) --> E[V/x]")]);
    harmless("functional", &[("(app (abs T R) V) --> R[V/x]", "(app (abs T (x)E) V) --> E[V/x]")]);
    harmless("functional", &[("(if (tt) E1 E2) --> E1", "(if (tt) Then Else) --> Then")]);
}

#[test]
fn unbound_targets() {
    planted(
        "functional",
        &[("(try V E) --> V.", "(try V1 E2) --> E1 <== value V1.")],
        expect![[r#"
        unbound-metavariable at `E1`
          nothing binds `E1`, so this rule lets it be any term at all
          help: did you mean `V1`? If not, add a premise that computes `E1`
    "#]],
    );
    planted(
        "functional",
        &[("(try V E) --> V.", "(try V E) --> E1 <== value E1.")],
        expect![[r#"
        unbound-metavariable at `E1`
          nothing binds `E1`, so this rule lets it be any term at all
          help: did you mean `E`? If not, add a premise that computes `E1`
    "#]],
    );
    planted(
        "channels",
        &[("--> V ; H <== (lookup", "--> V ; H2 <== (lookup")],
        expect![[r#"
        unbound-metavariable at `H2`
          nothing binds `H2`, so this rule lets it be any term at all
          help: did you mean `H`? If not, add a premise that computes `H2`
    "#]],
    );
    planted(
        "processes",
        &[("/\\ P2 --(a)--> P2'", "/\\ P2' -/-(a)-->")],
        expect![[r#"
        unbound-metavariable at `P2'`
          nothing binds `P2'`, so this rule lets it be any term at all
          help: did you mean `P2`? If not, add a premise that computes `P2'`
    "#]],
    );
    planted(
        "arith",
        &[("else t3 ⟶ t3", "else t3 ⟶ t4")],
        expect![[r#"
        unbound-metavariable at `t4`
          nothing binds `t4`, so this rule lets it be any term at all
          help: did you mean `t2`? If not, add a premise that computes `t4`
    "#]],
    );
}

#[test]
fn self_steps() {
    planted(
        "functional",
        &[("(and (tt) E) --> E", "(and (tt) E) --> (and (tt) E)")],
        expect![[r#"
        self-step at `(and (tt) E) --> (and (tt) E)`
          `(and (tt) E)` steps to itself, so a program that reaches it can loop forever
          help: write the result of the step as the target, or remove the rule
    "#]],
    );
    planted(
        "arith",
        &[("pred t ⟶ pred t'", "pred t ⟶ pred t")],
        expect![[r#"
        self-step at `pred t ⟶ pred t`
          `pred t` steps to itself, so a program that reaches it can loop forever
          help: use the premise's result, `t'`, in the target
    "#]],
    );
    planted(
        "congruences",
        &[("(cond (no) M2 M3) --> M3.", "(cond (no) M2 M3) --> M3.\n(yes) --> (yes).")],
        expect![[r#"
        self-step at `(yes) --> (yes)`
          `(yes)` steps to itself, so a program that reaches it can loop forever
          help: write the result of the step as the target, or remove the rule
    "#]],
    );
    harmless("channels", &[("(unit) ; H2 <==", "(put (at L) V) ; H2 <==")]);
}

#[test]
fn duplicates() {
    planted(
        "functional",
        &[(
            "Gamma |- (nil)",
            "Gamma |- (pair E E2) : (times T T3) <== Gamma |- E2 : T3 /\\ Gamma |- E : T.\nGamma |- (nil)",
        )],
        expect![[r#"
        duplicate-rule at `Gamma |- (pair E E2) : (times T T3)`
          this rule says the same as an earlier one
          help: remove it or, if it was copied to cover another case, finish the change
          see `Gamma |- (pair E1 E2) : (times T1 T2)`: the earlier rule
    "#]],
    );
    planted(
        "arith",
        &[("---------------- E-PredZero", "t1 ⟶ t2\n--- E-Again\npred t1 ⟶ pred t2\n\n--- E-PredZero")],
        expect![[r#"
        duplicate-rule at `pred t1 ⟶ pred t2`
          this rule says the same as `E-Pred`
          help: remove it or, if it was copied to cover another case, finish the change
          see `pred t ⟶ pred t'`: the earlier rule
    "#]],
    );
    harmless(
        "functional",
        &[(
            "(if (tt) E1 E2) --> E1.",
            "(if (tt) E1 E2) --> E1.\n(if (tt) V E2) --> V.\n(if (tt) E1 E1) --> E1.",
        )],
    );
}

#[test]
fn lost_allocations() {
    planted(
        "channels",
        &[("(at L) ; H2 <== (fresh H1 V L) /\\ (update H1 L V H2)", "(at L) ; H1 <== (fresh H1 V L)")],
        expect![[r#"
        lost-allocation at `H1`
          this step returns the new location `L`, but does not add it to `H1`
          help: add a premise `(update H1 L V H1')`, and step to the store `H1'`
    "#]],
    );
    planted(
        "boxes",
        &[("H[p ↦ v]; E[p]", "H; E[p]")],
        expect![[r#"
        lost-allocation at `H`
          this step returns the new location `p`, but does not add it to `H`
          help: step to the store `H[p ↦ …]`
    "#]],
    );
    harmless(
        "channels",
        &[("(at L) ; H2 <== (fresh H1 V L) /\\ (update H1 L V H2)", "(unit) ; H1 <== (fresh H1 V L)")],
    );
}
