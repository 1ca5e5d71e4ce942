//! Why a language that types its terms and evaluates them gets no progress or no preservation unasked.

use model::{ItemId, Judgment, Language, Symbol, role};
use notation::Printer;

use crate::{
    roles,
    soundness::{Obstacle, Soundness},
};

/// A property of one of these names says that its author has seen to soundness.
const SOUNDNESS: [&str; 4] = ["progress", "preservation", "safety", "soundness"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lack {
    /// The judgment that it is about.
    pub at: ItemId,
    pub message: String,
    pub help: String,
}

pub fn lack(language: &Language, soundness: Option<&Soundness>) -> Option<Lack> {
    let is_stated = |name: &str| language.properties.iter().any(|it| it.name == Some(name.into()));
    let grammar = &language.grammar;
    let is_tested =
        soundness.is_some_and(|it| it.runs() && it.ends.has_values() && it.untyped_heap.is_none());
    if is_tested || !grammar.lexicon.declared || language.incomplete || SOUNDNESS.into_iter().any(is_stated) {
        return None;
    }
    let (typings, reductions) = (roles::typings(language), roles::reductions(language));
    let (typing, step, printer) = (*typings.first()?, *reductions.first()?, Printer::new(grammar));
    let show = |judgment: &Judgment| format!("`{}`", printer.judgment(judgment));
    let any = |judgments: &[&Judgment]| judgments.iter().map(|it| show(it)).collect::<Vec<_>>().join(" or ");
    let both = |at: &Judgment, why: String, help: String| {
        Some(Lack { at: at.id, message: format!("progress and preservation are not tested: {why}"), help })
    };
    let state = "state a `property preservation` or a `property safety`";
    if step.name != role::STEP {
        let help =
            format!("if {} takes one small step, name it `@step`; otherwise {state}", any(&reductions));
        return both(step, "no judgment is named `@step`".into(), help);
    }
    let Some(soundness) = soundness else {
        let help =
            format!("if {} gives programs their types, name it `@typeOf`; otherwise {state}", any(&typings));
        return both(typing, "no judgment `@typeOf` gives a term a type".into(), help);
    };
    let terms = soundness.terms;
    let root = |category: Symbol| grammar.category(&category).and_then(|it| it.roots.first().copied());
    match soundness.obstacle {
        Some(Obstacle::OtherTerms) => both(
            step,
            format!("{} types the category `{terms}`, which {} does not rewrite", show(typing), show(step)),
            format!(
                "give `@step` a place for `{0}` and an `@out` place for `{0}'`, with the rest of the state beside \
                 them; or {state} that says how a program starts",
                root(terms).unwrap_or(terms)
            ),
        ),
        Some(Obstacle::NoStart(place)) => both(
            step,
            format!("`{}` in {} has no empty value for a run to start from", place.name, show(step)),
            format!("{state} that gives the first state"),
        ),
        Some(Obstacle::Stack(place)) => both(
            step,
            format!("`{}` in {} holds the rest of the program, and nothing types it", place.name, show(step)),
            "state a `property safety`: each state that a well-typed program reaches is final or takes a step".into(),
        ),
        None if let Some(store) = soundness.untyped_heap => Some(Lack {
            at: step.id,
            message: format!("preservation is not tested: nothing types the store `{}`", store.name),
            help: "give `@typeOf` a map from locations to types, and a rule for locations; or type the store \
                   with a judgment, and state a `property preservation`"
                .into(),
        }),
        None => Some(Lack {
            at: step.id,
            message: format!(
                "progress is not tested: no category says which members of `{terms}` are values"
            ),
help: format!(
 "add a line `{} ::= …` with the terms at which a run may end, or give that name to the \
                 category that lists them", if grammar.category(role::VALUE).is_some() { "Result r" } else { "Value v" }),
        }),
    }
}
