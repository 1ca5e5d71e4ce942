//! The facts of a class as conditions on its inputs alone, without those that others imply.

use machine::lazy::Class;
use model::{BigInt, Prim, Relation, Symbol, Term, TermKind};
use num_traits::{One, Signed, Zero};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    linear::{Linear, compares, integer},
    variables,
};

/// A value whose term would have more nodes keeps its name, and an equation.
const MAX_INLINED: usize = 40;

/// `atoms RELATION bound`, where the first atom's factor is positive.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Condition {
    pub sum: Linear,
    pub relation: Relation,
    pub bound: BigInt,
}

#[derive(Default)]
pub struct Conditions {
    pub all: Vec<Condition>,
    /// What the unknowns that are computed, or that can have only one value, stand for.
    defined: FxHashMap<Symbol, Linear>,
    pub contradictory: bool,
}

impl Condition {
    fn new(mut difference: Linear, mut relation: Relation) -> Condition {
        // Unknowns are numbered as they occur.
        difference.atoms.sort_by_key(|(atom, _)| {
            atom.as_var().map_or((usize::MAX, ""), |it| (it.name.len(), it.name.as_str()))
        });
        if difference.atoms.first().is_some_and(|(_, factor)| factor.is_negative()) {
            difference = Linear::default().plus(&difference, &-BigInt::one());
            relation = match relation {
                Relation::Less => Relation::Greater,
                Relation::Greater => Relation::Less,
                Relation::AtMost => Relation::AtLeast,
                Relation::AtLeast => Relation::AtMost,
                same => same,
            };
        }
        Condition { bound: -std::mem::take(&mut difference.constant), sum: difference, relation }
    }

    /// What is taken away on the left is added on the right.
    pub fn term(&self) -> Term {
        let (left, right): (Vec<_>, Vec<_>) =
            self.sum.atoms.iter().cloned().partition(|(_, it)| it.is_positive());
        let right = right.into_iter().map(|(atom, factor)| (atom, -factor)).collect();
        let sides = [
            Linear { atoms: left, constant: BigInt::ZERO },
            Linear { atoms: right, constant: self.bound.clone() },
        ];
        Term::prim(Prim::Test(self.relation), sides.map(|side| side.term()))
    }

    fn least(&self) -> Option<BigInt> {
        match self.relation {
            Relation::Greater => Some(&self.bound + 1),
            Relation::AtLeast | Relation::Equal => Some(self.bound.clone()),
            _ => None,
        }
    }

    fn most(&self) -> Option<BigInt> {
        match self.relation {
            Relation::Less => Some(&self.bound - 1),
            Relation::AtMost | Relation::Equal => Some(self.bound.clone()),
            _ => None,
        }
    }
}

impl Conditions {
    /// `more` are comparisons that hold beside the class's facts. Of its inputs, only those that are
    /// `shown` keep their unknowns.
    pub fn of(class: &Class, shown: &[usize], more: &[Term]) -> Conditions {
        let calls = class.unknowns.iter().flat_map(|it| &it.calls).map(|(_, result)| result);
        let mut used: FxHashSet<Symbol> =
            shown.iter().map(|&at| &class.inputs[at]).chain(calls).flat_map(variables).collect();
        let mut conditions = Conditions::default();
        let mut comparisons = Vec::new();
        let mut equations = Vec::new();
        for fact in class.facts.iter().chain(more) {
            let TermKind::Prim(Prim::Test(relation), sides) = &fact.kind else { continue };
            if let TermKind::Prim(Prim::Div | Prim::Mod, parts) = &sides[1].kind {
                comparisons.push((parts[1].clone(), Relation::Unequal, integer(BigInt::ZERO)));
            }
            match (sides[0].as_var(), relation, &sides[1].kind) {
                (Some(var), Relation::Equal, TermKind::Prim(..)) if used.insert(var.name) => {
                    equations.push((var.name, &sides[0], &sides[1]))
                }
                _ => comparisons.push((sides[0].clone(), *relation, sides[1].clone())),
            }
        }
        // A goal that wakes and waits again becomes the newest, so an equation may precede those that it needs.
        let mut open: FxHashSet<Symbol> = equations.iter().map(|(name, ..)| *name).collect();
        while !equations.is_empty() {
            let is_ready =
                |(_, _, value): &(_, _, &Term)| variables(value).iter().all(|it| !open.contains(it));
            let ready = equations.iter().position(is_ready);
            let (name, var, value) = equations.remove(ready.unwrap_or(0));
            open.remove(&name);
            let (sum, mut size) = (Linear::of(value, &conditions.defined), 0);
            sum.atoms
                .iter()
                .filter(|(atom, _)| atom.as_var().is_none())
                .for_each(|(atom, _)| atom.walk(&mut |_| size += 1));
            if ready.is_some() && size <= MAX_INLINED {
                conditions.defined.insert(name, sum);
            } else {
                comparisons.push((var.clone(), Relation::Equal, value.clone()));
            }
        }
        while conditions.simplify(&comparisons) {}
        conditions.contradictory |=
            conditions.all.iter().any(|condition| conditions.is_out_of_range(condition));
        conditions
    }

