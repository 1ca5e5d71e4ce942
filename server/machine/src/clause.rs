//! The one form that rules, functions and the machine's own helpers all take before they compile.

use model::{Bounds, Formula, Origin, Symbol, Term, TermKind, Var};

use crate::{RuleRef, code::Op, signature::SortId};

/// How a judgment is called.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Way {
    /// Outputs are built last, and returned. On ground terms this makes no unknowns.
    #[default]
    Strict,
    /// Outputs are passed in, so that what is expected of them guides the search.
    Passing,
    /// As `Passing`, for terms that are being generated: the premises that guide go first.
    Guided,
    /// As `Passing`, with a log. The last argument is the entry to log under.
    Recording,
}

/// The parts that a judgment with subsumption or transitivity is taken into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    /// The rules but for subsumption, reflexivity and transitivity.
    Direct,
    /// Those of them that compare two terms with one constructor, part by part.
    Structural,
    Unstructural,
    /// The reflexive and transitive closure.
    Below,
    /// One or more direct steps. `true` once a structural step is used up.
    Chain(bool),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Key {
    Judgment(Symbol, Way),
    Part(Symbol, Part, Way),
    Steps(Symbol, Way),
    /// A step that leaves the frames around its redex on a stack, for the next to start from.
    Focus(Symbol),
    /// From `[element, bag, position]` to the next state, by a rule that lists that element first.
    Led(Symbol),
    /// Puts a term back into such a frame.
    Unfocus(Symbol),
    Function(Symbol),
    /// From the arguments of a constructor that has equations to its normal form.
    Normal(crate::heap::Head),
    NormalCollection,
    /// Normalises the result of a substitution or a plugging.
    Renew,
    /// It takes the term twice: once to match, and once to mark with what was found.
    Member(SortId),
    /// From a term to a context of this sort and the term in its hole.
    Split(SortId),
    /// From a list to itself with a hole for one element, and that element. Those before it are of the category.
    Gap(Option<Symbol>),
    /// `[spine, from, to]`: the spine has one link for each index.
    Span,
    /// From `[spine, from]` to each index.
    Pick,
    /// From `[tuple or collection, from]` to each later position.
    Position,
    /// From a list to each way to deal its elements into two.
    Divide,
}

#[derive(Clone, Copy, Debug)]
pub enum Target {
    Key(Key),
    /// The procedure that the clause belongs to.
    Own,
}

/// When a call is put off.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Waits {
    #[default]
    Never,
    /// Until one of these two arguments is known.
    ForEither(u8, u8),
    /// Until both are. They are the two sides of a subtyping.
    ForBoth(u8, u8),
}

#[derive(Clone, Default)]
pub struct Definition {
    pub clauses: Vec<Clause>,
    pub results: usize,
    /// The sorts that the arguments are known to have, as far as they are.
    pub sorts: Vec<SortId>,
    pub result_sorts: Vec<SortId>,
    /// A clause is tried only if those before it surely fail.
    pub exclusive: bool,
    pub waits: Waits,
    /// Whether calling it deepens a search.
    pub costs: bool,
    /// Whether it takes one more argument: the entry of the log to write under.
    pub records: bool,
}

#[derive(Clone, Debug)]
pub enum Action {
    /// Consecutive premises run in the order in which their inputs become known.
    Premise(Formula),
    /// The inputs are built and the outputs matched. It is shown as no premise of its own.
    Call(Target, Vec<Term>, Vec<Term>),
    Op(Op, Vec<Term>, Term),
    /// Matches the value of the first term against the second.
    Match(Term, Term),
    /// `Match` against one link of a list.
    Uncons(Term, Term, Term),
    /// Puts the first term in front of the second, and matches the list against the third.
    Cons(Term, Term, Term),
    Commit,
    Once,
    Measure,
    Fail,
}

#[derive(Clone, Debug, Default)]
pub struct Clause {
    pub inputs: Vec<Term>,
    /// What each input is. Those left out are [`Use::Input`].
    pub uses: Vec<Use>,
    pub actions: Vec<Action>,
    pub outputs: Vec<Term>,
    /// The way in which its premises are called.
    pub way: Way,
    pub binders: Binders,
    /// What it stands for in a derivation, if anything.
    pub shown: Option<Shown>,
    /// For each family that an enclosing clause ranged over: its spine and its bounds.
    pub ranges: Vec<(Symbol, Symbol, Bounds)>,
    /// Those of the enclosing clause, if there is one.
    pub extents: Option<Vec<crate::emit::Extent>>,
    /// The rule that its premises are written in.
    pub rule: Option<RuleRef>,
    /// For a clause that runs a part of one premise: which.
    pub position: Option<usize>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Use {
    #[default]
    Input,
    /// It is passed in, but is likely an unknown, and so determines no variable.
    Output,
    /// The machine's own: binders need not avoid its names.
    Hidden,
}

/// How the binders in a clause's inputs are opened.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Binders {
    /// Its inputs are not all that the names must avoid.
    #[default]
    Fresh,
    AvoidingInputs,
    /// The names do not matter.
    Raw,
}

#[derive(Clone, Copy, Debug)]
pub struct Shown {
    pub judgment: Symbol,
    pub places: usize,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Plain,
    /// One frame of a context rule. Nested ones are shown as one.
    Frame,
    /// Left out where it does not change the type.
    Subsumption,
}

/// What an entry of the log means.
#[derive(Clone, Debug)]
pub enum Site {
    /// A rule's conclusion fits. The values are the judgment's places.
    Rule(Option<RuleRef>, Shown),
    /// A premise starts. The values are those of the variables.
    Premise { formula: Formula, origin: Option<Origin>, position: usize, variables: Vec<Symbol> },
    /// The parent premise has run.
    Held(Vec<Symbol>),
}

impl Site {
    /// The position of a computed part of the conclusion. It can explain a failure, but is no premise.
    pub const CONCLUSION: usize = usize::MAX;
}

/// A variable of the machine's own. No notation can spell its name.
pub fn var(name: &str) -> Term {
    named(Symbol::new(&format!("%{name}")))
}

pub fn numbered_variables(prefix: &str, count: usize) -> Vec<Term> {
    (0..count).map(|at| var(&format!("{prefix}{at}"))).collect()
}

pub fn named(name: Symbol) -> Term {
    TermKind::Var(Var::named(name)).into()
}

pub fn any() -> Term {
    TermKind::Wildcard.into()
}

pub fn int(value: usize) -> Term {
    TermKind::Int(value.into()).into()
}

pub fn nil() -> Term {
    TermKind::Seq(Vec::new()).into()
}

pub fn successor(term: Term) -> Term {
    TermKind::Prim(model::Prim::Add, vec![term, int(1)]).into()
}

impl Clause {
    pub fn new(inputs: Vec<Term>, actions: Vec<Action>, outputs: Vec<Term>) -> Clause {
        Clause { inputs, actions, outputs, ..Clause::default() }
    }
}

impl Definition {
    pub fn new(clauses: Vec<Clause>, results: usize) -> Definition {
        Definition { clauses, results, ..Definition::default() }
    }

    pub fn waiting(self, waits: Waits) -> Definition {
        Definition { waits, ..self }
    }

    pub fn exclusive(self) -> Definition {
        Definition { exclusive: true, ..self }
    }
}
