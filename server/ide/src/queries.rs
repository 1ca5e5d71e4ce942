//! Lang-SQL in the editor and on the command line: tables, verdicts and lenses.

use std::path::Path;

use db::{File, Kind};
use model::ItemId;
use model::wording::counted;
use query::{Answer, Outcome, Spelling, StatementKind, Subject, Table, Tables, Unanswered};
use text_size::TextSize;

use crate::{
    Analysis, Block, Command, Diagnostic, Hover, Lens, Location, Report, Row, Section, Verdict,
    features::Feature, names::word_at,
};

const HOVER_ROWS: usize = 15;
const HOVER_LANGUAGES: usize = 3;
const REPORT_ROWS: usize = 1000;

const UNATTACHED: &str = "No definition has these queries attached. Name this file in a `use` line of a .lan file, \
    or call it `queries.lsql` and keep it in the same folder.";

pub(crate) struct Queries;

impl Feature for Queries {
    fn hover(&self, analysis: &Analysis, file: File, offset: TextSize) -> Option<Hover> {
        let db = analysis.db();
        let document = (file.kind(db) == Kind::Lsql).then(|| db::document(db, file))?;
        let range = word_at(file.text(db), offset)?;
        let help = query::describe(&file.text(db)[range]);
        let mut blocks: Vec<_> = help.map(|help| Block::Text(help.into())).into_iter().collect();
        if let Some((_, subject)) = document.subject_at(offset) {
            let languages = db::queried_languages(db, file);
            for &language in languages.iter().take(HOVER_LANGUAGES) {
                let answer = answer(analysis, language, file, subject, HOVER_ROWS);
                blocks.push(Block::Heading(heading(analysis, language, &answer)));
                for (reason, table) in tables(&answer).into_iter().filter(|(_, table)| table.total > 0) {
                    blocks.extend(reason.map(|reason| Block::Text(reason.into())));
                    blocks.push(Block::Code(query::aligned(table, Spelling::Written)));
                }
            }
            match languages.len() {
                0 => blocks.push(Block::Text(UNATTACHED.into())),
                1..=HOVER_LANGUAGES => {}
                all => blocks
                    .push(Block::Text(format!("and {}", counted(all - HOVER_LANGUAGES, "more language")))),
            }
        }
        (!blocks.is_empty()).then_some(Hover { range, blocks })
    }

    fn definition(&self, analysis: &Analysis, file: File, offset: TextSize) -> Option<Location> {
        let document = (file.kind(analysis.db()) == Kind::Lsql).then(|| db::document(analysis.db(), file))?;
        Some(analysis.location((file, document.definition_at(offset)?)))
    }

    fn lenses(&self, analysis: &Analysis, file: File) -> Vec<Lens> {
        let db = analysis.db();
        if file.kind(db) != Kind::Lsql {
            return Vec::new();
        }
        let document = db::document(db, file);
        let lens = |(index, statement): (usize, &query::Statement)| {
            let (command, title) = match statement.kind {
                StatementKind::Test => {
                    (Command::RunTest, format!("Run test: {}", live_verdict(analysis, file, index)))
                }
                _ => (Command::RunQuery, "Run query".into()),
            };
            Some(Lens { range: document.range(statement.id.whole())?, title, command, item: statement.id })
        };
        document.script.statements().iter().enumerate().filter_map(lens).collect()
    }

    fn execute(&self, analysis: &Analysis, file: File, _: Command, item: ItemId) -> Option<Report> {
        let db = analysis.db();
        let statements = (file.kind(db) == Kind::Lsql).then(|| db::script(db, file).statements())?;
        let index = statements.iter().position(|statement| statement.id == item)?;
        let mut results: Vec<_> = (db::queried_languages(db, file).iter())
            .map(|&language| {
                let answer = answer(analysis, language, file, Subject::statement(index), REPORT_ROWS);
                let complete = !db::language(db, language).incomplete;
                (
                    if complete { verdict(&answer) } else { Verdict::Undecided },
                    sections(analysis, language, &answer),
                )
            })
            .collect();
        results.sort_by_key(|(verdict, _)| std::cmp::Reverse(*verdict));
        if results.is_empty() {
            results.push((
                Verdict::Undecided,
                vec![Section { text: Some(UNATTACHED.into()), ..Section::default() }],
            ));
        }
        Some(Report {
            title: statements[index].text.clone(),
            verdict: matches!(statements[index].kind, StatementKind::Test).then_some(results[0].0),
            sections: results.into_iter().flat_map(|(_, sections)| sections).collect(),
        })
    }
}

