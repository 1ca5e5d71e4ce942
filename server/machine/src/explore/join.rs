//! Answering probes from the caches alone: which elements can be picked, and what was found for them.
//! Nothing here changes what threads share.

use std::ops::Range;

use super::{
    probe::{MOST_PICKED, Probe, Yield},
    rows::{Rows, hash},
    space::StateId,
    terms::TermId,
    worker::{Fits, bit},
};

/// What a machine made of a question.
#[derive(Clone, Copy)]
pub enum Known<T> {
    Solutions(T),
    /// The elements are not enough, and the whole state must be asked.
    NeedsWhole,
    /// It did not end, or could not be decided.
    Doubtful,
}

impl<T> Known<T> {
    #[inline]
    fn map<U>(&self, change: impl FnOnce(&T) -> U) -> Known<U> {
        match self {
            Known::Solutions(solutions) => Known::Solutions(change(solutions)),
            Known::NeedsWhole => Known::NeedsWhole,
            Known::Doubtful => Known::Doubtful,
        }
    }
}

/// Solutions, by keys that start with the number of a probe.
#[derive(Default)]
pub struct Cache {
    keys: Rows,
    answers: Vec<Known<Range<u32>>>,
    /// Each solution is its length and then its terms.
    solutions: Vec<u32>,
}

impl Cache {
    pub fn bytes(&self) -> usize {
        self.keys.bytes() + size_of_val(&*self.answers) + size_of_val(&*self.solutions)
    }

    pub fn insert(&mut self, key: &[u32], answer: Known<Vec<u32>>) {
        self.keys.insert(key, hash(key));
        self.answers.push(answer.map(|solutions| {
            self.solutions.extend_from_slice(solutions);
            (self.solutions.len() - solutions.len()) as u32..self.solutions.len() as u32
        }));
    }

    #[inline]
    fn get(&self, key: &[u32]) -> Option<Known<&[u32]>> {
        let answer = &self.answers[self.keys.find(key, hash(key))? as usize];
        Some(answer.map(|range| &self.solutions[range.start as usize..range.end as usize]))
    }
}

/// One solution for one state.
#[derive(Clone, Copy)]
pub struct Hit {
    pub state: StateId,
    pub probe: u32,
    /// Of the next state, for a step.
    pub hash: u32,
    /// The next state, if it is known to be an old one.
    pub known: Option<StateId>,
    start: u32,
    end: u32,
}

/// What one thread found for its states, and what it lacked for the others.
#[derive(Default)]
pub struct Harvest {
    pub hits: Vec<Hit>,
    words: Vec<u32>,
    pub unfinished: Vec<StateId>,
    /// The states that may have more solutions than their hits.
    pub doubtful: Vec<StateId>,
    pub untried: Vec<TermId>,
    pub local_keys: Rows,
    pub whole_keys: Rows,
}

impl Harvest {
    pub fn terms(&self, hit: &Hit) -> &[TermId] {
        &self.words[hit.start as usize..hit.end as usize]
    }
}

#[derive(Clone, Copy)]
pub struct Join<'a> {
    pub states: &'a Rows,
    pub probes: &'a [Probe],
    /// For each probe: the number of its first listed pattern, and the bits of them all.
    pub patterns: &'a [(usize, Fits)],
    pub fits: &'a [Fits],
    pub local: &'a Cache,
    pub whole: &'a Cache,
    pub is_bag: bool,
    /// Whether to look each next state up, which saves the one thread that adds states from doing so.
    pub looks_up: bool,
}

/// A probe on its way through one state.
struct Pass<'a> {
    join: &'a Join<'a>,
    harvest: &'a mut Harvest,
    state: StateId,
    elements: &'a [TermId],
    fits: &'a [Fits],
    probe: usize,
    /// The probe, and then the picked elements.
    key: [u32; MOST_PICKED + 1],
    positions: [usize; MOST_PICKED],
    lacks: bool,
    needs_whole: bool,
}

