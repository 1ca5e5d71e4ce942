//! Completion in a `.lan` file. What precedes the cursor decides which sorts fit, and each of
//! their productions is offered with its places to fill in.

use db::{Db, File};
use lower::{Entry, ItemKind, Scope};
use model::{Grammar, Symbol, Term, TermKind, role};
use notation::Expected;
use syntax::lan::{self, Kind};
use text_size::TextRange;

use super::{ANNOTATIONS, Completion, Offer};
use crate::Class;
use crate::editing::skeleton::{Pieces, judgment_pieces, production_pieces};
use crate::editing::{apply, line_start};

const ITEMS: &str = "use remove index given judgment property function def test start output comment token \
    tabulate equation proposition";

pub(super) fn offers(db: &dyn Db, file: File, typed: TextRange) -> Vec<Completion> {
    let (text, scope) = (file.text(db), db::scope(db, file));
    let line = &text[TextRange::new(line_start(text, typed.start()), typed.start())];
    let keywords =
        |words: &str| words.split(' ').map(|it| Completion::word(it, Offer::Keyword, "")).collect();
    let mut offers = Offers { db, file, scope, found: Vec::new() };
    let is_near = |entry: &&Entry| {
        text[TextRange::empty(entry.range.end()).cover_offset(typed.start())].lines().nth(1).is_none()
    };
    let entries = &db::outline(db, file).entries;
    let entry = entries[..entries.partition_point(|it| it.range.start() <= typed.start())].last();
    let entry = entry.filter(|it| it.range.contains_inclusive(typed.start()) || is_near(it));
    let kind = entry.map_or(ItemKind::Rule, |entry| entry.kind);
    match kind {
        ItemKind::Proposition if line.ends_with('@') => return keywords("final error"),
        ItemKind::Start if line.ends_with('@') => return keywords("file"),
        _ if line.ends_with('@') => return keywords(ANNOTATIONS),
        _ if line.trim_start().starts_with("---") => return Vec::new(),
        ItemKind::Language | ItemKind::Use | ItemKind::Index | ItemKind::Comment if !line.is_empty() => {}
        ItemKind::Remove if !line.is_empty() => offers.removable(),
        ItemKind::Function if line.starts_with("function ") && !line.contains('{') => offers.types(),
        ItemKind::Test if offers.is_temporal(entry, typed) => offers.propositions(),
        _ if ["@with(", "@above(", "@below("].iter().any(|it| line.ends_with(it)) => {
            offers.production_names()
        }
        _ if !scope.grammar.lexicon.declared
            && matches!(kind, ItemKind::Rule | ItemKind::Grammar | ItemKind::Test) =>
        {
            offers.prefix_form(line, typed, entry)
        }
        _ => match offers.expected(entry, typed, line) {
            Some(expected) => offers.fitting(&expected, entry, typed),
            None if matches!(kind, ItemKind::Grammar | ItemKind::Judgment) => offers.categories(),
            None => {
                let categories = scope.grammar.categories.iter().map(|line| line.name).collect();
                offers.fitting(&Expected { categories, ..Expected::default() }, entry, typed);
                offers.categories();
            }
        },
    }
    if line.is_empty() {
        offers.found.extend::<Vec<_>>(keywords(ITEMS));
    }
    offers.found
}

struct Offers<'a> {
    db: &'a dyn Db,
    file: File,
    scope: &'a Scope,
    found: Vec<Completion>,
}

