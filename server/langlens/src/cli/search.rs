//! `langlens search` and `langlens ltl`

use std::{
    cell::Cell,
    io::{BufWriter, IsTerminal, Write, stderr, stdout},
    num::NonZero,
    ops::ControlFlow,
    path::PathBuf,
    time::{Duration, Instant},
};

use anyhow::{Result, bail};
use ide::{Bounds, Found, Goal, Searched, Verdict, Visit};
use model::wording::counted;
use serde_json::{Value, json};

use super::{Status, render, running};
use crate::host;

#[derive(clap::Args)]
pub struct Common {
    /// Start from this term, or this whole state, in place of a file
    #[arg(short = 'e', value_name = "TERM", allow_hyphen_values = true)]
    term: Option<String>,
    /// Give up at this many states
    #[arg(long, value_name = "N", default_value_t = Bounds::STATES)]
    states: u64,
    /// Give up when the states take this much memory
    #[arg(long, value_name = "MIB", default_value_t = Bounds::MEBIBYTES)]
    memory: usize,
    /// How many threads to use; the answers are the same [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZero<u8>>,
    /// Print one JSON object a line
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    options: running::Options,
}

#[derive(clap::Args)]
#[command(override_usage = "langlens search [OPTIONS] LANG PROGRAM
       langlens search [OPTIONS] LANG -e TERM")]
pub struct SearchArgs {
    /// The definition
    #[arg(value_name = "LANG")]
    language: PathBuf,
    /// A file with a program in the defined language
    #[arg(conflicts_with = "term")]
    program: Option<PathBuf>,
    /// List each distinct final output, or else each final state [default]
    #[arg(long = "final", group = "goal")]
    finals: bool,
    /// Find a state whose whole output is this; repeat it for each item. '' is one empty item
    #[arg(long, value_name = "TEXT", group = "goal", allow_hyphen_values = true)]
    output: Vec<String>,
    /// Find a state that fits this pattern, in which `_` and `?x` are anything
    #[arg(long, value_name = "PATTERN", group = "goal", allow_hyphen_values = true)]
    until: Option<String>,
    /// Stop at this many solutions [default: all for --final, else 1]
    #[arg(long, value_name = "N")]
    solutions: Option<NonZero<usize>>,
    /// Show a shortest path to each solution; --output and --until do for a single one
    #[arg(long)]
    trace: bool,
    #[command(flatten)]
    common: Common,
}

#[derive(clap::Args)]
#[command(override_usage = "langlens ltl [OPTIONS] LANG PROGRAM FORMULA
       langlens ltl [OPTIONS] LANG -e TERM FORMULA")]
pub struct LtlArgs {
    /// The definition
    #[arg(value_name = "LANG")]
    language: PathBuf,
    /// A file with a program, unless -e gives one; and then a formula such as '[] ~ deadlock'
    #[arg(value_name = "PROGRAM FORMULA", required = true, num_args = 1..=2)]
    operands: Vec<String>,
    #[command(flatten)]
    common: Common,
}

impl Common {
    /// On a terminal, a long search shows how many states it has.
    fn bounded<T>(&self, search: impl FnOnce(Bounds) -> T) -> T {
        const EVERY: Duration = Duration::from_millis(300);
        let (is_watched, last, has_shown) =
            (stderr().is_terminal(), Cell::new(Instant::now()), Cell::new(false));
        let progress = |states: u64| {
            if is_watched && last.get().elapsed() > EVERY {
                eprint!("\x1b[K{states} states\r");
                last.set(Instant::now());
                has_shown.set(true);
            }
        };
        let threads = self.threads.map(NonZero::into).or(std::thread::available_parallelism().ok());
        let (states, mebibytes, threads) = (self.states, self.memory, threads.map_or(1, NonZero::get));
        let result = self
            .options
            .limited(|limit| search(Bounds { states, mebibytes, threads, limit, progress: &progress }));
        if has_shown.get() {
            eprint!("\x1b[K");
        }
        result
    }
}

