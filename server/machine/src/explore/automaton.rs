//! The automaton of the paths that satisfy a formula, built as far as the states that it meets need.
//!
//! A state of it is a set of formulas that the rest of the path must satisfy. A path is accepted if it puts no
//! "until" off for ever.

use std::rc::Rc;

use model::{Budget, Connective, Ltl, Modality, Symbol, Term};
use rustc_hash::FxHashMap;

use crate::Doubt;

/// Which atoms hold of a state, a bit for each.
pub type Label = u64;
/// A set of "until"s, a bit for each.
pub type Promises = u64;

const MOST_CHOICES: usize = 1 << 12;

/// A formula whose negations are at its atoms.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Truth(bool),
    Atom(usize, bool),
    And(usize, usize),
    Or(usize, usize),
    Next(usize),
    Until(usize, usize),
    Release(usize, usize),
}

/// One way for formulas to hold, given what holds now.
#[derive(Clone, Default)]
struct Choice {
    next: Vec<usize>,
    put_off: Promises,
}

#[derive(Clone, Copy)]
pub struct Move {
    pub to: u32,
    pub put_off: Promises,
}

#[derive(Default)]
pub struct Automaton {
    pub atoms: Vec<(Symbol, Vec<Term>)>,
    nodes: Vec<Node>,
    /// The bit of each "until" that the formula has.
    promises: FxHashMap<usize, Promises>,
    /// The first is the formula's own.
    states: Vec<Vec<usize>>,
    numbers: FxHashMap<Vec<usize>, u32>,
    pub moves: Vec<Vec<Move>>,
    known_moves: FxHashMap<(u32, Label), u32>,
}

fn too_large(what: &str) -> Doubt {
    Doubt::Unrunnable(format!("the formula has too many {what}"))
}

fn position<T: PartialEq>(all: &mut Vec<T>, item: T) -> usize {
    all.iter().position(|other| *other == item).unwrap_or_else(|| {
        all.push(item);
        all.len() - 1
    })
}

impl Automaton {
    /// Of the paths that falsify the formula.
    pub fn against(formula: &Ltl) -> Result<Automaton, Doubt> {
        let mut automaton = Automaton::default();
        let [_, denied] = automaton.add(formula);
        if automaton.atoms.len() > Label::BITS as usize {
            return Err(too_large("propositions: the most is 64"));
        }
        let mut used = vec![false; automaton.nodes.len()];
        used[denied] = true;
        for (at, node) in automaton.nodes.iter().enumerate().rev() {
            match *node {
                _ if !used[at] => continue,
                Node::Truth(_) | Node::Atom(..) => {}
                Node::Next(inner) => used[inner] = true,
                Node::And(a, b) | Node::Or(a, b) | Node::Until(a, b) | Node::Release(a, b) => {
                    (used[a], used[b]) = (true, true);
                }
            }
            if let Node::Until(..) = node {
                let bit = Promises::checked_shl(1, automaton.promises.len() as u32);
                automaton.promises.insert(at, bit.ok_or_else(|| too_large("eventualities: the most is 64"))?);
            }
        }
        automaton.state(vec![denied]);
        Ok(automaton)
    }

    pub fn all_promises(&self) -> Promises {
        self.promises.values().fold(0, |all, bit| all | bit)
    }

    /// Whether every path from this state is accepted.
    pub fn asks_nothing(&self, state: u32) -> bool {
        self.states[state as usize].is_empty()
    }

    fn node(&mut self, node: Node) -> usize {
        position(&mut self.nodes, node)
    }

    /// The formula and its negation.
    fn add(&mut self, formula: &Ltl) -> [usize; 2] {
        use Node::*;
        let [yes, no] = [true, false].map(|truth| self.node(Truth(truth)));
        let both = match formula {
            Ltl::Truth(truth) => [Truth(*truth), Truth(!truth)],
            Ltl::Atom(name, arguments) => {
                let atom = position(&mut self.atoms, (*name, arguments.iter().map(Term::unplaced).collect()));
                [Atom(atom, true), Atom(atom, false)]
            }
            Ltl::Unary(modality, inner) => {
                let [a, not_a] = self.add(inner);
                match modality {
                    Modality::Not => return [not_a, a],
                    Modality::Next => [Next(a), Next(not_a)],
                    Modality::Always => [Release(no, a), Until(yes, not_a)],
                    Modality::Eventually => [Until(yes, a), Release(no, not_a)],
                }
            }
            Ltl::Binary(connective, left, right) => {
                let ([a, not_a], [b, not_b]) = (self.add(left), self.add(right));
                match connective {
                    Connective::And => [And(a, b), Or(not_a, not_b)],
                    Connective::Or => [Or(a, b), And(not_a, not_b)],
                    Connective::Implies => [Or(not_a, b), And(a, not_b)],
                    Connective::Iff => [(b, not_b), (not_b, b)].map(|(with_a, without)| {
                        Or(self.node(And(a, with_a)), self.node(And(not_a, without)))
                    }),
                    Connective::Until => [Until(a, b), Release(not_a, not_b)],
                    Connective::Release => [Release(a, b), Until(not_a, not_b)],
                    Connective::WeakUntil => {
                        [Release(b, self.node(Or(a, b))), Until(not_b, self.node(And(not_a, not_b)))]
                    }
                }
            }
        };
        both.map(|node| self.node(node))
    }

