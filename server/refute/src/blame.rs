//! Ranks the rules, clauses and grammar lines by how likely each is to be at fault.
//!
//! A rule that the failing cases use and the passing ones seldom do is suspect. But a rule that should
//! have applied is used by no failing case, so the shape of the failure adds suspects of its own.

use machine::lab::{Filling, Packed, Part};
use model::{Budget, ItemId, Language, Rule, Stop, Symbol, Term, TermKind, role};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    Breach, Counterexample, Subject, Suspect, coverage,
    plan::Claim,
    soundness::{Soundness, passes_on},
    tester::{Finding, Tester},
};

const DRAWS: u32 = 900;
const MAX_SUSPECTS: usize = 8;
/// With more rules for one constructor, having that constructor says little about a rule.
const FEW_REDUCTIONS: usize = 3;

/// How many failing and how many passing cases used each part.
#[derive(Default)]
pub struct Spectrum {
    uses: FxHashMap<Part, (u32, u32)>,
    failing: u32,
    passing: u32,
}

impl Spectrum {
    /// Judges the counterexample, cases near it, and cases that have nothing to do with it.
    pub fn survey(&mut self, tester: &mut Tester, case: &Packed, budget: &mut Budget) -> Result<(), Stop> {
        let (mut failing, mut seen) = (vec![case.clone()], FxHashSet::default());
        for round in 0..DRAWS {
            let parent = failing[tester.lab.rng().usize(..failing.len())].clone();
            let (start, size) = match round % 3 {
                _ if round == 0 => (Some(parent), 4),
                0 => (None, 3 + round % 8),
                _ => (tester.mutated(&parent, case), 1 + round % 4),
            };
            tester.apart(|tester| {
                let Some(drawn) = tester.draw(start.as_ref(), size, budget)? else { return Ok(()) };
                let premises: Vec<u32> = tester.lab.events().map(|event| event.part).collect();
                let Some(drawn) = tester.lab.fill(drawn, Filling::Varied, budget)? else { return Ok(()) };
                let packed = tester.pack(drawn);
                if seen.insert(packed.clone()) {
                    let finding = tester.judge(drawn, budget)?;
                    self.count(tester, finding, premises);
                    let is_small = packed.extent(0).len() <= case.extent(0).len() + 4;
                    failing.extend((finding == Finding::Broken && is_small).then_some(packed));
                }
                Ok::<(), Stop>(())
            })?;
        }
        Ok(())
    }

    fn count(&mut self, tester: &Tester, finding: Finding, mut parts: Vec<u32>) {
        match finding {
            Finding::Held => {
                parts.extend(tester.run.iter().map(|event| event.part).chain(tester.checked.iter().copied()))
            }
            Finding::Broken if tester.running().is_some() => parts.clone_from(&tester.involved),
            Finding::Broken => parts.extend(&tester.involved),
            Finding::Unmet | Finding::Undecided => return,
        }
        let fails = u32::from(finding == Finding::Broken);
        (self.failing, self.passing) = (self.failing + fails, self.passing + 1 - fails);
        parts.sort_unstable();
        parts.dedup();
        for part in parts {
            let uses = self.uses.entry(tester.lab.parts()[part as usize]).or_default();
            *uses = (uses.0 + fails, uses.1 + 1 - fails);
        }
    }

    /// Ochiai's coefficient, lessened for a part that some failing case does without.
    fn suspicion(&self, part: Part) -> f64 {
        let (failing, passing) =
            self.uses.get(&part).map_or((0.0, 0.0), |&(f, p)| (f64::from(f), f64::from(p)));
        let share = failing / f64::from(self.failing.max(1));
        share * share * (0.5 + 0.5 * (failing / (failing + passing).max(1.0)).sqrt())
    }

    fn is_used(&self, part: Part) -> bool {
        self.uses.contains_key(&part)
    }
}

struct Ranking<'r> {
    language: &'r Language,
    spectrum: &'r Spectrum,
    /// Each with its score, and the weight of the evidence that is shown for it.
    suspects: Vec<(Suspect, f64, f64)>,
}

