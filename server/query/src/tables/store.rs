//! The values in tables, and where each came from.
//!
//! A [`Cell`] is two numbers. Its *value* is interned, so that equality, hashing and grouping look
//! at one word. Its *place* is one occurrence of that value: it knows the origin, and it leads to
//! the cells of the parts, so that taking a term apart keeps the origins and allocates nothing.

use std::borrow::Cow;
use std::hash::{Hash, Hasher};

use hashbrown::HashTable;
use model::{ItemId, NodeId, Origin, Symbol, Term};
use rustc_hash::{FxHashMap, FxHasher};

use crate::script::{Literal, Role};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ValueId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct PlaceId(u32);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Cell {
    pub value: ValueId,
    pub place: PlaceId,
}

impl Cell {
    pub const NULL: Cell = Cell { value: ValueId(0), place: PlaceId::NOWHERE };

    pub fn is_null(self) -> bool {
        self.value == Cell::NULL.value
    }

    /// Another value from the same place.
    pub fn with(self, value: ValueId) -> Cell {
        Cell { value, ..self }
    }
}

impl PlaceId {
    pub const NOWHERE: PlaceId = PlaceId(0);
}

impl From<ValueId> for Cell {
    fn from(value: ValueId) -> Cell {
        Cell::NULL.with(value)
    }
}

/// A compound value holds its parts as the id of a list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Value {
    Null,
    /// An index into the names.
    Symbol(u32),
    Int(u64),
    Role(Role),
    /// `first` is where the elements of its first occurrence are.
    List {
        first: u32,
        length: u32,
    },
    Constructor {
        name: ValueId,
        parts: ValueId,
    },
    /// The variable and the body.
    Binder(ValueId),
    /// The body, the new term and the old variable.
    Substitution(ValueId),
}

/// The kinds of thing that rows come from, the likeliest to be at fault first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Rank {
    Rule,
    Production,
    Declaration,
}

/// A part of the definition. Those that a query makes up have [`Site::NOWHERE`].
#[derive(Clone, Copy)]
pub(crate) struct Site<'a> {
    item: u32,
    node: NodeId,
    /// The term that is written there, unless the cell was computed from it.
    pub term: Option<&'a Term>,
}

impl<'a> Site<'a> {
    pub const NOWHERE: Site<'a> = Site { item: u32::MAX, node: NodeId::WHOLE, term: None };

    /// A node inside this one. One that nobody wrote keeps the outer origin.
    pub fn at(self, node: NodeId) -> Site<'a> {
        Site { node: if node == NodeId::WHOLE { self.node } else { node }, term: None, ..self }
    }

    pub fn of(self, term: &'a Term) -> Site<'a> {
        Site { term: Some(term), ..self.at(term.node) }
    }

    pub fn computed(self) -> Site<'a> {
        Site { term: None, ..self }
    }
}

struct Place<'a> {
    site: Site<'a>,
    /// Where the cells of the parts start.
    first: u32,
}

pub(crate) struct Store<'a> {
    values: Vec<Value>,
    /// For each value, about how long it is when printed.
    sizes: Vec<u32>,
    names: Vec<Cow<'static, str>>,
    by_symbol: FxHashMap<Symbol, ValueId>,
    by_name: Interned,
    by_elements: Interned,
    by_value: FxHashMap<Value, ValueId>,
    places: Vec<Place<'a>>,
    parts: Vec<Cell>,
    items: Vec<(ItemId, Rank)>,
    /// The cells of the compound values that are being built, the innermost last.
    pub pending: Vec<Cell>,
    name_bytes: usize,
}

