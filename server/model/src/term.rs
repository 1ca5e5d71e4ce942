//! Terms: the patterns of productions and rules, programs, and results.
//!
//! A term has the same shape whatever notation it was written in: `λx:T. e` is
//! `Cons(abs, [T, Bind(x, e)])`. Sorts are ordered, so a production that is a lone name or a lone
//! category (`e ::= x | v`) leaves no node. A lone integer, string, boolean or run-time name
//! (`e ::= n @num`) is an ordinary constructor.

use crate::{BigInt, Functional, NodeId, Spelling, Symbol};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Term {
    pub node: NodeId,
    pub kind: TermKind,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TermKind {
    /// Broken text, already reported; or, in a result, a part too deep to show.
    Missing,
    /// `_`, and any unknown of a result that occurs once.
    Wildcard,
    /// A metavariable, or an unknown (whose name starts with `?`).
    Var(Var),
    /// `ei`: one member of the family that a range such as `e1, ..., en` names. A family and a
    /// plain metavariable of the same name are unrelated.
    Member {
        family: Var,
        index: Box<Term>,
    },
    /// A program's own name. `sort` is a category of names.
    Name {
        sort: Symbol,
        text: Symbol,
    },
    Int(BigInt),
    Str(String),
    Bool(bool),
    Cons(Symbol, Vec<Term>),
    /// `(x)E`. It binds, in `body`, every name of the category `sort` that `binder` holds: one
    /// name, a sequence of them, or a pattern. A name with two scopes is in two `Bind`s.
    Bind {
        sort: Symbol,
        binder: Box<Term>,
        body: Box<Term>,
    },
    /// `body[new/old]`. With sequences for `new` and `old` it is simultaneous.
    Subst {
        body: Box<Term>,
        new: Box<Term>,
        old: Box<Term>,
        spelling: Spelling,
    },
    /// `[]`
    Hole,
    /// `E[e]`
    Plug {
        context: Box<Term>,
        term: Box<Term>,
    },
    Seq(Vec<Item>),
    /// An element of a sequence that has several slots, an entry of a map, or a tuple.
    Tuple(Vec<Term>),
    /// `{k ↦ v, …}` or `∅`. Each element is a `Tuple` of a key and a value.
    Map(Vec<Item>),
    Set(Vec<Item>),
    Bag(Vec<Item>),
    Prim(Prim, Vec<Term>),
    /// A function with all its arguments.
    Call(Symbol, Vec<Term>),
    /// A function with only its first arguments: a value, which [`Prim::Apply`] gives one more.
    Closure(Symbol, Vec<Term>),
    Functional(Box<Functional>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Var {
    /// As written: `E1'`. A family has no index in its name: `e'` for `e1', ..., en'`.
    pub name: Symbol,
    /// `None` where only the name tells: see [`Grammar::category_of`](crate::Grammar::category_of).
    pub category: Option<Symbol>,
}

/// A part of a sequence, map, set or bag.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Item {
    One(Term),
    /// `e1, ..., en`: the element, once for each value of the index. It may be empty.
    Range(Term, Box<Bounds>),
}

/// `index ∈ from..to`, with both ends included.
///
/// An end is an `Int`, an index variable (a `Var` with no category), or a sum or difference of them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Bounds {
    /// Bound by the range. Its members are `Member { index: Var(index) }`.
    pub index: Symbol,
    pub from: Term,
    pub to: Term,
}

/// A built-in operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Prim {
    Add,
    Sub,
    Mul,
    /// Euclidean, as is `Mod`.
    Div,
    Mod,
    Neg,
    /// A comparison as a boolean.
    Test(crate::Relation),
    Not,
    /// `And`, `Or` and `If` evaluate only the operands that they need.
    And,
    Or,
    If,
    /// `[closure, argument]`
    Apply,
    /// Of strings, or of sequences.
    Concat,
    /// Of a string, sequence, map, set or bag.
    Size,
    /// An integer, boolean, name or string as a string.
    Text,
    /// `Γ(x)`: `[map or environment, key]`. Where there is no entry, the premise fails.
    Lookup,
    /// `μ[a ↦ v]`: `[map, key, value]`
    Update,
    /// `Γ, x:T`: `[map, key, value]`, or `[map, key]` for `Gamma, X`. It means what `Update` does.
    Extend,
    /// `Γ1, Γ2`: an ordered environment, and then the entries of another.
    Append,
    /// The keys of a map or an environment, as a set.
    Domain,
    /// `fv(t)`: the set of free names.
    FreeNames,
    /// `∪`. Of two maps, the right one's entries win.
    Union,
    /// `⊎`: the sum of bags; the union of sets or maps that must be disjoint. As a pattern it
    /// picks the listed elements and leaves the rest.
    Sum,
    Intersection,
    /// Of sets or bags; or a map without a set of keys.
    Difference,
}

