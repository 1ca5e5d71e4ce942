//! The order in which a derivation tries the clauses of a call.

use model::Mode;
use smallvec::SmallVec;

use super::Tactic;
use crate::{
    Doubt,
    clause::Key,
    code::{Instr, NO_MORE, Operand, ProcId},
    engine::Machine,
    heap::Kind,
};

/// The room for the shuffled clauses of one random derivation.
pub(super) const SHUFFLED: usize = 1 << 12;
/// The chance that a rule which fits any type is tried at all, where there is no room for its premises.
/// Were it always, a leaf that fails would grow to the limit before an earlier choice was undone.
const CRAMPED_CHANCE: f32 = 0.3;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Subset {
    Variables,
    Constants,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Profile {
    /// How many judgments the clause calls.
    premises: u32,
    /// Whether it matches a constructor.
    constructs: bool,
    /// What it confines a metavariable to.
    subset: Option<Subset>,
    /// The width of the shapes that it expects of their outputs, which takes more nodes to meet.
    demands: u32,
    binds: bool,
    /// Whether it gives an output a constructor, so that an expected type rules it in or out at once.
    introduces: bool,
}

impl Machine<'_> {
    /// For a call that makes its subject.
    pub(super) fn order_clauses(&mut self, proc: ProcId, first: u32, owed: u32) -> u32 {
        if let Some(Tactic::Decide(_)) = self.steering.tactic {
            return self.simplest_first(proc, first);
        }
        let Some(room) = self.room(owed) else { return first };
        let mut weighted: SmallVec<[(f32, u32); 32]> =
            self.candidates(first).map(|start| (0.0, start)).collect();
        let is_constant = |profile: Profile| {
            profile.premises == 0 && (profile.constructs || profile.subset == Some(Subset::Constants))
        };
        let has_constant = weighted.iter().any(|(_, start)| is_constant(self.profile(proc, *start)));
        for (weight, start) in &mut weighted {
            let Profile { premises, constructs, subset, demands, binds, .. } = self.profile(proc, *start);
            // A rule with no constructor and no premise stands for every variable, or every constant.
            *weight = self.steering.weight(*start, premises, room)
                * match constructs || premises > 0 {
                    true => 1.0,
                    false if subset == Some(Subset::Variables) => 6.0,
                    false => 4.0,
                };
            // With no constants, a term can end only in a variable, which something must bind.
            if !has_constant && binds && premises == 1 && room < 2.0 {
                *weight = weight.max(0.5);
            }
            if demands > 0 && room < (premises + demands / 2) as f32 {
                *weight /= (1 + 2 * demands).pow(2) as f32;
            }
        }
        self.steering.shuffle(&mut weighted);
        let mut starts: SmallVec<[u32; 32]> = weighted.iter().map(|&(_, start)| start).collect();
        if self.code.procs[proc as usize].principal.is_some() {
            starts.retain(|&mut start| {
                let Profile { premises, introduces, .. } = self.profile(proc, start);
                introduces
                    || premises == 0
                    || room >= premises as f32
                    || self.steering.rng.f32() < CRAMPED_CHANCE
            });
        }
        if starts.is_empty() {
            starts.push(weighted[0].1);
        }
        if starts.len() < weighted.len() {
            self.give_up(Doubt::Guess(None));
        }
        self.listed(&starts).unwrap_or(first)
    }

    /// A question may need a term that the case does not hold. Tried as written, the rules would nest to the
    /// limit before an axiom had its turn.
    fn simplest_first(&mut self, proc: ProcId, first: u32) -> u32 {
        if let Some(&sorted) = self.steering.sorted.get(&first) {
            return sorted;
        }
        let mut starts: Vec<u32> = self.candidates(first).collect();
        starts.sort_by_key(|&start| {
            let Profile { premises, introduces, .. } = self.profile(proc, start);
            (premises > 0, !introduces)
        });
        let sorted = self.code.candidates.len() as u32;
        self.code.candidates.extend(starts.into_iter().chain([NO_MORE]));
        self.steering.sorted.insert(first, sorted);
        sorted
    }

    /// For a helper. One that picks an index, a member or a disjunct must not always take the first.
    pub(in crate::engine) fn toss(&mut self, id: ProcId, first: u32) -> u32 {
        let proc = &self.code.procs[id as usize];
        if self.code.candidates[first as usize + 1] == NO_MORE
            || self.room(0).is_none()
            || proc.definition.exclusive
            || !matches!(proc.key, None | Some(Key::Pick | Key::Position | Key::Divide))
        {
            return first;
        }
        let mut starts: SmallVec<[u32; 8]> = self.candidates(first).collect();
        let by = self.steering.rng.usize(..starts.len());
        starts.rotate_left(by);
        if by == 0 { first } else { self.listed(&starts).unwrap_or(first) }
    }

    fn candidates(&self, first: u32) -> impl Iterator<Item = u32> {
        self.code.candidates[first as usize..].iter().copied().take_while(|&start| start != NO_MORE)
    }

    /// Makes the clauses a list of candidates, if there is room.
    fn listed(&mut self, starts: &[u32]) -> Option<u32> {
        let (ring, taken) = self.steering.shuffled;
        if taken + starts.len() >= SHUFFLED {
            return None;
        }
        self.steering.shuffled.1 += starts.len() + 1;
        let slots = self.code.candidates[ring + taken..].iter_mut();
        slots.zip(starts.iter().chain(&[NO_MORE])).for_each(|(slot, &start)| *slot = start);
        Some((ring + taken) as u32)
    }

    /// Whether the callee is a judgment, and no lookup or mere side condition of one that has outputs.
    fn adds_size(&self, caller: ProcId, callee: ProcId) -> bool {
        let has_output = |name| self.program.places(name).iter().any(|place| place.mode == Mode::Out);
        match [caller, callee].map(|proc| self.code.procs[proc as usize].key) {
            [Some(Key::Judgment(own, _) | Key::Part(own, ..)), Some(Key::Judgment(name, _))] => {
                (has_output(name) || !has_output(own)) && !self.is_lookup(callee)
            }
            [_, callee] => matches!(callee, Some(Key::Judgment(..))),
        }
    }

    fn profile(&mut self, own: ProcId, start: u32) -> Profile {
        if let Some(&profile) = self.steering.profiles.get(&start) {
            return profile;
        }
        let (mut profile, mut expected) = (Profile::default(), None);
        for &instr in &self.code.instrs[start as usize + 1..] {
            match instr {
                Instr::Enter(_) => break,
                Instr::Call { proc, .. } => profile.premises += u32::from(self.adds_size(own, proc)),
                Instr::Open { .. } => profile.binds = true,
                Instr::Check { sort, .. } => {
                    let names = self.signature.sort(sort).forms.iter().any(|form| form.head.is(Kind::Atom));
                    profile.subset.get_or_insert(if names { Subset::Variables } else { Subset::Constants });
                }
                Instr::Fresh { dst, .. } => expected = Some(Operand::reg(dst)),
                Instr::Match { src, len, .. } => {
                    profile.constructs = true;
                    profile.introduces |= !src.is_constant() && self.is_output(own, src.index());
                    profile.demands += if Some(src) == expected { len } else { 0 };
                }
                _ => {}
            }
        }
        self.steering.profiles.insert(start, profile);
        profile
    }
}
