//! What hovers are told.

use std::path::Path;

use checks::{Excerpt, Signature, constructor_facts, metavariable_facts};
use expect_test::{Expect, expect};
use model::Var;

use crate::{edited, root, sound};

#[track_caller]
fn constructors(path: &Path, names: &[&str], expected: Expect) {
    let language = edited(path, &[]).language;
    let signature = Signature::new(language.grammar.clone());
    let mut text = String::new();
    for facts in names.iter().flat_map(|name| constructor_facts(&signature, &language, (*name).into())) {
        let roles: Vec<String> = facts.roles.iter().map(ToString::to_string).collect();
        text += &format!("{} in {}: {}\n", facts.signature, facts.category, roles.join("; "));
        let lists = [
            ("typed by", facts.typing_rules),
            ("steps by", facts.reduction_rules),
            ("canonical", facts.canonical_forms),
            ("eliminated by", facts.elimination_forms),
        ];
        for (label, excerpts) in lists {
            excerpts.iter().for_each(|Excerpt { text: shown, .. }| text += &format!("  {label} {shown}\n"));
        }
    }
    expected.assert_eq(&text);
}

#[test]
fn types_list_their_forms() {
    let example = root().join("examples/faulty/references.lan");
    constructors(&example, &["arrow", "nat", "refType", "top"], expect![[""]]);
    constructors(&sound("boxes"), &["arrow", "box", "int"], expect![[""]]);
    constructors(&sound("arith"), &["nat"], expect![[""]]);
    constructors(&sound("big-step"), &["arrow", "nat"], expect![[""]]);
}

#[test]
fn constructors_have_roles_and_rules() {
    constructors(&sound("functional"), &["cons", "head", "let", "raise", "try"], expect![[""]]);
    constructors(&sound("boxes"), &["write"], expect![[""]]);
}

#[test]
fn a_name_may_have_two_categories() {
    constructors(&sound("vectors"), &["unit"], expect![[""]]);
    constructors(&sound("processes"), &["a"], expect![[""]]);
}

#[test]
fn metavariables_have_a_category_by_name_or_by_position() {
    let beta = ("(app (abs T R) V) --> R[V/x].", "--- Beta\n(app (abs Ty R) V1) --> R[V1/x].");
    let language = edited(&sound("functional"), &[beta]).language;
    let signature = Signature::new(language.grammar.clone());
    let rule = language.rules.iter().find(|rule| rule.name.is_some()).map(|rule| &**rule);
    let facts = |name: &str| {
        let facts = metavariable_facts(&signature, rule, Var::named(name.into()))?;
        Some((facts.category.as_str(), facts.binder, facts.by_position))
    };
    assert_eq!(facts("V1"), Some(("Value", false, false)));
    assert_eq!(facts("Ty"), Some(("Type", false, false)));
    assert_eq!(facts("R"), Some(("Expression", true, true)));
    assert_eq!(facts("Q"), None);
}
