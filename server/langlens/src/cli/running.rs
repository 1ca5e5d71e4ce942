//! What the commands that run a definition share.

use std::{
    path::Path,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use ide::{Analysis, Finding, Limit, Page, Reading, Runner, Verdict};
use model::Severity;

use super::{Status, paths, render};

#[derive(clap::Args)]
pub struct Options {
    /// Let each search take this long, in place of a fixed amount of work
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub budget: Option<Duration>,
    /// Draw a derivation as an outline if its tree is wider than this
    #[arg(long, value_name = "COLUMNS", default_value_t = 100)]
    width: usize,
}

fn seconds(text: &str) -> Result<Duration> {
    Ok(Duration::try_from_secs_f64(text.parse()?)?)
}

impl Options {
    pub fn limited<T>(&self, search: impl FnOnce(Limit) -> T) -> T {
        let start = Instant::now();
        match self.budget {
            Some(budget) => search(Limit::Until(&|| start.elapsed() >= budget)),
            None => search(Limit::Work),
        }
    }

    /// The definition, and whether it is free of errors. What keeps a part from running is printed.
    pub fn load<'a>(&self, analysis: &'a Analysis, language: &Path) -> Result<(Runner<'a>, bool)> {
        let runner = Runner::new(analysis, &paths::language(analysis, language)?, Page::terminal(self.width));
        let obstacles = runner.obstacles();
        obstacles.iter().for_each(|obstacle| eprintln!("{}", render::excerpt(analysis, obstacle)));
        Ok((runner, obstacles.iter().all(|obstacle| obstacle.code.severity != Severity::Error)))
    }

    pub fn load_whole<'a>(&self, analysis: &'a Analysis, language: &Path) -> Result<Runner<'a>> {
        let (runner, whole) = self.load(analysis, language)?;
        ensure!(whole, "`{}` cannot run until its errors are mended", paths::shown(language));
        Ok(runner)
    }
}

impl From<Verdict> for Status {
    fn from(verdict: Verdict) -> Status {
        match verdict {
            Verdict::Passed => Status::Fine,
            Verdict::Failed | Verdict::Vacuous => Status::Finding,
            Verdict::Undecided => Status::Open,
        }
    }
}

const NO_INPUT: &str = "give a LANG and then a PROGRAM, or a term with -e";

/// Asked before the definition is read, since a lone operand may well be a program.
pub fn require_input(program: Option<&Path>, term: Option<&str>) -> Result<()> {
    ensure!(program.is_some() || term.is_some(), NO_INPUT);
    Ok(())
}

/// The program in the file, or else the term. `None` if it has an error, which is printed.
pub fn input(
    analysis: &Analysis,
    runner: &Runner,
    program: Option<&Path>,
    term: Option<&str>,
) -> Result<Option<model::Input>> {
    Ok(match (program, term) {
        (Some(path), _) => {
            let text = analysis.text(&paths::readable(analysis, path)?);
            read(&paths::shown(path), text, runner.program(text))
        }
        (None, Some(text)) => read("TERM", text, runner.term(text)),
        (None, None) => anyhow::bail!(NO_INPUT),
    })
}

/// What the text `name` says. Its error or its warnings are printed.
pub fn read<T>(name: &str, text: &str, reading: Reading<T>) -> Option<T> {
    let print = |fault| eprintln!("{}", render::inline(name, text, &fault));
    let read = reading.map_err(print).ok()?;
    read.warnings.into_iter().for_each(print);
    Some(read.value)
}

/// The reason and the drawing, as far as there are any.
pub fn account(finding: &Finding) -> String {
    let parts = [finding.reason.as_deref().unwrap_or_default(), &finding.drawing];
    render::printable(parts.join("\n\n").trim_matches('\n'))
}
