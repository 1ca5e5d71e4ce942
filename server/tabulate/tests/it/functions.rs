//! Tables of the functions of `.fun` files.

use expect_test::expect;
use model::Stop;
use tabulate::{Doubt, Ending, Narrowing, Subject};

use crate::support::{FILE, NATURALS, WORK, drawn, lines, module, subject};

const TREES: &str = include_str!("../../../../examples/tabulation/trees.fun");
const FILTER: &str = include_str!("../../../../examples/tabulation/filter.fun");
const TERMS: &str = include_str!("../../../../examples/tabulation/terms.fun");

fn whole(text: &str, expression: &str) -> String {
    drawn(&subject(text, expression, "", ""), 20)
}

#[test]
fn laziness_makes_the_table_of_small_trees_finite() {
    expect![[r#"
        t                                                │ result
        Empty                                            │ Some (Z, Z)
        Node _ Empty Empty                               │ Some (S Z, S Z)
        Node _ Empty (Node _ Empty Empty)                │ Some (S (S Z), S (S Z))
        Node _ (Node _ Empty Empty) Empty                │ Some (S (S Z), S (S Z))
        Node _ (Node _ Empty Empty) (Node _ Empty Empty) │ Some (S (S (S Z)), S (S Z))
        5 rows, complete
    "#]]
    .assert_eq(&drawn(&subject(TREES, "classify", "", "Some _"), 20));
    for (bounds, some, none) in [("3 2", 5, 18), ("5 3", 21, 176)] {
        let (lines, summary) = lines(&subject(TREES, &format!("within {bounds}"), "", ""), u64::MAX, WORK);
        let nones = lines.iter().filter(|line| line.result == "None").count();
        assert_eq!((lines.len() - nones, nones, summary.ending), (some, none, Ending::Complete));
    }
}

#[test]
fn the_fields_of_a_result_are_driven_under_each_other() {
    expect![[r#"
        a       │ result
        Z       │ (true, true)
        S Z     │ (false, true)
        S (S _) │ (false, false)
        3 rows, complete
    "#]]
    .assert_eq(&whole(NATURALS, r"\a -> (le a Z, le a (S Z))"));
}

#[test]
fn inversion_prunes_so_that_it_ends() {
    expect![[r#"
        a       │ b       │ result
        Z       │ S (S Z) │ S (S Z)
        S Z     │ S Z     │ S (S Z)
        S (S Z) │ Z       │ S (S Z)
        3 rows, complete
    "#]]
    .assert_eq(&drawn(&subject(NATURALS, "add", "", "S (S Z)"), 20));
    expect![[r#"
        xs                  │ result
        Cons _ (Cons _ Nil) │ 2
        1 row, complete
    "#]]
    .assert_eq(&drawn(&subject("", "length", "", "2"), 20));
}

#[test]
fn an_unknown_function_is_the_table_of_its_calls() {
    expect![[r#"
        p                            │ xs                    │ when     │ result
        _                            │ Nil                   │          │ Nil
        { n1 -> true }               │ Cons n1 Nil           │          │ Cons n1 Nil
        { n1 -> false }              │ Cons n1 Nil           │          │ Nil
        { n1 -> true }               │ Cons n1 (Cons n1 Nil) │          │ Cons n1 (Cons n1 Nil)
        { n1 -> false }              │ Cons n1 (Cons n1 Nil) │          │ Nil
        { n1 -> true, n2 -> true }   │ Cons n1 (Cons n2 Nil) │ n1 != n2 │ Cons n1 (Cons n2 Nil)
        { n1 -> true, n2 -> false }  │ Cons n1 (Cons n2 Nil) │ n1 != n2 │ Cons n1 Nil
        { n1 -> false, n2 -> true }  │ Cons n1 (Cons n2 Nil) │ n1 != n2 │ Cons n2 Nil
        { n1 -> false, n2 -> false } │ Cons n1 (Cons n2 Nil) │ n1 != n2 │ Nil
        9 rows, complete within the bounds
    "#]]
    .assert_eq(&drawn(&subject(FILTER, "twice", "length xs <= 2", ""), 20));
    expect![[r#"
        f                                                      │ b     │ result
        { b -> { true -> false } }                             │ b     │ false
        { true -> { true -> true } }                           │ true  │ true
        { false -> { true -> true }, true -> { false -> b1 } } │ false │ b1
        3 rows, complete
    "#]]
    .assert_eq(&whole("", r"\f b -> f b true && f true b"));
    expect![[r#"
        f │ result
        0 rows, partial: an unknown function is given a function, which no table can list
    "#]]
    .assert_eq(&whole("", r"\f -> f (\x -> x + 1) > 0"));
}

#[test]
fn a_call_in_the_argument_of_an_unknown_function_is_remembered() {
    for theorem in [r"\(f : Bool -> Bool) -> f (f (f true)) = f true", r"\f -> f (f 0) = f 0 || f 0 != 0"] {
        let (lines, summary) = lines(&subject("", theorem, "", ""), u64::MAX, WORK);
        assert_eq!(summary.ending, Ending::Complete);
        assert!(!lines.is_empty() && lines.iter().all(|line| line.result == "true"), "{theorem}");
    }
}

#[test]
fn filtering_twice_is_filtering_once() {
    let bound = "length xs <= 2 && below 2 xs";
    let [twice, once] = ["twiceByStream", r"\table xs -> filter (at table) xs"].map(|function| {
        let (mut lines, summary) = lines(&subject(FILTER, function, bound, ""), u64::MAX, WORK);
        lines.sort_by(|a, b| a.inputs.cmp(&b.inputs));
        assert!(summary.is_complete());
        lines
    });
    assert_eq!(twice.len(), 17);
    assert_eq!(twice, once);
}

#[test]
fn a_type_checker_gives_well_typed_terms() {
    let bound = "few e && indicesBelow 2 e && arrowsAtMost 1 g";
    let (lines, summary) = lines(&subject(TERMS, "wanted", bound, "true"), u64::MAX, 10 * WORK);
    let mut rows: Vec<String> = lines.iter().map(|line| line.inputs.join("  ⊢  ") + "\n").collect();
    rows.sort();
    expect![[r#"
        Cons (Arrow Base Base) (Cons Base _)  ⊢  A (V Z) (A (V Z) (A (V Z) (V (S Z))))
        Cons (Arrow Base Base) (Cons Base _)  ⊢  A (V Z) (A (V Z) (V (S Z)))
        Cons Base (Cons (Arrow Base Base) _)  ⊢  A (V (S Z)) (A (V (S Z)) (A (V (S Z)) (V Z)))
        Cons Base (Cons (Arrow Base Base) _)  ⊢  A (V (S Z)) (A (V (S Z)) (V Z))
        4 rows, complete within the bounds"#]]
    .assert_eq(&(rows.concat() + &summary.sentence()));
}

#[test]
fn integers_and_strings_stay_symbolic() {
    let text = r#"
def sign = \n -> if n < 0 then "minus" else if n > 3 then "big" else if n = 2 then "two" else if n > 7 then "never" else "small"
def factorial = \n -> if n <= 0 then 1 else n * factorial (n - 1)
def greet = \s t -> match s with | "hi" -> 1 | _ when s = t -> 2 | _ -> 3
def swap = \r -> if r.x > r.y then { r with x = r.y - 1 } else r
"#;
    let tables = [
        whole(text, "sign"),
        drawn(&subject(text, "sign", "n > 1", ""), 9),
        drawn(&subject(text, "factorial", "", ""), 5),
    ];
    expect![[r#"
        n │ when                       │ result
        n │ n < 0                      │ "minus"
        n │ n > 3                      │ "big"
        2 │                            │ "two"
        n │ n >= 0 && n <= 3 && n != 2 │ "small"
        4 rows, complete

        n │ when  │ result
        n │ n > 3 │ "big"
        2 │       │ "two"
        3 │       │ "small"
        3 rows, complete

        n │ when   │ result
        n │ n <= 0 │ 1
        1 │        │ 1
        2 │        │ 2
        3 │        │ 6
        4 │        │ 24
        5 rows, partial: cut at the limit on rows

        s    │ t │ when                │ result
        "hi" │ _ │                     │ 1
        s    │ s │ s != "hi"           │ 2
        s    │ t │ s != "hi" && s != t │ 3
        3 rows, complete

        r                  │ when     │ result
        { x = n1, y = n2 } │ n1 > n2  │ { x = n2 - 1, y = n2 }
        { x = n1, y = n2 } │ n1 <= n2 │ { x = n1, y = n2 }
        2 rows, complete
    "#]]
    .assert_eq(&[&tables[..], &[whole(text, "greet"), whole(text, "swap")]].concat().join("\n"));
}

#[test]
fn without_a_solver_a_doubtful_row_is_kept_and_said_to_be_so() {
    expect![[r#"
        a │ b │ c │ when                     │ result
        a │ b │ _ │ a >= b                   │ false
        a │ b │ c │ a < b && b >= c          │ false
        a │ b │ c │ a < b && b < c && a > c  │ true
        a │ b │ c │ a < b && b < c && a <= c │ false
        4 rows, complete; some conditions may be impossible, as there is no solver
    "#]]
    .assert_eq(&whole("", r"\a b c -> a < b && b < c && c < a"));
}

#[test]
fn a_refined_parameter_narrows_the_domain() {
    let text = r"
type Positive = { n : Int | n > 0 }
def share : (whole : Int) -> { parts : Positive | parts <= whole } -> Int = \whole parts -> div whole parts
def starts : { xs : List Positive | length xs > 0 } -> Bool = \xs -> head xs > 0
";
    expect![[r#"
        whole │ parts │ when                        │ result
        whole │ parts │ parts > 0 && whole >= parts │ div whole parts
        1 row, complete

        parts │ when                    │ result
        parts │ parts > 0 && parts <= 9 │ div 9 parts
        1 row, complete

        xs        │ when   │ result
        Cons n1 _ │ n1 > 0 │ true
        1 row, complete within the bounds

        a │ b │ when   │ result
        _ │ 0 │        │ fail
        a │ b │ b != 0 │ div a b
        2 rows, complete
    "#]]
    .assert_eq(
        &[
            whole(text, "share"),
            whole(text, "share 9"),
            whole(text, "starts"),
            whole(text, r"\a b -> div a b"),
        ]
        .join("\n"),
    );
}

#[test]
fn a_function_in_a_result_is_its_closure() {
    let tables = [
        r"\b -> if b then (b, \x -> not x) else (not b, \x -> x)",
        r"\x -> let k = x + 1 in (\y -> (\x -> x + k) y, map not)",
        r"\n -> let rec go y = if y = 0 then n else go (y - 1) in go",
        r"\d -> Some (\o -> match o with | Some { a } when a > d -> a | _ -> d)",
    ];
    expect![[r#"
        b     │ result
        true  │ (true, \x -> not x)
        false │ (true, \x -> x)
        2 rows, complete

        x │ result
        x │ (\y -> ((\x1 -> x1 + (x + 1)) y), map not)
        1 row, complete

        n │ result
        n │ let rec go = \y -> if y = 0 then n else go (y - 1) in go
        1 row, complete

        d │ result
        d │ Some (\o -> match o with | Some { a = a } when a > d -> a | _ -> d)
        1 row, complete
    "#]]
    .assert_eq(&tables.map(|expression| whole("", expression)).join("\n"));
}

#[test]
fn a_loop_hides_no_other_row() {
    expect![[r#"
        n       │ result
        S Z     │ 1
        S (S _) │ 2
        2 rows, partial: the budget was spent
    "#]]
    .assert_eq(&whole(NATURALS, r"\n -> match n with | Z -> loop n | S Z -> 1 | S _ -> 2"));
}

#[test]
fn an_endless_table_or_result_stops_at_the_budget() {
    for expression in ["add", r"\n -> let rec more k = S (more k) in more (n + 1)"] {
        let (_, summary) = lines(&subject(NATURALS, expression, "", ""), u64::MAX, 30_000);
        assert_eq!(summary.ending, Ending::Partial(Doubt::Stopped(Stop::Spent)));
    }
}

#[test]
fn a_table_of_exactly_the_rows_asked_for_is_complete() {
    let ending = |limit| lines(&subject("", "not", "", ""), limit, WORK).1.ending;
    assert_eq!([0, 1, 2].map(ending), [Ending::Enough, Ending::Enough, Ending::Complete]);
}

#[test]
fn what_cannot_be_tabulated_is_named() {
    let module = module(&format!("{NATURALS}def wrong = \\n -> add n true"));
    let why = |expression, within, result| {
        Subject::expression(&module, FILE, expression, Narrowing { within, result }).unwrap_err() + "\n"
    };
    let reasons = [
        why("addd", None, None),
        why("wrong", None, None),
        why("add", Some("a > 1"), None),
        why("add", None, Some("Some (")),
        why("", None, None),
    ];
    expect![[r#"
        there is no variable `addd` in scope
        in `wrong`, expected `Nat`, but this has type `Bool`
        in `--where`, expected `Nat`, but this has type `Int`
        in `--result`, expected an expression, found `->`
        expected an expression after `tabulate`
    "#]]
    .assert_eq(&reasons.concat());
}

#[test]
fn a_wide_match_takes_the_first_arm_that_fits() {
    let constructors: Vec<_> = (0..12).map(|at| format!("K{at} Bool")).collect();
    let arms: String = (0..10).map(|at| format!("| K{at} true -> {at} ")).collect();
    let text = format!(
        "data D = {}\ndef f : D -> Int = \\d -> match d with {arms}| K3 _ -> 30 | K10 _ -> 100 | _ -> -1",
        constructors.join(" | ")
    );
    let table = drawn(&subject(&text, "f", "", ""), 30);
    let rows: Vec<_> =
        table.lines().map(|row| row.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    for row in ["K0 true │ 0", "K9 true │ 9", "K3 false │ 30", "K4 false │ -1", "K10 _ │ 100", "K11 _ │ -1"]
    {
        assert!(rows.iter().any(|found| found == row), "{row} is not in {table}");
    }
    assert_eq!(rows.last().unwrap(), "22 rows, complete");
}
