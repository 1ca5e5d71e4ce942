//! Carrying terms between the store and one machine's heap.

use rustc_hash::{FxHashMap, FxHashSet};

use super::terms::{Draft, Leaf, TermId, Terms, UNDECLARED};
use crate::{
    Doubt,
    clause::Key,
    engine::{Machine, Refs},
    heap::{Head, Heap, Kind, Ref, flag},
};

/// How many imported nodes a machine keeps for the next question.
const MOST_PINNED: usize = 1 << 20;
const ABSENT: u32 = u32::MAX;
/// In words: the most that one answer may add to the store.
const LARGEST_DRAFT: usize = 1 << 26;

/// A machine, and the terms of the store that are on its heap.
pub struct Porter<'p> {
    pub machine: Machine<'p>,
    /// The number of each of [`Machine::pinned`]. Those are in order of address, which the collector keeps.
    numbers: Vec<TermId>,
    /// For each term, its place among the pinned, or [`ABSENT`].
    places: Vec<u32>,
    names_imported: usize,
}

enum Task<T> {
    Enter(T),
    /// Its children are done, from this height. So many names were bound outside it.
    Leave(T, usize, usize),
}

impl<'p> Porter<'p> {
    pub fn new(machine: Machine<'p>) -> Porter<'p> {
        Porter { machine, numbers: Vec::new(), places: Vec::new(), names_imported: 0 }
    }

    /// The terms, on the heap until the machine next runs.
    pub fn import_all(&mut self, terms: &Terms, wanted: &[TermId]) -> Result<Refs, Doubt> {
        if self.numbers.len() > MOST_PINNED {
            self.machine.pinned.clear();
            self.numbers.drain(..).for_each(|term| self.places[term as usize] = ABSENT);
            self.names_imported = 0;
        }
        self.places.resize(terms.len(), ABSENT);
        // Names are ordered by their age, and every machine must order them alike.
        for &name in &terms.names[self.names_imported..] {
            self.import(terms, name)?;
        }
        self.names_imported = terms.names.len();
        wanted.iter().map(|&term| self.import(terms, term)).collect()
    }

    fn imported(&self, term: TermId) -> Option<Ref> {
        self.machine.pinned.get(self.places[term as usize] as usize).copied()
    }

    fn import(&mut self, terms: &Terms, root: TermId) -> Result<Ref, Doubt> {
        if let Some(node) = self.imported(root) {
            return Ok(node);
        }
        let (mut todo, mut done, mut bound) = (vec![Task::Enter(root)], Vec::new(), Vec::<Ref>::new());
        while let Some(task) = todo.pop() {
            let (term, node) = match task {
                Task::Enter(term) => {
                    let (head, payload) = terms.node(term);
                    if let Some(node) = self.imported(term) {
                        done.push(node);
                        continue;
                    } else if head.has_children() {
                        todo.push(Task::Leave(term, done.len(), bound.len()));
                        todo.extend(payload.iter().rev().map(|&child| Task::Enter(child)));
                        let names = if head.is(Kind::Bind) { terms.spellings(term) } else { &[] };
                        bound.extend(names.iter().map(|&name| self.machine.new_name(head.id(), name)));
                        continue;
                    }
                    let leaf = terms.leaf(term).map(|leaf| self.leaf(leaf, &bound));
                    (term, leaf.unwrap_or_else(|| self.machine.heap.raw(head, 0, payload)))
                }
                Task::Leave(term, height, scope) => {
                    bound.truncate(scope);
                    let node = self.node(terms, term, &done[height..])?;
                    done.truncate(height);
                    (term, node)
                }
            };
            let is_newest = node > self.machine.pinned.last().copied().unwrap_or(Heap::FIXED);
            if is_newest && terms.is_closed(term) {
                self.places[term as usize] = self.numbers.len() as u32;
                self.numbers.push(term);
                self.machine.pinned.push(node);
            }
            done.push(node);
        }
        Ok(done[0])
    }

    fn leaf(&mut self, leaf: Leaf, bound: &[Ref]) -> Ref {
        let machine = &mut self.machine;
        match leaf {
            Leaf::Written(sort, text) => {
                let name = machine.written_name(sort, text);
                machine.constants[name.index()]
            }
            Leaf::Fresh(sort, stem, _) => machine.new_name(sort, stem),
            Leaf::Bound(since) => bound[bound.len() - 1 - since as usize],
            Leaf::Function(name) => {
                let proc = machine.proc(Key::Function(name));
                machine.heap.int(proc.into())
            }
            Leaf::Constructor(_) => Heap::NIL,
        }
    }

    fn node(&mut self, terms: &Terms, term: TermId, children: &[Ref]) -> Result<Ref, Doubt> {
        let (head, payload) = terms.node(term);
        Ok(match head {
            Head::HOLE => Heap::HOLE,
            UNDECLARED if let Some(Leaf::Constructor(name)) = terms.leaf(payload[0]) => {
                let head = self.machine.head(name, children.len() - 1);
                self.machine.build(head, &children[1..])
            }
            _ if head.is_collection() => self.collection(head, children)?,
            _ => self.machine.build(head, children),
        })
    }

    pub fn collection(&mut self, head: Head, elements: &[Ref]) -> Result<Ref, Doubt> {
        self.machine.collection(head, elements.to_vec()).map_err(|_| Doubt::OutOfMemory)
    }

    fn number(&self, node: Ref) -> Option<TermId> {
        let pinned = &self.machine.pinned;
        pinned.last().filter(|&&last| node <= last)?;
        pinned.binary_search(&node).ok().map(|place| self.numbers[place])
    }
}

/// One solution on its way into a draft.
pub struct Export<'a, 'p> {
    porter: &'a Porter<'p>,
    terms: &'a Terms,
    draft: &'a mut Draft,
    /// The state that the solution came from, and the numbers that fresh names cannot take.
    source: &'a [TermId],
    taken: Option<FxHashSet<u32>>,
    exported: FxHashMap<Ref, u32>,
}

impl<'a, 'p> Export<'a, 'p> {
    pub fn new(porter: &'a Porter<'p>, terms: &'a Terms, source: &'a [TermId], draft: &'a mut Draft) -> Self {
        Export { porter, terms, draft, source, taken: None, exported: FxHashMap::default() }
    }

