//! Tables on the command line and over the protocol.

use expect_test::expect;
use serde_json::{Value, json};
use test_client::Client;

use crate::support::{Project, codes};

const ORDER: &str = r"data Nat = Z | S Nat

def le = \a b -> match (a, b) with
  | (Z, _) -> true
  | (S _, Z) -> false
  | (S m, S n) -> le m n

def cycle = \a b c -> a < b && b < c && c < a

def stall = \n -> if n = 0 then stall n else n

tabulate le
";

#[test]
fn rows_are_json_and_the_last_line_says_whether_they_are_all() {
    let project = Project::new(&[("a.fun", ORDER)]);
    let output = project.run(&["tabulate", "a.fun", "le", "--rows", "2", "--json"]);
    let lines = output.json();
    assert_eq!(
        lines[..2],
        [
            json!({ "inputs": ["Z", "_"], "result": "true" }),
            json!({ "inputs": ["S _", "Z"], "result": "false" })
        ]
    );
    assert_eq!((&lines[2]["rows"], &lines[2]["complete"], output.status), (&json!(2), &json!(false), 0));
}

#[test]
fn the_solver_drops_an_impossible_branch() {
    let output = Project::new(&[("a.fun", ORDER)]).run(&["tabulate", "a.fun", "cycle", "--result", "true"]);
    assert_eq!((output.stdout.as_str(), output.status), ("0 rows, complete\n", 0));
}

