//! Small changes to a case. They leave holes, which the premises then fill as they check the whole.

use std::ops::Range;

use machine::lab::Packed;

use crate::tester::Tester;

impl Tester<'_> {
    /// The positions of the terms that the premises do not compute.
    pub fn chosen(&self, case: &Packed) -> Vec<Range<usize>> {
        case.terms()
            .zip(&self.plan.computed)
            .filter(|(_, computed)| !**computed)
            .map(|(term, _)| term)
            .collect()
    }

    /// With holes for what the premises compute and, if `annotations`, for all else of those sorts.
    pub fn reopened(&self, case: &Packed, annotations: bool) -> Packed {
        let computed = case.terms().zip(&self.plan.computed).filter(|(_, computed)| **computed);
        let starts: Vec<usize> = computed.map(|(term, _)| term.start).collect();
        let chosen = self.chosen(case);
        let is_annotation = |at: usize| {
            let alike = |start: &usize| case.same_place(at, case, *start);
            annotations && starts.iter().any(alike) && !chosen.iter().any(|term| alike(&term.start))
        };
        case.hollowed_where(|at| starts.contains(&at) || is_annotation(at))
    }

    fn position(&mut self, case: &Packed, fits: impl Fn(usize) -> bool) -> Option<usize> {
        let positions: Vec<usize> =
            self.chosen(case).into_iter().flatten().filter(|&at| case.is_member(at) && fits(at)).collect();
        self.lab.rng().choice(positions)
    }

    /// `donor` may give a part.
    pub fn mutated(&mut self, case: &Packed, donor: &Packed) -> Option<Packed> {
        let annotations = self.lab.rng().u8(0..4) != 0;
        let mut case = self.reopened(case, annotations);
        for _ in 0..1 + self.lab.rng().u8(0..5) / 4 {
            let at = self.position(&case, |at| !case.is_hole(at))?;
            case = match self.lab.rng().u8(0..10) {
                0..4 => case.hollowed(at),
                4..7 => self.lab.wrapped(&case, at)?,
                7 => case.replaced(
                    at,
                    &case,
                    self.position(&case, |from| from != at && case.same_place(at, &case, from))?,
                ),
                _ => case.replaced(at, donor, self.position(donor, |from| case.same_place(at, donor, from))?),
            };
        }
        Some(case)
    }
}
