//! Building terms, and matching them.

use model::{Item, Prim, Relation, Symbol, Term, TermKind, Var};

use super::{Emitter, Later};
use crate::{
    clause::{Key, int},
    code::{Instr, Op, Opening, Operand},
    heap::{Head, Heap, Kind},
    signature::{ANY, INT, SortId},
    variables::{Occurrences, family_name},
};

impl Emitter<'_, '_> {
    pub(super) fn sort_of(&self, var: Var) -> SortId {
        match var.category {
            None if self.machine.program.language.grammar.indices.contains(&var.name) => INT,
            category => self.machine.signature.named(category),
        }
    }

    pub(super) fn slot_sort(&self, sort: SortId, head: Head, place: usize) -> SortId {
        self.machine
            .signature
            .slots(sort, head)
            .get(place)
            .map_or(ANY, |&slot| self.machine.program.trusted(slot))
    }

    fn bind_head(&self, names: Symbol) -> Head {
        Head::new(Kind::Bind, self.machine.signature.named(Some(names)))
    }

    /// The value of a variable. One that has none yet becomes an unknown, of `sort` if it has no category.
    pub(super) fn variable(&mut self, var: Var, sort: SortId) -> Operand {
        if let Some(&value) = self.values.get(&var.name) {
            return value;
        }
        let value = match (self.machine.program.given(var.name), self.sort_of(var)) {
            (Some(given), _) => self.op(Op::Given(given), &[]),
            (None, ANY) => self.fresh(sort),
            (None, own) => self.fresh(own),
        };
        self.values.insert(var.name, value);
        value
    }

    pub(super) fn build_all(&mut self, terms: &[Term]) -> Vec<Operand> {
        terms.iter().map(|term| self.build(term, ANY)).collect()
    }

    fn build_node(&mut self, head: Head, args: &[Term], sort: SortId) -> Operand {
        let parts: Vec<Operand> = args
            .iter()
            .enumerate()
            .map(|(at, arg)| self.build(arg, self.slot_sort(sort, head, at)))
            .collect();
        for &(slot, place) in
            self.machine.signature.functor(head).map_or(&[][..], |functor| &functor.distinct)
        {
            self.op(Op::Distinct(place), &[parts[slot as usize]]);
        }
        match self.machine.program.equations.rewrite(head) {
            true => self.normalised(Key::Normal(head), &parts),
            false => self.node(head, &parts),
        }
    }

    fn normalised(&mut self, key: Key, args: &[Operand]) -> Operand {
        let proc = self.machine.proc(key);
        Operand::reg(self.call(proc, args, None))
    }

    /// An operation that puts its second argument inside its first, where equations may then apply.
    fn insertion(&mut self, op: Op, args: &[Operand]) -> Operand {
        let value = self.op(op, args);
        match self.machine.program.equations.is_empty() {
            true => value,
            false => self.normalised(Key::Renew, &[value, args[0], args[1]]),
        }
    }

    /// `sort` is that of the place where the term stands.
    pub(super) fn build(&mut self, term: &Term, sort: SortId) -> Operand {
        use Prim::*;
        let collects = match &term.kind {
            TermKind::Map(items) | TermKind::Set(items) | TermKind::Bag(items) => !items.is_empty(),
            TermKind::Var(var) => self.returning && self.rests.contains(&var.name),
            kind => {
                matches!(kind, TermKind::Prim(Sum | Union | Intersection | Difference | Update | Extend, _))
            }
        };
        let value = self.assemble(term, sort);
        match collects && self.machine.program.equations.rewrite(Head::BAG) {
            true => self.normalised(Key::NormalCollection, &[value]),
            false => value,
        }
    }

