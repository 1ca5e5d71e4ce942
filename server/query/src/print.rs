//! Answers as text.

use std::fmt::Write;

use model::{Symbol, wording::shortened};

use crate::{Answer, Outcome, Table};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelling {
    /// The shape that queries see.
    Classic,
    /// The language's own notation.
    Written,
}

/// The `.tbl` format: a numbered block for each answer.
pub fn tbl(answers: &[Answer]) -> String {
    let (mut text, nothing) = (String::new(), Table::default());
    for (index, answer) in answers.iter().enumerate() {
        let (title, table) = match &answer.outcome {
            Outcome::Rows(table) | Outcome::Passed(table) if table.rows.is_empty() => ("EMPTY TABLE", table),
            Outcome::Rows(table) | Outcome::Passed(table) => ("TABLE", table),
            Outcome::Failed(failure) => ("TEST FAILED", &failure.offending),
            Outcome::Unanswered(_) => ("ERROR", &nothing),
        };
        let gap = if index == 0 { "" } else { "\n\n" };
        _ = writeln!(text, "{gap}=== QUERY {}: {title} ===", answer.number.unwrap_or(index + 1));
        if !table.rows.is_empty() {
            push_line(&mut text, &table.columns, "\t\t");
            text.push('\n');
        }
        for row in &table.rows {
            push_line(&mut text, row.cells.iter().map(|cell| &cell.text), "\t\t");
        }
        text.push('\n');
    }
    text
}

/// A header and the rows. A cell that a spreadsheet would take for a formula starts with `'`.
pub fn csv(table: &Table) -> String {
    if table.columns.is_empty() {
        return "\n".into();
    }
    let inert = |text: &String| match text.starts_with(['=', '+', '-', '@', '\t', '\r']) {
        true => format!("'{text}"),
        false => text.clone(),
    };
    let mut writer = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
    let mut write = |fields: Vec<String>| writer.write_record(fields).expect("a vector takes any bytes");
    write(table.columns.iter().map(inert).collect());
    table.rows.iter().for_each(|row| write(row.cells.iter().map(|cell| inert(&cell.text)).collect()));
    String::from_utf8(writer.into_inner().expect("a vector takes any bytes")).expect("the fields are text")
}

/// Columns lined up with spaces, under a ruled header.
pub fn aligned(table: &Table, spelling: Spelling) -> String {
    /// One long cell must not pad all the others.
    const WIDEST: usize = 100;
    let mut lines: Vec<Vec<&str>> = vec![table.columns.iter().map(String::as_str).collect()];
    lines.extend(table.rows.iter().map(|row| {
        row.cells
            .iter()
            .map(|cell| if spelling == Spelling::Written { cell.shown() } else { &cell.text })
            .collect()
    }));
    let width = |column: usize| lines.iter().map(|line| line[column].chars().count().min(WIDEST)).max();
    let widths: Vec<usize> = (0..table.columns.len()).filter_map(width).collect();
    let rules: Vec<String> = widths.iter().map(|&width| "-".repeat(width)).collect();
    lines.insert(1, rules.iter().map(String::as_str).collect());
    let mut text = String::new();
    for line in lines {
        for (cell, width) in line.iter().zip(&widths) {
            _ = write!(text, "{cell:width$}  ");
        }
        text.truncate(text.trim_end_matches(' ').len());
        text.push('\n');
    }
    if table.total > table.rows.len() {
        _ = writeln!(text, "… and {} more", table.total - table.rows.len());
    }
    text
}

fn push_line(text: &mut String, fields: impl IntoIterator<Item = impl AsRef<str>>, separator: &str) {
    for (index, field) in fields.into_iter().enumerate() {
        text.push_str(if index == 0 { "" } else { separator });
        text.push_str(field.as_ref());
    }
    text.push('\n');
}

pub(crate) fn listed(columns: &[Symbol]) -> String {
    let names: Vec<&str> = columns.iter().map(|column| column.as_str()).collect();
    format!("`{}`", shortened(&names.join(", ")))
}
