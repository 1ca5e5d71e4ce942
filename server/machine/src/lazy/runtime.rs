//! Lazy code as it is put together, and the procedures that all of it shares.

use model::{Origin, Symbol, Term};
use rustc_hash::FxHashMap;

use super::Stuck;
use crate::{
    clause::Definition,
    code::{Instr, NO_MORE, Operand, ProcId, Reg},
    engine::{
        Machine,
        lazy::{Chain, Lazy},
    },
    heap::{Head, Heap, Kind},
};

/// What a pause asks of the driver.
#[derive(Clone, Copy, Debug)]
pub enum Request {
    /// Gives the input with this index.
    Input(usize),
    /// The assumptions hold, so from here on a run that is stuck has a row.
    Begin,
    /// `[function, argument]`
    Apply {
        tail: bool,
    },
    /// `[unknown function]`: gives the calls made to it so far.
    Calls,
    /// `[unknown function, argument]`: gives the result of a call that is new.
    NewCall,
    /// `[left, right, more pairs]`: gives a boolean, or the next such triple.
    Compare,
    /// `[term, more terms]`: gives the list of those that are still to be forced.
    Descend,
    /// Goes on when no goal waits but facts.
    Settle,
    /// A choice was just made.
    Chosen,
    Reached(Origin),
    Stuck(Stuck),
    /// `[result]`
    Done,
}

pub struct Runtime {
    pub requests: Vec<Request>,
    /// The lazy procedure of each function.
    pub functions: FxHashMap<Symbol, ProcId>,
    /// What each thunk's procedure computes, and the variables that its arguments stand for.
    pub thunks: FxHashMap<ProcId, (Term, Vec<Symbol>)>,
    /// Whether some ordinary code calls a function or a judgment. The depth that such a call needs is
    /// forgotten if it fails, so the depth of a row does not tell whether an earlier pass gave it.
    pub hides_depth: bool,
    force: ProcId,
    /// `[term, more terms]`: forces every part that is not inside a closure.
    pub deep: ProcId,
    pub equal: ProcId,
    /// `[unknown function, argument]`
    pub consult: ProcId,
    /// The code that runs after each choice.
    pub chosen: u32,
}

/// The code of one procedure. It is a tree: after a jump, the registers of the code jumped over are free.
pub struct Block<'a, 'p> {
    pub machine: &'a mut Machine<'p>,
    pub runtime: &'a mut Runtime,
    body: Vec<(Instr, u32)>,
    next: Reg,
    size: Reg,
}

/// The jumps to a place that is not written yet.
#[derive(Default)]
pub struct Label(Vec<usize>);

pub fn declare(machine: &mut Machine) -> ProcId {
    machine.add_proc(None, Definition::new(Vec::new(), 1))
}

impl<'a, 'p> Block<'a, 'p> {
    pub fn new(machine: &'a mut Machine<'p>, runtime: &'a mut Runtime, arity: usize) -> Self {
        Block { machine, runtime, body: Vec::new(), next: arity as Reg, size: arity as Reg }
    }

    /// Returns where the code starts.
    pub fn finish(mut self, proc: ProcId) -> u32 {
        (0..self.body.len()).for_each(|at| self.index_chain(at));
        let code = &mut self.machine.code;
        let start = code.append(self.size, self.body);
        code.procs[proc as usize].index.insert(Head::new(Kind::Unknown, 0), code.candidates.len() as u32);
        code.candidates.extend([start, NO_MORE]);
        start
    }

    /// If many tests of one term start here, lets each skip straight to the next that a head passes.
    fn index_chain(&mut self, first: usize) {
        const LONG: usize = 8;
        let (Instr::Lazy(Lazy::Unless { src: subject, chain: None, .. }), live) = self.body[first] else {
            return;
        };
        let (mut links, mut at, mut end) = (Vec::new(), first, first);
        while let Some(&(Instr::Lazy(instr), written)) = self.body.get(at) {
            match instr {
                Lazy::Unless { src, head, skip, .. } if src == subject && written == live => {
                    links.push((head, at));
                    end = at + 1 + skip as usize;
                    at = end;
                }
                // Between two tests the term has been forced, and no register has been written.
                Lazy::Force { src, .. } if src == subject => at += 1,
                Lazy::Renew(_) => at += 1,
                _ => break,
            }
        }
        if links.len() < LONG {
            return;
        }
        let code = &mut self.machine.code;
        let address = |at: usize| (code.instrs.len() + 1 + at) as u32;
        let mut tests: FxHashMap<Head, Vec<u32>> = FxHashMap::default();
        for (head, at) in links {
            tests.entry(head).or_default().push(address(at));
            if let Instr::Lazy(Lazy::Unless { chain, .. }) = &mut self.body[at].0 {
                *chain = Some(code.chains.len() as u32);
            }
        }
        code.chains.push(Chain { tests, end: address(end) });
    }

    pub fn push(&mut self, instr: Instr) {
        self.body.push((instr, self.next));
    }

    pub fn define(&mut self, count: usize, instr: impl FnOnce(Reg) -> Instr) -> Vec<Operand> {
        let first = self.next;
        self.push(instr(first));
        self.next += count as Reg;
        self.size = self.size.max(self.next);
        (first..self.next).map(Operand::reg).collect()
    }

