//! Stands in for paper-style lowering until that is registered.

use std::sync::Arc;

use model::{Fault, Grammar, Language, Symbol};
use syntax::lan::ast;

use crate::{Item, Sink, UNSUPPORTED, Use};

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Scope {
    pub name: Option<Symbol>,
    pub grammar: Arc<Grammar>,
    pub incomplete: bool,
}

impl Scope {
    pub fn of_functions(_: &Language) -> Scope {
        Scope::default()
    }

    pub(crate) fn has_function(&self, _: Symbol) -> bool {
        false
    }
}

pub(crate) fn declare(classic: Option<Grammar>, _: &[(&Use, &Scope)], _: &mut [(ast::Item, Sink)]) -> Scope {
    Scope { grammar: Arc::new(classic.unwrap_or_default()), ..Scope::default() }
}

pub(crate) fn item(_: &Scope, _: &ast::Item, sink: &mut Sink) -> Item {
    sink.faults.push(Fault::new(UNSUPPORTED, sink.id.whole(), "this item is not supported yet"));
    Item::Broken
}

pub(crate) fn inherit(_: &Scope, _: &Use, language: &Language) -> Language {
    language.clone()
}

pub mod fun {
    pub struct Loaded {
        pub language: model::Language,
        pub items: Vec<(model::ItemId, syntax::TextRange, model::SourceMap)>,
        pub faults: Vec<model::Fault<syntax::TextRange>>,
    }

    pub fn load(_: model::FileId, _: &str) -> Loaded {
        Loaded { language: model::Language { incomplete: true, ..Default::default() }, items: vec![], faults: vec![] }
    }
}
