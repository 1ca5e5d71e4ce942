//! From classic to paper style.

use expect_test::expect;
use ide::{Depth, TextRange, apply};

use crate::editing::ask;

fn converted(classic: &str) -> Result<String, String> {
    let edit = ask("/a.lan", classic, |it, path, at| it.conversion(path, TextRange::empty(at)));
    Ok(apply(classic, [edit.unwrap()?]))
}

#[test]
fn a_classic_file_converts_to_paper_style_and_means_the_same() {
    let classic = "// Numbers.
Expression E ::= x | (abs T (x)E) | (app E E) | (zero) | (succ E) | (fail)
Type T ::= (nat) | (arrow T T)
Value V ::= (abs T (x)E) | (zero) | (succ V)
Error ::= (fail)
Context C ::= [] | (app C e) | (app v C) | (succ C)
Gamma |- (zero) : (nat).
Gamma |- (fail) : T.
Gamma |- (succ E) : (nat) <== Gamma |- E : (nat).
Gamma |- (abs T1 R) : (arrow T1 T2) <== Gamma, x : T1 |- R : T2.
Gamma |- (app E1 E2) : T2 <== Gamma |- E1 : (arrow T1 T2) /\\ Gamma |- E2 : T1.
(app (abs T R) V) --> R[V/x]. // By value.
";
    let paper = converted(classic).unwrap();
    assert!(paper.contains("// Numbers.") && paper.contains("// By value."));
    let tested = paper
        + "test types: only ∅ ⊢ abs(nat, y. succ(y)) : arrow(nat, nat)
test rejects: not ∅ ⊢ app(zero, zero) : _
test runs: only succ(app(abs(nat, y. succ(y)), zero)) ⟶* succ(succ(zero))
test fails: only succ(app(fail, zero)) ⟶* fail
";
    assert_eq!(
        ask("/a.lan", &tested, |it, path, _| it.clone().waiting().diagnostics(path, Depth::Examples)),
        [],
        "{tested}"
    );
}

#[test]
fn a_classic_file_without_variables_converts() {
    let classic = "Expression E ::= (zero) | (succ E)
Type T ::= (nat)
Value V ::= (zero) | (succ V)
Gamma |- (zero) : (nat).
Gamma |- (succ E) : (nat) <== Gamma |- E : (nat).
";
    let paper = converted(classic).unwrap();
    assert!(paper.contains("Γ ⊢ succ(E) : nat") && !paper.contains("T-Var"), "{paper}");
}

const EXTENDED: &str = "Expression E ::= x | (abs T (x)E) | (zero) | (succ E) | (twice E)
Type T ::= (nat) | (arrow T T)
Value V ::= (zero) | (succ V) | (abs T R)
Error ::=
Context C ::= [] | (succ C) | (twice C)

function double : Expression -> Expression
  double((zero)) = (zero)
  double((succ E)) = (succ (succ double(E)))

--- T-Var
Gamma |- (zero) : (nat).
Gamma |- (succ E) : (nat) <== Gamma |- E : (nat).
Gamma |- (twice E) : (nat) <== Gamma |- E : (nat).
Gamma |- (abs T1 R) : (arrow T1 T2) <== Gamma, x : T1 |- R : T2.
(twice V) --> double(V).

def one = (succ (zero))
def two = (succ one)
test doubles: only (twice one) -->* two
test infers: Gamma |- (abs (nat) (y)y) : ?T
test rejects: not Gamma |- (succ (abs (nat) (x)x)) : _
test halts: stuck (twice (abs (nat) (x)x))
test wrong: (twice one) -->* one

property deterministic:
  E --> E1
  E --> E2
  --------
  E1 = E2
";

