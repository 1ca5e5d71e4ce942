mod blame;
mod joins;
mod limits;
mod manual;
mod paper;
mod queries;
mod reading;

use std::fmt::Write;

use expect_test::Expect;
use model::{Budget, Fault, FileId};
use query::{Answer, Document, Outcome, Spelling, Table, Tables, Unanswered};

const PAIRS: &str = include_str!("../../../../test-data/query/pairs.lan");
const SCRIPT: FileId = FileId(99);

/// A script and its answers on one language.
struct Session<'t> {
    text: &'t str,
    document: Document,
    loaded: lower::Loaded,
    answers: Vec<Answer>,
    warnings: Vec<Fault>,
}

impl<'t> Session<'t> {
    fn new(language: &str, text: &'t str) -> Session<'t> {
        let (loaded, document) = (lower::load_text(language), query::read(SCRIPT, text));
        assert_eq!(loaded.faults, []);
        let mut tables = Tables::new(&loaded.language);
        let mut run = tables.run(&document.script);
        let (warnings, answers) = (run.warnings(), run.answers(&mut Budget::uncancellable(query::BUDGET)));
        Session { text, document, loaded, answers, warnings }
    }

    fn source(&self, origin: model::Origin) -> &str {
        self.document.range(origin).map_or_else(|| self.loaded.text(origin), |range| &self.text[range])
    }

    /// The diagnostics, and then a line for each answer.
    fn report(&self, spelling: Spelling) -> String {
        let mut report = String::new();
        for fault in &self.document.faults {
            report += &describe(fault, &self.text[fault.at]);
        }
        for fault in &self.warnings {
            report += &describe(fault, self.source(fault.at));
        }
        for answer in &self.answers {
            _ = match &answer.outcome {
                Outcome::Rows(table) => writeln!(report, "{}", compact(table, spelling)),
                Outcome::Passed(table) => writeln!(report, "passed with {}", table.total),
                Outcome::Failed(failure) => {
                    writeln!(report, "failed {}", compact(&failure.offending, spelling))
                }
                Outcome::Unanswered(Unanswered::Refused(fault)) => {
                    write!(report, "{}", describe(fault, self.source(fault.at)))
                }
                Outcome::Unanswered(why) => writeln!(report, "{why:?}"),
            };
        }
        report
    }
}

fn describe<At>(fault: &Fault<At>, marked: &str) -> String {
    let help = fault.help.as_ref().map(|help| format!(" ({help})")).unwrap_or_default();
    format!("{} at «{marked:.60}»: {}{help}\n", fault.code.name, fault.message)
}

fn compact(table: &Table, spelling: Spelling) -> String {
    let row = |row: &query::Row| {
        let cells = row
            .cells
            .iter()
            .map(|cell| if spelling == Spelling::Written { cell.shown() } else { &cell.text });
        cells.collect::<Vec<_>>().join(", ")
    };
    let rows: Vec<String> = table.rows.iter().map(row).collect();
    format!("{{{}}} {}", table.columns.join(", "), rows.join(" / ")).trim_end().to_owned()
}

fn check_on(language: &str, script: &str, expected: Expect) {
    expected.assert_eq(&Session::new(language, script).report(Spelling::Classic));
}

fn check(script: &str, expected: Expect) {
    check_on(PAIRS, script, expected);
}
