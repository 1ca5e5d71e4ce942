//! Writes terms, with the parentheses that precedence asks for.

use model::{Associativity, Bounds, Element, Item, Prim, Sequence, Symbol, Term, TermKind, Var};

use super::layout::{Form, Layout};
use super::omissions::{Omissions, longest_column};
use super::trace::{Template, Trace};
use crate::levels::{
    CLOSED, COMPARISON, EXTENSION, FREE, Fixity, INFIX, Level, NEGATION, NOT, OPERAND, POSTFIX,
    relation_token, solid,
};
use crate::mixfix;
use crate::spelling::{DOTS, EMPTY_SEQUENCE, continues_word, ends_operand, is_prime, quote, runs_into};
use crate::template::Parts;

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
            TermKind::Subst { body, new, old } => self.suffixed(body, room, "[", "]", |writer| {
                writer.substitution(new, old);
            }),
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
    fn ranged(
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

    fn suffixed(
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

    fn substitution(&mut self, new: &'a Term, old: &'a Term) {
        let pair = |writer: &mut Self, new, old| {
            writer.term(new, Room { right: OPERAND, ..Room::FREE }.unless_plain(writer.layout));
            writer.put("/");
            writer.term(old, Room::FREE);
        };
        match (&new.kind, &old.kind) {
            (TermKind::Seq(new), TermKind::Seq(old)) if new.len() == old.len() => {
                for (index, (new, old)) in new.iter().zip(old).enumerate() {
                    self.comma(index > 0);
                    let write = |writer: &mut Self| pair(writer, new.term(), old.term());
                    self.ranged(bounds_of(new), |writer| writer.comma(true), write);
                }
            }
            _ => pair(self, new, old),
        }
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

    pub fn form(&mut self, form: &'a Form, term: &'a Term, room: Room) {
        let parts = Parts::of(&form.template, term);
        self.fitted(form.fixity, room, |writer, room| {
            writer.elements(&form.elements, &parts, form.fixity, room)
        });
    }

    pub fn elements(&mut self, elements: &'a [Element], parts: &Parts<'a>, fixity: Fixity, room: Room) {
        let solids: Vec<&Element> = solid(elements).collect();
        let omitted = Omissions::of(&solids, parts, fixity);
        let (mut place, mut was_empty) = (0, false);
        let tex = self.trace.as_ref().and_then(|_| self.layout.tex.get(elements));
        let mut template = tex.map(|&tex| Template { tex, pieces: self.pieces()..0, slots: Vec::new() });
        for element in elements {
            let (before, first) = (self.text.len(), self.pieces());
            match element {
                Element::Space if was_empty => continue,
                Element::Space => {
                    self.space();
                    continue;
                }
                _ if let Some(inside) = omitted.elided.iter().find(|inside| inside.contains(&place)) => {
                    self.put(if inside.start == place { DOTS } else { "" })
                }
                Element::Token(_) if omitted.separators.contains(&place) => {}
                Element::Token(token) => self.put(token),
                Element::Slot(var)
                    if let Some(term) = parts.slot(var.name)
                        && self.layout.blurs(term, &solids, place, fixity) =>
                {
                    self.call("", std::slice::from_ref(term))
                }
                Element::Slot(var) => {
                    let room = self.room_at(&solids, place, fixity, room);
                    let before_turnstile =
                        matches!(solids.get(place + 1), Some(Element::Token(t)) if *t == "⊢" || *t == "|-");
                    self.slot(*var, parts.slot(var.name), room, before_turnstile);
                    // In a judgment, nothing else would show that a place is there.
                    if parts.are_places && self.text.len() == before && is_sequence(parts.slot(var.name)) {
                        self.put(EMPTY_SEQUENCE);
                    }
                }
                Element::Sequence(sequence) => {
                    let at_left = place == 0 && fixity.opens_left();
                    let at_right = place + 1 == solids.len() && fixity.opens_right();
                    let limit = if at_left || at_right { fixity.left.max(fixity.right) - 1 } else { FREE };
                    self.sequence(sequence, parts, limit);
                }
            }
            let is_elided = omitted.elided.iter().any(|inside| inside.end == place + 1);
            (place, was_empty) = (place + 1, self.text.len() == before && !is_elided);
            if let Some(template) = &mut template {
                template.pieces.end = self.pieces();
                template
                    .slots
                    .extend((!matches!(element, Element::Token(_))).then_some(first..self.pieces()));
            }
        }
        if let Some(trace) = &mut self.trace {
            trace.templates.extend(template);
        }
        if solids.len() > 1 && self.text.ends_with(' ') {
            self.text.pop();
            self.last_piece = self.text.len();
        }
    }

    fn room_at(&self, solids: &[&Element], place: usize, fixity: Fixity, outer: Room) -> Room {
        let room = match place {
            _ if solids.len() == 1 => return outer,
            0 if fixity.opens_left() => outer.first(fixity),
            _ if place + 1 == solids.len() && fixity.opens_right() => outer.last(fixity),
            _ => Room::FREE,
        };
        let governed =
            (place == 0 && fixity.opens_left()) || (place + 1 == solids.len() && fixity.opens_right());
        let neighbours = [place.checked_sub(1), Some(place + 1)];
        let doubtful =
            neighbours.into_iter().filter_map(|place| solids.get(place?)).any(|element| match element {
                Element::Token(token) => self.layout.tokens.get(token) != Some(&1),
                _ => !governed || solids.len() > 2 || self.layout.shares_operators,
            });
        // At the start of a formula, the language's own `not` would negate it.
        let leads = place == 0 && !fixity.opens_left() && self.layout.has_not;
        Room { doubtful: doubtful || leads || matches!(self.caution, Caution::Explicit), ..room }
    }

    pub fn slot(&mut self, var: Var, term: Option<&'a Term>, room: Room, before_turnstile: bool) {
        let Some(term) = term else { return self.put("_") };
        match (&term.kind, var.category.and_then(|category| self.layout.sequences.get(&category))) {
            (TermKind::Seq(_), Some(form)) => self.form(form, term, Room::FREE),
            (TermKind::Map(items), _) if before_turnstile && !items.is_empty() => {
                self.items(items, |writer, entry| writer.entry(entry, ":"))
            }
            (TermKind::Prim(Prim::Extend, parts), _) if before_turnstile && is_extended_map(term) => {
                if parts[0].kind != TermKind::Map(Vec::new()) {
                    self.slot(var, Some(&parts[0]), room, true);
                    self.comma(true);
                }
                self.pair(&parts[1], ":", &parts[2]);
            }
            _ => self.term(term, room),
        }
    }

    fn sequence(&mut self, sequence: &'a Sequence, parts: &Parts<'a>, limit: Level) {
        let longest = longest_column(sequence, parts);
        let separate = |writer: &mut Self| writer.fixed(&sequence.separator);
        let (first, last) = (solid(&sequence.row).next(), solid(&sequence.row).next_back());
        for (index, (_, bounds)) in longest.iter().enumerate() {
            if index > 0 {
                separate(self);
            }
            self.ranged(*bounds, separate, |writer| {
                for element in &sequence.row {
                    let Element::Slot(var) = element else {
                        writer.fixed(std::slice::from_ref(element));
                        continue;
                    };
                    let limit = if [first, last].contains(&Some(element)) { limit } else { FREE };
                    let cell = parts.column(var.name).get(index).map(|(cell, _)| *cell);
                    writer.slot(*var, cell, Room { left: limit, right: limit, doubtful: true }, false);
                }
            });
        }
    }

    fn fixed(&mut self, elements: &[Element]) {
        for element in elements {
            match element {
                Element::Token(token) => self.put(token),
                _ => self.space(),
            }
        }
    }
}

impl Room {
    fn grouped(self) -> Room {
        Room { left: CLOSED, right: CLOSED, ..self }
    }

    /// The room before the `/` of a substitution is narrow only where `/` is an operator too.
    fn unless_plain(self, layout: &Layout) -> Room {
        if layout.tokens.contains_key(&"/".into()) { self } else { Room::FREE }
    }
}

fn is_sequence(term: Option<&Term>) -> bool {
    term.is_some_and(|term| matches!(term.kind, TermKind::Seq(_)))
}

fn bounds_of(item: &Item) -> Option<&Bounds> {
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
