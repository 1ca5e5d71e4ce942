//! Measures in the logic.
//!
//! The solver sees a measure as an uninterpreted function, with its definition stated at the few
//! arguments that matter: those in the query, and then their parts for as long as the query says
//! something of them. So queries stay free of quantifiers, and the solver never loops.

use std::collections::VecDeque;

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Checked, Checker};
use crate::{
    logic::{Logic, Op, Sort, Var},
    plain::Head,
    program::GlobalId,
    refined::{Arrow, Refined, Substitution, substitute},
    smt::Recursive,
};

const MOST_UNFOLDINGS: usize = 256;

/// How many calls deep a witness may be. A measure that branches halves what is left at each call.
const DEEPEST_WITNESS: usize = 128;

/// What is true of a measure at any arguments.
#[derive(Clone)]
pub(super) struct Definition {
    parameters: Vec<Var>,
    locals: Vec<Var>,
    required: Logic,
    fact: Logic,
}

impl Checker<'_> {
    pub(super) fn reflect(&mut self, id: GlobalId) -> Option<Definition> {
        let global = &self.program.globals[id];
        let export = self.exports[id].clone().filter(|_| self.traits[id].measure)?;
        self.start(global.at.item, global.style, global.role);
        self.reflecting = true;
        let definition = self.definition(id, &export);
        self.reflecting = false;
        definition.ok().flatten()
    }

    /// Adds the inferred bound to a measure's result, unless the user has stated something of it.
    pub(super) fn bounded(&self, id: GlobalId, mut result: Refined) -> Refined {
        if let (Some(least), [], Sort::Int) = (self.traits[id].least, &result.predicates[..], result.sort()) {
            result
                .predicates
                .push(Logic::apply(Op::AtLeast, [Logic::leaf(Op::This, Sort::Int), Logic::int(least)]));
        }
        result
    }

    fn definition(&mut self, id: GlobalId, export: &Arrow) -> Checked<Option<Definition>> {
        let (locals, body) = self.program.globals[id].body.under_lambdas();
        let mut ty = self.call(export, None)?;
        let (mut arguments, mut required) = (Vec::new(), Vec::new());
        for local in locals {
            // A requirement on the parts of an argument cannot be stated as a condition.
            let Some(arrow) = ty.arrow().cloned().filter(|arrow| !arrow.parameter.is_refined_inside()) else {
                return Ok(None);
            };
            let argument = self.declare(Some(self.program.locals[local].name), &arrow.parameter);
            required.push(arrow.parameter.of(&argument));
            self.bind_to(local, argument.clone(), arrow.parameter.clone());
            ty = self.call(&arrow, Some(&argument))?;
            arguments.push(argument);
        }
        let parameters: Vec<Var> = arguments.iter().filter_map(Logic::as_var).collect();
        let call = self.global_call(id, arguments);
        if self.traits[id].total {
            self.assume(self.bounded(id, ty).of(&call));
        } else {
            self.facts.clear();
        }
        let value = self.value(body)?;
        self.assume(call.equals(&value));
        let required = Logic::all(required);
        let fact = required.implies(Logic::all(self.facts.split_off(0)));
        let locals = self.declared.iter().copied().filter(|var| !parameters.contains(var)).collect();
        Ok(Some(Definition { parameters, locals, required, fact }))
    }

    /// The instances of definitions that bear on a claim and its facts.
    pub(super) fn unfoldings(&mut self, facts: &[Logic], claim: &Logic) -> Checked<Vec<Logic>> {
        let mut pending = VecDeque::new();
        for term in std::iter::once(claim).chain(facts.iter().rev()) {
            self.calls(term, &Logic::bool(true), &mut pending);
        }
        if pending.is_empty() {
            return Ok(Vec::new());
        }
        let aliases = aliases(facts);
        let mut mentioned = FxHashSet::default();
        for term in facts.iter().chain([claim]) {
            term.walk(&mut |part| {
                if matches!(part.op, Op::Is(_)) {
                    mentioned.insert(substitute(&part.parts[0], &aliases));
                }
            });
        }
        let (mut seen, mut unfoldings) = (FxHashSet::default(), Vec::new());
        // Each call, with the one whose unfolding made it.
        let mut pending: VecDeque<_> = pending.into_iter().map(|call| (call, None::<Logic>)).collect();
        while let Some(((path, call), caller)) =
            pending.pop_front().filter(|_| unfoldings.len() < MOST_UNFOLDINGS)
        {
            let call = substitute(&call, &aliases);
            let Op::Call(id) = call.op else { continue };
            let is_known = |part: &Logic| match rebuilt(part) {
                Some(whole) => mentioned.contains(whole),
                None => matches!(part.op, Op::Construct(_)) || mentioned.contains(part),
            };
            // An argument that is only handed on, such as a key, says nothing of where recursion ends.
            let is_wanted = caller.filter(|_| self.traits[id].recursive).is_none_or(|caller| {
                let is_handed_on = |part: &Logic| caller.op == call.op && caller.parts.contains(part);
                call.parts.iter().any(|part| is_known(part) && !is_handed_on(part))
            });
            let is_new = !seen.contains(&(Logic::bool(true), call.clone()))
                && seen.insert((path.clone(), call.clone()));
            let Some(definition) = self.definitions[id].clone().filter(|_| is_wanted && is_new) else {
                continue;
            };
            let arguments = definition.parameters.iter().copied().zip(call.parts.iter().cloned()).collect();
            let substitution = self.renaming(&definition.locals, arguments);
            let fact = substitute(&definition.fact, &substitution);
            self.budget.spend((fact.size + path.size) as u64)?;
            let mut made = VecDeque::new();
            self.calls(&fact, &path, &mut made);
            pending.extend(made.into_iter().map(|each| (each, Some(call.clone()))));
            unfoldings.push(path.implies(fact));
        }
        let renamings = self.renamings(facts.iter().chain([claim]).chain(&unfoldings));
        unfoldings.extend(renamings);
        Ok(unfoldings)
    }

    /// Finds the calls of measures, each with the condition under which its arguments are values of
    /// their types. Elsewhere a definition could be false of them.
    fn calls(&self, term: &Logic, path: &Logic, found: &mut VecDeque<(Logic, Logic)>) {
        let after = |condition: Logic| Logic::all([path.clone(), condition]);
        match (&term.op, &term.parts[..]) {
            (Op::Exists, [variable, body]) => {
                let mut inner = VecDeque::new();
                self.calls(body, path, &mut inner);
                let is_free = |term: &Logic| !term.has(&|op| *op == variable.op);
                found.extend(inner.into_iter().filter(|(path, call)| is_free(path) && is_free(call)));
            }
            (Op::Implies | Op::And | Op::Or, [left, right]) => {
                self.calls(left, path, found);
                self.calls(
                    right,
                    &after(if term.op == Op::Or { left.negated() } else { left.clone() }),
                    found,
                );
            }
            (op, parts) => {
                if matches!(op, Op::Call(id) if self.definitions[*id].is_some()) {
                    let met = parts.iter().filter_map(|part| self.requirement(part));
                    found.push_back((Logic::all(std::iter::once(path.clone()).chain(met)), term.clone()));
                }
                parts.iter().for_each(|part| self.calls(part, path, found));
            }
        }
    }

    /// What a call that gives data requires. Where that fails, as in `head []`, it gives no value of its type.
    fn requirement(&self, term: &Logic) -> Option<Logic> {
        let (Op::Call(id), Sort::Value) = (&term.op, term.sort) else { return None };
        let definition = self.definitions[*id].as_ref()?;
        let arguments = definition.parameters.iter().copied().zip(term.parts.iter().cloned()).collect();
        Some(substitute(&definition.required, &arguments))
    }

    /// A model of a few unfoldings may give a recursive measure a value that it never has. These
    /// facts, with their definitions, admit only models in which each call is computed to its end.
    pub(super) fn computations(
        &mut self,
        facts: &[Logic],
        claim: &Logic,
    ) -> Option<(Vec<Logic>, Vec<Recursive>)> {
        let mut reached = IndexSet::new();
        let facts =
            self.unfold_fully(facts.iter().chain([claim]), &Logic::int(DEEPEST_WITNESS), &mut reached);
        if facts.is_empty() {
            return None;
        }
        let fuel = self.declare(None, &Refined::scalar(Head::Int));
        let mut definitions = Vec::new();
        while let Some(&id) = reached.get_index(definitions.len()) {
            let definition = self.definitions[id].as_ref()?;
            let leaf = |var: &Var| Logic::leaf(Op::Var(*var), self.variables[*var].sort);
            let parameters: Vec<Logic> = definition.parameters.iter().map(leaf).collect();
            // A local has a value of its own at each call, so it becomes a function of the arguments.
            let local = |var: &Var| (*var, Logic::raw(Op::Var(*var), leaf(var).sort, parameters.clone()));
            let fact = substitute(&definition.fact, &definition.locals.iter().map(local).collect());
            let mut recursions = FxHashSet::default();
            fact.walk(&mut |part| {
                if part.op == Op::Call(id) && part.parts != parameters {
                    recursions.insert(part);
                }
            });
            let (op, by) = if recursions.len() > 1 { (Op::Div, 2) } else { (Op::Sub, 1) };
            let left = Logic::apply(op, [fuel.clone(), Logic::int(by)]);
            let call = Logic::raw(
                Op::Unfolds(id),
                Sort::Bool,
                std::iter::once(fuel.clone()).chain(parameters).collect(),
            );
            let mut inner = self.unfold_fully([&fact].into_iter(), &left, &mut reached);
            inner.retain(|each| each.parts[1].op != call.op || each.parts[1].parts[1..] != call.parts[1..]);
            let has_fuel = Logic::apply(Op::Greater, [fuel.clone(), Logic::int(0)]);
            let unfolded = Logic::all(std::iter::once(fact.clone()).chain(inner));
            definitions.push(Recursive {
                call,
                body: Logic::apply(Op::If, [has_fuel, unfolded, Logic::bool(false)]),
            });
        }
        reached.iter().any(|id| self.traits[*id].recursive).then_some((facts, definitions))
    }

    /// That each call in the terms unfolds to its end. Z3 unfolds lazily only under an `if`.
    fn unfold_fully<'t>(
        &self,
        terms: impl Iterator<Item = &'t Logic>,
        fuel: &Logic,
        reached: &mut IndexSet<GlobalId>,
    ) -> Vec<Logic> {
        let mut calls = VecDeque::new();
        terms.for_each(|term| self.calls(term, &Logic::bool(true), &mut calls));
        let calls: IndexSet<_> = calls.into_iter().collect();
        let unfolds = |(path, call): (Logic, Logic)| {
            let Op::Call(id) = call.op else { return None };
            reached.insert(id);
            let arguments = std::iter::once(fuel).chain(&call.parts).cloned().collect();
            Some(Logic::apply(
                Op::If,
                [path, Logic::raw(Op::Unfolds(id), Sort::Bool, arguments), Logic::bool(true)],
            ))
        };
        calls.into_iter().filter_map(unfolds).collect()
    }

    /// A measure that counts gives the same for the bodies of equal binders, since those differ
    /// only in a name.
    fn renamings<'t>(&self, terms: impl Iterator<Item = &'t Logic>) -> Vec<Logic> {
        let (mut binders, mut measures) = (Vec::new(), Vec::new());
        for term in terms {
            term.walk(&mut |part| match part.op {
                Op::Bind if binders.len() < 24 && !binders.contains(&part) => binders.push(part),
                Op::Call(id)
                    if part.parts.len() == 1 && part.sort != Sort::Value && self.traits[id].total =>
                {
                    measures.push(id)
                }
                _ => {}
            });
        }
        measures.sort_unstable();
        measures.dedup();
        let mut facts = Vec::new();
        for (index, left) in binders.iter().enumerate() {
            for (right, id) in
                binders[..index].iter().flat_map(|right| measures.iter().map(move |id| (right, *id)))
            {
                let of = |binder: &Logic| self.global_call(id, vec![binder.parts[1].clone()]);
                facts.push(left.equals(right).implies(of(left).equals(&of(right))));
            }
        }
        facts
    }
}

/// The value that a term takes apart and puts together again, which tells nothing new of it.
fn rebuilt(term: &Logic) -> Option<&Logic> {
    let (Op::Construct(constructor), whole) = (&term.op, term.parts.first()?.parts.first()?) else {
        return None;
    };
    let is_part = |(index, part): (usize, &Logic)| {
        part.op == Op::Select(*constructor, index) && part.parts[0] == *whole
    };
    term.parts.iter().enumerate().all(is_part).then_some(whole)
}

/// What the facts say outright that variables of data are.
pub(super) fn aliases(facts: &[Logic]) -> Substitution {
    let mut aliases = FxHashMap::default();
    for fact in facts.iter().filter(|fact| fact.op == Op::Equal && fact.parts[0].sort == Sort::Value) {
        if let Op::Var(var) = fact.parts[0].op {
            let value = substitute(&fact.parts[1], &aliases);
            if value.size < 1_000 {
                aliases.entry(var).or_insert(value);
            }
        }
    }
    aliases
}
