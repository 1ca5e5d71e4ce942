//! `langlens test`

use std::{
    fs,
    io::{self, Write, stdout},
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail};
use ide::{Analysis, Case, Finding, Verdict};
use quick_xml::events::BytesText;
use serde_json::{Value, json};

use super::{Status, could_not_run, paths, render, running};
use crate::host;

#[derive(clap::Args)]
pub struct Args {
    /// Files, or folders to search for .lan and .fun files
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Run only the tests and properties of this name
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,
    /// Print one JSON object for each test
    #[arg(long)]
    json: bool,
    /// Write the results to this file too, as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// For searches of properties; example tests involve no chance
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[command(flatten)]
    options: running::Options,
}

struct Outcome<'a> {
    file: &'a Path,
    case: Case<'a>,
    finding: Finding,
    time: Duration,
}

pub fn run(args: Args) -> Result<Status> {
    let files = paths::expand(&args.paths, &["lan", "fun"])?;
    let analysis = host::batch();
    let mut out = stdout().lock();
    let (mut status, mut outcomes, mut names) = (Status::Fine, Vec::new(), Vec::new());
    for file in &files {
        let (runner, whole) = match args.options.load(&analysis, file) {
            Ok(loaded) => loaded,
            Err(error) => {
                status = could_not_run(error);
                continue;
            }
        };
        if !whole {
            status = status.max(Status::Finding);
        }
        for case in runner.cases() {
            names.push(case.name.as_str());
            if args.only.is_empty() || args.only.iter().any(|name| case.name == name.as_str()) {
                let start = Instant::now();
                let finding = args.options.limited(|limit| runner.test(case, limit));
                let outcome = Outcome { file, case, finding, time: start.elapsed() };
                if args.json {
                    writeln!(out, "{}", outcome.json(&analysis))?;
                } else {
                    if outcomes.last().is_none_or(|last: &Outcome| last.file != file) {
                        writeln!(out, "{}", paths::shown(file))?;
                    }
                    writeln!(out, "{}", outcome.text(&analysis))?;
                }
                outcomes.push(outcome);
            }
        }
    }
    if let Some(name) = args.only.iter().find(|name| !names.contains(&name.as_str())) {
        let guess =
            model::closest(name, names).map(|it| format!("; did you mean `{it}`?")).unwrap_or_default();
        bail!("there is no test `{name}`{guess}");
    }
    if let Some(path) = &args.junit {
        fs::write(path, junit(&outcomes)?).with_context(|| format!("cannot write `{}`", path.display()))?;
    }
    let Some(worst) = outcomes.iter().map(|outcome| outcome.finding.verdict).max() else {
        eprintln!("error: there are no tests to run");
        return Ok(if status == Status::Fine { Status::Open } else { status });
    };
    if !args.json {
        let counts = [Verdict::Passed, Verdict::Failed, Verdict::Undecided]
            .map(|it| format!("{} {}", count(&outcomes, it), it.word()));
        let broken = if status == Status::Fine { "" } else { "; some files have errors" };
        writeln!(out, "\n{}{broken}", counts.join(", "))?;
    }
    // An error or a failure is certain, whatever else was left open.
    Ok(if status == Status::Fine { worst.into() } else { status })
}

impl Outcome<'_> {
    fn text(&self, analysis: &Analysis) -> String {
        let line = format!("  {:<9}  {}", self.finding.verdict.word(), self.case.name);
        if self.finding.verdict == Verdict::Passed {
            return line;
        }
        let place = analysis.locate(self.case.id.whole()).map(|at| {
            let line = analysis.lines(&at.path).line_col(at.range.start()).line + 1;
            format!(" ({}:{line})", paths::shown(&at.path))
        });
        let indent = |line: &str| if line.is_empty() { "\n".into() } else { format!("\n      {line}") };
        let account: String = running::account(&self.finding).lines().map(indent).collect();
        let gap = if self.finding.drawing.is_empty() { "" } else { "\n" };
        format!("{line}{}{account}{gap}", place.unwrap_or_default())
    }

    fn json(&self, analysis: &Analysis) -> Value {
        let mut line = json!({
            "file": paths::shown(self.file),
            "name": self.case.name.as_str(),
            "kind": self.case.kind(),
            "verdict": self.finding.verdict.word(),
            "cases": u8::from(self.finding.verdict != Verdict::Undecided),
            "millis": self.time.as_millis(),
        });
        if let Some(reason) = &self.finding.reason {
            line["reason"] = json!(reason);
        }
        if self.finding.verdict == Verdict::Failed {
            let blame = self.finding.blame.iter().filter_map(|blame| {
                let at = analysis.locate(blame.at.item.whole())?;
                Some(render::located(analysis, &at, json!({ "name": blame.rule })))
            });
            line["blame"] = blame.collect();
            line["counterexample"] = json!(running::account(&self.finding));
        }
        line
    }

    fn junit(&self, xml: &mut Xml) -> io::Result<()> {
        let (file, time) = (paths::shown(self.file), format!("{:.3}", self.time.as_secs_f64()));
        let attributes = [("name", self.case.name.as_str()), ("classname", &file), ("time", &time)];
        let case = xml.create_element("testcase").with_attributes(attributes);
        let Some(reason) = &self.finding.reason else { return case.write_empty().map(drop) };
        let tag = if self.finding.verdict == Verdict::Failed { "failure" } else { "error" };
        let account = |xml: &mut Xml| {
            let attributes = [("type", self.finding.verdict.word()), ("message", &render::printable(reason))];
            let text = running::account(&self.finding);
            xml.create_element(tag)
                .with_attributes(attributes)
                .write_text_content(BytesText::new(&text))
                .map(drop)
        };
        case.write_inner_content(account).map(drop)
    }
}

type Xml = quick_xml::Writer<Vec<u8>>;

fn junit(outcomes: &[Outcome]) -> io::Result<Vec<u8>> {
    let suite = |xml: &mut Xml, outcomes: &[Outcome]| {
        let attributes = [
            ("name", paths::shown(outcomes[0].file)),
            ("tests", outcomes.len().to_string()),
            ("failures", count(outcomes, Verdict::Failed).to_string()),
            ("errors", count(outcomes, Verdict::Undecided).to_string()),
        ];
        let suite = xml
            .create_element("testsuite")
            .with_attributes(attributes.iter().map(|(name, it)| (*name, &**it)));
        suite.write_inner_content(|xml| outcomes.iter().try_for_each(|outcome| outcome.junit(xml))).map(drop)
    };
    let mut xml = Xml::new_with_indent(Vec::new(), ' ', 2);
    xml.create_element("testsuites").write_inner_content(|xml| {
        outcomes.chunk_by(|a, b| a.file == b.file).try_for_each(|it| suite(xml, it))
    })?;
    Ok(xml.into_inner())
}

fn count(outcomes: &[Outcome], verdict: Verdict) -> usize {
    outcomes.iter().filter(|outcome| outcome.finding.verdict == verdict).count()
}
