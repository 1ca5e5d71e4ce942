//! The interpreter: frames, choices and the loop over instructions. Nothing here recurses.

mod arithmetic;
mod calls;
mod collections;
pub mod decision;
mod goals;
pub mod lab;
pub mod lazy;
pub mod literals;
mod memory;
mod names;
mod ops;
mod order;
mod rewrite;
mod settle;
mod unify;

use model::{Budget, Symbol, Term};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::{
    Doubt, Program,
    code::{Code, Instr, Operand, ProcId, Span},
    heap::{Head, Heap, NONE, Ref},
    signature::{Signature, SortId},
};

pub type Refs = SmallVec<[Ref; 8]>;

/// Why an operation gave no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Miss {
    Fail,
    /// It can go on once one of these unknowns is bound. The second may be [`NONE`].
    Wait(Ref, Ref),
    TooLarge,
}

impl Miss {
    fn on(unknown: Ref) -> Miss {
        Miss::Wait(unknown, NONE)
    }
}

pub type Tried<T> = Result<T, Miss>;

fn require(holds: bool) -> Tried<()> {
    if holds { Ok(()) } else { Err(Miss::Fail) }
}

/// Copies to the front of `into`. A loop or a call would cost more than the usual word or two.
#[inline(always)]
fn copy_few(values: &[Ref], into: &mut [Ref]) {
    match values.len() {
        0 => {}
        1 => into[0] = values[0],
        2 => into[..2].copy_from_slice(values),
        3 => into[..3].copy_from_slice(values),
        len => into[..len].copy_from_slice(values),
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// [`Machine::results`] holds a solution.
    Solved,
    /// There are no more solutions, unless [`Machine::doubt`] says otherwise.
    Exhausted,
    /// The slice of work is done, or the log has reached the entry that was asked for.
    Paused,
    Stopped(Doubt),
}

#[derive(Clone, Copy, Default, Hash)]
struct Frame {
    parent: u32,
    /// Where the parent goes on.
    resume: u32,
    base: u32,
    end: u32,
    proc: ProcId,
    arity: u32,
    /// The heights of the choices, the heap and the trail, and the count of doubts, at the call.
    choices: u32,
    top: Ref,
    trail: u32,
    doubts: u32,
}

#[derive(Clone, Copy, Hash)]
enum Alternative {
    /// The clauses from this place in [`Code::candidates`].
    Clauses(u32),
    /// The values of the tuple from `next` on, for the unknown. The frame then goes on at `pc`.
    Values { unknown: Ref, tuple: Ref, next: u32, pc: u32 },
}

#[derive(Clone, Copy, Hash)]
struct Choice {
    alternative: Alternative,
    frame: u32,
    /// The highest frame that this choice or an older one needs.
    protects: u32,
    top: Ref,
    trail: u32,
    doubts: u32,
    branch: Branch,
}

/// What belongs to one branch of the search, and is put back on backtracking.
#[derive(Clone, Copy, Hash)]
struct Branch {
    /// Every goal that was put off, newest first.
    pending: Ref,
    log: Ref,
    progress: u32,
    cost: u32,
    /// The least limit on cost under which a generator gets here.
    peak: u32,
}

impl Branch {
    const START: Branch = Branch { pending: Heap::NIL, log: Heap::NIL, progress: 0, cost: 0, peak: 0 };
}

/// A field of an unknown or a goal, and what it held.
#[derive(Clone, Copy, Hash)]
struct Undo {
    node: Ref,
    field: u32,
    old: Ref,
}

/// Which premise got furthest, by the order in which premises were started.
#[derive(Clone, Copy, Default)]
pub struct Furthest {
    started: u64,
    progress: u32,
    pub best: Option<u64>,
    pub pause_at: Option<u64>,
}

/// One job's heap and stacks, and the code that it has needed so far.
pub struct Machine<'p> {
    pub program: &'p Program,
    pub signature: &'p Signature,
    pub code: Code,
    pub heap: Heap,
    pub constants: Vec<Ref>,
    /// Terms that the caller wants to keep across runs. The collector updates them.
    pub roots: Vec<Ref>,
    /// Roots too: the stored terms that a search of states has brought here.
    pub pinned: Vec<Ref>,
    pub results: Vec<Ref>,
    pub givens: FxHashMap<SortId, Operand>,
    /// The constructors that the grammar does not declare.
    pub undeclared: Vec<Symbol>,
    pub undeclared_ids: FxHashMap<(Symbol, usize), usize>,
    pub names: names::Names,
    /// The most that a branch may cost.
    pub cost_limit: u32,
    /// Whether every derivation is wanted, and judgments are called with any of their places known.
    pub enumerates: bool,
    pub share: lazy::Share,
    pub furthest: Furthest,
    /// Whether to keep, in `undefined`, the last call or operation that had no value.
    pub explains: bool,
    pub undefined: Option<Term>,
    /// Backtracking frees nothing below this: constants are made while a search runs.
    floor: Ref,
    regs: Vec<Ref>,
    /// Room for the operands of one instruction.
    args: Vec<Ref>,
    frames: Vec<Frame>,
    choices: Vec<Choice>,
    trail: Vec<Undo>,
    woken: Vec<Ref>,
    branch: Branch,
    frame: u32,
    base: usize,
    pc: u32,
    /// How many branches were given up and not refuted, and why the last was. No reason: for its cost.
    doubts: u32,
    reason: Option<Doubt>,
    cut_short: bool,
    /// Nodes visited by operations, and not yet charged to the budget.
    work: u64,
    /// Each clause that is entered pays for one return.
    returns_paid: u64,
    collect_at: Ref,
    /// While nothing but the machine chooses its way: a hash of it at each collection.
    visited: Option<FxHashSet<u64>>,
    scratch: rewrite::Scratch,
    pub steering: lab::Steering,
}

