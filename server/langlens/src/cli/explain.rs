//! `langlens explain`

use std::io::{Write, stdout};

use anyhow::{Result, bail};

use super::Status;
use crate::codes;

#[derive(clap::Args)]
pub struct Args {
    /// The word in brackets after `error` or `warning`
    code: Option<String>,
}

pub fn run(args: Args) -> Result<Status> {
    let Some(code) = args.code else {
        writeln!(stdout(), "{}", codes::all().join("\n"))?;
        return Ok(Status::Fine);
    };
    let code = code.trim_matches(['[', ']']);
    match codes::page(code) {
        Ok(page) => stdout().write_all(page)?,
        Err(Some(near)) => bail!("there is no code `{code}`; did you mean `{near}`?"),
        Err(None) => bail!("there is no code `{code}`; `langlens explain` lists them all"),
    }
    Ok(Status::Fine)
}