    /// As `build`, but a collection is left as it is put together.
    pub(super) fn assemble(&mut self, term: &Term, sort: SortId) -> Operand {
        match &term.kind {
            TermKind::Missing | TermKind::Functional(_) => self.op(Op::Broken, &[]),
            TermKind::Wildcard => self.fresh(sort),
            TermKind::Var(var) => self.variable(*var, sort),
            TermKind::Member { family, index } => self.member(*family, index),
            TermKind::Name { sort, text } => {
                self.machine.written_name(self.machine.signature.named(Some(*sort)), *text)
            }
            TermKind::Int(value) => self.constant(|machine| machine.heap.big(value)),
            TermKind::Str(text) => self.constant(|machine| machine.heap.string(text)),
            TermKind::Bool(value) => self.constant(|_| Heap::bool(*value)),
            TermKind::Hole => self.constant(|_| Heap::HOLE),
            TermKind::Cons(name, args) => {
                let head = self.machine.head(*name, args.len());
                self.build_node(head, args, sort)
            }
            TermKind::Tuple(parts) => self.build_node(Head::TUPLE, parts, sort),
            TermKind::Bind { sort: names, binder, body } => {
                let head = self.bind_head(*names);
                let undetermined = binder.as_var().is_some() && !self.is_known(binder);
                let name =
                    self.build(binder, if undetermined { head.id() } else { self.slot_sort(sort, head, 0) });
                if undetermined
                    && self.machine.signature.as_names(self.slot_sort(sort, head, 0).max(head.id())).is_some()
                {
                    self.op(Op::Invent(head.id()), &[name]);
                }
                let body = self.build(body, self.slot_sort(sort, head, 1));
                self.node(head, &[name, body])
            }
            TermKind::Subst { body, new, old, .. } => {
                let args = [self.build(body, sort), self.build(new, ANY), self.build(old, ANY)];
                self.insertion(Op::Subst, &args)
            }
            TermKind::Plug { context, term } => {
                let args = [self.build(context, ANY), self.build(term, ANY)];
                self.insertion(Op::Plug, &args)
            }
            TermKind::Seq(items) => self.build_list(items, sort),
            TermKind::Map(items) => self.build_collection(Head::MAP, items),
            TermKind::Set(items) => self.build_collection(Head::SET, items),
            TermKind::Bag(items) => self.build_collection(Head::BAG, items),
            TermKind::Prim(prim, args) => match self.as_extension(term, sort) {
                Some(extension) => self.extend(extension),
                None => self.primitive(*prim, args),
            },
            TermKind::Call(name, args) | TermKind::Closure(name, args) => {
                let arity = self.machine.program.function(*name).map(crate::procs::arity);
                let call = matches!(term.kind, TermKind::Call(..));
                if arity.is_none_or(|arity| if call { arity != args.len() } else { arity < args.len() }) {
                    return self.op(Op::Broken, &[]);
                }
                let (proc, mut values) = (self.machine.proc(Key::Function(*name)), self.build_all(args));
                if call {
                    return Operand::reg(self.call(proc, &values, self.smaller(args)));
                }
                values.insert(0, self.constant(|machine| machine.heap.int(proc.into())));
                self.node(Head::CLOSURE, &values)
            }
        }
    }

    fn primitive(&mut self, prim: Prim, args: &[Term]) -> Operand {
        let truth = |value: bool| Term::from(TermKind::Bool(value));
        match (prim, args) {
            (Prim::If, [test, yes, no]) => self.branch(test, yes, no),
            (Prim::And, [left, right]) => self.branch(left, right, &truth(false)),
            (Prim::Or, [left, right]) => self.branch(left, &truth(true), right),
            (Prim::Apply, [closure, argument]) => {
                let (closure, argument) = (self.build(closure, ANY), self.build(argument, ANY));
                self.push(Instr::Apply { closure, argument, tail: false });
                Operand::reg(self.receive(1))
            }
            (Prim::Sum, [left, right]) => {
                let parts = [self.assemble(left, ANY), self.assemble(right, ANY)];
                self.op(Op::Prim(prim), &parts)
            }
            (Prim::If | Prim::And | Prim::Or | Prim::Apply, _) => self.op(Op::Broken, &[]),
            _ => {
                let values = self.build_all(args);
                for (arg, &value) in args.iter().zip(&values) {
                    // An index that is solved for is still a count.
                    let is_index = |var: Var| var.category.is_none() && self.sort_of(var) == INT;
                    if arg.as_var().is_some_and(is_index) && !self.is_known(arg) {
                        let zero = self.build(&int(0), ANY);
                        self.op(Op::Relation(Relation::AtLeast), &[value, zero]);
                    }
                }
                self.op(Op::Prim(prim), &values)
            }
        }
    }

