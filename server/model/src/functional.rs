//! Types, and `.fun` files as they are written.
//!
//! The refinement checker reads a [`Module`]. The machine never does: lowering also turns each
//! definition into plain [`Function`](crate::Function)s, which hold no [`Functional`] form.
//!
//! In a module, `Var` is a local variable, `Call(name, [])` names a definition, `Prim::Apply`
//! applies one argument, and a `Cons` has as many arguments as were written.

use std::sync::Arc;

use crate::{Formula, ItemId, NodeId, Prim, Symbol, Term, TermKind};

/// The items of one `.fun` file, with the part of the prelude that they use.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Module {
    pub data: Vec<Arc<Data>>,
    pub definitions: Vec<Arc<Definition>>,
}

impl Module {
    /// Ends the part of a name that the user wrote. What follows keeps it apart from its namesakes.
    pub const MARK: char = '#';

    /// The occurrence in the id of an item of the prelude, which counts as the file's own.
    pub const PRELUDE: u32 = u32::MAX;

    /// A name as the user reads it.
    pub fn spelling(name: &str) -> &str {
        name.split(Self::MARK).next().unwrap_or(name)
    }

    /// A copy in which each top-level name, where it is defined and where it is used, is renamed.
    pub fn renamed(&self, rename: &mut dyn FnMut(Namespace, Symbol) -> Symbol) -> Module {
        let mut module = self.clone();
        for data in module.data.iter_mut().map(Arc::make_mut) {
            data.name = rename(Namespace::Type, data.name);
            data.alias.iter_mut().for_each(|alias| rename_type(alias, rename));
            for constructor in &mut data.constructors {
                constructor.name = rename(Namespace::Constructor, constructor.name);
                constructor.fields.iter_mut().for_each(|field| rename_type(field, rename));
            }
        }
        for definition in module.definitions.iter_mut().map(Arc::make_mut) {
            if let Role::Named(name) = &mut definition.role {
                *name = rename(Namespace::Definition, *name);
            }
            rename_type(&mut definition.signature, rename);
            rename_term(&mut definition.body, rename);
        }
        module
    }

    /// The operation of `div` or `mod`, the two functions that no file defines.
    pub fn division(name: &str) -> Option<Prim> {
        match name {
            "div" => Some(Prim::Div),
            "mod" => Some(Prim::Mod),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Namespace {
    Type,
    Constructor,
    Definition,
}

fn rename_term(term: &mut Term, rename: &mut dyn FnMut(Namespace, Symbol) -> Symbol) {
    term.walk_mut(&mut |term| match &mut term.kind {
        TermKind::Call(name, _) => *name = rename(Namespace::Definition, *name),
        TermKind::Cons(name, _) => *name = rename(Namespace::Constructor, *name),
        TermKind::Functional(form) => {
            if let Functional::Lambda { annotation, .. } | Functional::Annotated { annotation, .. } =
                &mut **form
            {
                rename_type(annotation, rename);
            }
        }
        _ => {}
    });
}

fn rename_type(ty: &mut Type, rename: &mut dyn FnMut(Namespace, Symbol) -> Symbol) {
    ty.walk_mut(&mut |ty| match ty {
        Type::Data(_, name, _) => *name = rename(Namespace::Type, *name),
        Type::Refined { predicate, .. } => predicate.for_each_term_mut(&mut |term| rename_term(term, rename)),
        _ => {}
    });
}

impl Term {
    /// The leading parameters with their annotations, and the body under them.
    pub fn lambdas(&self) -> (Vec<(&Term, &Type)>, &Term) {
        let (mut parameters, mut body, mut next) = (Vec::new(), self, self);
        while let TermKind::Functional(form) = &next.kind {
            match &**form {
                Functional::Lambda { parameter, annotation, body: inner } => {
                    parameters.push((parameter, annotation));
                    (body, next) = (inner, inner);
                }
                Functional::Annotated { term, .. } => next = term,
                _ => break,
            }
        }
        (parameters, body)
    }

    /// The function at the head of nested [`Prim::Apply`]s, and its arguments in order.
    pub fn spine(&self) -> (&Term, Vec<&Term>) {
        let (mut head, mut arguments) = (self, Vec::new());
        while let TermKind::Prim(Prim::Apply, parts) = &head.kind {
            arguments.push(&parts[1]);
            head = &parts[0];
        }
        arguments.reverse();
        (head, arguments)
    }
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

impl Data {
    /// One of its fields, or what it is an alias of, with these types for its parameters.
    pub fn instance(&self, ty: &Type, arguments: &[Type]) -> Type {
        let each = |ty: &Type| self.instance(ty, arguments);
        match ty {
            Type::Variable(_, name) => {
                let place = self.parameters.iter().position(|parameter| parameter == name);
                place.and_then(|place| arguments.get(place)).unwrap_or(ty).clone()
            }
            Type::Data(_, name, parts) => Type::Data(NodeId::WHOLE, *name, parts.iter().map(each).collect()),
            Type::Tuple(parts) => Type::Tuple(parts.iter().map(each).collect()),
            Type::Record(fields) => Type::Record(fields.iter().map(|(name, ty)| (*name, each(ty))).collect()),
            Type::Arrow { name, parameter, result } => {
                Type::Arrow { name: *name, parameter: each(parameter).into(), result: each(result).into() }
            }
            Type::Refined { variable, base, predicate } => {
                Type::Refined { variable: *variable, base: each(base).into(), predicate: predicate.clone() }
            }
            Type::Unstated | Type::Named(_) => ty.clone(),
        }
    }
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
    /// Whether it is written with a parameter, or has the signature of a function.
    pub fn is_function(&self) -> bool {
        matches!(self.signature, Type::Arrow { .. })
            || matches!(&self.body.kind, TermKind::Functional(form) if matches!(**form, Functional::Lambda { .. }))
    }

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
    Lambda {
        parameter: Term,
        annotation: Type,
        body: Term,
    },
    /// The name is a `Var`. If it is `recursive`, the value may use it too.
    Let {
        name: Term,
        recursive: bool,
        value: Term,
        body: Term,
    },
    Match {
        scrutinee: Term,
        arms: Vec<Arm>,
    },
    Annotated {
        term: Term,
        annotation: Type,
    },
    /// `{ x = 1 }`, or with a base `{ r with x = 1 }`. As a pattern it may leave fields out.
    Record {
        base: Option<Term>,
        fields: Vec<(Symbol, Term)>,
    },
    Field {
        record: Term,
        name: Symbol,
    },
    /// `p ==> q`, in a predicate.
    Implies([Term; 2]),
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
                Functional::Implies(parts) => IntoIterator::into_iter(parts).for_each(visit),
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
    Refined {
        variable: Symbol,
        base: Box<Type>,
        predicate: Formula,
    },
    /// `a`. This and the rest occur only in a [`Module`].
    Variable(NodeId, Symbol),
    /// `Tree a`
    Data(NodeId, Symbol, Vec<Type>),
    Tuple(Vec<Type>),
    Record(Vec<(Symbol, Type)>),
    /// `(x : S) -> T`
    Arrow {
        name: Option<Symbol>,
        parameter: Box<Type>,
        result: Box<Type>,
    },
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
