//! What a question or a test came to, ready to be shown.

use machine::{Derivation, Doubt, Proof, Reason, RuleRef, TestFailure, TestResult, WhyNot};
use model::{Claim, Test};

use super::painter::Painter;
use crate::Verdict;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub verdict: Verdict,
    /// Why it failed or is undecided, in one line.
    pub reason: Option<String>,
    /// The derivation, the steps or the why-not, for a font of fixed width. It may be empty.
    pub drawing: String,
    /// The same as pictures, on a [`Page::PANEL`](super::Page::PANEL).
    pub figures: Vec<super::Figure>,
    /// The rules that led to a failure, likeliest first.
    pub blame: Vec<Blame>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Blame {
    pub rule: String,
    /// The premise that failed, or else the whole rule.
    pub at: model::Origin,
    /// Why a search suspects it.
    pub evidence: Option<String>,
}

impl Finding {
    pub(super) fn undecided(reason: impl ToString) -> Finding {
        let reason = Some(reason.to_string());
        Finding { verdict: Verdict::Undecided, reason, ..Finding::passed(String::new()) }
    }

    pub(super) fn passed(drawing: String) -> Finding {
        Finding { verdict: Verdict::Passed, reason: None, drawing, figures: Vec::new(), blame: Vec::new() }
    }

    pub(super) fn failed(reason: String) -> Finding {
        Finding { verdict: Verdict::Failed, ..Finding::undecided(reason) }
    }
}

impl Painter<'_> {
    pub fn tested(&self, test: &Test, result: &TestResult) -> Finding {
        let is_functional =
            self.analysis.db().file_by_id(test.id.file).kind(self.analysis.db()) == db::Kind::Fun;
        if let Some(finding) = is_functional.then(|| crate::refinement::tested(result)).flatten() {
            return finding;
        }
        match (result, &test.claim) {
            (TestResult::Passed(_), Claim::Stuck(state)) => {
                Finding::passed(format!("{}\nis no value, is no error, and has no step", self.state(state)))
            }
            (TestResult::Failed(TestFailure::Misbehaves { states, how }), _) => self.misbehaved(*states, how),
            (TestResult::Passed(proofs), Claim::Behaves(..)) => {
                let paths = proofs.iter().filter_map(|proof| proof.path.as_ref());
                let figures = self.figures(|| paths.clone().map(|path| self.stepper(path)).collect());
                let drawing = self.page.join(paths.flat_map(|path| self.changes(path)).collect());
                Finding { figures, ..Finding::passed(drawing) }
            }
            (TestResult::Passed(proofs), _) => self.proved(proofs),
            (TestResult::Undecided(doubt), _) => self.doubted(doubt),
            (TestResult::Failed(TestFailure::NotDerived(why)), _) => self.refuted(why),
            (TestResult::Failed(TestFailure::Finished(category)), _) => {
                Finding::failed(format!("it is not stuck, since it belongs to `{category}`"))
            }
            (TestResult::Failed(TestFailure::AlsoHolds(proof)), claim) => {
                let formula = self.formula(&proof.derivation.conclusion);
                let reason = match claim {
                    Claim::Stuck(_) => format!("it is not stuck, since `{formula}`"),
                    _ => format!("`{formula}` holds too"),
                };
                let drawing = self.page.join(self.proof(proof));
                let figures = self.figures(|| self.proof_figures(proof));
                Finding { drawing, figures, blame: self.blame(used_rules(proof)), ..Finding::failed(reason) }
            }
        }
    }

    pub fn proved(&self, proofs: &[Proof]) -> Finding {
        let drawings: Vec<_> = proofs.iter().map(|proof| self.page.join(self.proof(proof))).collect();
        let figures = self.figures(|| proofs.iter().flat_map(|proof| self.proof_figures(proof)).collect());
        Finding { figures, ..Finding::passed(drawings.join("\n\n")) }
    }

    pub fn doubted(&self, doubt: &Doubt) -> Finding {
        match doubt {
            // Only a time limit cancels a search whose answer is still shown.
            Doubt::Stopped(model::Stop::Cancelled) => Finding::undecided("the time ran out"),
            _ => Finding::undecided(doubt),
        }
    }

    pub fn refuted(&self, why: &WhyNot) -> Finding {
        let mut suspects = match &why.reason {
            Reason::Holds(proof) => used_rules(proof),
            Reason::Unreached { path, .. } => rules_of_steps(path),
            _ => Vec::new(),
        };
        suspects.extend(why.attempts.iter().rev().map(|attempt| (attempt.rule, attempt.premise)));
        let drawing = self.page.join(self.why_not(why));
        let figures = self.figures(|| self.why_not_figures(why));
        Finding { drawing, figures, blame: self.blame(suspects), ..Finding::failed(self.reason(why)) }
    }

    pub(super) fn blame(&self, mut suspects: Vec<Suspect>) -> Vec<Blame> {
        let mut seen = rustc_hash::FxHashSet::default();
        suspects.retain(|(rule, _)| seen.insert(rule.id));
        suspects.into_iter().map(|(rule, at)| Blame { rule: self.rule(rule), at, evidence: None }).collect()
    }
}

type Suspect = (RuleRef, model::Origin);

pub(super) fn used_rules(proof: &Proof) -> Vec<Suspect> {
    fn collect(derivation: &Derivation, rules: &mut Vec<Suspect>) {
        rules.extend(derivation.rule.map(|rule| (rule, rule.id.whole())));
        derivation.premises.iter().for_each(|premise| collect(premise, rules));
    }
    let mut rules = proof.path.as_ref().map(rules_of_steps).unwrap_or_default();
    collect(&proof.derivation, &mut rules);
    rules
}

/// The rules that did the work, from the last step back.
pub(super) fn rules_of_steps(path: &machine::Path) -> Vec<Suspect> {
    path.steps
        .iter()
        .rev()
        .filter_map(|step| step.rules.last())
        .map(|rule| (*rule, rule.id.whole()))
        .collect()
}
