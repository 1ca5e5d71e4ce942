//! Sorts, scopes, modes, single uses and negation, in declared notation.

use std::fs;
use std::path::PathBuf;

use expect_test::{Expect, expect};

use crate::{edited, findings, render, root};

fn path(name: &str) -> PathBuf {
    let folders = ["examples", "test-data/paper"].map(|folder| root().join(folder).join(name));
    folders.into_iter().map(|path| path.with_extension("lan")).find(|path| path.exists()).unwrap()
}

/// The whole report on a file with one text replaced.
#[track_caller]
fn worded(name: &str, old: &str, new: &str, expected: Expect) {
    expected.assert_eq(&render(&edited(&path(name), &[(old, new)])));
}

/// The findings with this code, as the texts that they mark.
#[track_caller]
fn marks(name: &str, old: &str, new: &str, code: &str, expected: &[&str]) {
    let loaded = edited(&path(name), &[(old, new)]);
    assert!(!loaded.language.incomplete, "the edit must leave the file readable");
    let found = findings(&loaded);
    let marked = found.iter().filter(|fault| fault.code.name == code).map(|fault| loaded.text(fault.at));
    assert_eq!(marked.collect::<Vec<_>>(), expected, "{}", render(&loaded));
}

#[test]
fn rules_as_papers_write_them_raise_no_alarm() {
    for folder in ["examples", "test-data/paper"] {
        for entry in fs::read_dir(root().join(folder)).unwrap() {
            let path = entry.unwrap().path();
            if path.extension().is_some_and(|extension| extension == "lan") {
                let loaded = edited(&path, &[]);
                let mut faults = loaded.faults.iter().cloned().chain(findings(&loaded));
                let is_allowed = |code: &str| loaded.files[0].text.contains(&format!("// allow({code})"));
                assert!(faults.all(|fault| is_allowed(fault.code.name)), "{path:?}\n{}", render(&loaded));
            }
        }
    }
}

