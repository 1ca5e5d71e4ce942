//! Lang-SQL against the answers and verdicts of its reference implementation.

use std::{collections::BTreeMap, fs, path::Path};

use anyhow::{Context, Result, bail, ensure};

use super::Conformance;

pub fn run(conformance: &mut Conformance) -> Result<()> {
    for folder in ["lang-sql/corpus", "lang-sql/failing"] {
        let root = conformance.shared.join(folder);
        for row in conformance.rows(&format!("{folder}/cases.tsv"))? {
            let [queries, language, answer, comparisons] = &row[..] else { bail!("not a case: {row:?}") };
            let found = results(conformance, &root.join(queries), &root.join(language));
            let expected = blocks(&fs::read_to_string(root.join(answer))?);
            conformance.case(answer, found.and_then(|found| compare_all(&found, &expected, comparisons)));
        }
    }
    verdicts(conformance)?;

    let rejected = conformance.shared.join("lang-sql/corpus/GSOS-Format/languages/testt-13.lan_");
    let output = conformance.langlens()?.args(["query", "-e", "rule"]).arg(rejected).output()?;
    let refused = !output.status.success() && String::from_utf8(output.stderr)?.contains("error[syntax]");
    conformance.equal("a negative premise with a target is a syntax error", refused, true);
    Ok(())
}

fn verdicts(conformance: &mut Conformance) -> Result<()> {
    let root = conformance.shared.join("lang-sql/failing");
    let rows = conformance.rows("lang-sql/failing/verdicts.tsv")?;
    for rows in rows.chunk_by(|one, other| one[0] == other[0]) {
        let (queries, _) = rows[0][1].split_once('#').context("a test has no number")?;
        let found = results(conformance, &root.join(queries), &root.join(&rows[0][0]))?;
        for row in rows {
            let number: usize =
                row[1].strip_prefix(&format!("{queries}#")).context("two scripts")?.parse()?;
            let verdict = found.get(number - 1).map(Block::verdict);
            conformance.equal(&format!("test {number} on {}", row[0]), verdict, Some(&row[2]));
        }
    }
    Ok(())
}

/// One result in a `.tbl` text.
#[derive(Debug)]
pub struct Block {
    title: String,
    header: String,
    rows: Vec<String>,
}

impl Block {
    pub fn verdict(&self) -> &str {
        match self.title.as_str() {
            "TABLE" | "EMPTY TABLE" => "pass",
            "TEST FAILED" => "fail",
            other => other,
        }
    }

    pub fn sorted_rows(&self) -> Vec<&str> {
        let mut rows: Vec<&str> = self.rows.iter().map(String::as_str).collect();
        rows.sort_unstable();
        rows
    }

    /// The rows without their first cell, in groups that had the same one.
    fn groups(&self) -> Vec<Vec<&str>> {
        let mut groups: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        for (name, rest) in self.sorted_rows().into_iter().filter_map(|row| row.split_once("\t\t")) {
            groups.entry(name).or_default().push(rest);
        }
        let mut groups: Vec<_> = groups.into_values().collect();
        groups.sort();
        groups
    }
}

/// What `langlens query` answers. It must exit with 1 just when a test fails.
pub fn results(conformance: &mut Conformance, queries: &Path, language: &Path) -> Result<Vec<Block>> {
    let output =
        conformance.langlens()?.args(["query", "--format", "tbl"]).args([queries, language]).output()?;
    let found = blocks(&String::from_utf8(output.stdout)?);
    let failed = found.iter().any(|block| block.verdict() == "fail");
    let errors = String::from_utf8_lossy(&output.stderr);
    ensure!(
        output.status.code() == Some(failed.into()),
        "{}: {}\n{errors}",
        language.display(),
        output.status
    );
    Ok(found)
}

fn blocks(text: &str) -> Vec<Block> {
    let block = |text: &str| {
        let mut lines = text.lines().filter(|line| !line.is_empty()).map(str::to_owned);
        let title = lines.next()?.split_once(": ")?.1.trim_end_matches(" ===").to_owned();
        Some(Block { title, header: lines.next().unwrap_or_default(), rows: lines.collect() })
    };
    text.split("=== QUERY ").filter_map(block).collect()
}

fn compare_all(found: &[Block], expected: &[Block], comparisons: &str) -> Result<()> {
    let counts = [found.len(), expected.len(), comparisons.split(',').count()];
    ensure!(counts == [counts[0]; 3], "found, expected and listed results number {counts:?}");
    for (number, ((found, expected), comparison)) in
        (1..).zip(found.iter().zip(expected).zip(comparisons.split(',')))
    {
        let mut wanted = expected.sorted_rows();
        let same = match comparison {
            "multiset" => found.sorted_rows() == wanted,
            "set" => {
                wanted.dedup();
                found.sorted_rows() == wanted
            }
            "renamed" => found.rows.len() == wanted.len() && found.groups() == expected.groups(),
            other => bail!("unknown comparison `{other}`"),
        };
        let same = same && (&found.title, &found.header) == (&expected.title, &expected.header);
        ensure!(same, "result {number}: expected {expected:?}, found {found:?}");
    }
    Ok(())
}
