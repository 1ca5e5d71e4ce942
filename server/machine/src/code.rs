//! What clauses compile to.
//!
//! A clause is straight-line code over registers that are written once, in order. So the registers
//! that are live at an instruction are those below a number, which [`Code::live`] holds.

use model::{Prim, Relation};
use rustc_hash::FxHashMap;

use crate::{
    clause::{Definition, Key, Site},
    engine::decision::{Comparison, Decision, Switch},
    heap::Head,
    signature::SortId,
};

pub type ProcId = u32;
pub type Reg = u32;

/// A register, or a constant of the machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operand(u32);

impl Operand {
    const CONSTANT: u32 = 1 << 31;

    pub fn reg(reg: Reg) -> Operand {
        Operand(reg)
    }

    pub fn constant(index: usize) -> Operand {
        Operand(index as u32 | Operand::CONSTANT)
    }

    #[inline]
    pub fn is_constant(self) -> bool {
        self.0 & Operand::CONSTANT != 0
    }

    #[inline]
    pub fn index(self) -> usize {
        (self.0 & !Operand::CONSTANT) as usize
    }
}

/// A run of [`Code::operands`].
#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub start: u32,
    pub len: u32,
}

/// A built-in operation. One that meets an unknown waits for it, and gives an unknown meanwhile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Prim(Prim),
    /// Fails unless the relation holds.
    Relation(Relation),
    /// `[body, new, old]`
    Subst,
    /// `[a, b, term]`: the term with the two names exchanged.
    Swap,
    /// `[context, term]`
    Plug,
    /// Makes a map, set or bag of the elements of a list.
    Collect(Head),
    /// The elements of a collection or sequence, or the keys of a map or environment, as a tuple.
    Spread,
    /// What `∈` ranges over, as a list.
    Members,
    /// The elements or entries of a collection, as a list.
    Listed,
    /// `[collection, list]`: a collection of that kind with these of its elements, in their order.
    Part,
    /// `[tuple or collection, index]`
    Nth,
    Without,
    /// `[family, index]`: the member, which is an unknown of this sort until something binds it.
    Slot(SortId),
    /// `[i, n]`: a range may end before `i`. An unknown `n` becomes `i - 1`.
    Ends,
    /// `[i, n]`: a range may go on to `i`.
    Continues,
    /// Fails if the two arguments are one node.
    Other,
    /// Fails unless the two terms are equal as they stand.
    Identical,
    /// `[term, list]`: fails if the term is identical to an element, or is an unknown.
    Unseen,
    /// Fails if the first term has the head of one of the others.
    Unlike,
    /// Fails unless it has.
    Alike,
    /// Fails if two elements of the list, or this place of two of its tuples, are equal.
    Distinct(Option<u32>),
    /// Makes an unknown a fresh name.
    Invent(SortId),
    /// The term with the values of its unknowns in their places.
    Resolve,
    /// Remembers with this flag what a test of membership found.
    Mark(u32),
    /// Fails unless the head of the term shows that it is in the sort.
    Fits(SortId),
    Given(SortId),
    /// Builds a node, whatever equations its head has.
    Construct(Head),
    /// `[term, first, second]`: fails if a node of the term that is newer than the others has equations.
    Settled,
    /// The subterms of a node, as a list.
    Children,
    /// `[node, list]`: a node of that head with these subterms.
    Rebuilt,
    /// `[closure]`: fails, and records the call as the one that had no value.
    Undefined,
    /// Keeps what a step prints in place of the log, where a run finds it if the step never ends.
    Printed,
    /// Only a machine that generates cases has these.
    Hook(crate::lab::Hook),
    /// Fails, and leaves the search in doubt.
    Broken,
}

impl Op {
    /// For an operation that can also run from its result to an argument: how many it takes.
    pub fn invertible(self) -> Option<usize> {
        match self {
            Op::Prim(Prim::Add | Prim::Sub) => Some(2),
            Op::Swap => Some(3),
            _ => None,
        }
    }
}

/// How [`Instr::Open`] chooses the names that it gives a binder.
#[derive(Clone, Copy, Debug)]
pub enum Opening {
    /// Those that it has.
    Raw,
    /// Those that it has, unless these terms may mention them. The first `inputs` never may.
    Avoiding {
        terms: Span,
        inputs: u8,
    },
    Fresh,
    /// Those of this binder.
    As(Operand),
}

