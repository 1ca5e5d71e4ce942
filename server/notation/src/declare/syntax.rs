//! The productions and judgments of a file, and the names that they get.

use std::rc::Rc;

use model::{
    Builtin, Element, Fault, Grammar, ItemId, Judgment, Mode, Place, Production, Sequence, SourceMap, Symbol,
    Term, TermKind, Var, closest,
};
use rustc_hash::{FxHashMap, FxHashSet};
use text_size::TextRange;

use super::marks::Marks;
use super::naming::derived_name;
use super::places::{Found, places};
use super::production::Template;
use super::tokens::{Kind, Piece, Written, fault, pieces, stray_metavariable, written};
use super::{Body, Declaration, Entry, Form, Line};
use crate::levels::solid;
use crate::roots::Roots;
use crate::spelling::{excerpt, word_len};

fn all_roots(grammar: &Grammar) -> Vec<Symbol> {
    grammar.categories.iter().flat_map(|category| category.roots.iter().copied()).collect()
}

/// A production before it has a term.
struct Draft<'t> {
    range: TextRange,
    marks: Marks<'t>,
    written: Written,
}

/// Reads each production as new syntax. Those of subsets are read again, as patterns.
pub fn productions(grammar: &mut Grammar, lines: &mut [Line], entries: &mut [Entry], roots: &Roots) {
    let all_roots = all_roots(grammar);
    // What a pattern binds depends on productions further down, so binders come in a second round.
    let mut binding = Vec::new();
    for (index, line) in lines.iter_mut().enumerate() {
        let (entry, name) = (&mut entries[line.entry], grammar.categories[line.category].name);
        let is_sole =
            line.forms.len() == 1 && grammar.categories.iter().filter(|it| it.name == name).count() == 1;
        let maker = Maker { grammar, roots, category: name, id: entry.id, is_sole };
        let (mut made, mut is_environment) = (Vec::with_capacity(line.forms.len()), false);
        line.bodies.reserve(line.forms.len());
        for form in &line.forms {
            let mut faults = Vec::new();
            let marks = Marks::of(form, false, &mut faults);
            faults.into_iter().for_each(|fault| entry.report(fault));
            let pieces = pieces(form.body, roots).and_then(|pieces| refuse_echo(pieces, name));
            let Ok(pieces) = pieces.map_err(|fault| entry.report(fault)) else { continue };
            line.faults.extend(stray_metavariable(&pieces));
            let (written, named) = (written(&pieces, &all_roots), marks.name.is_some());
            line.bodies.push(Body { span: form.body, pieces, named, is_hole: false });
            let Ok(written) = written.map_err(|fault| line.faults.push(fault)) else { continue };
            is_environment |= marks.environment;
            let draft = Draft { range: form.body.range, marks, written };
            if draft.marks.binds.is_empty() {
                made.extend(maker.production(draft, entry.map, &mut line.faults));
                continue;
            }
            let unbound =
                Draft { marks: draft.marks.without_binders(), written: draft.written.clone(), ..draft };
            let stand_in = maker.production(unbound, &mut SourceMap::new(draft.range), &mut Vec::new());
            binding.push((index, made.len(), is_sole, draft));
            made.extend(stand_in);
        }
        grammar.categories[line.category].productions = made;
        let own = grammar.categories.iter_mut().filter(|category| is_environment && category.name == name);
        own.for_each(|category| category.environment = true);
    }
    let mut bound = Vec::new();
    for (index, place, is_sole, draft) in binding {
        let Line { entry, category, faults, .. } = &mut lines[index];
        let entry = &mut entries[*entry];
        let maker =
            Maker { grammar, roots, category: grammar.categories[*category].name, id: entry.id, is_sole };
        bound.extend(maker.production(draft, entry.map, faults).map(|made| (*category, place, made)));
    }
    bound
        .into_iter()
        .for_each(|(category, place, made)| grammar.categories[category].productions[place] = made);
    drop_bound_keywords(grammar);
    // Until `name_constructors`, each needs only a name of its own.
    let productions = grammar.categories.iter_mut().flat_map(|category| &mut category.productions);
    for (count, production) in productions.enumerate() {
        if let TermKind::Cons(name, _) = &mut production.term.kind
            && name.is_empty()
        {
            *name = format!("{UNNAMED}{count}").as_str().into();
        }
    }
}

