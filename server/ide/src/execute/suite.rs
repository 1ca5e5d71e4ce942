//! The tests and properties of a file, as an editor's list of tests has them.

use std::path::Path;

use db::{File, Kind};
use model::Origin;

use super::{
    Hunt, Page, Runner,
    examples::{blame_section, heading},
};
use crate::{Analysis, Command, Location, Report, Section};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Case {
    /// No other case of the file has it.
    pub id: String,
    pub name: String,
    pub at: Location,
    subject: Subject,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Subject {
    Item(model::ItemId),
    Property(model::Symbol),
}

impl Case {
    pub fn is_property(&self) -> bool {
        matches!(self.subject, Subject::Property(_))
    }
}

impl Analysis {
    /// The file's own tests, and all the properties that it must have. It runs none.
    pub fn cases(&self, path: &Path) -> Vec<Case> {
        let (db, file) = (self.db(), self.file(path));
        let case = |name: String, at, item: model::ItemId| Case {
            id: format!("{:x}-{}", item.key, item.occurrence),
            name,
            at,
            subject: Subject::Item(item),
        };
        if file.kind(db) == Kind::Lsql {
            let tests = db::script(db, file)
                .statements()
                .iter()
                .filter(|it| matches!(it.kind, query::StatementKind::Test));
            let name = |text: &str| model::wording::shortened(text).to_string();
            return tests
                .filter_map(|it| Some(case(name(&it.text), self.locate(it.id.whole())?, it.id)))
                .collect();
        }
        let own = db::language(db, file).tests.iter().filter(|test| test.id.file == file.id(db));
        let tests =
            own.filter_map(|test| Some(case(test.name.to_string(), heading(self, test.id)?, test.id)));
        tests.chain(self.property_cases(file)).collect()
    }

    fn property_cases(&self, file: File) -> Vec<Case> {
        let Some(language) = super::properties::searched(self.db(), file) else { return Vec::new() };
        let case = |property: &refute::Property| Case {
            id: format!("property-{}", property.name),
            name: property.name.to_string(),
            at: super::properties::home(self, file, property.id),
            subject: Subject::Property(property.name),
        };
        refute::Subject::new(language).properties().iter().map(case).collect()
    }

    /// `effort` is that of a property's search, in multiples of the one after each edit.
    pub fn run_case(&self, path: &Path, case: &Case, effort: f64) -> Option<Report> {
        let name = match case.subject {
            Subject::Item(item) => return self.execute(Command::RunTest, item),
            Subject::Property(name) => name,
        };
        let hunter = Runner::new(self, path, Page::PANEL).hunter();
        let property = hunter.properties().iter().find(|it| it.name == name)?;
        let (finding, outcome) = hunter.search(property, self.hunt(effort, &self.stopper()));
        self.db().unwind_if_revision_cancelled();
        let verdict = finding.verdict;
        let heading = finding.reason.or_else(|| Some(outcome.extent()));
        let text = Some(finding.drawing).filter(|it| !it.is_empty());
        let mut sections = vec![Section { heading, text, figures: finding.figures, ..Section::default() }];
        sections.extend(blame_section(self, finding.blame));
        Some(Report { title: format!("property {name}"), verdict: Some(verdict), sections })
    }

    /// Each rule of a definition, inherited ones too, and whether one of these cases uses it.
    pub fn coverage(&self, path: &Path, cases: &[Case], effort: f64) -> Vec<(Origin, bool)> {
        let hunter = Runner::new(self, path, Page::HOVER).hunter();
        let is_chosen = |property: &&refute::Property| {
            cases.iter().any(|it| it.subject == Subject::Property(property.name))
        };
        let search = |property| hunter.search(property, self.hunt(effort, &self.stopper())).1;
        let outcomes: Vec<_> = hunter.properties().iter().filter(is_chosen).map(search).collect();
        let is_run =
            |name: model::Symbol| cases.iter().any(|it| !it.is_property() && name == it.name.as_str());
        let unused = hunter.unused(
            &outcomes.iter().collect::<Vec<_>>(),
            &is_run,
            super::Limit::WorkUnless(&self.stopper()),
        );
        self.db().unwind_if_revision_cancelled();
        let unused: rustc_hash::FxHashSet<_> = unused.iter().map(|it| it.at.item).collect();
        let rules = &db::language(self.db(), self.file(path)).rules;
        rules.iter().map(|rule| (rule.id.whole(), !unused.contains(&rule.id))).collect()
    }

    fn hunt<'a>(&self, effort: f64, cancelled: &'a (dyn Fn() -> bool + Sync)) -> Hunt<'a> {
        Hunt { seed: 0, effort, threads: 1, cancelled }
    }

    /// A search wants a test that threads can share. This one is asked only on the snapshot's own thread.
    fn stopper(&self) -> impl Fn() -> bool + Sync {
        let (snapshot, token) = (std::sync::Mutex::new(self.clone()), self.cancellation_token());
        move || token.is_cancelled() || snapshot.lock().is_ok_and(|it| it.interrupted())
    }
}