// With a size that is a power of two, finding the next takes one shift.
#[derive(Clone, Copy, Debug)]
#[repr(align(32))]
pub enum Instr {
    /// Starts a clause that has this many registers.
    Enter(u32),
    /// Puts the arguments of the term in the registers from `dst`. An unknown takes that shape.
    Match {
        src: Operand,
        head: Head,
        len: u32,
        dst: Reg,
    },
    Unify(Operand, Operand),
    Fresh {
        sort: SortId,
        dst: Reg,
    },
    Build {
        head: Head,
        args: Span,
        dst: Reg,
    },
    /// Puts a binder in `dst`, and its body in the next register.
    Open {
        src: Operand,
        sort: SortId,
        opening: Opening,
        dst: Reg,
    },
    Check {
        src: Operand,
        sort: SortId,
    },
    Op {
        op: Op,
        args: Span,
        dst: Reg,
    },
    /// `smaller` is the argument that is a part of the caller's own, if one is.
    Call {
        proc: ProcId,
        args: Span,
        tail: bool,
        smaller: Option<u8>,
    },
    Apply {
        closure: Operand,
        argument: Operand,
        tail: bool,
    },
    Return(Span),
    Receive {
        dst: Reg,
        count: u32,
    },
    /// Drops the other clauses. If choosing this one took a guess about an argument, the call waits.
    Commit,
    /// Drops the other solutions if they could add nothing to this one.
    Once,
    /// Gives values to the unknowns that goals still wait for.
    Settle,
    /// Gives lengths to the ranges that this call has left open.
    Measure,
    /// Adds `[site, parent, values…]` to the log.
    Note {
        args: Span,
        dst: Reg,
        premise: bool,
    },
    Lazy(crate::engine::lazy::Lazy),
    Fail,
    Halt(Span),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Callee {
    Proc(ProcId),
    Op(Op),
}

/// The code that runs a goal when it wakes.
#[derive(Clone, Copy)]
pub struct Stub {
    pub callee: Callee,
    pub start: u32,
}

pub struct Proc {
    pub key: Option<Key>,
    pub definition: Definition,
    /// The argument whose head selects the clauses.
    pub principal: Option<usize>,
    /// Where each clause starts, once it is compiled.
    pub starts: Vec<Option<u32>>,
    /// Where the candidates for a head start in [`Code::candidates`].
    pub index: FxHashMap<Head, u32>,
    /// Whether a decision tree may select them instead, and the tree once it has a root.
    pub decides: bool,
    pub tree: Option<Decision>,
    /// The code that calls it as a question.
    pub driver: Option<u32>,
}

/// Ends a run of [`Code::candidates`].
pub const NO_MORE: u32 = u32::MAX;

#[derive(Default)]
pub struct Code {
    pub instrs: Vec<Instr>,
    pub live: Vec<u32>,
    pub operands: Vec<Operand>,
    pub candidates: Vec<u32>,
    pub switches: Vec<Switch>,
    pub comparisons: Vec<Comparison>,
    pub chains: Vec<crate::engine::lazy::Chain>,
    pub procs: Vec<Proc>,
    pub by_key: FxHashMap<Key, ProcId>,
    pub stubs: Vec<Stub>,
    pub stub_ids: FxHashMap<(Callee, usize), u32>,
    pub sites: Vec<Site>,
}

impl Code {
    pub fn span(&mut self, operands: impl IntoIterator<Item = Operand>) -> Span {
        let start = self.operands.len() as u32;
        self.operands.extend(operands);
        Span { start, len: self.operands.len() as u32 - start }
    }

    pub fn registers(&mut self, regs: std::ops::Range<Reg>) -> Span {
        self.span(regs.map(Operand::reg))
    }

    /// Appends a clause: each instruction with the number of registers written before it.
    pub fn append(&mut self, size: u32, body: impl IntoIterator<Item = (Instr, u32)>) -> u32 {
        let start = self.instrs.len() as u32;
        for (instr, live) in [(Instr::Enter(size), 0)].into_iter().chain(body) {
            self.instrs.push(instr);
            self.live.push(live);
        }
        start
    }

    /// The stub for goals that hold `len` terms: the callee's arguments, and then its results.
    pub fn stub(&mut self, callee: Callee, len: usize) -> u32 {
        if let Some(&id) = self.stub_ids.get(&(callee, len)) {
            return id;
        }
        let held = len as u32;
        let mut body = Vec::new();
        let count = match callee {
            Callee::Op(op) => {
                let args = self.registers(0..held - u32::from(op.invertible().is_none()));
                body.push((Instr::Op { op, args, dst: held }, held));
                1
            }
            Callee::Proc(proc) => {
                let count = self.procs[proc as usize].definition.results as u32;
                let args = self.registers(0..held - count);
                body.push((Instr::Call { proc, args, tail: false, smaller: Some(0) }, held));
                body.push((Instr::Receive { dst: held, count }, held));
                count
            }
        };
        let size = held + count;
        let results = (held..size).map(|reg| Instr::Unify(Operand::reg(reg - count), Operand::reg(reg)));
        body.extend(results.chain([Instr::Return(self.span([]))]).map(|instr| (instr, size)));
        let start = self.append(size, body);
        self.stubs.push(Stub { callee, start });
        self.stub_ids.insert((callee, len), self.stubs.len() as u32 - 1);
        self.stubs.len() as u32 - 1
    }

    pub fn driver(&mut self, proc: ProcId, arity: u32) -> u32 {
        if let Some(start) = self.procs[proc as usize].driver {
            return start;
        }
        let count = self.procs[proc as usize].definition.results as u32;
        let size = arity + count;
        let body = [
            (Instr::Call { proc, args: self.registers(0..arity), tail: false, smaller: None }, arity),
            (Instr::Receive { dst: arity, count }, arity),
            (Instr::Settle, size),
            (Instr::Halt(self.registers(arity..size)), size),
        ];
        let start = self.append(size, body);
        self.procs[proc as usize].driver = Some(start);
        start
    }
}
