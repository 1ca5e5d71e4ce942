//! What to tabulate, and the subjects of `.lan` files.

use std::sync::Arc;

use machine::lazy::Question;
use model::{
    Claim, FileId, Formula, FormulaKind, Function, Language, Mode, Module, Relation, Symbol, Term, TermKind,
    Test, Type, Var,
};
use rustc_hash::FxHashSet;

use crate::{variable, variables};

/// It holds only the part of its language that it can reach.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Subject {
    /// The function or the formula, as it is written.
    pub title: String,
    pub(crate) language: Language,
    /// For a `.fun` file: its items, and its id.
    pub(crate) source: Option<(Arc<Module>, FileId)>,
    pub(crate) inputs: Vec<(Symbol, Type)>,
    pub(crate) kind: Kind,
    /// Conditions on integers and the like, which become conditions of the rows.
    pub(crate) assumed: Vec<Formula>,
    /// Conditions on data. A class that has no instance within them is dropped.
    pub(crate) bounds: Vec<Formula>,
    pub(crate) wanted: Option<Formula>,
    /// Conditions that the others imply, but that show sooner that a class has no row.
    pub(crate) implied: Vec<Formula>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    /// A call on the inputs.
    Function(Term),
    /// Its outputs are the result, and its other unknowns the columns.
    Formula { formula: Formula, outputs: Vec<Term> },
}

impl Subject {
    /// A metafunction. Its inputs are named as unknowns, after the roots of their categories.
    pub fn function(language: &Language, function: &Function) -> Subject {
        let category = |ty: &Type| language.grammar.category(&ty.sort()?);
        let root = |ty: &Type| match ty {
            Type::Refined { variable, .. } => *variable,
            _ => category(ty).and_then(|it| it.roots.first().copied()).unwrap_or_else(|| "n".into()),
        };
        let roots: Vec<Symbol> = function.parameters.iter().map(root).collect();
        let name = |at: usize| {
            let count = |among: &[Symbol]| among.iter().filter(|root| **root == roots[at]).count();
            let number = if count(&roots) > 1 { count(&roots[..=at]).to_string() } else { String::new() };
            Symbol::new(&format!("?{}{number}", roots[at]))
        };
        let inputs: Vec<(Symbol, Type)> =
            (0..).map(name).zip(function.parameters.iter().cloned()).take(roots.len()).collect();
        let call = TermKind::Call(function.name, inputs.iter().map(|(name, _)| variable(*name)).collect());
        let mut subject = Subject::new(function.name.to_string(), inputs, Kind::Function(call.into()));
        for (at, ty) in function.parameters.iter().enumerate() {
            if let Type::Refined { predicate, .. } = ty {
                let meant = |name| {
                    roots[..=at]
                        .iter()
                        .rposition(|root| *root == name)
                        .map(|at| variable(subject.inputs[at].0))
                };
                let mut predicate = predicate.clone();
                predicate.for_each_term_mut(&mut |term| term.substitute(&meant));
                subject.narrow(language, predicate);
            }
        }
        subject.reaching(language)
    }

    pub fn formula(language: &Language, formula: &Formula) -> Subject {
        let (mut unknowns, mut outputs) = (Vec::<Var>::new(), Vec::new());
        formula.walk_terms(&mut |term| {
            let is_new =
                |var: &Var| var.name.starts_with('?') && unknowns.iter().all(|it| it.name != var.name);
            unknowns.extend(term.as_var().filter(is_new));
        });
        let shared = machine::unknowns(formula);
        unknowns.retain(|var| shared.contains(&var.name));
        if let FormulaKind::Judgment(name, args) | FormulaKind::Steps(name, args) = &formula.kind {
            let places = language.grammar.judgment(name).into_iter().flat_map(|judgment| &judgment.places);
            outputs.extend(
                places.zip(args).filter(|(place, _)| place.mode == Mode::Out).map(|(_, arg)| arg.clone()),
            );
        }
        let inputs =
            unknowns.iter().map(|var| (var.name, var.category.map_or(Type::Unstated, Type::Named))).collect();
        let title = notation::Printer::new(&language.grammar).formula(formula);
        Subject::new(title, inputs, Kind::Formula { formula: formula.clone(), outputs }).reaching(language)
    }

    pub(crate) fn new(title: String, inputs: Vec<(Symbol, Type)>, kind: Kind) -> Subject {
        let (language, source, assumed, bounds, wanted, implied) = Default::default();
        Subject { title, language, source, inputs, kind, assumed, bounds, wanted, implied }
    }

    /// Keeps to the inputs for which the formula holds. `Err` names an unknown that is no input.
    pub fn within(mut self, language: &Language, bound: Formula) -> Result<Subject, Symbol> {
        let stranger =
            machine::unknowns(&bound).into_iter().find(|name| self.inputs.iter().all(|it| it.0 != *name));
        if let (Some(name), false) = (
            stranger,
            has_judgment(&bound) || matches!(bound.kind, FormulaKind::Relation(Relation::Equal, ..)),
        ) {
            return Err(name);
        }
        self.narrow(language, bound);
        Ok(self.reaching(language))
    }

