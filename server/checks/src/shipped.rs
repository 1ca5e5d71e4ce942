//! The checks that are written in Lang-SQL, in `server/shipped/checks`.
//!
//! A query decides what is wrong. This module runs it where it applies, and words each row.

use std::sync::{Arc, LazyLock};

use model::{
    Budget, Code, Fault, FileId, FormulaKind, Grammar, Language, Origin, Production, Symbol, TermKind, role,
};
use query::{Cell, Row, Script, Table, Tables};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::facts::term_at;
use crate::survey::{Survey, is_subtyping};

const UNDER_BINDER: Code = model::code!(Warning, "evaluation-under-binder");
const DEPENDENT_TYPE: Code = model::code!(Warning, "dependent-type");
const ERROR_TYPE: Code = model::code!(Warning, "error-type");
const REFERENCE_VARIANCE: Code = model::code!(Warning, "reference-variance");
pub(crate) const NO_TYPING_RULE: Code = model::code!(Warning, "no-typing-rule");
const STUCK_EXPRESSION: Code = model::code!(Warning, "stuck-expression");

const QUERIES: &str = concat!(
    include_str!("../../shipped/checks/binders.lsql"),
    include_str!("../../shipped/checks/errors.lsql"),
    include_str!("../../shipped/checks/references.lsql"),
    include_str!("../../shipped/checks/gaps.lsql"),
);

static SCRIPT: LazyLock<Arc<Script>> = LazyLock::new(|| query::read(FileId::default(), QUERIES).script);

struct Check {
    /// The `DEFINE` whose rows are the findings.
    table: &'static str,
    /// It also spares the tables where the survey already shows that no row could be reported.
    applies: fn(&Survey) -> bool,
    /// `None` for a row that has an excuse which the tables do not show.
    report: fn(&Finding) -> Option<Fault>,
}

const CHECKS: [Check; 8] = [
    Check {
        table: "EvaluationUnderBinder",
        applies: |survey| binds_in(survey, |name| survey.signature.is_context(name)),
        report: context_under_binder,
    },
    Check {
        table: "StepUnderBinder",
        applies: |survey| survey.steps_programs() && may_step_in_binder(survey),
        report: step_under_binder,
    },
    Check {
        table: "DependentType",
        applies: |survey| binds_in(survey, |name| name == role::TYPE),
        report: dependent_type,
    },
    Check { table: "FixedErrorType", applies: has_errors, report: fixed_error_type },
    Check { table: "TiedErrorType", applies: has_errors, report: tied_error_type },
    Check {
        table: "ReferenceVariance",
        applies: |survey| survey.language.rules.iter().any(|rule| is_subtyping(&rule.conclusion)),
        report: reference_variance,
    },
    Check {
        table: "NoTypingRule",
        applies: |survey| {
            survey.is_complete()
                && survey.types_programs()
                && !survey.types_anything
                && programs(survey).any(|name| survey.typings(name).is_empty())
        },
        report: no_typing_rule,
    },
    Check {
        table: "StuckExpression",
        applies: |survey| {
            survey.is_complete()
                && survey.steps_programs()
                && !survey.steps_anything
                && programs(survey).any(|name| may_be_stuck(survey, name))
        },
        report: stuck_expression,
    },
];

fn has_errors(survey: &Survey) -> bool {
    survey.language.grammar.category(role::ERROR).is_some()
}

fn binds(production: &Production) -> bool {
    production.term.any(|part| matches!(part.kind, TermKind::Bind { .. }))
}

fn binds_in(survey: &Survey, is_wanted: impl Fn(Symbol) -> bool) -> bool {
    let lines = survey.language.grammar.categories.iter().filter(|line| is_wanted(line.name));
    lines.flat_map(|line| &line.productions).any(binds)
}

/// Whether a rule with a step among its premises concludes something of a form that binds.
fn may_step_in_binder(survey: &Survey) -> bool {
    survey.language.rules.iter().any(|rule| {
        let (mut steps, mut has_binder) = (false, false);
        for premise in &rule.premises {
            premise.walk(&mut |part| steps |= part.as_judgment().is_some_and(|(name, _)| name == role::STEP));
        }
        if steps {
            rule.conclusion.walk_terms(&mut |term| {
                let mut forms =
                    term.as_cons().into_iter().flat_map(|(name, _)| survey.signature.productions(name));
                has_binder |= forms.any(|found| binds(found.production));
            });
        }
        has_binder
    })
}

