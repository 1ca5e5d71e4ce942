//! What the declarations of a definition say, in Ott's own terms and in the model's.

use std::sync::Arc;

use model::{Grammar, NodeId, Origin, Relation, Symbol, Term, Var};
use notation::scannerless::{Goal, Parser, Suffix, Tree};
use notation::{Read, Signature, Span};
use rustc_hash::FxHashMap;

use super::Owner;
use super::rivals::Rival;

/// All that the reading of a rule depends on. It holds no offsets.
///
/// Whatever [`lower_item`](super::lower_item) reads of it must count in [`Stamps`](super::Stamps).
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Definition {
    pub grammar: Arc<Grammar>,
    /// A declaration could not be read.
    pub incomplete: bool,
    pub sorts: Vec<Sort>,
    /// Those of the grammar, the `defn`s and the `fun`s.
    pub productions: Vec<Production>,
    pub substitutions: Vec<Operation>,
    pub freevars: Vec<Operation>,
    /// Of each production that is a `Call` in the model.
    pub signatures: Vec<Signature>,
    /// The bindspecs that the model cannot express, and leaves out.
    pub unread_binders: Vec<Origin>,
    /// Unless `formula` has a production for them, no conclusion parses.
    pub(super) admits_judgments: bool,
    pub(super) by_root: FxHashMap<Symbol, usize>,
    pub(super) by_name: FxHashMap<Symbol, usize>,
    /// The production of each `defn` and `fun`, with the prefix of its rules' names.
    pub(super) owners: FxHashMap<Owner, (usize, Symbol)>,
    pub(super) rivals: Vec<Rival>,
    pub(super) parser: Parser,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Hom {
    pub name: Symbol,
    pub body: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SortKind {
    Metavar,
    Indexvar,
    Nonterminal,
    Terminals,
    /// `formula`, `judgement`, `user_syntax`, or a `defns` block. It has no category in the model.
    Formula,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Sort {
    /// Its first root.
    pub name: Symbol,
    /// Its name in the model.
    pub category: Symbol,
    pub kind: SortKind,
    /// None for a sort that Ott supplies.
    pub roots: Vec<Root>,
    pub homs: Vec<Hom>,
    pub origin: Origin,
    /// The sorts that it is a subrule of, however indirectly. The last is a subrule of none.
    pub within: Vec<usize>,
    /// For a context, the sorts of the whole and of the hole.
    pub context: Option<(usize, usize)>,
    /// A context by its shape, that no `contextrules` line declares.
    pub(super) is_inferred: bool,
    /// A metavar or indexvar whose members are integers.
    pub numeric: bool,
    /// It is numeric, and no prover type gives it a sign.
    pub natural: bool,
    /// It is natural, and a prover type or its name says so.
    pub unsigned: bool,
    pub(super) prefix: Symbol,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Root {
    pub text: Symbol,
    pub origin: Origin,
    pub homs: Vec<Hom>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Production {
    /// With its prefix.
    pub name: Symbol,
    pub sort: usize,
    /// Of its elements.
    pub origin: Origin,
    pub elements: Vec<Element>,
    /// `M` or `S`.
    pub meta: bool,
    pub sugar: bool,
    pub homs: Vec<Hom>,
    pub meaning: Meaning,
    /// Its term over its own slots. All but a lone slot is a `Cons` here, whatever it means.
    pub template: Term,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Element {
    Token(Symbol),
    Slot(Slot),
    List(List),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot {
    /// In a list, without its index.
    pub name: Symbol,
    pub sort: usize,
    pub node: NodeId,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct List {
    /// It holds no list.
    pub item: Vec<Element>,
    pub separator: Option<Symbol>,
    pub least: usize,
    pub(super) ends: (Suffix, Suffix),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Meaning {
    Constructor,
    /// Its one operand, as with parentheses.
    Same,
    /// The template's arguments are the body, the new and the old.
    Substitution,
    /// The template's arguments are the context and the term.
    Plug,
    /// One environment, and then the entries of another.
    Append,
    /// An environment, and then a list of entries, each of which this constructor adds.
    Entries(Symbol),
    /// A call of the function that a `fun` defines.
    Function,
    /// A call of a function of its name, which nothing defines.
    Opaque,
    /// A `defn`, with its name in the model.
    Judgment(Symbol),
    /// A side condition: a judgment of its name that has no rules.
    Condition,
    Relation(Relation),
    Not,
    /// Of its operands, or of the items of its list.
    And,
    Or,
}

/// A line of `substitutions` or `freevars`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Operation {
    pub name: Symbol,
    pub sort: usize,
    pub variable: usize,
    pub multiple: bool,
    pub origin: Origin,
}

/// The body of the first hom of this name.
pub(super) fn hom<'h>(homs: &'h [Hom], name: &str) -> Option<&'h str> {
    homs.iter().find(|hom| hom.name == name).map(|hom| hom.body.as_str())
}

/// Whether a hom of this name says what something is in a prover or a programming language.
pub(super) fn is_for_prover(name: &str) -> bool {
    let is_shorthand = name.len() > 1 && name.chars().all(|letter| "ichlo".contains(letter));
    is_shorthand || ["coq", "rocq", "isa", "lem", "ocaml", "twf"].contains(&name)
}

impl Hom {
    pub fn is_for_prover(&self) -> bool {
        is_for_prover(&self.name)
    }
}

impl Element {
    pub fn as_slot(&self) -> Option<&Slot> {
        match self {
            Element::Slot(slot) => Some(slot),
            _ => None,
        }
    }

    pub fn as_token(&self) -> Option<&'static str> {
        match self {
            Element::Token(token) => Some(token.as_str()),
            _ => None,
        }
    }

    /// Itself, or the elements of its item.
    pub fn flattened(&self) -> &[Element] {
        match self {
            Element::List(list) => &list.item,
            _ => std::slice::from_ref(self),
        }
    }
}

impl Production {
    /// Those in lists too.
    pub fn slots(&self) -> impl Iterator<Item = &Slot> {
        self.elements.iter().flat_map(Element::flattened).filter_map(Element::as_slot)
    }

    /// Its slots and lists, each of which has an operand.
    pub fn holders(&self) -> impl Iterator<Item = &Element> {
        self.elements.iter().filter(|element| element.as_token().is_none())
    }
}

impl Definition {
    /// The sort with this root.
    pub fn sort(&self, root: Symbol) -> Option<&Sort> {
        self.by_root.get(&root).map(|&sort| &self.sorts[sort])
    }

    /// The production with this full name.
    pub fn production(&self, name: Symbol) -> Option<&Production> {
        self.by_name.get(&name).map(|&production| &self.productions[production])
    }

    /// The production of a `defn` or a `fun`, and what goes before the names of its rules.
    pub fn owner(&self, owner: Owner) -> Option<(&Production, Symbol)> {
        self.owners.get(&owner).map(|&(production, prefix)| (&self.productions[production], prefix))
    }

    /// The likeliest few parses of a text as the sort with this root, the likeliest first.
    pub fn parse(&self, root: Symbol, text: &str) -> Option<Read<Vec<std::rc::Rc<Tree>>>> {
        Some(self.parser.parse(Goal::Sort(*self.by_root.get(&root)?), Span::whole(text), model::NEVER))
    }

    /// The sort that has the constructors of this one.
    pub fn top(&self, sort: usize) -> usize {
        self.sorts[sort].within.last().copied().unwrap_or(sort)
    }

    pub(super) fn category(&self, sort: usize) -> Option<Symbol> {
        let sort = &self.sorts[sort];
        (!matches!(sort.kind, SortKind::Formula | SortKind::Terminals)).then_some(sort.category)
    }

    pub(crate) fn var(&self, slot: &Slot) -> Var {
        Var { name: slot.name, category: self.category(slot.sort) }
    }

    pub(crate) fn productions_of(&self, sort: usize) -> impl Iterator<Item = &Production> {
        self.productions.iter().filter(move |production| production.sort == sort)
    }

    /// Whether the first elements are written as the second are, with the same sorts or subrules of them.
    pub(super) fn fits(&self, lower: &[Element], upper: &[Element]) -> bool {
        let fits = |pair: (&Element, &Element)| match pair {
            (Element::Slot(a), Element::Slot(b)) => {
                a.sort == b.sort || self.sorts[a.sort].within.contains(&b.sort)
            }
            (Element::List(a), Element::List(b)) => a.separator == b.separator && self.fits(&a.item, &b.item),
            (a, b) => a == b,
        };
        lower.len() == upper.len() && lower.iter().zip(upper).all(fits)
    }
}