    /// Whether a term had a free name that the source has not.
    pub fn has_fresh_names(&self) -> bool {
        self.taken.is_some()
    }

    pub fn term(&mut self, root: Ref) -> Result<u32, Doubt> {
        let machine = &self.porter.machine;
        let heap = &machine.heap;
        // Each bound name comes with the flags of all the names up to it.
        let (mut todo, mut done, mut bound) = (vec![Task::Enter(root)], Vec::new(), Vec::<(Ref, u32)>::new());
        let flags_of = |bound: &[(Ref, u32)]| bound.last().map_or(0, |(_, flags)| flags | flag::OPEN);
        while let Some(task) = todo.pop() {
            match task {
                Task::Enter(node) => {
                    let node = heap.follow(node);
                    let head = heap.head(node);
                    let known =
                        (heap.flags(node) & flags_of(&bound) == 0).then(|| self.known(node)).flatten();
                    if let Some(known) = known {
                        done.push(known);
                    } else if head.is(Kind::Unknown) {
                        return Err(Doubt::Guess(machine.signature.sort(head.id()).name));
                    } else if head.is(Kind::Atom) {
                        done.push(match bound.iter().rev().position(|(name, _)| *name == node) {
                            Some(since) => self.draft.leaf(Leaf::Bound(since as u32)),
                            None => self.free_name(node),
                        });
                    } else if head.has_children() {
                        todo.push(Task::Leave(node, done.len(), bound.len()));
                        let label = self.label(node);
                        done.extend(label.map(|label| self.draft.leaf(label)));
                        let children = heap.payload(node).iter().skip(usize::from(head == Head::CLOSURE));
                        todo.extend(children.rev().map(|&child| Task::Enter(child)));
                        if head.is(Kind::Bind) {
                            for name in heap.bound_by(heap.field(node, 0), head.id()).unwrap_or_default() {
                                bound.push((name, flags_of(&bound) | heap.flags(name)));
                            }
                        }
                    } else {
                        done.push(self.draft.node(head, heap.payload(node)));
                    }
                }
                Task::Leave(node, height, scope) => {
                    let head = heap.head(node);
                    if head.is(Kind::Bind) {
                        self.draft
                            .spell_binder(bound.drain(scope..).map(|it| machine.spelling(it.0).0).collect());
                    }
                    let head = if self.is_undeclared(head) { UNDECLARED } else { head };
                    let number = self.draft.node(head, &done[height..]);
                    done.truncate(height);
                    done.push(number);
                    if heap.flags(node) & flags_of(&bound) == 0 {
                        self.exported.insert(node, number);
                    }
                    if self.draft.size() > LARGEST_DRAFT {
                        return Err(Doubt::OutOfMemory);
                    }
                }
            }
        }
        Ok(done[0])
    }

    fn known(&self, node: Ref) -> Option<u32> {
        self.porter.number(node).or_else(|| self.exported.get(&node).copied())
    }

    fn is_undeclared(&self, head: Head) -> bool {
        head.is(Kind::Node) && head.id() >= self.porter.machine.signature.functor_count()
    }

    /// The first child in the store of a node whose head does not say all.
    fn label(&self, node: Ref) -> Option<Leaf> {
        let machine = &self.porter.machine;
        match machine.heap.head(node) {
            Head::CLOSURE => {
                match machine.code.procs[machine.heap.as_int(machine.heap.field(node, 0))? as usize].key {
                    Some(Key::Function(name)) => Some(Leaf::Function(name)),
                    _ => None,
                }
            }
            head if self.is_undeclared(head) => machine.constructor(head).map(Leaf::Constructor),
            _ => None,
        }
    }

    fn free_name(&mut self, atom: Ref) -> u32 {
        if let Some(known) = self.known(atom) {
            return known;
        }
        let machine = &self.porter.machine;
        let (sort, (text, written)) = (machine.heap.head(atom).id(), machine.spelling(atom));
        let leaf = if written {
            Leaf::Written(sort, text)
        } else {
            let taken = self.taken.get_or_insert_with(|| self.terms.fresh_names(self.source));
            Leaf::Fresh(sort, text, (0..).find(|&number| taken.insert(number)).unwrap_or_default())
        };
        *self.exported.entry(atom).or_insert(self.draft.leaf(leaf))
    }
}