pub fn blame(
    subject: &Subject,
    found: &Counterexample,
    spectrum: &Spectrum,
    witness: &mut Tester,
    budget: &mut Budget,
) -> Vec<Suspect> {
    let language = subject.language();
    let mut ranking = Ranking { language, spectrum, suspects: Vec::new() };
    let own: FxHashSet<Part> =
        witness.involved.iter().map(|&part| witness.lab.parts()[part as usize]).collect();
    for part in coverage::reachable(language, witness.plan) {
        let (failing, passing) = spectrum.uses.get(&part).copied().unwrap_or_default();
        if failing > 0 || own.contains(&part) {
            let evidence = format!(
                "used by {failing} of {} failing cases, and by {passing} of {} passing ones",
                spectrum.failing, spectrum.passing
            );
            ranking.add(part, spectrum.suspicion(part).max(0.01), 0.0, &evidence);
        }
    }
    match (&found.breach, &witness.plan.claim) {
        (Breach::Stuck { term, .. }, Claim::Sound(soundness, _)) => {
            let (stuck, blocked) = innermost_stuck(witness, soundness, found, term, budget);
            ranking.stuck(soundness, &stuck, blocked);
        }
        _ => ranking.unmet(found),
    }
    // The opaque constant's rule is nobody's.
    ranking.suspects.retain(|(suspect, ..)| suspect.origin.item != ItemId::default());
    ranking.suspects.sort_by(|first, second| second.1.total_cmp(&first.1));
    ranking.suspects.into_iter().take(MAX_SUSPECTS).map(|(suspect, ..)| suspect).collect()
}

fn part_of(rule: &Rule) -> Part {
    Part { origin: rule.id.whole(), name: rule.name }
}

impl Ranking<'_> {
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

    /// The last line of the category: in an extension, that is the one being written.
    fn accuse_line(&mut self, category: Symbol, score: f64, evidence: &str) {
        if let Some(line) = self.language.grammar.categories.iter().rfind(|line| line.name == category) {
            self.accuse(Part { origin: line.id.whole(), name: Some(line.name) }, score, evidence);
        }
    }

    fn unmet(&mut self, found: &Counterexample) {
        let is_preservation = matches!(found.breach, Breach::IllTyped { .. });
        let steps = found.path.iter().flat_map(|path| path.steps.last());
        for step in steps.filter(|_| is_preservation) {
            let is_frame =
                |id: ItemId| self.language.rules.iter().any(|rule| rule.id == id && passes_on(rule));
            if let Some(rule) = step.rules.iter().find(|rule| !is_frame(rule.id)).or(step.rules.last()) {
                self.accuse(
                    Part { origin: rule.id.whole(), name: rule.name },
                    0.15,
                    "it makes the step that loses the type",
                );
            }
        }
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
                let score = if self.spectrum.uses.get(&part_of(rule)).is_some_and(|uses| uses.0 > 0) {
                    0.05
                } else {
                    0.6
                };
                self.accuse(part_of(rule), score, "it does not give the result that is needed");
            }
        }
    }

    /// `blocked` says that a part of the term could go on, if evaluation reached it.
    fn stuck(&mut self, soundness: &Soundness, term: &Term, blocked: bool) {
        let (language, grammar) = (self.language, &self.language.grammar);
        let mut reductions = Vec::new();
        for rule in &language.rules {
            let Some((name, args)) = rule.conclusion.as_judgment() else { continue };
            if name == role::TYPE_OF && head(&args[soundness.term_place]) == head(term) {
                self.accuse(part_of(rule), 0.1, "it types the term that is stuck");
            } else if name == role::STEP {
                let source = match &args[soundness.source_place()].kind {
                    TermKind::Plug { term, .. } => term,
                    _ => &args[soundness.source_place()],
                };
                let is_frame = grammar.contexts().is_some_and(|line| line.id == rule.id);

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
                (true, false) => 1.0,
                (false, false) if reductions.len() <= FEW_REDUCTIONS => 0.55,
                (true, true) => 0.5,
                (false, _) => 0.1,
            };
            self.accuse(part_of(rule), score, "it comes closest to reducing the term that is stuck");
        }
        if let Some(contexts) = grammar.contexts().filter(|_| blocked) {
            self.accuse_line(
                contexts.name,
                1.5,
                "a part of the stuck term could go on, but no context reaches it",
            );
        }
        let values = grammar.productions(role::VALUE).map(|production| likeness(&production.term, term));
        let score = match values.max().unwrap_or(0) {
            _ if blocked && grammar.contexts().is_some() => 0.3,
            _ if reductions.is_empty() => 1.4,
            likeness if likeness > 0 && Some(likeness) >= closest => 0.85,
            _ => 0.4,
        };
        self.accuse_line(role::VALUE.into(), score, "the term that is stuck is not among its values");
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

/// The innermost part that is neither finished nor able to step, and whether a part of that one can step.
fn innermost_stuck(
    tester: &mut Tester,
    soundness: &Soundness,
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
            None => return (term.clone(), states.iter().any(|state| state.is_some_and(|(steps, _)| steps))),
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
