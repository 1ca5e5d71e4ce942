//! Looks for a rule that allows too much: with one more condition it admits no failing case, and most that pass.
//!
//! Such a rule leaves no trace of its own. Passing cases use it as often as failing ones, and the failure
//! shows far from it, in a step or in the typing of a later state.

use std::sync::Arc;

use machine::TestResult;
use model::{Budget, Formula, FormulaKind, Grammar, Mode, Rule, Stop, Term, TermKind, Test};
use notation::Printer;

use super::{
    Spectrum,
    mend::{SEARCH_WORK, edited, retry},
    part_of,
};
use crate::{
    Case, Mutant, Options, Property, Subject, Verdict,
    explain::with_share,
    mutants, search,
    tester::{Finding, Tester},
};

/// How many edits of one rule are tried, and how many of all that end the failures are searched.
const MAX_EDITS: usize = 32;
const MAX_SEARCHES: usize = 6;
const MAX_FOUND: usize = 2;
/// How many failing cases an edit is tried on, and how many passing ones.
const MAX_CASES: usize = 24;
const TEST_WORK: u64 = 20_000;
/// An edit that makes one case dearer than this has set some rule running away, and is dropped.
const CASE_WORK: u64 = 8_000;

pub struct Narrowing<'r> {
    pub rule: &'r Rule,
    pub edit: String,
    /// A test that fails now would pass.
    pub mends_test: bool,
}

/// The best edit for each of a few rules, the best first. Each of the `rules` has its index in the language.
pub fn find<'r>(
    subject: &Subject,
    property: &Property,
    (case, spectrum): (&Case, &Spectrum),
    rules: &[(usize, &'r Rule)],
    step: Option<&Rule>,
    budget: &mut Budget,
) -> Vec<Narrowing<'r>> {
    let grammar = &subject.language().grammar;
    let near = [&spectrum.failures, &spectrum.passes].into_iter().flat_map(|it| it.iter().take(MAX_CASES));
    let cases: Vec<&Case> = [case].into_iter().chain(near).collect();
    let mut edits = Vec::new();
    for &(index, rule) in rules {
        let mut own = [mutants::reversals, mutants::prunings].map(|it| it(grammar, index, rule)).concat();
        // Only a rule that the failing cases use can keep them out.
        if spectrum.has_failed_with(part_of(rule)) {
            own.extend(guards(grammar, index, rule));
        }
        edits.extend(own.into_iter().take(MAX_EDITS).enumerate().map(|(at, edit)| (at, rule, edit)));
    }
    // If the budget ends, every rule has had its likeliest edits.
    edits.sort_by_key(|&(at, ..)| at);
    let (mut fitting, mut before) = (Vec::new(), None);
    _ = with_share(budget, 2, |budget| {
        for (_, rule, edit) in edits {
            let edited = edited(subject, &edit, budget)?;
            let tester = &mut Tester::new(&edited.program, &property.plan, 0);
            let Some(held) = held(tester, &cases, rule, step, budget)? else { continue };
            let (before, after) =
                (before.get_or_insert_with(|| passed(subject, budget)), passed(&edited, budget));
            if before.iter().zip(&after).all(|(before, after)| before <= after) {
                fitting.push(((after != *before, held), rule, edit, edited));
            }
        }
        Ok::<(), Stop>(())
    });
    fitting.sort_by_key(|&(merit, ..)| std::cmp::Reverse(merit));
    let (mut found, mut searches, mut known) = (Vec::<Narrowing>::new(), 0, None);
    for ((mends_test, _), rule, edit, edited) in fitting {
        if found.len() == MAX_FOUND || searches == MAX_SEARCHES {
            break;
        } else if found.iter().any(|it| it.rule.id == rule.id || (it.mends_test && !mends_test)) {
            continue;
        }
        searches += 1;
        let (options, mut part) = (Options { seed: 0, known: known.clone() }, budget.part(3 * SEARCH_WORK));
        let verdict = search(&edited, property, &options, &mut part).verdict;
        match verdict {
            _ if budget.spend(3 * SEARCH_WORK - part.left()).is_err() => break,
            Verdict::Passed => {
                found.push(Narrowing { rule, edit: edit.describe(&Printer::new(grammar)), mends_test })
            }
            Verdict::Failed(case) => known = Some(case),
            _ => {}
        }
    }
    found
}

