//! Random cases: whole derivations, completions of a redex, and mutations of earlier cases.
//!
//! Each source draws at the smallest size that still gives new cases, and gets less of the work while
//! it gives none.

use machine::lab::{Answer, Inputs, Node, Packed, Query, Tactic};
use model::{Budget, Language, Stop, Term};

use crate::{
    corpus::{Corpus, Favour},
    plan::Plan,
    redexes::redexes,
    tester::{FUEL, Tester},
};

const MAX_FRAMES: usize = 128;
const MAX_SIZE: f32 = 28.0;

/// What came of one draw.
#[derive(Clone, Copy)]
pub enum Yield {
    Nothing,
    /// A derivation that has been tried, if perhaps with other values for what it leaves open.
    Repeat,
    /// With the number of things that no earlier run did.
    New {
        features: u32,
    },
}

enum Start {
    Blank,
    /// A pattern for this term of the case, and the query that makes it.
    Redex(usize, Term, Option<Query>),
    Mutant,
}

struct Source {
    start: Start,
    /// The mean size of what it adds to its start.
    size: f32,
    /// The work that it has done, of which the fruitless counts for more.
    debt: f32,
}

pub struct Sampler {
    sources: Vec<Source>,
    pub last: usize,
    work: u64,
    pub corpus: Corpus,
    /// The cases that hold, but whose runs leave the well-typed terms.
    pub unsound: Corpus,
    /// The redexes that have been made, as cases with holes.
    frames: Vec<(usize, Packed)>,
}

impl Sampler {
    pub fn new(language: &Language, plans: &[&Plan]) -> Sampler {
        let redexes =
            redexes(language, plans).into_iter().map(|(at, pattern)| Start::Redex(at, pattern, None));
        let source = |start| Source { size: 3.0, start, debt: 0.0 };
        Sampler {
            sources: redexes.chain([Start::Blank, Start::Mutant]).map(source).collect(),
            last: 0,
            work: 0,
            corpus: Corpus::default(),
            unsound: Corpus::default(),
            frames: Vec::new(),
        }
    }

    pub fn work(&self) -> u64 {
        self.work
    }

    /// A solution of the premises, in this level.
    pub fn draw(&mut self, tester: &mut Tester, budget: &mut Budget) -> Result<Option<Node>, Stop> {
        let sources = self.sources.iter().enumerate();
        self.last = sources.min_by(|(_, a), (_, b)| a.debt.total_cmp(&b.debt)).map_or(0, |(at, _)| at);
        let (source, rng) = (&mut self.sources[self.last], tester.lab.rng());
        let size = 1 + (source.size * 2.0 * rng.f32()) as u32;
        let (at, redex) = match &mut source.start {
            Start::Blank => return tester.draw(None, 2 + size, budget),
            Start::Mutant => return self.mutate(tester, budget),
            Start::Redex(at, pattern, query) => {
                let compile = || tester.lab.query(Inputs::Evaluated, &[], &[], std::slice::from_ref(pattern));
                (*at, *query.get_or_insert_with(compile))
            }
        };
        tester.lab.ask(redex, &[], Tactic::Random(size));
        if tester.lab.next(FUEL, budget)? != Answer::Solved {
            return Ok(None);
        }
        let (redex, blank) = (tester.lab.results()[0], tester.blank());
        let mut terms = tester.lab.children(blank).to_vec();
        terms[at] = redex;
        let case = tester.lab.tuple(&terms);
        if self.frames.len() < MAX_FRAMES {
            let frame = (at, tester.pack(case));
            self.frames.extend((!self.frames.contains(&frame)).then_some(frame));
        }
        tester.complete(case, 4, size, budget)
    }

    fn mutate(&mut self, tester: &mut Tester, budget: &mut Budget) -> Result<Option<Node>, Stop> {
        if self.corpus.is_empty() {
            return Ok(None);
        }
        let rng = tester.lab.rng();
        let parent = match rng.u8(0..4) {
            1.. if !self.unsound.is_empty() => self.unsound.pick(Favour::Small, rng),
            n if u64::from(n) < 2 => self.corpus.pick(Favour::Small, rng),
            _ => self.corpus.pick(Favour::Rare, rng),
        };
        let donor = self.corpus.pick(Favour::Rare, rng);
        let size = 1 + rng.u32(0..4) * rng.u32(0..3);
        let mutant = match rng.choice(&self.frames).filter(|_| rng.u8(0..4) == 0) {
            Some((term, frame)) => tester.framed(&parent, frame, *term),
            None => tester.mutated(&parent, &donor),
        };
        mutant.map_or(Ok(None), |mutant| tester.draw(Some(&mutant), size, budget))
    }

    /// Takes in what came of the last draw, and the work that it took.
    pub fn learn(&mut self, outcome: Yield, work: u64) {
        self.work += work;
        let redexes = self.sources.len() - 2;
        let source = &mut self.sources[self.last];
        let (growth, waste) = match outcome {
            Yield::Nothing => (1.0, 4.0),
            Yield::Repeat => (1.0 + 10.0 / 100.0, 4.0),
            Yield::New { features: 0 } => (1.0 - 1.0 / 100.0, 2.0),
            Yield::New { .. } => (1.0 - 1.0 / 100.0, 1.0),
        };
        source.size = (source.size * growth).clamp(1.0, MAX_SIZE / 2.0);
        let many = redexes.max(1) as f32;
        source.debt += work as f32
            * match source.start {
                Start::Redex(..) => waste,
                Start::Blank => 2.0 * 100.0 / (many * 30.0),
                // At first there is little to mutate.
                Start::Mutant => 2.0 * 100.0 / (many * if self.work < 100_000 { 30 } else { 200 } as f32),
            };
    }
}

impl Tester<'_> {
    /// Completes a case with holes, or else makes a whole one, at random and in this level.
    pub fn draw(
        &mut self,
        start: Option<&Packed>,
        size: u32,
        budget: &mut Budget,
    ) -> Result<Option<Node>, Stop> {
        let Some(case) = start.map_or(Some(self.blank()), |start| self.lab.unpack(start)) else {
            return Ok(None);
        };
        self.complete(case, start.map_or(0, |start| start.extent(0).len() as u64), size, budget)
    }

    /// The case has so many nodes, and its unknowns are to have about `size`.
    fn complete(
        &mut self,
        case: Node,
        nodes: u64,
        size: u32,
        budget: &mut Budget,
    ) -> Result<Option<Node>, Stop> {
        self.generate(case, Tactic::Random(size));
        let fuel = self.patience * (nodes + 2 * u64::from(size) + 8);
        let answer = self.lab.next(fuel, budget)?;
        // A type system that is an algorithm takes far more clauses for a node than one that is not.
        match answer {
            Answer::OutOfFuel if self.lab.rng().u8(0..8) == 0 => self.patience = (self.patience + 1).min(256),
            Answer::Solved if self.lab.rng().u8(0..8) == 0 => self.patience = (self.patience - 1).max(6),
            _ => {}
        }
        Ok((answer == Answer::Solved).then_some(case))
    }
}
