//! The text of a production or a judgment, as the elements of a notation.

use model::{Element, Fault, Sequence, Symbol, Term, Var};
use text_size::TextRange;

use crate::roots::{Metavariable, Roots, Subscript};
use crate::spelling::{
    DOTS, continues_word, excerpt, is_greek, is_prime, prefix_length, string_len, trivia_len, unquote,
    word_len,
};
use crate::{BAD_DECLARATION, Span};

/// Of one production or judgment.
const MAX_PIECES: usize = 250;

#[derive(Clone, Copy, Debug)]
pub enum Kind<'t> {
    Token(Symbol),
    Metavariable(Metavariable<'t>),
    Dots,
}

#[derive(Clone, Copy, Debug)]
pub struct Piece<'t> {
    pub kind: Kind<'t>,
    pub span: Span<'t>,
    after_blank: bool,
}

pub fn fault(range: TextRange, message: impl Into<String>) -> Fault<TextRange> {
    Fault::new(BAD_DECLARATION, range, message)
}

/// Whether the character joins its like into one token, as those of `:=` do.
fn clusters(c: char) -> bool {
    c.is_ascii_punctuation() && !"()[]{},;\"_".contains(c)
}

/// Angle brackets stay apart from the symbols beside them, as in `<e,s>--><e',s'>`.
fn cluster_len(text: &str, before: &[Piece]) -> usize {
    let run = &text[..prefix_length(text, clusters)];
    let run = &run[..run.find(DOTS).unwrap_or(run.len())];
    let count = |bracket| before.iter().filter(|piece| piece.span.text == bracket).count();
    let after = &text[run.len()..];
    match run.len() {
        _ if run.starts_with('>') && count("<") > count(">") => 1,
        len @ 3.. if run.ends_with('<') && word_len(after) > 0 && after.contains('>') => len - 1,
        len => len,
    }
}

pub fn pieces<'t>(span: Span<'t>, roots: &Roots) -> Result<Vec<Piece<'t>>, Fault<TextRange>> {
    let mut pieces = Vec::with_capacity(8);
    let mut at = 0;
    loop {
        let blank = trivia_len(&span.text[at..]);
        at += blank;
        let rest = &span.text[at..];
        let Some(first) = rest.chars().next() else { return Ok(pieces) };
        if pieces.len() == MAX_PIECES {
            return Err(fault(span.range, format!("this has more than {MAX_PIECES} tokens"))
                .help("split it over several categories"));
        }
        let plain = |len: usize| (len, Some(Kind::Token(rest[..len].into())));
        let (len, kind) = match first {
            '"' => {
                let len = string_len(rest)
                    .ok_or_else(|| fault(span.part(at, at + 1).range, "this quote is never closed"))?;
                let token = unquote(&rest[..len]);
                if token.contains(char::is_whitespace) {
                    return Err(fault(span.part(at, at + len).range, "a token cannot hold a blank")
                        .help("quote each part by itself"));
                }
                (len, (!token.is_empty()).then(|| Kind::Token(token.as_str().into())))
            }
            '…' => (first.len_utf8(), Some(Kind::Dots)),
            _ if rest.starts_with(DOTS) => (DOTS.len(), Some(Kind::Dots)),
            _ if let Some(found) = roots.scan(rest) => (found.len, Some(Kind::Metavariable(found))),
            _ if is_greek(first) => plain(first.len_utf8()),
            _ if continues_word(first) => plain(prefix_length(rest, continues_word)),
            _ if clusters(first) => plain(cluster_len(rest, &pieces)),
            // An arrow with a star is one token, as `-->*` is.
            '←'..='⇿' | '⟰'..='⟿' if rest[first.len_utf8()..].starts_with('*') => {
                plain(first.len_utf8() + 1)
            }
            _ => plain(first.len_utf8()),
        };
        pieces.extend(kind.map(|kind| Piece { kind, span: span.part(at, at + len), after_blank: blank > 0 }));
        at += len;
    }
}

