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
    assert_eq!(loaded.faults, [], "the edit must leave the file readable");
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
        unsupported at `Γ(x) = T
        --------- T-Var
        Γ ⊢ x : T`
          this item is not supported yet
        unsupported at `Γ, x:T1 ⊢ e : T2
        ---------------------- T-Abs
        Γ ⊢ λx:T1. e : T1 → T2`
          this item is not supported yet
        unsupported at `Γ ⊢ e1 : T1 → T2
        Γ ⊢ e2 : T1
        ---------------- T-App
        Γ ⊢ e1 e2 : T2`
          this item is not supported yet
        unsupported at `--------------- T-True
        Γ ⊢ true : Bool`
          this item is not supported yet
        unsupported at `---------------- T-False
        Γ ⊢ false : Bool`
          this item is not supported yet
        unsupported at `Γ ⊢ e1 : Bool
        Γ ⊢ e2 : T
        Γ ⊢ e3 : T
        ----------------------------- T-If
        Γ ⊢ if e1 then e2 else e3 : T`
          this item is not supported yet
        unsupported at `-------------------- E-Beta
        (λx:T. e) v ⟶ e`
          this item is not supported yet
        unsupported at `---------------------------- E-IfTrue
        if true then e1 else e2 ⟶ e1`
          this item is not supported yet
        unsupported at `----------------------------- E-IfFalse
        if false then e1 else e2 ⟶ e2`
          this item is not supported yet
        unsupported at `e ⟶ e'
        ------------ E-Context
        E[e] ⟶ E[e']`
          this item is not supported yet
        unsupported at `test negate_has_one_type: only ∅ ⊢ negate : Bool → Bool`
          this item is not supported yet
        unsupported at `test twice_is_higher_order: ∅ ⊢ twice : (Bool → Bool) → Bool → Bool`
          this item is not supported yet
        unsupported at `test inner_binder_wins: ∅ ⊢ λx:Bool → Bool. λx:Bool. x : (Bool → Bool) → Bool → Bool`
          this item is not supported yet
        unsupported at `test branches_must_agree: not ∅ ⊢ if true then false else negate : _`
          this item is not supported yet
        unsupported at `test no_self_application: not ∅ ⊢ λx:_. x x : _`
          this item is not supported yet
        unsupported at `test double_negation: twice negate true ⟶* true`
          this item is not supported yet
        unsupported at `test argument_goes_first: only negate (if true then false else true) ⟶ negate false`
          this item is not supported yet
        unsupported at `test boolean_is_no_function: stuck true false`
          this item is not supported yet
        unsupported at `property deterministic:
          e ⟶ e1
          e ⟶ e2
          -------
          e1 = e2`
          this item is not supported yet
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
        unsupported at `Γ(x) = T
        --------- T-Var
        Γ ⊢ x : T`
          this item is not supported yet
        unsupported at `Γ ⊢ e : T2
        ---------------------- T-Abs
        Γ ⊢ λx:T1. e : T1 → T2`
          this item is not supported yet
        unsupported at `Γ ⊢ e1 : T1 → T2
        Γ ⊢ e2 : T1
        ---------------- T-App
        Γ ⊢ e1 e2 : T2`
          this item is not supported yet
        unsupported at `--------------- T-True
        Γ ⊢ true : Bool`
          this item is not supported yet
        unsupported at `---------------- T-False
        Γ ⊢ false : Bool`
          this item is not supported yet
        unsupported at `Γ ⊢ e1 : Bool
        Γ ⊢ e2 : T
        Γ ⊢ e3 : T
        ----------------------------- T-If
        Γ ⊢ if e1 then e2 else e3 : T`
          this item is not supported yet
        unsupported at `-------------------- E-Beta
        (λx:T. e) v ⟶ e[v/x]`
          this item is not supported yet
        unsupported at `---------------------------- E-IfTrue
        if true then e1 else e2 ⟶ e1`
          this item is not supported yet
        unsupported at `----------------------------- E-IfFalse
        if false then e1 else e2 ⟶ e2`
          this item is not supported yet
        unsupported at `e ⟶ e'
        ------------ E-Context
        E[e] ⟶ E[e']`
          this item is not supported yet
        unsupported at `test negate_has_one_type: only ∅ ⊢ negate : Bool → Bool`
          this item is not supported yet
        unsupported at `test twice_is_higher_order: ∅ ⊢ twice : (Bool → Bool) → Bool → Bool`
          this item is not supported yet
        unsupported at `test inner_binder_wins: ∅ ⊢ λx:Bool → Bool. λx:Bool. x : (Bool → Bool) → Bool → Bool`
          this item is not supported yet
        unsupported at `test branches_must_agree: not ∅ ⊢ if true then false else negate : _`
          this item is not supported yet
        unsupported at `test no_self_application: not ∅ ⊢ λx:_. x x : _`
          this item is not supported yet
        unsupported at `test double_negation: twice negate true ⟶* true`
          this item is not supported yet
        unsupported at `test argument_goes_first: only negate (if true then false else true) ⟶ negate false`
          this item is not supported yet
        unsupported at `test boolean_is_no_function: stuck true false`
          this item is not supported yet
        unsupported at `property deterministic:
          e ⟶ e1
          e ⟶ e2
          -------
          e1 = e2`
          this item is not supported yet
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
    marks("featherweight-java", "e[u1/x1, ..., un/xn][", "e[", "escaping-variable", &["e"]);
}