    /// Returns whether an unknown was found to have one value, so that more may be simplified.
    fn simplify(&mut self, comparisons: &[(Term, Relation, Term)]) -> bool {
        let mut groups: indexmap::IndexMap<Vec<(Term, BigInt)>, Vec<Condition>, rustc_hash::FxBuildHasher> =
            Default::default();
        for (left, relation, right) in comparisons {
            let difference =
                Linear::of(left, &self.defined).plus(&Linear::of(right, &self.defined), &-BigInt::one());
            let condition = Condition::new(difference, *relation);
            match condition.sum.atoms.is_empty() {
                true => self.contradictory |= !compares(&BigInt::ZERO, condition.relation, &condition.bound),
                false => groups.entry(condition.sum.atoms.clone()).or_default().push(condition),
            }
        }
        self.all.clear();
        for group in groups.into_values() {
            let with = |relation, bound| Condition { sum: group[0].sum.clone(), relation, bound };
            let mut excluded: Vec<&BigInt> =
                group.iter().filter(|it| it.relation == Relation::Unequal).map(|it| &it.bound).collect();
            excluded.sort();
            excluded.dedup();
            let mut least =
                group.iter().filter_map(|it| Some((it.least()?, it.clone()))).max_by_key(|it| it.0.clone());
            let mut most =
                group.iter().filter_map(|it| Some((it.most()?, it.clone()))).min_by_key(|it| it.0.clone());
            for &value in &excluded {
                least = least.map(|it| {
                    if it.0 == *value { (value + 1, with(Relation::Greater, value.clone())) } else { it }
                });
            }
            for &value in excluded.iter().rev() {
                most = most.map(|it| {
                    if it.0 == *value { (value - 1, with(Relation::Less, value.clone())) } else { it }
                });
            }
            match (&least, &most, &group[0].sum.atoms[..]) {
                (Some(least), Some(most), _) if least.0 > most.0 => self.contradictory = true,
                (Some(least), Some(most), [(atom, factor)])
                    if least.0 == most.0
                        && (&least.0 % factor).is_zero()
                        && let Some(var) = atom.as_var() =>
                {
                    let fixed = FxHashMap::from_iter([(
                        var.name,
                        Linear { atoms: Vec::new(), constant: &least.0 / factor },
                    )]);
                    self.defined.values_mut().for_each(|sum| *sum = Linear::of(&sum.term(), &fixed));
                    self.defined.extend(fixed);
                    return true;
                }
                (Some(least), Some(most), _) if least.0 == most.0 => {
                    self.all.push(with(Relation::Equal, least.0.clone()))
                }
                _ => {
                    excluded.retain(|&it| {
                        least.as_ref().is_none_or(|end| *it > end.0)
                            && most.as_ref().is_none_or(|end| *it < end.0)
                    });
                    self.all.extend(least.into_iter().chain(most).map(|(_, condition)| condition));
                    self.all.extend(excluded.into_iter().map(|value| with(Relation::Unequal, value.clone())));
                }
            }
        }
        false
    }

    /// Whether the bounds on the atoms of a sum keep it from what the condition asks.
    fn is_out_of_range(&self, condition: &Condition) -> bool {
        let extreme = |is_least: bool| -> Option<BigInt> {
            let multiple = |(atom, factor): &(Term, BigInt)| {
                let mut own = self
                    .all
                    .iter()
                    .filter(|it| matches!(&it.sum.atoms[..], [(only, one)] if only == atom && one.is_one()));
                Some(
                    own.find_map(|it| if is_least == factor.is_positive() { it.least() } else { it.most() })?
                        * factor,
                )
            };
            condition.sum.atoms.iter().map(multiple).sum()
        };
        condition.sum.atoms.len() > 1
            && (extreme(true).zip(condition.most()).is_some_and(|(least, most)| least > most)
                || extreme(false).zip(condition.least()).is_some_and(|(most, least)| least > most))
    }

    pub fn are_linear(&self) -> bool {
        self.all.iter().flat_map(|it| &it.sum.atoms).all(|(atom, _)| !matches!(atom.kind, TermKind::Prim(..)))
    }

    /// Puts in what the computed unknowns stand for.
    pub fn inline(&self, term: &mut Term) {
        term.substitute(&|name| self.defined.get(&name).map(Linear::term));
    }
}
