//! From a derivation in the chart to the model's terms and formulas.

mod shorthands;

use model::{
    Bounds, Fault, Formula, FormulaKind, Item, NodeId, Prim, Relation, SourceMap, Symbol, Term, TermKind, Var,
};
use rustc_hash::FxHashMap;
use text_size::TextRange;

use super::chart::{Chart, NONE};
use super::lexer::{Lattice, Leaf, Reading};
use super::resolve::MAX_EXPANSION;
use super::table::{Action, Rule, Slot, Table};
use super::{Context, Span, dots};
use crate::roots::Roots;
use crate::sorts::{Kind, Sort};
use crate::spelling::{excerpt, unquote};
use crate::template::{Filling, Row};
use crate::{NO_PARSE, TOO_DEEP};

pub type Outcome<T> = Result<T, Box<Fault<TextRange>>>;

#[derive(Clone, Debug, PartialEq)]
pub enum Built {
    Term(Term),
    Formula(Formula),
    Rows(Vec<Row>),
    Operands(Vec<Built>),
}

impl Built {
    pub fn term(self) -> Term {
        match self {
            Built::Term(term) => term,
            _ => TermKind::Missing.into(),
        }
    }

    pub fn formula(self) -> Formula {
        match self {
            Built::Formula(formula) => formula,
            _ => FormulaKind::Missing.into(),
        }
    }

    pub fn operands(self) -> Vec<Built> {
        match self {
            Built::Operands(operands) => operands,
            other => vec![other],
        }
    }

    fn rows(self) -> Vec<Row> {
        match self {
            Built::Rows(rows) => rows,
            _ => Vec::new(),
        }
    }

    /// Calls `visit` on each outermost term.
    pub fn for_each_term(&mut self, visit: &mut dyn FnMut(&mut Term)) {
        match self {
            Built::Term(term) => visit(term),
            Built::Formula(formula) => formula.for_each_term_mut(visit),
            Built::Rows(rows) => rows.iter_mut().flat_map(|row| &mut row.cells).for_each(visit),
            Built::Operands(operands) => operands.iter_mut().for_each(|operand| operand.for_each_term(visit)),
        }
    }
}

/// A rival, to be taken in place of the node or link that was chosen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Swap {
    Node(u32, u32),
    Link(u32, u32),
}

/// A place where the text has another reading.
#[derive(Clone, Copy)]
pub struct Fork {
    /// The smallest term or formula around it, and its slot.
    pub within: (u32, Slot),
    pub swap: Swap,
}

/// A word of a program whose meaning depends on the binders around it.
#[derive(Clone, Copy)]
pub struct Word {
    pub slot: Sort,
    pub definition: Option<usize>,
}

/// What a derivation is read against.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub table: &'a Table,
    pub roots: &'a Roots,
    pub lattice: &'a Lattice,
    pub chart: &'a Chart<'a>,
    pub context: &'a Context<'a>,
    pub span: Span<'a>,
}

impl Source<'_> {
    pub fn range(&self, from: u32, end: u32) -> TextRange {
        let start = self.lattice.offset(from).min(end as usize);
        self.span.part(start, end as usize).range
    }

    pub fn text(&self, range: TextRange) -> &str {
        &self.span.text[range - self.span.range.start()]
    }
}

pub struct Builder<'a> {
    source: Source<'a>,
    /// Without one, every node is [`NodeId::WHOLE`], and readings can be compared.
    map: Option<&'a mut SourceMap>,
    swap: Option<Swap>,
    within: (u32, Slot),
    unknowns: FxHashMap<Symbol, Option<Symbol>>,
    /// The sort of the first slot in which each unknown stands with no hint from its name.
    unknown_slots: FxHashMap<Symbol, Sort>,
    pub forks: Vec<Fork>,
    pub words: FxHashMap<NodeId, Word>,
    pub size: usize,
}

