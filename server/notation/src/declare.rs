//! The declarations of a paper-style file, as a [`Grammar`].

mod keyworded;
mod marks;
mod naming;
mod places;
mod production;
mod subsets;
mod syntax;
mod tokens;

use model::{Builtin, Category, Comment, Fault, Grammar, ItemId, SourceMap, Symbol, closest};
use text_size::TextRange;

use crate::Span;
use crate::read::lexer::name_pattern;
use crate::roots::Roots;
use crate::spelling::{trivia_len, word_len};
use tokens::{Piece, fault};

/// The tables of the parser grow with the square of this.
const MAX_CATEGORIES: usize = 1000;

/// A production or a judgment as it is written.
#[derive(Clone, Debug)]
pub struct Form<'t> {
    pub body: Span<'t>,
    pub annotations: Vec<Annotation<'t>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Annotation<'t> {
    /// Without the `@`.
    pub name: Span<'t>,
    /// Without the parentheses.
    pub arguments: Option<Span<'t>>,
}

#[derive(Clone, Debug)]
pub enum Declaration<'t> {
    Category { given: bool, name: Span<'t>, roots: Vec<Span<'t>>, extends: bool, productions: Vec<Form<'t>> },
    Judgment(Form<'t>),
    Index(Vec<Span<'t>>),
    Comment { delimiters: Vec<Span<'t>>, annotations: Vec<Annotation<'t>> },
    Token { sort: Span<'t>, pattern: Span<'t> },
}

/// A declaration, with the places for its ranges and its faults.
pub struct Entry<'a, 't> {
    pub id: ItemId,
    pub declaration: Declaration<'t>,
    pub map: &'a mut SourceMap,
    pub faults: &'a mut Vec<Fault>,
}

impl Entry<'_, '_> {
    fn report(&mut self, fault: Fault<TextRange>) {
        let Fault { code, at, message, help, .. } = fault;
        self.faults.push(Fault {
            code,
            at: self.id.at(self.map.add(at)),
            message,
            help,
            related: Vec::new(),
        });
    }
}

/// A grammar line of this file.
struct Line<'t> {
    entry: usize,
    category: usize,
    forms: Vec<Form<'t>>,
    bodies: Vec<Body<'t>>,
    /// Those of its productions, which are void if it turns out to be a subset.
    faults: Vec<Fault<TextRange>>,
}

struct Body<'t> {
    span: Span<'t>,
    pieces: Vec<Piece<'t>>,
    named: bool,
    is_hole: bool,
}

