//! The forms that only functions' bodies have. Each binds variables of the meta-language.

use crate::{Symbol, Term};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Functional {
    Lambda { parameter: Symbol, body: Term },
}

impl Functional {
    pub fn for_each_child<'a>(&'a self, visit: &mut dyn FnMut(&'a Term)) {
        match self {
            Functional::Lambda { body, .. } => visit(body),
        }
    }

    pub fn for_each_child_mut(&mut self, visit: &mut dyn FnMut(&mut Term)) {
        match self {
            Functional::Lambda { body, .. } => visit(body),
        }
    }
}

/// The declared type of a function's parameter or result.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// Left out, to be inferred.
    Unstated,
    /// A category, or `int`, `string` or `bool`.
    Named(Symbol),
    /// `{ k : Int | k > 0 }`
    Refined { variable: Symbol, base: Box<Type>, predicate: crate::Formula },
}

impl Type {
    /// The category that the type's values belong to, if it has one.
    pub fn sort(&self) -> Option<Symbol> {
        match self {
            Type::Unstated => None,
            Type::Named(name) => Some(*name),
            Type::Refined { base, .. } => base.sort(),
        }
    }
}
