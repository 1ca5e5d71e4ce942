//! From text to a [`Script`]: names and columns are resolved and checked before anything runs.

mod expression;
mod planner;
mod select;

pub(crate) use expression::NOT_A_COLUMN;

use std::sync::Arc;

use model::{Fault, FileId, ItemId, Origin, SourceMap};
use rowan::{GreenNodeData, Language, NodeOrToken};
use rustc_hash::FxHashMap;
use syntax::lsql::{self, Lsql, Node, Token};
use syntax::{Kind, TextRange, TextSize};

use crate::script::{Script, Subject};

/// A script, and where its parts are in the text.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Document {
    pub script: Arc<Script>,
    /// All that is wrong whatever the language.
    pub faults: Vec<Fault<TextRange>>,
    maps: FxHashMap<ItemId, SourceMap>,
    subjects: Vec<(TextRange, Subject)>,
    /// From a use of a defined name to the name in its `DEFINE`.
    links: Vec<(TextRange, TextRange)>,
}

pub fn read(file: FileId, text: &str) -> Document {
    resolve(file, &lsql::parse(text))
}

pub fn resolve(file: FileId, parse: &syntax::Parse<Lsql>) -> Document {
    let mut document = planner::plan(file, &parse.tree());
    document.faults.extend_from_slice(&parse.faults);
    document.faults.sort_by_key(|fault| fault.at.start());
    document
}

impl Document {
    pub fn range(&self, origin: Origin) -> Option<TextRange> {
        Some(self.maps.get(&origin.item)?.range(origin.node))
    }

    /// The innermost query at `offset`, or else the statement there.
    pub fn subject_at(&self, offset: TextSize) -> Option<(TextRange, Subject)> {
        let around = self.subjects.iter().filter(|(range, _)| range.contains_inclusive(offset));
        around.min_by_key(|(range, _)| range.len()).copied()
    }

    pub fn definition_at(&self, offset: TextSize) -> Option<TextRange> {
        self.links.iter().find(|(from, _)| from.contains_inclusive(offset)).map(|(_, to)| *to)
    }
}

fn token(node: &Node, kind: Lsql) -> Option<Token> {
    syntax::own_tokens(node).find(|token| token.kind() == kind)
}

fn has_word(node: &Node, word: &str) -> bool {
    syntax::own_tokens(node).any(|token| token.text() == word)
}

fn child(node: &Node, kind: Lsql) -> Option<Node> {
    node.children().find(|child| child.kind() == kind)
}

/// The node's text with one space for each run of blanks and comments.
fn one_line(node: &Node) -> String {
    // A cursor would allocate at each token.
    fn add(node: &GreenNodeData, line: &mut String) {
        for child in node.children() {
            match child {
                NodeOrToken::Node(inner) => add(inner, line),
                NodeOrToken::Token(token) if !Lsql::kind_from_raw(token.kind()).is_trivia() => {
                    *line += token.text()
                }
                NodeOrToken::Token(_) if line.ends_with(' ') => {}
                NodeOrToken::Token(_) => line.push(' '),
            }
        }
    }
    let mut line = String::with_capacity(node.text_range().len().into());
    add(&node.green(), &mut line);
    line.trim_end().to_owned()
}