    fn state(&mut self, formulas: Vec<usize>) -> u32 {
        *self.numbers.entry(formulas).or_insert_with_key(|formulas| {
            self.states.push(formulas.clone());
            self.states.len() as u32 - 1
        })
    }

    /// Where in [`Automaton::moves`] the moves from a state are, when these atoms hold.
    pub fn moves_from(&mut self, state: u32, label: Label, budget: &mut Budget) -> Result<u32, Doubt> {
        if let Some(&known) = self.known_moves.get(&(state, label)) {
            return Ok(known);
        }
        let mut tableau = Tableau { automaton: self, label, known: FxHashMap::default(), budget };
        let mut choices = vec![Choice::default()];
        for &formula in &self.states[state as usize] {
            let own = tableau.choices(formula)?;
            choices = tableau.both(&choices, &own)?;
        }
        let moves =
            choices.into_iter().map(|it| Move { to: self.state(it.next), put_off: it.put_off }).collect();
        self.moves.push(moves);
        Ok(*self.known_moves.entry((state, label)).or_insert(self.moves.len() as u32 - 1))
    }
}

struct Tableau<'a, 'b> {
    automaton: &'a Automaton,
    label: Label,
    known: FxHashMap<usize, Rc<[Choice]>>,
    budget: &'a mut Budget<'b>,
}

impl Choice {
    fn asks_no_more_than(&self, other: &Choice) -> bool {
        self.put_off & !other.put_off == 0 && self.next.iter().all(|it| other.next.binary_search(it).is_ok())
    }
}

impl Tableau<'_, '_> {
    fn choices(&mut self, formula: usize) -> Result<Rc<[Choice]>, Doubt> {
        if let Some(known) = self.known.get(&formula) {
            return Ok(known.clone());
        }
        let only_if = |holds: bool| Vec::from_iter(holds.then(Choice::default));
        let again =
            [Choice { next: vec![formula], put_off: *self.automaton.promises.get(&formula).unwrap_or(&0) }];
        let choices = match self.automaton.nodes[formula] {
            Node::Truth(truth) => only_if(truth),
            Node::Atom(atom, truth) => only_if((self.label >> atom & 1 != 0) == truth),
            Node::Next(inner) => vec![Choice { next: vec![inner], put_off: 0 }],
            node @ (Node::And(a, b) | Node::Or(a, b) | Node::Until(a, b) | Node::Release(a, b)) => {
                let (a, b) = (self.choices(a)?, self.choices(b)?);
                match node {
                    Node::And(..) => self.both(&a, &b)?,
                    Node::Or(..) => self.either(&a, &b)?,
                    Node::Until(..) => self.both(&a, &again).and_then(|later| self.either(&b, &later))?,
                    _ => self.either(&a, &again).and_then(|released| self.both(&b, &released))?,
                }
            }
        };
        Ok(self.known.entry(formula).or_insert(choices.into()).clone())
    }

    fn either(&mut self, first: &[Choice], second: &[Choice]) -> Result<Vec<Choice>, Doubt> {
        self.weakest(first.iter().chain(second).cloned())
    }

    fn both(&mut self, first: &[Choice], second: &[Choice]) -> Result<Vec<Choice>, Doubt> {
        let joined = |a: &Choice, b: &Choice| {
            let mut next = [&a.next[..], &b.next].concat();
            next.sort_unstable();
            next.dedup();
            Choice { next, put_off: a.put_off | b.put_off }
        };
        self.weakest(first.iter().flat_map(|a| second.iter().map(move |b| joined(a, b))))
    }

    fn weakest(&mut self, choices: impl Iterator<Item = Choice>) -> Result<Vec<Choice>, Doubt> {
        let mut kept: Vec<Choice> = Vec::new();
        for choice in choices {
            self.budget.spend(1 + kept.len() as u64 / 8)?;
            if !kept.iter().any(|other| other.asks_no_more_than(&choice)) {
                kept.retain(|other| !choice.asks_no_more_than(other));
                kept.push(choice);
            }
            if kept.len() > MOST_CHOICES {
                return Err(too_large("cases"));
            }
        }
        Ok(kept)
    }
}
