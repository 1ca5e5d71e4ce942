//! The mentions of a Lang-SQL file, and the columns that its queries have, even while they are broken.

use std::rc::Rc;

use db::{Db, File};
use model::Symbol;
use rustc_hash::FxHashMap;
use syntax::lsql::{self, Lsql, Node, Token};
use text_size::{TextRange, TextSize};

use super::{Class, Mention};

/// The planner refuses a wider query.
const MOST_COLUMNS: usize = 1000;

pub(super) fn mentions(db: &dyn Db, file: File) -> Vec<Mention> {
    let tree = db::script_tree(db, file).tree();
    let (mut schema, known) = (Schema::new(&tree), language_names(db, file));
    let mut found = Vec::new();
    for token in tree.descendants_with_tokens().filter_map(|element| element.into_token()) {
        let Some(parent) = token.parent().filter(|_| matches!(token.kind(), Lsql::Id | Lsql::Name)) else {
            continue;
        };
        let (place, text) = (token.text_range(), Symbol::new(token.text()));
        let of_language = known.get(&text).map(|class| Mention::new(place, *class, text));
        found.extend(match (token.kind(), parent.kind()) {
            (Lsql::Name, Lsql::Define) => Some(Mention::new(place, Class::Table, text).declaring(true)),
            (Lsql::Name, Lsql::Table) if schema.defined.contains_key(&text) => {
                Some(Mention::new(place, Class::Table, text))
            }
            (Lsql::Id, Lsql::Column | Lsql::Rows) => {
                Some(Mention::new(place, Class::Column, text).within(place.start()).declaring(true))
            }
            (Lsql::Id, Lsql::Atom | Lsql::GroupBy) => {
                let column = schema.in_scope(&parent).iter().find(|column| column.name == text).copied();
                column.map(|column| column.mention(place)).or(of_language)
            }
            _ => of_language,
        });
    }
    found
}

/// What the languages that a query file is attached to call their parts.
pub(crate) fn language_names(db: &dyn Db, file: File) -> FxHashMap<Symbol, Class> {
    let sources = db::queried_languages(db, file).iter().flat_map(|language| db::sources(db, *language));
    let mut known = FxHashMap::default();
    for mention in sources.flat_map(|source| super::mentions(db, source)) {
        if mention.class() <= Class::Rule {
            let class = known.entry(mention.name.text).or_insert(mention.class());
            *class = mention.class().min(*class);
        }
    }
    known
}

#[derive(Clone, Copy)]
pub(crate) struct Column {
    pub name: Symbol,
    /// The name after its `AS`, of which `name` may be the `-number`, and where that is.
    declared: Option<(Symbol, TextSize)>,
}

impl Column {
    fn mention(self, place: TextRange) -> Mention {
        let Some((name, at)) = self.declared else { return Mention::new(place, Class::Column, self.name) };
        Mention::new(TextRange::at(place.start(), TextSize::of(&*name)), Class::Column, name).within(at)
    }
}

pub(crate) struct Schema {
    pub defined: FxHashMap<Symbol, Vec<Node>>,
    known: FxHashMap<Node, Rc<[Column]>>,
    depth: usize,
}

impl Schema {
    pub fn new(script: &Node) -> Schema {
        let mut defined = FxHashMap::<_, Vec<_>>::default();
        for define in script.children().filter(|child| child.kind() == Lsql::Define) {
            if let Some(name) = syntax::own_tokens(&define).find(|token| token.kind() == Lsql::Name) {
                defined.entry(name.text().into()).or_default().push(define);
            }
        }
        Schema { defined, known: FxHashMap::default(), depth: 0 }
    }

    /// The columns that an expression may read.
    pub fn in_scope(&mut self, node: &Node) -> Rc<[Column]> {
        let select = node.ancestors().find(|it| it.kind() == Lsql::Select);
        let from = select.and_then(|select| select.children().find(|child| child.kind() == Lsql::From));
        from.map(|from| self.columns(&from)).unwrap_or_default()
    }

    fn columns(&mut self, node: &Node) -> Rc<[Column]> {
        if self.depth > 4 * lsql::MAX_NESTING || self.known.contains_key(node) {
            return self.known.get(node).cloned().unwrap_or_default();
        }
        // A definition that reaches itself finds nothing there.
        self.known.insert(node.clone(), Rc::default());
        self.depth += 1;
        let columns: Rc<[Column]> = self.compute(node).into_iter().take(MOST_COLUMNS).collect();
        self.depth -= 1;
        self.known.insert(node.clone(), columns.clone());
        columns
    }

    fn compute(&mut self, node: &Node) -> Vec<Column> {
        let has = |word: &str| syntax::own_tokens(node).any(|token| token.text() == word);
        match node.kind() {
            Lsql::Table => syntax::own_tokens(node).next().map(|name| self.table(&name)).unwrap_or_default(),
            Lsql::Select if has("*") => self.in_scope(node).to_vec(),
            Lsql::Select | Lsql::From => {
                let parts =
                    node.children().filter(|it| node.kind() == Lsql::From || it.kind() == Lsql::Column);
                parts.flat_map(|part| self.columns(&part).to_vec()).collect()
            }
            Lsql::Column | Lsql::Rows => {
                let Some(named) = syntax::own_tokens(node).find(|token| token.kind() == Lsql::Id) else {
                    let written = node.text().to_string();
                    let read = self.in_scope(node).iter().find(|it| it.name == written.trim()).copied();
                    return read.into_iter().collect();
                };
                let declared = Some((named.text().into(), named.text_range().start()));
                let numbered = node.kind() == Lsql::Column && (has("ROWS") || has("ROW"));
                let names =
                    [Some(named.text().to_owned()), numbered.then(|| format!("{}-number", named.text()))];
                names.iter().flatten().map(|name| Column { name: Symbol::new(name), declared }).collect()
            }
            _ => node.first_child().map(|query| self.columns(&query).to_vec()).unwrap_or_default(),
        }
    }

    pub fn table(&mut self, name: &Token) -> Vec<Column> {
        let Some(defines) = self.defined.get(&name.text().into()) else {
            let columns = query::table_columns(name.text()).iter();
            return columns.map(|name| Column { name: Symbol::new(name), declared: None }).collect();
        };
        let earlier = defines.iter().rfind(|it| it.text_range().end() <= name.text_range().start());
        self.columns(&earlier.unwrap_or(&defines[0]).clone()).to_vec()
    }
}
