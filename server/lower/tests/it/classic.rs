//! Classic files: as they are written, and as they run.

use std::fmt::Write;

use expect_test::{Expect, expect, expect_file};
use lower::{Loaded, complete, completion_faults, load_text};
use model::{Language, Rule};
use notation::Printer;

const BINDERS: &str =
    "Expression E ::= x | (abs T (x)E) | (app E E) | (absT (X)E) | (split E (x)(x)E) | (pair E E)
Type T ::= (arrow T T) | (mu (X)T)
Value V ::= (abs T R)
";

fn load(text: &str) -> Loaded {
    let loaded = load_text(text);
    assert_eq!(loaded.faults, []);
    loaded
}

fn rules(language: &Language) -> String {
    let printer = Printer::new(&language.grammar);
    let mut shown = String::new();
    for rule in &language.rules {
        let Rule { name, premises, conclusion, .. } = &**rule;
        let premises: Vec<String> = premises.iter().map(|premise| printer.formula(premise)).collect();
        let name = name.map_or(String::new(), |name| format!("{name}: "));
        let arrow = if premises.is_empty() { "" } else { "  <==  " };
        writeln!(shown, "{name}{}{arrow}{}", printer.formula(conclusion), premises.join("  /\\  ")).unwrap();
    }
    shown
}

/// The completed rules, and then why any is missing.
fn check(grammar: &str, written: &str, expected: Expect) {
    let loaded = load(&format!("{grammar}\n{written}"));
    let (completed, faults) = (complete(&loaded.language), completion_faults(&loaded.language));
    let mut shown = rules(&completed);
    for fault in faults {
        writeln!(shown, "at `{}`: {}", loaded.text(fault.at), fault.message).unwrap();
    }
    expected.assert_eq(&format!("{shown}{}", if completed.incomplete { "incomplete\n" } else { "" }));
}

#[test]
fn completion_writes_out_binders_contexts_and_errors() {
    let language = load(include_str!("../../../../test-data/classic/polymorphic.lan")).language;
    expect_file!["../../../../test-data/classic/polymorphic.txt"].assert_eq(&rules(&complete(&language)));
}

#[test]
fn completion_passes_the_store_through() {
    let language = load(include_str!("../../../../test-data/classic/stores.lan")).language;
    let completed = complete(&language);
    expect_file!["../../../../test-data/classic/stores.txt"].assert_eq(&rules(&completed));
    assert_eq!(complete(&completed), completed);
}

