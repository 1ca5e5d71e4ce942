//! The server, over standard input and output.

use serde_json::{Value, json};
use test_client::Client;

use crate::support::{Project, REFERENCES, REFERENCES_QUERIES, UNIT, codes};

fn references() -> Project {
    Project::new(&[("references.lan", REFERENCES), ("references.lsql", REFERENCES_QUERIES)])
}

#[test]
fn mending_each_mistake_clears_its_squiggle() {
    let project = references();
    let mut client = project.serve();
    let uri = project.open(&mut client, "references.lan");
    let found = client.diagnostics(&uri);
    assert_eq!(codes(&found), ["failed-test", "evaluation-under-binder", "error-type", "reference-variance"]);
    assert_eq!(found[1]["range"]["start"], client.find(&uri, "(abs T (x)C)"));
    assert_eq!(found[0]["relatedInformation"][0]["location"]["uri"], project.uri("references.lsql"));
    assert!(client.hover(&uri, "arrow T T").contains("(abs T (x)E)"));

    client.replace(&uri, " | (abs T (x)C)", "");
    assert_eq!(codes(&client.diagnostics(&uri)), ["error-type", "reference-variance"]);
    client.replace(&uri, "(raise E) : (nat)", "(raise E) : T");
    assert_eq!(codes(&client.diagnostics(&uri)), ["reference-variance"]);
    client.replace(&uri, "<== T1 <: T2.", "<== T1 <: T2 /\\ T2 <: T1.");
    assert!(client.diagnostics(&uri).is_empty());
    assert!(client.shut_down().success());
}

#[test]
fn a_lens_shows_the_live_verdict_and_its_command_the_rows() {
    let project = references();
    let mut client = project.serve_with(json!({ "workspace": { "codeLens": { "refreshSupport": true } } }));
    let queries = project.open(&mut client, "references.lsql");
    let commands = client.lenses(&queries);
    let titles: Vec<_> = commands.iter().map(|command| command["title"].as_str().unwrap()).collect();
    assert_eq!(titles[..3], ["Run test: failed (1 row)", "Run query", "Run test: passed"]);

    let report = client.request("workspace/executeCommand", commands[0].clone());
    assert_eq!(report["verdict"], "failed");
    let row = &report["sections"][0]["rows"][0];
    assert_eq!(row["cells"], json!(["abs", "(x)C"]));
    assert_eq!(row["location"]["uri"], project.uri("references.lan"));
    assert!(client.expect("window/showMessage")["message"].as_str().unwrap().contains("(x)C"));

    let language = project.open(&mut client, "references.lan");
    client.replace(&language, " | (abs T (x)C)", "");
    client.expect("workspace/codeLens/refresh");
    assert_eq!(client.lenses(&queries)[0]["title"], "Run test: passed");
}

#[test]
fn an_edit_to_a_query_reaches_a_language_that_is_not_open() {
    let project = Project::new(&[("languages/unit.lan", UNIT), ("queries.lsql", "TEST Error IS EMPTY")]);
    let mut client = project.serve();
    let (queries, language) = (project.open(&mut client, "queries.lsql"), project.uri("languages/unit.lan"));
    client.replace(&queries, "Error", "Value");
    assert_eq!(codes(&client.diagnostics_when(&language, |found| !found.is_empty())), ["failed-test"; 2]);
    client.close(&queries);
    client.diagnostics_when(&language, <[Value]>::is_empty);
}

