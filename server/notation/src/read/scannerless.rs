//! Reading as Ott does: no longest match, no precedence but what is declared, and every parse.
//!
//! The chart is the one that reads all notation. What differs is the table that it runs, the
//! lattice that it is given, and that the result is a few trees and not one term.

mod compile;
mod forest;
mod lex;
mod names;
mod tree;

use std::rc::Rc;

use model::wording::{article, either};
use model::{Cancelled, Fault, Stop, Symbol, closest};
use text_size::TextRange;

use super::chart::{Chart, Failure};
use super::lexer::{Lattice, Reading};
use super::table::{self, END};
use super::{Mode, Read, Span, complaint};
use crate::NO_PARSE;
use crate::spelling::{excerpt, prefix_length};
use compile::{Compiled, Step};
pub use names::{Name, Names, Suffix};
pub use tree::{Extent, Piece, Shape, Tree};

const MOST_CHOICES: usize = 8;

/// Sorts and productions are numbered by their places here.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Grammar {
    pub sorts: Vec<Sort>,
    pub productions: Vec<Production>,
    pub priorities: Vec<Priority>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Sort {
    pub name: Symbol,
    pub atoms: Option<Atoms>,
    /// The sorts that its symbolic names also stand for.
    pub within: Vec<usize>,
}

/// The concrete words that a sort admits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Atoms {
    Words,
    Lower,
    Upper,
    Numerals,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Production {
    pub name: Symbol,
    pub sort: usize,
    pub parts: Vec<Part>,
    /// It may not stand in a concrete term.
    pub meta: bool,
    /// It can be asked for by itself, as a judgment is in a conclusion.
    pub is_goal: bool,
    pub custom: Custom,
}

/// How people usually read a production. It orders the parses, and rules none out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Custom {
    /// Higher is looser.
    pub level: u32,
    pub groups_right: bool,
    /// What counts against each use.
    pub cost: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    Token(Symbol),
    Slot(usize),
    List { item: Vec<Part>, separator: Option<Symbol>, least: usize },
}

/// Rules out `child` as an operand of `parent`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Priority {
    pub child: usize,
    pub parent: usize,
    pub place: Place,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    Any,
    First,
    Last,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Goal {
    Sort(usize),
    Production(usize),
    AnySort,
}

#[derive(Debug)]
pub struct Parser {
    grammar: Grammar,
    names: Names,
    compiled: Compiled,
}

impl PartialEq for Parser {
    fn eq(&self, other: &Parser) -> bool {
        self.grammar == other.grammar && self.names == other.names
    }
}

impl Eq for Parser {}

impl Default for Parser {
    fn default() -> Parser {
        Parser::new(Grammar::default(), Names::default())
    }
}

impl Parser {
    pub fn new(grammar: Grammar, names: Names) -> Parser {
        Parser { compiled: Compiled::new(&grammar), grammar, names }
    }

    pub fn grammar(&self) -> &Grammar {
        &self.grammar
    }

    pub fn names(&self) -> &Names {
        &self.names
    }

    /// The likeliest few parses, the likeliest first. There is at least one.
    pub fn parse(&self, goal: Goal, span: Span, cancelled: Cancelled) -> Read<Vec<Rc<Tree>>> {
        let goals = self.compiled.goals.get(&goal).map_or(&[][..], Vec::as_slice);
        let lattice = &self.lex(span.text);
        let mut chart = Chart::new(&self.compiled.table, lattice, Mode::Rule, cancelled);
        match chart.parse(goals) {
            Ok(root) => forest::trees(self, lattice, &chart, span, root, cancelled),
            Err(Failure::TooDeep(_)) => Err(complaint::too_deep(span.range)),
            Err(Failure::Stopped(stop)) => Err(stopped(stop, span.range)),
            Err(Failure::Stuck(position)) => {
                chart = Chart::new(&self.compiled.table, lattice, Mode::Rule, cancelled);
                chart.inspected = position;
                // It fails again, and leaves what was expected in the chart.
                drop(chart.parse(goals));
                Err(self.stuck(&chart, lattice, span, position))
            }
        }
    }

    fn describe(&self, sort: usize) -> String {
        let name = self.grammar.sorts[sort].name;
        format!("{} `{name}`", article(&name))
    }

