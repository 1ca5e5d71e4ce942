//! Model checking, on the fly.
//!
//! The product of the states with the automaton of the negated formula grows breadth first, and is searched for an
//! accepting cycle each time that it has grown severalfold. So a counterexample is short, and one that is near
//! the first state is found even among infinitely many.

use std::ops::Range;

use model::{Budget, Ltl, role};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    Exploration, STEPS_TOLD,
    automaton::{Automaton, Label, Promises},
    probe::Prober,
    rows::make_room,
    space::{Space, StateId, ancestry},
};
use crate::{Doubt, Path, Program};

const FIRST_LOOK: usize = 256;
const GROWTH: usize = 4;
/// How far a path that has already falsified the formula is followed, to show where it leads.
const LONGEST_WALK: usize = 2000;
const ABSENT: u32 = u32::MAX;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Checked {
    pub states: u64,
    /// `None` if the formula holds.
    pub verdict: Result<Option<Counterexample>, Doubt>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Counterexample {
    pub prefix: Path,
    pub then: Future,
}

/// What follows the prefix of a counterexample.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Future {
    /// These steps, which end where they start, for ever.
    Loop(Path),
    /// The last state has no step, and so repeats.
    Stop,
    /// The prefix is enough, and no loop was found after it.
    Any,
}

/// A state, and a state of the automaton.
#[derive(Clone, Copy)]
struct Node {
    state: StateId,
    formulas: u32,
    /// In [`Automaton::moves`], once the node is expanded.
    moves: u32,
}

#[derive(Clone)]
struct Visited {
    label: Label,
    /// In `successors`. A state with no step is its own successor.
    successors: Range<u32>,
}

struct Product<'p> {
    space: Space<'p>,
    automaton: Automaton,
    /// For each observer: its atom's bit, and whether it holds only of final states.
    observers: Vec<(Label, bool)>,
    visited: Vec<Visited>,
    successors: Vec<StateId>,
    finals: FxHashSet<StateId>,
    nodes: Vec<Node>,
    parents: Vec<u32>,
    /// The node of each state of the automaton with each state.
    numbers: Vec<Vec<u32>>,
    expanded: usize,
}

pub fn check_ltl(program: &Program, exploration: Exploration, formula: &Ltl, budget: &mut Budget) -> Checked {
    match Product::new(program, exploration, formula, budget) {
        Ok(mut product) => {
            let verdict = product.check(exploration.progress, budget);
            let verdict = if program.language.incomplete { Err(Doubt::Incomplete) } else { verdict };
            Checked { states: product.space.len().into(), verdict }
        }
        Err(doubt) => Checked { states: 0, verdict: Err(doubt) },
    }
}

impl<'p> Product<'p> {
    fn new(
        program: &'p Program,
        exploration: Exploration,
        formula: &Ltl,
        budget: &mut Budget,
    ) -> Result<Self, Doubt> {
        let (prober, automaton) = (Prober::new(program, role::STEP.into()), Automaton::against(formula)?);
        let (mut probes, mut observers) = (Vec::new(), Vec::new());
        for (atom, (name, arguments)) in automaton.atoms.iter().enumerate() {
            let before = probes.len();
            let propositions = program.language.propositions.iter();
            for proposition in
                propositions.filter(|it| it.name == *name && it.parameters.len() == arguments.len())
            {
                probes.push(prober.holds(proposition, arguments));
                observers.push((1 << atom, proposition.is_final));
            }
            if probes.len() == before {
                return Err(match program.language.incomplete {
                    true => Doubt::Incomplete,
                    false => Doubt::Unrunnable(format!("the proposition `{name}` has been removed")),
                });
            }
        }
        let space =
            Space::new(prober, (exploration.state, exploration.givens), probes, exploration.limits, budget)?;
        let (visited, successors, finals, nodes, parents, numbers) = Default::default();
        let mut product = Product {
            space,
            automaton,
            observers,
            visited,
            successors,
            finals,
            nodes,
            parents,
            numbers,
            expanded: 0,
        };
        product.add(0, 0, 0);
        Ok(product)
    }

    fn check(
        &mut self,
        progress: &dyn Fn(u64),
        budget: &mut Budget,
    ) -> Result<Option<Counterexample>, Doubt> {
        let mut look_at = FIRST_LOOK;
        loop {
            let grown = self.grow(budget);
            progress(self.space.len().into());
            if let Ok(Some(node)) = grown {
                return self.walk_on(node, budget).map(Some);
            }
            let ends = grown.is_err() || self.expanded == self.nodes.len();
            if (ends || self.expanded >= look_at) && !budget.is_cancelled() {
                look_at = GROWTH * self.expanded;
                if let Some(component) = self.accepting_component() {
                    let (prefix, cycle) = (ancestry(&self.parents, component[0]), self.cycle(&component));
                    return self.counterexample(self.states_of(&prefix), self.states_of(&cycle)).map(Some);
                }
            } else if ends {
                return Err(model::Stop::Cancelled.into());
            }
            if ends {
                return grown.map(|_| None);
            }
        }
    }

