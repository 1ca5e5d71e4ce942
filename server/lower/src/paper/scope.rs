//! What a file declares: its grammar, its functions' signatures and its `def`s.

use std::sync::Arc;

use model::{Cancelled, Fault, Grammar, ItemId, Language, NEVER, SourceMap, Symbol, Term, TermKind, closest};
use notation::{Context, Declaration, Definition, Mode, Parser, Signature};
use rustc_hash::{FxHashMap, FxHashSet};
use syntax::TextRange;
use syntax::lan::ast;

use super::free_names::Vocabulary;
use super::restated::Restated;
use super::{UNKNOWN_CATEGORY, free_names, function, program, qualify, rewriting, threading};
use crate::{DUPLICATE_NAME, Sink, Use, meaning::Gap};

/// All that the reading of one item depends on. It holds no offsets.
#[derive(Debug, PartialEq, Eq)]
pub struct Scope {
    pub name: Option<Symbol>,
    pub grammar: Arc<Grammar>,
    /// A declaration or an import could not be read.
    pub incomplete: bool,
    pub(super) signatures: Vec<Signature>,
    pub definitions: Vec<Definition>,
    pub(super) propositions: Vec<rewriting::Heading>,
    /// The category that `start` reads programs in.
    pub(super) programs: Option<Symbol>,
    /// What the Ott definitions that it uses leave without a meaning.
    pub gaps: Vec<Gap>,
    pub(super) vocabulary: Vocabulary,
    /// The words that only a broken declaration has.
    pub(super) lost: FxHashSet<Symbol>,
    pub(super) parser: Parser,
}

impl Scope {
    /// The scope of a file that has only functions.
    pub fn of_functions(language: &Language) -> Scope {
        let public =
            language.functions.iter().filter(|function| !function.name.contains(model::Module::MARK));
        let signatures = public.map(|function| Signature::of(function)).collect();
        Scope { incomplete: language.incomplete, ..Scope::new(language.name, Grammar::default(), signatures) }
    }

    /// The scope in which a `.lan` file or the command line speaks of an Ott definition.
    pub fn of_ott(definition: &crate::ott::Definition) -> Scope {
        let scope = Scope::new(None, Grammar::clone(&definition.grammar), definition.signatures.clone());
        Scope { incomplete: definition.incomplete, gaps: crate::meaning::gaps(definition), ..scope }
    }

    fn new(name: Option<Symbol>, grammar: Grammar, signatures: Vec<Signature>) -> Scope {
        let grammar = Arc::new(grammar);
        Scope {
            name,
            parser: Parser::new(&grammar, &signatures),
            vocabulary: Vocabulary::new(&grammar),
            grammar,
            incomplete: false,
            signatures,
            definitions: Vec::new(),
            propositions: Vec::new(),
            programs: None,
            gaps: Vec::new(),
            lost: FxHashSet::default(),
        }
    }

    /// What may follow this start of a formula or a term, in an item of the kind.
    pub fn expected(&self, kind: crate::ItemKind, text: &str) -> Option<notation::Expected> {
        let is_test = matches!(kind, crate::ItemKind::Test | crate::ItemKind::Def);
        let open = self.open(NEVER);
        self.parser.expected(text, &if is_test { open.test_context() } else { open.rule_context() })
    }

    /// They tell the rules that another scope would lower alike. A classic file has none.
    pub fn stamps(&self) -> Option<notation::Stamps> {
        self.parser.stamps(&self.definitions)
    }

    pub(crate) fn open<'a>(&'a self, cancelled: Cancelled<'a>) -> OpenScope<'a> {
        OpenScope { scope: self, cancelled }
    }

    pub(crate) fn arities(&self) -> impl Iterator<Item = (Symbol, usize)> {
        self.signatures.iter().map(|signature| (signature.name, signature.parameters.len()))
    }
}

/// A scope in which something is being read, for a caller who may give up.
pub(crate) struct OpenScope<'a> {
    scope: &'a Scope,
    cancelled: Cancelled<'a>,
}

impl std::ops::Deref for OpenScope<'_> {
    type Target = Scope;

    fn deref(&self) -> &Scope {
        self.scope
    }
}

impl OpenScope<'_> {
    /// For rules, functions and whatever else has metavariables.
    pub(super) fn rule_context(&self) -> Context<'_> {
        Context { definitions: &self.definitions, cancelled: self.cancelled, ..Context::new(Mode::Rule) }
    }

    /// For tests, `def`s and the command line.
    pub(super) fn test_context(&self) -> Context<'_> {
        Context { definitions: &self.definitions, cancelled: self.cancelled, ..Context::new(Mode::Test) }
    }
}

