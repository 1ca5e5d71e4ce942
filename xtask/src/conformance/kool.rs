//! The shipped definition of KOOL, on the reference programs.

use std::{fs, path::PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;

use super::Conformance;
use crate::shell;

const SEQUENTIAL: [&str; 5] = ["factorial", "point", "exceptions", "typecase", "loops"];
const RACING: [&str; 4] = ["sync5", "sync6", "semaphore", "semaphore-race"];

/// A user's extension: a statement, and a proposition.
const EXTENSION: &str = "\
language Repeating

use \"kool\"

Statement s ::= ... | repeat B until e;    @repeat

equation repeat B until e; = {{B} while not e do B od}

proposition printed(z): S ⊎ {out(O)}  when |O| ≥ z
";

const COUNTING: &str = "\
class Main is
  method run is
    var n;
    n <- 0;
    repeat n <- n + 1; console << n; until n = 3;
  end
end

(new Main).run
";

pub fn run(conformance: &mut Conformance) -> Result<()> {
    let folder = conformance.shared.join("kool/programs");
    let expected = |name: String| fs::read_to_string(folder.join(&name)).context(name);
    let program = |name: &str| folder.join(name).with_extension("kool");

    for name in SEQUENTIAL {
        let printed = command(conformance, &["run", "kool"], program(name), &[])?;
        conformance.equal(name, printed, (Some(0), expected(format!("{name}.out"))?));
    }
    for name in RACING {
        let lines = json(conformance, &["search", "kool"], program(name), &["--final"])?;
        let mut outputs: Vec<String> = lines.iter().filter_map(output).collect();
        outputs.sort();
        let complete = lines.last().map(|totals| &totals["complete"]) == Some(&Value::Bool(true));
        let expected = expected(format!("{name}.outputs"))?.lines().map(str::to_owned).collect();
        conformance.equal(name, (complete, outputs), (true, expected));
    }
    for (wanted, steps) in [("1", 5), ("5", 14), ("10", 17)] {
        let options = ["--output", wanted, "--trace"];
        let lines = json(conformance, &["search", "kool"], program("threadgame"), &options)?;
        let found = lines.first().and_then(|it| Some((output(it)?, it["trace"].as_array()?.len())));
        conformance.equal(&format!("the thread game prints {wanted}"), found, Some((wanted.into(), steps)));
    }
    for row in conformance.rows("kool/programs/ltl.tsv")? {
        let [name, formula, verdict] = &row[..] else { anyhow::bail!("a row of ltl.tsv is {row:?}") };
        let holds = holds(conformance, "kool", program(name), formula)?;
        conformance.equal(&format!("{name}: {formula}"), holds, verdict.parse().ok());
    }

    let user = tempfile::tempdir()?;
    let (language, counting) = (user.path().join("repeating.lan"), user.path().join("counting.kool"));
    fs::write(&language, EXTENSION)?;
    fs::write(&counting, COUNTING)?;
    let language = language.to_string_lossy();
    let printed = command(conformance, &["run", &language], counting.clone(), &[])?;
    conformance.equal("a user's statement", printed, (Some(0), "1\n2\n3\n".into()));
    for (formula, verdict) in [("<> printed(3)", true), ("<> printed(4)", false)] {
        let holds = holds(conformance, &language, counting.clone(), formula)?;
        conformance.equal(&format!("a user's proposition: {formula}"), holds, Some(verdict));
    }
    Ok(())
}

/// The exit status and the standard output.
fn command(
    conformance: &mut Conformance,
    before: &[&str],
    program: PathBuf,
    after: &[&str],
) -> Result<(Option<i32>, String)> {
    let output = conformance.langlens()?.args(before).arg(program).args(after).output()?;
    Ok((output.status.code(), String::from_utf8(output.stdout)?))
}

fn json(
    conformance: &mut Conformance,
    before: &[&str],
    program: PathBuf,
    after: &[&str],
) -> Result<Vec<Value>> {
    let (_, printed) = command(conformance, before, program, &[after, &["--json"]].concat())?;
    shell::json_lines(&printed)
}

fn holds(
    conformance: &mut Conformance,
    language: &str,
    program: PathBuf,
    formula: &str,
) -> Result<Option<bool>> {
    Ok(json(conformance, &["ltl", language], program, &[formula])?
        .first()
        .and_then(|it| it["holds"].as_bool()))
}

/// A solution's items, joined by spaces.
fn output(solution: &Value) -> Option<String> {
    let items: Option<Vec<&str>> = solution["output"].as_array()?.iter().map(Value::as_str).collect();
    Some(items?.join(" "))
}
