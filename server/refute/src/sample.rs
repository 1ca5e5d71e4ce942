//! Well-typed programs, to test an implementation with.

use machine::{Doubt, lab::Filling};
use model::{Budget, Stop};
use rustc_hash::FxHashSet;

use crate::{Sample, Subject, tester::Tester};

/// After this many draws in a row with nothing new, the language is taken to have no more of that size.
const PATIENCE: u32 = 2_000;

/// At most `count` different closed programs, each of about `size` nodes.
pub fn sample(
    subject: &Subject,
    count: usize,
    size: u32,
    seed: u64,
    budget: &mut Budget,
) -> Result<Vec<Sample>, Doubt> {
    let lacking = || Doubt::Unrunnable("the language has no judgment `@typeOf` with rules".into());
    let plan = subject.programs.as_ref().ok_or_else(lacking)?;
    let mut tester = Tester::new(&subject.program, plan, seed);
    let (mut samples, mut seen, mut misses) = (Vec::new(), FxHashSet::default(), 0);
    let mut left = budget.left();
    while samples.len() < count && misses < PATIENCE {
        // Where large programs are too dear for the budget to give them all, smaller ones make up the count.
        let share = left / (count - samples.len()) as u64;
        let is_late = left - budget.left() > share / 2;
        let size = if is_late { tester.lab.rng().u32(size.div_ceil(3)..=size) } else { size };
        // At first only those that come near the size will do.
        let least = if misses < PATIENCE / 8 && !is_late { size - size / 3 } else { 0 };
        let drawn = tester.apart(|tester| draw(tester, least, size.min(model::MAX_DEPTH as u32 / 4), budget));
        match drawn {
            Ok(Some(sample)) if seen.insert(sample.term.clone()) => {
                samples.push(sample);
                (misses, left) = (0, budget.left());
            }
            Ok(_) => misses += 1,
            Err(stop) if samples.is_empty() => return Err(stop.into()),
            Err(_) => break,
        }
    }
    Ok(samples)
}

fn draw(tester: &mut Tester, least: u32, size: u32, budget: &mut Budget) -> Result<Option<Sample>, Stop> {
    let Some(case) = tester.draw(None, size, budget)? else { return Ok(None) };
    if !(least..=size + size / 3).contains(&tester.lab.solution_size()) {
        return Ok(None);
    }
    let Some(case) = tester.lab.fill(case, Filling::Varied, budget)? else { return Ok(None) };
    let program = tester.lab.children(case)[0];
    let mut terms = tester.read(case).values.into_iter().map(|(_, term)| term);
    // A derivation may spend its size on subtyping, or on other premises.
    let is_large = tester.lab.size(program, least as usize / 2).is_none();
    let is_fit = is_large && tester.lab.is_closed(program) && tester.lab.is_source(program);
    Ok(terms.next().zip(terms.next()).filter(|_| is_fit).map(|(term, ty)| Sample { term, ty }))
}