impl<'p> Machine<'p> {
    pub fn new(program: &'p Program) -> Machine<'p> {
        Machine {
            program,
            signature: &program.signature,
            code: Code::default(),
            heap: Heap::new(),
            constants: Vec::new(),
            roots: Vec::new(),
            pinned: Vec::new(),
            results: Vec::new(),
            args: Vec::new(),
            givens: FxHashMap::default(),
            undeclared: Vec::new(),
            undeclared_ids: FxHashMap::default(),
            names: names::Names::default(),
            cost_limit: u32::MAX,
            enumerates: false,
            share: lazy::Share::default(),
            furthest: Furthest::default(),
            explains: false,
            undefined: None,
            floor: Heap::FIXED,
            regs: Vec::new(),
            frames: Vec::new(),
            choices: Vec::new(),
            trail: Vec::new(),
            woken: Vec::new(),
            branch: Branch::START,
            frame: 0,
            base: 0,
            pc: 0,
            doubts: 0,
            reason: None,
            cut_short: false,
            work: 0,
            returns_paid: 0,
            collect_at: memory::FIRST_COLLECTION,
            visited: None,
            scratch: rewrite::Scratch::default(),
            steering: lab::Steering::default(),
        }
    }

    pub fn constant(&mut self, node: Ref) -> Operand {
        self.floor = self.floor.max(self.heap.top());
        self.constants.push(node);
        Operand::constant(self.constants.len() - 1)
    }

    /// Adds a root that outlasts backtracking too.
    pub fn keep(&mut self, node: Ref) {
        self.floor = self.floor.max(self.heap.top());
        self.roots.push(node);
    }

    /// Asks a new question. What the last one bound stays bound.
    pub fn begin(&mut self, proc: ProcId, args: &[Ref]) {
        self.pc = self.code.driver(proc, args.len() as u32);
        self.choices.clear();
        self.trail.clear();
        self.woken.clear();
        self.frames.clear();
        self.frames.push(Frame { arity: args.len() as u32, ..Frame::default() });
        self.regs.clear();
        self.regs.extend_from_slice(args);
        (self.frame, self.base, self.branch) = (0, 0, Branch::START);
        (self.doubts, self.reason, self.cut_short) = (0, None, false);
        self.furthest = Furthest::default();
    }

    /// Why an exhausted search refutes nothing.
    pub fn doubt(&self) -> Option<Doubt> {
        (self.doubts > 0).then(|| self.reason.clone().unwrap_or(Doubt::Guess(None)))
    }

    /// Whether a branch was given up for its cost.
    pub fn was_cut_short(&self) -> bool {
        self.cut_short
    }

    /// The newest entry of the log.
    pub fn log(&self) -> Ref {
        self.branch.log
    }

    fn give_up(&mut self, reason: Doubt) -> Miss {
        self.doubts += 1;
        self.reason = Some(reason);
        Miss::Fail
    }

    #[inline(always)]
    fn get(&self, operand: Operand) -> Ref {
        let node = match operand.is_constant() {
            true => self.constants[operand.index()],
            false => self.regs[self.base + operand.index()],
        };
        self.heap.follow(node)
    }

    #[inline]
    fn operands(&self, span: Span) -> impl Iterator<Item = Ref> + '_ {
        self.code.operands[span.start as usize..][..span.len as usize]
            .iter()
            .map(|&operand| self.get(operand))
    }

