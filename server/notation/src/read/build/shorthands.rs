//! What each of the papers' shorthands stands for.

use model::{Fault, Formula, FormulaKind, Item, NodeId, Prim, Relation, Term, TermKind};
use text_size::TextRange;

use super::{Builder, Built, Operands, Outcome, items};
use crate::NO_PARSE;
use crate::read::table::{Action, Shorthand};
use crate::sorts::Kind;
use crate::template::Row;

impl Builder<'_> {
    pub(super) fn shorthand(
        &mut self,
        meant: Shorthand,
        mut operands: Operands,
        node: NodeId,
        range: TextRange,
    ) -> Outcome<Built> {
        let formula = |kind| Formula { node, kind };
        let term = |kind| Term { node, kind };

        let refusal = |message: &str, help: &str| Box::new(Fault::new(NO_PARSE, range, message).help(help));
        Ok(Built::Formula(formula(match meant {
            Shorthand::Implies => {
                FormulaKind::every(Vec::new(), operands.formula(), operands.formula(), node)
            }
            Shorthand::ForAll { domain_first } => {
                let mut both = [operands.formula(), operands.formula()];
                both.rotate_left(usize::from(!domain_first));
                let [domain, claim] = both;
                let (bound, domain) = quantified(domain).ok_or_else(|| {
                    refusal("this ranges over nothing", "write `x ∈ S`, `x:T ∈ Γ` or `i ∈ 1..n` as its range")
                })?;
                FormulaKind::every(bound, domain, claim, node)
            }
            Shorthand::Generalised => {
                let bound = self.bound(&operands.rows(), range)?;
                let inner = operands.formula();
                match (inner.as_every(), &inner.kind) {
                    (Some(every), _) => {
                        let bound = [&bound, every.bound].concat();
                        FormulaKind::every(bound, every.domain.clone(), every.claim.clone(), node)
                    }
                    (None, FormulaKind::Not(denied)) => {
                        FormulaKind::Not(Box::new(formula(FormulaKind::Exists(bound, denied.clone()))))
                    }
                    _ => {
                        let help = "write `∀x ∈ S. F`, or `∀x. F implies G`";
                        return Err(refusal("nothing says which values this `∀` ranges over", help));
                    }
                }
            }
            Shorthand::ForIndex => {
                let bounds = self.bounds(vec![operands.term(), operands.term(), operands.term()], range)?;
                FormulaKind::For(Box::new(operands.formula()), Box::new(bounds))
            }
            Shorthand::Fresh => {
                each(Relation::Fresh, items(operands.rows()), &term(TermKind::Tuple(Vec::new())), node)
            }
            Shorthand::EachName(relation) => {
                let names = [vec![Item::One(operands.term())], items(operands.rows())].concat();
                each(relation, names, &operands.term(), node)
            }
            Shorthand::Among { negated } => {
                let element = operands.term();
                let [first, last] =
                    [(); 2].map(|()| Row { node, cells: vec![operands.term()], bounds: None });
                let members = term(TermKind::Set(items(vec![self.dotted(first, last, range)?])));
                membership(if negated { Relation::NotIn } else { Relation::In }, element, members, node)
            }
            Shorthand::Negated { name, places } => {
                let mut terms = operands.terms();
                terms.resize(places, term(TermKind::Wildcard));
                FormulaKind::Not(Box::new(formula(FormulaKind::Judgment(name, terms))))
            }
            Shorthand::PrefixSubst(spelling) => {
                let operands = Operands(operands.0.rev().collect::<Vec<_>>().into_iter());
                return Ok(Built::Term(super::term(&Action::Subst(spelling), operands, node)));
            }
            Shorthand::Without(kind) => {
                let collection = if let Kind::Bag(_) = kind { TermKind::Bag } else { TermKind::Set };
                let parts = vec![operands.term(), term(collection(vec![Item::One(operands.term())]))];
                return Ok(Built::Term(term(TermKind::Prim(Prim::Difference, parts))));
            }
            Shorthand::Side { name, place } => {
                let mut terms = operands.terms();
                terms.insert(place, term(TermKind::Hole));
                return Ok(Built::Term(term(crate::side::term(name, terms))));
            }
        })))
    }
}

/// The relation, of each of the names.
fn each(relation: Relation, names: Vec<Item>, right: &Term, node: NodeId) -> FormulaKind {
    let related = |name: Item| {
        let kind = FormulaKind::Relation(relation, Box::new(name.term().clone()), Box::new(right.clone()));
        match name {
            Item::One(_) => Formula { node, kind },
            Item::Range(_, bounds) => {
                Formula { node, kind: FormulaKind::For(Box::new(Formula { node, kind }), bounds) }
            }
        }
    };
    let mut all: Vec<Formula> = names.into_iter().map(related).collect();
    if all.len() == 1 { all.remove(0).kind } else { FormulaKind::And(all) }
}

/// A relation. In `t ∉ S`, a `_` in `t` stands for everything: no member has that shape.
pub(super) fn membership(relation: Relation, left: Term, right: Term, node: NodeId) -> FormulaKind {
    let is_pattern = relation == Relation::NotIn && left.any(|part| part.kind == TermKind::Wildcard);
    let (left, right) = (Box::new(left), Box::new(right));
    match is_pattern {
        true => FormulaKind::Not(Box::new(Formula {
            node,
            kind: FormulaKind::Relation(Relation::In, left, right),
        })),
        false => FormulaKind::Relation(relation, left, right),
    }
}

/// The variables that a range such as `x ∈ S` or `x:T ∈ Γ` binds, and a formula that lists their values.
fn quantified(domain: Formula) -> Option<(Vec<model::Var>, Formula)> {
    let variables = |term: &Term| {
        let mut found = Vec::new();
        term.walk(&mut |part| found.extend(part.as_var().filter(|var| !found.contains(var))));
        found
    };
    let FormulaKind::Relation(relation, left, right) = &domain.kind else { return None };
    match (relation, &left.kind) {
        (Relation::In, _) => Some((variables(left), domain)),
        (Relation::Equal, TermKind::Prim(Prim::Lookup, parts)) => {
            let [map, key] = &parts[..] else { return None };
            let (node, mut bound) = (domain.node, variables(key));
            bound.extend(right.as_var());
            let keys = Term { node, kind: TermKind::Prim(Prim::Domain, vec![map.clone()]) };
            let has_key = Formula { node, kind: membership(Relation::In, key.clone(), keys, node) };
            Some((bound, Formula { node, kind: FormulaKind::And(vec![has_key, domain]) }))
        }
        _ => None,
    }
}
