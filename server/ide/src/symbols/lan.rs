//! The mentions of a `.lan` file. Where an item could be read its model says what each token is
//! of. Elsewhere the spelling does, so a half-typed rule keeps its colours.

use std::sync::Arc;

use db::{Db, File};
use lower::{Entry, Item, ItemKind, Scope, Source, Style};
use model::{Category, Claim, Grammar, ItemId, Notation, SourceMap, Symbol};
use notation::Roots;
use rustc_hash::{FxHashMap, FxHashSet};
use syntax::lan::{self, ast};
use syntax::{char_length, prefix_length, range};
use text_size::{TextRange, TextSize};

use super::paint::{Canvas, Owner, silent_length};
use super::{Class, Mention, Spelling};

pub(super) fn mentions(db: &dyn Db, file: File) -> Vec<Mention> {
    let (mut bodies, declarations) = (db::bodies(db, file).iter(), of_declarations(db, file));
    let mut found = Vec::new();
    for entry in &db::outline(db, file).entries {
        let own = match entry.kind.has_body() {
            true => bodies.next().map(|item| of_body(db, *item)),
            false => declarations.get(&entry.id),
        };
        found.extend(own.into_iter().flatten().map(|mention| mention.placed(entry.range.start())));
    }
    found
}

/// In order, without reading the rest of the file.
pub(crate) fn mentions_of_item(db: &dyn Db, file: File, entry: &Entry) -> Vec<Mention> {
    let Some((_, map)) = db::source_map(db, file, entry.id) else { return Vec::new() };
    let source = entry.source(db::outline(db, file).style, file.text(db));
    let found = read(vocabulary(db, file), source, map, db::body(db, file, entry.id));
    found.into_iter().map(|mention| mention.placed(entry.range.start())).collect()
}

#[salsa::tracked(no_eq)]
fn of_body<'db>(db: &'db dyn Db, item: db::Item<'db>) -> Vec<Mention> {
    let (source, lowered) = (item.source(db), db::lowered(db, item));
    read(vocabulary(db, db.file_by_id(source.id.file)), source, &lowered.map, Some(&lowered.item))
}

#[salsa::tracked(no_eq)]
fn of_declarations(db: &dyn Db, file: File) -> FxHashMap<ItemId, Vec<Mention>> {
    let vocabulary = vocabulary(db, file);
    let declarations = db::bare_declarations(db, file).inspect(|_| db.unwind_if_revision_cancelled());
    declarations.map(|(source, map)| (source.id, read(vocabulary, source, map, None))).collect()
}

/// In order, with ranges that count from the item's start.
fn read(vocabulary: &Vocabulary, source: Source, map: &SourceMap, body: Option<&Item>) -> Vec<Mention> {
    let Source { id, kind, style, text } = source;
    let mut reader = Reader { vocabulary, id, kind, text, canvas: Canvas::new(map), found: Vec::new() };
    reader.headings(style);
    reader.paint(body);
    reader.tokens();
    reader.found.sort_by_key(|mention| (mention.range.start(), mention.range.end()));
    reader.found.shrink_to_fit();
    reader.found
}

/// What a word means by its spelling alone.
struct Vocabulary {
    scope: Arc<Scope>,
    roots: Roots,
    names: FxHashMap<&'static str, (Class, Symbol)>,
    keywords: FxHashMap<&'static str, (Class, Symbol)>,
    aliases: FxHashSet<&'static str>,
}

/// Apart from the language, which every edit to a rule changes.
#[salsa::tracked]
fn function_names(db: &dyn Db, file: File) -> Vec<Symbol> {
    let language = db::language(db, file);
    let functions = language.functions.iter().map(|it| it.name);
    functions.chain(language.propositions.iter().map(|it| it.name)).collect()
}

#[salsa::tracked(no_eq)]
fn vocabulary(db: &dyn Db, file: File) -> Vocabulary {
    let scope = db::scope(db, file);
    let grammar = &*scope.grammar;
    let names = (grammar.categories.iter().map(|it| (Class::Category, it.name)))
        .chain(function_names(db, file).iter().map(|name| (Class::Function, *name)))
        .chain(scope.definitions.iter().map(|it| (Class::Abbreviation, it.name)));
    let mut keywords = FxHashMap::default();
    for production in grammar.categories.iter().flat_map(|line| &line.productions) {
        let Some((name, _)) = production.term.as_cons() else { continue };
        let mut words = Vec::from_iter((!grammar.lexicon.declared).then_some(name.as_str()));
        words.extend(production.notation.iter().flat_map(Notation::tokens).map(Symbol::as_str));
        words.into_iter().for_each(|word| _ = keywords.entry(word).or_insert((Class::Constructor, name)));
    }
    for judgment in &grammar.judgments {
        let mut words = Vec::new();
        words.extend(judgment.notation.iter().flat_map(Notation::tokens).map(Symbol::as_str));
        let meaning = (Class::Judgment, judgment.name);
        words.into_iter().for_each(|word| _ = keywords.entry(word).or_insert(meaning));
    }
    Vocabulary {
        scope: scope.clone(),
        roots: Roots::new(grammar),
        names: names.map(|(class, name)| (name.as_str(), (class, name))).collect(),
        keywords,
        aliases: db::imports_of(db, file).iter().filter_map(|(by, _)| Some(by.alias?.as_str())).collect(),
    }
}

