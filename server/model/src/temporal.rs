//! What can be asked about all the runs of a program.

use crate::{Formula, ItemId, Symbol, Term};

/// `proposition unlocked(z): S ⊎ {free(z)}`. Several with one name and arity are alternatives.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Proposition {
    pub id: ItemId,
    pub name: Symbol,
    pub parameters: Vec<Term>,
    /// One pattern for each input of `step`.
    pub state: Vec<Term>,
    pub guard: Option<Formula>,
    /// `@final`: it holds only of states that have no step.
    pub is_final: bool,
    /// `@error`: a run that ends in such a state has failed.
    pub is_error: bool,
}

/// A formula of linear temporal logic.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Ltl {
    Truth(bool),
    /// A proposition and its arguments, which may be `_`.
    Atom(Symbol, Vec<Term>),
    Unary(Modality, Box<Ltl>),
    Binary(Connective, Box<Ltl>, Box<Ltl>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Modality {
    Not,
    Next,
    Always,
    Eventually,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Connective {
    And,
    Or,
    Implies,
    Iff,
    Until,
    Release,
    WeakUntil,
}

/// What there is to run.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Input {
    /// The language's `start` makes a state of it.
    Program(Term),
    /// One term for each input of `step`.
    State(Vec<Term>),
}

/// What a test claims of the runs of a program.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Behaviour {
    /// `outputs`: these, each a list of items, are all that its final states have printed.
    Outputs(Vec<Vec<Term>>),
    /// `reaches`: some state fits these patterns.
    Reaches(Vec<Term>),
    /// `⊨`
    Satisfies(Ltl),
}

impl Input {
    pub fn terms(&self) -> &[Term] {
        match self {
            Input::Program(term) => std::slice::from_ref(term),
            Input::State(state) => state,
        }
    }

    pub fn terms_mut(&mut self) -> &mut [Term] {
        match self {
            Input::Program(term) => std::slice::from_mut(term),
            Input::State(state) => state,
        }
    }
}

impl Behaviour {
    pub fn terms_mut(&mut self) -> Vec<&mut Term> {
        let mut todo = match self {
            Behaviour::Outputs(outputs) => return outputs.iter_mut().flatten().collect(),
            Behaviour::Reaches(state) => return state.iter_mut().collect(),
            Behaviour::Satisfies(formula) => vec![formula],
        };
        let mut terms = Vec::new();
        while let Some(formula) = todo.pop() {
            match formula {
                Ltl::Truth(_) => {}
                Ltl::Atom(_, arguments) => terms.extend(arguments),
                Ltl::Unary(_, inner) => todo.push(inner),
                Ltl::Binary(_, left, right) => todo.extend([&mut **left, right]),
            }
        }
        terms
    }
}
