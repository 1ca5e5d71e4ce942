//! Classes between the heap and the model.
//!
//! An unknown of a `.fun` type has a third field: a pair of its type and the list of the calls made to it.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use model::{Functional, Item, Prim, Relation, Symbol, Term, TermKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Class, Domain, Shape, TypeId, Unknown, runtime::Runtime};
use crate::{
    code::Op,
    engine::{Machine, Miss, Tried},
    heap::{Head, Heap, Kind, NONE, Ref, flag},
    readback::Reader,
    signature::ANY,
};

const TYPED_FIELDS: u32 = 3;
const ABOUT: u32 = 2;

pub fn unknown(heap: &mut Heap, domain: &Domain, ty: TypeId) -> Ref {
    if let Some(sort) = domain.as_sort(ty) {
        return heap.unknown(sort);
    }
    let id = heap.int(ty.0.into());
    let about = heap.raw(Head::TUPLE, 0, &[id, Heap::NIL]);
    heap.raw(Head::new(Kind::Unknown, ANY), flag::OPEN, &[NONE, NONE, about])
}

pub fn type_of(heap: &Heap, unknown: Ref) -> TypeId {
    let stated =
        (heap.len(unknown) == TYPED_FIELDS).then(|| heap.as_int(heap.field(heap.field(unknown, ABOUT), 0)));
    TypeId(stated.flatten().map_or(heap.head(unknown).id(), |id| id as u32))
}

/// A list of pairs, newest first.
pub fn calls(heap: &Heap, unknown: Ref) -> Ref {
    if heap.len(unknown) == TYPED_FIELDS { heap.field(heap.field(unknown, ABOUT), 1) } else { Heap::NIL }
}

pub fn add_call(machine: &mut Machine, function: Ref, argument: Ref, result: Ref) {
    let heap = &mut machine.heap;
    let call = heap.node(Head::TUPLE, &[argument, result]);
    let calls = heap.push_front(call, calls(heap, function));
    let about = heap.raw(Head::TUPLE, 0, &[heap.field(heap.field(function, ABOUT), 0), calls]);
    machine.overwrite(function, ABOUT, about);
}

pub fn record(machine: &mut Machine, fields: impl IntoIterator<Item = (Symbol, Ref)>) -> Tried<Ref> {
    let mut record = machine.heap.node(Head::MAP, &[]);
    for (name, value) in fields {
        let key = name_node(machine, Functional::FIELD_NAMES.into(), name);
        record = machine.apply_op(Op::Prim(Prim::Update), &[record, key, value])?;
    }
    Ok(record)
}

fn name_node(machine: &mut Machine, sort: Symbol, text: Symbol) -> Ref {
    let constant = machine.written_name(machine.signature.named(Some(sort)), text);
    machine.constants[constant.index()]
}

