//! `langlens explain`

use std::io::{Write, stdout};

use anyhow::{Result, bail};
use include_dir::{Dir, include_dir};

use super::Status;

static PAGES: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../docs/diagnostics");

#[derive(clap::Args)]
pub struct Args {
    /// The word in brackets after `error` or `warning`
    code: Option<String>,
}

pub fn run(args: Args) -> Result<Status> {
    let mut codes: Vec<_> = PAGES.files().filter_map(|page| page.path().file_stem()?.to_str()).collect();
    codes.sort_unstable();
    let Some(code) = args.code else {
        writeln!(stdout(), "{}", codes.join("\n"))?;
        return Ok(Status::Fine);
    };
    let code = code.trim_matches(['[', ']']);
    let Some(page) = PAGES.get_file(format!("{code}.md")) else {
        match model::closest(code, codes) {
            Some(near) => bail!("there is no code `{code}`; did you mean `{near}`?"),
            None => bail!("there is no code `{code}`; `langlens explain` lists them all"),
        }
    };
    stdout().write_all(page.contents())?;
    Ok(Status::Fine)
}
