//! A whole definition, and the items that it is made of.

use std::sync::Arc;

use crate::{Formula, Grammar, ItemId, NodeId, Symbol, Term, Type};

/// A definition with all that it inherits. Items are shared, so that assembling one is cheap.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Language {
    pub name: Option<Symbol>,
    pub grammar: Arc<Grammar>,
    /// In file order, inherited ones first.
    pub rules: Vec<Arc<Rule>>,
    pub functions: Vec<Arc<Function>>,
    /// Each has one clause of one pattern. The first that fits applies, and a file's own come first.
    pub equations: Vec<Arc<Function>>,
    pub propositions: Vec<Arc<crate::Proposition>>,
    pub tests: Vec<Arc<Test>>,
    /// A property has the shape of a rule: its conclusion must follow from its premises.
    pub properties: Vec<Arc<Rule>>,
    /// The file's own: they are not inherited.
    pub tabulations: Vec<Arc<Tabulation>>,
    pub start: Option<Arc<Start>>,
    /// `output S ⊎ {out(w)} = w`: the one pattern is a final state, the body what it printed.
    pub output: Option<Arc<Function>>,
    /// The `.fun` files as they are written. `functions` has their definitions in the form that runs.
    pub modules: Vec<Arc<crate::Module>>,
    /// Some item could not be read. Analyses that its absence could mislead hold back.
    pub incomplete: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Rule {
    pub id: ItemId,
    pub name: Option<Symbol>,
    pub premises: Vec<Formula>,
    pub conclusion: Formula,
}

impl Rule {
    /// The conclusion, and then each premise.
    pub fn formulas(&self) -> impl Iterator<Item = &Formula> {
        std::iter::once(&self.conclusion).chain(&self.premises)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Function {
    pub id: ItemId,
    pub name: Symbol,
    pub parameters: Vec<Type>,
    pub result: Type,
    /// The first that fits applies. Where none does, the premise that made the call fails.
    pub clauses: Vec<Clause>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Clause {
    pub node: NodeId,
    pub patterns: Vec<Term>,
    /// `when`. It may bind variables of the body.
    pub guard: Option<Formula>,
    pub body: Term,
}

/// An example with its expected result. Its `def`s are already expanded.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Test {
    pub id: ItemId,
    pub name: Symbol,
    pub claim: Claim,
    pub given: Vec<Given>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Claim {
    /// The formula holds, for some values of its unknowns.
    Holds(Formula),
    /// `only`: these judgments, which share their inputs, are all that hold of those inputs.
    /// For `⟶*` they are all the normal forms.
    Only(Vec<Formula>),
    /// `stuck`: the state, one term for each input of `step`, is no value, is no error and has no step.
    Stuck(Vec<Term>),
    /// A claim about all the runs of a program.
    Behaves(crate::Input, crate::Behaviour),
}

/// A `tabulate` item of a `.lan` file.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Tabulation {
    pub id: ItemId,
    pub subject: Tabulated,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Tabulated {
    Function(Symbol),
    /// Its unknowns are the columns.
    Formula(Formula),
}

/// The value of a `given` category.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Given {
    pub category: Symbol,
    pub value: Term,
}

/// `start s = {thread(s ~> stop)}`: how a program becomes a first state.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Start {
    pub id: ItemId,
    /// The category that programs are read in.
    pub sort: Symbol,
    pub program: Term,
    /// One term for each input of `step`, over the variables of `program`.
    pub state: Vec<Term>,
    pub given: Vec<Given>,
    /// `@file("thr")`: the extension of programs.
    pub extension: Option<Symbol>,
}
