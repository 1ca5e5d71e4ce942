//! The cases that are worth mutating: for each thing that some run did, the smallest case that does it.

use std::{hash::BuildHasher, rc::Rc};

use machine::lab::{Event, Packed};
use rustc_hash::{FxBuildHasher, FxHashMap};

const MAX_FEATURES: usize = 1 << 16;
/// How many events in a row make one feature.
const WINDOW: usize = 3;
/// A parent is the least worn of this many.
const CONTESTANTS: usize = 64;
/// A case is mutated in inverse proportion to this power of its size.
const SIZE_POWER: u32 = 6;

struct Feature {
    case: Rc<Packed>,
    size: usize,
    /// How often its case has been mutated.
    wear: u32,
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

    /// Records the events of a case of this size, which is packed only if it is to be kept.
    pub fn offer(&mut self, events: &[Event], size: usize, mut pack: impl FnMut() -> Packed) {
        let mut packed = None;
        let mut case = || packed.get_or_insert_with(|| Rc::new(pack())).clone();
        let mut window = [(0, 0); WINDOW];
        for event in events {
            window.rotate_left(1);
            window[WINDOW - 1] = (event.part + 1, event.shape);
            // Of the oldest event only the rule counts, or nearly every run would be new.
            window[0].1 = 0;
            let hash = FxBuildHasher.hash_one(window);
            match self.by_hash.get(&hash).map(|&at| &mut self.features[at]) {
                Some(feature) if size < feature.size => *feature = Feature { case: case(), size, wear: 0 },
                Some(_) => {}
                None if self.by_hash.len() < MAX_FEATURES => {
                    self.by_hash.insert(hash, self.features.len());
                    self.features.push(Feature { case: case(), size, wear: 0 });
                }
                None => {}
            }
        }
    }

    /// A case to mutate: far likelier a small one, as a change to it is likelier to matter. It must not be empty.
    pub fn pick(&mut self, rng: &mut fastrand::Rng) -> Rc<Packed> {
        let contestants = (0..CONTESTANTS).map(|_| rng.usize(..self.features.len()));
        let worn = |&at: &usize| {
            u64::from(self.features[at].wear + 8)
                .saturating_mul((self.features[at].size as u64).pow(SIZE_POWER))
        };
        let at = contestants.min_by_key(worn).unwrap_or(0);
        let feature = &mut self.features[at];
        feature.wear = (feature.wear + 1).min(u32::MAX / 2);
        feature.case.clone()
    }
}