pub fn search(args: SearchArgs) -> Result<Status> {
    host::use_small_pages();
    let (analysis, common) = (host::batch(), &args.common);
    running::require_input(args.program.as_deref(), common.term.as_deref())?;
    let runner = common.options.load_whole(&analysis, &args.language)?;
    let Some(input) = running::input(&analysis, &runner, args.program.as_deref(), common.term.as_deref())?
    else {
        return Ok(Status::Open);
    };
    let goal = match &args.until {
        Some(text) => match running::read("PATTERN", text, runner.state_pattern(&input, text)) {
            Some(pattern) => Goal::Until(pattern),
            None => return Ok(Status::Open),
        },
        None if args.output.is_empty() => Goal::Final,
        None => Goal::Output(args.output),
    };
    let lists = matches!(goal, Goal::Final);
    let most = args.solutions.map_or(if lists { usize::MAX } else { 1 }, NonZero::get);
    let traces = args.trace || (!lists && most == 1 && !common.json);

    let (mut out, mut written, mut number) = (BufWriter::new(stdout().lock()), Ok(()), 0);
    let mut print = |found: Found| {
        number += 1;
        written = match common.json {
            true => writeln!(out, "{}", solution_json(found, traces)),
            false => writeln!(out, "{}", render::printable(&solution_text(number, &found))),
        };
        if written.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    let searched = common.bounded(|bounds| runner.search(&input, (&goal, most, traces), bounds, &mut print));
    written?;
    let Searched { solutions, states, final_states, complete, stopped } = &searched;
    let reason = stopped.as_ref().and_then(|finding| finding.reason.as_deref());
    if common.json {
        let totals = json!({ "states": states, "solutions": solutions, "complete": complete, "finalStates": final_states, "stopped": reason });
        writeln!(out, "{totals}")?;
    } else if *states > 0 {
        writeln!(out, "{}", searched.totals(lists))?;
    }
    out.flush()?;
    if let Some(reason) = reason {
        let what = if *states > 0 { "is incomplete" } else { "cannot start" };
        eprintln!("the search {what}: {}", render::printable(reason));
        return Ok(Status::Open);
    }
    Ok(if *solutions > 0 || lists { Status::Fine } else { Status::Finding })
}

fn solution_text(number: usize, found: &Found) -> String {
    let statuses =
        if found.statuses.is_empty() { String::new() } else { format!(" ({})", found.statuses.join(", ")) };
    let trace: String = found.drawing.iter().map(|line| format!("\n  {line}")).collect();
    format!("Solution {number}{statuses}: {}{trace}", found.summary)
}

fn solution_json(found: Found, traces: bool) -> Value {
    let mut line = json!({ "state": found.state, "steps": found.steps, "statuses": found.statuses });
    if let Some(output) = found.output {
        line["output"] = json!(output);
    }
    if traces {
        line["trace"] = visits_json(&found.trace);
    }
    line
}

fn visits_json(visits: &[Visit]) -> Value {
    let entry = |visit: &Visit| {
        let mut entry = json!({ "state": visit.state, "rule": visit.rule });
        if let Some(line) = visit.line {
            entry["line"] = json!(line);
        }
        entry
    };
    visits.iter().map(entry).collect()
}

pub fn ltl(LtlArgs { language, operands, common }: LtlArgs) -> Result<Status> {
    let (program, text) = match (&operands[..], &common.term) {
        ([program, formula], None) => (Some(PathBuf::from(program)), formula),
        ([formula], Some(_)) => (None, formula),
        _ => bail!("give a PROGRAM or a term with -e, and then one FORMULA, in quotes"),
    };
    host::use_small_pages();
    let analysis = host::batch();
    let runner = common.options.load_whole(&analysis, &language)?;
    let Some(input) = running::input(&analysis, &runner, program.as_deref(), common.term.as_deref())? else {
        return Ok(Status::Open);
    };
    let Some(formula) = running::read("FORMULA", text, runner.temporal_formula(&input, text)) else {
        return Ok(Status::Open);
    };
    let checked = common.bounded(|bounds| runner.check_ltl(&input, &formula, bounds));
    let (finding, states, mut out) =
        (&checked.finding, counted(checked.states as usize, "state"), stdout().lock());
    let holds = matches!(finding.verdict, Verdict::Passed | Verdict::Failed)
        .then(|| finding.verdict == Verdict::Passed);
    if common.json {
        let mut line = json!({ "holds": holds, "states": checked.states });
        if holds == Some(false) {
            (line["prefix"], line["loop"]) = (visits_json(&checked.prefix), visits_json(&checked.cycle));
        }
        writeln!(out, "{line}")?;
    } else if holds == Some(true) {
        writeln!(out, "The formula holds ({states}).")?;
    } else if holds == Some(false) {
        writeln!(
            out,
            "The formula is false ({states}). A counterexample:\n{}",
            render::printable(&finding.drawing)
        )?;
    }
    if holds.is_none() {
        eprintln!("undecided, with no counterexample in {states}: {}", running::account(finding));
    }
    Ok(finding.verdict.into())
}
