//! Lowers the items whose formulas are read with the language's own grammar: all of a paper-style
//! file, and the tests, functions and properties of a classic one.

mod free_names;
mod function;
mod input;
mod program;
mod qualify;
mod restated;
mod scope;
mod test;
mod threading;

use std::sync::Arc;

use model::{Code, Fault, Formula, FormulaKind, Language, Rule, SourceMap, code};
use notation::{Context, Mode};
use syntax::TextRange;
use syntax::lan::ast;

use crate::{Item, Sink, UNSUPPORTED, Use};
pub use input::{Input, Read, read_formula, read_program, read_term};
pub use scope::Scope;
pub(crate) use scope::declare;

const MALFORMED_ITEM: Code = code!(Error, "malformed-item");
const UNKNOWN_CATEGORY: Code = code!(Error, "unknown-category");

pub(crate) fn item(scope: &Scope, item: &ast::Item, sink: &mut Sink) -> Item {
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
        ast::Item::Output(equation) => {
            program::output(scope, *equation, sink).map(|it| Item::Output(Arc::new(it)))
        }
        ast::Item::Tabulate(subject) => {
            sink.report(Fault::new(UNSUPPORTED, subject.range, "`tabulate` is not supported yet"));
            None
        }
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

fn rule(scope: &Scope, written: &ast::Rule, sink: &mut Sink) -> Option<Rule> {
    let context = Context::new(Mode::Rule);
    let premises = formulas(scope, &written.premises, sink);
    let conclusion = sink.read(|map| scope.parser.conclusion(span(written.conclusion), &context, map))?;
    if !matches!(conclusion.kind, FormulaKind::Judgment(..)) {
        let fault = Fault::new(MALFORMED_ITEM, written.conclusion.range, "a rule must conclude a judgment");
        sink.report(fault.help("to claim that this follows from the premises, write a `property`"));
        return None;
    }
    Some(Rule {
        id: sink.id,
        name: written.name.map(|name| name.text.into()),
        premises: premises?,
        conclusion,
    })
}

fn property(scope: &Scope, written: &ast::Rule, sink: &mut Sink) -> Option<Rule> {
    let premises = formulas(scope, &written.premises, sink);
    let conclusion = formulas(scope, &[written.conclusion], sink)?.pop()?;
    Some(Rule {
        id: sink.id,
        name: written.name.map(|name| name.text.into()),
        premises: premises?,
        conclusion,
    })
}

/// Reports every formula that cannot be read, and not only the first.
fn formulas(scope: &Scope, written: &[ast::Span], sink: &mut Sink) -> Option<Vec<Formula>> {
    let context = Context::new(Mode::Rule);
    let read = |text: &ast::Span| sink.read(|map| scope.parser.formula(span(*text), &context, map));
    written.iter().map(read).collect::<Vec<_>>().into_iter().collect()
}

fn span(written: ast::Span) -> notation::Span {
    notation::Span { text: written.text, range: written.range }
}

/// The bytes `from..to` of a span, without the blanks at their ends.
fn part<'t>(whole: ast::Span<'t>, from: usize, to: usize) -> ast::Span<'t> {
    let text = whole.text[from..to].trim_start();
    let start = usize::from(whole.range.start()) + to - text.len();
    let text = text.trim_end();
    ast::Span { text, range: syntax::range(start, start + text.len()) }
}

impl Sink {
    /// Runs a reader, and reports its fault.
    fn read<T>(&mut self, read: impl FnOnce(&mut SourceMap) -> Result<T, Fault<TextRange>>) -> Option<T> {
        read(&mut self.map).map_err(|fault| self.report(fault)).ok()
    }
}