    /// What finishes a form comes before the operators that could prolong an operand.
    fn expected(&self, chart: &Chart, position: u32) -> String {
        let Compiled { table, steps, owners, .. } = &self.compiled;
        let mut choices: Vec<(bool, String)> = Vec::new();
        for item in chart.waiting_at(position) {
            let rule = &table.rules[item.rule as usize];
            let is_operator = item.dot == 1
                && matches!(rule.parts[0], table::Part::Slot(slot) if owners.get(&slot.sort) == owners.get(&rule.sort));
            let mut part = chart.next_part(item);
            while let table::Part::Slot(slot) = part
                && !owners.contains_key(&slot.sort)
                && let Some(first) = table.rules.iter().find(|rule| rule.sort == slot.sort)
            {
                part = &first.parts[0];
            }
            let choice = match part {
                table::Part::Token(END) => "the end of the line".to_string(),
                table::Part::Token(_)
                    if item.dot == 0
                        && matches!(steps[item.rule as usize], Step::Form { annotated: true, .. }) =>
                {
                    continue;
                }
                table::Part::Token(terminal) => format!("`{}`", table.terminals[*terminal as usize].0.trim()),
                table::Part::Slot(slot) => self.describe(owners[&slot.sort]),
            };
            choices.push((is_operator || steps[item.rule as usize] == Step::Dots, choice));
        }
        choices.sort();
        let mut distinct: Vec<String> = Vec::new();
        for (_, choice) in choices {
            if !distinct.contains(&choice) {
                distinct.push(choice);
            }
        }
        if distinct.len() > MOST_CHOICES {
            let more = distinct.split_off(MOST_CHOICES - 1).len();
            distinct.push(format!("one of {more} others"));
        }
        either(&distinct)
    }

    fn stuck(&self, chart: &Chart, lattice: &Lattice, span: Span, position: u32) -> Fault<TextRange> {
        let wanted = self.expected(chart, position);
        let at = lattice.offset(position).min(span.text.len());
        let rest = &span.text[at..];
        let Some(first) = rest.chars().next() else {
            let before = lattice
                .edges
                .iter()
                .find(|edge| edge.to == position && edge.reading != Reading::Terminal(END));
            let last = before.map_or(span, |edge| span.part(lattice.offset(edge.from), edge.end as usize));
            return Fault::new(
                NO_PARSE,
                last.range,
                format!("expected {wanted} after {}", excerpt(last.text)),
            );
        };
        if let Some(name) = lex::annotation(rest)
            .filter(|_| lattice.from(position).iter().all(|edge| edge.end as usize == at + 1))
        {
            let known = self.grammar.productions.iter().map(|production| production.name.as_str());
            let fault = Fault::new(
                NO_PARSE,
                span.part(at, at + name.len() + 2).range,
                format!("expected {wanted}, found `:{name}:`"),
            );
            return match closest(name, known) {
                Some(meant) => fault.help(format!("did you mean `:{meant}:`?")),
                None => fault.help("between colons goes the full name of a production, or `concrete`"),
            };
        }
        let word = prefix_length(rest, lex::continues_atom).max(first.len_utf8());
        let longest = lattice.from(position).iter().map(|edge| edge.end as usize).max();
        let found = span.part(at, longest.unwrap_or(0).max(at + word));
        let sort = self.names.whole(found.text).first().map(|name| format!(", {}", self.describe(name.sort)));
        let message = format!("expected {wanted}, found {}{}", excerpt(found.text), sort.unwrap_or_default());
        let fault = Fault::new(NO_PARSE, found.range, message);
        match first {
            '%' => fault.help("among rules, a comment must have a line of its own"),
            _ if first.is_ascii_digit() && self.compiled.spellings.iter().any(|it| it.0 == found.text) => {
                fault.help(format!(
                    "a production has `{0}` as a terminal, so it is no numeral; add `| {0} :: S :: NAME`",
                    found.text
                ))
            }
            _ if longest.is_some() || !first.is_alphabetic() => fault,
            _ => fault.help("it is no terminal, and no root with a suffix").suggest(self.meant(found.text)),
        }
    }

    /// The terminal or root that the word is likeliest a misspelling of.
    pub fn meant(&self, word: &str) -> Option<&'static str> {
        let stem = word.trim_end_matches(|it: char| it.is_ascii_digit() || it == '\'');
        let terminals = self.compiled.spellings.iter().map(|(text, _)| *text);
        let words = terminals.filter(|text| text.starts_with(char::is_alphabetic));
        closest(word, words).or_else(|| closest(stem, self.names.roots().map(Symbol::as_str)))
    }
}

fn too_ambiguous(range: TextRange) -> Fault<TextRange> {
    complaint::too_ambiguous(range).help("add parentheses, or a `parsing` line")
}

fn stopped(stop: Stop, range: TextRange) -> Fault<TextRange> {
    if stop == Stop::Spent { too_ambiguous(range) } else { complaint::stopped(stop, range) }
}
