//! A rule that repeats another, but for the names of its metavariables and the order of its premises.

use std::collections::hash_map::Entry;
use std::hash::{Hash, Hasher};
use std::mem::discriminant;

use model::{Code, Fault, Formula, FormulaKind, Language, NodeId, Rule, Symbol, Term, TermKind, Var};
use rustc_hash::{FxHashMap, FxHashSet, FxHasher};

use crate::shapes::required_value;
use crate::signature::Signature;

const DUPLICATE: Code = model::code!(Warning, "duplicate-rule");

pub(crate) fn check(signature: &Signature, language: &Language) -> Vec<Fault> {
    // Few rules share the outline of their conclusion, and only those are compared in full.
    let outlines: Vec<u64> = language.rules.iter().map(|rule| outline(&rule.conclusion)).collect();
    let mut counts = FxHashMap::<u64, u32>::with_capacity_and_hasher(outlines.len(), Default::default());
    outlines.iter().for_each(|outline| *counts.entry(*outline).or_default() += 1);
    let mut firsts = FxHashMap::<Vec<Formula>, &Rule>::default();
    let mut faults = Vec::new();
    for (rule, _) in language.rules.iter().zip(&outlines).filter(|(_, outline)| counts[outline] > 1) {
        let Some(form) = normal_form(signature, rule) else { continue };
        match firsts.entry(form) {
            Entry::Vacant(entry) => drop(entry.insert(rule)),
            Entry::Occupied(entry) => faults.push(report(rule, entry.get())),
        }
    }
    faults
}

fn report(rule: &Rule, first: &Rule) -> Fault {
    let message = match first.name {
        Some(name) => format!("this rule says the same as `{name}`"),
        None => "this rule says the same as an earlier one".to_owned(),
    };
    Fault::new(DUPLICATE, rule.id.at(rule.conclusion.node), message)
        .help("remove it or, if it was copied to cover another case, finish the change")
        .related(first.id.at(first.conclusion.node), "the earlier rule")
}

/// A hash of the formula's judgments and constructors, which is blind to its metavariables.
fn outline(formula: &Formula) -> u64 {
    let mut hasher = FxHasher::default();
    formula.as_judgment().map(|(name, _)| name).hash(&mut hasher);
    formula.walk_terms(&mut |term| match &term.kind {
        TermKind::Cons(name, _) | TermKind::Call(name, _) => name.hash(&mut hasher),
        kind => discriminant(kind).hash(&mut hasher),
    });
    hasher.finish()
}

/// The rule's formulas with metavariables numbered, or `None` if a part of it could not be read.
fn normal_form(signature: &Signature, rule: &Rule) -> Option<Vec<Formula>> {
    // `V`, and `E` with the premise `value E`, say the same.
    let as_value = |premise| required_value(signature, premise).and_then(Term::as_var).map(|var| var.name);
    let values: FxHashSet<Symbol> = rule.premises.iter().filter_map(as_value).collect();
    let mut numbers = FxHashMap::<Symbol, usize>::default();
    let mut broken = false;
    let mut renamed = |formula: &Formula, numbers: &mut FxHashMap<Symbol, usize>, extend: bool| {
        let mut copy = formula.clone();
        copy.walk_mut(&mut |part| {
            part.node = NodeId::WHOLE;
            broken |= part.kind == FormulaKind::Missing;
        });
        copy.for_each_term_mut(&mut |term| {
            term.walk_mut(&mut |term| {
                term.node = NodeId::WHOLE;
                broken |= term.kind == TermKind::Missing;
                if let TermKind::Var(var) | TermKind::Member { family: var, .. } = &mut term.kind {
                    let next = numbers.len();
                    let number = match extend {
                        true => *numbers.entry(var.name).or_insert(next),
                        false => numbers.get(&var.name).copied().unwrap_or(next),
                    };
                    *var = numbered(signature, *var, number, values.contains(&var.name));
                }
            })
        });
        copy
    };
    let mut formulas = vec![renamed(&rule.conclusion, &mut numbers, true)];
    let mut premises: Vec<&Formula> =
        rule.premises.iter().filter(|premise| as_value(premise).is_none()).collect();
    premises.sort_by_cached_key(|premise| {
        let mut hasher = FxHasher::default();
        renamed(premise, &mut numbers, false).hash(&mut hasher);
        hasher.finish()
    });
    formulas.extend(premises.into_iter().map(|premise| renamed(premise, &mut numbers, true)));
    (!broken).then_some(formulas)
}

fn numbered(signature: &Signature, var: Var, number: usize, is_value: bool) -> Var {
    let category = match signature.grammar.category_of(var) {
        _ if is_value => Some(model::role::VALUE.into()),
        // In prefix form, any other letter is only a hint.
        Some(category) if signature.is_classic() => {
            Some(category).filter(|name| signature.holds_values(*name))
        }
        category => category,
    };
    let is_fixed = match signature.is_classic() {
        true => var.name == model::Grammar::TERM_NAMES,
        false => var.category.is_none(),
    };
    Var { name: if is_fixed { var.name } else { Symbol::new(&number.to_string()) }, category }
}
