//! Writes a production or a judgment in the notation that declares it.

use super::super::layout::Form;
use super::super::omissions::{Omissions, longest_column};
use super::super::trace::Template;
use super::{Caution, Room, Writer, is_extended_map, is_sequence};
use crate::levels::{FREE, Fixity, Level, solid};
use crate::spelling::{DOTS, EMPTY_SEQUENCE};
use crate::template::Parts;
use model::{Element, Prim, Sequence, Term, TermKind, Var};

impl<'a> Writer<'a, '_> {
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
