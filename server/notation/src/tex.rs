//! Printed text as TeX mathematics, for both KaTeX and pdfLaTeX.
//!
//! The author's blanks decide the spacing. Only what `@tex` gives is copied: every other character
//! is looked up or escaped. One that has no TeX becomes `\lanChar{HEX}`, which the reader defines.

mod symbols;

pub use symbols::commands;

use std::{fmt::Write, ops::Range};

use model::{Term, TermKind};
use rustc_hash::FxHashMap;

use crate::{
    print::{
        layout::Layout,
        trace::{Template, Trace},
    },
    spelling::{continues_word, is_prime, prefix_length},
};

/// A template may repeat a slot, and so double the TeX at each level of a term.
const LONGEST_REPEATED: usize = 10_000;

/// Any text, for TeX's text mode.
pub fn text(text: &str) -> String {
    let mut tex = String::new();
    for character in text.chars() {
        _ = match character {
            ' ' => write!(tex, r"\ "),
            // The braces keep `--` from becoming a dash.
            '-' if tex.ends_with('-') => write!(tex, "{{}}-"),
            'Ð' | 'Þ' | 'ð' | 'þ' => write!(tex, r"\lanChar{{{:04X}}}", u32::from(character)),
            _ if character.is_ascii_alphanumeric() || ".,:;!?()[]/*+=@'-".contains(character) => {
                write!(tex, "{character}")
            }
            'À'..='ÿ' if character.is_alphabetic() => write!(tex, "{character}"),
            '!'..='~' => write!(tex, r"\texttt{{\char{}}}", u32::from(character)),
            _ => match symbols::operator(character).or_else(|| symbols::ordinary(character)) {
                Some(symbol) => write!(tex, "${symbol}$"),
                None => write!(tex, r"\lanChar{{{:04X}}}", u32::from(character)),
            },
        };
    }
    tex
}

/// Letters are set in `font`, and symbols get no space around them.
fn word(font: &str, word: &str) -> String {
    let (mut tex, mut rest) = (String::new(), word);
    while let Some(first) = rest.chars().next() {
        let letters = prefix_length(rest, |it| it.is_ascii_alphanumeric());
        let run = &rest[..letters.max(first.len_utf8())];
        _ = match (symbols::operator(first), symbols::ordinary(first)) {
            _ if run.parse::<u128>().is_ok() && letters > 0 || (letters, font) == (1, "it") => {
                write!(tex, "{run}")
            }
            _ if letters > 0 => write!(tex, r"\math{font}{{{run}}}"),
            (Some(symbol), _) => write!(tex, "{{{symbol}}}"),
            (_, Some(symbol)) if symbol.ends_with(char::is_alphabetic) => write!(tex, "{symbol} "),
            (_, Some(symbol)) => write!(tex, "{symbol}"),
            _ => write!(tex, r"\text{font}{{{}}}", text(run)),
        };
        rest = &rest[run.len()..];
    }
    tex
}

pub(crate) struct Typesetter<'a> {
    layout: &'a Layout,
    text: &'a str,
    trace: &'a Trace<'a>,
    /// By their first piece, the innermost first.
    templates: FxHashMap<usize, Vec<&'a Template>>,
}

impl<'a> Typesetter<'a> {
    pub fn set(layout: &'a Layout, text: &'a str, trace: &'a Trace<'a>) -> String {
        let mut templates = FxHashMap::<_, Vec<_>>::default();
        for template in trace.templates.iter().filter(|it| !it.pieces.is_empty()) {
            templates.entry(template.pieces.start).or_default().push(template);
        }
        Typesetter { layout, text, trace, templates }.pieces(0..trace.pieces.len())
    }

