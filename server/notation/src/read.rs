//! One general parser, built from a grammar, for the formulas of rules and for programs.

mod build;
mod chart;
mod complaint;
mod dots;
mod expect;
mod forms;
pub(crate) mod general;
mod index;
pub(crate) mod lexer;
mod plain;
mod prefix;
mod resolve;
pub mod scannerless;
mod stamps;
mod table;

use std::sync::Arc;

pub use expect::Expected;
pub use model::text::Span;
use model::{
    Cancelled, Clause, Fault, Formula, FormulaKind, Function, Grammar, SourceMap, Symbol, Term, Var,
};
pub use stamps::Stamps;
use text_size::TextRange;

use build::Built;
use general::General;
use prefix::Prefix;

/// The sorts of a function, as [`Type::sort`](model::Type::sort) gives them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    pub name: Symbol,
    pub parameters: Vec<Option<Symbol>>,
    pub result: Option<Symbol>,
}

impl Signature {
    pub fn of(function: &Function) -> Signature {
        let parameters = function.parameters.iter().map(|parameter| parameter.sort()).collect();
        Signature { name: function.name, parameters, result: function.result.sort() }
    }
}

/// What the words of a text are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mode {
    /// Metavariables.
    Rule,
    /// A program's names, with `?e` and `_` for unknowns.
    Test,
    /// Names. The text has only the language's own syntax, and its comments.
    Program,
}

/// `def name = term`
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Definition {
    pub name: Symbol,
    pub term: Term,
    pub sort: Option<Symbol>,
}

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub mode: Mode,
    pub definitions: &'a [Definition],
    /// Variables that need no declared root, as the `k` of `{ k : Int | k > 0 }`.
    pub locals: &'a [Var],
    pub cancelled: Cancelled<'a>,
}

impl Context<'_> {
    pub fn new(mode: Mode) -> Context<'static> {
        Context { mode, definitions: &[], locals: &[], cancelled: model::NEVER }
    }
}

/// What a text should be.
#[derive(Clone, Copy, PartialEq)]
enum Wanted {
    Formula,
    Conclusion,
    Term(Option<Symbol>),
    Clause(Symbol),
    State,
}

#[derive(Debug)]
enum Style {
    Declared(Box<General>),
    Prefix(Prefix),
}

#[derive(Debug)]
pub struct Parser {
    style: Style,
}

/// A parser is a function of its grammar and signatures, so whoever holds one compares those.
impl PartialEq for Parser {
    fn eq(&self, _: &Parser) -> bool {
        true
    }
}

impl Eq for Parser {}

pub type Read<T> = Result<T, Fault<TextRange>>;

impl Parser {
    pub fn new(grammar: &Arc<Grammar>, signatures: &[Signature]) -> Parser {
        let style = match grammar.lexicon.declared {
            true => Style::Declared(Box::new(General::new(grammar.clone(), Some(signatures)))),
            false => Style::Prefix(Prefix::new(grammar, signatures)),
        };
        Parser { style }
    }

    fn read(
        &self,
        wanted: Wanted,
        span: Span,
        context: &Context,
        map: &mut SourceMap,
    ) -> Read<(Built, Option<Symbol>)> {
        match &self.style {
            Style::Declared(general) => general.read(wanted, span, context, map),
            Style::Prefix(prefix) => prefix.read(wanted, span, context, map).map(|built| (built, None)),
        }
        .map_err(|fault| *fault)
    }

    /// `None` for prefix form.
    pub fn stamps(&self, definitions: &[Definition]) -> Option<Stamps> {
        let Style::Declared(general) = &self.style else { return None };
        Some(general.stamps(definitions))
    }

    /// Marks a term as one that a rule computes, and does not match.
    fn compute(&self, term: &mut Term, context: &Context) {
        if let (Style::Declared(general), Mode::Rule) = (&self.style, context.mode) {
            general.arithmetic.compute(term);
        }
    }

