//! Rules, propositions and outputs as questions about a state.
//!
//! Most of those about a bag name a few elements and leave the rest alone. Such a question is *local*: its
//! answer depends only on the elements that it picked, and is cached by them.

use model::{Formula, FormulaKind, Item, Prim, Proposition, Relation, Symbol, Term, TermKind, role};

use crate::{
    Program,
    clause::{Action, Binders, Clause, Way, any, numbered_variables},
    declarative::{contexts, subtyping},
    heap::Head,
    run::{gives_values, step_formula},
    variables::Occurrences,
};

/// With more elements, there would be too many ways to pick them.
pub const MOST_PICKED: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Yield {
    /// A solution is the next state or, if it is local, the elements that replace the picked ones.
    States,
    /// A solution is a list of terms.
    Values,
    /// One solution is enough.
    Truth,
}

pub struct Probe {
    pub yields: Yield,
    /// Each of these fits some element of any state that has a solution.
    pub listed: Vec<Term>,
    /// Its inputs are the picked elements.
    pub local: Option<Clause>,
    /// Its inputs are the terms of the state.
    pub whole: Clause,
}

/// A pattern such as `S ⊎ {p, q}`.
pub struct Listing {
    pub listed: Vec<Term>,
    /// A variable or `_`, if anything.
    pub rest: Option<Term>,
}

pub fn sum(parts: impl IntoIterator<Item = Term>) -> Term {
    let add = |left, right| TermKind::Prim(Prim::Sum, vec![left, right]).into();
    parts.into_iter().reduce(add).unwrap_or_else(|| TermKind::Bag(Vec::new()).into())
}

impl Listing {
    pub fn of(pattern: &Term) -> Option<Listing> {
        let mut listing = Listing { listed: Vec::new(), rest: None };
        for part in pattern.operands(Prim::Sum) {
            match &part.kind {
                TermKind::Bag(items) if items.iter().all(|item| matches!(item, Item::One(_))) => {
                    listing.listed.extend(items.iter().map(|item| item.term().clone()));
                }
                TermKind::Var(_) | TermKind::Wildcard if listing.rest.is_none() => {
                    listing.rest = Some(part.clone())
                }
                _ => return None,
            }
        }
        Some(listing)
    }

    /// The outputs without the rest, if nothing else looks at it. A step must hand it on.
    fn local(
        &self,
        program: &Program,
        premises: &[Formula],
        outputs: &[Term],
        yields: Yield,
    ) -> Option<Vec<Term>> {
        let rest = self.rest.as_ref()?.as_var();
        let mut outputs = outputs.to_vec();
        if yields == Yield::States {
            let mut parts = outputs[0].operands(Prim::Sum);
            parts.remove(parts.iter().position(|part| rest.is_some() && part.as_var() == rest)?);
            outputs = vec![sum(parts.into_iter().cloned())];
        }
        let mut found = Occurrences::of_terms(self.listed.iter().chain(&outputs));
        premises.iter().for_each(|premise| found.formula(premise));
        rest.is_none_or(|rest| found.count(rest.name) == 0 && program.given(rest.name).is_none())
            .then_some(outputs)
    }
}

/// Whether a state of the judgment is one bag.
pub fn is_bag(program: &Program, judgment: Symbol) -> bool {
    let forms = |place: &crate::program::Place| &program.signature.sort(place.sort).forms[..];
    program.transition(judgment) == [(0, Some(1))]
        && matches!(program.places(judgment), [from, _] if matches!(forms(from), [form] if form.head == Head::BAG))
        && subtyping::judgment(program, judgment, Way::Strict).is_none()
}

/// Whether the equations of bags rewrite each element on its own, so that a part can be normalised alone.
fn equations_are_local(program: &Program) -> bool {
    program.equations.of_bags().all(|equation| {
        let (guard, body) = (equation.guard.as_slice(), std::slice::from_ref(&equation.body));
        let local =
            |it: Listing| it.listed.len() == 1 && it.local(program, guard, body, Yield::States).is_some();
        Listing::of(&equation.patterns[0]).is_some_and(local)
    })
}

