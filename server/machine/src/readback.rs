//! From the heap back to terms of the model.

mod scopes;

use model::{Formula, FormulaKind, Item, MAX_DEPTH, Symbol, Term, TermKind, Var};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    clause::Key,
    engine::Machine,
    heap::{FreeNames, Head, Kind, Ref, flag},
    signature::SortId,
    variables::family_name,
};

/// Unknowns keep their names for as long as a reader lives. Atoms are spelt anew for each group of
/// terms, with a number added only where two would look alike.
pub struct Reader<'m, 'p> {
    machine: &'m Machine<'p>,
    left: usize,
    unknowns: FxHashMap<Ref, Symbol>,
    taken: FxHashSet<Symbol>,
    next_number: FxHashMap<Symbol, usize>,
    spelt: FxHashMap<Ref, Symbol>,
    /// The atom that a spelling means at the place being read.
    meant: FxHashMap<Symbol, Ref>,
    /// How many bound names have been given a number.
    renumbered: usize,
}

fn numbered(stem: Symbol, number: usize) -> Symbol {
    if number == 0 { stem } else { Symbol::new(&format!("{stem}{number}")) }
}

impl<'m, 'p> Reader<'m, 'p> {
    /// How many nodes one reader reads. The rest of a larger answer is left out.
    pub const MAX_NODES: usize = 1 << 21;

    pub fn new(machine: &'m Machine<'p>) -> Reader<'m, 'p> {
        Reader {
            machine,
            left: Self::MAX_NODES,
            unknowns: FxHashMap::default(),
            taken: FxHashSet::default(),
            next_number: FxHashMap::default(),
            spelt: FxHashMap::default(),
            meant: FxHashMap::default(),
            renumbered: 0,
        }
    }

    pub fn is_spent(&self) -> bool {
        self.left < Self::MAX_NODES / 2
    }

    /// Lets an unknown go by the name that the user gave it.
    pub fn call(&mut self, value: Ref, name: Symbol) {
        let value = self.machine.heap.follow(value);
        self.taken.insert(name);
        if self.machine.heap.is_unknown(value) {
            self.unknowns.entry(value).or_insert(name);
        }
    }

    pub fn term(&mut self, node: Ref) -> Term {
        self.terms(&[node]).remove(0)
    }

    pub fn terms(&mut self, nodes: &[Ref]) -> Vec<Term> {
        self.spell_free_names(nodes);
        nodes.iter().map(|&node| self.read(node, 0)).collect()
    }

    /// The atoms that are free in the terms, of those whose flags meet `wanted`.
    fn free_atoms(&self, nodes: &[Ref], wanted: u32) -> Vec<Ref> {
        let mut walk = FreeNames::new(nodes, wanted);
        std::iter::from_fn(|| walk.step(&self.machine.heap)).take(self.left).flatten().collect()
    }

    fn spell_free_names(&mut self, nodes: &[Ref]) {
        self.spelt.clear();
        self.meant.clear();
        let mut free = self.free_atoms(nodes, flag::NAMES);
        free.sort_by_key(|&atom| (!self.machine.spelling(atom).1, atom));
        free.dedup();
        let mut next: FxHashMap<Symbol, usize> = FxHashMap::default();
        for atom in free {
            let (stem, written) = self.machine.spelling(atom);
            let number = next.entry(stem).or_default();
            while !written && self.meant.contains_key(&numbered(stem, *number)) {
                *number += 1;
            }
            let name = if written { stem } else { numbered(stem, *number) };
            self.spelt.insert(atom, name);
            self.meant.insert(name, atom);
        }
    }

    fn sort_name(&self, sort: SortId) -> Symbol {
        self.machine.signature.sort(sort).name.unwrap_or_else(|| model::Functional::FIELD_NAMES.into())
    }

