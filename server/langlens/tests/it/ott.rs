//! `.ott` files on the command line and in the editor.

use serde_json::{Value, json};
use test_client::Client;

use crate::support::{Project, codes, line_of};

const CORE: &str = include_str!("../../../../examples/ott/core.ott");
const PAIRS: &str = include_str!("../../../../examples/ott/pairs.ott");
const SIDE: &str = include_str!("../../../../examples/ott/pairs.lan");

fn example() -> Project {
    Project::new(&[("core.ott", CORE), ("pairs.ott", PAIRS), ("pairs.lan", SIDE)])
}

fn without_side_file() -> Project {
    Project::new(&[("core.ott", CORE), ("pairs.ott", PAIRS)])
}

fn verdicts(project: &Project, arguments: &[&str]) -> Vec<String> {
    let output = project.run(&[&["test", "--json", "--effort=0.1"], arguments].concat());
    let verdict =
        |it: &Value| format!("{} {}", it["name"].as_str().unwrap(), it["verdict"].as_str().unwrap());
    output.json().iter().map(verdict).collect()
}

fn has_error(found: &[Value]) -> bool {
    found.iter().any(|it| it["severity"] == "error" || it["severity"] == 1)
}

#[test]
fn listed_files_are_one_definition() {
    let project = without_side_file();
    let check = |arguments: &[&str]| project.run(&[&["check", "--json"], arguments].concat()).json();
    assert_eq!(codes(&check(&["--merge", "core.ott", "pairs.ott"])), ["no-meaning"]);
    assert_eq!(codes(&check(&["--merge", "."])), ["no-meaning"]);
    assert!(has_error(&check(&["core.ott", "pairs.ott"])));
    assert!(has_error(&check(&["pairs.ott"])));

    let derived = project.run(&["derive", "--merge", "core.ott", "pairs.ott", "empty |- fst(<1, 2>) : ?T"]);
    assert!(derived.stdout.contains("?T = Num") && derived.stdout.contains("T_pair"), "{derived:?}");
    let query = "SELECT GET-OPNAME(term) FROM Value";
    let queried = project.run(&["query", "--merge", "--format=csv", "-e", query, "core.ott", "pairs.ott"]);
    assert_eq!(queried.stdout.lines().skip(1).collect::<Vec<_>>(), ["t_num", "t_abs", "t_pair"]);
}

#[test]
fn a_side_file_runs_the_definition() {
    let project = example();
    assert_eq!(project.run(&["check", "--json", "."]).stdout, "");
    let found = verdicts(&project, &["pairs.lan"]);
    assert!(found.len() == 6 && found.iter().all(|it| it.ends_with(" passed")), "{found:?}");
}

#[test]
fn what_has_no_meaning_is_named_and_leaves_a_question_undecided() {
    let project = example();
    let lines = SIDE.lines().filter(|line| !line.starts_with("meaning formula_tops"));
    project.write("pairs.lan", lines.collect::<Vec<_>>().join("\n"));
    let report = project.run(&["check", "pairs.lan"]).stdout;
    assert!(report.contains("`n3 tops n1 and n2`") && report.contains("meaning formula_tops:"), "{report}");
    let found = verdicts(&project, &["--no-properties", "pairs.lan"]);
    assert_eq!(found[..2], ["doubles passed", "swaps undecided"]);

    project.write("pairs.lan", SIDE.replace("formula_tops", "formula_top"));
    assert!(project.run(&["check", "pairs.lan"]).stdout.contains("did you mean `formula_tops`?"));
}

#[test]
fn two_side_files_may_read_one_file_with_different_others() {
    let project = example();
    let faulty = CORE.replace("G |- t1 t2 : T2", "G |- t1 t2 : T1");
    project.write("core.ott", &faulty);
    project.write("a.lan", "language A\nuse \"core.ott\"\nmeaning formula_tops: n3 = n1\n");
    for side in ["a.lan", "pairs.lan"] {
        let found = project.run(&["test", "--json", "--only=preservation", side]).json();
        let mut blamed = found[0]["blame"].as_array().unwrap().iter();
        let line = line_of(&faulty, "G |- t1 : T1 -> T2");
        assert!(blamed.any(|it| it["file"] == "core.ott" && it["line"] == line), "{found:?}");
    }
}

#[test]
fn a_slip_is_a_warning_that_a_comment_allows() {
    let slipped = CORE.replace("v + t --> v + t'", "v + t --> v + t");
    let project = Project::new(&[("core.ott", &slipped)]);
    let output = project.run(&["check", "--json", "core.ott"]);
    assert!(output.status == 0 && codes(&output.json()).contains(&"self-step"), "{output:?}");
    let bar = "---------------- :: plus2";
    project.write("core.ott", slipped.replace(bar, &format!("% allow(self-step)\n{bar}")));
    assert!(!codes(&project.run(&["check", "--json", "core.ott"]).json()).contains(&"self-step"));
}

#[test]
fn fmt_leaves_an_ott_file_alone() {
    let project = example();
    project.run(&["fmt", "core.ott"]);
    assert_eq!(std::fs::read_to_string(project.path("core.ott")).unwrap(), CORE);
}

