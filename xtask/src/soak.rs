//! `cargo xtask soak`: a long random session with the server, whose memory must level off.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use test_client::soak::{self, Plan};

use crate::{shell, z3};

const EDITS_BETWEEN_COMPARISONS: usize = 100;

/// How much more memory the last quarter of the session may use than the second.
const MOST_GROWTH: f64 = 1.25;

#[derive(clap::Args)]
pub struct Options {
    #[arg(long, default_value_t = 10_000, value_parser = clap::value_parser!(u32).range(400..))]
    edits: u32,
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Drives this program in place of a release build
    #[arg(long)]
    server: Option<PathBuf>,
}

pub fn run(options: Options) -> Result<()> {
    let build = || shell::build_langlens("release").and_then(|it| z3::put_beside(&it).map(|_| it));
    let server = options.server.map_or_else(build, Ok)?;
    let workspace = tempfile::Builder::new().prefix("soak").tempdir()?;
    let plan = Plan {
        server: &server,
        workspace: workspace.path(),
        seed: options.seed,
        edits: options.edits as usize,
        edits_between_comparisons: EDITS_BETWEEN_COMPARISONS,
    };
    let mut samples = Vec::new();
    let tally = soak::run(&plan, |tally, process| {
        samples.push(
            resident_mebibytes(process).inspect(|it| eprintln!("{:>7} edits {it:>6.1} MiB", tally.edits)),
        );
    });
    let samples: Vec<f64> = samples.into_iter().collect::<Result<_>>()?;
    let quarters = [0, 1, 2, 3].map(|quarter| {
        let mut part = samples[quarter * samples.len() / 4..(quarter + 1) * samples.len() / 4].to_vec();
        part.sort_by(f64::total_cmp);
        part[part.len() / 2]
    });
    println!("{tally:#?}\nMedian resident memory in each quarter: {quarters:.1?} MiB");
    ensure!(quarters[3] <= MOST_GROWTH * quarters[1], "memory does not level off");
    Ok(())
}

fn resident_mebibytes(process: u32) -> Result<f64> {
    let mut ps = shell::program("ps", "the soak measures memory on Linux and macOS")?;
    Ok(shell::read(ps.args(["-o", "rss=", "-p", &process.to_string()]))?.trim().parse::<f64>()? / 1024.0)
}