/// A lone metavariable of the line's own category is what is left of `E | P` or of `Truth T ::= T | F`.
fn refuse_echo(pieces: Vec<Piece>, category: Symbol) -> Result<Vec<Piece>, Fault<TextRange>> {
    match pieces[..] {
        [Piece { kind: Kind::Metavariable(found), span, .. }] if found.category == category => {
            let word = span.text;
            Err(fault(span.range, format!("`{word}` alone adds nothing to `{category}`")).help(format!(
                "if the `|` beside it is an operator, write `\"|\"`; for a keyword, write `\"{word}\"`"
            )))
        }
        _ => Ok(pieces),
    }
}

/// Makes the productions of one line.
struct Maker<'a> {
    grammar: &'a Grammar,
    roots: &'a Roots,
    category: Symbol,
    id: ItemId,
    /// The category has no other production.
    is_sole: bool,
}

impl Maker<'_> {
    fn production(
        &self,
        Draft { range, marks, written }: Draft,
        map: &mut SourceMap,
        faults: &mut Vec<Fault<TextRange>>,
    ) -> Option<Production> {
        let node = map.add(range);
        let template = Template { written: &written, grammar: self.grammar, roots: self.roots };
        let mut arguments = template.arguments(&marks.binds, map, faults);
        let term = match role(self.grammar, self.category, &written, self.is_sole && marks.name.is_none()) {
            Role::Group => return None,
            Role::Transparent if arguments.len() == 1 => arguments.remove(0),
            _ => {
                Term { node, kind: TermKind::Cons(marks.name.map_or("", |name| name.text).into(), arguments) }
            }
        };
        let distinct = template.distinct(&marks, faults);
        let notation = Some(marks.notation(written.elements, faults));
        Some(Production { origin: self.id.at(node), term, distinct, notation })
    }
}

/// After `@bind(this in e)`, `this` is a name. A production `this` would make it a keyword too.
fn drop_bound_keywords(grammar: &mut Grammar) {
    let mut bound = Vec::new();
    for production in grammar.categories.iter().flat_map(|category| &category.productions) {
        production.term.walk(&mut |term| {
            if let (TermKind::Name { sort, text }, Some(_)) = (&term.kind, &production.notation) {
                bound.push((*sort, [Element::Token(*text)]));
            }
        });
    }
    for (sort, keyword) in bound {
        for category in &mut grammar.categories {
            let includes = |production: &Production| {
                production.term.as_var().is_some_and(|var| var.category == Some(sort))
            };
            if category.productions.iter().any(includes) {
                category.productions.retain(|production| {
                    production.notation.as_ref().is_none_or(|it| it.elements != keyword)
                });
            }
        }
    }
}

const UNNAMED: char = '#';

/// How many missing names get a "did you mean". Each is compared with all the productions.
const MAX_SUGGESTIONS: usize = 20;

enum Role {
    Constructor,
    /// It leaves no node: it includes a category, or makes this one a category of sequences.
    Transparent,
    /// `( e )`, which every category has.
    Group,
}

fn role(grammar: &Grammar, category: Symbol, written: &Written, is_sole: bool) -> Role {
    let mut solids = solid(&written.elements);
    match [(); 4].map(|()| solids.next()) {
        [Some(Element::Sequence(_)), None, ..] if is_sole => Role::Transparent,
        [Some(Element::Slot(var)), None, ..] => match var.category.and_then(|inner| grammar.category(&inner))
        {
            Some(inner)
                if inner.runtime
                    || matches!(inner.builtin, Some(Builtin::Int | Builtin::String | Builtin::Bool)) =>
            {
                Role::Constructor
            }
            _ => Role::Transparent,
        },
        [Some(Element::Token(open)), Some(Element::Slot(var)), Some(Element::Token(close)), None]
            if *open == "(" && *close == ")" && var.category == Some(category) =>
        {
            Role::Group
        }
        _ => Role::Constructor,
    }
}