    fn add(&mut self, state: StateId, formulas: u32, parent: u32) {
        if self.numbers.len() <= formulas as usize {
            self.numbers.resize(formulas as usize + 1, Vec::new());
        }
        let numbers = &mut self.numbers[formulas as usize];
        if numbers.len() <= state as usize {
            numbers.resize(self.space.len() as usize, ABSENT);
        }
        if numbers[state as usize] == ABSENT {
            numbers[state as usize] = self.nodes.len() as u32;
            make_room(&mut self.nodes, 1);
            make_room(&mut self.parents, 1);
            self.nodes.push(Node { state, formulas, moves: ABSENT });
            self.parents.push(parent);
        }
    }

    /// Finds the successors and the label of each of the states that lacks them.
    fn visit(&mut self, mut states: Vec<StateId>, budget: &mut Budget) -> Result<(), Doubt> {
        let more = self.space.len() as usize - self.visited.len();
        make_room(&mut self.visited, more);
        self.visited.resize(self.space.len() as usize, Visited { label: 0, successors: 0..0 });
        states.retain(|&state| self.visited[state as usize].successors.is_empty());
        states.sort_unstable();
        states.dedup();
        let (visited, successors) = (&mut self.visited, &mut self.successors);
        self.space.expand(&states, budget, |from, to| {
            let range = &mut visited[from as usize].successors;
            let start = if range.start == range.end { successors.len() as u32 } else { range.start };
            make_room(successors, 1);
            successors.push(to);
            *range = start..successors.len() as u32;
        })?;
        for &state in &states {
            if visited[state as usize].successors.is_empty() {
                successors.push(state);
                visited[state as usize].successors = successors.len() as u32 - 1..successors.len() as u32;
                self.finals.insert(state);
            }
        }
        let ends: Vec<StateId> = states.iter().copied().filter(|state| self.finals.contains(state)).collect();
        let mut first = 0;
        for run in self.observers.chunk_by(|a, b| a.1 == b.1) {
            let observed = if run[0].1 { &ends } else { &states };
            self.space.observe(observed, first..first + run.len(), budget, |state, observer, _| {
                visited[state as usize].label |= self.observers[observer].0;
            })?;
            first += run.len();
        }
        Ok(())
    }

    /// Expands a batch of nodes. Returns one from which every path is a counterexample, if it meets one.
    fn grow(&mut self, budget: &mut Budget) -> Result<Option<u32>, Doubt> {
        let size = self.space.batch(self.nodes[self.expanded].state);
        let batch = self.expanded..self.nodes.len().min(self.expanded + size);
        if let Some(node) = batch.clone().find(|&node| self.automaton.asks_nothing(self.nodes[node].formulas))
        {
            return Ok(Some(node as u32));
        }
        self.visit(self.nodes[batch.clone()].iter().map(|node| node.state).collect(), budget)?;
        for at in batch {
            let Node { state, formulas, .. } = self.nodes[at];
            let Visited { label, successors } = self.visited[state as usize].clone();
            let moves = self.automaton.moves_from(formulas, label, budget)?;
            let count = self.automaton.moves[moves as usize].len();
            budget.spend(1 + (count * successors.len()) as u64 / 8)?;
            for index in 0..count {
                let to = self.automaton.moves[moves as usize][index].to;
                successors.clone().for_each(|next| self.add(self.successors[next as usize], to, at as u32));
            }
            self.nodes[at].moves = moves;
            self.expanded += 1;
        }
        /// For a node: itself, its parent, and its part in the search for cycles.
        const NODE_BYTES: usize = 48;
        let numbers: usize = self.numbers.iter().map(|numbers| size_of_val(&**numbers)).sum();
        self.space.extra_bytes = size_of_val(&*self.visited)
            + size_of_val(&*self.successors)
            + numbers
            + NODE_BYTES * self.nodes.len();
        Ok(None)
    }

    /// The edge at a position among those of an expanded node, which then moves on.
    #[inline]
    fn next_edge(&self, node: u32, position: &mut (u32, u32)) -> Option<(u32, Promises)> {
        let node = self.nodes[node as usize];
        let step = self.automaton.moves.get(node.moves as usize)?.get(position.0 as usize)?;
        let successors = &self.visited[node.state as usize].successors;
        let at = successors.start + position.1;
        *position = if at + 1 == successors.end { (position.0 + 1, 0) } else { (position.0, position.1 + 1) };
        Some((self.numbers[step.to as usize][self.successors[at as usize] as usize], step.put_off))
    }