/// Adds a file's declarations to what it inherits. A category or judgment that is stated again
/// replaces the inherited one, unless it starts with dots.
pub fn declare(inherited: &Grammar, entries: &mut [Entry]) -> Grammar {
    let mut grammar = inherited.clone();
    grammar.lexicon.declared = true;
    let restated = |category: &Category| {
        let restates = |entry: &Entry| matches!(&entry.declaration, Declaration::Category { name, extends: false, .. } if category.name == name.text);
        entries.iter().any(restates)
    };
    grammar.categories.retain(|category| !restated(category));
    let (mut lines, mut is_refused) = (Vec::new(), false);
    for (index, entry) in entries.iter_mut().enumerate() {
        let outcome = match entry.declaration.clone() {
            Declaration::Category { name, .. } if grammar.categories.len() >= MAX_CATEGORIES => {
                let message = format!("a language can have at most {MAX_CATEGORIES} grammar lines");
                let help = "this line and the later ones are left out";
                if std::mem::replace(&mut is_refused, true) {
                    Ok(())
                } else {
                    Err(fault(name.range, message).help(help))
                }
            }
            Declaration::Category { given, name, roots, extends, productions } => {
                head(&grammar, inherited, entry, name, &roots, extends).map(|category| {
                    let mut category = Category { given: given || category.given, ..category };
                    if given && category.roots.is_empty() {
                        category.roots.push(category.name);
                    }
                    let place = grammar.categories.len();
                    lines.push(Line {
                        entry: index,
                        category: place,
                        forms: productions,
                        bodies: Vec::new(),
                        faults: Vec::new(),
                    });
                    grammar.categories.push(category);
                })
            }
            Declaration::Index(names) => {
                grammar.indices.extend(names.iter().map(|name| Symbol::new(name.text)));
                grammar.indices.sort();
                grammar.indices.dedup();
                Ok(())
            }
            Declaration::Comment { delimiters, annotations } => {
                comment(&delimiters, &annotations, entry.map.range(Default::default()))
                    .map(|comment| grammar.lexicon.comments.push(comment))
            }
            Declaration::Judgment(_) | Declaration::Token { .. } => Ok(()),
        };
        outcome.unwrap_or_else(|fault| entry.report(fault));
    }
    let roots = Roots::new(&grammar);
    for line in &mut lines {
        builtin(&mut grammar, line, &roots).unwrap_or_else(|fault| entries[line.entry].report(fault));
    }
    syntax::productions(&mut grammar, &mut lines, entries, &roots);
    syntax::judgments(&mut grammar, inherited, entries, &roots);
    subsets::find(&mut grammar, &mut lines);
    syntax::name_constructors(&mut grammar, &mut lines, entries);
    subsets::read(&mut grammar, &mut lines, entries);
    for line in lines {
        line.faults.into_iter().for_each(|fault| entries[line.entry].report(fault));
    }
    for entry in entries {
        if let Declaration::Token { sort, pattern } = entry.declaration {
            token(&mut grammar, sort, pattern).unwrap_or_else(|fault| entry.report(fault));
        }
    }
    grammar
}

/// The category of a grammar line, with no productions yet.
fn head(
    grammar: &Grammar,
    inherited: &Grammar,
    entry: &mut Entry,
    name: Span,
    roots: &[Span],
    extends: bool,
) -> Result<Category, Fault<TextRange>> {
    let earlier = grammar.category(name.text);
    let mut category = match earlier {
        None if extends => {
            let fault = fault(name.range, format!("there is no category `{}` to extend", name.text));
            return Err(fault.help("leave out the dots to declare it").suggest(closest(
                name.text,
                grammar.categories.iter().map(|category| category.name.as_str()),
            )));
        }
        Some(_) if !extends => {
            let help = "to add productions, start them with `... |`";
            return Err(fault(name.range, format!("`{}` is declared twice", name.text)).help(help));
        }
        Some(Category { builtin: Some(_), .. }) => {
            return Err(fault(
                name.range,
                format!("`{}` is a built-in sort, which cannot be extended", name.text),
            ));
        }
        Some(earlier) => {
            Category { id: entry.id, roots: Vec::new(), productions: Vec::new(), ..earlier.clone() }
        }
        None => Category::new(entry.id, name.text.into(), Vec::new()),
    };
    let known = earlier.or(inherited.category(name.text));
    if roots.is_empty() {
        category.roots = known.map_or_else(Vec::new, |known| known.roots.clone());
    }
    for root in roots {
        let text = Symbol::new(root.text);
        match grammar
            .categories
            .iter()
            .find(|other| other.name != category.name && other.roots.contains(&text))
        {
            Some(other) => entry
                .report(fault(root.range, format!("`{text}` is already a metavariable of `{}`", other.name))),
            None => category.roots.push(text),
        }
    }
    Ok(category)
}

fn words(mut span: Span) -> Vec<Span> {
    let mut words = Vec::new();
    loop {
        span = span.part(trivia_len(span.text), span.text.len());
        let len = span.text.find(char::is_whitespace).unwrap_or(span.text.len());
        if len == 0 {
            return words;
        }
        words.push(span.part(0, len));
        span = span.part(len, span.text.len());
    }
}

