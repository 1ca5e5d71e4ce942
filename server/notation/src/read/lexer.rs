//! Text as a lattice of tokens: from each position, every way to read the next token.
//!
//! The longest match is a filter on the lattice. It applies among the language's own tokens, so a
//! built-in one such as `..` or `<=` never hides them.

use model::{Comment, Grammar, Symbol};
use regex_lite::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::table::{Cost, END, Owner, Table, Terminal};
use super::{Context, Mode};
use crate::roots::Roots;
use crate::sorts::{Kind, Sort};
use crate::spelling::{
    SPELLINGS, continues_word, ends_operand, is_blank, is_greek, is_prime, prefix_length, runs_into,
    string_len, trivia_len, word_len,
};

/// A word is a keyword where it can be, and a name only where it must be.
const WORD: Cost = 10;
const DEFINITION: Cost = 1;
const LOCAL: Cost = WORD - 1;
const INDEX: Cost = WORD + 1;
const RUNTIME_NAME: Cost = 100 * WORD;
const UNSORTED: Cost = 5;

/// What `token int = …` is kept under.
pub const INTEGERS: &str = "int";

/// In a rule it encloses a name of the program.
pub const NAME_QUOTE: char = '`';

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Leaf {
    Metavariable,
    Index,
    Local(u32),
    Definition(u32),
    Name,
    Unknown,
    Wildcard,
    Int,
    Str,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reading {
    Terminal(Terminal),
    Leaf(Leaf, Sort, Cost),
}

#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub from: u32,
    pub to: u32,
    /// The offset at which its text ends.
    pub end: u32,
    pub reading: Reading,
}

#[derive(Debug, Default)]
pub struct Lattice {
    /// For each position, its offset and its first edge. The last is past the end of the text.
    positions: Vec<(u32, u32)>,
    pub edges: Vec<Edge>,
}

impl Lattice {
    /// `skip` gives the offset past the blanks at an offset, and `read` the tokens there, with their lengths.
    pub fn new(
        len_of_text: usize,
        skip: impl Fn(usize) -> usize,
        mut read: impl FnMut(usize, &mut Vec<(usize, Reading)>),
    ) -> Lattice {
        let mut lattice = Lattice::default();
        let mut readings = Vec::new();
        // The offsets that edges lead to and that have no position yet, the nearest last.
        let mut ahead = vec![skip(0)];
        while let Some(at) = ahead.pop() {
            let from = lattice.positions.len() as u32;
            lattice.positions.push((at as u32, lattice.edges.len() as u32));
            if at == len_of_text {
                lattice.edges.push(Edge {
                    from,
                    to: at as u32 + 1,
                    end: at as u32,
                    reading: Reading::Terminal(END),
                });
                lattice.positions.push((at as u32 + 1, lattice.edges.len() as u32));
                break;
            }
            read(at, &mut readings);
            let mut last = (usize::MAX, 0);
            for (len, reading) in readings.drain(..) {
                if last.0 != len {
                    last = (len, skip(at + len));
                }
                let next = last.1;
                lattice.edges.push(Edge { from, to: next as u32, end: (at + len) as u32, reading });
                if let Err(place) = ahead.binary_search_by(|other| next.cmp(other)) {
                    ahead.insert(place, next);
                }
            }
        }
        // So far the edges lead to offsets.
        for edge in &mut lattice.edges {
            let later = &lattice.positions[edge.from as usize..];
            edge.to = edge.from + later.iter().take_while(|(offset, _)| *offset < edge.to).count() as u32;
        }
        lattice
    }

    pub fn len(&self) -> usize {
        self.positions.len()
    }

    pub fn offset(&self, position: u32) -> usize {
        self.positions[position as usize].0 as usize
    }

    /// Whether each of so many terminals is on some edge.
    pub fn terminals(&self, count: usize) -> Vec<bool> {
        let mut present = vec![false; count];
        for edge in &self.edges {
            if let Reading::Terminal(terminal) = edge.reading {
                present[terminal as usize] = true;
            }
        }
        present
    }

    /// Whether a blank or a comment precedes the position.
    pub fn follows_blank(&self, position: u32) -> bool {
        let earlier = &self.edges[..self.positions[position as usize].1 as usize];
        let arriving = earlier.iter().rev().find(|edge| edge.to == position);
        arriving.is_some_and(|edge| (edge.end as usize) < self.offset(position))
    }

