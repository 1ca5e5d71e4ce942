//! The toolkit for recursive descent that builds a lossless tree.
//!
//! A node is made after its children: take a [`Mark`], parse, then [`Parser::finish`]. Finishing
//! one mark again wraps the node made before, which is how left-associative forms are built.

use std::marker::PhantomData;

use model::{Code, Fault, MAX_DEPTH, code};
use rowan::{GreenNode, GreenToken, NodeOrToken, SyntaxNode, TextRange, TextSize};

use crate::{Kind, Token, is_blank, line_length, prefix_length};

pub const SYNTAX: Code = code!(Error, "syntax");
pub const TOO_DEEP: Code = code!(Error, "too-deep");

/// A tree that holds every byte of its text, and what is wrong with that text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parse<K> {
    pub green: GreenNode,
    pub faults: Vec<Fault<TextRange>>,
    kind: PhantomData<K>,
}

impl<K: Kind> Parse<K> {
    pub fn tree(&self) -> SyntaxNode<K> {
        SyntaxNode::new_root(self.green.clone())
    }

    /// The tree of several texts, one after the other. It has the children of their roots.
    pub fn joined<'a>(root: K, parts: impl IntoIterator<Item = &'a Parse<K>>) -> Parse<K>
    where
        K: 'a,
    {
        let (mut children, mut faults, mut start) = (Vec::new(), Vec::new(), TextSize::default());
        for part in parts {
            children.extend(part.green.children().map(|child| child.to_owned()));
            faults.extend(part.faults.iter().filter_map(|fault| fault.moved(|at| Some(*at + start))));
            start += part.green.text_len();
        }
        Parse { green: GreenNode::new(K::kind_to_raw(root), children), faults, kind: PhantomData }
    }
}

/// Where a node will start.
#[derive(Clone, Copy)]
pub struct Mark(usize);

struct Child {
    element: NodeOrToken<GreenNode, GreenToken>,
    height: usize,
}

pub struct Parser<'t, K> {
    text: &'t str,
    tokens: &'t [Token<K>],
    position: usize,
    /// The finished parts of the nodes that are still open, or `None` if no tree is wanted.
    children: Option<Vec<Child>>,
    /// How much of the text is in `children`.
    built: usize,
    depth: usize,
    faults: Vec<Fault<TextRange>>,
    /// The position of the last fault, where a second would only echo it.
    reported: Option<usize>,
    too_deep: bool,
}