impl Offers<'_> {
    fn name(&mut self, name: &str, class: Class, detail: &str) {
        self.found.push(Completion::word(name, Offer::Name(class), detail));
    }

    fn categories(&mut self) {
        for line in self.scope.grammar.categories.iter().filter(|line| !line.is_implicit()) {
            self.name(&line.name, Class::Category, "category");
            line.roots.iter().for_each(|root| self.name(root, Class::Variable, &line.name));
        }
    }

    fn types(&mut self) {
        let lines = self.scope.grammar.categories.iter().filter(|line| !line.is_implicit());
        lines.for_each(|line| self.name(&line.name, Class::Category, "category"));
        ["Int", "Bool", "String"].into_iter().for_each(|name| self.name(name, Class::Category, ""));
    }

    /// Whether the cursor is after a test's `⊨`, which is not the symbol of one of the language's judgments.
    fn is_temporal(&self, entry: Option<&Entry>, typed: TextRange) -> bool {
        let Some(entry) = entry else { return false };
        let before = &self.file.text(self.db)[TextRange::new(entry.range.start(), typed.start())];
        let has_sign = before.contains('⊨') || before.contains("|=");
        has_sign
            && !db::language(self.db, self.file).propositions.is_empty()
            && self.expected(Some(entry), typed, "").is_none()
    }

    fn propositions(&mut self) {
        for proposition in &db::language(self.db, self.file).propositions {
            self.name(&proposition.name, Class::Function, "proposition");
        }
    }

    fn production_names(&mut self) {
        for line in self.scope.grammar.categories.iter().filter(|line| line.subset_of.is_none()) {
            let names = line.productions.iter().filter_map(|production| production.term.as_cons());
            names.for_each(|(name, _)| self.name(&name, Class::Constructor, &line.name));
        }
    }

    fn removable(&mut self) {
        let db = self.db;
        for used in db::imports_of(db, self.file).iter().filter_map(|(_, used)| used.as_ref().ok()) {
            let language = db::language(db, *used);
            let rules = language.rules.iter().chain(&language.properties).filter_map(|rule| rule.name);
            rules
                .chain(language.tests.iter().map(|it| it.name))
                .for_each(|it| self.name(&it, Class::Rule, ""));
            language.functions.iter().for_each(|it| self.name(&it.name, Class::Function, ""));
        }
    }

    /// Asks the language's parser about the formula that the cursor is in.
    fn expected(&self, entry: Option<&Entry>, typed: TextRange, line: &str) -> Option<Expected> {
        let kind = entry.map_or(ItemKind::Rule, |entry| entry.kind);
        let text = self.file.text(self.db);
        let in_tree =
            entry.filter(|_| kind != ItemKind::Grammar && kind != ItemKind::Judgment).and_then(|entry| {
                let (whole, start) = (entry.range.cover(typed), entry.range.start());
                let source = apply(&text[whole], [(typed - start, "word")]);
                let tree = lan::parse(lower::Style::Paper, kind, &source).tree();
                let token = tree.token_at_offset(typed.start() - start).right_biased()?;
                let span =
                    token.parent_ancestors().find(|it| matches!(it.kind(), Kind::Span | Kind::Clause))?;
                Some(&text[TextRange::new(span.text_range().start() + start, typed.start())])
            });
        let before = in_tree.or((kind == ItemKind::Rule).then_some(line))?;
        // Premises may stand side by side.
        let last = before.rsplit("  ").next().unwrap_or(before);
        self.scope.expected(kind, before).or_else(|| self.scope.expected(kind, last))
    }

    fn fitting(&mut self, expected: &Expected, entry: Option<&Entry>, typed: TextRange) {
        let (grammar, language) = (&*self.scope.grammar, db::language(self.db, self.file));
        let is_test = entry.is_some_and(|entry| matches!(entry.kind, ItemKind::Test | ItemKind::Def));
        let fits = |category: Option<Symbol>| category.is_some_and(|it| expected.categories.contains(&it));
        for token in &expected.tokens {
            self.found.push(Completion::word(token, Offer::Keyword, ""));
        }
        for judgment in grammar.judgments.iter().filter(|_| expected.formula) {
            let pieces = judgment_pieces(judgment, |place| place.var.name.to_string());
            self.found.push(Completion::form(
                &judgment.name,
                Offer::Name(Class::Judgment),
                &judgment.name,
                pieces,
            ));
        }
        let lines = || grammar.categories.iter().filter(|line| fits(Some(line.name)));
        if is_test {
            for definition in self.scope.definitions.iter().filter(|it| it.sort.is_none() || fits(it.sort)) {
                self.name(&definition.name, Class::Abbreviation, definition.sort.map_or("", Symbol::as_str));
            }
        } else {
            self.variables(entry, typed, &fits);
            for line in lines() {
                line.roots.iter().for_each(|root| self.name(root, Class::Variable, &line.name));
            }
        }
        for line in lines().filter(|line| line.subset_of.is_none()) {
            for production in &line.productions {
                let pieces = production_pieces(production);
                if let Some((name, _)) = production.term.as_cons().filter(|_| pieces.iter().any(|it| !it.1)) {
                    self.found.push(Completion::form(
                        &name,
                        Offer::Name(Class::Constructor),
                        &line.name,
                        pieces,
                    ));
                }
            }
        }
        let is_category = |sort: Symbol| grammar.category(&sort).is_some();
        for function in language.functions.iter().filter(|it| !it.name.contains(model::Module::MARK)) {
            let result = function.result.sort();
            if fits(result) || (expected.formula && !result.is_some_and(is_category)) {
                let places = function.parameters.iter().map(|it| it.sort().map_or("_", Symbol::as_str));
                let mut pieces: Pieces = vec![(format!("{}(", function.name), false)];
                pieces.extend(places.flat_map(|it| [(", ".into(), false), (it.into(), true)]).skip(1));
                pieces.push((")".into(), false));
                let detail = result.map_or("", Symbol::as_str);
                self.found.push(Completion::form(
                    &function.name,
                    Offer::Name(Class::Function),
                    detail,
                    pieces,
                ));
            }
        }
    }

    /// The metavariables that the item already has.
    fn variables(&mut self, entry: Option<&Entry>, typed: TextRange, fits: &dyn Fn(Option<Symbol>) -> bool) {
        let Some(entry) = entry else { return };
        for mention in crate::symbols::mentions_of_item(self.db, self.file, entry) {
            if mention.class() == Class::Variable
                && mention.range.start() != typed.start()
                && fits(mention.category)
            {
                self.name(&mention.name.text, Class::Variable, mention.category.map_or("", Symbol::as_str));
            }
        }
    }

    /// In a classic file the parentheses tell where the cursor is.
    fn prefix_form(&mut self, line: &str, typed: TextRange, entry: Option<&Entry>) {
        let grammar = &*self.scope.grammar;
        let is_open = line.ends_with('(');
        let before = line.strip_suffix('(').unwrap_or(line);
        let wanted = prefix_sort(grammar, before);
        let fits = |category: Option<Symbol>| {
            wanted.zip(category).is_none_or(|(a, b)| grammar.widest(a) == grammar.widest(b))
        };
        let is_closed = self.file.text(self.db)[typed.end().into()..].starts_with(')');
        let lines = || grammar.categories.iter().filter(|line| fits(Some(line.name)));
        if !is_open {
            self.variables(entry, typed, &fits);
            lines()
                .for_each(|line| line.roots.iter().for_each(|it| self.name(it, Class::Variable, &line.name)));
        }
        for line in lines().filter(|line| line.subset_of.is_none()) {
            for production in &line.productions {
                let Some((name, _)) = production.term.as_cons() else { continue };
                let mut offer = Completion::form(
                    &name,
                    Offer::Name(Class::Constructor),
                    &line.name,
                    production_pieces(production),
                );
                if is_open {
                    offer.pieces.remove(0);
                    offer.pieces.pop_if(|_| is_closed);
                }
                self.found.push(offer);
            }
        }
    }
}

