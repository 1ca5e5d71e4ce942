//! The edited line is among the first suspects.

use expect_test::expect;

use crate::support::{CLASSIC, Definition, edited};

#[test]
fn each_kind_of_slip_is_laid_at_its_door() {
    let slips = [
        (" | (if C e e)", "", "progress", "Context"),
        ("(abs T R) | (yes) | (no)", "(abs T R) | (yes)", "progress", "Value"),
        ("Gamma |- E1 : (bool) /\\ ", "", "progress", "Gamma |- (if"),
        (" /\\ Gamma |- E3 : T", "", "preservation", "Gamma |- (if"),
        ("E1 : (arrow T1 T2)", "E1 : (arrow T2 T1)", "preservation", "Gamma |- (app"),
        ("--> R[V/x]", "--> V", "preservation", "(app (abs"),
        ("(if (no) E1 E2) --> E2", "(if (no) E2 E2) --> E2", "progress", "(if (no)"),
    ];
    for (from, to, property, guilty) in slips {
        let suspects = edited(from, to).suspects(property);
        assert!(suspects.iter().any(|suspect| suspect.starts_with(guilty)), "{from} → {to}: {suspects:?}");
    }
}

#[test]
fn an_error_that_no_context_reaches_is_the_fault_of_the_contexts() {
    let text = CLASSIC.replace("Error ::=", "Error ::= (oops)").replace("(if E E E)", "(if E E E) | (oops)");
    let text = format!("{}Gamma |- (oops) : T.\n", text.replace(" | (if C e e)", ""));
    assert_eq!(Definition::of(&text).suspects("progress")[0], "Context");
}

#[test]
fn the_first_suspect_comes_with_its_mend_or_its_oddity() {
    let evidence = |from, to| edited(from, to).counterexample("preservation").blame.remove(0).evidence;
    expect![
        "a short search finds no fault if `Gamma |- (app E1 E2) : T1` becomes `Gamma |- (app E1 E2) : T2`"
    ]
    .assert_eq(&evidence("(app E1 E2) : T2", "(app E1 E2) : T1"));
    expect!["no premise gives `E3` a type"].assert_eq(&evidence(" /\\ Gamma |- E3 : T", ""));
}
