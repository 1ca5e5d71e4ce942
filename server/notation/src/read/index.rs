//! What the chart asks of the rules at each token. Most answers are worked out on first use.

use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Mode;
use super::table::{END, MODES, Part, RuleId, Sorting, Table, Terminal};
use crate::sorts::Sort;

/// How far the start of a slot admits a sort. A later one admits more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    No,
    /// Only where no operator is open on the left.
    Closed,
    /// Within the slot's limit on the left edge.
    Limited,
    Free,
}

/// What can start the operand of a slot.
#[derive(Debug)]
pub struct Opening {
    pub sorts: Vec<Reach>,
    pub terminals: Vec<bool>,
}

/// A rule, and its part that is read first.
pub type Start = (RuleId, u32);

/// The rules that a finished reading can start.
#[derive(Debug, Default)]
pub struct Sequels {
    pub by_next: FxHashMap<Terminal, Vec<Start>>,
    pub others: Vec<Start>,
}

#[derive(Debug, Default)]
pub struct Index {
    pub by_terminal: Vec<Vec<Start>>,
    /// Whether each terminal is a binary operator of the language.
    pub infix: Vec<bool>,
    /// For each rule, the token of it that the fewest rules have. [`END`] if it has none.
    pub rarest: Vec<Terminal>,
    by_sort: Vec<Vec<RuleId>>,
    /// The rules that start with a slot of each sort.
    by_first_slot: Vec<Vec<Start>>,
    /// The sorts within each sort.
    below: Vec<Vec<Sort>>,
    openings: Vec<[OnceLock<Opening>; MODES]>,
    sequels: Vec<OnceLock<Sequels>>,
}

impl Index {
    pub fn new(table: &Table) -> Index {
        let mut index = Index {
            by_terminal: vec![Vec::new(); table.terminals.len()],
            infix: vec![false; table.terminals.len()],
            rarest: rarest_tokens(table),
            by_sort: vec![Vec::new(); table.sorts.len()],
            by_first_slot: vec![Vec::new(); table.sorts.len()],
            below: vec![Vec::new(); table.sorts.len()],
            openings: table.sorts.all().map(|_| Default::default()).collect(),
            sequels: table.sorts.all().map(|_| OnceLock::new()).collect(),
        };
        for (rule, id) in table.rules.iter().zip(0..).filter(|(rule, _)| rule.sort != Sort::GOAL) {
            index.by_sort[rule.sort.index()].push(id);
            if let [Part::Slot(_), Part::Token(operator), Part::Slot(_)] = rule.parts[..] {
                index.infix[operator as usize] |= rule.declared && rule.fixity.opens_left();
            }
            for (place, part) in rule.leading() {
                match part {
                    Part::Token(terminal) => &mut index.by_terminal[*terminal as usize],
                    Part::Slot(slot) => &mut index.by_first_slot[slot.sort.index()],
                }
                .push((id, place as u32));
            }
        }
        for sort in table.sorts.all() {
            table.sorts.above(sort).into_iter().for_each(|upper| index.below[upper.index()].push(sort));
        }
        index
    }
}

fn rarest_tokens(table: &Table) -> Vec<Terminal> {
    let mut uses = vec![0_usize; table.terminals.len()];
    let parts = table.rules.iter().flat_map(|rule| &rule.parts);
    parts.filter_map(Part::terminal).for_each(|token| uses[token as usize] += 1);
    let rarest = |parts: &[Part]| parts.iter().filter_map(Part::terminal).min_by_key(|&it| uses[it as usize]);
    table.rules.iter().map(|rule| rarest(&rule.parts).unwrap_or(END)).collect()
}

impl Table {
    #[inline]
    pub fn opening(&self, sort: Sort, mode: Mode) -> &Opening {
        self.index.openings[sort.index()][mode as usize].get_or_init(|| self.find_opening(sort, mode))
    }

    fn find_opening(&self, slot: Sort, mode: Mode) -> Opening {
        let mut opening = Opening {
            sorts: vec![Reach::No; self.sorts.len()],
            terminals: vec![false; self.terminals.len()],
        };
        let mut seen = FxHashSet::default();
        let mut open = vec![(slot, Reach::Limited)];
        while let Some((upper, reach)) = open.pop() {
            if !seen.insert((upper, reach as u8)) {
                continue;
            }
            for &sort in &self.index.below[upper.index()] {
                if opening.sorts[sort.index()] >= reach {
                    continue;
                }
                opening.sorts[sort.index()] = reach;
                let rules = self.index.by_sort[sort.index()].iter().map(|&id| &self.rules[id as usize]);
                for rule in rules.filter(|rule| rule.costs[mode as usize].is_some()) {
                    for (place, part) in rule.leading() {
                        match part {
                            Part::Token(terminal) => opening.terminals[*terminal as usize] = true,
                            Part::Slot(_) if rule.sorting == Sorting::Carried => {}
                            Part::Slot(slot) => open.push((
                                slot.sort,
                                match place {
                                    _ if rule.injects && mode != Mode::Rule => Reach::Closed,
                                    0 if rule.fixity.opens_left() => reach,
                                    _ => Reach::Free,
                                },
                            )),
                        }
                    }
                }
            }
        }
        if opening.sorts[Sort::FORMULA.index()] != Reach::No {
            opening.sorts[Sort::ANY.index()] = Reach::Free;
        }
        opening
    }

    #[inline]
    pub fn sequels(&self, sort: Sort) -> &Sequels {
        self.index.sequels[sort.index()].get_or_init(|| {
            let mut sequels = Sequels::default();
            let above = self.sorts.above(sort).into_iter();
            let mut starts: Vec<Start> =
                above.flat_map(|upper| &self.index.by_first_slot[upper.index()]).copied().collect();
            starts.sort();
            for (id, place) in starts {
                match self.rules[id as usize].parts.get(place as usize + 1) {
                    Some(Part::Token(next)) => sequels.by_next.entry(*next).or_default(),
                    _ => &mut sequels.others,
                }
                .push((id, place));
            }
            sequels
        })
    }

    /// The terminals that a program of the sort can hold. The others are no keywords in it.
    pub fn program_terminals(&self, goal: Sort) -> Vec<bool> {
        let mut terminals = vec![false; self.terminals.len()];
        let mut reached = vec![false; self.sorts.len()];
        let mut open = vec![goal];
        while let Some(upper) = open.pop() {
            for &sort in &self.index.below[upper.index()] {
                if std::mem::replace(&mut reached[sort.index()], true) {
                    continue;
                }
                let rules = self.index.by_sort[sort.index()].iter().map(|&id| &self.rules[id as usize]);
                for rule in rules.filter(|rule| rule.costs[Mode::Program as usize].is_some()) {
                    for part in &rule.parts {
                        match part {
                            Part::Token(terminal) => terminals[*terminal as usize] = true,
                            Part::Slot(slot) if rule.sorting != Sorting::Carried => open.push(slot.sort),
                            Part::Slot(_) => {}
                        }
                    }
                }
            }
        }
        terminals
    }
}
