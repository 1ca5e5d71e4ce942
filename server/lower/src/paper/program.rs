//! `start` and `output`: how a program becomes a state, and a final state a result.

use model::{Clause, Fault, FileId, Function, SourceMap, Start, Symbol, Term, TermKind, Type, Var, role};
use notation::{Context, Mode};
use syntax::TextRange;
use syntax::lan::{ItemKind, ast};

use super::{MALFORMED_ITEM, OpenScope, Scope, pieces, test, threading};
use crate::Sink;

pub(super) type Reading<T> = Result<T, Fault<TextRange>>;

pub(super) fn start(
    scope: &OpenScope,
    written: ast::Span,
    annotations: &[ast::Annotation],
    given: &[ast::Given],
    sink: &mut Sink,
) -> Option<Start> {
    let context = scope.rule_context();
    let program = |text, map: &mut SourceMap| scope.parser.pattern(None, text, &context, map);
    let state = |text, map: &mut SourceMap| read_state(scope, text, &context, map);
    let ((program, sort), state) =
        sink.read(|map| equation(written, "start PROGRAM = STATE", program, state, map))?;
    let Some(sort) = sort else {
        let fault = Fault::new(
            MALFORMED_ITEM,
            sink.id.at(program.node),
            "this does not tell the category of programs",
        );
        sink.faults.push(fault.help("write a metavariable of that category"));
        return None;
    };
    let given = test::given(scope, given, &context, sink)?;
    let results = state.iter().chain(given.iter().map(|given| &given.value));
    check_bound(scope, std::slice::from_ref(&program), results, sink);
    let extension = last_extension(annotations, sink);
    Some(Start { id: sink.id, sort, program, state, given, extension })
}

/// The extension that a definition's own `start` gives to programs. It needs no grammar.
pub fn extension(text: &str) -> Option<Symbol> {
    let outline = text.contains("@file").then(|| crate::outline(FileId(0), text))?;
    let source = outline.entries.iter().rfind(|it| it.kind == ItemKind::Start)?.source(outline.style, text);
    let (tree, mut sink) = source.open(source.parse());
    let ast::Item::Start { annotations, .. } = source.read(&tree)? else { return None };
    last_extension(&annotations, &mut sink)
}

fn last_extension(annotations: &[ast::Annotation], sink: &mut Sink) -> Option<Symbol> {
    annotations.iter().filter_map(|annotation| named_extension(annotation, sink)).last()
}

fn named_extension(annotation: &ast::Annotation, sink: &mut Sink) -> Option<Symbol> {
    let quoted = annotation.arguments.filter(|_| annotation.name.text == "file");
    let extension = quoted.and_then(|it| it.text.trim().strip_prefix('"')?.strip_suffix('"'));
    if extension.is_none() {
        let fault = Fault::new(MALFORMED_ITEM, annotation.range, "`start` takes only the annotation `@file`");
        sink.report(fault.help("name the extension of programs, as in `@file(\"thr\")`"));
    }
    extension.map(|extension| extension.trim_start_matches('.').into())
}

pub(super) fn output(scope: &OpenScope, written: ast::Span, sink: &mut Sink) -> Option<Function> {
    let context = scope.rule_context();
    let state = |text, map: &mut SourceMap| state_pattern(scope, text, &context, map);
    let result = |text, map: &mut SourceMap| scope.parser.term(None, text, &context, map);
    let (patterns, (body, _)) =
        sink.read(|map| equation(written, "output STATE = RESULT", state, result, map))?;
    check_bound(scope, &patterns, [&body], sink);
    let parameters = vec![Type::Unstated; patterns.len()];
    let clause = Clause { node: sink.map.add(written.range), patterns, guard: None, body };
    Some(Function {
        id: sink.id,
        name: "output".into(),
        parameters,
        result: Type::Unstated,
        clauses: vec![clause],
    })
}

/// The inputs of `step`. Those that are left out after the first start empty.
pub(super) fn read_state(
    scope: &Scope,
    text: ast::Span,
    context: &Context,
    map: &mut SourceMap,
) -> Reading<Vec<Term>> {
    let mut state = scope.parser.state(text, context, map)?;
    let missing = step_inputs(scope).skip(state.len());
    state.extend(missing.map(|place| threading::initial(&scope.grammar, place)));
    Ok(state)
}

/// The inputs of `step`. Those that are left out after the first may be anything.
pub(super) fn state_pattern(
    scope: &Scope,
    text: ast::Span,
    context: &Context,
    map: &mut SourceMap,
) -> Reading<Vec<Term>> {
    let mut patterns = scope.parser.state(text, context, map)?;
    patterns.resize(patterns.len().max(step_inputs(scope).count()), TermKind::Wildcard.into());
    Ok(patterns)
}

/// The category that a `start` reads programs in. A fault in it is reported by [`start`].
pub(super) fn start_sort(scope: &Scope, written: ast::Span, map: &mut SourceMap) -> Option<Symbol> {
    let program =
        |(text, _), map: &mut SourceMap| scope.parser.pattern(None, text, &Context::new(Mode::Rule), map);
    pieces::first_reading(pieces::cuts(written, &["="]), program, map)?.ok()?.1
}

pub(super) fn step_inputs(scope: &Scope) -> impl Iterator<Item = Var> {
    let places = scope.grammar.judgment(role::STEP).into_iter().flat_map(|step| &step.places);
    places.filter(|place| place.mode != model::Mode::Out).map(|place| place.var)
}

/// Reads `left = right`. Either side may hold an `=` of its own, so each is tried as the middle.
fn equation<'t, L, R>(
    written: ast::Span<'t>,
    shape: &str,
    left: impl Fn(ast::Span<'t>, &mut SourceMap) -> Reading<L>,
    right: impl Fn(ast::Span<'t>, &mut SourceMap) -> Reading<R>,
    map: &mut SourceMap,
) -> Reading<(L, R)> {
    let sides = |(before, after), map: &mut SourceMap| Ok((left(before, map)?, right(after, map)?));
    pieces::first_reading(pieces::cuts(written, &["="]), sides, map)
        .unwrap_or_else(|| Err(Fault::new(MALFORMED_ITEM, written.range, format!("expected `{shape}`"))))
}

/// Reports the first metavariable of the results that the patterns lack.
pub(super) fn check_bound<'a>(
    scope: &Scope,
    patterns: &[Term],
    results: impl IntoIterator<Item = &'a Term>,
    sink: &mut Sink,
) {
    let is_supplied = |var: &Var| {
        let category = var.category.and_then(|sort| scope.grammar.category(&sort));
        category.is_none_or(|category| category.given)
    };
    let mut bound = Vec::new();
    patterns.iter().for_each(|pattern| pattern.walk(&mut |term| bound.extend(term.metavariable())));
    let mut unbound = None;
    for result in results {
        result.walk(&mut |term| {
            let var = term.metavariable().filter(|var| !bound.contains(var) && !is_supplied(var));
            unbound = unbound.or(var.map(|var| (var.name, term.node)));
        });
    }
    if let Some((name, node)) = unbound {
        let message = format!("`{name}` does not occur on the left of the `=`");
        sink.faults.push(Fault::new(MALFORMED_ITEM, sink.id.at(node), message));
    }
}
