//! Looks for one small edit to a rule after which a short search finds no counterexample.

use model::{Budget, Rule, Stop};
use notation::Printer;

use super::oddity::Oddities;
use crate::{
    Case, Options, Property, Subject, Verdict, mutants, search,
    tester::{Finding, Tester},
};

/// How many edits of one rule are tried on the failing cases, and how many of those that end them are searched.
const MAX_EDITS: usize = 24;
const MAX_SEARCHES: usize = 3;
const SEARCH_WORK: u64 = 20_000;

pub struct Mend {
    pub edit: String,
    /// The edit also leaves the rule less odd.
    pub is_plainer: bool,
}

/// The edit must leave none of the `cases` failing.
/// `index` is that of the rule in the subject's language. A search that no longer reaches the failing `step` shows nothing.
pub fn find(
    subject: &Subject,
    property: &Property,
    cases: &[Case],
    (index, step): (usize, Option<&Rule>),
    oddities: &Oddities,
    budget: &mut Budget,
) -> Option<Mend> {
    let (language, plan) = (subject.language(), &property.plan);
    let rule = &language.rules[index];
    let oddness = oddities.measure(rule);
    let edits = mutants::reversals(&language.grammar, index, rule).into_iter();
    let edits = edits.chain(mutants::of_rule(&language.grammar, index, rule));
    let mut edits: Vec<_> =
        edits.filter_map(|edit| Some((oddities.measure(edit.swapped()?), edit))).collect();
    // An edit that makes a rule odder mostly ends a failure by keeping the rule from applying.
    edits.retain(|(measure, _)| *measure <= oddness);
    edits.sort_by_key(|(measure, _)| *measure);
    let mut searches = 0;
    for (measure, edit) in edits.into_iter().take(MAX_EDITS) {
        budget.spend(SEARCH_WORK / 20 + 8 * language.rules.len() as u64).ok()?;
        let edited = subject.mutated(&edit);
        if any_fails(&mut Tester::new(&edited.program, plan, 0), cases, budget).ok()? {
            continue;
        }
        // A property must not be bought with progress or preservation.
        let others = edited.properties().iter().filter(|it| it.name != property.name && it.id.is_none());
        let mut is_used = false;
        let passes = [property].into_iter().chain(others).all(|property| {
            let found = search(&edited, property, &Options::default(), &mut budget.part(SEARCH_WORK));
            is_used |=
                [&**rule].into_iter().chain(step).all(|rule| found.effort.used.contains(&rule.id.whole()));
            budget.spend(SEARCH_WORK).is_ok() && found.verdict == Verdict::Passed
        });
        if passes && is_used {
            let edit = edit.describe(&Printer::new(&language.grammar));
            return Some(Mend { edit, is_plainer: measure < oddness });
        }
        searches += 1;
        if searches == MAX_SEARCHES {
            break;
        }
    }
    None
}

fn any_fails(tester: &mut Tester, cases: &[Case], budget: &mut Budget) -> Result<bool, Stop> {
    for case in cases {
        let finding = tester.apart(|tester| match tester.load(case, budget)? {
            Some(case) => tester.judge(case, budget),
            None => Ok(Finding::Unmet),
        })?;
        if finding == Finding::Broken {
            return Ok(true);
        }
    }
    Ok(false)
}