impl<'t, K: Kind> Parser<'t, K> {
    pub fn new(text: &'t str, tokens: &'t [Token<K>]) -> Parser<'t, K> {
        Parser { children: Some(Vec::with_capacity(32)), ..Parser::recogniser(text, tokens) }
    }

    /// A parser that builds no tree, to find quickly how far a construct reaches.
    pub fn recogniser(text: &'t str, tokens: &'t [Token<K>]) -> Parser<'t, K> {
        Parser {
            text,
            tokens,
            position: 0,
            children: None,
            built: 0,
            depth: 0,
            faults: Vec::new(),
            reported: None,
            too_deep: false,
        }
    }

    /// A recogniser of the tokens not yet taken.
    pub fn lookahead(&self) -> Parser<'t, K> {
        Parser::recogniser(self.text, self.rest())
    }

    /// The white space and comments between the token `ahead` of the current one and the one before it.
    pub fn gap(&self, ahead: usize) -> &'t str {
        let index = self.position + ahead;
        let start = self.tokens.get(index.wrapping_sub(1)).map_or(0, |token| token.range.end().into());
        self.tokens.get(index).map_or("", |token| &self.text[start..token.range.start().into()])
    }

    /// The tokens not yet taken.
    pub fn rest(&self) -> &'t [Token<K>] {
        &self.tokens[self.position..]
    }

    /// The number of tokens taken.
    pub fn position(&self) -> usize {
        self.position
    }

    pub fn nth(&self, ahead: usize) -> K {
        self.tokens.get(self.position + ahead).map_or(K::END, |token| token.kind)
    }

    pub fn nth_text(&self, ahead: usize) -> &'t str {
        self.rest().get(ahead).map_or("", |token| &self.text[token.range])
    }

    pub fn current(&self) -> K {
        self.nth(0)
    }

    pub fn text(&self) -> &'t str {
        self.nth_text(0)
    }

    pub fn at(&self, kind: K) -> bool {
        self.current() == kind
    }

    pub fn at_end(&self) -> bool {
        self.position == self.tokens.len()
    }

    pub fn at_line_start(&self) -> bool {
        self.rest().first().is_some_and(|token| token.starts_line)
    }

    /// The range of the current token or, at the end, of the last one.
    pub fn range(&self) -> TextRange {
        let token = self.rest().first().or(self.tokens.last());
        token.map_or(TextRange::default(), |token| token.range)
    }

    /// Takes the current token, if there is one.
    pub fn bump(&mut self) {
        self.bump_as(self.current());
    }

    /// Takes the current token and gives it another kind, as for a contextual keyword.
    pub fn bump_as(&mut self, kind: K) {
        let Some(token) = self.tokens.get(self.position) else { return };
        if self.children.is_some() {
            self.push_trivia(token.range.start());
            self.push_token(kind, token.range.len().into());
        }
        self.position += 1;
    }

    /// Takes the tokens before the first at which `stop` holds. Those of one line become one token of the kind.
    pub fn bump_lines(&mut self, kind: K, stop: impl Fn(&Self) -> bool) {
        while !self.at_end() && !stop(self) {
            let start = self.range().start();
            self.position += 1;
            while !self.at_end() && !self.at_line_start() && !stop(self) {
                self.position += 1;
            }
            if self.children.is_some() {
                self.push_trivia(start);
                self.push_token(kind, (self.tokens[self.position - 1].range.end() - start).into());
            }
        }
    }

    pub fn eat(&mut self, kind: K) -> bool {
        let found = self.at(kind);
        if found {
            self.bump();
        }
        found
    }

    /// Takes a token of this kind, or reports that `what` was expected.
    pub fn expect(&mut self, kind: K, what: &str) -> bool {
        let found = self.eat(kind);
        if !found {
            self.expected(what);
        }
        found
    }

    /// Reports "expected `what`, found …" at the current token.
    pub fn expected(&mut self, what: &str) {
        let fault = self.expectation(what);
        self.report(fault);
    }

    /// The fault that [`Parser::expected`] reports, to add help to.
    pub fn expectation(&self, what: &str) -> Fault<TextRange> {
        let message = match (self.rest().first(), self.tokens.last()) {
            (Some(token), _) => format!("expected {what}, found {}", quote(&self.text[token.range])),
            (None, Some(last)) => format!("expected {what} after {}", quote(&self.text[last.range])),
            (None, None) => format!("expected {what}"),
        };
        Fault::new(SYNTAX, self.range(), message)
    }

    /// Likewise, but where the line has ended it marks that line's last token.
    pub fn expectation_on_line(&self, what: &str) -> Fault<TextRange> {
        let ended = Parser {
            position: self.position,
            ..Parser::recogniser(self.text, &self.tokens[..self.position])
        };
        if self.at_line_start() && self.position > 0 {
            ended.expectation(what)
        } else {
            self.expectation(what)
        }
    }

    /// Records a fault, unless no token has been taken since the last one.
    pub fn report(&mut self, fault: Fault<TextRange>) {
        if !self.too_deep && self.reported.replace(self.position) != Some(self.position) {
            self.faults.push(fault);
        }
    }

    pub fn faults(&self) -> &[Fault<TextRange>] {
        &self.faults
    }

    /// Puts the tokens before the first at which `stop` holds into an error node.
    pub fn skip_until(&mut self, stop: impl Fn(&Self) -> bool) {
        if self.at_end() || stop(self) {
            return;
        }
        let mark = self.mark();
        while !self.at_end() && !stop(self) {
            self.bump();
        }
        self.wrap(mark, K::ERROR);
    }

    pub fn mark(&mut self) -> Mark {
        if self.children.is_some()
            && let Some(token) = self.rest().first()
        {
            self.push_trivia(token.range.start());
        }
        Mark(self.children.as_ref().map_or(0, Vec::len))
    }

    /// Makes a node of all that was taken since `mark`.
    pub fn finish(&mut self, mark: Mark, kind: K) {
        // Past the limit the tree stays flat, since dropping or comparing it recurses.
        if !self.too_deep && self.wrap(mark, kind) > MAX_DEPTH {
            self.refuse_depth();
        }
    }

    /// Makes a node of what `parse` takes.
    pub fn node<R>(&mut self, kind: K, parse: impl FnOnce(&mut Self) -> R) -> R {
        let mark = self.mark();
        let result = parse(self);
        self.finish(mark, kind);
        result
    }

    /// Guards a recursive call. Past [`MAX_DEPTH`] it reports that, takes all the remaining tokens
    /// and gives the default.
    pub fn nested<R: Default>(&mut self, parse: impl FnOnce(&mut Self) -> R) -> R {
        if self.depth >= MAX_DEPTH {
            self.refuse_depth();
            return R::default();
        }
        self.depth += 1;
        let result = parse(self);
        self.depth -= 1;
        result
    }

    /// Runs `parse`, and undoes it if it answers `false` or reports a fault. It must finish no
    /// mark that was taken before it.
    pub fn attempt(&mut self, parse: impl FnOnce(&mut Self) -> bool) -> bool {
        let Mark(children) = self.mark();
        let (position, built, faults) = (self.position, self.built, self.faults.len());
        let reported = self.reported.take();
        let succeeded = (parse(self) && self.faults.len() == faults) || self.too_deep;
        if !succeeded {
            (self.position, self.built) = (position, built);
            self.faults.truncate(faults);
            self.children.iter_mut().for_each(|all| all.truncate(children));
        }
        self.reported = reported;
        succeeded
    }

    /// The tree. Tokens that were not taken go into an error node, with a fault if there is none yet.
    pub fn build(mut self, root: K) -> Parse<K> {
        if !self.at_end() && self.faults.is_empty() {
            self.report(Fault::new(SYNTAX, self.range(), format!("unexpected {}", quote(self.text()))));
        }
        self.skip_until(|_| false);
        self.push_trivia(TextSize::of(self.text));
        let children = self.children.unwrap_or_default().into_iter().map(|child| child.element);
        Parse {
            green: GreenNode::new(K::kind_to_raw(root), children),
            faults: self.faults,
            kind: PhantomData,
        }
    }

    fn refuse_depth(&mut self) {
        let message = format!("this nests more than {MAX_DEPTH} levels deep");
        self.reported = None;
        self.report(Fault::new(TOO_DEEP, self.range(), message).help("split it into smaller parts"));
        self.too_deep = true;
        self.skip_until(|_| false);
    }

    /// Gives the height of the new node.
    fn wrap(&mut self, Mark(start): Mark, kind: K) -> usize {
        let Some(children) = &mut self.children else { return 0 };
        let height = 1 + children[start..].iter().map(|child| child.height).max().unwrap_or(0);
        let node = GreenNode::new(K::kind_to_raw(kind), children.drain(start..).map(|child| child.element));
        children.push(Child { element: node.into(), height });
        height
    }

    fn push_trivia(&mut self, end: TextSize) {
        while self.built < end.into() {
            let gap = &self.text[self.built..end.into()];
            match prefix_length(gap, is_blank) {
                0 => self.push_token(K::COMMENT, line_length(gap)),
                length => self.push_token(K::WHITESPACE, length),
            }
        }
    }

    fn push_token(&mut self, kind: K, length: usize) {
        if let Some(children) = &mut self.children {
            let token = GreenToken::new(K::kind_to_raw(kind), &self.text[self.built..][..length]);
            children.push(Child { element: token.into(), height: 0 });
        }
        self.built += length;
    }
}

/// A token as a message shows it: in backticks, cut short, and with invisible characters spelt out.
pub fn quote(token: &str) -> String {
    const SHOWN: usize = 40;
    let mut shown = String::from("`");
    for character in token.chars().take(SHOWN) {
        match character {
            '\\' | '\'' | '"' => shown.push(character),
            _ => shown.extend(character.escape_debug()),
        }
    }
    shown + if token.chars().nth(SHOWN).is_some() { "…`" } else { "`" }
}
