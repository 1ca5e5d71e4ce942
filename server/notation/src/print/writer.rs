//! Writes terms, with the parentheses that precedence asks for.

mod forms;

use model::{Associativity, Bounds, Item, Prim, Spelling, Symbol, Term, TermKind, Var};

use super::layout::Layout;
use super::trace::Trace;
use crate::levels::{
    CLOSED, COMPARISON, EXTENSION, FREE, Fixity, INFIX, Level, NEGATION, NOT, OPERAND, POSTFIX,
    relation_token,
};
use crate::mixfix;
use crate::spelling::{DOTS, continues_word, ends_operand, is_prime, quote, runs_into};

/// The room that a term has: the loosest edges that it may show without parentheses.
#[derive(Clone, Copy)]
pub struct Room {
    left: Level,
    right: Level,
    /// A neighbour could be read as part of the term, in a way that precedence does not govern.
    doubtful: bool,
}

impl Room {
    pub const FREE: Room = Room { left: FREE, right: FREE, doubtful: false };
    pub const BEFORE_OPERATOR: Room = Room { right: OPERAND, ..Room::FREE };
    const LISTED: Room = Room { doubtful: true, ..Room::FREE };

    pub fn first(self, fixity: Fixity) -> Room {
        Room { left: self.left, right: fixity.unchained(Associativity::Right).first_limit(), doubtful: false }
    }

    pub fn last(self, fixity: Fixity) -> Room {
        Room { left: fixity.unchained(Associativity::Left).last_limit(), right: self.right, doubtful: false }
    }
}

/// Which of the parentheses that precedence does not ask for are written.
#[derive(Clone, Copy)]
pub enum Caution<'a> {
    /// The n-th doubtful term gets them if the n-th flag is set.
    Chosen(&'a [bool]),
    /// Every operator inside another gets them, to show how a text was read.
    Explicit,
}

pub struct Writer<'a, 'c> {
    pub layout: &'a Layout,
    pub text: String,
    /// How many doubtful terms were written.
    pub doubts: usize,
    /// Kept only if it is there at the start.
    pub trace: Option<Trace<'a>>,
    caution: Caution<'c>,
    /// The end of each enclosing range that is being written.
    ends: Vec<(Symbol, &'a Term)>,
    last_piece: usize,
}

impl<'a, 'c> Writer<'a, 'c> {
    pub fn new(layout: &'a Layout, caution: Caution<'c>) -> Writer<'a, 'c> {
        Writer {
            layout,
            text: String::new(),
            doubts: 0,
            trace: None,
            caution,
            ends: Vec::new(),
            last_piece: 0,
        }
    }

    /// Adds a piece, after a blank if the two would otherwise be read as one.
    pub fn put(&mut self, piece: &str) {
        let Some(next) = piece.chars().next() else { return };
        let last = &self.text[self.last_piece..];
        let joins = runs_into(last, piece)
            || (last == "-" && next.is_ascii_digit())
            || (last.ends_with(continues_word) && is_prime(next))
            || (next.is_ascii_punctuation() && self.layout.clusters.contains(&(last, next)));
        if joins {
            self.text.push(' ');
        }
        self.last_piece = self.text.len();
        self.text.push_str(piece);
        if let Some(trace) = &mut self.trace {
            trace.pieces.push((self.last_piece, trace.current));
        }
    }

    fn pieces(&self) -> usize {
        self.trace.as_ref().map_or(0, |trace| trace.pieces.len())
    }

    pub fn space(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with(' ') {
            self.last_piece = self.text.len();
            self.text.push(' ');
        }
    }

    pub fn spaced(&mut self, token: &str) {
        self.space();
        self.put(token);
        self.space();
    }

