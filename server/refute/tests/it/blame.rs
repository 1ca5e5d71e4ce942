//! The edited line is among the first suspects.

use crate::support::edited;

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
