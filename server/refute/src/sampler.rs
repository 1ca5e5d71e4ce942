//! Random cases: whole derivations, completions of a redex, and mutations of earlier cases.
//!
//! Each of those starts has its holes filled in two manners: derived by the premises, or sketched from the
//! grammar and only checked by them. A start in one manner is a source. Each source draws at the smallest
//! size that still gives new cases, and gets work in proportion to what it yields.

use machine::lab::{Answer, Inputs, Node, Outline, Packed, Query, Tactic};
use model::{Budget, Language, Stop};

use crate::{
    corpus::{Corpus, Favour},
    plan::Plan,
    redexes::{Redex, redexes},
    seen::Seen,
    tables::Tables,
    tester::{FUEL, MAX_NODES, Stage, Tester},
};

/// A case with more nodes is not kept to be mutated.
const MAX_KEPT_NODES: usize = 64;
const MAX_FRAMES: usize = 128;
/// The mean size of a source's first draws, and the most that it grows to.
const FIRST_SIZE: f32 = 4.0;
const MAX_SIZE: f32 = 14.0;
/// There the variety comes from the tables.
const MAX_SIZE_ON_TABLE: f32 = 3.0;
/// For the parts of a rule's left side that have no fixed shape.
const MAX_PATTERN_SIZE: u32 = 4;
/// What each barren draw in a row adds to a source's debt. A rule that is hard to reach must not starve.
const DROUGHT_WEIGHT: f32 = 0.2;
/// Against 1 for a plain pattern. A source's share of the work goes with the square of its weight.
const COMPUTING_WEIGHT: f32 = 2.5;
const BLANK_WEIGHT: f32 = 1.5;
const TABLE_WEIGHT: f32 = 2.0;
/// Until sampling has done this much work, there is little to mutate.
const YOUNG_CORPUS: u64 = 100_000;
/// The percentage of the work that mutation gets, until then and afterwards.
const MUTATION_SHARES: (u64, u64) = (30, 60);
/// Where mutants yield less than fresh starts, those shares shrink by up to this factor.
const LEAST_MUTATION: f32 = 0.15;
/// The chance that a mutant is [abstracted](Tester::abstracted).
const ABSTRACTING: f32 = 0.25;
/// The chance that a sketch, and a mutant, is still tried for each variable that it never uses.
const IDLE_SKETCH: f32 = 0.4;
const IDLE_MUTANT: f32 = 0.15;
/// Against 1 for a new case that runs: one that does not, and the bonus for doing something new.
const STILL_WORTH: f32 = 0.1;
const NOVEL_WORTH: f32 = 6.0;
/// How many times the usual work a derivation may take before it is given up.
const SLACK: f32 = 3.5;
const MAX_PATIENCE: f32 = 256.0;

