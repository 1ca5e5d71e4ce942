//! Compiles one clause to instructions.

mod collections;
mod environments;
mod extents;
mod formulas;
mod helpers;
mod ranges;
mod schedule;
mod terms;

pub use extents::Extent;
use model::{Bounds, Formula, Symbol, Term, Var};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    clause::{Action, Binders, Clause, Site, Target, Use},
    code::{Instr, Op, Opening, Operand, ProcId, Reg},
    engine::Machine,
    heap::{Head, Ref},
    signature::{ANY, SortId},
    variables::{Occurrences, has_dots},
};

/// A match that is put off.
struct Later {
    value: Operand,
    pattern: Term,
    sort: SortId,
    passed: bool,
}

struct Emitter<'m, 'p> {
    machine: &'m mut Machine<'p>,
    clause: &'m Clause,
    own: ProcId,
    body: Vec<(Instr, u32)>,
    next: Reg,
    values: FxHashMap<Symbol, Operand>,
    /// The variables that an input or a premise has determined. Others may have an unknown as value.
    known: FxHashSet<Symbol>,
    /// The variables that stand for proper parts of the inputs.
    parts: FxHashSet<Symbol>,
    /// The variables that stand for the rest of a collection. Equations may apply to one that is returned.
    rests: FxHashSet<Symbol>,
    returning: bool,
    counts: FxHashMap<Symbol, usize>,
    /// Whether the pattern being matched is an output that was passed in.
    passed: bool,
    /// While the inputs are matched, their binders wait here: the rest may say what their names are.
    binders: Option<Vec<Later>>,
    /// The terms that a binder in the inputs avoids, and how many of the first are real inputs.
    avoided: Option<(Vec<Operand>, usize)>,
    /// Patterns that compute, until their variables are known.
    computed: Vec<Later>,
    ranges: Vec<(Symbol, Symbol, Bounds)>,
    spines: Vec<Symbol>,
    extents: Vec<Extent>,
    /// The entry of the log that notes go under.
    parent: Option<Operand>,
    position: usize,
}

/// Returns where the clause's code starts.
pub fn emit(machine: &mut Machine, own: ProcId, clause: &Clause) -> u32 {
    let definition = &machine.code.procs[own as usize].definition;
    let (records, sorts) = (definition.records, definition.sorts.clone());
    let arity = clause.inputs.len() as Reg;
    let mut emitter = Emitter {
        machine,
        clause,
        own,
        body: Vec::new(),
        next: arity + Reg::from(records),
        values: FxHashMap::default(),
        known: FxHashSet::default(),
        parts: FxHashSet::default(),
        rests: FxHashSet::default(),
        returning: false,
        counts: count_variables(clause),
        passed: false,
        binders: None,
        avoided: None,
        computed: Vec::new(),
        ranges: clause.ranges.clone(),
        spines: Vec::new(),
        extents: clause.extents.clone().unwrap_or_else(|| extents::extents(clause)),
        parent: records.then_some(Operand::reg(arity)),
        position: clause.position.unwrap_or(0),
    };
    emitter.inputs(&sorts);
    emitter.actions();
    emitter.outputs();
    let Emitter { machine, body, next, .. } = emitter;
    machine.code.append(next, body)
}

fn count_variables(clause: &Clause) -> FxHashMap<Symbol, usize> {
    let mut found = Occurrences::of_terms(clause.inputs.iter().chain(&clause.outputs));
    for action in &clause.actions {
        match action {
            Action::Premise(formula) => found.formula(formula),
            Action::Call(_, first, second) => first.iter().chain(second).for_each(|term| found.term(term)),
            Action::Op(_, args, result) => args.iter().chain([result]).for_each(|term| found.term(term)),
            Action::Match(first, second) => [first, second].into_iter().for_each(|term| found.term(term)),
            Action::Uncons(first, second, third) | Action::Cons(first, second, third) => {
                [first, second, third].into_iter().for_each(|term| found.term(term));
            }
            Action::Commit | Action::Once | Action::Measure | Action::Fail => {}
        }
    }
    let mut counts = FxHashMap::default();
    found.all.iter().for_each(|var| *counts.entry(var.name).or_default() += 1);
    counts
}

