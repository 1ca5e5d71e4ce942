//! Declarative subtyping and subsumption, against the algorithm that textbooks derive from them.

use std::fmt;

use crate::support::Definition;

#[derive(Clone, PartialEq)]
enum Type {
    /// `Bot`, `Nat`, `Int`, `Real` and `Top`, in their order.
    Base(usize),
    Arrow(Box<Type>, Box<Type>),
    Record(Vec<(char, Type)>),
}

const BASES: [&str; 5] = ["Bot", "Nat", "Int", "Real", "Top"];

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Type::Base(rank) => f.write_str(BASES[*rank]),
            Type::Arrow(from, to) => write!(f, "({from} → {to})"),
            Type::Record(fields) => {
                let fields: Vec<_> = fields.iter().map(|(label, field)| format!("{label}:{field}")).collect();
                write!(f, "{{{}}}", fields.join(", "))
            }
        }
    }
}

fn below(lower: &Type, upper: &Type) -> bool {
    match (lower, upper) {
        (Type::Base(0), _) | (_, Type::Base(4)) => true,
        (Type::Base(lower), Type::Base(upper)) => lower <= upper,
        (Type::Arrow(from, to), Type::Arrow(wider, looser)) => below(wider, from) && below(to, looser),
        (Type::Record(has), Type::Record(wants)) => wants
            .iter()
            .all(|(label, wanted)| has.iter().any(|(other, field)| other == label && below(field, wanted))),
        _ => false,
    }
}

fn random_type(random: &mut fastrand::Rng, depth: usize) -> Type {
    match random.usize(..if depth == 0 { 1 } else { 4 }) {
        0 => Type::Base(random.usize(..5)),
        1 => Type::Arrow(Box::new(random_type(random, depth - 1)), Box::new(random_type(random, depth - 1))),
        _ => {
            let mut labels = ['a', 'b', 'c'];
            random.shuffle(&mut labels);
            Type::Record(
                labels[..random.usize(..3)]
                    .iter()
                    .map(|&label| (label, random_type(random, depth - 1)))
                    .collect(),
            )
        }
    }
}

/// A type of much the same shape, so that about half of the pairs are related.
fn vary(random: &mut fastrand::Rng, of: &Type) -> Type {
    match of {
        _ if random.usize(..8) == 0 => random_type(random, 1),
        Type::Base(_) if random.bool() => Type::Base(random.usize(..5)),
        Type::Base(_) => of.clone(),
        Type::Arrow(from, to) => Type::Arrow(Box::new(vary(random, from)), Box::new(vary(random, to))),
        Type::Record(fields) => {
            let mut fields: Vec<_> =
                fields.iter().map(|(label, field)| (*label, vary(random, field))).collect();
            random.shuffle(&mut fields);
            fields.truncate(random.usize(1..4));
            Type::Record(fields)
        }
    }
}

#[test]
fn chains_of_rules_agree_with_the_algorithm() {
    let definition = Definition::open("test-data/machine/declarative.lan");
    let mut related = 0;
    for seed in 0..200 {
        let random = &mut fastrand::Rng::with_seed(seed);
        let lower = random_type(random, 2);
        let upper = vary(random, &lower);
        let expected = below(&lower, &upper);
        related += usize::from(expected);
        for question in [format!("{lower} <: {upper}"), format!("∅ ⊢ λp:{lower}. (λq:{upper}. zero) p : _")]
        {
            assert_eq!(definition.holds(&question), Some(expected), "{question}");
        }
    }
    assert!((50..170).contains(&related), "{related} pairs were related");
}

#[test]
fn a_term_has_its_own_type_where_subtyping_is_not_reflexive() {
    let definition = Definition::open("test-data/checks/sound/natural.lan");
    for formula in ["∅ ⊢ new unit : Ref Unit", "∅ ⊢ !new unit : Unit", "{a ↦ ?T} ⊢ a : Ref Unit"]
    {
        assert_eq!(definition.holds(formula), Some(true), "{formula}");
    }
    assert_eq!(definition.holds("Ref Unit <: Ref Unit"), Some(false));
}
