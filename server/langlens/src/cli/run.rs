//! `langlens run`

use std::{
    io::{BufWriter, Write, stdout},
    path::PathBuf,
};

use anyhow::{Result, ensure};
use ide::{Kind, Runner, Watch};

use super::{Status, refinement, render, running};
use crate::host;

#[derive(clap::Args)]
#[command(override_usage = "langlens run [OPTIONS] LANG PROGRAM
       langlens run [OPTIONS] LANG -e TERM
       langlens run [OPTIONS] FILE.fun [-e EXPR]")]
pub struct Args {
    /// The definition
    #[arg(value_name = "LANG")]
    language: PathBuf,
    /// A file with a program in the defined language
    program: Option<PathBuf>,
    /// Run this term, or this whole state, in place of a file
    #[arg(short = 'e', value_name = "TERM", conflicts_with = "program", allow_hyphen_values = true)]
    term: Option<String>,
    /// Print each state, with the rule that led to it
    #[arg(long)]
    trace: bool,
    /// Give up after this many steps
    #[arg(long, value_name = "N", default_value_t = Runner::DEFAULT_STEPS)]
    steps: u64,
    #[command(flatten)]
    options: running::Options,
}

pub fn run(args: Args) -> Result<Status> {
    let analysis = host::batch();
    if Kind::of(&args.language) == Kind::Fun {
        ensure!(
            args.program.is_none() && !args.trace,
            "a .fun file runs with no PROGRAM and no --trace: use -e EXPR"
        );
        let (expression, work) = (args.term.as_deref(), args.steps.saturating_mul(Runner::WORK_PER_STEP));
        return args.options.limited(|limit| {
            refinement::run(&analysis, &args.language, expression, &mut limit.budget(work))
        });
    }
    running::require_input(args.program.as_deref(), args.term.as_deref())?;
    let runner = args.options.load_whole(&analysis, &args.language)?;
    let input = running::input(&analysis, &runner, args.program.as_deref(), args.term.as_deref())?;
    let Some(input) = input else { return Ok(Status::Open) };

    let mut out = BufWriter::new(stdout().lock());
    let mut tell = |line: String| {
        let written = match args.trace {
            true => writeln!(out, "{}", render::printable(&line)),
            false => writeln!(out, "{line}").and_then(|()| out.flush()),
        };
        // The machine cannot be told to stop, and nobody is left to read the rest.
        if let Err(error) = written {
            std::process::exit(super::could_not_run(error.into()) as i32);
        }
    };
    let watch = if args.trace { Watch::Trace(&mut tell) } else { Watch::Output(&mut tell) };
    let evaluation = args.options.limited(|limit| runner.run(input, args.steps, limit, watch));
    for line in &evaluation.output {
        writeln!(out, "{line}")?;
    }
    out.flush()?;
    if evaluation.finding.reason.is_some() {
        eprintln!("{}", running::account(&evaluation.finding));
    }
    Ok(evaluation.finding.verdict.into())
}
