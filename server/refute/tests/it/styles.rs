//! Sound languages in styles that the plain statement of preservation does not fit, and faults in them.

use expect_test::expect;
use refute::Verdict;

use crate::support::Definition;

const CORE: &str = "\
language Core

Type T ::= Top | Int | Bool | T1 → T2 @right
Expression e ::= x | one | yes | e1 e2 @app @left | succ e | λx:T. e @abs @bind(x in e)
Value v ::= one | yes | λx:T. e
Name x ::= name
Env Γ ::= map x T

judgment Γ ⊢ e : T  @typeOf @out(T)

Γ ⊢ x : T  if Γ(x) = T  (T-Var)
Γ ⊢ one : Int  (T-One)
Γ ⊢ yes : Bool  (T-Yes)
Γ ⊢ succ e : Int  if Γ ⊢ e : Int  (T-Succ)
Γ ⊢ λx:T1. e : T1 → T2  if Γ, x:T1 ⊢ e : T2  (T-Abs)
";

const APPLY: &str = "Γ ⊢ e1 e2 : T2  if Γ ⊢ e1 : T1 → T2, Γ ⊢ e2 : T1  (T-App)\n";

const SUBTYPES: &str = "
Context E ::= [] | E e | v E | succ E
judgment T1 <: T2
judgment e ⟶ e'  @step @out(e')

T <: T  (S-Refl)
T <: Top  (S-Top)
T1 → T2 <: T3 → T4  if T3 <: T1, T2 <: T4  (S-Arrow)
(λx:T. e) v ⟶ e[v/x]  (Beta)
succ one ⟶ one  (Succ)
E[e] ⟶ E[e']  if e ⟶ e'  (Inside)
";

fn outline(definition: &Definition) -> String {
    let names: Vec<_> = definition.subject.properties().iter().map(|it| it.name.as_str()).collect();
    format!("{names:?} {}", definition.subject.lack().map_or("", |lack| &lack.message))
}

#[test]
fn without_subsumption_a_step_may_make_the_type_smaller() {
    let apply = "Γ ⊢ e1 e2 : T2  if Γ ⊢ e1 : T1 → T2, Γ ⊢ e2 : T3, T3 <: T1  (T-App)\n";
    let text = [CORE, apply, SUBTYPES].concat();
    assert_eq!(Definition::of(&text).trial("preservation").verdict, Verdict::Passed);
    let widening = Definition::of(&text.replace("T3 <: T1  (T-App)", "T1 <: T3  (T-App)"));
    let claim = widening.counterexample("preservation").claims.remove(0);
    assert_eq!((widening.holds(&claim), Definition::of(&text).holds(&claim)), (Some(false), Some(true)));
}

#[test]
fn a_wrong_variance_is_laid_at_its_rule() {
    let subsumption = "Γ ⊢ e : T2  if Γ ⊢ e : T1, T1 <: T2  (T-Sub)\n";
    let text = [CORE, APPLY, subsumption, SUBTYPES].concat().replace("if T3 <: T1", "if T1 <: T3");
    let first = Definition::of(&text).counterexample("preservation").blame.remove(0);
    expect!["a short search finds no fault if `T1 <: T3` becomes `T3 <: T1`"].assert_eq(&first.evidence);
}

#[test]
fn a_machines_stack_gives_no_false_alarm() {
    let machine = "
Stack K ::= halt | arg e K | fun v K
judgment ⟨e, K⟩ ⟶ ⟨e', K'⟩  @step @out(e', K')

⟨e1 e2, K⟩ ⟶ ⟨e1, arg e2 K⟩  (Push)
⟨v, arg e K⟩ ⟶ ⟨e, fun v K⟩  (Swap)
⟨v, fun (λx:T. e) K⟩ ⟶ ⟨e[v/x], K⟩  (Beta)
";
    expect!["[] progress and preservation are not tested: `K` in `⟨e, K⟩ ⟶ ⟨e', K'⟩` holds the rest of the program, and nothing types it"]
        .assert_eq(&outline(&Definition::of(&[CORE, APPLY, machine].concat())));
}

#[test]
fn where_locations_have_no_type_progress_follows_the_whole_run() {
    let cells = "
Type T ::= ... | Ref T
Expression e ::= ... | new e | get e | l @runtime
Value v ::= ... | l
Place l ::= name @runtime
Store μ ::= map l v
Context E ::= [] | E e | v E | succ E | new E | get E
judgment e, μ ⟶ e', μ'  @step @out(e', μ')

Γ ⊢ new e : Ref T  if Γ ⊢ e : T  (T-New)
Γ ⊢ get e : T  if Γ ⊢ e : Ref T  (T-Get)
(λx:T. e) v, μ ⟶ e[v/x], μ  (Beta)
succ one, μ ⟶ one, μ  (Succ)
new v, μ ⟶ l, μ[l ↦ v]  if l ∉ dom(μ)  (New)
get l, μ ⟶ μ(l), μ  (Get)
E[e], μ ⟶ E[e'], μ'  if e, μ ⟶ e', μ'  (Inside)
";
    let text = [CORE, APPLY, cells].concat();
    let sound = Definition::of(&text);
    expect![[r#"["progress"] preservation is not tested: nothing types the store `μ`"#]]
        .assert_eq(&outline(&sound));
    assert_eq!(sound.trial("progress").verdict, Verdict::Passed);
    let forgetful = Definition::of(&text.replace("l, μ[l ↦ v]", "l, μ"));
    let summary = forgetful.summary("progress");
    assert!(summary.contains("but reaches `get l`, which is no value"), "{summary}");
}

#[test]
fn a_stated_property_blames_only_what_its_counterexample_uses() {
    let claim = "\nproperty claim:\n  ∅ ⊢ e : T\n  ---\n  not e ∈ Value\n";
    let definition = Definition::of(&[CORE, APPLY, SUBTYPES, claim].concat());
    let found = definition.counterexample("claim");
    assert_eq!(found.blame.len(), 1, "{:?}", found.blame);
}

#[test]
fn a_type_variable_that_escapes_is_laid_at_its_rule() {
    let packages = "
Type T ::= ... | X | Some X. T @bind(X in T)
Expression e ::= ... | pack T1, e as T2 | open e1 as X, x in e2 @bind(X in e2) @bind(x in e2)
Value v ::= ... | pack T1, v as T2
TypeName X ::= name
judgment e ⟶ e'  @step @out(e')

Γ ⊢ pack T1, e as Some X. T2 : Some X. T2  if Γ ⊢ e : T2[T1/X]  (T-Pack)
Γ ⊢ open e1 as X, x in e2 : T2  if Γ ⊢ e1 : Some X. T1, Γ, x:T1 ⊢ e2 : T2  (T-Open)
open (pack T1, v as T2) as X, x in e ⟶ e[T1/X][v/x]  (Open)
";
    let suspects = Definition::of(&[CORE, packages].concat()).suspects("preservation");
    assert!(suspects.contains(&"T-Open".into()), "{suspects:?}");
}
