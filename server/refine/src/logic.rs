//! The terms that the solver reasons about.
//!
//! There are three sorts. Every value that is neither an integer nor a boolean has the one sort
//! `Value`, a free algebra that also holds boxed integers and booleans. That is how a polymorphic
//! measure needs only one definition.

use std::rc::Rc;

use model::{BigInt, Relation, Symbol};

use crate::{program::GlobalId, refined::Shape};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Sort {
    Int,
    Bool,
    Value,
}

/// An index into the checker's table of [`Variable`]s.
pub(crate) type Var = usize;

#[derive(Clone)]
pub(crate) struct Variable {
    pub name: Symbol,
    pub sort: Sort,
    /// The checker invented it, and no source name refers to it.
    pub temporary: bool,
    /// If it is the result of calling `name`, the arguments.
    pub arguments: Vec<Logic>,
    /// That of its type, if it has one.
    pub shape: Option<Shape>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Constructor {
    pub name: Symbol,
    pub arity: usize,
}

impl Constructor {
    pub const TUPLE: &str = ",";

    pub fn tuple(arity: usize) -> Constructor {
        Constructor { name: Symbol::new(Self::TUPLE), arity }
    }

    /// Each string literal is a constant of its own.
    pub fn string(text: &str) -> Constructor {
        Constructor { name: Symbol::new(&format!("{text:?}")), arity: 0 }
    }

    /// So is each of a program's names.
    pub fn name(text: &str) -> Constructor {
        Constructor { name: Symbol::new(&format!("'{text}")), arity: 0 }
    }

    /// The fields are in order of name.
    pub fn record(fields: &[&str]) -> Constructor {
        Constructor { name: Symbol::new(&format!("{{{}", fields.join(" "))), arity: fields.len() }
    }

    pub fn record_fields(self) -> Option<impl Iterator<Item = &'static str>> {
        self.name.as_str().strip_prefix('{').map(str::split_whitespace)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Op {
    Var(Var),
    /// The value that a refinement speaks of. Predicates do not nest, so it needs no name.
    This,
    Int(BigInt),
    Bool(bool),
    Add,
    Sub,
    Mul,
    Div,
    Mod,
    Neg,
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Not,
    And,
    Or,
    Implies,
    /// Conjunction and disjunction of any number of facts, in no order.
    All,
    Any,
    If,
    /// `[variable, …, body]`
    Exists,
    Construct(Constructor),
    Is(Constructor),
    Select(Constructor, usize),
    Box,
    Unbox,
    /// A function of the program. The solver knows it by its unfoldings, if it is a measure.
    Call(GlobalId),
    /// `[fuel, arguments…]`: that call unfolds to its end within the fuel.
    Unfolds(GlobalId),
    Field(Symbol),
    Member(Symbol),
    /// `[name, body]`. It is not a constructor, since `λx.x` equals `λy.y`.
    Bind,
    /// An operation of which the solver knows only that it is a function.
    Builtin(model::Prim),
}

impl Op {
    pub fn comparison(relation: Relation) -> Option<Op> {
        Some(match relation {
            Relation::Equal => Op::Equal,
            Relation::Unequal => Op::Unequal,
            Relation::Less => Op::Less,
            Relation::AtMost => Op::AtMost,
            Relation::Greater => Op::Greater,
            Relation::AtLeast => Op::AtLeast,
            Relation::In | Relation::NotIn | Relation::Subset | Relation::Fresh => return None,
        })
    }

    pub fn of(prim: model::Prim) -> Option<Op> {
        use model::Prim;
        Some(match prim {
            Prim::Add => Op::Add,
            Prim::Sub => Op::Sub,
            Prim::Mul => Op::Mul,
            Prim::Div => Op::Div,
            Prim::Mod => Op::Mod,
            Prim::Neg => Op::Neg,
            Prim::Not => Op::Not,
            Prim::And => Op::And,
            Prim::Or => Op::Or,
            Prim::Test(relation) => return Op::comparison(relation),
            _ => return None,
        })
    }