    fn pieces(&mut self, range: Range<usize>) -> String {
        let (mut tex, mut at, mut gap) = (String::new(), range.start, "");
        while at < range.end {
            let template = self.templates.get_mut(&at).and_then(Vec::pop);
            let end = template.map_or(at + 1, |it| it.pieces.end);
            let bytes = self.trace.bytes(self.text, &(at..end));
            let blank_after = end < range.end && self.text[bytes.end..].starts_with(' ');
            let (piece, owner) = (&self.text[bytes], self.trace.pieces[at].1);
            let is_between_blanks = blank_after && gap == r"\;";
            if let Some(top) =
                self.superscript(piece, end..range.end).filter(|_| !blank_after && template.is_none())
            {
                let base = &piece[..piece.len() - 1];
                let base = if base.is_empty() { String::new() } else { self.token("sf", base) };
                _ = write!(tex, "{gap}{base}{{}}^{{{}}}", self.pieces(end..top));
                let after = self.trace.bytes(self.text, &(at..top)).end;
                (at, gap) =
                    (top, if top < range.end && self.text[after..].starts_with(' ') { r"\;" } else { "" });
                continue;
            } else if let Some(operator) =
                self.operator(piece, owner).filter(|_| is_between_blanks && template.is_none())
            {
                _ = write!(tex, "{}{operator} ", if tex.ends_with(' ') { "" } else { " " });
                gap = "";
            } else if blank_after && template.is_none() && matches!(piece, "," | ";") {
                _ = write!(tex, "{gap}{piece} ");
                gap = "";
            } else {
                tex += gap;
                tex += &match template {
                    Some(template) => self.fill(template),
                    None => self.piece(piece, owner),
                };
                gap = if !blank_after {
                    ""
                } else if piece == "." {
                    r"\,"
                } else {
                    r"\;"
                };
            }
            at = end;
        }
        tex
    }

    /// Where the term or the symbol ends that a `^` raises, as in `⇒^p`. `rest` are the pieces after it.
    fn superscript(&self, piece: &str, rest: Range<usize>) -> Option<usize> {
        if !piece.ends_with('^')
            || piece.starts_with('"')
            || rest.is_empty()
            || self.layout.tex_of_tokens.contains_key(&piece.into())
        {
            return None;
        }
        let terms = self
            .trace
            .terms
            .iter()
            .filter(|(_, it)| it.start == rest.start && !it.is_empty() && it.end <= rest.end);
        let next = &self.text[self.trace.bytes(self.text, &(rest.start..rest.start + 1))];
        terms.map(|(_, pieces)| pieces.end).max().or((!"([{⟨".contains(next)).then_some(rest.start + 1))
    }

    fn fill(&mut self, template: &Template) -> String {
        let mut slots: Vec<_> = template.slots.iter().map(|slot| self.pieces(slot.clone())).collect();
        let (mut tex, mut characters) = (String::from("{"), template.tex.chars());
        while let Some(character) = characters.next() {
            match character {
                '\\' => tex.extend(std::iter::once(character).chain(characters.next())),
                '#' => {
                    let number = characters.next().and_then(|digit| digit.to_digit(10)?.checked_sub(1));
                    let Some(slot) = number.and_then(|it| slots.get_mut(it as usize)) else { continue };
                    _ = write!(tex, "{{{slot}}}");
                    if slot.len() > LONGEST_REPEATED {
                        *slot = r"\ldots".into();
                    }
                }
                _ => tex.push(character),
            }
        }
        tex + "}"
    }

    /// A symbol that stands between blanks.
    fn operator(&self, piece: &str, owner: Option<&Term>) -> Option<String> {
        let is_leaf = |it: &Term| {
            matches!(it.kind, TermKind::Str(_) | TermKind::Wildcard | TermKind::Missing | TermKind::Hole)
        };
        let is_operand = |it: char| it.is_alphanumeric() || "()[]{}⟨⟩⟦⟧∅⊤⊥□…".contains(it);
        if owner.is_some_and(is_leaf) || piece == "..." || piece.contains(is_operand) && piece != "-o" {
            return None;
        }
        Some(match symbols::single(piece).and_then(symbols::operator) {
            _ if piece == "/\\" => r"\wedge".into(),
            Some(symbol) if !self.layout.tex_of_tokens.contains_key(&piece.into()) => symbol.into(),
            _ => format!(r"\mathrel{{{}}}", self.token("sf", piece)),
        })
    }

