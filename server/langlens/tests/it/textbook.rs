//! Calculi written as their papers print them.

use expect_test::{Expect, expect};

use crate::{running::check_in, support::Project};

const COMMANDS: &str = "\
language Commands

Name x ::= name
Number n ::= int
Expression e ::= n | x
Command c ::= skip | x := e | c1; c2    @right
Memory μ ::= map x n

judgment ⟨e, μ⟩ ⇓ n     @out(n)
judgment ⟨c, μ⟩ ⇓ μ'    @step @out(μ')

⟨n, μ⟩ ⇓ n  (Number)
⟨x, μ⟩ ⇓ μ(x)  (Name)
⟨skip, μ⟩ ⇓ μ  (Skip)
⟨x := e, μ⟩ ⇓ μ[x ↦ n]    if ⟨e, μ⟩ ⇓ n  (Assign)
⟨c1; c2, μ⟩ ⇓ μ''    if ⟨c1, μ⟩ ⇓ μ', ⟨c2, μ'⟩ ⇓ μ''  (Then)

test unset: stuck ⟨a := b, {a ↦ 1}⟩
";

const CLOSURES: &str = "\
language Closures

Name x ::= name
Expression e ::= x | e1 e2 @left | λx. e @bind(x in e)
Value v ::= ⟨λx. e, ρ⟩    @bind(x in e)
Env ρ ::= map x v

judgment ρ ⊢ e ⇓ v    @step @out(v)

ρ ⊢ x ⇓ ρ(x)  (Name)
ρ ⊢ λx. e ⇓ ⟨λx. e, ρ⟩  (Close)
ρ ⊢ e1 e2 ⇓ v    if ρ ⊢ e1 ⇓ ⟨λx. e, ρ'⟩, ρ ⊢ e2 ⇓ v2, ρ'[x ↦ v2] ⊢ e ⇓ v  (Apply)
";

const SCOPES: &str = "\
language Scopes

index i, n
Name x, f ::= name
Expression e ::= x
    | e1 e2                                @left
    | λx. e                                @bind(x in e)
    | rec f x = e1 in e2                   @bind(f, x in e1) @bind(f in e2)
    | all x1 = e1, ..., xn = en in e       @bind(x1, ..., xn in e1, ..., en, e)
    | each {x1 → e1; e1', ..., xn → en; en'}    @bind(xi in ei, ei')

judgment e ⟶ e'    @step @out(e')

(λx. e1) e2 ⟶ e1[e2/x]  (Beta)
";

const EFFECTS: &str = "\
language Effects

Name x ::= name
Operation op ::= name
Value v ::= x | unit | fun x ↦ c    @bind(x in c)
Computation c ::= return v | call op | v1 v2
ValueType A ::= Unit
ComputationType C ::= A ! Δ
Effects Δ ::= set op
given Σ ::= map op A

judgment c ⟶ c'    @step @out(c')
judgment ⊢ c : C    @out(C)

(fun x ↦ c) v ⟶ c[v/x]  (Beta)
⊢ return unit : Unit ! Δ  (Return)
⊢ call op : Σ(op) ! {op}  (Call)
";

const KINDS: &str = "\
language Kinds

Name x ::= name
TypeName X ::= name
Term t ::= x | λX::K. t    @bind(X in t)
Type T ::= X | λX::K. T    @bind(X in T)
Kind K ::= * | K1 ⇒ K2    @right
Env Γ ::= ∅ | Γ, x:T | Γ, X::K    @env

judgment Γ ⊢ T :: K    @out(K)

Γ ⊢ X :: K    if X::K ∈ Γ  (Name)
Γ ⊢ λX::K1. T :: K1 ⇒ K2    if Γ, X::K1 ⊢ T :: K2  (Abs)

def Second = λX::* ⇒ *. λX::*. X
def constant = λX::*. y

test newest_entry_wins: only ∅ ⊢ Second :: (* ⇒ *) ⇒ * ⇒ *
";

const PROCESSES: &str = "\
language Processes

Process P, Q ::= 0 | tick.P | P | Q    @left

judgment P ⟶ Q    @step @out(Q)

tick.P | Q ⟶ P | Q  (Tick)

proposition done: 0 | _
proposition X: tick._ | _
";

#[track_caller]
fn check(definition: &str, args: &[&str], expected: Expect) {
    let args = [&[args[0], "a.lan"], &args[1..]].concat();
    check_in(&Project::new(&[("a.lan", definition)]), &args, expected);
}

#[test]
fn these_calculi_raise_no_alarm() {
    for definition in [COMMANDS, CLOSURES, SCOPES, EFFECTS, KINDS, PROCESSES] {
        let output = Project::new(&[("a.lan", definition)]).run(&["check", "--tests", "a.lan"]);
        assert_eq!(output.stdout + &output.stderr, "Checked 1 file: no findings.\n", "{definition}");
    }
}

