//! Types, and `.fun` files as they are written.
//!
//! The refinement checker reads a [`Module`]. The machine never does: lowering also turns each
//! definition into plain [`Function`](crate::Function)s, which hold no [`Functional`] form.
//!
//! In a module, `Var` is a local variable, `Call(name, [])` names a definition, `Prim::Apply`
//! applies one argument, and a `Cons` has as many arguments as were written.

use std::sync::Arc;

use crate::{Formula, ItemId, NodeId, Symbol, Term};

/// The items of `.fun` files, with the part of the prelude that they use.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Module {
    pub data: Vec<Arc<Data>>,
    pub definitions: Vec<Arc<Definition>>,
}

/// `data Tree a = Leaf | Node a (Tree a) (Tree a)`, or `type Nat = { n : Int | n >= 0 }`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Data {
    pub id: ItemId,
    pub name: Symbol,
    /// Of the name.
    pub node: NodeId,
    pub parameters: Vec<Symbol>,
    pub constructors: Vec<Constructor>,
    /// In place of constructors.
    pub alias: Option<Type>,
    /// Whether the item has a syntax error, and so may lack constructors.
    pub broken: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Constructor {
    pub node: NodeId,
    pub name: Symbol,
    pub fields: Vec<Type>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Definition {
    pub id: ItemId,
    pub role: Role,
    /// Of the name, or else of the body.
    pub node: NodeId,
    pub signature: Type,
    pub body: Term,
}

/// What a [`Definition`] is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// `def name = …`
    Named(Symbol),
    /// An expression on a line of its own.
    Expression,
    /// `test name: …`, whose body is a boolean.
    Test(Symbol),
    /// `tabulate …`
    Tabulate,
}

impl Definition {
    pub fn name(&self) -> Option<Symbol> {
        match self.role {
            Role::Named(name) => Some(name),
            _ => None,
        }
    }
}

/// The forms that only `.fun` files have.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Functional {
    /// The parameter is a `Var`.
    Lambda { parameter: Term, annotation: Type, body: Term },
    /// The name is a `Var`. If it is `recursive`, the value may use it too.
    Let { name: Term, recursive: bool, value: Term, body: Term },
    Match { scrutinee: Term, arms: Vec<Arm> },
    Annotated { term: Term, annotation: Type },
    /// `{ x = 1 }`, or with a base `{ r with x = 1 }`. As a pattern it may leave fields out.
    Record { base: Option<Term>, fields: Vec<(Symbol, Term)> },
    Field { record: Term, name: Symbol },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Arm {
    pub pattern: Term,
    pub guard: Option<Term>,
    pub body: Term,
}

/// Writes the shared and the mutable traversals from one list of cases.
macro_rules! traversal {
    (children $name:ident $(<$life:lifetime>)?, $($mutable:tt)?) => {
        /// Calls `visit` on each direct subterm, but not on the predicates of annotations.
        pub fn $name$(<$life>)?(&$($life)? $($mutable)? self, visit: &mut dyn FnMut(&$($life)? $($mutable)? Term)) {
            match self {
                Functional::Lambda { parameter, body, .. } => [parameter, body].into_iter().for_each(visit),
                Functional::Let { name, value, body, .. } => [name, value, body].into_iter().for_each(visit),
                Functional::Match { scrutinee, arms } => {
                    visit(scrutinee);
                    for Arm { pattern, guard, body } in arms {
                        std::iter::once(pattern).chain(guard).chain([body]).for_each(&mut *visit);
                    }
                }
                Functional::Annotated { term, .. } | Functional::Field { record: term, .. } => visit(term),
                Functional::Record { base, fields } => {
                    if let Some(base) = base {
                        visit(base);
                    }
                    for (_, value) in fields {
                        visit(value);
                    }
                }
            }
        }
    };
    (types $name:ident $(<$life:lifetime>)?, $($mutable:tt)?) => {
        /// Calls `visit` on this type and on all below it, parents first.
        pub fn $name$(<$life>)?(&$($life)? $($mutable)? self, visit: &mut dyn FnMut(&$($life)? $($mutable)? Type)) {
            visit(self);
            match self {
                Type::Unstated | Type::Named(_) | Type::Variable(..) => {}
                Type::Data(_, _, parts) | Type::Tuple(parts) => {
                    for part in parts {
                        part.$name(visit);
                    }
                }
                Type::Record(fields) => {
                    for (_, field) in fields {
                        field.$name(visit);
                    }
                }
                Type::Arrow { parameter, result, .. } => {
                    parameter.$name(visit);
                    result.$name(visit);
                }
                Type::Refined { base, .. } => base.$name(visit),
            }
        }
    };
}

impl Functional {
    traversal!(children for_each_child<'a>,);
    traversal!(children for_each_child_mut, mut);

    /// The category of the names that key a record at run time, where it is a map.
    pub const FIELD_NAMES: &str = "field";
}

/// A type as it is written.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// Left out, to be inferred.
    Unstated,
    /// A category, or `int`, `string` or `bool`.
    Named(Symbol),
    /// `{ k : Int | k > 0 }`. The predicate names the value by a `Var` called `variable`. In a
    /// metafunction's signature, so may the later parameters and the result.
    Refined { variable: Symbol, base: Box<Type>, predicate: Formula },
    /// `a`. This and the rest occur only in a [`Module`].
    Variable(NodeId, Symbol),
    /// `Tree a`
    Data(NodeId, Symbol, Vec<Type>),
    Tuple(Vec<Type>),
    Record(Vec<(Symbol, Type)>),
    /// `(x : S) -> T`
    Arrow { name: Option<Symbol>, parameter: Box<Type>, result: Box<Type> },
}

impl Type {
    pub const INT: &str = "int";
    pub const BOOL: &str = "bool";
    pub const STRING: &str = "string";

    traversal!(types walk<'a>,);
    traversal!(types walk_mut, mut);

    /// The category that the type's values belong to, if it has one.
    pub fn sort(&self) -> Option<Symbol> {
        match self {
            Type::Named(name) => Some(*name),
            Type::Refined { base, .. } => base.sort(),
            _ => None,
        }
    }
}
