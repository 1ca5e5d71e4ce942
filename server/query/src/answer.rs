//! What running a statement gives, as plain data.

use model::{Fault, Origin};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Answer {
    /// An index into the script's statements.
    pub statement: usize,
    pub number: Option<usize>,
    pub outcome: Outcome,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Outcome {
    Rows(Table),
    /// With the test's first query, or with no rows for `NOT`, `AND` and `OR`.
    Passed(Table),
    Failed(Failure),
    Unanswered(Unanswered),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Unanswered {
    /// The statement, or a definition that it uses, has an error. Reading the script reported it.
    Invalid,
    /// It needs too much memory or work.
    Refused(Box<Fault>),
    Cancelled,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Failure {
    /// The result of the test. `NOT`, `AND` and `OR` have no rows here.
    pub offending: Table,
    /// Each part of the test that made it fail.
    pub evidence: Vec<Evidence>,
    /// On the productions and rules at fault, each with a link to the test.
    pub faults: Vec<Fault>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Evidence {
    pub reason: String,
    pub table: Table,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Table {
    pub columns: Vec<String>,
    pub rows: Vec<Row>,
    /// The number of rows, with those that were not asked for.
    pub total: usize,
}

impl Table {
    pub fn column(&self, name: &str) -> Option<usize> {
        self.columns.iter().position(|column| column == name)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Row {
    pub cells: Vec<Cell>,
    /// The formula, production or grammar line that the row is most about.
    pub source: Option<Origin>,
    /// The others that it was made from.
    pub related: Vec<Origin>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Cell {
    /// In the classic shape.
    pub text: String,
    /// In the language's own notation, where that differs.
    pub written: Option<String>,
    pub origin: Option<Origin>,
}

impl Cell {
    /// The cell as its author would write it.
    pub fn shown(&self) -> &str {
        self.written.as_deref().unwrap_or(&self.text)
    }
}
