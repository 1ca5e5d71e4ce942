//! The claims of `test` items.

use std::sync::Arc;

use model::{
    Budget, Claim, Formula, FormulaKind, Given, Language, Mode, Relation, Symbol, Term, TermKind, Test, role,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    Doubt, Program, Proof, TestFailure, TestResult, Verdict,
    clause::var,
    derive::{derive, prove},
    engine::Machine,
    explore::{
        Limits,
        claims::behaves,
        reach::{Explorer, Spot},
    },
    run::{Stepper, finished, step_formula},
};

pub fn test(program: &Program, test: &Test, budget: &mut Budget) -> TestResult {
    test_within(program, test, Limits::DEFAULT, &drop, budget)
}

/// The limits are those of a test that searches states, and `progress` is told their number.
pub fn test_within(
    program: &Program,
    test: &Test,
    limits: Limits,
    progress: &dyn Fn(u64),
    budget: &mut Budget,
) -> TestResult {
    let result = match &test.claim {
        Claim::Holds(formula) => all_hold(program, std::slice::from_ref(formula), &test.given, budget),
        Claim::Only(formulas) => only(program, formulas, &test.given, budget),
        Claim::Stuck(state) => stuck(program, state, &test.given, budget),
        Claim::Behaves(input, claimed) => {
            behaves(program, (input, claimed, &test.given), limits, progress, budget)
        }
    };
    result.unwrap_or_else(TestResult::Undecided)
}

fn all_hold(
    program: &Program,
    formulas: &[Formula],
    givens: &[Given],
    budget: &mut Budget,
) -> Result<TestResult, Doubt> {
    let mut proofs = Vec::new();
    for formula in formulas {
        match derive(program, formula, givens, budget) {
            Verdict::Proved(proof) => proofs.push(proof),
            Verdict::Refuted(why) => return Ok(TestResult::Failed(TestFailure::NotDerived(why))),
            Verdict::Undecided(doubt) => return Err(doubt),
        }
    }
    Ok(TestResult::Passed(proofs))
}

fn only(
    program: &Program,
    formulas: &[Formula],
    givens: &[Given],
    budget: &mut Budget,
) -> Result<TestResult, Doubt> {
    let malformed =
        || Doubt::Unrunnable("`only` needs judgments of one kind, with inputs that are known".into());
    let first = formulas.first().ok_or_else(malformed)?;
    if let Some(explorer) = Explorer::new(program, first, givens, budget) {
        return only_ends(explorer?, formulas, budget);
    }
    let (name, args) = first.as_judgment().ok_or_else(malformed)?;
    let passed = all_hold(program, formulas, givens, budget)?;
    if !matches!(passed, TestResult::Passed(_)) {
        return Ok(passed);
    }
    let outputs: Vec<usize> =
        (0..args.len()).filter(|&at| program.places(name)[at].mode == Mode::Out).collect();
    let output = |at: usize| var(&format!("output{at}"));
    let mut open = args.to_vec();
    outputs.iter().for_each(|&at| open[at] = output(at));
    let mut parts = vec![Formula::from(FormulaKind::Judgment(name, open))];
    for formula in formulas {
        let (_, listed) = formula.as_judgment().filter(|(other, _)| *other == name).ok_or_else(malformed)?;
        let same =
            outputs.iter().map(|&at| Formula::relation(Relation::Equal, output(at), listed[at].clone()));
        parts.push(FormulaKind::Not(Box::new(FormulaKind::And(same.collect()).into())).into());
    }
    Ok(match prove(program, &FormulaKind::And(parts).into(), givens, budget)? {
        Some(mut other) => {
            let derivation = other.derivation.premises.swap_remove(0);
            TestResult::Failed(TestFailure::AlsoHolds(Proof { derivation, ..other }))
        }
        None => passed,
    })
}

fn only_ends(mut explorer: Explorer, formulas: &[Formula], budget: &mut Budget) -> Result<TestResult, Doubt> {
    let goals: Vec<_> = formulas.iter().map(|formula| explorer.goal(formula)).collect();
    let mut proofs: Vec<Option<Proof>> = vec![None; goals.len()];
    let mut seen = 0;
    while explorer.expand(budget)?.is_some() {
        let Some(&end) = explorer.normal_forms.get(seen) else { continue };
        seen += 1;
        let mut listed = false;
        for (goal, proof) in goals.iter().zip(&mut proofs) {
            if explorer.fits(Spot::Visited(end), goal, budget)? {
                listed = true;
                if proof.is_none() {
                    *proof = Some(explorer.proof(Spot::Visited(end), Some(goal), budget)?);
                }
            }
        }
        if !listed {
            return Ok(TestResult::Failed(TestFailure::AlsoHolds(explorer.proof(
                Spot::Visited(end),
                None,
                budget,
            )?)));
        }
    }
    Ok(match proofs.iter().position(Option::is_none) {
        Some(missing) => {
            TestResult::Failed(TestFailure::NotDerived(explorer.unreached(&formulas[missing], budget)?))
        }
        None => TestResult::Passed(proofs.into_iter().flatten().collect()),
    })
}