#[test]
fn a_misspelt_input_is_unsupplied() {
    worded(
        "stlc",
        "Γ ⊢ e2 : T1",
        "Γ ⊢ e3 : T1",
        expect![[r#"
        unsupported at `Γ(x) = T
        --------- T-Var
        Γ ⊢ x : T`
          this item is not supported yet
        unsupported at `Γ, x:T1 ⊢ e : T2
        ---------------------- T-Abs
        Γ ⊢ λx:T1. e : T1 → T2`
          this item is not supported yet
        unsupported at `Γ ⊢ e1 : T1 → T2
        Γ ⊢ e3 : T1
        ---------------- T-App
        Γ ⊢ e1 e2 : T2`
          this item is not supported yet
        unsupported at `--------------- T-True
        Γ ⊢ true : Bool`
          this item is not supported yet
        unsupported at `---------------- T-False
        Γ ⊢ false : Bool`
          this item is not supported yet
        unsupported at `Γ ⊢ e1 : Bool
        Γ ⊢ e2 : T
        Γ ⊢ e3 : T
        ----------------------------- T-If
        Γ ⊢ if e1 then e2 else e3 : T`
          this item is not supported yet
        unsupported at `-------------------- E-Beta
        (λx:T. e) v ⟶ e[v/x]`
          this item is not supported yet
        unsupported at `---------------------------- E-IfTrue
        if true then e1 else e2 ⟶ e1`
          this item is not supported yet
        unsupported at `----------------------------- E-IfFalse
        if false then e1 else e2 ⟶ e2`
          this item is not supported yet
        unsupported at `e ⟶ e'
        ------------ E-Context
        E[e] ⟶ E[e']`
          this item is not supported yet
        unsupported at `test negate_has_one_type: only ∅ ⊢ negate : Bool → Bool`
          this item is not supported yet
        unsupported at `test twice_is_higher_order: ∅ ⊢ twice : (Bool → Bool) → Bool → Bool`
          this item is not supported yet
        unsupported at `test inner_binder_wins: ∅ ⊢ λx:Bool → Bool. λx:Bool. x : (Bool → Bool) → Bool → Bool`
          this item is not supported yet
        unsupported at `test branches_must_agree: not ∅ ⊢ if true then false else negate : _`
          this item is not supported yet
        unsupported at `test no_self_application: not ∅ ⊢ λx:_. x x : _`
          this item is not supported yet
        unsupported at `test double_negation: twice negate true ⟶* true`
          this item is not supported yet
        unsupported at `test argument_goes_first: only negate (if true then false else true) ⟶ negate false`
          this item is not supported yet
        unsupported at `test boolean_is_no_function: stuck true false`
          this item is not supported yet
        unsupported at `property deterministic:
          e ⟶ e1
          e ⟶ e2
          -------
          e1 = e2`
          this item is not supported yet
    "#]],
    );
    marks("stlc", "Γ ⊢ e2 : T1", "Γ' ⊢ e2 : T1", "unsupplied-input", &["Γ'"]);
    marks("while", "⟨c2, σ1⟩ ⇓ σ2", "⟨c2, σ3⟩ ⇓ σ2", "unsupplied-input", &["σ3"]);
    marks("mini-ml", "n = n1 + n2", "n = n1 + n3", "unsupplied-input", &["n3"]);
}

#[test]
fn premises_may_come_in_any_order() {
    let (first, second) = ("⟨c1, σ⟩ ⇓ σ1\n", "⟨c2, σ1⟩ ⇓ σ2\n");
    worded(
        "while",
        &format!("{first}{second}"),
        &format!("{second}{first}"),
        expect![[r#"
        unsupported at `---------- A-Number
        ⟨n, σ⟩ ⇓ n`
          this item is not supported yet
        unsupported at `σ(x) = n
        ---------- A-Variable
        ⟨x, σ⟩ ⇓ n`
          this item is not supported yet
        unsupported at `⟨a1, σ⟩ ⇓ n1
        ⟨a2, σ⟩ ⇓ n2
        ---------------------- A-Times
        ⟨a1 * a2, σ⟩ ⇓ n1 * n2`
          this item is not supported yet
        unsupported at `⟨a1, σ⟩ ⇓ n1
        ⟨a2, σ⟩ ⇓ n2
        ---------------------- A-Plus
        ⟨a1 + a2, σ⟩ ⇓ n1 + n2`
          this item is not supported yet
        unsupported at `⟨a1, σ⟩ ⇓ n1
        ⟨a2, σ⟩ ⇓ n2
        ---------------------- A-Minus
        ⟨a1 - a2, σ⟩ ⇓ n1 - n2`
          this item is not supported yet
        unsupported at `⟨a1, σ⟩ ⇓ n1
        ⟨a2, σ⟩ ⇓ n2
        n1 ≤ n2
        ------------------- B-AtMost
        ⟨a1 ≤ a2, σ⟩ ⇓ true`
          this item is not supported yet
        unsupported at `⟨a1, σ⟩ ⇓ n1
        ⟨a2, σ⟩ ⇓ n2
        n1 > n2
        -------------------- B-Greater
        ⟨a1 ≤ a2, σ⟩ ⇓ false`
          this item is not supported yet
        unsupported at `⟨b, σ⟩ ⇓ false
        -------------- B-NotFalse
        ⟨¬b, σ⟩ ⇓ true`
          this item is not supported yet
        unsupported at `⟨b, σ⟩ ⇓ true
        --------------- B-NotTrue
        ⟨¬b, σ⟩ ⇓ false`
          this item is not supported yet
        unsupported at `⟨b1, σ⟩ ⇓ false
        ---------------------- B-AndFalse
        ⟨b1 and b2, σ⟩ ⇓ false`
          this item is not supported yet
        unsupported at `⟨b1, σ⟩ ⇓ true
        ⟨b2, σ⟩ ⇓ t
        ------------------ B-AndTrue
        ⟨b1 and b2, σ⟩ ⇓ t`
          this item is not supported yet
        unsupported at `------------- Skip
        ⟨skip, σ⟩ ⇓ σ`
          this item is not supported yet
        unsupported at `⟨a, σ⟩ ⇓ n
        ---------------------- Assign
        ⟨x := a, σ⟩ ⇓ σ[x ↦ n]`
          this item is not supported yet
        unsupported at `⟨c2, σ1⟩ ⇓ σ2
        ⟨c1, σ⟩ ⇓ σ1
        ---------------- Seq
        ⟨c1; c2, σ⟩ ⇓ σ2`
          this item is not supported yet
        unsupported at `⟨b, σ⟩ ⇓ true
        ⟨c1, σ⟩ ⇓ σ'
        ---------------------------------- IfTrue
        ⟨if b then c1 else c2 end, σ⟩ ⇓ σ'`
          this item is not supported yet
        unsupported at `⟨b, σ⟩ ⇓ false
        ⟨c2, σ⟩ ⇓ σ'
        ---------------------------------- IfFalse
        ⟨if b then c1 else c2 end, σ⟩ ⇓ σ'`
          this item is not supported yet
        unsupported at `⟨b, σ⟩ ⇓ false
        ------------------------- WhileFalse
        ⟨while b do c end, σ⟩ ⇓ σ`
          this item is not supported yet
        unsupported at `⟨b, σ⟩ ⇓ true
        ⟨c, σ⟩ ⇓ σ1
        ⟨while b do c end, σ1⟩ ⇓ σ2
        --------------------------- WhileTrue
        ⟨while b do c end, σ⟩ ⇓ σ2`
          this item is not supported yet
        unsupported at `test precedence: ⟨1 + 2 * k, {k ↦ 3}⟩ ⇓ 7`
          this item is not supported yet
        unsupported at `test factorial_of_five: only ⟨factorial, {k ↦ 5}⟩ ⇓ {k ↦ 0, result ↦ 120}`
          this item is not supported yet
        unsupported at `test greatest_common_divisor: ⟨euclid, {p ↦ 84, q ↦ 36}⟩ ⇓ {p ↦ 12, q ↦ 12}`
          this item is not supported yet
        unsupported at `test and_is_lazy: ⟨1 ≤ 0 and unset ≤ 0, ∅⟩ ⇓ false`
          this item is not supported yet
        unsupported at `test variables_must_be_set: not ⟨k := k + 1, ∅⟩ ⇓ _`
          this item is not supported yet
        unsupported at `property deterministic:
          ⟨c, σ⟩ ⇓ σ1
          ⟨c, σ⟩ ⇓ σ2
          -----------
          σ1 = σ2`
          this item is not supported yet
    "#]],
    );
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
        unsupported at `---------- A-Number
        ⟨n, σ⟩ ⇓ n`
          this item is not supported yet
        unsupported at `σ(x) = n
        ---------- A-Variable
        ⟨x, σ⟩ ⇓ n`
          this item is not supported yet
        unsupported at `⟨a1, σ⟩ ⇓ n1
        ⟨a2, σ⟩ ⇓ n2
        ---------------------- A-Times
        ⟨a1 * a2, σ⟩ ⇓ n1 * n2`
          this item is not supported yet
        unsupported at `⟨a1, σ⟩ ⇓ n1
        ⟨a2, σ⟩ ⇓ n2
        ---------------------- A-Plus
        ⟨a1 + a2, σ⟩ ⇓ n1 + n2`
          this item is not supported yet
        unsupported at `⟨a1, σ⟩ ⇓ n1
        ⟨a2, σ⟩ ⇓ n2
        ---------------------- A-Minus
        ⟨a1 - a2, σ⟩ ⇓ n1 - n2`
          this item is not supported yet
        unsupported at `⟨a1, σ⟩ ⇓ n1
        ⟨a2, σ⟩ ⇓ n2
        n1 ≤ n2
        ------------------- B-AtMost
        ⟨a1 ≤ a2, σ⟩ ⇓ true`
          this item is not supported yet
        unsupported at `⟨a1, σ⟩ ⇓ n1
        ⟨a2, σ⟩ ⇓ n2
        n1 > n2
        -------------------- B-Greater
        ⟨a1 ≤ a2, σ⟩ ⇓ false`
          this item is not supported yet
        unsupported at `⟨b, σ⟩ ⇓ false
        -------------- B-NotFalse
        ⟨¬b, σ⟩ ⇓ true`
          this item is not supported yet
        unsupported at `⟨b, σ⟩ ⇓ true
        --------------- B-NotTrue
        ⟨¬b, σ⟩ ⇓ false`
          this item is not supported yet
        unsupported at `⟨b1, σ⟩ ⇓ false
        ---------------------- B-AndFalse
        ⟨b1 and b2, σ⟩ ⇓ false`
          this item is not supported yet
        unsupported at `⟨b1, σ⟩ ⇓ true
        ⟨b2, σ⟩ ⇓ t
        ------------------ B-AndTrue
        ⟨b1 and b2, σ⟩ ⇓ t`
          this item is not supported yet
        unsupported at `------------- Skip
        ⟨skip, σ⟩ ⇓ σ'`
          this item is not supported yet
        unsupported at `⟨a, σ⟩ ⇓ n
        ---------------------- Assign
        ⟨x := a, σ⟩ ⇓ σ[x ↦ n]`
          this item is not supported yet
        unsupported at `⟨c1, σ⟩ ⇓ σ1
        ⟨c2, σ1⟩ ⇓ σ2
        ---------------- Seq
        ⟨c1; c2, σ⟩ ⇓ σ2`
          this item is not supported yet
        unsupported at `⟨b, σ⟩ ⇓ true
        ⟨c1, σ⟩ ⇓ σ'
        ---------------------------------- IfTrue
        ⟨if b then c1 else c2 end, σ⟩ ⇓ σ'`
          this item is not supported yet
        unsupported at `⟨b, σ⟩ ⇓ false
        ⟨c2, σ⟩ ⇓ σ'
        ---------------------------------- IfFalse
        ⟨if b then c1 else c2 end, σ⟩ ⇓ σ'`
          this item is not supported yet
        unsupported at `⟨b, σ⟩ ⇓ false
        ------------------------- WhileFalse
        ⟨while b do c end, σ⟩ ⇓ σ`
          this item is not supported yet
        unsupported at `⟨b, σ⟩ ⇓ true
        ⟨c, σ⟩ ⇓ σ1
        ⟨while b do c end, σ1⟩ ⇓ σ2
        --------------------------- WhileTrue
        ⟨while b do c end, σ⟩ ⇓ σ2`
          this item is not supported yet
        unsupported at `test precedence: ⟨1 + 2 * k, {k ↦ 3}⟩ ⇓ 7`
          this item is not supported yet
        unsupported at `test factorial_of_five: only ⟨factorial, {k ↦ 5}⟩ ⇓ {k ↦ 0, result ↦ 120}`
          this item is not supported yet
        unsupported at `test greatest_common_divisor: ⟨euclid, {p ↦ 84, q ↦ 36}⟩ ⇓ {p ↦ 12, q ↦ 12}`
          this item is not supported yet
        unsupported at `test and_is_lazy: ⟨1 ≤ 0 and unset ≤ 0, ∅⟩ ⇓ false`
          this item is not supported yet
        unsupported at `test variables_must_be_set: not ⟨k := k + 1, ∅⟩ ⇓ _`
          this item is not supported yet
        unsupported at `property deterministic:
          ⟨c, σ⟩ ⇓ σ1
          ⟨c, σ⟩ ⇓ σ2
          -----------
          σ1 = σ2`
          this item is not supported yet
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
        unsupported at `Γ(x) = T
        --------- T-Var
        Γ ⊢ x : T`
          this item is not supported yet
        unsupported at `Γ, x:T1 ⊢ e : T2
        ---------------------- T-Abs
        Γ ⊢ λx:T1. e : T1 → T2`
          this item is not supported yet
        unsupported at `Γ ⊢ e1 : T1 → T2
        Γ ⊢ e2 : T1
        ---------------- T-App
        Γ ⊢ e1 e2 : T2`
          this item is not supported yet
        unsupported at `--------------- T-True
        Γ ⊢ true : Bool`
          this item is not supported yet
        unsupported at `---------------- T-False
        Γ ⊢ false : Bool`
          this item is not supported yet
        unsupported at `Γ ⊢ e1 : Bool
        Γ ⊢ e2 : T
        Γ ⊢ e3 : T'
        ----------------------------- T-If
        Γ ⊢ if e1 then e2 else e3 : T`
          this item is not supported yet
        unsupported at `-------------------- E-Beta
        (λx:T. e) v ⟶ e[v/x]`
          this item is not supported yet
        unsupported at `---------------------------- E-IfTrue
        if true then e1 else e2 ⟶ e1`
          this item is not supported yet
        unsupported at `----------------------------- E-IfFalse
        if false then e1 else e2 ⟶ e2`
          this item is not supported yet
        unsupported at `e ⟶ e'
        ------------ E-Context
        E[e] ⟶ E[e']`
          this item is not supported yet
        unsupported at `test negate_has_one_type: only ∅ ⊢ negate : Bool → Bool`
          this item is not supported yet
        unsupported at `test twice_is_higher_order: ∅ ⊢ twice : (Bool → Bool) → Bool → Bool`
          this item is not supported yet
        unsupported at `test inner_binder_wins: ∅ ⊢ λx:Bool → Bool. λx:Bool. x : (Bool → Bool) → Bool → Bool`
          this item is not supported yet
        unsupported at `test branches_must_agree: not ∅ ⊢ if true then false else negate : _`
          this item is not supported yet
        unsupported at `test no_self_application: not ∅ ⊢ λx:_. x x : _`
          this item is not supported yet
        unsupported at `test double_negation: twice negate true ⟶* true`
          this item is not supported yet
        unsupported at `test argument_goes_first: only negate (if true then false else true) ⟶ negate false`
          this item is not supported yet
        unsupported at `test boolean_is_no_function: stuck true false`
          this item is not supported yet
        unsupported at `property deterministic:
          e ⟶ e1
          e ⟶ e2
          -------
          e1 = e2`
          this item is not supported yet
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
        unsupported at `Γ(x) = T
        --------- T-Var
        Γ ⊢ x : T`
          this item is not supported yet
        unsupported at `Γ, x:T1 ⊢ e : T2
        ---------------------- T-Abs
        Γ ⊢ λx:T1. e : T1 → T2`
          this item is not supported yet
        unsupported at `Γ ⊢ e1 : T1 → T2
        Γ ⊢ e2 : T1
        ---------------- T-App
        Γ ⊢ e1 e2 : T2`
          this item is not supported yet
        unsupported at `--------------- T-True
        Γ ⊢ true : Bool`
          this item is not supported yet
        unsupported at `---------------- T-False
        Γ ⊢ false : Bool`
          this item is not supported yet
        unsupported at `Γ ⊢ e1 : Bool
        Γ ⊢ e2 : T
        Γ ⊢ e2 : T
        ----------------------------- T-If
        Γ ⊢ if e1 then e2 else e3 : T`
          this item is not supported yet
        unsupported at `-------------------- E-Beta
        (λx:T. e) v ⟶ e[v/x]`
          this item is not supported yet
        unsupported at `---------------------------- E-IfTrue
        if true then e1 else e2 ⟶ e1`
          this item is not supported yet
        unsupported at `----------------------------- E-IfFalse
        if false then e1 else e2 ⟶ e2`
          this item is not supported yet
        unsupported at `e ⟶ e'
        ------------ E-Context
        E[e] ⟶ E[e']`
          this item is not supported yet
        unsupported at `test negate_has_one_type: only ∅ ⊢ negate : Bool → Bool`
          this item is not supported yet
        unsupported at `test twice_is_higher_order: ∅ ⊢ twice : (Bool → Bool) → Bool → Bool`
          this item is not supported yet
        unsupported at `test inner_binder_wins: ∅ ⊢ λx:Bool → Bool. λx:Bool. x : (Bool → Bool) → Bool → Bool`
          this item is not supported yet
        unsupported at `test branches_must_agree: not ∅ ⊢ if true then false else negate : _`
          this item is not supported yet
        unsupported at `test no_self_application: not ∅ ⊢ λx:_. x x : _`
          this item is not supported yet
        unsupported at `test double_negation: twice negate true ⟶* true`
          this item is not supported yet
        unsupported at `test argument_goes_first: only negate (if true then false else true) ⟶ negate false`
          this item is not supported yet
        unsupported at `test boolean_is_no_function: stuck true false`
          this item is not supported yet
        unsupported at `property deterministic:
          e ⟶ e1
          e ⟶ e2
          -------
          e1 = e2`
          this item is not supported yet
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
