//! `search`, `ltl`, and the tests that speak of all the runs of a program.

use expect_test::expect;
use serde_json::{Value, json};

use crate::support::{Output, Project, UNIT, codes};

const THREADS: &str = include_str!("../../../../examples/rewriting/threads.lan");
const PRINTING: &str = include_str!("../../../../examples/rewriting/printing.lan");
const DINING: &str = include_str!("../../../../examples/rewriting/dining.lan");
const COUNTER: &str = include_str!("../../../../test-data/explore/counter.lan");
const NAMES: &str = include_str!("../../../../test-data/explore/names.lan");

fn project() -> Project {
    Project::new(&[
        ("threads.lan", THREADS),
        ("printing.lan", PRINTING),
        ("dining.lan", DINING),
        ("counter.lan", COUNTER),
        ("names.lan", NAMES),
    ])
}

fn run(line: &str) -> Output {
    project().run(&shlex::split(line).unwrap().iter().map(String::as_str).collect::<Vec<_>>())
}

fn told(line: &str) -> String {
    let Output { status, stdout, stderr } = run(line);
    format!("{stdout}{stderr}exit {status}\n")
}

fn totals(line: &str) -> Value {
    let last = run(&format!("{line} --json")).json().pop().unwrap();
    json!([last["states"], last["solutions"], last["complete"]])
}

#[test]
fn states_that_differ_in_the_order_of_a_bag_are_one() {
    let mut counts = vec![13, 45];
    for seats in 2..=6 {
        assert_eq!(
            totals(&format!("search dining.lan -e table({seats})")),
            json!([counts[seats - 2], 1, true])
        );
        counts.push(3 * counts[seats - 1] + 2 * counts[seats - 2]);
    }
}

#[test]
fn states_that_differ_in_bound_names_are_one() {
    assert_eq!(totals("search names.lan -e '{either(λa. a, λb. b)}'"), json!([2, 1, true]));
    assert_eq!(totals("search names.lan -e '{either(λa. λb. a, λa. λb. b)}'"), json!([3, 2, true]));
}

#[test]
fn a_fresh_name_that_is_dropped_is_picked_again() {
    assert_eq!(totals("search names.lan -e '{renew}'"), json!([3, 0, true]));
}

#[test]
fn the_answers_are_the_same_on_any_number_of_threads() {
    let racer = "spawn(repeat(2, seq(assign(x, add(x, y)), print(x))))";
    for search in [
        format!("search printing.lan -e 'seq({racer}, seq({racer}, seq(increment, assign(y, x))))'"),
        "search names.lan -e '{count(0), count(20), count(40), count(60), renew}' --until '_ ⊎ {count(10)}'"
            .into(),
    ] {
        let [one, many] = [1, 5].map(|threads| run(&format!("{search} --json --threads {threads}")));
        assert!(one.json().last().unwrap()["states"].as_u64().unwrap() > 1000, "{one:?}");
        assert_eq!(one.stdout, many.stdout);
    }
}

#[test]
fn states_that_fit_a_pattern_are_told_apart_though_their_outputs_are_alike() {
    let found = run("search printing.lan -e race --until _ --solutions 3").stdout;
    let states = found.lines().filter_map(|line| Some(line.strip_prefix("Solution ")?.split_once(": ")?.1));
    assert_eq!(states.collect::<std::collections::BTreeSet<_>>().len(), 3, "{found}");
}

#[test]
fn solutions_are_counted_by_output() {
    let found = run("search printing.lan -e 'seq(race, print(y))' --final --json").json();
    assert_eq!(found.len(), 2);
    assert_eq!(json!([found[0]["output"], found[1]["finalStates"]]), json!([["1"], 2]));
}

#[test]
fn an_output_of_several_elements_is_what_a_run_prints() {
    let project = project();
    project.write("a.lan", "language A\nuse \"threads.lan\"\noutput S ⊎ {free(z)} = z\n");
    let program = "seq(release(2), seq(release(1), release(2)))";
    assert_eq!(project.run(&["run", "a.lan", "-e", program]).stdout, "0\n1\n2\n2\n");
    let found = project.run(&["search", "a.lan", "-e", program, "--json"]).json();
    assert_eq!(found[0]["output"], json!(["0", "1", "2", "2"]));
}

#[test]
fn a_stuck_state_is_called_so_in_either_style() {
    let project = Project::new(&[("a.lan", include_str!("../../../../examples/stlc.lan")), ("b.lan", UNIT)]);
    let statuses =
        |file, term| project.run(&["search", file, "-e", term, "--json"]).json()[0]["statuses"].clone();
    assert_eq!(statuses("a.lan", "negate true"), json!([]));
    assert_eq!(statuses("a.lan", "(negate true) true"), json!(["stuck"]));
    assert_eq!(statuses("b.lan", "(app (app (abs (unitType) (y)y) (unit)) (unit))"), json!(["stuck"]));
}

