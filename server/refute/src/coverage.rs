//! Which rules and clauses a property can reach.

use machine::lab::Part;
use model::{Claim as Asserted, FormulaKind, ItemId, Language, Test};

use crate::plan::{Claim, Plan};

pub fn reachable(language: &Language, plan: &Plan) -> Vec<Part> {
    let mut formulas = plan.premises.clone();
    match &plan.claim {
        Claim::Stated(stated) => formulas.extend(stated.later.iter().chain([&stated.conclusion]).cloned()),
        Claim::Sound(soundness, _) => formulas.push(soundness.step().0),
    }
    let claim = Asserted::Holds(FormulaKind::And(formulas).into());
    let reached =
        machine::reach(language, &Test { id: ItemId::default(), name: "".into(), claim, given: Vec::new() });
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