    fn compute_sides(&self, formula: &mut Formula, context: &Context) {
        formula.walk_mut(&mut |part| {
            if let FormulaKind::Relation(..) = part.kind {
                part.for_each_term_mut(&mut |term| self.compute(term, context));
            }
        });
    }

    /// A premise, a guard, or the claim of a test.
    pub fn formula(&self, span: Span, context: &Context, map: &mut SourceMap) -> Read<Formula> {
        let mut formula = self.read(Wanted::Formula, span, context, map)?.0.formula();
        self.compute_sides(&mut formula, context);
        Ok(formula)
    }

    /// Here `not`, `∧` and `∨` belong to the terms, if they can.
    pub fn conclusion(&self, span: Span, context: &Context, map: &mut SourceMap) -> Read<Formula> {
        let mut formula = match self.read(Wanted::Conclusion, span, context, map) {
            Ok((built, _)) => built.formula(),
            Err(fault) if fault.code != crate::NO_PARSE => return Err(fault),
            Err(_) => return self.formula(span, context, map),
        };
        self.compute_sides(&mut formula, context);
        if let (Style::Declared(general), FormulaKind::Judgment(name, args)) =
            (&self.style, &mut formula.kind)
        {
            let places = general.grammar.judgment(name).map_or(&[][..], |judgment| &judgment.places);
            let outputs = args.iter_mut().zip(places).filter(|(_, place)| place.mode == model::Mode::Out);
            outputs.for_each(|(output, _)| self.compute(output, context));
        }
        Ok(formula)
    }

    /// A term of the category, or of any, with its sort. `n1 + n2` is arithmetic.
    pub fn term(
        &self,
        category: Option<Symbol>,
        span: Span,
        context: &Context,
        map: &mut SourceMap,
    ) -> Read<(Term, Option<Symbol>)> {
        let (mut term, sort) = self.pattern(category, span, context, map)?;
        self.compute(&mut term, context);
        Ok((term, sort))
    }

    /// Likewise, but `n1 + n2` is the language's own sum where one fits.
    pub fn pattern(
        &self,
        category: Option<Symbol>,
        span: Span,
        context: &Context,
        map: &mut SourceMap,
    ) -> Read<(Term, Option<Symbol>)> {
        self.read(Wanted::Term(category), span, context, map).map(|(built, sort)| (built.term(), sort))
    }

    /// `f(p, p) = body when F`
    pub fn clause(
        &self,
        function: Symbol,
        span: Span,
        context: &Context,
        map: &mut SourceMap,
    ) -> Read<Clause> {
        let mut operands = self.read(Wanted::Clause(function), span, context, map)?.0.operands();
        let mut guard = operands.pop_if(|last| matches!(last, Built::Formula(_))).map(Built::formula);
        guard.iter_mut().for_each(|guard| self.compute_sides(guard, context));
        let mut patterns: Vec<Term> = operands.into_iter().map(Built::term).collect();
        let mut body = patterns.pop().unwrap_or(model::TermKind::Missing.into());
        self.compute(&mut body, context);
        Ok(Clause { node: map.add(span.range), patterns, guard, body })
    }

    /// What may follow this start of a formula, a term or a function's clause. `None` if it is
    /// none of those, or the notation is prefix form.
    pub fn expected(&self, text: &str, context: &Context) -> Option<Expected> {
        let Style::Declared(general) = &self.style else { return None };
        let clause = text.split_once('(').map(|(function, _)| Wanted::Clause(function.trim().into()));
        let mut goals = clause.into_iter().chain([Wanted::Formula, Wanted::Term(None)]);
        goals.find_map(|wanted| general.expected(wanted, text, context))
    }

    /// The inputs of `step` in its notation, or only the first of them.
    pub fn state(&self, span: Span, context: &Context, map: &mut SourceMap) -> Read<Vec<Term>> {
        Ok(self.read(Wanted::State, span, context, map)?.0.operands().into_iter().map(Built::term).collect())
    }
}
