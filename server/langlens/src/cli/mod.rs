//! The command line: one module a command.

mod check;
mod completions;
mod derive;
mod explain;
mod export;
mod format;
mod ott;
mod paths;
mod query;
mod refinement;
mod render;
mod run;
mod running;
mod sample;
mod search;
mod tabulate;
mod test;

use std::io;

use clap::Parser;

/// Checks, queries and runs definitions of programming languages.
#[derive(Parser)]
#[command(name = "langlens", version, after_help = EXIT_STATUS)]
enum Command {
    /// Report every static finding, failed Lang-SQL test and refinement obligation
    Check(check::Args),
    /// Run Lang-SQL queries and tests on definitions
    Query(query::Args),
    /// Draw a derivation of a formula, or say why there is none
    Derive(derive::Args),
    /// Run a program to its end
    Run(run::Args),
    /// Search the states of a program, breadth first
    Search(search::SearchArgs),
    /// Check a formula of linear temporal logic on all the runs of a program
    Ltl(search::LtlArgs),
    /// Run the example tests of definitions, and search for counterexamples to their properties
    Test(test::Args),
    /// Print well-typed programs, to test an implementation with
    Sample(sample::Args),
    /// List the classes of inputs of a function, or the solutions of a formula
    Tabulate(tabulate::Args),
    /// Typeset a definition or a derivation as LaTeX, or draw a program's states as DOT
    Export(export::Args),
    /// Format files in place
    Fmt(format::Args),
    /// Explain a diagnostic code, or list them all
    Explain(explain::Args),
    /// Print the script that makes a shell complete these commands
    Completions(completions::Args),
    /// Serve an editor on standard input and output
    Lsp {
        /// The only transport; some editors ask for it
        #[arg(long, hide = true)]
        stdio: bool,
    },
}

const EXIT_STATUS: &str =
    "Exit status: 0 all is well; 1 a finding; 2 it could not run, or a limit left the question open.";

/// The exit status. That of several things is the greatest of theirs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Fine,
    Finding,
    /// The command could not run, or a limit left the question open.
    Open,
}

pub fn main() -> Status {
    let result = match Command::parse() {
        Command::Check(args) => check::run(args),
        Command::Query(args) => query::run(args),
        Command::Derive(args) => derive::run(args),
        Command::Run(args) => run::run(args),
        Command::Search(args) => search::search(args),
        Command::Ltl(args) => search::ltl(args),
        Command::Test(args) => test::run(args),
        Command::Sample(args) => sample::run(args),
        Command::Tabulate(args) => tabulate::run(args),
        Command::Export(args) => export::run(args),
        Command::Fmt(args) => format::run(args),
        Command::Explain(args) => explain::run(args),
        Command::Completions(args) => completions::run(args),
        Command::Lsp { .. } => crate::lsp::serve(),
    };
    result.unwrap_or_else(could_not_run)
}

fn could_not_run(error: anyhow::Error) -> Status {
    // A reader such as `head` has seen all that it wants.
    if error.downcast_ref::<io::Error>().is_none_or(|error| error.kind() != io::ErrorKind::BrokenPipe) {
        eprintln!("error: {error:#}");
    }
    Status::Open
}
