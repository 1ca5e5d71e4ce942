//! What a search answers, as model terms and formulas.

use machine::{Derivation, Doubt, Path, WhyNot};
use model::{Formula, FormulaKind, Origin, Symbol, Term, TermKind};
use notation::Printer;

/// A ground value for each variable that a property ranges over.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Case {
    pub values: Vec<(Symbol, Term)>,
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub seed: u64,
    /// An earlier counterexample, which is tried first. It may be of an older version of the language.
    pub known: Option<Case>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Search {
    pub verdict: Verdict,
    pub effort: Effort,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Some cases met the premises, and none broke the conclusion.
    Passed,
    /// The case has been checked again, on its own.
    Failed(Case),
    /// Nothing that was tried met the premises.
    Vacuous,
    Undecided(Doubt),
}

/// How much was tested.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Effort {
    /// The cases that met the premises and were decided.
    pub cases: u64,
    /// Those of them that took a step.
    pub stepped: u64,
    /// The cases that ran out of fuel.
    pub undecided: u64,
    /// Every derivation of the premises up to this size was tried, with samples for what it leaves open.
    pub size: u32,
    /// There are no other cases.
    pub complete: bool,
    /// The rules and clauses that some case used.
    pub used: Vec<Origin>,
    /// Those that the property can reach, and that no case used.
    pub unused: Vec<Unused>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unused {
    pub origin: Origin,
    /// That of the rule, or of the clause's function.
    pub name: Option<Symbol>,
}

/// What was added to a language that has no closed type, or no closed term.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Opaque {
    pub base_type: Option<Symbol>,
    /// A value of the base type.
    pub constant: Option<Symbol>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Counterexample {
    pub case: Case,
    /// The property's premises, for this case.
    pub premises: Vec<Formula>,
    /// Those of the premises that are judgments: for soundness, the typing of the program.
    pub derivations: Vec<Derivation>,
    /// The steps that lead to the state at fault.
    pub path: Option<Path>,
    pub breach: Breach,
    pub why_not: Option<WhyNot>,
    /// Likeliest first.
    pub blame: Vec<Suspect>,
    /// Formulas that are false now, and true once the fault is mended, whichever way it is.
    pub claims: Vec<Formula>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Breach {
    /// The program has the type, and reaches this term, which is neither a value nor an error, and takes no step.
    Stuck { term: Term, ty: Term },
    /// The first term has the type, and steps to the second, which has not.
    IllTyped { before: Term, after: Term, ty: Term },
    /// The first state is well typed under the store typing, and steps to the second, which is not.
    Overwritten { before: Vec<Term>, after: Vec<Term>, typing: Term },
    /// The property's conclusion, for this case.
    Conclusion(Formula),
}

/// A rule, a function's clause or a grammar line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Suspect {
    pub origin: Origin,
    pub name: Option<Symbol>,
    pub evidence: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sample {
    pub term: Term,
    pub ty: Term,
}

fn has_entries(term: &Term) -> bool {
    matches!(&term.kind, TermKind::Map(entries) if !entries.is_empty())
}

impl Counterexample {
    /// One sentence, in the user's notation.
    pub fn summary(&self, printer: &Printer) -> String {
        let show = |term: &Term| format!("`{}`", printer.term(term));
        let first =
            |last: &Term| self.case.values.first().map(|it| show(&it.1)).filter(|it| *it != show(last));
        match &self.breach {
            Breach::Stuck { term, ty } => match (first(term), show(term), show(ty)) {
                (Some(first), last, ty) => {
                    format!("{first} has type {ty}, but reaches {last}, which is no value and takes no step")
                }
                (None, last, ty) => format!("{last} has type {ty}, but is no value and takes no step"),
            },
            Breach::IllTyped { before, after, ty } => {
                // What is ill typed may be in the store.
                let state =
                    self.path.as_ref().map(|path| &path.to).filter(|state| state.iter().any(has_entries));
                let after = state.map_or_else(|| show(after), |state| format!("`{}`", printer.state(state)));
                let reaches = |first| format!("{first} reaches {}, which", show(before));
                let before = first(before).map_or_else(|| show(before), reaches);
                format!("{before} has type {} and steps to {after}, which does not", show(ty))
            }
            Breach::Overwritten { before, after, typing } => {
                let program = self.case.values.first().map(|it| show(&it.1)).unwrap_or_default();
                let (before, after, typing) = (printer.state(before), printer.state(after), show(typing));
                format!(
                    "{program} reaches `{before}`, which is well typed under {typing} and steps to `{after}`, which is not"
                )
            }
            Breach::Conclusion(conclusion) => {
                let show = |formula: &Formula| format!("`{}`", printer.formula(formula));
                let premises = self.premises.iter().map(show).collect::<Vec<_>>().join(" and ");
                match &conclusion.kind {
                    _ if premises.is_empty() => format!("{} does not hold", show(conclusion)),
                    FormulaKind::Not(denied) if conclusion.as_every().is_none() => {
                        format!("{premises}, and yet {}", show(denied))
                    }
                    _ => format!("{premises}, but not {}", show(conclusion)),
                }
            }
        }
    }
}
