//! `l notin dom ( s )` picks a name where the rule has none yet. The machine picks only for a premise of
//! the rule itself, so the relation that such a side condition stands for is copied there.

use std::sync::Arc;

use model::{Formula, FormulaKind, Language, Mode, Relation, Rule, Symbol, Term};

pub(super) fn pick(language: &mut Language) {
    let grammar = &language.grammar;
    let says_fresh = |rule: &&Arc<Rule>| {
        rule.name.is_some_and(|name| grammar.conditions.contains(&name))
            && matches!(
                rule.premises[..],
                [Formula { kind: FormulaKind::Relation(Relation::NotIn | Relation::Fresh, ..), .. }]
            )
    };
    let conditions: Vec<Arc<Rule>> = language.rules.iter().filter(says_fresh).cloned().collect();
    for rule in &mut language.rules {
        let Some((name, terms)) = rule.conclusion.as_judgment() else { continue };
        let places = grammar.judgment(&name).into_iter().flat_map(|judgment| &judgment.places);
        let inputs: Vec<&Term> =
            places.zip(terms).filter(|it| it.0.mode != Mode::Out).map(|it| it.1).collect();
        let picks = |(at, premise): (usize, &Formula)| {
            let (name, operands) = premise.as_judgment()?;
            let (condition, picked) =
                (conditions.iter().find(|it| it.name == Some(name))?, operands.first()?.as_var()?);
            let is_picked = |term: &Term| term.as_var() == Some(picked);
            let is_known = inputs.iter().any(|input| input.any(is_picked))
                || rule.premises[..at].iter().any(|earlier| earlier.any_term(is_picked));
            Some((at, instance(condition, operands).filter(|_| !is_known)?))
        };
        let found: Vec<(usize, Formula)> = rule.premises.iter().enumerate().filter_map(picks).collect();
        for (at, relation) in found.into_iter().rev() {
            Arc::make_mut(rule).premises.insert(at, relation);
        }
    }
}

fn instance(condition: &Rule, operands: &[Term]) -> Option<Formula> {
    let (_, places) = condition.conclusion.as_judgment()?;
    let operand = |name: Symbol| {
        let place = places.iter().position(|place| place.as_var().is_some_and(|var| var.name == name))?;
        operands.get(place).cloned()
    };
    let mut relation = condition.premises.first()?.clone();
    relation.for_each_term_mut(&mut |term| term.substitute(&operand));
    Some(relation)
}