    pub(super) fn learn(&mut self, found: &Occurrences) {
        if !self.passed {
            self.known.extend(found.all.iter().map(|var| var.name));
        }
    }

    fn match_node(&mut self, value: Operand, head: Head, args: &[Term], sort: SortId) {
        let first = self.take_apart(value, head, args.len());
        for (at, arg) in args.iter().enumerate() {
            self.pattern(Operand::reg(first + at as u32), arg, self.slot_sort(sort, head, at));
        }
    }

    pub(super) fn same(&mut self, value: Operand, term: &Term, sort: SortId) {
        let built = self.build(term, sort);
        self.push(Instr::Unify(value, built));
    }

    /// Matches a value that is known to be of `sort`.
    pub(super) fn pattern(&mut self, value: Operand, term: &Term, sort: SortId) {
        let later = |passed: bool| Later { value, pattern: term.clone(), sort, passed };
        match &term.kind {
            TermKind::Wildcard => {}
            TermKind::Var(var)
                if self.passed
                    && self.rests.contains(&var.name)
                    && self.machine.program.equations.rewrite(Head::BAG) =>
            {
                self.computed.push(later(true));
            }
            TermKind::Var(var) => {
                if self.values.contains_key(&var.name) || self.machine.program.given(var.name).is_some() {
                    self.same(value, term, sort);
                } else {
                    let wanted = self.machine.signature.named(var.category);
                    if !self.machine.signature.within(sort, wanted) {
                        self.push(Instr::Check { src: value, sort: wanted });
                    }
                    self.values.insert(var.name, value);
                }
                self.learn(&Occurrences::of_terms([term]));
            }
            TermKind::Member { family, index } if self.can_index(*family, index) => {
                self.same(value, term, sort);
                self.learn(&Occurrences::of_terms([term]));
            }
            TermKind::Missing | TermKind::Name { .. } | TermKind::Int(_) | TermKind::Str(_) => {
                self.same(value, term, sort)
            }
            TermKind::Bool(truth) => {
                self.match_node(value, if *truth { Head::TRUE } else { Head::FALSE }, &[], sort)
            }
            TermKind::Hole => self.match_node(value, Head::HOLE, &[], sort),
            TermKind::Cons(name, args) => {
                let head = self.machine.head(*name, args.len());
                match self.passed && self.machine.program.equations.rewrite(head) {
                    true => self.computed.push(later(true)),
                    false => self.match_node(value, head, args, sort),
                }
            }
            TermKind::Tuple(parts) => self.match_node(value, Head::TUPLE, parts, sort),
            TermKind::Seq(items) => self.match_list(value, items, sort),
            TermKind::Bind { sort: names, binder, body } => match &mut self.binders {
                Some(binders) => binders.push(later(self.passed)),
                None => self.match_binder(value, self.bind_head(*names), binder, body, sort),
            },
            _ if !self.passed && !self.is_known(term) && self.destructure(value, term) => {}
            _ => self.computed.push(later(self.passed)),
        }
    }

