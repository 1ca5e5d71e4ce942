//! What may follow the first part of a formula, for an editor to offer.

use model::{Grammar, Symbol};

use super::chart::{Chart, Failure};
use super::lexer::{Lexer, Scope};
use super::table::{Action, END, Part, Table};
use super::{Context, Wanted};
use crate::sorts::{Kind, Sort};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Expected {
    /// The categories whose terms fit.
    pub categories: Vec<Symbol>,
    /// The language's own tokens that go on with a form that has begun.
    pub tokens: Vec<Symbol>,
    pub formula: bool,
}

/// No token starts with it, so every reading stops there.
const STOP: char = '\u{1}';

pub(super) fn after(
    (grammar, table, lexer): (&Grammar, &Table, &Lexer),
    wanted: Wanted,
    text: &str,
    context: &Context,
) -> Option<Expected> {
    let goals = table.goals.get(&super::general::goal(table, wanted))?;
    let scope = Scope { table, context, terminals: None, reserved: None, runtime: Default::default() };
    let lattice = lexer.lex(&format!("{text} {STOP}"), &scope);
    let Err(Failure::Stuck(position)) =
        Chart::new(table, &lattice, context.mode, context.cancelled).parse(goals)
    else {
        return None;
    };
    if lattice.offset(position) < text.trim_end().len() {
        return None;
    }
    let mut chart = Chart::new(table, &lattice, context.mode, context.cancelled);
    chart.inspected = position;
    drop(chart.parse(goals));

    let (mut expected, mut sorts, mut pending) = (Expected::default(), Vec::new(), vec![position]);
    while let Some(at) = pending.pop() {
        for item in chart.waiting_at(at) {
            let rule = &table.rules[item.rule as usize];
            let is_own = rule.declared || matches!(rule.action, Action::Judgment { steps: false, .. });
            // A form that has not begun asks for nothing, but a judgment may open a formula.
            if item.from == at && rule.sort != Sort::GOAL && !(is_own && rule.sort == Sort::FORMULA) {
                continue;
            }
            match chart.next_part(item) {
                Part::Slot(slot) if slot.sort == Sort::GROUP => {
                    pending.extend((item.from < at && !pending.contains(&item.from)).then_some(item.from))
                }
                Part::Slot(slot) if slot.sort == Sort::FORMULA => expected.formula = true,
                Part::Slot(slot) if table.sorts.kind(slot.sort) == Kind::List => {
                    let rows = table.rules.iter().filter(|row| row.sort == slot.sort);
                    sorts.extend(rows.filter_map(|row| row.slots().next()).map(|slot| slot.sort));
                }
                Part::Slot(slot) => sorts.push(slot.sort),
                Part::Token(token) if *token != END && is_own && at == position => {
                    expected.tokens.push(table.terminals[*token as usize].0.as_str().into())
                }
                Part::Token(_) => {}
            }
        }
    }
    sorts.sort();
    sorts.dedup();
    let fits = |name: &Symbol| sorts.iter().any(|sort| table.sorts.within(table.sorts.of(*name), *sort));
    expected.categories = grammar.categories.iter().map(|line| line.name).filter(fits).collect();
    expected.tokens.sort();
    expected.tokens.dedup();
    Some(expected)
}
