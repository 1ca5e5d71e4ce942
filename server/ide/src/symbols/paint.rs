//! Which node of the model each piece of an item's text belongs to.

use model::{Formula, FormulaKind, NodeId, SourceMap, Symbol, Term, TermKind, Var};
use syntax::lan::ast::Span;
use text_size::{TextRange, TextSize};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Owner {
    Constructor(Symbol),
    Judgment(Symbol),
    Function(Symbol),
    Type(Symbol),
    Variable(Var),
    /// A name of the object program.
    Name(Symbol),
    Other,
}

pub(super) struct Node {
    pub range: TextRange,
    pub owner: Owner,
    pub declares: bool,
    pub has_token: bool,
}

pub(super) struct Canvas<'a> {
    map: &'a SourceMap,
    pub nodes: Vec<Node>,
    /// The nodes that have started, the innermost last, and the first that has not.
    open: Vec<usize>,
    next: usize,
}

impl<'a> Canvas<'a> {
    pub fn new(map: &'a SourceMap) -> Canvas<'a> {
        Canvas { map, nodes: Vec::new(), open: Vec::new(), next: 0 }
    }

    pub fn cover(&mut self, range: TextRange, owner: Owner, declares: bool) {
        self.nodes.push(Node { range, owner, declares, has_token: false });
    }

    pub fn node(&mut self, node: NodeId, owner: Owner, declares: bool) {
        if node != NodeId::WHOLE {
            self.cover(self.map.range(node), owner, declares);
        }
    }

    pub fn term(&mut self, term: &Term) {
        term.walk(&mut |term| {
            let owner = match &term.kind {
                TermKind::Cons(name, _) => Owner::Constructor(*name),
                TermKind::Call(name, _) | TermKind::Closure(name, _) => Owner::Function(*name),
                TermKind::Var(var) | TermKind::Member { family: var, .. } => Owner::Variable(*var),
                TermKind::Name { text, .. } => Owner::Name(*text),
                // Their punctuation is that of the production around them.
                TermKind::Bind { .. } | TermKind::Seq(_) | TermKind::Tuple(_) => return,
                _ => Owner::Other,
            };
            self.node(term.node, owner, false);
        });
    }

    pub fn formula(&mut self, formula: &Formula, declares: bool) {
        formula.walk(&mut |formula| {
            let owner = match formula.kind {
                FormulaKind::Judgment(name, _) | FormulaKind::Steps(name, _) => Owner::Judgment(name),
                _ => Owner::Other,
            };
            self.node(formula.node, owner, declares);
        });
        formula.for_each_term(&mut |term| self.term(term));
    }

    /// Marks a word of the file's own syntax, which the language may have as a keyword too.
    fn plain(&mut self, start: TextSize, word: &str) {
        self.cover(TextRange::at(start, TextSize::of(word)), Owner::Name(word.into()), false);
    }

    /// The `in` of `@bind(x in e)`.
    pub fn binding(&mut self, arguments: Span) {
        if let Some(at) = arguments.text.find(" in ") {
            self.plain(arguments.range.start() + TextSize::of(&arguments.text[..=at]), "in");
        }
    }

    /// The `if` that follows the conclusion of a rule on one line.
    pub fn condition(&mut self, conclusion: &Formula, item: &str) {
        let after = item.get(self.map.range(conclusion.node).end().into()..).unwrap_or_default();
        let rest = after.trim_start_matches(|it| it == ',' || syntax::is_blank(it));
        if let length @ 1.. = syntax::prefix_length(rest, |it| it.is_ascii_lowercase()) {
            self.plain(TextSize::of(item) - TextSize::of(rest), &rest[..length]);
        }
    }

    /// Ends the painting. Of two nodes with one range, the later is the inner.
    pub fn dry(&mut self) {
        self.nodes.sort_by_key(|node| (node.range.start(), std::cmp::Reverse(node.range.end())));
    }

    /// The innermost node at the offset, which must not be less than the last one asked for.
    pub fn at(&mut self, offset: TextSize) -> Option<&mut Node> {
        while self.nodes.get(self.next).is_some_and(|node| node.range.start() <= offset) {
            self.open.push(self.next);
            self.next += 1;
        }
        while self.open.pop_if(|last| self.nodes[*last].range.end() <= offset).is_some() {}
        self.open.last().map(|last| &mut self.nodes[*last])
    }
}

/// The length of the blank, comment or string that starts the text, or 0.
pub(super) fn silent_length(text: &str) -> usize {
    match text.chars().next() {
        Some('/') if text.starts_with("//") => syntax::line_length(text),
        Some('"') => syntax::string_length(text).unwrap_or(1),
        Some(first) if syntax::is_blank(first) => first.len_utf8(),
        _ => 0,
    }
}
