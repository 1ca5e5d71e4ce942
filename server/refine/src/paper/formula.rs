//! Formulas as boolean expressions.
//!
//! A formula can also just fail: a call has no clause, or no value fits a new metavariable. Where
//! its being false matters (under `not`, beside `∨`, as a guard), such a formula becomes
//! `unknown && F`, so that its failure teaches nothing.

use model::{Formula, FormulaKind, Item, Mode, NodeId, Prim, Relation, Symbol, Term, TermKind};

use super::{Translation, boolean, joined, sorts::Slot, term::Position};
use crate::{
    logic::Op,
    program::{Expr, Kind},
};

impl Translation<'_, '_> {
    pub(super) fn formula(&mut self, formula: &Formula) -> Expr {
        let node = formula.node;
        let kind = match &formula.kind {
            FormulaKind::Missing => {
                self.item.broken = true;
                Kind::Opaque(Vec::new())
            }
            FormulaKind::Judgment(name, terms) | FormulaKind::Steps(name, terms) => {
                self.item.inexact = true;
                let places = terms.iter().zip(self.places(*name, terms.len()));
                let position = |mode| match mode {
                    Mode::In => Position::Built,
                    Mode::Out => Position::Matched,
                    Mode::Any => Position::Either,
                };
                Kind::Opaque(
                    places.map(|(term, (slot, mode))| self.term(term, slot, position(mode))).collect(),
                )
            }
            FormulaKind::Relation(relation, left, right) => {
                return self.relation(node, *relation, left, right);
            }
            FormulaKind::Is(term, category) => {
                Kind::Op(Op::Member(*category), vec![self.term(term, Slot::Sort(None), Position::Built)])
            }
            FormulaKind::Holds(term) => return self.term(term, Slot::Sort(None), Position::Built),
            FormulaKind::Not(inner) => Kind::Op(Op::Not, vec![self.refutable(inner)]),
            FormulaKind::And(parts) => {
                return joined(node, Op::And, parts.iter().map(|part| self.formula(part)));
            }
            FormulaKind::Or(parts) => {
                return joined(node, Op::Or, parts.iter().map(|part| self.refutable(part)));
            }
            FormulaKind::Exists(_, inner) => {
                self.item.inexact = true;
                return self.formula(inner);
            }
            FormulaKind::For(inner, bounds) => {
                let inner = self.formula(inner);
                return self.for_any_index(bounds, inner);
            }
        };
        boolean(node, kind)
    }

    /// The formula as an expression that is false only if the formula fails, and the reverse.
    pub(super) fn refutable(&mut self, formula: &Formula) -> Expr {
        let (outer, calls) = (std::mem::take(&mut self.item.inexact), self.item.callees.len());
        let expr = self.formula(formula);
        let callees = self.item.callees.split_off(calls);
        let succeeds = match std::mem::replace(&mut self.item.inexact, outer) {
            _ if self.item.in_predicate => return expr,
            true => Kind::Opaque(Vec::new()),
            false if callees.is_empty() => return expr,
            false => Kind::Returns(callees),
        };
        joined(formula.node, Op::And, [boolean(NodeId::WHOLE, succeeds), expr])
    }

    fn relation(&mut self, node: NodeId, relation: Relation, left: &Term, right: &Term) -> Expr {
        let listed = match &right.kind {
            TermKind::Set(items) | TermKind::Seq(items) | TermKind::Bag(items) => {
                items.iter().all(|item| matches!(item, Item::One(_))).then_some(items)
            }
            _ => None,
        };
        if let (Relation::In | Relation::NotIn, Some(items)) = (relation, listed) {
            let (each, join) = if relation == Relation::In {
                (Relation::Equal, Op::Or)
            } else {
                (Relation::Unequal, Op::And)
            };
            return joined(node, join, items.iter().map(|item| self.relation(node, each, left, item.term())));
        }
        let is_pattern = [left, right].map(|side| self.item.patterns.contains(&std::ptr::from_ref(side)));
        self.item.inexact |= is_pattern.contains(&true);
        let sides =
            [(left, right, is_pattern[0]), (right, left, is_pattern[1])].map(|(side, other, is_pattern)| {
                let slot = match (relation, Slot::Sort(self.category_of(other))) {
                    (Relation::Equal, whole) => whole,
                    (Relation::In, whole) if is_pattern => self.inside(whole, 0),
                    _ => Slot::Sort(None),
                };
                self.bare(side, slot, if is_pattern { Position::Matched } else { Position::Built })
            });
        let op = Op::comparison(relation).unwrap_or(Op::Builtin(Prim::Test(relation)));
        let mut conditions = vec![boolean(node, Kind::Op(op, sides.to_vec()))];
        for (side, term) in [left, right].into_iter().enumerate().filter(|(side, _)| is_pattern[*side]) {
            if let (Some(category), Relation::Equal) = (Slot::Like(term).category(), relation) {
                let computed = Expr { node: NodeId::WHOLE, ..sides[side].clone() };
                conditions.extend(self.owes(sides[1 - side].node, computed, category));
            }
        }
        joined(node, Op::And, conditions)
    }

    /// The category of a metavariable, or of the result of a call.
    fn category_of(&self, term: &Term) -> Option<Symbol> {
        match &term.kind {
            TermKind::Call(name, _) => {
                self.language.functions.iter().find(|it| it.name == *name)?.result.sort()
            }
            _ => Slot::Like(term).category(),
        }
    }

    /// Notes that matching gives values to the term's metavariables.
    pub(super) fn bind(&mut self, term: &Term) {
        self.item.bound.extend(names(term));
    }

    /// Finds which side of each equation gives values to new metavariables.
    pub(super) fn find_flow(&mut self, premises: &[&Formula]) {
        let (mut pending, mut relations) = (premises.to_vec(), Vec::new());
        while let Some(formula) = pending.pop() {
            match &formula.kind {
                FormulaKind::Judgment(name, terms) | FormulaKind::Steps(name, terms) => {
                    let places = terms.iter().zip(self.places(*name, terms.len()));
                    places.filter(|(_, (_, mode))| *mode != Mode::In).for_each(|(term, _)| self.bind(term));
                }
                FormulaKind::Relation(Relation::Equal, left, right) => {
                    relations.extend([(right, left, true), (left, right, true)])
                }
                FormulaKind::Relation(Relation::In, left, right) => relations.push((left, right, false)),
                FormulaKind::And(parts) | FormulaKind::Or(parts) => pending.extend(parts),
                FormulaKind::For(inner, bounds) => {
                    self.item.bound.insert(bounds.index);
                    pending.push(inner);
                }
                FormulaKind::Exists(_, inner) => pending.push(inner),
                _ => {}
            }
        }
        let is_known =
            |this: &Self, term: &Term| names(term).iter().all(|name| this.item.bound.contains(name));
        while let Some(&(pattern, _, is_equation)) = relations
            .iter()
            .rev()
            .find(|(pattern, value, _)| is_known(self, value) && !is_known(self, pattern))
        {
            // Alternatives may each compute the same metavariable.
            let alike = relations
                .iter()
                .filter(|(other, value, _)| other.unplaced() == pattern.unplaced() && is_known(self, value));
            let alike: Vec<*const Term> = alike.map(|(other, ..)| std::ptr::from_ref(&***other)).collect();
            self.item.patterns.extend(alike);
            self.item.computed.extend(pattern.metavariable().filter(|_| is_equation).map(|var| var.name));
            self.bind(pattern);
        }
    }
}

/// The names of the term's metavariables and families.
fn names(term: &Term) -> Vec<Symbol> {
    term.metavariables().iter().map(|var| var.name).collect()
}
