//! Beside `e1, ..., en`, a lone `e1` is the first of them.

use model::{Formula, Item, Term, TermKind, Var};

/// `terms` and `formulas` are all those of one rule or clause.
pub(super) fn identify(mut terms: Vec<&mut Term>, mut formulas: Vec<&mut Formula>) {
    let mut visit = |visit: &mut dyn FnMut(&mut Term)| {
        terms.iter_mut().for_each(|term| term.walk_mut(visit));
        formulas.iter_mut().for_each(|formula| formula.for_each_term_mut(&mut |term| term.walk_mut(visit)));
    };
    let mut firsts: Vec<(Var, Var, Term)> = Vec::new();
    visit(&mut |term| {
        let (TermKind::Seq(items) | TermKind::Map(items) | TermKind::Set(items) | TermKind::Bag(items)) =
            &term.kind
        else {
            return;
        };
        for item in items {
            let Item::Range(element, bounds) = item else { continue };
            let TermKind::Int(from) = &bounds.from.kind else { continue };
            element.walk(&mut |part| {
                if let TermKind::Member { family, index } = &part.kind
                    && index.as_var().is_some_and(|index| index.name == bounds.index)
                {
                    let root = family.name.trim_end_matches('\'');
                    let name = format!("{root}{from}{}", &family.name[root.len()..]).as_str().into();
                    firsts.push((Var { name, ..*family }, *family, bounds.from.clone()));
                }
            });
        }
    });
    if firsts.is_empty() {
        return;
    }
    visit(&mut |term| {
        if let Some((_, family, from)) = firsts.iter().find(|(first, ..)| term.as_var() == Some(*first)) {
            let index = Box::new(Term { node: term.node, kind: from.kind.clone() });
            term.kind = TermKind::Member { family: *family, index };
        }
    });
}
