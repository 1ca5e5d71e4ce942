//! Ranks the rules, clauses and grammar lines by how likely each is to be at fault.
//!
//! A rule that the failing cases use and the passing ones seldom do is suspect. But a rule that should
//! have applied is used by no failing case, so the shape of the failure adds suspects of its own.
//! Last, the first few are tried with one small edit each, to see which of them would end the failure.

mod mend;
mod narrow;
mod oddity;
mod spectrum;

use machine::lab::Part;
use model::{Budget, Formula, ItemId, Language, Rule, Symbol, Term, TermKind, role};
use rustc_hash::FxHashSet;

pub use self::spectrum::Spectrum;
use self::{narrow::Narrowing, oddity::Oddities};
use crate::{
    Breach, Counterexample, Property, Subject, Suspect, coverage,
    plan::{Claim, Plan},
    roles,
    soundness::{Soundness, passes_on},
    tester::Tester,
};

/// How many of the first suspects are tried with an edit.
const MENDED_SUSPECTS: usize = 6;
/// A suspect with less than this share of the first one's score is a bystander.
const SLIGHT: f64 = 0.15;
const MAX_SUSPECTS: usize = 8;
/// With more rules for one constructor, having that constructor says little about a rule.
const FEW_REDUCTIONS: usize = 3;

struct Ranking<'r> {
    language: &'r Language,
    spectrum: &'r Spectrum,
    /// Each with its score, and the weight of the evidence that is shown for it.
    suspects: Vec<(Suspect, f64, f64)>,
}

pub fn blame(
    subject: &Subject,
    property: &Property,
    found: &Counterexample,
    spectrum: &Spectrum,
    witness: &mut Tester,
    budget: &mut Budget,
) -> Vec<Suspect> {
    let language = subject.language();
    let mut ranking = Ranking { language, spectrum, suspects: Vec::new() };
    let own: FxHashSet<Part> =
        witness.involved.iter().map(|&part| witness.lab.parts()[part as usize]).collect();
    let reachable = coverage::reachable(language, witness.plan);
    for &part in &reachable {
        // A stated property may fail for several reasons, and only those of the case that is shown count.
        if own.contains(&part) || (witness.running().is_some() && spectrum.has_failed_with(part)) {
            ranking.add(part, spectrum.suspicion(part).max(0.01), 0.0, &spectrum.evidence(part));
        }
    }
    let mut last_step = None;
    match (&found.breach, &witness.plan.claim) {
        (Breach::Stuck { term, .. }, Claim::Sound(soundness, _)) => {
            let errors = soundness.ends.errors.iter().flat_map(|it| language.grammar.productions(it));
            let errors: Vec<_> = errors.map(|production| &production.term).collect();
            let (stuck, blocked) = innermost_stuck(witness, soundness, &errors, found, term, budget);
            ranking.stuck(soundness, &stuck, blocked);
        }
        (_, Claim::Sound(soundness, _)) => {
            ranking.unmet(found);
            let used = found.path.iter().flat_map(|path| path.steps.last()).flat_map(|step| &step.rules);
            let rules: Vec<_> = used.filter_map(|used| rule_of(language, used.id)).collect();
            last_step = rules.iter().find(|rule| !passes_on(rule)).or(rules.last()).copied();
            if let Some(step) = last_step {
                ranking.ill_typed(soundness, step, found);
            }
        }
        _ => {
            ranking.unmet(found);
            let run = witness.run.iter().map(|event| witness.lab.parts()[event.part as usize].origin.item);
            let steps =
                run.filter(|id| witness.plan.steps.contains(id)).filter_map(|id| rule_of(language, id));
            last_step = steps.rev().find(|rule| !passes_on(rule));
            match (last_step, subject.soundness().filter(|it| it.runs() && types_again(witness.plan))) {
                (Some(step), Some(soundness)) => ranking.ill_typed(soundness, step, found),
                (Some(step), None) => ranking.accuse(part_of(step), 0.3, "it makes the last step"),
                (None, _) => {}
            }
        }
    }
    if matches!(found.breach, Breach::Overwritten { .. }) {
        ranking.overwritten(&own);
    }
    let oddities = Oddities::new(&language.grammar, subject.soundness());
    for (_, rule) in ranking.first_rules(usize::MAX) {
        if let Some(oddity) = oddities.glaring(rule) {
            let score = (2.0 * ranking.score(rule)).min(1.2);
            ranking.add(part_of(rule), score, 1.2, &oddity);
        }
    }
    let mut narrowings = Vec::new();
    if witness.running().is_none() {
        // The suspects go first. Another rule may be the one that should have given the conclusion.
        let mut rules: Vec<_> = language.rules.iter().map(|rule| &**rule).enumerate().collect();
        rules
            .retain(|(_, rule)| reachable.contains(&part_of(rule)) && !witness.plan.steps.contains(&rule.id));
        rules.sort_by(|first, second| ranking.score(second.1).total_cmp(&ranking.score(first.1)));
        narrowings = narrow::find(subject, property, (&found.case, spectrum), &rules, last_step, budget);
    }
    let mut is_mended = false;
    let cases = [std::slice::from_ref(&found.case), &spectrum.failures, &spectrum.passes].concat();
    for (index, rule) in ranking.first_rules(MENDED_SUSPECTS) {
        if let Some(mend) = mend::find(subject, property, &cases, (index, last_step), &oddities, budget) {
            ranking.mended(rule, if mend.is_plainer { 1.6 } else { 0.8 }, &mend.edit);
            is_mended = true;
        }
    }
    for (Narrowing { rule, edit, mends_test }, score) in narrowings.into_iter().zip([0.8, 0.5]) {
        // Many a faulty step can be ruled out by the types, so a swap that mends counts for more.
        let score = if mends_test {
            2.0 * score
        } else if is_mended {
            0.5 * score
        } else {
            score
        };
        ranking.mended(rule, score, &edit);
    }
    ranking.sort();
    let least = ranking.suspects.first().map_or(0.0, |first| first.1.min(1.0) * SLIGHT);
    ranking.suspects.retain(|suspect| suspect.1 >= least);
    ranking.suspects.into_iter().take(MAX_SUSPECTS).map(|(suspect, ..)| suspect).collect()
}