#[test]
fn rules_are_lowered_as_written() {
    let text = "Γ, x : T1 | Sigma ⊢ R : T2 ⟸ Gamma, X |- (f (x)R[V/x]) : T ∧ value v.\nP --(a)--> P' <== P -/-L--> /\\ (p P).";
    let language = load(text).language;
    let names = |rule: &Rule| -> Vec<_> {
        rule.formulas()
            .filter_map(|formula| formula.as_judgment())
            .map(|(name, terms)| (name.as_str(), terms.len()))
            .collect()
    };
    assert_eq!(names(&language.rules[0]), [("typeOf", 3), ("typeOf", 3), ("value", 1)]);
    assert_eq!(names(&language.rules[1]), [("step", 3), ("nstep", 2), ("p", 1)]);
    expect![[r#"
        Gamma, x : T1 |- R : T2  <==  Gamma, X |- (f (x)R[V/x]) : T  /\  value v
        P --(a)--> P'  <==  P -/-L-->  /\  (p P)
    "#]]
    .assert_eq(&rules(&language));
}

#[test]
fn each_binder_has_its_own_variable() {
    check(
        BINDERS,
        "(split (pair V1 V2) R) --> R[V1/x][V2/x].
         (app (abs T1 (x)E1) (abs T2 (x)E2)) --> (abs T1 (x)E2[E1/x]).
         (abs T (x)(app E x)) --> E.
         (abs T R) --> (abs T R') <== R --> R'.
         (mu R) <: R[(mu R)/x].
         Gamma |- (pair E1 E2) : T <== Gamma, x : T |- E1 : T.
         Gamma, x : T |- x : T.
         (tabs R) --> R[X/X].",
        expect![[r#"
            variable: Gamma |- x : T  <==  Gamma(x) = T
            (split (pair V1 V2) (x)(x1)R) --> R[V1/x][V2/x1]
            (app (abs T1 (x)E1) (abs T2 (x1)E2)) --> (abs T1 (x)E2[E1/x1])  <==  x # E2
            (abs T (x)(app E x)) --> E  <==  x # E
            (abs T (x)R) --> (abs T (x)R')  <==  R --> R'
            (mu (X)R) <: R[(mu (X)R)/X]
            Gamma |- (pair E1 E2) : T  <==  x ∉ dom(Gamma)  /\  Gamma, x : T |- E1 : T
            Gamma |- x : T  <==  Gamma(x) = T
            (tabs (X1)R) --> R[X/X1]
        "#]],
    );
}

#[test]
fn a_rule_with_no_meaning_is_left_out_with_its_reason() {
    check(
        &format!("{BINDERS}Context C ::= [] | (app e e) | (pair C C)"),
        "(app (abs T R) V) --> R.
         (app E1 E2) --> E1[E2/x].
         Gamma |- (absT R) : T <== Gamma, x : T |- R : T.
         value (pair E1 E2).",
        expect![[r#"
            variable: Gamma |- x : T  <==  Gamma(x) = T
            at `R`: `R` stands for a binder, but is used here as a term
            at `E1`: `E1` is not a binder here, so it has no variable to substitute for
            at `R`: `R` binds `X`, but is opened here with `x`
            at `value (pair E1 E2)`: a rule cannot conclude `value`
            at `(app e e)`: a context has one hole, but this has 0
            at `(pair C C)`: a context has one hole, but this has 2
            incomplete
        "#]],
    );
}

#[test]
fn a_premise_that_no_rule_concludes_is_reported() {
    check(
        BINDERS,
        "(small (pair E1 E2)) <== (smal E1) /\\ (small E1 E2) /\\ not (large E1).",
        expect![[r#"
        (small (pair E1 E2))  <==  (smal E1)  /\  (small/2 E1 E2)  /\  not (large E1)
        at `(smal E1)`: no rule concludes this `smal`, so the rule never applies
        at `(small E1 E2)`: no rule concludes this `small`, so the rule never applies
    "#]],
    );
}

#[test]
fn a_fresh_key_is_one_of_those_listed() {
    check(
        "Expression E ::= (new) | (at L)\nLabel L ::= (one) | (two)\nHeap H ::= (map L E)",
        "(new) ; H --> (at L) ; H <== (fresh H (new) L).",
        expect![[r#"
            (new) ; H --> (at L) ; H  <==  (L = (one) or L = (two)) /\ L ∉ dom(H)
        "#]],
    );
}

#[test]
fn the_tests_of_classic_files_pass_on_the_machine() {
    let files = [
        include_str!("../../../../test-data/classic/polymorphic.lan"),
        include_str!("../../../../test-data/classic/priorities.lan"),
        include_str!("../../../../test-data/classic/recursive.lan"),
        include_str!("../../../../test-data/classic/stores.lan"),
        "Expression E ::= (z) | (s E)\n(s E) --> E <== value E.\ntest nothing_is_a_value: stuck (s (z))",
    ];
    for text in files {
        let language = complete(&load(text).language);
        assert_eq!(language.tests.len(), text.matches("\ntest ").count());
        let program = machine::Program::compile(&language);
        for test in &language.tests {
            let result = machine::test(&program, test, &mut model::Budget::uncancellable(100_000));
            assert!(matches!(result, machine::TestResult::Passed(_)), "{}: {result:?}", test.name);
        }
    }
}