/// The category of the term that would follow this text in prefix form, if that can be told.
fn prefix_sort(grammar: &Grammar, before: &str) -> Option<Symbol> {
    // Each open parenthesis, with its constructor and the number of its arguments so far.
    let mut open: Vec<(&str, usize)> = Vec::new();
    let spaced = before.replace("(x)", " ").replace("(X)", " ").replace('(', " ( ").replace(')', " ) ");
    let mut outside = "";
    for word in spaced.split_whitespace() {
        match (word, open.last_mut()) {
            ("(", _) => open.push(("", 0)),
            (")", _) => {
                open.pop();
                open.last_mut().into_iter().for_each(|(_, count)| *count += 1);
            }
            (_, Some((head @ "", _))) => *head = word,
            (_, Some((_, count))) => *count += 1,
            (_, None) => outside = word,
        }
    }
    let Some(&(head, count)) = open.last() else {
        return match outside {
            ":" | "<:" => Some(role::TYPE.into()),
            "|-" | "⊢" | "-->" | "⟶" | "value" => Some(role::EXPRESSION.into()),
            _ => None,
        };
    };
    let productions = grammar.categories.iter().flat_map(|line| &line.productions);
    let (_, slots) = productions.filter_map(|it| it.term.as_cons()).find(|(name, _)| *name == head)?;
    let mut slot: &Term = slots.get(count)?;
    while let TermKind::Bind { body, .. } = &slot.kind {
        slot = body;
    }
    grammar.category_of(slot.as_var()?)
}
