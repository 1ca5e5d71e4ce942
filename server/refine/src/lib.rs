//! Refinement types, for `.fun` definitions and for the metafunctions and rules of `.lan` files.
//!
//! [`analyse`] turns a language into faults that need no solver and into [`Obligation`]s, which
//! are [`Question`]s for a [`Solver`]. Both kinds of file first become one small calculus (`infer` and
//! `paper` make a `program`), so there is one checker. This crate starts no process, and knows
//! nothing of salsa, files or clocks.

mod bounds;
mod check;
mod coverage;
mod infer;
mod logic;
mod measures;
mod mould;
mod obligation;
mod paper;
mod plain;
mod print;
mod program;
mod refined;
mod smt;
mod solver;
mod spell;

use model::{
    Cancelled, Claim, Fault, FileId, ItemId, Language, Module, Namespace, NodeId, Origin, Symbol, Test,
};

use crate::check::{Checker, Watch};
pub use crate::{
    obligation::{Obligation, Purpose, Question},
    solver::{Answer, Doubt, Memo, NoSolver, Query, Solver},
    spell::fun as spell_fun,
};

pub mod codes {
    use model::{Code, code};

    pub const UNBOUND: Code = code!(Error, "unbound");
    pub const REDEFINED: Code = code!(Error, "redefined");
    pub const MISMATCH: Code = code!(Error, "mismatch");
    pub const NOT_A_FUNCTION: Code = code!(Error, "not-a-function");
    pub const ILL_FORMED: Code = code!(Error, "ill-formed");
    pub const INCOMPLETE_MATCH: Code = code!(Error, "incomplete-match");
    pub const REFUTED: Code = code!(Error, "refuted");
    pub const UNDECIDED: Code = code!(Warning, "undecided");
    pub const IMPOSSIBLE_RULE: Code = code!(Warning, "impossible-rule");
}

/// What is found without a solver.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Analysis {
    pub faults: Vec<Fault>,
    /// Those of one item are next to each other.
    pub obligations: Vec<Obligation>,
    descriptions: Vec<Description>,
}

/// The type of an item or an expression, and the facts that are known where it stands.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Description {
    pub at: Origin,
    /// Whether it is the whole item that is described.
    pub is_item: bool,
    /// That of the item, if it is a definition.
    pub name: Option<Symbol>,
    pub ty: String,
    pub facts: Vec<String>,
}

/// Checks the items of `file`, which `language` holds with all that they use. There are obligations
/// for what it inherits too, since it may have restated a function or a sort that those rely on.
pub fn analyse(language: &Language, file: FileId, cancelled: Cancelled) -> Analysis {
    run(language, file, (Watch::Nothing, &[]), cancelled)
}

/// What a claim from outside the definition owes: that its literals are of their refined sorts.
pub fn literals(language: &Language, file: FileId, claim: &dyn Fn() -> Claim) -> Vec<Obligation> {
    if language.grammar.categories.iter().all(|category| category.refinement.is_none()) {
        return Vec::new();
    }
    let test = Test { id: ItemId::default(), name: Symbol::new(""), claim: claim(), given: Vec::new() };
    let asked = Language { rules: Vec::new(), tests: vec![test.into()], ..language.clone() };
    let mut obligations = analyse(&asked, file, model::NEVER).obligations;
    obligations.retain(|obligation| obligation.purpose == Purpose::Literal);
    obligations
}

/// The type of each definition, lone expression and metafunction of `file` that has one.
pub fn types(language: &Language, file: FileId, cancelled: Cancelled) -> Vec<Description> {
    run(language, file, (Watch::Items, &[]), cancelled).descriptions
}

/// Describes the first that has a type of the item's `nodes`, which lie one inside the next.
pub fn describe(
    language: &Language,
    item: ItemId,
    nodes: &[NodeId],
    cancelled: Cancelled,
) -> Option<Description> {
    let found = run(language, item.file, (Watch::Nodes(item), nodes), cancelled).descriptions;
    let is_meant = |node: &&NodeId| **node != NodeId::WHOLE || nodes.len() == 1;
    nodes
        .iter()
        .filter(is_meant)
        .find_map(|node| found.iter().rfind(|description| description.at.node == *node).cloned())
}

/// The plain type of one of the module's definitions, and the errors of scope and plain types in them all.
pub fn plain_type(module: &Module, definition: usize) -> (model::Type, Vec<Fault>) {
    let (mut program, mut faults) = (program::Program::new(model::NEVER), Vec::new());
    infer::infer(module, &mut program, &mut faults);
    program.types.next_item();
    (program.types.stated(program.globals[definition].scheme.ty), faults)
}

fn run(language: &Language, file: FileId, watch: (Watch, &[NodeId]), cancelled: Cancelled) -> Analysis {
    let (mut program, mut faults) = (program::Program::new(cancelled), Vec::new());
    for (index, module) in language.modules.iter().enumerate() {
        let apart = (index > 0).then(|| {
            module.renamed(&mut |space, name| match space {
                Namespace::Definition => name,
                Namespace::Type | Namespace::Constructor => {
                    Symbol::new(&format!("{name}{}{index}", Module::MARK))
                }
            })
        });
        infer::infer(apart.as_ref().unwrap_or(module), &mut program, &mut faults);
    }
    if cancelled() {
        return Analysis::default();
    }
    let is_checked = |item: ItemId| match watch.0 {
        Watch::Nothing => true,
        Watch::Items => false,
        Watch::Nodes(only) => item == only,
    };
    paper::translate(language, &is_checked, &mut program, &mut faults);
    let speller = spell::Speller::new(&language.grammar);
    let mut analysis = Checker::new(&program, &speller, watch, cancelled).run(file);
    analysis.faults.splice(..0, faults);
    analysis.faults.retain(|fault| fault.at.item.file == file);
    analysis
}
