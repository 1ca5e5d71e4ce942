//! The tests of the fixtures pass, and false claims fail.

use machine::{TestFailure, TestResult};
use model::Budget;

use crate::support::{BUDGET, Definition};

fn results(definition: &Definition) -> Vec<(String, TestResult)> {
    let run =
        |test: &model::Test| machine::test(&definition.program, test, &mut Budget::uncancellable(BUDGET));
    definition.loaded.language.tests.iter().map(|test| (test.name.to_string(), run(test))).collect()
}

fn all_pass(path: &str) {
    let mut results = results(&Definition::open(path));
    assert!(!results.is_empty());
    results.retain(|(_, result)| !matches!(result, TestResult::Passed(_)));
    let told = |(name, result): &(String, TestResult)| format!("{name}: {:.300}", format!("{result:?}"));
    assert!(results.is_empty(), "{}", results.iter().map(told).collect::<Vec<_>>().join("\n"));
}

#[test]
fn reduction() {
    all_pass("test-data/machine/lambda.lan");
}

#[test]
fn equations() {
    all_pass("test-data/explore/equations.lan");
}

#[test]
fn rules_on_bags() {
    all_pass("test-data/explore/bags.lan");
    all_pass("test-data/explore/whole-bags.lan");
}

#[test]
fn declarative_subtyping() {
    all_pass("test-data/machine/declarative.lan");
}

#[test]
fn subtyping_through_records_of_unknown_width() {
    all_pass("test-data/machine/prefixes.lan");
}

#[test]
fn members_lie_within_their_sequence() {
    all_pass("test-data/machine/members.lan");
}

#[test]
fn dots_extend_an_ordered_environment() {
    all_pass("test-data/machine/telescopes.lan");
    all_pass("test-data/machine/parameters.lan");
    all_pass("test-data/machine/ordered-parameters.lan");
}

#[test]
fn premises() {
    all_pass("test-data/machine/premises.lan");
}

#[test]
fn bounded_quantification() {
    all_pass("test-data/machine/bounded.lan");
}

#[test]
fn divided_environments() {
    all_pass("test-data/machine/linear.lan");
}

#[test]
fn captured_contexts() {
    all_pass("test-data/machine/control.lan");
}

#[test]
fn false_claims_fail() {
    let text = include_str!("../../../../test-data/machine/lambda.lan");
    let rules = &text[..text.find("test ").unwrap()];
    let claims = "
------- Coin
0 0 ⟶ 1

-------- OtherSide
0 0 ⟶ 2

test wrong_value: 1 + 2 ⟶* 4
test a_second_step: only 0 0 ⟶ 1
test a_second_end: only 0 0 + 1 ⟶* 2
test steps: stuck 1 + 2
test a_value: stuck 1
";
    let kinds: Vec<&str> = results(&Definition::of(lower::load_text(&format!("{rules}{claims}"))))
        .iter()
        .map(|(_, result)| match result {
            TestResult::Failed(TestFailure::NotDerived(_)) => "not derived",
            TestResult::Failed(TestFailure::AlsoHolds(_)) => "also holds",
            TestResult::Failed(TestFailure::Finished(_)) => "finished",
            TestResult::Failed(TestFailure::Misbehaves { .. }) => "misbehaves",
            _ => "no failure",
        })
        .collect();
    assert_eq!(kinds, ["not derived", "also holds", "also holds", "also holds", "finished"]);
}

#[test]
fn a_test_reaches_only_the_rules_that_it_can_use() {
    let language = Definition::open("examples/stlc.lan").loaded.language;
    let typing = language.tests.iter().find(|test| {
        matches!(&test.claim, model::Claim::Holds(claim) if claim.as_judgment().is_some_and(|(name, _)| name == "typeOf"))
    });
    let reached = machine::reach(&language, typing.unwrap());
    let is_typing =
        |rule: &&std::sync::Arc<model::Rule>| rule.conclusion.as_judgment().unwrap().0 == "typeOf";
    assert_eq!(reached.rules, language.rules.iter().filter(is_typing).cloned().collect::<Vec<_>>());
}

#[test]
fn an_unknown_may_be_a_location_and_its_key() {
    let definition = Definition::open("examples/ml.lan");
    assert_eq!(definition.holds("ref true | ∅ ⟶ ?a | {?a ↦ true}"), Some(true));
}

#[test]
fn shorthands_mean_what_papers_mean() {
    all_pass("test-data/machine/shorthands.lan");
}
