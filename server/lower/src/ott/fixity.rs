//! How tightly each production binds where nothing says so: as papers usually mean it.
//!
//! This chooses among the parses of an ambiguous clause, and places the parentheses of printed terms.

use notation::scannerless::{Custom, Place, Priority};

use super::{Definition, Element, Meaning, Production};

const CLOSED: u32 = 0;
/// And the prefix forms of meta productions, as `[x |-> v] t`.
const POSTFIX: u32 = 10;
const JUXTAPOSITION: u32 = 20;
/// `succ t`
const APPLIED_KEYWORD: u32 = 30;
const PRODUCT: u32 = 40;
const INFIX: u32 = 50;
const ARROW: u32 = 60;
const ASSIGNMENT: u32 = 70;
/// Binders, `if` and their like.
const PREFIX: u32 = 80;
const SEQUENCE: u32 = 90;

/// A chain of `<=` lines that is longer is followed only this far.
const ROUNDS: usize = 32;

/// One for each production.
pub(super) fn customs(definition: &Definition, priorities: &[Priority]) -> Vec<Custom> {
    let mut customs: Vec<Custom> = definition.productions.iter().map(|it| custom(definition, it)).collect();
    for Priority { child, place, .. } in priorities.iter().filter(|it| it.child == it.parent) {
        customs[*child].groups_right = *place == Place::First;
    }
    let is_open = |it: &&Priority| {
        it.child != it.parent && [it.child, it.parent].iter().all(|&it| customs[it].level != CLOSED)
    };
    let open: Vec<&Priority> = priorities.iter().filter(is_open).collect();
    let pairs: rustc_hash::FxHashSet<(usize, usize)> = open.iter().map(|it| (it.child, it.parent)).collect();
    for _ in 0..ROUNDS {
        for &&Priority { child, parent, place } in &open {
            let is_mutual = pairs.contains(&(parent, child));
            if is_mutual || place == Place::Any {
                customs[child].level =
                    customs[child].level.max(customs[parent].level + u32::from(!is_mutual));
            }
        }
    }
    customs
}

fn custom(definition: &Definition, production: &Production) -> Custom {
    let top = definition.top(production.sort);
    let opens = |edge: Option<&Element>| {
        edge.and_then(Element::as_slot).is_some_and(|slot| definition.top(slot.sort) == top)
    };
    let elements = &production.elements;
    let [first, last] = [
        elements.first().and_then(|it| it.flattened().first()),
        elements.last().and_then(|it| it.flattened().last()),
    ];
    let token = elements.iter().find_map(Element::as_token);
    let (level, groups_right) = match (opens(first), opens(last), token) {
        (false, false, _) => (CLOSED, false),
        _ if production.meaning == Meaning::Substitution => (POSTFIX, !opens(first)),
        (true, false, _) => (POSTFIX, false),
        (true, true, None) if elements.len() == 2 => (JUXTAPOSITION, false),
        (true, true, Some(";")) => (SEQUENCE, true),
        (_, true, Some(":=")) => (ASSIGNMENT, true),
        (true, true, Some("*" | "/" | "×" | "/\\" | "&&" | "∧")) => (PRODUCT, false),
        (true, true, Some("::")) => (ARROW, true),
        (true, true, Some(token))
            if token.len() > 1 && (token.ends_with('>') || token.contains(['→', '⇒', '⊸']))
                || token == "-o" =>
        {
            (ARROW, true)
        }
        (true, true, _) => (INFIX, false),
        (false, true, _) if elements.len() == 2 => (APPLIED_KEYWORD, true),
        (false, true, _) => (PREFIX, true),
    };
    let cost = match production.meaning {
        Meaning::Constructor | Meaning::Same | Meaning::Judgment(_) => 0,
        Meaning::Condition | Meaning::Opaque => 3,
        _ => 2,
    };
    Custom { level, groups_right, cost }
}
