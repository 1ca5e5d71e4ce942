//! Tables of `.lan` files: judgments with unknowns, and metafunctions.

use expect_test::expect;
use model::{Budget, Language, Tabulated};
use tabulate::{Choice, Ending, Subject};

use crate::support::{WORK, drawn, lines, table};

const TYPABLE: &str = include_str!("../../../../examples/tabulation/typable.lan");
const STLC: &str = include_str!("../../../../examples/stlc.lan");

const SUMS: &str = "language Sums
index k
Type T ::= Bool @bool | T1 → T2 @arrow @right
Expression e ::= x @var | n @num | e1 e2 @app @left | e1 plus e2 @plus @left | λx:T. e @abs @bind(x in e)
Name x ::= name
Number n ::= int
Byte b ::= { j : Int | 0 ≤ j ∧ j < 256 }
Value v ::= n | λx:T. e
Row r ::= {T1, ..., Tk} @row
judgment e ⟶ e'  @step @out(e')
judgment T small  @small

n3 = n1 + n2
n1 > 3
--------------- Add
n1 plus n2 ⟶ n3

--------------------- Beta
(λx:T. e) v ⟶ e[v/x]

---------- Base
Bool small

---------- Again
Bool small

function size : Expression -> Int
  size(λx:T. e) = 1 + size(e)
  size(e1 e2) = 1 + size(e1) + size(e2)
  size(e1 plus e2) = 1 + size(e1) + size(e2)
  size(e) = 1

function kind : Expression -> Int
  kind(v) = 0
  kind(x) = 1
  kind(e1 e2) = 2

function half : Byte -> Int
  half(b) = 0  when b > 300
  half(b) = 1  when b > 127
  half(b) = 2

function same : Name, Name -> Int
  same(x, x) = 1
  same(x1, x2) = 0

function width : Row -> Int
  width({T1, ..., Tk}) = k

function from : Type -> Type
  from(T1 → T2) = T1

function takesBool : Type -> Int
  takesBool(T) = 1  when from(T) = Bool
  takesBool(T) = 0
";

/// The language, and the subject of each of these `tabulate` items.
fn subjects<const N: usize>(text: &str, items: [&str; N]) -> (Language, [Subject; N]) {
    let items = items.map(|item| format!("\ntabulate {item}\n")).concat();
    let language = Language::clone(&lower::load_text(&format!("{text}{items}")).language);
    let own = &language.tabulations[language.tabulations.len() - N..];
    let subjects = std::array::from_fn(|at| match &own[at].subject {
        Tabulated::Formula(formula) => Subject::formula(&language, formula),
        Tabulated::Function(name) => {
            Subject::function(&language, language.functions.iter().find(|it| it.name == *name).unwrap())
        }
    });
    (language, subjects)
}

fn formula(text: &str, formula: &str) -> model::Formula {
    match subjects(text, [formula]).0.tabulations.pop().map(|it| it.subject.clone()) {
        Some(Tabulated::Formula(formula)) => formula,
        _ => panic!("`{formula}` is no formula"),
    }
}

#[test]
fn typable_terms_are_counted() {
    for (size, count) in [(1, 1), (2, 2), (3, 9), (4, 40), (5, 238), (6, 1_564), (7, 11_807)] {
        let (_, [subject]) =
            subjects(TYPABLE, [&format!("∅ ⊢ ?e : ?T uses {}z leaving z", "s ".repeat(size))]);
        let summary = table(&subject).count(u64::MAX, &mut Budget::uncancellable(WORK));
        assert_eq!((summary.rows, summary.ending), (count, Ending::Complete));
        if size < 6 {
            assert_eq!(lines(&subject, u64::MAX, WORK).0.len() as u64, count);
        }
    }
}

