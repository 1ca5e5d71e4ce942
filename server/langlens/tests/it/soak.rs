//! The server outlives whatever it is sent. `cargo xtask soak` is the long version.

use serde_json::json;
use test_client::soak::{self, Plan};

use crate::support::{Project, UNIT, codes};

#[test]
fn a_random_session_agrees_with_a_new_server() {
    let workspace = Project::new(&[]);
    let plan = Plan {
        server: env!("CARGO_BIN_EXE_langlens").as_ref(),
        workspace: &workspace.path(""),
        seed: 1,
        edits: 80,
        edits_between_comparisons: 40,
    };
    let tally = soak::run(&plan, |_, _| {});
    assert!(tally.cancellations * tally.changes_on_disk * tally.malformed * tally.answers_compared > 0);
}

#[test]
fn a_malformed_message_gets_its_error_and_the_next_is_answered() {
    let mut client = Project::new(&[]).serve();
    let deep = "[".repeat(100_000);
    for (body, code) in [("{oops", -32700), ("", -32700), (&deep, -32700), ("[]", -32600), ("{}", -32600)] {
        client.send_body(body.as_bytes());
        assert_eq!(client.refusal()["code"], code, "{body:.9}");
    }
    client.send_raw(b"a stray line\r\n\r\nand half of one");
    assert!(client.shut_down().success());
}

#[test]
fn text_that_is_not_unicode_keeps_its_columns() {
    let project = Project::new(&[("a.lan", UNIT)]);
    let mut client = project.serve();
    let uri = project.open(&mut client, "a.lan");
    let text = format!("{UNIT}// HALF(app V E) --> E9.");
    let change =
        json!({ "textDocument": { "uri": uri, "version": 2 }, "contentChanges": [{ "text": text }] });
    let message =
        json!({ "jsonrpc": "2.0", "method": "textDocument/didChange", "params": change }).to_string();
    let (before, after) = message.split_once("HALF").unwrap();
    let at = json!({ "line": UNIT.lines().count(), "character": "// HALF".len() });
    let changes = json!([{ "range": { "start": at, "end": at }, "text": "\n" }]);
    let line_break = json!({ "textDocument": { "uri": uri, "version": 3 }, "contentChanges": changes });
    // Each of these takes four columns, as HALF does.
    for half in [&br"\ud835\ud835\udf0f\udf0f"[..], b"caf\xe9", br"\\u\\\ud835"] {
        client.send_body(&[before.as_bytes(), half, after.as_bytes()].concat());
        client.notify("textDocument/didChange", line_break.clone());
        let found = client.request("langlens/diagnostics", json!({ "uri": uri }));
        assert_eq!(codes(found.as_array().unwrap()), ["unbound-metavariable"]);
        assert_eq!(found[0]["range"]["start"]["character"], 14);
    }
}

#[test]
fn a_document_that_is_opened_again_at_once_is_published_again() {
    let project = Project::new(&[("a.lan", "nonsense")]);
    let mut client = project.serve();
    for _ in 0..20 {
        let uri = project.open(&mut client, "a.lan");
        assert_eq!(codes(&client.diagnostics(&uri)), ["syntax"]);
        client.close(&uri);
    }
}

#[test]
fn the_definitions_in_a_new_folder_are_found() {
    let project = Project::new(&[("queries.lsql", "TEST Value IS EMPTY")]);
    let watching = json!({ "workspace": { "didChangeWatchedFiles": { "dynamicRegistration": true } } });
    let mut client = project.serve_with(watching);
    let registration = client.expect("client/registerCapability");
    let watchers = registration["registrations"][0]["registerOptions"]["watchers"].as_array().unwrap();
    assert!(watchers.contains(&json!({ "globPattern": "**", "kind": 5 })), "creation is not watched");
    let uri = project.open(&mut client, "queries.lsql");
    client.diagnostics(&uri);
    project.write("languages/unit.lan", UNIT);
    let changes = json!([{ "uri": project.uri("languages"), "type": 1 }]);
    client.notify("workspace/didChangeWatchedFiles", json!({ "changes": changes }));
    client
        .diagnostics_when(&project.uri("languages/unit.lan"), |found| codes(found).contains(&"failed-test"));
}