    /// Passes on the values of the operands. `then` is compiled anew for each small count, with its loops unrolled.
    #[inline(always)]
    fn with_operands<T>(
        &mut self,
        span: Span,
        room: &mut Vec<Ref>,
        then: impl FnOnce(&mut Self, &[Ref]) -> T,
    ) -> T {
        match self.code.operands[span.start as usize..][..span.len as usize] {
            [] => then(self, &[]),
            [a] => then(self, &[self.get(a)]),
            [a, b] => then(self, &[self.get(a), self.get(b)]),
            [a, b, c] => then(self, &[self.get(a), self.get(b), self.get(c)]),
            [a, b, c, d] => then(self, &[self.get(a), self.get(b), self.get(c), self.get(d)]),
            _ => {
                self.gather(span, room);
                then(self, room)
            }
        }
    }

    #[inline(always)]
    fn gather(&self, span: Span, into: &mut Vec<Ref>) {
        into.clear();
        for node in self.operands(span) {
            into.push(node);
        }
    }

    #[inline]
    fn set(&mut self, reg: u32, node: Ref) {
        self.regs[self.base + reg as usize] = node;
    }

    /// Runs until there is an outcome, or until `slice` clauses have been tried.
    pub fn resume(&mut self, budget: &mut Budget, slice: u64) -> Outcome {
        let mut args = std::mem::take(&mut self.args);
        let outcome = self.interpret(&mut args, budget, slice);
        self.args = args;
        outcome
    }

