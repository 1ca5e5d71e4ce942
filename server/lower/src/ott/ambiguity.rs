//! A clause whose parses differ in meaning.

use std::rc::Rc;

use model::wording::shortened;
use model::{Code, Fault, FormulaKind, Item, Spelling, Term, TermKind, code};
use notation::scannerless::{Shape, Tree};
use syntax::TextRange;

use super::terms::Lowering;
use super::{Definition, Meaning};

pub(super) const AMBIGUOUS: Code = code!(Warning, "ambiguous");

/// `trees` are the parses of one clause, and `text` is that of its item.
pub(super) fn check(definition: &Definition, trees: &[Rc<Tree>], text: &str) -> Option<Fault<TextRange>> {
    let [first, others @ ..] = trees else { return None };
    let is_formula = sort_of(definition, first).is_some_and(|sort| definition.category(sort).is_none());
    let meaning = |tree: &Rc<Tree>| {
        let mut lowering = Lowering::new(definition, [tree]);
        let mut meaning = match is_formula {
            true => lowering.formula(tree),
            false => FormulaKind::Holds(Box::new(lowering.term(tree))).into(),
        };
        meaning.for_each_term_mut(&mut |term| term.walk_mut(&mut respell));
        meaning
    };
    let taken = (!others.is_empty()).then(|| meaning(first))?;
    let other =
        others.iter().find(|other| !has_empty_formula(definition, other) && meaning(other) != taken)?;
    let (first, other) = fork(first, other);
    let [taken, rival] = [first, other].map(|tree| shortened(&grouped(definition, tree, text)));
    let whole = shortened(&text[first.range]);
    let (message, help) = if taken == rival {
        let [taken, rival] = [first, other].map(|tree| head(definition, tree));
        let help = "the first is taken; to choose, put `:name:` before the term, or write the two productions differently";
        (format!("`{whole}` can be read in two ways: as {taken} and as {rival}"), help)
    } else {
        let help = "the first is taken; to choose, add parentheses or a `parsing` line";
        (format!("`{whole}` can be read in two ways: as `{taken}` and as `{rival}`"), help)
    };
    Some(Fault::new(AMBIGUOUS, first.range, message).help(help))
}

/// Substitutions are alike whichever production wrote them, and so is one for a list of one name.
fn respell(term: &mut Term) {
    let TermKind::Subst { new, old, spelling, .. } = &mut term.kind else { return };
    *spelling = Spelling::default();
    for part in [new, old] {
        if let TermKind::Seq(items) = &part.kind
            && let [Item::One(only)] = &items[..]
        {
            **part = only.clone();
        }
    }
}

/// With `formula1 .. formulan`, `not F` is also `not` of no formulas, and then `F`. Nobody means that.
fn has_empty_formula(definition: &Definition, tree: &Tree) -> bool {
    let is_formula = sort_of(definition, tree).is_some_and(|sort| definition.category(sort).is_none());
    (is_formula && tree.range.is_empty()) || tree.children().any(|child| has_empty_formula(definition, child))
}

fn sort_of(definition: &Definition, tree: &Tree) -> Option<usize> {
    match &tree.shape {
        Shape::Name(name) => Some(name.sort),
        Shape::Atom { sort, .. } => Some(*sort),
        Shape::Form { production, .. } => Some(definition.productions[*production].sort),
        Shape::List(_) => None,
    }
}

/// Whether the two are made in the same way of the same pieces of text.
fn agree(first: &Tree, second: &Tree) -> bool {
    let same_top = match (&first.shape, &second.shape) {
        (Shape::Name(a), Shape::Name(b)) => a == b,
        (Shape::Atom { sort: a, .. }, Shape::Atom { sort: b, .. }) => a == b,
        (Shape::Form { production: a, .. }, Shape::Form { production: b, .. }) => a == b,
        (Shape::List(_), Shape::List(_)) => true,
        _ => false,
    };
    same_top && first.children().map(|it| it.range).eq(second.children().map(|it| it.range))
}

/// The first parts in which two parses of one text differ.
fn fork<'t>(first: &'t Tree, second: &'t Tree) -> (&'t Tree, &'t Tree) {
    fn find<'t>(first: &'t Tree, second: &'t Tree) -> Option<(&'t Tree, &'t Tree)> {
        match agree(first, second) {
            true => first.children().zip(second.children()).find_map(|(a, b)| find(a, b)),
            false => Some((first, second)),
        }
    }
    find(first, second).filter(|(found, _)| !found.range.is_empty()).unwrap_or((first, second))
}

/// Past the productions that only include one sort in another.
fn core<'t>(definition: &Definition, mut tree: &'t Tree) -> &'t Tree {
    while let Shape::Form { production, operands, .. } = &tree.shape
        && definition.productions[*production].meaning == Meaning::Same
        && operands[0].range == tree.range
    {
        tree = &operands[0];
    }
    tree
}

fn head(definition: &Definition, tree: &Tree) -> String {
    match &core(definition, tree).shape {
        Shape::Name(name) => format!("a name of `{}`", definition.sorts[name.sort].name),
        Shape::Atom { sort, .. } => format!("an atom of `{}`", definition.sorts[*sort].name),
        Shape::Form { production, .. } => format!("`{}`", definition.productions[*production].name),
        Shape::List(_) => "a list".to_string(),
    }
}

/// Those that are written, with the cells of a list in its place.
fn operands(tree: &Tree) -> Vec<&Tree> {
    let opened = tree.children().flat_map(|child| match child.shape {
        Shape::List(_) => child.children().map(Rc::as_ref).collect(),
        _ => vec![child.as_ref()],
    });
    opened.filter(|operand| !operand.range.is_empty()).collect()
}

/// The text, with parentheses around each operand that has operands at an edge.
fn grouped(definition: &Definition, tree: &Tree, text: &str) -> String {
    let tree = core(definition, tree);
    let (mut shown, mut at) = (String::new(), tree.range.start());
    for child in operands(tree) {
        let is_open = operands(core(definition, child))
            .iter()
            .any(|it| (it.range.start() == child.range.start()) != (it.range.end() == child.range.end()));
        let (open, close) = if is_open { ("(", ")") } else { ("", "") };
        shown +=
            &format!("{}{open}{}{close}", &text[TextRange::new(at, child.range.start())], &text[child.range]);
        at = child.range.end();
    }
    shown + &text[TextRange::new(at, tree.range.end())]
}