    #[inline]
    pub fn from(&self, position: u32) -> &[Edge] {
        let first = |position: u32| self.positions.get(position as usize).map(|&(_, edge)| edge as usize);
        &self.edges
            [first(position).unwrap_or(self.edges.len())..first(position + 1).unwrap_or(self.edges.len())]
    }
}

#[derive(Debug)]
struct Spelling {
    text: &'static str,
    terminal: Terminal,
    owner: Owner,
    /// Whether no name may be spelt so.
    reserved: bool,
}

#[derive(Debug)]
struct NameSort {
    sort: Sort,
    runtime: bool,
    pattern: Option<Regex>,
}

impl NameSort {
    /// The length of the name that starts the text. With no pattern it is the first word's.
    fn len_in(&self, text: &str, word: usize) -> usize {
        self.pattern.as_ref().map_or(word, |pattern| pattern.find(text).map_or(0, |found| found.end()))
    }
}

#[derive(Debug)]
pub struct Lexer {
    /// By [`head`], the longest first.
    spellings: FxHashMap<&'static str, Vec<Spelling>>,
    pub roots: Roots,
    names: Vec<NameSort>,
    /// Which numerals are the language's own.
    integers: Option<Regex>,
    comments: Vec<Comment>,
    slashes_comment: bool,
    primes_in_names: bool,
}

/// What one text is read with.
pub struct Scope<'a> {
    pub table: &'a Table,
    pub context: &'a Context<'a>,
    /// The terminals in use, if not all are.
    pub terminals: Option<Vec<bool>>,
    /// The terminals whose words are no names, if not all are.
    pub reserved: Option<Vec<bool>>,
    /// The words that stand for run-time names.
    pub runtime: FxHashSet<&'static str>,
}

pub fn name_pattern(pattern: &str) -> Result<Regex, regex_lite::Error> {
    Regex::new(pattern)?;
    Regex::new(&format!("^(?:{pattern})"))
}

/// The first word of the text, or else its first character.
fn head(text: &str) -> &str {
    &text[..prefix_length(text, continues_word).max(text.chars().next().map_or(0, char::len_utf8))]
}

