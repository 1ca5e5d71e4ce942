//! Stated properties.

use expect_test::expect;
use refute::Verdict;

use crate::support::Definition;

fn about_stlc(property: &str) -> Definition {
    Definition::of(&format!("language Stated\nuse \"stlc.lan\"\n\nproperty claim:\n{property}\n"))
}

#[test]
fn an_output_of_the_conclusion_is_some_value_and_an_input_is_every_value() {
    let some = about_stlc("  ∅ ⊢ e : T\n  ---\n  e ∈ Value ∨ e ⟶ e'");
    assert_eq!(some.trial("claim").verdict, Verdict::Passed);
    let every = about_stlc("  ∅ ⊢ v : T\n  ---\n  ∅ ⊢ if v then e else e : _");
    every.case("claim");
}

#[test]
fn a_negation_keeps_its_own_variables() {
    assert_eq!(about_stlc("  ∅ ⊢ v : T\n  ---\n  not v ⟶ e").trial("claim").verdict, Verdict::Passed);
    expect!["`∅ ⊢ if true then true else true : Bool`, and yet `if true then true else true ⟶ ?e1`"]
        .assert_eq(&about_stlc("  ∅ ⊢ e : T\n  ---\n  not e ⟶ e'").summary("claim"));
}

#[test]
fn a_lemma_ranges_over_environments() {
    let lemma = |ty: &str| about_stlc(&format!("  Γ, x:T1 ⊢ e : T\n  ∅ ⊢ v : {ty}\n  ---\n  Γ ⊢ e[v/x] : T"));
    assert_eq!(lemma("T1").trial("claim").verdict, Verdict::Passed);
    lemma("T2").case("claim");
}

#[test]
fn premises_that_nothing_meets_are_vacuous() {
    let definition = about_stlc("  ∅ ⊢ v : T\n  v ⟶ e\n  ---\n  e = v");
    assert_eq!(definition.trial("claim").verdict, Verdict::Vacuous);
}

#[test]
fn a_finite_space_is_exhausted() {
    let search = about_stlc("  ∅ ⊢ true : T\n  ---\n  T = Bool").trial("claim");
    assert_eq!((search.verdict, search.effort.cases, search.effort.complete), (Verdict::Passed, 1, true));
    assert!(search.effort.unused.iter().any(|rule| rule.name.is_some_and(|name| name == "T-App")));
}

#[test]
fn there_is_a_larger_store_typing() {
    let stated = include_str!("../../../../test-data/paper/store-typing.lan").replace("../../examples/", "");
    let search = Definition::of(&stated).search("preservation", &Default::default(), 200_000);
    assert_eq!(search.verdict, Verdict::Passed);
    let unchanged = stated.replace("∃Σ'. Σ ⊆ Σ' ∧ ∅; Σ' ⊢ e' : T ∧ Σ' ⊢ μ'", "∅; Σ ⊢ e' : T");
    Definition::of(&unchanged).case("preservation");
}

#[test]
fn two_runs_are_related_and_loops_are_no_failure() {
    let leaky = Definition::open("benchmarks/security/bug-2.lan");
    expect!["`0 ⊢ x := x1` and `{x1 ↦ 0} ≈ {x1 ↦ 1} upto 0` and `⟨x := x1, {x1 ↦ 0}⟩ ⇓ {x ↦ 0, x1 ↦ 0}` and `⟨x := x1, {x1 ↦ 1}⟩ ⇓ {x ↦ 1, x1 ↦ 1}`, but not `{x ↦ 0, x1 ↦ 0} ≈ {x ↦ 1, x1 ↦ 1} upto 0`"].assert_eq(&leaky.summary("noninterference"));
    assert_eq!(
        Definition::open("benchmarks/security/model.lan").trial("confinement").verdict,
        Verdict::Passed
    );
}

#[test]
fn names_that_the_rules_make_up_do_not_hide_a_failure() {
    let found = Definition::open("benchmarks/let-poly/bug-1.lan").counterexample("preservation");
    assert!(!found.derivations.is_empty());
}

#[test]
fn only_steps_count_as_steps() {
    let effort = about_stlc("  ∅ ⊢ e : T1\n  ∅ ⊢ e : T2\n  ---\n  T1 = T2").trial("claim").effort;
    assert!(effort.cases > 0 && effort.stepped == 0, "{effort:?}");
    let effort = about_stlc("  ∅ ⊢ e : T\n  e ⟶* e'\n  ∅ ⊢ e' : T'\n  ---\n  T = T'").trial("claim").effort;
    assert!((1..effort.cases).contains(&effort.stepped), "{effort:?}");
}

#[test]
fn an_extended_environment_is_one_list() {
    expect!["`x:Bool ⊢ x : Bool`, but not `x:Bool, x:Bool → Bool ⊢ x : Bool`"]
        .assert_eq(&about_stlc("  Γ ⊢ x : T\n  ---\n  Γ, x:T1 ⊢ x : T").summary("claim"));
}

#[test]
fn a_denied_step_is_about_every_term() {
    assert_eq!(about_stlc("  ---\n  not v ⟶ _").trial("claim").verdict, Verdict::Passed);
    about_stlc("  ---\n  not e ⟶ _").case("claim");
}

#[test]
fn formulas_share_their_families() {
    let about = |it: &str| {
        Definition::of(&format!("language Stated\nuse \"records.lan\"\n\nproperty claim:\n{it}\n"))
    };
    let (record, chosen) = ("{l1=v1, ..., ln=vn}", "  ∅ ⊢ {l1=v1, ..., ln=vn} : T\n  i ∈ 1..n\n  ---");
    let truths = [
        "  ---\n  {l1:T1, ..., ln:Tn} <: {}".to_string(),
        "  ---\n  {l1:T1, l2:T2} <: {l1:T1}".into(),
        format!("  ∅ ⊢ vi : Ti  for i ∈ 1..n\n  ---\n  ∅ ⊢ {record} : {{l1:T1, ..., ln:Tn}}"),
        format!("{chosen}\n  {record}.li ⟶ vi"),
    ];
    for property in truths {
        assert_eq!(about(&property).trial("claim").verdict, Verdict::Passed, "{property}");
    }
    let falsehoods = [
        "  ---\n  {} <: {l1:T1, ..., ln:Tn}".to_string(),
        format!("{chosen}\n  {record}.li ⟶ v1"),
        format!("  ∅ ⊢ e : T\n  e ⟶* {record}\n  ---\n  ∅ ⊢ vi : Bool  for i ∈ 1..n"),
    ];
    let summary = |property: String| {
        let definition = about(&property);
        let found = definition.counterexample("claim");
        assert_eq!(definition.holds(&found.claims[0]), Some(false), "{property}");
        found.summary(&definition.printer)
    };
    let summaries = falsehoods.map(summary);
    assert!(summaries.iter().all(|it| it.contains("{l") && !it.contains("...")), "{summaries:?}");
}
