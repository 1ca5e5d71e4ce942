//! Symbolic names: a root, and a suffix of digits, marks and indices.

use std::fmt;

use model::Symbol;

use super::lex::is_alphanumeric;
use crate::spelling::prefix_length;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Names {
    /// Each with its sort and whether it is an index, in the order of their text.
    roots: Vec<(Symbol, usize, bool)>,
    /// The longest first.
    indices: Vec<Symbol>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Name {
    pub root: Symbol,
    pub sort: usize,
    pub suffix: Vec<Suffix>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Suffix {
    Digits(Symbol),
    /// `_` or `'`
    Mark(char),
    Index(Symbol),
    /// `n-1`
    Before(Symbol),
}

impl fmt::Display for Suffix {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Suffix::Digits(text) | Suffix::Index(text) => write!(f, "{text}"),
            Suffix::Mark(mark) => write!(f, "{mark}"),
            Suffix::Before(index) => write!(f, "{index}-1"),
        }
    }
}

impl Suffix {
    pub fn index(self) -> Option<Symbol> {
        match self {
            Suffix::Index(index) | Suffix::Before(index) => Some(index),
            Suffix::Digits(_) | Suffix::Mark(_) => None,
        }
    }
}

impl Name {
    pub fn text(&self) -> Symbol {
        self.family(self.suffix.len())
    }

    /// Its text without one part of the suffix.
    pub fn family(&self, without: usize) -> Symbol {
        if self.suffix.is_empty() {
            return self.root;
        }
        let kept = self.suffix.iter().enumerate().filter(|(place, _)| *place != without);
        kept.fold(self.root.to_string(), |text, (_, part)| text + &part.to_string()).as_str().into()
    }

    /// The one change of index that makes `self` into `other`, with the places where it is made.
    /// There are none if the names are equal.
    pub fn change(&self, other: &Name) -> Option<Vec<(usize, Suffix, Suffix)>> {
        let pairs = self.suffix.iter().zip(&other.suffix).enumerate();
        let changes: Vec<_> =
            pairs.filter(|(_, (a, b))| a != b).map(|(place, (a, b))| (place, *a, *b)).collect();
        let is_index = |part: Suffix| !matches!(part, Suffix::Mark(_));
        let is_one = changes
            .iter()
            .all(|&(_, a, b)| is_index(a) && is_index(b) && (a, b) == (changes[0].1, changes[0].2));
        (self.root == other.root && self.suffix.len() == other.suffix.len() && is_one).then_some(changes)
    }
}

impl Names {
    /// Each root has its sort, and says whether it is an index. Two sorts may share one.
    pub fn new(mut roots: Vec<(Symbol, usize, bool)>) -> Names {
        roots.retain(|(root, ..)| !root.is_empty());
        roots.sort();
        let mut indices: Vec<Symbol> =
            roots.iter().filter(|(.., is_index)| *is_index).map(|(root, ..)| *root).collect();
        indices.sort_by_key(|index| usize::MAX - index.len());
        Names { roots, indices }
    }

    pub fn roots(&self) -> impl Iterator<Item = Symbol> {
        self.roots.iter().map(|(root, ..)| *root)
    }

    pub fn is_index(&self, word: &str) -> bool {
        self.indices.iter().any(|index| *index == word)
    }

    /// Calls `found` with the length of each name that starts the text and runs into no word.
    pub fn starting(&self, text: &str, found: &mut dyn FnMut(usize, &Name)) {
        let Some(first) = text.as_bytes().first() else { return };
        let alike = &self.roots[self.roots.partition_point(|(root, ..)| root.as_bytes()[0] < *first)..];
        for &(root, sort, is_index) in alike.iter().take_while(|(root, ..)| root.as_bytes()[0] == *first) {
            if text.starts_with(root.as_str()) {
                let mut name = Name { root, sort, suffix: Vec::new() };
                if !is_index {
                    self.extend(text, root.len(), &mut name, &mut Vec::new(), found);
                } else if !text[root.len()..].starts_with(is_alphanumeric) {
                    found(root.len(), &name);
                }
            }
        }
    }

    /// The readings of the whole word.
    pub fn whole(&self, word: &str) -> Vec<Name> {
        let mut readings = Vec::new();
        self.starting(word, &mut |len, name| readings.extend((len == word.len()).then(|| name.clone())));
        readings
    }

    fn extend(
        &self,
        text: &str,
        at: usize,
        name: &mut Name,
        seen: &mut Vec<usize>,
        found: &mut dyn FnMut(usize, &Name),
    ) {
        const LONGEST_SUFFIX: usize = 32;
        if seen.contains(&at) || name.suffix.len() > LONGEST_SUFFIX {
            return;
        }
        seen.push(at);
        let rest = &text[at..];
        if !rest.starts_with(is_alphanumeric) {
            found(at, name);
        }
        let mut then = |part, len| {
            name.suffix.push(part);
            self.extend(text, at + len, name, seen, found);
            name.suffix.pop();
        };
        match rest.chars().next() {
            Some(mark @ ('_' | '\'')) => then(Suffix::Mark(mark), 1),
            Some('0'..='9') => {
                let len = prefix_length(rest, |it| it.is_ascii_digit());
                then(Suffix::Digits(rest[..len].into()), len)
            }
            _ => {
                for &index in self.indices.iter().filter(|index| rest.starts_with(index.as_str())) {
                    then(Suffix::Index(index), index.len());
                    if rest[index.len()..].starts_with("-1") {
                        then(Suffix::Before(index), index.len() + 2);
                    }
                }
            }
        }
    }

    /// Reads `i`, `i IN n` or `i IN 0..n-1`: the index, and the bounds if they are given.
    pub fn bound(&self, text: &str) -> Option<(Symbol, Option<(Suffix, Suffix)>)> {
        let index = |word: &str| self.indices.iter().copied().find(|index| *index == word.trim());
        if let Some(index) = index(text) {
            return Some((index, None));
        }
        let (bound, limits) = text.split_once("IN")?;
        let ends = match limits.split_once("..") {
            None => (Suffix::Digits("1".into()), Suffix::Index(index(limits)?)),
            Some((from, to)) => {
                let (from, to) = (from.trim(), to.trim_start_matches('.').trim());
                let to = match to.strip_suffix("-1") {
                    Some(to) => Suffix::Before(index(to)?),
                    None => Suffix::Index(index(to)?),
                };
                (matches!(from, "0" | "1").then(|| Suffix::Digits(from.into()))?, to)
            }
        };
        Some((index(bound)?, Some(ends)))
    }
}