impl Emitter<'_, '_> {
    fn inputs(&mut self, sorts: &[SortId]) {
        let clause = self.clause;
        let use_of = |at: usize| clause.uses.get(at).copied().unwrap_or_default();
        let with = |wanted: Use| (0..clause.inputs.len()).filter(move |&at| use_of(at) == wanted);
        if clause.binders == Binders::AvoidingInputs {
            let terms = with(Use::Input).chain(with(Use::Output)).map(|at| Operand::reg(at as Reg));
            self.avoided = Some((terms.collect(), with(Use::Input).count()));
        }
        self.binders = Some(Vec::new());
        // What the other inputs fix cuts short the ways to divide a sequence.
        let mut inputs: Vec<usize> = with(Use::Input).collect();
        inputs.sort_by_key(|&at| has_dots(&clause.inputs[at]));
        for at in inputs.into_iter().chain(with(Use::Hidden)).chain(with(Use::Output)) {
            let pattern = &clause.inputs[at];
            self.passed = use_of(at) == Use::Output;
            self.pattern(Operand::reg(at as Reg), pattern, sorts.get(at).copied().unwrap_or(ANY));
            if !self.passed && pattern.as_var().is_none() {
                self.parts.extend(Occurrences::of_terms([pattern]).all.iter().map(|var| var.name));
            }
        }
        for later in self.binders.take().unwrap_or_default() {
            self.passed = later.passed;
            self.pattern(later.value, &later.pattern, later.sort);
        }
        (self.passed, self.avoided) = (false, None);
        if let Some(shown) = clause.shown.filter(|_| self.parent.is_some()) {
            let places: Vec<Operand> = (0..shown.places as Reg).map(Operand::reg).collect();
            self.parent = self.note(Site::Rule(clause.rule, shown), &places);
        }
    }

    fn actions(&mut self) {
        let both = |first: &Action, second: &Action| {
            matches!((first, second), (Action::Premise(_), Action::Premise(_)))
        };
        for run in self.clause.actions.chunk_by(both) {
            self.catch_up(matches!(run[0], Action::Call(..) | Action::Commit | Action::Once));
            match &run[0] {
                Action::Premise(_) => {
                    let premises: Vec<&Formula> = (run.iter())
                        .filter_map(
                            |action| if let Action::Premise(formula) = action { Some(formula) } else { None },
                        )
                        .collect();
                    self.premises(&premises);
                }
                Action::Call(target, inputs, outputs) => {
                    let proc = match *target {
                        Target::Key(key) => self.machine.proc(key),
                        Target::Own => self.own,
                    };
                    let sorts = self.machine.code.procs[proc as usize].definition.result_sorts.clone();
                    let args = self.build_all(inputs);
                    let first = self.call(proc, &args, self.smaller(inputs));
                    for (at, pattern) in outputs.iter().enumerate() {
                        self.pattern(
                            Operand::reg(first + at as Reg),
                            pattern,
                            sorts.get(at).copied().unwrap_or(ANY),
                        );
                    }
                }
                Action::Op(op, args, result) => {
                    let args = self.build_all(args);
                    let value = self.op(*op, &args);
                    self.pattern(value, result, ANY);
                }
                Action::Match(value, pattern) => {
                    let value = self.build(value, ANY);
                    self.pattern(value, pattern, ANY);
                }
                Action::Uncons(list, element, rest) => {
                    let list = self.build(list, ANY);
                    let first = self.take_apart(list, Head::LINK, 2);
                    self.pattern(Operand::reg(first), element, ANY);
                    self.pattern(Operand::reg(first + 1), rest, ANY);
                }
                Action::Cons(element, rest, list) => {
                    let parts = [self.build(element, ANY), self.build(rest, ANY)];
                    let value = self.node(Head::LINK, &parts);
                    self.pattern(value, list, ANY);
                }
                Action::Commit => self.push(Instr::Commit),
                Action::Once => self.push(Instr::Once),
                Action::Measure => self.push(Instr::Measure),
                Action::Fail => self.push(Instr::Fail),
            }
        }
        self.catch_up(true);
    }

