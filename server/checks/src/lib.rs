//! The built-in checks, and the facts that hovers show.
//!
//! Each entry point reads as little as it can, so that a caller may memoise it: [`check_grammar`]
//! the grammar, [`check_rule`] one rule besides, and [`check_language`] everything. They read the
//! model as it was written, in either style, and know nothing of text, files or salsa.
//!
//! A false alarm costs more than a miss: where a check cannot follow a rule, it says nothing.

mod absent_names;
mod facts;
mod gaps;
mod rules;
mod shapes;
mod shipped;
mod signature;
mod slips;
mod survey;

pub use absent_names::absent_names;
pub use facts::{
    ConstructorFacts, Excerpt, MetavariableFacts, Role, constructor_facts, metavariable_facts, term_at,
};
use model::{Budget, Fault, Language, Rule};
pub use rules::Flows;
pub use signature::Signature;
use survey::Survey;

/// Enough for [`check_language`] on a definition far larger than any real one.
pub const BUDGET: u64 = 200_000_000;

/// The slips that the grammar shows by itself.
pub fn check_grammar(signature: &Signature) -> Vec<Fault> {
    [slips::grammar::check(signature), slips::sorts::check_grammar(signature)].concat()
}

/// The slips that one rule shows by itself.
pub fn check_rule(signature: &Signature, rule: &Rule) -> Vec<Fault> {
    check_rule_with(signature, rule, || rules::check_rule(&signature.grammar, signature.sorts(), rule, &[]))
}

/// The same, for a caller that keeps what [`Flows::check`] finds in the rule.
pub fn check_rule_with(
    signature: &Signature,
    rule: &Rule,
    in_flow: impl FnOnce() -> Vec<Fault>,
) -> Vec<Fault> {
    let mut faults = slips::check_rule(signature, rule);
    // A step to itself explains why its premise's result is unused.
    if !signature.is_classic() && faults.iter().all(|fault| fault.code != slips::self_step::SELF_STEP) {
        faults.extend(match &slips::unbound_in_target(signature, rule)[..] {
            [] => in_flow(),
            reported => rules::check_rule(&signature.grammar, signature.sorts(), rule, reported),
        });
    }
    faults
}

/// The language tests, the gaps and the slips that take two rules to see.
///
/// Gaps are not looked for while an item is unreadable, since that item may fill them.
pub fn check_language(signature: &Signature, language: &Language, budget: &mut Budget) -> Vec<Fault> {
    let survey = Survey::new(signature, language);
    let mut faults = shipped::check(&survey, budget);
    faults.extend(slips::duplicates::check(signature, language));
    faults.extend(slips::order::check(signature, language));
    faults.extend(rules::check_language(signature.sorts(), language));
    faults.extend(absent_names::check_tests(language));
    if survey.is_complete() {
        faults.extend(gaps::check(&survey, budget));
        faults.extend(slips::premises::undefined(signature, language));
        if !signature.has_frames() && !survey.is_big_step() {
            faults.extend(
                language.rules.iter().filter_map(|rule| slips::self_step::check_value(signature, rule)),
            );
        }
    }
    faults
}

/// Every check, for a caller that has no database.
pub fn check_all(language: &Language, budget: &mut Budget) -> Vec<Fault> {
    let signature = match language.incomplete {
        true => Signature::partial(language.grammar.clone()),
        false => Signature::new(language.grammar.clone()),
    };
    let mut faults = check_grammar(&signature);
    faults.extend(language.rules.iter().flat_map(|rule| check_rule(&signature, rule)));
    faults.extend(check_language(&signature, language, budget));
    faults
}
