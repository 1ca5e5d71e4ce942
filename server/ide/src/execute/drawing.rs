//! Questions whose answer is a picture: a program's steps, and the graph of its states.

use machine::{Doubt, Exploration, Limits, Program, RunOptions};
use model::{Budget, Claim, Given, Input, Symbol, Term, Test, role, wording::counted};

use super::{
    Figure, Finding, Graph, Limit, Runner,
    figures::MOST_STEPS,
    runner::{SEARCH_WORK, WORK},
};
use crate::{Report, Section};

/// The states of a graph, until more are asked for.
pub const FIRST_STATES: u32 = 60;

/// Where a test that is about steps starts.
pub(super) fn start_of(program: &Program, test: &Test) -> Option<(Symbol, Input)> {
    let of =
        |formula| machine::first_state(program, formula).map(|(judgment, it)| (judgment, Input::State(it)));
    match &test.claim {
        Claim::Holds(formula) => of(formula),
        Claim::Only(formulas) => of(formulas.first()?),
        Claim::Behaves(input, _) => Some((role::STEP.into(), input.clone())),
        Claim::Stuck(_) => None,
    }
}

impl Runner<'_> {
    /// The first `most` states that a program reaches. It is undecided if those are not all.
    pub fn graph(&self, input: &Input, most: u32, limit: Limit) -> Finding {
        self.graph_by(role::STEP.into(), input, &[], most, limit)
    }

    pub(super) fn graph_by(
        &self,
        judgment: Symbol,
        input: &Input,
        given: &[Given],
        most: u32,
        limit: Limit,
    ) -> Finding {
        let budget = &mut limit.budget(SEARCH_WORK / 10);
        let (state, mut givens) = match self.start(input, budget) {
            Ok(started) => started,
            Err(finding) => return finding,
        };
        givens.extend_from_slice(given);
        let limits = Limits { states: most.max(1).into(), ..Limits::DEFAULT };
        let from = Exploration { state: &state, givens: &givens, limits, progress: &drop };
        let found = machine::state_graph(&self.program, judgment, from, budget);
        let size =
            format!("{} and {}", counted(found.states.len(), "state"), counted(found.steps.len(), "step"));
        let finding = match &found.doubt {
            None => Finding { reason: Some(size), ..Finding::passed(String::new()) },
            Some(Doubt::TooManyStates(_)) => Finding::undecided(format!("the first {size}")),
            Some(doubt) => self.painter.doubted(doubt),
        };
        let graph = Some(self.painter.graph(&found)).filter(|it| !it.states.is_empty());
        Finding { figures: graph.map(Figure::Graph).into_iter().collect(), ..finding }
    }

    /// The first `most` steps of a run.
    pub fn steps(&self, input: &Input, most: u32, limit: Limit) -> Finding {
        let budget: &mut Budget = &mut limit.budget(WORK);
        let (from, givens): (Vec<Term>, _) = match self.start(input, budget) {
            Ok(started) => started,
            Err(finding) => return finding,
        };
        let mut steps = Vec::new();
        let max_steps = u64::from(most).min(MOST_STEPS as u64);
        let options = RunOptions { max_steps, trace: Some(&mut |step| steps.push(step)) };
        let run = machine::run(&self.program, &from, &givens, options, budget);
        let count = counted(steps.len(), "step");
        let mut finding = match run.end {
            machine::End::OutOfSteps => Finding::undecided(format!("the first {count}")),
            end => self.end(&end, &count),
        };
        let path = machine::Path { from, length: steps.len() as u64, steps, to: run.state };
        finding.figures.insert(0, self.painter.stepper(&path));
        Finding { reason: finding.reason.or(Some(count)), ..finding }
    }
}

impl Finding {
    pub fn graph(&self) -> Option<&Graph> {
        self.figures
            .iter()
            .find_map(|figure| if let Figure::Graph(graph) = figure { Some(graph) } else { None })
    }

    /// With no verdict, as nothing was claimed.
    pub fn picture(self, title: String) -> Report {
        let text = Some(self.drawing).filter(|it| !it.is_empty());
        let section = Section { heading: self.reason, text, figures: self.figures, ..Section::default() };
        Report { title, verdict: None, sections: vec![section] }
    }
}
