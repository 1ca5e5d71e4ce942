//! Goals: calls and operations that wait for an unknown.
//!
//! A goal's fields are a mark that it has run, the unknown that it waits for first, its arguments
//! and its results.

use super::{Machine, Miss, Refs, Tried, Undo};
use crate::{
    clause::{Key, Part, Waits, Way},
    code::{Callee, Op, ProcId},
    heap::{Head, Heap, Kind, NONE, Ref},
    signature::{ANY, INT, SortId},
};
use model::Prim;

const DONE: u32 = 0;
const BLOCKER: u32 = 1;
const WATCHERS: u32 = 1;

impl Machine<'_> {
    #[inline]
    pub(super) fn change(&mut self, node: Ref, field: u32, value: Ref) {
        let old = std::mem::replace(self.heap.field_mut(node, field), value);
        self.trail.push(Undo { node, field, old });
    }

    /// With nothing to wait for, the goal runs at the next chance.
    pub(super) fn put_off(&mut self, callee: Callee, held: &[Ref], on: &[Ref]) {
        let stub = self.code.stub(callee, held.len());
        let mut fields = Refs::from_slice(&[NONE, on.first().copied().unwrap_or(NONE)]);
        fields.extend_from_slice(held);
        let goal = self.heap.raw(Head::new(Kind::Goal, stub), 0, &fields);
        if on.is_empty() {
            return self.woken.push(goal);
        }
        for &unknown in on {
            // A goal that waits again at each link of a list would leave as many that have run.
            let mut older = self.heap.field(unknown, WATCHERS);
            while older != NONE && !self.is_waiting(self.heap.field(older, 0)) {
                older = self.heap.field(older, 1);
            }
            let watchers = self.heap.push_front(goal, older);
            self.change(unknown, WATCHERS, watchers);
        }
        self.branch.pending = self.heap.push_front(goal, self.branch.pending);
        if self.steering.is_on() {
            self.hurry(callee, held, on);
        }
    }

    /// Puts off an operation, and returns the unknown that stands for its result.
    pub(super) fn put_off_op(&mut self, op: Op, args: &[Ref], on: &[Ref], sort: SortId) -> Ref {
        let mut held = Refs::from_slice(args);
        let mut on: Refs = on.iter().copied().filter(|&unknown| unknown != NONE).collect();
        if op.invertible().is_none_or(|arity| arity == args.len()) {
            held.push(if let Op::Relation(_) | Op::Distinct(_) = op {
                Heap::TRUE
            } else {
                self.heap.unknown(sort)
            });
        }
        let result = held[held.len() - 1];
        if op.invertible().is_some() && self.heap.is_unknown(result) {
            on.push(result);
        }
        self.put_off(Callee::Op(op), &held, &on);
        result
    }

    #[inline]
    pub(super) fn operate_or_wait(&mut self, op: Op, args: &[Ref]) -> Tried<Ref> {
        match self.operate(op, args) {
            Err(Miss::Wait(first, second)) => {
                let sort = match op {
                    Op::Prim(
                        Prim::Add | Prim::Sub | Prim::Mul | Prim::Div | Prim::Mod | Prim::Neg | Prim::Size,
                    ) => INT,
                    _ => ANY,
                };
                Ok(self.put_off_op(op, args, &[first, second], sort))
            }
            Err(Miss::Fail) if self.explains => {
                self.record_undefined(op, args);
                Err(Miss::Fail)
            }
            tried => tried,
        }
    }

    /// The goals that still wait for the unknown, newest first.
    pub(super) fn watchers(&self, unknown: Ref) -> impl Iterator<Item = Ref> + '_ {
        self.heap.links(self.heap.field(unknown, WATCHERS), NONE).filter(|&goal| self.is_waiting(goal))
    }

    pub(super) fn is_waiting(&self, goal: Ref) -> bool {
        self.heap.field(goal, DONE) == NONE
    }

    pub(super) fn blocker(&self, goal: Ref) -> Ref {
        self.heap.child(goal, BLOCKER)
    }

    pub(super) fn callee(&self, goal: Ref) -> Callee {
        self.code.stubs[self.heap.head(goal).id() as usize].callee
    }

    pub(super) fn held(&self, goal: Ref) -> Refs {
        self.heap.payload(goal)[2..].iter().map(|&term| self.heap.follow(term)).collect()
    }

    /// Runs one woken goal, and then comes back to the current instruction.
    pub(super) fn wake(&mut self) {
        let Some(goal) = self.woken.pop().filter(|&goal| self.is_waiting(goal)) else { return };
        self.change(goal, DONE, Heap::TRUE);
        self.push_frame(0, &self.held(goal), false);
        self.pc = self.code.stubs[self.heap.head(goal).id() as usize].start;
    }

    /// The two sides of a subtyping that waits for both, and its judgment.
    pub(super) fn as_bound(&self, proc: ProcId) -> Option<(model::Symbol, usize, usize)> {
        let proc = &self.code.procs[proc as usize];
        match (proc.key, proc.definition.waits) {
            (
                Some(Key::Part(judgment, Part::Below, _) | Key::Judgment(judgment, _)),
                Waits::ForBoth(lower, upper),
            ) => Some((judgment, lower as usize, upper as usize)),
            _ => None,
        }
    }

    /// A subtyping is about to wait. Each known type below an unknown must also be below all that is
    /// above that unknown, and checking so refutes most questions without a guess.
    pub(super) fn pass_bounds_on(&mut self, proc: ProcId, args: &[Ref]) -> Tried<()> {
        let Some((judgment, lower, upper)) = self.as_bound(proc) else { return Ok(()) };
        let places = self.program.places(judgment).len();
        let bounds = |machine: &Self, unknown: Ref, side: usize| -> Vec<Refs> {
            let same_judgment = |goal: &Ref| match machine.callee(*goal) {
                Callee::Proc(other) => machine.as_bound(other).is_some_and(|bound| bound.0 == judgment),
                Callee::Op(_) => false,
            };
            let agree =
                |held: &Refs| (0..places).all(|at| at == lower || at == upper || held[at] == args[at]);
            let held = machine.watchers(unknown).filter(same_judgment).map(|goal| machine.held(goal));
            held.filter(|held| held[side] == unknown && agree(held)).collect()
        };
        let mut pairs = Vec::new();
        if self.heap.is_unknown(args[lower]) {
            let below = bounds(self, args[lower], upper).into_iter().map(|held| held[lower]);
            pairs.extend(
                below.filter(|&bound| !self.heap.is_unknown(bound)).map(|bound| (bound, args[upper])),
            );
        } else {
            pairs.extend(bounds(self, args[upper], lower).into_iter().map(|held| (args[lower], held[upper])));
        }
        let quiet = self.proc(Key::Part(judgment, Part::Below, Way::Passing));
        for (below, above) in pairs {
            self.visit()?;
            if self.heap.is_unknown(above)
                && bounds(self, above, upper).iter().any(|held| held[lower] == below)
            {
                continue;
            }
            let mut held = Refs::from_slice(&args[..places]);
            (held[lower], held[upper]) = (below, above);
            self.put_off(Callee::Proc(quiet), &held, &[]);
        }
        Ok(())
    }
}
