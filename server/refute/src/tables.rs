//! Values of the `given` categories, such as class tables, that meet the premises about them alone.
//!
//! Those premises are dear, and a table that a term asks for has nothing that the term does not look at.
//! So tables are also drawn by themselves, and each is used for as long as it gives new cases.

use machine::lab::{Answer, Filling, Packed, Tactic};
use model::{Budget, Stop};

use crate::tester::{Stage, Tester};

const SIZES: std::ops::Range<u32> = 2..10;
/// Most derivations go astray, as a class does that extends itself, and a new start is cheaper.
const FUEL: u64 = 600;
/// The largest of so many draws is taken. Terms ask for the small tables anyway.
const DRAWS: usize = 4;
const FIRST_TURNS: usize = 8;

#[derive(Default)]
pub struct Tables {
    /// A case with holes for all but the table.
    current: Option<Packed>,
    /// How many more cases it gets.
    turns: usize,
    /// The parts that its derivation used.
    pub used: Vec<u32>,
}

impl Tables {
    /// The start of the next case. `None` if a new table was due, and no draw gave one.
    pub fn next(&mut self, tester: &mut Tester, budget: &mut Budget) -> Result<Option<&Packed>, Stop> {
        if self.turns == 0 {
            let mut largest = 0;
            self.current = None;
            for _ in 0..DRAWS {
                let Some((table, used)) = tester.apart(|tester| tester.table(budget))? else { continue };
                if table.extent(0).len() > largest {
                    (largest, self.current, self.used) = (table.extent(0).len(), Some(table), used);
                    self.turns = FIRST_TURNS;
                }
            }
        }
        self.turns = self.turns.saturating_sub(1);
        Ok(self.current.as_ref())
    }

    /// The table has given a new case that runs, which costs it no turn. Many give none.
    pub fn reward(&mut self) {
        self.turns += 1;
    }
}

impl Tester<'_> {
    /// A case that has only its table, and the parts that made it.
    fn table(&mut self, budget: &mut Budget) -> Result<Option<(Packed, Vec<u32>)>, Stop> {
        let (case, size) = (self.blank(), self.lab.rng().u32(SIZES));
        self.generate_stage(case, Stage::Table, Tactic::Random(size));
        if self.lab.next(FUEL, budget)? != Answer::Solved {
            return Ok(None);
        }
        let used = self.lab.events().map(|event| event.part).collect();
        let given = self.lab.children(case)[self.plan.first_given()..].to_vec();
        let given = self.lab.tuple(&given);
        Ok(self.lab.fill(given, Filling::Varied, budget)?.map(|_| (self.pack(case), used)))
    }

    /// Changes all of the case but its table.
    pub fn on_table(
        &mut self,
        case: &Packed,
        change: impl FnOnce(&mut Self, &Packed) -> Option<Packed>,
    ) -> Option<Packed> {
        let first = self.plan.first_given();
        let starts: Vec<usize> = case.terms().skip(first).map(|term| term.start).collect();
        let mut mutant = change(self, &case.hollowed_where(|at| starts.contains(&at)))?;
        for (term, &from) in (first..).zip(&starts) {
            let at = mutant.terms().nth(term)?.start;
            mutant = mutant.replaced(at, case, from);
        }
        Some(mutant)
    }
}
