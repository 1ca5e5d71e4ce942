//! `langlens sample`

use std::{
    io::{BufWriter, Write, stdout},
    path::PathBuf,
};

use anyhow::{Result, bail};
use model::wording::counted;
use serde_json::json;

use super::{Status, render, running};

#[derive(clap::Args)]
pub struct Args {
    /// The definition, or the files of an Ott definition
    #[arg(required = true, value_name = "LANG")]
    language: Vec<PathBuf>,
    /// How many distinct programs to print
    #[arg(long, value_name = "N", default_value_t = 10)]
    count: usize,
    /// The size to aim at, in uses of rules
    #[arg(long, value_name = "N", default_value_t = 12, value_parser = clap::value_parser!(u32).range(1..=1000))]
    size: u32,
    /// Another seed gives other programs
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Print one JSON object for each program, with its type
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    options: running::Options,
    #[command(flatten)]
    ott: super::ott::Files,
}

pub fn run(args: Args) -> Result<Status> {
    let (analysis, language) = args.ott.one(&args.language)?;
    let hunter = args.options.load_whole(&analysis, &language)?.hunter();
    let samples = match args.options.limited(|limit| hunter.sample(args.count, args.size, args.seed, limit)) {
        Ok(samples) => samples,
        Err(finding) => bail!("no program can be made: {}", running::account(&finding)),
    };
    if let Some(additions) = hunter.additions() {
        eprintln!(
            "note: a short search found no closed type or no closed program; these are made {additions}"
        );
    }
    let mut out = BufWriter::new(stdout().lock());
    for [term, ty] in &samples {
        match args.json {
            true => writeln!(out, "{}", json!({ "term": term, "type": ty }))?,
            false => writeln!(out, "{}", render::printable(term))?,
        }
    }
    out.flush()?;
    if samples.len() < args.count {
        let found = counted(samples.len(), "well-typed program");
        eprintln!("note: the search found only {found}; try another --size, or a --budget");
        return Ok(Status::Open);
    }
    Ok(Status::Fine)
}
