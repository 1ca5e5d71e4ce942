//! Tests: what they claim, and the values that they give to `given` categories.

use model::{
    Claim, Fault, Formula, FormulaKind, Given, Mode, Symbol, Term, Test, closest, role, wording::did_you_mean,
};
use notation::Context;
use syntax::lan::ast;

use super::{MALFORMED_ITEM, OpenScope, Scope, UNKNOWN_CATEGORY, behaviour, free_names, program};
use crate::{DUPLICATE_NAME, Sink};

pub(super) fn lower(scope: &OpenScope, written: &ast::Test, sink: &mut Sink) -> Option<Test> {
    let context = scope.test_context();
    let formula = |text, sink: &mut Sink| sink.read(|map| scope.parser.formula(text, &context, map));
    let claim = match written.claim {
        ast::Claim::Holds(text) => sink.read(|map| behaviour::claim(scope, text, map)),
        ast::Claim::Only(text) => formula(text, sink).and_then(|all| only(scope, all, sink)),
        ast::Claim::Stuck(text) => {
            sink.read(|map| program::read_state(scope, text, &context, map)).map(Claim::Stuck)
        }
    };
    let given = given(scope, &written.given, &context, sink)?;
    let claim = claim?;

    let mut names = free_names::Finder::new(scope);
    match &claim {
        Claim::Holds(formula) => names.formula(formula),
        Claim::Only(formulas) => formulas.iter().for_each(|formula| names.formula(formula)),
        Claim::Stuck(state) => state.iter().for_each(|term| names.term(term)),
        Claim::Behaves(program, _) => program.terms().iter().for_each(|term| names.term(term)),
    }
    given.iter().for_each(|given| names.term(&given.value));
    for fault in names.finish(&sink.map) {
        sink.report(fault);
    }
    Some(Test { id: sink.id, name: written.name.text.into(), claim, given })
}

/// The alternatives of `only`, which must ask one question.
fn only(scope: &Scope, formula: Formula, sink: &mut Sink) -> Option<Claim> {
    let mut alternatives = Vec::new();
    flatten_alternatives(formula, &mut alternatives);
    let first = question(scope, alternatives.first()?);
    for alternative in &alternatives {
        let (message, help) = match question(scope, alternative) {
            None => (
                "`only` needs a judgment that has an output",
                "list each result, as in `only e ⟶ e1 or e ⟶ e2`; to say that there is none, use `not`",
            ),
            asked if asked != first => (
                "this differs from the first alternative in more than its outputs",
                "`only` lists all the results of one judgment, for the same inputs",
            ),
            Some(_) => continue,
        };
        sink.faults.push(Fault::new(MALFORMED_ITEM, sink.id.at(alternative.node), message).help(help));
        return None;
    }
    Some(Claim::Only(alternatives))
}

fn flatten_alternatives(formula: Formula, alternatives: &mut Vec<Formula>) {
    match formula.kind {
        FormulaKind::Or(parts) => parts.into_iter().for_each(|part| flatten_alternatives(part, alternatives)),
        _ => alternatives.push(formula),
    }
}

/// A judgment without its outputs: its name, whether it has a star, and its inputs.
fn question(scope: &Scope, formula: &Formula) -> Option<(Symbol, bool, Vec<Term>)> {
    let (FormulaKind::Judgment(name, terms) | FormulaKind::Steps(name, terms)) = &formula.kind else {
        return None;
    };
    let inputs: Vec<Term> = match scope.grammar.judgment(name) {
        Some(judgment) => {
            let places = judgment.places.iter().zip(terms);
            places.filter(|(place, _)| place.mode != Mode::Out).map(|(_, term)| term.unplaced()).collect()
        }
        // A classic file declares no modes. A judgment has a subject, and typing an environment too.
        None => terms.iter().take(if *name == role::TYPE_OF { 2 } else { 1 }).map(Term::unplaced).collect(),
    };
    (inputs.len() < terms.len()).then_some((*name, matches!(formula.kind, FormulaKind::Steps(..)), inputs))
}

/// The `given` category with this name or root.
pub(super) fn given_category(scope: &Scope, name: &str) -> Option<Symbol> {
    let mut categories = scope.grammar.categories.iter().filter(|category| category.given);
    Some(categories.find(|it| it.name == name || it.roots.contains(&name.into()))?.name)
}

pub(super) fn given(
    scope: &Scope,
    written: &[ast::Given],
    context: &Context,
    sink: &mut Sink,
) -> Option<Vec<Given>> {
    let categories = || scope.grammar.categories.iter().filter(|category| category.given);
    let mut all: Vec<Given> = Vec::new();
    for ast::Given { root, value } in written {
        let name = Symbol::new(root.text);
        let Some(category) = given_category(scope, &name) else {
            let roots = categories().flat_map(|category| &category.roots).map(|root| root.as_str());
            let help = match closest(&name, roots) {
                Some(meant) => did_you_mean(meant),
                None => format!("declare it first, as in `given {name} ::= map x T`"),
            };
            let message = format!("`{name}` is no `given` category");
            sink.report(Fault::new(UNKNOWN_CATEGORY, root.range, message).help(help));
            return None;
        };
        if all.iter().any(|earlier| earlier.category == category) {
            sink.report(Fault::new(DUPLICATE_NAME, root.range, format!("`{name}` is already given")));
            return None;
        }
        let (value, _) = sink.read(|map| scope.parser.term(Some(category), *value, context, map))?;
        all.push(Given { category, value });
    }
    Some(all)
}