/// Whether each of the definition's own tests passes.
fn passed(subject: &Subject, budget: &mut Budget) -> Vec<bool> {
    let passes = |test: &Arc<Test>| {
        let mut part = budget.part(TEST_WORK);
        let result = machine::test(&subject.program, test, &mut part);
        budget.spend(TEST_WORK - part.left()).is_ok() && matches!(result, TestResult::Passed(_))
    };
    subject.language().tests.iter().map(passes).collect()
}

/// How many of the cases pass. `None` if one fails, or if the edit only keeps the rule from meeting the step.
fn held(
    tester: &mut Tester,
    cases: &[&Case],
    rule: &Rule,
    step: Option<&Rule>,
    budget: &mut Budget,
) -> Result<Option<usize>, Stop> {
    let (mut held, mut meets) = (0, false);
    for case in cases {
        let mut part = budget.part(CASE_WORK);
        let (given, tried) = (part.left(), retry(tester, case, &mut part));
        budget.spend(given - part.left())?;
        match tried {
            Err(_) | Ok((Finding::Broken, _)) => return Ok(None),
            Ok((Finding::Held, used)) => {
                let is_used = |rule: &Rule| {
                    used.iter().any(|&part| tester.lab.parts()[part as usize].origin.item == rule.id)
                };
                held += 1;
                meets |= is_used(rule) && step.is_none_or(is_used);
            }
            _ => {}
        }
    }
    Ok(meets.then_some(held))
}

/// The rule with each side condition that the language's judgments can state of its metavariables.
fn guards(grammar: &Grammar, index: usize, rule: &Rule) -> Vec<Mutant> {
    let (mut variables, mut families) = (Vec::new(), Vec::new());
    for formula in rule.formulas() {
        formula.walk_terms(&mut |term| match term.kind {
            TermKind::Var(var) if !variables.contains(&var) => variables.push(var),
            TermKind::Member { family, .. } if !families.contains(&family) => families.push(family),
            _ => {}
        });
    }
    let plain: Vec<Term> = variables.into_iter().map(|var| TermKind::Var(var).into()).collect();
    let mut found = conditions(grammar, &plain);
    for premise in &rule.premises {
        let FormulaKind::For(body, bounds) = &premise.kind else { continue };
        let mut indices = Vec::new();
        body.walk_terms(&mut |term| {
            if let TermKind::Member { index, .. } = &term.kind {
                indices.push(index);
            }
        });
        let Some(&index) = indices.first() else { continue };
        let member = |&family| TermKind::Member { family, index: index.clone() }.into();
        let each = conditions(grammar, &families.iter().map(member).collect::<Vec<_>>()).into_iter();
        found.extend(each.map(|each| Formula::from(FormulaKind::For(Box::new(each), bounds.clone()))));
    }
    // A rule that asks for its own judgment anew mostly just stops applying.
    let own = rule.conclusion.as_judgment().map(|(name, _)| name);
    found.retain(|guard| !guard.any(|part| part.as_judgment().is_some_and(|(name, _)| Some(name) == own)));
    found.into_iter().map(|guard| Mutant::guarding(index, rule, guard.conjuncts())).collect()
}

/// Each judgment that has one or two places and no output, of the operands and of constants. One that
/// can be said of several operands is also said of them all.
fn conditions(grammar: &Grammar, operands: &[Term]) -> Vec<Formula> {
    let of = |category| {
        let fits = move |term: &&Term| term.metavariable().is_some_and(|var| var.category == category);
        operands.iter().filter(fits).cloned()
    };
    let mut found = Vec::new();
    for judgment in grammar.judgments.iter().filter(|it| it.places.iter().all(|it| it.mode != Mode::Out)) {
        let (firsts, last): (Vec<Option<Term>>, _) = match &judgment.places[..] {
            [last] => (vec![None], last),
            [first, last] => {
                // A constant beside its like would only rule out one value.
                let category = first.var.category.filter(|_| first.var.category != last.var.category);
                let productions = category.iter().flat_map(|it| grammar.productions(it));
                let terms = productions.map(|production| production.term.unplaced());
                let constants = terms.filter(|term| term.as_cons().is_some_and(|(_, args)| args.is_empty()));
                (of(first.var.category).chain(constants).map(Some).collect(), last)
            }
            _ => continue,
        };
        for first in firsts {
            let lasts = of(last.var.category).filter(|last| first.as_ref() != Some(last));
            let said =
                |last| FormulaKind::Judgment(judgment.name, first.iter().cloned().chain([last]).collect());
            let each: Vec<Formula> = lasts.map(|last| said(last).into()).collect();
            found.extend(each.iter().cloned());
            found.extend((each.len() > 1).then(|| FormulaKind::And(each).into()));
        }
    }
    found
}
