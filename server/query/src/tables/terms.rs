//! The model's terms and formulas as cells.

use model::{Formula, FormulaKind, Grammar, Item, Prim, Relation, Symbol, Term, TermKind, Var, role};

use super::shape::{Shape, category};
use super::store::{Cell, Site, Store, Value, ValueId};
use crate::script::Literal;

impl<'a> Shape<'a> {
    pub fn production(&self, store: &mut Store<'a>, line: Symbol, term: &'a Term, site: Site<'a>) -> Cell {
        Builder { shape: self, store, line: self.paper.then_some(line) }.term(term, site)
    }

    /// Calls `row` with the predicate and the list of arguments of each conjunct.
    pub fn formula(
        &self,
        store: &mut Store<'a>,
        formula: &'a Formula,
        site: Site<'a>,
        row: &mut impl FnMut(ValueId, Cell),
    ) {
        match &formula.kind {
            FormulaKind::And(parts) => parts.iter().for_each(|part| self.formula(store, part, site, row)),
            FormulaKind::For(inner, _) | FormulaKind::Exists(_, inner) => {
                self.formula(store, inner, site, row)
            }
            _ => {
                let (predicate, arguments) =
                    Builder { shape: self, store, line: None }.formula(formula, site);
                row(predicate, arguments);
            }
        }
    }
}

struct Builder<'s, 'a> {
    shape: &'s Shape<'a>,
    store: &'s mut Store<'a>,
    /// The category, while a paper-style production is read.
    line: Option<Symbol>,
}

