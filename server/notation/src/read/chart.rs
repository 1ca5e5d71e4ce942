//! A chart parser for any context-free grammar, with sorts, precedence and costs.
//!
//! It is Earley's algorithm with three changes that keep it near-linear:
//! - Nothing is predicted. A rule starts when its first part has been read and some waiting slot
//!   can begin with it, at a precedence that the slot allows.
//! - An item is kept only if the next token can continue it.
//! - A long reading that led nowhere is remembered with the token after it. So a chain such as
//!   `a; b; c; …` is not folded up again after each link.
//!
//! Each reading keeps its cheapest derivation, and those that cost the same as its rivals.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::hash_map::Entry;

use model::{Budget, Cancelled, MAX_DEPTH, Stop};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Mode;
use super::index::{Reach, Start};
use super::lexer::{Edge, Lattice, Reading};
use super::table::{Action, Cost, Part, RuleId, Shorthand, Slot, Sorting, Table};
use crate::levels::{CLOSED, Level, POSTFIX};
use crate::sorts::{Kind, Sort};

pub const NONE: u32 = u32::MAX;
/// Readings over fewer tokens are quicker to redo than to remember.
const WORTH_REMEMBERING: u32 = 12;
/// So many rules that start alike are worth sifting.
const CROWD: usize = 32;
const WORK: u64 = 1_000_000;
const WORK_PER_TOKEN: u64 = 300;
const APPLIED_OPERATOR: Cost = 2;
/// Enough for a prefix substitution to win over the postfix one.
const SPACED_AS_PREFIX: Cost = -20;
/// In a rule, `n1 + n2` where a term is asked for is arithmetic only if it cannot be syntax.
const COMPUTED_INJECTION: Cost = 100;

/// All that decides where a reading fits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Shape {
    pub sort: Sort,
    left: Level,
    right: Level,
    dangling: bool,
    /// It is a built-in operation, and no literal.
    computed: bool,
}

/// A finished reading of some tokens.
#[derive(Clone, Copy, Debug)]
pub struct Node {
    pub shape: Shape,
    pub from: u32,
    /// The offset at which its text ends.
    pub end: u32,
    /// [`NONE`] for a leaf.
    pub rule: RuleId,
    /// The last link of its derivation, or the edge of a leaf.
    pub link: u32,
    pub rival: u32,
    cost: Cost,
    depth: u32,
}

/// One operand of a derivation, after those of `before`.
#[derive(Clone, Copy, Debug)]
pub struct Link {
    pub before: u32,
    /// [`NONE`] where the operand was left out.
    pub node: u32,
    pub rival: u32,
}

/// A rule that has been read up to `dot`.
#[derive(Clone, Copy, Debug)]
pub struct Item {
    pub rule: RuleId,
    pub dot: u32,
    pub from: u32,
    shape: Shape,
    link: u32,
    cost: Cost,
    depth: u32,
}

#[derive(Debug)]
pub enum Failure {
    /// No reading gets past this position.
    Stuck(u32),
    TooDeep(u32),
    Stopped(Stop),
}

/// A reading that is well formed but of the wrong sort.
#[derive(Clone, Copy, Debug)]
pub enum Clash {
    Misplaced { from: u32, end: u32, sort: Sort },
    Compared { from: u32, end: u32, sorts: [Sort; 2] },
}

pub struct Chart<'a> {
    table: &'a Table,
    lattice: &'a Lattice,
    mode: Mode,
    /// Whether formulas may be negated and joined.
    pub connectives: bool,
    /// At this position items are kept whatever comes next, to say what was expected.
    pub inspected: u32,
    /// Whether to pass over the rules of a crowd that need a token which the text lacks. The readings are
    /// the same, but where there is none the chart may stop earlier.
    pub sifts: bool,
    /// Once a crowd has been sifted, whether the text has each terminal.
    pub present: Option<Vec<bool>>,
    pub clash: Option<Clash>,
    pub nodes: Vec<Node>,
    pub links: Vec<Link>,
    items: Vec<Item>,
    /// Where each position's waiting items start.
    sets: Vec<u32>,
    at: u32,
    end: u32,
    furthest: u32,
    budget: Budget<'a>,
    /// What has not been charged yet.
    work: usize,
    waiting: FxHashMap<(RuleId, u32, u32, Shape), u32>,
    /// Readings that end here, each with the node that completed it.
    candidates: Vec<(Node, u32)>,
    /// The shortest and then the cheapest first, so that a node is final when it is used.
    agenda: BinaryHeap<(u32, Reverse<Cost>, Reverse<u32>)>,
    /// Which node led to which, with [`NONE`] for a waiting item.
    uses: Vec<(u32, u32)>,
    dead: FxHashSet<(u32, Shape, u64)>,
}