fn rule_of(language: &Language, id: ItemId) -> Option<&Rule> {
    language.rules.iter().map(|rule| &**rule).find(|rule| rule.id == id)
}

/// Whether a stated property concludes that a term has a type, as preservation does.
fn types_again(plan: &Plan) -> bool {
    let mut found = false;
    if let Claim::Stated(stated) = &plan.claim {
        let mut look =
            |part: &Formula| found |= part.as_judgment().is_some_and(|(name, _)| name == role::TYPE_OF);
        stated.conclusion.iter().for_each(|formula| formula.walk(&mut look));
    }
    found
}

fn part_of(rule: &Rule) -> Part {
    Part { origin: rule.id.whole(), name: rule.name }
}

impl<'r> Ranking<'r> {
    fn sort(&mut self) {
        // The opaque constant's rule is nobody's.
        self.suspects.retain(|(suspect, ..)| suspect.origin.item != ItemId::default());
        self.suspects.sort_by(|first, second| second.1.total_cmp(&first.1));
    }

    fn score(&self, rule: &Rule) -> f64 {
        self.suspects.iter().find(|(suspect, ..)| suspect.origin.item == rule.id).map_or(0.0, |it| it.1)
    }

    /// The written rules among the first suspects, each with its index in the language.
    fn first_rules(&mut self, count: usize) -> Vec<(usize, &'r Rule)> {
        self.sort();
        let language = self.language;
        let items = self.suspects.iter().take(count).map(|(suspect, ..)| suspect.origin.item);
        let written = items.filter(|&id| language.grammar.categories.iter().all(|line| line.id != id));
        let indices = written.filter_map(|id| language.rules.iter().position(|rule| rule.id == id));
        indices.map(|index| (index, &*language.rules[index])).collect()
    }

