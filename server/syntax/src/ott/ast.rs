//! The tree of an item as plain data. All items and their entries have one shape.

use rowan::{NodeOrToken, TextRange};

use super::{Kind, Node};
pub use crate::lan::ast::Span;

#[derive(Clone, Copy, Debug)]
pub struct Hom<'t> {
    pub name: Span<'t>,
    pub body: Span<'t>,
}

/// An item, a root or an entry. What could not be read is left out.
#[derive(Clone, Debug, Default)]
pub struct Part<'t> {
    pub range: TextRange,
    /// In the order in which they are written, without their quotes.
    pub names: Vec<Span<'t>>,
    pub operator: Option<Span<'t>>,
    /// With their quotes, which keep `'..'` from being dots.
    pub elements: Vec<Span<'t>>,
    pub flags: Vec<Span<'t>>,
    /// The tokens of each.
    pub bindspecs: Vec<Vec<Span<'t>>>,
    pub homs: Vec<Hom<'t>>,
    pub roots: Vec<Part<'t>>,
    pub entries: Vec<Part<'t>>,
    /// The lines above the bar, or all of them if there is none.
    pub clauses: Vec<Span<'t>>,
    pub bar: Option<TextRange>,
    pub conclusion: Option<Span<'t>>,
}

/// The word at `range`, without the quotes around it if it has any.
pub fn unquoted(text: &str, range: TextRange) -> Span<'_> {
    without_quotes(Span { text: &text[range], range })
}

pub fn without_quotes(word: Span) -> Span {
    match word.text.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\'')) {
        Some(text) => Span {
            text,
            range: TextRange::at(word.range.start() + rowan::TextSize::new(1), rowan::TextSize::of(text)),
        },
        None => word,
    }
}

impl<'t> Part<'t> {
    /// `text` is that of the whole item.
    pub fn read(node: &Node, text: &'t str) -> Part<'t> {
        let mut part = Part { range: node.text_range(), ..Part::default() };
        let span = |range: TextRange| Span { text: &text[range], range };
        let spans = |node: &Node, kinds: &[Kind]| -> Vec<Span<'t>> {
            let tokens = node.children_with_tokens().filter(|child| kinds.contains(&child.kind()));
            tokens.map(|token| span(token.text_range())).collect()
        };
        for child in node.children_with_tokens() {
            let range = child.text_range();
            match (child.kind(), child) {
                (Kind::Name, _) => part.names.push(unquoted(text, range)),
                (Kind::Operator, _) => part.operator = Some(span(range)),
                (Kind::Element, _) => part.elements.push(span(range)),
                (Kind::Bar, _) => part.bar = Some(range),
                (Kind::Clause, _) if part.bar.is_some() => part.conclusion = Some(span(range)),
                (Kind::Clause, _) => part.clauses.push(span(range)),
                (Kind::Root, NodeOrToken::Node(root)) => part.roots.push(Part::read(&root, text)),
                (Kind::Entry, NodeOrToken::Node(entry)) => part.entries.push(Part::read(&entry, text)),
                (Kind::Flags, NodeOrToken::Node(flags)) => part.flags = spans(&flags, &[Kind::Name]),
                (Kind::Bindspec, NodeOrToken::Node(bindspec)) => {
                    part.bindspecs.push(spans(&bindspec, &[Kind::Name, Kind::Mark]))
                }
                (Kind::Hom, NodeOrToken::Node(hom)) => match spans(&hom, &[Kind::HomName, Kind::HomBody])[..]
                {
                    [name, body] => part.homs.push(Hom { name, body }),
                    [name] => part.homs.push(Hom { name, body: span(TextRange::empty(name.range.end())) }),
                    _ => {}
                },
                _ => {}
            }
        }
        part
    }
}