    fn narrow(&mut self, language: &Language, condition: Formula) {
        if let FormulaKind::And(parts) = condition.kind {
            return parts.into_iter().for_each(|part| self.narrow(language, part));
        }
        let is_scalar = |ty: &Type| {
            let category = ty.sort().and_then(|sort| language.grammar.category(&sort));
            category.is_none_or(|category| category.builtin.is_some())
        };
        let mut on_data = false;
        condition.for_each_term(&mut |term| {
            let names = variables(term);
            on_data |= self.inputs.iter().any(|(name, ty)| names.contains(name) && !is_scalar(ty));
        });
        if on_data { &mut self.bounds } else { &mut self.assumed }.push(condition);
    }

    /// The category of the result, in which a pattern for it is read. `None` if there is not just one result.
    pub fn result_sort(&self) -> Option<Option<Symbol>> {
        match &self.kind {
            Kind::Function(Term { kind: TermKind::Call(name, _), .. }) => {
                Some(self.language.functions.iter().find(|function| function.name == *name)?.result.sort())
            }
            Kind::Formula {
                formula: Formula { kind: FormulaKind::Judgment(name, _) | FormulaKind::Steps(name, _), .. },
                outputs,
            } if outputs.len() == 1 => Some(
                self.language
                    .grammar
                    .judgment(name)?
                    .places
                    .iter()
                    .find(|it| it.mode == Mode::Out)?
                    .var
                    .category,
            ),
            _ => None,
        }
    }

    /// Keeps to the inputs whose result fits the pattern.
    pub fn giving(mut self, language: &Language, pattern: Term) -> Subject {
        let equal = |result: &Term| {
            FormulaKind::Relation(Relation::Equal, pattern.clone().into(), result.clone().into()).into()
        };
        match &self.kind {
            Kind::Function(call) => {
                self.implied.extend(has_integer(&pattern).then(|| equal(call)));
                self.wanted = Some(equal(&variable(Question::RESULT)));
            }
            Kind::Formula { outputs, .. } => self.assumed.extend(outputs.first().map(equal)),
        }
        self.reaching(language)
    }

    /// The headings of the columns of inputs.
    pub fn columns(&self) -> Vec<String> {
        self.shown().into_iter().map(|at| self.inputs[at].0.to_string()).collect()
    }

    /// The inputs that have a column: all but those that are a whole output.
    pub(crate) fn shown(&self) -> Vec<usize> {
        let is_output = |name: Symbol| match &self.kind {
            Kind::Formula { outputs, .. } => {
                outputs.iter().any(|it| it.as_var().is_some_and(|var| var.name == name))
            }
            Kind::Function(_) => false,
        };
        (0..self.inputs.len()).filter(|&at| !is_output(self.inputs[at].0)).collect()
    }

    pub fn is_function(&self) -> bool {
        matches!(self.kind, Kind::Function(_))
    }

    /// Adds the language's other functions, of which values that are compared with rows may be closures.
    pub fn knowing(mut self, language: &Language) -> Subject {
        let known: FxHashSet<Symbol> = self.language.functions.iter().map(|function| function.name).collect();
        self.language
            .functions
            .extend(language.functions.iter().filter(|it| !known.contains(&it.name)).cloned());
        self
    }

    pub(crate) fn reaching(mut self, language: &Language) -> Subject {
        let own = match &self.kind {
            Kind::Function(call) => FormulaKind::Holds(call.clone().into()).into(),
            Kind::Formula { formula, .. } => formula.clone(),
        };
        let all = self
            .assumed
            .iter()
            .chain(&self.bounds)
            .chain(&self.wanted)
            .chain(&self.implied)
            .cloned()
            .chain([own]);
        let claim = Claim::Holds(FormulaKind::And(all.collect()).into());
        let test = Test { id: Default::default(), name: "".into(), claim, given: Vec::new() };
        let data =
            |module: &Arc<Module>| Arc::new(Module { data: module.data.clone(), definitions: Vec::new() });
        self.language = Language {
            modules: language.modules.iter().map(data).collect(),
            ..machine::reach(language, &test)
        };
        self
    }
}

pub(crate) fn has_judgment(formula: &Formula) -> bool {
    formula.any(|part| matches!(part.kind, FormulaKind::Judgment(..) | FormulaKind::Steps(..)))
}

/// Whether a pattern asks for a number. A sum shows no part of itself early, as a constructor does.
pub(crate) fn has_integer(pattern: &Term) -> bool {
    pattern.any(|part| matches!(part.kind, TermKind::Int(_)))
}
