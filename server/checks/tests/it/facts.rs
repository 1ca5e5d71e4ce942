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
    constructors(
        &sound("constants"),
        &["bool", "tt"],
        expect![[r#"
        (bool) in Type: type constructor
          canonical (tt)
          canonical (ff)
          eliminated by (not E)
        (tt) in Boolean: value, a canonical form of `bool`
          typed by Gamma |- B : (bool)
    "#]],
    );
    let example = root().join("examples/faulty/references.lan");
    constructors(
        &example,
        &["arrow", "nat", "refType", "top"],
        expect![[r#"
        (arrow T T) in Type: type constructor
          canonical (abs T (x)E)
          eliminated by (app E E)
        (nat) in Type: type constructor
          canonical (zero)
          canonical (succ V)
          eliminated by (pred E)
        (refType T) in Type: type constructor
          canonical (loc L)
          eliminated by (deref E)
          eliminated by (assign E E)
        (top) in Type: type constructor
    "#]],
    );
    constructors(
        &sound("boxes"),
        &["arrow", "box", "int"],
        expect![[r#"
        T1 → T2 in Type: type constructor
          canonical λx:T. e
          eliminated by e1 e2
        Box T in Type: type constructor
          canonical p
          eliminated by read e
          eliminated by e1 ← e2
        Int in Type: type constructor
          canonical n
          eliminated by e1 + e2
    "#]],
    );
    constructors(
        &sound("arith"),
        &["nat"],
        expect![[r#"
        Nat in Type: type constructor
          canonical zero
          canonical succ nv
          eliminated by pred t
          eliminated by iszero t
    "#]],
    );
    constructors(
        &sound("big-step"),
        &["arrow", "nat"],
        expect![[r#"
        (arrow T T) in Type: type constructor
          eliminated by (app E E)
        (nat) in Type: type constructor
          canonical (zero)
          canonical (succ V)
          eliminated by (pred E)
    "#]],
    );
}

#[test]
fn constructors_have_roles_and_rules() {
    constructors(
        &sound("functional"),
        &["cons", "head", "let", "raise", "try"],
        expect![[r#"
        (cons E E) in Expression: value, a canonical form of `list`
          typed by Gamma |- (cons E1 E2) : (list T) <== Gamma |- E1 : T /\ Gamma |- E2 : (list T)
        (head E) in Expression: elimination form of `list`
          typed by Gamma |- (head E) : T <== Gamma |- E : (list T)
          steps by (head (nil)) --> (raise (zero))
          steps by (head (cons V1 V2)) --> V1
        (let E (x)E) in Expression: derived form
          typed by Gamma |- (let E R) : T2 <== Gamma |- E : T1 /\ Gamma, x : T1 |- R : T2
          steps by (let E R) --> R[E/x] <== value E
        (raise E) in Expression: error
          typed by Gamma |- (raise E) : T <== Gamma |- E : (nat)
        (try E E) in Expression: error handler
          typed by Gamma |- (try E1 E2) : T <== Gamma |- E1 : T /\ Gamma |- E2 : (arrow (nat) T)
          steps by (try V E) --> V
          steps by (try (raise V) E) --> (app E V)
    "#]],
    );
    constructors(
        &sound("boxes"),
        &["write"],
        expect![[r#"
        e1 ← e2 in Expression: elimination form of `Box T`
          typed by Σ; Γ ⊢ e1 ← e2 : T  when  Σ; Γ ⊢ e1 : Box T  ∧  Σ; Γ ⊢ e2 : T
          steps by H; E[p ← v] ⟶ H[p ↦ v]; E[v]
    "#]],
    );
}

#[test]
fn a_name_may_have_two_categories() {
    constructors(
        &sound("vectors"),
        &["unit"],
        expect![[r#"
        (unit) in Expression: value, a canonical form of `unit`
          typed by Gamma |- (unit) : (unit)
        (unit) in Type: type constructor
          canonical (unit)
    "#]],
    );
    constructors(
        &sound("processes"),
        &["a"],
        expect![[r#"
        (a) in Label: 
        (a P) in Process: 
          steps by (a P) --(a)--> P
    "#]],
    );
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
