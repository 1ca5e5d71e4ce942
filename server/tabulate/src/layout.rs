//! Rows in columns.

use crate::Line;

/// No column is made wider than this for the sake of one long cell.
const MAX_WIDTH: usize = 72;

/// The columns of a table, as wide as its first rows need.
pub struct Layout {
    inputs: Vec<String>,
    has_conditions: bool,
    widths: Vec<usize>,
}

impl Layout {
    pub fn new(inputs: &[String], lines: &[Line]) -> Layout {
        let has_conditions = lines.iter().any(|line| line.condition.is_some());
        let mut layout = Layout { inputs: inputs.to_vec(), has_conditions, widths: Vec::new() };
        let rows: Vec<Vec<String>> =
            lines.iter().map(|line| layout.cells(line)).chain([layout.columns()]).collect();
        let width =
            |at: usize| rows.iter().map(|row| row[at].chars().count()).filter(|it| *it <= MAX_WIDTH).max();
        layout.widths = (0..layout.columns().len()).map(|at| width(at).unwrap_or(0)).collect();
        layout
    }

    pub fn columns(&self) -> Vec<String> {
        let when = self.has_conditions.then(|| "when".into());
        self.inputs.iter().cloned().chain(when).chain(["result".into()]).collect()
    }

    /// A condition that the first rows did not need a column for goes after the inputs.
    pub fn cells(&self, line: &Line) -> Vec<String> {
        let when = match self.has_conditions {
            true => Some(line.condition.clone().unwrap_or_default()),
            false => line.condition.as_ref().map(|condition| format!("when {condition}")),
        };
        line.inputs.iter().cloned().chain(when).chain([line.result.clone()]).collect()
    }

    pub fn heading(&self) -> String {
        self.aligned(self.columns())
    }

    pub fn line(&self, line: &Line) -> String {
        self.aligned(self.cells(line))
    }

    fn aligned(&self, cells: Vec<String>) -> String {
        let widths = self.widths.iter().copied().chain([0]);
        let padded: Vec<String> =
            cells.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}")).collect();
        padded.join(" │ ").trim_end().into()
    }
}
