//! Looks for one small edit to a rule after which a short search finds no counterexample.

use model::{Budget, Formula, Origin, Rule, Stop, Term};
use notation::Printer;

use super::oddity::Oddities;
use crate::{
    Case, Mutant, Options, Property, Subject, Verdict, mutants, search,
    tester::{Finding, Tester},
};

/// How many edits of one rule are tried on the failing cases, and how many of those that end them are searched.
const MAX_EDITS: usize = 24;
const MAX_SEARCHES: usize = 3;
pub const SEARCH_WORK: u64 = 20_000;
/// For a search that has not yet reached the step that failed.
const LONG_SEARCH_WORK: u64 = 6 * SEARCH_WORK;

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
    // A rule that needs its own conclusion derives nothing.
    let bare = |formula: &Formula| {
        formula.as_judgment().map(|(name, args)| (name, args.iter().map(Term::unplaced).collect::<Vec<_>>()))
    };
    let is_circular =
        |rule: &Rule| rule.premises.iter().any(|premise| bare(premise) == bare(&rule.conclusion));
    let measure = |edit: &Mutant| edit.swapped().filter(|it| !is_circular(it)).map(|it| oddities.measure(it));
    let mut edits: Vec<_> = edits.filter_map(|edit| Some((measure(&edit)?, edit))).collect();
    // An edit that makes a rule odder mostly ends a failure by keeping the rule from applying.
    edits.retain(|(measure, _)| *measure <= oddness);
    edits.sort_by_key(|(measure, _)| *measure);
    let mut searches = 0;
    for (measure, edit) in edits.into_iter().take(MAX_EDITS) {
        let edited = edited(subject, &edit, budget).ok()?;
        if any_fails(&mut Tester::new(&edited.program, plan, 0), cases, budget).ok()? {
            continue;
        }
        // A property must not be bought with progress or preservation.
        let mut others = edited.properties().iter().filter(|it| it.name != property.name && it.id.is_none());
        let mut used = Vec::new();
        let mut passes = |property: &Property, work: u64, used: &mut Vec<Origin>| {
            let found = search(&edited, property, &Options::default(), &mut budget.part(work));
            used.extend(found.effort.used);
            budget.spend(work).is_ok() && found.verdict == Verdict::Passed
        };
        let reaches = |used: &[Origin], rule: &Rule| used.contains(&rule.id.whole());
        if passes(property, SEARCH_WORK, &mut used)
            && (step.is_none_or(|step| reaches(&used, step)) || passes(property, LONG_SEARCH_WORK, &mut used))
            && others.all(|other| passes(other, SEARCH_WORK, &mut used))
            && [&**rule].into_iter().chain(step).all(|rule| reaches(&used, rule))
        {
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

pub fn edited(subject: &Subject, edit: &Mutant, budget: &mut Budget) -> Result<Subject, Stop> {
    budget.spend(SEARCH_WORK / 20 + 8 * subject.language().rules.len() as u64)?;
    Ok(subject.mutated(edit))
}

/// Judges a case of the language as it was. Also returns the parts that it uses now.
pub fn retry(tester: &mut Tester, case: &Case, budget: &mut Budget) -> Result<(Finding, Vec<u32>), Stop> {
    tester.checked.clear();
    tester.apart(|tester| {
        let Some(case) = tester.load(case, budget)? else { return Ok((Finding::Unmet, Vec::new())) };
        let mut used = std::mem::take(&mut tester.checked);
        let finding = tester.judge(case, budget)?;
        used.extend(tester.run.iter().map(|event| event.part).chain(tester.checked.iter().copied()));
        Ok((finding, used))
    })
}

fn any_fails(tester: &mut Tester, cases: &[Case], budget: &mut Budget) -> Result<bool, Stop> {
    for case in cases {
        if retry(tester, case, budget)?.0 == Finding::Broken {
            return Ok(true);
        }
    }
    Ok(false)
}
