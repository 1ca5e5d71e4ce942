//! `check` beside Ott on its corpus, and the time from an edit to its diagnostics in the largest definition.

use std::{fs, process::Command};

use anyhow::{Context, Result, ensure};
use lower::ott::ItemKind;
use model::FileId;
use serde_json::json;
use test_client::Client;

use super::edit::BETWEEN_KEYS;
use super::{Bench, alternate, median, time};
use crate::conformance::ott::{CORPUS, arguments};

const ROUNDS: usize = 11;
/// For an entry on which Ott takes over a second.
const SLOW_ROUNDS: usize = 3;

pub fn run(bench: &Bench) -> Result<()> {
    let corpus = bench.shared.join(CORPUS);
    let expected = fs::read_to_string(corpus.join("expected.tsv")).context("cannot read the corpus")?;
    let rows: Vec<Vec<&str>> = expected.lines().skip(1).map(|line| line.split('\t').collect()).collect();
    for row in &rows {
        let [name, of_ott, "0", _, bad, .., seconds] = row[..] else { continue };
        let Some(mut ott) = bench.peer("ott", "apt-get install ott-tools") else { break };
        ott.current_dir(&corpus).args(of_ott.split(' '));
        let (files, merge) = arguments(of_ott);
        let mut check = Command::new(&bench.langlens);
        check.current_dir(&corpus).arg("check").args(merge.then_some("--merge")).args(files);
        let (ours, theirs) = alternate(
            if seconds.parse::<f64>()? > 1.0 { SLOW_ROUNDS } else { ROUNDS },
            || {
                ensure!(
                    check.output()?.status.success() == (bad == "0"),
                    "the verdict on {name} is not Ott's"
                );
                Ok(())
            },
            || {
                ensure!(ott.output()?.status.success(), "Ott refused {name}");
                Ok(())
            },
        )?;
        bench.report(&format!("check {name}"), ours, Some(("Ott", theirs)));
    }
    let largest =
        rows.iter().max_by_key(|row| row[3].parse::<usize>().ok()).context("the corpus is empty")?;
    let texts = arguments(largest[1]).0.into_iter().map(|file| fs::read_to_string(corpus.join(file)));
    edits(bench, largest[0], &texts.collect::<Result<Vec<_>, _>>()?.join("\n"))
}

/// Files that are not merged mean what they do as one file, in which an edit costs the most.
fn edits(bench: &Bench, name: &str, text: &str) -> Result<()> {
    let entries = lower::ott::outline(FileId(0), text);
    let longest = |kind| {
        let ranges = entries.iter().filter(|entry| entry.kind == kind).map(|entry| entry.range);
        ranges.max_by_key(|range| range.len()).context("the definition lacks a rule or a grammar")
    };
    let (rule, sort) = (longest(ItemKind::Rule)?, longest(ItemKind::Nonterminal)?);
    let premise = format!("{}\n", text[rule].lines().last().unwrap_or_default());
    let insertions = [
        ("a rule", rule.start(), premise.as_str(), false),
        ("a half-typed rule", rule.end(), " (", true),
        ("a comment", 0.into(), "% note\n", false),
        ("the grammar", sort.end(), "\n  | extra :: :: extra", false),
    ];
    let folder = tempfile::tempdir()?;
    let uri = test_client::uri(&folder.path().join("large.ott"));
    let mut client = Client::start(Command::new(&bench.langlens).arg("lsp"), json!({ "capabilities": {} }));
    let verdict = |client: &mut Client, is_wrong: bool| {
        let has_error = client.diagnostics(&uri).iter().any(|it| it["severity"] == 1);
        ensure!(has_error == is_wrong, "an edit to {name} has the wrong diagnostics");
        Ok(())
    };
    let opening = time(1, || {
        client.open(&uri, "ott", text);
        verdict(&mut client, false)
    })?;
    bench.report(&format!("{name}: open"), opening, None);
    for (what, at, new, is_wrong) in insertions {
        let (at, mut times) = (usize::from(at), [Vec::new(), Vec::new()]);
        for undo in [false, true].repeat(ROUNDS) {
            std::thread::sleep(BETWEEN_KEYS);
            times[usize::from(undo)].push(time(1, || {
                match undo {
                    false => client.splice(&uri, at..at, new),
                    true => client.splice(&uri, at..at + new.len(), ""),
                }
                verdict(&mut client, is_wrong && !undo)
            })?);
        }
        let [made, undone] = times.map(median);
        bench.report(&format!("{name}: edit {what}"), made.max(undone), None);
    }
    ensure!(client.shut_down().success(), "the server did not end well");
    Ok(())
}
