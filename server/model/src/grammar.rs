//! Categories, their productions, and the judgments over them.

use crate::{ItemId, Lexicon, Notation, Origin, Symbol, Term, Var, role};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Grammar {
    /// In file order, inherited ones first. Several may have one name: their productions add up.
    pub categories: Vec<Category>,
    pub judgments: Vec<Judgment>,
    /// The names that `index` declares.
    pub indices: Vec<Symbol>,
    pub lexicon: Lexicon,
    /// How calls and substitutions are printed that have a notation and no declaration. Each term is a `Cons` of its name.
    pub operations: Vec<Production>,
    /// The judgments that stand for side conditions. A derivation does not show how they are met.
    pub conditions: Vec<Symbol>,
    /// Its roles and modes were inferred. Its rules have no `_`, and may call what nothing defines.
    pub inferred: bool,
}

/// One grammar line.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Category {
    pub id: ItemId,
    pub name: Symbol,
    /// The roots of its metavariables.
    pub roots: Vec<Symbol>,
    pub productions: Vec<Production>,
    /// In place of productions.
    pub builtin: Option<Builtin>,
    /// Set if the productions are patterns over another category's constructors, as those of
    /// `Value` and `Context` are. Each occurrence of a metavariable in one is independent.
    pub subset_of: Option<Symbol>,
    /// `@env`. A constructor's argument of this category is the older part, its first other
    /// argument is the key, and the next, if there is one, is the value.
    pub environment: bool,
    /// `@runtime`: programs cannot write it.
    pub runtime: bool,
    /// Of integers: a search makes up no negative member.
    pub natural: bool,
    /// Of integers: it has no negative member at all.
    pub unsigned: bool,
    /// `given`: in rules, its root stands for one value that the test or program supplies.
    pub given: bool,
    /// What every member must satisfy, for a refined sort: always a [`Type::Refined`](crate::Type).
    pub refinement: Option<crate::Type>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Builtin {
    Name,
    Int,
    String,
    Bool,
    /// From one category to another.
    Map(Symbol, Symbol),
    Set(Symbol),
    Bag(Symbol),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Production {
    pub origin: Origin,
    /// The production over metavariables, such as `(abs T (x)e)`. A lone `Var` includes that
    /// variable's category in this one. A lone `Seq` makes this a category of sequences.
    pub term: Term,
    /// `@distinct(l)`: the families whose members must all differ.
    pub distinct: Vec<Symbol>,
    /// `None` for prefix form, and for the productions of a subset.
    pub notation: Option<Notation>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Judgment {
    pub id: ItemId,
    pub name: Symbol,
    pub places: Vec<Place>,
    /// `None` for the fixed forms of classic files.
    pub notation: Option<Notation>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub var: Var,
    pub mode: Mode,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mode {
    In,
    Out,
    /// Every place of a judgment that has no `@out`.
    Any,
}

/// A production with `@line`.
#[derive(Clone, Copy, Debug)]
pub struct LineHolder {
    pub constructor: Symbol,
    /// Which argument is the line.
    pub place: usize,
    /// Its category, if its one other argument is of that too.
    pub wraps: Option<Symbol>,
}

impl Category {
    /// Whether it is that of a sequence in a judgment, and has no line of its own. It is named as it is written.
    pub fn is_implicit(&self) -> bool {
        self.name.contains("...")
    }

    pub fn new(id: ItemId, name: Symbol, roots: Vec<Symbol>) -> Category {
        Category {
            id,
            name,
            roots,
            productions: Vec::new(),
            builtin: None,
            subset_of: None,
            environment: false,
            runtime: false,
            natural: false,
            unsigned: false,
            given: false,
            refinement: None,
        }
    }
}

impl Grammar {
    /// The category of the names that `x` stands for, where no line declares one.
    pub const TERM_NAMES: &str = "x";
    /// Likewise for `X`.
    pub const TYPE_NAMES: &str = "X";

    /// The first line of the category.
    pub fn category(&self, name: &str) -> Option<&Category> {
        self.categories.iter().find(|category| category.name == name)
    }

    /// The category that this one is a subset of, or else itself.
    pub fn widest(&self, category: Symbol) -> Symbol {
        self.category(&category).and_then(|line| line.subset_of).unwrap_or(category)
    }

    /// The productions of all the category's lines.
    pub fn productions<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Production> {
        let lines = self.categories.iter().filter(move |category| category.name == name);
        lines.flat_map(|category| &category.productions)
    }

    pub fn judgment(&self, name: &str) -> Option<&Judgment> {
        self.judgments.iter().find(|judgment| judgment.name == name)
    }

    pub fn line_holders(&self) -> impl Iterator<Item = LineHolder> {
        self.categories.iter().flat_map(|category| {
            category.productions.iter().filter_map(|production| {
                let (line, (constructor, slots)) =
                    (production.notation.as_ref()?.line?, production.term.as_cons()?);
                let place =
                    slots.iter().position(|slot| slot.as_var().is_some_and(|var| var.name == line))?;
                let other = (slots.len() == 2).then(|| slots[1 - place].as_var()?.category).flatten();
                Some(LineHolder { constructor, place, wraps: other.filter(|&other| other == category.name) })
            })
        })
    }

    /// The category of evaluation contexts.
    pub fn contexts(&self) -> Option<&Category> {
        role::CONTEXTS.iter().find_map(|name| self.category(name))
    }

    /// The category that the variable carries, or else the one whose root is the longest prefix
    /// of its name. In prefix form `v` is a value, `e` an expression, and `Gamma`, `x` and `X` have none.
    pub fn category_of(&self, var: Var) -> Option<Symbol> {
        if var.category.is_some() || self.lexicon.declared {
            return var.category;
        }
        match var.name.as_str() {
            "v" => Some(role::VALUE.into()),
            "e" => Some(role::EXPRESSION.into()),
            "Gamma" | "x" | "X" => None,
            name => (self.categories.iter().rev())
                .flat_map(|category| category.roots.iter().map(|root| (root.as_str(), category.name)))
                .filter(|(root, _)| name.starts_with(root))
                .max_by_key(|(root, _)| root.len())
                .map(|(_, category)| category),
        }
    }
}
