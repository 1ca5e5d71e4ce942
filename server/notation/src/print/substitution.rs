//! Writes a substitution as its author did.

use model::{Sign, Spelling, Term, TermKind};

use super::writer::{Room, Writer, bounds_of};
use crate::levels::{Fixity, NEGATION};

impl<'a> Writer<'a, '_> {
    pub fn substitution(&mut self, [body, new, old]: [&'a Term; 3], spelling: Spelling, room: Room) {
        let Spelling::Common { in_front, braces, sign } = spelling else {
            return self.substitution([body, new, old], Spelling::default(), room);
        };
        let (open, close) = if braces { ("{", "}") } else { ("[", "]") };
        if !in_front {
            return self.suffixed(body, room, open, close, |writer| writer.replacements(new, sign, old));
        }
        self.fitted(Fixity::prefix(NEGATION), room, |writer, room| {
            writer.put(open);
            writer.replacements(new, sign, old);
            writer.put(close);
            writer.term(body, room.last(Fixity::prefix(NEGATION)));
        });
    }

    fn replacements(&mut self, new: &'a Term, sign: Sign, old: &'a Term) {
        match (&new.kind, &old.kind) {
            (TermKind::Seq(new), TermKind::Seq(old)) if new.len() == old.len() => {
                for (index, (new, old)) in new.iter().zip(old).enumerate() {
                    self.comma(index > 0);
                    let write = |writer: &mut Self| writer.replacement(new.term(), sign, old.term());
                    self.ranged(bounds_of(new), |writer| writer.comma(true), write);
                }
            }
            _ => self.replacement(new, sign, old),
        }
    }

    fn replacement(&mut self, new: &'a Term, sign: Sign, old: &'a Term) {
        if sign == Sign::Slash {
            // The room before the `/` is narrow only where that is an operator too.
            let is_operator = self.layout.tokens.contains_key(&"/".into());
            self.term(new, if is_operator { Room::BEFORE_OPERATOR } else { Room::FREE });
            self.put("/");
            self.term(old, Room::FREE);
        } else {
            self.term(old, Room::FREE);
            self.spaced(sign.token());
            self.term(new, Room::FREE);
        }
    }
}