impl<'a> Builder<'a> {
    pub fn new(source: Source<'a>, map: Option<&'a mut SourceMap>, swap: Option<Swap>) -> Builder<'a> {
        let within = (NONE, Sort::TERM.into());
        Builder {
            source,
            map,
            swap,
            within,
            unknowns: FxHashMap::default(),
            unknown_slots: FxHashMap::default(),
            forks: Vec::new(),
            words: FxHashMap::default(),
            size: 0,
        }
    }

    fn place(&mut self, range: TextRange) -> NodeId {
        self.map.as_mut().map_or(NodeId::WHOLE, |map| map.add(range))
    }

    fn choose(&mut self, node: u32) -> u32 {
        let nodes = &self.source.chart.nodes;
        let rivals = std::iter::successors(Some(node), |&rival| {
            Some(nodes[rival as usize].rival).filter(|&next| next != NONE)
        });
        self.forks
            .extend(rivals.skip(1).map(|rival| Fork { within: self.within, swap: Swap::Node(node, rival) }));
        match self.swap {
            Some(Swap::Node(chosen, rival)) if chosen == node => {
                self.swap = None;
                rival
            }
            _ => node,
        }
    }

    /// The nodes of a derivation's operands, in order.
    fn children(&mut self, mut link: u32) -> Vec<u32> {
        let links = &self.source.chart.links;
        let mut children = Vec::new();
        while link != NONE {
            let rivals = std::iter::successors(Some(link), |&rival| {
                Some(links[rival as usize].rival).filter(|&next| next != NONE)
            });
            self.forks.extend(
                rivals.skip(1).map(|rival| Fork { within: self.within, swap: Swap::Link(link, rival) }),
            );
            if let Some(Swap::Link(chosen, rival)) = self.swap
                && chosen == link
            {
                (self.swap, link) = (None, rival);
            }
            children.push(links[link as usize].node);
            link = links[link as usize].before;
        }
        children.reverse();
        children
    }

    pub fn build(&mut self, id: u32, slot: Slot) -> Outcome<Built> {
        let Source { table, chart, .. } = self.source;
        self.size += 1;
        if table.sorts.kind(slot.sort) == Kind::List {
            return self.rows(id).map(Built::Rows);
        }
        if id == NONE {
            // Each empty operand may have several of its own.
            if self.size > MAX_EXPANSION + chart.nodes.len() {
                let message =
                    format!("with its empty operands written out, this has more than {MAX_EXPANSION} parts");
                return Err(Box::new(Fault::new(TOO_DEEP, self.source.span.range, message)));
            }
            let rule = &table.rules[table.empty[&slot.sort] as usize];
            let operands = self.operands(rule, &vec![NONE; rule.parts.len()])?;
            return self.apply(rule, operands, NodeId::WHOLE, self.source.span.range);
        }
        let outer = std::mem::replace(&mut self.within, (id, slot));
        let node = chart.nodes[self.choose(id) as usize];
        let range = self.source.range(node.from, node.end);
        let built = match table.rules.get(node.rule as usize) {
            None => {
                self.keep_to_one_sort(node.link, slot.sort, range)?;
                Built::Term(self.leaf(node.link, slot, range))
            }
            Some(rule) => {
                let children = self.children(node.link);
                match (&rule.action, rule.slots().next()) {
                    (Action::Same, Some(&inner)) => {
                        self.build(children[0], if inner.sort == Sort::GROUP { slot } else { inner })?
                    }
                    _ => {
                        let place = self.place(range);
                        let operands = self.operands(rule, &children)?;
                        self.apply(rule, operands, place, range)?
                    }
                }
            }
        };
        self.within = outer;
        Ok(built)
    }

    fn operands(&mut self, rule: &Rule, children: &[u32]) -> Outcome<Vec<Built>> {
        let mut operands = Vec::with_capacity(children.len());
        for (&child, &slot) in children.iter().zip(rule.slots()) {
            operands.push(self.build(child, slot)?);
        }
        Ok(operands)
    }

    /// A list is a chain of nodes as long as itself, so it is walked in a loop.
    fn rows(&mut self, mut id: u32) -> Outcome<Vec<Row>> {
        let Source { table, chart, .. } = self.source;
        let mut chain = Vec::new();
        while id != NONE {
            let node = chart.nodes[self.choose(id) as usize];
            let rule = &table.rules[node.rule as usize];
            let mut children = self.children(node.link);
            if rule.action == Action::Same {
                id = children[0];
                continue;
            }
            id = if rule.action == (Action::Row { first: true }) { NONE } else { children.remove(0) };
            chain.push((node, rule, children));
        }
        let mut rows: Vec<Row> = Vec::new();
        let (mut start, mut dotted) = (0, None);
        for (node, rule, children) in chain.into_iter().rev() {
            let first = children.first().map_or(node.from, |&child| chart.nodes[child as usize].from);
            if rule.action == Action::Dots {
                dotted = Some(self.source.range(start, node.end));
                continue;
            }
            let slots = rule.slots().skip(usize::from(rule.action != Action::Row { first: true }));
            let cells =
                children.iter().zip(slots).map(|(&child, &slot)| self.build(child, slot).map(Built::term));
            let cells = cells.collect::<Outcome<Vec<Term>>>()?;
            if rule.action == Action::Over {
                let range = self.source.range(start, node.end);
                let plain = rows.last_mut().filter(|row| row.bounds.is_none() && dotted.is_none());
                plain.ok_or_else(|| self.bad_dots(range))?.bounds = Some(self.bounds(cells, range)?);
                continue;
            }
            let row = Row { node: self.place(self.source.range(first, node.end)), cells, bounds: None };
            match dotted.take().and_then(|_| rows.pop()) {
                Some(before) => rows.push(self.dotted(before, row, self.source.range(start, node.end))?),
                None => {
                    start = first;
                    rows.push(row);
                }
            }
        }
        dotted.map_or(Ok(rows), |range| Err(self.bad_dots(range)))
    }

    fn bad_dots(&self, range: TextRange) -> Box<Fault<TextRange>> {
        let message = format!(
            "{} is no range: its two ends must differ in one index only",
            excerpt(self.source.text(range))
        );
        Box::new(
            Fault::new(NO_PARSE, range, message).help("write it as in `l1=e1, ..., ln=en`, after `index n`"),
        )
    }

    fn dotted(&self, first: Row, last: Row, range: TextRange) -> Outcome<Row> {
        let row = dots::range(first, last, self.source.roots).ok_or_else(|| self.bad_dots(range))?;
        if !row.bounds.as_ref().is_some_and(dots::descends) {
            return Ok(row);
        }
        let message = format!("{} counts down, but dots count up", excerpt(self.source.text(range)));
        Err(Box::new(Fault::new(NO_PARSE, range, message).help("to reverse a sequence, define a function")))
    }

    /// No value fits an unknown that stands at two unrelated sorts, so its formula would just be false.
    fn keep_to_one_sort(&mut self, edge: u32, slot: Sort, range: TextRange) -> Outcome<()> {
        let (source, sorts) = (self.source, &self.source.table.sorts);
        let reading = source.lattice.edges[edge as usize].reading;
        if !matches!(reading, Reading::Leaf(Leaf::Unknown, Sort::ANY, _)) || sorts.category(slot).is_none() {
            return Ok(());
        }
        let name = source.text(range);
        let first = *self.unknown_slots.entry(name.into()).or_insert(slot);
        if sorts.overlap(first, slot) {
            return Ok(());
        }
        let message = format!("`{name}` is {} here, but was {}", sorts.describe(slot), sorts.describe(first));
        let help = "name it after the metavariable of the narrower category, or use two unknowns";
        Err(Box::new(Fault::new(NO_PARSE, range, message).help(help)))
    }

    fn leaf(&mut self, edge: u32, slot: Slot, range: TextRange) -> Term {
        let source = self.source;
        let (text, node) = (source.text(range), self.place(range));
        let Reading::Leaf(leaf, sort, _) = source.lattice.edges[edge as usize].reading else {
            return TermKind::Missing.into();
        };
        let category = source.table.sorts.category(sort);
        let kind = match leaf {
            Leaf::Wildcard => TermKind::Wildcard,
            Leaf::Int => text.parse().map_or(TermKind::Missing, TermKind::Int),
            Leaf::Str => TermKind::Str(unquote(text)),
            Leaf::Index => TermKind::Var(Var::named(text.into())),
            Leaf::Local(index) => TermKind::Var(source.context.locals[index as usize]),
            Leaf::Metavariable => {
                let mut kind = source.roots.scan(text).map_or(TermKind::Missing, |found| found.term());
                if let TermKind::Member { index, .. } = &mut kind {
                    index.walk_mut(&mut |part| part.node = node);
                }
                kind
            }
            Leaf::Unknown => {
                let hinted =
                    source.roots.whole(&text[1..]).filter(|_| sort != Sort::ANY).map(|found| found.category);
                let name = text.into();
                TermKind::Var(Var {
                    name,
                    category: *self.unknowns.entry(name).or_insert(hinted.or(slot.category)),
                })
            }
            Leaf::Definition(index) => {
                self.words.insert(node, Word { slot: slot.sort, definition: Some(index as usize) });
                TermKind::Var(Var::named(text.into()))
            }
            Leaf::Name => {
                if slot.sort != sort {
                    self.words.insert(node, Word { slot: slot.sort, definition: None });
                }
                let quoted = source.context.mode == super::Mode::Rule;
                let text = if quoted { text.trim_matches(super::lexer::NAME_QUOTE) } else { text };
                category.map_or(TermKind::Missing, |sort| TermKind::Name { sort, text: text.into() })
            }
        };
        Term { node, kind }
    }

    #[inline(never)]
    fn apply(&mut self, rule: &Rule, operands: Vec<Built>, node: NodeId, range: TextRange) -> Outcome<Built> {
        if rule.action == Action::Operands {
            return Ok(Built::Operands(operands));
        }
        let operands = Operands(operands.into_iter());
        if let Action::Shorthand(meant) = rule.action {
            return self.shorthand(meant, operands, node, range);
        }
        Ok(match rule.sort {
            Sort::FORMULA => {
                Built::Formula(Formula { node, kind: self.formula(&rule.action, operands, node, range)? })
            }
            _ if rule.action == Action::EntryRange => Built::Term(self.entry_range(operands, node, range)?),
            _ => Built::Term(term(&rule.action, operands, node)),
        })
    }

    /// It has the shape that it would have on a map or, if its entries have no values, on a set.
    fn entry_range(&self, mut operands: Operands, node: NodeId, range: TextRange) -> Outcome<Term> {
        let (older, mut first) = (operands.term(), operands.terms());
        let last = first.split_off(first.len() / 2);
        let collection = if last.len() == 1 { TermKind::Set } else { TermKind::Map };
        let [first, last] = [first, last].map(|cells| Row { node, cells, bounds: None });
        let entries = Term { node, kind: collection(items(vec![self.dotted(first, last, range)?])) };
        Ok(Term { node, kind: TermKind::Prim(Prim::Union, vec![older, entries]) })
    }

    /// In a bound, `n` is the index, even where it is also the root of a category.
    fn index(&self, mut term: Term) -> Term {
        term.walk_mut(&mut |part| {
            if let TermKind::Var(var) = &mut part.kind
                && self.source.roots.index(&var.name).is_some()
            {
                var.category = None;
            }
        });
        term
    }

    /// `i ∈ 1..n`, from its three terms.
    fn bounds(&self, terms: Vec<Term>, range: TextRange) -> Outcome<Bounds> {
        let mut terms = terms.into_iter().map(|term| self.index(term));
        let [index, from, to] = [(); 3].map(|()| terms.next().unwrap_or(TermKind::Missing.into()));
        Ok(Bounds { index: self.variable(&index, range, "an index before `∈`")?.name, from, to })
    }

    /// The metavariables after a quantifier. `e1, ..., en` stands for its family.
    fn bound(&self, rows: &[Row], range: TextRange) -> Outcome<Vec<Var>> {
        let bound = |row: &Row| match row.cells[0].kind {
            TermKind::Member { family, .. } if row.bounds.is_some() => Ok(family),
            _ => self.variable(&row.cells[0], range, "only metavariables after `∃` or `∀`"),
        };
        rows.iter().map(bound).collect()
    }

    fn variable(&self, term: &Term, range: TextRange, role: &str) -> Outcome<Var> {
        term.as_var().ok_or_else(|| Box::new(Fault::new(NO_PARSE, range, format!("expected {role}"))))
    }

    fn formula(
        &mut self,
        action: &Action,
        mut operands: Operands,
        node: NodeId,
        range: TextRange,
    ) -> Outcome<FormulaKind> {
        let chain = |relations: &[Relation], terms: Vec<Term>| {
            let links = relations.iter().zip(terms.windows(2));
            let link = |(&relation, pair): (&Relation, &[Term])| {
                FormulaKind::relation(relation, pair[0].clone(), pair[1].clone())
            };
            FormulaKind::And(links.map(link).map(|kind| Formula { node, kind }).collect())
        };
        Ok(match action {
            Action::Judgment { name, steps: false } => FormulaKind::Judgment(*name, operands.terms()),
            Action::Judgment { name, steps: true } => FormulaKind::Steps(*name, operands.terms()),
            Action::Relations(relations) => match relations[..] {
                [relation] => shorthands::membership(relation, operands.term(), operands.term(), node),
                _ => chain(relations, operands.terms()),
            },
            Action::InRange => {
                let [value, from, to] = [(); 3].map(|()| self.index(operands.term()));
                chain(&[Relation::AtMost; 2], vec![from, value, to])
            }
            Action::HasEntry => {
                let [key, value, map] = [(); 3].map(|()| operands.term());
                FormulaKind::relation(
                    Relation::Equal,
                    Term { node, kind: TermKind::Prim(Prim::Lookup, vec![map, key]) },
                    value,
                )
            }
            Action::Is { category, negated } => match FormulaKind::Is(Box::new(operands.term()), *category) {
                kind if *negated => FormulaKind::Not(Box::new(Formula { node, kind })),
                kind => kind,
            },
            Action::Holds => FormulaKind::Holds(Box::new(operands.term())),
            Action::Not => FormulaKind::Not(Box::new(operands.formula())),
            Action::And | Action::Or => {
                let mut parts = match (operands.formula(), action) {
                    (Formula { kind: FormulaKind::And(parts), .. }, Action::And)
                    | (Formula { kind: FormulaKind::Or(parts), .. }, Action::Or) => parts,
                    (first, _) => vec![first],
                };
                parts.push(operands.formula());
                if *action == Action::And { FormulaKind::And(parts) } else { FormulaKind::Or(parts) }
            }
            Action::Exists => {
                FormulaKind::Exists(self.bound(&operands.rows(), range)?, Box::new(operands.formula()))
            }
            Action::Each => dots::each(operands.formula(), operands.formula(), self.source.roots)
                .ok_or_else(|| self.bad_dots(range))?,
            Action::For => FormulaKind::For(
                Box::new(operands.formula()),
                Box::new(self.bounds(operands.terms(), range)?),
            ),
            _ => FormulaKind::Missing,
        })
    }
}

