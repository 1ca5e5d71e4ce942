//! `def`s and given values, folded back into their names, so that a drawing reads as its test was written.

use model::{Symbol, Term, TermKind, Var};

/// A term this small is too likely to have arisen by itself, and is quick to read anyway.
const FEWEST_NODES: usize = 4;

pub(super) struct Abbreviations(Vec<(Term, Symbol)>);

impl Abbreviations {
    pub fn new<'t>(named: impl Iterator<Item = (Symbol, &'t Term)>) -> Abbreviations {
        let mut all: Vec<_> = named.map(|(name, term)| (term.unplaced(), name)).collect();
        // Of two names for one term, such as Church's `zero` and `false`, either could mislead.
        let mut names = rustc_hash::FxHashMap::<Term, usize>::default();
        all.iter().for_each(|(term, _)| *names.entry(term.clone()).or_default() += 1);
        all.retain(|(term, _)| {
            let mut nodes = 0;
            term.walk(&mut |_| nodes += 1);
            nodes >= FEWEST_NODES && names[term] == 1
        });
        Abbreviations(all)
    }

    /// These come before those that it has.
    pub fn prefer(&mut self, others: Abbreviations) {
        self.0.splice(..0, others.0);
    }

    pub fn fold(&self, term: &Term) -> Term {
        let mut folded = term.unplaced();
        folded.walk_mut(&mut |part| {
            if let Some((_, name)) = self.0.iter().find(|(body, _)| body == part) {
                part.kind = TermKind::Var(Var::named(*name));
            }
        });
        folded
    }
}
