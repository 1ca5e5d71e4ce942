//! `langlens test`

mod junit;
mod outcome;

use std::{
    cell::LazyCell,
    fs,
    io::{Write, stdout},
    num::NonZero,
    path::{Path, PathBuf},
    thread,
    time::Instant,
};

use anyhow::{Context, Result, bail, ensure};
use ide::{Analysis, Hunt, Hunter, Remark, Runner, Verdict};
use model::{Symbol, wording::counted};
use serde_json::{Value, json};

use self::outcome::{Outcome, count};
use super::{Status, could_not_run, paths, render, running};
use crate::host;

/// A definition has hundreds of mutants, so each gets this share of a property's effort.
const MUTANT_SHARE: f64 = 0.1;

#[derive(clap::Args)]
pub struct Args {
    /// Files, or folders to search for .lan and .fun files
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Run only the tests and properties of this name
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,
    /// Run the example tests, and search no property
    #[arg(long)]
    no_properties: bool,
    /// Print one JSON object for each test and property
    #[arg(long)]
    json: bool,
    /// Write the results to this file too, as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Another seed searches other cases
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// The work for each property, in multiples of the editor's search after an edit
    #[arg(long, value_name = "FACTOR", default_value_t = 20.0, value_parser = factor)]
    effort: f64,
    /// Search on this many threads [default: every core with --budget or --mutate, else 1]
    #[arg(long, value_name = "N")]
    threads: Option<NonZero<u8>>,
    /// List the rules and clauses that no test and no case used
    #[arg(long)]
    coverage: bool,
    /// Plant one small fault at a time, and list those that no test or property notices
    #[arg(long)]
    mutate: bool,
    #[command(flatten)]
    options: running::Options,
    #[command(flatten)]
    ott: super::ott::Files,
}

fn factor(text: &str) -> Result<f64> {
    let factor: f64 = text.parse()?;
    ensure!(factor.is_finite() && factor > 0.0, "it must be a number above 0");
    Ok(factor)
}

impl Args {
    fn chooses(&self, name: Symbol) -> bool {
        self.only.is_empty() || self.only.iter().any(|only| name == only.as_str())
    }

    fn every_core(&self) -> usize {
        let cores = || thread::available_parallelism().map_or(1, usize::from);
        self.threads.map_or_else(cores, |threads| threads.get().into())
    }
}

pub fn run(args: Args) -> Result<Status> {
    let mut host = host::new(&host::Settings::default());
    let files = args.ott.definitions(&mut host, &args.paths, &["lan", "fun"])?;
    let analysis = host.analysis();
    let mut session = Session { args: &args, analysis: &analysis, outcomes: Vec::new(), names: Vec::new() };
    let mut status = Status::Fine;
    for file in &files {
        match args.options.load(&analysis, file) {
            Ok((runner, whole)) => {
                status = status.max(if whole { Status::Fine } else { Status::Finding });
                session.file(file, &runner)?;
            }
            Err(error) => status = could_not_run(error),
        }
    }
    let Session { outcomes, names, .. } = session;
    if let Some(name) = args.only.iter().find(|name| !names.contains(&name.as_str())) {
        let guess =
            model::closest(name, names).map(|it| format!("; did you mean `{it}`?")).unwrap_or_default();
        bail!("there is no test `{name}`{guess}");
    }
    if let Some(path) = &args.junit {
        let xml = junit::junit(&outcomes)?;
        fs::write(path, xml).with_context(|| format!("cannot write `{}`", path.display()))?;
    }
    let Some(worst) = outcomes.iter().map(|outcome| outcome.finding.verdict).max() else {
        eprintln!("error: there are no tests to run");
        if files.iter().any(|file| ide::Kind::of(file) == ide::Kind::Ott) {
            eprintln!(
                "  help: tests and properties go in a `.lan` file, which `langlens export --lan` starts"
            );
        }
        return Ok(if status == Status::Fine { Status::Open } else { status });
    };
    if !args.json {
        let verdicts = [Verdict::Passed, Verdict::Failed, Verdict::Vacuous, Verdict::Undecided].into_iter();
        let counts = verdicts.map(|it| (count(&outcomes, it), it)).filter(|it| *it != (0, Verdict::Vacuous));
        let counts: Vec<_> = counts.map(|(count, verdict)| format!("{count} {}", verdict.word())).collect();
        let broken = if status == Status::Fine { "" } else { "; some files have errors" };
        writeln!(stdout(), "\n{}{broken}", counts.join(", "))?;
    }
    // An error or a failure is certain, whatever else was left open.
    Ok(if status == Status::Fine { worst.into() } else { status })
}

struct Session<'a> {
    args: &'a Args,
    analysis: &'a Analysis,
    outcomes: Vec<Outcome<'a>>,
    /// Of every test and property, chosen or not.
    names: Vec<&'static str>,
}

