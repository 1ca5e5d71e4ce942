//! A solution counts only when no goal waits that could still fail. Until then the unknown that one
//! waits for is tried at each shape that it could have.

use model::{Budget, Relation};

use super::{Alternative, Machine, Miss, Outcome, Tried};
use crate::{
    Doubt,
    code::{Callee, Instr, Op},
    heap::{Head, Kind, NONE, Ref},
    signature::{ANY, SPINE, SortId},
};

/// How many nodes of the waiting goals are searched for names and integers to try.
const MAX_HINTS: usize = 4096;

impl Machine<'_> {
    /// Whether a goal holds for some values of its unknowns, whatever the other such goals ask.
    pub(super) fn is_harmless(&self, goal: Ref) -> bool {
        let held = self.held(goal);
        match self.callee(goal) {
            Callee::Op(Op::Swap | Op::Distinct(_)) => true,
            Callee::Op(Op::Relation(Relation::Fresh)) => !self.heap.is_unknown(held[0]),
            Callee::Op(Op::Subst) => self.heap.is_unknown(held[0]) && self.heap.is_unknown(held[3]),
            _ => false,
        }
    }

    /// The unknown to try next, for the goals put off since the heap was at `since`. The lengths of
    /// ranges go first, as they decide which other goals there are.
    pub(super) fn unsettled(&mut self, since: Ref) -> Option<Ref> {
        let (mut oldest, mut early, mut spine, mut count) = (None, None, None, 0);
        for goal in self.heap.links(self.branch.pending, since).inspect(|_| count += 1) {
            if self.is_waiting(goal) && !self.is_harmless(goal) {
                oldest = Some(self.blocker(goal));
                early = oldest.filter(|&unknown| self.is_guessed_early(unknown)).or(early);
                spine = oldest.filter(|&unknown| self.heap.head(unknown).id() == SPINE).or(spine);
            }
        }
        self.work += count;
        spine.or(early).or(oldest)
    }

    /// Returns whether all is settled. If not, it has made a choice and the instruction runs again.
    #[inline]
    pub(super) fn settle(&mut self, since: Ref) -> Tried<bool> {
        self.unsettled(since).map_or(Ok(true), |unknown| self.guess(unknown).map(|()| false))
    }

    pub(super) fn measure(&mut self) -> Tried<()> {
        let open = self.unsettled(self.frames[self.frame as usize].top);
        open.filter(|&unknown| self.heap.head(unknown).id() == SPINE)
            .map_or(Ok(()), |spine| self.guess(spine))
    }

    /// Makes a choice among the unknown's values, and fails into it. A generator first fills its holes.
    fn guess(&mut self, unknown: Ref) -> Tried<()> {
        if self.steering.is_on() {
            return if self.resume_hole() { Ok(()) } else { self.try_offers(unknown, NONE) };
        }
        self.deepen()?;
        let values = self.values(unknown)?;
        let tuple = self.heap.raw(Head::TUPLE, 0, &values);
        self.push_choice(Alternative::Values { unknown, tuple, next: 0, pc: self.pc - 1 });
        Err(Miss::Fail)
    }

    /// Leaves the search, and settles the goals that wait where it paused. Returns whether it could.
    pub fn settle_now(&mut self, budget: &mut Budget) -> bool {
        const PATIENCE: u64 = 10_000;
        let body = [(Instr::Settle, 0), (Instr::Halt(self.code.span([])), 0)];
        self.choices.clear();
        self.furthest.pause_at = None;
        self.push_frame(0, &[], false);
        self.pc = self.code.append(0, body);
        self.resume(budget, PATIENCE) == Outcome::Solved
    }

    /// [`NONE`] stands for all the values that are not tried.
    pub(super) fn try_value(&mut self, unknown: Ref, value: Ref) -> Tried<()> {
        let sort = self.heap.head(unknown).id();
        let value = if self.steering.is_on() { self.pay(value)? } else { value };
        if value == NONE {
            return Err(self.give_up(Doubt::Guess(self.signature.sort(sort).name)));
        }
        // A bare head stands for itself over unknowns, which are made only if it is tried.
        let value = match self.heap.head(value) {
            Head::NOTE => {
                let form = &self.signature.sort(sort).forms[self.index(self.heap.field(value, 0))? as usize];
                match form.head.kind() {
                    Kind::Bind => self.binder_skeleton(sort, form.head, None)?,
                    _ => self.skeleton(sort, form.head, form.slots.len() as u32),
                }
            }
            _ => value,
        };
        self.unify(unknown, value)
            .map_err(|miss| if miss == Miss::Fail { miss } else { self.give_up(Doubt::OutOfMemory) })
    }

    pub(super) fn values(&mut self, unknown: Ref) -> Tried<Vec<Ref>> {
        let sort = self.heap.head(unknown).id();
        let mut values = self.suggested(unknown);
        let mut forms: Vec<_> = self.signature.sort(sort).forms.iter().enumerate().collect();
        forms.sort_by_key(|(_, form)| form.slots.len());
        let mut complete = sort != ANY;
        for (index, form) in forms {
            match form.head.kind() {
                Kind::Node | Kind::Bind => {
                    let index = self.heap.int(index as i64);
                    values.push(self.heap.raw(Head::NOTE, 0, &[index]));
                    continue;
                }
                Kind::Atom => {
                    values.extend(self.names_to_try(form.head.id()));
                    continue;
                }
                kind @ (Kind::Int | Kind::Str) => values.extend(self.literals_to_try(sort, kind, 2)),
                Kind::Map | Kind::Set | Kind::Bag => values.push(self.heap.node(form.head, &[])),
                _ => {}
            }
            complete = false;
        }
        values.extend((!complete).then_some(NONE));
        self.visit()?;
        Ok(values)
    }

    /// What the goals that wait for the unknown relate it to: its bounds, say.
    pub(super) fn suggested(&self, unknown: Ref) -> Vec<Ref> {
        let mut values = Vec::new();
        for goal in self.watchers(unknown) {
            let held = self.held(goal);
            match self.callee(goal) {
                Callee::Op(Op::Subst) => values.push(held[3]),
                Callee::Op(Op::Relation(Relation::Subset)) => values.extend_from_slice(&held[..2]),
                Callee::Proc(proc) => {
                    if let crate::clause::Waits::ForBoth(lower, upper) =
                        self.code.procs[proc as usize].definition.waits
                    {
                        values.extend([held[upper as usize], held[lower as usize]]);
                    }
                }
                Callee::Op(_) => {}
            }
        }
        values.retain(|&value| value != unknown);
        values.reverse();
        values.sort_by_key(|&value| self.heap.is_unknown(value));
        values.dedup();
        values
    }

    /// The nodes with this head in the waiting goals, and whether those are all.
    pub(super) fn mentioned(&mut self, head: Head) -> (Vec<Ref>, bool) {
        let waiting = self.heap.links(self.branch.pending, NONE).filter(|&goal| self.is_waiting(goal));
        let mut todo: Vec<Ref> = waiting.flat_map(|goal| self.held(goal)).collect();
        let mut found = Vec::new();
        for _ in 0..MAX_HINTS {
            let Some(node) = todo.pop().map(|node| self.heap.follow(node)) else { break };
            self.work += 1;
            match self.heap.head(node) {
                other if other == head => found.push(node),
                other if other == Head::NOTE || other.is(Kind::Unknown) => {}
                _ => todo.extend_from_slice(self.heap.children(node)),
            }
        }
        (found, todo.is_empty())
    }

    /// Names that nothing mentions all behave alike, so one fresh name stands for them.
    fn names_to_try(&mut self, sort: SortId) -> Vec<Ref> {
        let head = Head::new(Kind::Atom, sort);
        let (mut names, all) = self.mentioned(head);
        let written = self.names.constants.iter().map(|&name| self.get(name));
        names.extend(written.filter(|&name| self.heap.head(name) == head));
        names.sort_unstable();
        names.dedup();
        names.insert(0, self.invent(sort));
        names.extend((!all).then_some(NONE));
        names
    }
}
