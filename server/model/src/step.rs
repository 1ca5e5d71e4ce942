//! Which places of a judgment make up a state, and which of those is the program.

use crate::{Builtin, Grammar, Language, Mode, Symbol, Term, role};

/// A judgment, read as one that makes steps.
#[derive(Clone, Debug, Default)]
pub struct Transition {
    /// For each input: its place, and that of the output that replaces it.
    pub state: Vec<(usize, Option<usize>)>,
    /// Which term of a state is the program: the one that can be a value, or else the first that changes and is no
    /// store.
    pub subject: usize,
}

impl Transition {
    /// Each place has its mode and its category.
    pub fn new(grammar: &Grammar, places: &[(Mode, Option<Symbol>)]) -> Transition {
        let base = |category| grammar.category(&grammar.widest(category));
        let sort = |at: usize| places[at].1.and_then(base).map(|category| category.name);
        let with = |mode: Mode| (0..places.len()).filter(move |&at| places[at].0 == mode);
        let state: Vec<_> = if places.len().is_multiple_of(2) && with(Mode::Any).count() == places.len() {
            (0..places.len() / 2).map(|at| (at, Some(at + places.len() / 2))).collect()
        } else {
            let mut outputs: Vec<usize> = with(Mode::Out).collect();
            let pair = |input: usize| {
                let alike = outputs.iter().position(|&output| sort(output) == sort(input));
                (input, alike.map(|found| outputs.remove(found)))
            };
            with(Mode::In).map(pair).collect()
        };
        let values = base(role::VALUE.into()).map(|category| category.name);
        let is_store = |at: usize| {
            let category = places[at].1.and_then(base);
            category.is_some_and(|it| it.environment || matches!(it.builtin, Some(Builtin::Map(..))))
        };
        let subject = (state.iter().position(|&(input, _)| sort(input) == values))
            .or_else(|| state.iter().position(|&(input, output)| output.is_some() && !is_store(input)))
            .or_else(|| state.iter().position(|(_, output)| output.is_some()));
        Transition { state, subject: subject.unwrap_or(0) }
    }
}

impl Grammar {
    /// The category of the term that `step` runs.
    pub fn stepped_category(&self) -> Option<Symbol> {
        let places = self.judgment(role::STEP)?.places.iter();
        let places: Vec<_> = places.map(|place| (place.mode, place.var.category)).collect();
        let Transition { state, subject } = Transition::new(self, &places);
        places[state.get(subject)?.0].1
    }
}

impl Language {
    /// The program's place in a `step` that gives no next program, as `⟨c, μ⟩ ⇓ μ'` does. The rules take that
    /// input apart, and none that an output could replace.
    pub fn big_step_place(&self) -> Option<usize> {
        let places = &self.grammar.judgment(role::STEP)?.places;
        let sort = |at: usize| places[at].var.category.map(|category| self.grammar.widest(category));
        let with = |mode| (0..places.len()).filter(move |&at| places[at].mode == mode);
        let is_replaced = |at: usize| with(Mode::Out).any(|output| sort(output) == sort(at));
        let descends = |at: usize| {
            self.rules.iter().any(|rule| {
                let mut steps = rule
                    .formulas()
                    .map(|formula| formula.as_judgment().filter(|(name, _)| *name == role::STEP)?.1.get(at));
                let whole = steps.next().flatten().filter(|whole| whole.as_cons().is_some());
                let parts = whole.map(Term::metavariables).unwrap_or_default();
                steps.flatten().any(|part| part.metavariable().is_some_and(|var| parts.contains(&var)))
            })
        };
        let program = with(Mode::In).rfind(|&at| !is_replaced(at) && descends(at))?;
        (!with(Mode::In).any(|at| is_replaced(at) && descends(at))).then_some(program)
    }
}
