//! Parts of a definition that the rest never refers to.

use model::{Builtin, Code, Fault, Formula, FormulaKind, Relation, Symbol, Term, TermKind, role};
use rustc_hash::FxHashSet;

use super::progress::MISSING_CONTEXT;
use crate::shipped::NO_TYPING_RULE;
use crate::slips::sorts::{UNDECLARED, how_to_declare};
use crate::survey::{Survey, concludes, is_subtyping};

const UNUSED_SUBTYPING: Code = model::code!(Warning, "unused-subtyping");

pub(super) fn check(survey: &Survey) -> Vec<Fault> {
    let mut faults = strays(survey);
    faults.extend(subtyping(survey));
    faults.extend(contexts(survey));
    faults.extend(variables(survey));
    faults
}

/// The guards of the language's functions, and the formulas of its rules but for one judgment's.
fn formulas<'a>(survey: &Survey<'a>, except: Option<Symbol>) -> impl Iterator<Item = &'a Formula> {
    let rules =
        survey.language.rules.iter().filter(move |rule| except.is_none_or(|name| !concludes(rule, name)));
    let clauses = survey.language.functions.iter().flat_map(|function| &function.clauses);
    rules.flat_map(|rule| rule.formulas()).chain(clauses.filter_map(|clause| clause.guard.as_ref()))
}

/// Values and errors that are not expressions.
///
/// Without contexts the semantics may be big-step or a machine, whose rules build values of their
/// own, such as closures.
fn strays(survey: &Survey) -> Vec<Fault> {
    let signature = survey.signature;
    let Some(programs) = signature.programs.filter(|_| signature.is_classic()) else { return Vec::new() };
    let lines = signature.grammar.categories.iter().filter(|line| {
        signature.is_subset(line.name)
            && !signature.is_context(line.name)
            && !signature.included(programs).contains(&line.name)
    });
    let listed = lines.flat_map(|line| line.productions.iter().map(move |production| (line, production)));
    let named =
        listed.filter_map(|(line, production)| Some((line, production, production.term.as_cons()?.0)));
    let mut strays: Vec<_> =
        named.filter(|(.., name)| signature.declarations(*name).next().is_none()).collect();
    if !strays.is_empty() && !signature.has_frames() {
        let mut used = FxHashSet::default();
        for formula in formulas(survey, Some(role::TYPE_OF.into())) {
            formula.walk_terms(&mut |term| used.extend(term.as_cons().map(|(name, _)| name)));
        }
        strays.retain(|(.., name)| !used.is_empty() && !used.contains(name));
    }
    let report = |(line, production, name): (&model::Category, &model::Production, Symbol)| {
        let message = format!("`{}` lists `{name}`, but `{programs}` does not declare it", line.name);
        Fault::new(UNDECLARED, production.origin, message).help(how_to_declare(
            signature,
            &production.term,
            Some(programs),
        ))
    };
    strays.into_iter().map(report).collect()
}

fn subtyping(survey: &Survey) -> Option<Fault> {
    let subtype = Symbol::new(role::SUBTYPE);
    let first = survey.language.rules.iter().find(|rule| concludes(rule, subtype))?;
    let is_used =
        !survey.types_programs() || formulas(survey, Some(subtype)).any(|formula| formula.any(is_subtyping));
    let message = "no typing rule uses subtyping, so the subtyping rules have no effect";
    let help = "add a subsumption rule, or a subtyping premise to the rules that should accept a subtype";
    (!is_used).then(|| Fault::new(UNUSED_SUBTYPING, first.id.at(first.conclusion.node), message).help(help))
}

/// In declared notation the rule that steps inside a context is written, and so can be forgotten.
fn contexts(survey: &Survey) -> Option<Fault> {
    let signature = survey.signature;
    let line = signature.grammar.contexts().filter(|_| !signature.is_classic() && survey.steps_programs())?;
    let frame = line.productions.iter().find(|production| production.term.kind != TermKind::Hole)?;
    let mut is_used = false;
    let is_context = |term: &Term| signature.category(term) == Some(line.name);
    let mut visit = |term: &Term| is_used |= is_context(term);
    for formula in formulas(survey, None) {
        match signature.step(formula) {
            // A rule that only throws its context away, as an error's does, is no use of it.
            Some(step) => step.changes.iter().for_each(|change| change.after.walk(&mut visit)),
            None if matches!(formula.kind, FormulaKind::Relation(Relation::Unequal, ..)) => {}
            None => formula.walk_terms(&mut visit),
        }
    }
    let clauses = survey.language.functions.iter().flat_map(|function| &function.clauses);
    clauses
        .flat_map(|clause| clause.patterns.iter().chain([&clause.body]))
        .for_each(|pattern| pattern.walk(&mut visit));

    let context = signature.root(&line.name)?.name;
    let term = signature.root(&signature.programs?)?.name;
    let message = format!("no rule steps inside a `{}`, so these contexts evaluate nothing", line.name);
    let help = format!(
        "add a rule by which `{context}[{term}]` steps to `{context}[{term}']` if `{term}` steps to `{term}'`"
    );
    (!is_used).then(|| Fault::new(MISSING_CONTEXT, frame.origin, message).help(help))
}

/// So is the rule that types a variable, whose production is in no table.
fn variables(survey: &Survey) -> Option<Fault> {
    let signature = survey.signature;
    let programs = signature
        .programs
        .filter(|_| !signature.is_classic() && survey.types_programs() && !survey.types_anything)?;
    let is_typed = |names: Symbol| {
        survey.language.rules.iter().filter_map(|rule| rule.conclusion.as_judgment()).any(|(name, args)| {
            let places =
                signature.grammar.judgment(&name).and_then(|judgment| signature.typing_places(judgment));
            places.and_then(|(subject, _)| signature.category(args.get(subject)?)) == Some(names)
        })
    };
    let untyped = signature.grammar.productions(&programs).find(|production| {
        let line = signature.category(&production.term).and_then(|sort| signature.grammar.category(&sort));
        line.is_some_and(|line| line.builtin == Some(Builtin::Name) && !is_typed(line.name))
    })?;
    let message = format!(
        "the variable `{}` has no typing rule, so no program that uses one has a type",
        signature.show(&untyped.term)
    );
    Some(
        Fault::new(NO_TYPING_RULE, untyped.origin, message)
            .help("add a rule that looks its type up in the environment"),
    )
}
