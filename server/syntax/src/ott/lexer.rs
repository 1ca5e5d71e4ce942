//! Ott's tokens. What a character means depends on the mode, and some tokens change the mode.

use super::{ItemKind, Kind};
use crate::{Token, char_length, is_blank, line_length, prefix_length, range};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    Outer,
    /// From `|`, `defn` or `fun` to the next `::`.
    Elements,
    Bindspec,
    /// From `by` to the next item.
    Lines,
    /// The rest of the line of a bar.
    Bar,
}

const BAR: &str = "----";

const PUNCTUATION: [(&str, Kind); 8] = [
    ("::=", Kind::DefinedAs),
    ("::", Kind::Colons),
    ("<::", Kind::Operator),
    ("_::", Kind::Operator),
    ("<=", Kind::Operator),
    ("(+", Kind::BindOpen),
    (",", Kind::Comma),
    ("|", Kind::Pipe),
];

const MARKS: [&str; 12] = ["....", "...", "..", "</", "//", "/>", "{}", "-1", "(", ")", "=", "#"];

struct Lexer<'t> {
    text: &'t str,
    at: usize,
    mode: Mode,
    /// No token precedes on this line.
    starts_line: bool,
    /// Nor does a comment.
    line_is_blank: bool,
    tokens: Vec<Token<Kind>>,
}

pub(super) fn lex(text: &str, mode: Mode) -> Vec<Token<Kind>> {
    let tokens = Vec::with_capacity(text.len() / 8);
    let mut lexer = Lexer { text, at: 0, mode, starts_line: true, line_is_blank: true, tokens };
    while let Some(first) = lexer.rest().chars().next() {
        match (first, lexer.mode) {
            ('\r', _) if lexer.rest().starts_with("\r\n") => lexer.at += 1,
            ('\n' | '\r', _) => lexer.end_line(),
            _ if is_blank(first) => lexer.at += first.len_utf8(),
            (_, Mode::Elements) => lexer.element(),
            ('%', _) => lexer.skip(line_length(lexer.rest())),
            (_, Mode::Lines) => lexer.line(),
            (_, Mode::Bindspec) => lexer.bindspec(),
            (_, Mode::Outer | Mode::Bar) => lexer.outer(),
        }
    }
    lexer.tokens
}

pub fn is_in_name(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_' || character == '\''
}

fn name_length(text: &str) -> usize {
    prefix_length(text, is_in_name)
}

/// The length of the `>> … <<` that starts the text, if it is closed.
fn comment_length(text: &str) -> Option<usize> {
    let (mut at, mut depth) = (0, 0usize);
    loop {
        match text.as_bytes()[at..] {
            [] => return None,
            [b'>', b'>', ..] => (at, depth) = (at + 2, depth + 1),
            [b'<', b'<', ..] if depth == 1 => return Some(at + 2),
            [b'<', b'<', ..] => (at, depth) = (at + 2, depth - 1),
            [b'%', ..] => at += line_length(&text[at..]),
            _ => at += 1,
        }
    }
}