    /// The sort of the operands and that of the result, for an operator that fixes them.
    pub fn signature(&self) -> Option<(Sort, Sort)> {
        Some(match self {
            Op::Add | Op::Sub | Op::Mul | Op::Div | Op::Mod | Op::Neg => (Sort::Int, Sort::Int),
            Op::Less | Op::AtMost | Op::Greater | Op::AtLeast => (Sort::Int, Sort::Bool),
            Op::Not | Op::And | Op::Or | Op::Implies | Op::All | Op::Any => (Sort::Bool, Sort::Bool),
            Op::Is(_) | Op::Member(_) => (Sort::Value, Sort::Bool),
            Op::Builtin(model::Prim::Size) => (Sort::Value, Sort::Int),
            Op::Builtin(model::Prim::Test(_)) => (Sort::Value, Sort::Bool),
            Op::Construct(_) | Op::Select(..) | Op::Field(_) | Op::Bind | Op::Builtin(_) => {
                (Sort::Value, Sort::Value)
            }
            _ => return None,
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Logic(Rc<Node>);

#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Node {
    /// The number of nodes, counting a shared one each time.
    pub size: usize,
    pub op: Op,
    pub sort: Sort,
    pub parts: Vec<Logic>,
}

impl std::ops::Deref for Logic {
    type Target = Node;

    fn deref(&self) -> &Node {
        &self.0
    }
}

impl Logic {
    pub fn raw(op: Op, sort: Sort, parts: Vec<Logic>) -> Logic {
        let size = parts.iter().fold(1, |size: usize, part| size.saturating_add(part.size));
        Logic(Rc::new(Node { size, op, sort, parts }))
    }

    pub fn leaf(op: Op, sort: Sort) -> Logic {
        Logic::raw(op, sort, Vec::new())
    }

    pub fn int(value: impl Into<BigInt>) -> Logic {
        Logic::leaf(Op::Int(value.into()), Sort::Int)
    }

    pub fn bool(value: bool) -> Logic {
        Logic::leaf(Op::Bool(value), Sort::Bool)
    }

    /// Applies an operator, boxing or unboxing the operands as it needs. Arithmetic is never
    /// evaluated, so that a type reads as its expression does.
    pub fn apply(op: Op, parts: impl IntoIterator<Item = Logic>) -> Logic {
        let mut parts: Vec<Logic> = parts.into_iter().collect();
        let Some((operand, result)) = op.signature() else {
            let compared = &mut parts[usize::from(op == Op::If)..];
            let bare = [compared[0].unboxed().clone(), compared[1].unboxed().clone()];
            let sort = if bare[0].sort == bare[1].sort { bare[0].sort } else { Sort::Value };
            compared.clone_from_slice(&bare.map(|part| part.at(sort)));
            let result = if op == Op::If { sort } else { Sort::Bool };
            return Logic::raw(op, result, parts);
        };
        parts.iter_mut().for_each(|part| *part = part.at(operand));
        match (&op, parts.first().map(|part| &part.op)) {
            (Op::Is(wanted), Some(Op::Construct(found))) => return Logic::bool(wanted == found),
            (Op::Select(wanted, index), Some(Op::Construct(found))) if wanted == found => {
                return parts[0].parts[*index].clone();
            }
            (Op::All | Op::Any, _) => {
                let unit = op == Op::All;
                if parts.iter().any(|part| part.op == Op::Bool(!unit)) {
                    return Logic::bool(!unit);
                }
                parts.retain(|part| part.op != Op::Bool(unit));
                if parts.len() < 2 {
                    return parts.pop().unwrap_or_else(|| Logic::bool(unit));
                }
            }
            _ => {}
        }
        Logic::raw(op, result, parts)
    }

    pub fn all(facts: impl IntoIterator<Item = Logic>) -> Logic {
        Logic::apply(Op::All, facts)
    }

    pub fn equals(&self, other: &Logic) -> Logic {
        Logic::apply(Op::Equal, [self.clone(), other.clone()])
    }

    pub fn negated(&self) -> Logic {
        let opposite = match self.op {
            Op::Bool(value) => return Logic::bool(!value),
            Op::Not => return self.parts[0].clone(),
            Op::Equal => Op::Unequal,
            Op::Unequal => Op::Equal,
            Op::Less => Op::AtLeast,
            Op::AtMost => Op::Greater,
            Op::Greater => Op::AtMost,
            Op::AtLeast => Op::Less,
            _ => return Logic::apply(Op::Not, [self.clone()]),
        };
        Logic::raw(opposite, Sort::Bool, self.parts.clone())
    }

    pub fn implies(&self, fact: Logic) -> Logic {
        match (self.truth(), fact.is_true()) {
            (Some(true), _) | (_, true) => fact,
            (Some(false), _) => Logic::bool(true),
            (None, _) => Logic::apply(Op::Implies, [self.clone(), fact]),
        }
    }

    fn truth(&self) -> Option<bool> {
        match self.op {
            Op::Bool(value) => Some(value),
            Op::Not => self.parts[0].truth().map(|value| !value),
            _ => None,
        }
    }

    pub fn is_true(&self) -> bool {
        self.op == Op::Bool(true)
    }

    /// The same value at another sort.
    pub fn at(&self, sort: Sort) -> Logic {
        match (&self.op, self.sort, sort) {
            _ if self.sort == sort => self.clone(),
            (Op::Box | Op::Unbox, ..) if self.parts[0].sort == sort => self.parts[0].clone(),
            (_, _, Sort::Value) => Logic::raw(Op::Box, sort, vec![self.clone()]),
            _ => Logic::raw(Op::Unbox, sort, vec![self.at(Sort::Value)]),
        }
    }

    fn unboxed(&self) -> &Logic {
        if self.op == Op::Box { &self.parts[0] } else { self }
    }

    /// The term without its change of sort, which users never see.
    pub fn bare(&self) -> &Logic {
        if matches!(self.op, Op::Box | Op::Unbox) { self.parts[0].bare() } else { self }
    }

    pub fn as_var(&self) -> Option<Var> {
        match self.bare().op {
            Op::Var(var) => Some(var),
            _ => None,
        }
    }

    /// Replaces the leaves for which `replacement` has a term.
    pub fn substitute(&self, replacement: &mut dyn FnMut(&Op) -> Option<Logic>) -> Logic {
        if self.parts.is_empty() {
            return replacement(&self.op).map_or_else(|| self.clone(), |term| term.at(self.sort));
        }
        let parts: Vec<Logic> = self.parts.iter().map(|part| part.substitute(replacement)).collect();
        if parts.iter().zip(&self.parts).all(|(new, old)| Rc::ptr_eq(&new.0, &old.0)) {
            return self.clone();
        }
        match self.op {
            Op::Box | Op::Unbox => parts[0].at(self.sort),
            Op::Call(_) | Op::Exists => Logic::raw(self.op.clone(), self.sort, parts),
            Op::Implies => parts[0].implies(parts[1].clone()),
            _ => Logic::apply(self.op.clone(), parts).at(self.sort),
        }
    }

    /// What a predicate says of `value`.
    pub fn of(&self, value: &Logic) -> Logic {
        self.substitute(&mut |op| (*op == Op::This).then(|| value.clone()))
    }

    pub fn walk<'a>(&'a self, visit: &mut dyn FnMut(&'a Logic)) {
        visit(self);
        self.parts.iter().for_each(|part| part.walk(visit));
    }

    pub fn has(&self, test: &dyn Fn(&Op) -> bool) -> bool {
        test(&self.op) || self.parts.iter().any(|part| part.has(test))
    }

    pub fn variables(&self) -> Vec<Var> {
        let mut found = Vec::new();
        self.walk(&mut |term| {
            if let Op::Var(var) = term.op {
                found.push(var);
            }
        });
        found
    }

    /// Adds the conjuncts that are not `true`.
    pub fn split(&self, conjuncts: &mut Vec<Logic>) {
        match self.op {
            Op::And | Op::All => self.parts.iter().for_each(|part| part.split(conjuncts)),
            Op::Bool(true) => {}
            _ => conjuncts.push(self.clone()),
        }
    }
}
