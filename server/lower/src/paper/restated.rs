//! A category that is restated without dots replaces the inherited one, and inherited items follow.
//!
//! A production that is written as before is the same constructor, whatever it is now named. What
//! mentions a production that is gone can never apply, and is left out. Where a map has become an
//! ordered environment, `∅` and `Γ, x:T` become its constructors.

use std::sync::Arc;

use model::{
    Builtin, Claim, Element, Formula, FormulaKind, Grammar, Item, Language, Prim, Production, Rule, Symbol,
    Term, TermKind,
};
use notation::Definition;
use rustc_hash::{FxHashMap, FxHashSet};

pub(super) struct Restated {
    /// The constructors of replaced lines that now have another name, or are gone.
    constructors: FxHashMap<Symbol, Option<Symbol>>,
    environments: FxHashMap<Symbol, Environment>,
    /// The categories of each inherited judgment's places.
    places: FxHashMap<Symbol, Vec<Option<Symbol>>>,
}

/// The constructors of an ordered environment that do what a map's operations did.
struct Environment {
    empty: Symbol,
    extend: Symbol,
    /// For each slot of `extend`, which of the map, the key and the value goes there.
    order: Vec<usize>,
}

impl Restated {
    /// `None` if `new` changes nothing that items written for `old` can mention.
    pub fn between(old: &Grammar, new: &Grammar) -> Option<Restated> {
        let lines: FxHashSet<_> = new.categories.iter().map(|line| (line.id, line.name)).collect();
        let (mut constructors, mut environments) = (FxHashMap::default(), FxHashMap::default());
        let mut successors = None;
        for line in old.categories.iter().filter(|line| !lines.contains(&(line.id, line.name))) {
            if let Some(Builtin::Map(key, value)) = line.builtin {
                environments.extend(Environment::of(new, line.name, key, value).map(|it| (line.name, it)));
            }
            let successors: &FxHashMap<_, _> = successors.get_or_insert_with(|| {
                new.categories.iter().flat_map(|it| &it.productions).filter_map(shape).collect()
            });
            for (shape, name) in line.productions.iter().filter_map(shape) {
                let successor = successors.get(&shape).copied();
                constructors.extend((successor != Some(name)).then_some((name, successor)));
            }
        }
        let sorts =
            |judgment: &model::Judgment| judgment.places.iter().map(|place| place.var.category).collect();
        (!constructors.is_empty() || !environments.is_empty()).then(|| Restated {
            constructors,
            environments,
            places: old.judgments.iter().map(|judgment| (judgment.name, sorts(judgment))).collect(),
        })
    }

    /// Brings the subsets of `old` that `new` has inherited in line with it.
    pub fn subsets(&self, old: &Grammar, new: &mut Grammar) {
        let inherited: FxHashSet<_> = old.categories.iter().map(|line| line.id).collect();
        for line in
            new.categories.iter_mut().filter(|it| it.subset_of.is_some() && inherited.contains(&it.id))
        {
            line.productions.retain_mut(|production| self.term(&mut production.term, None));
        }
    }

    /// Whether the `def` is still a term of the language.
    pub fn definition(&self, definition: &mut Definition) -> bool {
        self.term(&mut definition.term, definition.sort)
    }

    pub fn language(&self, language: &mut Language) {
        language.rules.retain_mut(|rule| self.rule(Arc::make_mut(rule)));
        language.properties.retain_mut(|property| self.rule(Arc::make_mut(property)));
        language.tests.retain_mut(|test| {
            let test = Arc::make_mut(test);
            let claimed = match &mut test.claim {
                Claim::Holds(formula) => self.formula(formula),
                Claim::Only(formulas) => formulas.iter_mut().all(|formula| self.formula(formula)),
                Claim::Stuck(state) => state.iter_mut().all(|term| self.term(term, None)),
                Claim::Behaves(program, claimed) => program
                    .terms_mut()
                    .iter_mut()
                    .chain(claimed.terms_mut())
                    .all(|term| self.term(term, None)),
            };
            claimed && test.given.iter_mut().all(|given| self.term(&mut given.value, Some(given.category)))
        });
        language.propositions.retain_mut(|proposition| {
            let model::Proposition { parameters, state, guard, .. } = Arc::make_mut(proposition);
            parameters.iter_mut().chain(state).all(|term| self.term(term, None))
                && guard.iter_mut().all(|guard| self.formula(guard))
        });
        let functions = language.functions.iter_mut().chain(&mut language.equations);
        for function in functions.chain(&mut language.output).map(Arc::make_mut) {
            function.clauses.retain_mut(|clause| {
                let mut patterns = clause.patterns.iter_mut().zip(&function.parameters);
                patterns.all(|(pattern, parameter)| self.term(pattern, parameter.sort()))
                    && clause.guard.iter_mut().all(|guard| self.formula(guard))
                    && self.term(&mut clause.body, function.result.sort())
            });
        }
        language.start.take_if(|start| {
            let start = Arc::make_mut(start);
            let given = start.given.iter_mut().map(|given| &mut given.value);
            !start.state.iter_mut().chain([&mut start.program]).chain(given).all(|term| self.term(term, None))
        });
    }

