//! The premises that go first while a term is being generated.
//!
//! As written, a rule types a subterm and then asks whether that type has the field, or is below another.
//! A subterm that was made blindly seldom passes. A lookup in a given table that goes first picks the
//! entry, and so the type to aim at, and a subtyping that goes first waits and prunes as the type takes shape.

use model::{Formula, FormulaKind, Symbol, Term, graph};
use rustc_hash::FxHashSet;

use super::subtyping;
use crate::Program;

#[derive(Default)]
pub struct Guides {
    /// The judgments that a given table decides, with no judgment on terms.
    lookups: FxHashSet<Symbol>,
    /// The subtypings that wait for their sides.
    bounds: FxHashSet<Symbol>,
}

impl Guides {
    pub fn of(program: &Program) -> Guides {
        let names = || program.language.grammar.judgments.iter().map(|judgment| judgment.name);
        let premises = |name: Symbol| program.rules(name).iter().flat_map(|rule| &rule.premises);
        let called = |name: Symbol| {
            let mut found = Vec::new();
            premises(name)
                .for_each(|it| it.walk(&mut |part| found.extend(part.as_judgment().map(|it| it.0))));
            found
        };
        let is_table = |term: &Term| term.as_var().is_some_and(|var| program.given(var.name).is_some());
        let is_lookup = |&name: &Symbol| {
            let reached = graph::reached([name], called);
            !reached.contains(&model::role::TYPE_OF.into())
                && reached.into_iter().flat_map(premises).any(|premise| premise.any_term(is_table))
        };
        let has_table = program.language.grammar.categories.iter().any(|category| category.given);
        Guides {
            lookups: names().filter(|name| has_table && is_lookup(name)).collect(),
            bounds: names().filter(|&name| subtyping::waits(program, name)).collect(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.lookups.is_empty() && self.bounds.is_empty()
    }

    pub fn is_lookup(&self, judgment: Symbol) -> bool {
        self.lookups.contains(&judgment)
    }

    /// Whether the premise goes before those that make subterms.
    pub fn leads(&self, premise: &Formula) -> bool {
        match &premise.kind {
            FormulaKind::Judgment(name, _) => self.is_lookup(*name) || self.bounds.contains(name),
            FormulaKind::For(inner, _) => inner.conjuncts().into_iter().all(|part| self.leads(part)),
            _ => false,
        }
    }
}
