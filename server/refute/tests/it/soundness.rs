//! Progress and preservation, unasked.

use expect_test::expect;
use model::Budget;
use refute::{Options, Verdict};

use crate::support::{CLASSIC, Definition, edited};

#[test]
fn sound_languages_pass_and_run() {
    let files = ["stlc.lan", "ml.lan", "records.lan", "system-f.lan"];
    for definition in files.map(Definition::open).into_iter().chain([Definition::of(CLASSIC)]) {
        for name in ["progress", "preservation"] {
            let search = definition.trial(name);
            assert_eq!(search.verdict, Verdict::Passed);
            assert!(search.effort.stepped > 0 && search.effort.size >= 2, "{:?}", search.effort);
        }
    }
}

#[test]
fn a_counterexample_is_small_and_comes_with_its_reasons() {
    let definition = Definition::open("benchmarks/stlc/bug-5.lan");
    let found = definition.counterexample("preservation");
    expect!["`tl (cons 0 nil)` has type `List` and steps to `0`, which does not"]
        .assert_eq(&found.summary(&definition.printer));
    assert_eq!(found.derivations[0].rule.unwrap().name.unwrap(), "App");
    assert_eq!(found.path.unwrap().steps[0].rules.last().unwrap().name.unwrap(), "Tl");
    assert!(found.why_not.is_some());
}

#[test]
fn the_claim_fails_until_the_fault_is_mended() {
    let model = Definition::open("benchmarks/stlc/model.lan");
    for (bug, name) in
        [(1, "progress"), (2, "progress"), (7, "progress"), (5, "preservation"), (8, "preservation")]
    {
        let faulty = Definition::open(&format!("benchmarks/stlc/bug-{bug}.lan"));
        let claim = faulty.counterexample(name).claims.remove(0);
        assert_eq!((faulty.holds(&claim), model.holds(&claim)), (Some(false), Some(true)), "bug {bug}");
    }
}

#[test]
fn a_cell_has_one_type() {
    let text =
        "language Small\nuse \"benchmarks/miniml/bug-1.lan\"\n\nremove Unit, Zero, Succ, Assign, Seq\n";
    let found = Definition::of(text).counterexample("preservation");
    assert_eq!(found.path.unwrap().steps.last().unwrap().rules.last().unwrap().name.unwrap(), "New");
}

#[test]
fn a_store_must_hold_what_its_typing_says() {
    let text = "language Lossy\nuse \"ml.lan\"\n\na ∉ dom(μ)\n--- E-Ref\nref v | μ ⟶ a | μ[a ↦ unit]\n";
    expect!["`ref true` has type `Ref Bool` and steps to `a | {a ↦ unit}`, which does not"]
        .assert_eq(&Definition::of(text).summary("preservation"));
}

