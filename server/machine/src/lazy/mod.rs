//! Driving: running a function or a formula on unknowns, to list the classes of its inputs.
//!
//! Functions compile to lazy code for the machine (`compile`). A [`Driver`] answers each pause of that
//! code with a choice among constructors, and deepens its search in passes. Arithmetic on unknowns is
//! left to goals that wait, which a caller sees as a class's facts and may put to a solver.

mod class;
mod compile;
mod deepening;
mod domain;
mod driver;
mod matching;
mod records;
mod relation;
mod runtime;
mod shares;
mod signs;
mod unique;

use model::{Budget, Formula, Origin, Symbol, Term};

pub use self::{
    domain::{Domain, Shape, TypeId},
    driver::Driver,
    relation::{Solutions, solutions},
};
use crate::Doubt;

/// What to run, over variables that stand for the inputs.
#[derive(Clone, Debug)]
pub struct Question {
    pub inputs: Vec<Symbol>,
    /// They run first. Inputs on which one does not hold get no row.
    pub assumed: Vec<Formula>,
    pub body: Term,
    /// What must hold of [`Question::RESULT`]. It runs before the rest of the result is evaluated.
    pub wanted: Option<Formula>,
    pub evaluation: Evaluation,
}

impl Question {
    pub const RESULT: &str = "%result";
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Evaluation {
    Lazy,
    /// Every argument is forced.
    ByValue,
    /// Lazy, and [`Driver::reached`] tells which terms were evaluated.
    Watched,
}

/// A pattern for each input, which stands for all its instances that keep the facts.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Class {
    pub inputs: Vec<Term>,
    /// Each `Var` of the class and of its row's result.
    pub unknowns: Vec<Unknown>,
    /// Comparisons of unknowns and literals. The right side of an equation may be one operation on such.
    pub facts: Vec<Term>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unknown {
    pub name: Symbol,
    pub ty: TypeId,
    /// For a function: the arguments that it was called with, which all differ, and their results.
    pub calls: Vec<(Term, Term)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Row {
    pub class: Class,
    pub result: Result<Term, Stuck>,
}

/// Where a run found no way on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stuck {
    pub at: Origin,
    pub cause: Cause,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    NoClause(Symbol),
    DivisionByZero,
    /// A lookup, say.
    Undefined,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    Complete,
    /// The observer wanted no more rows.
    Enough,
    Partial(Doubt),
}

/// Steers a search, and takes its rows.
pub trait Observer {
    /// Whether [`Observer::admits`] must see the classes that have no facts too.
    fn sees_all(&self) -> bool {
        false
    }

    /// Whether the class may have an instance that matters. If not, its branch is dropped.
    fn admits(&mut self, class: &Class, budget: &mut Budget) -> bool;

    /// Whether rows are only counted, so that they need be neither read nor found in a fair order.
    fn only_counts(&self) -> bool {
        false
    }

    /// Returns whether to go on. The row is `None` only if rows are only counted.
    fn row(&mut self, row: Option<Row>, budget: &mut Budget) -> bool;
}