/// The notation with nothing but its tokens and the categories of its slots.
pub type Skeleton = Vec<Element>;

pub fn skeleton(elements: &[Element]) -> Skeleton {
    let part = |element: &Element| match element {
        Element::Slot(var) => Element::Slot(Var { name: var.category.unwrap_or(var.name), ..*var }),
        Element::Sequence(Sequence { row, separator }) => {
            Element::Sequence(Sequence { row: skeleton(row), separator: skeleton(separator) })
        }
        _ => element.clone(),
    };
    let mut skeleton = Vec::with_capacity(elements.len());
    skeleton.extend(solid(elements).map(part));
    skeleton
}

fn unused(base: String, taken: impl Fn(Symbol) -> bool) -> Symbol {
    let numbered = (2..).map(|number| format!("{base}{number}"));
    std::iter::once(base.clone())
        .chain(numbered)
        .map(|name| Symbol::new(&name))
        .find(|name| !taken(*name))
        .unwrap_or("".into())
}

/// Derives the names that were left out, and reports those that clash or are missing.
pub fn name_constructors(grammar: &mut Grammar, lines: &mut [Line], entries: &[Entry]) {
    let is_syntax = |category: &model::Category| category.subset_of.is_none();
    let all = grammar
        .categories
        .iter()
        .filter(|category| is_syntax(category))
        .flat_map(|category| &category.productions);
    let mut taken: FxHashSet<Symbol> =
        all.filter_map(|production| Some(production.term.as_cons()?.0)).collect();
    let mut shapes: FxHashMap<Symbol, Rc<Skeleton>> = FxHashMap::default();
    let mut owners: FxHashMap<Rc<Skeleton>, (Symbol, Symbol)> = FxHashMap::default();
    for (index, category) in
        grammar.categories.iter_mut().enumerate().filter(|(_, category)| is_syntax(category))
    {
        let mut line = lines.iter_mut().find(|line| line.category == index);
        let owner = category.name;
        category.productions.retain_mut(|Production { term, notation, origin, .. }| {
            let (TermKind::Cons(name, _), Some(notation)) = (&mut term.kind, notation) else { return true };
            let shape = Rc::new(skeleton(&notation.elements));
            let twin = owners.get(&shape).copied();
            if name.starts_with(UNNAMED) {
                let fallback = match &notation.elements[..] {
                    [Element::Slot(var)] => var.category.unwrap_or(owner),
                    _ => owner,
                };
                *name = twin.map_or_else(
                    || unused(derived_name(&notation.elements, &fallback), |name| taken.contains(&name)),
                    |(name, _)| name,
                );
                taken.insert(*name);
            }
            let clash = if twin.is_some_and(|(_, category)| category == owner) {
                Some(format!("`{owner}` already has this production"))
            } else {
                shapes
                    .get(name)
                    .filter(|known| **known != shape)
                    .map(|_| format!("another production is named `{name}`"))
            };
            if let (Some(message), Some(line)) = (&clash, &mut line) {
                line.faults.push(fault(entries[line.entry].map.range(origin.node), message));
                return false;
            }
            shapes.insert(*name, shape.clone());
            owners.insert(shape, (*name, owner));
            true
        });
    }
    let mut suggestions = 0..MAX_SUGGESTIONS;
    for line in lines {
        for form in &line.forms {
            let Some(anchor) = Marks::of(form, false, &mut Vec::new()).anchor else { continue };
            let name = anchor.text.trim().trim_start_matches('@');
            if !shapes.contains_key(&name.into()) {
                let fault = fault(anchor.range, format!("no production is named {}", excerpt(name)));
                let meant =
                    suggestions.next().and_then(|_| closest(name, shapes.keys().map(|known| known.as_str())));
                line.faults.push(fault.suggest(meant));
            }
        }
    }
}