/// `classic` is the finished grammar of a classic file.
pub(crate) fn declare(
    classic: Option<Grammar>,
    imports: &[(&Use, &Scope)],
    declarations: &mut [(ast::Item, Sink)],
    cancelled: Cancelled,
) -> Scope {
    let mut grammar = classic.unwrap_or_else(|| grammar(imports, declarations));
    let mut name = None;
    let (mut signatures, mut definitions) = (Vec::new(), Vec::new());
    for (by, imported) in imports {
        if let Some(prefix) = by.alias {
            let renaming = qualify::Renaming::new(&imported.grammar, prefix);
            signatures.extend(imported.signatures.iter().map(|it| renaming.signature(it)));
            definitions.extend(imported.definitions.iter().map(|it| renaming.definition(it)));
            continue;
        }
        let mut inherited = imported.definitions.clone();
        if let Some(restated) = Restated::between(&imported.grammar, &grammar) {
            inherited.retain_mut(|definition| restated.definition(definition));
        }
        signatures.extend_from_slice(&imported.signatures);
        definitions.append(&mut inherited);
    }
    for (item, _) in declarations.iter() {
        match item {
            ast::Item::Language(written) => name = Some(written.text.into()),
            ast::Item::Function(written) => signatures.push(function::signature(&grammar, written)),
            _ => {}
        }
    }
    let signatures = last_of_each(signatures, |signature| signature.name);
    function::refine_categories(&mut grammar, &signatures, declarations);
    let mut scope = Scope::new(name, grammar, signatures);
    scope.definitions = last_of_each(definitions, |definition| definition.name);
    for (_, imported) in imports.iter().filter(|(by, _)| by.alias.is_none()) {
        add_new(&mut scope.gaps, imported.gaps.clone());
    }
    define(&mut scope, declarations, cancelled);
    observe(&mut scope, imports, declarations, cancelled);
    scope
}

/// Notes what a test needs to speak of a program's runs.
fn observe(
    scope: &mut Scope,
    imports: &[(&Use, &Scope)],
    declarations: &mut [(ast::Item, Sink)],
    cancelled: Cancelled,
) {
    for (_, imported) in imports.iter().filter(|(by, _)| by.alias.is_none()) {
        add_new(&mut scope.propositions, imported.propositions.clone());
        scope.programs = imported.programs.or(scope.programs);
    }
    for (item, sink) in declarations {
        match item {
            ast::Item::Proposition(written) => {
                let heading = rewriting::heading(&scope.open(cancelled), written, &mut sink.map);
                add_new(&mut scope.propositions, Vec::from_iter(heading));
            }
            ast::Item::Start { equation, .. } => {
                scope.programs = program::start_sort(scope, *equation, &mut sink.map);
            }
            _ => {}
        }
    }
}

fn last_of_each<T>(mut items: Vec<T>, name: impl Fn(&T) -> Symbol) -> Vec<T> {
    let mut seen = FxHashSet::default();
    items.reverse();
    items.retain(|item| seen.insert(name(item)));
    items.reverse();
    items
}

fn grammar(imports: &[(&Use, &Scope)], declarations: &mut [(ast::Item, Sink)]) -> Grammar {
    let inherited = merge(imports);
    let mut entries = Vec::new();
    for (item, sink) in declarations.iter_mut() {
        let Some(declaration) = declaration(item) else { continue };
        entries.push(notation::Entry {
            id: sink.id,
            declaration,
            map: &mut sink.map,
            faults: &mut sink.faults,
        });
    }
    let mut grammar = notation::declare(&inherited, &mut entries);
    if let Some(restated) = Restated::between(&inherited, &grammar) {
        restated.subsets(&inherited, &mut grammar);
    }
    for (_, sink) in declarations.iter_mut().filter(|(item, _)| matches!(item, ast::Item::Judgment(_))) {
        let Some(new) = grammar.judgments.iter().find(|judgment| judgment.id == sink.id) else { continue };
        sink.faults
            .extend(inherited.judgment(&new.name).and_then(|old| threading::fault(&grammar, old, new)));
    }
    grammar
}

/// The grammars of the imports as one. What two of them both inherit is taken once.
fn merge(imports: &[(&Use, &Scope)]) -> Grammar {
    let mut merged = Grammar::default();
    let mut lines = FxHashSet::default();
    for (by, imported) in imports {
        let grammar = match by.alias {
            Some(prefix) => notation::qualify(&imported.grammar, &prefix),
            None => Grammar::clone(&imported.grammar),
        };
        merged.categories.extend(grammar.categories.into_iter().filter(|it| lines.insert((it.id, it.name))));
        for judgment in grammar.judgments {
            match merged.judgments.iter_mut().find(|other| other.name == judgment.name) {
                Some(other) if other.places.len() <= judgment.places.len() => *other = judgment,
                Some(_) => {}
                None => merged.judgments.push(judgment),
            }
        }
        add_new(&mut merged.indices, grammar.indices);
        if by.alias.is_none() {
            add_new(&mut merged.operations, grammar.operations);
            add_new(&mut merged.conditions, grammar.conditions);
            add_new(&mut merged.lexicon.comments, grammar.lexicon.comments);
            add_new(&mut merged.lexicon.tokens, grammar.lexicon.tokens);
        }
    }
    merged
}