const CELLS: &str = "\
language Cells
Type T, S ::= Unit | Nat | Int | Ref T @ref
Term t ::= unit | zero | minusone | l @loc @runtime | ref t @alloc | t1 := t2 @assign
Loc l ::= name
Value v ::= unit | zero | minusone | l
Context E ::= [] | ref E | E := t | v := E
Sig Σ ::= map l T
Store μ ::= map l v
judgment Σ ⊢ t : T  @typeOf @out(T)
judgment S <: T
judgment t | μ ⟶ t' | μ'  @step @out(t', μ')
T <: T  (S-Refl)
Nat <: Int  (S-Nat)
Ref S <: Ref T  if S <: T, T <: S  (S-Ref)
Σ ⊢ t : T  if Σ ⊢ t : S, S <: T  (T-Sub)
Σ ⊢ unit : Unit  (T-Unit)
Σ ⊢ zero : Nat  (T-Zero)
Σ ⊢ minusone : Int  (T-Minus)
Σ ⊢ l : Ref T  if Σ(l) = T  (T-Loc)
Σ ⊢ ref t : Ref T  if Σ ⊢ t : T  (T-Ref)
Σ ⊢ t1 := t2 : Unit  if Σ ⊢ t1 : Ref T, Σ ⊢ t2 : T  (T-Assign)
ref v | μ ⟶ l | μ[l ↦ v]  if l ∉ dom(μ)  (Alloc)
l := v | μ ⟶ unit | μ[l ↦ v]  if l ∈ dom(μ)  (Assign)
E[t] | μ ⟶ E[t'] | μ'  if t | μ ⟶ t' | μ'  (Cong)
";

#[test]
fn a_cell_keeps_its_type() {
    let sound = Definition::of(CELLS);
    assert_eq!(sound.trial("preservation").verdict, Verdict::Passed);
    let covariant = Definition::of(&CELLS.replace("S <: T, T <: S", "S <: T"));
    let found = covariant.counterexample("preservation");
    expect!["`ref zero := minusone` reaches `l := minusone | {l ↦ zero}`, which is well typed under `{l ↦ Nat}` and steps to `unit | {l ↦ minusone}`, which is not"].assert_eq(&found.summary(&covariant.printer));
    assert_eq!(covariant.suspects("preservation")[0], "S-Ref");
    assert_eq!((covariant.holds(&found.claims[0]), sound.holds(&found.claims[0])), (Some(false), Some(true)));
}

#[test]
fn a_write_that_also_allocates_keeps_the_types_of_the_old_cells() {
    let backup = "μ[l' ↦ μ(l)][l ↦ v]  if l ∈ dom(μ), l' ∉ dom(μ)";
    let text = CELLS.replace("μ[l ↦ v]  if l ∈ dom(μ)", backup);
    let sound = Definition::of(&text);
    assert_eq!(sound.trial("preservation").verdict, Verdict::Passed);
    let covariant = Definition::of(&text.replace("S <: T, T <: S", "S <: T"));
    let found = covariant.counterexample("preservation");
    expect!["`ref zero := minusone` reaches `l := minusone | {l ↦ zero}`, which is well typed under `{l ↦ Nat}` and steps to `unit | {l ↦ minusone, l1 ↦ zero}`, which is not"].assert_eq(&found.summary(&covariant.printer));
    assert_eq!((covariant.holds(&found.claims[0]), sound.holds(&found.claims[0])), (Some(false), Some(true)));
}

#[test]
fn a_cell_may_change_its_type_where_rules_change_the_store_typing() {
    let strong = CELLS.replace("Σ ⊢ t1 : Ref T, Σ ⊢ t2 : T", "Σ ⊢ t1 : Ref S, Σ ⊢ t2 : T");
    Definition::of(&strong).case("preservation");
    let split = strong.replace("Σ ⊢ t2 : T", "∅ ⊢ t2 : Int");
    assert_eq!(Definition::of(&split).trial("preservation").verdict, Verdict::Passed);
}

const CALLS: &str = "\
language Calls
index i, n
Type T ::= Int | Bool | (T1, ..., Tn) → T
Expression e ::= x | m | true | test m | e(e1, ..., en)
    | fun (x1:T1, ..., xn:Tn) e    @bind(x1, ..., xn in e) @distinct(x)
Name x ::= name
Number m ::= int
Value v ::= m | true | fun (x1:T1, ..., xn:Tn) e
Env Γ ::= map x T

judgment Γ ⊢ e : T    @typeOf @out(T)

Γ(x) = T
--- Var
Γ ⊢ x : T

--- Number
Γ ⊢ m : Int

--- True
Γ ⊢ true : Bool

--- Test
Γ ⊢ test m : Bool

Γ, x1:T1, ..., xn:Tn ⊢ e : T
--- Fun
Γ ⊢ fun (x1:T1, ..., xn:Tn) e : (T1, ..., Tn) → T

Γ ⊢ e : (T1, ..., Tn) → T
Γ ⊢ ei : Ti  for i ∈ 1..n
--- Call
Γ ⊢ e(e1, ..., en) : T

judgment e ⟶ e'    @step @out(e')

--- Beta
(fun (x1:T1, ..., xn:Tn) e)(e1, ..., en) ⟶ e[e1/x1, ..., en/xn]

e ⟶ e'
--- Callee
e(e1, ..., en) ⟶ e'(e1, ..., en)

