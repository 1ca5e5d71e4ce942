//! Thunks, and the points at which lazy code hands over to the strategy that drives it.
//!
//! A thunk is an unknown with two more fields: its procedure and that procedure's arguments. So once
//! it has a value, every operation sees through it, and backtracking takes the value away again.

use model::{Prim, Relation};
use rustc_hash::FxHashMap;

use super::{Alternative, Frame, Machine, Miss, Refs, Tried};
use crate::{
    Doubt,
    code::{Callee, Instr, Op, Operand, ProcId, Reg, Span},
    heap::{Head, Heap, Kind, NONE, Ref, flag},
    signature::{ANY, SPINE, SortId},
};

const THUNK_FIELDS: u32 = 4;
/// How many calls deepen a branch as much as one choice does.
const STEPS_PER_CHOICE: u32 = 64;

#[derive(Clone, Copy, Debug)]
pub enum Lazy {
    /// Counts a call towards the depth of the branch.
    Step,
    Delay {
        proc: Operand,
        args: Operand,
        dst: Reg,
    },
    /// If the term is a thunk, passes it to `by`, which runs and updates it.
    Force {
        src: Operand,
        by: ProcId,
    },
    Run(Operand),
    Update(Operand, Operand),
    /// Skips this many instructions unless the term has the head. It pauses at an unknown.
    Unless {
        src: Operand,
        head: Head,
        skip: u32,
        /// The [`Chain`] that it is a link of, if that is long.
        chain: Option<u32>,
    },
    /// After a jump, all but this many registers are written anew. If a choice still needs them, the
    /// code goes on in a copy of the frame.
    Renew(u32),
    /// Pauses. The strategy knows what the number asks for.
    Ask {
        request: u32,
        args: Span,
    },
}

/// Tests of one term, each of which skips to the next.
pub struct Chain {
    /// Where the tests for each head are, in order.
    pub tests: FxHashMap<Head, Vec<u32>>,
    /// Where the last one skips to.
    pub end: u32,
}

impl Chain {
    /// Where a term with this head gets to from `pc`.
    fn after(&self, pc: u32, head: Head) -> u32 {
        let tests = self.tests.get(&head).map_or(&[][..], Vec::as_slice);
        tests.get(tests.partition_point(|&test| test < pc)).copied().unwrap_or(self.end)
    }
}

/// Of the branches that get to a depth, a machine may take only every so many, and leave the rest to others.
#[derive(Clone, Copy, Default)]
pub struct Share {
    /// 0 if it takes all.
    pub depth: u32,
    pub every: u32,
    pub until_own: u32,
}

impl Share {
    pub(super) fn takes_next(&mut self) -> bool {
        let is_own = self.until_own == 0;
        self.until_own = if is_own { self.every } else { self.until_own } - 1;
        is_own
    }
}

/// Why lazy code has paused.
pub enum Pause {
    /// It must know whether the unknown has the head.
    Case(Ref, Head),
    Ask(u32, Refs),
}

impl Heap {
    pub fn is_thunk(&self, node: Ref) -> bool {
        self.is_unknown(node) && self.len(node) == THUNK_FIELDS
    }

    /// The procedure of a thunk, and the tuple of its arguments.
    pub fn suspended(&self, thunk: Ref) -> (ProcId, Ref) {
        (self.as_int(self.field(thunk, 2)).unwrap_or_default() as ProcId, self.field(thunk, 3))
    }
}

