//! Text from outside the definition: a formula or a term on the command line, or a program.

use model::{Fault, Formula, Language, SourceMap, Symbol, Term, role};
use notation::{Context, Mode, Span};
use syntax::{TextRange, TextSize};

use super::program::{read_state, step_inputs};
use super::{Scope, free_names};

/// What was read, with warnings about free names. Ranges are in the text that was given.
#[derive(Debug)]
pub struct Read<T> {
    pub value: T,
    pub warnings: Vec<Fault<TextRange>>,
}

/// What there is to run.
#[derive(Debug, PartialEq, Eq)]
pub enum Input {
    /// The language's `start` makes a state of it.
    Program(Term),
    /// One term for each input of `step`.
    State(Vec<Term>),
}

/// Reads a formula as a test would: with unknowns, `def`s and calls.
pub fn read_formula(scope: &Scope, text: &str) -> Result<Read<Formula>, Fault<TextRange>> {
    let mut map = map_of(text);
    let value = scope.parser.formula(Span::whole(text), &scope.test_context(), &mut map)?;
    let mut names = free_names::Finder::new(scope);
    names.formula(&value);
    Ok(Read { warnings: names.finish(&map), value })
}

/// Reads a program, or else a whole state such as `e | μ`, as a test would.
pub fn read_term(scope: &Scope, language: &Language, text: &str) -> Result<Read<Input>, Fault<TextRange>> {
    let (mut map, context) = (map_of(text), scope.test_context());
    let value = match scope.parser.term(program_sort(scope, language), Span::whole(text), &context, &mut map)
    {
        Ok((program, _)) => Input::Program(program),
        Err(fault) => match read_state(scope, Span::whole(text), &context, &mut map) {
            Ok(state) => Input::State(state),
            Err(other) => return Err(if other.at.start() > fault.at.start() { other } else { fault }),
        },
    };
    let mut names = free_names::Finder::new(scope);
    match &value {
        Input::Program(program) => names.term(program),
        Input::State(state) => state.iter().for_each(|term| names.term(term)),
    }
    Ok(Read { warnings: names.finish(&map), value })
}

/// Reads a program's file: the language's own syntax and comments, and nothing of ours.
pub fn read_program(scope: &Scope, language: &Language, text: &str) -> Result<Term, Fault<TextRange>> {
    let (sort, context) = (program_sort(scope, language), Context::new(Mode::Program));
    Ok(scope.parser.term(sort, Span::whole(text), &context, &mut map_of(text))?.0)
}

fn program_sort(scope: &Scope, language: &Language) -> Option<Symbol> {
    let stated = language.start.as_ref().map(|start| start.sort);
    let expressions = || scope.grammar.category(role::EXPRESSION).map(|category| category.name);
    stated.or_else(|| step_inputs(scope).next()?.category).or_else(expressions)
}

fn map_of(text: &str) -> SourceMap {
    SourceMap::new(TextRange::up_to(TextSize::of(text)))
}