impl<'a> Builder<'_, 'a> {
    fn formula(&mut self, formula: &'a Formula, outer: Site<'a>) -> (ValueId, Cell) {
        let (site, mark) = (outer.at(formula.node), self.store.pending.len());
        let predicate = match &formula.kind {
            FormulaKind::Judgment(name, terms) => {
                self.judged(*name, terms, site);
                *name
            }
            FormulaKind::Steps(name, terms) => {
                self.judged(*name, terms, site);
                Symbol::new(&format!("{name}s"))
            }
            FormulaKind::Not(inner) => match inner.as_judgment() {
                Some((name, [inputs @ .., _target])) if name == role::STEP && self.shape.paper => {
                    self.push_all(inputs, site);
                    "nstep".into()
                }
                _ => self.connective("not", std::slice::from_ref(inner), site),
            },
            FormulaKind::And(parts) => self.connective("and", parts, site),
            FormulaKind::Or(parts) => self.connective("or", parts, site),
            FormulaKind::For(inner, _) | FormulaKind::Exists(_, inner) => return self.formula(inner, outer),
            FormulaKind::Relation(relation, left, right) => {
                self.push_all([&**left, right], site);
                relation_name(*relation).into()
            }
            FormulaKind::Is(term, category) => {
                self.push(term, site);
                Symbol::new(&uncapitalised(category))
            }
            FormulaKind::Holds(term) => {
                self.push(term, site);
                "holds".into()
            }
            FormulaKind::Missing => "_".into(),
        };
        (self.store.symbol(predicate), self.store.list(mark, site))
    }

    /// Classic steps happen in any context, so `E[a] ⟶ E[b]` shows as `a ⟶ b`.
    fn judged(&mut self, name: Symbol, terms: &'a [Term], site: Site<'a>) {
        let shape = self.shape;
        if !shape.paper {
            return self.push_all(terms, site);
        }
        let source = shape.arranged(name, terms).next().filter(|_| name == role::STEP);
        let context = source.and_then(|source| shape.plugged(source)).map(|(context, _)| context);
        for term in shape.arranged(name, terms) {
            let inside = shape.plugged(term).filter(|(around, _)| Some(*around) == context);
            self.push(inside.map_or(term, |(_, inner)| inner), site);
        }
    }

    fn connective(&mut self, name: &str, parts: &'a [Formula], site: Site<'a>) -> Symbol {
        for part in parts {
            let (predicate, arguments) = self.formula(part, site);
            let cell = self.store.constructor(predicate, arguments);
            self.store.pending.push(cell);
        }
        name.into()
    }

    /// Most terms are metavariables, which need no call.
    #[inline]
    fn term(&mut self, term: &'a Term, outer: Site<'a>) -> Cell {
        let TermKind::Var(var) = term.kind else { return self.any_term(term, outer.of(term)) };
        let name = self.store.symbol(self.variable(var));
        self.store.leaf(name, outer.of(term))
    }

    fn any_term(&mut self, term: &'a Term, site: Site<'a>) -> Cell {
        let value = match &term.kind {
            TermKind::Var(_) => return self.term(term, site),
            TermKind::Cons(name, arguments) => {
                return match self.shape.extensions.get(name) {
                    Some(&older) if self.line.is_none() => self.extension(arguments, older, site),
                    _ => self.constructor(*name, arguments, site),
                };
            }
            TermKind::Bind { sort, binder, body } => {
                let mark = self.store.pending.len();
                self.push_name(binder, Some(*sort), site);
                self.push(body, site);
                let parts = self.store.list(mark, site);
                return self.store.wrap(Value::Binder, parts);
            }
            TermKind::Subst { body, new, old, .. } => {
                let mark = self.store.pending.len();
                self.push_all([&**body, new], site);
                self.push_name(old, category(old), site);
                let parts = self.store.list(mark, site);
                return self.store.wrap(Value::Substitution, parts);
            }
            TermKind::Member { family, .. } if self.line.is_some() => {
                self.store.symbol(self.variable(*family))
            }
            TermKind::Member { family, index } => self.store.text(member_name(*family, index).into()),
            TermKind::Name { text, .. } => self.store.symbol(*text),
            TermKind::Int(number) => match u64::try_from(number) {
                Ok(number) => self.store.literal(Literal::Int(number)),
                Err(_) => self.store.text(number.to_string().into()),
            },
            TermKind::Str(text) => self.store.text(format!("{text:?}").into()),
            TermKind::Bool(truth) => self.store.text(truth.to_string().into()),
            TermKind::Missing | TermKind::Wildcard | TermKind::Functional(_) => self.store.text("_".into()),
            TermKind::Hole => return self.list([], site),
            TermKind::Tuple(terms) => return self.list(terms, site),
            TermKind::Seq(items) => return self.list(items.iter().map(Item::term), site),
            TermKind::Map(items) => {
                return self.constructor("map".into(), items.iter().map(Item::term), site);
            }
            TermKind::Set(items) => {
                return self.constructor("set".into(), items.iter().map(Item::term), site);
            }
            TermKind::Bag(items) => {
                return self.constructor("bag".into(), items.iter().map(Item::term), site);
            }
            TermKind::Plug { context, term } => {
                return self.constructor("plug".into(), [&**context, term], site);
            }
            TermKind::Call(name, terms) | TermKind::Closure(name, terms) => {
                return self.constructor(*name, terms, site);
            }
            TermKind::Prim(Prim::Extend, terms) if !self.has_runtime_key(terms) => {
                return self.extension(terms, 0, site);
            }
            TermKind::Prim(prim, terms) => return self.constructor(prim_name(*prim), terms, site),
        };
        self.store.leaf(value, site)
    }

    /// In a production the occurrences of a metavariable are independent, so each shows as its root.
    #[inline]
    fn variable(&self, var: Var) -> Symbol {
        match (self.line, var.category) {
            (Some(line), Some(category)) => self.shape.root_in(line, category).unwrap_or(var.name),
            _ => self.shape.variable_name(var),
        }
    }

    fn has_runtime_key(&self, entry: &[Term]) -> bool {
        entry.get(1).and_then(category).is_some_and(|sort| self.shape.runtime.contains(&sort))
    }

    /// `Γ, x:T` is `(gammaAddx T)` and `Γ, X` is `(gammaAddX)`. An older part that is more than a
    /// metavariable follows as a last argument.
    fn extension(&mut self, arguments: &'a [Term], older: usize, site: Site<'a>) -> Cell {
        let mut entry =
            arguments.iter().enumerate().filter(|(index, _)| *index != older).map(|(_, term)| term);
        let key = self.shape.object_variable(entry.next().and_then(category));
        let of_type = key.map_or(arguments.len() == 2, |key| key == Grammar::TYPE_NAMES);
        let older = arguments.get(older).filter(|older| older.as_var().is_none());
        self.constructor(if of_type { "gammaAddX" } else { "gammaAddx" }.into(), entry.chain(older), site)
    }

    fn constructor(
        &mut self,
        name: Symbol,
        terms: impl IntoIterator<Item = &'a Term>,
        site: Site<'a>,
    ) -> Cell {
        let (name, arguments) = (self.store.symbol(name), self.list(terms, site));
        self.store.constructor(name, arguments)
    }

    fn list(&mut self, terms: impl IntoIterator<Item = &'a Term>, site: Site<'a>) -> Cell {
        let mark = self.store.pending.len();
        self.push_all(terms, site);
        self.store.list(mark, site)
    }

    fn push_all(&mut self, terms: impl IntoIterator<Item = &'a Term>, site: Site<'a>) {
        terms.into_iter().for_each(|term| self.push(term, site));
    }

    #[inline]
    fn push(&mut self, term: &'a Term, site: Site<'a>) {
        let cell = self.term(term, site);
        self.store.pending.push(cell);
    }

    /// Pushes what a binder binds or a substitution replaces, as `x` or `X` if its sort has such a letter.
    fn push_name(&mut self, term: &'a Term, sort: Option<Symbol>, site: Site<'a>) {
        let Some(letter) = self.shape.object_variable(sort) else { return self.push(term, site) };
        let letter = self.store.symbol(letter);
        let cell = self.store.leaf(letter, site.of(term));
        self.store.pending.push(cell);
    }
}

fn member_name(family: Var, index: &Term) -> String {
    match &index.kind {
        TermKind::Var(index) => format!("{}{}", family.name, index.name),
        TermKind::Int(index) => format!("{}{index}", family.name),
        _ => family.name.to_string(),
    }
}

fn relation_name(relation: Relation) -> &'static str {
    match relation {
        Relation::Equal => "equal",
        Relation::Unequal => "unequal",
        Relation::Less => "less",
        Relation::AtMost => "atMost",
        Relation::Greater => "greater",
        Relation::AtLeast => "atLeast",
        Relation::In => "in",
        Relation::NotIn => "notIn",
        Relation::Subset => "subset",
        Relation::Fresh => "fresh",
    }
}

fn prim_name(prim: Prim) -> Symbol {
    match prim {
        Prim::Test(relation) => relation_name(relation).into(),
        Prim::Extend => "update".into(),
        _ => Symbol::new(&uncapitalised(&format!("{prim:?}"))),
    }
}

fn uncapitalised(name: &str) -> String {
    let mut characters = name.chars();
    characters.next().into_iter().flat_map(char::to_lowercase).chain(characters).collect()
}