    /// The nodes, in order, of the nearest strongly connected component within which every promise is kept.
    fn accepting_component(&self) -> Option<Vec<u32>> {
        struct Root {
            height: u32,
            /// What the edge into it puts off, and what all the edges within its component do.
            entry: Promises,
            within: Promises,
        }
        const DONE: u32 = ABSENT - 1;
        // A node that is live has its height on that stack.
        let mut heights = vec![ABSENT; self.nodes.len()];
        let (mut live, mut path) = (vec![0], vec![(0, (0, 0))]);
        let mut roots = vec![Root { height: 0, entry: !0, within: !0 }];
        let mut nearest: Option<Vec<u32>> = None;
        heights[0] = 0;
        while let Some((node, position)) = path.last_mut() {
            let Some((next, mut put_off)) = self.next_edge(*node, position) else {
                if let Some(root) = roots.pop_if(|root| root.height == heights[*node as usize]) {
                    let members = &mut live[root.height as usize..];
                    members.iter().for_each(|&member| heights[member as usize] = DONE);
                    if root.within == 0 {
                        members.sort_unstable();
                        nearest = nearest.filter(|it| it[0] < members[0]).or_else(|| Some(members.to_vec()));
                    }
                    live.truncate(root.height as usize);
                }
                path.pop();
                continue;
            };
            match heights[next as usize] {
                DONE => {}
                ABSENT => {
                    heights[next as usize] = live.len() as u32;
                    roots.push(Root { height: live.len() as u32, entry: put_off, within: !0 });
                    live.push(next);
                    path.push((next, (0, 0)));
                }
                height => {
                    while let Some(root) = roots.pop_if(|root| root.height > height) {
                        put_off &= root.entry & root.within;
                    }
                    roots.last_mut()?.within &= put_off;
                }
            }
        }
        nearest
    }

    /// A way round the component from its first node that keeps every promise, and ends with that node.
    ///
    /// It is a shortest one, unless there are too many orders in which to keep the promises: then the search
    /// starts afresh from where it has kept the most.
    fn cycle(&self, component: &[u32]) -> Vec<u32> {
        const MOST_TRIED: usize = 1 << 20;
        let (mut cycle, mut start) = (vec![component[0]], (component[0], self.automaton.all_promises()));
        loop {
            let (mut found, mut parents, mut seen) = (vec![start], vec![0], FxHashSet::default());
            let (mut next, mut best, mut closed) = (0, 0, false);
            while !closed && (found.len() < MOST_TRIED || best == 0) {
                let ((node, owed), mut position) = (found[next], (0, 0));
                let edges = std::iter::from_fn(|| self.next_edge(node, &mut position));
                for (to, put_off) in edges.filter(|(to, _)| component.binary_search(to).is_ok()) {
                    let reached = (to, owed & put_off);
                    if !closed && seen.insert(reached) {
                        closed = reached == (component[0], 0);
                        if closed || reached.1.count_ones() < found[best].1.count_ones() {
                            best = found.len();
                        }
                        found.push(reached);
                        parents.push(next as u32);
                    }
                }
                next += 1;
            }
            cycle.extend(ancestry(&parents, best as u32)[1..].iter().map(|&at| found[at as usize].0));
            if closed {
                return cycle;
            }
            start = found[best];
        }
    }

    fn states_of(&self, nodes: &[u32]) -> Vec<StateId> {
        nodes.iter().map(|&node| self.nodes[node as usize].state).collect()
    }

    /// Follows a path that is already a counterexample until it meets itself.
    fn walk_on(&mut self, node: u32, budget: &mut Budget) -> Result<Counterexample, Doubt> {
        let mut path = self.states_of(&ancestry(&self.parents, node));
        let needed = path.len();
        let mut places = FxHashMap::default();
        while path.len() < needed + LONGEST_WALK {
            let last = path[path.len() - 1];
            places.insert(last, path.len() - 1);
            if self.visit(vec![last], budget).is_err() {
                break;
            }
            let range = &self.visited[last as usize].successors;
            let successors = &self.successors[range.start as usize..range.end as usize];
            if let Some(&place) = successors.iter().filter_map(|next| places.get(next)).max() {
                let cycle = path[place..].iter().copied().chain([path[place]]).collect();
                path.truncate(place + 1);
                return self.counterexample(path, cycle);
            }
            path.push(successors[0]);
        }
        // The node's own state played no part.
        Ok(Counterexample { prefix: self.space.path(&path[..needed - 1], STEPS_TOLD)?, then: Future::Any })
    }

    /// The cycle starts and ends with the last state of the prefix. Both are cut to the least that spells the same path.
    fn counterexample(
        &mut self,
        mut prefix: Vec<StateId>,
        mut cycle: Vec<StateId>,
    ) -> Result<Counterexample, Doubt> {
        cycle.pop();
        let repeats = |period: &usize| {
            cycle.len().is_multiple_of(*period) && cycle[*period..] == cycle[..cycle.len() - period]
        };
        cycle.truncate((1..cycle.len()).find(repeats).unwrap_or(cycle.len()));
        let shared =
            prefix.iter().rev().skip(1).zip(cycle.iter().rev().cycle()).take_while(|(a, b)| a == b).count();
        prefix.truncate(prefix.len() - shared);
        let length = cycle.len();
        cycle.rotate_right(shared % length);
        cycle.push(cycle[0]);
        let then = match self.finals.contains(&cycle[0]) {
            true => Future::Stop,
            false => Future::Loop(self.space.path(&cycle, STEPS_TOLD)?),
        };
        Ok(Counterexample { prefix: self.space.path(&prefix, STEPS_TOLD)?, then })
    }
}