    fn rule(&self, rule: &mut Rule) -> bool {
        rule.premises.iter_mut().chain([&mut rule.conclusion]).all(|formula| self.formula(formula))
    }

    fn formula(&self, formula: &mut Formula) -> bool {
        match &mut formula.kind {
            FormulaKind::Judgment(name, terms) | FormulaKind::Steps(name, terms) => {
                let sorts = self.places.get(name).into_iter().flatten();
                terms.iter_mut().zip(sorts).all(|(term, sort)| self.term(term, *sort))
            }
            FormulaKind::Not(inner) | FormulaKind::Exists(_, inner) | FormulaKind::For(inner, _) => {
                self.formula(inner)
            }
            FormulaKind::And(parts) | FormulaKind::Or(parts) => {
                parts.iter_mut().all(|part| self.formula(part))
            }
            _ => {
                let mut survives = true;
                formula.for_each_term_mut(&mut |term| survives &= self.term(term, None));
                survives
            }
        }
    }

    /// Rewrites a term of this sort, if that is known, and says whether it is still a term.
    fn term(&self, term: &mut Term, sort: Option<Symbol>) -> bool {
        if let TermKind::Cons(name, _) = &mut term.kind {
            let Some(successor) = self.constructors.get(name).copied().unwrap_or(Some(*name)) else {
                return false;
            };
            *name = successor;
        }
        let mut survives = true;
        term.for_each_child_mut(&mut |child| survives &= self.term(child, None));
        if let Some(environment) =
            sort.or_else(|| extended_sort(term)).and_then(|it| self.environments.get(&it))
        {
            environment.rewrite(term);
        }
        survives
    }
}

/// The category of the metavariable that `Γ, x:T1, y:T2` starts from.
fn extended_sort(term: &Term) -> Option<Symbol> {
    match &term.kind {
        TermKind::Prim(Prim::Extend | Prim::Update | Prim::Union, parts) | TermKind::Cons(_, parts) => {
            extended_sort(parts.first()?)
        }
        _ => term.as_var()?.category,
    }
}

impl Environment {
    fn of(grammar: &Grammar, name: Symbol, key: Symbol, value: Symbol) -> Option<Environment> {
        grammar.category(&name).filter(|category| category.environment)?;
        let constructors =
            || grammar.productions(name.as_str()).filter_map(|production| production.term.as_cons());
        let (empty, _) = constructors().find(|(_, slots)| slots.is_empty())?;
        constructors().find_map(|(extend, slots)| {
            let mut wanted = [name, key, value].map(Some);
            let place = |slot: &Term| {
                let sort = slot.as_var()?.category?;
                wanted.iter_mut().position(|it| it.take_if(|it| *it == sort).is_some())
            };
            let order: Vec<usize> = slots.iter().map(place).collect::<Option<_>>()?;
            (order.len() == wanted.len()).then_some(Environment { empty, extend, order })
        })
    }

    fn rewrite(&self, term: &mut Term) {
        let extended = |parts: [&Term; 3]| {
            TermKind::Cons(self.extend, self.order.iter().map(|&part| parts[part].clone()).collect())
        };
        match &mut term.kind {
            TermKind::Prim(Prim::Extend | Prim::Update, parts) => {
                let [older, key, value] = &mut parts[..] else { return };
                self.rewrite(older);
                term.kind = extended([older, key, value]);
            }
            TermKind::Prim(Prim::Union, parts) => {
                parts.iter_mut().take(1).for_each(|older| self.rewrite(older))
            }
            TermKind::Map(entries) if matches!(entries[..], [Item::Range(..)]) => {
                let empty = TermKind::Cons(self.empty, Vec::new()).into();
                term.kind = TermKind::Prim(Prim::Union, vec![empty, term.clone()]);
            }
            TermKind::Map(entries) => {
                let add = |older: TermKind, entry: &Item| match entry {
                    Item::One(Term { kind: TermKind::Tuple(pair), .. }) => {
                        Some(extended([&older.into(), pair.first()?, pair.last()?]))
                    }
                    _ => None,
                };
                if let Some(whole) = entries.iter().try_fold(TermKind::Cons(self.empty, Vec::new()), add) {
                    term.kind = whole;
                }
            }
            _ => {}
        }
    }
}

/// A constructor's tokens and the categories of its slots, with its name.
fn shape(production: &Production) -> Option<(Vec<Symbol>, Symbol)> {
    fn add(elements: &[Element], shape: &mut Vec<Symbol>) {
        for element in elements {
            match element {
                Element::Token(token) => shape.push(*token),
                Element::Slot(slot) => shape.extend(slot.category),
                Element::Sequence(sequence) => {
                    add(&sequence.row, shape);
                    shape.push("...".into());
                }
                Element::Space => {}
            }
        }
    }
    let mut shape = Vec::new();
    add(&production.notation.as_ref()?.elements, &mut shape);
    Some((shape, production.term.as_cons()?.0))
}