/// A part of a production that holds terms.
#[derive(Clone, Debug)]
pub enum Holder {
    Slot(Var, TextRange),
    Sequence { families: Vec<(Var, TextRange)>, from: Term, to: Term },
}

#[derive(Clone)]
pub struct Written {
    pub elements: Vec<Element>,
    pub holders: Vec<Holder>,
}

impl Piece<'_> {
    fn token(&self) -> Option<Symbol> {
        match self.kind {
            Kind::Token(token) => Some(token),
            // Outside dots, a word such as `in` or `fn` is a keyword, even after `index n`.
            Kind::Metavariable(found) if found.is_member() => Some(self.span.text.into()),
            _ => None,
        }
    }

    fn push(&self, element: Element, elements: &mut Vec<Element>) {
        if self.after_blank && !elements.is_empty() {
            elements.push(Element::Space);
        }
        elements.push(element);
    }
}

/// The two ends of a piece of a row, if it is a family that varies.
fn varying<'t>(first: &Piece<'t>, last: &Piece<'t>) -> Option<(Metavariable<'t>, Metavariable<'t>)> {
    let (Kind::Metavariable(first), Kind::Metavariable(last)) = (first.kind, last.kind) else { return None };
    let indexed = first.subscript != Subscript::None && last.subscript != Subscript::None;
    (indexed && first.family() == last.family() && first.subscript != last.subscript).then_some((first, last))
}

/// How many pieces each side of the dots a row takes, and whether a separator stands between.
fn row_around(before: &[Piece], after: &[Piece]) -> Option<(usize, usize)> {
    let same_token = |first: &Piece, last: &Piece| first.token().is_some() && first.token() == last.token();
    let separated = before.last().zip(after.first()).is_some_and(|(first, last)| same_token(first, last));
    (0..=usize::from(separated)).rev().find_map(|gap| {
        let (before, after) = (&before[..before.len() - gap], &after[gap..]);
        let len = (1..=before.len().min(after.len())).find(|&len| {
            let mut pairs = before[before.len() - len..].iter().zip(after);
            pairs.clone().any(|(first, last)| varying(first, last).is_some())
                && pairs.all(|(first, last)| varying(first, last).is_some() || same_token(first, last))
        })?;
        Some((len, gap))
    })
}

fn no_row(pieces: &[Piece], dots: usize, grammar_roots: &[Symbol]) -> Fault<TextRange> {
    let fault = fault(pieces[dots].span.range, "the two sides of these dots must differ in one index only");
    let undeclared =
        pieces[dots..].iter().filter(|piece| matches!(piece.kind, Kind::Token(_))).find_map(|piece| {
            let mut indices =
                grammar_roots.iter().filter_map(|root| piece.span.text.strip_prefix(root.as_str()));
            indices.find(|index| index.len() == 1 && word_len(index) == 1)
        });
    match undeclared {
        Some(index) => fault.help(format!("if `{index}` is an index, declare it: `index {index}`")),
        None => fault.help("write them as in `l1:T1, ..., ln:Tn`"),
    }
}

pub fn written(pieces: &[Piece], all_roots: &[Symbol]) -> Result<Written, Fault<TextRange>> {
    let mut written = Written { elements: Vec::with_capacity(2 * pieces.len()), holders: Vec::new() };
    let mut rest = pieces;
    while let Some(dots) = rest.iter().position(|piece| matches!(piece.kind, Kind::Dots)) {
        let (len, gap) =
            row_around(&rest[..dots], &rest[dots + 1..]).ok_or_else(|| no_row(rest, dots, all_roots))?;
        let start = dots - gap - len;
        written.plain(&rest[..start]);
        let mut separator = Vec::new();
        for piece in &rest[dots - gap..=dots] {
            separator.extend(piece.after_blank.then_some(Element::Space));
            separator.extend(piece.token().map(Element::Token));
        }
        if separator.is_empty() {
            separator.push(Element::Space);
        }
        written.sequence(&rest[start..dots - gap], &rest[dots + 1 + gap..][..len], separator);
        rest = &rest[dots + 1 + gap + len..];
    }
    written.plain(rest);
    Ok(written)
}

