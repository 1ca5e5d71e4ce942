//! Lang-SQL files, and the verdicts of their tests on a definition.

use std::sync::Arc;

use model::Fault;
use query::{Answer, Document, Outcome, Script, Tables, Unanswered};
use syntax::{
    Parse,
    lsql::{self, Lsql},
};

use crate::{Db, File, language, with_budget};

/// A statement, or a few. It is parsed once for as long as it is in some file.
#[salsa::interned]
struct Part<'db> {
    #[returns(deref)]
    text: String,
}

#[salsa::tracked(no_eq)]
fn parsed<'db>(db: &'db dyn Db, part: Part<'db>) -> Parse<Lsql> {
    lsql::parse_part(part.text(db))
}

#[salsa::tracked(no_eq)]
pub fn script_tree(db: &dyn Db, file: File) -> Parse<Lsql> {
    Parse::joined(Lsql::Script, lsql::parts(file.text(db)).map(|text| parsed(db, Part::new(db, text))))
}

#[salsa::tracked(no_eq)]
pub fn document(db: &dyn Db, file: File) -> Document {
    query::resolve(file.id(db), script_tree(db, file))
}

/// The statements without their offsets.
#[salsa::tracked]
pub fn script(db: &dyn Db, file: File) -> Arc<Script> {
    document(db, file).script.clone()
}

#[derive(Debug, Default, PartialEq)]
pub struct Verdicts {
    /// One for each `TEST`, or none while a broken item of the definition could mislead them.
    pub tests: Vec<Answer>,
    /// About names that the definition does not have.
    pub warnings: Vec<Fault>,
}

#[salsa::tracked]
pub fn verdicts(db: &dyn Db, definition: File, queries: File) -> Verdicts {
    let (language, script) = (language(db, definition), script(db, queries));
    if language.incomplete {
        return Verdicts::default();
    }
    let mut tables = Tables::new(language);
    let mut run = tables.run(script);
    Verdicts {
        warnings: run.warnings(),
        tests: with_budget(db, query::BUDGET, |budget| run.verdicts(budget)),
    }
}

/// Where a test failed, or why a query was refused.
pub fn answer_faults(answer: &Answer) -> &[Fault] {
    match &answer.outcome {
        Outcome::Failed(failure) => &failure.faults,
        Outcome::Unanswered(Unanswered::Refused(fault)) => std::slice::from_ref(fault),
        _ => &[],
    }
}
