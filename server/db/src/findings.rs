//! The findings of tier 1. They are computed by origin, and placed only at the end.

use std::sync::Arc;

use checks::Signature;
use lower::Target;
use model::{Code, Fault, Grammar, Severity, code};
use text_size::TextRange;

use crate::{
    Db, File, Kind, Span, answer_faults, attached_queries,
    definition::{assembled, declared},
    document, functional,
    imports::reached,
    items::{Item, bodies, lowered, meaning},
    language, ott, place, queried_languages, runnable, scope, use_of, verdicts, with_budget,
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
    if !file.is_language(db) {
        return found;
    }
    found.extend(item_slips(db, file));
    for group in groups(db, file) {
        found.extend(placed(db, ott_findings(db, group)));
    }
    if file.is_definition(db) {
        found.extend(placed(db, language_findings(db, file).iter().filter(|it| is_ours(db, it))));
        found.extend(unrunnable(db, file));
    }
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

/// What the checks find in single productions and rules, of a file and of the definitions that it uses.
pub fn item_slips(db: &dyn Db, file: File) -> Vec<Fault<Span>> {
    let used = sources(db, file).into_iter().filter(|used| used.is_definition(db));
    let slips = used.flat_map(|used| grammar_slips(db, used).iter().chain(rule_slips(db, used)));
    placed(db, slips.filter(|it| is_ours(db, it)))
}

/// An Ott definition is checked as it is written, and not with what is inferred to run it.
fn is_ours(db: &dyn Db, fault: &Fault) -> bool {
    db.file_by_id(fault.at.item.file).kind(db) != Kind::Ott
}

/// What keeps a file, or a definition that it uses, from being read in full.
#[salsa::tracked(returns(deref), no_eq)]
pub fn reading_faults(db: &dyn Db, file: File) -> Vec<Fault<Span>> {
    let mut found = Vec::new();
    for group in groups(db, file) {
        found.extend(placed(db, ott::reading_faults(db, group)));
    }
    for source in sources(db, file).into_iter().filter(|source| *source != file) {
        if let (Kind::Ott, Err(reason)) = (file.kind(db), source.contents(db)) {
            let message =
                format!("`{}` is listed with this file, and cannot be read: {reason}", source.name(db));
            found.push(Fault::new(lower::BAD_IMPORT, (file, TextRange::default()), message));
        }
    }
    for file in sources(db, file) {
        let in_text = match file.kind(db) {
            Kind::Ott => continue,
            Kind::Lsql => &document(db, file).faults[..],
            Kind::Fun => functional::faults(db, file),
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
    match file.kind(db) {
        Kind::Ott => ott::home(db, file).reading(db).files.clone(),
        _ => reached(db, file, |by| by.target() != Target::Queries),
    }
}

/// Whether the file answers for the item: it holds it, or is part of its Ott definition, or runs that.
pub fn is_own(db: &dyn Db, file: File, item: model::ItemId) -> bool {
    let holder = db.file_by_id(item.file);
    let group = if file.kind(db) == Kind::Ott { Some(ott::home(db, file)) } else { ott::used(db, file) };
    holder == file || group.is_some_and(|group| group.reading(db).files.contains(&holder))
}

/// The Ott definitions that a model is made from.
fn groups(db: &dyn Db, file: File) -> Vec<ott::Group<'_>> {
    match file.kind(db) {
        Kind::Ott => vec![ott::home(db, file)],
        _ => sources(db, file).into_iter().filter_map(|source| ott::used(db, source)).collect(),
    }
}

/// The parts of Ott definitions that rules need and that have no meaning. A `.lan` file is told at its `use`.
pub fn unrunnable(db: &dyn Db, file: File) -> Vec<Fault<Span>> {
    let of_group = |group| lower::meaning::faults(ott::definition(db, group), runnable(db, file));
    let faults: Vec<Fault> = groups(db, file).into_iter().flat_map(of_group).collect();
    let at_use = |fault: Fault| match use_of(db, file, db.file_by_id(fault.at.item.file)) {
        Some(at) => Fault { at, ..fault.clone() }.related(fault.at, "it is written here"),
        None => fault,
    };
    placed(db, &faults.into_iter().map(at_use).collect::<Vec<_>>())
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
    bodies(db, file).iter().flat_map(|item| &lowered(db, *item).faults).cloned().collect()
}

/// The grammar, and whether part of it could not be read.
#[salsa::tracked]
fn grammar(db: &dyn Db, file: File) -> (Arc<Grammar>, bool) {
    let scope = scope(db, file);
    (scope.grammar.clone(), scope.incomplete)
}

/// The checks' index of the grammar.
pub fn signature(db: &dyn Db, file: File) -> &Signature {
    match file.kind(db) {
        Kind::Ott => ott_signature(db, ott::home(db, file)),
        _ => own_signature(db, file),
    }
}

fn signature_of(grammar: &Arc<Grammar>, incomplete: bool) -> Signature {
    if incomplete { Signature::partial(grammar.clone()) } else { Signature::new(grammar.clone()) }
}

#[salsa::tracked(no_eq)]
fn own_signature(db: &dyn Db, file: File) -> Signature {
    let (grammar, incomplete) = grammar(db, file);
    signature_of(grammar, *incomplete)
}

#[salsa::tracked(no_eq)]
fn ott_signature<'db>(db: &'db dyn Db, group: ott::Group<'db>) -> Signature {
    let definition = ott::definition(db, group);
    signature_of(&definition.grammar, definition.incomplete)
}

/// None is an error, since Ott accepts what they find.
#[salsa::tracked(returns(deref))]
fn ott_findings<'db>(db: &'db dyn Db, group: ott::Group<'db>) -> Vec<Fault> {
    let (signature, language) = (ott_signature(db, group), ott::language(db, group));
    let mut found =
        with_budget(db, checks::BUDGET, |budget| checks::check_language(signature, language, budget));
    found.extend(ott::items(db, group).flat_map(|item| ott_slips(db, item)).cloned());
    found.extend_from_slice(ott_grammar_slips(db, group));
    found.iter_mut().for_each(|fault| fault.code.severity = fault.code.severity.max(Severity::Warning));
    found
}

