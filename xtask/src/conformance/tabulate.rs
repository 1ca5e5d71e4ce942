//! The tables of the tabulation reference, from the examples that ship, and that of the language reference.

use std::{collections::BTreeMap, fs, path::Path};

use anyhow::{Context, Result};
use serde_json::Value;

use super::Conformance;
use crate::shell;

/// The inputs and the result of each row, and whether those are all.
type Table = (Vec<(Vec<String>, String)>, bool);

fn table(conformance: &mut Conformance, file: &Path, args: &[&str]) -> Result<Table> {
    let printed = shell::read(conformance.langlens()?.args(["tabulate", "--json"]).arg(file).args(args))?;
    let mut lines = shell::json_lines(&printed)?;
    let last = lines.pop().context("nothing was printed")?;
    let row = |line: Value| {
        Ok((serde_json::from_value(line["inputs"].clone())?, serde_json::from_value(line["result"].clone())?))
    };
    Ok((lines.into_iter().map(row).collect::<Result<_>>()?, last["complete"] == true))
}

/// The cells of each row of the page's table that has this heading.
fn cells(page: &str, heading: &str) -> Result<Vec<Vec<String>>> {
    let (_, rest) = page.split_once(heading).with_context(|| format!("the page has no table `{heading}`"))?;
    let rows = rest.lines().skip(2).take_while(|line| line.starts_with('|'));
    Ok(rows
        .map(|row| row.trim_matches('|').split('|').map(|cell| cell.trim().replace('`', "")).collect())
        .collect())
}

/// The numbers in a cell, which may have commas between thousands.
fn numbers(cell: &str) -> Vec<usize> {
    cell.split(' ')
        .filter_map(|word| word.replace(|it: char| !it.is_ascii_digit(), "").parse().ok())
        .collect()
}

/// The constructors of a term in prefix order, which the two notations agree on.
fn outline(term: &str) -> String {
    let unary =
        |word: &str| word.parse().map_or(word.into(), |count: usize| format!("{}Z", "S ".repeat(count)));
    let words = term.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|word| !word.is_empty());
    words.map(unary).collect::<Vec<_>>().join(" ").to_lowercase()
}

fn sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.into_iter().collect();
    items.sort();
    items
}

pub fn run(conformance: &mut Conformance) -> Result<()> {
    let page = fs::read_to_string(conformance.shared.join("tabulation/SPEC.md"))?;
    let [trees, filter, terms, typable] = ["trees.fun", "filter.fun", "terms.fun", "typable.lan"]
        .map(|name| shell::root().join("examples/tabulation").join(name));

    let (found, _) = table(conformance, &trees, &["classify", "--result", "Some _"])?;
    let expected = cells(&page, "| `t` | (size, height) |")?;
    conformance.equal(
        "the small trees",
        sorted(found.iter().map(|(inputs, result)| (outline(&inputs[0]), outline(result)))),
        sorted(expected.iter().map(|row| (outline(&row[0]), outline(&format!("Some {}", row[1]))))),
    );
    for row in cells(&page, "| N, H |")? {
        let (found, complete) =
            table(conformance, &trees, &["-e", &format!("within {}", row[0].replace(',', ""))])?;
        let mut groups: BTreeMap<&str, usize> = BTreeMap::new();
        found.iter().for_each(|(_, result)| *groups.entry(result).or_default() += 1);
        let none = groups.remove("None").unwrap_or(0);
        let counts = vec![groups.len(), found.len() - none, none];
        conformance.equal(
            &format!("trees within {}", row[0]),
            (counts, complete),
            (numbers(&row[2..].join(" ")), true),
        );
    }

    let (found, _) =
        table(conformance, &filter, &["twiceByStream", "--where", "length xs <= 1 && below 2 xs"])?;
    let list = |cell: &str| outline(&cell.replace("[]", "Nil").replace('[', "Cons ").replace(']', " Nil"));
    conformance.equal(
        "filtering one element",
        sorted(found.iter().map(|(inputs, result)| [&inputs[0], &inputs[1], result].map(|it| outline(it)))),
        sorted(cells(&page, "| `tbl` | `xs` |")?.iter().map(|row| [0, 1, 2].map(|at| list(&row[at])))),
    );
    for row in cells(&page, "| Bounds on `xs` |")? {
        let bounds = numbers(&row[0]);
        let bound = format!("length xs <= {} && below {} xs", bounds[0], bounds[1]);
        let (found, complete) = table(conformance, &filter, &["twiceByStream", "--where", &bound])?;
        let lengths = (0..=bounds[0])
            .map(|length| found.iter().filter(|row| row.1.matches("Cons").count() == length).count());
        let counts: Vec<usize> = [found.len()].into_iter().chain(lengths).collect();
        conformance.equal(
            &format!("filtering, {}", row[0]),
            (counts, complete),
            (numbers(&row[1..].join(" ")), true),
        );
    }

    let (found, _) = table(conformance, &terms, &["wanted", "--result", "true", "--rows", "6"])?;
    let contexts = [
        "Cons (Arrow Base Base) (Cons Base _)",
        "Cons Base (Cons (Arrow Base Base) _)",
        "Cons Base (Cons (Arrow Base (Arrow Base _)) _)",
        "Cons (Arrow Base Base) (Cons Base _)",
    ];
    for (row, context) in cells(&page, "| `e` | `g` |")?.iter().zip(contexts) {
        let is_found =
            found.iter().any(|(inputs, _)| inputs[0] == context && outline(&inputs[1]) == outline(&row[0]));
        conformance.equal(&format!("the term {}", row[0]), is_found, true);
    }
    for row in cells(&page, "| K, M |")? {
        let bounds = numbers(&row[0]);
        let bound = format!("few e && indicesBelow {} e && arrowsAtMost {} g", bounds[0], bounds[1]);
        let (found, complete) =
            table(conformance, &terms, &["wanted", "--result", "true", "--where", &bound])?;
        let with = |count: usize| found.iter().filter(|row| row.0[1].matches('A').count() == count).count();
        let counts = vec![found.len(), with(2), with(3)];
        conformance.equal(
            &format!("terms within {}", row[0]),
            (counts, complete),
            (numbers(&row[1..3].join(" ")), true),
        );
    }

    let counts = numbers(&cells(&page, "| N | 1 | 2 |")?[0][1..=7].join(" "));
    for (size, count) in (1..).zip(counts) {
        let formula = format!("∅ ⊢ ?e : ?T uses {}z leaving z", "s ".repeat(size));
        let printed = shell::read(
            conformance.langlens()?.arg("tabulate").arg(&typable).args(["-e", &formula, "--count"]),
        )?;
        conformance.equal(
            &format!("typable terms of size {size}"),
            (numbers(&printed), printed.contains("complete")),
            (vec![count], true),
        );
    }

    let page = fs::read_to_string(conformance.shared.join("LANGUAGE.md"))?;
    let text = page
        .split("```\n")
        .find(|block| block.starts_with("data Nat"))
        .context("the page has no `.fun` file")?;
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("small.fun"), text)?;
    let (found, complete) = table(conformance, &folder.path().join("small.fun"), &["small"])?;
    conformance.equal(
        "small",
        (found.iter().filter(|row| row.1.starts_with("Some")).count(), complete),
        (4, true),
    );
    Ok(())
}
