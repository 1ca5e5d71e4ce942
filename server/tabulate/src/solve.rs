//! Whether conditions can hold together. Small values are tried first, so most never reach the solver.

use std::fmt::Write;

use model::{BigInt, Prim, Relation, Symbol, Term, TermKind};
use refine::Query;
use rustc_hash::FxHashMap;

use crate::{
    conditions::{Condition, Conditions},
    linear::{compares, value},
};

/// Strings and names are only compared for equality, so they are numbered, from here.
const FIRST_LITERAL: usize = 1 << 30;

pub enum Solved {
    Possible(Values),
    Impossible,
    /// Why the solver could not tell.
    Unsure(String),
}

#[derive(Default)]
pub struct Values {
    pub numbers: FxHashMap<Symbol, BigInt>,
    literals: Vec<Term>,
}

impl Values {
    /// The string or the name that has this number.
    pub fn literal(&self, number: &BigInt) -> Option<&Term> {
        self.literals.get(usize::try_from(number).ok()?.checked_sub(FIRST_LITERAL)?)
    }

    pub fn is_literal(&self, term: &Term) -> bool {
        self.literals.contains(term)
    }

    fn leaf(&self, term: &Term) -> Option<BigInt> {
        match term.as_var() {
            Some(var) => self.numbers.get(&var.name).cloned(),
            None => self.literals.iter().position(|it| it == term).map(|at| (FIRST_LITERAL + at).into()),
        }
    }

    fn sum(&self, condition: &Condition) -> Option<BigInt> {
        let multiple = |(atom, factor): &(Term, BigInt)| Some(value(atom, &|leaf| self.leaf(leaf))? * factor);
        condition.sum.atoms.iter().map(multiple).sum()
    }

    /// Gives the unknown the smallest of a few likely values that keeps the conditions, whose other
    /// unknowns have values.
    fn choose(&mut self, name: Symbol, conditions: &[&Condition]) -> bool {
        self.numbers.insert(name, BigInt::ZERO);
        let mut candidates: Vec<BigInt> = (-3..=3).map(BigInt::from).collect();
        for gap in conditions.iter().filter_map(|it| Some(&it.bound - self.sum(it)?)) {
            candidates.extend((-1..=1).flat_map(|step| [&gap + step, step - &gap]));
        }
        candidates.sort_by_key(|it| (it.magnitude().clone(), *it < BigInt::ZERO));
        candidates.dedup();
        candidates.into_iter().any(|candidate| {
            self.numbers.insert(name, candidate);
            conditions.iter().all(|it| self.sum(it).is_some_and(|sum| compares(&sum, it.relation, &it.bound)))
        })
    }

    fn write(&self, term: &Term, unknowns: &[Symbol], out: &mut String) {
        let TermKind::Prim(operation, parts) = &term.kind else {
            let unknown = term.as_var().and_then(|var| unknowns.iter().position(|name| *name == var.name));
            _ = match (unknown, value(term, &|leaf| self.leaf(leaf)).unwrap_or_default()) {
                (Some(at), _) => write!(out, "x{at}"),
                (None, number) if number < BigInt::ZERO => write!(out, "(- {})", -number),
                (None, number) => write!(out, "{number}"),
            };
            return;
        };
        out.push_str(match operation {
            Prim::Add => "(+",
            Prim::Mul => "(*",
            Prim::Div => "(div",
            Prim::Mod => "(mod",
            Prim::Test(Relation::Less) => "(<",
            Prim::Test(Relation::AtMost) => "(<=",
            Prim::Test(Relation::Greater) => "(>",
            Prim::Test(Relation::AtLeast) => "(>=",
            Prim::Test(Relation::Unequal) => "(distinct",
            Prim::Test(_) => "(=",
            _ => "(-",
        });
        for part in parts {
            out.push(' ');
            self.write(part, unknowns, out);
        }
        out.push(')');
    }
}

/// `ask` gives the solver's values, if there are any, or why it cannot tell.
pub fn solve(
    conditions: &Conditions,
    ask: &mut dyn FnMut(&Query) -> Result<Option<String>, String>,
) -> Solved {
    if conditions.contradictory {
        return Solved::Impossible;
    }
    let (mut values, mut unknowns) = (Values::default(), Vec::<Symbol>::new());
    // Each condition goes with the last of its unknowns.
    let (mut settled, mut is_simple): (Vec<Vec<&Condition>>, bool) = (Vec::new(), true);
    for condition in &conditions.all {
        let mut last = None;
        for (atom, _) in &condition.sum.atoms {
            atom.walk(&mut |part| match &part.kind {
                TermKind::Var(var) => {
                    let at = unknowns.iter().position(|name| *name == var.name).unwrap_or(unknowns.len());
                    unknowns.extend((at == unknowns.len()).then_some(var.name));
                    last = last.max(Some(at));
                }
                TermKind::Str(_) | TermKind::Name { .. } if !values.literals.contains(part) => {
                    values.literals.push(part.clone())
                }
                _ => {}
            });
        }
        settled.resize(unknowns.len(), Vec::new());
        match last {
            Some(last) => settled[last].push(condition),
            None => is_simple = false,
        }
    }
    if is_simple && unknowns.iter().zip(&settled).all(|(&name, conditions)| values.choose(name, conditions)) {
        return Solved::Possible(values);
    }
    let names: Vec<String> = (0..unknowns.len()).map(|at| format!("x{at}")).collect();
    let mut script: String = names.iter().map(|name| format!("(declare-const {name} Int)\n")).collect();
    for condition in &conditions.all {
        script.push_str("(assert ");
        values.write(&condition.term(), &unknowns, &mut script);
        script.push_str(")\n");
    }
    match ask(&Query { script: script + "(check-sat)\n", shown: names.join(" ") }) {
        Ok(None) => Solved::Impossible,
        Err(why) => Solved::Unsure(why),
        Ok(Some(reply)) => {
            // The reply is `((x0 1) (x1 (- 2)))`.
            let number = |entry: &str| {
                let digits = entry.split_once(char::is_whitespace)?.1;
                digits.replace(|it: char| it != '-' && !it.is_ascii_digit(), "").parse::<BigInt>().ok()
            };
            values.numbers = unknowns.into_iter().zip(reply.split('x').skip(1).filter_map(number)).collect();
            Solved::Possible(values)
        }
    }
}
