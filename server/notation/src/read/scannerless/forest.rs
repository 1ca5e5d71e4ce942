//! The likeliest trees of a chart, without those that no context-free rule can keep out.

use std::rc::Rc;

use model::wording::counted;
use model::{Budget, Cancelled, Fault, Stop, Symbol};
use rustc_hash::FxHashMap;
use text_size::TextRange;

use super::super::chart::{Chart, NONE, Node};
use super::super::lexer::{Lattice, Leaf, Reading};
use super::super::table::Slot;
use super::compile::Step;
use super::tree::{Ends, Measure};
use super::{Extent, Parser, Part, Piece, Shape, Tree, stopped};
use crate::spelling::excerpt;
use crate::{NO_PARSE, Read, Span};

/// How many readings of one part of the text are kept.
const KEPT: usize = 6;
const WORK: u64 = 4_000_000;
/// Each operand that is written as nothing may have several of its own.
const LARGEST: u32 = 100_000;
const ATOM: u32 = 100;
const AGAINST_CUSTOM: u32 = 10;
const OMISSION: u32 = 1;

/// The operands of a rule, with `None` for one that is written as nothing.
type Operands = Vec<Option<Rc<Tree>>>;

struct Forest<'a> {
    parser: &'a Parser,
    lattice: &'a Lattice,
    chart: &'a Chart<'a>,
    span: Span<'a>,
    /// By node, and by whether it is in a concrete term.
    known: FxHashMap<(u32, bool), Rc<[Rc<Tree>]>>,
    /// The depth of each node whose trees are being found.
    open: FxHashMap<u32, usize>,
    /// The least depth of an open node that was met again.
    cycle: usize,
    empty: FxHashMap<usize, Rc<Tree>>,
    budget: Budget<'a>,
    stop: Option<Stop>,
    /// Why a reading was dropped.
    flaw: Option<Fault<TextRange>>,
}

pub(super) fn trees(
    parser: &Parser,
    lattice: &Lattice,
    chart: &Chart,
    span: Span,
    root: u32,
    cancelled: Cancelled,
) -> Read<Vec<Rc<Tree>>> {
    let (known, open, empty) = Default::default();
    let mut forest = Forest {
        parser,
        lattice,
        chart,
        span,
        known,
        open,
        cycle: usize::MAX,
        empty,
        budget: Budget::new(WORK, cancelled),
        stop: None,
        flaw: None,
    };
    let trees = forest.node(root, false);
    match &trees[..] {
        _ if let Some(stop) = forest.stop => Err(stopped(stop, span.range)),
        [] => Err(forest.flaw.unwrap_or_else(|| {
            Fault::new(NO_PARSE, span.range, "in every parse of this, a nonterminal derives itself")
        })),
        trees => Ok(trees.to_vec()),
    }
}

fn total<'t>(parts: impl IntoIterator<Item = &'t Rc<Tree>>) -> Measure {
    parts.into_iter().fold(Measure { size: 1, ..Measure::default() }, |sum, part| Measure {
        cost: sum.cost.saturating_add(part.measure.cost),
        size: sum.size.saturating_add(part.measure.size),
        dots: sum.dots.max(part.measure.dots),
        ..sum
    })
}

