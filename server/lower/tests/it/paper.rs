//! Paper-style items: what they lower to, and what is said of bad ones.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use expect_test::{Expect, expect};
use lower::{Input, Loaded};
use model::{Claim, Rule};
use notation::Printer;

/// Loads a text as if it were a file beside the examples.
fn load(text: &str) -> Loaded {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/unsaved.lan");
    lower::load(&path, text, &mut |path| fs::read_to_string(path))
}

pub fn extending(file: &str, items: &str) -> Loaded {
    load(&format!("language Extension\n\nuse \"{file}\"\n\n{items}\n"))
}

fn faults(loaded: &Loaded) -> String {
    let mut text = String::new();
    for fault in &loaded.faults {
        write!(text, "{} at `{}`: {}", fault.code.name, loaded.text(fault.at), fault.message).unwrap();
        writeln!(text, "{}", fault.help.as_ref().map_or(String::new(), |help| format!(" ({help})"))).unwrap();
    }
    text
}

#[track_caller]
pub fn reports(file: &str, items: &str, expected: Expect) {
    expected.assert_eq(&faults(&extending(file, items)));
}

/// The named rules, properties and tests, one a line.
#[track_caller]
pub fn shows(loaded: &Loaded, names: &[&str], expected: Expect) {
    assert_eq!(faults(loaded), "");
    let (language, printer) = (&loaded.language, Printer::new(&loaded.language.grammar));
    let show_rule = |rule: &Rule| {
        let premises: Vec<_> = rule.premises.iter().map(|premise| printer.formula(premise)).collect();
        format!("{}  if  {}", printer.formula(&rule.conclusion), premises.join("  and  "))
    };
    let mut text = String::new();
    for name in names {
        let rule =
            language.rules.iter().chain(&language.properties).find(|it| it.name == Some((*name).into()));
        let shown =
            match (rule, language.tests.iter().find(|test| test.name == *name).map(|test| &test.claim)) {
                (Some(rule), _) => show_rule(rule),
                (_, Some(Claim::Holds(formula))) => printer.formula(formula),
                (_, Some(Claim::Only(formulas))) => format!("only {}", printer.formula(&formulas[0])),
                (_, Some(Claim::Stuck(state))) => format!("stuck {}", printer.state(state)),
                (_, Some(Claim::Behaves(_, behaviour))) => format!("{behaviour:?}"),
                (None, None) => "absent".into(),
            };
        writeln!(text, "{name}: {}", shown.trim_end_matches("  if  ")).unwrap();
    }
    expected.assert_eq(&text);
}

const STORE: &str = "Store μ ::= map x v\njudgment e \"|\" μ ⟶ e' \"|\" μ'    @step @out(e', μ')";

