//! The claims of tests about all the runs of a program: `⊨`, `outputs` and `reaches`.

use model::{Behaviour, Claim, SourceMap};
use syntax::lan::ast::Span;

use super::program::{Reading, state_pattern};
use super::{OpenScope, input, pieces, temporal};

type Reader = fn(&OpenScope, Span, &mut SourceMap) -> Reading<Behaviour>;

const VERBS: [(&[&str], Reader); 3] = [
    (&["⊨", "|="], |scope, text, map| temporal::read(scope, text, map).map(Behaviour::Satisfies)),
    (&["outputs"], outputs),
    (&["reaches"], |scope, text, map| {
        state_pattern(scope, text, &scope.test_context(), map).map(Behaviour::Reaches)
    }),
];

/// A formula in the language's own notation, or else a program, a verb and what it claims.
pub(super) fn claim(scope: &OpenScope, written: Span, map: &mut SourceMap) -> Reading<Claim> {
    let cuts = VERBS.iter().flat_map(|(words, verb)| {
        pieces::cuts(written, words).into_iter().map(move |sides| Some((sides, verb)))
    });
    let cuts: Vec<_> = cuts.collect();
    let read = |cut: Option<((Span, Span), &Reader)>, map: &mut SourceMap| match cut {
        None => scope.parser.formula(written, &scope.test_context(), map).map(Claim::Holds),
        Some(((program, claimed), verb)) => {
            let program = input::program_or_state(scope, scope.programs, program, map)?;
            Ok(Claim::Behaves(program, verb(scope, claimed, map)?))
        }
    };
    let is_its_own = scope.grammar.judgments.iter().filter_map(|it| it.notation.as_ref()).any(|notation| {
        let is_verb = |token: &str| VERBS.iter().any(|(words, _)| words.contains(&token));
        notation.elements.iter().any(|it| matches!(it, model::Element::Token(token) if is_verb(token)))
    });
    let (first, last) = (is_its_own.then_some(None), [None]);
    pieces::first_reading(first.into_iter().chain(cuts).chain(last), read, map)
        .expect("there is a last reading")
}

fn outputs(scope: &OpenScope, written: Span, map: &mut SourceMap) -> Reading<Behaviour> {
    let mut outputs = Vec::new();
    for output in pieces::split(written, "or") {
        let items = if output.text == "()" { Vec::new() } else { pieces::split(output, ",") };
        let item = |text| scope.parser.term(None, text, &scope.test_context(), map).map(|read| read.0);
        outputs.push(items.into_iter().map(item).collect::<Reading<_>>()?);
    }
    Ok(Behaviour::Outputs(outputs))
}
