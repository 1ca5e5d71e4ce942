//! `langlens derive`

use std::{
    io::{Write, stdout},
    path::PathBuf,
};

use anyhow::Result;
use ide::Verdict;

use super::{Status, running};

#[derive(clap::Args)]
pub struct Args {
    /// The definition, or the files of an Ott definition
    #[arg(required = true, value_name = "LANG")]
    language: Vec<PathBuf>,
    /// A formula in its notation; `?name` and `_` are unknowns, and `given CT = …` may follow
    #[arg(allow_hyphen_values = true)]
    formula: String,
    #[command(flatten)]
    options: running::Options,
    #[command(flatten)]
    ott: super::ott::Files,
}

pub fn run(args: Args) -> Result<Status> {
    let (analysis, language) = args.ott.one(&args.language)?;
    let runner = args.options.load_whole(&analysis, &language)?;
    let Some(formula) = running::read("FORMULA", &args.formula, runner.formula(&args.formula)) else {
        return Ok(Status::Open);
    };
    let finding = args.options.limited(|limit| runner.derive(&formula, limit));
    let opening = match finding.verdict {
        Verdict::Passed => "",
        Verdict::Failed => "No derivation: ",
        Verdict::Undecided | Verdict::Vacuous => "Undecided: ",
    };
    writeln!(stdout(), "{opening}{}", running::account(&finding))?;
    Ok(finding.verdict.into())
}
