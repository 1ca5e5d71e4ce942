//! Where a failed test is marked.
//!
//! An offending row is marked where it came from. A row that the script made up, and that a query
//! lacks, came from nowhere; then the mark goes on the nearest thing that is there:
//!
//! 1. what would have given the row, but for one condition of the query;
//! 2. else a row of the query, a production or a rule that has the row's constructor or name;
//! 3. else the grammar line, or the first rule, that the query reads.

use model::wording::shortened;
use model::{Budget, Fault, Origin, Stop};
use rustc_hash::FxHashSet;

use super::verdict::{Explanation, Finding};
use super::{FAILED_TEST, Halt, Run};
use crate::answer::{Evidence, Failure, Table};
use crate::script::{Base, Plan, QueryId, Statement};
use crate::tables::{Cell, Index, Rank, Relation, Value, ValueId};

/// The most places that one finding marks.
const MAX_MARKS: usize = 100;
/// How many conditions are left out in turn, and for how many missing rows.
const MAX_TRIES: usize = 16;
/// The work that leaving out one condition may take.
const TRY_BUDGET: u64 = 2_000_000;

type Place = (Rank, Origin);

struct Mark {
    place: Option<Place>,
    message: String,
    related: Vec<(Origin, String)>,
}

impl Run<'_, '_> {
    pub(super) fn failure(
        &mut self,
        test: &Statement,
        explanation: &Explanation,
        offending: Table,
        max_rows: usize,
        budget: &mut Budget,
    ) -> Result<Failure, Halt> {
        let (mut evidence, mut marked) = (Vec::new(), FxHashSet::default());
        let mut marks = self.marks(explanation, &mut evidence, max_rows, budget)?;
        marks.retain(|mark| marked.insert(mark.place.map(|(_, origin)| origin)));
        let fault = |mark: Mark| {
            let at = mark.place.map_or(test.id.whole(), |(_, origin)| origin);
            let mut fault = Fault::new(FAILED_TEST, at, format!("failed test: {}", mark.message));
            fault.related.extend(mark.place.map(|_| (test.id.whole(), format!("the test: `{}`", test.text))));
            fault.related.extend(mark.related);
            fault
        };
        Ok(Failure { offending, evidence, faults: marks.into_iter().map(fault).collect() })
    }

    fn marks(
        &mut self,
        explanation: &Explanation,
        evidence: &mut Vec<Evidence>,
        max_rows: usize,
        budget: &mut Budget,
    ) -> Result<Vec<Mark>, Halt> {
        let parts = match explanation {
            Explanation::Finding(finding) => return self.mark_finding(finding, evidence, max_rows, budget),
            Explanation::All(parts) | Explanation::Any(parts) => parts,
        };
        let each = parts.iter().map(|part| self.marks(part, evidence, max_rows, budget));
        let mut each: Vec<Vec<Mark>> = each.collect::<Result<_, _>>()?;
        if matches!(explanation, Explanation::All(_)) {
            return Ok(each.into_iter().flatten().collect());
        }
        // Mending one choice is enough, so the most specific is marked and the others are only linked.
        each.sort_by_key(|marks| {
            let rank = marks.iter().filter_map(|mark| mark.place).map(|(rank, _)| rank).min();
            (rank.is_none(), rank)
        });
        let mut choices = each.into_iter();
        let mut marks = choices.next().unwrap_or_default();
        let others = choices.filter_map(|marks| marks.into_iter().next()).take(MAX_TRIES);
        let others: Vec<_> =
            others.filter_map(|mark| Some((mark.place?.1, format!("or else {}", mark.message)))).collect();
        marks.iter_mut().for_each(|mark| mark.related.extend(others.iter().cloned()));
        Ok(marks)
    }

    fn mark_finding(
        &mut self,
        finding: &Finding,
        evidence: &mut Vec<Evidence>,
        max_rows: usize,
        budget: &mut Budget,
    ) -> Result<Vec<Mark>, Halt> {
        let Finding { demand, verb, rows, query, missing } = finding;
        let mut table = self.render(*query, rows, max_rows, budget)?;
        if rows.is_empty() {
            let place = if *missing { self.near_miss(*query, None, budget)? } else { None };
            evidence.push(Evidence { reason: demand.clone(), table });
            let place = place.or_else(|| self.anchor(*query));
            return Ok(vec![Mark { place, message: demand.clone(), related: Vec::new() }]);
        }
        let (mut marks, mut marked, mut searches) = (Vec::new(), FxHashSet::default(), 0);
        for (index, row) in rows.rows().enumerate() {
            let mut place = self.source(rows, index);
            if place.is_none() && searches < MAX_TRIES {
                searches += 1;
                let near = if *missing { self.nearest(*query, row, budget)? } else { None };
                place = near.or_else(|| self.anchor(*query));
                if let Some(shown) = table.rows.get_mut(index) {
                    shown.source = place.map(|(_, origin)| origin);
                }
            }
            if (place.is_some() || index == 0) && marked.insert(place.map(|(_, origin)| origin)) {
                let cells: Vec<String> = row.iter().map(|&cell| self.cell(cell).shown().to_owned()).collect();
                let message = format!("{demand}, but {verb} the row `{}`", shortened(&cells.join(", ")));
                marks.push(Mark { place, message, related: Vec::new() });
            }
            if marks.len() == MAX_MARKS {
                break;
            }
        }
        let which = if rows.len() == 1 { "this row" } else { "these rows" };
        evidence.push(Evidence { reason: format!("{demand}, but {verb} {which}"), table });
        Ok(marks)
    }

