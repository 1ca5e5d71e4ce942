//! The order in which premises run. It is the written one, but that a premise lets later ones go
//! first while it lacks an input that they may supply.

use model::{Formula, FormulaKind, Item, Mode, Relation, Symbol, Term, TermKind};

use super::Emitter;
use crate::{
    clause::{Action, Site, Use, Way, named},
    code::Operand,
    variables::{Occurrences, conjuncts, index_range},
};

impl Emitter<'_, '_> {
    pub(super) fn premises(&mut self, premises: &[&Formula]) {
        let mut waiting: Vec<(usize, &Formula)> =
            premises.iter().flat_map(|premise| conjuncts(premise)).enumerate().collect();
        while !waiting.is_empty() {
            let leading = waiting.iter().position(|(_, formula)| self.leads(formula));
            let ready = || waiting.iter().position(|(_, formula)| self.is_ready(formula, &mut Vec::new()));
            let inventing = || waiting.iter().position(|(_, formula)| self.invented(formula).is_some());
            let supplying = || waiting.iter().position(|(_, formula)| can_supply(formula));
            let (position, formula) =
                waiting.remove(leading.or_else(ready).or_else(inventing).or_else(supplying).unwrap_or(0));
            self.position = self.clause.position.unwrap_or(position);
            self.logged(formula);
            self.catch_up(false);
        }
    }

    pub(super) fn leads(&self, premise: &Formula) -> bool {
        self.clause.way == Way::Guided && self.machine.program.guides().leads(premise)
    }

    fn logged(&mut self, formula: &Formula) {
        let found = Occurrences::of_formulas([formula]);
        let outer = self.parent;
        // The parts of these are logged one by one.
        let whole = outer.is_some() && !matches!(formula.kind, FormulaKind::For(..) | FormulaKind::Or(_));
        if whole {
            let (variables, values) = self.valued(&found);
            let origin = self.clause.rule.map(|rule| rule.id.at(formula.node));
            self.parent = self.note(
                Site::Premise { formula: formula.clone(), origin, position: self.position, variables },
                &values,
            );
        }
        self.formula(formula);
        if !matches!(formula.kind, FormulaKind::Not(_)) {
            self.learn(&found);
        }
        if whole {
            let (variables, values) = self.valued(&found);
            self.note(Site::Held(variables), &values);
        }
        self.parent = outer;
    }

    /// Logs that a value is about to be compared with a computed part of a rule.
    pub(super) fn log_conclusion(&mut self, value: Operand, pattern: &Term) {
        let Some(rule) = self.clause.rule.filter(|_| self.parent.is_some() && self.clause.shown.is_some())
        else {
            return;
        };
        let value = self.name_value(value);
        let formula = match &pattern.kind {
            TermKind::Member { family, index }
                if !self.is_known(index)
                    && let Some((_, bounds)) = self.range_of(*family) =>
            {
                let each = TermKind::Member { family: *family, index: Box::new(named(bounds.index)) };
                Formula::relation(
                    Relation::In,
                    value,
                    TermKind::Set(vec![Item::Range(each.into(), Box::new(bounds))]).into(),
                )
            }
            _ => Formula::relation(Relation::Equal, value, pattern.clone()),
        };
        let (variables, values) = self.valued(&Occurrences::of_formulas([&formula]));
        let origin = Some(rule.id.at(pattern.node));
        self.note(Site::Premise { formula, origin, position: Site::CONCLUSION, variables }, &values);
    }

    fn valued(&self, found: &Occurrences) -> (Vec<Symbol>, Vec<Operand>) {
        found.distinct().iter().filter_map(|var| Some((var.name, *self.values.get(&var.name)?))).unzip()
    }

    fn is_ready(&self, formula: &Formula, indices: &mut Vec<Symbol>) -> bool {
        let mut known = |term: &Term| self.is_known_with(term, indices);
        match &formula.kind {
            FormulaKind::Missing => true,
            FormulaKind::Judgment(name, args) | FormulaKind::Steps(name, args) => args
                .iter()
                .zip(self.machine.program.places(*name))
                .all(|(arg, place)| place.mode == Mode::Out || known(arg)),
            FormulaKind::Relation(Relation::Equal, left, right) => known(left) || known(right),
            FormulaKind::Relation(Relation::In, _, right) => known(right),
            FormulaKind::Relation(_, left, right) => known(left) && known(right),
            FormulaKind::Is(term, _) | FormulaKind::Holds(term) => known(term),
            FormulaKind::Not(inner) => {
                let shared = self.outside(&Occurrences::of_formulas([&**inner]));
                shared.iter().all(|var| known(&named(var.name)))
            }
            FormulaKind::Exists(_, inner) => self.is_ready(inner, indices),
            FormulaKind::And(parts) => match index_range(formula) {
                Some(bounds) => self.over(&bounds, indices, |_| true),
                None => parts.first().is_none_or(|part| self.is_ready(part, indices)),
            },
            FormulaKind::Or(parts) => parts.iter().all(|part| self.is_ready(part, indices)),
            FormulaKind::For(inner, bounds) => {
                self.over(bounds, indices, |indices| self.is_ready(inner, indices))
            }
        }
    }

    /// The name that a freshness premise picks, because no input or other premise gives it a value.
    pub(super) fn invented<'f>(&self, formula: &'f Formula) -> Option<&'f Term> {
        let FormulaKind::Relation(Relation::NotIn | Relation::Fresh, name, avoided) = &formula.kind else {
            return None;
        };
        // `x1, ..., xn fresh` picks each member that has no value yet.
        if let (TermKind::Member { .. }, TermKind::Tuple(_)) = (&name.kind, &avoided.kind) {
            return Some(name);
        }
        let var = name.as_var().filter(|var| !self.known.contains(&var.name))?;
        self.machine.signature.as_names(self.sort_of(var))?;
        let inputs = self.clause.inputs.iter().enumerate();
        let inputs =
            inputs.filter(|(at, _)| self.clause.uses.get(*at) != Some(&Use::Output)).map(|(_, term)| term);
        let mut sources = Occurrences::of_terms(inputs);
        for action in &self.clause.actions {
            let Action::Premise(premise) = action else { continue };
            premise.walk(&mut |part| match &part.kind {
                FormulaKind::Judgment(name, args) => {
                    let places = self.machine.program.places(*name);
                    let outputs = args.iter().zip(places).filter(|(_, place)| place.mode == Mode::Out);
                    outputs.for_each(|(arg, _)| sources.term(arg));
                }
                FormulaKind::Relation(Relation::In, left, _) => sources.term(left),
                FormulaKind::Relation(Relation::Equal, left, right) => {
                    [left, right]
                        .into_iter()
                        .filter(|side| side.as_var().is_some())
                        .for_each(|side| sources.term(side));
                }
                _ => {}
            });
        }
        (sources.count(var.name) == 0).then_some(&**name)
    }
}

/// Whether a premise can give values to its unknowns, and not only test them.
fn can_supply(formula: &Formula) -> bool {
    match &formula.kind {
        FormulaKind::Relation(relation, ..) => matches!(relation, Relation::Equal | Relation::In),
        FormulaKind::Not(_) | FormulaKind::Is(..) | FormulaKind::Holds(_) => false,
        _ => true,
    }
}
