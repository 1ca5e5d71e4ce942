//! The one form that the checker reads, whichever kind of file it came from.
//!
//! Names are resolved to unique ids, and every expression has its plain type.

use std::rc::Rc;

use model::{BigInt, Cancelled, ItemId, NodeId, Origin, Role, Symbol};
use rustc_hash::FxHashMap;

use crate::{
    logic::{Constructor, Op},
    plain::{Head, Scheme, Ty, Types},
};

pub(crate) struct Program<'c> {
    pub types: Types<'c>,
    pub locals: Vec<Local>,
    pub data: FxHashMap<Symbol, DataType>,
    /// The data type and the declared fields of each `.fun` constructor.
    pub constructors: FxHashMap<Symbol, (Symbol, Vec<Written>)>,
    /// Each of those constructors, in order, with where it is declared.
    pub declarations: Vec<(Symbol, Origin)>,
    pub globals: Vec<Global>,
    /// The sets of mutually recursive globals, each after those that it uses.
    pub groups: Vec<Vec<GlobalId>>,
    pub rules: Vec<Rule>,
    /// The literals of refined sorts in each test of a `.lan` file.
    pub literals: Vec<(ItemId, Vec<Expr>)>,
    /// The uses of globals in predicates.
    pub mentions: Vec<Mention>,
    /// The constructors in the arguments of those uses.
    pub constructions: Vec<(Symbol, Origin)>,
}

pub(crate) type GlobalId = usize;
pub(crate) type LocalId = usize;

pub(crate) struct Local {
    pub name: Symbol,
    pub node: NodeId,
    pub ty: Ty,
}

pub(crate) struct DataType {
    pub parameters: Vec<Ty>,
    pub tags: Rc<[Tag]>,
    /// Whether a value can hold a function, whose parameter reverses subtyping.
    pub invariant: bool,
    /// Whether it also holds itself, or holds a type that does both. Applying such a value to
    /// itself loops with no recursive call.
    pub may_loop: bool,
}

pub(crate) struct Mention {
    pub at: Origin,
    pub global: GlobalId,
    pub arguments: usize,
}

/// Which kind of file an item came from. It decides how results are spelled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Style {
    Fun,
    Paper,
}

pub(crate) struct Global {
    pub at: Origin,
    pub role: Role,
    pub style: Style,
    pub signature: Option<Written>,
    pub scheme: Scheme,
    pub body: Expr,
    /// It has an error of syntax, scope or plain types, so its refinements are not checked.
    pub broken: bool,
}

impl Global {
    pub fn name(&self) -> Symbol {
        match self.role {
            Role::Named(name) | Role::Test(name) => Symbol::new(model::Module::spelling(&name)),
            Role::Expression | Role::Tabulate => Symbol::new("it"),
        }
    }
}

/// A rule as conditions over its metavariables.
pub(crate) struct Rule {
    pub id: ItemId,
    pub locals: Vec<LocalId>,
    /// Those of the locals that stand for any one member of a family.
    pub members: Vec<LocalId>,
    /// All are true where the rule applies.
    pub conditions: Vec<Expr>,
    /// What the conclusion computes.
    pub outputs: Vec<Expr>,
    /// The premises that compare values.
    pub side_conditions: Vec<NodeId>,
}

#[derive(Clone, Debug)]
pub(crate) struct Expr {
    pub node: NodeId,
    pub ty: Ty,
    pub kind: Kind,
}

#[derive(Clone, Debug)]
pub(crate) enum Kind {
    Int(BigInt),
    Bool(bool),
    Local(LocalId),
    Global(GlobalId),
    /// `div` or `mod` as a function.
    Division(Op),
    /// `And`, `Or` and `Implies` short-circuit. `Div` and `Mod` owe a divisor that is not 0.
    Op(Op, Vec<Expr>),
    Apply(Box<Expr>, Vec<Expr>),
    Lambda(LocalId, Option<Written>, Box<Expr>),
    Let {
        local: LocalId,
        recursive: bool,
        value: Box<Expr>,
        body: Box<Expr>,
    },
    If(Box<[Expr; 3]>),
    Match(Box<Expr>, Vec<Arm>),
    Annotated(Box<Expr>, Written),
    /// A constructor with all its arguments.
    Construct(Symbol, Vec<Expr>),
    Tuple(Vec<Expr>),
    Record(Option<Box<Expr>>, Vec<(Symbol, Expr)>),
    Field(Box<Expr>, Symbol),
    /// A value that the logic knows nothing about, computed from these.
    Opaque(Vec<Expr>),
    /// A boolean that is true if these functions return, as they do if they are total.
    Returns(Vec<GlobalId>),
    /// The value, which must belong to the refined sort of that name.
    Owes(Box<Expr>, Rc<Written>, Symbol),
    /// The value, which is known to belong to a refined sort.
    Has(Box<Expr>, Rc<Written>),
}

