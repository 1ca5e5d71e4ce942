//! Faults that only a particular kind of case shows.

use refute::{Options, QUICK_WORK, Verdict};

use crate::support::Definition;

/// Whether the search after an edit finds a counterexample with one of a few seeds.
fn soon_fails(text: &str, property: &str) -> bool {
    fails_within(text, property, QUICK_WORK)
}

fn fails_within(text: &str, property: &str, work: u64) -> bool {
    let definition = Definition::of(text);
    (0..3).any(|seed| {
        let search = definition.search(property, &Options { seed, known: None }, work);
        matches!(search.verdict, Verdict::Failed(_))
    })
}

#[test]
fn a_form_with_no_rule_whose_operand_has_many_parts() {
    let text = "\
Expression E ::= x | (abs T (x)E) | (app E E) | (six E E E E E E) | (last E)
Type T ::= (arrow T T) | (product T T T T T T)
Value V ::= (abs T R) | (six V1 V2 V3 V4 V5 V6)
Error ::=
Context C ::= [] | (app C e) | (app v C) | (last C) | (six C e e e e e) | (six v C e e e e) | (six v v C e e e) | (six v v v C e e) | (six v v v v C e) | (six v v v v v C)

Gamma |- (abs T1 R) : (arrow T1 T2) <== Gamma, x : T1 |- R : T2.
Gamma |- (app E1 E2) : T2 <== Gamma |- E1 : (arrow T1 T2) /\\ Gamma |- E2 : T1.
Gamma |- (six E1 E2 E3 E4 E5 E6) : (product T1 T2 T3 T4 T5 T6) <== Gamma |- E1 : T1 /\\ Gamma |- E2 : T2 /\\ Gamma |- E3 : T3 /\\ Gamma |- E4 : T4 /\\ Gamma |- E5 : T5 /\\ Gamma |- E6 : T6.
Gamma |- (last E) : T6 <== Gamma |- E : (product T1 T2 T3 T4 T5 T6).

(app (abs T R) V) --> R[V/x] <== value V.
";
    assert!(soon_fails(text, "progress"));
}

#[test]
fn the_last_field_of_an_entry_in_a_table() {
    let text = "language Fields\nuse \"featherweight-java.lan\"\nproperty early_field:\n  \
        ∅ ⊢ e : C\n  CT = classes\n  e ⟶ e'\n  ---\n  \
        not (e = new B(v1, v2, v3).f ∧ e' ≠ v1 ∧ e' ≠ v2)\n";
    assert!(soon_fails(text, "early_field"));
}

#[test]
fn a_premise_about_a_term_that_the_conclusion_lacks() {
    let text = "\
Expression E ::= x | (five E E E E E) | (first E) | (second E) | (third E) | (fourth E) | (fifth E)
Type T ::= (product T T T T T)
Value V ::= (five E1 E2 E3 E4 E5)
Error ::=
Context C ::= [] | (first C) | (second C) | (third C) | (fourth C) | (fifth C)

Gamma |- (five E2 E2 E3 E4 E5) : (product T1 T2 T3 T4 T5) <== Gamma |- E1 : T1 /\\ Gamma |- E2 : T2 /\\ Gamma |- E3 : T3 /\\ Gamma |- E4 : T4 /\\ Gamma |- E5 : T5.
";
    let fields = ["first", "second", "third", "fourth", "fifth"].into_iter().zip(1..).map(|(name, at)| {
        format!(
            "Gamma |- ({name} E) : T{at} <== Gamma |- E : (product T1 T2 T3 T4 T5).\n\
             ({name} (five E1 E2 E3 E4 E5)) --> E{at}.\n"
        )
    });
    assert!(soon_fails(&(text.to_owned() + &fields.collect::<String>()), "preservation"));
}

#[test]
fn a_leak_that_needs_two_runs_to_part_ways() {
    let text = include_str!("../../../../test-data/refute/implicit-flow.lan");
    assert!(fails_within(text, "secrecy", 3 * QUICK_WORK));
}

#[test]
fn a_clause_that_must_use_the_second_name_that_it_binds() {
    let text = include_str!("../../../../test-data/refute/continuation.lan");
    assert!(fails_within(text, "preservation", 3 * QUICK_WORK));
}

#[test]
fn a_stuck_state_whose_typing_cannot_be_decided() {
    assert!(soon_fails(include_str!("../../../../test-data/refute/conversion.lan"), "progress"));
}
