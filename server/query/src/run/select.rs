//! The rest of a `SELECT`: groups, `HAVING`, columns and `DISTINCT`.

use model::Budget;

use super::{Halt, Run, evaluate::Row, fits, join::Product};
use crate::script::{Expr, Filter, Having, Literal, QueryId, Select};
use crate::tables::{Groups, Lineage, Relation};

impl Run<'_, '_> {
    pub(super) fn select(
        &mut self,
        query: QueryId,
        select: &Select,
        budget: &mut Budget,
    ) -> Result<Relation, Halt> {
        let mut product = Product::new(select.sources.iter().map(|&source| self.computed(source)).collect());
        let in_force = |index: usize| self.relaxed != Some((query, index));
        let filters = select.filters.iter().enumerate().filter(|(index, _)| in_force(*index));
        let filters: Vec<&Filter> = filters.map(|(_, filter)| filter).collect();
        let having = select.having.as_ref().filter(|_| in_force(select.filters.len()));
        let tuples = self.join(&mut product, &filters, budget)?;

        let mut output =
            Output { select, rows: Relation::new(self.script.query(query).columns.len()), product };
        if select.group_by.is_empty() {
            self.project(&mut output, &tuples, budget)?;
        } else {
            let columns: Vec<Expr> = select.group_by.iter().map(|&column| Expr::Column(column)).collect();
            let keys = self.keys(&mut output.product, &tuples, columns.iter(), budget)?;
            let (width, mut group) = (select.sources.len(), Vec::new());
            for members in Groups::of(&keys).iter() {
                group.clear();
                group.extend(members.iter().flat_map(|&member| &tuples[member as usize * width..][..width]));
                if let Some(having) = having {
                    self.keep(&mut output.product, &mut group, having, budget)?;
                }
                self.project(&mut output, &group, budget)?;
            }
        }
        Ok(if select.distinct { output.rows.firsts(true) } else { output.rows })
    }

    fn keep(
        &mut self,
        product: &mut Product,
        group: &mut Vec<u32>,
        having: &Having,
        budget: &mut Budget,
    ) -> Result<(), Halt> {
        let width = product.sources.len();
        let (count, mut kept) = (group.len() / width, 0);
        for position in 0..count {
            let tuple = position * width..(position + 1) * width;
            let row =
                Row { count: count as u64, position: position as u64, ..product.row(&group[tuple.clone()]) };
            let satisfied = self.satisfies(&having.formula, &row);
            self.pay(budget)?;
            if satisfied {
                group.copy_within(tuple, kept);
                kept += width;
            } else if having.all {
                kept = 0;
                break;
            }
        }
        group.truncate(kept);
        Ok(())
    }

    /// Adds the rows that one group gives.
    fn project(&mut self, output: &mut Output, group: &[u32], budget: &mut Budget) -> Result<(), Halt> {
        let Output { select, rows, product } = output;
        let tuples = group.chunks_exact(product.sources.len());
        let count = tuples.len() as u64;
        if select.spread.is_none() {
            fits(rows.len() as u64 + count, rows.width())?;
            rows.reserve(tuples.len());
        }
        let mut cells = Vec::with_capacity(rows.width());
        for (position, tuple) in (0..).zip(tuples) {
            let lineage = self.lineage(product, tuple);
            let row = Row { count, position, ..product.row(tuple) };
            cells.clear();
            cells.extend(select.columns.iter().map(|column| self.evaluate(column, &row)));
            if let Some(spread) = &select.spread {
                let list = self.evaluate(&spread.list, &row);
                let store = &mut self.tables.store;
                let length = store.elements(list).len();
                fits((rows.len() + length) as u64, rows.width())?;
                self.work += (length * rows.width()) as u64;
                for index in 0..length {
                    let element = store.elements(list)[index];
                    cells.truncate(select.columns.len());
                    cells.push(element);
                    if spread.numbered {
                        cells.push(element.with(store.literal(Literal::Int(index as u64))));
                    }
                    rows.push(&cells, lineage);
                }
            } else {
                rows.push(&cells, lineage);
            }
            self.pay(budget)?;
        }
        Ok(())
    }

    fn lineage(&mut self, product: &Product, tuple: &[u32]) -> Lineage {
        let mut lineage = product.sources[0].lineage(tuple[0] as usize);
        for (source, &index) in product.sources.iter().zip(tuple).skip(1) {
            self.joined.push([lineage, source.lineage(index as usize)]);
            lineage = Lineage::Joined(self.joined.len() as u32 - 1);
        }
        lineage
    }
}

struct Output<'s> {
    select: &'s Select,
    product: Product,
    rows: Relation,
}