    /// Writes a form by `write`, in parentheses if it does not fit the room.
    pub fn fitted(&mut self, fixity: Fixity, room: Room, write: impl FnOnce(&mut Self, Room)) {
        let open = fixity.left > POSTFIX || fixity.right > POSTFIX;
        let cautious = match self.caution {
            Caution::Explicit => open && (room.doubtful || room.left != FREE || room.right != FREE),
            Caution::Chosen(flags) if open && room.doubtful => {
                self.doubts += 1;
                flags.get(self.doubts - 1).copied().unwrap_or(false)
            }
            Caution::Chosen(_) => false,
        };
        let grouped = cautious || fixity.left > room.left || fixity.right > room.right;
        if grouped {
            self.put("(");
            write(self, Room::FREE);
            self.put(")");
        } else {
            write(self, room);
        }
    }

    pub fn term(&mut self, term: &'a Term, room: Room) {
        let Some(trace) = &mut self.trace else { return self.untraced(term, room) };
        let (first, outer) = (trace.pieces.len(), trace.current.replace(term));
        self.untraced(term, room);
        if let Some(trace) = &mut self.trace {
            trace.terms.push((term, first..trace.pieces.len()));
            trace.current = outer;
        }
    }

    fn untraced(&mut self, term: &'a Term, room: Room) {
        match &term.kind {
            TermKind::Missing | TermKind::Functional(_) => self.put("…"),
            TermKind::Wildcard => self.put("_"),
            TermKind::Var(var) => match self.end_of(*var) {
                Some(end) => self.outside_ranges(|writer| writer.term(end, room)),
                None => self.put(&var.name),
            },
            TermKind::Member { family, index } => self.member(*family, index),
            TermKind::Name { text, .. } => self.put(text),
            TermKind::Int(value) => match value.to_string() {
                negative if negative.starts_with('-') && self.layout.declared && ends_operand(&self.text) => {
                    self.put(&format!("({negative})"))
                }
                digits => self.put(&digits),
            },
            TermKind::Str(value) => self.put(&quote(value)),
            TermKind::Bool(value) => self.put(&value.to_string()),
            TermKind::Hole => self.put("[]"),
            TermKind::Cons(name, args) => match self.layout.constructors.get(name) {
                Some(form) => self.form(form, term, room),
                None => self.prefix(name, args),
            },
            TermKind::Call(name, args) if !self.layout.declared => {
                self.prefix(model::Module::spelling(name), args)
            }
            TermKind::Call(name, _) if let Some(form) = self.layout.operations.get(name) => {
                self.form(form, term, room)
            }
            TermKind::Call(name, args) if let Some(pieces) = mixfix::pieces(name) => {
                self.mixfix(&pieces, args, room)
            }
            TermKind::Call(name, args) => self.call(model::Module::spelling(name), args),
            TermKind::Closure(name, args) => self.call(&format!("<{}>", model::Module::spelling(name)), args),
            TermKind::Bind { binder, body, .. } => {
                self.put("(");
                self.term(binder, Room::FREE);
                self.put(")");
                self.term(body, Room::FREE);
            }
            TermKind::Subst { spelling: Spelling::Declared(name), .. }
                if let Some(form) = self.layout.operations.get(name) =>
            {
                self.form(form, term, room)
            }
            TermKind::Subst { body, new, old, spelling } => {
                self.substitution([body, new, old], *spelling, room)
            }
            TermKind::Plug { context, term } => self.suffixed(context, room, "[", "]", |writer| {
                writer.term(term, Room::FREE);
            }),
            TermKind::Tuple(parts) => self.call("", parts),
            TermKind::Seq(items) => self.bracketed("(", items, ")", Self::element),
            TermKind::Map(items) | TermKind::Set(items) | TermKind::Bag(items) if items.is_empty() => {
                self.put("∅")
            }
            TermKind::Map(items) => self.bracketed("{", items, "}", |writer, entry| writer.entry(entry, "↦")),
            TermKind::Set(items) | TermKind::Bag(items) => self.bracketed("{", items, "}", Self::element),
            TermKind::Prim(prim, args) => self.primitive(*prim, args, room),
        }
    }

