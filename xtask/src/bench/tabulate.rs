//! Counts the closed typable terms of a size from typing rules, beside SWI-Prolog.

use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::{Bench, alternate, time};
use crate::shell;

/// Sizes, and how many terms each has (OEIS A220471).
const SMALL: (usize, u64) = (7, 11_807);
const LARGE: (usize, u64) = (9, 904_318);
const ROUNDS: usize = 5;

pub fn run(bench: &Bench) -> Result<()> {
    let count = |command: &mut Command, (size, rows): (usize, u64)| {
        let formula = format!("∅ ⊢ ?e : ?T uses {}z leaving z", "s ".repeat(size));
        command.arg("tabulate").arg(shell::root().join("examples/tabulation/typable.lan"));
        let answer = shell::read(command.args(["-e", &formula, "--count"]))?;
        ensure!(answer.trim() == format!("{rows} rows, complete"), "LangLens answered `{answer}`");
        Ok(())
    };
    let ours = || count(&mut Command::new(&bench.langlens), LARGE);
    let workload = format!("typable terms of size {}, {} rows", LARGE.0, LARGE.1);
    match bench.peer("swipl", "apt-get install swi-prolog-core") {
        None => bench.report(&workload, time(ROUNDS, ours)?, None),
        Some(mut prolog) => {
            prolog.arg("-O").arg(bench.shared.join("tabulation/typable.pl")).arg(LARGE.0.to_string());
            let theirs = || {
                let answer = shell::read(&mut prolog)?;
                ensure!(answer.trim() == LARGE.1.to_string(), "SWI-Prolog answered `{answer}`");
                Ok(())
            };
            let (ours, theirs) = alternate(ROUNDS, ours, theirs)?;
            bench.report(&workload, ours, Some(("SWI-Prolog", theirs)));
        }
    }
    for workload in [SMALL, LARGE] {
        let Some(mut timed) = bench.peer("time", "apt-get install time") else { break };
        let report = tempfile::NamedTempFile::new()?;
        count(timed.args(["-f", "%M", "-o"]).arg(report.path()).arg(&bench.langlens), workload)?;
        let kibibytes: f64 =
            std::fs::read_to_string(report.path())?.trim().parse().context("no peak memory")?;
        bench.figure(&format!("peak memory for {} rows", workload.1), kibibytes / 1024.0, " MiB");
    }
    Ok(())
}
