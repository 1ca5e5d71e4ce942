//! Refinement types, with a real Z3: `cargo xtask test` puts one beside the binary.

mod editor;
mod hostile;
#[cfg(target_os = "linux")]
mod solver;
mod soundness;

use std::{collections::BTreeMap, fs};

use expect_test::{expect, expect_file};
use serde_json::Value;

use crate::support::{Project, codes, repository};

const ARITH: &str = "\
language Arith

Expression e ::= n @num | e1 div e2 @div @left
Number n ::= int

judgment e ⟶ e'    @step @out(e')

function size : Expression -> { k : Int | k > 0 }
  size(n) = 1
  size(e1 div e2) = 1 + size(e1) + size(e2)

n3 = n1 / n2
--------------- Div
n1 div n2 ⟶ n3
";

/// The findings of a `.fun` file.
fn check(text: &str) -> Vec<Value> {
    Project::new(&[("a.fun", text)]).run(&["check", "--json", "a.fun"]).json()
}

/// A fixture gives exactly the findings that its trailing comments name, in the words of its snapshot.
fn fixture(name: &str) {
    let folder = repository().join("test-data/refine");
    let read = |name| fs::read_to_string(folder.join(name)).unwrap();
    let (text, library) = (read(name), read("library.fun"));
    let output =
        Project::new(&[(name, &text), ("library.fun", &library)]).run(&["check", "--types", "--json", name]);
    let (findings, types): (Vec<Value>, Vec<Value>) =
        output.json().into_iter().partition(|it| it["code"].is_string());

    let marker = |(number, line): (u64, &str)| Some((number, line.split_once(" // ")?.1.to_owned()));
    let marked: BTreeMap<u64, String> = (1..).zip(text.lines()).filter_map(marker).collect();
    let lines = findings.chunk_by(|a, b| a["line"] == b["line"]);
    let found = lines.map(|line| (line[0]["line"].as_u64().unwrap(), codes(line).join(" "))).collect();
    assert_eq!(marked, found, "{}", output.stdout);

    // Which witness Z3 picks depends on its version.
    let text = |value: &Value| value.as_str().unwrap().split(" (witness").next().unwrap().to_owned();
    let types = types.iter().map(|it| format!("{} : {}\n", text(&it["expression"]), text(&it["type"])));
    let findings =
        findings.iter().map(|it| format!("{}:{}: {}\n", it["line"], it["column"], text(&it["message"])));
    expect_file![folder.join(format!("{name}.txt"))].assert_eq(&types.chain(findings).collect::<String>());
}

#[test]
fn plain_types_are_inferred() {
    fixture("types.fun");
}

#[test]
fn definitions_keep_their_promises() {
    fixture("refinements.fun");
}

#[test]
fn rules_owe_what_they_compute_with() {
    fixture("rules.lan");
}

#[test]
fn matching_vouches_for_no_refined_sort() {
    fixture("sorts.lan");
}

#[test]
fn type_variables_and_witnesses_follow_the_values() {
    fixture("instances.fun");
}

#[test]
fn a_witness_gives_measures_their_true_values() {
    let found = check("\\xs : List Int -> div 1 (length xs - 3)");
    let message = found[0]["message"].as_str().unwrap();
    assert!(message.contains("length xs = 3") && message.matches("Cons").count() == 3, "{message}");
    assert_eq!(message.matches("Nil").count(), 1, "{message}");
}

#[test]
fn inherited_rules_are_checked_against_what_is_restated() {
    let base = ARITH.replace("n1 / n2", "n1 / size(n2)");
    let heir = "language Heir\nuse \"a.lan\"\n";
    let restated = format!("{heir}\nfunction size : Expression -> Int\n  size(e) = 0\n");
    let project = Project::new(&[("a.lan", &base), ("same.lan", heir), ("restated.lan", &restated)]);
    assert_eq!(project.run(&["check", "--json", "a.lan", "same.lan"]).stdout, "");
    let found = project.run(&["check", "--json", "restated.lan"]).json();
    assert_eq!((codes(&found), &found[0]["file"]), (vec!["refuted"], &Value::from("a.lan")));
    assert!(found[0]["message"].as_str().unwrap().starts_with("as `Heir` inherits it"));

    project.write("a.lan", ARITH);
    assert_eq!(codes(&project.run(&["check", "--json", "same.lan"]).json()), ["refuted"]);
}

#[test]
fn a_program_may_not_break_a_refined_sort() {
    let project = Project::new(&[("a.lan", include_str!("../../../../examples/bytes.lan"))]);
    assert_eq!(project.run(&["run", "a.lan", "-e", "255 over 5"]).stdout, "51\n");
    for arguments in [&["run", "a.lan", "-e", "256 over 5"][..], &["derive", "a.lan", "256 over 5 ⟶ ?e"]] {
        let output = project.run(arguments);
        assert_eq!(output.status, 2);
        assert!((output.stdout + &output.stderr).contains("`256` is not of the sort `Byte`"));
    }
}

#[test]
fn the_prelude_keeps_its_promises() {
    assert_eq!(check(include_str!("../../../lower/src/fun/prelude.fun")), [] as [Value; 0]);
}

