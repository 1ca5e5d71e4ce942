//! Finds the parts of a step and of a typing, in whatever order a judgment has its places.

use model::{Formula, FormulaKind, Judgment, Mode, Symbol, Term, TermKind, role};
use smallvec::SmallVec;

use crate::signature::Signature;

/// One part of a state, before and after a step.
#[derive(Clone, Copy)]
pub(crate) struct Change<'a> {
    pub before: &'a Term,
    pub after: &'a Term,
}

pub(crate) struct Transition<'a> {
    pub changes: SmallVec<[Change<'a>; 2]>,
    /// Whether the step shows something besides its states, as a label does.
    pub labelled: bool,
}

/// `Γ ⊢ subject : assigned`
#[derive(Clone, Copy)]
pub(crate) struct Typing<'a> {
    pub subject: &'a Term,
    pub assigned: &'a Term,
}

impl Signature {
    /// Reads any judgment as a step, by pairing each output with an input of its sort.
    pub(crate) fn transition<'a>(&self, formula: &'a Formula) -> Option<Transition<'a>> {
        let (name, args) = formula.as_judgment()?;
        let pairs: SmallVec<[(usize, usize); 2]> = match self.grammar.judgment(&name) {
            Some(judgment) if judgment.places.len() == args.len() => self.pair_places(judgment),
            _ if name == role::STEP => (0..args.len() / 2).map(|i| (i, i + args.len().div_ceil(2))).collect(),
            _ if args.len() == 2 => SmallVec::from_slice(&[(0, 1)]),
            _ => return None,
        };
        let first = pairs.iter().map(|pair| pair.0).min()?;
        Some(Transition {
            labelled: args.len() - first > 2 * pairs.len(),
            changes: pairs.iter().map(|&(i, j)| Change { before: &args[i], after: &args[j] }).collect(),
        })
    }

    pub(crate) fn step<'a>(&self, formula: &'a Formula) -> Option<Transition<'a>> {
        formula.as_judgment().filter(|(name, _)| *name == role::STEP).and_then(|_| self.transition(formula))
    }

    fn pair_places(&self, judgment: &Judgment) -> SmallVec<[(usize, usize); 2]> {
        let places = &judgment.places;
        let mut pairs = SmallVec::<[(usize, usize); 2]>::new();
        for (j, output) in places.iter().enumerate().filter(|(_, place)| place.mode != Mode::In) {
            let partner = (0..j).find(|&i| {
                let sorts = places[i].var.category.zip(output.var.category);
                places[i].mode != Mode::Out
                    && pairs.iter().all(|pair| pair.0 != i && pair.1 != i)
                    && sorts.is_some_and(|(one, other)| self.overlap(one, other))
            });
            pairs.extend(partner.map(|i| (i, j)));
        }
        pairs
    }

    /// The parts of a `typeOf` formula.
    pub(crate) fn typing<'a>(&self, formula: &'a Formula) -> Option<Typing<'a>> {
        let (name, args) = formula.as_judgment().filter(|(name, _)| *name == role::TYPE_OF)?;
        let (subject, assigned) = match self.grammar.judgment(&name) {
            Some(judgment) => self.typing_places(judgment)?,
            None => (args.len().checked_sub(2)?, args.len() - 1),
        };
        Some(Typing { subject: args.get(subject)?, assigned: args.get(assigned)? })
    }

    /// The positions of the expression and of its type, in a judgment that has both.
    pub(crate) fn typing_places(&self, judgment: &Judgment) -> Option<(usize, usize)> {
        let sorts = || judgment.places.iter().map(|place| place.var.category).enumerate();
        let (subject, _) = sorts().find(|(_, sort)| sort.is_some_and(|sort| self.holds_programs(sort)))?;
        let is_type = |sort: Option<Symbol>| sort.is_some_and(|sort| sort == role::TYPE);
        let later = || sorts().skip(subject + 1);
        let (assigned, _) = (later().find(|(_, sort)| is_type(*sort)))
            .or_else(|| later().next().filter(|_| judgment.name == role::TYPE_OF))?;
        Some((subject, assigned))
    }

    /// Takes apart states such as `⟨e, μ⟩`, and strips the context from `E[redex] ⟶ E[result]`.
    pub(crate) fn components<'a>(&self, transition: &Transition<'a>) -> SmallVec<[Change<'a>; 2]> {
        let mut found = SmallVec::new();
        transition.changes.iter().for_each(|change| self.split(*change, &mut found));
        found
    }

    fn split<'a>(&self, change: Change<'a>, found: &mut SmallVec<[Change<'a>; 2]>) {
        match (&change.before.kind, &change.after.kind) {
            (TermKind::Cons(name, befores), TermKind::Cons(other, afters))
                if name == other && befores.len() == afters.len() && self.is_configuration(*name) =>
            {
                let parts = befores.iter().zip(afters);
                parts.for_each(|(before, after)| self.split(Change { before, after }, found));
            }
            (TermKind::Plug { term: before, .. }, TermKind::Plug { term: after, .. }) => {
                found.push(Change { before, after })
            }
            (TermKind::Plug { term: before, .. }, _) => found.push(Change { before, ..change }),
            _ => found.push(change),
        }
    }

    /// Whether the constructor only bundles an expression with other state.
    fn is_configuration(&self, name: Symbol) -> bool {
        self.declarations(name).next().is_some_and(|found| {
            let sorts = || found.args().iter().filter_map(|arg| self.category(arg));
            !self.holds_programs(found.line.name)
                && sorts().any(|sort| self.holds_programs(sort) && !self.holds_values(sort))
                && !self.recursive.contains(&found.line.name)
        })
    }
}

/// The formulas that a premise asserts: itself, or those inside `∧`, `∃` and `for`.
pub(crate) fn asserted<'a>(formula: &'a Formula, visit: &mut dyn FnMut(&'a Formula)) {
    match &formula.kind {
        FormulaKind::And(parts) => parts.iter().for_each(|part| asserted(part, visit)),
        FormulaKind::For(inner, _) | FormulaKind::Exists(_, inner) => asserted(inner, visit),
        _ => visit(formula),
    }
}

pub(crate) fn assertions(premises: &[Formula]) -> SmallVec<[&Formula; 8]> {
    let mut found = SmallVec::new();
    premises.iter().for_each(|premise| asserted(premise, &mut |formula| found.push(formula)));
    found
}

/// The term that the formula requires to be a value.
pub(crate) fn required_value<'a>(signature: &Signature, formula: &'a Formula) -> Option<&'a Term> {
    match &formula.kind {
        FormulaKind::Judgment(name, args) if *name == VALUE_JUDGMENT && args.len() == 1 => Some(&args[0]),
        FormulaKind::Is(term, category) if signature.holds_values(*category) => Some(term),
        _ => None,
    }
}

/// `value t`
pub(crate) const VALUE_JUDGMENT: &str = "value";
/// `t -/-l-->`
pub(crate) const NO_STEP_JUDGMENT: &str = "nstep";
