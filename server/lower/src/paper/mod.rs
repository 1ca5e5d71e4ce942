//! Lowers the items whose formulas are read with the language's own grammar: all of a paper-style
//! file, and the tests, functions and properties of a classic one.

mod behaviour;
mod echoes;
mod first_member;
mod free_names;
mod function;
mod implied;
mod input;
mod lines;
mod meaning;
mod pieces;
mod premises;
mod program;
mod qualify;
mod restated;
mod rewriting;
mod scope;
mod temporal;
mod test;
mod threading;

use std::sync::Arc;

use model::{Code, Fault, Formula, FormulaKind, Language, Rule, SourceMap, code};
use syntax::TextRange;
use syntax::lan::ast;

use crate::{Item, Sink, Use};
pub use input::{
    Question, Read, read_formula, read_ltl, read_of_sort, read_program, read_question, read_state_pattern,
    read_term,
};
pub use model::Input;
pub use program::extension;
use scope::OpenScope;
pub use scope::Scope;
pub(crate) use scope::declare;

const MALFORMED_ITEM: Code = code!(Error, "malformed-item");
const UNKNOWN_CATEGORY: Code = code!(Error, "unknown-category");

pub(crate) fn item(scope: &OpenScope, item: &ast::Item, sink: &mut Sink) -> Item {
    let lowered = match item {
        ast::Item::Rule(written) => rule(scope, written, sink).map(|rule| Item::Rule(Arc::new(rule))),
        ast::Item::Property(written) => property(scope, written, sink).map(|it| Item::Property(Arc::new(it))),
        ast::Item::Function(written) => {
            function::lower(scope, written, sink).map(|function| Item::Function(Arc::new(function)))
        }
        ast::Item::Test(written) => test::lower(scope, written, sink).map(|test| Item::Test(Arc::new(test))),
        ast::Item::Start { equation, annotations, given } => {
            program::start(scope, *equation, annotations, given, sink).map(|it| Item::Start(Arc::new(it)))
        }
        ast::Item::Equation(written) => {
            rewriting::equation(scope, *written, sink).map(|it| Item::Equation(Arc::new(it)))
        }
        ast::Item::Proposition(written) => {
            rewriting::proposition(scope, written, sink).map(|it| Item::Proposition(Arc::new(it)))
        }
        ast::Item::Output(equation) => {
            program::output(scope, *equation, sink).map(|it| Item::Output(Arc::new(it)))
        }
        ast::Item::Tabulate(subject) => sink
            .read(|map| input::tabulated(scope, *subject, map))
            .map(|subject| Item::Tabulation(Arc::new(model::Tabulation { id: sink.id, subject }))),
        ast::Item::Meaning { production, body } => meaning::lower(scope, *production, *body, sink),
        _ => Some(Item::Nothing),
    };
    lowered.unwrap_or(Item::Broken)
}

/// An imported language as the importing file sees it.
pub(crate) fn inherit(scope: &Scope, by: &Use, imported: &Language) -> Language {
    let mut language =
        by.alias.map_or_else(|| imported.clone(), |prefix| qualify::language(imported, prefix));
    if let Some(restated) = restated::Restated::between(&language.grammar, &scope.grammar) {
        restated.language(&mut language);
    }
    threading::thread(language, &scope.grammar)
}

fn rule(scope: &OpenScope, written: &ast::Rule, sink: &mut Sink) -> Option<Rule> {
    let (conclusion, premises) = if written.on_one_line {
        premises::on_one_line(scope, written.conclusion, sink).map(|(first, rest)| (first, Some(rest)))?
    } else {
        let (premises, context) = (premises::above_bar(scope, &written.premises, sink), scope.rule_context());
        (sink.read(|map| scope.parser.conclusion(written.conclusion, &context, map))?, premises)
    };
    if !matches!(conclusion.kind, FormulaKind::Judgment(..)) {
        let fault = Fault::new(MALFORMED_ITEM, written.conclusion.range, "a rule must conclude a judgment");
        sink.report(fault.help("to claim that this follows from the premises, write a `property`"));
        return None;
    }
    let mut rule = assemble(written, premises?, conclusion, sink);
    implied::in_rule(&scope.grammar, &mut rule);
    Some(rule)
}

fn property(scope: &OpenScope, written: &ast::Rule, sink: &mut Sink) -> Option<Rule> {
    let premises = premises::above_bar(scope, &written.premises, sink);
    let context = scope.rule_context();
    let conclusion = sink.read(|map| scope.parser.formula(written.conclusion, &context, map))?;
    let mut property = assemble(written, premises?, conclusion, sink);
    implied::in_property(&scope.grammar, &mut property);
    Some(property)
}

fn assemble(written: &ast::Rule, mut premises: Vec<Formula>, mut conclusion: Formula, sink: &Sink) -> Rule {
    first_member::identify(Vec::new(), premises.iter_mut().chain([&mut conclusion]).collect());
    Rule { id: sink.id, name: written.name.map(|name| name.text.into()), premises, conclusion }
}

/// The bytes `from..to` of a span, without the blanks at their ends.
fn part<'t>(whole: ast::Span<'t>, from: usize, to: usize) -> ast::Span<'t> {
    let text = whole.text[from..to].trim_start();
    let start = to - text.len();
    whole.part(start, start + text.trim_end().len())
}

impl Sink {
    /// Runs a reader, and reports its fault.
    fn read<T>(&mut self, read: impl FnOnce(&mut SourceMap) -> Result<T, Fault<TextRange>>) -> Option<T> {
        read(&mut self.map).map_err(|fault| self.report(fault)).ok()
    }
}
