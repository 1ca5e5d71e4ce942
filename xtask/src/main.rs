//! The project's chores: `cargo xtask --help`.

mod archive;
mod bench;
mod conformance;
mod corpus;
mod dist;
mod shell;
mod smoke;
mod soak;
mod test;
mod z3;

use std::{path::PathBuf, process::ExitCode};

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about = "The project's chores")]
enum Task {
    /// Runs every test: the crates', the grammars', and the extension's in a real editor
    Test(test::Options),
    /// Compares LangLens with the reference corpora
    Conformance {
        /// The folder that holds the corpora
        dir: PathBuf,
        /// Runs only this suite
        suite: Option<String>,
    },
    /// Times LangLens beside its peers
    Bench(bench::Options),
    /// Drives the server through random edits, and compares it with new ones
    Soak(soak::Options),
    /// Packs the archive and the VS Code extension into target/dist, and tries both
    Dist {
        /// Packs a debug build, into target/dist/debug
        #[arg(long)]
        debug: bool,
    },
    /// Tries an archive, a .vsix or an installed `langlens`, away from the checkout
    Smoke { package: PathBuf },
    /// Installs the `langlens` command, and the extension into VS Code
    Install {
        /// The editor's command, such as `codium` or `code-server`
        #[arg(long, default_value = "code")]
        editor: String,
    },
}

/// That of the product, as some benchmarks time its libraries in this process.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let result = match Task::parse() {
        Task::Test(options) => test::run(&options),
        Task::Conformance { dir, suite } => conformance::run(&dir, suite.as_deref()),
        Task::Bench(options) => bench::run(&options),
        Task::Soak(options) => soak::run(options),
        Task::Dist { debug: false } => dist::run("release", "target/dist"),
        Task::Dist { debug: true } => dist::run("dev", "target/dist/debug"),
        Task::Smoke { package } => smoke::run(&package),
        Task::Install { editor } => dist::install(&editor),
    };
    result
        .inspect_err(|error| eprintln!("error: {error:#}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
