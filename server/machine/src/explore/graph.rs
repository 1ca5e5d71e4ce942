//! What a picture of a program's runs needs: its states with all their steps, and where a step happens.

use model::{Budget, Formula, FormulaKind, Symbol, Term, role};

use super::{Exploration, probe::Prober, reach::is_open, space::Space};
use crate::{Derivation, Doubt, Program, RuleRef, derive::prove, run::step_formula};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct StateGraph {
    /// Breadth first, from the start.
    pub states: Vec<Vec<Term>>,
    /// From a state to a state, by the rule that does the work.
    pub steps: Vec<(usize, usize, Option<RuleRef>)>,
    /// So many of the first states have all their steps.
    pub expanded: usize,
    pub doubt: Option<Doubt>,
}

pub fn state_graph(
    program: &Program,
    judgment: Symbol,
    from: Exploration,
    budget: &mut Budget,
) -> StateGraph {
    let mut graph = StateGraph::default();
    let mut fill = || {
        let prober = Prober::new(program, judgment);
        let mut space = Space::new(prober, (from.state, from.givens), Vec::new(), from.limits, budget)?;
        graph.states.push(space.read(0)?);
        while graph.expanded < graph.states.len() {
            let (source, mut targets) = (graph.expanded as u32, Vec::new());
            let expansion = space.expand(&[source], budget, |_, target| targets.push(target));
            for state in graph.states.len() as u32..space.len() {
                graph.states.push(space.read(state)?);
            }
            targets.sort();
            targets.dedup();
            for target in targets {
                let step = space.path(&[source, target], 1)?.steps.pop();
                graph.steps.push((graph.expanded, target as usize, step.and_then(|mut it| it.rules.pop())));
            }
            expansion?;
            graph.expanded += 1;
        }
        if program.language.incomplete { Err(Doubt::Incomplete) } else { Ok(()) }
    };
    let doubt = fill().err();
    StateGraph { doubt, ..graph }
}

/// The judgment and the first state of a formula about steps, unless that state has an unknown.
pub fn first_state(program: &Program, formula: &Formula) -> Option<(Symbol, Vec<Term>)> {
    let (judgment, args) = match &formula.kind {
        FormulaKind::Steps(judgment, args) => (*judgment, args),
        FormulaKind::Judgment(judgment, args) if *judgment == role::STEP => (*judgment, args),
        _ => return None,
    };
    let inputs = program.transition(judgment).into_iter().map(|(input, _)| args.get(input).cloned());
    let state: Vec<Term> = inputs.collect::<Option<_>>()?;
    (!is_open(program, &state)).then_some((judgment, state))
}

/// The term that the innermost rule of a step between two states rewrites.
pub fn redex(program: &Program, from: &[Term], to: &[Term], budget: &mut Budget) -> Option<Term> {
    let step = role::STEP.into();
    let transition = Some(program.transition(step)).filter(|it| it.len() == from.len())?;
    let (input, _) = *transition.get(program.subject(step))?;
    let proof = prove(program, &step_formula(program, step, from, to), &[], budget).ok()??;
    let of_a_step = |it: &&Derivation| {
        let takes_state = |(_, args): (Symbol, &[Term])| args.len() == program.places(step).len();
        it.rule.is_some() && it.conclusion.as_judgment().is_some_and(takes_state)
    };
    let spine = std::iter::successors(Some(&proof.derivation), |it| it.premises.iter().find(of_a_step));
    spine.last()?.conclusion.as_judgment()?.1.get(input).cloned()
}