/// A built-in sort is one only as a category's sole production.
fn builtin(grammar: &mut Grammar, line: &mut Line, roots: &Roots) -> Result<(), Fault<TextRange>> {
    let name = grammar.categories[line.category].name;
    let is_extension = grammar.categories[..line.category].iter().any(|earlier| earlier.name == name);
    let ([form], false) = (&line.forms[..], is_extension) else { return Ok(()) };
    let words = words(form.body);
    let category = |word: &Span| {
        let found = roots
            .whole(word.text)
            .map(|found| found.category)
            .or(grammar.category(word.text).map(|found| found.name));
        let builtin = ["int", "string", "bool"].contains(&word.text).then(|| word.text.into());
        found
            .or(builtin)
            .ok_or_else(|| fault(word.range, format!("`{}` is no metavariable and no category", word.text)))
    };
    let plain = words.iter().all(|word| word_len(word.text) > 0 && !word.text.contains(['(', ',']));
    let builtin = match (words.first().map(|word| word.text), words.get(1..).unwrap_or(&[])) {
        (Some("name"), []) => Ok(Builtin::Name),
        (Some("int"), []) => Ok(Builtin::Int),
        (Some("string"), []) => Ok(Builtin::String),
        (Some("bool"), []) => Ok(Builtin::Bool),
        (Some("map"), [key, value]) if plain => {
            category(key).and_then(|key| Ok(Builtin::Map(key, category(value)?)))
        }
        (Some("set"), [element]) if plain => category(element).map(Builtin::Set),
        (Some("bag"), [element]) if plain => category(element).map(Builtin::Bag),
        (Some("map"), _) if plain => {
            Err(fault(form.body.range, "a map needs a key and a value, as in `map x T`"))
        }
        (Some("set" | "bag"), _) if plain => {
            Err(fault(form.body.range, "this needs one kind of element, as in `set x`"))
        }
        _ => return Ok(()),
    };
    let marks = marks::Marks::of(form, false, &mut line.faults);
    let category = &mut grammar.categories[line.category];
    category.runtime = marks.runtime;
    line.forms.clear();
    category.builtin = Some(builtin?);
    Ok(())
}

fn comment(
    delimiters: &[Span],
    annotations: &[Annotation],
    whole: TextRange,
) -> Result<Comment, Fault<TextRange>> {
    if let Some(Annotation { name, .. }) =
        annotations.iter().find(|annotation| annotation.name.text != "nested")
    {
        return Err(fault(name.range, "a comment can only be `@nested`"));
    }
    match delimiters {
        [open, close @ ..]
            if close.len() <= 1 && delimiters.iter().all(|delimiter| !delimiter.text.trim().is_empty()) =>
        {
            let close = close.first().map(|close| close.text.to_string());
            Ok(Comment { open: open.text.to_string(), close, nested: !annotations.is_empty() })
        }
        _ => Err(fault(whole, "expected what opens a comment, and what closes it unless its line does")),
    }
}

fn token(grammar: &mut Grammar, sort: Span, pattern: Span) -> Result<(), Fault<TextRange>> {
    let names = grammar.categories.iter().filter(|category| category.builtin == Some(Builtin::Name));
    let named = names
        .into_iter()
        .find(|category| category.name == sort.text || category.roots.contains(&sort.text.into()));
    let built_in = ["name", crate::read::lexer::INTEGERS].contains(&sort.text);
    let Some(name) = named.map(|category| category.name).or(built_in.then(|| sort.text.into())) else {
        return Err(fault(
            sort.range,
            format!("expected `name`, `int` or a category of names, found `{}`", sort.text),
        ));
    };
    match name_pattern(pattern.text) {
        Err(error) => return Err(fault(pattern.range, format!("this is no regular expression: {error}"))),
        Ok(regex) if regex.is_match("") => {
            return Err(fault(pattern.range, "this matches the empty text, which is no name"));
        }
        Ok(_) => grammar.lexicon.tokens.push((name, pattern.text.to_string())),
    }
    Ok(())
}