impl Analysis {
    /// Every result of a query file on a definition, with the findings that running it gave.
    pub fn answers(&self, queries: &Path, definition: &Path) -> (Vec<Answer>, Vec<Diagnostic>) {
        let db = self.db();
        let mut tables = Tables::new(db::language(db, self.file(definition)));
        let mut run = tables.run(db::script(db, self.file(queries)));
        let answers = db::with_budget(db, query::BUDGET, |budget| run.answers(budget));
        let warnings = run.warnings();
        let faults = warnings.iter().chain(answers.iter().flat_map(db::answer_faults));
        let found = self.unless_allowed(faults.filter_map(|fault| self.place(fault)));
        (answers, found)
    }
}

fn answer(analysis: &Analysis, language: File, queries: File, subject: Subject, rows: usize) -> Answer {
    let db = analysis.db();
    let mut tables = Tables::new(db::language(db, language));
    db::with_budget(db, query::BUDGET, |budget| {
        tables.run(db::script(db, queries)).answer(subject, rows, budget)
    })
}

/// The verdict of a test on all the languages that its file is attached to.
fn live_verdict(analysis: &Analysis, queries: File, statement: usize) -> String {
    let db = analysis.db();
    let answer = |language: &File| {
        let tests = &db::verdicts(db, *language, queries).tests;
        tests.binary_search_by_key(&statement, |answer| answer.statement).ok().map(|found| &tests[found])
    };
    let answers: Vec<_> = db::queried_languages(db, queries).iter().map(answer).collect();
    let verdicts: Vec<_> = answers.iter().map(|answer| answer.map_or(Verdict::Undecided, verdict)).collect();
    match (answers.as_slice(), verdicts.iter().max()) {
        (_, None) => "no language".into(),
        ([Some(answer)], _) => gist(answer),
        ([None], _) => "undecided (the definition has errors)".into(),
        (_, Some(worst)) => {
            let count = verdicts.iter().filter(|verdict| *verdict == worst).count();
            format!("{} ({count} of {} languages)", worst.word(), verdicts.len())
        }
    }
}

fn verdict(answer: &Answer) -> Verdict {
    match answer.outcome {
        Outcome::Rows(_) | Outcome::Passed(_) => Verdict::Passed,
        Outcome::Failed(_) => Verdict::Failed,
        Outcome::Unanswered(_) => Verdict::Undecided,
    }
}

fn gist(answer: &Answer) -> String {
    match &answer.outcome {
        Outcome::Rows(table) => counted(table.total, "row"),
        Outcome::Passed(_) => "passed".into(),
        Outcome::Failed(failure) if failure.offending.total == 0 => "failed".into(),
        Outcome::Failed(failure) => format!("failed ({})", counted(failure.offending.total, "row")),
        Outcome::Unanswered(Unanswered::Refused(fault)) => format!("undecided ({})", fault.message),
        Outcome::Unanswered(_) => "undecided (the query has errors)".into(),
    }
}

/// The tables to show, each with the reason that it makes a test fail.
fn tables(answer: &Answer) -> Vec<(Option<&str>, &Table)> {
    match &answer.outcome {
        Outcome::Rows(table) => vec![(None, table)],
        Outcome::Failed(failure) => {
            failure.evidence.iter().map(|it| (Some(&*it.reason), &it.table)).collect()
        }
        Outcome::Passed(_) | Outcome::Unanswered(_) => Vec::new(),
    }
}

fn sections(analysis: &Analysis, language: File, answer: &Answer) -> Vec<Section> {
    let row = |row: &query::Row| Row {
        cells: row.cells.iter().map(|cell| cell.shown().to_owned()).collect(),
        location: row.source.and_then(|origin| analysis.locate(origin)),
    };
    let section = |(reason, table): (Option<&str>, &Table)| Section {
        figures: Vec::new(),
        heading: None,
        text: reason.map(Into::into),
        columns: table.columns.clone(),
        rows: table.rows.iter().map(row).collect(),
        total: table.total,
    };
    let mut sections: Vec<_> = tables(answer).into_iter().map(section).collect();
    if sections.is_empty() {
        sections.push(Section::default());
    }
    sections[0].heading = Some(heading(analysis, language, answer));
    sections
}

fn heading(analysis: &Analysis, language: File, answer: &Answer) -> String {
    let incomplete = db::language(analysis.db(), language).incomplete;
    let caveat = if incomplete { ", without the items that have errors" } else { "" };
    format!("{}: {}{caveat}", language.name(analysis.db()), gist(answer))
}
