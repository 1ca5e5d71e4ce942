//! Families such as `e1, ..., en` in a property.
//!
//! A case has values for plain variables only. So each family gets one, which holds its members as a sequence,
//! and an equation between the two in each stage of the test: generating, evaluating and concluding.

use model::{Bounds, Formula, FormulaKind, Grammar, Item, Relation, Symbol, Term, TermKind, Var};

use crate::soundness::{term, variable};

#[derive(Clone, Debug)]
pub struct Family {
    pub var: Var,
    bounds: Bounds,
}

/// Calls `visit` on each range, with each term that it repeats.
fn for_each_range<'f>(formulas: &'f [Formula], visit: &mut dyn FnMut(&'f Term, &'f Bounds)) {
    for formula in formulas {
        formula.walk(&mut |part| {
            if let FormulaKind::For(inner, bounds) = &part.kind {
                inner.for_each_term(&mut |term| visit(term, bounds));
            }
        });
        formula.walk_terms(&mut |part| {
            if let TermKind::Seq(items) | TermKind::Map(items) | TermKind::Set(items) | TermKind::Bag(items) =
                &part.kind
            {
                for item in items {
                    if let Item::Range(term, bounds) = item {
                        visit(term, bounds);
                    }
                }
            }
        });
    }
}

/// The families that the formulas run through, each with its first range.
pub fn families(formulas: &[Formula]) -> Vec<Family> {
    let mut found: Vec<Family> = Vec::new();
    for_each_range(formulas, &mut |element, bounds| {
        element.walk(&mut |part| {
            if let TermKind::Member { family, index } = &part.kind
                && index.as_var().is_some_and(|var| var.name == bounds.index)
                && found.iter().all(|known| known.var.name != family.name)
            {
                found.push(Family { var: *family, bounds: bounds.clone() });
            }
        })
    });
    found
}

/// The indices that have one value throughout the formulas, such as `n`, or the `i` of `i ∈ 1..n`.
pub fn indices(formulas: &[Formula], declared: &[Symbol]) -> Vec<Var> {
    let mut found = Vec::new();
    let mut add = |term: &Term| {
        let is_index = |var: &Var| var.category.is_none() && declared.contains(&var.name);
        found.extend(term.as_var().filter(|var| is_index(var) && !found.contains(var)))
    };
    for_each_range(formulas, &mut |_, bounds| bounds.to.walk(&mut add));
    for formula in formulas.iter().flat_map(Formula::conjuncts) {
        if let FormulaKind::Relation(..) = formula.kind {
            formula.for_each_term(&mut add);
        }
    }
    found
}

/// Premises that build each term of the formula that has `@distinct` members and is made of `known` variables.
/// A case for which one cannot be built is no case.
pub fn well_formed(formula: &Formula, grammar: &Grammar, known: &dyn Fn(Var) -> bool) -> Vec<Formula> {
    let productions = || grammar.categories.iter().flat_map(|line| &line.productions);
    let mut found = Vec::new();
    formula.walk_terms(&mut |whole| {
        let Some((head, _)) = whole.as_cons() else { return };
        let mut is_plain = productions()
            .any(|it| !it.distinct.is_empty() && it.term.as_cons().is_some_and(|(name, _)| name == head));
        whole.walk(&mut |part| {
            is_plain &= match part.kind {
                TermKind::Var(var) => var.category.is_none() || known(var),
                TermKind::Member { family, .. } => known(holder(family)),
                TermKind::Wildcard | TermKind::Call(..) | TermKind::Subst { .. } => false,
                _ => true,
            }
        });
        let built = || {
            FormulaKind::Relation(Relation::Equal, Box::new(TermKind::Wildcard.into()), whole.clone().into())
        };
        found.extend(is_plain.then(|| built().into()));
    });
    found
}

/// The variable that holds the members.
pub fn holder(family: Var) -> Var {
    variable(&format!("all {}", family.name))
}

impl Family {
    pub fn equation(&self) -> Formula {
        let index = Box::new(term(Var::named(self.bounds.index)));
        let members =
            Item::Range(TermKind::Member { family: self.var, index }.into(), self.bounds.clone().into());
        let members = Term::from(TermKind::Seq(vec![members]));
        FormulaKind::Relation(Relation::Equal, term(holder(self.var)).into(), members.into()).into()
    }
}

/// The members of each family, with the index of the first.
#[derive(Default)]
pub struct Members(Vec<(Symbol, i64, Vec<Term>)>);

fn at(index: Symbol, value: i64) -> impl Fn(Symbol) -> Option<Term> {
    move |name| (name == index).then(|| TermKind::Int(value.into()).into())
}

impl Members {
    /// Takes what this module has added out of these instances of the formulas `stated`, and writes the
    /// members in the others.
    pub fn spell_out(stated: &[Formula], instances: Vec<Formula>, families: &[Family]) -> Vec<Formula> {
        let (mut members, mut rest) = (Members::default(), Vec::new());
        for (stated, instance) in stated.iter().zip(instances) {
            match (families.iter().find(|family| family.equation() == *stated), &instance.kind) {
                (Some(family), FormulaKind::Relation(_, held, _)) => {
                    let TermKind::Seq(items) = &held.kind else { continue };
                    let terms = items.iter().map(|item| item.term().clone()).collect();
                    members.0.push((family.var.name, family.bounds.from.index_value().unwrap_or(1), terms));
                }
                (None, FormulaKind::Relation(_, built, _)) if built.kind == TermKind::Wildcard => {}
                _ => rest.push(instance),
            }
        }
        rest.iter_mut().for_each(|formula| members.formula(formula));
        rest
    }

    fn formula(&self, formula: &mut Formula) {
        match &mut formula.kind {
            FormulaKind::For(inner, bounds) => {
                let Some((from, to)) = bounds.from.index_value().zip(bounds.to.index_value()) else { return };
                let each = |value| {
                    let mut part = Formula::clone(inner);
                    part.for_each_term_mut(&mut |term| term.substitute(&at(bounds.index, value)));
                    self.formula(&mut part);
                    part
                };
                *formula = if from == to {
                    each(from)
                } else {
                    FormulaKind::And((from..=to).map(each).collect()).into()
                };
            }
            FormulaKind::Not(inner) | FormulaKind::Exists(_, inner) => self.formula(inner),
            FormulaKind::And(parts) | FormulaKind::Or(parts) => {
                parts.iter_mut().for_each(|it| self.formula(it))
            }
            _ => formula.for_each_term_mut(&mut |term| self.term(term)),
        }
    }

    fn term(&self, term: &mut Term) {
        let TermKind::Member { family, index } = &term.kind else {
            return term.for_each_child_mut(&mut |child| self.term(child));
        };
        let member = |(_, first, terms): &(Symbol, i64, Vec<Term>)| {
            terms.get(usize::try_from(index.index_value()? - first).ok()?).cloned()
        };
        if let Some(member) = self.0.iter().find(|(name, ..)| *name == family.name).and_then(member) {
            *term = member;
        }
    }
}