    /// The rules that type a term with one of these constructors.
    fn typing(&self, soundness: &Soundness, heads: &[Symbol]) -> Vec<&'r Rule> {
        let fits = |rule: &&Rule| {
            let typed = rule.conclusion.as_judgment().filter(|(name, _)| *name == role::TYPE_OF);
            typed
                .and_then(|(_, args)| head(&args[soundness.term_place]))
                .is_some_and(|it| heads.contains(&it))
        };
        self.language.rules.iter().map(|rule| &**rule).filter(fits).collect()
    }

    fn add(&mut self, part: Part, score: f64, weight: f64, evidence: &str) {
        match self.suspects.iter_mut().find(|(suspect, ..)| suspect.origin == part.origin) {
            Some((suspect, total, shown)) => {
                *total += score;
                if weight > *shown {
                    (suspect.evidence, *shown) = (evidence.into(), weight);
                }
            }
            None => self.suspects.push((
                Suspect { origin: part.origin, name: part.name, evidence: evidence.into() },
                score,
                weight,
            )),
        }
    }

    fn accuse(&mut self, part: Part, score: f64, evidence: &str) {
        self.add(part, score, score, evidence);
    }

    fn mended(&mut self, rule: &Rule, score: f64, edit: &str) {
        self.add(part_of(rule), score, 2.0, &format!("a short search finds no fault if {edit}"));
    }

    /// The last line of the category: in an extension, that is the one being written.
    fn accuse_line(&mut self, category: Symbol, score: f64, evidence: &str) {
        if let Some(line) = self.language.grammar.categories.iter().rfind(|line| line.name == category) {
            self.accuse(Part { origin: line.id.whole(), name: Some(line.name) }, score, evidence);
        }
    }

    /// The rule of the last step disagrees with those that type what it takes apart, or what it builds.
    fn ill_typed(&mut self, soundness: &Soundness, step: &Rule, found: &Counterexample) {
        self.accuse(part_of(step), 0.3, "it makes the step that loses the type");
        let Some((_, args)) = step.conclusion.as_judgment() else { return };
        let (mut taken, mut built) = (Vec::new(), Vec::new());
        for (at, arg) in args.iter().enumerate() {
            let heads = if at == soundness.source_place() { &mut taken } else { &mut built };
            arg.walk(&mut |part| heads.extend(head(part)));
        }
        for rule in self.typing(soundness, &taken) {
            if self.spectrum.has_failed_with(part_of(rule)) {
                self.accuse(part_of(rule), 0.25, "it types a part of the term that the step takes apart");
            }
        }
        // The step may also bring in a term from a table or a store, which a rule of another judgment has typed.
        let is_typing =
            |formula: &Formula| formula.as_judgment().is_some_and(|(name, _)| name == role::TYPE_OF);
        if oddity::looks_up(&self.language.grammar, soundness, step) {
            for rule in self.language.rules.iter().filter(|rule| !is_typing(&rule.conclusion)) {
                if rule.premises.iter().any(|it| it.any(is_typing))
                    && self.spectrum.has_failed_with(part_of(rule))
                {
                    self.accuse(part_of(rule), 0.2, "it types what the step looks up");
                }
            }
        }
        let failed = found.why_not.iter().flat_map(|why| &why.attempts).next_back().map(|it| it.rule.id);
        for rule in self.typing(soundness, &built) {
            let least = if failed == Some(rule.id) { 0.9 } else { 0.7 };
            let score = least - self.score(rule);
            if score > 0.0 {
                self.accuse(part_of(rule), score, "it must type a part of what the step builds");
            }
        }
    }

    /// A write is typed by the cell's type, so a rule that turns that type into another lets a wrong one through.
    fn overwritten(&mut self, used: &FxHashSet<Part>) {
        for rule in self.language.rules.iter().filter(|rule| used.contains(&part_of(rule))) {
            let Some((judgment, _)) = rule.conclusion.as_judgment() else { continue };
            let recurs = |premise: &Formula| premise.as_judgment().is_some_and(|(name, _)| name == judgment);
            let is_side = judgment != role::TYPE_OF && judgment != role::STEP;
            if is_side && rule.premises.iter().any(recurs) {
                let score = 0.6 + self.spectrum.suspicion(part_of(rule));
                self.accuse(
                    part_of(rule),
                    score,
                    "the write that changes the cell's type is typed through it",
                );
            }
        }
    }

    fn unmet(&mut self, found: &Counterexample) {
        let Some(why) = &found.why_not else { return };
        if let Some(attempt) = why.attempts.last() {
            self.accuse(
                Part { origin: attempt.rule.id.whole(), name: attempt.rule.name },
                0.1,
                "one of its premises is what fails",
            );
        }
        let Some((judgment, args)) = why.goal.as_judgment() else { return };
        for rule in &self.language.rules {
            let Some((name, patterns)) = rule.conclusion.as_judgment().filter(|(name, _)| *name == judgment)
            else {
                continue;
            };
            let inputs =
                self.language.grammar.judgment(&name).into_iter().flat_map(|judgment| &judgment.places);
            let alike = inputs.zip(patterns.iter().zip(args)).any(|(place, (pattern, arg))| {
                place.mode != model::Mode::Out && head(pattern).is_some() && head(pattern) == head(arg)
            });
            if alike {
                let score = if self.spectrum.has_failed_with(part_of(rule)) { 0.05 } else { 0.6 };
                self.accuse(part_of(rule), score, "it does not give the result that is needed");
            }
        }
    }

    /// `blocked` says that a part of the term could go on, if evaluation reached it.
    fn stuck(&mut self, soundness: &Soundness, term: &Term, blocked: bool) {
        let (language, grammar) = (self.language, &self.language.grammar);
        let (contexts, mut reductions) = (roles::contexts(grammar), Vec::new());
        for rule in &language.rules {
            let Some((name, args)) = rule.conclusion.as_judgment() else { continue };
            if name == role::TYPE_OF && head(&args[soundness.term_place]) == head(term) {
                self.accuse(part_of(rule), 0.1, "it types the term that is stuck");
            } else if Some(name) == soundness.ends.is_value && head(&args[0]) == head(term) {
                self.accuse(
                    part_of(rule),
                    1.0,
                    "it comes closest to making a value of the term that is stuck",
                );
            } else if name == role::STEP {
                let source = match &args[soundness.source_place()].kind {
                    TermKind::Plug { term, .. } => term,
                    _ => &args[soundness.source_place()],
                };
                let is_frame = contexts.is_some_and(|line| line.id == rule.id);
                if head(source) == head(term) && head(term).is_some() && !is_frame {
                    reductions.push((likeness(source, term), fits(source, term), rule));
                }
            }
        }
        let closest = reductions.iter().map(|&(likeness, ..)| likeness).max();
        for &(likeness, fits, rule) in &reductions {
            let score = match (
                Some(likeness) == closest && (likeness > 1 || reductions.len() <= FEW_REDUCTIONS),
                self.spectrum.is_used(part_of(rule)),
            ) {
                _ if fits && !blocked => 1.1,
                _ if fits => 0.6,
                (true, false) => 1.0,
                (false, false) if reductions.len() <= FEW_REDUCTIONS => 0.55,
                (true, true) => 0.5,
                (false, _) => 0.1,
            };
            self.accuse(part_of(rule), score, "it comes closest to reducing the term that is stuck");
        }
        if let Some(contexts) = contexts.filter(|_| blocked) {
            self.accuse_line(
                contexts.name,
                1.5,
                "a part of the stuck term could go on, but no context reaches it",
            );
        }
        let Some(values) = soundness.ends.values else { return };
        let likenesses = grammar.productions(&values).map(|production| likeness(&production.term, term));
        let score = match likenesses.max().unwrap_or(0) {
            _ if blocked && contexts.is_some() => 0.3,
            _ if reductions.is_empty() => 1.4,
            likeness if likeness > 0 && Some(likeness) >= closest => 0.85,
            _ => 0.4,
        };
        self.accuse_line(values, score, "the term that is stuck is not among its values");
    }
}

