//! Navigation, help with typing and formatting, over the protocol and on the command line.

use std::fs;

use serde_json::{Value, json};
use test_client::Client;

use crate::support::{Project, codes, repository};

const BASE: &str = "language Base
Tree t ::= leaf @tip
| 𝔹 t1 $ t2 @fork
judgment t ⇓ t' @evaluates @out(t')

--- Leaf
leaf ⇓ leaf
";
const MORE: &str = "language More\nuse \"base.lan\"\n\nt ⇓ t'\n------ Again\nt ⇓ 𝔹 t' $ leaf\n";

fn ask(client: &mut Client, method: &str, uri: &str, needle: &str, mut more: Value) -> Value {
    let position = client.find(uri, needle);
    more["textDocument"] = json!({ "uri": uri });
    more["range"] = json!({ "start": position, "end": { "line": 99, "character": 0 } });
    more["position"] = position;
    // Finding the workspace's files is an edit, which cancels what was being asked.
    loop {
        let id = client.ask(&format!("textDocument/{method}"), more.clone());
        let response = client.response(id);
        if response["error"]["code"] != -32801 {
            return response.get("result").unwrap_or(&response["error"]).clone();
        }
    }
}

#[test]
fn an_editor_navigates_and_renames_across_files() {
    let project = Project::new(&[("base.lan", BASE), ("more.lan", MORE)]);
    let mut client = project.serve();
    let (uri, base) = (project.open(&mut client, "more.lan"), project.uri("base.lan"));
    assert_eq!(ask(&mut client, "definition", &uri, "⇓", json!({}))["uri"], base);
    let context = json!({ "context": { "includeDeclaration": false } });
    assert_eq!(ask(&mut client, "references", &uri, "⇓", context).as_array().unwrap().len(), 3);
    assert_eq!(ask(&mut client, "documentHighlight", &uri, "t'", json!({})).as_array().unwrap().len(), 2);
    assert_eq!(ask(&mut client, "documentSymbol", &uri, "", json!({}))[0]["name"], "Again");
    assert_eq!(
        ask(&mut client, "foldingRange", &uri, "", json!({})),
        json!([{ "startLine": 3, "endLine": 5 }])
    );
    assert_eq!(client.request("workspace/symbol", json!({ "query": "fork" }))[0]["location"]["uri"], base);

    assert_eq!(
        ask(&mut client, "prepareRename", &uri, "leaf", json!({}))["start"],
        client.find(&uri, "leaf")
    );
    let renamed = ask(&mut client, "rename", &uri, "leaf", json!({ "newName": "bud" }));
    assert_eq!(renamed["changes"][&base].as_array().unwrap().len(), 3);
    assert_eq!(renamed["changes"][&uri][0]["range"]["start"], json!({ "line": 5, "character": 12 }));
    let refused = ask(&mut client, "rename", &uri, "Again", json!({ "newName": "Leaf" }));
    assert_eq!(refused["message"], "`Leaf` already has a meaning in `more.lan`");
}

#[test]
fn an_editor_completes_colours_mends_and_formats() {
    let project = Project::new(&[("base.lan", BASE)]);
    let snippets =
        json!({ "textDocument": { "completion": { "completionItem": { "snippetSupport": true } } } });
    let mut client = project.serve_with(snippets);
    let uri = project.open(&mut client, "base.lan");
    let offers = ask(&mut client, "completion", &uri, "leaf\n", json!({}));
    let texts: Vec<_> =
        offers["items"].as_array().unwrap().iter().map(|it| &it["textEdit"]["newText"]).collect();
    assert_eq!(texts, ["t", "leaf", r"𝔹 ${1:t1} \$ ${2:t2}"]);

    let tokens = ask(&mut client, "semanticTokens/full", &uri, "", json!({}));
    let legend = client.capabilities["semanticTokensProvider"]["legend"]["tokenTypes"].clone();
    let token = tokens["data"].as_array().unwrap().chunks(5).nth(4).unwrap();
    assert_eq!(token[..3], [1, 2, 2]);
    assert_eq!(legend[token[3].as_u64().unwrap() as usize], "enumMember");
    assert_eq!(ask(&mut client, "inlayHint", &uri, "", json!({}))[1]["label"], "out");

    let options = json!({ "options": { "tabSize": 4, "insertSpaces": true }, "ch": " " });
    let edits = ask(&mut client, "formatting", &uri, "", options.clone());
    assert_eq!(edits.as_array().unwrap().last().unwrap()["newText"], "-----------");
    client.replace(&uri, "⇓ leaf", r"\Downarrow laef");
    assert_eq!(ask(&mut client, "onTypeFormatting", &uri, "laef", options)[0]["newText"], "⇓");
    client.replace(&uri, r"\Downarrow", "⇓");
    assert_eq!(codes(&client.diagnostics(&uri)), ["no-parse"]);
    let fixes = ask(&mut client, "codeAction", &uri, "laef", json!({ "context": { "diagnostics": [] } }));
    assert_eq!(fixes[0]["edit"]["changes"][&uri][0]["newText"], "leaf");
}

