//! Equations, which make no states, and propositions, which describe them.

use model::{Clause, Fault, Formula, Function, Prim, Proposition, SourceMap, Symbol, Term, TermKind, Type};
use syntax::lan::ast;

use super::program::{Reading, check_bound, state_pattern};
use super::{MALFORMED_ITEM, OpenScope, pieces};
use crate::Sink;

/// A proposition's name, and the sort of each of its parameters.
pub(super) type Heading = (Symbol, Vec<Option<Symbol>>);

pub(super) fn equation(scope: &OpenScope, written: ast::Span, sink: &mut Sink) -> Option<Function> {
    let context = scope.rule_context();
    let sides = |text: ast::Span, map: &mut SourceMap| {
        let missing = || Fault::new(MALFORMED_ITEM, text.range, "expected `equation LEFT = RIGHT`");
        let read = |(left, right), map: &mut SourceMap| {
            let (left, sort) = scope.parser.pattern(None, left, &context, map)?;
            // A value may be equal to a term that is none.
            let wanted = sort.map(|sort| scope.grammar.widest(sort));
            Ok((left, scope.parser.term(wanted, right, &context, map)?.0, sort))
        };
        pieces::first_reading(pieces::cuts(text, &["="]), read, map).unwrap_or_else(|| Err(missing()))
    };
    let ((left, body, sort), guard) = sink.read(|map| guarded(scope, written, sides, map))?;
    if !is_rewritable(&left) {
        let message = "the left of an equation must be a production, or a pattern of a bag, set or map";
        let fault = Fault::new(MALFORMED_ITEM, sink.id.at(left.node), message);
        sink.faults.push(fault.help("put it inside the production that holds it, or write a function"));
        return None;
    }
    check_bound(scope, &binding(std::slice::from_ref(&left), &guard), [&body], sink);
    let result = sort.map_or(Type::Unstated, Type::Named);
    let clause = Clause { node: sink.map.add(written.range), patterns: vec![left], guard, body };
    let parameters = vec![result.clone()];
    Some(Function { id: sink.id, name: "equation".into(), parameters, result, clauses: vec![clause] })
}

fn is_rewritable(left: &Term) -> bool {
    match &left.kind {
        TermKind::Cons(..) | TermKind::Prim(Prim::Update | Prim::Extend, _) => true,
        TermKind::Map(items) | TermKind::Set(items) | TermKind::Bag(items) => !items.is_empty(),
        TermKind::Prim(Prim::Sum | Prim::Union, parts) => parts.iter().any(is_rewritable),
        _ => false,
    }
}

/// The terms whose metavariables have values.
fn binding(patterns: &[Term], guard: &Option<Formula>) -> Vec<Term> {
    let mut terms = patterns.to_vec();
    guard.iter().for_each(|guard| guard.for_each_term(&mut |term| terms.push(term.clone())));
    terms
}

/// Reads `subject` or `subject when formula`. The language may have a `when` of its own.
fn guarded<'t, T>(
    scope: &OpenScope,
    written: ast::Span<'t>,
    subject: impl Fn(ast::Span<'t>, &mut SourceMap) -> Reading<T>,
    map: &mut SourceMap,
) -> Reading<(T, Option<Formula>)> {
    let read = |(text, guard): (_, Option<ast::Span>), map: &mut SourceMap| {
        let subject = subject(text, map)?;
        let guard = guard.map(|guard| scope.parser.formula(guard, &scope.rule_context(), map));
        Ok((subject, guard.transpose()?))
    };
    let cuts = pieces::cuts(written, &["when"]).into_iter().map(|(text, guard)| (text, Some(guard)));
    pieces::first_reading(cuts.chain([(written, None)]), read, map).expect("there is a last reading")
}

fn parameters(
    scope: &OpenScope,
    written: &ast::Proposition,
    map: &mut SourceMap,
) -> Reading<Vec<(Term, Option<Symbol>)>> {
    let texts = written.parameters.into_iter().flat_map(|all| pieces::split(all, ","));
    texts.map(|text| scope.parser.pattern(None, text, &scope.rule_context(), map)).collect()
}

/// A fault in it is reported by [`proposition`].
pub(super) fn heading(scope: &OpenScope, written: &ast::Proposition, map: &mut SourceMap) -> Option<Heading> {
    let sorts = parameters(scope, written, map).ok()?.into_iter().map(|(_, sort)| sort);
    Some((written.name.text.into(), sorts.collect()))
}

pub(super) fn proposition(
    scope: &OpenScope,
    written: &ast::Proposition,
    sink: &mut Sink,
) -> Option<Proposition> {
    let parameters = sink.read(|map| parameters(scope, written, map))?;
    let state = |text, map: &mut SourceMap| state_pattern(scope, text, &scope.rule_context(), map);
    let (state, guard) = sink.read(|map| guarded(scope, written.body, state, map))?;
    for annotation in written.annotations.iter().filter(|it| !matches!(it.name.text, "final" | "error")) {
        let message = "a proposition takes only the annotations `@final` and `@error`";
        sink.report(Fault::new(MALFORMED_ITEM, annotation.range, message));
    }
    let has = |name: &str| written.annotations.iter().any(|annotation| annotation.name.text == name);
    Some(Proposition {
        id: sink.id,
        name: written.name.text.into(),
        parameters: parameters.into_iter().map(|(term, _)| term).collect(),
        state,
        guard,
        is_final: has("final"),
        is_error: has("error"),
    })
}
