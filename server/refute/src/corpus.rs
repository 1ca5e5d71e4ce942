//! The cases that are worth mutating: for each thing that some run did, the smallest case that does it.

use std::{hash::BuildHasher, rc::Rc};

use machine::lab::{Event, Outline, Packed};
use rustc_hash::{FxBuildHasher, FxHashMap};

const MAX_FEATURES: usize = 1 << 16;
/// How many events in a row make one feature.
const WINDOW: usize = 3;

/// Which cases are likelier to be mutated.
#[derive(Clone, Copy)]
pub enum Favour {
    /// The smallest, where a change is likeliest to matter.
    Small,
    /// Those that do something rare.
    Rare,
}

struct Feature {
    case: Rc<Packed>,
    size: usize,
    /// How often its case has been mutated.
    wear: u32,
    /// How often a run has shown it.
    shown: u32,
}

#[derive(Default)]
pub struct Corpus {
    features: Vec<Feature>,
    by_hash: FxHashMap<u64, usize>,
}

impl Corpus {
    pub fn is_empty(&self) -> bool {
        self.features.is_empty()
    }

    /// Records the events of a case, which is packed only if it is to be kept. Returns
    /// how many features it is the first to show.
    pub fn offer(&mut self, events: &[Event], outline: Outline, mut pack: impl FnMut() -> Packed) -> u32 {
        let (mut packed, before) = (None, self.features.len());
        let mut case = || packed.get_or_insert_with(|| Rc::new(pack())).clone();
        // What is bound and never used is dead weight.
        let (size, shares) = (outline.size + 2 as usize * outline.idle, outline.shares);
        let mut window = [(0, 0); WINDOW];
        for event in events {
            window.rotate_left(1);
            window[WINDOW - 1] = (event.part + 1, event.shape);
            // Of the oldest event only the rule counts, or nearly every run would be new.
            window[0].1 = 0;
            // The smallest case seldom uses a variable twice, which faults of sharing need.
            let hash = FxBuildHasher.hash_one((window, shares));
            match self.by_hash.get(&hash).map(|&at| &mut self.features[at]) {
                Some(feature) => {
                    feature.shown = feature.shown.saturating_add(1);
                    if size < feature.size {
                        (feature.case, feature.size, feature.wear) = (case(), size, 0);
                    }
                }
                None if self.by_hash.len() < MAX_FEATURES => {
                    self.by_hash.insert(hash, self.features.len());
                    self.features.push(Feature { case: case(), size, wear: 0, shown: 0 });
                }
                None => {}
            }
        }
        (self.features.len() - before) as u32
    }

    /// A case to mutate: the least worn of a few. The corpus must not be empty.
    pub fn pick(&mut self, favour: Favour, rng: &mut fastrand::Rng) -> Rc<Packed> {
        let (count, power, commonness) = match favour {
            Favour::Small => (64, 6 as u32, 0),
            Favour::Rare => (3, 2 as u32, 1),
        };
        let contestants = (0..count).map(|_| rng.usize(..self.features.len()));
        let worn = |&at: &usize| {
            let Feature { size, wear, shown, .. } = self.features[at];
            (8 + u64::from(wear) + commonness * u64::from(shown)).saturating_mul((size as u64).pow(power))
        };
        let at = contestants.min_by_key(worn).unwrap_or(0);
        let feature = &mut self.features[at];
        feature.wear = feature.wear.saturating_add(1);
        feature.case.clone()
    }
}