#[test]
fn an_endless_judgment_is_listed_fairly() {
    let (_, [subject]) = subjects(STLC, ["∅ ⊢ ?e : ?T"]);
    expect![[r#"
        ?e                    │ result
        true                  │ Bool
        false                 │ Bool
        λx:?T1. true          │ ?T1 → Bool
        λx:?T1. false         │ ?T1 → Bool
        λx:?T1. x             │ ?T1 → ?T1
        λx:?T1. λx:?T2. true  │ ?T1 → ?T2 → Bool
        λx:?T1. λx:?T2. false │ ?T1 → ?T2 → Bool
        λx:?T1. λx1:?T2. x    │ ?T1 → ?T2 → ?T1
        8 rows, partial: cut at the limit on rows
    "#]]
    .assert_eq(&drawn(&subject, 8));
}

#[test]
fn a_bound_ends_the_table_of_a_judgment() {
    let size = "
function size : Expression -> Int
  size(λx:T. e) = 1 + size(e)
  size(e1 e2) = 1 + size(e1) + size(e2)
  size(if e1 then e2 else e3) = 1 + size(e1) + size(e2) + size(e3)
  size(e) = 1
";
    let text = format!("{STLC}{size}");
    let (language, [subject]) = subjects(&text, ["∅ ⊢ ?e : Bool"]);
    let (lines, summary) =
        lines(&subject.within(&language, formula(&text, "size(?e) ≤ 4")).unwrap(), 99, WORK);
    // Two constants, eight conditionals, and a function with one of three bodies on one of two arguments.
    assert_eq!((lines.len(), summary.ending), (16, Ending::Complete));
}

#[test]
fn two_derivations_give_one_row_and_arithmetic_gives_a_condition() {
    let (_, subjects) = subjects(SUMS, ["?T small", "?e ⟶ ?r"]);
    expect![[r#"
        ?T   │ result
        Bool │ true
        1 row, complete

        ?e              │ when    │ result
        ?n1 plus ?n2    │ ?n1 > 3 │ ?n1 + ?n2
        (λx:_. ?e1) ?v1 │         │ ?e1[?v1/x]
        2 rows, complete
    "#]]
    .assert_eq(&subjects.each_ref().map(|it| drawn(it, 9)).join("\n"));
    assert_eq!(table(&subjects[0]).count(9, &mut Budget::uncancellable(WORK)).rows, 1);
}

#[test]
fn metafunctions_are_driven_like_functions() {
    let (_, subjects) = subjects(SUMS, ["kind", "half", "same", "takesBool", "width"]);
    expect![[r#"
        ?e       │ result
        ?x1      │ 1
        ?n1      │ 0
        _ _      │ 2
        _ plus _ │ fail
        λ_:_. _  │ 0
        5 rows, complete

        ?b │ when                │ result
        ?b │ ?b > 127 ∧ ?b < 256 │ 1
        ?b │ ?b ≥ 0 ∧ ?b ≤ 127   │ 2
        2 rows, complete

        ?x1 │ ?x2 │ when      │ result
        ?x1 │ ?x1 │           │ 1
        ?x1 │ ?x2 │ ?x1 ≠ ?x2 │ 0
        2 rows, complete

        ?T          │ result
        Bool        │ 0
        Bool → _    │ 1
        (_ → _) → _ │ 0
        3 rows, complete

        ?r           │ result
        {}           │ 0
        {_}          │ 1
        {_, _}       │ 2
        {_, _, _}    │ 3
        {_, _, _, _} │ 4
        5 rows, partial: cut at the limit on rows
    "#]]
    .assert_eq(&subjects.each_ref().map(|it| drawn(it, 5)).join("\n"));
    let tests = |subject: &Subject| {
        let suite = table(subject).tests(Choice::EachResult, 5, &mut Budget::uncancellable(WORK));
        suite.items(&subject.title, &["kind_1".into()]).join("\n")
    };
    expect![[r#"
        test kind_2: kind(x) = 1
        test kind_3: kind(0) = 0
        test kind_4: kind(x x) = 2
        // `kind(x plus x)` is stuck
        test half_1: half(128) = 1
        test half_2: half(0) = 2
        test same_1: same(x, x) = 1
        test same_2: same(x, x1) = 0
        test takesBool_1: takesBool(Bool) = 0
        test takesBool_2: takesBool(Bool → Bool) = 1
        test width_1: width({}) = 0
        test width_2: width({Bool}) = 1
        test width_3: width({Bool, Bool}) = 2
        test width_4: width({Bool, Bool, Bool}) = 3
        test width_5: width({Bool, Bool, Bool, Bool}) = 4"#]]
    .assert_eq(&subjects.each_ref().map(tests).join("\n"));
}

#[test]
fn a_sum_is_inverted() {
    let (language, [subject]) = subjects(SUMS, ["size"]);
    expect![[r#"
        ?e        │ result
        λx:_. ?x1 │ 2
        λx:_. ?n1 │ 2
        2 rows, complete
    "#]]
    .assert_eq(&drawn(&subject.giving(&language, model::TermKind::Int(2.into()).into()), 9));
}
