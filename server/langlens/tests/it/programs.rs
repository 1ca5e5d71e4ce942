//! Programs in the editor, in any language that names their extension.

use serde_json::{Value, json};
use test_client::Client;

use crate::support::{Project, codes};

const COINS: &str = r#"language Coins

Expression e ::= heads | tails | e1 or e2    @left
Value v ::= heads | tails

judgment e ⟶ e'    @step @out(e')

-------------- Left
e1 or e2 ⟶ e1

-------------- Right
e1 or e2 ⟶ e2

start e = e    @file("coin")
"#;

fn click(client: &mut Client, uri: &str, title: &str) -> Value {
    let command = client.lenses(uri).into_iter().find(|command| command["title"] == title);
    client.request("workspace/executeCommand", command.unwrap())
}

fn column(report: &Value, index: usize) -> Vec<&str> {
    let rows = report["sections"][0]["rows"].as_array().unwrap();
    rows.iter().map(|row| row["cells"][index].as_str().unwrap()).collect()
}

#[test]
fn a_program_gets_syntax_errors_and_lenses_from_its_definition() {
    let project = Project::new(&[("coins.lan", COINS), ("toss.coin", "heads\n  or edge")]);
    let mut client = project.serve();
    let uri = project.open(&mut client, "toss.coin");
    let found = client.diagnostics_when(&uri, |found| codes(found) == ["no-parse"]);
    assert_eq!(found[0]["range"]["start"], client.find(&uri, "edge"));
    assert_eq!(click(&mut client, &uri, "Run")["verdict"], "undecided");

    let definition = project.open(&mut client, "coins.lan");
    client.replace(&definition, "heads | tails | e1", "heads | edge | tails | e1");
    client.diagnostics_when(&uri, <[Value]>::is_empty);
    assert_eq!(column(&click(&mut client, &uri, "Run"), 0), ["heads"]);
    let searched = click(&mut client, &uri, "Search");
    assert_eq!((column(&searched, 1), &searched["verdict"]), (vec!["heads", "edge"], &json!("passed")));
}

#[test]
fn the_editor_is_asked_for_each_extension_that_is_named() {
    let project = Project::new(&[("deep/down/coins.lan", COINS), ("toss.coin", "heads or")]);
    let dynamic = json!({ "dynamicRegistration": true });
    let mut client =
        project.serve_with(json!({ "textDocument": { "synchronization": dynamic, "codeLens": dynamic } }));
    let mut patterns = Vec::new();
    while patterns.len() < 2 {
        let asked = client.expect("client/registerCapability");
        let opening = asked["registrations"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|it| it["method"] == "textDocument/didOpen");
        patterns
            .extend(opening.map(|it| it["registerOptions"]["documentSelector"][0]["pattern"].to_string()));
    }
    patterns.sort();
    assert_eq!(patterns, [r#""**/*.coin""#, r#""**/*.kool""#]);

    let uri = project.open(&mut client, "toss.coin");
    client.diagnostics_when(&uri, |found| codes(found) == ["no-parse"]);
    let definition = project.open(&mut client, "deep/down/coins.lan");
    client.replace(&definition, "\"coin\"", "\"toss\"");
    client.diagnostics_when(&uri, <[Value]>::is_empty);
}

#[test]
fn the_editor_is_asked_for_a_shipped_language_before_anything_is_opened() {
    let (project, dynamic) = (Project::new(&[("a.kool", "1")]), json!({ "dynamicRegistration": true }));
    let mut client =
        project.serve_with(json!({ "textDocument": { "synchronization": dynamic, "codeLens": dynamic } }));
    assert_eq!(
        client.expect("client/registerCapability")["registrations"][0]["id"],
        "textDocument/didOpen .kool"
    );
}

#[test]
fn the_nearest_definition_reads_a_program() {
    let extension = "language Loud\nuse \"kool\"\nExpression e ::= ... | e!\n";
    let project = Project::new(&[("loud/loud.lan", extension), ("loud/a.kool", "1!"), ("b.kool", "1!")]);
    let found = project.run(&["check", "--json", "loud/a.kool", "b.kool"]).json();
    assert_eq!(
        found.iter().map(|it| (&it["file"], &it["column"])).collect::<Vec<_>>(),
        [(&json!("b.kool"), &json!(2))]
    );
}
