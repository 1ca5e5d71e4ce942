//! A small-step lambda calculus with substitution, run from its rules, beside Maude's equations for it.

use std::process::Command;

use anyhow::{Result, ensure};

use super::{Bench, alternate, time};
use crate::shell;

const PROGRAM: &str = "fib 26 fib";
const RESULT: &str = "121393";
const STEPS: u64 = 2_160_591;
const ROUNDS: usize = 3;

pub fn run(bench: &Bench) -> Result<()> {
    let definition = shell::root().join("test-data/machine/lambda.lan");
    let run_for = |steps: u64| {
        let mut command = Command::new(&bench.langlens);
        command.arg("run").arg(&definition).args(["-e", PROGRAM, "--steps", &steps.to_string()]);
        command
    };
    ensure!(!run_for(STEPS - 1).output()?.status.success(), "LangLens needs fewer steps than Maude");
    let ours = || {
        let answer = shell::read(&mut run_for(STEPS))?;
        ensure!(answer.trim() == RESULT, "LangLens answered `{answer}`");
        Ok(())
    };
    let workload = format!("{PROGRAM}, {STEPS} steps");
    let Some(mut maude) = super::rewriting::maude(bench, "lambda.maude") else {
        bench.report(&workload, time(ROUNDS, ours)?, None);
        return Ok(());
    };
    let theirs = || {
        let answer = shell::read(&mut maude)?;
        ensure!(answer.contains(&format!("result(num({RESULT}), {STEPS})")), "Maude answered `{answer}`");
        Ok(())
    };
    let (ours, theirs) = alternate(ROUNDS, ours, theirs)?;
    bench.report(&workload, ours, Some(("Maude", theirs)));
    Ok(())
}