impl Written {
    /// Each variable with its range, and whether it is the family of a sequence.
    pub fn vars(&self) -> impl Iterator<Item = (Var, TextRange, bool)> {
        self.holders.iter().flat_map(|holder| {
            let (slot, families) = match holder {
                Holder::Slot(var, range) => (Some((*var, *range, false)), &[][..]),
                Holder::Sequence { families, .. } => (None, &families[..]),
            };
            slot.into_iter().chain(families.iter().map(|&(family, range)| (family, range, true)))
        })
    }

    /// In `e e` the slots need two names.
    fn distinct(&self, mut var: Var) -> Var {
        while self
            .holders
            .iter()
            .any(|holder| matches!(holder, Holder::Slot(other, _) if other.name == var.name))
        {
            var.name = format!("{}'", var.name).as_str().into();
        }
        var
    }

    fn plain(&mut self, pieces: &[Piece]) {
        for piece in pieces {
            let element = match (piece.token(), piece.kind) {
                (None, Kind::Metavariable(found)) => {
                    let var = self.distinct(found.var().unwrap_or_else(|| found.family()));
                    self.holders.push(Holder::Slot(var, piece.span.range));
                    Element::Slot(var)
                }
                (token, _) => Element::Token(token.unwrap_or(DOTS.into())),
            };
            piece.push(element, &mut self.elements);
        }
    }

    fn sequence(&mut self, first: &[Piece], last: &[Piece], separator: Vec<Element>) {
        let (mut row, mut families, mut ends) = (Vec::new(), Vec::new(), None);
        for (piece, other) in first.iter().zip(last) {
            let element = match varying(piece, other) {
                Some((from, to)) => {
                    ends = ends.or(from.position().zip(to.position()));
                    let mut family = from.family();
                    // A family and a plain slot may share a name, but two families may not.
                    let taken = |name| {
                        let earlier = self.holders.iter().flat_map(|holder| match holder {
                            Holder::Sequence { families, .. } => &families[..],
                            Holder::Slot(..) => &[],
                        });
                        earlier.chain(&families).any(|(known, _): &(Var, TextRange)| known.name == name)
                    };
                    while taken(family.name) {
                        family.name = format!("{}'", family.name).as_str().into();
                    }
                    families.push((family, piece.span.range));
                    Element::Slot(family)
                }
                None => Element::Token(piece.token().unwrap_or(DOTS.into())),
            };
            piece.push(element, &mut row);
        }
        if let Some((from, to)) = ends {
            self.holders.push(Holder::Sequence { families, from, to });
            first[0].push(Element::Sequence(Sequence { row, separator }), &mut self.elements);
        }
    }
}

/// A word that is no metavariable but looks like one: `T1` where no category has the root `T`.
pub fn stray_metavariable(pieces: &[Piece]) -> Option<Fault<TextRange>> {
    pieces.iter().enumerate().find_map(|(place, piece)| {
        let text = piece.span.text;
        let stem = text.trim_end_matches(char::is_numeric);
        let next = pieces.get(place + 1).filter(|next| !next.after_blank).map_or("", |next| next.span.text);
        let decorated = stem.len() < text.len() || next.starts_with(is_prime);
        let stray = matches!(piece.kind, Kind::Token(_))
            && decorated
            && stem.chars().count() == 1
            && word_len(stem) > 0;
        // `i32` and `u8` are keywords.
        (stray && text.len() - stem.len() <= 1 && !text.ends_with('8')).then(|| {
            fault(
                piece.span.range,
                format!("{} looks like a metavariable, but no category has the root `{stem}`", excerpt(text)),
            )
            .help(format!("declare one, or write `\"{text}\"` for a keyword"))
        })
    })
}
