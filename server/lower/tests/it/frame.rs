//! Items, imports and the assembly of a language.

use std::{io, path::Path};

use expect_test::expect;
use lower::{Loaded, load, load_text, lower_item, outline};
use model::FileId;

const BASE: &str =
    "Expression E ::= (a) | (b)\nValue V ::= (b)\n--- One\n(a) --> (a).\n--- Two\n(b) --> (a).\n(c) --> (a).";

/// Loads the first file.
fn project(files: &[(&str, &str)]) -> Loaded {
    load(Path::new(files[0].0), files[0].1, &mut |path| {
        let found = files.iter().find(|(name, _)| Path::new(name) == path);
        found.map(|(_, text)| text.to_string()).ok_or(io::ErrorKind::NotFound.into())
    })
}

fn faults(loaded: &Loaded) -> String {
    let line = |fault: &model::Fault| {
        format!("{} at `{}`: {}\n", fault.code.name, loaded.text(fault.at), fault.message)
    };
    loaded.faults.iter().map(line).collect()
}

fn conclusions(loaded: &Loaded) -> Vec<&str> {
    loaded.language.rules.iter().map(|rule| loaded.text(rule.id.at(rule.conclusion.node))).collect()
}

#[test]
fn comments_and_other_items_leave_a_rule_equal() {
    let before = load_text(BASE);
    let edited = BASE
        .replace("(b) -->", "(b) // why\n  -->")
        .replace("| (b)", "// why\n | (b)")
        .replace("--- One", "(z) --> (z).\n--- One");
    let after = load_text(&edited);
    assert_eq!(after.language.rules[1..], before.language.rules);
    assert_eq!(after.scope, before.scope);
}

#[test]
fn equal_rules_have_different_ids() {
    let rules = &load_text("(a) --> (b).\n(a)-->(b).").language.rules;
    assert_eq!((rules[0].id.key, rules[0].id.occurrence + 1), (rules[1].id.key, rules[1].id.occurrence));
}

#[test]
fn a_classic_rule_does_not_depend_on_the_grammar() {
    let outline = outline(FileId(0), BASE);
    let (source, functions) = (outline.entries[2].source(outline.style, BASE), lower::Functions::default());
    let lowered = lower_item(source, || panic!("the scope was read"), || &functions, model::NEVER);
    assert!(matches!(lowered.item, lower::Item::Rule(_)));
}

#[test]
fn a_broken_rule_costs_that_rule_and_a_broken_production_that_production() {
    let loaded = load_text("Expression E ::= (a) | (b oops) | (c)\n(a) --> (b.\n(c) --> (a).");
    assert_eq!(conclusions(&loaded), ["(c) --> (a)"]);
    assert_eq!(loaded.language.grammar.productions("Expression").count(), 2);
    assert!(loaded.language.incomplete && loaded.scope.incomplete);
    assert!(!load_text(&format!("{BASE}\ntest broken")).language.incomplete);
}

#[test]
fn an_extension_adds_replaces_and_removes() {
    let extension = "use \"../base.lan\"\nuse \"q.lsql\"\nExpression E ::= ... | (c)\nValue V ::= (c)\nremove Two\n(d) --> (d).\n--- One\n(a) --> (b).";
    let loaded = project(&[("sub/main.lan", extension), ("base.lan", BASE), ("sub/q.lsql", "")]);
    assert_eq!(faults(&loaded), "");
    assert_eq!(conclusions(&loaded), ["(a) --> (b)", "(c) --> (a)", "(d) --> (d)"]);
    let productions = |name| -> Vec<_> {
        loaded.language.grammar.productions(name).map(|production| loaded.text(production.origin)).collect()
    };
    assert_eq!((productions("Expression"), productions("Value")), (vec!["(a)", "(b)", "(c)"], vec!["(c)"]));
    assert_eq!(loaded.files[0].queries, [Path::new("sub/q.lsql")]);
}