#[test]
fn a_watched_file_is_read_again_unless_it_is_open() {
    let project = Project::new(&[("unit.lan", UNIT)]);
    let watching = json!({ "workspace": { "didChangeWatchedFiles": { "dynamicRegistration": true } } });
    let mut client = project.serve_with(watching);
    let registration = client.expect("client/registerCapability");
    assert_eq!(registration["registrations"][0]["method"], "workspace/didChangeWatchedFiles");
    let (uri, queries) = (project.open(&mut client, "unit.lan"), project.uri("queries.lsql"));
    assert!(client.diagnostics(&uri).is_empty());

    project.write("unit.lan", "nonsense");
    client.announce(&uri, 2);
    project.write("queries.lsql", "TEST Value IS EMPTY");
    client.announce(&queries, 1);
    assert_eq!(codes(&client.diagnostics_when(&uri, |found| !found.is_empty())), ["failed-test"; 2]);
    project.write("queries.lsql", b"TEST \xff");
    client.announce(&queries, 2);
    client.diagnostics_when(&uri, |found| codes(found) == ["unreadable-queries"]);
    std::fs::remove_file(project.path("queries.lsql")).unwrap();
    client.announce(&queries, 3);
    client.diagnostics_when(&uri, <[Value]>::is_empty);
}

#[test]
fn columns_count_what_was_agreed() {
    let text = "language L\r\nType 𝜏 ::= Bool @bool\r\njudgment ⊢ 𝜏 ok @ok\r\n\r\n--- Ok\r\n⊢ 𝜏 ok ok\r\n";
    for (offered, column) in [(json!(["utf-16"]), 8), (json!(["utf-8", "utf-16"]), 12)] {
        let project = Project::new(&[("l.lan", text)]);
        let mut client = project.serve_with(json!({ "general": { "positionEncodings": offered } }));
        assert_eq!(client.capabilities["positionEncoding"], offered[0]);
        let uri = project.open(&mut client, "l.lan");
        assert_eq!(client.diagnostics(&uri)[0]["range"]["start"], json!({ "line": 5, "character": column }));
        client.replace(&uri, "ok ok", "ok");
        assert_eq!(client.diagnostics(&uri), [] as [Value; 0]);
    }
}

#[test]
fn positions_outside_the_text_mean_its_ends() {
    let project = Project::new(&[("unit.lan", UNIT)]);
    let mut client = project.serve();
    let uri = project.open(&mut client, "unit.lan");
    let far = |line| json!({ "line": line, "character": 9999 });
    let changes = json!([
        { "range": { "start": far(0), "end": far(0) }, "text": " | (extra)" },
        { "range": { "start": far(999), "end": far(999) }, "text": "Gamma |- (extra) : (unitType)." },
    ]);
    let document = json!({ "uri": uri, "version": 1 });
    client.notify("textDocument/didChange", json!({ "textDocument": document, "contentChanges": changes }));
    assert_eq!(codes(&client.diagnostics_when(&uri, |found| !found.is_empty())), ["stuck-expression"]);
    let hover =
        client.request("textDocument/hover", json!({ "textDocument": document, "position": far(999) }));
    assert!(hover.is_null());
}

#[test]
fn a_burst_of_edits_keeps_its_order() {
    let project = Project::new(&[("unit.lan", UNIT)]);
    let mut client = project.serve();
    let uri = project.open(&mut client, "unit.lan");
    for (typed, character) in "(app V E) --> E9.".char_indices() {
        client.splice(&uri, UNIT.len() + typed..UNIT.len() + typed, &character.to_string());
        client.ask("textDocument/hover", client.at(&uri, "arrow"));
    }
    assert_eq!(codes(&client.diagnostics(&uri)), ["unbound-metavariable"]);
}

#[test]
fn a_large_definitions_tests_follow_each_edit() {
    let rules: String = (0..300).map(|it| format!("(fact{it} V).\n")).collect();
    let queries = "TEST (SELECT * FROM rule WHERE predname = fact) IS EMPTY";
    let project = Project::new(&[("large.lan", &format!("{UNIT}{rules}")), ("queries.lsql", queries)]);
    let mut client = project.serve();
    let uri = project.open(&mut client, "large.lan");
    for _ in 0..10 {
        client.replace(&uri, "(fact7 ", "(fact ");
        client.replace(&uri, "(fact ", "(fact7 ");
    }
    assert!(client.diagnostics(&uri).is_empty());
    client.replace(&uri, "(fact7 ", "(fact ");
    assert_eq!(codes(&client.diagnostics(&uri)), ["failed-test"]);
}