    fn read(&mut self, node: Ref, depth: usize) -> Term {
        let heap = &self.machine.heap;
        let node = heap.follow(node);
        if self.left == 0 || depth >= MAX_DEPTH {
            return TermKind::Missing.into();
        }
        self.left -= 1;
        let renumbered = self.renumbered;
        let mut all =
            |nodes: &[Ref]| -> Vec<Term> { nodes.iter().map(|&child| self.read(child, depth + 1)).collect() };
        let items = |terms: Vec<Term>| terms.into_iter().map(Item::One).collect();
        let head = heap.head(node);
        let kind = match head {
            Head::NIL | Head::LINK => {
                let (mut elements, end) = heap.elements(node);
                elements.extend((heap.head(end) != Head::NIL).then_some(end));
                TermKind::Seq(items(all(&elements)))
            }
            Head::TUPLE => TermKind::Tuple(all(heap.payload(node))),
            Head::HOLE => TermKind::Hole,
            Head::FALSE | Head::TRUE => TermKind::Bool(head == Head::TRUE),
            Head::MAP => TermKind::Map(items(all(heap.payload(node)))),
            Head::SET => TermKind::Set(items(all(heap.payload(node)))),
            Head::BAG => TermKind::Bag(items(all(heap.payload(node)))),
            Head::INT | Head::BIG => heap.as_big(node).map_or(TermKind::Missing, TermKind::Int),
            Head::STR => heap.as_string(node).map_or(TermKind::Missing, TermKind::Str),
            Head::CLOSURE => {
                let args = all(&heap.payload(node)[1..]);
                match heap
                    .as_int(heap.field(node, 0))
                    .and_then(|proc| self.machine.code.procs[proc as usize].key)
                {
                    Some(Key::Function(name)) => TermKind::Closure(name, args),
                    _ => TermKind::Missing,
                }
            }
            _ if head.is(Kind::Unknown) => TermKind::Var(self.unknown(node)),
            _ if head.is(Kind::Atom) => {
                let text = self.spelt.get(&node).copied().unwrap_or_else(|| self.machine.spelling(node).0);
                TermKind::Name { sort: self.sort_name(head.id()), text }
            }
            _ if head.is(Kind::Bind) => self.binder(node, depth, &[]),
            _ => {
                let args = all(heap.children(node));
                self.machine.constructor(head).map_or(TermKind::Missing, |name| TermKind::Cons(name, args))
            }
        };
        let mut term = kind.into();
        if self.renumbered > renumbered {
            scopes::agree(&self.machine.program.language.grammar, &mut term);
        }
        term
    }

    fn untaken(&mut self, stem: Symbol) -> Symbol {
        let number = self.next_number.entry(stem).or_insert(1);
        while !self.taken.insert(numbered(stem, *number)) {
            *number += 1;
        }
        numbered(stem, *number)
    }

    /// Makes an unknown of each metavariable that the premise was yet to determine.
    fn name_undetermined(&mut self, instance: &mut Formula) {
        let mut bound: Vec<Var> = Vec::new();
        instance.walk(&mut |part| {
            if let FormulaKind::Exists(variables, _) = &part.kind {
                bound.extend(variables);
            }
        });
        let mut renamed: FxHashMap<Symbol, Symbol> = FxHashMap::default();
        let machine = self.machine;
        let mut rename = |term: &mut Term| {
            if let TermKind::Var(var) = &mut term.kind
                && var.category.is_some()
                && !var.name.starts_with('?')
                && !bound.contains(var)
                && machine.program.given(var.name).is_none()
            {
                let root = machine.program.root_of(machine.signature.named(var.category));
                let fresh = || self.untaken(Symbol::new(&format!("?{root}")));
                var.name = *renamed.entry(var.name).or_insert_with(fresh);
            }
        };
        instance.for_each_term_mut(&mut |term| term.walk_mut(&mut rename));
    }

    fn unknown(&mut self, node: Ref) -> Var {
        let sort = self.machine.heap.head(node).id();
        if !self.unknowns.contains_key(&node) {
            let stem = Symbol::new(&format!("?{}", self.machine.program.root_of(sort)));
            let name = self.untaken(stem);
            self.unknowns.insert(node, name);
        }
        Var { name: self.unknowns[&node], category: self.machine.signature.sort(sort).name }
    }

