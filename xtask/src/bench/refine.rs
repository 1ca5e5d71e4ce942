//! A file of 500 obligations: one long-lived Z3 against a fresh one for each, and the cost of an edit.

use std::{fs, path::Path, process::Command, time::Instant};

use anyhow::{Result, ensure};
use serde_json::json;
use test_client::Client;

use super::{Bench, alternate, median, time};
use crate::{shell, z3};

const DEFINITIONS: usize = 250;
const OBLIGATIONS: usize = 2 * DEFINITIONS;

/// Each definition owes a divisor and a promise, and no two obligations are alike.
fn workload(definitions: usize) -> String {
    let definition = |k| {
        format!(
            "def f{k} : (x : {{ n : Int | n >= {k} }}) -> {{ v : Int | v > x - {k} }} = \\x ->\n  \
             let y = x + {k} in y + mod {k} (y - {k} + 1)\n"
        )
    };
    (1..=definitions).map(definition).collect()
}

pub fn run(bench: &Bench) -> Result<()> {
    let solver = z3::put_beside(&bench.langlens)?;
    let folder = tempfile::tempdir()?;
    let (file, large) = (folder.path().join("many.fun"), folder.path().join("more.fun"));
    fs::write(&file, workload(DEFINITIONS))?;
    fs::write(&large, workload(10 * DEFINITIONS))?;
    let check = |file: &Path, format: &str| {
        shell::read(
            Command::new(&bench.langlens).env("LANGLENS_Z3", &solver).args(["check", format]).arg(file),
        )
    };
    let accept = |file: &Path| {
        let findings = check(file, "--json")?;
        ensure!(findings.is_empty(), "the workload is not accepted: {findings}");
        Ok(())
    };

    let script = check(&file, "--smt")?;
    let mut queries = Vec::new();
    for (index, query) in script.split_terminator("\n\n").enumerate() {
        queries.push(folder.path().join(format!("{index}.smt2")));
        fs::write(&queries[index], query)?;
    }
    ensure!(queries.len() == OBLIGATIONS, "the workload has {} obligations", queries.len());
    let afresh = || {
        queries.iter().try_for_each(|query| {
            ensure!(
                shell::read(Command::new(&solver).arg(query))?.trim() == "unsat",
                "Z3 refutes {}",
                query.display()
            );
            Ok(())
        })
    };
    let (ours, theirs) = alternate(3, || accept(&file), afresh)?;
    bench.report("check 500 obligations", ours, Some(("a fresh Z3 for each", theirs)));
    bench.figure(
        "time for 5,000 obligations, over that for 500",
        time(3, || accept(&large))?.div_duration_f64(ours),
        "×",
    );
    edit(bench, &solver, &file)
}

/// Breaks one definition's promise again and again, through a script that logs what Z3 is sent.
#[cfg(unix)]
fn edit(bench: &Bench, solver: &Path, file: &Path) -> Result<()> {
    use std::os::unix::fs::PermissionsExt;
    const ROUNDS: usize = 20;
    let (logger, log) = (file.with_file_name("z3"), file.with_file_name("sent.smt2"));
    fs::write(&logger, "#!/bin/sh\ntee -a \"$LOG\" | \"$SOLVER\" \"$@\"\n")?;
    fs::set_permissions(&logger, fs::Permissions::from_mode(0o755))?;
    let mut server = Command::new(&bench.langlens);
    server.arg("lsp").env("LANGLENS_Z3", &logger).env("LOG", &log).env("SOLVER", solver);
    let (mut client, uri) =
        (Client::start(&mut server, json!({ "capabilities": {} })), test_client::uri(file));
    let sent = || Ok::<_, anyhow::Error>(fs::read_to_string(&log)?.matches("(check-sat").count());

    client.open(&uri, "fun", &fs::read_to_string(file)?);
    while fs::metadata(&log).is_err() || sent()? < OBLIGATIONS {
        client.request("textDocument/codeLens", json!({ "textDocument": { "uri": uri } }));
    }
    let (mut times, mut old) = (Vec::new(), "let y = x + 100 in".to_owned());
    for round in 0..ROUNDS {
        let (new, start) = (format!("let y = x + {round} - 100 in"), Instant::now());
        client.replace(&uri, &old, &new);
        client.diagnostics_when(&uri, |found| found.iter().any(|it| it["code"] == "refuted"));
        times.push(start.elapsed());
        old = new;
    }
    client.shut_down();
    let per_edit = (sent()? - OBLIGATIONS) as f64 / ROUNDS as f64;
    ensure!(per_edit <= 2.0, "an edit to a definition with 2 obligations sent {per_edit}");
    bench.report("from an edit to its refutation", median(times), None);
    bench.figure("queries sent for an edit to a definition of 2", per_edit, "");
    Ok(())
}

#[cfg(not(unix))]
fn edit(_: &Bench, _: &Path, _: &Path) -> Result<()> {
    eprintln!("refine: an edit is measured only where there is a POSIX shell");
    Ok(())
}
