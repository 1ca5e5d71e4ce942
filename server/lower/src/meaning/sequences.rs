//! The side conditions on a list form: `distinct l1 .. ln`, `x in x1 .. xn` and `x notin x1 .. xn`.

use model::{Bounds, Formula, FormulaKind, Grammar, Item, Prim, Relation, Term, TermKind, Var};

use super::conditions::Case;

pub(super) fn condition(grammar: &Grammar, words: &[&str], places: &[Var]) -> Option<Vec<Case>> {
    let list = grammar.productions(&places.last()?.category?).next()?.term.unplaced();
    let TermKind::Seq(items) = &list.kind else { return None };
    let [Item::Range(member @ Term { kind: TermKind::Member { family, .. }, .. }, bounds)] = &items[..]
    else {
        return None;
    };
    let each = |formula, bounds: Bounds| Formula::from(FormulaKind::For(Box::new(formula), Box::new(bounds)));
    let differs = |other: Term| Formula::relation(Relation::Unequal, member.clone(), other);
    let first = Term::from(places[0]);
    let (premise, terms) = match *words {
        ["distinct" | "uniq" | "unique" | "nodup", "_"] | ["_", "distinct"] => {
            // No index of Ott's has a subscript.
            let [own, later] = [bounds.index, "j₀".into()].map(Var::named);
            let from = Term::prim(Prim::Add, [own.into(), TermKind::Int(1.into()).into()]);
            let other = TermKind::Member { family: *family, index: Box::new(later.into()) };
            let rest = each(differs(other.into()), Bounds { index: later.name, from, to: bounds.to.clone() });
            (each(rest, Bounds::clone(bounds)), vec![list.clone()])
        }
        _ if places[0].category != family.category => return None,
        ["_", "notin", "_"] => {
            (each(differs(first.clone()), Bounds::clone(bounds)), vec![first, list.clone()])
        }
        ["_", "in", "_"] => {
            (Formula::relation(Relation::In, first.clone(), list.clone()), vec![first, list.clone()])
        }
        _ => return None,
    };
    Some(vec![(vec![premise], terms)])
}
