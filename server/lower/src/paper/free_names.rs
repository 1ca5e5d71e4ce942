//! The warning for a free name in a test. Every word that is no keyword is a name there, so
//! without it `not ∅ ⊢ tru : _` would pass for the wrong reason.
//!
//! Only variables are expected to be bound. Labels, channels and class names are free by nature,
//! and one of those is reported only if it looks like a misspelt keyword or `def`.

use model::{
    Builtin, Code, Element, Fault, Formula, FormulaKind, Grammar, NodeId, Prim, Relation, SourceMap, Symbol,
    Term, TermKind, closest, code, wording::did_you_mean,
};
use rustc_hash::{FxHashMap, FxHashSet};
use syntax::TextRange;

use super::Scope;

const FREE_NAME: Code = code!(Warning, "free-name");

/// A name's sort and its text.
type Name = (Symbol, Symbol);

/// What the grammar says of words and names.
#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Vocabulary {
    keywords: FxHashSet<Symbol>,
    /// The sorts of names that can stand where a keyword could: as a whole term.
    whole_terms: FxHashSet<Symbol>,
    /// Of those, the ones that binders bind and that stand for terms of any size.
    variables: FxHashSet<Symbol>,
    /// The constructors of `@env` categories.
    declarers: FxHashSet<Symbol>,
}

impl Vocabulary {
    pub fn new(grammar: &Grammar) -> Vocabulary {
        let mut vocabulary = Vocabulary::default();
        let (mut bound, mut recursive, mut hosts) = (FxHashSet::default(), FxHashSet::default(), Vec::new());
        for category in &grammar.categories {
            for production in &category.productions {
                if let Some(notation) = &production.notation {
                    add_keywords(&notation.elements, &mut vocabulary.keywords);
                }
                if let Some(names) = production.term.as_var().and_then(|var| var.category) {
                    hosts.push((names, category.name));
                }
                if category.environment {
                    vocabulary.declarers.extend(production.term.as_cons().map(|(name, _)| name));
                }
                production.term.walk(&mut |term| match &term.kind {
                    TermKind::Bind { sort, .. } => drop(bound.insert(*sort)),
                    TermKind::Var(var) | TermKind::Member { family: var, .. } => {
                        recursive.extend(var.category.filter(|sort| *sort == category.name))
                    }
                    _ => {}
                });
            }
        }
        let names = grammar.categories.iter().filter(|category| category.builtin == Some(Builtin::Name));
        let names: FxHashSet<Symbol> = names.map(|category| category.name).collect();
        for (sort, host) in hosts.into_iter().filter(|(sort, _)| names.contains(sort)) {
            vocabulary.whole_terms.insert(sort);
            if bound.contains(&sort) && recursive.contains(&host) {
                vocabulary.variables.insert(sort);
            }
        }
        if !grammar.lexicon.declared {
            vocabulary.variables.extend([Grammar::TERM_NAMES, Grammar::TYPE_NAMES].map(Symbol::new));
        }
        vocabulary
    }

    pub fn is_keyword(&self, word: Symbol) -> bool {
        self.keywords.contains(&word)
    }
}

fn add_keywords(elements: &[Element], keywords: &mut FxHashSet<Symbol>) {
    for element in elements {
        match element {
            Element::Token(token) if token.starts_with(char::is_alphabetic) => drop(keywords.insert(*token)),
            Element::Sequence(sequence) => add_keywords(&sequence.row, keywords),
            _ => {}
        }
    }
}

pub(super) struct Finder<'a> {
    scope: &'a Scope,
    /// How many enclosing binders bind each name.
    bound: FxHashMap<Name, usize>,
    /// The names that the test itself introduces, as the keys of an environment or a store.
    declared: FxHashSet<Name>,
    free: Vec<(Name, NodeId)>,
}

