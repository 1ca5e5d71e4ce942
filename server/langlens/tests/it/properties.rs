//! Counterexamples, coverage, mutants and samples, on the command line and in an editor.

use std::{collections::HashSet, fs};

use serde_json::{Value, json};
use test_client::Client;

use crate::support::{Project, UNIT, codes, line_of, repository};

const STLC: &str = include_str!("../../../../examples/stlc.lan");
const ARGUMENT: &str = "Γ ⊢ e2 : T1\n";
const SWAPPED: &str = "Γ ⊢ e2 : T2\n";

const PARITY: &str = "\
language Parity

Number n ::= zero | succ n

judgment n even    @even

--------- Zero
zero even

n even
------------------ Two
succ (succ n) even

n even
n ≠ n
----------- Never
succ n even

property alternates:
  n even
  ---------------
  not succ n even
";

/// The typed calculus without its tests and its property.
fn calculus() -> &'static str {
    STLC.split("// Properties").next().unwrap()
}

fn test(project: &Project, args: &[&str]) -> (i32, Vec<Value>) {
    let output = project.run(&[&["test", "--json", "--effort", "0.2", "a.lan"], args].concat());
    (output.status, output.json())
}

fn names(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap()).collect()
}

#[test]
fn soundness_is_searched_unasked_and_a_pass_says_how_much_was_tried() {
    let (status, results) = test(&Project::new(&[("a.lan", UNIT)]), &[]);
    assert_eq!((status, names(&json!(results))), (0, vec!["progress", "preservation"]));
    for result in results {
        assert_eq!(json!([result["kind"], result["verdict"]]), json!(["property", "passed"]));
        assert!(result["cases"].as_u64() > Some(10) && result["size"].as_u64() > Some(2), "{result}");
    }
}