/// The class of the machine's roots, the terms of `results` under it, and how much work that was.
pub fn read(machine: &mut Machine, runtime: &Runtime, results: &[Ref]) -> (Class, Vec<Term>, u64) {
    let (facts, substitutions) = (machine.facts(), machine.waiting_substitutions());
    let heap = &machine.heap;
    // All is read at once, so that names are spelt alike everywhere.
    let mut nodes: Vec<Ref> = machine.roots.iter().chain(results).copied().collect();
    nodes.extend(facts.iter().flat_map(|(_, held)| held).chain(substitutions.iter().flatten()));
    let (mut todo, mut seen, mut found) =
        (nodes.iter().rev().copied().collect::<Vec<_>>(), FxHashSet::default(), Vec::new());
    while let Some(node) = todo.pop().map(|node| heap.follow(node)) {
        if !heap.is_open(node) || !seen.insert(node) {
            continue;
        } else if !heap.is_unknown(node) {
            todo.extend(heap.children(node).iter().rev());
            continue;
        }
        let parts = match heap.is_thunk(node) {
            true => heap.payload(heap.suspended(node).1).to_vec(),
            false => heap
                .elements(calls(heap, node))
                .0
                .iter()
                .rev()
                .flat_map(|&it| heap.payload(it))
                .copied()
                .collect(),
        };
        found.push((node, Symbol::new(&format!("?{}", found.len())), parts.len()));
        todo.extend(parts.iter().rev());
        nodes.extend(parts);
    }
    let mut reader = Reader::new(machine);
    found.iter().for_each(|&(node, name, _)| reader.call(node, name));
    let terms = reader.terms(&nodes);
    let mut work = 0;
    terms.iter().for_each(|term| term.walk(&mut |_| work += 1));

    let mut terms = terms.into_iter();
    let mut take = |count: usize| -> Vec<Term> { terms.by_ref().take(count).collect() };
    let mut class = Class { inputs: take(machine.roots.len()), ..Class::default() };
    let mut results = take(results.len());
    class.facts = facts.iter().map(|(prim, held)| fact(*prim, take(held.len()))).collect();
    let mut meanings: FxHashMap<Symbol, Term> = FxHashMap::default();
    for _ in &substitutions {
        if let Ok([body, new, old, result]) = <[Term; 4]>::try_from(take(4)).map(|parts| parts.map(Box::new))
        {
            let meaning = TermKind::Subst { body, new, old, spelling: Default::default() };
            meanings.extend(result.as_var().map(|var| (var.name, meaning.into())));
        }
    }
    for (node, name, count) in found {
        let parts = take(count);
        if heap.is_thunk(node) {
            let (mut term, names) = runtime.thunks[&heap.suspended(node).0].clone();
            term.substitute(&|name| names.iter().position(|&it| it == name).map(|at| parts[at].clone()));
            meanings.insert(name, term);
        } else {
            let calls = parts.chunks(2).map(|call| (call[0].clone(), call[1].clone())).collect();
            class.unknowns.push(Unknown { name, ty: type_of(heap, node), calls });
        }
    }
    if !meanings.is_empty() {
        let mut room = 10_000;
        class.inputs.iter_mut().chain(&mut results).for_each(|term| unfold(term, &meanings, &mut room));
    }
    (class, results, work)
}

/// Writes out thunks and waiting substitutions, as far as there is room: shared ones can be very large.
fn unfold(term: &mut Term, meanings: &FxHashMap<Symbol, Term>, room: &mut usize) {
    if let Some(meaning) = term.as_var().and_then(|var| meanings.get(&var.name)) {
        *room = room.saturating_sub(1);
        *term = if *room == 0 { TermKind::Missing.into() } else { meaning.clone() };
        return unfold(term, meanings, room);
    }
    term.for_each_child_mut(&mut |child| unfold(child, meanings, room));
}

fn fact(prim: Prim, mut terms: Vec<Term>) -> Term {
    let result = terms.pop().unwrap_or_else(crate::clause::any);
    Term::from(match (prim, &result.kind) {
        (Prim::Test(relation), TermKind::Bool(false)) => {
            TermKind::Prim(Prim::Test(relation.opposite().unwrap_or(relation)), terms)
        }
        (Prim::Test(_), _) => TermKind::Prim(prim, terms),
        _ => TermKind::Prim(Prim::Test(Relation::Equal), vec![result, TermKind::Prim(prim, terms).into()]),
    })
}

/// Makes the inputs of the class the machine's roots, and its facts goals.
pub fn load(machine: &mut Machine, domain: &Domain, class: &Class) -> Tried<()> {
    let made = |it: &Unknown| (it.name, (unknown(&mut machine.heap, domain, it.ty), it.ty));
    let unknowns = class.unknowns.iter().map(made).collect();
    let mut loader = Loader { machine, domain, unknowns };
    for function in &class.unknowns {
        for (argument, result) in &function.calls {
            let (argument, result) = (loader.term(argument)?, loader.term(result)?);
            add_call(loader.machine, loader.unknowns[&function.name].0, argument, result);
        }
    }
    for fact in &class.facts {
        let TermKind::Prim(Prim::Test(relation), sides) = &fact.kind else { continue };
        let sides = loader.terms(sides)?;
        loader.machine.apply_op(Op::Relation(*relation), &sides)?;
    }
    for input in loader.terms(&class.inputs)? {
        loader.machine.keep(input);
    }
    Ok(())
}