fn add_new<T: PartialEq>(all: &mut Vec<T>, mut more: Vec<T>) {
    more.retain(|item| !all.contains(item));
    all.append(&mut more);
}

fn declaration<'t>(item: &ast::Item<'t>) -> Option<Declaration<'t>> {
    let annotations = |written: &[ast::Annotation<'t>]| {
        let convert =
            |it: &ast::Annotation<'t>| notation::Annotation { name: it.name, arguments: it.arguments };
        written.iter().map(convert).collect()
    };
    let form =
        |it: &ast::Form<'t>| notation::Form { body: it.body, annotations: annotations(&it.annotations) };
    Some(match item {
        ast::Item::Grammar(line) => {
            let mut productions: Vec<_> = line.productions.iter().map(form).collect();
            if let Some(refinement) = function::Refinement::of(line) {
                productions[0].body = refinement.builtin();
            }
            let (name, roots) = (line.name, line.roots.clone());
            Declaration::Category { given: line.given, name, roots, extends: line.extends, productions }
        }
        ast::Item::Judgment(written) => Declaration::Judgment(form(written)),
        ast::Item::Index(names) => Declaration::Index(names.clone()),
        ast::Item::Comment { delimiters, annotations: written } => {
            Declaration::Comment { delimiters: delimiters.clone(), annotations: annotations(written) }
        }
        ast::Item::Token { sort, pattern } => Declaration::Token { sort: *sort, pattern: *pattern },
        _ => return None,
    })
}

/// Reads the `def`s in order. Each sees those before it, and hides an inherited one of its name.
fn define(scope: &mut Scope, declarations: &mut [(ast::Item, Sink)], cancelled: Cancelled) {
    let mut own: FxHashMap<Symbol, ItemId> = FxHashMap::default();
    for (item, sink) in declarations {
        let ast::Item::Def { name: written, category: stated, body } = item else { continue };
        let name = Symbol::new(written.text);
        if let Some(first) = own.insert(name, sink.id) {
            let message = format!("there is already a `def` named `{name}`");
            let fault = Fault::new(DUPLICATE_NAME, sink.origin(written.range), message);
            sink.faults.push(fault.related(first.whole(), "the first one"));
            continue;
        }
        if scope.vocabulary.is_keyword(name) {
            let message = format!("`{name}` is already a keyword of the language");
            sink.report(
                Fault::new(DUPLICATE_NAME, written.range, message).help("give the `def` another name"),
            );
            continue;
        }
        let stated = stated.and_then(|stated| sink.read(|_| category(&scope.grammar, stated)));
        let read = sink.read(|map| definition(&scope.open(cancelled), stated, *body, map));
        let (term, sort) = read.unwrap_or((TermKind::Missing.into(), None));
        scope.definitions.retain(|inherited| inherited.name != name);
        scope.definitions.push(Definition { name, term: term.unplaced(), sort: stated.or(sort) });
    }
}

/// `λX::K. X` may be a type, or a term with a free variable. Unless a category is stated, the closed one is meant.
fn definition(
    scope: &OpenScope,
    stated: Option<Symbol>,
    body: ast::Span,
    map: &mut SourceMap,
) -> program::Reading<(Term, Option<Symbol>)> {
    let read = |category| {
        let mut map = map.clone();
        let (term, sort) = scope.parser.term(category, body, &scope.test_context(), &mut map)?;
        Ok((term, category.or(sort), map))
    };
    let mut first = read(stated)?;
    if stated.is_none() && free_names::misses_binder(scope, &first.0) {
        let categories = scope.grammar.categories.iter().filter(|it| it.subset_of.is_none());
        let mut others = categories.filter_map(|category| read(Some(category.name)).ok());
        first = others.find(|other| !free_names::misses_binder(scope, &other.0)).unwrap_or(first);
    }
    *map = first.2;
    Ok((first.0, first.1))
}

/// The category of this name or, if there is none, the built-in sort.
pub(super) fn category(grammar: &Grammar, name: ast::Span) -> Result<Symbol, Fault<TextRange>> {
    if let Some(category) = grammar.category(name.text) {
        return Ok(category.name);
    }
    if let Some(builtin) = builtin_sort(name.text) {
        return Ok(builtin.into());
    }
    let fault = Fault::new(UNKNOWN_CATEGORY, name.range, format!("there is no category `{}`", name.text));
    let with_root = grammar.categories.iter().find(|category| category.roots.contains(&name.text.into()));
    let names =
        grammar.categories.iter().map(|category| category.name.as_str()).chain(["Int", "Bool", "String"]);
    Err(fault
        .help("name a category of the grammar, or `Int`, `Bool` or `String`")
        .suggest(with_root.map(|category| category.name.as_str()).or_else(|| closest(name.text, names))))
}

pub(super) fn builtin_sort(name: &str) -> Option<&'static str> {
    match name {
        "Int" | "int" => Some(model::Type::INT),
        "Bool" | "bool" => Some(model::Type::BOOL),
        "String" | "string" => Some(model::Type::STRING),
        _ => None,
    }
}
