//! The refinement corpus, and the language reference's examples of refinements and of `.fun`.

use std::{fs, path::Path};

use anyhow::{Context, Result};
use serde_json::Value;

use super::Conformance;
use crate::shell;

pub fn run(conformance: &mut Conformance) -> Result<()> {
    crate::z3::provide()?;
    corpus(conformance, "accept.fun")?;
    corpus(conformance, "reject.fun")?;
    printed_types(conformance)?;
    reference(conformance)
}

fn json(conformance: &mut Conformance, args: &[&str], file: &Path) -> Result<Vec<Value>> {
    shell::read_json(conformance.langlens()?.args(args).arg("--json").arg(file))
}

fn codes(findings: &[Value]) -> Vec<&str> {
    findings.iter().filter_map(|finding| finding["code"].as_str()).collect()
}

/// The heading of each group of rejected lines starts with the kind of their first error.
fn corpus(conformance: &mut Conformance, name: &str) -> Result<()> {
    let path = conformance.shared.join("refinement/corpus").join(name);
    let findings = json(conformance, &["check"], &path)?;
    let mut expected = None;
    for (number, line) in (1..).zip(fs::read_to_string(&path)?.lines()) {
        if let Some(heading) = line.strip_prefix("# ") {
            expected = match heading.split(':').next() {
                Some("parse") => Some("syntax"),
                Some(
                    kind @ ("refuted" | "undecided" | "ill-formed" | "mismatch" | "not-a-function"
                    | "unbound"),
                ) => Some(kind),
                _ => expected,
            };
        } else if !line.trim().is_empty() {
            let first = findings.iter().find(|finding| finding["line"] == number);
            let found = first.and_then(|finding| finding["code"].as_str());
            // A solver that finds the counterexample is right too.
            let found =
                if (found, expected) == (Some("refuted"), Some("undecided")) { expected } else { found };
            conformance.equal(&format!("{name}:{number}: {line}"), found, expected);
        }
    }
    Ok(())
}

/// The lines `expression : type` that the topic's page prints.
fn printed_types(conformance: &mut Conformance) -> Result<()> {
    let page = fs::read_to_string(conformance.shared.join("refinement/SPEC.md"))?;
    let block = page
        .split("```text\n")
        .find(|block| block.starts_with("5 : "))
        .context("the page prints no types")?;
    let path = conformance.shared.join("refinement/corpus/accept.fun");
    let types = json(conformance, &["check", "--types"], &path)?;
    let line =
        |typed: &Value| Some(format!("{} : {}", typed["expression"].as_str()?, typed["type"].as_str()?));
    let printed: Vec<String> = types.iter().filter_map(line).collect();
    for expected in block.lines().take_while(|line| *line != "```").filter(|line| !line.contains("ERROR")) {
        conformance.equal(
            &format!("--types prints {expected}"),
            printed.iter().any(|line| line == expected),
            true,
        );
    }
    Ok(())
}

fn reference(conformance: &mut Conformance) -> Result<()> {
    let page = fs::read_to_string(conformance.shared.join("LANGUAGE.md"))?;
    let block = |start: &str| {
        page.split("```\n").find(|block| block.starts_with(start)).context("an example is gone")
    };
    let folder = tempfile::tempdir()?;
    let save =
        |name: &str, text: &str| fs::write(folder.path().join(name), text).map(|()| folder.path().join(name));

    let arith = block("language Arith\n")?;
    let findings = json(conformance, &["check"], &save("arith.lan", arith)?)?;
    conformance.equal("Arith owes one divisor", codes(&findings), vec!["refuted"]);
    let message = findings.first().and_then(|finding| finding["message"].as_str()).unwrap_or_default();
    conformance.equal("Arith's witness", message.contains("n2 = 0"), true);
    let mended = save("mended.lan", &arith.replace("n3 = n1 / n2\n", "n2 ≠ 0\nn3 = n1 / n2\n"))?;
    let findings = json(conformance, &["check"], &mended)?;
    conformance.equal("a premise mends Arith", codes(&findings), vec![]);

    let trees = save("trees.fun", block("data Nat")?)?;
    let findings = json(conformance, &["check"], &trees)?;
    conformance.equal("the .fun example has no findings", codes(&findings), vec![]);
    for (expression, value) in [
        ("small (Node 1 Leaf Leaf)", "Some (Succ Zero)"),
        ("small (Node 1 (Node 2 Leaf Leaf) (Node 3 Leaf Leaf))", "None"),
        ("count (Node true (Node false Leaf Leaf) Leaf)", "2"),
    ] {
        let output = conformance.langlens()?.arg("run").arg(&trees).args(["-e", expression]).output()?;
        conformance.equal(expression, String::from_utf8(output.stdout)?.trim(), value);
    }
    Ok(())
}