impl<'a> Chart<'a> {
    pub fn new(table: &'a Table, lattice: &'a Lattice, mode: Mode, cancelled: Cancelled<'a>) -> Chart<'a> {
        let expected = 2 * lattice.len();
        Chart {
            table,
            lattice,
            mode,
            connectives: true,
            inspected: NONE,
            sifts: false,
            present: None,
            clash: None,
            nodes: Vec::with_capacity(expected),
            links: Vec::with_capacity(expected),
            items: Vec::with_capacity(expected),
            sets: Vec::with_capacity(lattice.len()),
            at: 0,
            end: 0,
            furthest: 0,
            budget: Budget::new(WORK, cancelled),
            work: 0,
            waiting: FxHashMap::default(),
            candidates: Vec::new(),
            agenda: BinaryHeap::new(),
            uses: Vec::new(),
            dead: FxHashSet::default(),
        }
    }

    /// The node of the whole text.
    pub fn parse(&mut self, goals: &[RuleId]) -> Result<u32, Failure> {
        let lattice = self.lattice;
        self.sets.push(0);
        for &goal in goals {
            if let Some(item) = self.begin((goal, 0), 0) {
                self.settle(item, NONE);
            }
        }
        // The edges that have started and not ended.
        let mut open: Vec<u32> = Vec::new();
        let mut started = 0;
        for at in 1..lattice.len() as u32 {
            self.sets.push(self.items.len() as u32);
            let leaving = lattice.from(at - 1).len() as u32;
            if !self.waiting_at(at - 1).is_empty() {
                open.extend(started..started + leaving);
            }
            started += leaving;
            if open.is_empty() {
                break;
            }
            self.at = at;
            self.waiting.clear();
            self.candidates.clear();
            self.uses.clear();
            open.retain(|&edge| {
                let arrives = lattice.edges[edge as usize].to == at;
                if arrives {
                    self.scan(edge);
                }
                !arrives
            });
            // Only what has been read counts, so a long text cannot pay for an ambiguous start.
            self.budget.grant(WORK_PER_TOKEN);
            self.complete()?;
        }
        let whole = self.nodes.iter().rev().take_while(|node| node.shape.sort == Sort::GOAL).count();
        let mut readings = (self.nodes.len() - whole..self.nodes.len()).map(|node| node as u32);
        readings.next().ok_or(Failure::Stuck(self.furthest))
    }

    pub fn waiting_at(&self, position: u32) -> &[Item] {
        &self.items[self.set(position)]
    }

    #[inline]
    fn set(&self, position: u32) -> std::ops::Range<usize> {
        let start =
            |position: u32| self.sets.get(position as usize).map_or(self.items.len(), |&item| item as usize);
        start(position)..start(position + 1)
    }

    #[inline]
    pub fn next_part(&self, item: &Item) -> &'a Part {
        &self.table.rules[item.rule as usize].parts[item.dot as usize]
    }

    fn scan(&mut self, id: u32) {
        let (table, edge) = (self.table, self.lattice.edges[id as usize]);
        self.end = edge.end;
        match edge.reading {
            Reading::Terminal(terminal) => {
                for index in self.set(edge.from) {
                    let item = self.items[index];
                    if matches!(self.next_part(&item), Part::Token(wanted) if *wanted == terminal) {
                        self.furthest = self.at;
                        self.settle(Item { dot: item.dot + 1, ..item }, NONE);
                    }
                }
                for &start in self.sifted(&table.index.by_terminal[terminal as usize]).iter() {
                    let rule = &table.rules[start.0 as usize];
                    let groups_formula =
                        rule.sorting == Sorting::Carried && self.wanted(edge.from, Sort::FORMULA, CLOSED);
                    if (groups_formula || self.wanted(edge.from, rule.sort, rule.fixity.left))
                        && let Some(item) = self.begin(start, edge.from)
                    {
                        self.furthest = self.at;
                        self.settle(Item { dot: item.dot + 1, ..item }, NONE);
                    }
                }
            }
            Reading::Leaf(_, sort, cost) if self.wanted(edge.from, sort, CLOSED) => {
                self.furthest = self.at;
                let shape = Shape { sort, left: CLOSED, right: CLOSED, dangling: false, computed: false };
                let (from, end) = (edge.from, edge.end);
                self.propose(
                    Node { shape, from, end, rule: NONE, link: id, rival: NONE, cost, depth: 1 },
                    NONE,
                );
            }
            Reading::Leaf(..) => {}
        }
    }

