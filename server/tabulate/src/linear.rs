//! Sums of multiples, the form in which conditions on integers are compared and shown.

use model::{BigInt, Prim, Relation, Symbol, Term, TermKind};
use num_traits::{Euclid, One, Signed, Zero};
use rustc_hash::FxHashMap;

/// Its atoms are unknowns, strings, names, and operations that are not linear.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Linear {
    pub atoms: Vec<(Term, BigInt)>,
    pub constant: BigInt,
}

pub fn integer(value: BigInt) -> Term {
    TermKind::Int(value).into()
}

impl Linear {
    /// `defined` has what some unknowns stand for.
    pub fn of(term: &Term, defined: &FxHashMap<Symbol, Linear>) -> Linear {
        let atom = |term: Term| Linear { atoms: vec![(term, BigInt::one())], constant: BigInt::ZERO };
        match &term.kind {
            TermKind::Int(value) => Linear { atoms: Vec::new(), constant: value.clone() },
            TermKind::Var(var) if let Some(sum) = defined.get(&var.name) => sum.clone(),
            TermKind::Prim(operation, parts) => {
                let parts: Vec<Linear> = parts.iter().map(|part| Linear::of(part, defined)).collect();
                match (operation, &parts[..]) {
                    (Prim::Add, [left, right]) => left.clone().plus(right, &BigInt::one()),
                    (Prim::Sub, [left, right]) => left.clone().plus(right, &-BigInt::one()),
                    (Prim::Neg, [only]) => Linear::default().plus(only, &-BigInt::one()),
                    (Prim::Mul, [factor, other] | [other, factor]) if factor.atoms.is_empty() => {
                        Linear::default().plus(other, &factor.constant)
                    }
                    _ => {
                        let whole =
                            Term::prim(*operation, parts.iter().map(Linear::term).collect::<Vec<_>>());
                        value(&whole, &|_| None)
                            .map_or_else(|| atom(whole), |it| Linear::of(&integer(it), defined))
                    }
                }
            }
            _ => atom(term.clone()),
        }
    }

    pub fn plus(mut self, other: &Linear, times: &BigInt) -> Linear {
        self.constant += &other.constant * times;
        for (atom, factor) in &other.atoms {
            match self.atoms.iter_mut().find(|(own, _)| own == atom) {
                Some((_, own)) => *own += factor * times,
                None => self.atoms.push((atom.clone(), factor * times)),
            }
        }
        self.atoms.retain(|(_, factor)| !factor.is_zero());
        self
    }

    /// With what is added before what is taken away.
    pub fn term(&self) -> Term {
        let multiple = |(atom, factor): &(Term, BigInt)| match factor.abs() {
            size if size.is_one() => (atom.clone(), factor.is_negative()),
            size => (Term::prim(Prim::Mul, [integer(size), atom.clone()]), factor.is_negative()),
        };
        let mut parts: Vec<(Term, bool)> = self.atoms.iter().map(multiple).collect();
        parts.extend(
            (!self.constant.is_zero()).then(|| (integer(self.constant.abs()), self.constant.is_negative())),
        );
        parts.sort_by_key(|(_, negative)| *negative);
        let mut parts = parts.into_iter();
        let first = match parts.next().filter(|_| !self.atoms.is_empty()) {
            None => return integer(self.constant.clone()),
            Some((first, true)) => Term::prim(Prim::Neg, [first]),
            Some((first, false)) => first,
        };
        parts.fold(first, |sum, (part, negative)| {
            Term::prim(if negative { Prim::Sub } else { Prim::Add }, [sum, part])
        })
    }
}

/// `None` if a leaf has no value, or a divisor is 0.
pub fn value(term: &Term, leaf: &dyn Fn(&Term) -> Option<BigInt>) -> Option<BigInt> {
    let (operation, parts) = match &term.kind {
        TermKind::Int(value) => return Some(value.clone()),
        TermKind::Prim(operation, parts) => (operation, parts),
        _ => return leaf(term),
    };
    let parts: Vec<BigInt> = parts.iter().map(|part| value(part, leaf)).collect::<Option<_>>()?;
    match (operation, &parts[..]) {
        (Prim::Neg, [only]) => Some(-only),
        (Prim::Add, [left, right]) => Some(left + right),
        (Prim::Sub, [left, right]) => Some(left - right),
        (Prim::Mul, [left, right]) => Some(left * right),
        (Prim::Div, [left, right]) if !right.is_zero() => Some(left.div_euclid(right)),
        (Prim::Mod, [left, right]) if !right.is_zero() => Some(left.rem_euclid(right)),
        _ => None,
    }
}

pub fn compares(left: &BigInt, relation: Relation, right: &BigInt) -> bool {
    match relation {
        Relation::Less => left < right,
        Relation::AtMost => left <= right,
        Relation::Greater => left > right,
        Relation::AtLeast => left >= right,
        Relation::Unequal => left != right,
        _ => left == right,
    }
}
