//! Judges a well-typed program by running it: each state that it reaches is checked.

use machine::{
    RuleRef, Step,
    lab::{Answer, Inputs, Lab, Node, Query, Tactic},
};
use model::{Budget, Formula, FormulaKind, Item, Stop, Term, TermKind};

use crate::{
    soundness::{Half, Soundness, term},
    tester::{Finding, MAX_NODES, Tester},
};

/// How many states of one program have their successors checked.
const MAX_STATES: u32 = 24;
const MAX_SUCCESSORS: usize = 16;
const MAX_CELLS: usize = 12;
const STEP_GUESSES: u32 = 6;
/// How many typings of a store a step that overwrites a cell is tried with.
const MAX_STORE_TYPINGS: usize = 4;

/// A failure, in the terms of the model.
#[derive(Clone, Debug, Default)]
pub struct Story {
    pub first: Vec<Term>,
    pub steps: Vec<Step>,
    /// The evaluating premises of a stated property, or that the last sound state has the store typing.
    pub later: Vec<Formula>,
    /// The types of the cells, if the last step does not keep them.
    pub store_typing: Option<Term>,
    /// What should hold, and does not.
    pub goal: Option<Formula>,
}

#[derive(Clone, Copy)]
pub struct Running {
    first: Query,
    step: Query,
    finished: Query,
}

/// The queries that type a state.
#[derive(Clone, Copy)]
pub struct Typing {
    /// Its result is the types of the cells.
    inferring: Query,
    /// Its last arguments are the types of the cells.
    checking: Query,
}

/// One program's run.
struct Walk<'w> {
    running: Running,
    soundness: &'w Soundness,
    half: Half,
    case: Node,
    states: u32,
}

impl Running {
    pub fn new(lab: &mut Lab, soundness: &Soundness) -> Running {
        let state = soundness.state();
        let mut first = soundness.first.clone();
        let (mut step, mut next, mut finished) = (Vec::new(), Vec::new(), Vec::new());
        if soundness.runs() {
            first[soundness.subject] = term(state[soundness.subject]);
            let (formula, state) = soundness.step();
            (step, next, finished) = (vec![formula], state, vec![soundness.is_finished()]);
        }
        let program = state.get(soundness.subject..=soundness.subject).unwrap_or_default();
        Running {
            first: lab.query(Inputs::Evaluated, program, &[], &[TermKind::Tuple(first).into()]),
            step: lab.query(Inputs::Evaluated, &state, &step, &[TermKind::Tuple(next).into()]),
            finished: lab.query(Inputs::Checked, &state, &finished, &[]),
        }
    }

    pub fn judge(
        self,
        tester: &mut Tester,
        soundness: &Soundness,
        half: Half,
        case: Node,
        budget: &mut Budget,
    ) -> Result<Finding, Stop> {
        let program = tester.lab.children(case)[0];
        tester.lab.ask(self.first, &[program], Tactic::Decide(0));
        if tester.lab.next(tester.fuel, budget)? != Answer::Solved {
            return Ok(Finding::Undecided);
        }
        let state = tester.lab.results()[0];
        let finding = Walk { running: self, soundness, half, case, states: 0 }.from(tester, state, budget)?;
        if let Some(story) = &mut tester.story {
            story.first = tester.lab.read(tester.lab.children(state));
            story.steps.reverse();
        }
        Ok(finding)
    }

    /// Whether the state has a step.
    pub fn steps(
        self,
        tester: &mut Tester,
        state: &[Node],
        budget: &mut Budget,
    ) -> Result<Option<bool>, Stop> {
        tester.decide(self.step, state, budget)
    }

    pub fn is_finished(
        self,
        tester: &mut Tester,
        state: &[Node],
        budget: &mut Budget,
    ) -> Result<Option<bool>, Stop> {
        tester.decide(self.finished, state, budget)
    }
}