struct Loader<'a, 'p> {
    machine: &'a mut Machine<'p>,
    domain: &'a Domain<'a>,
    unknowns: FxHashMap<Symbol, (Ref, TypeId)>,
}

impl Loader<'_, '_> {
    fn terms<'t>(&mut self, terms: impl IntoIterator<Item = &'t Term>) -> Tried<Vec<Ref>> {
        terms.into_iter().map(|term| self.term(term)).collect()
    }

    fn collection(&mut self, head: Head, items: &[Item]) -> Tried<Ref> {
        let elements = self.terms(items.iter().map(Item::term))?;
        let list = self.machine.heap.list(&elements, Heap::NIL);
        self.machine.apply_op(Op::Collect(head), &[list])
    }

    fn term(&mut self, term: &Term) -> Tried<Ref> {
        let (head, parts) = match &term.kind {
            TermKind::Var(var) => return self.unknowns.get(&var.name).map(|it| it.0).ok_or(Miss::TooLarge),
            TermKind::Name { sort, text } => return Ok(name_node(self.machine, *sort, *text)),
            TermKind::Int(value) => return Ok(self.machine.heap.big(value)),
            TermKind::Str(text) => return Ok(self.machine.heap.string(text)),
            TermKind::Bool(value) => return Ok(Heap::bool(*value)),
            TermKind::Hole => return Ok(Heap::HOLE),
            TermKind::Map(items) => return self.collection(Head::MAP, items),
            TermKind::Set(items) => return self.collection(Head::SET, items),
            TermKind::Bag(items) => return self.collection(Head::BAG, items),
            TermKind::Seq(items) => {
                let mut elements = self.terms(items.iter().map(Item::term))?;
                let last = items.last().and_then(|item| self.unknowns.get(&item.term().as_var()?.name));
                let is_open = last.is_some_and(|(_, ty)| *self.domain.shape(*ty) == Shape::Sequence);
                let end = elements.pop_if(|_| is_open).unwrap_or(Heap::NIL);
                return Ok(self.machine.heap.list(&elements, end));
            }
            TermKind::Prim(prim, parts) => {
                let parts = self.terms(parts)?;
                return self.machine.apply_op(Op::Prim(*prim), &parts);
            }
            TermKind::Subst { body, new, old, .. } => {
                let parts = self.terms([&**body, new, old])?;
                return self.machine.apply_op(Op::Subst, &parts);
            }
            TermKind::Cons(name, parts) => (self.machine.head(*name, parts.len()), self.terms(parts)?),
            TermKind::Tuple(parts) => (Head::TUPLE, self.terms(parts)?),
            TermKind::Bind { sort, binder, body } => (
                Head::new(Kind::Bind, self.machine.signature.named(Some(*sort))),
                self.terms([&**binder, body])?,
            ),
            _ => return Err(Miss::TooLarge),
        };
        Ok(self.machine.build(head, &parts))
    }
}

/// The same for classes that differ only in the names of unknowns, which are numbered in order, and in
/// bound names. It has 128 bits, so that two classes do not share one by chance.
pub fn fingerprint(class: &Class) -> (u64, u64) {
    fn rename(term: &mut Term, bound: &FxHashMap<Symbol, Symbol>, count: &mut usize) {
        match &mut term.kind {
            TermKind::Name { text, .. } => *text = bound.get(text).copied().unwrap_or(*text),
            TermKind::Bind { sort, binder, body } => {
                let mut inner = bound.clone();
                binder.walk(&mut |part| {
                    if let TermKind::Name { sort: own, text } = part.kind
                        && own == *sort
                    {
                        *count += 1;
                        inner.insert(text, Symbol::new(&format!("%{count}")));
                    }
                });
                [binder, body].into_iter().for_each(|part| rename(part, &inner, count));
            }
            _ => term.for_each_child_mut(&mut |child| rename(child, bound, count)),
        }
    }
    let mut terms: Vec<Term> = class.inputs.iter().chain(&class.facts).cloned().collect();
    terms.iter_mut().for_each(|term| rename(term, &FxHashMap::default(), &mut 0));
    let hash = |salt: u8| BuildHasherDefault::<DefaultHasher>::default().hash_one((salt, &terms));
    (hash(0), hash(1))
}