#[salsa::tracked(returns(deref))]
fn ott_grammar_slips<'db>(db: &'db dyn Db, group: ott::Group<'db>) -> Vec<Fault> {
    checks::check_grammar(ott_signature(db, group))
}

#[salsa::tracked(returns(deref))]
fn ott_slips<'db>(db: &'db dyn Db, item: ott::Item<'db>) -> Vec<Fault> {
    match ott::meaning(db, item) {
        lower::Item::Rule(rule) => checks::check_rule(ott_signature(db, item.group(db)), rule),
        _ => Vec::new(),
    }
}

#[salsa::tracked(returns(deref))]
fn grammar_slips(db: &dyn Db, file: File) -> Vec<Fault> {
    checks::check_grammar(signature(db, file))
}

#[salsa::tracked(returns(deref))]
fn rule_slips(db: &dyn Db, file: File) -> Vec<Fault> {
    bodies(db, file).iter().flat_map(|item| slips(db, *item)).cloned().collect()
}

#[salsa::tracked(returns(deref))]
fn slips<'db>(db: &'db dyn Db, item: Item<'db>) -> Vec<Fault> {
    match meaning(db, item) {
        lower::Item::Rule(rule) => {
            let signature = signature(db, db.file_by_id(rule.id.file));
            checks::check_rule_with(signature, rule, || flow_slips(db, item).to_vec())
        }
        _ => Vec::new(),
    }
}

#[salsa::tracked]
fn flows(db: &dyn Db, file: File) -> checks::Flows {
    checks::Flows::new(signature(db, file))
}

/// The costly part of [`slips`], which a new production seldom changes.
#[salsa::tracked(returns(deref))]
fn flow_slips<'db>(db: &'db dyn Db, item: Item<'db>) -> Vec<Fault> {
    match meaning(db, item) {
        lower::Item::Rule(rule) => flows(db, db.file_by_id(rule.id.file)).check(rule),
        _ => Vec::new(),
    }
}

#[salsa::tracked(returns(deref))]
fn language_findings(db: &dyn Db, file: File) -> Vec<Fault> {
    let (signature, language) = (signature(db, file), language(db, file));
    with_budget(db, checks::BUDGET, |budget| checks::check_language(signature, language, budget))
}
