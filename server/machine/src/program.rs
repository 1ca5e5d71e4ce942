//! A language, arranged for running.

use std::sync::{Arc, OnceLock};

use model::{Function, Language, Mode, Rule, Symbol, Term, Transition};
use rustc_hash::FxHashMap;

use crate::{
    declarative::{equations::Equations, guides::Guides},
    engine::literals::Literals,
    signature::{ANY, Signature, SortId},
};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Place {
    pub mode: Mode,
    pub sort: SortId,
}

#[derive(Default)]
struct Relation {
    places: Vec<Place>,
    rules: Vec<Arc<Rule>>,
    transition: OnceLock<Transition>,
}

/// What every job on one language shares. Each job compiles the clauses that it needs, when it first does.
pub struct Program {
    pub(crate) language: Language,
    pub(crate) signature: Signature,
    pub(crate) equations: Equations,
    relations: FxHashMap<Symbol, Relation>,
    functions: FxHashMap<Symbol, Arc<Function>>,
    /// The sort of each root that stands for a given value.
    given: FxHashMap<Symbol, SortId>,
    literals: OnceLock<Literals>,
    guides: OnceLock<Guides>,
}

impl Program {
    pub fn compile(language: &Language) -> Program {
        let signature = Signature::new(&language.grammar);
        let mut relations: FxHashMap<Symbol, Relation> = FxHashMap::default();
        for judgment in &language.grammar.judgments {
            let place =
                |place: &model::Place| Place { mode: place.mode, sort: signature.named(place.var.category) };
            relations.entry(judgment.name).or_default().places = judgment.places.iter().map(place).collect();
        }
        for rule in &language.rules {
            let Some((name, args)) = rule.conclusion.as_judgment() else { continue };
            let places = || vec![Place { mode: Mode::Any, sort: ANY }; args.len()];
            let relation =
                relations.entry(name).or_insert_with(|| Relation { places: places(), ..Relation::default() });
            if relation.places.len() == args.len() {
                relation.rules.push(rule.clone());
            }
        }
        let functions = language.functions.iter().map(|function| (function.name, function.clone())).collect();
        let given = (language.grammar.categories.iter().filter(|category| category.given))
            .map(|category| {
                (*category.roots.first().unwrap_or(&category.name), signature.named(Some(category.name)))
            })
            .collect();
        let equations = Equations::new(language, &signature);
        let (literals, guides) = (OnceLock::new(), OnceLock::new());
        Program {
            language: language.clone(),
            signature,
            equations,
            relations,
            functions,
            given,
            literals,
            guides,
        }
    }

    pub(crate) fn literals(&self) -> &Literals {
        self.literals.get_or_init(|| Literals::of(self))
    }

    pub(crate) fn guides(&self) -> &Guides {
        self.guides.get_or_init(|| Guides::of(self))
    }

    /// Visits each part of each term of the rules, the properties and the functions.
    pub(crate) fn walk_terms(&self, visit: &mut dyn FnMut(&Term)) {
        let language = &self.language;
        let clauses = || language.functions.iter().flat_map(|function| &function.clauses);
        let formulas = language.rules.iter().chain(&language.properties).flat_map(|rule| rule.formulas());
        formulas
            .chain(clauses().flat_map(|clause| &clause.guard))
            .for_each(|formula| formula.walk_terms(visit));
        clauses()
            .flat_map(|clause| clause.patterns.iter().chain([&clause.body]))
            .for_each(|term| term.walk(visit));
    }

    pub(crate) fn places(&self, judgment: Symbol) -> &[Place] {
        self.relations.get(&judgment).map_or(&[], |relation| &relation.places)
    }

    pub(crate) fn rules(&self, judgment: Symbol) -> &[Arc<Rule>] {
        self.relations.get(&judgment).map_or(&[], |relation| &relation.rules)
    }

    pub(crate) fn function(&self, name: Symbol) -> Option<&Function> {
        self.functions.get(&name).map(Arc::as_ref)
    }

    pub(crate) fn given(&self, root: Symbol) -> Option<SortId> {
        self.given.get(&root).copied()
    }

    /// The letter that the sort's metavariables start with.
    pub(crate) fn root_of(&self, sort: SortId) -> Symbol {
        let name = self.signature.sort(sort).name;
        let category = name.and_then(|name| self.language.grammar.category(&name));
        // Ott's first root is the name of the sort, as in `termvar, x`.
        let roots = category.into_iter().flat_map(|category| category.roots.iter().copied());
        roots.min_by_key(|root| root.chars().count()).or(name).unwrap_or_else(|| "u".into())
    }

    /// The sort that a term in a place or slot of this sort can be relied on to have.
    pub(crate) fn trusted(&self, sort: SortId) -> SortId {
        self.signature.sort(sort).base
    }

    /// Whether the variable stands for any term of its sort, and not only for those of a subset.
    pub(crate) fn is_general(&self, var: model::Var) -> bool {
        let sort = self.signature.named(var.category);
        self.trusted(sort) == sort
    }

    /// For each input of a judgment that makes steps: its place, and that of the output that replaces it.
    pub(crate) fn transition(&self, judgment: Symbol) -> Vec<(usize, Option<usize>)> {
        self.as_steps(judgment).map_or_else(Vec::new, |transition| transition.state.clone())
    }

    /// Which term of a state is the program.
    pub(crate) fn subject(&self, judgment: Symbol) -> usize {
        self.as_steps(judgment).map_or(0, |transition| transition.subject)
    }

    fn as_steps(&self, judgment: Symbol) -> Option<&Transition> {
        let Relation { places, transition, .. } = self.relations.get(&judgment)?;
        Some(transition.get_or_init(|| {
            let places: Vec<_> =
                places.iter().map(|it| (it.mode, self.signature.sort(it.sort).name)).collect();
            Transition::new(&self.language.grammar, &places)
        }))
    }
}
