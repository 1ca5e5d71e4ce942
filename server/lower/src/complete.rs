//! Makes a classic definition runnable, by writing out what its style leaves unsaid.
//!
//! The result has the shape of a paper-style definition: binders are explicit, environments and
//! stores are maps, judgments have modes, and the variable and context rules are rules like any other.

mod binders;
mod formulas;
mod grammar;
mod implicit;

use std::sync::Arc;

use model::{
    Category, Claim, Clause, Code, Fault, Formula, FormulaKind, Function, Grammar, ItemId, Language, Rule,
    Symbol, Term, TermKind, Test, Var, code, role,
};
use rustc_hash::FxHashSet;

use self::{binders::Shapes, formulas::Meanings};

pub const CANNOT_RUN: Code = code!(Warning, "cannot-run");

/// The language as the machine runs it. One that is not classic is unchanged.
///
/// A rule that cannot be given a meaning is left out, and the result is then marked incomplete.
pub fn complete(language: &Language) -> Language {
    if is_classic(language) { Completion::run(language).0 } else { language.clone() }
}

/// Why some rules of a classic language cannot run.
pub fn completion_faults(language: &Language) -> Vec<Fault> {
    if is_classic(language) { Completion::run(language).1 } else { Vec::new() }
}

/// A `.fun` file has no grammar and no rules, and a completed language has judgments.
fn is_classic(language: &Language) -> bool {
    let Grammar { lexicon, categories, judgments, .. } = &*language.grammar;
    !lexicon.declared && judgments.is_empty() && !(categories.is_empty() && language.rules.is_empty())
}

struct Completion<'a> {
    shapes: Shapes,
    meanings: Meanings<'a>,
    faults: Vec<Fault>,
}

impl Completion<'_> {
    fn run(written: &Language) -> (Language, Vec<Fault>) {
        let shapes = Shapes::new(&written.grammar);
        let mut grammar = grammar::complete(&written.grammar, &shapes);
        let meanings = Meanings::new(written, &grammar);
        let mut completion = Completion { shapes, meanings, faults: Vec::new() };

        let mut rules = Vec::from_iter(implicit::variable(written).map(Arc::new));
        rules.extend(written.rules.iter().filter_map(|rule| completion.rule(rule)));
        if !completion.meanings.is_labelled() {
            let frames = implicit::frames(written, &mut completion.faults);
            rules.extend(frames.iter().filter_map(|rule| completion.rule(rule)));
        }
        let functional: FxHashSet<ItemId> = written
            .modules
            .iter()
            .flat_map(|module| &module.definitions)
            .map(|definition| definition.id)
            .collect();
        let function = |function: &Arc<Function>| match functional.contains(&function.id) {
            true => function.clone(),
            false => completion.function(function),
        };
        let functions = written.functions.iter().map(function).collect();
        let incomplete = written.incomplete || !completion.faults.is_empty();
        let properties =
            written.properties.iter().filter_map(|property| completion.property(property)).collect();
        let tests = written.tests.iter().map(|test| completion.test(test)).collect();

        let Completion { meanings, mut faults, .. } = completion;
        if !written.incomplete {
            faults.extend(written.rules.iter().flat_map(|rule| meanings.undefined(rule)));
        }
        grammar.judgments = meanings.judgments();
        if grammar.category(role::VALUE).is_none()
            && let Some(rule) = rules.iter().find(|rule| asks_for_values(rule))
        {
            grammar.categories.push(Category::new(rule.id, role::VALUE.into(), Vec::new()));
        }
        let grammar = Arc::new(grammar);
        (Language { grammar, rules, functions, properties, tests, incomplete, ..written.clone() }, faults)
    }

    fn rule(&mut self, written: &Rule) -> Option<Arc<Rule>> {
        let rule = self.meanings.concludable(written).and_then(|()| binders::open(written, &self.shapes));
        let mut rule = rule.map_err(|fault| self.faults.push(fault)).ok()?;
        self.meanings.rule(&mut rule);
        Some(Arc::new(rule))
    }

    fn property(&mut self, written: &Rule) -> Option<Arc<Rule>> {
        let mut rule = binders::open(written, &self.shapes).map_err(|fault| self.faults.push(fault)).ok()?;
        self.meanings.property(&mut rule);
        Some(Arc::new(rule))
    }

    /// A clause is completed as the rule that concludes its patterns and body from its guard.
    fn function(&mut self, written: &Function) -> Arc<Function> {
        let mut clause = |clause: &Clause| {
            let terms = clause.patterns.iter().chain([&clause.body]).cloned().collect();
            let conclusion = FormulaKind::Judgment(Symbol::new(""), terms).into();
            let premises = clause.guard.iter().cloned().collect();
            let rule = Rule { id: written.id, name: None, premises, conclusion };
            let mut rule =
                binders::open(&rule, &self.shapes).map_err(|fault| self.faults.push(fault)).ok()?;
            self.meanings.clause(&mut rule);
            let mut patterns = rule.conclusion.as_judgment()?.1.to_vec();
            let guard = match rule.premises.len() {
                0 | 1 => rule.premises.pop(),
                _ => Some(FormulaKind::And(rule.premises).into()),
            };
            Some(Clause { node: clause.node, body: patterns.pop()?, patterns, guard })
        };
        let clauses = written.clauses.iter().filter_map(&mut clause).collect();
        Arc::new(Function { clauses, ..written.clone() })
    }

    fn test(&self, written: &Test) -> Arc<Test> {
        let mut test = written.clone();
        match &mut test.claim {
            Claim::Holds(formula) => self.meanings.question(formula),
            Claim::Only(formulas) => formulas.iter_mut().for_each(|formula| self.meanings.question(formula)),
            Claim::Stuck(state) | Claim::Behaves(model::Input::State(state), _) => self.meanings.state(state),
            Claim::Behaves(model::Input::Program(_), _) => {}
        }
        Arc::new(test)
    }
}

/// A question about the language `written`, as its [completion](complete) answers it.
pub fn complete_formula(written: &Language, mut formula: Formula) -> Formula {
    if is_classic(written) {
        let grammar = grammar::complete(&written.grammar, &Shapes::new(&written.grammar));
        Meanings::new(written, &grammar).question(&mut formula);
    }
    formula
}

/// With no `Value` line, such a rule must find that nothing is a value.
fn asks_for_values(rule: &Rule) -> bool {
    let values = Symbol::new(role::VALUE);
    rule.formulas().any(|formula| {
        formula.any(|part| matches!(part.kind, FormulaKind::Is(_, category) if category == values))
            || formula.any_term(|term| term.as_var().is_some_and(|var| var.category == Some(values)))
    })
}

fn var(name: &str, category: Option<Symbol>) -> Term {
    TermKind::Var(Var { name: name.into(), category }).into()
}

/// Calls `visit` on each formula that has no subformula.
fn for_each_atom(formula: &mut Formula, visit: &mut dyn FnMut(&mut Formula)) {
    match &mut formula.kind {
        FormulaKind::Not(inner) | FormulaKind::Exists(_, inner) | FormulaKind::For(inner, _) => {
            for_each_atom(inner, visit)
        }
        FormulaKind::And(parts) | FormulaKind::Or(parts) => {
            parts.iter_mut().for_each(|part| for_each_atom(part, visit))
        }
        _ => visit(formula),
    }
}
