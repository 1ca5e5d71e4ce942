//! Text from outside the definition: a formula or a term on the command line, or a program.

use model::{Cancelled, Fault, Formula, Given, Input, Language, Ltl, NEVER, SourceMap, Symbol, Term, role};
use notation::{Context, Mode, Span};
use syntax::{TextRange, TextSize};

use super::program::{read_state, state_pattern, step_inputs};
use super::{OpenScope, Scope, free_names, pieces, temporal, test};

const GIVEN: &str = "given";

/// What was read, with warnings about free names. Ranges are in the text that was given.
#[derive(Debug)]
pub struct Read<T> {
    pub value: T,
    pub warnings: Vec<Fault<TextRange>>,
}

/// Reads a formula as a test would: with unknowns, `def`s and calls.
pub fn read_formula(scope: &Scope, text: &str) -> Result<Read<Formula>, Fault<TextRange>> {
    let Read { value, warnings } = read_parts(scope, text, Span::whole(text), &[])?;
    Ok(Read { value: value.formula, warnings })
}

/// A formula, and the values of the `given` categories that it needs.
#[derive(Debug)]
pub struct Question {
    pub formula: Formula,
    pub given: Vec<Given>,
}

/// Reads a formula that `given CT = …` may follow.
pub fn read_question(scope: &Scope, text: &str) -> Result<Read<Question>, Fault<TextRange>> {
    let (mut formula, mut given) = (Span::whole(text), Vec::new());
    let starts: Vec<usize> = pieces::occurrences(text, GIVEN).map(|(at, _)| at).collect();
    for start in starts.into_iter().rev() {
        let rest = formula.part(start + GIVEN.len(), formula.text.len());
        let Some((root, _)) = rest.text.split_once('=') else { continue };
        let Some(category) = test::given_category(scope, root.trim()) else { continue };
        given.push((category, rest.part(root.len() + 1, rest.text.len())));
        formula = formula.part(0, start);
    }
    read_parts(scope, text, formula, &given)
}

fn read_parts(
    scope: &Scope,
    text: &str,
    formula: Span,
    given: &[(Symbol, Span)],
) -> Result<Read<Question>, Fault<TextRange>> {
    let (mut map, open) = (map_of(text), scope.open(NEVER));
    let formula = scope.parser.formula(formula, &open.test_context(), &mut map)?;
    let mut names = free_names::Finder::new(scope);
    names.formula(&formula);
    let mut value = Question { formula, given: Vec::new() };
    for &(category, written) in given {
        let (term, _) = scope.parser.term(Some(category), written, &open.test_context(), &mut map)?;
        names.term(&term);
        value.given.push(Given { category, value: term });
    }
    Ok(Read { warnings: names.finish(&map), value })
}

/// Reads a term of the sort, as a test would.
pub fn read_of_sort(scope: &Scope, sort: Option<Symbol>, text: &str) -> Result<Term, Fault<TextRange>> {
    Ok(scope.parser.term(sort, Span::whole(text), &scope.open(NEVER).test_context(), &mut map_of(text))?.0)
}

/// What follows `tabulate`: the name of a function, or a formula.
pub(super) fn tabulated(
    scope: &OpenScope,
    text: Span,
    map: &mut SourceMap,
) -> Result<model::Tabulated, Fault<TextRange>> {
    let word = text.text.split("//").next().unwrap_or_default().trim();
    if let Some((name, _)) = scope.arities().find(|(name, _)| *name == word) {
        return Ok(model::Tabulated::Function(name));
    }
    scope.parser.formula(text, &scope.test_context(), map).map(model::Tabulated::Formula).map_err(|fault| {
        let names: Vec<Symbol> = scope.arities().map(|(name, _)| name).collect();
        match model::closest(word, names.iter().map(|name| name.as_str())) {
            Some(meant) => fault.help(format!("did you mean the function `{meant}`?")),
            None => fault,
        }
    })
}

/// Reads a program, or else a whole state such as `e | μ`, as a test would.
pub fn read_term(scope: &Scope, language: &Language, text: &str) -> Result<Read<Input>, Fault<TextRange>> {
    let mut map = map_of(text);
    let value = program_or_state(&scope.open(NEVER), stated_sort(language), Span::whole(text), &mut map)?;
    let mut names = free_names::Finder::new(scope);
    value.terms().iter().for_each(|term| names.term(term));
    Ok(Read { warnings: names.finish(&map), value })
}

/// `stated` is the category that `start` names.
pub(super) fn program_or_state(
    scope: &OpenScope,
    stated: Option<Symbol>,
    text: Span,
    map: &mut SourceMap,
) -> Result<Input, Fault<TextRange>> {
    let context = scope.test_context();
    match scope.parser.term(program_sort(scope, stated), text, &context, map) {
        Ok((program, _)) => Ok(Input::Program(program)),
        Err(fault) => read_state(scope, text, &context, map)
            .map(Input::State)
            .map_err(|other| if other.at.start() > fault.at.start() { other } else { fault }),
    }
}

/// Reads a pattern of states as a test would.
pub fn read_state_pattern(scope: &Scope, text: &str) -> Result<(Vec<Term>, SourceMap), Fault<TextRange>> {
    let mut map = map_of(text);
    Ok((state_pattern(scope, Span::whole(text), &scope.open(NEVER).test_context(), &mut map)?, map))
}

/// Reads a formula of linear temporal logic over the language's propositions.
pub fn read_ltl(scope: &Scope, text: &str) -> Result<(Ltl, SourceMap), Fault<TextRange>> {
    let mut map = map_of(text);
    Ok((temporal::read(&scope.open(NEVER), Span::whole(text), &mut map)?, map))
}

/// Reads a program's file: the language's own syntax and comments, and nothing of ours.
pub fn read_program(
    scope: &Scope,
    language: &Language,
    text: &str,
    cancelled: Cancelled,
) -> Result<Term, Fault<TextRange>> {
    let (sort, context) =
        (program_sort(scope, stated_sort(language)), Context { cancelled, ..Context::new(Mode::Program) });
    let mut map = map_of(text);
    let (mut program, _) = scope.parser.term(sort, Span::whole(text), &context, &mut map)?;
    super::lines::number(&scope.grammar, &mut program, text, &map);
    Ok(program)
}

fn stated_sort(language: &Language) -> Option<Symbol> {
    let evaluated = || language.grammar.judgment(role::STEP)?.places[language.big_step_place()?].var.category;
    language.start.as_ref().map(|start| start.sort).or_else(evaluated)
}

fn program_sort(scope: &Scope, stated: Option<Symbol>) -> Option<Symbol> {
    let expressions = || scope.grammar.category(role::EXPRESSION).map(|category| category.name);
    let first = || step_inputs(scope).next()?.category;
    stated.or_else(|| scope.grammar.stepped_category()).or_else(first).or_else(expressions)
}

fn map_of(text: &str) -> SourceMap {
    SourceMap::new(TextRange::up_to(TextSize::of(text)))
}
