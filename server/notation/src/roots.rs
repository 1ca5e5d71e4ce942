//! Metavariables: a declared root with digits, subscripts, primes or a declared index.

use model::{BigInt, Builtin, Grammar, Prim, Symbol, Term, TermKind, Var};
use rustc_hash::FxHashMap;

use crate::spelling::{continues_word, is_greek, is_prime, prefix_length};

#[derive(Debug)]
pub struct Roots {
    /// By first character, the longest first.
    roots: FxHashMap<char, Vec<Root>>,
    indices: Vec<Symbol>,
}

#[derive(Clone, Copy, Debug)]
struct Root {
    text: Symbol,
    category: Symbol,
    /// Of a number, `ni+1` is a sum and not the next member.
    numeric: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Metavariable<'t> {
    pub root: Symbol,
    pub category: Symbol,
    pub subscript: Subscript<'t>,
    pub primes: usize,
    /// Of its text.
    pub len: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subscript<'t> {
    None,
    Digits(&'t str),
    /// A declared index, plus an offset.
    Index(Symbol, i32),
    /// Two indices, added or subtracted.
    Both(Symbol, Prim, Symbol),
}

/// What a subscript character is on the line.
fn raised(c: char) -> char {
    const PAIRS: &str = "ᵢiⱼjₖkₗlₘmₙnₚpᵣrₛsₜt₊+₋-";
    match c {
        '₀'..='₉' => char::from(b'0' + (c as u32 - '₀' as u32) as u8),
        _ if c.is_ascii() => c,
        _ => PAIRS.chars().skip_while(|&low| low != c).nth(1).unwrap_or(c),
    }
}

fn is_digit(c: char) -> bool {
    raised(c).is_ascii_digit()
}

impl Roots {
    pub fn new(grammar: &Grammar) -> Roots {
        let mut roots: FxHashMap<char, Vec<Root>> = FxHashMap::default();
        for category in &grammar.categories {
            let numeric = category.builtin == Some(Builtin::Int);
            for &text in &category.roots {
                let Some(first) = text.chars().next() else { continue };
                roots.entry(first).or_default().push(Root { text, category: category.name, numeric });
            }
        }
        roots.values_mut().for_each(|roots| roots.sort_by_key(|root| usize::MAX - root.text.len()));
        let mut indices = grammar.indices.clone();
        indices.sort_by_key(|index| usize::MAX - index.len());
        Roots { roots, indices }
    }

    pub fn index(&self, word: &str) -> Option<Symbol> {
        self.indices.iter().copied().find(|index| *index == word)
    }

