//! Sums, differences, products and comparisons of numbers and numerals, as in `n' = n + 1` and `n > 0`.

use model::{Formula, FormulaKind, Grammar, Prim, Relation, Symbol, Term, TermKind, Var};

use super::conditions::{Case, words};
use crate::ott::{Definition, Element, Production};

/// Each difference doubles the cases.
const MOST_ELEMENTS: usize = 16;
/// In a hom, these show that the numbers wrap around.
const WRAPPING: [&str; 5] = ["mod", "word", "wrap", "32", "64"];
const SUBTRACTING: [&str; 4] = ["-", "minus", "sub", "pred"];

/// What a difference is where it would be below zero.
#[derive(Clone, Copy, PartialEq)]
enum Shortfall {
    Negative,
    /// As the provers' subtraction of natural numbers has it.
    Zero,
    /// The homs say it by addition, so the condition fails.
    Undefined,
    /// Nothing says, so a question that gets there is undecided.
    Unknown,
}

/// An expression's value, under premises.
type Value = (Vec<Formula>, Term);

struct Arithmetic<'a> {
    definition: &'a Definition,
    shortfall: Shortfall,
}

/// The rules of a side condition that compares numbers.
pub(super) fn condition(definition: &Definition, production: &Production) -> Option<Vec<Case>> {
    let (arithmetic, elements) = (Arithmetic::of(definition, production)?, &production.elements[..]);
    let places: Vec<Var> = production.slots().map(|slot| definition.var(slot)).collect();
    let terms: Vec<Term> = places.iter().copied().map(Term::from).collect();
    let is_equals = |element: &Element| element.as_token().and_then(comparison) == Some(Relation::Equal);
    let is_truth = |element: &Element| element.as_slot().is_some_and(|it| !definition.sorts[it.sort].numeric);
    let (place, compared) = match elements {
        [truth, equals, rest @ ..] if is_truth(truth) && is_equals(equals) => (0, rest),
        [rest @ .., equals, truth] if is_truth(truth) && is_equals(equals) => (places.len() - 1, rest),
        _ => {
            return Some(
                arithmetic.compared(elements, true)?.into_iter().map(|it| (it, terms.clone())).collect(),
            );
        }
    };
    let mut cases = Vec::new();
    for holds in [true, false] {
        let mut terms = terms.clone();
        terms[place] = constant(&definition.grammar, places[place].category?, &holds.to_string())?;
        cases.extend(arithmetic.compared(compared, holds)?.into_iter().map(|it| (it, terms.clone())));
    }
    Some(cases)
}

/// The term of a meta production such as `0` or `n1 + n2`.
pub(super) fn numeral(definition: &Definition, production: &Production) -> Option<Term> {
    let values = Arithmetic::of(definition, production)?.values(&production.elements)?;
    let [(_, value)] = <[Value; 1]>::try_from(values).ok().filter(|[(premises, _)]| premises.is_empty())?;
    embedded(definition, production.sort, value)
}

/// The number as a member of the sort, if that has one production for numbers.
pub(super) fn embedded(definition: &Definition, sort: usize, number: Term) -> Option<Term> {
    let is_number = |it: &&Production| {
        !it.meta && matches!(it.elements[..], [Element::Slot(slot)] if definition.sorts[slot.sort].numeric)
    };
    let mut forms = definition.productions_of(definition.top(sort)).filter(is_number);
    Some(TermKind::Cons(forms.next().filter(|_| forms.next().is_none())?.name, vec![number]).into())
}

fn zero() -> Term {
    TermKind::Int(0.into()).into()
}