/// From a state of the judgment to each next one.
pub fn successors(program: &Program, judgment: Symbol, way: Way) -> Clause {
    let transition = program.transition(judgment);
    let (before, mut after) =
        (numbered_variables("from", transition.len()), numbered_variables("to", transition.len()));
    let step = Action::Premise(step_formula(program, judgment, &before, &after));
    for (at, _) in transition.iter().enumerate().filter(|(_, pair)| pair.1.is_none()) {
        after[at] = before[at].clone();
    }
    let mut body = vec![step];
    if way == Way::Strict && gives_values(program, judgment) {
        let is_value =
            FormulaKind::Is(Box::new(before[program.subject(judgment)].clone()), role::VALUE.into());
        body.insert(0, Action::Premise(FormulaKind::Not(Box::new(is_value.into())).into()));
    }
    Clause { way, ..Clause::new(before, body, after) }
}

/// Makes the probes for the states of one judgment.
#[derive(Clone, Copy)]
pub struct Prober<'p> {
    pub program: &'p Program,
    pub judgment: Symbol,
    pub is_bag: bool,
}

impl<'p> Prober<'p> {
    pub fn new(program: &'p Program, judgment: Symbol) -> Prober<'p> {
        Prober { program, judgment, is_bag: is_bag(program, judgment) }
    }

    pub fn probe(self, state: &[Term], premises: &[Formula], outputs: &[Term], yields: Yield) -> Probe {
        let clause = |inputs: &[Term], outputs: Vec<Term>| Clause {
            way: if yields == Yield::States { Way::Strict } else { Way::Passing },
            binders: Binders::AvoidingInputs,
            ..Clause::new(inputs.to_vec(), premises.iter().cloned().map(Action::Premise).collect(), outputs)
        };
        let listing = self.is_bag.then(|| Listing::of(&state[0])).flatten();
        let local = listing.as_ref().filter(|it| it.listed.len() <= MOST_PICKED).and_then(|it| {
            it.local(self.program, premises, outputs, yields).map(|outputs| clause(&it.listed, outputs))
        });
        let listed = listing.into_iter().flat_map(|it| it.listed).map(outline).collect();
        Probe { yields, listed, local, whole: clause(state, outputs.to_vec()) }
    }

    /// One for each rule if the state is a bag, and else one for them all.
    pub fn steps(self) -> Vec<Probe> {
        if !self.is_bag {
            let whole = successors(self.program, self.judgment, Way::Strict);
            return vec![Probe { yields: Yield::States, listed: Vec::new(), local: None, whole }];
        }
        let are_local = equations_are_local(self.program);
        let probe = |rule: &model::Rule| {
            let (from, to) = rule.conclusion.as_judgment()?.1.split_at(1);
            let probe = self.probe(from, &rule.premises, to, Yield::States);
            Some(Probe { local: probe.local.filter(|_| are_local), ..probe })
        };
        contexts::rules(self.program, self.judgment).iter().filter_map(|(rule, _)| probe(rule)).collect()
    }

    /// Whether the proposition holds of these arguments, `@final` aside.
    pub fn holds(self, proposition: &Proposition, arguments: &[Term]) -> Probe {
        let given =
            proposition.parameters.iter().zip(arguments).filter(|(_, it)| it.kind != TermKind::Wildcard);
        let same = given.map(|(parameter, argument)| {
            Formula::relation(Relation::Equal, parameter.clone(), argument.clone())
        });
        let premises: Vec<Formula> = same.chain(proposition.guard.clone()).collect();
        self.probe(&proposition.state, &premises, &[], Yield::Truth)
    }

    /// The arguments that it holds of.
    pub fn instances(self, proposition: &Proposition) -> Probe {
        self.probe(&proposition.state, proposition.guard.as_slice(), &proposition.parameters, Yield::Values)
    }
}

/// The pattern without the parts that it computes from other elements.
fn outline(mut pattern: Term) -> Term {
    if !pattern.is_plain() {
        match &mut pattern.kind {
            TermKind::Cons(_, args) => *args = std::mem::take(args).into_iter().map(outline).collect(),
            _ => return any(),
        }
    }
    pattern
}