#[derive(Clone, Debug)]
pub(crate) struct Arm {
    pub pattern: Pattern,
    /// The variables that the guard binds.
    pub locals: Vec<LocalId>,
    pub guard: Option<Expr>,
    pub body: Expr,
}

#[derive(Clone, Debug)]
pub(crate) enum Pattern {
    Any,
    Bind(LocalId, Box<Pattern>),
    /// `family` lists every tag that a value here can have, if they are known and finitely many.
    Case {
        tag: Tag,
        family: Option<Rc<[Tag]>>,
        fields: Vec<Pattern>,
    },
    Record(Vec<(Symbol, Pattern)>),
    /// Every value here is a member of this refined sort.
    Within {
        inner: Box<Pattern>,
        sort: Rc<Written>,
    },
    /// `λx. e`: opens a binder.
    Open(LocalId, Box<Pattern>),
    /// A pattern that the logic cannot test, such as a bag's. It binds these variables.
    Like(Vec<LocalId>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Tag {
    Constructor(Constructor),
    Tuple(usize),
    Int(BigInt),
    Bool(bool),
    /// Any member of the category.
    Member(Symbol),
}

/// A type as the user wrote it, with its names resolved.
#[derive(Clone, Debug)]
pub(crate) struct Written {
    pub ty: Ty,
    pub kind: WrittenKind,
}

#[derive(Clone, Debug)]
pub(crate) enum WrittenKind {
    Plain,
    /// The arguments of a data type, the parts of a tuple, or a record's fields in order of name.
    Parts(Vec<Written>),
    Arrow(Option<LocalId>, Box<[Written; 2]>),
    Refined(LocalId, Box<Written>, Box<Expr>),
}

impl<'c> Program<'c> {
    pub fn new(cancelled: Cancelled<'c>) -> Program<'c> {
        Program {
            types: Types::new(cancelled),
            locals: Vec::new(),
            data: FxHashMap::default(),
            constructors: FxHashMap::default(),
            declarations: Vec::new(),
            globals: Vec::new(),
            groups: Vec::new(),
            rules: Vec::new(),
            literals: Vec::new(),
            mentions: Vec::new(),
            constructions: Vec::new(),
        }
    }

    pub fn local(&mut self, name: Symbol, node: NodeId, ty: Ty) -> LocalId {
        self.locals.push(Local { name, node, ty });
        self.locals.len() - 1
    }

    /// Checks that a predicate has only forms that the logic has, and notes the functions it uses.
    pub fn admit_predicate(&mut self, item: ItemId, expr: &Expr) -> Result<(), (NodeId, &'static str)> {
        if self.types.head(expr.ty) == Some(Head::Arrow) {
            return Err((expr.node, "a predicate cannot speak of a function as a value"));
        }
        let (head, mut parts) = match &expr.kind {
            Kind::Apply(function, arguments) => (&function.kind, arguments.iter().collect()),
            other => (other, Vec::new()),
        };
        match head {
            Kind::Global(global) => {
                self.mentions.push(Mention {
                    at: item.at(expr.node),
                    global: *global,
                    arguments: parts.len(),
                });
                let mut pending = parts.clone();
                while let Some(part) = pending.pop() {
                    if let Kind::Construct(name, _) = part.kind {
                        self.constructions.push((name, item.at(part.node)));
                    }
                    if !matches!(&part.kind, Kind::Apply(function, _) if function.as_global().is_some()) {
                        part.for_each_child(&mut |child| pending.push(child));
                    }
                }
            }
            Kind::Division(_) => {}
            _ if !parts.is_empty() => {
                return Err((expr.node, "a predicate can call only a function that is defined by name"));
            }
            Kind::Lambda(..) | Kind::Let { .. } | Kind::Match(..) | Kind::Record(..) | Kind::Opaque(_) => {
                return Err((
                    expr.node,
                    "this cannot stand in a predicate: move it into a function, and call that",
                ));
            }
            _ => expr.for_each_child(&mut |child| parts.push(child)),
        }
        parts.into_iter().try_for_each(|part| self.admit_predicate(item, part))
    }
}

impl Written {
    pub fn has_predicate(&self) -> bool {
        match &self.kind {
            WrittenKind::Plain => false,
            WrittenKind::Parts(parts) => parts.iter().any(Written::has_predicate),
            WrittenKind::Arrow(_, parts) => parts.iter().any(Written::has_predicate),
            WrittenKind::Refined(..) => true,
        }
    }
}

impl Tag {
    pub fn arity(&self) -> usize {
        match self {
            Tag::Constructor(constructor) => constructor.arity,
            Tag::Tuple(arity) => *arity,
            Tag::Int(_) | Tag::Bool(_) | Tag::Member(_) => 0,
        }
    }
}

impl Pattern {
    pub fn variable(local: LocalId) -> Pattern {
        Pattern::Bind(local, Box::new(Pattern::Any))
    }

    pub fn tuple(fields: Vec<Pattern>) -> Pattern {
        let tag = Tag::Tuple(fields.len());
        Pattern::Case { family: Some([tag.clone()].into()), tag, fields }
    }

    pub fn int(value: &BigInt) -> Pattern {
        Pattern::Case { tag: Tag::Int(value.clone()), family: None, fields: Vec::new() }
    }

    pub fn bool(value: bool) -> Pattern {
        let family = Some([Tag::Bool(true), Tag::Bool(false)].into());
        Pattern::Case { tag: Tag::Bool(value), family, fields: Vec::new() }
    }

    pub fn string(text: &str) -> Pattern {
        Pattern::Case { tag: Tag::Constructor(Constructor::string(text)), family: None, fields: Vec::new() }
    }
}

impl Expr {
    pub fn opaque(node: NodeId, ty: Ty) -> Expr {
        Expr { node, ty, kind: Kind::Opaque(Vec::new()) }
    }

    pub fn as_global(&self) -> Option<GlobalId> {
        match self.kind {
            Kind::Global(id) => Some(id),
            _ => None,
        }
    }

    /// The parameters of the leading lambdas, and what is under them.
    pub fn under_lambdas(&self) -> (Vec<LocalId>, &Expr) {
        let (mut parameters, mut body) = (Vec::new(), self);
        while let Kind::Lambda(parameter, _, inner) = &body.kind {
            parameters.push(*parameter);
            body = inner;
        }
        (parameters, body)
    }

    pub fn for_each_child<'a>(&'a self, visit: &mut dyn FnMut(&'a Expr)) {
        match &self.kind {
            Kind::Int(_)
            | Kind::Bool(_)
            | Kind::Local(_)
            | Kind::Global(_)
            | Kind::Division(_)
            | Kind::Returns(_) => {}
            Kind::Op(_, parts) | Kind::Construct(_, parts) | Kind::Tuple(parts) | Kind::Opaque(parts) => {
                parts.iter().for_each(visit)
            }
            Kind::Apply(function, arguments) => std::iter::once(&**function).chain(arguments).for_each(visit),
            Kind::Lambda(_, _, inner)
            | Kind::Annotated(inner, _)
            | Kind::Field(inner, _)
            | Kind::Owes(inner, ..)
            | Kind::Has(inner, _) => visit(inner),
            Kind::Let { value, body, .. } => [&**value, body].into_iter().for_each(visit),
            Kind::If(parts) => parts.iter().for_each(visit),
            Kind::Match(scrutinee, arms) => {
                visit(scrutinee);
                arms.iter().flat_map(|arm| arm.guard.iter().chain([&arm.body])).for_each(visit);
            }
            Kind::Record(base, fields) => {
                base.as_deref().into_iter().chain(fields.iter().map(|(_, value)| value)).for_each(visit)
            }
        }
    }

    pub fn walk<'a>(&'a self, visit: &mut dyn FnMut(&'a Expr)) {
        visit(self);
        self.for_each_child(&mut |child| child.walk(visit));
    }
}