struct Operands(std::vec::IntoIter<Built>);

impl Operands {
    fn term(&mut self) -> Term {
        self.0.next().map_or(TermKind::Missing.into(), Built::term)
    }

    fn terms(self) -> Vec<Term> {
        self.0.map(Built::term).collect()
    }

    fn formula(&mut self) -> Formula {
        self.0.next().map_or(FormulaKind::Missing.into(), Built::formula)
    }

    fn rows(&mut self) -> Vec<Row> {
        self.0.next().map_or(Vec::new(), Built::rows)
    }
}

fn items(rows: Vec<Row>) -> Vec<Item> {
    rows.into_iter().map(Row::into_item).collect()
}

fn term(action: &Action, mut operands: Operands, node: NodeId) -> Term {
    let placed = |kind| Term { node, kind };
    placed(match action {
        Action::Production(template) => {
            let mut filling = Filling::default();
            for (names, operand) in template.names.iter().zip(operands.0) {
                match operand {
                    Built::Rows(rows) => filling.sequences.push((names.clone(), rows)),
                    other => filling.slots.push((names[0], other.term())),
                }
            }
            return filling.fill(&template.term, node);
        }
        Action::Constant(kind) => kind.clone(),
        Action::Prim(prim) => TermKind::Prim(*prim, operands.terms()),
        Action::Call(name) => TermKind::Call(*name, operands.terms()),
        Action::Plug => {
            TermKind::Plug { context: Box::new(operands.term()), term: Box::new(operands.term()) }
        }
        Action::Collection(Kind::Set(_)) => TermKind::Set(items(operands.rows())),
        Action::Collection(Kind::Bag(_)) => TermKind::Bag(items(operands.rows())),
        Action::Collection(_) => TermKind::Map(items(operands.rows())),
        Action::Entries(prim) => {
            let map = operands.term();
            return operands.rows().into_iter().fold(map, |map, row| match row.bounds {
                None => placed(TermKind::Prim(*prim, std::iter::once(map).chain(row.cells).collect())),
                Some(_) => {
                    placed(TermKind::Prim(Prim::Union, vec![map, placed(TermKind::Map(items(vec![row])))]))
                }
            });
        }
        &Action::Subst(spelling) => {
            let name_first = !matches!(spelling, model::Spelling::Common { sign: model::Sign::Slash, .. });
            let body = Box::new(operands.term());
            let [new, old] = match operands.0.next() {
                Some(Built::Rows(rows)) => {
                    [name_first, !name_first].map(usize::from).map(|side| match &rows[..] {
                        [Row { cells, bounds: None, .. }] => cells[side].clone(),
                        _ => placed(TermKind::Seq(
                            rows.iter().map(|row| row.item(row.cells[side].clone())).collect(),
                        )),
                    })
                }
                new => [new.map_or(TermKind::Missing.into(), Built::term), operands.term()],
            };
            TermKind::Subst { body, new: Box::new(new), old: Box::new(old), spelling }
        }
        _ => TermKind::Missing,
    })
}