fn stuck(
    program: &Program,
    state: &[Term],
    givens: &[Given],
    budget: &mut Budget,
) -> Result<TestResult, Doubt> {
    let mut machine = Machine::with_givens(program, givens, budget)?;
    let step = Stepper::new(&mut machine, role::STEP.into(), state.len())?.judgment;
    let term = machine.load(state, budget)?[program.subject(step)];
    if let Some(category) = finished(&mut machine, term, budget)? {
        return Ok(TestResult::Failed(TestFailure::Finished(category.into())));
    }
    Ok(match prove(program, &step_formula(program, step, state, &[]), givens, budget)? {
        Some(proof) => TestResult::Failed(TestFailure::AlsoHolds(proof)),
        None => TestResult::Passed(Vec::new()),
    })
}

#[derive(Default)]
struct Reached {
    seen: FxHashSet<(Symbol, bool)>,
    /// Each name that is new, and whether it is a function's.
    todo: Vec<(Symbol, bool)>,
}

impl Reached {
    fn judgment(&mut self, name: Symbol) {
        self.todo.extend(self.seen.insert((name, false)).then_some((name, false)));
    }

    fn term(&mut self, term: &Term) {
        term.walk(&mut |part| {
            if let TermKind::Call(name, _) | TermKind::Closure(name, _) = part.kind {
                self.todo.extend(self.seen.insert((name, true)).then_some((name, true)));
            }
        });
    }

    fn function(&mut self, function: &model::Function) {
        for clause in &function.clauses {
            clause.patterns.iter().chain([&clause.body]).for_each(|term| self.term(term));
            clause.guard.iter().for_each(|guard| self.formula(guard));
        }
    }

    fn formula(&mut self, formula: &Formula) {
        formula.walk(&mut |part| {
            if let FormulaKind::Judgment(name, _) | FormulaKind::Steps(name, _) = part.kind {
                self.judgment(name);
            }
        });
        formula.for_each_term(&mut |term| self.term(term));
    }
}

/// The part of the language that the test's result can depend on.
pub fn reach(language: &Language, test: &Test) -> Language {
    Reach::new(language).from(&Reach::roots(test))
}

/// The names in a test, each with whether it is a function's. `None` if it can reach anything.
type Roots = Option<Vec<(Symbol, bool)>>;

/// An index of a language, with which each of many tests costs only what it reaches.
pub struct Reach<'l> {
    language: &'l Language,
    /// The positions of each judgment's rules, and of the functions of each name.
    positions: FxHashMap<(Symbol, bool), Vec<usize>>,
}

impl<'l> Reach<'l> {
    pub fn new(language: &'l Language) -> Reach<'l> {
        let mut positions = FxHashMap::<_, Vec<usize>>::default();
        for (position, rule) in language.rules.iter().enumerate() {
            let Some((name, _)) = rule.conclusion.as_judgment() else { continue };
            positions.entry((name, false)).or_default().push(position);
        }
        for (position, function) in language.functions.iter().enumerate() {
            positions.entry((function.name, true)).or_default().push(position);
        }
        Reach { language, positions }
    }

    /// Tests with the same roots reach the same part.
    pub fn roots(test: &Test) -> Roots {
        let mut reached = Reached::default();
        match &test.claim {
            Claim::Holds(formula) => reached.formula(formula),
            Claim::Only(formulas) => formulas.iter().for_each(|formula| reached.formula(formula)),
            Claim::Behaves(..) => return None,
            Claim::Stuck(state) => {
                reached.judgment(role::STEP.into());
                state.iter().for_each(|term| reached.term(term));
            }
        }
        test.given.iter().for_each(|given| reached.term(&given.value));
        Some(reached.todo)
    }

    pub fn from(&self, roots: &Roots) -> Language {
        let language = self.language;
        let Some(roots) = roots else {
            return Language { tests: Vec::new(), properties: Vec::new(), ..language.clone() };
        };
        let mut reached = Reached { seen: roots.iter().copied().collect(), todo: roots.clone() };
        language.equations.iter().for_each(|equation| reached.function(equation));
        let (mut rules, mut functions) = (Vec::new(), Vec::new());
        while let Some(key @ (_, is_function)) = reached.todo.pop() {
            for &position in self.positions.get(&key).into_iter().flatten() {
                if is_function {
                    reached.function(&language.functions[position]);
                    functions.push(position);
                } else {
                    language.rules[position].formulas().for_each(|part| reached.formula(part));
                    rules.push(position);
                }
            }
        }
        Language {
            grammar: language.grammar.clone(),
            rules: in_order(rules, &language.rules),
            functions: in_order(functions, &language.functions),
            equations: language.equations.clone(),
            incomplete: language.incomplete,
            ..Language::default()
        }
    }
}

fn in_order<T>(mut positions: Vec<usize>, all: &[Arc<T>]) -> Vec<Arc<T>> {
    positions.sort_unstable();
    positions.into_iter().map(|position| all[position].clone()).collect()
}