    /// The metavariable that starts the text.
    pub fn scan<'t>(&self, text: &'t str) -> Option<Metavariable<'t>> {
        let roots = self.roots.get(&text.chars().next()?)?;
        roots.iter().find_map(|root| {
            let rest = text.strip_prefix(root.text.as_str())?;
            let (early_primes, after) = primes(rest);
            let (subscript, after) = self.subscript(after, root.numeric).unwrap_or((Subscript::None, after));
            let (late_primes, after) = primes(after);
            let whole = Metavariable {
                root: root.text,
                category: root.category,
                subscript,
                primes: early_primes + late_primes,
                len: text.len() - after.len(),
            };
            if !after.starts_with(continues_word) {
                return Some(whole);
            }
            let bare = Metavariable { subscript: Subscript::None, primes: 0, len: root.text.len(), ..whole };
            root.text.ends_with(is_greek).then_some(bare)
        })
    }

    /// The metavariable that is the whole word.
    pub fn whole<'t>(&self, word: &'t str) -> Option<Metavariable<'t>> {
        self.scan(word).filter(|found| found.len == word.len())
    }

    fn subscript<'t>(&self, text: &'t str, numeric: bool) -> Option<(Subscript<'t>, &'t str)> {
        for (open, close) in [("_{", '}'), ("_(", ')')] {
            let Some(inner) = text.strip_prefix(open) else { continue };
            let (subscript, after) = self.plain_subscript(inner, true)?;
            if let (Subscript::Index(first, 0), Some(rest)) = (subscript, after.strip_prefix(['+', '-']))
                && let Some((Subscript::Index(second, 0), past)) = self.plain_subscript(rest, false)
            {
                let sign = if after.starts_with('+') { Prim::Add } else { Prim::Sub };
                return Some((Subscript::Both(first, sign, second), past.strip_prefix(close)?));
            }
            return Some((subscript, after.strip_prefix(close)?));
        }
        self.plain_subscript(text.strip_prefix('_').unwrap_or(text), !numeric)
    }

    fn plain_subscript<'t>(&self, text: &'t str, offsets: bool) -> Option<(Subscript<'t>, &'t str)> {
        let (digits, after) = text.split_at(prefix_length(text, is_digit));
        if !digits.is_empty() {
            return Some((Subscript::Digits(digits), after));
        }
        let (index, after) = self.indices.iter().find_map(|&index| {
            let mut chars = text.chars();
            index.chars().all(|c| chars.next().map(raised) == Some(c)).then_some((index, chars.as_str()))
        })?;
        let mut chars = after.chars();
        let sign = chars.next().filter(|sign| offsets || !sign.is_ascii()).map(raised);
        let (digits, past) = chars.as_str().split_at(prefix_length(chars.as_str(), is_digit));
        Some(match (sign, digits.chars().map(raised).collect::<String>().parse::<i32>()) {
            (Some('+'), Ok(offset)) => (Subscript::Index(index, offset), past),
            (Some('-'), Ok(offset)) => (Subscript::Index(index, -offset), past),
            _ => (Subscript::Index(index, 0), after),
        })
    }
}

fn primes(text: &str) -> (usize, &str) {
    let after = text.trim_start_matches(is_prime);
    (text[..text.len() - after.len()].chars().count(), after)
}

impl Metavariable<'_> {
    fn named(&self, digits: &str) -> Var {
        let name = match (digits, self.primes) {
            ("", 0) => self.root,
            _ => {
                let mut name = String::with_capacity(self.len);
                name.push_str(&self.root);
                name.extend(digits.chars().map(raised).chain(std::iter::repeat_n('\'', self.primes)));
                Symbol::new(&name)
            }
        };
        Var { name, category: Some(self.category) }
    }

    /// The variable without its subscript.
    pub fn family(&self) -> Var {
        self.named("")
    }

    /// Whether its subscript has an index.
    pub fn is_member(&self) -> bool {
        matches!(self.subscript, Subscript::Index(..) | Subscript::Both(..))
    }

    /// The plain variable. One with an index has none.
    pub fn var(&self) -> Option<Var> {
        match self.subscript {
            Subscript::None => Some(self.named("")),
            Subscript::Digits(digits) => Some(self.named(digits)),
            Subscript::Index(..) | Subscript::Both(..) => None,
        }
    }

    /// The subscript as a number.
    pub fn position(&self) -> Option<Term> {
        let kind = match self.subscript {
            Subscript::None => return None,
            Subscript::Digits(digits) => {
                TermKind::Int(digits.chars().map(raised).collect::<String>().parse().ok()?)
            }
            Subscript::Index(index, 0) => TermKind::Var(Var::named(index)),
            Subscript::Both(first, sign, second) => TermKind::Prim(
                sign,
                [first, second].map(|index| TermKind::Var(Var::named(index)).into()).into(),
            ),
            Subscript::Index(index, offset) => TermKind::Prim(
                if offset < 0 { Prim::Sub } else { Prim::Add },
                vec![
                    TermKind::Var(Var::named(index)).into(),
                    TermKind::Int(BigInt::from(offset.abs())).into(),
                ],
            ),
        };
        Some(kind.into())
    }

    pub fn term(&self) -> TermKind {
        match (self.var(), self.subscript) {
            (Some(var), _) => TermKind::Var(var),
            (None, _) => self.position().map_or(TermKind::Missing, |index| TermKind::Member {
                family: self.family(),
                index: Box::new(index),
            }),
        }
    }
}
