//! Ott's own verdicts on real files: its counts, its parse trees, and the slips that it lets pass.

use std::{fs, path::Path};

use anyhow::{Context, Result, ensure};
use lower::ott::{Definition, Loaded, Options, Tally};
use model::{FileId, Severity, Symbol};
use notation::scannerless::{Piece, Shape, Tree};
use serde_json::Value;

use super::Conformance;

pub const CORPUS: &str = "ott/corpus";

/// The entry, the file and the line of each slip, and the code that marks it.
const SLIPS: [(&str, &str, u64, &str); 5] = [
    ("l1", "l1.ott", 176, "unsupplied-input"),
    ("l1", "l1.ott", 115, "overlapping-steps"),
    ("l1", "l1.ott", 5, "unknown-lex"),
    ("l2", "l2.ott", 19, "dropped-root"),
    ("pi-forall", "pi.ott", 171, "ambiguous"),
];

/// The files that a run of Ott is given, and whether it merges them.
pub fn arguments(of_ott: &str) -> (Vec<&str>, bool) {
    let merged = of_ott.strip_prefix("-merge true ");
    (merged.unwrap_or(of_ott).split(' ').collect(), merged.is_some())
}

fn load(corpus: &Path, of_ott: &str) -> Result<Loaded> {
    let (files, merge) = arguments(of_ott);
    let read = |file: &&str| Ok(String::from_utf8_lossy(&fs::read(corpus.join(file))?).into_owned());
    let texts = files.iter().map(read).collect::<Result<Vec<String>>>()?;
    let files: Vec<_> = (0..).map(FileId).zip(texts.iter().map(String::as_str)).collect();
    Ok(lower::ott::load(&files, &Options { merge, ..Options::default() }))
}

pub fn run(cases: &mut Conformance) -> Result<()> {
    let corpus = cases.shared.join(CORPUS);
    let bad_clauses = cases.rows(&format!("{CORPUS}/bad_clauses.tsv"))?;
    for row in cases.rows(&format!("{CORPUS}/expected.tsv"))? {
        let [name, of_ott, exit, counts @ .., _] = &row[..] else { continue };
        let loaded = load(&corpus, of_ott)?;
        if exit != "0" {
            cases.equal(&format!("{name} is refused"), loaded.definition.incomplete, true);
            continue;
        }
        let plain = |tally: Tally| [tally.good, tally.bad];
        let picky = |tally: Tally| [tally.good - tally.ambiguous, tally.bad + tally.ambiguous];
        let found = [plain(loaded.rules), plain(loaded.clauses), picky(loaded.rules), picky(loaded.clauses)];
        let counts = counts.iter().map(|count| count.parse()).collect::<Result<Vec<usize>, _>>()?;
        cases.equal(
            &format!("{name}: good and bad rules and clauses"),
            &found[..2].concat()[..],
            &counts[..4],
        );
        cases.equal(
            &format!("{name}: the same, where several parses are bad"),
            &found[2..].concat()[..],
            &counts[4..],
        );

        let findings = check(cases, &corpus, of_ott)?;
        let errors = findings.iter().filter(|it| it["severity"] == "error").map(|it| it["line"].to_string());
        let unparsed =
            bad_clauses.iter().filter(|row| row[0] == *name && row[3] == "0").map(|row| row[2].clone());
        cases.equal(
            &format!("{name}: the lines with errors"),
            errors.collect::<Vec<_>>(),
            unparsed.collect(),
        );
        for (_, file, line, code) in SLIPS.iter().filter(|(entry, ..)| entry == name) {
            let is_slip = |it: &Value| {
                it["file"].as_str().is_some_and(|path| path.ends_with(file))
                    && it["line"] == *line
                    && it["code"] == *code
            };
            cases.equal(&format!("{file}:{line} has `{code}`"), findings.iter().any(is_slip), true);
        }
    }
    trees(cases, &load(&corpus, "own/example.ott")?)
}

fn check(cases: &mut Conformance, corpus: &Path, of_ott: &str) -> Result<Vec<Value>> {
    let (files, merge) = arguments(of_ott);
    let mut command = cases.langlens()?;
    let output = command
        .current_dir(corpus)
        .args(["check", "--json"])
        .args(merge.then_some("--merge"))
        .args(files)
        .output()?;
    ensure!(matches!(output.status.code(), Some(0 | 1)), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(serde_json::Deserializer::from_slice(&output.stdout).into_iter().collect::<Result<_, _>>()?)
}

fn trees(cases: &mut Conformance, example: &Loaded) -> Result<()> {
    ensure!(
        example.faults.iter().all(|fault| fault.code.severity != Severity::Error),
        "the example has errors"
    );
    for row in cases.rows(&format!("{CORPUS}/own/terms.tsv"))? {
        let [root, input, _, expected] = &row[..] else { continue };
        let parsed = example.definition.parse(Symbol::new(root), input).context("an unknown root")?;
        let mut found: Vec<_> =
            parsed.unwrap_or_default().iter().map(|tree| show(&example.definition, tree, None)).collect();
        // A bound with one end counts from 1.
        let expected = expected.replace("IN n)", "IN 1..n)");
        let mut expected: Vec<_> =
            expected.split(" || ").filter(|tree| *tree != "-").map(String::from).collect();
        found.sort();
        expected.sort();
        cases.equal(&format!("the trees of `{input}`"), found, expected);
    }
    Ok(())
}

/// `index` is that of the list form around the tree.
fn show(definition: &Definition, tree: &Tree, index: Option<Symbol>) -> String {
    match &tree.shape {
        Shape::Name(name) => {
            name.suffix.iter().fold(name.root.to_string(), |text, part| match part.index() {
                own @ Some(_) if own == index => text + "[_]",
                _ => text + &part.to_string(),
            })
        }
        Shape::Atom { text, .. } => format!("\"{text}\""),
        Shape::Form { production, operands, .. } => {
            let operands: String =
                operands.iter().map(|it| format!(" {}", show(definition, it, index))).collect();
            format!("({}{operands})", definition.productions[*production].name)
        }
        Shape::List(pieces) => {
            format!("[{}]", pieces.iter().map(|it| show_piece(definition, it)).collect::<Vec<_>>().join("; "))
        }
    }
}

fn show_piece(definition: &Definition, piece: &Piece) -> String {
    let form = piece.extent.map(|extent| match (extent.ends, piece.last.is_empty()) {
        (Some((from, to)), false) => format!("for({from}..{to})"),
        (Some((from, to)), true) => format!("for({} IN {from}..{to})", extent.index),
        (None, _) => format!("for({})", extent.index),
    });
    let cells =
        piece.cells.iter().map(|cell| show(definition, cell, piece.extent.map(|extent| extent.index)));
    form.into_iter().chain(cells).collect::<Vec<_>>().join(" ")
}
