//! Faults planted in the examples that are written as papers print them.

use std::{fs, path::Path};

use refute::Verdict;

use crate::support::Definition;

fn example(name: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples").join(name)).unwrap()
}

#[track_caller]
fn blames(name: &str, (from, to): (&str, &str), property: &str, guilty: &str) {
    let text = example(name);
    assert_eq!(text.matches(from).count(), 1, "{from}");
    let suspects = Definition::of(&text.replace(from, to)).suspects(property);
    assert!(suspects.iter().any(|suspect| suspect == guilty), "{from} → {to}: {suspects:?}");
}

#[test]
fn each_calculus_is_sound_in_a_short_search() {
    for name in ["featherweight-java.lan", "gradual.lan", "linear.lan"] {
        let definition = Definition::open(name);
        for property in definition.subject.properties() {
            let verdict = definition.trial(&property.name).verdict;
            assert_eq!(verdict, Verdict::Passed, "{name}: {}", property.name);
        }
    }
}

#[test]
fn a_cast_that_checks_nothing() {
    let unchecked = ("(D) new C(v1, ..., vn) ⟶", "(_) new C(v1, ..., vn) ⟶");
    blames("featherweight-java.lan", unchecked, "preservation", "R-Cast");
}

#[test]
fn a_lost_cast_and_a_cast_between_any_tags() {
    blames("gradual.lan", ("(M : B ⇒^ℓ A1) : A2", "M : A2"), "insertion_preserves_types", "C-App");
    blames("gradual.lan", ("⇒^q G ↦ V", "⇒^q H ↦ V"), "preservation", "Collapse");
}

#[test]
fn a_linear_value_that_is_not_freed() {
    blames("linear.lan", ("(S ∼^q x; E[t1])", "(S; E[t1])"), "no_leak", "E-If1");
}

#[test]
fn guesses_that_never_end_spend_the_budget() {
    let (linear, split) = (example("linear.lan"), "Γ, x:un P = (Γ1, x:un P) ∘");
    assert!(linear.contains(split));
    let endless = Definition::of(&linear.replace(split, "Γ = (Γ1, x:un P) ∘"));
    assert!(!endless.trial("preservation").effort.complete);
}

#[test]
fn a_heap_of_variables_gets_no_preservation_unasked() {
    let definition = Definition::of("language Bare\nuse \"linear.lan\"\nremove preservation, no_leak\n");
    let names: Vec<_> = definition.subject.properties().iter().map(|it| it.name.as_str()).collect();
    assert_eq!(names, ["progress"]);
    let message = &definition.subject.lack().unwrap().message;
    assert_eq!(message, "preservation is not tested: nothing types the store `S`");
}

#[test]
fn a_rule_that_allows_too_much_is_blamed_with_its_lost_premise() {
    let definition = Definition::of(&example("linear.lan").replace("q(Γ)    Γ, x:T1", "Γ, x:T1"));
    let (property, case) = (definition.property("preservation"), definition.case("preservation"));
    let budget = &mut model::Budget::uncancellable(refute::EXPLAIN_WORK);
    let first = refute::explain(&definition.subject, property, &case, budget).blame.remove(0);
    assert_eq!(first.name.unwrap(), "T-Abs");
    assert_eq!(first.evidence, "a short search finds no fault if it also requires `q(Γ)`");
}

#[test]
fn a_table_has_parts_that_no_term_asks_for() {
    let text = "language Tables\nuse \"featherweight-java.lan\"\nproperty few_methods:\n  \
        ∅ ⊢ new Object() : C\n  CT OK\n  ---\n  not CT(B) = class B extends D { C1 f1; K M1 M2 }\n";
    let verdict = Definition::of(text).search("few_methods", &Default::default(), 1_000_000).verdict;
    assert!(matches!(verdict, Verdict::Failed(_)), "{verdict:?}");
}