    /// Whether some slot that waits at the position can begin with such a reading.
    #[inline]
    fn wanted(&mut self, position: u32, sort: Sort, left: Level) -> bool {
        let set = self.set(position);
        self.work += set.len() / 4;
        self.items[set].iter().any(|item| match self.next_part(item) {
            Part::Token(_) => false,
            Part::Slot(slot) => match self.table.opening(slot.sort, self.mode).sorts[sort.index()] {
                Reach::No => false,
                Reach::Closed => left <= POSTFIX,
                Reach::Limited => left <= slot.left,
                Reach::Free => true,
            },
        })
    }

    /// The item of a rule whose parts before `dot` are left out.
    fn begin(&mut self, (id, dot): Start, from: u32) -> Option<Item> {
        let rule = &self.table.rules[id as usize];
        if !self.connectives
            && matches!(
                rule.action,
                Action::Not | Action::And | Action::Or | Action::Shorthand(Shorthand::Implies)
            )
        {
            return None;
        }
        let computed = matches!(rule.action, Action::Prim(_)) && rule.fixity.right != CLOSED;
        let shape =
            Shape { sort: rule.sort, left: rule.fixity.left, right: CLOSED, dangling: false, computed };
        let cost = rule.costs[self.mode as usize]?;
        let item = Item { rule: id, dot: 0, from, shape, link: NONE, cost, depth: 0 };
        Some((0..dot).fold(item, |item, _| self.omit(item)))
    }

    fn omit(&mut self, item: Item) -> Item {
        Item {
            dot: item.dot + 1,
            link: self.link(item.link, NONE),
            cost: item.cost + self.table.omission,
            ..item
        }
    }

    fn link(&mut self, before: u32, node: u32) -> u32 {
        self.links.push(Link { before, node, rival: NONE });
        self.links.len() as u32 - 1
    }

    #[inline]
    fn can_come_next(&self, part: &Part) -> bool {
        let edges = self.lattice.from(self.at);
        self.at == self.inspected
            || match part {
                Part::Token(wanted) => edges.iter().any(|edge| edge.reading == Reading::Terminal(*wanted)),
                Part::Slot(slot) => {
                    let opening = self.table.opening(slot.sort, self.mode);
                    edges.iter().any(|edge| match edge.reading {
                        Reading::Terminal(terminal) => opening.terminals[terminal as usize],
                        Reading::Leaf(_, sort, _) => opening.sorts[sort.index()] != Reach::No,
                    })
                }
            }
    }

    /// Files an item that has just been advanced, by the node `cause` or else by a token.
    fn settle(&mut self, mut item: Item, cause: u32) {
        let rule = &self.table.rules[item.rule as usize];
        let mut ends_in_operand = cause != NONE;
        while let Some(part) = rule.parts.get(item.dot as usize) {
            if self.can_come_next(part) {
                self.wait(item);
                self.uses.push((cause, NONE));
            }
            if !matches!(part, Part::Slot(slot) if slot.optional) {
                return;
            }
            item = self.omit(item);
            ends_in_operand = false;
        }
        let mut shape =
            Shape { sort: rule.sort, right: rule.fixity.right, dangling: rule.dangles, ..item.shape };
        if rule.sorting == Sorting::Carried {
            shape.sort = item.shape.sort;
            if self.at == self.inspected && !self.wanted(item.from, shape.sort, shape.left) {
                self.clash = Some(Clash::Misplaced { from: item.from, end: self.end, sort: shape.sort });
            }
        }
        if ends_in_operand && rule.fixity.opens_right() {
            let last = self.nodes[cause as usize].shape;
            shape.right = shape.right.max(last.right);
            shape.dangling |= last.dangling;
        }
        let Item { from, link, cost, .. } = item;
        let depth = item.depth + rule.depth;
        self.propose(
            Node { shape, from, end: self.end, rule: item.rule, link, rival: NONE, cost, depth },
            cause,
        );
    }