#[test]
fn a_search_that_does_not_end_stops_at_its_budget_and_says_so() {
    let output = Project::new(&[("a.fun", ORDER)]).run(&["tabulate", "a.fun", "stall", "--budget", "0.5"]);
    assert_eq!(output.status, 2);
    expect![[r#"
        n │ when   │ result
        n │ n != 0 │ n
        1 row, partial: the budget was spent
    "#]]
    .assert_eq(&output.stdout);
}

#[test]
fn a_file_as_people_save_it_gives_the_same_table() {
    let untidy = format!("\u{feff}{}", ORDER.trim_end().replace('\n', "\r\n").replace("  |", "\t|"));
    let project = Project::new(&[("a.fun", ORDER), ("b.fun", &untidy)]);
    let [clean, saved] =
        ["a.fun", "b.fun"].map(|name| project.run(&["tabulate", name, "--rows", "5"]).stdout);
    assert!(clean.contains("5 rows"));
    assert_eq!(clean, saved);
}

#[test]
fn what_cannot_be_tabulated_is_named() {
    let sums = "language Sums\nExpression e ::= zero | succ e\nfunction down : Expression -> Expression\n  down(succ e) = e\n";
    let project = Project::new(&[("a.fun", "def f = \\n -> (n +\ndef g = \\b -> !b\n"), ("a.lan", sums)]);
    let commands: [&[&str]; 6] = [
        &["a.fun", "f"],
        &["a.lan"],
        &["a.lan", "dwon"],
        &["a.lan", "down", "--where", "?x ≠ zero"],
        &["a.lan", "down", "--result", "succ"],
        &["a.lan", "-e", "down(?e) = zero", "--result", "zero"],
    ];
    let error = |args: &[&str]| {
        let output = project.run(&[&["tabulate"], args].concat());
        assert_eq!((output.status, output.stdout.as_str()), (2, ""));
        format!("{}\n", output.stderr.lines().rfind(|line| line.starts_with("error")).unwrap())
    };
    expect![[r#"
        error: `f` has a syntax error
        error: `a.lan` has no `tabulate` item: name a function, or give a formula with -e
        error: there is no function `dwon`; did you mean `down`?
        error: `--where` speaks of `?x`, but the inputs are `?e`
        error[no-parse]: expected an Expression after `succ`
        error: `--result` needs a judgment with one output: write the pattern in the formula
    "#]]
    .assert_eq(&commands.map(error).concat());
    assert_eq!(project.run(&["tabulate", "a.fun", "g"]).status, 0);
}

fn actions(client: &mut Client, uri: &str, needle: &str) -> Vec<Value> {
    let range = json!({ "start": client.find(uri, needle), "end": client.find(uri, needle) });
    let here = json!({ "textDocument": { "uri": uri }, "range": range, "context": { "diagnostics": [] } });
    serde_json::from_value(client.request("textDocument/codeAction", here)).unwrap()
}

#[test]
fn an_item_shows_its_rows_and_follows_edits() {
    let project =
        Project::new(&[("a.fun", "def half = \\n -> if n > 3 then div n 2 else 0\n\ntabulate half\n")]);
    let mut client = project.serve();
    let uri = project.open(&mut client, "a.fun");
    let table = client.hover(&uri, "tabulate");
    assert!(table.contains("2 rows, complete") && table.contains("n │ n > 3  │ div n 2"), "{table}");
    assert!(client.hover(&uri, "half =").contains("n │ n <= 3 │ 0"));

    client.replace(&uri, "div n 2", "div 2 (n - 7)");
    let found = client.diagnostics_when(&uri, |found| codes(found).contains(&"stuck-input"));
    let stuck = found.iter().find(|it| it["code"] == "stuck-input").unwrap();
    assert_eq!(stuck["message"], "`half` is stuck on `n = 7`: it divides by zero");
    assert!(client.hover(&uri, "tabulate").contains("3 rows, complete"));
}

#[test]
fn a_lens_opens_the_table_and_asks_for_more_rows() {
    let project = Project::new(&[("a.fun", ORDER)]);
    let mut client = project.serve();
    let uri = project.open(&mut client, "a.fun");
    let lenses = client.request("textDocument/codeLens", json!({ "textDocument": { "uri": uri } }));
    let commands = lenses.as_array().unwrap().iter().map(|lens| &lens["command"]);
    let commands: Vec<&Value> = commands.filter(|it| it["command"] == "langlens.tabulate").collect();
    assert_eq!(commands.iter().filter(|it| it["title"] == "Tabulate").count(), 3);
    let rows = |report: &Value| report["sections"][0]["rows"].as_array().unwrap().clone();

    let first = client.request("workspace/executeCommand", commands[3].clone());
    assert_eq!(first["sections"][0]["columns"], json!(["a", "b", "result"]));
    let mut more = first["more"].clone();
    assert_eq!((rows(&first).len(), &more["arguments"][2]), (100, &json!(400)));
    more["arguments"][2] = json!(110);
    let second = rows(&client.request("workspace/executeCommand", more));
    assert_eq!((second.len(), &second[..100]), (110, &rows(&first)[..]));

    let whole = client.request("workspace/executeCommand", commands[1].clone());
    assert_eq!((rows(&whole).len(), &whole["more"]), (3, &Value::Null));
}

#[test]
fn what_no_test_looks_at_is_dimmed_until_an_action_adds_tests() {
    let text = ORDER.replace("tabulate le", "test least: le Z (S Z)");
    let project = Project::new(&[("a.fun", &text)]);
    let mut client = project.serve();
    let uri = project.open(&mut client, "a.fun");
    assert!(client.hover(&uri, "test least").contains("Z │ _ │ true"));
    let found = client.diagnostics_when(&uri, |found| !found.is_empty());
    assert_eq!(codes(&found), ["untested"; 3]);
    assert_eq!((&found[2]["range"]["start"], &found[2]["tags"]), (&client.find(&uri, "le m n"), &json!([1])));

    let offered = actions(&mut client, &uri, "le m n");
    let added = offered[0]["edit"]["changes"][&uri][0]["newText"].as_str().unwrap();
    expect![[r#"
        "Add 3 tests to reach what no test looks at"

        test le_1: le (S Z) Z = false
        test le_2: le (S Z) (S Z) = true
        test le_3: le (S (S Z)) (S Z) = false"#]]
    .assert_eq(&format!("{}{added}", offered[0]["title"]));
    client.replace(&uri, "le m n", &format!("le m n{added}"));
    client.diagnostics_when(&uri, <[Value]>::is_empty);

    let offered = actions(&mut client, &uri, "def cycle");
    assert_eq!(offered[0]["title"], "Add 1 test from the table, one for each result");
}
