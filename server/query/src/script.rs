//! A script with its names resolved: what is left to do once there is a language.

use model::{ItemId, Origin, Symbol};

/// The statements of a `.lsql` file, as plans. It holds no offsets.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Script {
    pub(crate) statements: Vec<Statement>,
    /// Each plan comes after its operands, and equal plans are one.
    pub(crate) queries: Vec<Query>,
    pub(crate) literals: Vec<Literal>,
    /// What each defined name means at the end of the script.
    pub(crate) definitions: Vec<(Symbol, Option<QueryId>)>,
    pub(crate) mentions: Vec<Mention>,
}

impl Script {
    pub fn statements(&self) -> &[Statement] {
        &self.statements
    }

    pub(crate) fn query(&self, id: QueryId) -> &Query {
        &self.queries[id.0]
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Statement {
    pub id: ItemId,
    pub kind: StatementKind,
    /// The number of its result, from 1. A `DEFINE` has none.
    pub number: Option<usize>,
    /// Its tokens, on one line and cut short.
    pub text: String,
    pub(crate) body: Body,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum StatementKind {
    Define(Symbol),
    Test,
    Query,
}

/// Something to run: a statement, or a query inside one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Subject {
    pub statement: usize,
    pub(crate) part: Option<QueryId>,
}

impl Subject {
    pub fn statement(index: usize) -> Subject {
        Subject { statement: index, part: None }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Body {
    /// It has an error, or uses a definition that has one.
    Invalid,
    Query(QueryId),
    Test(Logic<Claim>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct QueryId(pub usize);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Query {
    pub plan: Plan,
    pub columns: Vec<Symbol>,
    /// The first place where it is written.
    pub at: Origin,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Plan {
    Base(Base),
    Category(Symbol),
    Row(Expr),
    Select(Box<Select>),
    Combination(QueryId, Vec<(Combinator, QueryId)>),
}

impl Plan {
    pub fn operands(&self) -> Vec<QueryId> {
        match self {
            Plan::Base(_) | Plan::Category(_) | Plan::Row(_) => Vec::new(),
            Plan::Select(select) => select.sources.clone(),
            Plan::Combination(first, rest) => {
                [*first].into_iter().chain(rest.iter().map(|(_, id)| *id)).collect()
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Base {
    Grammar,
    GrammarInfo,
    Relations,
    Operators,
    Rules,
    Premises,
    Conclusions,
}

impl Base {
    pub const COUNT: usize = Base::Conclusions as usize + 1;

    pub fn named(name: &str) -> Option<Base> {
        Some(match name {
            "grammar" => Base::Grammar,
            "grammar-info" => Base::GrammarInfo,
            "declarationp" | "declaration-rel" => Base::Relations,
            "declaration-op" => Base::Operators,
            "rule" => Base::Rules,
            "premises" => Base::Premises,
            "conclusions" => Base::Conclusions,
            _ => return None,
        })
    }

    pub fn columns(self) -> &'static [&'static str] {
        match self {
            Base::Grammar => &["category", "term"],
            Base::GrammarInfo => &["category-info", "meta-var", "obj-var"],
            Base::Relations => &["relation", "rel-args"],
            Base::Operators => &["constructor", "constr-args"],
            Base::Rules | Base::Premises | Base::Conclusions => &["rulename", "predname", "args", "role"],
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Combinator {
    Union,
    Except,
    Intersect,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Select {
    pub sources: Vec<QueryId>,
    /// The `WHERE`, split at its `AND`s.
    pub filters: Vec<Filter>,
    pub group_by: Vec<usize>,
    pub having: Option<Having>,
    pub columns: Vec<Expr>,
    /// The `AS ROWS` column, which comes after the others.
    pub spread: Option<Spread>,
    pub distinct: bool,
}

/// A set of the tables of one `FROM`, with a bit for each.
pub(crate) type Sources = u64;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Filter {
    pub formula: Logic<Atom>,
    pub reads: Sources,
    /// If it is an equality between two different sets of tables, what each side reads.
    pub joins: Option<(Sources, Sources)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Having {
    pub all: bool,
    pub formula: Logic<Atom>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Spread {
    pub list: Expr,
    pub numbered: bool,
}

/// A formula or a test, by the kind of its atoms.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Logic<A> {
    Atom(A),
    Not(Box<Logic<A>>),
    And(Vec<Logic<A>>),
    Or(Vec<Logic<A>>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Atom {
    Equal(Expr, Expr),
    Greater(Expr, Expr),
    Is(Expr, Property),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Property {
    Bound,
    Constant,
    Constructed,
    Skeleton,
    Variable(Option<Symbol>),
    DerivedBy(Symbol),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Claim {
    Empty(Operand),
    Distinct(Operand),
    Equal(Operand, Operand),
    Contains(Operand, Operand),
    Disjoint(Operand, Operand),
}

/// A query in a test.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Operand {
    pub query: QueryId,
    /// What a message calls it.
    pub label: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Expr {
    /// An index into the columns of all the `FROM` tables, side by side.
    Column(usize),
    /// An index into [`Script::literals`].
    Literal(usize),
    Count,
    Position,
    List(Vec<Expr>),
    Unary(Unary, Box<Expr>),
    Binary(Binary, Box<[Expr; 2]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Unary {
    Opname,
    Args,
    BoundVar,
    BoundTerm,
    Vars,
    Prime,
    Skeleton(Symbol),
    /// From the list of its variable and its body.
    Binder,
    /// From the list of its three parts.
    Substitution,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Binary {
    Nth,
    Last,
    Index,
    PrimeAt,
    /// From a name and a list of arguments.
    Constructor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Literal {
    Symbol(Symbol),
    Int(u64),
    Role(Role),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    Conclusion,
    Premise,
}

/// How many names of one script get a "did you mean". Each is compared with all the definitions.
pub(crate) const MAX_SUGGESTIONS: usize = 200;

/// A name that only a language can show to be misspelt.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Mention {
    pub name: Symbol,
    pub at: Origin,
    pub kind: MentionKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum MentionKind {
    /// A table that no definition gives.
    Table,
    Category,
    /// A symbol that is compared with `predname`.
    Predicate,
    /// A symbol that is compared with something else in a row.
    Compared,
    /// A symbol whose spelling is close to that of this column.
    NearColumn(Symbol),
}