impl Forest<'_> {
    fn spend(&mut self, work: usize) {
        self.stop = self.stop.or(self.budget.spend(work as u64).err());
    }

    fn node(&mut self, id: u32, concrete: bool) -> Rc<[Rc<Tree>]> {
        if let Some(known) = self.known.get(&(id, concrete)) {
            return known.clone();
        }
        if let Some(&depth) = self.open.get(&id) {
            self.cycle = self.cycle.min(depth);
            return Rc::new([]);
        }
        let depth = self.open.len();
        self.open.insert(id, depth);
        let outer = std::mem::replace(&mut self.cycle, usize::MAX);
        let (mut trees, mut rival) = (Vec::new(), id);
        while let Some(&node) = self.chart.nodes.get(rival as usize).filter(|_| self.stop.is_none()) {
            self.derivation(node, concrete, &mut trees);
            rival = node.rival;
        }
        self.open.remove(&id);
        trees.sort_by_key(|tree| tree.measure.cost);
        trees.truncate(KEPT);
        let trees: Rc<[Rc<Tree>]> = trees.into();
        // What was cut short at a node further out is whole only there.
        if self.cycle >= depth {
            self.known.insert((id, concrete), trees.clone());
        }
        self.cycle = self.cycle.min(outer);
        trees
    }

    fn operands(&mut self, mut link: u32, concrete: bool) -> Vec<Operands> {
        if link == NONE {
            return vec![Vec::new()];
        }
        let mut all = Vec::new();
        while let Some(&found) = self.chart.links.get(link as usize).filter(|_| self.stop.is_none()) {
            let lasts: Vec<Option<Rc<Tree>>> = match found.node {
                NONE => vec![None],
                node => self.node(node, concrete).iter().cloned().map(Some).collect(),
            };
            self.spend(1);
            for earlier in if lasts.is_empty() { Vec::new() } else { self.operands(found.before, concrete) } {
                self.spend(lasts.len());
                all.extend(
                    lasts.iter().map(|last| earlier.iter().chain([last]).cloned().collect::<Operands>()),
                );
            }
            link = found.rival;
        }
        // Dots pair each reading of one end with each of the other, and few of the pairs agree.
        if all.len() > KEPT * KEPT {
            all.sort_by_cached_key(|operands| total(operands.iter().flatten()).cost);
            all.truncate(KEPT * KEPT);
        }
        all
    }

    fn derivation(&mut self, node: Node, concrete: bool, trees: &mut Vec<Rc<Tree>>) {
        let start = self.lattice.offset(node.from).min(node.end as usize);
        let span = self.span.part(start, node.end as usize);
        let Some(&step) = self.parser.compiled.steps.get(node.rule as usize) else {
            return trees.extend(self.leaf(node, span, concrete).map(Rc::new));
        };
        let is_symbolic = match step {
            Step::Form { production, .. } => self.parser.grammar.productions[production].meta,
            _ => matches!(step, Step::Dots | Step::Comprehension),
        };
        if concrete && is_symbolic {
            return self.not_concrete(span);
        }
        for operands in self.operands(node.link, concrete || step == Step::Concrete) {
            let rule = &self.parser.compiled.table.rules[node.rule as usize];
            let filled = operands.into_iter().zip(rule.slots()).map(|(operand, slot)| {
                operand.or_else(|| match step {
                    Step::List { item } => {
                        let slots = self.parser.compiled.table.rules[item as usize].slots();
                        let cells = slots.map(|slot| self.left_out(slot)).collect();
                        self.piece(Step::Item, cells, span.part(0, 0))
                    }
                    _ => Some(self.left_out(slot)),
                })
            });
            let mut operands: Vec<Rc<Tree>> = filled.flatten().collect();
            let tree = match step {
                Step::Concrete | Step::Whole => operands.pop(),
                Step::Form { production, annotated } => {
                    self.form(production, operands, annotated, span.range)
                }
                Step::List { .. } => Some(self.list(&operands, span.range)),
                Step::Item | Step::Dots | Step::Comprehension => self.piece(step, operands, span),
            };
            trees.extend(tree);
        }
    }

    fn drop_for(&mut self, range: TextRange, message: String) {
        self.flaw.get_or_insert_with(|| Fault::new(NO_PARSE, range, message));
    }

    fn not_concrete(&mut self, span: Span) {
        self.drop_for(span.range, format!("expected a concrete term, found {}", excerpt(span.text)));
    }

    fn leaf(&mut self, node: Node, span: Span, concrete: bool) -> Option<Tree> {
        let (parser, sort) = (self.parser, self.parser.compiled.owners[&node.shape.sort]);
        let names = parser.names.whole(span.text);
        let (shape, cost) = match self.lattice.edges[node.link as usize].reading {
            Reading::Leaf(Leaf::Metavariable, ..) if concrete => {
                self.not_concrete(span);
                return None;
            }
            Reading::Leaf(Leaf::Metavariable, ..) => {
                let fits = |own: usize| own == sort || parser.grammar.sorts[own].within.contains(&sort);
                (Shape::Name(names.into_iter().rfind(|name| fits(name.sort))?), 0)
            }
            _ if concrete || names.is_empty() => (Shape::Atom { sort, text: span.text.into() }, ATOM),
            _ => return None,
        };
        Some(Tree { range: span.range, shape, measure: Measure { cost, size: 1, ..Measure::default() } })
    }

    fn left_out(&mut self, slot: &Slot) -> Rc<Tree> {
        self.nothing(self.parser.compiled.owners.get(&slot.sort).copied())
    }

    /// A term of the sort that is written as nothing, or else an empty list.
    fn nothing(&mut self, sort: Option<usize>) -> Rc<Tree> {
        let (parser, range) = (self.parser, TextRange::empty(self.span.range.start()));
        let Some(production) = sort.and_then(|sort| parser.compiled.empty[sort]) else {
            return self.list(&[], range);
        };
        if let Some(known) = self.empty.get(&production) {
            return known.clone();
        }
        let operands: Vec<_> = (parser.grammar.productions[production].parts.iter())
            .map(|part| self.nothing(if let Part::Slot(sort) = part { Some(*sort) } else { None }))
            .collect();
        let measure = Measure { cost: OMISSION, ..total(&operands) };
        let tree =
            Rc::new(Tree { range, shape: Shape::Form { production, operands, annotated: false }, measure });
        self.empty.entry(production).or_insert(tree).clone()
    }

    /// Whether a reading of the sort has all the text of `tree`, which is not above it.
    fn derives(&self, tree: &Tree, sort: usize, range: TextRange) -> bool {
        let own = match &tree.shape {
            Shape::Form { production, .. } => Some(self.parser.grammar.productions[*production].sort),
            Shape::Name(name) => Some(name.sort),
            Shape::Atom { .. } | Shape::List(_) => None,
        };
        tree.range == range
            && (own == Some(sort) || tree.children().any(|child| self.derives(child, sort, range)))
    }

    fn form(
        &mut self,
        index: usize,
        operands: Vec<Rc<Tree>>,
        annotated: bool,
        range: TextRange,
    ) -> Option<Rc<Tree>> {
        let production = &self.parser.grammar.productions[index];
        if operands.iter().any(|operand| self.derives(operand, production.sort, range)) {
            return None;
        }
        let holders = production.parts.iter().filter(|part| !matches!(part, Part::Token(_)));
        for (part, operand) in holders.zip(&operands) {
            if let (Part::List { least, .. }, Shape::List(pieces)) = (part, &operand.shape)
                && pieces.len() < *least
                && pieces.iter().all(|piece| piece.extent.is_none())
            {
                let message =
                    format!("expected at least {} here, for `{}`", counted(*least, "item"), production.name);
                self.drop_for(operand.range, message);
                return None;
            }
        }
        let (mut measure, custom) = (total(&operands), production.custom);
        if measure.size > LARGEST {
            self.stop = Some(Stop::Spent);
        }
        let mut cost = custom.cost;
        let edge = |part: Option<&Part>, operand: Option<&Rc<Tree>>| {
            operand.filter(|_| matches!(part, Some(Part::Slot(_))) && !annotated).map(|it| it.measure)
        };
        match (
            edge(production.parts.first(), operands.first()),
            edge(production.parts.last(), operands.last()),
        ) {
            (Some(only), _) if production.parts.len() == 1 => {
                (measure.left, measure.right) = (only.left, only.right)
            }
            _ if custom.level == 0 => {}
            (first, last) => {
                if let Some(first) = first {
                    measure.left = custom.level.max(first.left);
                    cost += AGAINST_CUSTOM
                        * u32::from(first.right + u32::from(custom.groups_right) > custom.level);
                }
                if let Some(last) = last {
                    measure.right = custom.level.max(last.right);
                    cost += AGAINST_CUSTOM
                        * u32::from(last.left + u32::from(!custom.groups_right) > custom.level);
                }
            }
        }
        measure.cost = measure.cost.saturating_add(cost);
        Some(Rc::new(Tree { range, shape: Shape::Form { production: index, operands, annotated }, measure }))
    }

    /// Joins lists.
    fn list(&mut self, lists: &[Rc<Tree>], range: TextRange) -> Rc<Tree> {
        let mut all = Vec::new();
        for list in lists {
            if let Shape::List(pieces) = &list.shape {
                all.extend_from_slice(pieces);
            }
        }
        self.spend(all.len() / 16);
        Rc::new(Tree { range, shape: Shape::List(all), measure: total(lists) })
    }

    /// A list of one piece.
    fn piece(&mut self, step: Step, mut cells: Vec<Rc<Tree>>, span: Span) -> Option<Rc<Tree>> {
        let (mut measure, mut last) = (total(&cells), Vec::new());
        let extent = match step {
            Step::Comprehension => {
                let (_, bound) = span.text.strip_suffix("/>")?.rsplit_once("//")?;
                self.parser.names.bound(bound).map(|(index, ends)| Extent { index, ends })
            }
            Step::Dots => {
                last = cells.split_off(cells.len() / 2);
                self.spend(measure.size as usize);
                let mut ends = Ends { index: self.fresh_index(measure.dots), found: None };
                let Some(common) = ends.all(&cells, &last).filter(|_| ends.found.is_some()) else {
                    let message = format!(
                        "{} is no range: its two ends must differ in one index only",
                        excerpt(span.text)
                    );
                    self.drop_for(span.range, message);
                    return None;
                };
                (cells, measure.dots) = (common, measure.dots + 1);
                Some(Extent { index: ends.index, ends: ends.found })
            }
            _ => None,
        };
        let piece = Rc::new(Piece { range: span.range, cells, extent, last });
        Some(Rc::new(Tree { range: span.range, shape: Shape::List(vec![piece]), measure }))
    }

    fn fresh_index(&self, depth: u32) -> Symbol {
        let names =
            ["i", "j", "k"].into_iter().map(String::from).chain((1..).map(|number| format!("i{number}")));
        let mut fresh = names.filter(|name| !self.parser.names.is_index(name));
        fresh.nth(depth as usize).unwrap_or_default().as_str().into()
    }
}
