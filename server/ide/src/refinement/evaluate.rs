//! Evaluates the expressions of a `.fun` file on the machine.

use std::path::Path;

use lower::fun::{self, Loaded};
use machine::{Failure, Program, Reason, TestFailure, TestResult, WhyNot};
use model::{
    Budget, Claim, Definition, Fault, FormulaKind, ItemId, Module, Origin, Prim, Role, Symbol, Term,
    TermKind, Test, wording::shortened,
};
use refine::{codes, spell_fun};
use rustc_hash::FxHashSet;
use text_size::{TextRange, TextSize};

use crate::{Analysis, Diagnostic, Finding, Verdict};

/// How an evaluation ended.
#[derive(Debug, PartialEq, Eq)]
pub enum Evaluated {
    Value(String),
    /// It has no value, for this reason.
    Failed(String),
    /// The budget ended first.
    Unfinished,
}

/// The errors that keep expressions from running: those of syntax, scope and plain types, in the
/// items that they reach. An obligation that is not proved keeps nothing from running.
#[derive(Debug, Default)]
pub struct Refusal {
    pub in_file: Vec<Diagnostic>,
    pub in_expression: Vec<Fault<TextRange>>,
}

impl Analysis {
    /// Evaluates `expression` with the file's definitions in scope, or else the file's lone expressions.
    pub fn evaluate(
        &self,
        path: &Path,
        expression: Option<&str>,
        budget: &mut Budget,
    ) -> Result<Vec<Evaluated>, Refusal> {
        let (file, text) = (self.file(path), self.text(path));
        let id = file.id(self.db());
        let loaded =
            expression.map_or_else(|| fun::load(id, text), |expression| fun::load_with(id, text, expression));
        let given = loaded.items.last().filter(|_| expression.is_some()).map(|(item, ..)| *item);
        let definitions = loaded.language.modules.iter().flat_map(|module| &module.definitions);
        let is_chosen =
            |it: &&Definition| it.role == Role::Expression && given.is_none_or(|given| given == it.id);
        let chosen: Vec<&Definition> = definitions.map(|it| &**it).filter(is_chosen).collect();

        let (mut refusal, end) = (Refusal::default(), TextSize::of(text));
        for fault in errors(&loaded, &chosen) {
            match expression.is_some() && fault.at.start() >= end {
                true => refusal.in_expression.extend(fault.moved(|range| range.checked_sub(end))),
                false => refusal.in_file.extend(fault.moved(|range| Some(self.location((file, *range))))),
            }
        }
        if !refusal.in_file.is_empty() || !refusal.in_expression.is_empty() {
            return Err(refusal);
        }
        let program = Program::compile(&loaded.language);
        let evaluate =
            |definition: &&Definition| match machine::evaluate(&program, &fun::entry(definition), budget) {
                Ok(value) => Evaluated::Value(spell_fun(&value)),
                Err(Failure::Undefined(term)) => Evaluated::Failed(failure(&term)),
                Err(Failure::Undecided(_)) => Evaluated::Unfinished,
            };
        Ok(chosen.iter().map(evaluate).collect())
    }
}

fn errors(loaded: &Loaded, chosen: &[&Definition]) -> Vec<Fault<TextRange>> {
    let Some(first) = chosen.first() else { return loaded.faults.clone() };
    let calls = TermKind::Tuple(chosen.iter().map(|definition| fun::entry(definition)).collect());
    let claim = Claim::Holds(FormulaKind::Holds(Box::new(calls.into())).into());
    let reached = machine::reach(
        &loaded.language,
        &Test { id: first.id, name: Symbol::new(""), claim, given: Vec::new() },
    );
    let data = loaded.language.modules.iter().flat_map(|module| &module.data).map(|data| data.id);
    let reached: FxHashSet<ItemId> =
        reached.functions.iter().map(|function| function.id).chain(data).collect();

    let items = loaded.items.iter().filter(|(item, ..)| reached.contains(item));
    let place = |at: &Origin| {
        items
            .clone()
            .find(|(item, ..)| *item == at.item)
            .map(|(_, range, map)| map.range(at.node) + range.start())
    };
    let is_reached =
        |fault: &&Fault<TextRange>| items.clone().any(|(_, range, _)| range.contains_range(fault.at));
    let fatal = [codes::UNBOUND, codes::REDEFINED, codes::MISMATCH, codes::NOT_A_FUNCTION];
    let found = refine::analyse(&loaded.language, first.id.file, &|| false).faults;
    let found =
        found.iter().filter(|fault| fatal.contains(&fault.code)).filter_map(|fault| fault.moved(place));
    loaded.faults.iter().filter(is_reached).cloned().chain(found).collect()
}

/// What a test of a `.fun` file came to. It has no derivation to draw.
pub(crate) fn tested(result: &TestResult) -> Option<Finding> {
    let (verdict, reason) = match result {
        TestResult::Passed(_) => (Verdict::Passed, None),
        TestResult::Failed(TestFailure::NotDerived(why)) => (Verdict::Failed, Some(why_not(why))),
        _ => return None,
    };
    Some(Finding { verdict, reason, drawing: String::new(), figures: Vec::new(), blame: Vec::new() })
}

fn why_not(why: &WhyNot) -> String {
    let claim = match (&why.reason, &why.goal.kind) {
        (Reason::Undefined(term), _) => return failure(term),
        (_, FormulaKind::Relation(relation, left, right)) => {
            TermKind::Prim(Prim::Test(*relation), vec![Term::clone(left), Term::clone(right)]).into()
        }
        _ => return "it is false".into(),
    };
    format!("`{}` is false", shortened(&spell_fun(&claim)))
}

fn failure(term: &Term) -> String {
    match &term.kind {
        TermKind::Prim(Prim::Div | Prim::Mod, _) => format!("`{}` divides by zero", spell_fun(term)),
        TermKind::Call(name, arguments) if let Some(value) = arguments.last() => match Module::spelling(name)
        {
            "" => format!("a `match` has no arm for `{}`", spell_fun(value)),
            name => format!("a `match` in `{name}` has no arm for `{}`", spell_fun(value)),
        },
        _ => format!("`{}` has no value", spell_fun(term)),
    }
}
