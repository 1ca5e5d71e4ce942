//! A metavariable in a step's target that nothing binds.

use model::{Code, Fault, Formula, FormulaKind, Grammar, Mode, Rule, Symbol, Term, TermKind, Var, role};
use rustc_hash::FxHashSet;

use crate::shapes::{NO_STEP_JUDGMENT, required_value};
use crate::signature::{Signature, mentions};

const UNBOUND: Code = model::code!(Warning, "unbound-metavariable");

/// A family and a plain metavariable of one name are unrelated.
type Key = (Symbol, bool);

fn key(term: &Term) -> Option<Key> {
    Some((term.metavariable()?.name, matches!(term.kind, TermKind::Member { .. })))
}

pub(super) fn check(signature: &Signature, rule: &Rule) -> Vec<Fault> {
    let Some(Sides { given, targets }) = sides(signature, rule) else { return Vec::new() };
    let report = |term: &Term| {
        let name = signature.show(term);
        let help = match likely_meant(signature, term, &given, &targets) {
            Some(meant) => format!(
                "did you mean `{}`? If not, add a premise that computes `{name}`",
                signature.show(meant)
            ),
            None => format!("match `{name}` in the source, or add a premise that computes it"),
        };
        let message = format!("nothing binds `{name}`, so this rule lets it be any term at all");
        Fault::new(UNBOUND, rule.id.at(term.node), message).help(help)
    };
    unbound(signature, &given, &targets).into_iter().map(report).collect()
}

/// The metavariables that this check reports, so that no other check does.
pub(crate) fn unbound_in_target(signature: &Signature, rule: &Rule) -> Vec<Var> {
    let found = sides(signature, rule).map(|sides| unbound(signature, &sides.given, &sides.targets));
    found.into_iter().flatten().filter_map(Term::metavariable).collect()
}

struct Sides<'a> {
    /// The occurrences of metavariables that give them a value.
    given: Vec<&'a Term>,
    targets: Vec<&'a Term>,
}

fn sides<'a>(signature: &Signature, rule: &'a Rule) -> Option<Sides<'a>> {
    let (_, args) = rule.conclusion.as_judgment().filter(|(name, _)| *name == role::STEP)?;
    let targets: Vec<&Term> = match signature.step(&rule.conclusion) {
        Some(step) => step.changes.iter().map(|change| change.after).collect(),
        None => {
            let places = signature.grammar.judgment(role::STEP)?.places.iter().zip(args);
            places.filter(|(place, _)| place.mode == Mode::Out).map(|(_, arg)| arg).collect()
        }
    };
    let mut given = Vec::new();
    let broken = rule.formulas().any(|formula| {
        formula.any(|part| part.kind == FormulaKind::Missing)
            || formula.any_term(|term| term.kind == TermKind::Missing)
    });
    let mut give = |term: &'a Term| given.extend(term.metavariable().map(|_| term));
    for arg in args.iter().filter(|arg| !targets.iter().any(|target| std::ptr::eq(*target, *arg))) {
        arg.walk(&mut give);
    }
    for premise in rule.premises.iter().filter(|premise| can_bind(signature, premise)) {
        premise.walk_terms(&mut give);
    }
    (!broken).then_some(Sides { given, targets })
}

/// A negation or a test of membership in a category determines nothing.
fn can_bind(signature: &Signature, premise: &Formula) -> bool {
    match &premise.kind {
        FormulaKind::Not(_) | FormulaKind::Is(..) => false,
        FormulaKind::Judgment(name, _) if *name == NO_STEP_JUDGMENT => false,
        _ => required_value(signature, premise).is_none(),
    }
}

/// The first occurrence of each.
fn unbound<'a>(signature: &Signature, given: &[&Term], targets: &[&'a Term]) -> Vec<&'a Term> {
    let mut known: FxHashSet<Key> = given.iter().filter_map(|term| key(term)).collect();
    for target in targets {
        // A binder that only the target has is a fresh name.
        target.walk(&mut |term| {
            if let TermKind::Bind { binder, .. } = &term.kind {
                binder.walk(&mut |name| known.extend(key(name)));
            }
        });
    }
    let mut found = Vec::new();
    for target in targets {
        target.walk(&mut |term| {
            if needs_binding(signature, term) && key(term).is_some_and(|key| known.insert(key)) {
                found.push(term);
            }
        });
    }
    found
}

fn needs_binding(signature: &Signature, term: &Term) -> bool {
    let Some(var) = term.metavariable() else { return false };
    if signature.is_classic() {
        return var.name != Grammar::TERM_NAMES && var.name != Grammar::TYPE_NAMES;
    }
    let line = var.category.and_then(|category| signature.grammar.category(&category));
    line.is_some_and(|line| !line.given)
}

/// A bound metavariable of the same sort: one that the target leaves unused, and looks most alike.
fn likely_meant<'a>(
    signature: &Signature,
    unbound: &Term,
    given: &[&'a Term],
    targets: &[&Term],
) -> Option<&'a Term> {
    let (name, sort) = (unbound.metavariable()?.name, signature.category(unbound));
    let same_sort = |term: &Term| match (sort, signature.category(term)) {
        (Some(one), Some(other)) => signature.overlap(one, other),
        (one, other) => one == other,
    };
    let candidates = given.iter().filter(|term| needs_binding(signature, term) && same_sort(term));
    let ranked = candidates.filter_map(|term| {
        let var = term.metavariable()?;
        let used = targets.iter().any(|target| mentions(target, var));
        let suffix = |name: Symbol| name.as_str().trim_start_matches(char::is_alphabetic);
        Some(((used, suffix(name) != suffix(var.name), strsim::osa_distance(&name, &var.name)), *term))
    });
    ranked.min_by_key(|(rank, _)| *rank).map(|(_, term)| term)
}