/// Reads one item. Its ranges count from the item's start.
struct Reader<'a> {
    vocabulary: &'a Vocabulary,
    id: ItemId,
    kind: ItemKind,
    text: &'a str,
    canvas: Canvas<'a>,
    found: Vec<Mention>,
}

impl<'a> Reader<'a> {
    fn grammar(&self) -> &'a Grammar {
        &self.vocabulary.scope.grammar
    }

    fn line(&self) -> Option<&'a Category> {
        self.grammar().categories.iter().find(|line| line.id == self.id)
    }

    fn name(&mut self, span: ast::Span, class: Class, declares: bool) {
        self.found.push(Mention::new(span.range, class, span.text.into()).declaring(declares));
    }

    /// The names that stand outside formulas.
    fn headings(&mut self, style: Style) {
        let (kind, text) = (self.kind, self.text);
        let may_be_named = text.contains(['─', '—']) || text.contains("---") || text.ends_with([')', ']']);
        if kind == ItemKind::Rule && !may_be_named {
            return;
        }
        let tree = lan::parse(style, kind, text).tree();
        if kind == ItemKind::Rule {
            return ast::rule_name(&tree, text).into_iter().for_each(|it| self.name(it, Class::Rule, true));
        }
        let names = tree.children().filter(|child| child.kind() == lan::Kind::Name);
        let mut names = names.map(|name| ast::Span::new(text, name.text_range()));
        let class = match kind {
            ItemKind::Grammar => Class::Category,
            ItemKind::Property | ItemKind::Test => Class::Rule,
            ItemKind::Function | ItemKind::Proposition => Class::Function,
            ItemKind::Def => Class::Abbreviation,
            ItemKind::Meaning => {
                let Some(name) = names.next() else { return };
                let is_condition = self.grammar().judgment(name.text).is_some();
                return self.name(name, if is_condition { Class::Judgment } else { Class::Function }, false);
            }
            ItemKind::Judgment => return self.forms(style, &tree),
            ItemKind::Remove => {
                let Some(ast::Item::Remove(removed)) = ast::Item::read(style, kind, &tree, text) else {
                    return;
                };
                return removed.into_iter().for_each(|name| match self.vocabulary.names.get(name.text) {
                    Some((Class::Function, _)) => self.name(name, Class::Function, false),
                    _ => self.name(name, Class::Rule, false),
                });
            }
            _ => return,
        };
        let Some(first) = names.next() else { return };
        self.name(first, class, true);
        if kind == ItemKind::Grammar {
            let root = |root: ast::Span| Mention::new(root.range, class, first.text.into());
            self.found.extend(names.map(|name| root(name).spelt(Spelling::Token)));
        }
        if kind == ItemKind::Grammar && style == Style::Paper {
            self.forms(style, &tree);
        }
    }

    /// The names in the annotations of productions and judgments.
    fn forms(&mut self, style: Style, tree: &lan::Node) {
        let (class, forms, own): (_, _, FxHashSet<&str>) =
            match ast::Item::read(style, self.kind, tree, self.text) {
                Some(ast::Item::Grammar(line)) => {
                    let productions = self.line().into_iter().flat_map(|line| &line.productions);
                    let own = productions.filter_map(|it| Some(it.term.as_cons()?.0.as_str()));
                    (Class::Constructor, line.productions, own.collect())
                }
                Some(ast::Item::Judgment(form)) => {
                    let judgment = self.grammar().judgments.iter().find(|it| it.id == self.id);
                    judgment.inspect(|it| self.canvas.cover(form.body.range, Owner::Judgment(it.name), true));
                    (Class::Judgment, vec![form], judgment.iter().map(|it| it.name.as_str()).collect())
                }
                _ => return,
            };
        for annotation in forms.iter().flat_map(|form| &form.annotations) {
            match (annotation.name.text, annotation.arguments) {
                ("with" | "above" | "below", Some(anchor)) => {
                    let name = anchor.text.trim().trim_start_matches('@');
                    let end = anchor.range.start() + TextSize::of(anchor.text.trim_end());
                    let range = TextRange::new(end - TextSize::of(name), end);
                    self.name(ast::Span { text: name, range }, Class::Constructor, false);
                }
                ("bind", Some(arguments)) => self.canvas.binding(arguments),
                (name, None) if own.contains(name) => self.name(annotation.name, class, true),
                _ => {}
            }
        }
    }

    fn paint(&mut self, body: Option<&Item>) {
        let is_classic = !self.grammar().lexicon.declared;
        let line = (self.kind == ItemKind::Grammar).then(|| self.line()).flatten();
        let canvas = &mut self.canvas;
        for (line, production) in line.iter().flat_map(|it| it.productions.iter().map(move |p| (it, p))) {
            canvas.term(&production.term);
            if let Some((name, _)) = production.term.as_cons().filter(|_| line.subset_of.is_none()) {
                let is_relation = is_classic && line.name == "Relation";
                let owner = if is_relation { Owner::Judgment(name) } else { Owner::Constructor(name) };
                canvas.node(production.origin.node, owner, true);
            }
        }
        match body {
            Some(Item::Rule(rule) | Item::Property(rule)) => {
                rule.premises.iter().for_each(|premise| canvas.formula(premise, false));
                // A classic relation needs no declaration but its rules.
                canvas.formula(&rule.conclusion, is_classic);
                canvas.condition(&rule.conclusion, self.text);
            }
            Some(Item::Function(function) | Item::Output(function) | Item::Equation(function)) => {
                for clause in &function.clauses {
                    clause.patterns.iter().chain([&clause.body]).for_each(|term| canvas.term(term));
                    clause.guard.iter().for_each(|guard| canvas.formula(guard, false));
                }
            }
            Some(Item::Test(test)) => {
                match &test.claim {
                    Claim::Holds(formula) => canvas.formula(formula, false),
                    Claim::Only(formulas) => formulas.iter().for_each(|it| canvas.formula(it, false)),
                    Claim::Stuck(state) => state.iter().for_each(|term| canvas.term(term)),
                    Claim::Behaves(..) => {}
                }
                test.given.iter().for_each(|given| canvas.term(&given.value));
            }
            Some(Item::Start(start)) => {
                let given = start.given.iter().map(|given| &given.value);
                start.state.iter().chain([&start.program]).chain(given).for_each(|term| canvas.term(term));
            }
            _ => {}
        }
        canvas.dry();
    }

    fn tokens(&mut self) {
        use ItemKind::*;
        let mut at = match self.kind {
            Language | Use | Remove | Index | Comment | Token => return,
            Rule | Grammar => 0,
            _ => prefix_length(self.text, |it| it.is_ascii_lowercase()),
        };
        let mut named: Vec<TextRange> = self.found.iter().map(|mention| mention.range).collect();
        named.sort_by_key(|range| std::cmp::Reverse(range.start()));
        while at < self.text.len() {
            let rest = &self.text[at..];
            at = match (named.pop_if(|next| usize::from(next.start()) <= at), silent_length(rest)) {
                (Some(name), _) => at.max(name.end().into()),
                (None, 0) => at + self.token(at),
                (None, length) => at + length,
            };
        }
        for node in self.canvas.nodes.iter().filter(|node| !node.has_token && !node.declares) {
            if let Owner::Constructor(name) = node.owner
                && self.text[node.range].contains(' ')
                && self.found.first().is_none_or(|first| first.class() != Class::Category)
            {
                self.found.push(Mention::new(node.range, Class::Constructor, name).spelt(Spelling::Implicit));
            }
        }
    }

    /// Notes the token at the offset, and gives its length.
    fn token(&mut self, at: usize) -> usize {
        let (vocabulary, rest) = (self.vocabulary, &self.text[at..]);
        let (grammar, is_paper) = (self.grammar(), self.grammar().lexicon.declared);
        let word_length = |text: &str| if is_paper { notation::word_len(text) } else { classic_word(text) };
        if self.kind != ItemKind::Rule && rest.starts_with(['@', '?']) {
            return 1 + word_length(&rest[1..]);
        }
        let mut prefix = 0;
        while let length @ 1.. = word_length(&rest[prefix..])
            && vocabulary.aliases.contains(&rest[prefix..prefix + length])
            && rest[prefix + length..].starts_with('.')
            && word_length(&rest[prefix + length + 1..]) > 0
        {
            prefix += length + 1;
        }
        let length = prefix + word_length(&rest[prefix..]);
        let (owner, declares) = match self.canvas.at(TextSize::new((at + prefix) as u32)) {
            Some(node) => {
                node.has_token |= !rest.starts_with(['(', ')']);
                (Some(node.owner), node.declares)
            }
            None => (None, false),
        };
        let has_variables = !matches!(self.kind, ItemKind::Test | ItemKind::Def);
        let variable = vocabulary.roots.scan(rest).filter(|_| is_paper && has_variables);
        let (word, place) = (&rest[..length], range(at + prefix, at + length));
        let keyword = vocabulary.keywords.get(word).or(vocabulary.keywords.get(&word[prefix..]));
        if let Some(variable) = variable.filter(|it| keyword.is_none() || it.len > length) {
            // `e₁` is `e1`. A member of a sequence, such as `ei`, has no name of its own.
            let (name, spelling) = match variable.var() {
                Some(var) => (var.name, Spelling::Name),
                None => (rest[..variable.len].into(), Spelling::Token),
            };
            let mention = Mention::new(range(at, at + variable.len), Class::Variable, name).spelt(spelling);
            self.found.push(Mention { category: Some(variable.category), ..mention });
            return variable.len;
        }
        if length == 0 {
            return self.symbol(at, owner, declares);
        }
        let spelling = if is_paper { Spelling::Token } else { Spelling::Name };
        let mention = match (owner, owner.and_then(notation_of), vocabulary.names.get(word)) {
            (Some(Owner::Name(name)), ..) if name == word => None,
            (Some(Owner::Variable(var)), ..) if !is_paper && var.name == word => {
                let category = grammar.category_of(var);
                let names_category = self.kind == ItemKind::Grammar && grammar.category(word).is_some();
                let class = if names_category { Class::Category } else { Class::Variable };
                Some(Mention {
                    category: category.filter(|_| !names_category),
                    ..Mention::new(place, class, var.name)
                })
            }
            (Some(Owner::Function(name)), ..) if name == word => {
                Some(Mention::new(place, Class::Function, name))
            }
            (_, Some((class, name)), named)
                if (!is_paper && name == word) || (named.is_none() && is_paper) =>
            {
                Some(Mention::new(place, class, name).spelt(spelling).declaring(declares))
            }
            (_, Some((class, name)), _) if is_paper && keyword.is_some() => {
                Some(Mention::new(place, class, name).spelt(spelling).declaring(declares))
            }
            (.., Some(&(class, name))) => Some(Mention::new(place, class, name)),
            _ => keyword.map(|&(class, name)| Mention::new(place, class, name).spelt(spelling)),
        };
        self.found.extend(mention);
        length
    }

    /// Reads one character that starts no word. Those of one operator become one mention.
    fn symbol(&mut self, at: usize, owner: Option<Owner>, declares: bool) -> usize {
        let (rest, vocabulary) = (&self.text[at..], self.vocabulary);
        let place = range(at, at + char_length(rest));
        let by_spelling = || {
            vocabulary
                .keywords
                .get(&self.text[place])
                .filter(|_| owner.is_none() && !self.text[place].is_ascii())
        };
        let meaning = owner.and_then(notation_of).or_else(|| by_spelling().copied());
        if let Some((class, name)) = meaning.filter(|_| !rest.starts_with(['(', ')', ','])) {
            let mention = Mention::new(place, class, name).spelt(Spelling::Token).declaring(declares);
            let continues = |last: &&mut Mention| {
                last.range.end() == place.start()
                    && last.name == mention.name
                    && !self.text[last.range].ends_with(char::is_alphanumeric)
            };
            match self.found.last_mut().filter(continues) {
                Some(last) => last.range = last.range.cover(place),
                None => self.found.push(mention),
            }
        }
        place.len().into()
    }
}

fn notation_of(owner: Owner) -> Option<(Class, Symbol)> {
    match owner {
        Owner::Constructor(name) => Some((Class::Constructor, name)),
        Owner::Judgment(name) => Some((Class::Judgment, name)),
        _ => None,
    }
}

/// The length of the word of prefix form that starts the text, or 0.
fn classic_word(text: &str) -> usize {
    if !text.starts_with(char::is_alphabetic) {
        return 0;
    }
    let word = &text[..prefix_length(text, |it| it.is_alphanumeric() || "_'-".contains(it))];
    word.split("--").next().unwrap_or(word).trim_end_matches('-').len()
}
