//! `langlens fmt`

use std::{
    fs,
    io::{Write, stdout},
    path::PathBuf,
};

use anyhow::{Context, Result, ensure};

use super::{Status, could_not_run, paths};
use crate::host;

#[derive(clap::Args)]
pub struct Args {
    /// Files, or folders to search for .lan, .lsql and .fun files
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Write nothing: list the files that would change, and exit with status 1 if there are any
    #[arg(long)]
    check: bool,
}

pub fn run(args: Args) -> Result<Status> {
    let (analysis, mut status) = (host::batch(), Status::Fine);
    for file in paths::expand(&args.paths, &["lan", "lsql", "fun"])? {
        status = status.max(format(&analysis, file, args.check).unwrap_or_else(could_not_run));
    }
    Ok(status)
}

fn format(analysis: &ide::Analysis, file: PathBuf, check: bool) -> Result<Status> {
    let file = paths::readable(analysis, &file)?;
    ensure!(
        ide::Kind::of(&file) != ide::Kind::Other,
        "`{}` is no .lan, .lsql or .fun file, so it is left as it is",
        paths::shown(&file)
    );
    let edits = analysis.format(&file);
    if edits.is_empty() {
        return Ok(Status::Fine);
    }
    if !check {
        // The analysis reads the text without it.
        let mark = if fs::read_to_string(&file)?.starts_with('\u{feff}') { "\u{feff}" } else { "" };
        let formatted = mark.to_owned() + &ide::apply(analysis.text(&file), edits);
        fs::write(&file, formatted).with_context(|| format!("cannot write `{}`", paths::shown(&file)))?;
    }
    writeln!(stdout(), "{}", paths::shown(&file))?;
    Ok(if check { Status::Finding } else { Status::Fine })
}
