//! Plain types, which have no predicates, and their unification.
//!
//! This is Hindley–Milner with levels. A record is a row of fields that ends either closed or in
//! a variable, so that `\r -> r.x` takes any record with an `x`.

use std::cell::RefCell;

use model::{Budget, Cancelled, Symbol};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Ty(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Head {
    Int,
    Bool,
    String,
    /// A category of a `.lan` file.
    Sort(Symbol),
    Data(Symbol),
    Tuple,
    /// `[parameter, result]`
    Arrow,
    /// `[field, the other fields]`
    Field(Symbol),
    NoFields,
}

#[derive(Clone, Debug)]
pub(crate) enum Node {
    Unknown {
        level: u32,
    },
    Link(Ty),
    /// A variable that is quantified, and so equals only itself.
    Parameter(Option<Symbol>),
    Apply(Head, Vec<Ty>),
}

#[derive(Clone, Debug)]
pub(crate) struct Scheme {
    pub quantified: Vec<Ty>,
    pub ty: Ty,
}

impl From<Ty> for Scheme {
    fn from(ty: Ty) -> Scheme {
        Scheme { quantified: Vec::new(), ty }
    }
}

pub(crate) struct Types<'c> {
    nodes: Vec<Node>,
    pub level: u32,
    /// Nested definitions can double a type at each level. Walks stop when this runs out.
    budget: RefCell<Budget<'c>>,
}

impl<'c> Types<'c> {
    pub const INT: Ty = Ty(0);
    pub const BOOL: Ty = Ty(1);
    pub const STRING: Ty = Ty(2);
    pub const NO_FIELDS: Ty = Ty(3);
    const WORK_PER_ITEM: u64 = 1_000_000;