m < 255 ∨ m > 255
--- Tested
test m ⟶ true
";

#[test]
fn binders_that_are_distinct_never_repeat() {
    let search =
        |text: &str| Definition::of(text).search("preservation", &Options::default(), 600_000).verdict;
    assert_eq!(search(CALLS), Verdict::Passed);
    assert!(matches!(search(&CALLS.replace(" @distinct(x)", "")), Verdict::Failed(_)));
}

#[test]
fn a_number_that_a_rule_mentions_is_tried() {
    expect!["`test 255` has type `Bool`, but is no value and takes no step"]
        .assert_eq(&Definition::of(CALLS).summary("progress"));
}

#[test]
fn subtyping_is_searched() {
    let text =
        "language Covariant\nuse \"records.lan\"\n\nS1 <: T1\nS2 <: T2\n--- S-Arrow\nS1 → S2 <: T1 → T2\n";
    Definition::of(text).case("preservation");
}

#[test]
fn a_target_that_nothing_determines_is_any_term() {
    expect!["`(if (no) (no) (no))` has type `(bool)` and steps to `(app (no) (no))`, which does not"]
        .assert_eq(&edited("(if (no) E1 E2) --> E2", "(if (no) E1 E2) --> E3").summary("preservation"));
}

#[test]
fn opaque_additions_are_made_only_where_needed() {
    let functions = "Expression E ::= x | (abs T (x)E)\nType T ::= (arrow T T)\nValue V ::= (abs T R)\n\n\
        Gamma |- (abs T1 R) : (arrow T1 T2) <== Gamma, x : T1 |- R : T2.\n";
    let pairs = "Expression E ::= x | (pair E E)\nType T ::= (times T T)\nValue V ::= (pair V V)\n\n\
        Gamma |- (pair E1 E2) : (times T1 T2) <== Gamma |- E1 : T1 /\\ Gamma |- E2 : T2.\n";
    for (text, added) in [(CLASSIC, (false, false)), (functions, (true, false)), (pairs, (true, true))] {
        let definition = Definition::of(text);
        let opaque = definition.subject.opaque();
        assert_eq!((opaque.base_type.is_some(), opaque.constant.is_some()), added);
        assert_eq!(definition.trial("progress").verdict, Verdict::Passed);
    }
}

#[test]
fn a_known_counterexample_costs_no_search_and_a_mended_one_is_dropped() {
    let faulty = Definition::open("benchmarks/stlc/bug-6.lan");
    let options = Options { seed: 0, known: Some(faulty.case("progress")) };
    assert_eq!(
        faulty.search("progress", &options, 1).verdict,
        Verdict::Failed(options.known.clone().unwrap())
    );
    for other in ["benchmarks/stlc/model.lan", "stlc.lan"] {
        assert_eq!(Definition::open(other).search("progress", &options, 5_000).verdict, Verdict::Passed);
    }
}

#[test]
fn a_seed_repeats_and_threads_share_the_work() {
    let definition = Definition::of(CLASSIC);
    let alone = definition.trial("preservation");
    assert_eq!(alone, definition.trial("preservation"));
    let property = definition.property("preservation");
    let deep = refute::search_deep(
        &definition.subject,
        property,
        &Options::default(),
        2,
        40_000,
        &|| false,
        &|_| {},
    );
    assert!(deep.effort.cases > alone.effort.cases);
}

#[test]
fn samples_are_distinct_and_well_typed() {
    let definition = Definition::open("ml.lan");
    let samples =
        refute::sample(&definition.subject, 20, 9, 1, &mut Budget::uncancellable(1_000_000)).unwrap();
    assert_eq!(samples.iter().map(|sample| &sample.term).collect::<std::collections::HashSet<_>>().len(), 20);
    for sample in samples {
        let empty = || model::TermKind::Map(Vec::new()).into();
        let typing =
            model::FormulaKind::Judgment("typeOf".into(), vec![empty(), empty(), sample.term, sample.ty]);
        assert_eq!(definition.holds(&typing.into()), Some(true));
    }
}