    fn end_of(&self, var: Var) -> Option<&'a Term> {
        let bound = self.ends.iter().rev().find(|(index, _)| *index == var.name && var.category.is_none());
        bound.map(|(_, end)| *end)
    }

    fn outside_ranges(&mut self, write: impl FnOnce(&mut Self)) {
        let ends = std::mem::take(&mut self.ends);
        write(self);
        self.ends = ends;
    }

    fn member(&mut self, family: Var, index: &'a Term) {
        let mut inner = Writer::new(self.layout, self.caution);
        inner.ends.clone_from(&self.ends);
        inner.term(index, Room::FREE);
        let root = family.name.trim_end_matches(is_prime);
        let primes = &family.name[root.len()..];
        match inner.text.contains(' ') {
            true => self.put(&format!("{root}_{{{}}}{primes}", inner.text.replace(' ', ""))),
            false => self.put(&format!("{root}{}{primes}", inner.text)),
        }
    }

    pub fn prefix(&mut self, name: &str, args: &'a [Term]) {
        self.put("(");
        self.put(name);
        for arg in args {
            self.space();
            self.term(arg, Room::FREE);
        }
        self.put(")");
    }

    fn call(&mut self, name: &str, args: &'a [Term]) {
        self.put(name);
        self.put("(");
        for (index, arg) in args.iter().enumerate() {
            self.comma(index > 0);
            self.element(arg);
        }
        self.put(")");
    }

    fn mixfix(&mut self, pieces: &[&str], args: &'a [Term], room: Room) {
        let fixity = Fixity::of_operator(
            pieces.first() == Some(&mixfix::PLACE),
            pieces.last() == Some(&mixfix::PLACE),
        );
        self.fitted(fixity, room, |writer, room| {
            let mut args = args.iter();
            for (at, &piece) in pieces.iter().enumerate() {
                let room = match at {
                    0 => room.first(fixity),
                    _ if at + 1 == pieces.len() => room.last(fixity),
                    _ => Room::FREE,
                };
                match piece {
                    mixfix::PLACE => args.next().into_iter().for_each(|arg| writer.term(arg, room)),
                    mixfix::BLANK => writer.space(),
                    token => writer.put(token),
                }
            }
        });
    }

    pub fn comma(&mut self, wanted: bool) {
        if wanted {
            self.put(",");
            self.space();
        }
    }

    fn element(&mut self, term: &'a Term) {
        let comma_is_taken = self.layout.tokens.contains_key(&",".into());
        self.term(term, if comma_is_taken { Room::LISTED } else { Room::FREE });
    }

    pub fn entry(&mut self, entry: &'a Term, sign: &str) {
        match &entry.kind {
            TermKind::Tuple(pair) if pair.len() == 2 => self.pair(&pair[0], sign, &pair[1]),
            _ => self.element(entry),
        }
    }

    fn pair(&mut self, key: &'a Term, sign: &str, value: &'a Term) {
        self.element(key);
        match sign == "↦" || !self.layout.declared {
            true => self.spaced(sign),
            false => self.put(sign),
        }
        self.element(value);
    }

