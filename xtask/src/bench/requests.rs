//! The time that an editor waits for each request, asked right after an edit, in each kind of file.

mod files;

use std::{
    process::Command,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use test_client::Client;

use self::files::{FILES, File, PAPER, Request};
use super::edit::{BETWEEN_KEYS, paper_style};
use super::{Bench, median};

/// In rules, definitions, statements or methods.
const SIZES: [usize; 3] = [50, 500, 5000];
const ROUNDS: usize = 11;
const MOST_POLLS: usize = 1000;
/// How many rules of each judgment the extension asks for at first.
const PREVIEWED: usize = 120;

pub fn run(bench: &Bench) -> Result<()> {
    FILES.iter().try_for_each(|file| SIZES.iter().try_for_each(|size| measure(bench, file, *size)))
}

fn measure(bench: &Bench, file: &File, size: usize) -> Result<()> {
    let folder = tempfile::tempdir()?;
    // By their place and name, the queries are attached to this definition.
    std::fs::write(folder.path().join("small.lan"), paper_style(SIZES[0])?)?;
    let stem = if file.extension == "lsql" { "queries" } else { "large" };
    let uri = test_client::uri(&folder.path().join(stem).with_extension(file.extension));
    let mut client = Client::start(Command::new(&bench.langlens).arg("lsp"), json!({ "capabilities": {} }));
    client.open(&uri, file.extension, &(file.text)(bench, size)?);
    let is_sound = |found: Vec<Value>| found.iter().all(|it| it["severity"] != 1);
    ensure!(is_sound(client.diagnostics(&uri)), "the {} file has an error", file.name);

    let [mut old, mut new] = file.edit;
    let mut report =
        |client: &mut Client, name: &str, wait: &dyn Fn(&mut Client, Instant) -> Result<Duration>| {
            let round = |_| {
                std::thread::sleep(BETWEEN_KEYS);
                let edited = Instant::now();
                client.replace(&uri, old, new);
                (old, new) = (new, old);
                wait(client, edited)
            };
            let times = (0..ROUNDS).map(round).collect::<Result<_>>()?;
            bench.report(&format!("{}, {size}: {name}", file.name), median(times), None);
            anyhow::Ok(())
        };
    report(&mut client, "diagnostics", &|client, edited| {
        ensure!(is_sound(client.diagnostics(&uri)), "an edit to the {} file gave an error", file.name);
        Ok(edited.elapsed())
    })?;
    let known = std::cell::RefCell::new(json!(""));
    for request in file.requests {
        report(&mut client, request.0, &|client, _| timed(client, &uri, *request, &mut known.borrow_mut()))?;
    }
    if (file.name, size) == (PAPER.name, 500) {
        beside_search(bench, &mut client, &uri)?;
    }
    ensure!(client.shut_down().success(), "the server did not end well");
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
    for request in &PAPER.requests[..2] {
        let round = |_| {
            std::thread::sleep(BETWEEN_KEYS);
            timed(client, uri, *request, &mut Value::Null)
        };
        let times = (0..ROUNDS).map(round).collect::<Result<_>>()?;
        bench.report(&format!("paper, 500: {} in a deep search", request.0), median(times), None);
    }
    client.notify("$/cancelRequest", json!({ "id": id }));
    ensure!(client.response(id).get("error").is_some(), "the search ended before the requests did");
    Ok(())
}

/// `known` is the id of the last semantic tokens.
fn timed(
    client: &mut Client,
    uri: &str,
    (name, method, cursor, part): Request,
    known: &mut Value,
) -> Result<Duration> {
    let parameters = json!({
        "textDocument": { "uri": uri },
        "uri": uri,
        "most": PREVIEWED,
        "position": client.find(uri, cursor),
        "context": if method == "references" { json!({ "includeDeclaration": true }) } else { Value::Null },
        "newName": if cursor.starts_with(char::is_uppercase) { "Couple" } else { "couple" },
        "options": { "tabSize": 4, "insertSpaces": true },
        "previousResultId": known,
    });
    let family = if method == "preview" { "langlens" } else { "textDocument" };
    let start = Instant::now();
    let answer = client.request(&format!("{family}/{method}"), parameters);
    let time = start.elapsed();
    ensure!(answer.to_string().contains(part), "{name} gave {:.300}", answer.to_string());
    answer.get("resultId").inspect(|id| known.clone_from(id));
    Ok(time)
}
