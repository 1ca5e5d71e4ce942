//! Searching the states of a program, and checking a temporal formula of its runs.

use std::ops::ControlFlow;

use lower::{Input, Read};
use machine::{Exploration, Future, Limits, Path, Solution, Wanted};
use model::{Behaviour, Fault, Ltl, SourceMap, Term, wording::counted};
use text_size::TextRange;

use super::{Finding, Limit, Reading, Runner};

/// What a search looks for.
pub enum Goal {
    Final,
    /// The whole output, item by item.
    Output(Vec<String>),
    Until(Vec<Term>),
}

/// How far a search may go.
#[derive(Clone, Copy)]
pub struct Bounds<'a> {
    pub states: u64,
    pub mebibytes: usize,
    pub threads: usize,
    pub limit: Limit<'a>,
    /// It is told the number of states, now and then.
    pub progress: &'a dyn Fn(u64),
}

impl Bounds<'_> {
    pub const STATES: u64 = Limits::DEFAULT.states;
    pub const MEBIBYTES: usize = Limits::DEFAULT.bytes >> 20;

    /// The work that a search may take, for each state that it is allowed.
    const WORK_PER_STATE: u64 = 200;

    fn limits(&self) -> Limits {
        Limits { states: self.states, bytes: self.mebibytes.saturating_mul(1 << 20), threads: self.threads }
    }

    fn budget(&self) -> model::Budget<'_> {
        self.limit.budget(self.states.max(Bounds::STATES).saturating_mul(Bounds::WORK_PER_STATE))
    }
}

/// A solution of a search.
pub struct Found {
    pub state: String,
    /// What it printed, item by item, if the language declares an output.
    pub output: Option<Vec<String>>,
    /// The output or else the state, in one line. For a pattern it is the state.
    pub summary: String,
    pub statuses: Vec<String>,
    pub steps: u64,
    /// The shortest path to it, if a trace was asked for: as lines, and as the states before this one.
    pub drawing: Vec<String>,
    pub trace: Vec<Visit>,
}

/// A state of a path, and the rule by which the path leaves it.
pub struct Visit {
    pub state: String,
    pub rule: Option<String>,
    /// Of the program's file, if the definition keeps track.
    pub line: Option<u64>,
}

#[derive(Default)]
pub struct Searched {
    pub solutions: u64,
    pub states: u64,
    pub final_states: u64,
    /// Whether every state was visited, and every solution told.
    pub complete: bool,
    /// Why it could not start, or what stopped it.
    pub stopped: Option<Finding>,
}

impl Searched {
    /// The last line of a report. `lists` if it was a search for final states.
    pub fn totals(&self, lists: bool) -> String {
        let count = |number: u64, noun: &str| counted(number as usize, noun);
        let verdict = match (self.complete, self.solutions) {
            (true, 0) => "No solution.",
            (true, _) => "No more solutions.",
            (false, _) if self.stopped.is_some() => "Stopped early: there may be more.",
            (false, _) => "There may be more.",
        };
        let finals = if lists { count(self.final_states, "final state") + ", " } else { String::new() };
        format!("{verdict} {}, {finals}{}.", count(self.solutions, "solution"), count(self.states, "state"))
    }
}

pub struct Checked {
    pub states: u64,
    /// If it has failed, its drawing is the counterexample.
    pub finding: Finding,
    pub prefix: Vec<Visit>,
    /// It is empty if the prefix is enough, and no loop was found after it.
    pub cycle: Vec<Visit>,
}