impl<'a> Arithmetic<'a> {
    fn of(definition: &'a Definition, production: &Production) -> Option<Arithmetic<'a>> {
        let homs: Vec<String> =
            production.homs.iter().filter(|it| it.is_for_prover()).map(|it| it.body.to_lowercase()).collect();
        let says = |words: &[&str]| {
            let is_own = |word: &str| production.elements.iter().any(|it| it.as_token() == Some(word));
            homs.iter()
                .filter(|hom| words.iter().any(|it| hom.contains(it) && (*it == "-" || !is_own(it))))
                .count()
        };
        let mut numbers = production.slots().map(|it| &definition.sorts[it.sort]).filter(|it| it.numeric);
        let shortfall = match (numbers.all(|sort| sort.unsigned), says(&SUBTRACTING)) {
            (false, _) => Shortfall::Negative,
            _ if homs.is_empty() => Shortfall::Unknown,
            (_, 0) => Shortfall::Undefined,
            (_, subtracting) if subtracting == homs.len() => Shortfall::Zero,
            _ => Shortfall::Unknown,
        };
        (says(&WRAPPING) == 0 && production.elements.len() <= MOST_ELEMENTS)
            .then_some(Arithmetic { definition, shortfall })
    }

    /// The premises of each way in which the comparison holds, or else fails.
    fn compared(&self, elements: &[Element], holds: bool) -> Option<Vec<Vec<Formula>>> {
        let Some((left, token, right)) = split(elements, |token| comparison(token).is_some()) else {
            return self.compared(bracketed(elements)?, holds);
        };
        let relation = comparison(token).and_then(|it| if holds { Some(it) } else { it.opposite() })?;
        if let Some((_, _, middle)) = split(left, |token| comparison(token).is_some()).filter(|_| holds) {
            // `1 <= i <= n`
            let [before, after] =
                [left, &elements[left.len() - middle.len()..]].map(|it| self.compared(it, true));
            let ([before], [after]) = (&before?[..], &after?[..]) else { return None };
            return Some(vec![[&before[..], after].concat()]);
        }
        let case = |(mut premises, left, right): (Vec<Formula>, Term, Term)| {
            premises.push(Formula::relation(relation, left, right));
            premises
        };
        Some(self.pairs(left, right)?.into_iter().map(case).collect())
    }

    fn pairs(&self, left: &[Element], right: &[Element]) -> Option<Vec<(Vec<Formula>, Term, Term)>> {
        let (lefts, rights) = (self.values(left)?, self.values(right)?);
        let with = |(first, left): &Value| {
            let pair = |(second, right): &Value| ([&first[..], second].concat(), left.clone(), right.clone());
            rights.iter().map(pair).collect::<Vec<_>>()
        };
        Some(lefts.iter().flat_map(with).collect())
    }

    fn values(&self, elements: &[Element]) -> Option<Vec<Value>> {
        let operation = split(elements, |it| matches!(it, "+" | "-"))
            .or_else(|| split(elements, |it| matches!(it, "*" | "×")));
        let Some((left, operator, right)) = operation else {
            let term = match elements {
                [Element::Slot(slot)] if self.definition.sorts[slot.sort].numeric => {
                    Term::from(self.definition.var(slot))
                }
                [Element::Token(numeral)] => TermKind::Int(numeral.parse().ok()?).into(),
                _ => return self.values(bracketed(elements)?),
            };
            return Some(vec![(Vec::new(), term)]);
        };
        let values = |(premises, left, right): (Vec<Formula>, Term, Term)| match operator {
            "-" => self.differences(premises, left, right),
            "+" => vec![(premises, Term::prim(Prim::Add, [left, right]))],
            _ => vec![(premises, Term::prim(Prim::Mul, [left, right]))],
        };
        Some(self.pairs(left, right)?.into_iter().flat_map(values).collect())
    }

    fn differences(&self, premises: Vec<Formula>, left: Term, right: Term) -> Vec<Value> {
        let difference = Term::prim(Prim::Sub, [left.clone(), right.clone()]);
        let when =
            |relation| [&premises[..], &[Formula::relation(relation, left.clone(), right.clone())]].concat();
        let short = match self.shortfall {
            Shortfall::Negative => return vec![(premises, difference)],
            Shortfall::Zero => Some(when(Relation::Less)),
            Shortfall::Undefined => None,
            Shortfall::Unknown => Some([when(Relation::Less), vec![FormulaKind::Missing.into()]].concat()),
        };
        [(when(Relation::AtLeast), difference)].into_iter().chain(short.map(|it| (it, zero()))).collect()
    }
}

/// Around the last such operator that is outside all parentheses.
fn split(elements: &[Element], is_operator: fn(&str) -> bool) -> Option<(&[Element], &str, &[Element])> {
    let mut depth = 0;
    let at = elements.iter().map(Element::as_token).rposition(|token| {
        depth += i32::from(token == Some(")")) - i32::from(token == Some("("));
        depth == 0 && token.is_some_and(is_operator)
    })?;
    Some((&elements[..at], elements[at].as_token()?, &elements[at + 1..]))
}

fn bracketed(elements: &[Element]) -> Option<&[Element]> {
    let [open, inner @ .., close] = elements else { return None };
    ((open.as_token(), close.as_token()) == (Some("("), Some(")"))).then_some(inner)
}

pub(crate) fn comparison(token: &str) -> Option<Relation> {
    Some(match token {
        "<" => Relation::Less,
        "<=" | "≤" => Relation::AtMost,
        ">" => Relation::Greater,
        ">=" | "≥" => Relation::AtLeast,
        "=" | "==" => Relation::Equal,
        "!=" | "<>" | "/=" | "=/=" | "≠" | "noteq" => Relation::Unequal,
        _ => return None,
    })
}

/// The member of the category that is written as this one word.
fn constant(grammar: &Grammar, category: Symbol, word: &str) -> Option<Term> {
    let base = grammar.widest(category);
    let spelt = |it: &&model::Production| it.notation.as_ref().and_then(|it| words(&it.elements));
    Some(
        grammar.productions(&base).find(|it| spelt(it).is_some_and(|words| words == [word]))?.term.unplaced(),
    )
}
