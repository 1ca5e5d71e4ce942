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
fn a_heap_of_variables_gets_no_preservation_unasked() {
    let definition = Definition::of("language Bare\nuse \"linear.lan\"\nremove preservation, no_leak\n");
    let names: Vec<_> = definition.subject.properties().iter().map(|it| it.name.as_str()).collect();
    assert_eq!(names, ["progress"]);
    let message = &definition.subject.lack().unwrap().message;
    assert_eq!(message, "preservation is not tested: nothing types the store `S`");
}
