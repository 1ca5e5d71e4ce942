//! Goals, and how each is stated: as queries for the solver, and in the user's own words.

use model::{NodeId, Prim, Role, Symbol};
use rustc_hash::FxHashSet;

use super::{Checked, Checker, Watch, termination::is_exact, unfold::aliases};
use crate::{
    Obligation, Purpose, Question,
    logic::{Logic, Op, Sort, Var},
    mould::Mould,
    obligation::Witness,
    program::Style,
    refined::{Refined, substitute},
    smt,
};

/// The most nodes that one query may have.
const LARGEST_QUERY: usize = 200_000;

/// The most values that a witness shows.
const LONGEST_WITNESS: usize = 12;

pub(crate) struct Goal {
    node: NodeId,
    pub facts: Vec<Logic>,
    pub claim: Logic,
    /// The value that the claim is about.
    subject: Option<Logic>,
    reason: Reason,
    /// Whether one more premise of the item would settle it.
    pub takes_premise: bool,
}

/// Who asks for a goal.
#[derive(Clone)]
pub(crate) enum Reason {
    Divisor,
    Argument(Option<Symbol>),
    Promise(Symbol),
    Annotation,
    Branch,
    /// Of a function that is passed as a value.
    Precondition,
    Postcondition,
    Sort(Symbol),
    /// As `Sort`, of a literal in a test or a program.
    Literal(Symbol),
    /// The cases that a `match` leaves out must be impossible.
    Cases(String),
    /// Any one of the alternatives would do too.
    Attainable {
        name: Symbol,
        alternatives: Vec<Logic>,
    },
    /// Some value must fit each argument of this data type, which may loop.
    Opened(Symbol),
    /// Some value must fit each field of this constructor.
    Field(Symbol),
    /// These side conditions should be able to hold. The goal is one to refute.
    Possible(Vec<NodeId>),
}

impl Reason {
    pub const ADD_AN_ARM: &str = "add an arm for each, or one for `_`";

    /// What is wrong if the goal is false.
    pub fn failure(&self, subject: Option<String>, claim: &str) -> String {
        match self {
            Reason::Divisor => match subject {
                Some(divisor) if divisor == "0" => "the divisor is 0".into(),
                Some(divisor) => format!("`{divisor}` may be 0"),
                None => "this divisor may be 0".into(),
            },
            Reason::Argument(Some(name)) => format!("`{name}` requires `{claim}`, which may not hold"),
            Reason::Argument(None) => format!("the function requires `{claim}`, which may not hold"),
            Reason::Promise(name) => format!("`{name}` promises `{claim}`, which may not hold"),
            Reason::Annotation | Reason::Branch => {
                format!("the type here requires `{claim}`, which may not hold")
            }
            Reason::Precondition => format!("this function requires `{claim}`, but may be called without it"),
            Reason::Postcondition => {
                format!("this function's result must satisfy `{claim}`, which may not hold")
            }
            Reason::Sort(name) => format!("`{name}` requires `{claim}`, which may not hold"),
            Reason::Literal(name) => {
                format!(
                    "`{}` is not of the sort `{name}`, which requires `{claim}`",
                    subject.unwrap_or_default()
                )
            }
            Reason::Cases(cases) => format!("this `match` has no arm for {cases}"),
            Reason::Attainable { name, .. } => {
                format!("`{name}` may not terminate, and no result may keep its promise")
            }
            Reason::Opened(name) => {
                format!("a function in a `{name}` may not terminate, and no result may fit this one's type")
            }
            Reason::Field(name) => format!("no value fits a field of `{name}`"),
            Reason::Possible(_) => "this rule never applies: its side conditions cannot all hold".into(),
        }
    }
}

