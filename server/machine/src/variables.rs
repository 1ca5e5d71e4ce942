//! The variables of terms and formulas.

use model::{Bounds, Formula, FormulaKind, Item, Symbol, Term, TermKind, Var};

/// A family and a plain variable may be spelt alike, so a family goes by this name.
pub fn family_name(family: Var) -> Symbol {
    Symbol::new(&format!("{}[]", family.name))
}

/// Whether the term has a range, or a member of a family.
pub fn has_dots(term: &Term) -> bool {
    term.any(|part| match &part.kind {
        TermKind::Seq(items) | TermKind::Map(items) | TermKind::Set(items) | TermKind::Bag(items) => {
            items.iter().any(|item| matches!(item, Item::Range(..)))
        }
        kind => matches!(kind, TermKind::Member { .. }),
    })
}

/// Each occurrence of a variable, but for the index of a range within that range. A family occurs
/// under its [`family_name`], with no category.
#[derive(Default)]
pub struct Occurrences {
    pub all: Vec<Var>,
    bound: Vec<Symbol>,
}

impl Occurrences {
    pub fn of_terms<'a>(terms: impl IntoIterator<Item = &'a Term>) -> Occurrences {
        let mut found = Occurrences::default();
        terms.into_iter().for_each(|term| found.term(term));
        found
    }

    pub fn of_formulas<'a>(formulas: impl IntoIterator<Item = &'a Formula>) -> Occurrences {
        let mut found = Occurrences::default();
        formulas.into_iter().for_each(|formula| found.formula(formula));
        found
    }

    pub fn term(&mut self, term: &Term) {
        match &term.kind {
            TermKind::Var(var) if !self.bound.contains(&var.name) => self.all.push(*var),
            TermKind::Member { family, index } => {
                self.all.push(Var::named(family_name(*family)));
                self.term(index);
            }
            TermKind::Seq(items) | TermKind::Map(items) | TermKind::Set(items) | TermKind::Bag(items) => {
                for item in items {
                    match item {
                        Item::One(term) => self.term(term),
                        Item::Range(term, bounds) => self.within(bounds, |found| found.term(term)),
                    }
                }
            }
            _ => term.for_each_child(&mut |child| self.term(child)),
        }
    }

    pub fn formula(&mut self, formula: &Formula) {
        match &formula.kind {
            FormulaKind::Not(inner) | FormulaKind::Exists(_, inner) => self.formula(inner),
            FormulaKind::And(parts) | FormulaKind::Or(parts) => {
                parts.iter().for_each(|part| self.formula(part))
            }
            FormulaKind::For(inner, bounds) => self.within(bounds, |found| found.formula(inner)),
            _ => formula.for_each_term(&mut |term| self.term(term)),
        }
    }

    fn within(&mut self, bounds: &Bounds, inside: impl FnOnce(&mut Occurrences)) {
        self.term(&bounds.from);
        self.term(&bounds.to);
        self.bound.push(bounds.index);
        inside(self);
        self.bound.pop();
    }

    pub fn count(&self, name: Symbol) -> usize {
        self.all.iter().filter(|var| var.name == name).count()
    }

    /// Each variable once, in order of first occurrence.
    pub fn distinct(&self) -> Vec<Var> {
        let mut seen = rustc_hash::FxHashSet::default();
        self.all.iter().copied().filter(|var| seen.insert(var.name)).collect()
    }
}

/// The term with a replacement for each occurrence of a plain variable.
pub fn replaced(term: &Term, name: Symbol, by: &Term) -> Term {
    let mut copy = term.clone();
    copy.substitute(&|found| (found == name).then(|| by.clone()));
    copy
}

/// The two ends of an index range stay together.
pub fn conjuncts(formula: &Formula) -> Vec<&Formula> {
    formula.conjuncts_but(|part| index_range(part).is_some())
}

/// Reads `from ≤ k ∧ k ≤ to` as a range of the index `k`.
pub fn index_range(formula: &Formula) -> Option<Bounds> {
    use model::Relation::AtMost;
    let FormulaKind::And(parts) = &formula.kind else { return None };
    let [first, second] = &parts[..] else { return None };
    match (&first.kind, &second.kind) {
        (FormulaKind::Relation(AtMost, from, index), FormulaKind::Relation(AtMost, again, to)) => {
            let index =
                index.as_var().filter(|&index| index.category.is_none() && again.as_var() == Some(index))?;
            Some(Bounds { index: index.name, from: (**from).clone(), to: (**to).clone() })
        }
        _ => None,
    }
}