impl Var {
    pub fn named(name: Symbol) -> Var {
        Var { name, category: None }
    }
}

impl Item {
    pub fn term(&self) -> &Term {
        match self {
            Item::One(term) | Item::Range(term, _) => term,
        }
    }
}

impl From<Var> for Term {
    fn from(var: Var) -> Term {
        TermKind::Var(var).into()
    }
}

impl From<Functional> for TermKind {
    fn from(form: Functional) -> TermKind {
        TermKind::Functional(Box::new(form))
    }
}

impl From<Functional> for Term {
    fn from(form: Functional) -> Term {
        TermKind::from(form).into()
    }
}

impl From<TermKind> for Term {
    fn from(kind: TermKind) -> Term {
        Term { node: NodeId::WHOLE, kind }
    }
}

/// Writes the shared and the mutable traversal from one list of cases.
macro_rules! children {
    ($name:ident $(<$life:lifetime>)?, $($mutable:tt)?) => {
        /// Calls `visit` on each direct subterm, from left to right.
        pub fn $name$(<$life>)?(&$($life)? $($mutable)? self, visit: &mut dyn FnMut(&$($life)? $($mutable)? Term)) {
            use TermKind::*;
            match &$($mutable)? self.kind {
                Missing | Wildcard | Var(_) | Name { .. } | Int(_) | Str(_) | Bool(_) | Hole => {}
                Member { index, .. } => visit(index),
                Cons(_, terms) | Tuple(terms) | Prim(_, terms) | Call(_, terms) | Closure(_, terms) => {
                    for term in terms {
                        visit(term);
                    }
                }
                Bind { binder: first, body: second, .. } | Plug { context: first, term: second } => {
                    visit(first);
                    visit(second);
                }
                Subst { body, new, old, .. } => {
                    visit(body);
                    visit(new);
                    visit(old);
                }
                Seq(items) | Map(items) | Set(items) | Bag(items) => {
                    for item in items {
                        match item {
                            Item::One(term) => visit(term),
                            Item::Range(term, bounds) => {
                                visit(term);
                                visit(&$($mutable)? bounds.from);
                                visit(&$($mutable)? bounds.to);
                            }
                        }
                    }
                }
                Functional(functional) => functional.$name(visit),
            }
        }
    };
}

impl Term {
    pub fn prim(prim: Prim, operands: impl Into<Vec<Term>>) -> Term {
        TermKind::Prim(prim, operands.into()).into()
    }

    /// This closure, applied to one argument after another.
    pub fn applied(self, arguments: impl IntoIterator<Item = Term>) -> Term {
        arguments.into_iter().fold(self, |function, argument| Term::prim(Prim::Apply, [function, argument]))
    }