impl<'a> Store<'a> {
    pub fn new() -> Store<'a> {
        Store {
            values: vec![Value::Null],
            sizes: vec![1],
            names: Vec::new(),
            by_symbol: FxHashMap::default(),
            by_name: Interned::default(),
            by_elements: Interned::default(),
            by_value: FxHashMap::default(),
            places: vec![Place { site: Site::NOWHERE, first: 0 }],
            parts: Vec::new(),
            items: Vec::new(),
            pending: Vec::new(),
            name_bytes: 0,
        }
    }

    /// Makes room for about this many formulas or productions, since growing by steps copies all
    /// that is there and hashes it again.
    pub fn reserve(&mut self, rows: usize) {
        const NODES_IN_A_ROW: usize = 8;
        self.places.reserve(rows * NODES_IN_A_ROW);
        self.parts.reserve(rows * NODES_IN_A_ROW);
        self.values.reserve(rows * 2);
        self.sizes.reserve(rows * 2);
        self.by_value.reserve(rows / 2);
        self.by_symbol.reserve(rows / 2);
    }

    #[inline]
    pub fn value(&self, id: ValueId) -> Value {
        self.values[id.0 as usize]
    }

    #[inline]
    pub fn size(&self, id: ValueId) -> usize {
        self.sizes[id.0 as usize] as usize
    }

    /// About how much memory the store holds.
    #[inline]
    pub fn bytes(&self) -> usize {
        self.parts.len() * size_of::<Cell>()
            + self.places.len() * size_of::<Place>()
            + self.values.len() * 4 * size_of::<Value>()
            + self.name_bytes
    }

    #[inline]
    pub fn name(&self, id: ValueId) -> Option<&str> {
        match self.value(id) {
            Value::Symbol(index) => Some(&self.names[index as usize]),
            _ => None,
        }
    }

    /// The cells that a list, constructor, binder or substitution is made of.
    #[inline]
    pub fn parts(&self, cell: Cell) -> &[Cell] {
        let list = match self.value(cell.value) {
            Value::Constructor { parts, .. } | Value::Binder(parts) | Value::Substitution(parts) => {
                self.value(parts)
            }
            other => other,
        };
        match list {
            Value::List { length, .. } => {
                &self.parts[self.places[cell.place.0 as usize].first as usize..][..length as usize]
            }
            _ => &[],
        }
    }

    /// The parts of a list; none for anything else.
    #[inline]
    pub fn elements(&self, cell: Cell) -> &[Cell] {
        if matches!(self.value(cell.value), Value::List { .. }) { self.parts(cell) } else { &[] }
    }

    /// Whether the symbol is anywhere in the cell.
    pub fn mentions(&self, cell: Cell, symbol: ValueId) -> bool {
        cell.value == symbol
            || matches!(self.value(cell.value), Value::Constructor { name, .. } if name == symbol)
            || self.parts(cell).iter().any(|&part| self.mentions(part, symbol))
    }

    #[inline]
    pub fn site(&self, place: PlaceId) -> Site<'a> {
        self.places[place.0 as usize].site
    }

    pub fn origin(&self, place: PlaceId) -> Option<(Rank, Origin)> {
        let site = self.site(place);
        self.items.get(site.item as usize).map(|(item, rank)| (*rank, item.at(site.node)))
    }

    pub fn new_site(&mut self, origin: Origin, rank: Rank) -> Site<'a> {
        self.items.push((origin.item, rank));
        Site { item: self.items.len() as u32 - 1, node: origin.node, term: None }
    }

    #[inline]
    pub fn leaf(&mut self, value: ValueId, site: Site<'a>) -> Cell {
        Cell { value, place: self.place(site, 0) }
    }

    pub fn literal(&mut self, literal: Literal) -> ValueId {
        match literal {
            Literal::Symbol(symbol) => self.symbol(symbol),
            Literal::Int(number) => self.intern(Value::Int(number), 4),
            Literal::Role(role) => self.intern(Value::Role(role), 4),
        }
    }

    #[inline]
    pub fn symbol(&mut self, symbol: Symbol) -> ValueId {
        if let Some(&known) = self.by_symbol.get(&symbol) {
            return known;
        }
        let id = self.text(Cow::Borrowed(symbol.as_str()));
        self.by_symbol.insert(symbol, id);
        id
    }

    /// The symbol with this text. It dies with the store, which a [`Symbol`] would outlive.
    pub fn text(&mut self, text: Cow<'static, str>) -> ValueId {
        let hash = hash_all([&*text]);
        if let Some(known) = self.by_name.find(hash, |id| self.name(id) == Some(&text)) {
            return known;
        }
        let id = self.add(Value::Symbol(self.names.len() as u32), text.len());
        self.name_bytes += text.len();
        self.names.push(text);
        self.by_name.insert(hash, id);
        id
    }

    /// Makes a list of the cells that have been pending since `mark`.
    pub fn list(&mut self, mark: usize, site: Site<'a>) -> Cell {
        let first = self.parts.len();
        self.parts.extend_from_slice(&self.pending[mark..]);
        self.pending.truncate(mark);
        let elements = &self.parts[first..];
        let hash = hash_all(elements.iter().map(|cell| cell.value));
        let known = self.by_elements.find(hash, |id| match self.value(id) {
            Value::List { first, length } => {
                same_values(&self.parts[first as usize..][..length as usize], elements)
            }
            _ => false,
        });
        let value = known.unwrap_or_else(|| {
            let size = self.parts[first..].iter().map(|cell| self.size(cell.value) + 1).sum::<usize>();
            let length = (self.parts.len() - first) as u32;
            let id = self.add(Value::List { first: first as u32, length }, size + 2);
            self.by_elements.insert(hash, id);
            id
        });
        Cell { value, place: self.place(site, first) }
    }

    pub fn constructor(&mut self, name: ValueId, arguments: Cell) -> Cell {
        let size = self.size(name) + self.size(arguments.value);
        arguments.with(self.intern(Value::Constructor { name, parts: arguments.value }, size))
    }

    /// Makes a binder or a substitution of a list.
    pub fn wrap(&mut self, kind: fn(ValueId) -> Value, parts: Cell) -> Cell {
        parts.with(self.intern(kind(parts.value), self.size(parts.value)))
    }

    /// A value of the same kind as `like`, with the cells pending since `mark` for its parts.
    pub fn rebuild(&mut self, like: Cell, mark: usize) -> Cell {
        let parts = self.list(mark, self.site(like.place).computed());
        match self.value(like.value) {
            Value::Constructor { name, .. } => self.constructor(name, parts),
            Value::Binder(_) => self.wrap(Value::Binder, parts),
            Value::Substitution(_) => self.wrap(Value::Substitution, parts),
            _ => parts,
        }
    }

    fn intern(&mut self, value: Value, size: usize) -> ValueId {
        if let Some(&known) = self.by_value.get(&value) {
            return known;
        }
        let id = self.add(value, size);
        self.by_value.insert(value, id);
        id
    }

    fn add(&mut self, value: Value, size: usize) -> ValueId {
        self.values.push(value);
        self.sizes.push(size.try_into().unwrap_or(u32::MAX));
        ValueId(self.values.len() as u32 - 1)
    }

    #[inline]
    fn place(&mut self, site: Site<'a>, first: usize) -> PlaceId {
        self.places.push(Place { site, first: first as u32 });
        PlaceId(self.places.len() as u32 - 1)
    }
}

/// Values by their hash. Each entry keeps its hash, so that growing reads nothing else.
#[derive(Default)]
struct Interned(HashTable<(u64, ValueId)>);

impl Interned {
    #[inline]
    fn find(&self, hash: u64, is_it: impl Fn(ValueId) -> bool) -> Option<ValueId> {
        self.0.find(hash, |&(other, id)| other == hash && is_it(id)).map(|&(_, id)| id)
    }

    fn insert(&mut self, hash: u64, id: ValueId) {
        self.0.insert_unique(hash, (hash, id), |&(hash, _)| hash);
    }
}

#[inline]
pub(crate) fn same_values(left: &[Cell], right: &[Cell]) -> bool {
    left.len() == right.len() && left.iter().zip(right).all(|(left, right)| left.value == right.value)
}

pub(crate) fn hash_all<T: Hash>(parts: impl IntoIterator<Item = T>) -> u64 {
    // From a state of zero, leading zeros would leave no trace.
    let mut hasher = FxHasher::with_seed(1);
    parts.into_iter().for_each(|part| part.hash(&mut hasher));
    hasher.finish()
}