    fn interpret(&mut self, args: &mut Vec<Ref>, budget: &mut Budget, mut slice: u64) -> Outcome {
        loop {
            let pc = self.pc as usize;
            if !self.woken.is_empty() && self.code.instrs[pc].wakes() {
                self.wake();
                continue;
            }
            self.pc += 1;
            // Matched in place: a copy of the whole instruction stalls the reads of its fields.
            let tried = match self.code.instrs[pc] {
                Instr::Enter(size) => {
                    if slice == 0 {
                        self.pc -= 1;
                        return Outcome::Paused;
                    }
                    slice -= 1;
                    if let Err(doubt) = self.enter(size, budget) {
                        return Outcome::Stopped(doubt);
                    }
                    continue;
                }
                Instr::Match { src, head, len, dst } => self.take_apart(self.get(src), head, len, dst),
                Instr::Unify(left, right) => self.unify_followed(self.get(left), self.get(right)),
                Instr::Fresh { sort, dst } => {
                    let unknown = self.heap.unknown(sort);
                    self.set(dst, unknown);
                    continue;
                }
                Instr::Build { head, args: span, dst } => {
                    let node = self.with_operands(
                        span,
                        args,
                        #[inline(always)]
                        |it, args| it.build_followed(head, args),
                    );
                    self.set(dst, node);
                    continue;
                }
                Instr::Open { src, sort, opening, dst } => {
                    self.open(self.get(src), sort, opening).map(|(binder, body)| {
                        self.set(dst, binder);
                        self.set(dst + 1, body);
                    })
                }
                Instr::Check { src, sort } => self.check(self.get(src), sort),
                Instr::Op { op, args: span, dst } => {
                    let value = self.with_operands(
                        span,
                        args,
                        #[inline(always)]
                        |it, args| it.operate_or_wait(op, args),
                    );
                    value.map(|value| self.set(dst, value))
                }
                Instr::Call { proc, args: span, tail, smaller } => {
                    let called = self.with_operands(
                        span,
                        args,
                        #[inline(always)]
                        |it, args| it.call(proc, args, tail, smaller),
                    );
                    // Entering the clause here saves a turn of the loop.
                    if called.is_ok()
                        && slice > 0
                        && let Instr::Enter(size) = self.code.instrs[self.pc as usize]
                    {
                        (self.pc, slice) = (self.pc + 1, slice - 1);
                        match self.enter(size, budget) {
                            Ok(()) => continue,
                            Err(doubt) => return Outcome::Stopped(doubt),
                        }
                    }
                    called
                }
                Instr::Apply { closure, argument, tail } => {
                    self.apply(self.get(closure), self.get(argument), tail)
                }
                Instr::Return(span) => {
                    self.with_operands(
                        span,
                        args,
                        #[inline(always)]
                        |it, values| it.give(values),
                    );
                    continue;
                }
                Instr::Receive { dst, count } => {
                    for index in 0..count {
                        self.set(dst + index, self.results[index as usize]);
                    }
                    continue;
                }
                Instr::Commit => self.commit(),
                Instr::Once => {
                    self.once();
                    continue;
                }
                Instr::Settle => self.settle(NONE).map(drop),
                Instr::Measure => self.measure(),
                Instr::Note { args: span, dst, premise } => {
                    self.gather(span, args);
                    if self.note(args, dst, premise) {
                        return Outcome::Paused;
                    }
                    continue;
                }
                Instr::Lazy(lazy) => match self.lazily(lazy) {
                    Ok(false) => return Outcome::Paused,
                    tried => tried.map(drop),
                },
                Instr::Fail => Err(Miss::Fail),
                Instr::Halt(span) => {
                    self.gather(span, args);
                    std::mem::swap(&mut self.results, args);
                    return Outcome::Solved;
                }
            };
            match tried {
                Ok(()) => {}
                Err(Miss::TooLarge) => return Outcome::Stopped(Doubt::OutOfMemory),
                Err(miss) => {
                    if let Miss::Wait(..) = miss {
                        self.give_up(Doubt::Guess(None));
                    }
                    if !self.backtrack() {
                        return Outcome::Exhausted;
                    }
                    if let Some(outcome) = self.pay_arrears(budget, &mut slice) {
                        return outcome;
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn take_apart(&mut self, mut node: Ref, head: Head, len: u32, dst: u32) -> Tried<()> {
        if self.heap.head(node) != head {
            require(self.heap.is_unknown(node))?;
            let shape = self.skeleton(self.heap.head(node).id(), head, len);
            self.bind(node, shape)?;
            node = shape;
        }
        let children = self.heap.payload(node);
        require(children.len() == len as usize)?;
        copy_few(children, &mut self.regs[self.base + dst as usize..]);
        Ok(())
    }

    /// Logs `[site, parent, previous, values…]`. Returns whether this is the entry to pause at.
    fn note(&mut self, values: &mut Vec<Ref>, dst: u32, premise: bool) -> bool {
        values.insert(2, self.branch.log);
        self.branch.log = self.heap.raw(Head::NOTE, 0, values);
        self.set(dst, self.branch.log);
        if !premise {
            return false;
        }
        self.branch.progress += 1;
        self.furthest.started += 1;
        if self.branch.progress > self.furthest.progress {
            self.furthest.progress = self.branch.progress;
            self.furthest.best = Some(self.furthest.started);
        }
        self.furthest.pause_at == Some(self.furthest.started)
    }
}

impl Instr {
    /// Whether woken goals run before it. No choice is made while one is still to run.
    #[inline]
    fn wakes(self) -> bool {
        use Instr::*;
        matches!(
            self,
            Check { .. }
                | Op { .. }
                | Call { .. }
                | Apply { .. }
                | Return(_)
                | Commit
                | Once
                | Settle
                | Measure
                | Note { .. }
                | Lazy(_)
        )
    }
}