    pub fn new(cancelled: Cancelled<'c>) -> Types<'c> {
        let heads = [Head::Int, Head::Bool, Head::String, Head::NoFields];
        let nodes = heads.map(|head| Node::Apply(head, Vec::new())).into();
        Types { nodes, level: 0, budget: Budget::new(Self::WORK_PER_ITEM, cancelled).into() }
    }

    /// Starts on another item, and says whether the last one had budget enough.
    pub fn next_item(&self) -> bool {
        self.budget.replace_with(|last| last.part(Self::WORK_PER_ITEM)).left() > 0
    }

    /// Pays for one step of a walk over a type.
    pub fn step(&self) -> bool {
        self.budget.borrow_mut().spend(1).is_ok()
    }

    pub fn is_cancelled(&self) -> bool {
        self.budget.borrow().is_cancelled()
    }

    fn add(&mut self, node: Node) -> Ty {
        self.nodes.push(node);
        Ty(self.nodes.len() as u32 - 1)
    }

    pub fn unknown(&mut self) -> Ty {
        self.add(Node::Unknown { level: self.level })
    }

    pub fn parameter(&mut self, name: Symbol) -> Ty {
        self.add(Node::Parameter(Some(name)))
    }

    pub fn apply(&mut self, head: Head, parts: Vec<Ty>) -> Ty {
        self.add(Node::Apply(head, parts))
    }

    pub fn arrow(&mut self, parameter: Ty, result: Ty) -> Ty {
        self.apply(Head::Arrow, vec![parameter, result])
    }

    pub fn record(&mut self, fields: impl DoubleEndedIterator<Item = (Symbol, Ty)>, rest: Ty) -> Ty {
        fields.rev().fold(rest, |rest, (name, field)| self.apply(Head::Field(name), vec![field, rest]))
    }

    pub fn resolve(&self, mut ty: Ty) -> Ty {
        while let Node::Link(next) = self.nodes[ty.0 as usize] {
            ty = next;
        }
        ty
    }

    pub fn node(&self, ty: Ty) -> &Node {
        &self.nodes[self.resolve(ty).0 as usize]
    }

    pub fn head(&self, ty: Ty) -> Option<Head> {
        match self.node(ty) {
            Node::Apply(head, _) => Some(*head),
            _ => None,
        }
    }

    pub fn parts(&self, ty: Ty) -> &[Ty] {
        match self.node(ty) {
            Node::Apply(_, parts) => parts,
            _ => &[],
        }
    }

    /// The fields of a record by name, and the end of its row.
    pub fn fields(&self, mut row: Ty) -> (Vec<(Symbol, Ty)>, Ty) {
        let mut fields = Vec::new();
        while let Node::Apply(Head::Field(name), parts) = self.node(row) {
            fields.push((*name, parts[0]));
            row = parts[1];
        }
        fields.sort_by_key(|(name, _)| *name);
        (fields, self.resolve(row))
    }

    /// The type as a file would state it. Its variables have no names, and a record has only its known fields.
    pub fn stated(&self, ty: Ty) -> model::Type {
        use model::{NodeId, Type};
        let mut parts = self.parts(ty).iter().map(|part| self.stated(*part));
        match self.head(ty).filter(|_| self.step()) {
            None => Type::Variable(NodeId::WHOLE, "_".into()),
            Some(Head::Int) => Type::Named(Type::INT.into()),
            Some(Head::Bool) => Type::Named(Type::BOOL.into()),
            Some(Head::String) => Type::Named(Type::STRING.into()),
            Some(Head::Sort(name)) => Type::Named(name),
            Some(Head::Data(name)) => Type::Data(NodeId::WHOLE, name, parts.collect()),
            Some(Head::Tuple) => Type::Tuple(parts.collect()),
            Some(Head::Arrow) => {
                let [parameter, result] = [(); 2].map(|()| Box::new(parts.next().unwrap_or(Type::Unstated)));
                Type::Arrow { name: None, parameter, result }
            }
            Some(Head::Field(_) | Head::NoFields) => Type::Record(
                self.fields(ty).0.into_iter().map(|(name, ty)| (name, self.stated(ty))).collect(),
            ),
        }
    }

    pub fn unify(&mut self, left: Ty, right: Ty) -> bool {
        let (left, right) = (self.resolve(left), self.resolve(right));
        if left == right || !self.step() {
            return true;
        }
        match (self.node(left).clone(), self.node(right).clone()) {
            (_, Node::Unknown { level }) => self.solve(right, level, left),
            (Node::Unknown { level }, _) => self.solve(left, level, right),
            (Node::Apply(Head::Field(_), _), Node::Apply(Head::Field(_), _)) => self.unify_rows(left, right),
            (Node::Apply(head, parts), Node::Apply(other, others)) => {
                head == other
                    && parts.len() == others.len()
                    && parts.into_iter().zip(others).all(|(part, other)| self.unify(part, other))
            }
            _ => false,
        }
    }

    fn unify_rows(&mut self, left: Ty, right: Ty) -> bool {
        let ((left, left_end), (mut right, right_end)) = (self.fields(left), self.fields(right));
        let mut only_left = Vec::new();
        let mut shared = Vec::new();
        for (name, field) in left {
            match right.iter().position(|(other, _)| *other == name) {
                Some(index) => shared.push((field, right.remove(index).1)),
                None => only_left.push((name, field)),
            }
        }
        let ends_agree = if left_end == right_end {
            only_left.is_empty() && right.is_empty()
        } else {
            let rest = self.unknown();
            let (for_left, for_right) =
                (self.record(right.into_iter(), rest), self.record(only_left.into_iter(), rest));
            self.unify(left_end, for_left) && self.unify(right_end, for_right)
        };
        ends_agree && shared.into_iter().all(|(field, other)| self.unify(field, other))
    }

    fn solve(&mut self, unknown: Ty, level: u32, value: Ty) -> bool {
        let variables = self.variables(value);
        if variables.contains(&unknown) {
            return false;
        }
        // A walk that was cut short may have missed a cycle.
        if !self.step() {
            return true;
        }
        for variable in variables {
            if let Node::Unknown { level: own } = &mut self.nodes[variable.0 as usize] {
                *own = level.min(*own);
            }
        }
        self.nodes[unknown.0 as usize] = Node::Link(value);
        true
    }

    /// The unknowns and parameters of a type, from left to right.
    pub fn variables(&self, ty: Ty) -> Vec<Ty> {
        let mut found = indexmap::IndexSet::<Ty, rustc_hash::FxBuildHasher>::default();
        let mut pending = vec![ty];
        while let Some(ty) = pending.pop().filter(|_| self.step()) {
            match self.node(ty) {
                Node::Apply(_, parts) => pending.extend(parts.iter().rev()),
                _ => drop(found.insert(self.resolve(ty))),
            }
        }
        found.into_iter().collect()
    }

    /// Quantifies the unknowns that were made below the current level.
    pub fn generalize(&mut self, ty: Ty) -> Scheme {
        let mut quantified = self.variables(ty);
        quantified.retain(|variable| match self.nodes[variable.0 as usize] {
            Node::Unknown { level } => level > self.level,
            _ => self.level == 0,
        });
        for variable in &quantified {
            if let node @ Node::Unknown { .. } = &mut self.nodes[variable.0 as usize] {
                *node = Node::Parameter(None);
            }
        }
        Scheme { quantified, ty }
    }

    pub fn instantiate(&mut self, scheme: &Scheme) -> Ty {
        if scheme.quantified.is_empty() {
            return scheme.ty;
        }
        let mut copies = scheme.quantified.iter().map(|variable| (*variable, self.unknown())).collect();
        self.copy(scheme.ty, &mut copies)
    }

    fn copy(&mut self, ty: Ty, copies: &mut FxHashMap<Ty, Ty>) -> Ty {
        let ty = self.resolve(ty);
        if let Some(copy) = copies.get(&ty) {
            return *copy;
        }
        let copy = match self.node(ty).clone() {
            Node::Apply(head, parts) if !parts.is_empty() && self.step() => {
                let parts = parts.into_iter().map(|part| self.copy(part, copies)).collect();
                self.apply(head, parts)
            }
            _ => ty,
        };
        copies.insert(ty, copy);
        copy
    }
}
