//! A counterexample in full: shrunk, with its derivations, its steps, its why-not and its suspects.

use machine::{Path, Verdict, derive};
use model::{Budget, Formula, FormulaKind, Given, Mode, Term, TermKind};

use crate::{
    Breach, Case, Counterexample, Property, Subject,
    blame::{Spectrum, blame},
    families::Members,
    plan::{Claim, Plan},
    running::Story,
    shrink::Shrinker,
    soundness::Half,
    tester::{FUEL, Tester},
};

/// Confirming a case is bounded by its fuel, and must not fail for want of budget.
const CONFIRMING_WORK: u64 = u64::MAX;

/// The case must be one that a [search](crate::search) for this property has just reported.
pub fn explain(subject: &Subject, property: &Property, case: &Case, budget: &mut Budget) -> Counterexample {
    let plan = &property.plan;
    let confirming = |case: &Case| {
        Tester::confirming(&subject.program, plan, case, &mut Budget::uncancellable(CONFIRMING_WORK))
            .ok()
            .flatten()
    };
    let (mut tester, node) = confirming(case).expect("the search confirmed this case in the same way");
    (tester.fuel, tester.story) = (FUEL, None);
    let mut shrinker = Shrinker::new(&mut tester, node);
    // A shrinker that is stopped has still made progress.
    _ = with_share(budget, 2, |budget| shrinker.run(budget));
    let Shrinker { best, trail, .. } = shrinker;
    let mut spectrum = Spectrum::default();
    _ = with_share(budget, 4, |budget| spectrum.survey(&mut tester, &best, budget));

    let mut candidates = trail.iter().rev().chain([case]);
    let (mut witness, node) = candidates.find_map(confirming).expect("the last was confirmed above");
    spectrum.admit(&witness);
    let case = &witness.read(node);
    let story = witness.story.take().unwrap_or_default();
    let values = witness.lab.children(node).to_vec();
    let instance = |premise: &Formula| witness.lab.instance(premise, &plan.variables, &values);
    let premises =
        Members::spell_out(&plan.premises, plan.premises.iter().map(instance).collect(), &plan.families);
    let premises: Vec<Formula> =
        premises.iter().chain(&story.later).flat_map(Formula::conjuncts).cloned().collect();
    let given = plan.given.iter().rev().zip(case.values.iter().rev());
    let given: Vec<Given> =
        given.map(|(&category, (_, value))| Given { category, value: value.clone() }).collect();

    let (mut derivations, mut path) = (Vec::new(), None);
    let asked: Vec<Formula> = premises.iter().map(|premise| repeatable(subject, premise)).collect();
    for premise in &asked {
        if matches!(premise.kind, FormulaKind::Judgment(..) | FormulaKind::Steps(..))
            && let Verdict::Proved(proof) =
                with_share(budget, 4, |budget| derive(&subject.program, premise, &given, budget))
        {
            match proof.path {
                Some(steps) => path = Some(steps),
                None => derivations.push(proof.derivation),
            }
        }
    }
    let goal = story.goal.clone().unwrap_or_else(|| FormulaKind::Missing.into());
    let why_not = match with_share(budget, 2, |budget| derive(&subject.program, &goal, &given, budget)) {
        Verdict::Refuted(why) => Some(why),
        _ => None,
    };
    let mut found = Counterexample {
        case: case.clone(),
        claims: vec![claim(subject, plan, &asked, &story, &goal)],
        premises,
        derivations,
        path: path.or_else(|| run(&story)),
        breach: breach(plan, case, &story, goal),
        why_not,
        blame: Vec::new(),
    };
    found.blame = blame(subject, property, &found, &spectrum, &mut witness, budget);
    found
}

/// Runs `work` on one of this many parts of the budget.
pub fn with_share<T>(budget: &mut Budget, parts: u64, work: impl FnOnce(&mut Budget) -> T) -> T {
    let share = budget.left() / parts;
    let mut part = budget.part(share);
    let result = work(&mut part);
    let spent = share - part.left();
    _ = budget.spend(spent);
    result
}

