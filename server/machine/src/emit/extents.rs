//! The members that may lie outside their sequence: there is no `en` where `e1, ..., en` is empty.

use model::{Bounds, Formula, FormulaKind, Item, Prim, Relation, Symbol, Term, TermKind};

use super::Emitter;
use crate::{
    clause::{Action, Clause},
    code::{Op, Operand},
    signature::INT,
    variables::Occurrences,
};

/// A member, and the ends between which its index must lie.
#[derive(Clone, Debug)]
pub struct Extent {
    family: Symbol,
    index: Term,
    pub bounds: Bounds,
}

/// Where a clause mentions a member.
struct Mention<'c> {
    family: Symbol,
    index: &'c Term,
    /// The range or `for` whose index this is.
    over: Option<&'c Bounds>,
    /// Whether a range lists it, and so says how far the family goes.
    listed: bool,
}

#[derive(Default)]
struct Mentions<'c> {
    all: Vec<Mention<'c>>,
    around: Vec<(&'c Bounds, bool)>,
    /// The families that go on past their range, as in `e1, ..., ek, ej`.
    continued: Vec<Symbol>,
}

impl<'c> Mentions<'c> {
    fn term(&mut self, term: &'c Term) {
        match &term.kind {
            TermKind::Member { family, index } => {
                let name = index.as_var().map(|var| var.name);
                let over = self.around.iter().rfind(|(bounds, _)| Some(bounds.index) == name);
                let listed = over.is_some_and(|&(_, listed)| listed);
                self.all.push(Mention { family: family.name, index, over: over.map(|it| it.0), listed });
            }
            TermKind::Seq(items) | TermKind::Map(items) | TermKind::Set(items) | TermKind::Bag(items) => {
                let first = self.all.len();
                for item in items {
                    match item {
                        Item::One(term) => self.term(term),
                        Item::Range(term, bounds) => self.within(bounds, true, |found| found.term(term)),
                    }
                }
                let inside = &self.all[first..];
                let alone = |family| inside.iter().any(|other| other.family == family && !other.listed);
                let continued = inside.iter().filter(|mention| mention.listed && alone(mention.family));
                self.continued.extend(continued.map(|mention| mention.family));
            }
            _ => term.for_each_child(&mut |child| self.term(child)),
        }
    }

    fn formula(&mut self, formula: &'c Formula) {
        match &formula.kind {
            FormulaKind::Not(inner) | FormulaKind::Exists(_, inner) => self.formula(inner),
            FormulaKind::And(parts) | FormulaKind::Or(parts) => {
                parts.iter().for_each(|part| self.formula(part))
            }
            FormulaKind::For(inner, bounds) => self.within(bounds, false, |found| found.formula(inner)),
            _ => formula.for_each_term(&mut |term| self.term(term)),
        }
    }

    fn within(&mut self, bounds: &'c Bounds, listed: bool, inside: impl FnOnce(&mut Self)) {
        self.around.push((bounds, listed));
        inside(self);
        self.around.pop();
    }

    /// The ends of the family, if it is one sequence `e1, ..., en` with no `en+1` or `e0` beside it.
    fn ends(&self, family: Symbol) -> Option<&'c Bounds> {
        let own = || self.all.iter().filter(|mention| mention.family == family);
        let mut ranges = own().filter(|mention| mention.listed).filter_map(|mention| mention.over);
        let bounds = ranges.next().filter(|bounds| matches!(bounds.from.kind, TermKind::Int(_)))?;
        let last = bounds.to.as_var()?.name;
        let past = |term: &Term| {
            matches!(term.kind, TermKind::Prim(Prim::Add, _)) && Occurrences::of_terms([term]).count(last) > 0
        };
        let closed = ranges.all(|other| same_ends(bounds, other))
            && !self.continued.contains(&family)
            && !own().any(|mention| past(mention.index))
            && !own().filter_map(|mention| mention.over).any(|over| {
                past(&over.to) || (over.from.unplaced() != bounds.from.unplaced() && is_zero(&over.from))
            });
        closed.then_some(bounds)
    }

    /// The ends of `ej, ..., en`, if the member is `ej` and no range of its family goes on past `en`.
    fn started_by(&self, member: &Mention) -> Option<&'c Bounds> {
        let listed = self.all.iter().filter(|mention| mention.family == member.family && mention.listed);
        let mut ranges = listed.filter_map(|mention| mention.over);
        let starts =
            |over: &&Bounds| over.from.as_var().is_some() && over.from.unplaced() == member.index.unplaced();
        let bounds = ranges.clone().find(starts)?;
        ranges.all(|other| other.to.unplaced() == bounds.to.unplaced()).then_some(bounds)
    }
}

fn is_zero(term: &Term) -> bool {
    term.kind == TermKind::Int(0.into())
}

fn same_ends(first: &Bounds, second: &Bounds) -> bool {
    first.from.unplaced() == second.from.unplaced() && first.to.unplaced() == second.to.unplaced()
}

/// The members of a clause whose index nothing else keeps within their sequence.
pub fn extents(clause: &Clause) -> Vec<Extent> {
    let mut found = Mentions::default();
    clause.inputs.iter().chain(&clause.outputs).for_each(|term| found.term(term));
    for action in &clause.actions {
        if let Action::Premise(formula) = action {
            found.formula(formula);
        }
    }
    let extent = |mention: &Mention| {
        let bounds = found.ends(mention.family).or_else(|| found.started_by(mention))?;
        mention.over.is_none_or(|over| !same_ends(over, bounds)).then(|| Extent {
            family: mention.family,
            index: mention.index.unplaced(),
            bounds: bounds.clone(),
        })
    };
    found.all.iter().filter(|mention| !mention.listed).filter_map(extent).collect()
}

impl Emitter<'_, '_> {
    /// Fails unless the family has a member at `index`, whose value is `position`.
    pub(super) fn require_member(&mut self, family: Symbol, index: &Term, position: Operand) {
        let found = self.extents.iter().find(|it| it.family == family && it.index == index.unplaced());
        let Some(Extent { bounds, .. }) = found.cloned() else { return };
        let (from, to) = (self.build(&bounds.from, INT), self.build(&bounds.to, INT));
        self.op(Op::Relation(Relation::AtLeast), &[position, from]);
        self.op(Op::Relation(Relation::AtMost), &[position, to]);
    }
}
