//! The searches that the editor runs on a table.

use std::sync::Arc;

use model::{Budget, FileId, Language, Module, Origin, Test};
use tabulate::{Choice, Line, Neighbourhood, Stuck, Suite, Summary, Table};

use super::source::Source;
use crate::{Job, Tools};

/// The work of a search that an edit starts. A table that is opened gets as much for each hundred rows.
const WORK: u64 = 300_000;
/// How many rows a code action looks at.
const TESTED_ROWS: u64 = 500;

fn with_table<T>(
    source: &Source,
    tools: &Tools,
    cancelled: &dyn Fn() -> bool,
    work: u64,
    run: impl FnOnce(&Table, &mut Budget) -> T,
) -> Result<(Arc<tabulate::Subject>, T), String> {
    let subject = source.subject()?;
    let found = run(&Table::new(&subject, &*tools.solver, cancelled), &mut Budget::new(work, cancelled));
    Ok((subject, found))
}

/// The first so many rows.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct Rows(pub Source, pub u32);

pub(super) struct Listing {
    pub title: String,
    pub columns: Vec<String>,
    pub lines: Vec<Line>,
    pub summary: Summary,
}

impl Job for Rows {
    type Output = Result<Listing, String>;

    fn run(&self, tools: &Tools, cancelled: &dyn Fn() -> bool) -> Self::Output {
        let mut lines = Vec::new();
        let work = (WORK * u64::from(self.1.div_ceil(100))).min(Table::WORK);
        let (subject, summary) = with_table(&self.0, tools, cancelled, work, |table, budget| {
            table.lines(self.1.into(), budget, &mut |line| {
                lines.push(line);
                true
            })
        })?;
        Ok(Listing { title: subject.title.clone(), columns: subject.columns(), lines, summary })
    }

    fn lasts(listing: &Self::Output) -> bool {
        !listing.as_ref().is_ok_and(|listing| listing.summary.unsure.is_some())
    }
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct StuckClass(pub Source);

impl Job for StuckClass {
    /// The function, the class, and where its run stops.
    type Output = Option<(String, String, Stuck)>;

    fn run(&self, tools: &Tools, cancelled: &dyn Fn() -> bool) -> Self::Output {
        let (subject, found) =
            with_table(&self.0, tools, cancelled, WORK, |table, budget| table.stuck(budget)).ok()?;
        found.map(|(line, stuck)| (subject.title.clone(), line.class(&subject.columns()), stuck))
    }
}

/// A test for each result or, if parts are given, tests that reach those.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct Tests(pub Source, pub Option<Vec<Origin>>);

impl Job for Tests {
    /// With the title of the table.
    type Output = Option<(String, Suite)>;

    fn run(&self, tools: &Tools, cancelled: &dyn Fn() -> bool) -> Self::Output {
        let choice = self.1.as_deref().map_or(Choice::EachResult, Choice::Reaching);
        let found = with_table(&self.0, tools, cancelled, WORK, |table, budget| {
            table.tests(choice, TESTED_ROWS, budget)
        });
        found.ok().map(|(subject, suite)| (subject.title.clone(), suite))
    }
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct Unreached(pub Module, pub FileId);

impl Job for Unreached {
    type Output = Vec<Origin>;

    fn run(&self, _: &Tools, cancelled: &dyn Fn() -> bool) -> Vec<Origin> {
        tabulate::unreached(&self.0, self.1, &mut Budget::new(10 * WORK, cancelled))
    }
}

/// The id is that of a `.fun` file.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct Around(pub Arc<Language>, pub Option<FileId>, pub Arc<Test>);

impl Job for Around {
    type Output = Option<Neighbourhood>;

    fn run(&self, _: &Tools, cancelled: &dyn Fn() -> bool) -> Self::Output {
        tabulate::neighbourhood(&self.0, self.1, &self.2, &mut Budget::new(WORK, cancelled))
    }
}