/// The constructors of what the queries call `Expression`.
fn programs<'a>(survey: &'a Survey) -> impl Iterator<Item = Symbol> + 'a {
    let lines = survey.language.grammar.categories.iter();
    let lines =
        lines.filter(|line| line.name == role::EXPRESSION || Some(line.name) == survey.signature.programs);
    lines.flat_map(|line| &line.productions).filter_map(|production| Some(production.term.as_cons()?.0))
}

pub(crate) fn check(survey: &Survey, budget: &mut Budget) -> Vec<Fault> {
    let renamed = with_role_names(survey);
    let mut tables = Tables::new(renamed.as_ref().unwrap_or(survey.language));
    let mut run = tables.run(&SCRIPT);
    let mut faults = Vec::<Fault>::new();
    for check in CHECKS.iter().filter(|check| (check.applies)(survey)) {
        let Ok(table) = run.table(check.table, budget) else { continue };
        let findings = table.rows.iter().map(|row| Finding { survey, table: &table, row });
        faults.extend(findings.filter_map(|finding| (check.report)(&finding)));
    }
    // Several rows may have one cause, as when two constructors write through one type.
    let mut seen = FxHashSet::default();
    faults.retain(|fault| seen.insert((fault.code, fault.at)));
    faults
}

/// The language with the names that the queries use, if it has others: `Term` for `Expression`,
/// or `Frame` for contexts that a rule steps inside.
fn with_role_names(survey: &Survey) -> Option<Language> {
    let own = &survey.language.grammar;
    let contexts = own.contexts().map_or(role::CONTEXTS[0].into(), |line| line.name);
    let programs = survey.signature.programs.filter(|_| own.category(role::EXPRESSION).is_none());
    let mut names: FxHashMap<Symbol, Symbol> = survey.entered.iter().map(|name| (*name, contexts)).collect();
    names.extend(programs.map(|name| (name, role::EXPRESSION.into())));
    if names.iter().all(|(old, new)| old == new) {
        return None;
    }
    let mut grammar = Grammar::clone(own);
    let rename = |name: &mut Symbol| *name = *names.get(name).unwrap_or(name);
    for line in &mut grammar.categories {
        rename(&mut line.name);
        line.subset_of.iter_mut().for_each(rename);
    }
    let places = grammar.judgments.iter_mut().flat_map(|judgment| &mut judgment.places);
    places.filter_map(|place| place.var.category.as_mut()).for_each(rename);
    Some(Language { grammar: Arc::new(grammar), ..survey.language.clone() })
}

struct Finding<'a, 'l> {
    survey: &'a Survey<'l>,
    table: &'a Table,
    row: &'a Row,
}

impl Finding<'_, '_> {
    fn cell(&self, column: &str) -> &Cell {
        &self.row.cells[self.table.column(column).expect("the shipped query has this column")]
    }

    fn shown(&self, column: &str) -> String {
        model::wording::shortened(self.cell(column).shown())
    }

    fn name(&self, column: &str) -> Symbol {
        Symbol::new(&self.cell(column).text)
    }

    fn at(&self, column: &str) -> Option<Origin> {
        self.cell(column).origin.or(self.row.source)
    }
}

const OPEN_TERMS: &str = "evaluates under a binder, where it can get stuck on the variable";

fn context_under_binder(finding: &Finding) -> Option<Fault> {
    let message = format!("the context `{}` {OPEN_TERMS}", finding.shown("frame"));
    let help = "remove this context, so that the body is evaluated only after substitution";
    Some(Fault::new(UNDER_BINDER, finding.at("frame")?, message).help(help))
}

fn step_under_binder(finding: &Finding) -> Option<Fault> {
    let message = format!("this rule for `{}` {OPEN_TERMS}", finding.shown("source"));
    let help = "remove this rule, so that the body is evaluated only after substitution";
    Some(Fault::new(UNDER_BINDER, finding.at("source")?, message).help(help))
}

fn dependent_type(finding: &Finding) -> Option<Fault> {
    let message = format!("the type `{}` binds a variable of expressions", finding.shown("type"));
    let help = "bind a type variable instead; if types are meant to depend on terms, write `// allow(dependent-type)`";
    Some(Fault::new(DEPENDENT_TYPE, finding.at("type")?, message).help(help))
}

