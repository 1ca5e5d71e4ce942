//! The findings of tier 1. They are computed by origin, and placed only at the end.

use std::sync::Arc;

use checks::Signature;
use lower::Target;
use model::{Code, Fault, Grammar, code};
use text_size::TextRange;

use crate::{
    Db, File, Kind, Span, answer_faults, attached_queries,
    definition::{assembled, declared, functional},
    document,
    imports::reached,
    items::{Item, items, lowered, meaning},
    language, place, queried_languages, scope, verdicts, with_budget,
};

const UNREADABLE_QUERIES: Code = code!(Error, "unreadable-queries");

/// All that is wrong with a file and with those that it uses. For a query file, that includes
/// the marks of its failed tests in the definitions that it is attached to.
#[salsa::tracked(returns(deref), no_eq)]
pub fn faults(db: &dyn Db, file: File) -> Vec<Fault<Span>> {
    let mut found = reading_faults(db, file).to_vec();
    if file.kind(db) == Kind::Lsql {
        for definition in queried_languages(db, file) {
            found.extend(test_faults(db, *definition, file));
        }
    }
    if !file.is_definition(db) {
        return found;
    }
    for used in sources(db, file).into_iter().filter(|used| used.is_definition(db)) {
        found.extend(placed(db, grammar_slips(db, used).iter().chain(rule_slips(db, used))));
    }
    found.extend(placed(db, language_findings(db, file)));
    for &queries in attached_queries(db, file) {
        if let Err(reason) = queries.contents(db) {
            let message = format!("the tests of `{}` cannot be read: {reason}", queries.name(db));
            found.push(Fault::new(UNREADABLE_QUERIES, (file, TextRange::default()), message));
        }
        found.extend_from_slice(reading_faults(db, queries));
        found.extend(test_faults(db, file, queries));
    }
    found
}

/// What keeps a file, or a definition that it uses, from being read in full.
#[salsa::tracked(returns(deref), no_eq)]
pub fn reading_faults(db: &dyn Db, file: File) -> Vec<Fault<Span>> {
    let mut found = Vec::new();
    for file in sources(db, file) {
        let in_text = match file.kind(db) {
            Kind::Lsql => &document(db, file).faults,
            Kind::Fun => &functional(db, file).faults,
            Kind::Lan | Kind::Other => {
                let faults = declared(db, file).faults.iter().chain(lowering_faults(db, file));
                found.extend(placed(db, faults.chain(&assembled(db, file).1)));
                continue;
            }
        };
        found.extend(in_text.iter().filter_map(|fault| fault.moved(|range| Some((file, *range)))));
    }
    found
}

/// The files that a model is made from.
pub fn sources(db: &dyn Db, file: File) -> Vec<File> {
    reached(db, file, |by| by.target() != Target::Queries)
}

fn placed<'a>(db: &dyn Db, faults: impl IntoIterator<Item = &'a Fault>) -> Vec<Fault<Span>> {
    faults.into_iter().filter_map(|fault| fault.moved(|origin| place(db, *origin))).collect()
}

fn test_faults(db: &dyn Db, definition: File, queries: File) -> Vec<Fault<Span>> {
    let verdicts = verdicts(db, definition, queries);
    placed(db, verdicts.tests.iter().flat_map(answer_faults).chain(&verdicts.warnings))
}

#[salsa::tracked(returns(deref))]
fn lowering_faults(db: &dyn Db, file: File) -> Vec<Fault> {
    items(db, file).iter().flat_map(|item| &lowered(db, *item).faults).cloned().collect()
}

/// The grammar, and whether part of it could not be read.
#[salsa::tracked]
fn grammar(db: &dyn Db, file: File) -> (Arc<Grammar>, bool) {
    let scope = scope(db, file);
    (scope.grammar.clone(), scope.incomplete)
}

/// The checks' index of the grammar.
#[salsa::tracked(no_eq)]
pub fn signature(db: &dyn Db, file: File) -> Signature {
    match grammar(db, file).clone() {
        (grammar, true) => Signature::partial(grammar),
        (grammar, false) => Signature::new(grammar),
    }
}

#[salsa::tracked(returns(deref))]
fn grammar_slips(db: &dyn Db, file: File) -> Vec<Fault> {
    checks::check_grammar(signature(db, file))
}

#[salsa::tracked(returns(deref))]
fn rule_slips(db: &dyn Db, file: File) -> Vec<Fault> {
    items(db, file).iter().flat_map(|item| slips(db, *item)).cloned().collect()
}

#[salsa::tracked(returns(deref))]
fn slips<'db>(db: &'db dyn Db, item: Item<'db>) -> Vec<Fault> {
    match meaning(db, item) {
        lower::Item::Rule(rule) => checks::check_rule(signature(db, db.file_by_id(rule.id.file)), rule),
        _ => Vec::new(),
    }
}

#[salsa::tracked(returns(deref))]
fn language_findings(db: &dyn Db, file: File) -> Vec<Fault> {
    let (signature, language) = (signature(db, file), language(db, file));
    with_budget(db, checks::BUDGET, |budget| checks::check_language(signature, language, budget))
}
