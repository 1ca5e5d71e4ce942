//! Slips in the grammar lines and premises of a classic file.

use expect_test::expect;

use crate::{harmless, planted};

#[test]
fn a_context_has_one_hole() {
    planted(
        "functional",
        &[("(app v C)", "(app v C) | (app v e) | (cons C C)")],
        expect![[r#"
        context-holes at `(app v e)`
          the context `(app v e)` has no hole, but needs exactly one
          help: write the context's metavariable at the argument that is to be evaluated
        context-holes at `(cons C C)`
          the context `(cons C C)` has 2 holes, but needs exactly one
          help: write one production for each, with `v` or `e` at the other arguments
    "#]],
    );
}

#[test]
fn a_hole_may_lie_in_another_category_or_beside_a_continuation() {
    let lines = "Frames F ::= (first C E)\nExpression E ::= (call F) | (throw C E)\n\
                 Context C ::= (call F) | (throw C C)\nError ::=";
    let loaded = crate::edited(&crate::sound("functional"), &[("Error ::=", lines)]);
    assert!(!crate::render(&loaded).contains("context-holes"));
}

#[test]
fn a_production_or_a_metavariable_is_declared_twice() {
    planted(
        "functional",
        &[("Error ::=", "Value ::= (tt)\nError ::=")],
        expect![[r#"
        duplicate-production at `(tt)`
          `Value` already has `(tt)`
          help: remove it or, if it was copied to cover another case, finish the change
          see `(tt)`: the earlier production
    "#]],
    );
    planted(
        "functional",
        &[("Error ::=", "Tag T ::=\nError ::=")],
        expect![[r#"
        shared-metavariable at `Tag T ::=`
          `T` already stands for `Type`, and so never for `Tag`
          help: give `Tag` a metavariable of its own
          see `Type T ::= (arrow T T) | (nat) | (bool) | (times T T) | (list T) | (all (X)T)`: `T` is declared here
    "#]],
    );
}

#[test]
fn a_substitution_is_written_backwards() {
    planted(
        "functional",
        &[("R[V/x]", "R[x/V]")],
        expect![[r#"
        argument-sort at `R[x/V]`
          this replaces `V` by `x`, but only a variable can be replaced
          help: the new term goes first, as in `R[V/x]`
    "#]],
    );
    harmless("functional", &[("R[V/x]", "R[V/X]")]);
}

#[test]
fn a_premise_needs_a_predicate_that_can_hold() {
    let with = |premise: &str, rest: &str| format!("(try V E) --> V <== {premise}.\n{rest}");
    let rule = "(try V E) --> V.";
    planted(
        "functional",
        &[(rule, &with("(smal V)", "(small (zero))."))],
        expect![[r#"
        undefined-predicate at `(smal V)`
          no rule concludes `smal`, so this premise never holds
          help: did you mean `small`?
    "#]],
    );
    planted(
        "functional",
        &[(rule, &with("(lookup V E)", ""))],
        expect![[r#"
        argument-count at `(lookup V E)`
          `lookup` takes 3 arguments, but here it has 2
          help: write it as `(lookup H L V)`
    "#]],
    );
    harmless("functional", &[(rule, &with("(small V)", "(small (zero))."))]);
    harmless("functional", &[(rule, &with("(small V)", ""))]);
    harmless("functional", &[(rule, &with("(flesh V)", "Relation ::= (flesh Expression)"))]);
    harmless("functional", &[(rule, &with("(lookup V E)", "(lookup E1 E2)."))]);
}

#[test]
fn a_premise_types_what_its_conclusion_lacks() {
    planted(
        "functional",
        &[("T1 <== Gamma |- E : (times", "T1 <== Gamma |- E1 : (times")],
        expect![[r#"
        single-use at `E1`
          `E1` is used only once, so this premise types no part of `(fst E)`
          help: did you mean `E`?
    "#]],
    );
}

#[test]
fn a_production_lacks_the_binder_that_a_rule_substitutes_for() {
    planted(
        "functional",
        &[("(let E (x)E)", "(let E E)")],
        expect![[r#"
        argument-sort at `R[E/x]`
          this replaces `x` in `R`, but `(let E E)` binds no variable there
          help: write that argument of the production as `(x)E`
          see `(let E E)`: the production
    "#]],
    );
    harmless("functional", &[("(let E R) --> R[E/x]", "(let E (x)E2) --> E2[E/x]")]);
}

#[test]
fn a_plural_loses_a_category_its_role() {
    planted(
        "functional",
        &[("Type T ::=", "Types T ::=")],
        expect![[r#"
        misnamed-category at `Types T ::= (arrow T T) | (nat) | (bool) | (times T T) | (list T) | (all (X)T)`
          categories get their roles by name, so `Types` is not taken for `Type`
          help: rename it to `Type`
    "#]],
    );
    harmless("functional", &[("Error ::=", "Types Ts ::=\nError ::=")]);
}
