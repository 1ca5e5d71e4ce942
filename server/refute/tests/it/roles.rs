//! Progress and preservation where the parts of a language have other names, and what is said where they lack.

use expect_test::expect;
use refute::Verdict;

use crate::support::Definition;

const TESTS: &str = "\
language Tests

Term t ::= yes | no | zero | abort | if t1 then t2 else t3
Ty T ::= Bool | Nat
Value v ::= yes | no | zero
Error err ::= abort
Ctx E ::= [] | if E then t1 else t2

judgment t : T     @typeOf @out(T)
judgment t ⟶ t'    @step @out(t')

--- Yes
yes : Bool

--- No
no : Bool

--- Zero
zero : Nat

--- Abort
abort : T

t1 : Bool    t2 : T    t3 : T
--- If
if t1 then t2 else t3 : T

--- Then
if yes then t2 else t3 ⟶ t2

--- Else
if no then t2 else t3 ⟶ t3

--- Escape
if abort then t2 else t3 ⟶ abort

t ⟶ t'
--- Inside
E[t] ⟶ E[t']
";
const VALUES: &str = "Value v ::= yes | no | zero";
const STEP: &str = "judgment t ⟶ t'    @step @out(t')";

fn edited(edits: &[(&str, &str)]) -> String {
    edits.iter().fold(TESTS.into(), |text: String, (from, to)| {
        assert!(text.contains(from), "{from}");
        text.replace(from, to)
    })
}

#[test]
fn other_names_keep_both_properties_and_the_guess_is_told() {
    let judged = "judgment t val\n\n--- V1\nyes val\n\n--- V2\nno val\n\n--- V3\nzero val\n";
    let renamings = [
        ("Value v", "Val w", "`Val` as Value"),
        ("Value v", "Values w", "`Values` as Value"),
        ("Value v", "V w", "`V` as Value"),
        ("Value v", "Answer a", "`Answer` as Value"),
        ("Value v", "Done v", "`Done` as Value"),
        (VALUES, judged, "`t val` as Value"),
        ("Error err", "Exn err", "`Exn` as Error"),
        ("Error err ::=", "Result r ::= v |", "`Result` as final"),
        ("@typeOf", "@hasType", "`t : T` as typeOf"),
        ("@step", "", "`t ⟶ t'` as step"),
    ];
    for (from, to, guess) in renamings {
        let sound = Definition::of(&edited(&[(from, to)]));
        assert_eq!((sound.subject.guesses(), sound.subject.lack()), (&[guess.to_string()][..], None));
        for property in ["progress", "preservation"] {
            assert_eq!(sound.trial(property).verdict, Verdict::Passed, "{to}: {property}");
        }
        let unsound = Definition::of(&edited(&[(from, to), ("t1 : Bool", "t1 : Nat")]));
        assert!(unsound.summary("progress").starts_with("`if zero then"), "{to}");
    }
}

#[test]
fn contexts_of_another_name_are_blamed() {
    let definition = Definition::of(&edited(&[("if E then t1 else t2", "if v then E else t2")]));
    assert_eq!(definition.suspects("progress")[0], "Ctx");
}

fn lack(edits: &[(&str, &str)]) -> String {
    let subject = Definition::of(&edited(edits)).subject;
    let names: Vec<_> = subject.properties().iter().map(|it| it.name.as_str()).collect();
    format!("{names:?} {}", subject.lack().map_or("", |lack| &lack.message))
}

#[test]
fn a_property_that_cannot_be_derived_is_missed_aloud() {
    let second = format!("{STEP}\njudgment t ↝ t'    @out(t')\n\n--- Other\nyes ↝ no\n").replace("@step", "");
    let safety = "property safety:\n  t : T\n  t ⟶* t'\n  ---\n  t' : T\n";
    let lacks = [
        lack(&[(VALUES, "")]),
        lack(&[(VALUES, "Constant c ::= yes | no")]),
        lack(&[(VALUES, safety)]),
        lack(&[(STEP, &second)]),
        lack(&[("@step", "@eval"), ("⟶", "⇓")]),
        lack(&[
            (STEP, "Mode m ::= fast | slow\njudgment m ⊢ t ⟶ t'  @step @out(t')"),
            ("\nif yes", "\nm ⊢ if yes"),
            ("\nif no", "\nm ⊢ if no"),
            ("\nif abort", "\nm ⊢ if abort"),
            ("\nt ⟶", "\nm ⊢ t ⟶"),
            ("\nE[t]", "\nm ⊢ E[t]"),
        ]),
    ];
    expect![[r#"
        ["preservation"] progress is not tested: no category says which members of `Term` are values
        ["preservation"] progress is not tested: no category says which members of `Term` are values
        ["safety", "preservation"] 
        [] progress and preservation are not tested: no judgment is named `@step`
        [] progress and preservation are not tested: no judgment is named `@step`
        [] progress and preservation are not tested: `m` in `m ⊢ t ⟶ t'` has no empty value for a run to start from"#]].assert_eq(&lacks.join("\n"));
}

const CELLS: &str = "\
language Cells

Term t ::= x | unit | a @runtime | ref t | let x = t1 in t2 @bind(x in t2)
Name x ::= name
Place a ::= name @runtime
Type T ::= Unit | Ref T
Value v ::= unit | a
Env Γ ::= map x T
Typing Σ ::= map a T
Store σ ::= map a v

judgment Σ; Γ ⊢ t : T        @typeOf @out(T)
judgment σ; t ⟶ σ'; t'    @step @out(σ', t')

Γ(x) = T
--- Var
Σ; Γ ⊢ x : T

--- Unit
Σ; Γ ⊢ unit : Unit

Σ(a) = T
--- Place
Σ; Γ ⊢ a : Ref T

Σ; Γ ⊢ t : T
--- Ref
Σ; Γ ⊢ ref t : Ref T

Σ; Γ ⊢ t1 : T1    Σ; Γ, x:T1 ⊢ t2 : T2
--- Let
Σ; Γ ⊢ let x = t1 in t2 : T2

--- Bind
σ; let x = v in t ⟶ σ; t[v/x]

a ∉ dom(σ)
--- New
σ; ref v ⟶ σ[a ↦ v]; a
";

#[test]
fn an_environment_after_a_store_typing_stays_empty() {
    assert_eq!(Definition::of(CELLS).trial("preservation").verdict, Verdict::Passed);
    let open = Definition::of(&CELLS.replace("σ; t[v/x]", "σ; t"));
    assert!(open.summary("preservation").starts_with("`let x = unit in x`"));
}

#[test]
fn the_claim_about_a_lost_cell_holds_once_the_cell_is_stored() {
    let faulty = Definition::of(&CELLS.replace("σ[a ↦ v]; a", "σ; a"));
    let claim = faulty.counterexample("preservation").claims.remove(0);
    assert_eq!((faulty.holds(&claim), Definition::of(CELLS).holds(&claim)), (Some(false), Some(true)));
}
