//! Calls, returns, cuts and backtracking.

use model::Budget;

use super::{Alternative, Choice, Frame, Machine, Miss, Outcome, Refs, Tried, Undo, copy_few, require};
use crate::{
    Doubt,
    clause::{Key, Waits},
    code::{Callee, Instr, NO_MORE, ProcId},
    heap::{Head, Kind, NONE, Ref},
    signature::{ANY, Fit, SortId},
};

/// How many nodes an operation may visit for one unit of the budget.
const NODES_PER_UNIT: u64 = 8;
const MAX_ARREARS: u64 = 256 * NODES_PER_UNIT;

impl Machine<'_> {
    #[inline(always)]
    pub(super) fn enter(&mut self, size: u32, budget: &mut Budget) -> Result<(), Doubt> {
        budget.spend(1 + std::mem::take(&mut self.work) / NODES_PER_UNIT)?;
        self.returns_paid += 1;
        let end = self.base + size as usize;
        self.frames[self.frame as usize].end = end as u32;
        if self.regs.len() < end {
            self.regs.resize(end, NONE);
        }
        if self.heap.top() > self.collect_at || self.stacks_are_full() {
            self.collect(budget)
        } else {
            Ok(())
        }
    }

    /// Guesses can follow one another for ever and enter no clause, so failing pays for work too.
    #[inline(always)]
    pub(super) fn pay_arrears(&mut self, budget: &mut Budget, slice: &mut u64) -> Option<Outcome> {
        if self.work <= MAX_ARREARS {
            return None;
        }
        let units = std::mem::take(&mut self.work) / NODES_PER_UNIT;
        *slice = slice.saturating_sub(units);
        match budget.spend(units) {
            Err(stop) => Some(Outcome::Stopped(stop.into())),
            Ok(()) => (*slice == 0).then_some(Outcome::Paused),
        }
    }

    /// Returns the values, straight into the registers that receive them.
    #[inline(always)]
    pub(super) fn give(&mut self, values: &[Ref]) {
        // A further solution returns through all its callers again, and enters none of them.
        match self.returns_paid.checked_sub(1) {
            Some(left) => self.returns_paid = left,
            None => self.work += NODES_PER_UNIT,
        }
        self.leave();
        if let Instr::Receive { dst, .. } = self.code.instrs[self.pc as usize] {
            copy_few(values, &mut self.regs[self.base + dst as usize..]);
            self.pc += 1;
        }
    }

    /// Makes a frame above all that the caller or a choice still needs, and moves into it.
    #[inline(always)]
    pub(super) fn push_frame(&mut self, proc: ProcId, args: &[Ref], tail: bool) {
        let caller = &self.frames[self.frame as usize];
        let (parent, resume) = if tail { (caller.parent, caller.resume) } else { (self.frame, self.pc) };
        let below = self.choices.last().map_or(parent, |choice| choice.protects.max(parent));
        let base = self.frames[below as usize].end;
        let arity = args.len() as u32;
        let frame = Frame {
            parent,
            resume,
            base,
            end: base + arity,
            proc,
            arity,
            choices: self.choices.len() as u32,
            top: self.heap.top(),
            trail: self.trail.len() as u32,
            doubts: self.doubts,
        };
        self.frames.truncate(below as usize + 1);
        self.frames.push(frame);
        (self.frame, self.base) = (below + 1, base as usize);
        if self.regs.len() < self.base + args.len() {
            self.regs.resize(self.base + args.len(), NONE);
        }
        copy_few(args, &mut self.regs[self.base..]);
    }

    #[inline]
    pub(super) fn leave(&mut self) {
        let Frame { parent, resume, .. } = self.frames[self.frame as usize];
        self.move_to(parent, resume);
    }

    #[inline]
    fn move_to(&mut self, frame: u32, pc: u32) {
        (self.frame, self.pc) = (frame, pc);
        self.base = self.frames[frame as usize].base as usize;
    }

    #[inline(always)]
    pub(super) fn call(&mut self, id: ProcId, args: &[Ref], tail: bool, smaller: Option<u8>) -> Tried<()> {
        if let Waits::ForEither(first, second) | Waits::ForBoth(first, second) =
            self.code.procs[id as usize].definition.waits
            && let pair = [args[first as usize], args[second as usize]]
            && pair.iter().any(|&arg| self.heap.is_unknown(arg))
            && self.waits(id, args, pair, tail)?
        {
            return Ok(());
        }
        let proc = &self.code.procs[id as usize];
        let costs = self.cost_limit != u32::MAX && proc.definition.costs;
        let mut first = if proc.decides && (!costs || self.enumerates) {
            self.decide(id, args)
        } else {
            let head = proc.principal.map(|place| self.heap.head(args[place]));
            let head = head.filter(|head| !head.is(Kind::Unknown)).unwrap_or(Head::new(Kind::Unknown, 0));
            proc.index.get(&head).copied().unwrap_or_else(|| self.select(id, head))
        };
        let mut start = self.code.candidates[first as usize];
        require(start != NO_MORE)?;
        if costs && self.steering.is_on() {
            if let Some(hole) = self.deferred_hole(id, args) {
                self.push_frame(id, args, tail);
                self.put_off_call(&[hole]);
                return Ok(());
            }
            first = self.steer(id, args, first)?;
            start = self.code.candidates[first as usize];
        } else if self.steering.is_on() {
            first = self.toss(id, first);
            start = self.code.candidates[first as usize];
        } else if costs && smaller.is_none_or(|place| self.heap.is_open(args[place as usize])) {
            self.deepen()?;
        }
        self.push_frame(id, args, tail);
        if self.code.candidates[first as usize + 1] != NO_MORE {
            self.push_choice(Alternative::Clauses(first + 1));
        }
        self.pc = start;
        Ok(())
    }

    /// Puts the call off if the two arguments that it waits for are too little known.
    fn waits(&mut self, id: ProcId, args: &[Ref], [first, second]: [Ref; 2], tail: bool) -> Tried<bool> {
        let waits = self.code.procs[id as usize].definition.waits;
        let mut unknowns: Refs =
            [first, second].into_iter().filter(|&arg| self.heap.is_unknown(arg)).collect();
        let ready = match waits {
            // Only the closure knows that a type is below itself. The rules would list all types to show it.
            Waits::ForBoth(..) => {
                let is_closure = matches!(self.code.procs[id as usize].key, Some(Key::Part(..)));
                unknowns.is_empty() || (first == second && (is_closure || !self.steering.is_on()))
            }
            _ => unknowns.len() < 2,
        };
        if ready {
            return Ok(false);
        }
        unknowns.dedup();
        if let Waits::ForBoth(..) = waits {
            self.pass_bounds_on(id, args)?;
        }
        self.push_frame(id, args, tail);
        self.put_off_call(&unknowns);
        Ok(true)
    }

    pub(super) fn deepen(&mut self) -> Tried<()> {
        self.branch.cost += 1;
        if self.branch.cost > self.cost_limit {
            self.doubts += 1;
            self.cut_short = true;
            return Err(Miss::Fail);
        }
        require(self.branch.cost != self.share.depth || self.share.takes_next())
    }

    #[inline]
    pub(super) fn push_choice(&mut self, alternative: Alternative) {
        self.choices.push(Choice {
            alternative,
            frame: self.frame,
            protects: self.choices.last().map_or(self.frame, |older| older.protects.max(self.frame)),
            top: self.heap.top(),
            trail: self.trail.len() as u32,
            doubts: self.doubts,
            branch: self.branch,
        });
    }

    pub(super) fn apply(&mut self, closure: Ref, argument: Ref, tail: bool) -> Tried<()> {
        self.known(closure)?;
        require(self.heap.head(closure) == Head::CLOSURE)?;
        let mut held = Refs::from_slice(self.heap.payload(closure));
        held.push(argument);
        let proc = self.heap.as_int(held[0]).ok_or(Miss::Fail)? as ProcId;
        if held.len() > self.code.procs[proc as usize].definition.sorts.len() {
            held.iter_mut().for_each(|arg| *arg = self.heap.follow(*arg));
            return self.call(proc, &held[1..], tail, None);
        }
        self.results.clear();
        self.results.push(self.heap.node(Head::CLOSURE, &held));
        if tail {
            self.leave();
        }
        Ok(())
    }

    /// Whether a term is in a sort, where its head or its flags tell.
    #[inline(always)]
    pub(super) fn fit(&self, node: Ref, sort: SortId) -> Fit {
        let fit = self.signature.fit(sort, self.heap.head(node));
        let cache = self.signature.sort(sort).cache;
        match fit {
            Fit::Deep if self.heap.flags(node) & cache != 0 => Fit::Yes,
            Fit::Deep if self.heap.flags(node) & cache << 1 != 0 => Fit::No,
            _ => fit,
        }
    }

    #[inline]
    pub(super) fn check(&mut self, node: Ref, sort: SortId) -> Tried<()> {
        if self.heap.is_unknown(node) {
            if self.signature.within(self.heap.head(node).id(), sort) {
                return Ok(());
            }
            let narrower = self.heap.unknown(sort);
            return self.unify(node, narrower);
        }
        match self.fit(node, sort) {
            Fit::Yes => Ok(()),
            Fit::No => Err(Miss::Fail),
            Fit::Deep => {
                let proc = self.proc(Key::Member(sort));
                self.call(proc, &[node, node], false, None)
            }
        }
    }

    /// The unknowns older than this call that it has bound or set a goal on.
    fn touched(&self) -> impl Iterator<Item = Ref> + '_ {
        let frame = &self.frames[self.frame as usize];
        let changed = self.trail[frame.trail as usize..].iter().map(|undo| undo.node);
        changed.filter(|&node| node < frame.top && self.heap.is_unknown(node))
    }

    #[inline]
    fn cut(&mut self) {
        let frame = &self.frames[self.frame as usize];
        self.choices.truncate(frame.choices as usize);
        self.doubts = frame.doubts;
    }

    #[inline(always)]
    pub(super) fn commit(&mut self) -> Tried<()> {
        if self.trail.len() == self.frames[self.frame as usize].trail as usize {
            self.cut();
            return Ok(());
        }
        self.commit_after_binding()
    }

    fn commit_after_binding(&mut self) -> Tried<()> {
        let Frame { top, trail, .. } = self.frames[self.frame as usize];
        self.work += (self.trail.len() - trail as usize) as u64;
        let mut touched: Refs = self.touched().collect();
        if touched.is_empty() {
            if self.settle(top)? {
                self.cut();
            }
            return Ok(());
        }
        // An unknown that was made equal to an older one waits for that one too.
        let values: Refs = touched.iter().map(|&unknown| self.heap.follow(unknown)).collect();
        touched.extend(values.into_iter().filter(|&value| value < top && self.heap.is_unknown(value)));
        self.cut();
        self.undo(trail);
        while self.branch.pending >= top {
            self.branch.pending = self.heap.field(self.branch.pending, 1);
        }
        self.put_off_call(&touched);
        Ok(())
    }

    pub(super) fn once(&mut self) {
        let Frame { top, choices, trail, .. } = self.frames[self.frame as usize];
        if self.choices.len() == choices as usize {
            return;
        }
        // Outputs are bound first or last, so looking from both ends finds one at once.
        let changes = &self.trail[trail as usize..];
        let is_older = |undo: &Undo| undo.node < top && self.heap.is_unknown(undo.node);
        let touched = changes.iter().zip(changes.iter().rev()).position(|(a, b)| is_older(a) || is_older(b));
        self.work += touched.unwrap_or(changes.len()) as u64;
        if touched.is_none() && self.unsettled(top).is_none() {
            self.cut();
        }
    }

    /// Returns unknowns from the current call, which runs again when one of `on` is bound.
    fn put_off_call(&mut self, on: &[Ref]) {
        let Frame { proc, arity, .. } = self.frames[self.frame as usize];
        let count = self.code.procs[proc as usize].definition.results;
        self.results = (0..count).map(|_| self.heap.unknown(ANY)).collect();
        let mut held = Refs::from_slice(&self.regs[self.base..][..arity as usize]);
        held.extend_from_slice(&self.results);
        self.put_off(Callee::Proc(proc), &held, on);
        self.leave();
    }

    #[inline]
    pub(super) fn undo(&mut self, height: u32) {
        while self.trail.len() > height as usize {
            let Some(undo) = self.trail.pop() else { break };
            *self.heap.field_mut(undo.node, undo.field) = undo.old;
        }
    }

    /// Goes to the newest alternative. Returns whether there is one.
    #[inline(always)]
    pub(super) fn backtrack(&mut self) -> bool {
        while let Some(&choice) = self.choices.last() {
            self.undo(choice.trail);
            self.woken.clear();
            self.heap.words.truncate(choice.top.max(self.floor) as usize);
            self.branch = choice.branch;
            let last = self.choices.len() - 1;
            match choice.alternative {
                Alternative::Clauses(next) => {
                    // A clause that was given up may have been the one that applies.
                    let proc = self.frames[choice.frame as usize].proc;
                    if choice.doubts != self.doubts && self.code.procs[proc as usize].definition.exclusive {
                        self.choices.pop();
                        continue;
                    }
                    match self.code.candidates[next as usize + 1] {
                        NO_MORE => self.choices.truncate(last),
                        _ => self.choices[last].alternative = Alternative::Clauses(next + 1),
                    }
                    self.move_to(choice.frame, self.code.candidates[next as usize]);
                    return true;
                }
                Alternative::Values { unknown, tuple, next, pc } => {
                    if next == self.heap.len(tuple) {
                        self.choices.pop();
                        continue;
                    }
                    self.choices[last].alternative =
                        Alternative::Values { unknown, tuple, next: next + 1, pc };
                    self.move_to(choice.frame, pc);
                    if self.try_value(unknown, self.heap.field(tuple, next)).is_ok() {
                        return true;
                    }
                }
            }
        }
        self.undo(0);
        false
    }

    /// Runs a question to its first solution.
    pub fn solve(&mut self, proc: ProcId, args: &[Ref], budget: &mut Budget) -> Result<bool, Doubt> {
        self.begin(proc, args);
        self.finish(budget)
    }

    /// Runs on to the solution after the last.
    pub fn solve_again(&mut self, budget: &mut Budget) -> Result<bool, Doubt> {
        if self.backtrack() { self.finish(budget) } else { self.doubt().map_or(Ok(false), Err) }
    }

    fn finish(&mut self, budget: &mut Budget) -> Result<bool, Doubt> {
        self.visited = (!self.steering.is_on()).then(Default::default);
        let outcome = self.resume(budget, u64::MAX);
        self.visited = None;
        match outcome {
            super::Outcome::Solved => Ok(true),
            super::Outcome::Stopped(doubt) => Err(doubt),
            _ => self.doubt().map_or(Ok(false), Err),
        }
    }
}