impl<'a> Session<'a> {
    fn file(&mut self, file: &'a Path, runner: &Runner) -> Result<()> {
        let (args, first) = (self.args, self.outcomes.len());
        for test in runner.tests() {
            self.names.push(test.name.as_str());
            if args.chooses(test.name) {
                let start = Instant::now();
                let finding = args.options.limited(|limit| runner.test(test, limit));
                let (name, id) = (test.name, Some(test.id));
                self.add(Outcome { file, name, id, finding, search: None, time: start.elapsed() })?;
            }
        }
        let hunter = LazyCell::new(|| runner.hunter());
        for property in if args.no_properties { &[] } else { hunter.properties() } {
            self.names.push(property.name.as_str());
            if args.chooses(property.name) {
                let (start, budget) = (Instant::now(), args.options.budget);
                let hunt = Hunt {
                    seed: args.seed,
                    effort: budget.map_or(args.effort, |_| f64::INFINITY),
                    threads: if budget.is_some() || args.threads.is_some() { args.every_core() } else { 1 },
                    cancelled: &|| budget.is_some_and(|budget| start.elapsed() >= budget),
                };
                let (finding, search) = hunter.search(property, hunt);
                let (name, id) = (property.name, property.id);
                self.add(Outcome { file, name, id, finding, search: Some(search), time: start.elapsed() })?;
            }
        }
        if let Some(lack) = (!args.no_properties && args.only.is_empty()).then(|| hunter.lack()).flatten() {
            eprintln!("note: {}: {lack}", paths::shown(file));
        }
        let outcomes = &self.outcomes[first..];
        if args.coverage && !outcomes.is_empty() {
            self.coverage(&hunter, outcomes)?;
        }
        if args.mutate && !outcomes.is_empty() {
            self.mutate(&hunter, outcomes)?;
        }
        Ok(())
    }

    fn add(&mut self, outcome: Outcome<'a>) -> Result<()> {
        let mut out = stdout().lock();
        if self.args.json {
            writeln!(out, "{}", outcome.json(self.analysis))?;
        } else {
            if self.outcomes.last().is_none_or(|last| last.file != outcome.file) {
                writeln!(out, "{}", paths::shown(outcome.file))?;
            }
            writeln!(out, "{}", outcome.text(self.analysis))?;
        }
        self.outcomes.push(outcome);
        Ok(())
    }

    fn coverage(&self, hunter: &Hunter, outcomes: &[Outcome]) -> Result<()> {
        let searches: Vec<_> = outcomes.iter().filter_map(|outcome| outcome.search.as_ref()).collect();
        let unused = hunter.unused(&searches, &|name| self.args.chooses(name), ide::Limit::Work);
        let heading = match unused.len() {
            0 => "every rule was used".into(),
            count => format!("no test and no case used {}", counted(count, "rule")),
        };
        self.list(outcomes[0].file, json!({ "kind": "coverage" }), &heading, "unused", &unused)
    }

    fn mutate(&self, hunter: &Hunter, outcomes: &[Outcome]) -> Result<()> {
        // What fails already would seem to notice every fault.
        let passed = outcomes.iter().filter(|outcome| outcome.finding.verdict == Verdict::Passed);
        let passed: Vec<_> = passed.map(|outcome| (outcome.id, outcome.name)).collect();
        let hunt = Hunt {
            seed: self.args.seed,
            effort: self.args.effort * MUTANT_SHARE,
            threads: self.args.every_core(),
            cancelled: &|| false,
        };
        let mutation = hunter.mutate(&|id, name| passed.contains(&(id, name)), hunt);
        let planted = counted(mutation.planted, "planted fault");
        let heading = format!("{} of {planted} went unnoticed", mutation.unnoticed.len());
        let line = json!({ "kind": "mutation", "planted": mutation.planted });
        self.list(outcomes[0].file, line, &heading, "unnoticed", &mutation.unnoticed)
    }

    /// Prints remarks under a heading, or as a field of a line of JSON.
    fn list(
        &self,
        file: &Path,
        mut line: Value,
        heading: &str,
        field: &str,
        remarks: &[Remark],
    ) -> Result<()> {
        let (mut out, analysis) = (stdout().lock(), self.analysis);
        if self.args.json {
            let located = |remark: &Remark| {
                let object = json!({ "name": remark.name, "text": remark.text });
                Some(render::located(analysis, &analysis.locate(remark.at)?, object))
            };
            line["file"] = json!(paths::shown(file));
            line[field] = remarks.iter().filter_map(located).collect();
            return Ok(writeln!(out, "{line}")?);
        }
        writeln!(out, "  {:<9}  {heading}", line["kind"].as_str().unwrap_or_default())?;
        for remark in remarks {
            let place = outcome::place(analysis, remark.at).unwrap_or_default();
            let text = format!("      {} ({place}): {}", remark.name, remark.text);
            writeln!(out, "{}", render::printable(&text))?;
        }
        Ok(())
    }
}