#[test]
fn fmt_refuses_a_file_of_another_kind() {
    let text = "A line break.  \n\n\n";
    let project = Project::new(&[("notes.md", text), ("NOTES", text)]);
    for name in ["notes.md", "NOTES"] {
        assert_eq!(project.run(&["fmt", name]).status, 2);
        assert_eq!(fs::read_to_string(project.path(name)).unwrap(), text);
    }
}

#[test]
fn fmt_writes_only_without_check() {
    let project = Project::new(&[("base.lan", BASE), ("fine.fun", "def one = 1\n")]);
    let text = || fs::read_to_string(project.path("base.lan")).unwrap();
    let checked = project.run(&["fmt", "--check", "."]);
    assert_eq!((checked.status, checked.stdout.as_str(), text().as_str()), (1, "base.lan\n", BASE));
    assert_eq!(project.run(&["fmt", "."]).status, 0);
    assert!(text().contains("\n----------- Leaf\n"));
    assert_eq!(project.run(&["fmt", "--check", "."]).status, 0);
    assert_eq!(project.run(&["fmt", "absent.lan"]).status, 2);
}

#[test]
fn a_conversion_that_is_withheld_says_why() {
    let project = Project::new(&[("a.lan", "Expression E ::= (zero) | (typed E T)\n")]);
    let mut client =
        project.serve_with(json!({ "textDocument": { "codeAction": { "disabledSupport": true } } }));
    let uri = project.open(&mut client, "a.lan");
    let action = |client: &mut Client| {
        let actions = ask(client, "codeAction", &uri, "", json!({ "context": { "diagnostics": [] } }));
        actions.as_array().unwrap().last().unwrap().clone()
    };
    let reason = "on line 1, nothing tells the category of `T`; add a grammar line for it";
    assert_eq!(action(&mut client)["disabled"]["reason"], reason);
    client.replace(&uri, "E T", "E E");
    assert!(action(&mut client)["edit"].to_string().contains("typed(E1, E2)"));
}

#[test]
fn a_misspelt_code_is_reported_and_mended() {
    let project = Project::new(&[("a.fun", "// allow(stuck-input, stuk-input)\ndef one = 1\n")]);
    let mut client = project.serve();
    let uri = project.open(&mut client, "a.fun");
    assert_eq!(codes(&client.diagnostics(&uri)), ["unknown-code"]);
    let fixes = ask(&mut client, "codeAction", &uri, "stuk", json!({ "context": { "diagnostics": [] } }));
    assert_eq!(fixes[0]["edit"]["changes"][&uri][0]["newText"], "stuck-input");
}

#[test]
fn a_setting_gives_example_tests_a_larger_budget() {
    let text = "language Count
Expression e ::= n @number
Number n ::= int
judgment e ⟶ e' @step @out(e')

n1 < 12000
n2 = n1 + 1
----------- Next
n1 ⟶ n2

test counts: 0 reaches 12001
";
    let project = Project::new(&[("a.lan", text)]);
    let options = json!({ "capabilities": {}, "initializationOptions": { "exampleEffort": 2 } });
    let mut client = Client::start(project.command().arg("lsp"), options);
    let uri = project.open(&mut client, "a.lan");
    // With the usual budget an edit searches 10,000 states, and leaves the test to its lens.
    let found = client.diagnostics_when(&uri, |found| !found.is_empty());
    assert_eq!(codes(&found), ["failed-example"]);
}

