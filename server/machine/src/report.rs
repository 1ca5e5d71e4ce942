//! What the machine answers, as model terms and formulas. Printing is for the caller.

use std::fmt;

use model::{Formula, ItemId, Origin, Stop, Symbol, Term};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    Proved(Proof),
    /// The search was complete, and found no derivation.
    Refuted(WhyNot),
    Undecided(Doubt),
}

/// Why a question was left open.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Doubt {
    Stopped(Stop),
    OutOfMemory,
    /// A search has as many states as it may.
    TooManyStates(u64),
    /// One step, with the equations that follow it, took more work than any may.
    Endless,
    /// An unknown would have to be tried at every value of this sort.
    Guess(Option<Symbol>),
    /// A part of the definition could not be read.
    Incomplete,
    /// The definition lacks something that the question needs. The text says what.
    Unrunnable(String),
}

impl From<Stop> for Doubt {
    fn from(stop: Stop) -> Doubt {
        Doubt::Stopped(stop)
    }
}

impl fmt::Display for Doubt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Doubt::Stopped(stop) => stop.fmt(f),
            Doubt::OutOfMemory => f.write_str("the search reached its limit on memory"),
            Doubt::TooManyStates(most) => write!(
                f,
                "the search reached its limit of {}",
                model::wording::counted(*most as usize, "state")
            ),
            Doubt::Endless => {
                f.write_str("a step, or the equations after it, did not end within the limit on work")
            }
            Doubt::Guess(Some(sort)) => write!(f, "it depends on some `{sort}` that nothing determines"),
            Doubt::Guess(None) => f.write_str("it depends on a value that nothing determines"),
            Doubt::Incomplete => f.write_str("a part of the definition has an error, or no meaning"),
            Doubt::Unrunnable(why) => f.write_str(why),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RuleRef {
    pub id: ItemId,
    pub name: Option<Symbol>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Proof {
    /// The value of each named unknown of the question, in order of first occurrence.
    pub unknowns: Vec<(Symbol, Term)>,
    pub derivation: Derivation,
    /// For a question that is one `⟶*`: the path taken.
    pub path: Option<Path>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Derivation {
    pub conclusion: Formula,
    /// `None` for a side condition, a conjunction, a negation or a `⟶*`.
    pub rule: Option<RuleRef>,
    pub premises: Vec<Derivation>,
    /// The tree was too large, and some premises of this node are left out.
    pub cut: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Path {
    /// One term for each input of the judgment.
    pub from: Vec<Term>,
    /// The first steps only, if `length` is greater than their number.
    pub steps: Vec<Step>,
    pub length: u64,
    pub to: Vec<Term>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    /// The rules that made the step, outermost first, each once. The last one did the work.
    pub rules: Vec<RuleRef>,
    /// The state after the step.
    pub state: Vec<Term>,
}

/// The attempt that got furthest.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WhyNot {
    /// From the question inwards. Each failed at the goal of the next; the last, at `goal`.
    pub attempts: Vec<Attempt>,
    /// How many attempts in the middle of a very long chain are left out.
    pub omitted: usize,
    pub goal: Formula,
    pub reason: Reason,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Attempt {
    pub goal: Formula,
    pub rule: RuleRef,
    /// The premises that held before one failed.
    pub held: Vec<Formula>,
    /// The premise that failed, in the rule.
    pub premise: Origin,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reason {
    /// No rule's conclusion fits the goal.
    NoRule,
    /// The goal holds with `found` in the place of `expected`.
    Mismatch { expected: Term, found: Term },
    /// A side condition is false.
    False,
    /// This call, lookup or division has no value.
    Undefined(Term),
    /// The goal is a negation, and what it denies holds.
    Holds(Box<Proof>),
    /// The goal is a `⟶*`, and none of the `states` that can be reached fits. `path` leads to one with no
    /// step or, if `loops`, there is none such.
    Unreached { states: u64, path: Path, loops: bool },
}

/// Why a term has no value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    /// No clause fits this call, or this built-in operation is undefined. Its arguments are values.
    Undefined(Term),
    Undecided(Doubt),
}

pub struct RunOptions<'a> {
    pub max_steps: u64,
    pub trace: Option<&'a mut dyn FnMut(Step)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Run {
    pub end: End,
    pub steps: u64,
    /// The last state.
    pub state: Vec<Term>,
    /// What the language's `output` gives for the last state, item by item.
    pub output: Option<Vec<Term>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum End {
    Value,
    Error,
    /// These `@error` propositions hold of the last state.
    Failed(Vec<Status>),
    /// No step, in a language that has no `Value` to tell a result from a stuck term.
    Normal,
    /// No step, and neither a value nor an error. The why-not is that of a step.
    Stuck(Option<Box<WhyNot>>),
    /// `max_steps` were taken, and there is another.
    OutOfSteps,
    Undecided(Doubt),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TestResult {
    /// With one proof for each formula that the test claims; none for `stuck`.
    Passed(Vec<Proof>),
    Failed(TestFailure),
    Undecided(Doubt),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TestFailure {
    /// A formula that the test claims does not hold.
    NotDerived(WhyNot),
    /// `only`: this holds too. `stuck`: this is a step.
    AlsoHolds(Proof),
    /// `stuck`: the term is a member of this category, `Value` or `Error`.
    Finished(Symbol),
    /// A claim about all the runs of a program is false, as a search of so many states showed.
    Misbehaves { states: u64, how: Box<Misbehaviour> },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Misbehaviour {
    Falsifies(crate::Counterexample),
    /// No state fits the pattern.
    Unreached,
    AlsoOutputs(Vec<Term>, Path),
    NeverOutputs(Vec<Term>),
}

/// A `@final` or `@error` proposition that holds of a last state; or `stuck` or `error`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Status {
    pub name: Symbol,
    /// As the proposition declares them.
    pub parameters: Vec<Term>,
    pub arguments: Vec<Term>,
}

impl Status {
    pub(crate) fn of(proposition: &model::Proposition, arguments: Vec<Term>) -> Status {
        let parameters = proposition.parameters.clone();
        Status { name: proposition.name, parameters, arguments }
    }
}