    fn match_binder(&mut self, src: Operand, head: Head, binder: &Term, body: &Term, sort: SortId) {
        let mut named = false;
        binder.walk(&mut |part| {
            named |= match &part.kind {
                TermKind::Name { .. } => true,
                TermKind::Var(var) => var.category.is_some() && self.values.contains_key(&var.name),
                TermKind::Member { family, .. } => self.values.contains_key(&family_name(*family)),
                _ => false,
            };
        });
        named |= binder.as_var().is_some_and(|var| self.values.contains_key(&var.name));
        let binder_sort = if binder.as_var().is_some() { self.slot_sort(sort, head, 0) } else { ANY };
        let opening = if named { Opening::As(self.build(binder, binder_sort)) } else { self.opening() };
        let first = self.define(2, |dst| Instr::Open { src, sort: head.id(), opening, dst });
        if let Some((avoided, _)) = &mut self.avoided {
            avoided.push(Operand::reg(first));
        }
        let passed = std::mem::replace(&mut self.passed, false);
        self.pattern(Operand::reg(first), binder, self.slot_sort(sort, head, 0));
        self.passed = passed;
        self.pattern(Operand::reg(first + 1), body, self.slot_sort(sort, head, 1));
    }

    /// Matches a pattern that is no constructor by trying each way to take the value apart, if it is
    /// one that allows that.
    fn destructure(&mut self, value: Operand, term: &Term) -> bool {
        match &term.kind {
            TermKind::Plug { context, term } => {
                let Some(var) = context.as_var() else { return false };
                let sort = self.sort_of(var);
                let proc = self.machine.proc(Key::Split(sort));
                let first = self.call(proc, &[value], None);
                self.pattern(Operand::reg(first), context, sort);
                self.pattern(Operand::reg(first + 1), term, self.machine.program.trusted(sort));
                true
            }
            TermKind::Prim(Prim::Concat, parts) => self.match_concatenation(value, parts),
            TermKind::Prim(Prim::Append, parts) => self.match_appended(value, parts),
            _ => self.as_extension(term, ANY).is_none() && self.match_collection(value, term),
        }
    }

    fn match_concatenation(&mut self, value: Operand, parts: &[Term]) -> bool {
        let [Term { kind: TermKind::Seq(front), .. }, back] = parts else { return false };
        let rest = self.match_front(value, front, ANY, None);
        self.pattern(rest, back, ANY);
        true
    }

    /// Matches the computed patterns whose variables are known or, if `all`, every one.
    pub(super) fn catch_up(&mut self, all: bool) {
        loop {
            let ready = |later: &Later| match &later.pattern.kind {
                TermKind::Member { family, index } => self.can_index(*family, index),
                _ => self.is_known(&later.pattern),
            };
            let forced = (all && !self.computed.is_empty()).then_some(0);
            let Some(at) = self.computed.iter().position(ready).or(forced) else { return };
            let Later { value, pattern, sort, passed } = self.computed.remove(at);
            self.log_conclusion(value, &pattern);
            if self.is_known(&pattern) || !self.destructure(value, &pattern) {
                self.returning = passed;
                let built = if passed { self.build(&pattern, sort) } else { self.assemble(&pattern, sort) };
                self.returning = false;
                self.push(Instr::Unify(value, built));
            }
            if !passed {
                self.learn(&Occurrences::of_terms([&pattern]));
            }
        }
    }

    /// Whether the inputs and the premises so far determine the term.
    pub(super) fn is_known(&self, term: &Term) -> bool {
        self.is_known_with(term, &mut Vec::new())
    }

    pub(super) fn is_known_with(&self, term: &Term, indices: &mut Vec<Symbol>) -> bool {
        match &term.kind {
            TermKind::Wildcard => false,
            TermKind::Var(var) => {
                self.known.contains(&var.name)
                    || indices.contains(&var.name)
                    || self.machine.program.given(var.name).is_some()
            }
            TermKind::Member { family, index } => {
                self.known.contains(&family_name(*family))
                    && (self.range_of(*family).is_some() || self.is_known_with(index, indices))
            }
            TermKind::Seq(items) | TermKind::Map(items) | TermKind::Set(items) | TermKind::Bag(items) => {
                items.iter().all(|item| match item {
                    Item::One(term) => self.is_known_with(term, indices),
                    Item::Range(term, bounds) => {
                        self.over(bounds, indices, |indices| self.is_known_with(term, indices))
                    }
                })
            }
            _ => {
                let mut known = true;
                term.for_each_child(&mut |child| known = known && self.is_known_with(child, indices));
                known
            }
        }
    }
}