#[test]
fn what_two_imports_share_is_inherited_once() {
    let left = "use \"base.lan\"\n--- One\n(l) --> (l).\nremove Two";
    let right = "use \"./base.lan\"\n(r) --> (r).";
    for main in ["use \"left.lan\"\nuse \"right.lan\"", "use \"right.lan\"\nuse \"left.lan\""] {
        let loaded =
            project(&[("main.lan", main), ("left.lan", left), ("right.lan", right), ("base.lan", BASE)]);
        let mut found = conclusions(&loaded);
        found.sort();
        assert_eq!(found, ["(c) --> (a)", "(l) --> (l)", "(r) --> (r)"]);
        assert_eq!(loaded.language.grammar.categories.len(), 2);
    }
}

#[test]
fn bad_imports_are_reported_at_their_use() {
    let main = "use \"none.lan\"\nuse \"none\"\nuse \"none.lsql\"\nuse \"loop.lan\"\nuse \"paper.lan\"\n(a) --> (b).";
    let loaded =
        project(&[("main.lan", main), ("loop.lan", "use \"main.lan\""), ("paper.lan", "language P")]);
    expect![[r#"
        bad-import at `use "none.lan"`: there is no file `none.lan`
        bad-import at `use "none"`: no definition named `none` comes with LangLens
        bad-import at `use "none.lsql"`: there is no file `none.lsql`
        bad-import at `use "paper.lan"`: `paper.lan` declares its own notation, and this file is classic
        import-cycle at `use "main.lan"`: `main.lan` leads back to this file: main.lan → loop.lan → main.lan
    "#]]
    .assert_eq(&faults(&loaded));
    assert!(loaded.language.incomplete);
    assert_eq!(conclusions(&loaded), ["(a) --> (b)"]);
}

#[test]
fn items_that_cannot_stand_are_reported() {
    let text = "Relation ::= (step Expression (f))\nlanguage L\njudgment e\nequation a = b\nremove Nothing\n\
                --- A\n(a) --> (b).\n--- A\n(b) --> (a).\nE = E.\n(a) --> succ(E).";
    expect![[r#"
        syntax at `(f)`: a relation's argument must be the name of a category
        misplaced-item at `language L`: `language` must be the first item of its file, and come only once
        misplaced-item at `judgment e`: `judgment` needs declared notation, and this file is classic
        misplaced-item at `equation`: `equation` needs declared notation, and this file is classic
        duplicate-name at `--- A
        (b) --> (a).`: there is already a rule named `A`
        syntax at `E = E`: only a premise can be a comparison or a negation
        syntax at `succ(E)`: there is no function `succ`
    "#]]
    .assert_eq(&faults(&load_text(text)));
    let misspelt = project(&[("main.lan", "use \"base.lan\"\nremove Onee"), ("base.lan", BASE)]);
    assert_eq!(misspelt.faults[0].help.as_deref(), Some("did you mean `One`?"));
}

#[test]
fn no_edit_makes_lowering_or_completion_panic() {
    let files = [
        include_str!("../../../../test-data/classic/polymorphic.lan"),
        include_str!("../../../../test-data/classic/stores.lan"),
        include_str!("../../../../test-data/classic/priorities.lan"),
    ];
    let mut random = fastrand::Rng::with_seed(2);
    for round in 0..240 {
        let mut words: Vec<&str> = files[round % 3].split_inclusive([' ', '\n']).collect();
        for _ in 0..random.usize(1..12) {
            let terms = [
                "R ",
                "(x)R ",
                "(X)",
                "U[E/x] ",
                "x ",
                "X ",
                "C ",
                "Gamma ",
                "(map L L) ",
                "",
                words[random.usize(..words.len())],
            ];
            let at = random.usize(..words.len());
            words[at] = terms[random.usize(..terms.len())];
        }
        let loaded = load_text(&words.concat());
        let completed = lower::complete(&loaded.language);
        let faults = lower::completion_faults(&loaded.language);
        assert!(completed.rules.len() + faults.len() >= loaded.language.rules.len());
        for fault in &faults {
            assert_ne!(loaded.text(fault.at), "", "{}", fault.message);
        }
    }
}
