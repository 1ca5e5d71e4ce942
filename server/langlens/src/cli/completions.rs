//! `langlens completions`

use std::io::{Write, stdout};

use anyhow::Result;
use clap::CommandFactory;

use super::{Command, Status};

#[derive(clap::Args)]
pub struct Args {
    shell: clap_complete::Shell,
}

pub fn run(args: Args) -> Result<Status> {
    // The generator panics if it cannot write.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Command::command(), "langlens", &mut script);
    stdout().write_all(&script)?;
    Ok(Status::Fine)
}