/// What each judgment is read against.
struct Known {
    roots: Vec<Symbol>,
    /// The judgments so far, by their [`skeleton`].
    by_shape: FxHashMap<Skeleton, Symbol>,
}

impl Known {
    fn note(&mut self, judgment: &Judgment) {
        self.by_shape.extend(judgment.notation.iter().map(|it| (skeleton(&it.elements), judgment.name)));
    }
}

pub fn judgments(grammar: &mut Grammar, inherited: &Grammar, entries: &mut [Entry], roots: &Roots) {
    let mut known = Known { roots: all_roots(grammar), by_shape: FxHashMap::default() };
    grammar.judgments.iter().rev().for_each(|judgment| known.note(judgment));
    for entry in entries {
        let Declaration::Judgment(form) = entry.declaration.clone() else { continue };
        let mut faults = Vec::new();
        match judgment(grammar, entry, &form, roots, &known, &mut faults) {
            Err(fault) => faults.push(fault),
            Ok(judgment) => match grammar.judgments.iter_mut().find(|other| other.name == judgment.name) {
                None => {
                    known.note(&judgment);
                    grammar.judgments.push(judgment);
                }
                Some(other) if inherited.judgments.contains(other) => {
                    known.by_shape.retain(|_, name| *name != other.name);
                    known.note(&judgment);
                    *other = judgment;
                }
                Some(other) => {
                    faults.push(fault(form.body.range, format!("another judgment is named `{}`", other.name)))
                }
            },
        }
        faults.into_iter().for_each(|fault| entry.report(fault));
    }
}

fn judgment(
    grammar: &mut Grammar,
    entry: &Entry,
    form: &Form,
    roots: &Roots,
    known: &Known,
    faults: &mut Vec<Fault<TextRange>>,
) -> Result<Judgment, Fault<TextRange>> {
    let marks = Marks::of(form, true, faults);
    let body = pieces(form.body, roots)?;
    faults.extend(stray_metavariable(&body));
    let mut written = written(&body, &known.roots)?;
    if !written.elements.iter().any(|element| matches!(element, Element::Token(_))) {
        return Err(fault(form.body.range, "a judgment needs a symbol or a keyword, as `⊢` or `value`"));
    }
    let (found, elements) = (places(grammar, entry, &mut written, roots), written.elements);
    let mode = if marks.outputs.is_empty() { Mode::Any } else { Mode::In };
    let mut places: Vec<Place> = found.iter().map(|found| Place { var: found.var, mode }).collect();
    for &outputs in &marks.outputs {
        for piece in pieces(outputs, roots)? {
            let place = match piece.kind {
                Kind::Metavariable(named) => {
                    let plain = found.iter().position(|place| Some(place.var) == named.var());
                    plain.or(found
                        .iter()
                        .position(|Found { families, .. }| families.contains(&named.family())))
                }
                Kind::Token(token) if word_len(&token) > 0 => None,
                // The punctuation of a list, or of a sequence that is written out.
                Kind::Token(_) | Kind::Dots => continue,
            };
            match place {
                Some(place) => places[place].mode = Mode::Out,
                None => faults.push(fault(
                    piece.span.range,
                    format!("{} is no place of this judgment", excerpt(piece.span.text)),
                )),
            }
        }
    }
    let twin = known.by_shape.get(&skeleton(&elements)).copied();
    let name = match (marks.name, twin) {
        (Some(name), Some(twin)) if twin != name.text => {
            return Err(fault(form.body.range, format!("the judgment `{twin}` is written in the same way")));
        }
        (Some(name), _) => name.text.into(),
        (None, Some(twin)) => twin,
        (None, None) => unused(derived_name(&elements, "judgment"), |name| {
            grammar.judgments.iter().any(|it| it.name == name)
        }),
    };
    Ok(Judgment { id: entry.id, name, places, notation: Some(marks.notation(elements, faults)) })
}
