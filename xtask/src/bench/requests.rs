//! The time that an editor waits for each request, asked right after an edit.

use std::{
    process::Command,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use test_client::Client;

use super::edit::{BETWEEN_KEYS, paper_style};
use super::{Bench, median};

const ROUNDS: usize = 15;
const MOST_POLLS: usize = 1000;
/// How many rules of each judgment the extension asks for at first.
const PREVIEWED: usize = 120;

/// A name, a method, the text at the cursor, and a part of the right answer.
const REQUESTS: [(&str, &str, &str, &str); 8] = [
    ("hover", "hover", "pairAAB(e1, e2) :", "typing rule"),
    ("completion", "completion", "e1 e2 : T2", "pairAAA(e1, e2)"),
    ("semantic tokens", "semanticTokens/full", "", "data"),
    ("references", "references", "pairAAB(e1, e2) :", "range"),
    ("outline", "documentSymbol", "", "T-App"),
    ("rename", "rename", "pairAAB(e1, e2) :", "couple"),
    ("format", "formatting", "", "-----"),
    ("preview", "preview", "", "T-App"),
];

pub fn run(bench: &Bench) -> Result<()> {
    for rules in [500, 5000] {
        let folder = tempfile::tempdir()?;
        let uri = test_client::uri(&folder.path().join("large.lan"));
        let mut client =
            Client::start(Command::new(&bench.langlens).arg("lsp"), json!({ "capabilities": {} }));
        client.open(&uri, "lan", &paper_style(rules)?);
        client.diagnostics(&uri);
        for request in REQUESTS {
            let mut times = Vec::new();
            for _ in 0..ROUNDS {
                std::thread::sleep(BETWEEN_KEYS);
                client.replace(&uri, "--- Beta", "--- BetaA");
                times.push(timed(&mut client, &uri, request)?);
            }
            bench.report(&format!("{rules} rules: {}", request.0), median(times), None);
        }
        if rules == 500 {
            beside_search(bench, &mut client, &uri)?;
        }
        ensure!(client.shut_down().success(), "the server did not end well");
    }
    Ok(())
}

/// With no edits, since one would start the search again.
fn beside_search(bench: &Bench, client: &mut Client, uri: &str) -> Result<()> {
    // The lens appears when the short search has ended.
    let offered = |_| {
        std::thread::sleep(BETWEEN_KEYS);
        let lenses = client.request("textDocument/codeLens", json!({ "textDocument": { "uri": uri } }));
        let mut commands = lenses.as_array()?.iter().map(|lens| &lens["command"]);
        commands.find(|it| it["command"] == "langlens.searchDeeper").cloned()
    };
    let search = (0..MOST_POLLS).find_map(offered).context("no lens offers a deeper search")?;
    let id = client.ask("workspace/executeCommand", search);
    for request in &REQUESTS[..2] {
        let round = |_| {
            std::thread::sleep(BETWEEN_KEYS);
            timed(client, uri, *request)
        };
        let times = (0..ROUNDS).map(round).collect::<Result<_>>()?;
        bench.report(&format!("500 rules: {} in a deep search", request.0), median(times), None);
    }
    client.notify("$/cancelRequest", json!({ "id": id }));
    ensure!(client.response(id).get("error").is_some(), "the search ended before the requests did");
    Ok(())
}

fn timed(
    client: &mut Client,
    uri: &str,
    (name, method, cursor, part): (&str, &str, &str, &str),
) -> Result<Duration> {
    let parameters = json!({
        "textDocument": { "uri": uri },
        "uri": uri,
        "most": PREVIEWED,
        "position": client.find(uri, cursor),
        "context": if method == "references" { json!({ "includeDeclaration": true }) } else { Value::Null },
        "newName": "couple",
        "options": { "tabSize": 4, "insertSpaces": true },
    });
    let family = if method == "preview" { "langlens" } else { "textDocument" };
    let start = Instant::now();
    let answer = client.request(&format!("{family}/{method}"), parameters);
    let time = start.elapsed();
    ensure!(answer.to_string().contains(part), "{name} gave {:.300}", answer.to_string());
    Ok(time)
}
