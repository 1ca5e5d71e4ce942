//! What the search of a property came to, and how that is shown.

use std::sync::Arc;

use machine::Proof;
use model::{Budget, Grammar, ItemId, Origin, Symbol, wording::counted};
use refute::{Counterexample, Effort, Opaque, Property, Search, Subject, Unused};
use rustc_hash::FxHashSet;

use super::{
    finding::{Blame, Finding},
    painter::Painter,
};
use crate::Verdict;

/// A search, with all that is needed to show it once its machine is gone.
pub struct Outcome {
    pub name: Symbol,
    /// `None` for a property that nobody stated.
    pub id: Option<ItemId>,
    pub search: Search,
    pub counterexample: Option<Counterexample>,
    pub opaque: Opaque,
    /// The roles that an unasked property has given to parts with other names.
    guesses: Option<String>,
    /// It has the opaque additions.
    pub grammar: Arc<Grammar>,
}

impl Outcome {
    pub(super) fn new(
        subject: &Subject,
        property: &Property,
        search: Search,
        cancelled: &dyn Fn() -> bool,
    ) -> Outcome {
        let counterexample = match &search.verdict {
            refute::Verdict::Failed(case) => Some(refute::explain(
                subject,
                property,
                case,
                &mut Budget::new(refute::EXPLAIN_WORK, cancelled),
            )),
            _ => None,
        };
        let (opaque, grammar) = (subject.opaque(), subject.language().grammar.clone());
        let guesses = Some(subject.guesses()).filter(|it| property.id.is_none() && !it.is_empty());
        let guesses = guesses.map(|it| format!("taking {}", it.join(", ")));
        Outcome { name: property.name, id: property.id, search, counterexample, opaque, guesses, grammar }
    }

    pub fn verdict(&self) -> Verdict {
        verdict(&self.search)
    }

    /// How much was tested, in one line.
    pub fn extent(&self) -> String {
        let Effort { cases, stepped, undecided, size, complete, .. } = self.search.effort;
        let mut parts = vec![counted(cases as usize, "case")];
        parts.extend((stepped > 0).then(|| format!("{stepped} with a step")));
        parts.extend(match complete {
            true => Some("all that there are".into()),
            false => (size > 0).then(|| format!("all up to size {size}")),
        });
        parts.extend((undecided > 0).then(|| format!("{undecided} more undecided")));
        parts.extend(self.assumptions());
        parts.join(", ")
    }

    fn assumptions(&self) -> impl Iterator<Item = String> {
        additions(self.opaque).into_iter().chain(self.guesses.clone())
    }

    /// `root = value` for each `given` category of the counterexample.
    pub(super) fn given(&self, printer: &notation::Printer) -> Vec<String> {
        self.given_values().iter().map(|(root, value)| format!("{root} = {}", printer.term(value))).collect()
    }

    fn given_values(&self) -> Vec<(model::Symbol, &model::Term)> {
        let values = self.counterexample.as_ref().map_or(&[][..], |found| &found.case.values);
        let value = |category: &model::Category| {
            let (root, value) = values.iter().find(|(name, _)| Some(name) == category.roots.first())?;
            Some((*root, value))
        };
        self.grammar.categories.iter().filter(|category| category.given).filter_map(value).collect()
    }

    pub(super) fn shows_additions(&self, found: &Counterexample) -> bool {
        let (added, mut shown) = ([self.opaque.base_type, self.opaque.constant], false);
        for claim in &found.claims {
            claim.walk_terms(&mut |term| {
                shown |= term.as_cons().is_some_and(|(name, _)| added.contains(&Some(name)))
            });
        }
        shown
    }
}

pub(super) fn verdict(search: &Search) -> Verdict {
    match search.verdict {
        refute::Verdict::Passed => Verdict::Passed,
        refute::Verdict::Failed(_) => Verdict::Failed,
        refute::Verdict::Vacuous => Verdict::Vacuous,
        refute::Verdict::Undecided(_) => Verdict::Undecided,
    }
}

pub(super) fn additions(opaque: Opaque) -> Option<String> {
    let base = opaque.base_type.map(|name| format!("type `{name}`"));
    let constant = opaque.constant.map(|name| format!("constant `{name}`"));
    let added: Vec<_> = base.into_iter().chain(constant).collect();
    (!added.is_empty()).then(|| format!("with an added opaque {}", added.join(" and ")))
}

/// The rules and clauses that some property could have used, and that no case did.
pub(super) fn unused<'a>(outcomes: impl Iterator<Item = &'a Outcome> + Clone) -> Vec<Unused> {
    let efforts = outcomes.map(|outcome| &outcome.search.effort);
    let mut known: FxHashSet<Origin> = efforts.clone().flat_map(|it| &it.used).copied().collect();
    efforts.flat_map(|it| &it.unused).filter(|it| known.insert(it.origin)).copied().collect()
}

impl Painter<'_> {
    /// The painter must have the outcome's grammar.
    pub fn searched(&self, outcome: &Outcome) -> Finding {
        match (&outcome.counterexample, &outcome.search.verdict) {
            (Some(counterexample), _) => match &outcome.given_values()[..] {
                [] => self.counterexample(outcome, counterexample),
                values => self.given(&outcome.grammar, values).counterexample(outcome, counterexample),
            },
            (_, refute::Verdict::Undecided(doubt)) => self.doubted(doubt),
            (_, refute::Verdict::Vacuous) => Finding {
                verdict: Verdict::Vacuous,
                ..Finding::undecided("no case that was tried meets the premises, so nothing was tested")
            },
            _ => Finding::passed(String::new()),
        }
    }

    fn counterexample(&self, outcome: &Outcome, found: &Counterexample) -> Finding {
        let derivations = found.derivations.iter().map(|derivation| {
            self.proof(&Proof { derivation: derivation.clone(), path: None, unknowns: Vec::new() })
        });
        let steps = found.path.iter().filter(|path| path.length > 0).map(|path| self.path(path));
        let why_not = found.why_not.iter().map(|why| self.why_not(why));
        let parts: Vec<_> = derivations.chain(steps).chain(why_not).map(|it| self.page.join(it)).collect();
        let blame = found.blame.iter().map(|suspect| Blame {
            rule: self.named(suspect.origin, suspect.name),
            at: suspect.origin,
            evidence: Some(suspect.evidence.clone()),
        });
        let named = |summary: String, (_, value)| summary.replace(&self.whole_term(value), &self.term(value));
        let summary = outcome.given_values().into_iter().fold(found.summary(self.printer()), named);
        let summary = self.page.brief().clip(summary);
        let given = outcome.given(self.printer()).into_iter().map(|it| format!(", given `{it}`"));
        let assumptions = outcome.assumptions().map(|it| format!(" ({it})"));
        let reason = [summary].into_iter().chain(given).chain(assumptions).collect();
        let figures = self.figures(|| {
            let trees = found.derivations.iter().map(|derivation| self.derivation_figure(derivation));
            let steps = found.path.iter().filter(|path| path.length > 0).map(|path| self.stepper(path));
            trees.chain(steps).chain(found.why_not.iter().flat_map(|why| self.why_not_figures(why))).collect()
        });
        Finding { drawing: parts.join("\n\n"), figures, blame: blame.collect(), ..Finding::failed(reason) }
    }

    pub fn named(&self, origin: Origin, name: Option<Symbol>) -> String {
        self.rule(machine::RuleRef { id: origin.item, name })
    }
}