    fn wait(&mut self, item: Item) {
        match self.waiting.entry((item.rule, item.dot, item.from, item.shape)) {
            Entry::Vacant(entry) => {
                entry.insert(self.items.len() as u32);
                self.items.push(item);
            }
            Entry::Occupied(entry) => {
                let known = &mut self.items[*entry.get() as usize];
                if item.cost < known.cost {
                    *known = item;
                } else if item.cost == known.cost && item.link != known.link {
                    // Links are shared, so the rivalry is noted on copies.
                    let (best, other) = (self.links[known.link as usize], self.links[item.link as usize]);
                    let copy = self.links.len() as u32;
                    let rest = if best.rival == NONE { other.rival } else { best.rival };
                    self.links.extend([Link { rival: rest, ..other }, Link { rival: copy, ..best }]);
                    known.link = copy + 1;
                }
            }
        }
    }

    fn propose(&mut self, node: Node, cause: u32) {
        self.agenda.push((node.from, Reverse(node.cost), Reverse(self.candidates.len() as u32)));
        self.candidates.push((node, cause));
    }

    fn complete(&mut self) -> Result<(), Failure> {
        let first = self.nodes.len();
        // The first node that starts where the current one does.
        let mut peers = first;
        let mut long = false;
        while let Some((from, _, Reverse(candidate))) = self.agenda.pop() {
            let (node, cause) = self.candidates[candidate as usize];
            if node.depth as usize > MAX_DEPTH {
                return Err(Failure::TooDeep(from));
            }
            self.budget.spend(std::mem::take(&mut self.work) as u64).map_err(Failure::Stopped)?;
            if self.at - from >= WORTH_REMEMBERING && self.at != self.inspected {
                long = true;
                if self.dead.contains(&(from, node.shape, self.lookahead())) {
                    continue;
                }
            }
            if self.nodes.get(peers).is_some_and(|peer| peer.from != from) {
                peers = self.nodes.len();
            }
            let id = self.nodes.len();
            self.work += 1 + (id - peers) / 8;
            let known = (peers..id).find(|&peer| self.nodes[peer].shape == node.shape);
            self.uses.push((cause, known.unwrap_or(id) as u32));
            match known {
                None => {
                    self.nodes.push(node);
                    self.spread(id as u32);
                }
                Some(known) if self.nodes[known].cost == node.cost => {
                    let rival = std::mem::replace(&mut self.nodes[known].rival, id as u32);
                    self.nodes.push(Node { rival, ..node });
                }
                Some(_) => {}
            }
        }
        if long {
            self.remember_dead(first);
        }
        Ok(())
    }

    /// A digest of the tokens that can come next.
    fn lookahead(&self) -> u64 {
        self.lattice.from(self.at).iter().fold(1, |digest: u64, edge| {
            let code = match edge.reading {
                Reading::Terminal(terminal) => 2 * u64::from(terminal),
                Reading::Leaf(_, sort, _) => 2 * sort.index() as u64 + 1,
            };
            (digest ^ (digest >> 29)).wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(code)
        })
    }

