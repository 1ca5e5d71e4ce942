//! A language as tables. Each is built when a query first reads it.

mod relation;
mod shape;
mod store;
mod terms;

use std::cell::OnceCell;
use std::rc::Rc;

use model::{Category, Language, Symbol, TermKind, role};
use notation::Printer;
use rustc_hash::FxHashMap;

pub(crate) use relation::{Groups, Index, Lineage, Relation};
use shape::Shape;
pub(crate) use store::{Cell, PlaceId, Rank, Site, Store, Value, ValueId};

use crate::script::{Base, Literal, Role};

const RELATION: &str = "Relation";

pub struct Tables<'a> {
    pub(crate) language: &'a Language,
    pub(crate) store: Store<'a>,
    shape: Shape<'a>,
    base: [Option<Rc<Relation>>; Base::COUNT],
    /// The first production of each category and constructor.
    productions: Option<FxHashMap<(ValueId, ValueId), Cell>>,
    categories_of_names: FxHashMap<ValueId, Option<Symbol>>,
    printer: OnceCell<Printer>,
}

impl<'a> Tables<'a> {
    /// The tables of a language as it is written, without its implicit rules.
    pub fn new(language: &'a Language) -> Tables<'a> {
        Tables {
            language,
            store: Store::new(),
            shape: Shape::new(&language.grammar),
            base: Default::default(),
            productions: None,
            categories_of_names: FxHashMap::default(),
            printer: OnceCell::new(),
        }
    }

    pub(crate) fn base(&mut self, base: Base) -> Rc<Relation> {
        if let Some(built) = &self.base[base as usize] {
            return built.clone();
        }
        let mut table = Relation::new(base.columns().len());
        match base {
            Base::Grammar => self.add_productions(&mut table),
            Base::GrammarInfo => self.add_lines(&mut table),
            Base::Relations => self.add_relations(&mut table),
            Base::Operators => {
                self.add_declared(&mut table, |shape, category| shape.declares_operators(category))
            }
            Base::Rules => self.add_rules(&mut table),
            Base::Premises | Base::Conclusions => {
                let role = if base == Base::Premises { Role::Premise } else { Role::Conclusion };
                let role = self.store.literal(Literal::Role(role));
                table = self.base(Base::Rules).filtered(|_, row| row[3].value == role);
            }
        }
        self.base[base as usize].insert(Rc::new(table)).clone()
    }

    pub(crate) fn category(&mut self, name: Symbol) -> Relation {
        let name = self.store.symbol(self.shape.category_name(name));
        let mut table = Relation::new(1);
        for row in self.base(Base::Grammar).rows().filter(|row| row[0].value == name) {
            table.push_base(&row[1..]);
        }
        table
    }

    /// The first line of the category that queries know by this name.
    pub(crate) fn line(&self, name: Symbol) -> Option<&'a Category> {
        let name = self.shape.category_name(name);
        self.language.grammar.categories.iter().find(|line| self.shape.category_name(line.name) == name)
    }

    /// The first production of the category whose constructor is `name`.
    pub(crate) fn production(&mut self, category: Symbol, name: ValueId) -> Option<Cell> {
        if self.productions.is_none() {
            let grammar = self.base(Base::Grammar);
            let mut index = FxHashMap::with_capacity_and_hasher(grammar.len(), Default::default());
            for row in grammar.rows() {
                if let Value::Constructor { name, .. } = self.store.value(row[1].value) {
                    index.entry((row[0].value, name)).or_insert(row[1]);
                }
            }
            self.productions = Some(index);
        }
        let category = self.store.symbol(self.shape.category_name(category));
        self.productions.as_ref()?.get(&(category, name)).copied()
    }

    /// Whether the cell is a metavariable of the category, or of any.
    pub(crate) fn is_variable(&mut self, cell: Cell, category: Option<Symbol>) -> bool {
        let Some(name) = self.store.name(cell.value) else { return false };
        let found = match self.store.site(cell.place).term.map(|term| &term.kind) {
            Some(TermKind::Var(_) | TermKind::Member { .. }) if category.is_none() => return true,
            Some(TermKind::Var(var) | TermKind::Member { family: var, .. }) if self.shape.paper => {
                var.category
            }
            Some(TermKind::Var(_)) | None => {
                *self.categories_of_names.entry(cell.value).or_insert_with(|| self.shape.category_of(name))
            }
            Some(_) => None,
        };
        let named = |name| self.shape.category_name(name);
        found.is_some_and(|found| category.is_none_or(|wanted| named(wanted) == named(found)))
    }

