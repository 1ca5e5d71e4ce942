//! What the search reaches within a little work, where plain enumeration would not.

use refute::{Options, Verdict};

use crate::support::Definition;

fn is_refuted(definition: &Definition, property: &str, work: u64) -> bool {
    matches!(definition.search(property, &Options::default(), work).verdict, Verdict::Failed(_))
}

#[test]
fn a_type_system_that_is_an_algorithm_is_searched() {
    for bug in [4, 7] {
        let faulty = Definition::open(&format!("benchmarks/let-poly/bug-{bug}.lan"));
        assert!(is_refuted(&faulty, "preservation", 1_000_000), "bug {bug}");
    }
}

#[test]
fn a_list_that_a_function_waits_for_is_chosen_at_once() {
    assert!(is_refuted(&Definition::open("benchmarks/list-machine/bug-2.lan"), "deterministic", 200_000));
}

#[test]
fn a_string_that_a_rule_mentions_is_tried() {
    let text = "language Greetings\n\nWord w ::= string\nExpression e ::= hello w\n\n\
        judgment e polite\n\nw ≠ \"stranger\"\n--- Polite\nhello w polite\n\n\
        property courtesy:\n  e = hello w\n  ---\n  e polite\n";
    assert!(is_refuted(&Definition::of(text), "courtesy", 20_000));
}

#[test]
fn properties_with_the_same_premises_share_their_cases_and_keep_their_verdicts() {
    let Definition { subject, .. } = &Definition::open("benchmarks/stlc/bug-5.lan");
    let properties: Vec<_> = subject.properties().iter().map(|it| (it, Options::default())).collect();
    let searches = refute::search_in_turn(subject, &properties, 100_000, false, &|| false);
    let failed = properties.iter().zip(&searches).filter(|(_, search)| search.verdict != Verdict::Passed);
    assert_eq!(failed.map(|((property, _), _)| property.name.as_str()).collect::<Vec<_>>(), ["preservation"]);
}
