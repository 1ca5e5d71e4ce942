//! Which rules and clauses a property can reach.

use machine::lab::Part;
use model::{Claim, Formula, FormulaKind, ItemId, Language, Test};

use crate::plan::Plan;

/// The part of the language that the formulas can depend on.
pub fn reached(language: &Language, formulas: Vec<Formula>) -> Language {
    let claim = Claim::Holds(FormulaKind::And(formulas).into());
    machine::reach(language, &Test { id: ItemId::default(), name: "".into(), claim, given: Vec::new() })
}

pub fn reachable(language: &Language, plan: &Plan) -> Vec<Part> {
    let reached = reached(language, [plan.premises.clone(), plan.tested()].concat());
    let mut parts: Vec<Part> = Vec::new();
    for rule in reached.rules.iter().filter(|rule| rule.id != ItemId::default()) {
        let part = Part { origin: rule.id.whole(), name: rule.name };
        parts.extend(
            Some(part).filter(|part| parts.last() != Some(part) && parts.iter().rev().nth(1) != Some(part)),
        );
    }
    for function in &reached.functions {
        let part =
            |clause: &model::Clause| Part { origin: function.id.at(clause.node), name: Some(function.name) };
        parts.extend(function.clauses.iter().map(part));
    }
    parts
}