impl Lexer {
    pub fn new(grammar: &Grammar, table: &Table) -> Lexer {
        let mut spellings: FxHashMap<&str, Vec<Spelling>> = FxHashMap::default();
        for (&(text, owner), terminal) in table.terminals.iter().zip(0..) {
            let mut add = |text: &'static str, reserved| {
                spellings.entry(head(text)).or_default().push(Spelling { text, terminal, owner, reserved });
            };
            // A name that a production binds, as `this`, may be a keyword of another.
            add(text.as_str(), owner == Owner::Production && !table.constants.contains_key(text.as_str()));
            let (stem, star) = text
                .strip_suffix('*')
                .filter(|stem| !stem.is_empty())
                .map_or((&*text, ""), |stem| (stem, "*"));
            for &(symbol, ascii) in
                SPELLINGS.iter().filter(|(symbol, ascii)| stem == *symbol || stem == *ascii)
            {
                let other = format!("{}{star}", if stem == symbol { ascii } else { symbol });
                if owner == Owner::BuiltIn || table.owner(&other).is_none_or(|other| other == Owner::BuiltIn)
                {
                    add(
                        Symbol::new(&other).as_str(),
                        owner == Owner::Production && other.starts_with(is_greek),
                    );
                }
            }
        }
        spellings.values_mut().for_each(|all| all.sort_by_key(|spelling| usize::MAX - spelling.text.len()));
        let pattern = |name: &str| grammar.lexicon.tokens.iter().rev().find(|(sort, _)| *sort == name);
        let names =
            table.sorts.all().filter(|&sort| table.sorts.kind(sort) == Kind::Name).filter_map(|sort| {
                let category = grammar.category(&table.sorts.category(sort)?)?;
                let pattern =
                    pattern(&category.name).or(pattern("name")).and_then(|(_, text)| name_pattern(text).ok());
                Some(NameSort { sort, runtime: category.runtime, pattern })
            });
        let starts_token = |start: &str| table.terminals.iter().any(|(text, _)| text.starts_with(start));
        Lexer {
            names: names.collect(),
            integers: pattern(INTEGERS).and_then(|(_, text)| name_pattern(text).ok()),
            roots: Roots::new(grammar),
            comments: grammar.lexicon.comments.clone(),
            slashes_comment: !starts_token("//"),
            primes_in_names: !starts_token("'"),
            spellings,
        }
    }

    pub fn is_runtime(&self, sort: Sort) -> bool {
        self.names.iter().any(|name| name.sort == sort && name.runtime)
    }

    /// The declared comment that starts the text, and its length if it is closed.
    pub fn comment(&self, text: &str) -> Option<Option<usize>> {
        let starting = self.comments.iter().filter(|comment| text.starts_with(&comment.open));
        let Comment { open, close, nested } = starting.max_by_key(|comment| comment.open.len())?;
        let Some(close) = close else { return Some(Some(prefix_length(text, |c| c != '\n'))) };
        let (mut rest, mut depth) = (&text[open.len()..], 1usize);
        while depth > 0 {
            if let Some(after) = rest.strip_prefix(close) {
                (rest, depth) = (after, depth - 1);
            } else if let Some(after) = rest.strip_prefix(open).filter(|_| *nested) {
                (rest, depth) = (after, depth + 1);
            } else if let Some(skipped) = rest.chars().next() {
                rest = &rest[skipped.len_utf8()..];
            } else {
                return Some(None);
            }
        }
        Some(Some(text.len() - rest.len()))
    }

    fn skip(&self, text: &str, mut at: usize, mode: Mode) -> usize {
        let own_comments = mode == Mode::Program && !self.comments.is_empty();
        if self.slashes_comment && !own_comments {
            return at + trivia_len(&text[at..]);
        }
        loop {
            at += prefix_length(&text[at..], is_blank);
            match self.comment(&text[at..]).flatten().filter(|_| own_comments) {
                Some(len) => at += len,
                None => return at,
            }
        }
    }

    pub fn lex(&self, text: &str, scope: &Scope) -> Lattice {
        let mode = scope.context.mode;
        Lattice::new(
            text.len(),
            |at| self.skip(text, at, mode),
            |at, readings| {
                if mode != Mode::Program || self.comment(&text[at..]).is_none() {
                    self.read(text, at, scope, readings);
                }
            },
        )
    }

    fn read(&self, whole: &str, at: usize, scope: &Scope, readings: &mut Vec<(usize, Reading)>) {
        let text = &whole[at..];
        let Some(first) = text.chars().next() else { return };
        let mut reserved = 0;
        let (mut longest, mut longest_own) = (0, 0);
        for spelling in self.spellings.get(head(text)).map_or(&[][..], Vec::as_slice) {
            let len = spelling.text.len();
            if len < longest_own {
                break;
            }
            if text.starts_with(spelling.text)
                && !runs_into(spelling.text, &text[len..])
                && scope.terminals.as_ref().is_none_or(|used| used[spelling.terminal as usize])
            {
                longest = longest.max(len);
                longest_own = if spelling.owner == Owner::BuiltIn { longest_own } else { len };
                let reserves = scope.reserved.as_ref().is_none_or(|own| own[spelling.terminal as usize]);
                reserved = if spelling.reserved && reserves { len } else { reserved };
                readings.push((len, Reading::Terminal(spelling.terminal)));
            }
        }
        readings.retain(|(len, _)| *len == longest || *len == longest_own);
        let keywords = readings.len();
        let mut leaf = |len, leaf, sort, cost| readings.push((len, Reading::Leaf(leaf, sort, cost)));
        let sign = usize::from(first == '-');
        let digits = prefix_length(&text[sign..], |c| c.is_ascii_digit());
        let is_own = |pattern: &Regex| {
            let found = pattern.find(&text[..sign + digits]);
            scope.context.mode == Mode::Rule || found.is_some_and(|found| found.end() == sign + digits)
        };
        if digits > 0 && longest <= sign + digits && self.integers.as_ref().is_none_or(is_own) {
            let cost = if sign == 0 {
                0
            } else if ends_operand(&whole[..at]) {
                UNSORTED
            } else {
                -1
            };
            leaf(sign + digits, Leaf::Int, Sort::INT, cost);
            if sign == 1 {
                return;
            }
        } else if let Some(len) = string_len(text) {
            leaf(len, Leaf::Str, Sort::STRING, 0);
        }
        self.words(text, reserved, scope, &mut leaf);
        // A name that goes on past a keyword, as `if-x` may, hides it.
        if let Some(len) = readings[keywords..].iter().map(|(len, _)| *len).max().filter(|_| !is_greek(first))
        {
            readings.retain(|(other, reading)| {
                *other >= len || !matches!(reading, Reading::Terminal(_)) || first == '?'
            });
        }
    }

    fn name_len(&self, text: &str) -> usize {
        let word = word_len(text);
        let greek = text.starts_with(is_greek);
        let continues = |c: char| {
            (self.primes_in_names && is_prime(c)) || if greek { c.is_numeric() } else { continues_word(c) }
        };
        if word == 0 { 0 } else { word + prefix_length(&text[word..], continues) }
    }

    /// The abbreviation that starts the text. One that is inherited with `as F` is written `F.name`.
    fn definition(&self, text: &str, word: usize, context: &Context) -> Option<usize> {
        const MOST_QUALIFIERS: usize = 8;
        let longer = |&len: &usize| {
            let next = self.name_len(text[len..].strip_prefix('.')?);
            (next > 0).then_some(len + 1 + next)
        };
        let names = std::iter::successors(Some(word), longer)
            .take(1 + MOST_QUALIFIERS)
            .map(|len| Symbol::new(&text[..len]));
        names
            .filter_map(|name| context.definitions.iter().rposition(|definition| definition.name == name))
            .last()
    }

    fn words(
        &self,
        text: &str,
        reserved: usize,
        scope: &Scope,
        leaf: &mut impl FnMut(usize, Leaf, Sort, Cost),
    ) {
        let (sorts, context) = (&scope.table.sorts, scope.context);
        let word = &text[..self.name_len(text)];
        if word == "_" && context.mode != Mode::Program {
            return leaf(1, Leaf::Wildcard, Sort::ANY, 0);
        }
        if let Some((local, index)) =
            context.locals.iter().zip(0..).filter(|(local, _)| local.name == word).last()
        {
            return leaf(
                word.len(),
                Leaf::Local(index),
                local.category.map_or(Sort::ANY, |of| sorts.of(of)),
                LOCAL,
            );
        }
        let is_free = reserved < word.len() && !context.definitions.is_empty();
        if let Some(index) = is_free.then(|| self.definition(text, word.len(), context)).flatten() {
            let (definition, index) = (&context.definitions[index], index as u32);
            let cost = if context.mode == Mode::Rule { INDEX } else { DEFINITION };
            let sort = definition.sort.map_or(Sort::ANY, |of| sorts.slot(of));
            leaf(definition.name.len(), Leaf::Definition(index), sort, cost);
        }
        if context.mode == Mode::Rule {
            if let Some(found) = self.roots.scan(text) {
                leaf(found.len, Leaf::Metavariable, sorts.of(found.category), WORD);
            }
            if self.roots.index(word).is_some() {
                leaf(word.len(), Leaf::Index, Sort::INT, INDEX);
            }
            if let Some(&category) = scope.table.constants.get(word) {
                leaf(word.len(), Leaf::Name, sorts.of(category), WORD);
            }
            if let Some(rest) = text.strip_prefix(NAME_QUOTE).filter(|_| reserved == 0) {
                for (name, rank) in self.names.iter().zip(0..) {
                    let len = name.len_in(rest, self.name_len(rest));
                    if len > 0 && rest[len..].starts_with(NAME_QUOTE) {
                        leaf(len + 2, Leaf::Name, name.sort, WORD + rank);
                    }
                }
            }
            return;
        }
        if let Some(rest) =
            text.strip_prefix('?').filter(|rest| context.mode == Mode::Test && word_len(rest) > 0)
        {
            let name = &rest[..self.name_len(rest)];
            let hinted = self.roots.whole(name).map(|found| sorts.of(found.category));
            if let Some(sort) = hinted.filter(|&sort| sorts.kind(sort) != Kind::Name || self.is_runtime(sort))
            {
                leaf(1 + name.len(), Leaf::Unknown, sort, 0);
            }
            return leaf(1 + name.len(), Leaf::Unknown, Sort::ANY, UNSORTED);
        }
        if reserved > 0 && text.starts_with(is_greek) {
            return;
        }
        let forced = scope.runtime.contains(word);
        for (name, rank) in self.names.iter().zip(0..) {
            let len = name.len_in(text, word.len());
            let cost = match (name.runtime, context.mode) {
                (true, Mode::Program) => continue,
                (false, _) if forced => continue,
                (true, _) => RUNTIME_NAME,
                (false, _) => WORD + rank,
            };
            if len > reserved && !runs_into(&text[..len], &text[len..]) {
                leaf(len, Leaf::Name, name.sort, cost);
            }
        }
    }
}
