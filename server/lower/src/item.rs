//! Lowers one item of a `.lan` file. Nothing here sees the item's place in the file.

use std::sync::Arc;

use model::{
    Cancelled, Fault, FileId, Function, ItemId, Origin, Rule, Severity, SourceMap, Start, Symbol, Test,
};
use syntax::lan::{self, ItemKind, Node, Style, ast};
use syntax::{ItemIds, Parse, TextRange, TextSize};

use crate::{Functions, Scope, classic, paper};

/// The items of a file, in order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outline {
    pub style: Style,
    pub entries: Vec<Entry>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry {
    pub id: ItemId,
    pub kind: ItemKind,
    pub range: TextRange,
    /// The part that other items depend on: a function's signature, or else the whole.
    pub head: TextRange,
}

/// An item apart from its file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Source<'t> {
    pub id: ItemId,
    pub kind: ItemKind,
    pub style: Style,
    pub text: &'t str,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lowered {
    pub item: Item,
    pub map: SourceMap,
    pub faults: Vec<Fault>,
}

/// What an item adds to its language.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Item {
    Rule(Arc<Rule>),
    Property(Arc<Rule>),
    Function(Arc<Function>),
    Test(Arc<Test>),
    Tabulation(Arc<model::Tabulation>),
    Start(Arc<Start>),
    Output(Arc<Function>),
    Equation(Arc<Function>),
    Proposition(Arc<model::Proposition>),
    /// The names of inherited items to leave out.
    Remove(Vec<(Symbol, Origin)>),
    /// Also a broken test or property, whose absence misleads no analysis.
    Nothing,
    /// It could not be read, so the language is incomplete.
    Broken,
}

pub fn outline(file: FileId, text: &str) -> Outline {
    let style = lan::style(text);
    let mut ids = ItemIds::new(file);
    let entry = |piece: lan::Piece| Entry {
        id: ids.next(piece.key),
        kind: piece.kind,
        range: piece.range,
        head: piece.head,
    };
    Outline { style, entries: lan::cut(style, text).into_iter().map(entry).collect() }
}

impl Entry {
    /// For [`lower_item`].
    pub fn source<'t>(&self, style: Style, file: &'t str) -> Source<'t> {
        Source { id: self.id, kind: self.kind, style, text: &file[self.range] }
    }

    /// For [`declare`](crate::declare).
    pub fn declaration<'t>(&self, style: Style, file: &'t str) -> Source<'t> {
        Source { text: &file[self.head], ..self.source(style, file) }
    }
}

/// Lowers an item that [has a body](ItemKind::has_body).
///
/// Only what the result depends on is asked for, so that an edit to a classic grammar lowers no rule again.
pub fn lower_item<'a>(
    source: Source,
    scope: impl FnOnce() -> &'a Scope,
    functions: impl FnOnce() -> &'a Functions,
    cancelled: Cancelled,
) -> Lowered {
    let (tree, mut sink) = source.open(source.parse());
    let item = match source.kind {
        _ if sink.has_error() => Item::Broken,
        ItemKind::Rule if source.style == Style::Classic => {
            classic::rule(&tree, source.text, functions(), &mut sink)
        }
        ItemKind::Equation | ItemKind::Proposition if source.style == Style::Classic => {
            let keyword = tree.first_token().map_or(tree.text_range(), |token| token.text_range());
            let message =
                format!("`{}` needs declared notation, and this file is classic", &source.text[keyword]);
            sink.report(
                Fault::new(crate::declare::MISPLACED, keyword, message)
                    .help("start the file with `language Name`"),
            );
            Item::Broken
        }
        _ => match source.read(&tree) {
            Some(ast::Item::Remove(names)) => {
                Item::Remove(names.iter().map(|name| (name.text.into(), sink.origin(name.range))).collect())
            }
            Some(item) => {
                let scope = scope();
                let item = paper::item(&scope.open(cancelled), &item, &mut sink);
                scope.muffle(source.text, &mut sink);
                item
            }
            None => Item::Broken,
        },
    };
    // In the place of a broken `progress` or `preservation`, the one that is derived unasked would be tested.
    let name = source.text.split([' ', '\t', ':']).filter(|word| !word.is_empty()).nth(1);
    let replaces = source.kind == ItemKind::Property && matches!(name, Some("progress" | "preservation"));
    let harmless =
        !replaces && matches!(source.kind, ItemKind::Test | ItemKind::Property | ItemKind::Tabulate);
    let item = match sink.has_error() || item == Item::Broken {
        true if harmless => Item::Nothing,
        true => Item::Broken,
        false => item,
    };
    Lowered { item, map: sink.map, faults: sink.faults }
}

impl<'t> Source<'t> {
    pub fn parse(&self) -> Parse<lan::Kind> {
        lan::parse(self.style, self.kind, self.text)
    }

    /// The tree, and a sink that already has the faults of syntax.
    pub(crate) fn open(&self, parse: Parse<lan::Kind>) -> (Node, Sink) {
        let map = SourceMap::new(TextRange::up_to(TextSize::of(self.text)));
        let mut sink = Sink { id: self.id, map, faults: Vec::new() };
        let tree = parse.tree();
        parse.faults.into_iter().for_each(|fault| sink.report(fault));
        (tree, sink)
    }

    pub(crate) fn read(&self, tree: &Node) -> Option<ast::Item<'t>> {
        ast::Item::read(self.style, self.kind, tree, self.text)
    }
}

/// Collects the ranges and the faults of one item.
pub(crate) struct Sink {
    pub id: ItemId,
    pub map: SourceMap,
    pub faults: Vec<Fault>,
}

impl Sink {
    pub fn origin(&mut self, range: TextRange) -> Origin {
        self.id.at(self.map.add(range))
    }

    pub fn report(&mut self, fault: Fault<TextRange>) {
        let Fault { code, at, message, help, related } = fault;
        let related = related.into_iter().map(|(range, note)| (self.origin(range), note)).collect();
        let at = self.origin(at);
        self.faults.push(Fault { code, at, message, help, related });
    }

    pub fn has_error(&self) -> bool {
        self.faults.iter().any(|fault| fault.code.severity == Severity::Error)
    }
}