#[test]
fn what_is_not_found_is_a_finding() {
    expect![[r#"
        No solution. 0 solutions, 25 states.
        exit 1
    "#]]
    .assert_eq(&told("search printing.lan -e 'seq(race, print(x))' --output 4"));
}

#[test]
fn an_infinite_space_is_searched_as_far_as_is_needed() {
    let found = run("search counter.lan -e up(0) --until halted(107) --json --trace").json();
    assert_eq!(json!([found[0]["steps"], found[0]["trace"][107]["rule"]]), json!([108, "Halt"]));
    assert_eq!(run("search counter.lan -e up(0) --output halted(207)").status, 0);
    assert_eq!(run("ltl counter.lan -e up(0) 'below(5) U ~ below(3)'").status, 0);
    expect![[r#"
        The formula is false (257 states). A counterexample:
        from  up(6)
           1  Up    up(6)  ⟶  up(7)
           2  Halt  up(7)  ⟶  halted(7)
        then no rule applies, and this repeats for ever: halted(7)
        exit 1
    "#]]
    .assert_eq(&told("ltl counter.lan -e up(6) '<> never'"));
    expect![[r#"
        The formula is false (50 states). A counterexample:
        from  up(8)
           1  Up  up(8)  ⟶  up(9)
           2  Up  up(9)  ⟶  up(10)
        then anything: the formula is already false
        exit 1
    "#]]
    .assert_eq(&told("ltl counter.lan -e up(8) '[] below(10)' --states 50"));
}

#[test]
fn a_limit_leaves_the_question_open_and_keeps_what_was_found() {
    expect![[r#"
        Solution 1: halted(7)
        Solution 2: halted(107)
        Stopped early: there may be more. 2 solutions, 2 final states, 150 states.
        the search is incomplete: the search reached its limit of 150 states
        exit 2
    "#]]
    .assert_eq(&told("search counter.lan -e up(0) --states 150"));
    expect![[r#"
        {"holds":null,"states":150}
        undecided, with no counterexample in 150 states: the search reached its limit of 150 states
        exit 2
    "#]]
    .assert_eq(&told("ltl counter.lan -e up(0) '[] ~ never' --states 150 --json"));
    assert!(run("search counter.lan -e up(0) --memory 1").stderr.contains("limit on memory"));
}

#[test]
fn equations_that_never_end_stop_at_a_limit() {
    for line in ["run counter.lan -e jam", "search counter.lan -e jam", "ltl counter.lan -e spin(0) halts"] {
        let output = run(&format!("{line} --budget 0.1"));
        assert!(output.status == 2 && output.stderr.contains("the time ran out"), "{output:?}");
    }
}

#[test]
fn a_run_reports_the_error_that_it_ends_in() {
    expect![[r#"
        {thread(acquire(0) ~> stop), mem(x, 1), mem(y, 1)}
        the program ended in an error after 1 step: deadlock
        exit 1
    "#]]
    .assert_eq(&told("run threads.lan -e 'seq(acquire(0), acquire(0))'"));
}

#[test]
fn a_counterexample_is_a_prefix_and_a_loop() {
    let found = run("ltl dining.lan -e table(3) '[] <> eats(0)' --json").json().remove(0);
    let rules: Vec<_> = found["loop"].as_array().unwrap().iter().map(|step| &step["rule"]).collect();
    assert_eq!(
        json!([found["holds"], found["prefix"].as_array().unwrap().len(), rules]),
        json!([false, 1, ["Wake", "Left", "Right", "Done"]])
    );
}

#[test]
fn a_bad_formula_is_reported_at_its_place() {
    let deep = "(".repeat(100_000);
    let formulas = [
        "[] eat(0)",
        "eats",
        "eats(0",
        "eats(z z)",
        "(someEats",
        "someEats U",
        "someEats someEats",
        "",
        &deep,
    ];
    let first_line = |formula: &str| {
        let output = project().run(&["ltl", "dining.lan", "-e", "table(2)", formula]);
        assert_eq!(output.status, 2);
        output.stderr.lines().next().unwrap().to_owned() + "\n"
    };
    expect![[r#"
        error[bad-ltl]: there is no proposition `eat`
        error[bad-ltl]: `eats` takes 1 argument, and has 0
        error[bad-ltl]: these arguments have no closing `)`
        error[no-parse]: expected an integer, found `z`
        error[bad-ltl]: expected an operator or `)`, but the formula ends
        error[bad-ltl]: expected a proposition, but the formula ends
        error[bad-ltl]: expected an operator, found `someEats`
        error[bad-ltl]: expected a proposition, but the formula ends
        error[bad-ltl]: a formula may have at most 1000 parts
    "#]]
    .assert_eq(&formulas.map(first_line).concat());
}

#[test]
fn bad_equations_and_propositions_are_reported() {
    let items = "equation S = S\nequation up(z) = up(z')\nequation up(z)\nequation rest = 1 1\n\
                 proposition p(z: rest\nproposition q: rest @last\nproposition r rest\n";
    let found =
        Project::new(&[("a.lan", &format!("{COUNTER}{items}"))]).run(&["check", "--json", "a.lan"]).json();
    expect![[r#"
        24: "the left of an equation must be a production, or a pattern of a bag, set or map"
        25: "`z'` does not occur on the left of the `=`"
        26: "expected `equation LEFT = RIGHT`"
        27: "expected a State, found `1`"
        28: "expected `)` after `rest`"
        29: "a proposition takes only the annotations `@final` and `@error`"
        30: "expected `:`, found `rest`"
    "#]]
    .assert_eq(&found.iter().map(|it| format!("{}: {}\n", it["line"], it["message"])).collect::<String>());
}

#[test]
fn false_claims_about_runs_say_why() {
    let project = project();
    project.write(
        "a.lan",
        "language A\nuse \"printing.lan\"\n\
         test no_a: seq(race, print(x)) outputs 3\ntest no_b: print(x) outputs 1 or 2\n\
         test no_c: race reaches _ ⊎ {mem(x, 4)}\ntest no_d: acquire(0) |= [] unlocked(0)\n",
    );
    let said = |name| project.run(&["test", "a.lan", "--only", name]).stdout;
    expect![[r#"
        a.lan
          failed     no_a (a.lan:3)
              it can also output `2`

              from  {thread(spawn(increment) ~> increment ~> print(x) ~> stop), mem(x, 1), mem(y, 1), free(0), out()}
                 1  Spawn  {thread(spawn(increment) ~> increment ~> print(x) ~> stop)}  ⟶  {thread(x ~> addL(num(1)) ~> store(x) ~> stop), thread(x ~> addL(num(1)) ~> store(x) ~> print(x) ~> stop)}
                 2  Read   {thread(x ~> addL(num(1)) ~> store(x) ~> stop)}  ⟶  {thread(num(2) ~> store(x) ~> stop)}
                 3  Read   {thread(x ~> addL(num(1)) ~> store(x) ~> print(x) ~> stop)}  ⟶  {thread(num(2) ~> store(x) ~> print(x) ~> stop)}
                 4  Write  {thread(num(2) ~> store(x) ~> stop), mem(x, 1)}  ⟶  {mem(x, 2)}
                 5  Write  {thread(num(2) ~> store(x) ~> print(x) ~> stop)}  ⟶  {thread(x ~> emit ~> stop)}
                 6  Read   {thread(x ~> emit ~> stop)}  ⟶  {thread(num(2) ~> emit ~> stop)}
                 7  Print  {thread(num(2) ~> emit ~> stop), out()}  ⟶  {out(2)}


        0 passed, 1 failed, 0 undecided
        a.lan
          failed     no_b (a.lan:4)
              no run ends with the output `2`, in all 3 states

        0 passed, 1 failed, 0 undecided
        a.lan
          failed     no_c (a.lan:5)
              no state fits, in all 9 states

        0 passed, 1 failed, 0 undecided
        a.lan
          failed     no_d (a.lan:6)
              the formula is false of this run

              from  {thread(acquire(0) ~> stop), mem(x, 1), mem(y, 1), free(0), out()}
                 1  Acquire  {thread(acquire(0) ~> stop), free(0)}  ⟶  ∅
              then no rule applies, and this repeats for ever: {mem(x, 1), mem(y, 1), out()}


        0 passed, 1 failed, 0 undecided
    "#]].assert_eq(&["no_a", "no_b", "no_c", "no_d"].map(said).concat());
}

#[test]
fn an_extension_s_equation_comes_before_inherited_ones() {
    let project = project();
    project
        .write("a.lan", "language A\nuse \"threads.lan\"\nequation thread(assign(x, _) ~> K) = thread(K)\n");
    assert_eq!(project.run(&["run", "a.lan", "-e", "race"]).stdout, "{mem(x, 1), mem(y, 1), free(0)}\n");
}

#[test]
fn a_long_test_runs_from_its_lens_with_progress_and_can_be_cancelled() {
    let project = project();
    let tests = "test near: up(0) ⊨ [] ~ halts\ntest far: up(8) reaches rest\n";
    project.write("a.lan", format!("language A\nuse \"counter.lan\"\n{tests}"));
    let mut client = project.serve_with(json!({ "window": { "workDoneProgress": true } }));
    let uri = project.open(&mut client, "a.lan");
    let found = client.diagnostics_when(&uri, |found| !found.is_empty());
    assert_eq!(codes(&found), ["failed-example"]);
    let lenses = client.request("textDocument/codeLens", json!({ "textDocument": { "uri": uri } }));
    let far = client.find(&uri, "test far");
    let lens = lenses.as_array().unwrap().iter().find(|lens| lens["range"]["start"] == far).unwrap();
    let request = client.ask("workspace/executeCommand", lens["command"].clone());
    let begun = client.expect("$/progress");
    while !client.expect("$/progress")["value"]["message"].as_str().is_some_and(|it| it.contains("state")) {}
    client.notify("window/workDoneProgress/cancel", json!({ "token": begun["token"] }));
    assert_eq!(client.response(request)["result"]["verdict"], "undecided");
}
