//! `derive`, `run` and `test`, and example tests in an editor.

use std::fs;

use expect_test::{Expect, expect};
use serde_json::json;

use crate::support::{Project, UNIT, codes, repository};

const STLC: &str = include_str!("../../../../examples/stlc.lan");

const COUNTER: &str = "\
language Counter

Expression e ::= n @num | up e @up | fail @fail | spin @spin
Number n ::= int
Value v ::= n
Error er ::= fail
Context E ::= [] | up E

judgment e ⟶ e'    @step @out(e')

n1 < 3
n2 = n1 + 1
----------- Up
up n1 ⟶ n2

----------- Spin
spin ⟶ spin

e ⟶ e'
------------ Inside
E[e] ⟶ E[e']
";

fn project() -> Project {
    Project::new(&[("stlc.lan", STLC), ("counter.lan", COUNTER), ("unit.lan", UNIT)])
}

fn with_tests(tests: &str) -> Project {
    let project = project();
    project.write("tests.lan", format!("language Tests\n\nuse \"counter.lan\"\n\n{tests}"));
    project
}

#[track_caller]
pub fn check_in(project: &Project, args: &[&str], expected: Expect) {
    let output = project.run(args);
    let errors: String =
        output.stderr.lines().map(|line| format!("! {line}").trim_end().to_owned() + "\n").collect();
    expected.assert_eq(&format!("status {}\n{}{errors}", output.status, output.stdout));
}

#[track_caller]
fn check(args: &[&str], expected: Expect) {
    check_in(&project(), args, expected);
}

#[test]
fn a_derivation_is_a_tree_with_its_unknowns_solved() {
    check(
        &["derive", "stlc.lan", "∅ |- (\\x:Bool. x) true : ?T"],
        expect![[r#"
        status 0
            {x ↦ Bool}(x) = Bool
            ──────────────────── T-Var
             x:Bool ⊢ x : Bool
        ──────────────────────────── T-Abs   ─────────────── T-True
        ∅ ⊢ λx:Bool. x : Bool → Bool         ∅ ⊢ true : Bool
        ──────────────────────────────────────────────────── T-App
                    ∅ ⊢ (λx:Bool. x) true : Bool

        ?T = Bool
    "#]],
    );
}

#[test]
fn a_wide_derivation_is_an_outline() {
    check(
        &["derive", "stlc.lan", "∅ ⊢ negate true : Bool", "--width", "70"],
        expect![[r#"
        status 0
        ∅ ⊢ negate true : Bool                            T-App
        ├─ ∅ ⊢ negate : Bool → Bool                       T-Abs
        │  └─ b:Bool ⊢ if b then false else true : Bool   T-If
        │     ├─ b:Bool ⊢ b : Bool                        T-Var
        │     │  └─ {b ↦ Bool}(b) = Bool
        │     ├─ b:Bool ⊢ false : Bool                    T-False
        │     └─ b:Bool ⊢ true : Bool                     T-True
        └─ ∅ ⊢ true : Bool                                T-True
    "#]],
    );
}

#[test]
fn unnamed_rules_go_by_their_line() {
    check(
        &["derive", "unit.lan", "Gamma |- (app (abs (unitType) (x)x) (unit)) : ?T"],
        expect![[r#"
        status 0
        Gamma |- (app (abs (unitType) (x)x) (unit)) : (unitType)            line 8
        ├─ Gamma |- (abs (unitType) (x)x) : (arrow (unitType) (unitType))   line 7
        │  └─ Gamma, x : (unitType) |- x : (unitType)                       variable
        │     └─ {x ↦ (unitType)}(x) = (unitType)
        └─ Gamma |- (unit) : (unitType)                                     line 6

        ?T = (unitType)
    "#]],
    );
}

#[test]
fn why_not_goes_down_to_the_premise_that_failed() {
    check(
        &["derive", "stlc.lan", "∅ ⊢ λb:Bool. if b then b else negate : _"],
        expect![[r#"
        status 1
        No derivation: expected `Bool`, found `Bool → Bool`, in `b:Bool ⊢ negate : Bool` (T-If)

        ✗ ∅ ⊢ λb:Bool. if b then b else negate : Bool → Bool   T-Abs
        └─ ✗ b:Bool ⊢ if b then b else negate : Bool           T-If
           ├─ ✓ b:Bool ⊢ b : Bool
           ├─ ✓ b:Bool ⊢ b : Bool
           └─ ✗ b:Bool ⊢ negate : Bool
                expected  Bool
                found     Bool → Bool
    "#]],
    );
}

#[test]
fn why_not_names_each_kind_of_reason() {
    check(
        &["derive", "stlc.lan", "∅ ⊢ λx:Bool. y : _"],
        expect![[r#"
        status 1
        No derivation: `y` has no entry in `{x ↦ Bool}` (T-Var)

        ✗ ∅ ⊢ λx:Bool. y : Bool → ?T1   T-Abs
        └─ ✗ x:Bool ⊢ y : ?T1           T-Var
           └─ ✗ {x ↦ Bool}(y) = ?T1
                y has no entry in {x ↦ Bool}
        ! warning[free-name]: `y` is a free name
        !  --> FORMULA:1:14
        !   |
        ! 1 | ∅ ⊢ λx:Bool. y : _
        !   |              ^
        !   |
        !   = help: bind it, or give it an entry in the environment
        !
    "#]],
    );
    check(
        &["derive", "stlc.lan", "not ∅ ⊢ true : _"],
        expect![[r#"
        status 1
        No derivation: `∅ ⊢ true : Bool` holds

        ✗ not ∅ ⊢ true : _

        ─────────────── T-True
        ∅ ⊢ true : Bool
    "#]],
    );
    check(
        &["derive", "counter.lan", "up 3 ⟶ _"],
        expect![[r#"
        status 1
        No derivation: `3 < 3` is false (Up)

        ✗ up 3 ⟶ ?n1   Up
        └─ ✗ 3 < 3
             this is false
    "#]],
    );
    check(
        &["derive", "counter.lan", "1 ⟶ _"],
        expect![[r#"
        status 1
        No derivation: no rule concludes `1 ⟶ _`

        ✗ 1 ⟶ _
          no rule's conclusion fits
    "#]],
    );
    check(
        &["derive", "counter.lan", "up up 0 ⟶* 3"],
        expect![[r#"
        status 1
        No derivation: it stops at `2`, and never reaches `3`

        ✗ up up 0 ⟶* 3

           up up 0
        ⟶  up 1   Up (in Inside)
        ⟶  2      Up
    "#]],
    );
    check(
        &["derive", "counter.lan", "spin ⟶* 0"],
        expect![[r#"
        status 1
        No derivation: it loops through 1 state, and none fits

        ✗ spin ⟶* 0

           spin
    "#]],
    );
}

#[test]
fn a_formula_that_cannot_be_read_is_shown() {
    check(
        &["derive", "stlc.lan", "∅ ⊢ if true : Bool"],
        expect![[r#"
        status 2
        ! error[no-parse]: expected `then` or an Expression, found `:`
        !  --> FORMULA:1:13
        !   |
        ! 1 | ∅ ⊢ if true : Bool
        !   |             ^
        !
    "#]],
    );
}

#[test]
fn a_lone_program_is_not_read_as_a_definition() {
    for command in ["run", "search"] {
        check(
            &[command, "hello.kool"],
            expect![[r#"
            status 2
            ! error: give a LANG and then a PROGRAM, or a term with -e
        "#]],
        );
    }
}

#[test]
fn a_broken_definition_does_not_run() {
    let project = Project::new(&[("broken.lan", &COUNTER.replace("up n1 ⟶ n2", "up n1 ⟶"))]);
    let output = project.run(&["run", "broken.lan", "-e", "up 0"]);
    assert_eq!((output.status, output.stdout.as_str()), (2, ""));
    assert!(output.stderr.contains("broken.lan:14"), "{output:?}");
}

#[test]
fn run_tells_its_four_ends_apart() {
    check(
        &["run", "counter.lan", "-e", "up up 0"],
        expect![[r#"
        status 0
        2
    "#]],
    );
    check(
        &["run", "counter.lan", "-e", "fail"],
        expect![[r#"
        status 1
        fail
        ! the program ended in an error after 0 steps
    "#]],
    );
    check(
        &["run", "counter.lan", "-e", "up up 2"],
        expect![[r#"
        status 1
        up 3
        ! the program is stuck after 1 step
        !
        ! ✗ up 3 ⟶ ?n1   Up
        ! └─ ✗ 3 < 3
        !      this is false
    "#]],
    );
    check(
        &["run", "counter.lan", "-e", "spin", "--steps", "50"],
        expect![[r#"
        status 2
        spin
        ! the program has not ended after 50 steps; --steps allows more
    "#]],
    );
}

#[test]
fn a_program_holds_no_unknown() {
    check(
        &["run", "stlc.lan", "-e", "?e true"],
        expect![[r#"
        status 2
        ! a program cannot hold an unknown; `derive` solves for those
    "#]],
    );
}

#[test]
fn a_long_trace_has_every_step() {
    let output = project().run(&["run", "counter.lan", "-e", "spin", "--steps", "250", "--trace"]);
    assert_eq!(output.stdout.lines().filter(|line| *line == "⟶  spin   Spin").count(), 250);
}

#[test]
fn two_names_for_one_term_are_not_folded_back() {
    let project = with_tests("def three = up up up 0\ndef third = up up up 0\ndef four = up up up 1\n");
    assert!(project.run(&["derive", "tests.lan", "four ⟶ _"]).stdout.contains(" four ⟶ up up 2"));
    assert!(project.run(&["derive", "tests.lan", "third ⟶ _"]).stdout.contains("up up up 0 ⟶ up up 1"));
}

#[test]
fn a_trace_names_each_rule() {
    check(
        &["run", "stlc.lan", "--trace", "-e", "negate (negate true)"],
        expect![[r#"
        status 0
           negate (negate true)
        ⟶  negate if true then false else true   E-Beta (in E-Context)
        ⟶  negate false                          E-IfTrue (in E-Context)
        ⟶  if false then false else true         E-Beta
        ⟶  true                                  E-IfFalse
        true
    "#]],
    );
}

#[test]
fn a_program_is_read_from_a_file_however_it_was_saved() {
    let project = project();
    project.write("program", "\u{feff}up\r\n\tup 1\r\n");
    check_in(
        &project,
        &["run", "counter.lan", "program"],
        expect![[r#"
        status 0
        3
    "#]],
    );
    project.write("program", "up\nup )");
    check_in(
        &project,
        &["run", "counter.lan", "program"],
        expect![[r#"
        status 2
        ! error[no-parse]: expected an expression, found `)`
        !  --> program:2:4
        !   |
        ! 2 | up )
        !   |    ^
        !
    "#]],
    );
    check_in(
        &project,
        &["run", "counter.lan", "absent"],
        expect![[r#"
        status 2
        ! error: cannot read `absent`: there is no such file
    "#]],
    );
}

#[test]
fn a_deep_why_not_loses_its_middle() {
    let formula = format!("∅ ⊢ {}true true : _", "λx:Bool. ".repeat(200));
    let output = project().run(&["derive", "stlc.lan", &formula]);
    assert_eq!(output.status, 1);
    assert!(output.stdout.lines().count() < 40 && output.stdout.contains("more rules"), "{}", output.stdout);
}

const TESTS: &str = "\
test counts: up up 0 ⟶* 2
test too_far: up 3 ⟶ 4
test one_way: only up 0 ⟶ 1
test moves: stuck up 0
test done: stuck 1
";

#[test]
fn test_explains_each_failure() {
    check_in(
        &with_tests(TESTS),
        &["test", "tests.lan"],
        expect![[r#"
        status 1
        tests.lan
          passed     counts
          failed     too_far (tests.lan:6)
              `3 < 3` is false (Up)

              ✗ up 3 ⟶ 4   Up
              └─ ✗ 3 < 3
                   this is false

          passed     one_way
          failed     moves (tests.lan:8)
              it is not stuck, since `up 0 ⟶ 1`

              0 < 3   1 = 0 + 1
              ───────────────── Up
                   up 0 ⟶ 1

          failed     done (tests.lan:9)
              it is not stuck, since it belongs to `Value`

        2 passed, 3 failed, 0 undecided
    "#]],
    );
}

#[test]
fn json_has_the_verdict_and_the_blame() {
    let output = with_tests(TESTS).run(&["test", "--json", "--only", "too_far", "tests.lan"]);
    let [line] = &output.json()[..] else { panic!("{output:?}") };
    assert_eq!(output.status, 1);
    let fields = ["file", "name", "kind", "verdict", "cases"].map(|field| &line[field]);
    assert_eq!(json!(fields), json!(["tests.lan", "too_far", "test", "failed", 1]));
    let blame = ["file", "name", "line"].map(|field| &line["blame"][0][field]);
    assert_eq!(json!(blame), json!(["counter.lan", "Up", 11]));
    assert!(line["millis"].is_u64() && line["counterexample"].as_str().unwrap().contains("3 < 3"));
}

#[test]
fn junit_counts_and_escapes() {
    let project = with_tests(TESTS);
    project.run(&["test", "tests.lan", "--junit", "out.xml"]);
    let xml = fs::read_to_string(project.path("out.xml")).unwrap();
    assert!(xml.contains(r#"<testsuite name="tests.lan" tests="5" failures="3" errors="0">"#), "{xml}");
    assert!(xml.contains("3 &lt; 3") && !xml.contains("3 < 3"), "{xml}");
}

#[test]
fn nothing_passes_that_was_not_tested() {
    check(
        &["test", "stlc.lan", "--only", "double_negatoin"],
        expect![[r#"
        status 2
        ! error: there is no test `double_negatoin`; did you mean `double_negation`?
    "#]],
    );
    check(
        &["test", "counter.lan"],
        expect![[r#"
        status 2
        ! error: there are no tests to run
    "#]],
    );
    let output = with_tests("test fine: up 0 ⟶ 1\ntest half_typed: up 0 ⟶\n").run(&["test", "tests.lan"]);
    assert_eq!(output.status, 1, "{output:?}");
}

#[test]
fn a_time_limit_leaves_a_test_undecided() {
    let project = with_tests("----------- Up\nup e ⟶ up up e\n\ntest endless: up 0 ⟶* 0\n");
    check_in(
        &project,
        &["test", "tests.lan", "--budget", "0"],
        expect![[r#"
        status 2
        tests.lan
          undecided  endless (tests.lan:8)
              the time ran out

        0 passed, 0 failed, 1 undecided
    "#]],
    );
}

#[test]
fn every_examples_tests_pass() {
    let examples = repository().join("examples");
    let output = project().run(&["test", "--json", "--no-properties", examples.to_str().unwrap()]);
    assert_eq!(output.stderr, "");
    let tests: Vec<_> = output.json().into_iter().filter(|line| line["kind"] == "test").collect();
    let others: Vec<_> = tests.iter().filter(|line| line["verdict"] != "passed").collect();
    assert!(others.is_empty(), "{others:#?}");
    for example in fs::read_dir(examples).unwrap().map(|entry| entry.unwrap().path()) {
        let name = example.file_name().unwrap().to_str().unwrap();
        let tested = tests.iter().any(|line| line["file"].as_str().unwrap().ends_with(name));
        assert!(tested || !name.ends_with(".lan"), "{name} has no test");
    }
}

#[test]
fn an_editor_rechecks_a_test_on_each_edit() {
    let project = project();
    project.write("counter.lan", format!("{COUNTER}\ntest counts: up up 0 ⟶* 2\n"));
    let mut client = project.serve();
    let uri = project.open(&mut client, "counter.lan");
    let failed = |found: &[serde_json::Value]| codes(found).contains(&"failed-example");

    client.replace(&uri, "n1 < 3", "n1 < 1");
    let found = client.diagnostics_when(&uri, failed);
    let failure = found.iter().find(|it| it["code"] == "failed-example").unwrap();
    assert_eq!(failure["range"]["start"], client.find(&uri, "test counts"));
    expect![[r#"
        test `counts` fails: it stops at `up 1`, and never reaches `2`
        ✗ up up 0 ⟶* 2

           up up 0
        ⟶  up 1   Up (in Inside)"#]]
    .assert_eq(failure["message"].as_str().unwrap());
    let lens =
        client.request("textDocument/codeLens", json!({ "textDocument": { "uri": uri } }))[0]["command"]
            .take();
    assert_eq!(lens["title"], "Run test: failed");

    client.replace(&uri, "n1 < 1", "n1 < 2");
    client.diagnostics_when(&uri, |found| !failed(found));
    assert_eq!(client.request("workspace/executeCommand", lens)["verdict"], "passed");
    let at = json!({ "textDocument": { "uri": uri }, "position": client.find(&uri, "counts") });
    expect![[r#"
        **Test `counts`: passed**

        ```lan
           up up 0
        ⟶  up 1   Up (in Inside)
        ⟶  2      Up
        ```"#]]
    .assert_eq(client.request("textDocument/hover", at)["contents"]["value"].as_str().unwrap());
}

#[test]
fn an_inherited_test_that_a_new_rule_breaks_is_marked_on_the_use() {
    let project = with_tests("test one_way: only up 0 ⟶ 1\n");
    project.write("more.lan", "language More\n\nuse \"tests.lan\"\n\n-------- Reset\nup n ⟶ 0\n");
    let found = project.run(&["check", "--tests", "--json", "more.lan"]).json();
    let failure = found.iter().find(|it| it["code"] == "failed-example").unwrap();
    assert_eq!(json!([failure["file"], failure["line"]]), json!(["more.lan", 3]));
    expect!["the inherited test `one_way` fails: `up 0 ⟶ 0` holds too"]
        .assert_eq(failure["message"].as_str().unwrap());
}