#[test]
fn a_body_without_its_substitution_escapes() {
    worded(
        "stlc",
        "v ⟶ e[v/x]",
        "v ⟶ e",
        expect![[r#"
            escaping-variable at `e`
              `x` escapes its binder: `e` may mention it
              help: substitute for `x`, bind it again, or add the premise `x ∉ fv(e)`
              see `x`: it is bound here
        "#]],
    );
}

#[test]
fn a_body_under_another_binder_escapes() {
    marks("system-f", "Γ ⊢ ΛX. e : ∀X. T", "Γ ⊢ ΛX. e : ∀X1. T", "escaping-variable", &["T"]);
    marks("system-f", "Γ ⊢ e [T2] : T1[T2/X]", "Γ ⊢ e [T2] : T1", "escaping-variable", &["T1"]);
}

#[test]
fn a_body_judged_in_the_outer_environment_escapes() {
    worded(
        "stlc",
        "Γ, x:T1 ⊢ e : T2",
        "Γ ⊢ e : T2",
        expect![[r#"
            escaping-variable at `e`
              `x` escapes its binder: `e` may mention it, and `Γ` lacks it
              help: extend `Γ` with `x`
              see `x`: it is bound here
        "#]],
    );
}

#[test]
fn a_missing_side_condition_lets_a_name_escape() {
    marks("existentials", "X ∉ fv(T2)\n", "", "escaping-variable", &["T2"]);
    marks("ccs", "a ∉ fv(α)\n", "", "escaping-variable", &["α"]);
}

#[test]
fn one_of_several_bound_names_escapes() {
    marks("mini-ml", "e[(fix f. λx. e)/f][v/x]", "e[v/x]", "escaping-variable", &["e"]);
    marks("class-tables", "e[u1/x1, ..., un/xn][", "e[", "escaping-variable", &["e"]);
}

#[test]
fn a_misspelt_input_is_unsupplied() {
    worded(
        "stlc",
        "Γ ⊢ e2 : T1",
        "Γ ⊢ e3 : T1",
        expect![[r#"
            unsupplied-input at `e3`
              nothing supplies `e3`
              help: did you mean `e2`?
        "#]],
    );
    marks("stlc", "Γ ⊢ e2 : T1", "Γ' ⊢ e2 : T1", "unsupplied-input", &["Γ'"]);
    marks("while", "⟨c2, σ1⟩ ⇓ σ2", "⟨c2, σ3⟩ ⇓ σ2", "unsupplied-input", &["σ3"]);
    marks("mini-ml", "n = n1 + n2", "n = n1 + n3", "unsupplied-input", &["n3"]);
}

#[test]
fn a_call_in_an_input_supplies_nothing() {
    let language = "language L\nTerm e ::= zero @zero | succ e @succ\njudgment e ⟶ e' @step @out(e')\n\
        function two : Term -> Term\n  two(e) = succ (succ e)\n\n";
    let found = |rule: &str| {
        let loaded = crate::load("a.lan".as_ref(), &format!("{language}{rule}"));
        let faults = crate::findings(&loaded).into_iter().filter(|it| it.message.contains("backwards"));
        faults.map(|it| format!("{} at {}", it.code.name, loaded.text(it.at))).collect::<Vec<_>>()
    };
    assert_eq!(found("e ⟶ e2\n--- In\ntwo(e) ⟶ two(e2)"), ["unsupplied-input at e"]);
    assert_eq!(found("--- Out\ntwo(e) ⟶ e"), ["unbound-output at e"]);
    assert_eq!(found("e = zero\n--- Known\ntwo(e) ⟶ e"), [""; 0]);
}

#[test]
fn premises_may_come_in_any_order() {
    let (first, second) = ("⟨c1, σ⟩ ⇓ σ1\n", "⟨c2, σ1⟩ ⇓ σ2\n");
    worded("while", &format!("{first}{second}"), &format!("{second}{first}"), expect![""]);
}

#[test]
fn premises_that_wait_on_each_other_are_unsupplied() {
    marks("while", "⟨c1, σ⟩ ⇓ σ1\n", "⟨c1, σ2⟩ ⇓ σ1\n", "unsupplied-input", &["σ2"]);
}

#[test]
fn an_output_must_be_determined() {
    worded(
        "while",
        "⟨skip, σ⟩ ⇓ σ",
        "⟨skip, σ⟩ ⇓ σ'",
        expect![[r#"
            unbound-output at `σ'`
              nothing determines `σ'`
              help: did you mean `σ`?
        "#]],
    );
    marks("stlc", "Γ ⊢ true : Bool\n", "Γ ⊢ true : T2\n", "unbound-output", &["T2"]);
    marks("arithmetic", "free(x) = {x}", "free(x) = {y}", "unbound-output", &["y"]);
}

#[test]
fn a_result_that_nothing_reads_is_reported() {
    worded(
        "stlc",
        "Γ ⊢ e3 : T\n",
        "Γ ⊢ e3 : T'\n",
        expect![[r#"
            unused-result at `T'`
              this premise's result, `T'`, is never used
              help: use it, or write `_` if any `Type` will do
        "#]],
    );
    marks("ccs", "P | Q —α→ P' | Q\n", "P | Q —α→ P | Q\n", "unused-result", &["P'"]);
    worded("stlc", "Γ ⊢ e3 : T\n", "Γ ⊢ e3 : _\n", expect![""]);
}

#[test]
fn a_subterm_that_is_never_typed_is_reported() {
    worded(
        "stlc",
        "Γ ⊢ e3 : T\n",
        "Γ ⊢ e2 : T\n",
        expect![[r#"
            single-use at `e3`
              `e3` is used only once, so this rule does not check it
              help: mention it in a premise, or write `_` if anything may stand here
        "#]],
    );
}

#[test]
fn a_broken_chain_of_premises_is_reported() {
    marks("records", "S <: U\nU <: T", "S <: U\nU' <: T", "single-use", &["U", "U'"]);
}

#[test]
fn a_substitution_of_the_wrong_kind_is_idle() {
    marks(
        "system-f",
        "Γ ⊢ λx:T1. e : T1 → T2",
        "Γ ⊢ λx:T1. e : T1 → T2[e/x]",
        "idle-substitution",
        &["T2[e/x]"],
    );
}

#[test]
fn negation_must_be_about_something_smaller() {
    let rule = "Q —α→ Q'\n------------ ChoiceRight";
    let with = |premise: &str| format!("{premise}\n{rule}");
    marks("ccs", rule, &with("not P + Q —τ→ _"), "recursive-negation", &["P + Q —τ→ _"]);
    marks("ccs", rule, &with("not P | Q ⟶ _"), "unfounded-negation", &["P | Q ⟶ _"]);

    let context = "e ⟶ e'\n------------ E-Context";
    worded(
        "stlc",
        context,
        &format!("not e1 ⟶ _\ne2 ⟶ e2'\n--- Right\ne1 e2 ⟶ e1 e2'\n\n{context}"),
        expect![""],
    );
}

const OPERATORS: &str = "language Operators
Expression e ::= n @num | e1 + e2 @plus @left | e1 & e2 @both @left | if e1 then e2 else e3
Number n ::= int
Value v ::= n
judgment e ⟶ e' @step @out(e')

n = n1 + n2\n--- Plus\nn1 + n2 ⟶ n\n
e1 ⟶ e1'\n--- Left\ne1 + e2 ⟶ e1' + e2\n
e2 ⟶ e2'\n--- Right\nv + e2 ⟶ v + e2'\n
--- Join\nv1 & v2 ⟶ v1\n
e1 ⟶ e1'\n--- Either\ne1 & e2 ⟶ e1' & e2\n
e2 ⟶ e2'\n--- Or\ne1 & e2 ⟶ e1 & e2'\n
e1 ⟶ n\ne2 ⟶ e\ne3 ⟶ e\n--- If\nif e1 then e2 else e3 ⟶ n + e
";

/// The messages with this code, for [`OPERATORS`] with one text replaced.
fn operators(old: &str, new: &str, code: &str) -> Vec<String> {
    let loaded = lower::load_text(&OPERATORS.replace(old, new));
    assert_eq!(loaded.faults, []);
    let found = findings(&loaded).into_iter().filter(|fault| fault.code.name == code);
    found.map(|fault| format!("{}: {}", loaded.text(fault.at), fault.message)).collect()
}

#[test]
fn steps_overlap_only_at_an_operator_that_computes_with_both_operands() {
    assert_eq!(operators("Right", "Right", "overlapping-steps"), [""; 0]);
    assert_eq!(
        operators("v + e2 ⟶ v + e2'", "e1 + e2 ⟶ e1 + e2'", "overlapping-steps"),
        [
            "e1: this steps `e2` in `e1 + e2` whether or not `e1` is a value, so reduction is not deterministic"
        ]
    );
}

#[test]
fn an_operand_that_is_named_twice_is_blamed_for_the_one_that_is_missing() {
    assert_eq!(
        operators("then e2 else e3 ⟶", "then e1 else e3 ⟶", "unsupplied-input"),
        ["e1: nothing supplies `e2`, and `e1` stands here twice"]
    );
}