    pub fn receive(&mut self, count: usize) -> Vec<Operand> {
        self.define(count, |dst| Instr::Receive { dst, count: count as u32 })
    }

    pub fn call(&mut self, proc: ProcId, args: &[Operand], tail: bool) {
        let args = self.machine.code.span(args.iter().copied());
        self.push(Instr::Call { proc, args, tail, smaller: None });
    }

    pub fn ask(&mut self, request: Request, args: &[Operand]) {
        let args = self.machine.code.span(args.iter().copied());
        self.push(Instr::Lazy(Lazy::Ask { request: self.runtime.requests.len() as u32, args }));
        self.runtime.requests.push(request);
    }

    pub fn give(&mut self, values: &[Operand]) {
        let values = self.machine.code.span(values.iter().copied());
        self.push(Instr::Return(values));
    }

    pub fn node(&mut self, head: Head, args: &[Operand]) -> Operand {
        let args = self.machine.code.span(args.iter().copied());
        self.define(1, |dst| Instr::Build { head, args, dst })[0]
    }

    pub fn force(&mut self, src: Operand) -> Operand {
        if !src.is_constant() {
            self.push(Instr::Lazy(Lazy::Force { src, by: self.runtime.force }));
        }
        src
    }

    pub fn force_all(&mut self, src: Operand) {
        let nothing = self.machine.constant(Heap::NIL);
        self.call(self.runtime.deep, &[src, nothing], false);
    }

    pub fn equal(&mut self, left: Operand, right: Operand) -> Operand {
        let nothing = self.machine.constant(Heap::NIL);
        self.call(self.runtime.equal, &[left, right, nothing], false);
        self.receive(1)[0]
    }

    /// Goes on with the arguments of the term if it has the head, and else jumps.
    pub fn expect(&mut self, src: Operand, head: Head, len: usize, otherwise: &mut Label) -> Vec<Operand> {
        self.force(src);
        otherwise.0.push(self.body.len());
        self.push(Instr::Lazy(Lazy::Unless { src, head, skip: 0, chain: None }));
        match len {
            0 => Vec::new(),
            _ => self.define(len, |dst| Instr::Match { src, head, len: len as u32, dst }),
        }
    }

    /// The code before must not run on into this place.
    pub fn place(&mut self, label: Label) {
        let (here, written) = (self.body.len(), self.next);
        let is_shared = label.0.iter().any(|&at| self.body[at].1 < written);
        for at in label.0 {
            self.next = self.next.min(self.body[at].1);
            if let Instr::Lazy(Lazy::Unless { skip, .. }) = &mut self.body[at].0 {
                *skip = (here - at - 1) as u32;
            }
        }
        if is_shared {
            self.push(Instr::Lazy(Lazy::Renew(self.next)));
        }
    }
}

impl Runtime {
    pub fn new(machine: &mut Machine) -> Runtime {
        let [force, deep, equal, consult, recall, chosen] = [(); 6].map(|()| declare(machine));
        let (requests, functions, thunks) = Default::default();
        let mut runtime = Runtime {
            requests,
            functions,
            thunks,
            hides_depth: false,
            force,
            deep,
            equal,
            consult,
            chosen: 0,
        };
        let args = [0, 1, 2].map(Operand::reg);

        let mut code = Block::new(machine, &mut runtime, 1);
        code.push(Instr::Lazy(Lazy::Run(args[0])));
        let value = code.receive(1)[0];
        code.push(Instr::Lazy(Lazy::Update(args[0], value)));
        code.give(&[]);
        code.finish(force);

        for (proc, request, forced, head) in
            [(deep, Request::Descend, 1, Head::LINK), (equal, Request::Compare, 2, Head::TUPLE)]
        {
            let (mut code, mut done) = (Block::new(machine, &mut runtime, forced + 1), Label::default());
            code.push(Instr::Lazy(Lazy::Step));
            args[..forced].iter().for_each(|&arg| _ = code.force(arg));
            code.ask(request, &args[..=forced]);
            let outcome = code.receive(1)[0];
            let next = code.expect(outcome, head, forced + 1, &mut done);
            code.call(proc, &next, true);
            code.place(done);
            code.give(&[outcome]);
            code.finish(proc);
        }

        // Forcing the argument may call the same function, so its calls are read only afterwards.
        let (mut code, [function, argument, _]) = (Block::new(machine, &mut runtime, 2), args);
        code.force_all(argument);
        code.ask(Request::Calls, &[function]);
        let calls = code.receive(1)[0];
        code.call(recall, &[function, argument, calls], true);
        code.finish(consult);

        let (mut code, [function, argument, calls]) = (Block::new(machine, &mut runtime, 3), args);
        let (mut new, mut other) = (Label::default(), Label::default());
        let link = code.expect(calls, Head::LINK, 2, &mut new);
        let call = code.expect(link[0], Head::TUPLE, 2, &mut new);
        let same = code.equal(argument, call[0]);
        code.expect(same, Head::TRUE, 0, &mut other);
        code.give(&[call[1]]);
        code.place(other);
        code.call(recall, &[function, argument, link[1]], true);
        code.place(new);
        code.ask(Request::NewCall, &[function, argument]);
        code.finish(recall);

        let mut code = Block::new(machine, &mut runtime, 0);
        code.ask(Request::Chosen, &[]);
        code.give(&[]);
        runtime.chosen = code.finish(chosen);
        runtime
    }
}