#[test]
fn a_swapped_type_is_found_and_blamed_and_a_seed_repeats() {
    let text = calculus().replace(ARGUMENT, SWAPPED);
    let project = Project::new(&[("a.lan", &text)]);
    let args = ["--only", "preservation", "--seed", "7", "--junit", "out.xml"];
    let (status, results) = test(&project, &args);
    assert_eq!((status, &results[0]["verdict"]), (1, &json!("failed")));
    assert!(names(&results[0]["blame"])[..3].contains(&"T-App"), "{}", results[0]);
    assert_eq!(test(&project, &args).1[0]["counterexample"], results[0]["counterexample"]);
    assert!(fs::read_to_string(project.path("out.xml")).unwrap().contains(r#"failures="1""#));
    let timed = test(&project, &["--only", "preservation", "--budget", "600"]);
    assert_eq!(timed.1[0]["verdict"], "failed", "a find ends the search on every thread");
}

#[test]
fn a_guessed_role_and_a_missing_one_are_both_told() {
    let project = Project::new(&[("a.lan", &calculus().replace("Value v ::=", "Val v ::="))]);
    let output = project.run(&["test", "--effort", "0.05", "a.lan"]);
    assert!(
        output.stdout.contains("progress") && output.stdout.contains("taking `Val` as Value"),
        "{output:?}"
    );
    project.write("a.lan", calculus().replace("Value v ::=", "Val V ::= true\nValues v ::="));
    let output = project.run(&["test", "--effort", "0.05", "a.lan"]);
    assert!(output.stderr.contains("progress is not tested"), "{output:?}");
}

#[test]
fn a_counterexample_says_what_it_was_given() {
    let leaky = repository().join("examples/benchmarks/security/bug-2.lan");
    let output = Project::new(&[]).run(&["test", leaky.to_str().unwrap(), "--only", "noninterference"]);
    assert!(output.status == 1 && output.stdout.contains(", given `sec = {"), "{output:?}");
}

#[test]
fn a_property_that_nothing_meets_is_a_finding() {
    let project = Project::new(&[("a.lan", &PARITY.replace("--------- Zero\nzero even\n", ""))]);
    let (status, results) = test(&project, &[]);
    assert_eq!((status, json!([results[0]["verdict"], results[0]["cases"]])), (1, json!(["vacuous", 0])));
}

#[test]
fn coverage_lists_what_neither_a_case_nor_a_test_used() {
    let other = "\njudgment n small\n\n--- Least\nzero small\n\n--- Next\nsucc zero small\n\ntest least: zero small\n";
    let (status, results) = test(&Project::new(&[("a.lan", &format!("{PARITY}{other}"))]), &["--coverage"]);
    assert_eq!((status, names(&results[2]["unused"])), (0, vec!["Never", "Next"]));
}

#[test]
fn a_test_notices_a_planted_fault_that_a_property_does_not() {
    let lost_rules = |text: &str| {
        let (_, results) = test(&Project::new(&[("a.lan", text)]), &["--mutate"]);
        let unnoticed = results.last().unwrap()["unnoticed"].as_array().unwrap().clone();
        assert!(unnoticed.iter().all(|it| it["text"] != "the premise `n ≠ n` is lost"), "{unnoticed:?}");
        names(&unnoticed.into_iter().filter(|it| it["text"] == "the rule is lost").collect()).join(" ")
    };
    assert_eq!(lost_rules(PARITY), "Two Never");
    assert_eq!(lost_rules(&format!("{PARITY}\ntest two: succ (succ zero) even\n")), "Never");
}

#[test]
fn samples_are_distinct_and_have_the_types_that_they_are_printed_with() {
    let project = Project::new(&[("a.lan", calculus())]);
    let sample = |seed| project.run(&["sample", "a.lan", "--json", "--count", "20", "--seed", seed]).json();
    let samples = sample("1");
    assert_eq!(samples.iter().map(|it| it["term"].as_str()).collect::<HashSet<_>>().len(), 20);
    assert!(samples == sample("1") && samples != sample("2"));
    let claim = |(index, it): (usize, &Value)| {
        format!("test t{index}: ∅ ⊢ {} : {}\n", it["term"].as_str().unwrap(), it["type"].as_str().unwrap())
    };
    let claims: String = samples.iter().enumerate().map(claim).collect();
    project.write("a.lan", format!("{}{claims}", calculus()));
    assert_eq!(test(&project, &["--no-properties"]).0, 0);
    project.write("a.lan", PARITY);
    assert_eq!(project.run(&["sample", "a.lan"]).status, 2, "it has no typing judgment");
}

fn has(code: &'static str) -> impl Fn(&[Value]) -> bool {
    move |found| codes(found).contains(&code)
}

#[test]
fn an_edit_marks_the_guilty_rule_and_the_quick_fix_keeps_the_case() {
    let project = Project::new(&[("a.lan", calculus())]);
    let mut client = project.serve();
    let uri = project.open(&mut client, "a.lan");
    client.replace(&uri, "else e2 ⟶ e1", "else e2 ⟶ true");
    let found = client.diagnostics_when(&uri, has("counterexample"));
    let found = found.iter().find(|it| it["code"] == "counterexample").unwrap();
    assert!(found["message"].as_str().unwrap().starts_with("preservation fails: "), "{found}");
    assert_eq!(found["range"]["end"]["line"], line_of(calculus(), "if true then e1 else e2 ⟶") - 1);

    let at =
        json!({ "textDocument": { "uri": uri }, "range": found["range"], "context": { "diagnostics": [] } });
    let fixes = client.request("textDocument/codeAction", at);
    let fix = fixes
        .as_array()
        .unwrap()
        .iter()
        .find(|it| it["title"].as_str().unwrap().starts_with("Save"))
        .unwrap();
    let saved = fix["edit"]["changes"][&uri][0]["newText"].as_str().unwrap();
    let status_with = |text: &str| {
        project.write("a.lan", format!("{text}{saved}"));
        test(&project, &["--no-properties"]).0
    };
    assert_eq!(status_with(&calculus().replace("else e2 ⟶ e1", "else e2 ⟶ true")), 1, "{saved}");
    assert_eq!(status_with(calculus()), 0, "{saved}");
}

#[test]
fn an_unused_rule_is_dimmed() {
    let project = Project::new(&[("a.lan", PARITY)]);
    let mut client = project.serve();
    let uri = project.open(&mut client, "a.lan");
    let found = client.diagnostics_when(&uri, has("unused-rule"));
    let dimmed: Vec<_> = found.iter().filter(|it| it["tags"] == json!([1])).collect();
    assert_eq!(dimmed.len(), 1);
    assert_eq!(dimmed[0]["range"]["start"], client.find(&uri, "n even\nn ≠ n"));
}

/// A client that has asked for a deep search, with the id of that request.
fn searching_deeper(project: &Project) -> (Client, u64) {
    let workspace = json!({ "codeLens": { "refreshSupport": true } });
    let mut client =
        project.serve_with(json!({ "window": { "workDoneProgress": true }, "workspace": workspace }));
    let uri = project.open(&mut client, "a.lan");
    let command = loop {
        client.expect("workspace/codeLens/refresh");
        let mut commands = client.lenses(&uri).into_iter();
        if let Some(command) = commands.find(|it| it["command"] == "langlens.searchDeeper") {
            break command;
        }
    };
    assert!(command["title"].as_str().unwrap().starts_with("Search deeper: progress passed"), "{command}");
    let request = client.ask("workspace/executeCommand", command);
    (client, request)
}

#[test]
fn a_deep_search_ends_with_its_editor() {
    let project = Project::new(&[("a.lan", UNIT)]);
    let (mut client, _) = searching_deeper(&project);
    client.expect("$/progress");
    assert_eq!(client.hang_up().code(), Some(1));
}

#[test]
fn a_deep_search_shows_progress_and_answers_when_it_is_stopped() {
    let project = Project::new(&[("a.lan", UNIT)]);
    let (mut client, request) = searching_deeper(&project);
    let begun = client.expect("$/progress");
    assert_eq!(json!([begun["value"]["kind"], begun["value"]["cancellable"]]), json!(["begin", true]));
    while client.expect("$/progress")["value"]["message"] == "progress: 0 cases" {}
    client.notify("window/workDoneProgress/cancel", json!({ "token": begun["token"] }));
    let report = client.response(request)["result"].take();
    assert_eq!(report["verdict"], "passed");
    assert_eq!(report["sections"].as_array().unwrap().len(), 1, "preservation was not begun: {report}");
    while client.expect("$/progress")["value"]["kind"] != "end" {}
}

/// Each test of `test-data/benchmarks` passes on its model, and `bug_N` fails on `bug-N.lan`.
#[test]
fn each_benchmark_bug_breaks_its_known_counterexample() {
    let mut bugs = 0;
    for entry in fs::read_dir(repository().join("examples/benchmarks")).unwrap() {
        let folder = entry.unwrap().path();
        let name = folder.file_name().unwrap().to_str().unwrap();
        let witnesses =
            fs::read_to_string(repository().join(format!("test-data/benchmarks/{name}.lan"))).unwrap();
        let witnesses = witnesses.replace(&format!("../../examples/benchmarks/{name}/"), "");
        let project = Project::new(&[("a.lan", &witnesses)]);
        project.write("model.lan", fs::read(folder.join("model.lan")).unwrap());
        assert_eq!(test(&project, &["--no-properties"]).0, 0, "{name}");
        assert_eq!(project.run(&["check", "--json", "model.lan"]).stdout, "", "{name}");
        for bug in (1..).take_while(|bug| folder.join(format!("bug-{bug}.lan")).exists()) {
            project.write("bug.lan", fs::read(folder.join(format!("bug-{bug}.lan"))).unwrap());
            project.write("a.lan", witnesses.replace("\"model.lan\"", "\"bug.lan\""));
            let (_, results) = test(&project, &["--only", &format!("bug_{bug}")]);
            assert_eq!(results[0]["verdict"], "failed", "{name} {bug}");
            bugs += 1;
        }
    }
    assert_eq!(bugs, 47);
}

#[test]
fn a_counterexample_spells_out_its_class_table_once() {
    let sound = include_str!("../../../../examples/featherweight-java.lan");
    let project = Project::new(&[("fj.lan", &sound.replace(", new C(v1, ..., vk)/this]", "]"))]);
    let report = project.run(&["test", "fj.lan", "--only", "preservation"]).stdout;
    assert_eq!(report.matches("↦ class").count(), report.lines().nth(2).unwrap().matches("↦ class").count());
    assert!(report.contains("given `CT = {") && report.contains("CT OK"), "{report}");
}

#[test]
fn a_step_is_named_after_its_rule_and_not_after_a_side_condition() {
    let gradual = repository().join("examples/gradual.lan");
    let program = "(λx:Int. x) : Int → Int ⇒^a ★";
    let trace = Project::new(&[]).run(&["run", &gradual.to_string_lossy(), "--trace", "-e", program]).stdout;
    assert!(trace.contains("Ground (in Context)\n"), "{trace}");
}