impl Runner<'_> {
    /// A pattern of the states of a program, as a test would write it.
    pub fn state_pattern(&self, input: &Input, text: &str) -> Reading<Vec<Term>> {
        let (value, map) = lower::read_state_pattern(self.scope(), text)?;
        Ok(Read { warnings: self.absent_names(input, Behaviour::Reaches(value.clone()), &map), value })
    }

    pub fn temporal_formula(&self, input: &Input, text: &str) -> Reading<Ltl> {
        let (value, map) = lower::read_ltl(self.scope(), text)?;
        Ok(Read { warnings: self.absent_names(input, Behaviour::Satisfies(value.clone()), &map), value })
    }

    fn absent_names(&self, input: &Input, question: Behaviour, map: &SourceMap) -> Vec<Fault<TextRange>> {
        let faults = checks::absent_names(self.written, input.terms(), question);
        faults.iter().filter_map(|fault| fault.moved(|&node| Some(map.range(node)))).collect()
    }

    /// Finds up to `most` solutions, and gives them to `each`, the nearest first.
    pub fn search(
        &self,
        input: &Input,
        (goal, most, traces): (&Goal, usize, bool),
        bounds: Bounds,
        each: &mut dyn FnMut(Found) -> ControlFlow<()>,
    ) -> Searched {
        let (state, givens) = match self
            .start(input, &mut bounds.limit.budget(Runner::DEFAULT_STEPS * Runner::WORK_PER_STEP))
        {
            Ok(started) => started,
            Err(finding) => return Searched { stopped: Some(finding), ..Searched::default() },
        };
        let accepts = |items: &[Term]| {
            let Goal::Output(wanted) = goal else { return false };
            items.len() == wanted.len()
                && items.iter().zip(wanted).all(|(item, text)| self.painter.item(item) == *text)
        };
        let wanted = match goal {
            Goal::Final => Wanted::Final,
            Goal::Output(_) => Wanted::Output(&accepts),
            Goal::Until(pattern) => Wanted::Pattern(pattern),
        };
        let exploration = Exploration {
            state: &state,
            givens: &givens,
            limits: bounds.limits(),
            progress: bounds.progress,
        };
        let mut tell = |solution| each(self.found(solution, goal, traces));
        let machine::Searched { solutions, states, final_states, complete, doubt } = machine::search(
            &self.program,
            exploration,
            (wanted, most, traces),
            &mut bounds.budget(),
            &mut tell,
        );
        Searched {
            solutions,
            states,
            final_states,
            complete,
            stopped: doubt.map(|it| self.painter.doubted(&it)),
        }
    }

    fn found(
        &self,
        Solution { state, output, statuses, path }: Solution,
        goal: &Goal,
        traces: bool,
    ) -> Found {
        let (painter, state) = (&self.painter, self.painter.whole_state(&state));
        // Several states that fit a pattern may have one output.
        let telling = output.as_ref().filter(|_| !matches!(goal, Goal::Until(_)));
        Found {
            summary: telling.map_or_else(|| state.clone(), |items| painter.output(items)),
            state,
            output: output.map(|items| items.iter().map(|item| painter.item(item)).collect()),
            statuses: statuses.iter().map(|status| painter.status(status)).collect(),
            steps: path.length,
            drawing: if traces { painter.changes(&path) } else { Vec::new() },
            trace: self.visits(&path),
        }
    }

    fn visits(&self, path: &Path) -> Vec<Visit> {
        let states = [&path.from].into_iter().chain(path.steps.iter().map(|step| &step.state));
        let visit = |(state, step): (&Vec<Term>, &machine::Step)| Visit {
            state: self.painter.whole_state(state),
            rule: self.painter.rule_of(step),
            line: self.painter.line_of(state, &step.state),
        };
        states.zip(&path.steps).map(visit).collect()
    }

    pub fn check_ltl(&self, input: &Input, formula: &Ltl, bounds: Bounds) -> Checked {
        let checked = |states, finding| Checked { states, finding, prefix: Vec::new(), cycle: Vec::new() };
        let (state, givens) = match self
            .start(input, &mut bounds.limit.budget(Runner::DEFAULT_STEPS * Runner::WORK_PER_STEP))
        {
            Ok(started) => started,
            Err(finding) => return checked(0, Finding { verdict: crate::Verdict::Undecided, ..finding }),
        };
        let exploration = Exploration {
            state: &state,
            givens: &givens,
            limits: bounds.limits(),
            progress: bounds.progress,
        };
        let machine::Checked { states, verdict } =
            machine::check_ltl(&self.program, exploration, formula, &mut bounds.budget());
        let found = match verdict {
            Ok(Some(found)) => found,
            Ok(None) => return checked(states, Finding::passed(String::new())),
            Err(doubt) => return checked(states, self.painter.doubted(&doubt)),
        };
        let last = Visit { state: self.painter.whole_state(&found.prefix.to), rule: None, line: None };
        let (mut prefix, mut cycle) = (self.visits(&found.prefix), Vec::new());
        match &found.then {
            Future::Loop(path) => cycle = self.visits(path),
            Future::Stop => cycle.push(last),
            Future::Any => prefix.push(last),
        }
        let finding = self.painter.misbehaved(states, &machine::Misbehaviour::Falsifies(found));
        Checked { states, finding, prefix, cycle }
    }
}