impl Machine<'_> {
    /// Returns whether the machine goes on.
    #[inline(never)]
    pub(super) fn lazily(&mut self, instr: Lazy) -> Tried<bool> {
        match instr {
            Lazy::Step => {
                self.branch.progress += 1;
                if self.branch.progress.is_multiple_of(STEPS_PER_CHOICE) {
                    self.deepen()?;
                }
            }
            Lazy::Delay { proc, args, dst } => {
                let fields = [NONE, NONE, self.get(proc), self.get(args)];
                let thunk = self.heap.raw(Head::new(Kind::Unknown, ANY), flag::OPEN, &fields);
                self.set(dst, thunk);
            }
            Lazy::Force { src, by } if self.heap.is_thunk(self.get(src)) => {
                self.call(by, &[self.get(src)], false, None)?
            }
            Lazy::Renew(live) if self.choices.last().is_some_and(|choice| choice.protects >= self.frame) => {
                let Frame { proc, base, end, .. } = self.frames[self.frame as usize];
                self.push_frame(proc, &Refs::from_slice(&self.regs[self.base..][..live as usize]), true);
                let end = self.base + (end - base) as usize;
                self.frames[self.frame as usize].end = end as u32;
                self.regs.resize(self.regs.len().max(end), NONE);
            }
            Lazy::Force { .. } | Lazy::Renew(_) => {}
            Lazy::Run(thunk) => {
                let (proc, args) = self.heap.suspended(self.get(thunk));
                self.call(proc, &Refs::from_slice(self.heap.payload(args)), false, None)?;
            }
            Lazy::Update(thunk, value) => self.change(self.get(thunk), 0, self.get(value)),
            Lazy::Unless { src, head, .. } if self.heap.head(self.get(src)) == head => {}
            Lazy::Unless { src, skip, chain, .. } if !self.heap.is_unknown(self.get(src)) => {
                self.pc = match chain {
                    Some(chain) => {
                        self.code.chains[chain as usize].after(self.pc, self.heap.head(self.get(src)))
                    }
                    None => self.pc + skip,
                }
            }
            Lazy::Unless { .. } | Lazy::Ask { .. } => {
                self.pc -= 1;
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// `None` at the end of a slice of work.
    pub fn pause(&self) -> Option<Pause> {
        match self.code.instrs[self.pc as usize] {
            Instr::Lazy(Lazy::Unless { src, head, .. }) => Some(Pause::Case(self.get(src), head)),
            Instr::Lazy(Lazy::Ask { request, args }) => {
                Some(Pause::Ask(request, self.operands(args).collect()))
            }
            _ => None,
        }
    }

    /// What the pause asks for, without its terms.
    #[inline]
    pub fn request(&self) -> Option<u32> {
        match self.code.instrs[self.pc as usize] {
            Instr::Lazy(Lazy::Ask { request, .. }) => Some(request),
            _ => None,
        }
    }

    /// Goes past the pause: for a case, to the code for other heads.
    pub fn pass(&mut self) {
        if let Instr::Lazy(Lazy::Unless { skip, .. }) = self.code.instrs[self.pc as usize] {
            self.pc += skip;
        }
        self.pc += 1;
    }

    /// Goes past the pause as if it had been a call that returned the value.
    pub fn answer(&mut self, value: Ref, tail: bool) {
        self.results.clear();
        self.results.push(value);
        if tail { self.leave() } else { self.pass() }
    }

    pub fn answer_by(&mut self, proc: ProcId, args: &[Ref], tail: bool) -> Tried<()> {
        self.pass();
        self.call(proc, args, tail, None)
    }

    /// Makes a choice among values for the unknown, and fails into it. With each, `then` runs, and
    /// the pause comes again. Without `values`, the machine's own guesses are tried.
    pub fn branch_on(&mut self, unknown: Ref, values: Option<&[Ref]>, then: u32) -> Tried<()> {
        self.deepen()?;
        let values = values.map_or_else(|| self.values(unknown), |values| Ok(values.to_vec()))?;
        let tuple = self.heap.raw(Head::TUPLE, 0, &values);
        self.push_frame(0, &[], false);
        self.push_choice(Alternative::Values { unknown, tuple, next: 0, pc: then });
        Err(Miss::Fail)
    }

    /// One value for each form of the sort, in which names, integers and strings stay unknown. `None`
    /// if the sort has no constructors to tell apart.
    pub fn forms(&mut self, sort: SortId) -> Option<Vec<Ref>> {
        let mut forms: Vec<_> = self.signature.sort(sort).forms.iter().enumerate().collect();
        let is_built = |head: Head| matches!(head.kind(), Kind::Node | Kind::Bind);
        if !forms.iter().any(|(_, form)| is_built(form.head))
            || forms.iter().any(|(_, form)| form.head.is_collection())
        {
            return None;
        }
        forms.sort_by_key(|(_, form)| form.slots.len());
        forms.retain(|(_, form)| form.head != Head::BIG);
        let mut values = Vec::new();
        for (index, form) in forms {
            let builtin = |name: &str| self.signature.named(Some(name.into()));
            values.push(match form.head.kind() {
                Kind::Atom => self.heap.unknown(form.head.id()),
                Kind::Int => self.heap.unknown(builtin(model::Type::INT)),
                Kind::Str => self.heap.unknown(builtin(model::Type::STRING)),
                _ => {
                    let index = self.heap.int(index as i64);
                    self.heap.raw(Head::NOTE, 0, &[index])
                }
            });
        }
        Some(values)
    }

    /// Whether all that the term can be is of one of these kinds.
    fn is_only(&self, term: Ref, kinds: &[Kind]) -> bool {
        let head = self.heap.head(term);
        match head.kind() {
            Kind::Unknown => {
                self.signature.sort(head.id()).forms.iter().all(|it| kinds.contains(&it.head.kind()))
            }
            kind => kinds.contains(&kind),
        }
    }

    /// What a goal says, if it is one that a solver can judge: that the operation on all but the last
    /// of its terms gives the last.
    fn as_fact(&self, goal: Ref) -> Option<(Prim, Refs)> {
        const INTEGERS: &[Kind] = &[Kind::Int, Kind::Big];
        let held = self.held(goal);
        let prim = match self.callee(goal) {
            Callee::Op(Op::Prim(prim)) => prim,
            Callee::Op(Op::Relation(relation)) => Prim::Test(relation),
            _ => return None,
        };
        let kinds = match prim {
            Prim::Add | Prim::Sub | Prim::Mul | Prim::Div | Prim::Mod | Prim::Neg => INTEGERS,
            Prim::Test(_) if self.heap.is_unknown(held[2]) => return None,
            Prim::Test(Relation::Less | Relation::AtMost | Relation::Greater | Relation::AtLeast) => INTEGERS,
            Prim::Test(Relation::Equal | Relation::Unequal) => &[Kind::Int, Kind::Big, Kind::Str, Kind::Atom],
            _ => return None,
        };
        held[..held.len() - 1].iter().all(|&term| self.is_only(term, kinds)).then_some((prim, held))
    }

    fn waiting(&self) -> impl Iterator<Item = Ref> + '_ {
        self.heap.links(self.branch.pending, NONE).filter(|&goal| self.is_waiting(goal))
    }

    pub fn has_goals(&self) -> bool {
        self.branch.pending != Heap::NIL
    }

    /// Oldest first.
    pub fn facts(&mut self) -> Vec<(Prim, Refs)> {
        self.work += self.heap.links(self.branch.pending, NONE).count() as u64;
        let mut facts: Vec<_> = self.waiting().filter_map(|goal| self.as_fact(goal)).collect();
        facts.reverse();
        facts
    }

    /// `[body, new, old, result]` of each substitution that waits.
    pub fn waiting_substitutions(&self) -> Vec<Refs> {
        self.waiting()
            .filter(|&goal| self.callee(goal) == Callee::Op(Op::Subst))
            .map(|it| self.held(it))
            .collect()
    }

    /// Makes the two sides of a test one, if the test waits and was chosen to be true. Returns whether
    /// there was such a test.
    pub fn identify(&mut self) -> Tried<bool> {
        let is_equality =
            |goal: &Ref| self.callee(*goal) == Callee::Op(Op::Prim(Prim::Test(Relation::Equal)));
        let chosen =
            self.waiting().filter(is_equality).map(|it| self.held(it)).find(|held| held[2] == Heap::TRUE);
        chosen.map_or(Ok(false), |held| self.unify(held[0], held[1]).map(|()| true))
    }

    /// As `unsettled`, but facts may go on waiting.
    #[inline]
    pub fn obstacle(&self) -> Option<Ref> {
        let goals = self.waiting().filter(|&goal| !self.is_harmless(goal) && self.as_fact(goal).is_none());
        let is_spine = |unknown: Ref| self.heap.head(unknown).id() == SPINE;
        goals
            .map(|goal| self.blocker(goal))
            .reduce(|newer, older| if is_spine(newer) && !is_spine(older) { newer } else { older })
    }

    /// Whether what is bound now may be only a trial, as inside a negation.
    pub fn is_tentative(&self) -> bool {
        let is_exclusive = |frame: u32| {
            let proc = self.frames[frame as usize].proc;
            self.code.procs[proc as usize].definition.exclusive
        };
        let mut frames =
            std::iter::successors(Some(self.frame), |&it| (it != 0).then(|| self.frames[it as usize].parent));
        frames.any(is_exclusive)
    }

    pub fn apply_op(&mut self, op: Op, args: &[Ref]) -> Tried<Ref> {
        self.operate_or_wait(op, args)
    }

    pub fn overwrite(&mut self, node: Ref, field: u32, value: Ref) {
        self.change(node, field, value);
    }

    pub fn abandon(&mut self, reason: Doubt) -> Miss {
        self.give_up(reason)
    }

    pub fn retreat(&mut self) -> bool {
        self.backtrack()
    }

    /// Starts at this code, with no question asked and nothing kept of the last.
    pub fn begin_at(&mut self, proc: ProcId, start: u32) {
        self.code.procs[proc as usize].driver = Some(start);
        self.roots.clear();
        self.begin(proc, &[]);
    }

    pub fn current_proc(&self) -> ProcId {
        self.frames[self.frame as usize].proc
    }

    pub fn depth(&self) -> u32 {
        self.branch.cost
    }

    /// Lazy code keeps no log, so a strategy may hold one term of its own there for each branch.
    pub fn remember(&mut self, term: Ref) {
        self.branch.log = term;
    }
}
