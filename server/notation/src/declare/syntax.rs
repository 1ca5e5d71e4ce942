//! The productions and judgments of a file, and the names that they get.

use model::{
    Builtin, Element, Fault, Grammar, Judgment, Mode, Place, Production, Symbol, Term, TermKind, closest,
};
use rustc_hash::{FxHashMap, FxHashSet};
use text_size::TextRange;

use super::marks::Marks;
use super::naming::derived_name;
use super::places::{Found, places};
use super::production::Template;
use super::tokens::{Kind, Written, fault, pieces, stray_metavariable, written};
use super::{Body, Declaration, Entry, Form, Line};
use crate::levels::solid;
use crate::roots::Roots;
use crate::spelling::{excerpt, word_len};

fn all_roots(grammar: &Grammar) -> Vec<Symbol> {
    grammar.categories.iter().flat_map(|category| category.roots.iter().copied()).collect()
}

/// Reads each production as new syntax. Those of subsets are read again, as patterns.
pub fn productions(grammar: &mut Grammar, lines: &mut [Line], entries: &mut [Entry], roots: &Roots) {
    let all_roots = all_roots(grammar);
    let mut drafts = Vec::new();
    for (index, line) in lines.iter_mut().enumerate() {
        for form in &line.forms {
            let mut faults = Vec::new();
            let marks = Marks::of(form, false, &mut faults);
            faults.into_iter().for_each(|fault| entries[line.entry].report(fault));
            let Ok(pieces) = pieces(form.body, roots).map_err(|fault| entries[line.entry].report(fault))
            else {
                continue;
            };
            line.faults.extend(stray_metavariable(&pieces));
            let (written, named) = (written(&pieces, &all_roots), marks.name.is_some());
            line.bodies.push(Body { span: form.body, pieces, named, is_hole: false });
            match written {
                Ok(written) => drafts.push((index, form.body.range, marks, written)),
                Err(fault) => line.faults.push(fault),
            }
        }
    }
    // What a pattern binds depends on productions further down, so binders come in a second round.
    for with_binders in [false, true] {
        let mut made: Vec<Vec<Production>> = vec![Vec::new(); lines.len()];
        for (index, range, marks, written) in &drafts {
            let line = &mut lines[*index];
            let (entry, category) = (&mut entries[line.entry], &grammar.categories[line.category]);
            let mut scratch = (model::SourceMap::new(*range), Vec::new());
            let (map, faults) = if with_binders {
                (&mut *entry.map, &mut line.faults)
            } else {
                (&mut scratch.0, &mut scratch.1)
            };
            let node = map.add(*range);
            let template = Template { written, grammar, roots };
            let mut arguments =
                template.arguments(if with_binders { &marks.binds } else { &[] }, map, faults);
            let is_sole = line.forms.len() == 1
                && grammar.categories.iter().filter(|other| other.name == category.name).count() == 1;
            let term = match role(grammar, category.name, written, is_sole && marks.name.is_none()) {
                Role::Group => continue,
                Role::Transparent if arguments.len() == 1 => arguments.remove(0),
                _ => Term {
                    node,
                    kind: TermKind::Cons(marks.name.map_or("", |name| name.text).into(), arguments),
                },
            };
            let notation = with_binders.then(|| marks.notation(written.elements.clone(), faults));
            let distinct = template.distinct(marks, faults);
            made[*index].push(Production { origin: entry.id.at(node), term, distinct, notation });
        }
        for (line, productions) in lines.iter().zip(made) {
            grammar.categories[line.category].productions = productions;
        }
    }
    for (index, ..) in drafts.iter().filter(|(_, _, marks, _)| marks.environment) {
        let name = grammar.categories[lines[*index].category].name;
        grammar
            .categories
            .iter_mut()
            .filter(|category| category.name == name)
            .for_each(|category| category.environment = true);
    }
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

enum Role {
    Constructor,
    /// It leaves no node: it includes a category, or makes this one a category of sequences.
    Transparent,
    /// `( e )`, which every category has.
    Group,
}

fn role(grammar: &Grammar, category: Symbol, written: &Written, is_sole: bool) -> Role {
    match solid(&written.elements).collect::<Vec<_>>()[..] {
        [Element::Sequence(_)] if is_sole => Role::Transparent,
        [Element::Slot(var)] => match var.category.and_then(|inner| grammar.category(&inner)) {
            Some(inner)
                if inner.runtime
                    || matches!(inner.builtin, Some(Builtin::Int | Builtin::String | Builtin::Bool)) =>
            {
                Role::Constructor
            }
            _ => Role::Transparent,
        },
        [Element::Token(open), Element::Slot(var), Element::Token(close)]
            if *open == "(" && *close == ")" && var.category == Some(category) =>
        {
            Role::Group
        }
        _ => Role::Constructor,
    }
}

/// The notation with nothing but its tokens and the categories of its slots.
pub fn skeleton(elements: &[Element]) -> String {
    let part = |element: &Element| match element {
        Element::Token(token) => format!("\"{token}\""),
        Element::Slot(var) => var.category.map_or(String::new(), |category| category.to_string()),
        Element::Sequence(sequence) => {
            format!("[{} {}]", skeleton(&sequence.row), skeleton(&sequence.separator))
        }
        Element::Space => String::new(),
    };
    solid(elements).map(part).collect::<Vec<_>>().join(" ")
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
    let mut shapes: FxHashMap<Symbol, String> = FxHashMap::default();
    let mut owners: FxHashMap<String, (Symbol, Symbol)> = FxHashMap::default();
    for (index, category) in
        grammar.categories.iter_mut().enumerate().filter(|(_, category)| is_syntax(category))
    {
        let mut line = lines.iter_mut().find(|line| line.category == index);
        let owner = category.name;
        category.productions.retain_mut(|Production { term, notation, origin, .. }| {
            let (TermKind::Cons(name, _), Some(notation)) = (&mut term.kind, notation) else { return true };
            let shape = skeleton(&notation.elements);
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
    for line in lines {
        for form in &line.forms {
            let Some(anchor) = Marks::of(form, false, &mut Vec::new()).anchor else { continue };
            let name = anchor.text.trim().trim_start_matches('@');
            if !shapes.contains_key(&name.into()) {
                let fault = fault(anchor.range, format!("no production is named {}", excerpt(name)));
                let meant = closest(name, shapes.keys().map(|known| known.as_str()));
                line.faults.push(fault.suggest(meant));
            }
        }
    }
}

/// What each judgment is read against.
struct Known {
    roots: Vec<Symbol>,
    /// The judgments so far, by their [`skeleton`].
    by_shape: FxHashMap<String, Symbol>,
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
