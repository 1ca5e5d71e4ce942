//! The integers and strings that are tried for an unknown, by every search and generator.

use model::TermKind;

use super::Machine;
use crate::{
    Program,
    heap::{Head, Kind, Ref},
    signature::SortId,
};

/// Those that are drawn in every language, the likelier ones repeated.
const SMALL_INTEGERS: [i64; 10] = [0, 0, 0, 1, 1, 1, 2, 2, 3, -1];
const SHORT_STRINGS: [&str; 3] = ["", "a", "b"];
const MAX_STRINGS: usize = 64;

/// What the rules mention. Faults gather there.
pub struct Literals {
    /// But for the small ones.
    integers: Vec<i64>,
    /// After the short ones.
    strings: Vec<String>,
}

impl Literals {
    pub fn of(program: &Program) -> Literals {
        let (mut integers, mut strings) = (Vec::new(), Vec::from(SHORT_STRINGS.map(String::from)));
        program.walk_terms(&mut |term| match &term.kind {
            TermKind::Str(text) if strings.len() < MAX_STRINGS && !strings.contains(text) => {
                strings.push(text.clone())
            }
            TermKind::Int(value) => {
                integers.extend(i64::try_from(value).ok().filter(|value| !SMALL_INTEGERS.contains(value)));
            }
            _ => {}
        });
        Literals { integers, strings }
    }
}

impl Machine<'_> {
    /// The members of the sort to try, the simplest first. Integers go up to `most`, and are also taken
    /// next to those that the waiting goals mention.
    pub(super) fn literals_to_try(&mut self, sort: SortId, kind: Kind, most: i64) -> Vec<Ref> {
        if kind == Kind::Str {
            return self.program.literals().strings.iter().map(|text| self.heap.string(text)).collect();
        }
        let mentioned = self.mentioned(Head::INT).0.into_iter().filter_map(|node| self.heap.as_int(node));
        let near = mentioned.flat_map(|value| [value.saturating_sub(1), value, value.saturating_add(1)]);
        let mut values: Vec<i64> = near.chain(-2..=most).collect();
        values.sort_unstable_by_key(|&value| (value.unsigned_abs(), value < 0));
        values.dedup();
        values.into_iter().filter_map(|value| self.integer_of(sort, value)).collect()
    }

    /// One member of the sort. `pick` gives a number below a count, and 0 for the simplest.
    pub(super) fn draw_literal(
        &mut self,
        sort: SortId,
        kind: Kind,
        pick: impl Fn(&mut Self, usize) -> usize,
    ) -> Ref {
        let Literals { integers, strings } = self.program.literals();
        if kind == Kind::Str {
            let at = pick(self, strings.len());
            return self.heap.string(&strings[at]);
        }
        let value = match !integers.is_empty() && pick(self, 4) == 3 {
            true => integers[pick(self, integers.len())].saturating_add([0, 0, -1, 1][pick(self, 4)]),
            false => SMALL_INTEGERS[pick(self, SMALL_INTEGERS.len())],
        };
        self.integer_of(sort, value).unwrap_or_else(|| self.heap.int(0))
    }

    fn integer_of(&mut self, sort: SortId, value: i64) -> Option<Ref> {
        (value >= 0 || !self.signature.sort(sort).natural).then(|| self.heap.int(value))
    }
}