impl<'a> Finder<'a> {
    pub fn new(scope: &'a Scope) -> Finder<'a> {
        Finder { scope, bound: FxHashMap::default(), declared: FxHashSet::default(), free: Vec::new() }
    }

    pub fn formula(&mut self, formula: &Formula) {
        formula.walk(&mut |formula| {
            if let FormulaKind::Relation(Relation::In | Relation::NotIn | Relation::Fresh, name, _) =
                &formula.kind
            {
                self.declared.extend(as_name(name));
            }
        });
        formula.for_each_term(&mut |term| self.term(term));
    }

    pub fn term(&mut self, term: &Term) {
        match &term.kind {
            TermKind::Name { sort, text } => {
                if self.bound.get(&(*sort, *text)).is_none_or(|binders| *binders == 0) {
                    self.free.push(((*sort, *text), term.node));
                }
                return;
            }
            TermKind::Bind { binder, body, .. } => return self.under(binder, body),
            TermKind::Subst { body, new, old, .. } => {
                self.under(old, body);
                return self.term(new);
            }
            TermKind::Map(entries) => {
                let pairs = entries.iter().map(|entry| &entry.term().kind);
                let keys = pairs
                    .filter_map(|pair| if let TermKind::Tuple(pair) = pair { pair.first() } else { None });
                self.declared.extend(keys.filter_map(as_name));
            }
            TermKind::Set(elements) => {
                self.declared.extend(elements.iter().filter_map(|it| as_name(it.term())))
            }
            TermKind::Prim(Prim::Extend | Prim::Update, parts) => {
                self.declared.extend(parts.get(1).and_then(as_name))
            }
            TermKind::Cons(..) if let Some(sort) = crate::classic::extension(term) => {
                self.declared.insert((sort, sort));
            }
            TermKind::Cons(name, slots) if self.scope.vocabulary.declarers.contains(name) => {
                self.declared.extend(slots.iter().find_map(as_name))
            }
            _ => {}
        }
        term.for_each_child(&mut |child| self.term(child));
    }

    fn under(&mut self, binder: &Term, body: &Term) {
        let mut names = Vec::new();
        binder.walk(&mut |term| names.extend(as_name(term)));
        names.iter().for_each(|name| *self.bound.entry(*name).or_default() += 1);
        self.term(body);
        names.iter().for_each(|name| *self.bound.entry(*name).or_default() -= 1);
    }

    /// One warning for each name, at its first free occurrence.
    pub fn finish(mut self, map: &SourceMap) -> Vec<Fault<TextRange>> {
        /// Shorter words are all a letter away from each other.
        const SHORTEST_MISSPELLING: usize = 3;
        let Scope { vocabulary, definitions, .. } = self.scope;
        let mut faults = Vec::new();
        for ((sort, text), node) in self.free {
            let is_variable = vocabulary.variables.contains(&sort);
            if !(is_variable || vocabulary.whole_terms.contains(&sort)) || !self.declared.insert((sort, text))
            {
                continue;
            }
            let words =
                vocabulary.keywords.iter().chain(definitions.iter().map(|definition| &definition.name));
            let meant = closest(&text, words.map(|word| word.as_str()));
            let defined = definitions.iter().find(|definition| definition.name == text);
            let help = match meant.filter(|_| text.chars().count() >= SHORTEST_MISSPELLING) {
                _ if let Some(other) = defined.and_then(|definition| definition.sort) => format!(
                    "the `def` of this name is of the category `{other}`, which cannot stand here; \
                     for another, write `def {text} : Category = …`"
                ),
                Some(meant) => did_you_mean(meant),
                None if is_variable => "bind it, or give it an entry in the environment".into(),
                None => continue,
            };
            faults
                .push(Fault::new(FREE_NAME, map.range(node), format!("`{text}` is a free name")).help(help));
        }
        faults
    }
}

/// Whether a free name of the term is spelt as one that it binds in another sort.
pub(super) fn misses_binder(scope: &Scope, term: &Term) -> bool {
    let mut names = Finder::new(scope);
    names.term(term);
    let is_missed = |(sort, text): Name| names.bound.keys().any(|bound| bound.1 == text && bound.0 != sort);
    names.free.iter().any(|(name, _)| is_missed(*name))
}

fn as_name(term: &Term) -> Option<Name> {
    match term.kind {
        TermKind::Name { sort, text } => Some((sort, text)),
        _ => None,
    }
}
