//! The steps from text in declared notation to the model: lattice, chart, terms, names.

use std::sync::Arc;

use model::{Fault, Grammar, SourceMap, Symbol, Term, TermKind};

use super::build::{Builder, Built, Outcome, Source};
use super::chart::{Chart, Failure};
use super::lexer::{Lexer, Scope};
use super::resolve::{Arithmetic, Names};
use super::table::{Goal, RuleId, Table};
use super::{Context, Definition, Mode, Read, Signature, Span, Stamps, Wanted, complaint};
use crate::sorts::{Sort, Sorts};
use crate::{NO_PARSE, side};

#[derive(Debug)]
pub struct General {
    pub grammar: Arc<Grammar>,
    pub arithmetic: Arithmetic,
    table: Table,
    lexer: Lexer,
}

pub(super) fn goal(table: &Table, wanted: Wanted) -> Goal {
    match wanted {
        Wanted::Formula | Wanted::Conclusion => Goal::Sort(Sort::FORMULA),
        Wanted::Term(category) => Goal::Sort(table.slot(category).sort),
        Wanted::Clause(function) => Goal::Clause(function),
        Wanted::State => Goal::State,
    }
}

impl General {
    /// With no signatures at all, it reads only the productions of subsets.
    pub fn new(grammar: Arc<Grammar>, signatures: Option<&[Signature]>) -> General {
        let table = Table::new(&grammar, signatures);
        let (lexer, arithmetic) = (Lexer::new(&grammar, &table), Arithmetic::new(&grammar, &table.sorts));
        General { grammar, arithmetic, table, lexer }
    }

    /// Whether the text has any reading as a pattern of the category. It builds no term and no message.
    pub fn accepts(&self, category: Symbol, text: &str) -> bool {
        let (table, context) = (&self.table, &Context::new(Mode::Rule));
        let scope = Scope { table, context, terminals: None, reserved: None, runtime: Default::default() };
        let lattice = self.lexer.lex(text, &scope);
        let goals = &table.goals[&Goal::Sort(table.sorts.slot(category))];
        !matches!(
            Chart::new(table, &lattice, context.mode, context.cancelled).parse(goals),
            Err(Failure::Stuck(_))
        )
    }

    pub(super) fn expected(&self, wanted: Wanted, text: &str, context: &Context) -> Option<super::Expected> {
        super::expect::after((&self.grammar, &self.table, &self.lexer), wanted, text, context)
    }

    pub(super) fn stamps(&self, definitions: &[Definition]) -> Stamps {
        Stamps::new(&self.grammar, &self.table, definitions)
    }

    pub fn sorts(&self) -> &Sorts {
        &self.table.sorts
    }

    /// For the productions of subsets, in which nothing is computed or abbreviated.
    pub fn pattern(&self, category: Symbol, span: Span, map: &mut SourceMap) -> Read<Term> {
        let read = self.read(Wanted::Term(Some(category)), span, &Context::new(Mode::Rule), map);
        read.map(|(built, _)| built.term()).map_err(|fault| *fault)
    }

    pub(super) fn read(
        &self,
        wanted: Wanted,
        span: Span,
        context: &Context,
        map: &mut SourceMap,
    ) -> Outcome<(Built, Option<Symbol>)> {
        let table = &self.table;
        let goal = goal(table, wanted);
        let Some(goals) = table.goals.get(&goal) else {
            let missing = match goal {
                Goal::Clause(function) => format!("the function `{function}` has no signature"),
                _ => "the language has no judgment named `step`".to_string(),
            };
            return Err(Box::new(Fault::new(NO_PARSE, span.range, missing)));
        };
        let terminals = match (context.mode, goal) {
            (Mode::Program, Goal::Sort(sort)) => Some(table.program_terminals(sort)),
            _ => None,
        };
        let reserved = match (context.mode, wanted, goal) {
            (Mode::Test, Wanted::Term(Some(_)), Goal::Sort(sort)) => Some(table.program_terminals(sort)),
            _ => None,
        };
        let mut scope = Scope { table, context, terminals, reserved, runtime: Default::default() };
        let connectives = wanted != Wanted::Conclusion;
        let mut read = self.read_once(goals, connectives, span, &scope, map)?;
        if context.mode == Mode::Test && self.grammar.categories.iter().any(|category| category.runtime) {
            // A word that one place makes a run-time name, as the key of a store, is one everywhere.
            read.0.for_each_term(&mut |term| {
                term.walk(&mut |part| match part.kind {
                    TermKind::Name { sort, text } if self.lexer.is_runtime(table.sorts.of(sort)) => {
                        scope.runtime.insert(text.as_str());
                    }
                    _ => {}
                })
            });
            if !scope.runtime.is_empty() {
                read = self.read_once(goals, connectives, span, &scope, map).unwrap_or(read);
            }
        }
        let mut has_side = false;
        if context.mode == Mode::Rule && matches!(wanted, Wanted::Term(_) | Wanted::State) {
            read.0.for_each_term(&mut |term| term.walk(&mut |part| has_side |= side::of(part).is_some()));
        }
        let message = "only a rule, a function or a property can use one side of a judgment as a term";
        if has_side { Err(Box::new(Fault::new(NO_PARSE, span.range, message))) } else { Ok(read) }
    }

    fn read_once(
        &self,
        goals: &[RuleId],
        connectives: bool,
        span: Span,
        scope: &Scope,
        map: &mut SourceMap,
    ) -> Outcome<(Built, Option<Symbol>)> {
        let Scope { table, context, .. } = *scope;
        let lattice = &self.lexer.lex(span.text, scope);
        let new_chart = || {
            let mut chart = Chart::new(table, lattice, context.mode, context.cancelled);
            chart.connectives = connectives;
            chart
        };
        let mut chart = new_chart();
        chart.sifts = true;
        let mut outcome = chart.parse(goals);
        if matches!(outcome, Err(Failure::Stuck(_))) && chart.present.is_some() {
            outcome = new_chart().parse(goals);
        }
        if let Err(Failure::Stuck(position)) = outcome {
            chart = new_chart();
            chart.inspected = position;
            // It fails again, and leaves what was expected in the chart.
            drop(chart.parse(goals));
        }
        let source = Source { table, roots: &self.lexer.roots, lattice, chart: &chart, context, span };
        let root = outcome.map_err(|failure| match failure {
            Failure::Stuck(position) => complaint::stuck(&source, &self.lexer, &self.grammar, position),
            Failure::TooDeep(from) => {
                complaint::too_deep(span.part(lattice.offset(from), span.text.len()).range)
            }
            Failure::Stopped(stop) => complaint::stopped(stop, span.range),
        })?;
        let mut builder = Builder::new(source, Some(map), None);
        let mut built = builder.build(root, Sort::TERM.into())?;
        complaint::ambiguity(&source, &self.grammar, &builder.forks)?;
        if !builder.words.is_empty() {
            let mut names = Names::new(&table.sorts, &builder.words, context.definitions);
            built.for_each_term(&mut |term| names.resolve(term, 1));
            names.finish(span.range)?;
        }
        let operand = chart.links.get(chart.nodes[root as usize].link as usize);
        let operand = operand.and_then(|link| chart.nodes.get(link.node as usize));
        Ok((built, operand.and_then(|node| table.sorts.category(node.shape.sort))))
    }
}