/// What came of one draw.
#[derive(Clone, Copy)]
pub enum Yield {
    Nothing,
    /// Nothing fits in the size that was asked for.
    Cramped,
    /// It was not worth checking.
    Dull,
    /// A derivation that has been tried, if perhaps with other values for what it leaves open.
    Repeat,
    /// With whether it ran, whether its run did what no earlier one did, and how many variables it never uses.
    New {
        ran: bool,
        is_novel: bool,
        idle: usize,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Start {
    Blank,
    Redex(usize),
    Mutant,
}

struct Source {
    start: Start,
    weight: f32,
    /// Whether the grammar fills the holes and the premises only check them.
    sketches: bool,
    /// Whether it starts with a whole [table](Tables).
    on_table: bool,
    /// The mean size of what it adds to its start.
    size: f32,
    work: f32,
    worth: f32,
    /// How many draws in a row have given nothing new.
    drought: f32,
}

impl Source {
    /// Giving the turn to the least shares the work in proportion to the worth of each unit of it.
    /// `prior` is what a few new cases tend to cost in this manner, which holds back an untried source.
    fn debt(&self, prior: f32) -> f32 {
        (prior + self.work) * (1.0 + self.drought * DROUGHT_WEIGHT)
            / (self.weight * (1.0 + self.worth).sqrt())
    }
}

pub struct Sampler {
    /// Each with the query that makes it, once that is needed.
    redexes: Vec<(Redex, Option<Query>)>,
    sources: Vec<Source>,
    /// The source of the last draw.
    last: usize,
    work: u64,
    mutating: u64,
    /// For deriving and for sketching: the work so far, and the new cases that came of it.
    manners: [(f32, f32); 2],
    /// The same, for fresh starts and for mutants.
    rates: [(f32, f32); 2],
    /// The digests of the sketches so far.
    sketched: Seen,
    pub corpus: Corpus,
    /// The cases that hold, but whose run leaves the well-typed terms, or whose two runs part ways.
    pub promising: Corpus,
    /// The redexes that have been made, as cases with holes.
    frames: Vec<(usize, Packed)>,
    tables: Tables,
}

impl Sampler {
    pub fn new(language: &Language, plans: &[&Plan]) -> Sampler {
        let redexes = redexes(language, plans);
        let start = |(at, redex): (usize, &Redex)| {
            (Start::Redex(at), if redex.computes { COMPUTING_WEIGHT } else { 1.0 })
        };
        let starts =
            redexes.iter().enumerate().map(start).chain([(Start::Blank, BLANK_WEIGHT), (Start::Mutant, 1.0)]);
        let source = |(start, weight), sketches| Source {
            start,
            weight,
            sketches,
            on_table: false,
            size: FIRST_SIZE,
            work: 0.0,
            worth: 0.0,
            drought: 0.0,
        };
        let mut sources: Vec<_> =
            starts.clone().flat_map(|start| [source(start, false), source(start, true)]).collect();
        if plans[0].stages().is_some() {
            // A start that is a part of the table cannot take a whole one.
            let is_apart = |&(start, _): &(Start, f32)| !matches!(start, Start::Redex(at) if redexes[at].variable >= plans[0].first_given());
            sources.extend(starts.filter(is_apart).map(|(start, weight)| Source {
                on_table: true,
                ..source((start, TABLE_WEIGHT * weight), false)
            }));
        }
        Sampler {
            sources,
            tables: Tables::default(),
            redexes: redexes.into_iter().map(|redex| (redex, None)).collect(),
            last: 0,
            work: 0,
            mutating: 0,
            manners: [(100.0, 1.0), (200.0, 1.0)],
            rates: [(1000.0, 1.0); 2],
            sketched: Seen::default(),
            corpus: Corpus::default(),
            promising: Corpus::default(),
            frames: Vec::new(),
        }
    }

    pub fn work(&self) -> u64 {
        self.work
    }

    /// The parts that made the table of the last draw, if that was drawn by itself.
    pub fn table_parts(&self) -> &[u32] {
        let source = &self.sources[self.last];
        if source.on_table && source.start != Start::Mutant { &self.tables.used } else { &[] }
    }

    /// A solution of the premises, in this level, or else what came of trying.
    pub fn draw(&mut self, tester: &mut Tester, budget: &mut Budget) -> Result<Result<Node, Yield>, Stop> {
        let young = self.work.min(YOUNG_CORPUS);
        let due = (young * MUTATION_SHARES.0 + (self.work - young) * MUTATION_SHARES.1) / 100;
        let [fresh, mutant] = self.rates.map(|(work, new)| new / work);
        let due = due as f32 * (mutant / fresh).clamp(LEAST_MUTATION, 1.0);
        let mutates = (self.mutating as f32) < due && !self.corpus.is_empty();
        let priors = self.manners.map(|(work, new)| 3.0 * work / new);
        let debt = |source: &Source| source.debt(priors[usize::from(source.sketches)]);
        let sources =
            self.sources.iter().enumerate().filter(|(_, it)| (it.start == Start::Mutant) == mutates);
        self.last = sources.min_by(|(_, a), (_, b)| debt(a).total_cmp(&debt(b))).map_or(0, |(at, _)| at);
        let Source { start, sketches, on_table, size, .. } = self.sources[self.last];
        let mut size = 1 + (size * 2.0 * tester.lab.rng().f32()) as u32;
        let case = match start {
            Start::Blank => {
                size += 2;
                self.blank(tester, budget)?
            }
            Start::Redex(at) => self.redex(at, size, tester, budget)?,
            Start::Mutant => {
                size = 1 + tester.lab.rng().u32(0..4) * tester.lab.rng().u32(0..3);
                self.mutant(tester).and_then(|mutant| tester.lab.unpack(&mutant))
            }
        };
        let Some(case) = case else { return Ok(Err(Yield::Nothing)) };
        if sketches {
            if !tester.lab.sketch(case, size / 2) && start != Start::Mutant {
                return Ok(Err(Yield::Nothing));
            } else if tester.is_dull(case, if start == Start::Mutant { IDLE_MUTANT } else { IDLE_SKETCH }) {
                return Ok(Err(Yield::Dull));
            } else if !self.sketched.add(tester.lab.digest(case)) {
                return Ok(Err(Yield::Repeat));
            }
            size = 1;
        }
        // The size is on top of the least that the holes need.
        size += tester.lab.holes(case).saturating_sub(1) as u32;
        let stage = if on_table { Stage::OnTable } else { Stage::Whole };
        Ok(match tester.complete(case, stage, size, budget)? {
            Answer::Solved if start == Start::Mutant && !sketches && tester.is_dull(case, IDLE_MUTANT) => {
                Err(Yield::Dull)
            }
            Answer::Solved => Ok(case),
            Answer::CutShort if !sketches => Err(Yield::Cramped),
            _ => Err(Yield::Nothing),
        })
    }

    /// The case of which nothing is known, but for its table if the source starts with one.
    fn blank(&mut self, tester: &mut Tester, budget: &mut Budget) -> Result<Option<Node>, Stop> {
        if !self.sources[self.last].on_table {
            return Ok(Some(tester.blank()));
        }
        Ok(self.tables.next(tester, budget)?.and_then(|table| tester.lab.unpack(table)))
    }

    fn redex(
        &mut self,
        at: usize,
        size: u32,
        tester: &mut Tester,
        budget: &mut Budget,
    ) -> Result<Option<Node>, Stop> {
        let (Redex { variable, pattern, .. }, query) = &mut self.redexes[at];
        let compile = || tester.lab.query(Inputs::Evaluated, &[], &[], std::slice::from_ref(pattern));
        let query = *query.get_or_insert_with(compile);
        tester.lab.ask(query, &[], Tactic::Random(size.min(MAX_PATTERN_SIZE)));
        if tester.lab.next(FUEL, budget)? != Answer::Solved {
            return Ok(None);
        }
        let (redex, variable) = (tester.lab.results()[0], *variable);
        let Some(blank) = self.blank(tester, budget)? else { return Ok(None) };
        let mut terms = tester.lab.children(blank).to_vec();
        terms[variable] = redex;
        let case = tester.lab.tuple(&terms);
        if self.frames.len() < MAX_FRAMES && !self.sources[self.last].on_table {
            let frame = (variable, tester.pack(case));
            self.frames.extend((!self.frames.contains(&frame)).then_some(frame));
        }
        Ok(Some(case))
    }

    fn mutant(&mut self, tester: &mut Tester) -> Option<Packed> {
        let rng = tester.lab.rng();
        let parent = match rng.u8(0..4) {
            1.. if !self.promising.is_empty() => self.promising.pick(Favour::Small, rng),
            0 | 1 => self.corpus.pick(Favour::Small, rng),
            _ => self.corpus.pick(Favour::Rare, rng),
        };
        let donor = self.corpus.pick(Favour::Rare, rng);
        let binders = self.frames.iter().filter(|(term, frame)| {
            frame.terms().nth(*term).is_some_and(|mut at| at.any(|at| frame.is_body(at)))
        });
        let binder = (rng.f32() < ABSTRACTING).then(|| rng.choice(binders.collect::<Vec<_>>())).flatten();
        let frame = rng.choice(&self.frames).filter(|_| rng.u8(0..4) == 0);
        let change = |tester: &mut Tester, parent: &Packed| match (binder, frame) {
            (Some((term, frame)), _) => tester.abstracted(parent, frame, *term),
            (_, Some((term, frame))) => tester.framed(parent, frame, *term),
            _ => tester.mutated(parent, &donor),
        };
        if self.sources[self.last].on_table {
            tester.on_table(&parent, change)
        } else {
            change(tester, &parent)
        }
    }

    /// Takes in what came of the last draw, and the work that it took.
    pub fn learn(&mut self, outcome: Yield, work: u64) {
        let source = &mut self.sources[self.last];
        let (growth, worth) = match outcome {
            Yield::Nothing => (0.98, 0.0),
            Yield::Dull => (1.0, 0.0),
            Yield::Repeat | Yield::Cramped => (1.1, 0.0),
            Yield::New { ran, is_novel, idle } => {
                let worth = if ran { 1.0 } else { STILL_WORTH } + NOVEL_WORTH * f32::from(is_novel);
                (0.99, worth * 0.5f32.powi(idle as i32))
            }
        };
        if source.on_table && source.start != Start::Mutant && matches!(outcome, Yield::New { ran: true, .. })
        {
            self.tables.reward();
        }
        source.size =
            (source.size * growth).clamp(1.0, if source.on_table { MAX_SIZE_ON_TABLE } else { MAX_SIZE });
        source.worth += worth;
        source.drought =
            if worth > 0.0 { 0.0 } else { source.drought + f32::from(!matches!(outcome, Yield::Dull)) };
        source.work += work as f32;
        let manner = &mut self.manners[usize::from(source.sketches)];
        *manner = (manner.0 + work as f32, manner.1 + f32::from(worth > 0.0));
        let rate = &mut self.rates[usize::from(source.start == Start::Mutant)];
        *rate = (rate.0 + work as f32, rate.1 + f32::from(worth > 0.0));
        self.work += work;
        self.mutating += if source.start == Start::Mutant { work } else { 0 };
    }
}

impl Tester<'_> {
    /// `None` if the case is too large to keep.
    pub fn outline(&self, case: Node) -> Option<Outline> {
        let terms = self.lab.children(case).iter().enumerate();
        let own = terms.filter(|&(at, _)| !self.plan.computed[at] && !self.plan.ambient[at]);
        self.lab.outline(own.map(|(_, &term)| term), MAX_KEPT_NODES)
    }

    /// Most terms are mostly dead code. Each unused variable leaves a case this chance to be tried.
    fn is_dull(&mut self, case: Node, chance: f32) -> bool {
        let idle = self.outline(case).map_or(0, |outline| outline.idle);
        self.lab.rng().f32() > chance.powi(idle as i32)
    }

    /// Completes a case with holes, or else makes a whole one, at random and in this level.
    pub fn draw(
        &mut self,
        start: Option<&Packed>,
        size: u32,
        budget: &mut Budget,
    ) -> Result<Option<Node>, Stop> {
        match start.map_or(Some(self.blank()), |start| self.lab.unpack(start)) {
            Some(case) => {
                Ok((self.complete(case, Stage::Whole, size, budget)? == Answer::Solved).then_some(case))
            }
            None => Ok(None),
        }
    }

    /// How often to double a limit that is enough for most cases. Each doubling is tried a quarter as often.
    pub fn doublings(&mut self) -> u32 {
        self.lab.rng().u8(..).leading_zeros() / 2
    }

    /// The unknowns of the case are to have about `size` nodes.
    fn complete(&mut self, case: Node, stage: Stage, size: u32, budget: &mut Budget) -> Result<Answer, Stop> {
        let nodes = (self.lab.size(case, MAX_NODES).unwrap_or(MAX_NODES) + size as usize) as f32;
        self.generate_stage(case, stage, Tactic::Random(size));
        let patience = self.patience[stage as usize];
        // A derivation that takes much longer than most has gone astray, and a new start is cheaper.
        let doublings = self.doublings();
        let (fuel, left) = (((SLACK * patience * nodes) as u64) << doublings, budget.left());
        let answer = self.lab.next(fuel, budget)?;
        // A type system that is an algorithm takes far more work for a node than one that is not.
        self.patience[stage as usize] = match answer {
            Answer::Solved => 0.9 * patience + 0.1 * (left - budget.left()) as f32 / nodes,
            Answer::OutOfFuel => patience * 1.01,
            _ => patience,
        }
        .min(MAX_PATIENCE);
        Ok(answer)
    }
}