impl Join<'_> {
    pub fn run(&self, states: &[StateId], probes: Range<usize>) -> Harvest {
        let (mut harvest, mut fits) = (Harvest::default(), Vec::new());
        for &state in states {
            let elements = self.states.get(state);
            fits.clear();
            fits.extend(elements.iter().filter(|_| self.is_bag).map(|&element| self.fits[element as usize]));
            if fits.contains(&0) {
                harvest.untried.extend(elements.iter().filter(|&&element| self.fits[element as usize] == 0));
                harvest.unfinished.push(state);
                continue;
            }
            let present = fits.iter().fold(0, |all, fits| all | fits);
            let (hits, words) = (harvest.hits.len(), harvest.words.len());
            let mut pass = Pass {
                join: self,
                harvest: &mut harvest,
                state,
                elements,
                fits: &fits,
                probe: 0,
                key: [0; _],
                positions: [0; _],
                lacks: false,
                needs_whole: false,
            };
            probes
                .clone()
                .filter(|&probe| self.patterns[probe].1 & !present == 0)
                .for_each(|it| pass.run(it));
            if pass.lacks {
                harvest.hits.truncate(hits);
                harvest.words.truncate(words);
                harvest.unfinished.push(state);
            }
        }
        if self.looks_up {
            self.states.warm(harvest.hits.iter().map(|hit| hit.hash));
            for hit in &mut harvest.hits {
                hit.known = self.states.find(&harvest.words[hit.start as usize..hit.end as usize], hit.hash);
            }
        }
        harvest
    }
}

impl Pass<'_> {
    fn run(&mut self, probe: usize) {
        let hits = self.harvest.hits.len();
        (self.probe, self.key[0]) = (probe, probe as u32);
        self.needs_whole = self.join.probes[probe].local.is_none() || self.has_values_to_order();
        if !self.needs_whole {
            self.pick(0);
        }
        if self.needs_whole {
            self.harvest.hits.truncate(hits);
            let key = [probe as u32, self.state];
            match self.join.whole.get(&key) {
                Some(Known::Solutions(solutions)) => self.add(solutions, None),
                Some(_) => self.harvest.doubtful.push(self.state),
                None => {
                    self.harvest.whole_keys.insert(&key, hash(&key));
                    self.lacks = true;
                }
            }
        }
    }

    /// Several values must come as often and in the order that a run gives them, which only a machine knows.
    fn has_values_to_order(&self) -> bool {
        let (probe, (first, _)) = (&self.join.probes[self.probe], self.join.patterns[self.probe]);
        let fits_several = |pattern| self.fits.iter().filter(|&&fits| fits & bit(pattern) != 0).count() > 1;
        probe.yields == Yield::Values && (first..first + probe.listed.len()).any(fits_several)
    }

    fn pick(&mut self, count: usize) {
        if count == self.join.probes[self.probe].listed.len() {
            return self.look_up(count);
        }
        let (wanted, mut last) = (bit(self.join.patterns[self.probe].0 + count), None);
        for (position, (&element, fits)) in self.elements.iter().zip(self.fits).enumerate() {
            // Equal elements are neighbours, and one of them stands for all.
            if fits & wanted != 0 && last != Some(element) && !self.positions[..count].contains(&position) {
                (last, self.key[count + 1], self.positions[count]) = (Some(element), element, position);
                self.pick(count + 1);
            }
        }
    }

    #[inline]
    fn look_up(&mut self, count: usize) {
        let key = &self.key[..=count];
        match self.join.local.get(key) {
            Some(Known::Solutions([])) => {}
            Some(Known::Solutions(solutions)) => self.add(solutions, Some(count)),
            Some(Known::NeedsWhole) => self.needs_whole = true,
            Some(Known::Doubtful) => self.harvest.doubtful.push(self.state),
            None => {
                self.harvest.local_keys.insert(key, hash(key));
                self.lacks = true;
            }
        }
    }

    /// `picked` is how many elements the solutions are about, unless they are about the whole state.
    fn add(&mut self, mut solutions: &[u32], picked: Option<usize>) {
        let steps = self.join.probes[self.probe].yields == Yield::States;
        while let [length, rest @ ..] = solutions {
            let (terms, rest) = rest.split_at(*length as usize);
            solutions = rest;
            let words = &mut self.harvest.words;
            let start = words.len();
            if let Some(picked) = picked.filter(|_| steps) {
                let kept = |(position, _): &(usize, &TermId)| !self.positions[..picked].contains(position);
                words.extend(self.elements.iter().enumerate().filter(kept).map(|(_, &element)| element));
            }
            words.extend_from_slice(terms);
            if steps && self.join.is_bag {
                words[start..].sort_unstable();
            }
            self.harvest.hits.push(Hit {
                state: self.state,
                probe: self.probe as u32,
                hash: hash(&words[start..]),
                known: None,
                start: start as u32,
                end: words.len() as u32,
            });
        }
    }
}