impl Walk<'_> {
    fn from(&mut self, tester: &mut Tester, state: Node, budget: &mut Budget) -> Result<Finding, Stop> {
        self.states += 1;
        let is_first = self.states == 1;
        let terms = tester.lab.children(state).to_vec();
        tester.apart(|tester| {
            tester.lab.ask(self.running.step, &terms, Tactic::Decide(STEP_GUESSES));
            let mut finding = Finding::Held;
            for count in 0..MAX_SUCCESSORS {
                match tester.lab.next(tester.fuel, budget)? {
                    Answer::Solved => {}
                    Answer::Exhausted if count == 0 && self.half == Half::Progress => {
                        return self.at_rest(tester, &terms, is_first, budget);
                    }
                    Answer::Exhausted => break,
                    _ if count == 0 && is_first => return Ok(Finding::Undecided),
                    _ => break,
                }
                let before = tester.run.len();
                tester.run.extend(tester.lab.events());
                tester.run[before..].reverse();
                let (used, next) = (before..tester.run.len(), tester.lab.results()[0]);
                let found = tester.each_filling(next, budget, &mut |tester, next, budget| {
                    self.after_step(tester, &terms, next, used.clone(), budget)
                })?;
                match found {
                    Finding::Broken => return Ok(found),
                    Finding::Undecided if is_first && self.half == Half::Preservation => finding = found,
                    _ => {}
                }
                if self.half == Half::Progress && self.states >= MAX_STATES {
                    break;
                }
            }
            Ok(finding)
        })
    }

    fn after_step(
        &mut self,
        tester: &mut Tester,
        before: &[Node],
        next: Node,
        used: std::ops::Range<usize>,
        budget: &mut Budget,
    ) -> Result<Finding, Stop> {
        let terms = tester.lab.children(next).to_vec();
        let head = tester.lab.constructor(terms[self.soundness.subject]);
        if tester.lab.size(next, MAX_NODES).is_none() {
            return Ok(Finding::Undecided);
        }
        let is_excused = head.is_some_and(|head| self.soundness.untyped_errors.contains(&head));
        let mut typed = Some(true);
        if self.half == Half::Preservation && !is_excused {
            typed = self.is_typed(tester, &terms, budget)?;
            if typed == Some(false) && self.leads_to_error(tester, next, budget)? {
                return Ok(Finding::Held);
            }
            if typed == Some(false) {
                self.tell_untyped(tester, &terms);
            } else if typed.is_some()
                && let Some(origins) = self.overwrites(&tester.lab, before, &terms)
                && self.changes_a_type(tester, before, &terms, &origins, budget)?
            {
                typed = Some(false);
            }
        }
        match typed {
            None => return Ok(Finding::Undecided),
            Some(false) => {
                let step: Vec<u32> = tester.run[used.clone()].iter().map(|event| event.part).collect();
                self.accuse(tester, before, budget)?;
                tester.involved.extend(step);
            }
            Some(true) if self.states >= MAX_STATES => return Ok(Finding::Held),
            Some(true) => {
                if self.from(tester, next, budget)? != Finding::Broken {
                    return Ok(Finding::Held);
                }
            }
        }
        if let Some(story) = &mut tester.story {
            let mut rules: Vec<RuleRef> = Vec::new();
            for event in tester.run[used].iter().rev() {
                let part = tester.lab.parts()[event.part as usize];
                let rule = RuleRef { id: part.origin.item, name: part.name };
                if part.origin == part.origin.item.whole() && !rules.contains(&rule) {
                    rules.push(rule);
                }
            }
            story.steps.push(Step { rules, state: tester.lab.read(&terms) });
        }
        Ok(Finding::Broken)
    }

    /// Whether the state holds an error that no rule types, on its way out of a context.
    fn leads_to_error(&self, tester: &mut Tester, state: Node, budget: &mut Budget) -> Result<bool, Stop> {
        let mut todo = vec![state];
        while let Some(node) = todo.pop().filter(|_| !self.soundness.untyped_errors.is_empty()) {
            budget.spend(1)?;
            if tester.lab.constructor(node).is_some_and(|head| self.soundness.untyped_errors.contains(&head))
            {
                return Ok(true);
            }
            todo.extend_from_slice(tester.lab.children(node));
        }
        Ok(false)
    }

    /// The state has no step. If it is surely ill typed, the fault is one of preservation, where states have types.
    fn at_rest(
        &mut self,
        tester: &mut Tester,
        state: &[Node],
        is_first: bool,
        budget: &mut Budget,
    ) -> Result<Finding, Stop> {
        match self.running.is_finished(tester, state, budget)? {
            Some(true) => return Ok(Finding::Held),
            None => return Ok(Finding::Undecided),
            // A lone name may be a result that is kept in the store.
            Some(false)
                if self.soundness.untyped_heap.is_some()
                    && tester.lab.constructor(state[self.soundness.subject]).is_some() =>
            {
                let mut first = state.to_vec();
                first[self.soundness.subject] = tester.lab.children(self.case)[0];
                self.accuse(tester, &first, budget)?;
                tester.involved.extend(tester.run.iter().map(|event| event.part));
            }
            Some(false) if !is_first && self.is_typed(tester, state, budget)? == Some(false) => {
                return Ok(Finding::Held);
            }
            Some(false) => {}
        }
        self.accuse(tester, state, budget)?;
        if let Some(story) = &mut tester.story {
            story.goal = Some(tester.lab.instance(&self.soundness.step().0, &self.soundness.state(), state));
        }
        Ok(Finding::Broken)
    }

    /// Notes the rules that type the last sound state, and the case that starts from it.
    fn accuse(&self, tester: &mut Tester, state: &[Node], budget: &mut Budget) -> Result<(), Stop> {
        let before = tester.checked.len();
        self.is_typed(tester, state, budget)?;
        tester.involved.extend_from_slice(&tester.checked[before..]);
        let mut case = tester.lab.children(self.case).to_vec();
        case[0] = state[self.soundness.subject];
        let case = tester.lab.tuple(&case);
        tester.lead = Some(tester.pack(case));
        Ok(())
    }

    /// The size of each store, and the arguments of the query that types the state.
    fn arguments(&self, lab: &Lab, state: &[Node]) -> (Vec<usize>, Vec<Node>) {
        let sizes = self.soundness.stores().map(|store| lab.children(state[store]).len()).collect();
        let cells = self.cells(lab, state).flat_map(|(_, cell)| cell);
        (sizes, lab.children(self.case).iter().chain(state).chain(cells).copied().collect())
    }

    fn is_typed(
        &self,
        tester: &mut Tester,
        state: &[Node],
        budget: &mut Budget,
    ) -> Result<Option<bool>, Stop> {
        let (sizes, args) = self.arguments(&tester.lab, state);
        if sizes.iter().sum::<usize>() > MAX_CELLS {
            return Ok(None);
        }
        let query = self.typing(tester, sizes).inferring;
        tester.decide(query, &args, budget)
    }

    fn typing(&self, tester: &mut Tester, sizes: Vec<usize>) -> Typing {
        let known = tester.typings.iter().find(|(known, _)| *known == sizes).map(|&(_, typing)| typing);
        known.unwrap_or_else(|| {
            let (formulas, cells) = self.soundness.is_typed(&sizes);
            let mut variables = [&tester.plan.variables[..], &self.soundness.state(), &cells].concat();
            // A stated property has its own name for the type.
            variables[1].name = Soundness::ty().name;
            let types = self.soundness.cell_types(sizes.iter().sum());
            let result = TermKind::Tuple(types.iter().copied().map(term).collect()).into();
            let inferring = tester.lab.query(Inputs::Checked, &variables, &formulas, &[result]);
            let checking = tester.lab.query(Inputs::Checked, &[variables, types].concat(), &formulas, &[]);
            tester.typings.push((sizes, Typing { inferring, checking }));
            Typing { inferring, checking }
        })
    }

    /// The cells of the state: each is a location and its contents, with the store that it is in.
    fn cells<'l>(&'l self, lab: &'l Lab, state: &'l [Node]) -> impl Iterator<Item = (usize, &'l [Node])> {
        let cells =
            move |store: usize| lab.children(state[store]).iter().map(move |&it| (store, lab.children(it)));
        self.soundness.stores().flat_map(cells)
    }

    /// For each cell after the step, which it was before, unless it is new. `None` unless the step changes what
    /// a cell holds, in stores that keep their locations and must keep their typing.
    fn overwrites(&self, lab: &Lab, before: &[Node], after: &[Node]) -> Option<Vec<Option<usize>>> {
        let is_changed = |store: usize| !lab.is_same(before[store], after[store]);
        if !self.soundness.cells_keep_types || !self.soundness.stores().any(is_changed) {
            return None;
        }
        let (old, mut writes): (Vec<_>, _) = (self.cells(lab, before).collect(), false);
        let origin = |(store, cell): (usize, &[Node])| {
            let at = old.iter().position(|old| old.0 == store && lab.is_same(old.1[0], cell[0]))?;
            writes |= !lab.is_same(old[at].1[1], cell[1]);
            Some(at)
        };
        let origins: Vec<_> = self.cells(lab, after).map(origin).collect();
        (writes && origins.iter().flatten().count() == old.len()).then_some(origins)
    }

    /// Whether some typing of the stores suits the state before the step, and has no extension that suits the
    /// one after it.
    fn changes_a_type(
        &self,
        tester: &mut Tester,
        before: &[Node],
        after: &[Node],
        origins: &[Option<usize>],
        budget: &mut Budget,
    ) -> Result<bool, Stop> {
        let [(typing, old), (extended, new)] = [before, after].map(|state| {
            let (sizes, args) = self.arguments(&tester.lab, state);
            (self.typing(tester, sizes), args)
        });
        let mut judge = |tester: &mut Tester, types: Node, budget: &mut Budget| {
            let (types, start) = (tester.lab.children(types).to_vec(), tester.checked.len());
            let type_of = |origin: &Option<usize>| {
                origin.map_or_else(|| tester.lab.unknown(Some(self.soundness.types)), |at| types[at])
            };
            let more: Vec<Node> = origins.iter().map(type_of).collect();
            if tester.decide(extended.checking, &[&new[..], &more].concat(), budget)? != Some(false)
                || tester.decide(typing.checking, &[&old[..], &types].concat(), budget)? != Some(true)
            {
                return Ok(Finding::Held);
            }
            tester.involved.extend_from_slice(&tester.checked[start..]);
            self.tell_overwritten(tester, [before, after], [&types, &more]);
            Ok(Finding::Broken)
        };
        tester.apart(|tester| {
            tester.lab.ask(typing.inferring, &old, Tactic::Decide(STEP_GUESSES));
            for _ in 0..MAX_STORE_TYPINGS {
                if tester.lab.next(tester.fuel / 4, budget)? != Answer::Solved {
                    break;
                }
                let types = tester.lab.results()[0];
                if tester.each_filling(types, budget, &mut judge)? == Finding::Broken {
                    return Ok(true);
                }
            }
            Ok(false)
        })
    }

    /// That the state has the case's type, and its cells these types, if any are given.
    fn statement(&self, tester: &Tester, state: &[Node], types: &[Node]) -> Formula {
        let (sizes, args) = self.arguments(&tester.lab, state);
        let (mut formulas, cells) = self.soundness.is_typed(&sizes);
        let (state, cell_types) = (self.soundness.state(), self.soundness.cell_types(types.len()));
        let variables = [&tester.plan.variables[..], &state, &cells, &cell_types].concat();
        let whole = if formulas.len() == 1 { formulas.remove(0) } else { FormulaKind::And(formulas).into() };
        tester.lab.instance(&whole, &variables, &[&args, types].concat())
    }

    fn tell_untyped(&self, tester: &mut Tester, state: &[Node]) {
        let Some(story) = tester.story.take() else { return };
        tester.story = Some(Story { goal: Some(self.statement(tester, state, &[])), ..story });
    }

    fn tell_overwritten(
        &self,
        tester: &mut Tester,
        [before, after]: [&[Node]; 2],
        [types, more]: [&[Node]; 2],
    ) {
        let Some(story) = tester.story.take() else { return };
        let lab = &tester.lab;
        let entry =
            |((_, cell), &ty): ((_, &[Node]), _)| Item::One(TermKind::Tuple(lab.read(&[cell[0], ty])).into());
        tester.story = Some(Story {
            later: vec![self.statement(tester, before, types)],
            store_typing: Some(TermKind::Map(self.cells(lab, before).zip(types).map(entry).collect()).into()),
            goal: Some(self.statement(tester, after, more)),
            ..story
        });
    }
}