#[test]
fn a_witness_is_in_the_users_names_and_notation() {
    let text = "\
\\größe : { n : Int | n > 6 && n < 9 } -> div 1 (größe - 8)
\\xs : { xs : List Int | xs = [-2] } -> \\b : { b : Bool | b } -> if b then head (tail xs) else 0
\\x : { n : Int | n = 1 } -> let x = x - 1 in div 1 x
";
    let messages: Vec<String> =
        check(text).iter().map(|it| format!("{}\n", it["message"].as_str().unwrap())).collect();
    expect![[r#"
        `größe - 8` may be 0: `größe > 6 && größe < 9 ==> größe - 8 != 0` fails (witness: `größe = 8`)
        `head` requires `length (tail xs) > 0`, which may not hold: `xs = Cons (-2) Nil && length (tail xs) = length xs - 1 ==> length (tail xs) > 0` fails (witness: `length (tail xs) = 0, length xs = 1, tail xs = Nil, xs = Cons (-2) Nil`)
        `x` may be 0: `x' = 1 && x = x' - 1 ==> x != 0` fails (witness: `x = 0, x' = 1`)
    "#]].assert_eq(&messages.concat());
}

#[test]
fn a_file_is_read_however_it_was_saved() {
    let clean = "# é\ndef half : { n : Int | n >= 0 } -> Int = \\n ->\n  div n 2\n\n  # within\nhalf (-1)\nhalf 1 != 0 && true\n";
    let expected = check(clean);
    assert_eq!(codes(&expected), ["refuted"]);
    let unicode =
        clean.replace("->", "→").replace(">=", "≥").replace('\\', "λ").replace("!=", "≠").replace("&&", "∧");
    let variants = [
        clean.replace('\n', "\r\n"),
        format!("\u{feff}{clean}"),
        clean.replace("  ", "\t"),
        clean.trim_end().into(),
        unicode,
    ];
    for variant in variants {
        assert_eq!(check(&variant), expected, "{variant:?}");
    }
}

#[test]
fn expressions_run_on_the_machine() {
    let definitions = "\
data Shape = Circle Int | Box { w : Int, h : Int }
data List = Nil | Other
def area = \\s -> match s with | Circle r -> 3 * r * r | Box { w = 0 } -> -1 | Box { w, h } when w > 0 -> w * h
def adder = \\n -> let m = n + 1 in \\x -> x + m
def lengths = length (keys (insert 1 2 (insert 1 3 emptyMap)))
def wrong = 1 + true
";
    let project =
        Project::new(&[("a.fun", definitions), ("b.fun", "1 + 1\ndef x = 3\n(x, \"é\\n\", [x])\n")]);
    let run = |args: &[&str]| {
        let output = project.run(&[&["run"], args].concat());
        format!(
            "{} {}\n",
            output.status,
            output.stdout.lines().chain(output.stderr.lines().take(1)).collect::<Vec<_>>().join(" | ")
        )
    };
    let expressions = [
        "(area (Circle 2), area (Box { h = 2, w = 5 }), area (Box { w = 0, h = 1 }))",
        "let x = 1 in let f = adder x in let x = 10 in f x",
        "let k = 2 in let rec sum n = if n = 0 then k else let k = n in k + sum (n - 1) in sum 100000",
        "let by = div 7 in let make = Circle in (by (-2), make (-1), make)",
        "let r = { a = 1, b = Some Other } in { r with a = r.a + 1 }",
        "lengths",
        "false && div 1 0 = 0",
        "let unused = mod 1 0 in 5",
        "area (Box { w = -1, h = 1 })",
        "let rec spin n = spin n in spin 0",
        "wrong",
        "area 1",
        "1 +",
    ];
    let results = expressions.map(|expression| run(&["a.fun", "--steps", "100000", "-e", expression]));
    expect![[r#"
        0 (12, 10, -1)
        0 12
        0 5000050002
        0 (-3, Circle (-1), <function>)
        0 { a = 2, b = Some Other }
        0 1
        0 false
        1 error: `mod 1 0` divides by zero
        1 error: a `match` in `area` has no arm for `Box { h = 1, w = -1 }`
        2 error: no value within the limits: see --steps and --budget
        2 error[mismatch]: expected `Int`, but this has type `Bool`
        2 error[mismatch]: expected `Shape`, but this has type `Int`
        2 error[syntax]: expected an expression after `+`
        0 2 | (3, "é\n", Cons 3 Nil)
    "#]]
    .assert_eq(&(results.concat() + &run(&["b.fun"])));
}

#[test]
fn a_definition_runs_in_the_rules_that_use_it() {
    let rules = ARITH.replace("language Arith\n", "language Arith\nuse \"a.fun\"\nuse \"b.fun\" as B\n");
    let rules = rules.replace("n1 / n2", "safe(n1, n2) + B.safe(n1)");
    let project = Project::new(&[
        (
            "a.fun",
            "def other = 100\ndef safe : Int -> Int -> Int = \\a b -> if b = 0 then other else div a b\n",
        ),
        ("b.fun", "def other = 1000\ndef safe (n : Int) : Int = other\n"),
        ("a.lan", &rules),
    ]);
    assert_eq!(project.run(&["check", "--json", "a.lan"]).stdout, "");
    assert_eq!(project.run(&["run", "a.lan", "-e", "7 div 0"]).stdout, "1100\n");

    project.write("b.fun", "def safe (n : Int) : Int = div 1 n\n");
    let findings = project.run(&["check", "--json", "a.lan"]).json();
    assert_eq!((codes(&findings), &findings[0]["file"]), (vec!["refuted"], &Value::from("b.fun")));
}

#[test]
fn tests_of_a_fun_file_run() {
    let project =
        Project::new(&[("a.fun", "def two = 2\ntest is-even: mod two 2 = 0\ntest odd: mod two 2 = 1\n")]);
    let results = project.run(&["test", "--json", "a.fun"]).json();
    let verdicts: Vec<_> =
        results.iter().map(|it| (it["name"].as_str().unwrap(), it["verdict"].as_str().unwrap())).collect();
    assert_eq!(verdicts, [("is-even", "passed"), ("odd", "failed")]);
    assert!(project.run(&["test", "a.fun"]).stdout.contains("`0 = 1` is false"));
}
