//! The cases that are worth mutating: for each thing that some run did, the smallest case that does it.
//!
//! A feature is a few rules in a row, with the constructors that they met, or else a rule of the premises with
//! the first of the run. The features of one row, or of one such rule, form a kind. Kinds are picked first, so
//! that a rule which meets many constructors does not crowd out the rest.

use std::{hash::BuildHasher, rc::Rc};

use machine::lab::{Event, Outline, Packed};
use rustc_hash::{FxBuildHasher, FxHashMap};

const MAX_FEATURES: usize = 1 << 16;
/// How many events in a row make one feature.
const WINDOW: usize = 3;
/// Each node makes a case this many times less likely to be mutated. Below the least size a case has
/// too few mutants to deserve more turns.
const BULK_PER_NODE: f32 = 1.4;
const LEAST_SIZE: usize = 5;
const MAX_SIZE: usize = 128;
/// A variable that is bound and never used is dead weight, and counts as so many nodes.
const IDLE_NODES: usize = 3;

/// Which cases are likelier to be mutated.
#[derive(Clone, Copy)]
pub enum Favour {
    /// The smallest, where a change is likeliest to matter.
    Small,
    /// Those that do something rare.
    Rare,
}

#[derive(Clone, Copy)]
struct Standing {
    /// How many times less often it is to be mutated, for its size.
    bulk: f32,
    /// How often it has been mutated.
    wear: f32,
}

impl Standing {
    fn due(self) -> f32 {
        (8.0 + self.wear) * self.bulk
    }
}

struct Feature {
    case: Rc<Packed>,
    standing: Standing,
}

struct Kind {
    features: Vec<usize>,
    /// With the bulk of its smallest case.
    standing: Standing,
    /// How often a run has shown it.
    shown: f32,
}

#[derive(Default)]
pub struct Corpus {
    features: Vec<Feature>,
    kinds: Vec<Kind>,
    /// By its hash, each feature with its kind.
    feature_at: FxHashMap<u64, (usize, usize)>,
    kind_at: FxHashMap<u64, usize>,
}

impl Corpus {
    pub fn is_empty(&self) -> bool {
        self.features.is_empty()
    }

    /// Records the events of a case, and which rules of its `premises` met the first. The case is packed only
    /// if it is to be kept. Returns whether it is the first to show some feature.
    pub fn offer(
        &mut self,
        events: &[Event],
        premises: &[u32],
        outline: Outline,
        mut pack: impl FnMut() -> Packed,
    ) -> bool {
        let (mut packed, before) = (None, self.features.len());
        let mut case = || packed.get_or_insert_with(|| Rc::new(pack())).clone();
        let size = (outline.size + IDLE_NODES * outline.idle).max(LEAST_SIZE);
        let standing = Standing { bulk: BULK_PER_NODE.powi(size.min(MAX_SIZE) as i32), wear: 0.0 };
        let (mut parts, mut shapes) = ([0; WINDOW], [0; WINDOW - 1]);
        let rows = events.iter().map(|event| {
            parts = [parts[1], parts[2], event.part + 1];
            // Of the oldest event only the rule counts, or nearly every run would be new.
            shapes = [shapes[1], event.shape];
            // The smallest case seldom uses a variable twice, which faults of sharing need.
            let row = FxBuildHasher.hash_one((parts, outline.shares));
            (row, FxBuildHasher.hash_one((row, shapes)))
        });
        let first = events.first().map(|event| event.part);
        let meetings = premises.iter().map(|&part| (u64::from(part), FxBuildHasher.hash_one((part, first))));
        for (row, hash) in rows.chain(meetings) {
            let kind = match self.feature_at.get(&hash) {
                Some(&(feature, kind)) => {
                    if standing.bulk < self.features[feature].standing.bulk {
                        self.features[feature] = Feature { case: case(), standing };
                    }
                    kind
                }
                None if self.features.len() == MAX_FEATURES => continue,
                None => {
                    let kind = *self.kind_at.entry(row).or_insert_with(|| {
                        self.kinds.push(Kind { features: Vec::new(), standing, shown: 0.0 });
                        self.kinds.len() - 1
                    });
                    self.feature_at.insert(hash, (self.features.len(), kind));
                    self.kinds[kind].features.push(self.features.len());
                    self.features.push(Feature { case: case(), standing });
                    kind
                }
            };
            let kind = &mut self.kinds[kind];
            kind.shown += 1.0;
            if standing.bulk < kind.standing.bulk {
                kind.standing = standing;
            }
        }
        self.features.len() > before
    }

    /// A case to mutate: the least worn of a few. The corpus must not be empty.
    pub fn pick(&mut self, favour: Favour, rng: &mut fastrand::Rng) -> Rc<Packed> {
        let (contestants, commonness) = match favour {
            Favour::Small => (16, 0.0),
            Favour::Rare => (4, 1.0),
        };
        let due = |kind: &Kind| kind.standing.due() + commonness * kind.shown * kind.standing.bulk;
        let kind = least(contestants, self.kinds.len(), rng, |at| due(&self.kinds[at]));
        let Kind { features, standing, .. } = &mut self.kinds[kind];
        let at = least(8, features.len(), rng, |at| self.features[features[at]].standing.due());
        let feature = &mut self.features[features[at]];
        standing.wear += 1.0;
        feature.standing.wear += 1.0;
        feature.case.clone()
    }
}

/// Of a few numbers below `count`, that with the least key.
fn least(contestants: u64, count: usize, rng: &mut fastrand::Rng, key: impl Fn(usize) -> f32) -> usize {
    let drawn = (0..contestants).map(|_| rng.usize(..count)).map(|at| (key(at), at));
    drawn.min_by(|first, second| first.0.total_cmp(&second.0)).map_or(0, |(_, at)| at)
}
