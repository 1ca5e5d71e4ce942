//! The sorts that reading tells apart, and which include which.
//!
//! They are coarser than categories: all integers are one sort, and a slot of a subset such as
//! `Value` takes any term of its parent. Whether a term is a value is for the machine to say.

use model::wording::article;
use model::{Builtin, Category, Grammar, Symbol, TermKind, Type};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Sort(u32);

impl Sort {
    /// Of `_`: it fits every slot of a term.
    pub const ANY: Sort = Sort(0);
    /// Includes every term.
    pub const TERM: Sort = Sort(1);
    pub const FORMULA: Sort = Sort(2);
    /// What parentheses hold: a term or a formula.
    pub const GROUP: Sort = Sort(3);
    /// The terms in which names can occur.
    pub const SYNTAX: Sort = Sort(4);
    pub const NAME: Sort = Sort(5);
    /// Of `fv(e)`: it fits every slot of a set of names.
    pub const NAMES: Sort = Sort(6);
    /// Of a whole text.
    pub const GOAL: Sort = Sort(7);
    pub const INT: Sort = Sort(8);
    pub const STRING: Sort = Sort(9);
    pub const BOOL: Sort = Sort(10);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// One of the constants of [`Sort`], with what messages call it.
    Fixed(&'static str),
    /// A category with productions.
    Syntax,
    Subset(Sort),
    /// A subset whose parent is not known yet.
    Unsettled,
    Name,
    Map(Symbol, Symbol),
    Set(Symbol),
    Bag(Symbol),
    /// The elements of one sequence. It is no term.
    List,
    /// A map, or its bare entries: what a judgment takes in the map's place.
    Assumptions,
}

#[derive(Debug, Hash)]
struct Entry {
    kind: Kind,
    category: Option<Symbol>,
    /// Sorted, with the sort itself.
    above: Vec<Sort>,
}

#[derive(Debug)]
pub struct Sorts {
    entries: Vec<Entry>,
    by_category: FxHashMap<Symbol, Sort>,
}

impl std::hash::Hash for Sorts {
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        self.entries.hash(hasher);
    }
}

impl Sorts {
    /// A category that is a subset of itself is one whose parent is still being looked for.
    pub fn new(grammar: &Grammar) -> Sorts {
        let mut sorts = Sorts { entries: Vec::new(), by_category: FxHashMap::default() };
        let term = [Sort::TERM, Sort::GROUP];
        let fixed = [
            ("a term", &[][..]),
            ("a term", &term[1..]),
            ("a formula", &term[1..]),
            ("a term", &[]),
            ("a term", &term),
            ("a name", &term),
            ("a set of names", &term),
            ("a text", &[]),
            ("an integer", &term),
            ("a string", &term),
            ("a boolean", &term),
        ];
        for (description, above) in fixed {
            sorts.push(Kind::Fixed(description), None, above);
        }
        for (name, sort) in [(Type::INT, Sort::INT), (Type::STRING, Sort::STRING), (Type::BOOL, Sort::BOOL)] {
            sorts.by_category.insert(name.into(), sort);
            sorts.entries[sort.index()].category = Some(name.into());
        }
        let (subsets, others): (Vec<_>, Vec<_>) =
            grammar.categories.iter().partition(|category| category.subset_of.is_some());
        others.into_iter().chain(subsets).for_each(|category| sorts.declare(category));
        sorts.include_categories(grammar);
        sorts
    }

    fn push(&mut self, kind: Kind, category: Option<Symbol>, above: &[Sort]) -> Sort {
        let sort = Sort(self.entries.len() as u32);
        self.entries.push(Entry { kind, category, above: vec![sort] });
        above.iter().for_each(|&upper| self.include(sort, upper));
        sort
    }

    pub fn include(&mut self, lower: Sort, upper: Sort) {
        let above = &mut self.entries[lower.index()].above;
        if let Err(place) = above.binary_search(&upper) {
            above.insert(place, upper);
        }
    }

    fn declare(&mut self, category: &Category) {
        if self.by_category.contains_key(&category.name) {
            return;
        }
        let sort = match (category.builtin, category.subset_of) {
            (Some(Builtin::Int), _) => Sort::INT,
            (Some(Builtin::String), _) => Sort::STRING,
            (Some(Builtin::Bool), _) => Sort::BOOL,
            (Some(Builtin::Map(key, value)), _) => {
                self.collection(Kind::Map(key, value), Some(category.name))
            }
            (Some(Builtin::Set(element)), _) => self.collection(Kind::Set(element), Some(category.name)),
            (Some(Builtin::Bag(element)), _) => self.collection(Kind::Bag(element), Some(category.name)),
            (Some(Builtin::Name), _) => {
                let sort = self.term(Kind::Name, Some(category.name));
                self.include(sort, Sort::NAME);
                sort
            }
            (None, None) => self.term(Kind::Syntax, Some(category.name)),
            (None, Some(parent)) => {
                let kind = self.by_category.get(&parent).map_or(Kind::Unsettled, |&sort| Kind::Subset(sort));
                self.term(kind, Some(category.name))
            }
        };
        self.by_category.insert(category.name, sort);
    }