    /// `beside` has the names that the same production has bound already.
    fn binder(&mut self, node: Ref, depth: usize, beside: &[Symbol]) -> TermKind {
        let heap = &self.machine.heap;
        let sort = heap.head(node).id();
        let bound = heap.bound_by(heap.field(node, 0), sort).unwrap_or_default();
        let mut hidden = Vec::new();
        for &atom in &bound {
            let captures = |name: &Symbol| {
                beside.contains(name)
                    || self.meant.get(name).is_some_and(|&other| {
                        other != atom
                            && (bound.contains(&other)
                                || self.free_atoms(&[node], heap.flags(other)).contains(&other))
                    })
            };
            let stem = self.machine.spelling(atom).0;
            let name =
                (0..).map(|number| numbered(stem, number)).find(|name| !captures(name)).unwrap_or(stem);
            self.renumbered += usize::from(name != stem);
            hidden.push((atom, self.spelt.insert(atom, name), name, self.meant.insert(name, atom)));
        }
        let binder = Box::new(self.read(heap.field(node, 0), depth + 1));
        let body = Box::new(match heap.follow(heap.field(node, 1)) {
            inner if heap.head(inner).is(Kind::Bind) && depth < MAX_DEPTH => {
                let beside: Vec<Symbol> =
                    beside.iter().copied().chain(hidden.iter().map(|it| it.2)).collect();
                self.binder(inner, depth + 1, &beside).into()
            }
            body => self.read(body, depth + 1),
        });
        for (atom, spelling, name, meaning) in hidden.into_iter().rev() {
            match spelling {
                Some(old) => self.spelt.insert(atom, old),
                None => self.spelt.remove(&atom),
            };
            match meaning {
                Some(old) => self.meant.insert(name, old),
                None => self.meant.remove(&name),
            };
        }
        TermKind::Bind { sort: self.sort_name(sort), binder, body }
    }

    /// A premise as it is written, with the values that its variables have.
    pub fn instance(&mut self, formula: &Formula, names: &[Symbol], values: &[Ref]) -> Formula {
        self.spell_free_names(values);
        let values: FxHashMap<Symbol, Ref> = names.iter().copied().zip(values.iter().copied()).collect();
        let mut instance = formula.clone();
        instance.for_each_term_mut(&mut |term| self.fill(term, &values));
        self.name_undetermined(&mut instance);
        instance
    }

    fn fill(&mut self, term: &mut Term, values: &FxHashMap<Symbol, Ref>) {
        match &mut term.kind {
            TermKind::Var(var) => {
                if let Some(&value) = values.get(&var.name) {
                    *term = self.read(value, 0);
                }
            }
            TermKind::Member { family, index } => {
                self.fill(index, values);
                let member = values.get(&family_name(*family)).zip(index.index_value());
                if let Some(value) = member.and_then(|(&family, index)| self.machine.member(family, index)) {
                    *term = self.read(value, 0);
                }
            }
            TermKind::Seq(items) | TermKind::Map(items) | TermKind::Set(items) | TermKind::Bag(items) => {
                *items =
                    std::mem::take(items).into_iter().flat_map(|item| self.expand(item, values)).collect();
            }
            _ => term.for_each_child_mut(&mut |child| self.fill(child, values)),
        }
    }

    fn expand(&mut self, item: Item, values: &FxHashMap<Symbol, Ref>) -> Vec<Item> {
        let elements = match item {
            Item::One(term) => vec![term],
            Item::Range(ref element, ref bounds) => {
                let ends = [&bounds.from, &bounds.to].map(|end| {
                    let mut end = end.clone();
                    self.fill(&mut end, values);
                    end.index_value()
                });
                let [Some(from), Some(to)] = ends else { return vec![item] };
                let at = |index: i64| {
                    crate::variables::replaced(element, bounds.index, &TermKind::Int(index.into()).into())
                };
                (from..=to).take(self.left).map(at).collect()
            }
        };
        let filled = |mut term: Term| {
            self.fill(&mut term, values);
            Item::One(term)
        };
        elements.into_iter().map(filled).collect()
    }
}