#[test]
fn a_big_step_with_no_next_program_is_a_whole_run() {
    check(
        COMMANDS,
        &["run", "-e", "a := 1; skip; b := a"],
        expect![[r#"
        status 0
        {a ↦ 1, b ↦ 1}
    "#]],
    );
    check(
        COMMANDS,
        &["run", "-e", "⟨a := b, {b ↦ 2}⟩"],
        expect![[r#"
        status 0
        {a ↦ 2, b ↦ 2}
    "#]],
    );
    check(
        COMMANDS,
        &["run", "-e", "a := b"],
        expect![[r#"
        status 1
        ! the program is stuck after 0 steps
        !
        ! ✗ ⟨a := b, ∅⟩ ⇓ ?μ1   Assign
        ! └─ ✗ ⟨b, ∅⟩ ⇓ ?n1     Name
        !    └─ ✗ ?n1 = ∅(b)
        !         b has no entry in ∅
    "#]],
    );
    check(
        COMMANDS,
        &["search", "-e", "skip"],
        expect![[r#"
        status 2
        ! the search cannot start: the judgment `@step` gives no next program; `run` and `derive` take big steps
    "#]],
    );
    check(
        CLOSURES,
        &["run", "-e", "(λa. λb. a) (λc. c)"],
        expect![[r#"
        status 0
        ⟨λb. a, {a ↦ ⟨λc. c, ∅⟩}⟩
    "#]],
    );
}

#[test]
fn a_name_with_several_scopes_is_renamed_in_all() {
    let project = Project::new(&[("a.lan", SCOPES)]);
    let step = |body: &str| project.run(&["run", "a.lan", "-e", &format!("(λy. {body}) f")]).stdout;
    assert_eq!(step("rec f x = f y in f"), "rec f1 x = f1 f in f1\n");
    assert_eq!(step("rec f x = f x in f y"), "rec f1 x = f1 x in f1 f\n");
    assert_eq!(step("rec f x = f y in λf1. f f1"), "rec f2 x = f2 f in λf1. f2 f1\n");
    assert_eq!(step("rec f f1 = f y in f"), "rec f1 f11 = f1 f in f1\n");
    assert_eq!(step("all g = f, f = y in f g"), "all g = f1, f1 = f in f1 g\n");
    assert_eq!(step("each {f → f; y, f → f; f}"), "each {f1 → f1; f, f → f; f}\n");
}

#[test]
fn a_function_that_is_applied_keeps_its_parentheses() {
    check(
        EFFECTS,
        &["run", "--trace", "-e", "(fun a ↦ return a) unit"],
        expect![[r#"
        status 0
           (fun a ↦ return a) unit
        ⟶  return unit   Beta
        return unit
    "#]],
    );
}

#[test]
fn a_step_that_opens_a_binder_has_its_rule_and_its_own_name() {
    let machine = CLOSURES.replace("@step", "")
        + "\njudgment e; ρ ⟶ e'; ρ'    @step @out(e', ρ')\n\n(λx. e1) e2; ρ ⟶ e1; ρ[x ↦ v]    if ρ ⊢ e2 ⇓ v  (Call)\n";
    check(
        &machine,
        &["run", "--trace", "-e", "(λa. a) (λb. b)"],
        expect![[r#"
        status 0
           (λa. a) λb. b
        ⟶  a; {a ↦ ⟨λb. b, ∅⟩}   Call
        a; {a ↦ ⟨λb. b, ∅⟩}
    "#]],
    );
    for (arrow, reason) in [("⟶", "`a` only looks as expected"), ("⟶*", "which only looks as expected")] {
        let formula = format!("(λa. a) (λa. a); ∅ {arrow} a; {{a ↦ ⟨λa. a, ∅⟩}}");
        let output = Project::new(&[("a.lan", &machine)]).run(&["derive", "a.lan", &formula]);
        assert!(output.stdout.contains(reason), "{}", output.stdout);
    }
}

#[test]
fn progress_waits_for_final_terms_where_no_computation_is_a_value() {
    let typed = EFFECTS.replace("@out(C)", "@typeOf @out(C)");
    let progress = |text: &str| Project::new(&[("a.lan", text)]).run(&["test", "a.lan", "--effort", "1"]);
    let untested = progress(&typed);
    assert_eq!(untested.status, 0, "{}", untested.stdout);
    assert!((untested.stdout + &untested.stderr).contains("add a line `Result r ::= …`"));
    let tested = progress(&format!("{typed}\nResult r ::= return v\n"));
    assert!(tested.stdout.contains("failed     progress\n      `call "), "{}", tested.stdout);
}

#[test]
fn derive_takes_given_values() {
    check(
        EFFECTS,
        &["derive", "⊢ call get : ?C given Σ = {get ↦ Unit}"],
        expect![[r#"
        status 0
        ───────────────────────── Call
        ⊢ call get : Unit ! {get}

        ?C = Unit ! {get}
    "#]],
    );
    check(
        EFFECTS,
        &["derive", "⊢ call get : ?C given Σ = {get ↦ unit}"],
        expect![[r#"
        status 2
        ! error[no-parse]: expected a ValueType, found `unit`
        !  --> FORMULA:1:34
        !   |
        ! 1 | ⊢ call get : ?C given Σ = {get ↦ unit}
        !   |                                  ^^^^
        !   |
        !   = help: did you mean `Unit`?
        !
    "#]],
    );
}

#[test]
fn a_def_of_another_category_is_named() {
    check(
        KINDS,
        &["derive", "∅ ⊢ λX::*. constant :: _"],
        expect![[r#"
        status 1
        No derivation: `constant` has no entry in `∅, X::*` (Name)

        ✗ ∅ ⊢ λX::*. constant :: * ⇒ ?K1   Abs
        └─ ✗ ∅, X::* ⊢ constant :: ?K1     Name
           └─ ✗ (∅, X::*)(constant) = ?K1
                constant has no entry in ∅, X::*
        ! warning[free-name]: `constant` is a free name
        !  --> FORMULA:1:12
        !   |
        ! 1 | ∅ ⊢ λX::*. constant :: _
        !   |            ^^^^^^^^
        !   |
        !   = help: the `def` of this name is of the category `Term`, which cannot stand here; for another, write `def constant : Category = …`
        !
    "#]],
    );
}

#[test]
fn ltl_has_the_textbooks_spellings() {
    check(
        PROCESSES,
        &["ltl", "-e", "tick.0 | 0", "X && G (X ⇒ F done) || false"],
        expect![[r#"
        status 0
        The formula holds (2 states).
    "#]],
    );
    check(
        &PROCESSES.replace("proposition X", "proposition busy"),
        &["ltl", "-e", "tick.0 | 0", "X done"],
        expect![[r#"
            status 0
            The formula holds (2 states).
        "#]],
    );
}

#[test]
fn a_word_that_is_no_metavariable_says_how_to_become_one() {
    let lines = "Context E ::= [] | E | P\nBox b ::= box x. Pr  @bind(x in Pr)\nName x ::= name\n\ntick.P_next ⟶ 0  (Next)\n";
    check(
        &format!("{PROCESSES}\n{lines}"),
        &["check"],
        expect![[r#"
        status 1
        error[bad-declaration]: `E` alone adds nothing to `Context`
          --> a.lan:12:20
           |
        12 | Context E ::= [] | E | P
           |                    ^
           |
           = help: if the `|` beside it is an operator, write `"|"`; for a keyword, write `"E"`

        error[bad-declaration]: `Pr` is a keyword here, and no metavariable
          --> a.lan:13:33
           |
        13 | Box b ::= box x. Pr  @bind(x in Pr)
           |                                 ^^
           |
           = help: a metavariable is a root with digits or primes; or add this word to its category's roots

        error[no-parse]: `P_next` is neither a keyword nor a metavariable
          --> a.lan:16:6
           |
        16 | tick.P_next ⟶ 0  (Next)
           |      ^^^^^^
           |
           = help: a subscript is digits or a declared index; for a word, add `P_next` to the roots of `Process`

        Checked 1 file: 3 errors, 0 warnings. To learn more: langlens explain bad-declaration
    "#]],
    );
}

#[test]
fn an_operator_is_tabulated_by_its_sign() {
    let join = "language Levels\n\nLevel l ::= L | H\n\nfunction _ ⊔ _ : Level, Level -> Level\n  L ⊔ l = l\n  H ⊔ _ = H\n";
    check(
        join,
        &["tabulate", "⊔"],
        expect![[r#"
        status 0
        ?l1 │ ?l2 │ result
        L   │ ?l2 │ ?l2
        H   │ _   │ H
        2 rows, complete
    "#]],
    );
}

#[test]
fn habits_from_other_functional_languages_get_help() {
    let text =
        "def odd (n : Int) = n mod 2\ndef up : { n : Int | n > 0 } -> { m : Int | m > n } = \\k -> k + 1\n";
    check_in(
        &Project::new(&[("a.fun", text)]),
        &["check", "a.fun"],
        expect![[r#"
        status 1
        error[not-a-function]: this has type `Int`, so it cannot be applied to an argument
         --> a.fun:1:21
          |
        1 | def odd (n : Int) = n mod 2
          |                     ^
          |
          = help: `mod` goes before its arguments: `mod a b`

        error[ill-formed]: `n` is not in scope here
         --> a.fun:2:49
          |
        2 | def up : { n : Int | n > 0 } -> { m : Int | m > n } = \k -> k + 1
          |                                                 ^
          |
          = help: to speak of a parameter further right, name it: `(n : …) -> …`

        Checked 1 file: 2 errors, 0 warnings. To learn more: langlens explain not-a-function
    "#]],
    );
}

#[test]
fn a_program_may_follow_its_store_and_have_no_values() {
    let definition = "language Marks\nName x ::= name\nCommand c ::= skip | mark x\nStore σ ::= map x c\n\
        judgment ⟨σ, c⟩ ⟶ ⟨σ', c'⟩ @step @out(σ', c')\n\n⟨σ, mark x⟩ ⟶ ⟨σ[x ↦ skip], skip⟩  (Mark)\n";
    check(
        definition,
        &["run", "-e", "mark a"],
        expect![[r#"
        status 0
        ⟨{a ↦ skip}, skip⟩
    "#]],
    );
}