    fn piece(&self, piece: &str, owner: Option<&Term>) -> String {
        match owner.map(|term| &term.kind) {
            Some(TermKind::Str(_)) => format!(r"\texttt{{{}}}", text(piece)),
            Some(TermKind::Hole) => r"[\,]".into(),
            Some(TermKind::Var(_) | TermKind::Name { .. }) => self.variable(piece),
            Some(TermKind::Member { family, .. }) => {
                let root = family.name.trim_end_matches(is_prime);
                let index = piece.strip_prefix(root).unwrap_or(piece).trim_end_matches(is_prime);
                let index = index.trim_start_matches('_').trim_matches(['{', '}']);
                self.decorated(root, index, family.name[root.len()..].chars().count())
            }
            Some(TermKind::Call(..) | TermKind::Closure(..) | TermKind::Prim(..)) => self.token("rm", piece),
            // The variable of a `for` or an `∃`.
            None if is_lone_letter(piece) && !self.layout.tokens.contains_key(&piece.into()) => {
                self.variable(piece)
            }
            _ if self.layout.declared => self.token("sf", piece),
            // Prefix form writes an environment such as `Gamma, x :` as one piece.
            _ => {
                let part = |part: &str| match part.trim_end_matches(',') {
                    name @ ("Gamma" | "x" | "X") => self.variable(name) + &part[name.len()..],
                    _ => self.token("sf", part),
                };
                piece.split(' ').map(part).collect::<Vec<_>>().join(r"\;")
            }
        }
    }

    fn token(&self, font: &str, token: &str) -> String {
        if let Some(tex) = self.layout.tex_of_tokens.get(&token.into()) {
            return format!("{{{tex}}}");
        }
        let is_arrow = |arrow: &&str| {
            symbols::single(arrow).is_some_and(|it| !it.is_ascii() && !continues_word(it))
                || self.layout.tex_of_tokens.contains_key(&(*arrow).into())
        };
        match (token.strip_suffix('*').filter(is_arrow), symbols::single(token)) {
            (Some(arrow), _) => format!("{}^{{*}}", self.token(font, arrow)),
            (_, Some('\\')) => r"\lambda ".into(),
            (_, Some(symbol)) => word(font, symbol.encode_utf8(&mut [0; 4])),
            _ if token == "/\\" => r"\Lambda ".into(),
            _ => word(font, token),
        }
    }

    fn variable(&self, name: &str) -> String {
        let bare = name.trim_end_matches(is_prime);
        let root = bare.trim_end_matches(|it: char| it.is_ascii_digit());
        self.decorated(root, &bare[root.len()..], name[bare.len()..].chars().count())
    }

    fn decorated(&self, root: &str, index: &str, primes: usize) -> String {
        let mut tex = match (self.layout.tex_of_tokens.get(&root.into()), symbols::greek(root)) {
            (Some(tex), _) => format!("{{{tex}}}"),
            (_, Some(letter)) => format!("{letter} "),
            _ => word("it", root),
        };
        if !index.is_empty() || primes > 0 {
            tex.truncate(tex.trim_end().len());
        }
        if !index.is_empty() {
            _ = write!(tex, "_{{{}}}", word("it", index));
        }
        tex + &"'".repeat(primes)
    }
}

fn is_lone_letter(piece: &str) -> bool {
    piece.starts_with(char::is_alphabetic)
        && piece.chars().skip(1).all(|it| it.is_ascii_digit() || is_prime(it))
}

/// Whether the TeX only sets mathematics, with commands that both KaTeX and LaTeX with `amssymb` have.
pub fn is_portable(tex: &str, slots: usize) -> bool {
    let is_known = |rest: &str| match &rest[..prefix_length(rest, |it| it.is_ascii_alphabetic())] {
        "" => rest.starts_with([',', ';', ':', '!', ' ', '{', '}', '|', '_', '#', '%', '$', '&']),
        name => symbols::is_command(name),
    };
    // With `^^`, TeX reads a character by its code.
    tex.is_ascii()
        && !tex.contains("^^")
        && !tex.replace(r"\&", "").contains('&')
        && tex.split('\\').skip(1).all(is_known)
        && flaw(tex, slots).is_none()
}

/// Why this cannot be the TeX of a notation with so many slots.
pub(crate) fn flaw(tex: &str, slots: usize) -> Option<String> {
    let (mut depth, mut characters) = (0_usize, tex.chars());
    while let Some(character) = characters.next() {
        match character {
            '\\' => _ = characters.next(),
            '{' => depth += 1,
            '}' if depth == 0 => return Some("has a `}` that closes nothing".into()),
            '}' => depth -= 1,
            '%' | '$' => {
                return Some(format!("is mathematics already: write `\\{character}` for the character"));
            }
            '#' => match characters.next().and_then(|digit| digit.to_digit(10)) {
                Some(number) if (1..=slots).contains(&(number as usize)) => {}
                _ => return Some(format!("has a `#` that is not the number of one of its {slots} slots")),
            },
            _ => {}
        }
    }
    (depth > 0).then(|| "has a `{` that is never closed".into())
}