#[test]
fn the_editor_marks_a_counterexample_in_the_ott_file() {
    let project = example();
    let mut client = project.serve();
    let uri = project.open(&mut client, "pairs.ott");
    client.replace(&uri, "fst(<v1, v2>) --> v1", "fst(<v1, v2>) --> v2");
    let found = client.diagnostics_when(&uri, |found| codes(found).contains(&"counterexample"));
    let marked = found.iter().find(|it| it["code"] == "counterexample").unwrap();
    assert_eq!(marked["range"]["end"]["line"], line_of(PAIRS, "fst(<v1, v2>) --> v1") - 1);
}

#[test]
fn a_setting_joins_files_and_a_quick_fix_writes_the_side_file() {
    let project = without_side_file();
    let definitions = json!([{ "files": ["core.ott", "pairs.ott"], "merge": true }]);
    let parameters = json!({
        "capabilities": {},
        "workspaceFolders": [{ "uri": project.uri(""), "name": "project" }],
        "initializationOptions": { "ottDefinitions": definitions },
    });
    let mut client = Client::start(project.command().arg("lsp"), parameters);
    let uri = project.open(&mut client, "pairs.ott");
    assert!(!has_error(&client.diagnostics(&uri)));

    let start = client.find(&uri, "G |- t : T ::");
    let range = json!({ "start": start, "end": start });
    let question =
        json!({ "textDocument": { "uri": uri }, "range": range, "context": { "diagnostics": [] } });
    // Finding the workspace's files is an edit, which cancels what was being asked.
    let actions = std::iter::repeat_with(|| {
        let id = client.ask("textDocument/codeAction", question.clone());
        client.response(id)
    })
    .find(|response| response["error"]["code"] != -32801);
    let changes = &actions.unwrap()["result"][0]["edit"]["documentChanges"];
    assert_eq!(
        (&changes[0]["kind"], &changes[0]["uri"]),
        (&json!("create"), &json!(project.uri("core.lan")))
    );
    let text = changes[1]["edits"][0]["newText"].as_str().unwrap();
    assert_eq!(text, project.run(&["export", "--lan", "--merge", "core.ott", "pairs.ott"]).stdout);

    project.write("core.lan", text);
    assert_eq!(codes(&project.run(&["check", "--json", "core.lan"]).json()), ["no-meaning"; 2]);
    let filled = text.replace("// meaning", "meaning").replace("FORMULA", "n3 = n1");
    project.write("core.lan", filled.replace("TERM", "<snd(t), fst(t)>"));
    assert_eq!(verdicts(&project, &["core.lan"]), ["progress passed", "preservation passed"]);
}

#[test]
fn the_usual_side_conditions_need_no_meaning() {
    let definition = include_str!("../../../../test-data/ott/conditions.ott");
    let side = include_str!("../../../../test-data/ott/conditions.lan");
    let project = Project::new(&[("conditions.ott", definition), ("conditions.lan", side)]);
    let found = verdicts(&project, &["conditions.lan"]);
    assert_eq!(found.len(), side.matches("\ntest ").count());
    assert!(found.iter().all(|it| it.ends_with(" passed")), "{found:?}");
}

/// Sound for the natural numbers alone.
const HALVES: &str = "metavar n ::= {{ coq nat }}
grammar
T :: 'T_' ::=
  | Nat :: :: nat
e :: 'e_' ::=
  | n :: :: n
  | twice e :: :: twice
v :: 'v_' ::=
  | n :: :: n
formula :: 'formula_' ::=
  | judgement :: :: judgement
  | n1 + n2 = n3 :: :: add
  | n1 <= n2 :: :: le
subrules
  v <:: e
defns
J :: '' ::=
defn
|- e : T :: :: ty :: 'T_' by

---- :: n
|- n : Nat

|- e : Nat
---- :: twice
|- twice e : Nat

defn
e --> e' :: :: st :: 'E_' by

n1 + n1 = n2
n1 <= n2
---- :: twice
twice n1 --> n2

e --> e'
---- :: under
twice e --> twice e'
";

fn verdicts_on(text: &str) -> Vec<String> {
    verdicts(&Project::new(&[("alone.ott", text)]), &["alone.ott"])
}

#[test]
fn a_natural_number_is_never_negative() {
    assert_eq!(verdicts_on(HALVES), ["progress passed", "preservation passed"]);
    assert_eq!(verdicts_on(&HALVES.replace("coq nat", "coq Z")), ["progress failed", "preservation passed"]);
}

#[test]
fn a_substitution_without_bindspecs_leaves_soundness_undecided() {
    let text = HALVES
        .replace("grammar\n", "metavar x ::= {{ coq nat }}\ngrammar\n")
        .replace(
            "  | twice e ::",
            "  | x :: :: var\n  | let x = e1 in e2 :: :: let\n  | { e1 / x } e2 :: M :: subst\n  | twice e ::",
        )
        .replace("|- n : Nat\n", "|- n : Nat\n\n|- e1 : Nat\n|- e2 : Nat\n---- :: let\n|- let x = e1 in e2 : Nat\n");
    let text = text + "\n---- :: let\nlet x = e1 in e2 --> { e1 / x } e2\n";
    assert_eq!(verdicts_on(&text), ["progress undecided", "preservation undecided"]);
}

#[test]
fn a_language_with_no_typed_program_is_vacuous() {
    let text = HALVES
        .replace("---- :: n\n|- n : Nat\n", "")
        .replace("|- twice e : Nat", "|- twice e : T")
        .replace("|- e : Nat", "|- e : Nat\n|- twice e : T");
    assert_eq!(verdicts_on(&text), ["progress vacuous", "preservation vacuous"]);
}
