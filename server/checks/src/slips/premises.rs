//! Classic premises that can never hold, or that are about nothing in their rule.

use model::wording::{counted, did_you_mean};
use model::{Code, Fault, Language, Rule, Symbol, Term, closest, code, role};
use rustc_hash::{FxHashMap, FxHashSet};

use super::sorts::ARGUMENT_COUNT;
use crate::rules::SINGLE_USE;
use crate::shapes::{NO_STEP_JUDGMENT, VALUE_JUDGMENT, assertions};
use crate::signature::{RELATION, Signature};

const UNDEFINED_PREDICATE: Code = code!(Warning, "undefined-predicate");

/// The predicates on stores, with the arguments that each takes.
const STORE_PREDICATES: [(&str, &[&str]); 3] =
    [("lookup", &["H", "L", "V"]), ("update", &["H1", "L", "V", "H2"]), ("fresh", &["H", "V", "L"])];

/// The judgments that have a syntax of their own, and so cannot be misspelt.
const FIXED: [&str; 5] = [role::TYPE_OF, role::STEP, role::SUBTYPE, VALUE_JUDGMENT, NO_STEP_JUDGMENT];

/// Each suggestion takes a look at all the predicates.
const MOST_SUGGESTIONS: usize = 100;

/// The premises whose predicate has no rule, where that is a slip. One that is like no other may be left abstract.
pub(crate) fn undefined(signature: &Signature, language: &Language) -> Vec<Fault> {
    if !signature.is_classic() {
        return Vec::new();
    }
    let concluded = language.rules.iter().filter_map(|rule| rule.conclusion.as_judgment());
    let declared = signature.grammar.productions(RELATION).filter_map(|found| found.term.as_cons());
    let defined: FxHashSet<Symbol> = concluded.chain(declared).map(|(name, _)| name).collect();
    let premises = language
        .rules
        .iter()
        .flat_map(|rule| assertions(&rule.premises).into_iter().map(move |it| (rule, it)));
    let is_undefined = |name: Symbol| !defined.contains(&name) && !FIXED.contains(&name.as_str());
    let judgments =
        premises.filter_map(|(rule, premise)| Some((rule.id.at(premise.node), premise.as_judgment()?)));
    let mut suggestions = 0..MOST_SUGGESTIONS;
    let faults = judgments.filter(|(_, (name, _))| is_undefined(*name)).filter_map(|(at, (name, args))| {
        if let Some((_, due)) = STORE_PREDICATES.iter().find(|(known, _)| name == *known) {
            return (due.len() != args.len()).then(|| {
                let message = format!(
                    "`{name}` takes {}, but here it has {}",
                    counted(due.len(), "argument"),
                    args.len()
                );
                Fault::new(ARGUMENT_COUNT, at, message)
                    .help(format!("write it as `({name} {})`", due.join(" ")))
            });
        }
        let known = defined.iter().map(|name| name.as_str()).chain(STORE_PREDICATES.map(|(name, _)| name));
        let meant = suggestions.next().and_then(|_| closest(&name, known))?;
        let message = format!("no rule concludes `{name}`, so this premise never holds");
        Some(Fault::new(UNDEFINED_PREDICATE, at, message).help(did_you_mean(meant)))
    });
    faults.collect()
}

/// A premise of a typing rule that types a metavariable which occurs nowhere else.
pub(super) fn stray_subject(signature: &Signature, rule: &Rule) -> Option<Fault> {
    let whole = signature.typing(&rule.conclusion).filter(|_| signature.is_classic())?.subject;
    let mut uses = FxHashMap::<Symbol, usize>::default();
    for formula in rule.formulas() {
        formula.walk_terms(&mut |term| {
            term.as_var().into_iter().for_each(|var| *uses.entry(var.name).or_default() += 1)
        });
    }
    let is_single = |term: &Term| term.as_var().is_some_and(|var| uses[&var.name] == 1 && var.name != "x");
    let mut subjects = assertions(&rule.premises).into_iter().filter_map(|premise| signature.typing(premise));
    let stray = subjects.find(|typing| is_single(typing.subject))?.subject;

    let is_alike = |part: &&Term| signature.category(part) == signature.category(stray);
    let parts = whole.as_cons().map_or(&[][..], |(_, args)| args);
    let help = match parts.iter().filter(is_alike).find(|part| is_single(part)) {
        Some(meant) => did_you_mean(signature.show(meant)),
        None => "write the part that is to be typed".to_owned(),
    };
    let message = format!(
        "`{}` is used only once, so this premise types no part of `{}`",
        signature.show(stray),
        signature.show(whole)
    );
    Some(Fault::new(SINGLE_USE, rule.id.at(stray.node), message).help(help))
}