    fn nearest(&mut self, query: QueryId, row: &[Cell], budget: &mut Budget) -> Result<Option<Place>, Halt> {
        if let Some(place) = self.near_miss(query, Some(row), budget)? {
            return Ok(Some(place));
        }
        let own = self.computed(query);
        let tables = [own, self.tables.base(Base::Grammar), self.tables.base(Base::Rules)];
        let wanted: Vec<ValueId> = row.iter().filter_map(|&cell| self.head(cell)).collect();
        for table in tables {
            budget.spend(table.cells().len() as u64)?;
            let shared = |row: &[Cell]| {
                wanted.iter().filter(|&&name| row.iter().any(|&cell| self.has_head(cell, name))).count()
            };
            let scored = table.rows().enumerate().map(|(index, row)| (shared(row), std::cmp::Reverse(index)));
            if let Some((1.., index)) = scored.max() {
                return Ok(self.source(&table, index.0));
            }
        }
        Ok(None)
    }

    /// A symbol, or the name of a constructor.
    fn head(&self, cell: Cell) -> Option<ValueId> {
        match self.tables.store.value(cell.value) {
            Value::Constructor { name, .. } => Some(name),
            Value::Symbol(_) => Some(cell.value),
            _ => None,
        }
    }

    fn has_head(&self, cell: Cell, name: ValueId) -> bool {
        [cell].iter().chain(self.tables.store.elements(cell)).any(|&cell| self.head(cell) == Some(name))
    }

    /// The source of the row, or of any row, that the query gives when one condition is left out.
    /// Later conditions go first: the early ones tend to pick the kind of row.
    fn near_miss(
        &mut self,
        query: QueryId,
        row: Option<&[Cell]>,
        budget: &mut Budget,
    ) -> Result<Option<Place>, Halt> {
        let parts = self.below(query, |_| false);
        let conditions = parts.iter().rev().flat_map(|&part| {
            let Plan::Select(select) = &self.script.query(part).plan else { return Vec::new() };
            let filters = (0..select.filters.len()).filter(|&index| select.filters[index].joins.is_none());
            let having = select.having.as_ref().map(|_| select.filters.len());
            filters.chain(having).rev().map(|index| (part, index)).collect()
        });
        for condition in conditions.take(MAX_TRIES).collect::<Vec<_>>() {
            let Some(relaxed) = self.relaxed_relation(query, &parts, condition, budget)? else { continue };
            let found = row.map_or((!relaxed.is_empty()).then_some(0), |row| Index::of(&relaxed).find(row));
            if let Some(place) = found.and_then(|index| self.source(&relaxed, index)) {
                return Ok(Some(place));
            }
        }
        Ok(None)
    }

    /// The query without one condition, if that is cheap to compute. The true results are kept aside.
    fn relaxed_relation(
        &mut self,
        query: QueryId,
        parts: &[QueryId],
        condition: (QueryId, usize),
        budget: &mut Budget,
    ) -> Result<Option<std::rc::Rc<Relation>>, Stop> {
        let stale = parts.iter().filter(|&&part| part >= condition.0);
        let kept: Vec<_> = stale.map(|&part| (part, self.results[part.0].take())).collect();
        let (held, mut allowance) = (self.held, budget.part(TRY_BUDGET));
        self.relaxed = Some(condition);
        let relaxed = self.relation(query, &mut allowance).ok();
        (self.relaxed, self.held, self.current) = (None, held, None);
        kept.into_iter().for_each(|(part, result)| self.results[part.0] = result);
        budget.spend(TRY_BUDGET - allowance.left())?;
        Ok(relaxed)
    }

    /// Where the query's rows would be written.
    fn anchor(&self, query: QueryId) -> Option<Place> {
        let language = self.tables.language;
        let parts = self.below(query, |_| false);
        let plans = || parts.iter().map(|&part| &self.script.query(part).plan);
        let line = plans().find_map(|plan| match plan {
            Plan::Category(name) => self.tables.line(*name),
            _ => None,
        });
        let reads_rules =
            plans().any(|plan| matches!(plan, Plan::Base(Base::Rules | Base::Premises | Base::Conclusions)));
        let rule = language.rules.first().filter(|_| reads_rules).map(|rule| rule.id);
        let item =
            line.map(|line| line.id).or(rule).or(language.grammar.categories.first().map(|line| line.id));
        item.map(|item| (Rank::Declaration, item.whole()))
    }
}