#[test]
fn inherited_items_thread_a_store() {
    let names = ["E-Beta", "E-Context", "argument_goes_first", "boolean_is_no_function"];
    shows(
        &extending("stlc.lan", STORE),
        &names,
        expect![[r#"
        E-Beta: (λx:T. e) v | μ ⟶ e[v/x] | μ
        E-Context: E[e] | μ ⟶ E[e'] | μ'  if  e | μ ⟶ e' | μ'
        argument_goes_first: only (λb:Bool. if b then false else true) if true then false else true | ∅ ⟶ (λb:Bool. if b then false else true) false | _
        boolean_is_no_function: stuck true false | ∅
    "#]],
    );
}

#[test]
fn an_inherited_property_holds_for_every_store() {
    let store = "Store μ ::= map y u\njudgment t, μ ⟶ t', μ'    @step @out(t', μ')";
    shows(
        &extending("../test-data/paper/untyped.lan", store),
        &["deterministic"],
        expect![[r#"
        deterministic: t1 = t2  if  t, μ ⟶ t1, _  and  t, μ ⟶ t2, _
    "#]],
    );
}

#[test]
fn inherited_rules_hand_on_a_new_input() {
    shows(
        &extending("ml.lan", ""),
        &["T-App", "T-Abs", "T-LetPoly"],
        expect![[r#"
        T-App: Γ; Σ ⊢ e1 e2 : T2  if  Γ; Σ ⊢ e1 : T1 → T2  and  Γ; Σ ⊢ e2 : T1
        T-Abs: Γ; Σ ⊢ λx. e : T1 → T2  if  Γ, x:T1; Σ ⊢ e : T2
        T-LetPoly: Γ; Σ ⊢ let x = v in e : T  if  Γ; Σ ⊢ v : _  and  Γ; Σ ⊢ e[v/x] : T
    "#]],
    );
}

#[test]
fn states_and_logs_pass_through_ranges_and_choices() {
    let loaded = extending("../test-data/paper/counters.lan", "");
    shows(
        &loaded,
        &["Number", "Plus", "Tuple", "Either", "Halts"],
        expect![[r#"
        Number: c, n ⇓ c, n ! ""
        Plus: c, e1 + e2 ⇓ c'', n ! s ++ s'  if  c, e1 ⇓ c', n1 ! s  and  c', e2 ⇓ c'', n2 ! s'  and  n = n1 + n2
        Tuple: c, [e1, ..., ek] ⇓ ck', [v1, ..., vk] ! sk  if  c_{1-1}' = c ∧ s_{1-1} = "" ∧ (c_{i-1}', ei ⇓ ci'', vi ! si' ∧ ci' = ci'' ∧ si = s_{i-1} ++ si' for i ∈ 1..k)
        Either: c, e1 else e2 ⇓ c', v ! s  if  c, e1 ⇓ c'', v ! s' ∧ c' = c'' ∧ s = "" ++ s' ∨ c, e2 ⇓ c''', v ! s'' ∧ c' = c''' ∧ s = "" ++ s''
        Halts: e halts  if  0, e ⇓ c', _ ! s
    "#]],
    );
}

#[test]
fn a_judgment_keeps_its_places() {
    reports(
        "stlc.lan",
        "judgment ⊢ e : T    @typeOf @out(T)",
        expect![[r#"
        changed-judgment at `judgment ⊢ e : T    @typeOf @out(T)`: `typeOf` has lost its place `Γ` (keep every place, or give the new judgment another name)
    "#]],
    );
    reports(
        "stlc.lan",
        "judgment e ⟶ e' : T    @step @out(e', T)",
        expect![[r#"
        changed-judgment at `judgment e ⟶ e' : T    @step @out(e', T)`: inherited rules cannot tell the new output `T` (add an input of its category too, or make it a sequence, set, bag, map or integer)
    "#]],
    );
}

#[test]
fn rules_are_replaced_and_removed() {
    let loaded = extending("stlc.lan", "remove E-IfFalse\n\n--- E-Beta\n(λx:T. e1) e2 ⟶ e1[e2/x]");
    shows(
        &loaded,
        &["E-Beta", "E-IfFalse"],
        expect![[r#"
        E-Beta: (λx:T. e1) e2 ⟶ e1[e2/x]
        E-IfFalse: absent
    "#]],
    );
}

#[test]
fn an_alias_keeps_a_language_apart() {
    let loaded = load("language Both\n\nuse \"stlc.lan\"\nuse \"stlc.lan\" as S\n");
    assert_eq!(faults(&loaded), "");
    let concluding = |name: &str| {
        let conclusions = loaded.language.rules.iter().filter_map(|rule| rule.conclusion.as_judgment());
        conclusions.filter(|(judgment, _)| *judgment == name).count()
    };
    assert_eq!((concluding("step"), concluding("S.step")), (4, 4));
    assert_eq!(loaded.language.tests.len(), extending("stlc.lan", "").language.tests.len());
}

#[test]
fn what_two_imports_share_is_inherited_once() {
    let both = load("language Both\n\nuse \"stlc.lan\"\nuse \"stlc.lan\"\n");
    let one = extending("stlc.lan", "");
    assert_eq!((&both.language.grammar, &both.language.rules), (&one.language.grammar, &one.language.rules));
}

#[test]
fn bad_imports_are_named() {
    reports(
        "missing.lan",
        "",
        expect![[r#"
        bad-import at `use "missing.lan"`: there is no file `missing.lan` (a path is relative to this file's folder)
    "#]],
    );
    reports(
        "unsaved.lan",
        "",
        expect![[r#"
        import-cycle at `use "unsaved.lan"`: `unsaved.lan` leads back to this file: unsaved.lan → unsaved.lan (move what they share into a file of its own)
    "#]],
    );
}

#[test]
fn free_variables_get_a_warning() {
    reports(
        "stlc.lan",
        "test a: not ∅ ⊢ tru : _\ntest b: (λx:Bool. y y) x ⟶ _\ntest c: stuck negat",
        expect![[r#"
            free-name at `tru`: `tru` is a free name (did you mean `true`?)
            free-name at `y`: `y` is a free name (bind it, or give it an entry in the environment)
            free-name at `x`: `x` is a free name (bind it, or give it an entry in the environment)
            free-name at `negat`: `negat` is a free name (did you mean `negate`?)
        "#]],
    );
}

#[test]
fn names_that_need_no_binder_get_none() {
    reports("stlc.lan", "test a: ∅, y:Bool ⊢ y : Bool\ntest b: {y ↦ Bool} ⊢ y : Bool", expect![""]);
    reports("records.lan", "test a: {tru=true}.tru ⟶ true", expect![""]);
    reports("system-f.lan", "test a: ∅, A, a:A ⊢ a : A", expect![""]);
    reports("ccs.lan", "test a: open.0 —open→ 0", expect![""]);
}

#[test]
fn only_asks_one_question() {
    reports(
        "stlc.lan",
        "test a: only true ⟶ true or false ⟶ true\ntest b: only true = true",
        expect![[r#"
        malformed-item at `false ⟶ true`: this differs from the first alternative in more than its outputs (`only` lists all the results of one judgment, for the same inputs)
        malformed-item at `true = true`: `only` needs a judgment that has an output (list each result, as in `only e ⟶ e1 or e ⟶ e2`; to say that there is none, use `not`)
    "#]],
    );
}

#[test]
fn bad_definitions_and_signatures_are_reported() {
    let items = "def a = true\ndef a = false\ndef true = false\ndef b : Typ = Bool\n\
                 function f : e -> Int\n  f(x) = 1\ntest t: a = a\n  given CT = ∅";
    reports(
        "stlc.lan",
        items,
        expect![[r#"
        duplicate-name at `a`: there is already a `def` named `a`
        duplicate-name at `true`: `true` is already a keyword of the language (give the `def` another name)
        unknown-category at `Typ`: there is no category `Typ` (did you mean `Type`?)
        unknown-category at `e`: there is no category `e` (did you mean `Expression`?)
        unknown-category at `CT`: `CT` is no `given` category (declare it first, as in `given CT ::= map x T`)
    "#]],
    );
}

#[test]
fn a_rule_concludes_a_judgment_and_every_bad_premise_is_reported() {
    reports(
        "stlc.lan",
        "e1 ⟶ T\nΓ ⊢ e2 : e1\n--- Odd\ne1 = e2",
        expect![[r#"
        no-parse at `T`: expected an Expression, found `T`, a Type
        no-parse at `e1`: expected a Type, found `e1`, an Expression
        malformed-item at `e1 = e2`: a rule must conclude a judgment (to claim that this follows from the premises, write a `property`)
    "#]],
    );
}

#[test]
fn start_binds_what_its_state_needs() {
    reports(
        "stlc.lan",
        "start e = e e'\noutput e",
        expect![[r#"
        malformed-item at `e'`: `e'` does not occur on the left of the `=`
        malformed-item at `e`: expected `output STATE = RESULT`
    "#]],
    );
    reports(
        "stlc.lan",
        "start e = e true    @folder",
        expect![[r#"
        malformed-item at `@folder`: `start` takes only the annotation `@file` (name the extension of programs, as in `@file("thr")`)
    "#]],
    );
}

#[test]
fn a_refined_category_keeps_its_predicate() {
    let loaded = load("language Bytes\n\nByte b ::= { k : Int | 0 ≤ k ∧ k < 256 }\n");
    assert_eq!(faults(&loaded), "");
    let byte = loaded.language.grammar.category("Byte").unwrap();
    let Some(model::Type::Refined { predicate, .. }) = &byte.refinement else { panic!("{byte:?}") };
    assert_eq!(Printer::new(&loaded.language.grammar).formula(predicate), "0 ≤ k ∧ k < 256");
    assert_eq!(byte.builtin, Some(model::Builtin::Int));
}

#[test]
fn the_command_line_reads_programs_and_states() {
    let Loaded { scope, language, .. } = extending("ml.lan", "");
    let read = |text| lower::read_term(&scope, &language, text).map(|read| read.value);
    assert!(matches!(read("factorial 3"), Ok(Input::Program(_))));
    assert!(matches!(read("ref 1 | ∅"), Ok(Input::State(state)) if state.len() == 2));
    assert_eq!(u32::from(read("1 + )").unwrap_err().at.start()), 4);

    let formula = lower::read_formula(&scope, "∅; ∅ ⊢ factoral : ?T").unwrap();
    assert_eq!(formula.warnings[0].help.as_deref(), Some("did you mean `factorial`?"));
    assert!(lower::read_program(&scope, &language, "?e", model::NEVER).is_err());
}

#[test]
fn inherited_items_follow_a_restated_category() {
    let names = ["T-Abs", "T-If", "inner_binder_wins", "double_negation"];
    shows(
        &extending("../test-data/paper/polymorphic.lan", ""),
        &names,
        expect![[r#"
        T-Abs: Γ ⊢ λx:T1. e : T1 → T2  if  Γ, x:T1 ⊢ e : T2
        T-If: absent
        inner_binder_wins: ∅ ⊢ λx:Bool → Bool. λx:Bool. x : (Bool → Bool) → Bool → Bool
        double_negation: absent
    "#]],
    );
}

#[test]
fn premises_stand_side_by_side() {
    let rule = "Γ ⊢ e1 : T1  →  T2    Γ ⊢ ei : Ti  for i ∈ 1..n\tT1 ≠ T2  // all three\n--- Wide\n\
                Γ ⊢ e1 {l1=e1', ..., ln=en'} : T2";
    shows(
        &extending("records.lan", rule),
        &["Wide"],
        expect![[r#"
        Wide: Γ ⊢ e1 {l1=e1', ..., ln=en'} : T2  if  Γ ⊢ e1 : T1 → T2  and  Γ ⊢ ei : Ti for i ∈ 1..n  and  T1 ≠ T2
    "#]],
    );
    reports(
        "stlc.lan",
        "e ⟶ e1    e1 ⟶ T\n--- Twice\ne ⟶ e1",
        expect![[r#"
        no-parse at `T`: expected an Expression, found `T`, a Type
    "#]],
    );
    reports(
        "stlc.lan",
        "e ⟶ e1 e1 ⟶ e2\n--- Twice\ne ⟶ e2",
        expect![[r#"
        no-parse at `⟶`: expected the end or an Expression, found `⟶`
    "#]],
    );
}

#[test]
fn forms_that_cannot_be_read_say_what_to_write() {
    reports(
        "records.lan",
        "--- Flip\n{l1=e1, ..., ln=en} ⟶ {ln=en, ..., l1=e1}",
        expect![[r#"
        no-parse at `ln=en, ..., l1=e1`: `ln=en, ..., l1=e1` counts down, but dots count up (to reverse a sequence, define a function)
    "#]],
    );
}

#[test]
fn an_unknown_has_one_sort() {
    reports(
        "stlc.lan",
        "test confused: not ∅ ⊢ ?it : ?it",
        expect![[r#"
        no-parse at `?it`: `?it` is a Type here, but was an Expression (name it after the metavariable of the narrower category, or use two unknowns)
    "#]],
    );
}

#[test]
fn a_language_far_past_the_limit_of_lines_gets_one_error() {
    let mut text = String::from("language Wide\njudgment kb ok\n");
    for line in 1..1100 {
        let tag: String = line.to_string().bytes().map(|digit| char::from(digit - b'0' + b'a')).collect();
        writeln!(text, "Kind{tag} k{tag} ::= leaf{tag}").unwrap();
    }
    text += "\n--- Last\nleafbajj ok\n";
    expect![[r#"
        bad-declaration at `Kindbaab`: a language can have at most 1000 grammar lines (this line and the later ones are left out)
    "#]].assert_eq(&faults(&load(&text)));
}
