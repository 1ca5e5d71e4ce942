//! Compiles functions to lazy code: each procedure takes thunks, and returns a term that is none.
//!
//! What has no lazy form, such as a substitution or a pattern with dots, has its variables forced and
//! runs as the machine's ordinary code.

use model::{Function, ItemId, NodeId, Prim, Relation, Symbol, Term, TermKind};
use rustc_hash::FxHashMap;

use super::{
    Cause, Evaluation, Question, Stuck,
    matching::keeps_names,
    runtime::{Block, Label, Request, Runtime, declare},
};
use crate::{
    clause::{Action, Key, named, var},
    code::{Instr, Op, Operand, ProcId},
    engine::{Machine, lazy::Lazy},
    heap::{Head, Heap},
    procs::arity,
    signature::ANY,
    variables::{Occurrences, has_dots},
};

enum Job<'p> {
    Function(&'p Function),
    Thunk(ItemId),
}

pub struct Compiler<'a, 'p> {
    pub code: Block<'a, 'p>,
    jobs: &'a mut Vec<(ProcId, Job<'p>)>,
    evaluation: Evaluation,
    item: ItemId,
    pub values: FxHashMap<Symbol, Operand>,
    /// Whether the binders of the clause's patterns may keep the names that they have.
    pub keeps_names: bool,
}

/// Compiles the question and all that it reaches. Returns its procedure, and where that starts.
pub fn compile(machine: &mut Machine, runtime: &mut Runtime, question: &Question) -> (ProcId, u32) {
    let (mut jobs, evaluation, entry) = (Vec::new(), question.evaluation, declare(machine));
    let (item, values) = Default::default();
    let mut compiler = Compiler {
        code: Block::new(machine, runtime, 0),
        jobs: &mut jobs,
        evaluation,
        item,
        values,
        keeps_names: false,
    };
    compiler.question(question);
    let start = compiler.code.finish(entry);
    while let Some((proc, job)) = jobs.pop() {
        let (item, thunk) = match job {
            Job::Function(function) => (function.id, None),
            Job::Thunk(item) => (item, runtime.thunks.get(&proc).cloned()),
        };
        let names = thunk.iter().flat_map(|(_, names)| names.iter().copied());
        let values: FxHashMap<Symbol, Operand> = names.zip((0..).map(Operand::reg)).collect();
        let count = if let Job::Function(function) = job { arity(function) } else { values.len() };
        let mut compiler = Compiler {
            code: Block::new(machine, runtime, count),
            jobs: &mut jobs,
            evaluation,
            item,
            values,
            keeps_names: false,
        };
        match (job, thunk) {
            (Job::Function(function), _) => compiler.function(function),
            (_, thunk) => thunk.iter().for_each(|(term, _)| compiler.tail(term)),
        }
        compiler.code.finish(proc);
    }
    (entry, start)
}

pub fn is_field(term: &Term) -> bool {
    matches!(term.kind, TermKind::Name { sort, .. } if sort == model::Functional::FIELD_NAMES)
}