    fn remember_dead(&mut self, first: usize) {
        let mut live = vec![false; self.nodes.len() - first];
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &(cause, effect) in self.uses.iter().rev().filter(|(cause, _)| *cause != NONE) {
                if effect == NONE || live[effect as usize - first] {
                    changed |= !std::mem::replace(&mut live[cause as usize - first], true);
                }
            }
        }
        let lookahead = self.lookahead();
        for &(_, effect) in self.uses.iter().filter(|(_, effect)| *effect != NONE) {
            let node = &self.nodes[effect as usize];
            if !live[effect as usize - first] && self.at - node.from >= WORTH_REMEMBERING {
                self.dead.insert((node.from, node.shape, lookahead));
            }
        }
    }

    #[inline]
    fn fits(&self, shape: Shape, slot: &Slot) -> bool {
        shape.left <= slot.left
            && shape.right <= slot.right
            && !(slot.known && shape.sort == Sort::ANY)
            && !(slot.finished && shape.dangling)
            && self.table.sorts.within(shape.sort, slot.sort)
    }

    /// Gives a new node to each item that waits for it, and starts each rule that begins with it.
    fn spread(&mut self, id: u32) {
        let (table, Node { shape, from, end, .. }) = (self.table, self.nodes[id as usize]);
        self.end = end;
        let set = self.set(from);
        self.work += set.len();
        for index in set {
            let item = self.items[index];
            if matches!(self.next_part(&item), Part::Slot(slot) if self.fits(shape, slot)) {
                self.advance(item, id);
            }
        }
        let sequels = table.sequels(shape.sort);
        self.start(&sequels.others, id);
        if self.at == self.inspected {
            sequels.by_next.values().for_each(|starts| self.start(starts, id));
            return;
        }
        for edge in self.lattice.from(self.at) {
            if let Reading::Terminal(next) = edge.reading
                && let Some(starts) = sequels.by_next.get(&next)
            {
                self.start(starts, id);
            }
        }
    }

    #[inline]
    fn sifted<'s>(&mut self, starts: &'s [Start]) -> Cow<'s, [Start]> {
        if !self.sifts || starts.len() < CROWD {
            return starts.into();
        }
        let present = self.present.get_or_insert_with(|| self.lattice.terminals(self.table.terminals.len()));
        let rarest = &self.table.index.rarest;
        starts.iter().copied().filter(|(rule, _)| present[rarest[*rule as usize] as usize]).collect()
    }

    fn start(&mut self, starts: &[Start], id: u32) {
        let Node { shape, from, .. } = self.nodes[id as usize];
        let starts = self.sifted(starts);
        self.work += starts.len() / 4;
        for &(rule_id, dot) in starts.iter() {
            let rule = &self.table.rules[rule_id as usize];
            let sort = if rule.sorting == Sorting::Carried { shape.sort } else { rule.sort };
            if rule.costs[self.mode as usize].is_some()
                && matches!(&rule.parts[dot as usize], Part::Slot(slot) if self.fits(shape, slot))
                && self.wanted(from, sort, rule.fixity.left)
                && let Some(item) = self.begin((rule_id, dot), from)
            {
                self.advance(item, id);
            }
        }
    }

    fn advance(&mut self, mut item: Item, id: u32) {
        let (sorts, rule, node) =
            (&self.table.sorts, &self.table.rules[item.rule as usize], self.nodes[id as usize]);
        let operand = node.shape;
        self.work += 1;
        if item.dot == 0 && rule.fixity.opens_left() {
            item.shape.left = item.shape.left.max(operand.left);
        }
        match (rule.sorting, item.link) {
            (Sorting::Carried, NONE) => {
                (item.shape.sort, item.shape.computed) = (operand.sort, operand.computed);
                // `e.l[v/x]` substitutes in `e.l`, and not in `l`.
                item.cost += Cost::from(item.dot == 0 && sorts.kind(operand.sort) == Kind::Name);
            }
            (Sorting::Comparing, NONE) => item.shape.sort = operand.sort,
            (Sorting::Comparing, _) if !sorts.overlap(item.shape.sort, operand.sort) => {
                if self.at == self.inspected && self.clash.is_none() {
                    let sorts = [item.shape.sort, operand.sort];
                    self.clash = Some(Clash::Compared { from: item.from, end: node.end, sorts });
                }
                return;
            }
            _ => {}
        }
        // `f - x` subtracts, and does not apply `f` to `- x`.
        if matches!(rule.parts[..item.dot as usize], [.., Part::Slot(_)]) && rule.fixity.opens_right() {
            let is_infix = |edge: &Edge| matches!(edge.reading, Reading::Terminal(first) if self.table.index.infix[first as usize]);
            item.cost += if self.lattice.from(node.from).iter().any(is_infix) { APPLIED_OPERATOR } else { 0 };
        }
        // In `e1 [v/x]e2`, only the blanks say that the substitution goes with `e2`.
        if matches!(rule.action, Action::Shorthand(Shorthand::PrefixSubst(_)))
            && item.dot as usize + 1 == rule.parts.len()
            && self.lattice.follows_blank(item.from)
            && !self.lattice.follows_blank(node.from)
        {
            item.cost += SPACED_AS_PREFIX;
        }
        if rule.injects {
            if operand.computed && self.mode != Mode::Rule {
                return;
            }
            item.cost += if operand.computed { COMPUTED_INJECTION } else { 0 };
        }
        // `(1)` has one reading: the parentheses are outermost.
        let grouped = node.rule != NONE && self.table.rules[node.rule as usize].action == Action::Same;
        item.cost = item.cost.saturating_add(node.cost)
            + Cost::from(grouped && rule.parts.len() == 1 && rule.depth > 0);
        item.depth = item.depth.max(node.depth);
        item.link = self.link(item.link, id);
        item.dot += 1;
        self.settle(item, id);
    }
}
