//! A grammar as the chart's table.
//!
//! Priorities become sorts. The readings of a nonterminal fall into *classes*, by which of the
//! productions that some slot bars are at their top, and a slot includes the classes that it admits.

use rustc_hash::FxHashMap;

use super::super::index::Index;
use super::super::table::{self, Action, END, Owner, Rule, RuleId, Slot, Table, Terminal};
use super::{Atoms, Goal, Grammar, Part, Place, Production};
use crate::sorts::Sort;

// A terminal of the grammar holds no blank, so these differ from all of them.
pub(super) const DOTS: &str = ".. ";
pub(super) const OPEN: &str = "</ ";
pub(super) const BOUND: &str = "// i />";
pub(super) const CONCRETE: &str = ":concrete: ";

/// Past this, priorities no longer reach through productions that are a lone nonterminal.
const MOST_CLASSES: usize = 4000;

/// What a rule of the table stands for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Step {
    Form {
        production: usize,
        annotated: bool,
    },
    Concrete,
    /// A piece, or a list and a piece. Either of those two may be an item that is written as nothing.
    List {
        item: RuleId,
    },
    Item,
    Dots,
    Comprehension,
    Whole,
}

#[derive(Debug)]
pub(super) struct Compiled {
    pub table: Table,
    pub steps: Vec<Step>,
    pub goals: FxHashMap<Goal, Vec<RuleId>>,
    /// The nonterminal of each class and slot.
    pub owners: FxHashMap<Sort, usize>,
    /// For each nonterminal, the class that no slot bars.
    pub plain: Vec<Sort>,
    /// For each nonterminal that can be written as nothing, a production that says so.
    pub empty: Vec<Option<usize>>,
    /// The terminals, in the order of their texts.
    pub spellings: Vec<(&'static str, Terminal)>,
    pub atoms: Vec<(usize, Atoms)>,
}

struct Compiler<'g> {
    grammar: &'g Grammar,
    out: Compiled,
    /// By parent.
    barred: Vec<Vec<(usize, Place)>>,
    is_barred: Vec<bool>,
    /// For each nonterminal, its classes with the productions at their top.
    classes: Vec<Vec<(Vec<usize>, Sort)>>,
    slots: FxHashMap<(usize, Vec<usize>), Sort>,
}

impl Compiled {
    pub fn new(grammar: &Grammar) -> Compiled {
        let atoms = grammar.sorts.iter().enumerate().filter_map(|(sort, it)| Some((sort, it.atoms?)));
        let out = Compiled {
            table: Table::bare(&model::Grammar::default()),
            steps: Vec::new(),
            goals: FxHashMap::default(),
            owners: FxHashMap::default(),
            plain: Vec::new(),
            empty: empty(grammar),
            spellings: Vec::new(),
            atoms: atoms.collect(),
        };
        let mut compiler = Compiler {
            grammar,
            out,
            barred: vec![Vec::new(); grammar.productions.len()],
            is_barred: vec![false; grammar.productions.len()],
            classes: vec![Vec::new(); grammar.sorts.len()],
            slots: FxHashMap::default(),
        };
        compiler.run();
        let mut compiled = compiler.out;
        for (&(text, owner), terminal) in compiled.table.terminals.iter().zip(0..) {
            if owner == Owner::Production && !text.is_empty() {
                compiled.spellings.push((text.as_str(), terminal));
            }
        }
        compiled.spellings.sort();
        compiled.table.omission = 0;
        compiled.table.index = Index::new(&compiled.table);
        compiled
    }
}

fn empty(grammar: &Grammar) -> Vec<Option<usize>> {
    let mut empty = vec![None; grammar.sorts.len()];
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for (index, production) in grammar.productions.iter().enumerate() {
            let is_absent = |part: &Part| match *part {
                Part::Token(_) => false,
                Part::Slot(sort) => empty[sort].is_some(),
                Part::List { least, .. } => least == 0,
            };
            if empty[production.sort].is_none() && production.parts.iter().all(is_absent) {
                (empty[production.sort], changed) = (Some(index), true);
            }
        }
    }
    empty
}

/// `G ::= G1 , .. , Gn`, whose items are never such lists themselves.
fn regroups(production: &Production) -> bool {
    matches!(&production.parts[..], [Part::List { item, .. }] if item[..] == [Part::Slot(production.sort)])
}

