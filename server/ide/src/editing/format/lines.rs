//! Lays out a syntax tree by rewriting only what lies between its tokens.
//!
//! The author's line breaks and comments stay. A [`Layout`] gives the blanks and the indentation, and says
//! where more breaks go.

use rowan::{NodeOrToken, SyntaxElement, SyntaxNode, SyntaxToken};
use syntax::Kind;
use text_size::{TextRange, TextSize};
use unicode_width::UnicodeWidthStr;

use crate::editing::{Edit, line_break, line_start};

const WIDTH: usize = 110;
pub(super) const STEP: usize = 2;

/// When a part of a node starts a line, though the author did not put it so.
#[derive(Clone, Copy)]
pub(super) enum Break {
    Never,
    /// If the part would pass the margin. An operator counts with its operand.
    IfFull,
    /// The same for a part with breaks of its own, of which only what ends here must fit.
    IfFullTo(TextSize),
    /// Unless the whole node fits one line.
    Together,
    Always,
}

/// Where a node starts.
#[derive(Clone, Copy)]
pub(super) struct Start {
    pub column: usize,
    /// The indentation of its line.
    pub indent: usize,
}

pub(super) trait Layout: Kind {
    fn is_spaced(left: &SyntaxToken<Self>, right: &SyntaxToken<Self>) -> bool;

    /// When `part`, which follows `before` in `node`, starts a line, and at which column.
    fn joint(
        node: &SyntaxNode<Self>,
        before: Self,
        part: &SyntaxElement<Self>,
        start: Start,
    ) -> (Break, usize);

    /// Whether a node of this kind, in another, only goes on with it.
    fn is_chain(self) -> bool;
}

/// The ranges of the tree count from `offset`. The first edit starts, and the last ends, all that was laid out.
pub(super) fn lay_out<K: Layout>(text: &str, offset: TextSize, tree: &SyntaxNode<K>) -> Vec<Edit> {
    let tokens = tree.descendants_with_tokens().filter_map(NodeOrToken::into_token);
    let tokens: Vec<_> = tokens.filter(|token| !token.kind().is_trivia()).collect();
    let Some(first) = tokens.first().map(|token| token.text_range().start() + offset) else {
        return Vec::new();
    };
    let edits = vec![(TextRange::new(line_start(text, first), first), String::new())];
    let start = Start { column: 0, indent: 0 };
    let mut writer = Writer { text, offset, line_break: line_break(text), tokens, last: 0, start, edits };
    writer.node(tree, start);
    writer.edits
}

struct Writer<'t, K: Layout> {
    text: &'t str,
    offset: TextSize,
    line_break: &'t str,
    tokens: Vec<SyntaxToken<K>>,
    /// The last token that has been placed, and where.
    last: usize,
    start: Start,
    edits: Vec<Edit>,
}

impl<K: Layout> Writer<'_, K> {
    /// Its first token has been placed.
    fn node(&mut self, node: &SyntaxNode<K>, start: Start) {
        let parts =
            node.children_with_tokens().filter(|it| !it.kind().is_trivia() && !it.text_range().is_empty());
        let parts: Vec<_> = parts.collect();
        let fits = self.fits(self.last, self.start.column, node.text_range().end()) == Some(true);
        for (index, part) in parts.iter().enumerate() {
            if index > 0 {
                let (when, indent) = K::joint(node, parts[index - 1].kind(), part, start);
                let is_full = |end| {
                    let column = self.column_after(self.last, self.start.column);
                    indent < column.min(WIDTH) && self.fits(self.last + 1, column, end) == Some(false)
                };
                let breaks = match when {
                    Break::Never => false,
                    Break::IfFull => {
                        let operand = parts.get(index + 1).filter(|_| part.as_token().is_some());
                        is_full(operand.unwrap_or(part).text_range().end())
                    }
                    Break::IfFullTo(end) => is_full(end),
                    Break::Together => !fits && indent < WIDTH,
                    Break::Always => true,
                };
                self.place(breaks, indent);
            }
            if let NodeOrToken::Node(child) = part {
                let goes_on = child.kind() == node.kind() && node.kind().is_chain();
                self.node(child, if goes_on { start } else { self.start });
            }
        }
    }

    fn gap_after(&self, index: usize) -> TextRange {
        let [left, right] = [index, index + 1].map(|index| self.tokens[index].text_range());
        TextRange::new(left.end(), right.start()) + self.offset
    }

    /// Where the next token starts on the same line, if this one starts at `column`.
    fn column_after(&self, index: usize, column: usize) -> usize {
        let token = &self.tokens[index];
        column + token.text().width() + usize::from(K::is_spaced(token, &self.tokens[index + 1]))
    }

    /// Whether the tokens from `first` to `end` stay within the margin. `None` if the author breaks them before it.
    fn fits(&self, first: usize, mut column: usize, end: TextSize) -> Option<bool> {
        for (index, token) in self.tokens.iter().enumerate().skip(first) {
            if column + token.text().width() > WIDTH {
                return Some(false);
            }
            if self.tokens.get(index + 1).is_none_or(|next| next.text_range().end() > end) {
                break;
            }
            if self.text[self.gap_after(index)].contains('\n') {
                return None;
            }
            column = self.column_after(index, column);
        }
        Some(true)
    }

    fn place(&mut self, breaks: bool, indent: usize) {
        let gap = self.gap_after(self.last);
        let new = if breaks || self.text[gap].contains('\n') {
            self.start = Start { column: indent, indent };
            self.broken(&self.text[gap], &" ".repeat(indent))
        } else {
            self.start.column = self.column_after(self.last, self.start.column);
            " ".repeat(K::is_spaced(&self.tokens[self.last], &self.tokens[self.last + 1]).into())
        };
        self.edits.push((gap, new));
        self.last += 1;
    }

    /// A comment that ends a line stays where it is, and one that has a line is indented as what follows.
    fn broken(&self, gap: &str, indent: &str) -> String {
        let mut lines = gap.split('\n');
        let mut new = lines.next().unwrap_or_default().trim_end_matches(syntax::is_blank).to_owned();
        lines.next_back();
        let mut after_blank = false;
        for line in lines.map(|line| line.trim_matches(syntax::is_blank)) {
            match line {
                "" if after_blank => {}
                "" => new += self.line_break,
                comment => new.extend([self.line_break, indent, comment]),
            }
            after_blank = line.is_empty();
        }
        new + self.line_break + indent
    }
}