impl<'p> Compiler<'_, 'p> {
    fn question(&mut self, question: &Question) {
        let mut dropped = Label::default();
        for (index, &name) in question.inputs.iter().enumerate() {
            self.code.ask(Request::Input(index), &[]);
            self.values.insert(name, self.code.receive(1)[0]);
        }
        question.assumed.iter().for_each(|formula| self.guard(formula, &mut dropped));
        self.code.ask(Request::Begin, &[]);
        let result = self.value(&question.body);
        self.values.insert(Question::RESULT.into(), result);
        question.wanted.iter().for_each(|formula| self.guard(formula, &mut dropped));
        self.code.force_all(result);
        self.code.ask(Request::Settle, &[]);
        self.code.ask(Request::Done, &[result]);
        self.code.place(dropped);
        self.code.push(Instr::Fail);
    }

    fn function(&mut self, function: &Function) {
        let (program, count) = (self.code.machine.program, arity(function));
        let args: Vec<Operand> = (0..count as u32).map(Operand::reg).collect();
        self.code.push(Instr::Lazy(Lazy::Step));
        // Only the ordinary code of a whole clause can give dots a meaning.
        let mut dotted = false;
        for clause in &function.clauses {
            clause.patterns.iter().chain([&clause.body]).for_each(|term| dotted |= has_dots(term));
            clause.guard.iter().for_each(|guard| guard.for_each_term(&mut |term| dotted |= has_dots(term)));
        }
        if dotted {
            let parameters: Vec<Term> = (0..count).map(|at| var(&at.to_string())).collect();
            let call = TermKind::Call(function.name, parameters.clone()).into();
            return self.by_value(
                call,
                args.into_iter().zip(parameters).collect(),
                Cause::NoClause(function.name),
            );
        }
        for clause in function.clauses.iter().filter(|clause| clause.patterns.len() == count) {
            let (mut next, mut left) = (Label::default(), Vec::new());
            self.values.clear();
            self.keeps_names = keeps_names(&program.signature, clause);
            for (at, pattern) in clause.patterns.iter().enumerate() {
                let sort = function.parameters.get(at).map_or(ANY, |it| program.signature.named(it.sort()));
                self.pattern(args[at], pattern, program.trusted(sort), &mut left, &mut next);
            }
            self.finish_match(left, &mut next);
            clause.guard.iter().for_each(|guard| self.guard(guard, &mut next));
            self.tail(&clause.body);
            self.code.place(next);
        }
        self.stuck(NodeId::WHOLE, Cause::NoClause(function.name));
    }

    fn stuck(&mut self, node: NodeId, cause: Cause) {
        self.code.ask(Request::Stuck(Stuck { at: self.item.at(node), cause }), &[]);
    }

    /// The lazy procedure of a function, if there is one that takes so many arguments.
    fn proc(&mut self, name: Symbol, fits: impl Fn(usize) -> bool) -> Option<ProcId> {
        let function = self.code.machine.program.function(name).filter(|function| fits(arity(function)))?;
        Some(*self.code.runtime.functions.entry(name).or_insert_with(|| {
            let proc = declare(self.code.machine);
            self.jobs.push((proc, Job::Function(function)));
            proc
        }))
    }

    /// Whether the code belongs to no function.
    pub fn is_question(&self) -> bool {
        self.item == ItemId::default()
    }

    fn is_watched(&self, term: &Term) -> bool {
        self.evaluation == Evaluation::Watched && term.node != NodeId::WHOLE
    }

    fn reach(&mut self, term: &Term) {
        if self.is_watched(term) {
            self.code.ask(Request::Reached(self.item.at(term.node)), &[]);
        }
    }

    pub fn op(&mut self, op: Op, args: &[Operand]) -> Operand {
        let args = self.code.machine.code.span(args.iter().copied());
        self.code.define(1, |dst| Instr::Op { op, args, dst })[0]
    }

    /// The term, or a thunk for it.
    pub fn argument(&mut self, term: &Term) -> Operand {
        match self.evaluation {
            Evaluation::ByValue => self.value(term),
            _ if self.is_watched(term) => self.thunk(term),
            _ => self.construct(term).unwrap_or_else(|| self.thunk(term)),
        }
    }

    fn arguments(&mut self, terms: &[Term]) -> Vec<Operand> {
        terms.iter().map(|term| self.argument(term)).collect()
    }

    fn thunk(&mut self, term: &Term) -> Operand {
        let found = Occurrences::of_terms([term]).distinct();
        let (names, captured): (Vec<Symbol>, Vec<Operand>) =
            found.iter().filter_map(|var| Some((var.name, *self.values.get(&var.name)?))).unzip();
        let id = declare(self.code.machine);
        self.code.runtime.thunks.insert(id, (term.clone(), names));
        self.jobs.push((id, Job::Thunk(self.item)));
        let proc = self.code.machine.heap.int(id.into());
        let (proc, args) = (self.code.machine.constant(proc), self.code.node(Head::TUPLE, &captured));
        self.code.define(1, |dst| Instr::Lazy(Lazy::Delay { proc, args, dst }))[0]
    }

    /// Builds a term that takes no evaluation.
    fn construct(&mut self, term: &Term) -> Option<Operand> {
        let machine = &mut *self.code.machine;
        let literal = match &term.kind {
            TermKind::Var(var) => return self.values.get(&var.name).copied(),
            TermKind::Name { sort, text } => {
                return Some(machine.written_name(machine.signature.named(Some(*sort)), *text));
            }
            TermKind::Int(value) => machine.heap.big(value),
            TermKind::Str(text) => machine.heap.string(text),
            TermKind::Bool(value) => Heap::bool(*value),
            TermKind::Cons(name, parts) => {
                let head = machine.head(*name, parts.len());
                if machine.signature.functor(head).is_some_and(|functor| !functor.distinct.is_empty()) {
                    return None;
                }
                let parts = self.arguments(parts);
                return Some(self.code.node(head, &parts));
            }
            TermKind::Tuple(parts) => {
                let parts = self.arguments(parts);
                return Some(self.code.node(Head::TUPLE, &parts));
            }
            TermKind::Closure(name, held) => {
                self.proc(*name, |arity| arity > held.len())?;
                let strict = self.code.machine.proc(Key::Function(*name));
                let strict = self.code.machine.heap.int(strict.into());
                let parts = [vec![self.code.machine.constant(strict)], self.arguments(held)].concat();
                return Some(self.code.node(Head::CLOSURE, &parts));
            }
            TermKind::Map(entries) => {
                let field = |item: &model::Item| match &item.term().kind {
                    TermKind::Tuple(pair) if is_field(&pair[0]) => Some(pair.clone()),
                    _ => None,
                };
                let pairs: Vec<Vec<Term>> = entries.iter().map(field).collect::<Option<_>>()?;
                let empty = self.code.machine.heap.node(Head::MAP, &[]);
                let empty = self.code.machine.constant(empty);
                return Some(pairs.iter().fold(empty, |record, pair| {
                    let pair = self.arguments(pair);
                    self.op(Op::Prim(Prim::Update), &[record, pair[0], pair[1]])
                }));
            }
            _ => return None,
        };
        Some(machine.constant(literal))
    }

    /// Evaluates the term as far as its head.
    pub fn value(&mut self, term: &Term) -> Operand {
        self.reach(term);
        self.directly(term).unwrap_or_else(|| {
            let thunk = self.thunk(term);
            self.code.force(thunk)
        })
    }

    /// Evaluates a term whose code needs no jump.
    fn directly(&mut self, term: &Term) -> Option<Operand> {
        if let Some(built) = self.construct(term) {
            return Some(if term.as_var().is_some() { self.code.force(built) } else { built });
        }
        if self.invoke(term, false) {
            return Some(self.code.receive(1)[0]);
        }
        match &term.kind {
            TermKind::Prim(prim @ (Prim::Add | Prim::Sub | Prim::Mul | Prim::Neg), parts) => {
                let parts: Vec<Operand> = parts.iter().map(|part| self.value(part)).collect();
                Some(self.op(Op::Prim(*prim), &parts))
            }
            TermKind::Prim(Prim::Test(Relation::Equal), parts) => {
                let parts = self.arguments(parts);
                Some(self.code.equal(parts[0], parts[1]))
            }
            TermKind::Missing | TermKind::Functional(_) => Some(self.op(Op::Broken, &[])),
            _ => None,
        }
    }

    /// Returns whether the term is a call.
    fn invoke(&mut self, term: &Term, tail: bool) -> bool {
        match &term.kind {
            TermKind::Call(name, args) if let Some(proc) = self.proc(*name, |arity| arity == args.len()) => {
                let args = self.arguments(args);
                self.code.call(proc, &args, tail);
            }
            TermKind::Prim(Prim::Apply, parts) => {
                let args = [self.value(&parts[0]), self.argument(&parts[1])];
                self.code.ask(Request::Apply { tail }, &args);
            }
            _ => return false,
        }
        true
    }

    /// Evaluates the term as far as its head, and returns it.
    fn tail(&mut self, term: &Term) {
        use Relation::*;
        self.reach(term);
        if self.invoke(term, true) {
            return;
        }
        if let Some(value) = self.directly(term) {
            return self.code.give(&[value]);
        }
        let [yes, no] = [true, false].map(|value| Term::from(TermKind::Bool(value)));
        let TermKind::Prim(prim, parts) = &term.kind else { return self.strictly(term) };
        let (test, yes, no) = match (*prim, &parts[..]) {
            (Prim::If, [test, yes, no]) => (self.value(test), yes, no),
            (Prim::And, [left, right]) => (self.value(left), right, &no),
            (Prim::Or, [left, right]) => (self.value(left), &yes, right),
            (Prim::Not, [inner]) => (self.value(inner), &no, &yes),
            (Prim::Test(Unequal), [_, _]) => {
                let parts = self.arguments(parts);
                (self.code.equal(parts[0], parts[1]), &no, &yes)
            }
            (Prim::Test(Less | AtMost | Greater | AtLeast), [left, right]) => {
                let parts = [self.value(left), self.value(right)];
                (self.op(Op::Prim(*prim), &parts), &yes, &no)
            }
            (Prim::Div | Prim::Mod, [left, right]) => {
                let (parts, mut zero) = ([self.value(left), self.value(right)], Label::default());
                let none = self.value(&crate::clause::int(0));
                let is_zero = self.code.equal(parts[1], none);
                self.code.expect(is_zero, Head::FALSE, 0, &mut zero);
                let value = self.op(Op::Prim(*prim), &parts);
                self.code.give(&[value]);
                self.code.place(zero);
                return self.stuck(term.node, Cause::DivisionByZero);
            }
            (Prim::Lookup | Prim::Update, [record, name, ..]) if is_field(name) => {
                let (record, mut other) = (self.value(record), Label::default());
                self.code.expect(record, Head::MAP, 0, &mut other);
                let args = [vec![record], self.arguments(&parts[1..])].concat();
                let value = self.op(Op::Prim(*prim), &args);
                self.code.force(value);
                self.code.give(&[value]);
                self.code.place(other);
                return self.stuck(term.node, Cause::Undefined);
            }
            _ => return self.strictly(term),
        };
        let mut otherwise = Label::default();
        self.code.expect(test, Head::TRUE, 0, &mut otherwise);
        self.tail(yes);
        self.code.place(otherwise);
        self.tail(no);
    }

    /// Returns the value that ordinary code gives the term. The calls in it are still driven.
    fn strictly(&mut self, term: &Term) {
        fn hoist(compiler: &mut Compiler, term: &mut Term, given: &mut Vec<(Operand, Term)>) {
            if matches!(term.kind, TermKind::Call(..)) && compiler.is_known(term) {
                let name = var(&format!("call{}", given.len()));
                given.push((compiler.argument(term), name.clone()));
                *term = name;
            } else {
                term.for_each_child_mut(&mut |child| hoist(compiler, child, given));
            }
        }
        let (mut term, mut given) = (term.clone(), Vec::new());
        term.for_each_child_mut(&mut |child| hoist(self, child, &mut given));
        self.by_value(term, given, Cause::Undefined);
    }

    fn by_value(&mut self, term: Term, given: Vec<(Operand, Term)>, cause: Cause) {
        let (node, name, mut undefined) = (term.node, Symbol::new("%value"), Label::default());
        let found = Occurrences::of_terms([&term]);
        self.attempt(given, vec![Action::Match(term, named(name))], &found, &[name], &mut undefined);
        self.code.give(&[self.values[&name]]);
        self.code.place(undefined);
        self.stuck(node, cause);
    }

    pub fn require(&mut self, value: Operand, otherwise: &mut Label) {
        self.code.expect(value, Head::TRUE, 0, otherwise);
    }

    pub fn require_equal(&mut self, left: Operand, right: Operand, otherwise: &mut Label) {
        let same = self.code.equal(left, right);
        self.require(same, otherwise);
    }
}
