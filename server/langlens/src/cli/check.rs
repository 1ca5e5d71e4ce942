//! `langlens check`

use std::{
    io::{BufWriter, Write, stdout},
    path::PathBuf,
};

use anyhow::Result;
use ide::{Depth, Diagnostic};
use model::{Severity, wording::counted};

use super::{Status, could_not_run, paths, refinement, render};
use crate::host;

#[derive(clap::Args)]
pub struct Args {
    /// Files, or folders to search for .lan, .lsql, .fun and .ott files
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Print one JSON object for each finding
    #[arg(long)]
    json: bool,
    /// Exit with status 1 if there is a warning
    #[arg(long)]
    deny_warnings: bool,
    /// Run the example tests too, as an editor does
    #[arg(long)]
    tests: bool,
    /// Run the example tests and a short search for counterexamples too, as the editor does
    #[arg(long)]
    properties: bool,
    /// Print the type of each definition, metafunction and lone expression
    #[arg(long)]
    types: bool,
    /// Print the refinement obligations as an SMT-LIB script, in place of the findings
    #[arg(long, conflicts_with_all = ["json", "types", "tests"])]
    smt: bool,
    #[command(flatten)]
    ott: super::ott::Files,
}

pub fn run(args: Args) -> Result<Status> {
    let mut host = host::new(&host::Settings::default());
    let files = args.ott.expand(&mut host, &args.paths, &["lan", "lsql", "fun", "ott"])?;
    host.add_definitions(files.iter().flat_map(|file| host::definitions_near(file)).chain(files.clone()));
    let analysis = host.analysis();

    let mut out = BufWriter::new(stdout().lock());
    let depth = match (args.properties, args.tests) {
        (true, _) => Depth::Properties,
        (_, true) => Depth::Examples,
        _ => Depth::Static,
    };
    let (mut status, mut checked, mut found) = (Status::Fine, 0, Vec::new());
    for file in &files {
        match paths::readable(&analysis, file) {
            Ok(file) if args.smt => refinement::print_smt(&analysis, &file, &mut out)?,
            Ok(file) => {
                if args.types {
                    refinement::print_types(&analysis, &file, args.json, &mut out)?;
                }
                checked += 1;
                found.extend(analysis.diagnostics(&file, depth));
            }
            Err(error) => status = could_not_run(error),
        }
    }
    let found = ide::merge(found);

    for diagnostic in &found {
        if args.json {
            writeln!(out, "{}", render::json(&analysis, diagnostic))?;
        } else {
            writeln!(out, "{}", render::excerpt(&analysis, diagnostic))?;
        }
        status = status.max(status_of(diagnostic, args.deny_warnings));
    }
    if !args.json && checked > 0 {
        writeln!(out, "{}", summary(checked, &found))?;
    }
    out.flush()?;
    Ok(status)
}

pub fn status_of(diagnostic: &Diagnostic, deny_warnings: bool) -> Status {
    match diagnostic.code.severity {
        _ if ide::leaves_open(diagnostic.code) => Status::Open,
        Severity::Error => Status::Finding,
        Severity::Warning if deny_warnings => Status::Finding,
        Severity::Warning | Severity::Info => Status::Fine,
    }
}

fn summary(files: usize, found: &[Diagnostic]) -> String {
    let count = |severity| found.iter().filter(|it| it.code.severity == severity).count();
    let files = counted(files, "file");
    let Some(first) = found.first() else { return format!("Checked {files}: no findings.") };
    let (errors, warnings) =
        (counted(count(Severity::Error), "error"), counted(count(Severity::Warning), "warning"));
    format!("Checked {files}: {errors}, {warnings}. To learn more: langlens explain {}", first.code.name)
}