/// The judgment with `_` for each name that its rules made up: asked again, they would make up others.
fn repeatable(subject: &Subject, formula: &Formula) -> Formula {
    let mut formula = formula.clone();
    let (FormulaKind::Judgment(name, args) | FormulaKind::Steps(name, args)) = &mut formula.kind else {
        return formula;
    };
    let places = subject.language().grammar.judgment(name).map_or(&[][..], |judgment| &judgment.places);
    let mut given: Vec<TermKind> = Vec::new();
    for (arg, _) in args.iter().zip(places).filter(|(_, place)| place.mode != Mode::Out) {
        add_free_names(arg, &mut given);
    }
    for arg in args {
        let mut new = Vec::new();
        add_free_names(arg, &mut new);
        new.retain(|name| !given.contains(name));
        blank(arg, &new);
    }
    formula
}

fn add_free_names(term: &Term, found: &mut Vec<TermKind>) {
    match &term.kind {
        TermKind::Name { .. } => found.push(term.kind.clone()),
        TermKind::Bind { binder, body, .. } => {
            let (mut bound, mut inner) = (Vec::new(), Vec::new());
            add_free_names(binder, &mut bound);
            add_free_names(body, &mut inner);
            found.extend(inner.into_iter().filter(|name| !bound.contains(name)));
        }
        _ => term.for_each_child(&mut |child| add_free_names(child, found)),
    }
}

/// Puts `_` for these names, and for the collections and binders that they are free in.
fn blank(term: &mut Term, names: &[TermKind]) {
    let mut free = Vec::new();
    add_free_names(term, &mut free);
    match term.kind {
        _ if !free.iter().any(|name| names.contains(name)) => {}
        TermKind::Cons(..) | TermKind::Seq(_) | TermKind::Tuple(_) => {
            term.for_each_child_mut(&mut |child| blank(child, names))
        }
        _ => term.kind = TermKind::Wildcard,
    }
}

fn run(story: &Story) -> Option<Path> {
    let to = story.steps.last()?.state.clone();
    Some(Path { from: story.first.clone(), steps: story.steps.clone(), length: story.steps.len() as u64, to })
}

fn breach(plan: &Plan, case: &Case, story: &Story, goal: Formula) -> Breach {
    let Claim::Sound(soundness, half) = &plan.claim else { return Breach::Conclusion(goal) };
    let states = std::iter::once(&story.first).chain(story.steps.iter().map(|step| &step.state));
    if let (Some(typing), [.., before, after]) =
        (&story.store_typing, &states.clone().collect::<Vec<_>>()[..])
    {
        return Breach::Overwritten {
            before: before.to_vec(),
            after: after.to_vec(),
            typing: typing.clone(),
        };
    }
    let programs: Vec<&Term> = states.map(|state| &state[soundness.subject]).collect();
    let ty = case.values[1].1.clone();
    match (half, &programs[..]) {
        (Half::Preservation, [.., before, after]) => {
            Breach::IllTyped { before: (*before).clone(), after: (*after).clone(), ty }
        }
        _ => Breach::Stuck { term: programs[programs.len() - 1].clone(), ty },
    }
}

/// That the premises fail for this case, or the conclusion holds.
fn claim(subject: &Subject, plan: &Plan, premises: &[Formula], story: &Story, goal: &Formula) -> Formula {
    let (mut premises, mut remedies) = (premises.to_vec(), vec![goal.clone()]);
    if let Claim::Sound(soundness, half) = &plan.claim {
        let last = story.steps.last().map_or(&story.first, |step| &step.state);
        if let Some(step) = story.steps.last() {
            let reached = soundness.steps(&story.first, &step.state, story.steps.len());
            premises.push(repeatable(subject, &reached));
        }
        if *half == Half::Progress {
            let places =
                subject.language().grammar.judgment(model::role::STEP).map_or(&[][..], |step| &step.places);
            if let FormulaKind::Judgment(_, args) = &mut remedies[0].kind {
                let outputs = args.iter_mut().zip(places).filter(|(_, place)| place.mode == Mode::Out);
                outputs.for_each(|(arg, _)| arg.kind = TermKind::Wildcard);
            }
            remedies.extend(soundness.ends.of_program(&last[soundness.subject]));
        }
    }
    let denied = premises.into_iter().map(|premise| FormulaKind::Not(Box::new(premise)).into());
    FormulaKind::Or(denied.chain(remedies).collect()).into()
}
