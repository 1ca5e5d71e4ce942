//! `meaning name: …` says what a meta production or a side condition of an Ott definition stands for.

use std::sync::Arc;

use model::{Fault, Term, closest, wording::did_you_mean};
use notation::Parser;
use syntax::lan::ast;

use super::{OpenScope, first_member};
use crate::{Item, NOT_INHERITED, Sink};

pub(super) fn lower(scope: &OpenScope, name: ast::Span, body: ast::Span, sink: &mut Sink) -> Option<Item> {
    let Some(gap) = scope.gaps.iter().find(|gap| gap.name == name.text) else {
        let message = format!("`{}` is no meta production or side condition that takes a meaning", name.text);
        let help = match closest(name.text, scope.gaps.iter().map(|gap| gap.name.as_str())) {
            Some(meant) => did_you_mean(meant),
            None => "give the full name, with its prefix, of a production of a used `.ott` file".into(),
        };
        sink.report(Fault::new(NOT_INHERITED, name.range, message).help(help));
        return None;
    };
    // Here `n1 + n2 = n3` is arithmetic, and not the condition that is being explained.
    let mut grammar = model::Grammar::clone(&scope.grammar);
    grammar.judgments.retain(|judgment| scope.gaps.iter().all(|gap| gap.name != judgment.name));
    let (parser, context) = (Parser::new(&grammar.into(), &scope.signatures), scope.rule_context());
    let mut operands: Vec<Term> = gap.operands.clone();
    if gap.result.is_some() {
        let (mut term, _) = sink.read(|map| parser.term(gap.result, body, &context, map))?;
        first_member::identify(operands.iter_mut().chain([&mut term]).collect(), Vec::new());
        return Some(Item::Function(Arc::new(gap.function(sink.id, term))));
    }
    let mut formula = sink.read(|map| parser.formula(body, &context, map))?;
    first_member::identify(operands.iter_mut().collect(), vec![&mut formula]);
    Some(Item::Rule(Arc::new(gap.rule(sink.id, vec![formula], operands))))
}