#[test]
fn after_an_edit_only_the_tokens_that_changed_are_sent() {
    let project = Project::new(&[("a.fun", "def é = 1\ndef two = é + é\ndef four = two + two\n")]);
    let mut client = project.serve();
    let uri = project.open(&mut client, "a.fun");
    let ask = |client: &mut Client, method: &str, known: &Value| {
        let params = json!({ "textDocument": { "uri": uri }, "previousResultId": known["resultId"] });
        client.request(&format!("textDocument/semanticTokens/{method}"), params)
    };
    let numbers = |data: &Value| data.as_array().unwrap().clone();
    let old = ask(&mut client, "full", &Value::Null);
    client.replace(&uri, "é + é", "é\n  + é * é");
    let edit = ask(&mut client, "full/delta", &old)["edits"][0].take();
    let [start, count] = ["start", "deleteCount"].map(|key| edit[key].as_u64().unwrap() as usize);
    let mut patched = numbers(&old["data"]);
    patched.splice(start..start + count, numbers(&edit["data"]));
    assert_eq!((start, count), (15, 0));
    // An id that is out of date gets the whole.
    assert_eq!(patched, numbers(&ask(&mut client, "full/delta", &old)["data"]));
}

#[test]
fn a_file_that_was_never_formatted_gets_one_edit() {
    let text = |blanks: &str| (0..600).map(|n| format!("def f{n} ={blanks}{n}\n")).collect::<String>();
    let project = Project::new(&[("a.fun", &text("  "))]);
    let options = json!({ "tabSize": 2, "insertSpaces": true });
    let params = json!({ "textDocument": { "uri": project.uri("a.fun") }, "options": options });
    let range = json!({ "start": { "line": 0, "character": 0 }, "end": { "line": 600, "character": 0 } });
    let edits = project.serve().request("textDocument/formatting", params);
    assert_eq!(edits, json!([{ "range": range, "newText": text(" ") }]));
}

#[test]
fn of_very_many_findings_the_errors_are_sent_first() {
    let warnings = "// allow(nothing)\n".repeat(1200);
    let project = Project::new(&[("a.fun", &format!("{warnings}def a = (\n"))]);
    let mut client = project.serve();
    let uri = project.open(&mut client, "a.fun");
    let found = client.diagnostics(&uri);
    assert_eq!((found.len(), &found[0]["code"]), (1000, &json!("syntax")));
    assert_eq!(found[999]["message"], "202 more findings are not shown: `langlens check` lists all");
}

#[test]
fn a_preview_can_be_asked_for_in_part() {
    let project = Project::new(&[("base.lan", BASE), ("more.lan", MORE)]);
    let mut client = project.serve();
    let uri = project.open(&mut client, "more.lan");
    let sheet = client.request("langlens/preview", json!({ "uri": uri, "most": 1 }));
    for (part, list) in [(&sheet["grammar"][0], "productions"), (&sheet["groups"][0], "rules")] {
        assert_eq!((part[list].as_array().unwrap().len(), &part["hidden"]), (1, &json!(1)));
    }
}

#[test]
fn a_preview_in_part_has_only_the_first_judgments_and_clauses() {
    let text = "language A
Nat n ::= zero | succ n
judgment n even
judgment n odd
judgment n small
function half : Nat -> Nat
  half(zero) = zero
function double : Nat -> Nat
  double(zero) = zero
  double(succ n) = succ succ double(n)
";
    let project = Project::new(&[("a.lan", text)]);
    let sheet =
        project.serve().request("langlens/preview", json!({ "uri": project.uri("a.lan"), "most": 2 }));
    let length = |list: &Value| list.as_array().unwrap().len();
    let clauses: Vec<_> =
        sheet["functions"].as_array().unwrap().iter().map(|it| length(&it["clauses"])).collect();
    assert_eq!((length(&sheet["groups"]), clauses, &sheet["hidden"]), (2, vec![1, 1], &json!(2)));
}

#[test]
fn the_examples_and_the_shipped_files_are_formatted() {
    let mut command = Project::new(&[]).command();
    let folders = ["examples", "server/shipped", "editors/code/templates"];
    let output = command.current_dir(repository()).args(["fmt", "--check"]).args(folders).output().unwrap();
    assert!(output.status.success(), "run `langlens fmt` on:\n{}", String::from_utf8_lossy(&output.stdout));
}