    children!(for_each_child<'a>,);
    children!(for_each_child_mut, mut);

    /// Calls `visit` on this term and on all below it, parents first.
    pub fn walk<'a>(&'a self, visit: &mut dyn FnMut(&'a Term)) {
        visit(self);
        self.for_each_child(&mut |child| child.walk(visit));
    }

    pub fn walk_mut(&mut self, visit: &mut dyn FnMut(&mut Term)) {
        visit(self);
        self.for_each_child_mut(&mut |child| child.walk_mut(visit));
    }

    /// Whether `test` holds of this term or of one below it.
    pub fn any(&self, test: impl Fn(&Term) -> bool) -> bool {
        fn search(term: &Term, test: &dyn Fn(&Term) -> bool) -> bool {
            let mut found = test(term);
            term.for_each_child(&mut |child| found = found || search(child, test));
            found
        }
        search(self, &test)
    }

    /// Whether a part is evaluated, so that the term cannot be matched as a pattern.
    pub fn computes(&self) -> bool {
        self.any(|part| matches!(part.kind, TermKind::Subst { .. } | TermKind::Prim(..) | TermKind::Call(..)))
    }

    /// Whether the term is only put together: it does not compute, and plugs no context.
    pub fn is_plain(&self) -> bool {
        !self.computes() && !self.any(|part| matches!(part.kind, TermKind::Plug { .. }))
    }

    /// Whether two patterns differ in a constructor or a literal, so that no term fits both.
    pub fn clashes(&self, other: &Term) -> bool {
        use TermKind::*;
        match (&self.kind, &other.kind) {
            (Cons(name, _), Cons(other, _)) if name != other => true,
            (Cons(_, parts), Cons(_, others)) | (Tuple(parts), Tuple(others)) => {
                parts.iter().zip(others).any(|(part, other)| part.clashes(other))
            }
            (Int(_), Int(_)) | (Str(_), Str(_)) | (Bool(_), Bool(_)) => self.kind != other.kind,
            _ => false,
        }
    }

    /// The operands of a chain of one operation, however it nests.
    pub fn operands(&self, prim: Prim) -> Vec<&Term> {
        match &self.kind {
            TermKind::Prim(own, parts) if *own == prim => {
                parts.iter().flat_map(|part| part.operands(prim)).collect()
            }
            _ => vec![self],
        }
    }

    /// The value of an index that has no variable.
    pub fn index_value(&self) -> Option<i64> {
        match &self.kind {
            TermKind::Int(value) => value.try_into().ok(),
            TermKind::Prim(Prim::Add, sides) => sides[0].index_value()?.checked_add(sides[1].index_value()?),
            TermKind::Prim(Prim::Sub, sides) => sides[0].index_value()?.checked_sub(sides[1].index_value()?),
            _ => None,
        }
    }

    /// A copy with no node ids, which equals any other term that is written alike.
    pub fn unplaced(&self) -> Term {
        let mut copy = self.clone();
        copy.walk_mut(&mut |term| term.node = NodeId::WHOLE);
        copy
    }

    /// Replaces each variable that `value` gives a term for. It knows nothing of binders.
    pub fn substitute(&mut self, value: &dyn Fn(Symbol) -> Option<Term>) {
        match self.as_var().and_then(|var| value(var.name)) {
            Some(term) => *self = term,
            None => self.for_each_child_mut(&mut |child| child.substitute(value)),
        }
    }

    pub fn as_var(&self) -> Option<Var> {
        match self.kind {
            TermKind::Var(var) => Some(var),
            _ => None,
        }
    }

    /// The metavariable that this is, or the family that it is a member of.
    pub fn metavariable(&self) -> Option<Var> {
        match self.kind {
            TermKind::Var(var) | TermKind::Member { family: var, .. } => Some(var),
            _ => None,
        }
    }

    /// Each occurrence of a metavariable or a family, from left to right.
    pub fn metavariables(&self) -> Vec<Var> {
        let mut found = Vec::new();
        self.walk(&mut |part| found.extend(part.metavariable()));
        found
    }

    pub fn as_cons(&self) -> Option<(Symbol, &[Term])> {
        match &self.kind {
            TermKind::Cons(name, args) => Some((*name, args)),
            _ => None,
        }
    }
}