impl<'t> Lexer<'t> {
    fn rest(&self) -> &'t str {
        &self.text[self.at..]
    }

    fn push(&mut self, kind: Kind, length: usize) {
        self.tokens.push(Token {
            kind,
            range: range(self.at, self.at + length),
            starts_line: self.starts_line,
        });
        self.starts_line = false;
        self.skip(length);
    }

    fn skip(&mut self, length: usize) {
        self.at += length;
        self.line_is_blank = false;
    }

    fn end_line(&mut self) {
        match self.mode {
            Mode::Lines if self.line_is_blank => self.push(Kind::Break, 1),
            _ => self.at += 1,
        }
        if self.mode == Mode::Bar {
            self.mode = Mode::Lines;
        }
        (self.starts_line, self.line_is_blank) = (true, true);
    }

    fn block_comment(&mut self) {
        match comment_length(self.rest()) {
            // Among rules it separates, as a blank line does.
            Some(length) if self.mode == Mode::Lines => {
                self.skip(length - 2);
                self.push(Kind::Break, 2);
            }
            Some(length) => self.skip(length),
            None => self.push(Kind::OpenComment, self.rest().len()),
        }
    }

    fn element(&mut self) {
        let length = prefix_length(self.rest(), |it| !is_blank(it));
        if &self.rest()[..length] == "::" {
            self.mode = Mode::Outer;
            return self.push(Kind::Colons, length);
        }
        self.push(Kind::Element, length);
    }

    fn outer(&mut self) {
        let rest = self.rest();
        if rest.starts_with(">>") {
            return self.block_comment();
        }
        if rest.starts_with("{{") {
            return self.hom();
        }
        let (kind, length) = match PUNCTUATION.iter().find(|(text, _)| rest.starts_with(text)) {
            Some(&(text, kind)) => (kind, text.len()),
            None => match &rest[..name_length(rest)] {
                "" => (Kind::Other, char_length(rest)),
                word @ ("single" | "multiple" | "left" | "right" | "non") => (Kind::Operator, word.len()),
                word @ "by" => (Kind::By, word.len()),
                word if ItemKind::of_keyword(word).is_none() => (Kind::Name, word.len()),
                word if self.mode == Mode::Bar => (Kind::Operator, word.len()),
                word => (Kind::Keyword, word.len()),
            },
        };
        self.push(kind, length);
        if self.mode == Mode::Outer {
            self.mode = match &rest[..length] {
                "|" | "defn" | "fun" => Mode::Elements,
                "(+" => Mode::Bindspec,
                "by" => Mode::Lines,
                _ => Mode::Outer,
            };
        }
    }

    /// A hom that is not closed before the next one opens ends with its line.
    fn hom(&mut self) {
        let starred = self.rest().starts_with("{{*");
        self.push(Kind::HomOpen, 2 + usize::from(starred));
        let (rest, close) = (self.rest(), if starred { "*}}" } else { "}}" });
        let end = match starred {
            true => rest.find(close).unwrap_or(rest.len()),
            false => (rest.as_bytes().windows(2).position(|pair| pair == b"}}" || pair == b"{{"))
                .filter(|&end| rest[end..].starts_with(close))
                .unwrap_or_else(|| line_length(&rest[..rest.find("{{").unwrap_or(rest.len())])),
        };
        let end = self.at + end;
        for kind in [Kind::HomName, Kind::HomBody] {
            self.at += prefix_length(&self.text[self.at..end], is_blank);
            let inner = self.text[self.at..end].trim_end_matches(is_blank);
            let length =
                if kind == Kind::HomName { prefix_length(inner, |it| !is_blank(it)) } else { inner.len() };
            if length > 0 {
                self.push(kind, length);
            }
        }
        self.at = end;
        if self.rest().starts_with(close) {
            self.push(Kind::HomClose, close.len());
        }
    }

    fn bindspec(&mut self) {
        let rest = self.rest();
        let word = &rest[..name_length(rest)];
        if rest.starts_with("+)") {
            self.mode = Mode::Outer;
            self.push(Kind::BindClose, 2);
        } else if let Some(mark) = MARKS.iter().find(|mark| rest.starts_with(**mark)) {
            self.push(Kind::Mark, mark.len());
        } else if word.is_empty() || (self.starts_line && ItemKind::of_keyword(word).is_some()) {
            self.mode = Mode::Outer;
        } else {
            self.push(Kind::Name, word.len());
        }
    }

    fn line(&mut self) {
        let rest = self.rest();
        let line = rest[..line_length(rest)].trim_end_matches(is_blank);
        let first_word = &line[..prefix_length(line, |it| !is_blank(it) && it != '%' && it != '{')];
        let is_remark = |hom: &str| {
            let after = hom.trim_start().strip_prefix("com");
            after.is_some_and(|after| after.is_empty() || after.starts_with(is_blank))
        };
        if line == ">>" {
            self.block_comment();
        } else if line.starts_with(BAR) {
            self.mode = Mode::Bar;
            self.push(Kind::Bar, prefix_length(line, |it| it == '-'));
        } else if line.strip_prefix("{{").is_some_and(is_remark) {
            self.hom();
        } else if ItemKind::of_keyword(first_word).is_some() {
            self.mode = Mode::Outer;
        } else {
            self.push(Kind::Clause, line.len());
        }
    }
}
