//! Values of the `given` categories, such as class tables, that meet the premises about them alone.
//!
//! Those premises are dear, and a table that a term asks for has nothing that the term does not look at.
//! So tables are also drawn by themselves, and each is used for many cases.

use machine::lab::{Answer, Filling, Packed};
use model::{Budget, Stop};

use crate::{
    seen::Seen,
    tester::{Stage, Tester},
};

const SIZES: std::ops::Range<u32> = 4..20;
/// A table gets one case for so many of its nodes.
const NODES_PER_CASE: usize = 4;

#[derive(Default)]
pub struct Tables {
    /// A case with holes for all but the table.
    current: Option<Packed>,
    /// How many more cases it gets.
    turns: usize,
    /// The parts that its derivation used.
    pub used: Vec<u32>,
    seen: Seen,
}

impl Tables {
    /// The start of the next case. `None` if a new table was due, and the draw gave none.
    pub fn next(&mut self, tester: &mut Tester, budget: &mut Budget) -> Result<Option<&Packed>, Stop> {
        if self.turns == 0 {
            self.current = tester.apart(|tester| self.draw(tester, budget))?;
            self.turns = self.current.as_ref().map_or(0, |table| table.extent(0).len() / NODES_PER_CASE);
        }
        self.turns = self.turns.saturating_sub(1);
        Ok(self.current.as_ref())
    }

    fn draw(&mut self, tester: &mut Tester, budget: &mut Budget) -> Result<Option<Packed>, Stop> {
        let (case, size) = (tester.blank(), tester.lab.rng().u32(SIZES));
        if tester.complete(case, Stage::Table, size, budget)? != Answer::Solved {
            return Ok(None);
        }
        self.used = tester.lab.events().map(|event| event.part).collect();
        let given = tester.lab.children(case)[tester.plan.first_given()..].to_vec();
        let given = tester.lab.tuple(&given);
        let table = tester.lab.fill(given, Filling::Varied, budget)?;
        Ok(table.filter(|&table| self.seen.add(tester.lab.digest(table))).map(|_| tester.pack(case)))
    }
}

impl Tester<'_> {
    /// A mutant that has the table of its parent.
    pub fn mutated_on_table(&mut self, case: &Packed, donor: &Packed) -> Option<Packed> {
        let first = self.plan.first_given();
        let starts: Vec<usize> = case.terms().skip(first).map(|term| term.start).collect();
        let mut mutant = self.mutated(&case.hollowed_where(|at| starts.contains(&at)), donor)?;
        for (term, &from) in (first..).zip(&starts) {
            let at = mutant.terms().nth(term)?.start;
            mutant = mutant.replaced(at, case, from);
        }
        Some(mutant)
    }
}
