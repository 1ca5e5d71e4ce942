//! Tests from tables, and what tests look at.

use expect_test::expect;
use machine::{Program, TestResult};
use model::{Budget, Origin};
use tabulate::{Choice, neighbourhood, unreached};

use crate::support::{FILE, NATURALS, WORK, language, module, subject, table};

fn budget() -> Budget<'static> {
    Budget::uncancellable(WORK)
}

/// The items, which are checked to pass.
fn tests(text: &str, function: &str, choice: Choice) -> String {
    let subject = subject(text, function, "", "");
    let items = table(&subject)
        .tests(choice, 50, &mut Budget::uncancellable(10 * WORK))
        .items(function, &[])
        .join("\n");
    let language = language(&format!("{text}\n{items}"));
    for test in &language.tests {
        let result = machine::test(&Program::compile(&language), test, &mut budget());
        assert!(matches!(result, TestResult::Passed(_)), "{}", test.name);
    }
    items + "\n"
}

#[test]
fn each_result_gets_a_test_that_passes() {
    let text = r#"
def kind = \n s -> if n * 2 > 9 then 1 else if s != "" && s != "a" then 2 else div 6 n
def agree = \f (x : Int) -> f x && !f (x + 1)
def second : { xs : List { n : Int | n > 4 } | length xs > 1 } -> Bool = \xs -> true
def inner = \r -> match r.left with | Some (a, _) -> a | None -> false
"#;
    expect![[r#"
        test kind_1: kind 8 "" = 1
        test kind_2: kind 1 "" = 6
        test kind_3: kind 0 "aa" = 2
        // `kind 0 ""` is stuck
        test agree_1: agree (\_ -> false) 0 = false
        test agree_2: agree (\x -> if x = 0 then true else false) 0 = true
        test second_1: second (Cons 5 (Cons 5 Nil)) = true
        test inner_1: inner { left = None } = false
        test inner_2: inner { left = Some (true, 0) } = true
    "#]]
    .assert_eq(&["kind", "agree", "second", "inner"].map(|it| tests(text, it, Choice::EachResult)).concat());
}

#[test]
fn a_call_that_ends_only_lazily_is_reported() {
    let text = format!("{NATURALS}def first = \\b -> if b then fst (1, loop 0) else 2");
    expect![[r#"
        test first_1: first false = 2
        // `first true` does not end within 1000000 steps when it is run by value
    "#]]
    .assert_eq(&tests(&text, "first", Choice::EachResult));
}

#[test]
fn a_neighbourhood_is_the_row_of_a_tests_inputs() {
    let claims = [
        "le Z (S (S (S (S (S Z)))))",
        "!le (S Z) Z",
        "le (S Z) (S Z)",
        "le (S (S Z)) (S Z) = false",
        "clip 7 [1, 2] = 5",
        r"keep (\n -> n > 1) [1, 2, 1] = [2]",
    ];
    let more = r"def clip = \n xs -> if n > 5 && xs != [] then 5 else n
def keep = \p xs -> filter p xs";
    let around = |claim: &str| {
        let language = language(&format!("{NATURALS}{more}\ntest it: {claim}"));
        let found = neighbourhood(&language, Some(FILE), &language.tests[0], &mut budget()).unwrap();
        found.line.class(&found.columns) + "\n"
    };
    expect![[r#"
        a = Z, b = _
        a = S _, b = Z
        a = S Z, b = S _
        a = S (S _), b = S Z
        xs = Cons _ _, n > 5
        p = { n1 -> false, n2 -> true }, xs = Cons n1 (Cons n2 (Cons n1 Nil)), n1 != n2
    "#]]
    .assert_eq(&claims.map(around).concat());
}

const LE: &str = r"data Nat = Z | S Nat
def le = \a b -> match a with | Z -> true | S m -> (match b with | Z -> false | S n -> le m n)
";

fn holes(text: &str) -> (Vec<Origin>, String) {
    let holes = unreached(&module(text), FILE, &mut budget());
    let (_, range, map) = lower::fun::load(FILE, text).items.swap_remove(1);
    let mut ranges: Vec<_> = holes.iter().map(|hole| map.range(hole.node)).collect();
    ranges.sort_by_key(|range| (range.start(), std::cmp::Reverse(range.end())));
    ranges.dedup_by(|later, earlier| earlier.contains_range(*later));
    let mut body = text[range].trim().to_owned();
    ranges.iter().rev().for_each(|&hole| body.replace_range(std::ops::Range::<usize>::from(hole), "?"));
    (holes, body + "\n")
}

#[test]
fn each_useful_test_leaves_fewer_holes() {
    let mut text = LE.to_owned();
    let claims = ["le Z Z", "le Z (S (S Z))", "!le (S Z) Z", "le (S Z) (S Z)", "!le (S (S Z)) (S Z)"];
    let after = |(number, claim)| {
        text += &format!("test t{number}: {claim}\n");
        holes(&text).1
    };
    expect![[r#"
        def le = \a b -> match a with | Z -> true | S m -> (?)
        def le = \a b -> match a with | Z -> true | S m -> (?)
        def le = \a b -> match a with | Z -> true | S m -> (match b with | Z -> false | S n -> ?)
        def le = \a b -> match a with | Z -> true | S m -> (match b with | Z -> false | S n -> le m ?)
        def le = \a b -> match a with | Z -> true | S m -> (match b with | Z -> false | S n -> le m n)
    "#]]
    .assert_eq(&claims.into_iter().enumerate().map(after).collect::<String>());
}

#[test]
fn tests_are_found_for_the_holes() {
    let text = format!("{LE}test zero: le Z Z\n");
    let added = tests(&text, "le", Choice::Reaching(&holes(&text).0));
    expect![[r#"
        test le_1: le (S Z) Z = false
        test le_2: le (S Z) (S Z) = true
        test le_3: le (S (S Z)) (S Z) = false
    "#]]
    .assert_eq(&added);
    assert_eq!(holes(&(text + &added)).0, []);
}

#[test]
fn a_stuck_class_is_found_with_every_argument_forced() {
    let stuck = |expression| {
        let subject = subject("", expression, "", "");
        table(&subject).stuck(&mut budget()).map(|(line, _)| line.class(&subject.columns()))
    };
    assert_eq!(stuck(r"\n -> fst (1, div 1 (n - 2))").as_deref(), Some("n = 2"));
    assert_eq!(stuck(r"\o -> match o with | Some true -> 1 | None -> 0").as_deref(), Some("o = Some false"));
    assert_eq!(stuck(r"\n -> if n > 2 then div 1 (n - 2) else 0"), None);
}
