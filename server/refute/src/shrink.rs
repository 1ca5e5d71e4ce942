//! Makes a counterexample small. Each candidate is completed by the premises, so it stays well typed.

use machine::lab::{Answer, Filling, Node, Packed, Tactic};
use model::{Budget, Stop};

use crate::{
    Case,
    tester::{Finding, Tester},
};

/// The size of the largest derivation that is tried in the place of a part.
const MAX_REPLACEMENT: u32 = 3;
const CANDIDATE_FUEL: u64 = 20_000;
/// How much of the work may go to looking for a smaller case among all cases.
const ENUMERATION_FUEL: u64 = 300_000;

pub struct Shrinker<'t, 's> {
    tester: &'t mut Tester<'s>,
    pub best: Packed,
    weight: (u64, u64),
    lead: Option<Packed>,
    /// Each case is smaller than the one before.
    pub trail: Vec<Case>,
}

impl<'t, 's> Shrinker<'t, 's> {
    /// The tester has just found that the case fails.
    pub fn new(tester: &'t mut Tester<'s>, case: Node) -> Shrinker<'t, 's> {
        let (best, lead) = (tester.pack(case), tester.lead.take());
        Shrinker { weight: weight(tester, case, &best), tester, best, lead, trail: Vec::new() }
    }

    /// It may be stopped at any time.
    pub fn run(&mut self, budget: &mut Budget) -> Result<(), Stop> {
        while self.improve(budget)? {}
        let blank = self.best.hollowed_where(|at| at > 0);
        let until = budget.left().saturating_sub(ENUMERATION_FUEL);
        for size in 1..(self.weight.0 / 16) as u32 {
            if self.attempt(&blank, size, budget.left().saturating_sub(until), budget)? {
                while self.improve(budget)? {}
                break;
            }
        }
        Ok(())
    }

    fn improve(&mut self, budget: &mut Budget) -> Result<bool, Stop> {
        if let Some(lead) = self.lead.take()
            && self.attempt_reopened(&lead, 0, budget)?
        {
            return Ok(true);
        }
        let best = self.best.clone();
        let positions: Vec<usize> =
            self.tester.chosen(&best).into_iter().flatten().filter(|&at| best.is_member(at)).collect();
        for &at in &positions {
            for from in best.extent(at).skip(1).filter(|&from| best.same_place(at, &best, from)) {
                if self.attempt_reopened(&best.replaced(at, &best, from), 0, budget)? {
                    return Ok(true);
                }
            }
        }
        for thinned in best.thinned() {
            if self.attempt(&thinned, 0, CANDIDATE_FUEL, budget)? {
                return Ok(true);
            }
        }
        // Where two terms must agree, as a program and its typing do, one shrinks only if the other may follow.
        let terms: Vec<_> = best.terms().collect();
        let several = self.tester.chosen(&best).len() > 1;
        for &at in positions.iter().filter(|_| several) {
            for from in best.extent(at).skip(1).filter(|&from| best.same_place(at, &best, from)) {
                let (hoisted, own) =
                    (best.replaced(at, &best, from), terms.iter().position(|term| term.contains(&at)));
                let others: Vec<usize> = hoisted
                    .terms()
                    .enumerate()
                    .filter(|(index, _)| Some(*index) != own)
                    .map(|(_, term)| term.start)
                    .collect();
                let candidate = hoisted.hollowed_where(|at| others.contains(&at));
                if self.attempt(&candidate, 0, CANDIDATE_FUEL, budget)? {
                    return Ok(true);
                }
            }
        }
        for size in 1..=MAX_REPLACEMENT {
            for &at in positions.iter().filter(|&&at| best.extent(at).len() > size as usize || size == 1) {
                if self.attempt_reopened(&best.hollowed(at), size, budget)? {
                    return Ok(true);
                }
            }
        }
        // Equal parts, such as a type and the annotation that it comes from, shrink only together.
        for at in (1..best.extent(0).end).filter(|&at| best.is_member(at)) {
            if self.attempt(
                &best.hollowed_where(|other| other > 0 && best.is_alike(at, other)),
                0,
                CANDIDATE_FUEL,
                budget,
            )? {
                return Ok(true);
            }
        }
        self.attempt_reopened(&best, 0, budget)
    }

    fn attempt_reopened(&mut self, candidate: &Packed, size: u32, budget: &mut Budget) -> Result<bool, Stop> {
        let [kept, inferred] = [false, true].map(|annotations| self.tester.reopened(candidate, annotations));
        Ok(self.attempt(&inferred, size, CANDIDATE_FUEL, budget)?
            || (kept != inferred && self.attempt(&kept, size, CANDIDATE_FUEL, budget)?))
    }

    /// Tries the completions of a candidate, up to a size, for one that is smaller and fails.
    fn attempt(
        &mut self,
        candidate: &Packed,
        size: u32,
        fuel: u64,
        budget: &mut Budget,
    ) -> Result<bool, Stop> {
        let (limit, until) = (self.weight, budget.left().saturating_sub(fuel));
        let is_whole = size == 0;
        let found = self.tester.apart(|tester| {
            let Some(case) = tester.lab.unpack(candidate) else { return Ok(None) };
            // Rules that apply to any term may be needed to type even what is there.
            for size in [size, size + 2, size + 4, size + 8] {
                let mut answer = Answer::Solved;
                let mut solved = false;
                let found = tester.apart(|tester| {
                    tester.generate(case, Tactic::Enumerate(size));
                    while budget.left() > until {
                        answer = tester.lab.next(budget.left() - until, budget)?;
                        if answer != Answer::Solved {
                            break;
                        }
                        solved = true;
                        if let Some(found) = smaller_failure(tester, case, limit, budget)? {
                            return Ok(Some(found));
                        }
                    }
                    Ok(None)
                })?;
                if found.is_some() || solved || answer != Answer::CutShort || !is_whole {
                    return Ok(found);
                }
            }
            Ok(None)
        })?;
        let Some((packed, weight, case)) = found else { return Ok(false) };
        (self.best, self.weight, self.lead) = (packed, weight, self.tester.lead.take());
        self.trail.push(case);
        Ok(true)
    }
}

type Smaller = (Packed, (u64, u64), Case);

fn smaller_failure(
    tester: &mut Tester,
    case: Node,
    limit: (u64, u64),
    budget: &mut Budget,
) -> Result<Option<Smaller>, Stop> {
    let fillings = [Filling::Smallest, Filling::Varied, Filling::Varied, Filling::Varied];
    let count = if tester.lab.ground(case).is_some() { 1 } else { fillings.len() };
    for &filling in &fillings[..count] {
        let mut hopeless = false;
        let found = tester.nested(|tester| {
            let Some(case) = tester.lab.fill(case, filling, budget)? else { return Ok(None) };
            let packed = tester.pack(case);
            let weight = weight(tester, case, &packed);
            hopeless = filling == Filling::Smallest && weight >= limit;
            let fails = weight < limit && tester.judge(case, budget)? == Finding::Broken;
            Ok(fails.then(|| (packed, weight, tester.read(case))))
        })?;
        if found.is_some() || hopeless {
            return Ok(found);
        }
    }
    Ok(None)
}

/// That of the terms that were chosen, and that of the whole. A free variable counts against a case.
fn weight(tester: &mut Tester, case: Node, packed: &Packed) -> (u64, u64) {
    let chosen: u64 = tester.chosen(packed).into_iter().map(|term| tester.lab.weight(packed, term)).sum();
    let open = u64::from(!tester.lab.is_closed(case)) * 64;
    (chosen + open, tester.lab.weight(packed, packed.extent(0)))
}