#[test]
fn tests_definitions_functions_and_properties_are_converted_and_keep_their_verdicts() {
    let paper = converted(EXTENDED).unwrap();
    let verdicts = |text: &str| -> Vec<_> {
        let lenses =
            ask("/a.lan", text, |it, path, _| it.clone().waiting().lenses_within(path, Depth::Examples));
        lenses
            .into_iter()
            .filter_map(|lens| Some(lens.title.strip_prefix("Run test: ")?.to_owned()))
            .collect()
    };
    expect![[r#"
        language A

        Expression E ::= x
                       | abs(T, x. E)    @abs @bind(x in E)
                       | zero            @zero
                       | succ(E)         @succ
                       | twice(E)        @twice

        Type T ::= nat              @nat
                 | arrow(T1, T2)    @arrow

        Value V ::= zero | succ(V) | abs(T, x. E)

        Context C ::= [] | succ(C) | twice(C)

        Name x ::= name
        Env Γ ::= map x T

        judgment Γ ⊢ E : T    @typeOf @out(T)
        judgment E ⟶ E'    @step @out(E')

        Γ(x) = T
        --------- T-Var2
        Γ ⊢ x : T

        E ⟶ E'
        ------------ E-Context
        C[E] ⟶ C[E']

        function double : Expression -> Expression
          double(zero) = zero
          double(succ(E)) = succ(succ(double(E)))

        -------------- T-Var
        Γ ⊢ zero : nat

        Γ ⊢ E : nat
        -----------------
        Γ ⊢ succ(E) : nat

        Γ ⊢ E : nat
        ------------------
        Γ ⊢ twice(E) : nat

        Γ, x:T1 ⊢ E : T2
        ---------------------------------
        Γ ⊢ abs(T1, x. E) : arrow(T1, T2)

        --------------------
        twice(V) ⟶ double(V)

        def one = succ(zero)

        def two = succ(one)

        test doubles: only twice(one) ⟶* two

        test infers: ∅ ⊢ abs(nat, y. y) : ?T

        test rejects: not (∅ ⊢ succ(abs(nat, x. x)) : _)

        test halts: stuck twice(abs(nat, x. x))

        test wrong: twice(one) ⟶* one

        property deterministic:
          E ⟶ E1
          E ⟶ E2
          -------
          E1 = E2
    "#]]
    .assert_eq(&paper);
    assert_eq!(verdicts(EXTENDED), ["passed", "passed", "passed", "passed", "failed"]);
    assert_eq!(verdicts(&paper), verdicts(EXTENDED));
}

#[test]
fn a_file_that_cannot_be_converted_says_why() {
    let base = "Expression E ::= (zero) | (succ E)\nValue V ::= (zero)\n";
    let rests = [
        "(succ --> V.",
        "(succ E) --> 1.",
        "(succ E) --> (pred E).",
        "value (succ V).",
        "(odd A B).",
        "Frame F ::= (typed E T)",
        "use \"references.lan\"",
    ];
    expect![[r#"
        the file has errors
        on line 3, a number has no category in a classic grammar
        `succ(E) ⟶ pred(E)` would have an error: `pred` is neither a keyword nor a metavariable
        a rule cannot run: a rule cannot conclude `value`
        nothing tells the categories of the arguments of `odd`; give them in a `Relation` line
        on line 3, nothing tells the category of `T`; add a grammar line for it
        the file uses another definition"#]]
    .assert_eq(&rests.map(|rest| converted(&format!("{base}{rest}")).unwrap_err()).join("\n"));
}

#[test]
fn an_abstract_machine_converts() {
    let classic = "Expression E ::= x | (abs T (x)E) | (app E E)
Type T ::= (bool)
Value V ::= (abs T R)
Continuation K ::= (mt) | (arg E K) | (fun V K)
Relation ::= (step Expression Continuation Expression Continuation)
(app E1 E2) ; K --> E1 ; (arg E2 K).
V ; (arg E K) --> E ; (fun V K).
V ; (fun (abs T R) K) --> R[V/x] ; K.
";
    let tested = converted(classic).unwrap()
        + "def id = abs(bool, y. y)\ntest runs: only app(id, app(id, id)) ; mt ⟶* id ; mt\n";
    let found = ask("/a.lan", &tested, |it, path, _| it.clone().waiting().diagnostics(path, Depth::Examples));
    assert_eq!(found, [], "{tested}");
}
