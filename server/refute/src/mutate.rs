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

    /// The part, under a constructor with another part of the case: a variable, as often as not.
    /// Using one thing twice is what brings out faults of sharing and of polymorphism.
    fn combined(&mut self, case: &Packed, at: usize) -> Option<Packed> {
        let wrapped = self.lab.wrapped(case, at)?;
        let holes =
            wrapped.extent(at).filter(|&hole| wrapped.is_hole(hole) && wrapped.same_place(hole, case, at));
        let Some(hole) = self.lab.rng().choice(holes.collect::<Vec<_>>()) else { return Some(wrapped) };
        let name = self.position(case, |from| case.same_place(at, case, from) && case.is_name(from));
        let name = name.filter(|_| self.lab.rng().bool());
        let from = name.or_else(|| self.position(case, |from| case.same_place(at, case, from)))?;
        Some(wrapped.replaced(hole, case, from))
    }

    /// With one part put into a hole of a pattern, which is this term of `frame`.
    pub fn framed(&mut self, case: &Packed, frame: &Packed, term: usize) -> Option<Packed> {
        let (case, from) = (self.reopened(case, true), frame.terms().nth(term)?.start);
        let at = self.position(&case, |at| case.same_place(at, frame, from))?;
        let framed = case.replaced(at, frame, from);
        let holes =
            framed.extent(at).filter(|&hole| framed.is_hole(hole) && framed.same_place(hole, &case, at));
        let hole = self.lab.rng().choice(holes.collect::<Vec<_>>())?;
        Some(framed.replaced(hole, &case, at))
    }

    /// The reverse of a substitution: a part goes into a pattern that binds a name, and the name takes its place
    /// and perhaps another, as in `let x = e in f x x` or `(ΛX. λx:X. e) [T]`. The pattern is this term of `frame`.
    pub fn abstracted(&mut self, case: &Packed, frame: &Packed, term: usize) -> Option<Packed> {
        let (case, pattern) = (self.reopened(case, true), frame.terms().nth(term)?);
        let whole = case.terms().nth(term)?;
        let bodies =
            pattern.clone().filter(|&at| frame.is_body(at) && frame.same_place(at, &case, whole.start));
        let body = self.lab.rng().choice(bodies.collect::<Vec<_>>())?;
        let fits = |&at: &usize| case.is_member(at) && self.lab.admits(&case, at, frame, body - 1);
        let places: Vec<usize> = whole.clone().skip(1).filter(fits).collect();
        let rng = self.lab.rng();
        let mut one_of = |places: &mut dyn Iterator<Item = usize>| rng.choice(places.collect::<Vec<_>>());
        let part =
            one_of(&mut places.iter().copied().filter(|&at| case.is_hole(at) || case.extent(at).len() > 1))?;
        let is_value =
            |&at: &usize| frame.is_hole(at) && !frame.is_body(at) && frame.same_place(at, &case, part);
        let value = one_of(&mut pattern.clone().filter(is_value))?;
        let is_apart = |at: &usize| !case.extent(*at).contains(&part) && !case.extent(part).contains(at);
        let others = || places.iter().copied().filter(is_apart).filter(|_| !case.is_hole(part));
        let other =
            one_of(&mut others().filter(|&at| case.is_alike(part, at))).or_else(|| one_of(&mut others()));
        let frame = frame.renamed(body - 1, &case);
        let user = case.replaced_all([part, other.unwrap_or(part)].map(|at| (at, &frame, body - 1)));
        let bound = frame.replaced_all([(body, &user, whole.start), (value, &case, part)]);
        Some(case.replaced(whole.start, &bound, pattern.start))
    }

    /// `donor` may give a part.
    pub fn mutated(&mut self, case: &Packed, donor: &Packed) -> Option<Packed> {
        let annotations = self.lab.rng().u8(0..4) != 0;
        let mut case = self.reopened(case, annotations);
        // The old maps would keep the mutant to the old names, and a constant beside them to the old rights.
        if self.plan.ambient.contains(&true) && self.lab.rng().u8(0..4) != 0 {
            let setting =
                case.terms().zip(&self.plan.ambient).filter(|(term, is_map)| **is_map || term.len() == 1);
            let setting: Vec<usize> = setting.map(|(term, _)| term.start).collect();
            case = case.hollowed_where(|at| setting.contains(&at));
        }
        // Where a clause binds several names, a random body seldom uses more than the first.
        let own = case.terms().take(self.plan.first_given());
        let binders: Vec<usize> = own.flat_map(|term| case.later_binders(term)).collect();
        if !binders.is_empty() && self.lab.rng().u8(0..3) == 0 {
            let binder = self.lab.rng().choice(binders)?;
            return self.lab.with_use(&case, binder);
        }
        for _ in 0..1 + self.lab.rng().u8(0..5) / 4 {
            let at = self.position(&case, |at| !case.is_hole(at))?;
            case = match self.lab.rng().u8(0..13) {
                0..4 => case.hollowed(at),
                4 | 5 => self.lab.wrapped(&case, at)?,
                6 | 7 => {
                    case.replaced(at, donor, self.position(donor, |from| case.same_place(at, donor, from))?)
                }
                8 => case.replaced(
                    at,
                    &case,
                    self.position(&case, |from| from != at && case.same_place(at, &case, from))?,
                ),
                _ => self.combined(&case, at)?,
            };
        }
        Some(case)
    }
}