impl Compiler<'_> {
    fn run(&mut self) {
        let grammar = self.grammar;
        let own = (0..grammar.productions.len()).filter(|&it| regroups(&grammar.productions[it]));
        let declared = grammar.priorities.iter().map(|it| (it.child, it.parent, it.place));
        for (child, parent, place) in declared.chain(own.map(|it| (it, it, Place::Any))) {
            self.barred[parent].push((child, place));
            self.is_barred[child] = true;
        }
        self.out.plain = (0..grammar.sorts.len()).map(|sort| self.class(sort, Vec::new())).collect();
        let is_chain = |production: &Production| matches!(production.parts[..], [Part::Slot(_)]);
        let mut tops = Vec::new();
        for (index, production) in grammar.productions.iter().enumerate() {
            tops.push(self.class(production.sort, Vec::from_iter(self.is_barred[index].then_some(index))));
        }
        self.chains();
        for (index, production) in grammar.productions.iter().enumerate() {
            let parts = self.parts(index);
            let name = self.out.table.token(&format!(":{}: ", production.name), Owner::BuiltIn);
            let named = [&[name], &parts[..]].concat();
            let step = |annotated| Step::Form { production: index, annotated };
            if production.is_goal {
                self.goal(Goal::Production(index), parts.clone(), step(false));
                self.goal(Goal::Production(index), named.clone(), step(true));
            }
            self.rule(self.out.plain[production.sort], named, step(true));
            if !is_chain(production) {
                self.rule(tops[index], parts, step(false));
            }
        }
        let concrete = self.out.table.token(CONCRETE, Owner::BuiltIn);
        for sort in 0..grammar.sorts.len() {
            let slot = self.slot(sort, &[]);
            self.rule(self.out.plain[sort], vec![concrete, slot], Step::Concrete);
            let whole = self.goal(Goal::Sort(sort), vec![slot], Step::Whole);
            self.out.goals.entry(Goal::AnySort).or_default().push(whole);
        }
    }

    fn sort(&mut self, owner: usize) -> Sort {
        let sort = self.out.table.sorts.list();
        self.out.owners.insert(sort, owner);
        sort
    }

    fn class(&mut self, sort: usize, tops: Vec<usize>) -> Sort {
        if let Some((_, class)) = self.classes[sort].iter().find(|(known, _)| *known == tops) {
            return *class;
        }
        if !tops.is_empty() && self.out.owners.len() > MOST_CLASSES + self.grammar.productions.len() {
            return self.out.plain[sort];
        }
        let class = self.sort(sort);
        self.classes[sort].push((tops, class));
        class
    }

    /// A production that is a lone nonterminal has a rule for each class of that nonterminal.
    fn chains(&mut self) {
        let grammar = self.grammar;
        let mut done = vec![0; grammar.productions.len()];
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for (index, production) in grammar.productions.iter().enumerate() {
                let [Part::Slot(inner)] = production.parts[..] else { continue };
                while let Some((mut tops, class)) = self.classes[inner].get(done[index]).cloned() {
                    (done[index], changed) = (done[index] + 1, true);
                    if self.barred[index]
                        .iter()
                        .any(|(child, place)| *place == Place::Any && tops.contains(child))
                    {
                        continue;
                    }
                    if let (true, Err(place)) = (self.is_barred[index], tops.binary_search(&index)) {
                        tops.insert(place, index);
                    }
                    let outer = self.class(production.sort, tops);
                    let step = Step::Form { production: index, annotated: false };
                    self.rule(outer, vec![table::Part::Slot(class.into())], step);
                }
            }
        }
    }

    fn slot(&mut self, sort: usize, barred: &[usize]) -> table::Part {
        let matters = |child: &usize| self.classes[sort].iter().any(|(tops, _)| tops.contains(child));
        let key = (sort, barred.iter().copied().filter(matters).collect());
        let slot = match self.slots.get(&key) {
            Some(&slot) => slot,
            None if self.classes[sort].len() == 1 => self.out.plain[sort],
            None => {
                let slot = self.sort(sort);
                for (tops, class) in &self.classes[sort] {
                    if !tops.iter().any(|top| barred.contains(top)) {
                        self.out.table.sorts.include(*class, slot);
                    }
                }
                *self.slots.entry(key).or_insert(slot)
            }
        };
        table::Part::Slot(Slot { optional: self.out.empty[sort].is_some(), ..slot.into() })
    }

    fn parts(&mut self, production: usize) -> Vec<table::Part> {
        let parts = &self.grammar.productions[production].parts;
        let compile = |(position, part): (usize, &Part)| {
            let is_edge = parts.len() > 1 && matches!(part, Part::Slot(_));
            let applies = |place| match place {
                Place::Any => true,
                Place::First => is_edge && position == 0,
                Place::Last => is_edge && position + 1 == parts.len(),
            };
            let barred = self.barred[production].iter().filter(|(_, place)| applies(*place));
            let barred: Vec<usize> = barred.map(|(child, _)| *child).collect();
            self.part(part, &barred)
        };
        parts.iter().enumerate().map(compile).collect()
    }

    fn part(&mut self, part: &Part, barred: &[usize]) -> table::Part {
        let (item, separator, least) = match part {
            Part::Token(text) => return self.out.table.token(text, Owner::Production),
            Part::Slot(sort) => return self.slot(*sort, barred),
            Part::List { item, separator, least } => (item, separator, *least),
        };
        let item: Vec<_> = item.iter().map(|part| self.part(part, barred)).collect();
        let table = &mut self.out.table;
        let separator = Vec::from_iter(separator.map(|text| table.token(&text, Owner::Production)));
        let [dots, open, bound] = [DOTS, OPEN, BOUND].map(|text| [table.token(text, Owner::BuiltIn)]);
        let (list, piece) = (table.sorts.list(), table.sorts.list());
        let optional = !separator.is_empty()
            && item.iter().all(|part| matches!(part, table::Part::Slot(slot) if slot.optional));
        let [earlier, last] = [list, piece].map(|sort| [table::Part::Slot(Slot { optional, ..sort.into() })]);
        let step = Step::List { item: self.rule(piece, item.clone(), Step::Item) };
        self.rule(piece, [&item[..], &separator, &dots, &separator, &item].concat(), Step::Dots);
        self.rule(piece, [&open[..], &item, &bound].concat(), Step::Comprehension);
        self.rule(list, vec![table::Part::Slot(piece.into())], step);
        self.rule(list, [&earlier[..], &separator, &last].concat(), step);
        table::Part::Slot(Slot { optional: least == 0, ..list.into() })
    }

    fn rule(&mut self, sort: Sort, parts: Vec<table::Part>, step: Step) -> RuleId {
        self.out.table.rules.push(Rule::new(sort, parts, Action::Operands));
        self.out.steps.push(step);
        self.out.steps.len() as RuleId - 1
    }

    fn goal(&mut self, goal: Goal, mut parts: Vec<table::Part>, step: Step) -> RuleId {
        parts.push(table::Part::Token(END));
        let rule = self.rule(Sort::GOAL, parts, step);
        self.out.goals.entry(goal).or_default().push(rule);
        rule
    }
}