    fn bracketed(&mut self, open: &str, items: &'a [Item], close: &str, write: impl Fn(&mut Self, &'a Term)) {
        self.put(open);
        self.items(items, write);
        self.put(close);
    }

    pub fn items(&mut self, items: &'a [Item], write: impl Fn(&mut Self, &'a Term)) {
        for (index, item) in items.iter().enumerate() {
            self.comma(index > 0);
            self.ranged(bounds_of(item), |writer| writer.comma(true), |writer| write(writer, item.term()));
        }
    }

    /// Writes an element once, or for both ends of its range with dots between.
    pub fn ranged(
        &mut self,
        bounds: Option<&'a Bounds>,
        separate: impl Fn(&mut Self),
        write: impl Fn(&mut Self),
    ) {
        let Some(bounds) = bounds else { return write(self) };
        for (end, dots) in [(&bounds.from, true), (&bounds.to, false)] {
            self.ends.push((bounds.index, end));
            write(self);
            self.ends.pop();
            if dots {
                separate(self);
                self.put(DOTS);
                separate(self);
            }
        }
    }

    pub fn suffixed(
        &mut self,
        base: &'a Term,
        room: Room,
        open: &str,
        close: &str,
        write: impl FnOnce(&mut Self),
    ) {
        let fixity = Fixity::postfix(POSTFIX);
        self.fitted(fixity, room, |writer, room| {
            writer.term(base, room.first(fixity));
            writer.put(open);
            write(writer);
            writer.put(close);
        });
    }

    fn infix(&mut self, left: &'a Term, token: &str, right: &'a Term, fixity: Fixity, room: Room) {
        self.fitted(fixity, room, |writer, room| {
            writer.term(left, room.first(fixity));
            writer.spaced(token);
            writer.term(right, room.last(fixity));
        });
    }

    fn primitive(&mut self, prim: Prim, args: &'a [Term], room: Room) {
        let left_grouping = |level| Fixity::infix(level, Associativity::Left);
        match (prim, args, INFIX.iter().find(|(known, ..)| *known == prim)) {
            (_, [left, right], Some(&(_, token, level))) => {
                self.infix(left, token, right, left_grouping(level), room)
            }
            (Prim::Test(relation), [left, right], _) => {
                self.infix(left, relation_token(relation), right, left_grouping(COMPARISON), room.grouped())
            }
            (Prim::Neg | Prim::Not, [operand], _) => {
                let (token, level) = if prim == Prim::Neg { ("-", NEGATION) } else { ("¬", NOT) };
                self.fitted(Fixity::prefix(level), room, |writer, room| {
                    writer.put(token);
                    writer.term(operand, room.last(Fixity::prefix(level)));
                });
            }
            (Prim::Lookup | Prim::Apply, [map, key], _) => {
                self.suffixed(map, room, "(", ")", |writer| writer.term(key, Room::FREE))
            }
            (Prim::Update, [map, key, value], _) => {
                self.suffixed(map, room, "[", "]", |writer| writer.pair(key, "↦", value))
            }
            (Prim::Extend, [map, key, value @ ..], _) => {
                self.fitted(left_grouping(EXTENSION), room, |writer, room| {
                    writer.term(map, room.first(left_grouping(EXTENSION)));
                    writer.comma(true);
                    match value {
                        [value] => writer.pair(key, ":", value),
                        _ => writer.element(key),
                    }
                })
            }
            (Prim::Append, [older, newer], _) => self.fitted(left_grouping(EXTENSION), room, |writer, _| {
                writer.term(older, Room::FREE);
                writer.comma(true);
                writer.term(newer, Room::FREE.grouped());
            }),
            (Prim::Size, [operand], _) => {
                self.put("|");
                self.term(operand, Room::FREE);
                self.put("|");
            }
            (Prim::Domain, ..) => self.call("dom", args),
            (Prim::FreeNames, ..) => self.call("fv", args),
            _ => self.call(&format!("{prim:?}").to_lowercase(), args),
        }
    }
}

impl Room {
    fn grouped(self) -> Room {
        Room { left: CLOSED, right: CLOSED, ..self }
    }
}

fn is_sequence(term: Option<&Term>) -> bool {
    term.is_some_and(|term| matches!(term.kind, TermKind::Seq(_)))
}

pub fn bounds_of(item: &Item) -> Option<&Bounds> {
    match item {
        Item::One(_) => None,
        Item::Range(_, bounds) => Some(bounds),
    }
}

/// Whether the term is `{x ↦ S}, y:T`, which before a turnstile is one list of entries.
fn is_extended_map(term: &Term) -> bool {
    match &term.kind {
        TermKind::Map(_) => true,
        TermKind::Prim(Prim::Extend, parts) => parts.len() == 3 && is_extended_map(&parts[0]),
        _ => false,
    }
}
