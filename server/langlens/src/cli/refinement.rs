//! What `check` and `run` do for refinement types: `--types`, `--smt`, and running a `.fun` file.

use std::{
    io::{Write, stdout},
    path::Path,
};

use anyhow::Result;
use ide::{Analysis, Evaluated, Location};
use model::Budget;
use serde_json::json;

use super::{Status, paths, render};

fn place(analysis: &Analysis, at: &Location) -> (String, u32) {
    (paths::shown(&at.path), analysis.lines(&at.path).line_col(at.range.start()).line + 1)
}

pub fn print_types(analysis: &Analysis, file: &Path, as_json: bool, out: &mut impl Write) -> Result<()> {
    for typed in analysis.types(file) {
        if as_json {
            let (file, line) = place(analysis, &typed.at);
            writeln!(
                out,
                "{}",
                json!({ "file": file, "line": line, "expression": typed.subject, "type": typed.ty })
            )?;
        } else {
            writeln!(out, "{}", render::printable(&format!("{} : {}", typed.subject, typed.ty)))?;
        }
    }
    Ok(())
}

/// Prints a script that any SMT-LIB solver can run.
pub fn print_smt(analysis: &Analysis, file: &Path, out: &mut impl Write) -> Result<()> {
    for (at, obligation) in analysis.obligations(file) {
        let (file, line) = place(analysis, &at);
        let comment = format!("{file}:{line}: {}", obligation.implication()).replace(char::is_control, " ");
        writeln!(out, "; {comment}\n{}", obligation.smt())?;
    }
    Ok(())
}

pub fn run(
    analysis: &Analysis,
    file: &Path,
    expression: Option<&str>,
    budget: &mut Budget,
) -> Result<Status> {
    let results = match analysis.evaluate(&paths::readable(analysis, file)?, expression, budget) {
        Ok(results) => results,
        Err(refusal) => {
            refusal.in_file.iter().for_each(|error| eprintln!("{}", render::excerpt(analysis, error)));
            let text = expression.unwrap_or_default();
            refusal
                .in_expression
                .iter()
                .for_each(|error| eprintln!("{}", render::inline("EXPR", text, error)));
            return Ok(Status::Open);
        }
    };
    anyhow::ensure!(
        !results.is_empty(),
        "`{}` has no lone expression to run: give one with -e",
        paths::shown(file)
    );
    let mut status = Status::Fine;
    for result in results {
        let (reason, ended) = match result {
            Evaluated::Value(value) => {
                writeln!(stdout(), "{}", render::printable(&value))?;
                continue;
            }
            Evaluated::Failed(reason) => (reason, Status::Finding),
            Evaluated::Unfinished => {
                ("no value within the limits: see --steps and --budget".into(), Status::Open)
            }
        };
        eprintln!("error: {}", render::printable(&reason));
        status = status.max(ended);
    }
    Ok(status)
}