    fn term(&mut self, kind: Kind, category: Option<Symbol>) -> Sort {
        self.push(kind, category, &[Sort::TERM, Sort::GROUP, Sort::SYNTAX])
    }

    /// Collections of the same things are one sort.
    pub fn collection(&mut self, kind: Kind, category: Option<Symbol>) -> Sort {
        let known = self.all().find(|&sort| self.kind(sort) == kind);
        let sort = known.unwrap_or_else(|| self.term(kind, category));
        if matches!(kind, Kind::Set(element) if self.kind(self.slot(element)) == Kind::Name) {
            self.include(Sort::NAMES, sort);
        }
        sort
    }

    pub fn assumptions(&mut self, map: Sort) -> Sort {
        let sort = self.push(Kind::Assumptions, self.category(map), &[]);
        self.include(map, sort);
        sort
    }

    pub fn list(&mut self) -> Sort {
        self.push(Kind::List, None, &[])
    }

    fn include_categories(&mut self, grammar: &Grammar) {
        let mut direct = vec![Vec::new(); self.entries.len()];
        for category in &grammar.categories {
            let sort = self.by_category[&category.name];
            match self.kind(sort) {
                Kind::Subset(parent) => direct[sort.index()].push(parent),
                Kind::Syntax => {
                    for production in &category.productions {
                        let TermKind::Var(var) = production.term.kind else { continue };
                        if let Some(lower) = var.category.filter(|name| self.by_category.contains_key(name)) {
                            direct[self.slot(lower).index()].push(sort);
                        }
                    }
                }
                _ => {}
            }
        }
        for sort in self.all() {
            let mut open = direct[sort.index()].clone();
            while let Some(upper) = open.pop() {
                if !self.entries[sort.index()].above.contains(&upper) {
                    self.include(sort, upper);
                    open.extend(&direct[upper.index()]);
                }
            }
        }
    }

    pub fn all(&self) -> impl Iterator<Item = Sort> + use<> {
        (0..self.entries.len() as u32).map(Sort)
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn kind(&self, sort: Sort) -> Kind {
        self.entries[sort.index()].kind
    }

    pub fn category(&self, sort: Sort) -> Option<Symbol> {
        self.entries[sort.index()].category
    }

    /// The sort of the category's metavariables.
    pub fn of(&self, category: Symbol) -> Sort {
        let sort = self.by_category.get(&category).copied();
        sort.filter(|&sort| self.kind(sort) != Kind::Unsettled).unwrap_or(Sort::ANY)
    }

    /// The sort of what may stand where the category is asked for.
    pub fn slot(&self, category: Symbol) -> Sort {
        let mut sort = self.of(category);
        while let Kind::Subset(parent) = self.kind(sort) {
            sort = parent;
        }
        if sort == Sort::ANY { Sort::TERM } else { sort }
    }

    pub fn is_term(&self, sort: Sort) -> bool {
        self.entries[sort.index()].above.contains(&Sort::TERM)
    }

    #[inline]
    pub fn within(&self, lower: Sort, upper: Sort) -> bool {
        lower == upper
            || match lower {
                Sort::ANY => {
                    upper == Sort::GROUP || self.is_term(upper) || self.kind(upper) == Kind::Assumptions
                }
                _ => self.entries[lower.index()].above.contains(&upper),
            }
    }

    /// The sorts that it is [within](Sorts::within).
    pub fn above(&self, lower: Sort) -> Vec<Sort> {
        match lower {
            Sort::ANY => self.all().filter(|&upper| self.within(lower, upper)).collect(),
            _ => self.entries[lower.index()].above.clone(),
        }
    }

    /// Whether terms of the two sorts can be equal.
    pub fn overlap(&self, first: Sort, second: Sort) -> bool {
        let shared =
            |&upper: &Sort| !matches!(self.kind(upper), Kind::Fixed(_)) && self.within(second, upper);
        self.within(first, second)
            || self.within(second, first)
            || self.entries[first.index()].above.iter().any(shared)
    }

    /// Whether operators of the two sorts compete for operands, so that precedence must decide.
    pub fn compete(&self, first: Sort, second: Sort) -> bool {
        [first, second].iter().all(|&sort| self.kind(sort) == Kind::Syntax)
            && (self.within(first, second) || self.within(second, first))
    }

    /// "an Expression"
    pub fn describe(&self, sort: Sort) -> String {
        match (self.kind(sort), self.category(sort)) {
            (Kind::Fixed(description), _) => description.to_string(),
            (_, Some(category)) => format!("{} {category}", article(&category)),
            (Kind::List, None) => "a sequence".to_string(),
            (_, None) => "a set".to_string(),
        }
    }
}
