//! Sets the cases that fail against those that pass.

use machine::lab::{Filling, Packed, Part};
use model::{Budget, Stop};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    Case,
    tester::{Finding, Tester},
};

const DRAWS: u32 = 900;
/// How many failing cases are kept, and how many passing ones.
const MAX_KEPT: usize = 48;

/// How many failing and how many passing cases used each part.
#[derive(Default)]
pub struct Spectrum {
    uses: FxHashMap<Part, (u32, u32)>,
    failing: u32,
    passing: u32,
    /// Some of the failing cases.
    pub failures: Vec<Case>,
    /// Some of the passing cases near them that take a step.
    pub passes: Vec<Case>,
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
                    let kept = match finding {
                        Finding::Broken => Some(&mut self.failures),
                        Finding::Held if start.is_some() && tester.has_stepped() => Some(&mut self.passes),
                        _ => None,
                    };
                    if let Some(kept) = kept.filter(|kept| kept.len() < MAX_KEPT) {
                        kept.push(tester.read(drawn));
                    }
                    let is_small = packed.extent(0).len() <= case.extent(0).len() + 4;
                    failing.extend((finding == Finding::Broken && is_small).then_some(packed));
                }
                Ok::<(), Stop>(())
            })?;
        }
        Ok(())
    }

    /// Counts the case that the tester has confirmed, if the survey could not make it fail again.
    pub fn admit(&mut self, witness: &Tester) {
        if self.failing == 0 {
            self.count(witness, Finding::Broken, Vec::new());
        }
    }

    fn count(&mut self, tester: &Tester, finding: Finding, mut parts: Vec<u32>) {
        match finding {
            Finding::Held => {
                parts.extend(tester.run.iter().map(|event| event.part).chain(tester.checked.iter().copied()))
            }
            Finding::Broken if tester.has_retyped(&parts) => parts.clone_from(&tester.involved),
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
    pub fn suspicion(&self, part: Part) -> f64 {
        let (failing, passing) =
            self.uses.get(&part).map_or((0.0, 0.0), |&(f, p)| (f64::from(f), f64::from(p)));
        let share = failing / f64::from(self.failing.max(1));
        share * share * (0.5 + 0.5 * (failing / (failing + passing).max(1.0)).sqrt())
    }

    pub fn is_used(&self, part: Part) -> bool {
        self.uses.contains_key(&part)
    }

    pub fn has_failed_with(&self, part: Part) -> bool {
        self.uses.get(&part).is_some_and(|uses| uses.0 > 0)
    }

    pub fn evidence(&self, part: Part) -> String {
        let (failing, passing) = self.uses.get(&part).copied().unwrap_or_default();
        let failing = format!("used by {failing} of {} failing cases", self.failing);
        match self.passing {
            0 => format!("{failing}, and no case passed"),
            all => format!("{failing}, and by {passing} of {all} passing ones"),
        }
    }
}