impl Checker<'_> {
    /// Requires of `value` the predicates of `wanted`, but not those of its parts.
    pub(super) fn require(
        &mut self,
        node: NodeId,
        value: &Logic,
        wanted: &Refined,
        reason: &Reason,
    ) -> Checked<()> {
        if wanted.predicates.is_empty() {
            return Ok(());
        }
        let claim = Logic::all(wanted.predicates.iter().map(|predicate| predicate.of(value)));
        self.claim(node, claim, Some(value.clone()), reason.clone())
    }

    pub(super) fn claim(
        &mut self,
        node: NodeId,
        claim: Logic,
        subject: Option<Logic>,
        reason: Reason,
    ) -> Checked<()> {
        // A test is run, which says more of its values than their types do.
        if !self.reflecting && !matches!(self.role, Role::Test(_)) {
            self.budget.spend(self.facts.len() as u64)?;
            self.goals.push(Goal {
                node,
                facts: self.facts.clone(),
                claim,
                subject,
                reason,
                takes_premise: false,
            });
        }
        Ok(())
    }

    /// Turns the item's goals into obligations.
    pub(super) fn state_goals(&mut self) -> Checked<()> {
        if self.watch != Watch::Nothing {
            return Ok(());
        }
        for goal in &std::mem::take(&mut self.goals) {
            match self.obligation(goal) {
                Ok(obligation) => self.found.obligations.push(obligation),
                // The lint is the last goal, and nothing is owed by it.
                Err(_) if matches!(goal.reason, Reason::Possible(_)) => {}
                Err(stop) => return Err(stop),
            }
        }
        Ok(())
    }

    fn obligation(&mut self, goal: &Goal) -> Checked<Obligation> {
        let size = goal.facts.iter().fold(goal.claim.size, |size, fact| size.saturating_add(fact.size));
        self.budget.spend(if size > LARGEST_QUERY { u64::MAX } else { size as u64 })?;
        let mut facts = Vec::new();
        goal.facts.iter().for_each(|fact| fact.split(&mut facts));
        let mut seen = FxHashSet::default();
        facts.retain(|fact| seen.insert(fact.clone()));

        let relevant = relevant(&facts, &goal.claim);
        let (purpose, alternatives) = match &goal.reason {
            Reason::Cases(_) => (Purpose::Cases, &[][..]),
            Reason::Possible(nodes) => (Purpose::Possible(nodes.clone()), &[][..]),
            Reason::Attainable { alternatives, .. } => {
                (Purpose::Attainable { is_exact: is_exact(&goal.claim) }, &alternatives[..])
            }
            Reason::Literal(_) => (Purpose::Literal, &[][..]),
            Reason::Opened(_) => (Purpose::Attainable { is_exact: is_exact(&goal.claim) }, &[][..]),
            Reason::Promise(_) => (Purpose::Promise, &[][..]),
            _ => (Purpose::Predicate, &[][..]),
        };
        let shown = match (&purpose, &goal.subject) {
            (Purpose::Possible(_), _) => Vec::new(),
            (Purpose::Cases, Some(scrutinee)) => self.shown(&[], scrutinee),
            _ => self.shown(&relevant, &goal.claim),
        };
        facts.extend(self.typings(&facts, &goal.claim));
        let needs_witness = !matches!(purpose, Purpose::Possible(_) | Purpose::Attainable { .. });
        let computations = needs_witness.then(|| self.computations(&facts, &goal.claim)).flatten();
        let mut confirmation = computations.map(|(computed, definitions)| {
            smt::query(facts.iter().chain(&computed), &definitions, &goal.claim, &shown)
        });
        let is_unreliable = needs_witness && self.looks_into_opaque(&relevant, &goal.claim);
        let mut queries = Vec::new();
        for claim in std::iter::once(&goal.claim).chain(alternatives) {
            let unfoldings = self.unfoldings(&facts, claim)?;
            let shown = if queries.is_empty() && confirmation.is_none() { &shown[..] } else { &[] };
            queries.push(smt::query(facts.iter().chain(&unfoldings), &[], claim, shown));
        }
        let constructors = std::mem::take(&mut confirmation.as_mut().unwrap_or(&mut queries[0]).1);

        let mut printer = self.printer();
        let (claim, known) = (printer.term(&goal.claim), printer.facts(&relevant));
        let is_sayable = |term: &Logic| {
            term.variables()
                .into_iter()
                .map(|var| &self.variables[var])
                .all(|var| !var.temporary || !var.arguments.is_empty())
        };
        let subject = goal.subject.as_ref().filter(|subject| is_sayable(subject) || goal.takes_premise);
        let mut conjuncts = Vec::new();
        goal.claim.split(&mut conjuncts);
        let variables = goal.claim.variables();
        let is_mendable = goal.takes_premise
            && !variables.is_empty()
            && variables.iter().all(|var| !self.variables[*var].temporary);
        let premises = conjuncts.iter().filter(|conjunct| is_mendable && !facts.contains(conjunct));
        let premises = premises.map(|conjunct| printer.term(conjunct)).collect();
        Ok(Obligation {
            at: self.item.at(goal.node),
            failure: goal.reason.failure(subject.map(|subject| printer.term(subject)), &claim),
            shown: shown.iter().map(|term| (printer.term(term), self.mould(term))).collect(),
            constructors: constructors
                .into_iter()
                .map(|each| (each, Mould::declared(each, self.program)))
                .collect(),
            question: Question {
                proofs: queries.into_iter().map(|(query, _)| query).collect(),
                witness: match confirmation {
                    _ if is_unreliable => Witness::Unreliable,
                    Some((query, _)) => Witness::From(query),
                    None => Witness::Exact,
                },
            },
            is_paper: self.style == Style::Paper,
            premises,
            known,
            claim,
            purpose,
        })
    }

    /// Whether something is asked of a value that was built in a way that the logic cannot express.
    fn looks_into_opaque(&self, facts: &[Logic], claim: &Logic) -> bool {
        if self.style == Style::Fun {
            return false;
        }
        let (aliases, mut found) = (aliases(facts), false);
        let is_opaque = |value: &Logic| match substitute(value, &aliases).op {
            Op::Var(var) => self.opaque.contains(&var),
            Op::Builtin(prim) => prim != Prim::Lookup && value.sort == Sort::Value,
            _ => false,
        };
        for term in facts.iter().chain([claim]) {
            term.walk(&mut |part| {
                let asks = match part.op {
                    Op::Builtin(prim) => matches!(prim, Prim::Lookup | Prim::Size | Prim::Test(_)),
                    _ => matches!(part.op, Op::Call(_)),
                };
                found |= asks && part.parts.iter().any(is_opaque);
            });
        }
        found
    }

    fn mould(&self, term: &Logic) -> Mould {
        let shape = match term.op {
            Op::Var(var) => self.variables[var].shape.as_ref(),
            _ => None,
        };
        shape.map_or(Mould::Any, |shape| Mould::of(shape, self.program))
    }

    /// That the variables which may have to differ from something are of their types. Otherwise a
    /// value of another type would do.
    fn typings(&self, facts: &[Logic], claim: &Logic) -> Vec<Logic> {
        let mut compared: Vec<&Logic> = Vec::new();
        for term in facts.iter().filter(|fact| fact.op != Op::Equal).chain([claim]) {
            term.walk(&mut |part| {
                let is_wanted = part.op == Op::Unequal || (part.op == Op::Equal && std::ptr::eq(term, claim));
                if is_wanted && part.parts[0].sort == Sort::Value && compared.len() < LONGEST_WITNESS {
                    compared.extend(&part.parts);
                }
            });
        }
        let typings = compared.into_iter().map(|value| self.mould(value).holds(value, self.program, 2));
        typings.filter(|typing| !typing.is_true()).collect()
    }

    /// The terms whose values make a witness: variables, and what measures and fields give.
    fn shown(&self, facts: &[Logic], claim: &Logic) -> Vec<Logic> {
        let (mut shown, mut bound): (Vec<Logic>, Vec<Var>) = (Vec::new(), Vec::new());
        for term in std::iter::once(claim).chain(facts.iter().rev()) {
            term.walk(&mut |part| {
                let is_shown = match part.op {
                    Op::Exists => return bound.extend(part.parts[0].as_var()),
                    Op::Var(var) => !self.variables[var].temporary || claim.has(&|op| *op == part.op),
                    Op::Call(_) | Op::Field(_) | Op::Builtin(_) => part.sort != Sort::Value,
                    Op::Unbox => matches!(part.parts[0].op, Op::Call(_) | Op::Field(_) | Op::Builtin(_)),
                    _ => false,
                };
                let is_free = || !part.variables().iter().any(|var| bound.contains(var));
                if is_shown && shown.len() < LONGEST_WITNESS && !shown.contains(part) && is_free() {
                    shown.push(part.clone());
                }
            });
        }
        shown
    }
}

/// The facts that share a variable with the claim, directly or through other facts. A claim with
/// no variable is about the path to it, so all facts bear on it.
fn relevant(facts: &[Logic], claim: &Logic) -> Vec<Logic> {
    let mut reached: FxHashSet<Var> = claim.variables().into_iter().collect();
    let mut chosen = vec![reached.is_empty(); facts.len()];
    let variables: Vec<Vec<Var>> = facts.iter().map(Logic::variables).collect();
    // Facts mostly look back, so two passes from the end find all but the most distant.
    for index in (0..facts.len()).rev().cycle().take(2 * facts.len()) {
        if !chosen[index] && variables[index].iter().any(|var| reached.contains(var)) {
            chosen[index] = true;
            reached.extend(&variables[index]);
        }
    }
    facts.iter().zip(chosen).filter(|(_, chosen)| *chosen).map(|(fact, _)| fact.clone()).collect()
}
