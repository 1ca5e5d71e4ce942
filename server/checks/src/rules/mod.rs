//! Slips in rules written in declared notation: sorts, scopes, modes, and names used once.
//!
//! Papers leave much unsaid: a type is guessed, a part of a pattern is ignored. Each check here
//! lets such habits pass, and reports only what no reading of the rule can make good.

mod flow;
mod modes;
mod negation;
mod scopes;
mod singletons;
mod sorts;

use model::{Fault, Grammar, Language, NodeId, Rule, TermKind, Var};

use flow::{Flow, Meta};
pub(crate) use singletons::SINGLE_USE;
pub(crate) use sorts::Sorts;

/// All that these checks read of a grammar. Most edits to a production leave it equal.
#[derive(PartialEq)]
pub struct Flows {
    /// It has no categories.
    grammar: Grammar,
    sorts: Sorts,
}

impl Flows {
    pub fn new(signature: &crate::Signature) -> Flows {
        let Grammar { judgments, lexicon, inferred, .. } = &*signature.grammar;
        let (judgments, lexicon) = (judgments.clone(), lexicon.clone());
        let grammar = Grammar { judgments, lexicon, inferred: *inferred, ..Grammar::default() };
        Flows { grammar, sorts: signature.sorts().clone() }
    }

    pub fn check(&self, rule: &Rule) -> Vec<Fault> {
        check_rule(&self.grammar, &self.sorts, rule, &[])
    }
}

/// `reported` are the metavariables that another check has already blamed.
pub(crate) fn check_rule(grammar: &Grammar, sorts: &Sorts, rule: &Rule, reported: &[Var]) -> Vec<Fault> {
    let Some(flow) = Flow::of_rule(grammar, rule) else { return Vec::new() };
    let mut findings = Findings { faults: Vec::new(), blamed: reported.iter().map(|var| var.name).collect() };
    let mut calls = false;
    for formula in rule.formulas() {
        formula.walk_terms(&mut |term| {
            calls |= matches!(term.kind, TermKind::Call(..));
            findings.faults.extend(sorts.check_substitution(rule.id, term))
        });
    }
    // Where nobody stated modes, a call may as well take its result apart as compute it.
    if !(grammar.inferred && calls) {
        modes::check(sorts, &flow, &mut findings);
    }
    scopes::check(sorts, &flow, &mut findings);
    singletons::check(grammar, sorts, &flow, &mut findings);
    findings.faults
}

pub(crate) fn check_language(sorts: &Sorts, language: &Language) -> Vec<Fault> {
    let mut faults = negation::check(sorts, language);
    if !language.grammar.lexicon.declared {
        return faults;
    }
    for function in &language.functions {
        for clause in &function.clauses {
            let Some(flow) = Flow::of_clause(&language.grammar, function.id, clause) else { continue };
            let mut findings = Findings { faults: Vec::new(), blamed: Vec::new() };
            clause.body.walk(&mut |term| findings.faults.extend(sorts.check_substitution(function.id, term)));
            modes::check(sorts, &flow, &mut findings);
            scopes::check(sorts, &flow, &mut findings);
            faults.append(&mut findings.faults);
        }
    }
    faults
}

/// The faults of one rule, with at most one for each metavariable.
struct Findings {
    faults: Vec<Fault>,
    blamed: Vec<model::Symbol>,
}

impl Findings {
    fn blame(&mut self, meta: Meta, fault: Fault) {
        // Nobody wrote the metavariables that thread an inherited rule, and nobody can mend them.
        if fault.at.node != NodeId::WHOLE && !self.blamed.contains(&meta.name) {
            self.blamed.push(meta.name);
            self.faults.push(fault);
        }
    }
}
