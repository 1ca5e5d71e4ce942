//! `langlens export`

use std::{
    io::{Write, stdout},
    path::PathBuf,
};

use anyhow::{Context, Result, bail};
use ide::{Latex, Page, Runner};

use super::{Status, paths, render, running};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("format").required(true))]
pub struct Args {
    /// The definition, or the files of an Ott definition
    #[arg(required = true, value_name = "LANG")]
    language: Vec<PathBuf>,
    /// Print the grammar and the rules as a LaTeX document
    #[arg(long, group = "format")]
    latex: bool,
    /// Print the graph of the states that this term reaches, for Graphviz
    #[arg(long, group = "format", value_name = "TERM", allow_hyphen_values = true)]
    dot: Option<String>,
    /// Print a .lan file that runs an Ott definition from the current folder, as a start to edit
    #[arg(long, group = "format", conflicts_with_all = ["macros", "derive", "ltl"])]
    lan: bool,
    /// Print only the commands, one for each rule, to `\input` into a paper
    #[arg(long, conflicts_with = "dot")]
    macros: bool,
    /// Typeset the derivation of this formula, in place of the definition
    #[arg(long, conflicts_with = "dot", value_name = "FORMULA", allow_hyphen_values = true)]
    derive: Option<String>,
    /// Draw the counterexample to this temporal formula, in place of all the states
    #[arg(long, conflicts_with = "latex", value_name = "FORMULA", allow_hyphen_values = true)]
    ltl: Option<String>,
    /// The most states to draw
    #[arg(long, conflicts_with = "latex", value_name = "N", default_value_t = 1000)]
    states: u32,
    #[command(flatten)]
    ott: super::ott::Files,
}

pub fn run(args: Args) -> Result<Status> {
    let (analysis, language) = args.ott.one(&args.language)?;
    let path = paths::language(&analysis, &language)?;
    let runner = Runner::new(&analysis, &path, Page::PANEL);
    let errors = analysis.reading_errors(&path);
    errors.iter().for_each(|error| eprintln!("{}", render::excerpt(&analysis, error)));
    if errors.iter().any(|error| error.code.severity == model::Severity::Error) {
        bail!("`{}` cannot be exported until its errors are mended", paths::shown(&language));
    }
    let Some((text, status)) = (match (&args.dot, &args.derive) {
        _ if args.lan => {
            let text = analysis.side_text(&path, &paths::absolute(".".as_ref())?);
            Some((text.context("--lan needs the files of an Ott definition")?, Status::Fine))
        }
        (Some(term), _) => dot(&runner, term, &args),
        (_, Some(formula)) => {
            derivation(&runner, formula).map(|(latex, status)| (written(&latex, &args), status))
        }
        _ => Some((written(&Latex::of_sheet(&analysis.sheet(&path)), &args), Status::Fine)),
    }) else {
        return Ok(Status::Open);
    };
    write!(stdout(), "{text}")?;
    Ok(status)
}

fn written(latex: &Latex, args: &Args) -> String {
    if args.macros { latex.macros() } else { latex.document() }
}

fn derivation(runner: &Runner, text: &str) -> Option<(Latex, Status)> {
    let formula = running::read("FORMULA", text, runner.formula(text))?;
    let finding = runner.derive(&formula, ide::Limit::Work);
    let status = explained(&finding);
    (!finding.figures.is_empty()).then(|| (Latex::of_figures(&finding.figures), status))
}

fn dot(runner: &Runner, term: &str, args: &Args) -> Option<(String, Status)> {
    let input = running::read("TERM", term, runner.term(term))?;
    let finding = match &args.ltl {
        None => runner.graph(&input, args.states, ide::Limit::Work),
        Some(text) => {
            let formula = running::read("FORMULA", text, runner.temporal_formula(&input, text))?;
            let (states, mebibytes) = (ide::Bounds::STATES, ide::Bounds::MEBIBYTES);
            let bounds =
                ide::Bounds { states, mebibytes, threads: 1, limit: ide::Limit::Work, progress: &drop };
            let finding = runner.check_ltl(&input, &formula, bounds).finding;
            if finding.verdict == ide::Verdict::Passed {
                eprintln!("the formula holds, so there is no counterexample to draw");
            }
            finding
        }
    };
    Some((finding.graph().map(ide::Graph::dot).unwrap_or_default(), explained(&finding)))
}

fn explained(finding: &ide::Finding) -> Status {
    if let Some(reason) = finding.reason.as_ref().filter(|_| finding.verdict != ide::Verdict::Passed) {
        eprintln!("{}: {}", finding.verdict.word(), render::printable(reason));
    }
    finding.verdict.into()
}