    /// Returns the outputs. A call whose results are just those becomes a jump.
    fn outputs(&mut self) {
        self.returning = true;
        let values = self.build_all(&self.clause.outputs);
        let (call, first) = match self.body.last() {
            Some(&(Instr::Receive { dst, count }, _)) if count as usize == values.len() => {
                (self.body.len() - 2, dst)
            }
            _ if values.is_empty() && !self.body.is_empty() => (self.body.len() - 1, 0),
            _ => (self.body.len(), 0),
        };
        if values.iter().zip(first..).all(|(&value, reg)| value == Operand::reg(reg))
            && let Some((Instr::Call { tail, .. } | Instr::Apply { tail, .. }, _)) = self.body.get_mut(call)
        {
            *tail = true;
            return self.body.truncate(call + 1);
        }
        let values = self.machine.code.span(values);
        self.push(Instr::Return(values));
    }

    fn push(&mut self, instr: Instr) {
        self.body.push((instr, self.next));
    }

    /// Adds an instruction that writes `count` registers, and returns the first.
    fn define(&mut self, count: u32, instr: impl FnOnce(Reg) -> Instr) -> Reg {
        let first = self.next;
        self.push(instr(first));
        self.next += count;
        first
    }

    fn fresh(&mut self, sort: SortId) -> Operand {
        Operand::reg(self.define(1, |dst| Instr::Fresh { sort, dst }))
    }

    fn op(&mut self, op: Op, args: &[Operand]) -> Operand {
        let args = self.machine.code.span(args.iter().copied());
        Operand::reg(self.define(1, |dst| Instr::Op { op, args, dst }))
    }

    fn constant(&mut self, make: impl FnOnce(&mut Machine) -> Ref) -> Operand {
        let node = make(self.machine);
        self.machine.constant(node)
    }

    fn node(&mut self, head: Head, args: &[Operand]) -> Operand {
        if args.iter().all(|arg| arg.is_constant()) {
            let children: Vec<Ref> = args.iter().map(|arg| self.machine.constants[arg.index()]).collect();
            return self.constant(|machine| machine.build(head, &children));
        }
        let args = self.machine.code.span(args.iter().copied());
        Operand::reg(self.define(1, |dst| Instr::Build { head, args, dst }))
    }

    fn take_apart(&mut self, src: Operand, head: Head, len: usize) -> Reg {
        self.define(len as u32, |dst| Instr::Match { src, head, len: len as u32, dst })
    }

    fn opening(&mut self) -> Opening {
        match (&self.avoided, self.clause.binders) {
            (_, Binders::Raw) => Opening::Raw,
            (Some((terms, inputs)), _) => Opening::Avoiding {
                terms: self.machine.code.span(terms.iter().copied()),
                inputs: *inputs as u8,
            },
            (None, _) => Opening::Fresh,
        }
    }

    /// Returns the first register of the results.
    fn call(&mut self, proc: ProcId, args: &[Operand], smaller: Option<u8>) -> Reg {
        let definition = &self.machine.code.procs[proc as usize].definition;
        let (count, parent) = (definition.results as u32, self.parent.filter(|_| definition.records));
        let args = self.machine.code.span(args.iter().copied().chain(parent));
        self.push(Instr::Call { proc, args, tail: false, smaller });
        self.receive(count)
    }

    fn receive(&mut self, count: u32) -> Reg {
        if count == 0 { self.next } else { self.define(count, |dst| Instr::Receive { dst, count }) }
    }

    fn smaller<'t>(&self, args: impl IntoIterator<Item = &'t Term>) -> Option<u8> {
        let is_part = |var: Var| self.parts.contains(&var.name);
        let part = |term: &Term| {
            term.as_var().is_some_and(is_part) || matches!(term.kind, model::TermKind::Member { .. })
        };
        args.into_iter().position(part).and_then(|at| u8::try_from(at).ok())
    }

    /// Returns the new entry, if the clause keeps a log.
    fn note(&mut self, site: Site, values: &[Operand]) -> Option<Operand> {
        let parent = self.parent?;
        let premise = matches!(site, Site::Premise { .. });
        self.machine.code.sites.push(site);
        let site = self.constant(|machine| machine.heap.int(machine.code.sites.len() as i64 - 1));
        let args = self.machine.code.span([site, parent].into_iter().chain(values.iter().copied()));
        Some(Operand::reg(self.define(1, |dst| Instr::Note { args, dst, premise })))
    }
}