fn fixed_error_type(finding: &Finding) -> Option<Fault> {
    let survey = finding.survey;
    // A type with no values may be the least type, by the very rule that could not be read.
    let (head, _) = term_at(survey.language, finding.at("type")?)?.as_cons()?;
    if !survey.is_complete() && survey.canonical_forms(head).is_empty() {
        return None;
    }
    let any = survey.signature.root(role::TYPE).map_or("T", |root| root.name.as_str());
    let help = format!("give it a type metavariable, such as `{any}`, that no premise mentions");
    error_type(finding, &format!("has only the type `{}`", finding.shown("type")), help)
}

fn tied_error_type(finding: &Finding) -> Option<Fault> {
    let help = format!(
        "give it a type metavariable other than `{}`, that no premise mentions",
        finding.shown("type")
    );
    error_type(finding, "takes its type from a premise", help)
}

fn error_type(finding: &Finding, fault: &str, help: String) -> Option<Fault> {
    let error = finding.shown("error");
    let message = format!("the error `{error}` {fault}, but it can replace an expression of any type");
    Some(Fault::new(ERROR_TYPE, finding.at("type")?, message).help(help))
}

fn reference_variance(finding: &Finding) -> Option<Fault> {
    let survey = finding.survey;
    let signature = survey.signature;
    let at = finding.at("sub")?;
    let rule = survey.language.rules.iter().find(|rule| rule.id == at.item)?;
    let mut premise = rule.conclusion.clone();
    if let FormulaKind::Judgment(_, args) = &mut premise.kind
        && let [.., sub, sup] = args.as_mut_slice()
    {
        *sub = term_at(survey.language, at)?.clone();
        *sup = term_at(survey.language, finding.at("super")?)?.clone();
    }
    let (reference, user) = (signature.title(finding.name("type")), signature.title(finding.name("opname")));
    let variance = if finding.name("access") == "writes" { "covariant" } else { "contravariant" };
    let access = finding.name("access");
    let message =
        format!("this rule lets `{reference}` be {variance}, but `{user}` {access} the store through it");
    let help = format!(
        "add the premise `{}`, or require the same type on both sides",
        signature.show_formula(&premise)
    );
    let fault = Fault::new(REFERENCE_VARIANCE, rule.id.at(rule.conclusion.node), message).help(help);
    Some(fault.related(finding.at("opname")?, format!("`{user}` {access} the store here")))
}

fn no_typing_rule(finding: &Finding) -> Option<Fault> {
    let survey = finding.survey;
    // Tables do not show which constructors a metavariable of a subset stands for.
    let name = Some(finding.name("opname")).filter(|name| survey.typings(*name).is_empty())?;
    // An error that only a step can make is a final state, which needs no type.
    if survey.signature.is_runtime(name) && survey.signature.error_productions(name).next().is_some() {
        return None;
    }
    let title = survey.signature.title(name);
    let message = format!("`{title}` has no typing rule, so no program that contains it has a type");
    let help = "add a typing rule for it, or remove it from the grammar";
    Some(Fault::new(NO_TYPING_RULE, finding.at("opname")?, message).help(help))
}

fn may_be_stuck(survey: &Survey, name: Symbol) -> bool {
    let signature = survey.signature;
    // Tables show neither the categories that `Value` includes nor the inside of a machine's state.
    let is_result =
        signature.value_productions(name).chain(signature.error_productions(name)).next().is_some();
    let is_consumed = survey.driven.contains(&name) || survey.captured.contains(&name);
    // A form that only steps make may be made only where the rule of the form around it takes it apart.
    let is_part = signature.is_runtime(name) && survey.is_in_redex(name);
    !is_result && !is_consumed && !is_part && survey.reductions(name).is_empty()
}

fn stuck_expression(finding: &Finding) -> Option<Fault> {
    let survey = finding.survey;
    let (signature, name) = (survey.signature, finding.name("opname"));
    if !may_be_stuck(survey, name) {
        return None;
    }
    let message =
        format!("`{}` is never a value and never steps, so it is always stuck", signature.title(name));
    let help = "add a rule that steps it, or list it in `Value`";
    Some(Fault::new(STUCK_EXPRESSION, finding.at("opname")?, message).help(help))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_shipped_queries_have_no_faults() {
        assert_eq!(query::read(model::FileId::default(), super::QUERIES).faults, []);
    }
}
