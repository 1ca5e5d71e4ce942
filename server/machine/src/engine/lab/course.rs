//! The course of a random derivation: what it leaves for later, what it does without, and when it gives up.

use super::Tactic;
use crate::{
    Doubt,
    clause::{Key, Use, Waits},
    code::{Callee, ProcId},
    engine::{Machine, Tried},
    heap::{NONE, Ref},
};

/// How many calls a derivation may make without getting further, beyond half of those that it got to.
const STALLED_CALLS: u32 = 30;
/// Out of 16, how often subsumption is skipped. Each derivation has one of these.
const SKIPPING_ODDS: [u32; 4] = [15, 12, 8, 0];
/// The bit of the salt that makes a derivation leave its holes for last.
const DEFERRING: u32 = 1 << 8;

impl Machine<'_> {
    /// The hole that the call is about, if the call is to wait. Half the random derivations check all that is
    /// known of a case before they choose anything, so that each hole has the type that the rest asks of it.
    pub(in crate::engine) fn deferred_hole(&self, id: ProcId, args: &[Ref]) -> Option<Ref> {
        let is_checking = self.branch.cost == 0 && self.branch.progress > 0 && self.room(0).is_some();
        let may_wait = is_checking && self.steering.salt & DEFERRING != 0 && self.generates(id);
        let hole = args[self.code.procs[id as usize].principal.filter(|_| may_wait)?];
        (self.heap.is_unknown(hole) && !self.is_type(hole) && self.source(hole) == hole).then_some(hole)
    }

    /// Whether the procedure is a judgment that makes its subject, and does not wait for it.
    fn generates(&self, id: ProcId) -> bool {
        let definition = &self.code.procs[id as usize].definition;
        definition.costs && !definition.exclusive && definition.waits == Waits::Never
    }

    /// Takes up the first call that waits for a hole, if there is one. The instruction then runs again.
    pub(in crate::engine) fn resume_hole(&mut self) -> bool {
        let goals = self.heap.links(self.branch.pending, NONE).filter(|&goal| self.is_waiting(goal));
        let deferred =
            goals.filter(|&goal| matches!(self.callee(goal), Callee::Proc(id) if self.generates(id)));
        let Some(goal) = deferred.last() else { return false };
        self.woken.push(goal);
        // With a cost, the branch defers no more.
        (self.branch.cost, self.pc) = (self.branch.cost.max(1), self.pc - 1);
        true
    }

    /// A random derivation that gets no further is mostly varying its latest choices when an earlier one is
    /// at fault, and a new start is cheaper.
    pub(super) fn end_if_stalled(&mut self) -> Tried<()> {
        let Some(Tactic::Random(_)) = self.steering.tactic else { return Ok(()) };
        let ((best, calls), progress) = (self.steering.stall, self.branch.progress);
        self.steering.stall = if progress > best { (progress, 0) } else { (best, calls + 1) };
        if self.steering.stall.1 < STALLED_CALLS + best / 2 {
            return Ok(());
        }
        self.choices.clear();
        Err(self.give_up(Doubt::Guess(None)))
    }

    /// Whether the procedure is a judgment that a given table decides.
    pub(super) fn is_lookup(&self, id: ProcId) -> bool {
        let key = self.code.procs[id as usize].key;
        !self.givens.is_empty()
            && matches!(key, Some(Key::Judgment(name, _)) if self.program.guides().is_lookup(name))
    }

    pub(super) fn is_output(&self, id: ProcId, argument: usize) -> bool {
        let clause = self.code.procs[id as usize].definition.clauses.first();
        clause.is_some_and(|clause| clause.uses.get(argument) == Some(&Use::Output))
    }

    /// Whether the call has the inputs of one that it is a part of, as in a table where a class extends itself.
    pub(super) fn repeats(&self, id: ProcId, args: &[Ref]) -> bool {
        let frame = |at: u32| &self.frames[at as usize];
        let callers =
            std::iter::successors(Some(self.frame), |&at| (at > 0).then(|| frame(at).parent)).map(frame);
        callers.take_while(|caller| caller.proc == id && caller.arity as usize == args.len()).any(|caller| {
            let is_same = |at: usize| self.heap.follow(self.regs[caller.base as usize + at]) == args[at];
            (0..args.len()).all(|at| self.is_output(id, at) || is_same(at))
        })
    }

    /// Whether a term is to have the very type that is asked for. The whole case always does: a property is
    /// hardest to meet at the least type.
    pub(super) fn skips_subsumption(&mut self, asked: Ref) -> bool {
        let Some(Tactic::Random(_)) = self.steering.tactic else { return false };
        let is_free = self.heap.is_unknown(asked) && self.watchers(asked).next().is_none();
        let mut terms = self.heap.children(self.steering.root).iter();
        (is_free && terms.any(|&term| self.heap.follow(term) == asked))
            || self.steering.rng.u32(0..16) < SKIPPING_ODDS[self.steering.salt as usize % 4]
    }
}
