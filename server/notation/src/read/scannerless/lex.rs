//! Every token that can start at each place. None hides a shorter one.

use super::super::lexer::{Lattice, Leaf, Reading};
use super::compile::{BOUND, CONCRETE, DOTS, OPEN};
use super::{Atoms, Parser};
use crate::spelling::{is_blank, prefix_length};

/// No bound is longer, so a line of slashes is not searched again and again.
const LONGEST_BOUND: usize = 200;

pub(super) fn continues_atom(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_' || character == '\''
}

pub(super) fn is_alphanumeric(character: char) -> bool {
    character.is_ascii_alphanumeric()
}

/// The name in the `:name:` that starts the text.
pub(super) fn annotation(text: &str) -> Option<&str> {
    let rest = text.strip_prefix(':')?;
    let (name, after) = rest.split_at(prefix_length(rest, continues_atom));
    (!name.is_empty() && after.starts_with(':')).then_some(name)
}

impl Atoms {
    fn len_in(self, text: &str) -> usize {
        let starts = |first: char| match self {
            Atoms::Words => first.is_ascii_alphabetic(),
            Atoms::Lower => first.is_ascii_lowercase(),
            Atoms::Upper => first.is_ascii_uppercase(),
            Atoms::Numerals => first.is_ascii_digit(),
        };
        match self {
            _ if !text.starts_with(starts) => 0,
            Atoms::Numerals => prefix_length(text, |it| it.is_ascii_digit()),
            _ => prefix_length(text, continues_atom),
        }
    }
}

impl Parser {
    pub(super) fn lex(&self, text: &str) -> Lattice {
        let concrete_from = text.find(CONCRETE.trim()).unwrap_or(text.len());
        let skip = |at: usize| at + prefix_length(&text[at..], is_blank);
        Lattice::new(text.len(), skip, |at, readings| {
            self.terminals(&text[at..], readings);
            self.leaves(&text[at..], at > concrete_from, readings);
        })
    }

    fn terminals(&self, text: &str, readings: &mut Vec<(usize, Reading)>) {
        let compiled = &self.compiled;
        let mut alike = &compiled.spellings[..];
        for (at, byte) in text.as_bytes().iter().enumerate() {
            alike = &alike[alike.partition_point(|(it, _)| it.as_bytes().get(at) < Some(byte))..];
            alike = &alike[..alike.partition_point(|(it, _)| it.as_bytes().get(at) == Some(byte))];
            let Some(&(spelling, terminal)) = alike.first() else { break };
            if spelling.len() == at + 1
                && !(spelling.ends_with(is_alphanumeric) && text[at + 1..].starts_with(is_alphanumeric))
            {
                readings.push((spelling.len(), Reading::Terminal(terminal)));
            }
        }
        let mut add = |len, name: &str| {
            readings.extend(compiled.table.terminal(name).map(|it| (len, Reading::Terminal(it))))
        };
        match text.as_bytes() {
            [b'.', b'.', ..] => add(text.bytes().take(4).take_while(|byte| *byte == b'.').count(), DOTS),
            [b'<', b'/', ..] => add(2, OPEN),
            [b'/', b'/', rest @ ..] => {
                let close = rest.windows(2).take(LONGEST_BOUND).position(|pair| pair == b"/>");
                if let Some(len) = close.filter(|len| self.names.bound(&text[2..2 + len]).is_some()) {
                    add(len + 4, BOUND);
                }
            }
            _ => annotation(text).into_iter().for_each(|name| add(name.len() + 2, &format!(":{name}: "))),
        }
    }

    /// In a concrete term a word is an atom even if it could be a symbolic name.
    fn leaves(&self, text: &str, may_be_concrete: bool, readings: &mut Vec<(usize, Reading)>) {
        let (terminals, plain) = (readings.len(), &self.compiled.plain);
        self.names.starting(text, &mut |len, name| {
            for &sort in [name.sort].iter().chain(&self.grammar.sorts[name.sort].within) {
                let reading = (len, Reading::Leaf(Leaf::Metavariable, plain[sort], 0));
                if !readings.contains(&reading) {
                    readings.push(reading);
                }
            }
        });
        let taken = if may_be_concrete { terminals } else { readings.len() };
        for &(sort, atoms) in &self.compiled.atoms {
            let len = atoms.len_in(text);
            let is_taken = readings[..taken].iter().any(|(other, _)| *other == len);
            if len > 0 && !is_taken && !text[len..].starts_with(is_alphanumeric) {
                readings.push((len, Reading::Leaf(Leaf::Name, plain[sort], 0)));
            }
        }
    }
}
