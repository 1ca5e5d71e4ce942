//! `cargo xtask bench [SUITE]`: LangLens and its peers, timed in alternation.

mod counterexamples;
mod edit;
mod kool;
mod lambda;
mod mutants;
mod ott;
mod outline;
mod query;
mod refine;
mod requests;
mod rewriting;
mod tabulate;

use std::{
    env,
    path::PathBuf,
    process::Command,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use serde_json::json;

use crate::shell;

type Suite = fn(&Bench) -> Result<()>;

const SUITES: &[(&str, Suite)] = &[
    // One line for each suite.
    ("query", query::run),
    ("edit", edit::run),
    ("requests", requests::run),
    ("outline", outline::run),
    ("ott", ott::run),
    ("kool", kool::run),
    ("lambda", lambda::run),
    ("equations", rewriting::equations),
    ("search", rewriting::search),
    ("ltl", rewriting::ltl),
    ("refine", refine::run),
    ("tabulate", tabulate::run),
    ("counterexamples", counterexamples::run),
    ("mutants", mutants::run),
];

/// The suites that never run the binary, and so need not wait for it to be built.
const IN_PROCESS: [&str; 2] = ["counterexamples", "mutants"];

#[derive(clap::Args)]
pub struct Options {
    /// Runs only this suite
    suite: Option<String>,
    /// Prints one JSON object for each workload
    #[arg(long)]
    json: bool,
    /// The folder that holds the corpora and the peers' programs
    #[arg(long, default_value_os_t = shell::root().join("../shared"))]
    shared: PathBuf,
    #[command(flatten)]
    study: mutants::Study,
}

pub fn run(options: &Options) -> Result<()> {
    let suites = shell::select(SUITES, options.suite.as_deref())?;
    if cfg!(debug_assertions) {
        // Some suites time the libraries in this process, so it must be optimised too.
        let again = ["run", "--release", "--package", "xtask", "--"];
        return shell::run(shell::cargo().args(again).args(env::args_os().skip(1)).current_dir("."));
    }
    let needs_binary = suites.iter().any(|(suite, _)| !IN_PROCESS.contains(suite));
    let langlens = needs_binary.then(|| shell::build_langlens("release")).transpose()?.unwrap_or_default();
    if !options.json {
        println!("{:<12} {:<44} {:>10} {:>10} {:>8}  peer", "suite", "workload", "LangLens", "peer", "ratio");
    }
    let mut failed = Vec::new();
    for (suite, run) in suites {
        let bench = Bench {
            shared: options.shared.clone(),
            langlens: langlens.clone(),
            suite,
            json: options.json,
            study: options.study,
        };
        if let Err(error) = run(&bench).with_context(|| format!("the suite `{suite}` failed")) {
            eprintln!("{error:#}");
            failed.push(suite);
        }
    }
    ensure!(failed.is_empty(), "these suites failed: {}", failed.join(", "));
    Ok(())
}

/// What a suite reads its workloads from, and reports them to.
pub struct Bench {
    pub shared: PathBuf,
    /// The release binary.
    pub langlens: PathBuf,
    suite: &'static str,
    json: bool,
    study: mutants::Study,
}

impl Bench {
    /// The peer's program. If it is not installed, says how to install it.
    pub fn peer(&self, name: &str, install: &str) -> Option<Command> {
        shell::program(name, install).inspect_err(|error| eprintln!("{}: {error}", self.suite)).ok()
    }

    /// Reports a time, beside the peer's name and time where there is one to compare with.
    pub fn report(&self, workload: &str, ours: Duration, peer: Option<(&str, Duration)>) {
        let ratio = peer.map(|(_, theirs)| theirs.div_duration_f64(ours));
        if self.json {
            let mut line =
                json!({ "suite": self.suite, "workload": workload, "seconds": ours.as_secs_f64() });
            if let Some((name, theirs)) = peer {
                line["peer"] = json!(name);
                line["peerSeconds"] = json!(theirs.as_secs_f64());
                line["ratio"] = json!(ratio);
            }
            println!("{line}");
        } else {
            let (name, theirs) =
                peer.map(|(name, theirs)| (name, format!("{theirs:.2?}"))).unwrap_or_default();
            let ratio = ratio.map(|ratio| format!("{ratio:.1}×")).unwrap_or_default();
            let line =
                format!("{:<12} {workload:<44} {ours:>10.2?} {theirs:>10} {ratio:>8}  {name}", self.suite);
            println!("{}", line.trim_end());
        }
    }

    /// Reports a figure that is no time, such as a growth factor or a size.
    pub fn figure(&self, workload: &str, value: f64, unit: &str) {
        if self.json {
            println!(
                "{}",
                json!({ "suite": self.suite, "workload": workload, "value": value, "unit": unit })
            );
        } else {
            println!("{:<12} {workload:<44} {:>10}", self.suite, format!("{value:.1}{unit}"));
        }
    }
}

/// The median time of `rounds` runs. `work` checks its own answer.
pub fn time(rounds: usize, mut work: impl FnMut() -> Result<()>) -> Result<Duration> {
    (0..rounds).map(|_| once(&mut work)).collect::<Result<_>>().map(median)
}

/// The median times of ours and the peer's, run in turn so that a change of load falls on both.
pub fn alternate(
    rounds: usize,
    mut ours: impl FnMut() -> Result<()>,
    mut theirs: impl FnMut() -> Result<()>,
) -> Result<(Duration, Duration)> {
    let round = |_| Ok((once(&mut ours)?, once(&mut theirs)?));
    let (ours, theirs) = (0..rounds).map(round).collect::<Result<_>>()?;
    Ok((median(ours), median(theirs)))
}

pub fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 2]
}

fn once(work: &mut impl FnMut() -> Result<()>) -> Result<Duration> {
    let start = Instant::now();
    work()?;
    Ok(start.elapsed())
}