fn head(term: &Term) -> Option<Symbol> {
    term.as_cons().map(|(name, _)| name)
}

/// How many constructors the pattern and the term have in common, from the top.
fn likeness(pattern: &Term, term: &Term) -> usize {
    match (pattern.as_cons(), term.as_cons()) {
        (Some((name, patterns)), Some((other, terms))) if name == other => {
            1 + patterns.iter().zip(terms).map(|(pattern, term)| likeness(pattern, term)).sum::<usize>()
        }
        _ => 0,
    }
}

/// Whether the term has every constructor of the pattern, so that only a condition can keep it from matching.
fn fits(pattern: &Term, term: &Term) -> bool {
    match (pattern.as_cons(), term.as_cons()) {
        (Some((name, patterns)), Some((other, terms))) => {
            name == other && patterns.iter().zip(terms).all(|(pattern, term)| fits(pattern, term))
        }
        (pattern, _) => pattern.is_none(),
    }
}

/// The innermost part that is neither finished nor able to step, and whether a part of that one can step or
/// is an error, which a context would pass on.
fn innermost_stuck(
    tester: &mut Tester,
    soundness: &Soundness,
    errors: &[&Term],
    found: &Counterexample,
    term: &Term,
    budget: &mut Budget,
) -> (Term, bool) {
    let mut state = found.path.as_ref().map_or_else(|| soundness.first.clone(), |path| path.to.clone());
    let Some(running) = tester.running() else { return (term.clone(), false) };
    // Whether it steps, and whether it is finished.
    let mut examine = |part: &Term| {
        state[soundness.subject] = part.clone();
        tester.apart(|tester| {
            let loaded = tester.lab.load(&state, budget).ok()??;
            let state = tester.lab.children(loaded).to_vec();
            tester.lab.may_belong(state[soundness.subject], Some(soundness.terms)).then_some(())?;
            running.steps(tester, &state, budget).ok()?.zip(running.is_finished(tester, &state, budget).ok()?)
        })
    };
    let mut term = term;
    loop {
        let mut parts = Vec::new();
        operands(term, &mut parts);
        let states: Vec<_> = parts.iter().map(|part| examine(part)).collect();
        match states.iter().position(|&state| state == Some((false, false))) {
            Some(at) => term = parts[at],
            None => {
                let is_error =
                    |part: &&Term| errors.iter().any(|error| head(error).is_some() && fits(error, part));
                let steps = states.iter().any(|state| state.is_some_and(|(steps, _)| steps));
                return (term.clone(), steps || parts.iter().any(is_error));
            }
        }
    }
}

/// The constructors just below the term, but for those under a binder.
fn operands<'t>(term: &'t Term, found: &mut Vec<&'t Term>) {
    term.for_each_child(&mut |child| match child.kind {
        TermKind::Cons(..) => found.push(child),
        TermKind::Bind { .. } => {}
        _ => operands(child, found),
    });
}
