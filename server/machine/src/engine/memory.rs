//! The machine's roots, and its limits on memory and on the work of one operation.

use std::hash::{Hash, Hasher};

use model::Budget;
use rustc_hash::{FxHashSet, FxHasher};

use super::{Alternative, Machine, Miss, Tried};
use crate::{
    Doubt,
    collect::Collection,
    heap::{Heap, Ref},
};

/// Small enough for the heap of a long run to stay in the processor's cache.
pub const FIRST_COLLECTION: Ref = 1 << 17;
/// In words: 256 MiB of live terms.
const MAX_LIVE: Ref = 1 << 26;
const MAX_HEAP: Ref = 3 * MAX_LIVE;
const MAX_FRAMES: usize = 1 << 22;
/// A term with shared parts can be far larger than its memory.
const MAX_VISITS: u64 = 1 << 26;

impl Machine<'_> {
    /// Counts one node that an operation visits.
    #[inline]
    pub(super) fn visit(&mut self) -> Tried<()> {
        self.work += 1;
        if self.work > MAX_VISITS || self.heap.top() > MAX_HEAP { Err(Miss::TooLarge) } else { Ok(()) }
    }

    #[inline]
    pub(super) fn stacks_are_full(&self) -> bool {
        self.frames.len() + self.choices.len() > MAX_FRAMES || self.regs.len() > MAX_LIVE as usize
    }

    /// Runs only at the start of a clause, when the current frame holds just its arguments.
    #[cold]
    pub(super) fn collect(&mut self, budget: &mut Budget) -> Result<(), Doubt> {
        if self.stacks_are_full() {
            return Err(Doubt::OutOfMemory);
        }
        let live = self.live_registers();
        self.tidy_trail(&live);
        self.tidy_pending();
        let mut collection = Collection::new(&self.heap);
        let mut heap = Heap { words: std::mem::take(&mut self.heap.words) };
        self.each_root(&live, &mut |root| collection.keep(&heap, *root));
        collection.compact(&mut heap);
        self.heap = heap;
        self.each_root(&live, &mut |root| *root = collection.moved(*root));
        let frames = self.frames.iter_mut().zip(&live).filter(|(_, live)| live.is_some());
        let tops = frames
            .map(|(frame, _)| &mut frame.top)
            .chain(self.choices.iter_mut().map(|choice| &mut choice.top));
        for top in tops.chain([&mut self.floor]) {
            *top = collection.moved(*top);
        }
        let roots = (self.frames.len() + self.trail.len()) as Ref;
        self.collect_at = 2 * (self.heap.top() + roots) + FIRST_COLLECTION;
        if self.has_been_here(&live) {
            // It would go round until the budget is spent.
            budget.spend(budget.left())?;
            budget.spend(1)?;
        }
        if self.heap.top() > MAX_LIVE { Err(Doubt::OutOfMemory) } else { Ok(()) }
    }

    /// Whether all that is live is as it was after an earlier collection. A large heap is not looked at.
    fn has_been_here(&mut self, live: &[Option<u32>]) -> bool {
        if self.visited.is_none() || self.heap.top() > FIRST_COLLECTION {
            return false;
        }
        let mut hasher = FxHasher::default();
        self.each_root(live, &mut |root| root.hash(&mut hasher));
        (self.pc, self.frame, &self.frames, &self.choices, &self.trail, &self.heap.words).hash(&mut hasher);
        self.visited.as_mut().is_some_and(|visited| !visited.insert(hasher.finish()))
    }

    /// Forgets the changes that nothing can undo or ask about: those to nodes newer than every
    /// choice and running call that began before the change.
    fn tidy_trail(&mut self, live: &[Option<u32>]) {
        let running = self.frames.iter().zip(live).filter(|(_, live)| live.is_some());
        let mut marks: Vec<(u32, Ref)> = running.map(|(frame, _)| (frame.trail, frame.top)).collect();
        marks.extend(self.choices.iter().map(|choice| (choice.trail, choice.top)));
        marks.sort_unstable();
        let (mut marks, mut top) = (marks.into_iter().peekable(), self.floor);
        // For each height, how many changes below it stay.
        let mut heights = vec![0u32];
        self.trail.retain(|undo| {
            let height = heights.len() - 1;
            while let Some(mark) = marks.next_if(|mark| mark.0 as usize <= height) {
                top = top.max(mark.1);
            }
            heights.push(heights[height] + u32::from(undo.node < top));
            undo.node < top
        });
        let frames = self.frames.iter_mut().map(|frame| &mut frame.trail);
        for height in frames.chain(self.choices.iter_mut().map(|choice| &mut choice.trail)) {
            *height = heights[(*height as usize).min(heights.len() - 1)];
        }
    }

    /// Unlinks the goals that have run, unless backtracking can make them wait again.
    fn tidy_pending(&mut self) {
        let changed: FxHashSet<Ref> = self.trail.iter().map(|undo| undo.node).collect();
        let next = |&link: &Ref| (link != Heap::NIL).then(|| self.heap.field(link, 1));
        let links: Vec<Ref> = std::iter::successors(Some(self.branch.pending), next).collect();
        self.branch.pending = Heap::NIL;
        for &link in links.iter().rev().skip(1) {
            *self.heap.field_mut(link, 1) = self.branch.pending;
            let goal = self.heap.field(link, 0);
            if self.is_waiting(goal) || changed.contains(&goal) {
                self.branch.pending = link;
            }
        }
    }

    /// For each frame that can still run, how many of its registers may be read.
    fn live_registers(&self) -> Vec<Option<u32>> {
        let mut live: Vec<Option<u32>> = vec![None; self.frames.len()];
        let arity = |frame: u32| self.frames[frame as usize].arity;
        let choices = self.choices.iter().map(|choice| match choice.alternative {
            Alternative::Clauses(_) => (choice.frame, arity(choice.frame)),
            Alternative::Values { pc, .. } => (choice.frame, self.code.live[pc as usize]),
        });
        for (mut frame, mut count) in choices.chain([(self.frame, arity(self.frame))]) {
            loop {
                let seen = live[frame as usize].is_some();
                live[frame as usize] = live[frame as usize].max(Some(count));
                if seen || frame == 0 {
                    break;
                }
                let callee = &self.frames[frame as usize];
                (frame, count) = (callee.parent, self.code.live[callee.resume as usize]);
            }
        }
        live
    }

    fn each_root(&mut self, live: &[Option<u32>], visit: &mut dyn FnMut(&mut Ref)) {
        for (frame, count) in self.frames.iter().zip(live) {
            self.regs[frame.base as usize..][..count.unwrap_or(0) as usize].iter_mut().for_each(&mut *visit);
        }
        self.constants.iter_mut().chain(&mut self.roots).chain(&mut self.woken).for_each(&mut *visit);
        self.pinned.iter_mut().for_each(&mut *visit);
        for undo in &mut self.trail {
            visit(&mut undo.node);
            visit(&mut undo.old);
        }
        for choice in &mut self.choices {
            if let Alternative::Values { unknown, tuple, .. } = &mut choice.alternative {
                visit(unknown);
                visit(tuple);
            }
        }
        for branch in self.choices.iter_mut().map(|choice| &mut choice.branch).chain([&mut self.branch]) {
            visit(&mut branch.pending);
            visit(&mut branch.log);
        }
    }
}