#[test]
fn a_test_that_loops_holds_up_neither_an_edit_nor_the_end() {
    let omega = "(abs (unitType) (x)(app x x))";
    let text =
        format!("{UNIT}\ntest loops: (app {omega} {omega}) -->* (unit)\ntest wrong: (unit) --> (unit)\n");
    let project = Project::new(&[("unit.lan", &text)]);
    let mut client = project.serve();
    let uri = project.open(&mut client, "unit.lan");
    let wrong = client.find(&uri, "test wrong")["line"].clone();
    let fails = |found: &[Value]| found.iter().any(|it| it["range"]["start"]["line"] == wrong);
    client.diagnostics_when(&uri, fails);
    client.replace(&uri, "wrong: (unit) -->", "wrong: (unit) -->*");
    assert!(!fails(&client.diagnostics(&uri)), "the old verdict is not published for the new text");
    assert!(client.shut_down().success());
}

#[test]
fn a_document_that_was_never_saved_is_checked() {
    let mut client = Project::new(&[]).serve();
    client.open("untitled:Untitled-1", "lsql", "select * FROM rule");
    assert_eq!(codes(&client.diagnostics("untitled:Untitled-1")), ["keyword-case"]);
}

#[test]
fn a_name_leads_to_its_declaration() {
    let project = Project::new(&[("unit.lan", UNIT)]);
    let mut client = project.serve();
    let uri = project.open(&mut client, "unit.lan");
    let target = client.request("textDocument/definition", client.at(&uri, "arrow T1 T2"));
    assert_eq!(target["range"]["start"], client.find(&uri, "(arrow T T)"));
}

#[test]
fn a_cancelled_or_malformed_command_leaves_the_server_well() {
    let tables: Vec<_> = (0..12).map(|it| format!("(SELECT rulename AS r{it} FROM rule)")).collect();
    let slow = format!("SELECT r0 FROM {} WHERE COUNT() = POSITION()", tables.join(", "));
    let project = Project::new(&[("unit.lan", UNIT), ("queries.lsql", &slow)]);
    let mut client = project.serve();
    let uri = project.open(&mut client, "queries.lsql");
    let command = client.lenses(&uri).remove(0);
    let id = client.ask("workspace/executeCommand", command);
    client.notify("$/cancelRequest", json!({ "id": id }));
    let response = client.response(id);
    assert!(response["error"]["code"] == -32800 || response["result"]["sections"].is_array(), "{response}");

    for arguments in [json!([]), json!([uri, "0-0"]), json!([7, 7])] {
        let id = client.ask(
            "workspace/executeCommand",
            json!({ "command": "langlens.runQuery", "arguments": arguments }),
        );
        assert_eq!(client.response(id)["error"]["code"], -32602);
    }
    client.replace(&uri, &slow, "Type");
    assert!(client.hover(&uri, "Type").contains("(arrow T T)"));
    assert!(client.shut_down().success());
}

#[test]
fn a_query_file_finds_its_definitions_under_the_editors_root() {
    let definition = format!("{UNIT}use \"../tests/q.lsql\"");
    let project = Project::new(&[("src/a.lan", &definition), ("tests/q.lsql", "TEST Type IS EMPTY")]);
    let mut server = std::process::Command::new(env!("CARGO_BIN_EXE_langlens"));
    let mut client =
        Client::start(server.arg("lsp"), json!({ "rootUri": project.uri(""), "capabilities": {} }));
    project.open(&mut client, "tests/q.lsql");
    let found = client.diagnostics_when(&project.uri("src/a.lan"), |found| !found.is_empty());
    assert_eq!(codes(&found), ["failed-test"; 2]);
}