    /// What prints terms, if the language has a notation of its own.
    pub(crate) fn printer(&self) -> Option<&Printer> {
        self.shape.paper.then(|| self.printer.get_or_init(|| Printer::sharing(self.language.grammar.clone())))
    }

    fn add_productions(&mut self, table: &mut Relation) {
        let rows = self.language.grammar.categories.iter().map(|line| line.productions.len()).sum();
        self.store.reserve(rows);
        table.reserve(rows);
        for line in &self.language.grammar.categories {
            let name = self.store.symbol(self.shape.category_name(line.name));
            for production in &line.productions {
                if production.term.as_cons().is_some() {
                    let site = self.store.new_site(production.origin, Rank::Production);
                    let term = self.shape.production(&mut self.store, line.name, &production.term, site);
                    table.push_base(&[term.with(name), term]);
                }
            }
        }
    }

    fn add_lines(&mut self, table: &mut Relation) {
        for line in &self.language.grammar.categories {
            let object = match line.name.as_str() {
                _ if line.name == self.shape.programs => "x",
                role::TYPE => "X",
                _ => "_",
            };
            let root = self.shape.root(line).unwrap_or("_".into());
            let row = [self.shape.category_name(line.name), root, object.into()]
                .map(|name| self.store.symbol(name));
            let site = self.store.new_site(line.id.whole(), Rank::Declaration);
            let cell = self.store.leaf(row[0], site);
            table.push_base(&row.map(|value| cell.with(value)));
        }
    }

    /// The name and the arguments of each production of the chosen categories.
    fn add_declared(&mut self, table: &mut Relation, chosen: impl Fn(&Shape, &Category) -> bool) {
        let lines = self.language.grammar.categories.iter().filter(|line| chosen(&self.shape, line));
        let names: Vec<ValueId> =
            lines.map(|line| self.store.symbol(self.shape.category_name(line.name))).collect();
        for row in self.base(Base::Grammar).rows().filter(|row| names.contains(&row[0].value)) {
            if let Value::Constructor { name, parts } = self.store.value(row[1].value) {
                table.push_base(&[row[1].with(name), row[1].with(parts)]);
            }
        }
    }

    fn add_relations(&mut self, table: &mut Relation) {
        if self.shape.paper {
            for judgment in &self.language.grammar.judgments {
                let places = self.shape.arranged(judgment.name, &judgment.places);
                let sorts = places
                    .map(|place| self.shape.category_name(place.var.category.unwrap_or(place.var.name)));
                let site = self.store.new_site(judgment.id.whole(), Rank::Declaration);
                table.push_base(&relation(&mut self.store, judgment.name, sorts, site));
            }
            return;
        }
        self.add_declared(table, |_, category| category.name == RELATION);
        if table.is_empty() {
            let step = [role::EXPRESSION, role::EXPRESSION];
            let typing = ["TypeEnvironment", role::EXPRESSION, role::TYPE];
            for (name, sorts) in [(role::STEP, &step[..]), (role::TYPE_OF, &typing)] {
                let sorts = sorts.iter().map(|&sort| sort.into());
                table.push_base(&relation(&mut self.store, name.into(), sorts, Site::NOWHERE));
            }
        }
    }

    fn add_rules(&mut self, table: &mut Relation) {
        let rows = self.language.rules.iter().map(|rule| 1 + rule.premises.len()).sum();
        self.store.reserve(rows);
        table.reserve(rows);
        let [conclusion, premise] =
            [Role::Conclusion, Role::Premise].map(|role| self.store.literal(Literal::Role(role)));
        let rules = self.language.rules.iter().filter(|rule| !self.shape.is_implicit(rule));
        for (number, rule) in (1..).zip(rules) {
            let name = match rule.name {
                Some(name) => self.store.symbol(name),
                None => self.store.text(format!("rule{number}").into()),
            };
            let site = self.store.new_site(rule.id.whole(), Rank::Rule);
            for (index, formula) in rule.formulas().enumerate() {
                let role = if index == 0 { conclusion } else { premise };
                self.shape.formula(&mut self.store, formula, site, &mut |predicate, args| {
                    table.push_base(&[args.with(name), args.with(predicate), args, args.with(role)]);
                });
            }
        }
    }
}

fn relation<'a>(
    store: &mut Store<'a>,
    name: Symbol,
    sorts: impl Iterator<Item = Symbol>,
    site: Site<'a>,
) -> [Cell; 2] {
    let mark = store.pending.len();
    for sort in sorts {
        let sort = store.symbol(sort);
        let sort = store.leaf(sort, site);
        store.pending.push(sort);
    }
    let sorts = store.list(mark, site);
    [sorts.with(store.symbol(name)), sorts]
}
