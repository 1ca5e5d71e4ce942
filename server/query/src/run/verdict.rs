//! Tests: whether they pass, and which rows say why not.

use std::rc::Rc;

use model::Budget;

use super::{Halt, Rows, Run};
use crate::answer::{Outcome, Table};
use crate::script::{Claim, Logic, Operand, QueryId, Statement};
use crate::tables::Relation;

/// One way in which a part of a test is not as the whole needs it to be.
pub(super) struct Finding {
    /// What was required, as in "`A` must be empty".
    pub demand: String,
    /// What its rows are, as in "has". With no rows there is only the demand.
    pub verb: String,
    pub rows: Relation,
    /// The query that names the columns, and that lacks the rows if they are missing.
    pub query: QueryId,
    pub missing: bool,
}

/// Findings that all have to be mended, or choices of which mending one is enough.
pub(super) enum Explanation {
    Finding(Finding),
    All(Vec<Explanation>),
    Any(Vec<Explanation>),
}

impl Run<'_, '_> {
    pub(super) fn test(
        &mut self,
        statement: &Statement,
        test: &Logic<Claim>,
        rows: Rows,
        budget: &mut Budget,
    ) -> Result<Outcome, Halt> {
        let subject = match test {
            Logic::Atom(claim) => Some(claim.operands().0.query),
            _ => None,
        };
        let Some(explanation) = self.explain(test, true, budget)? else {
            let table = subject.map(|query| self.rendered(query, rows.result, budget)).transpose()?;
            return Ok(Outcome::Passed(table.unwrap_or_default()));
        };
        let offending = match subject {
            Some(query) => {
                let mut all = Relation::new(self.script.query(query).columns.len());
                explanation.for_each(&mut |finding| all.append(&finding.rows));
                self.render(query, &all, rows.offending, budget)?
            }
            None => Table::default(),
        };
        self.failure(statement, &explanation, offending, rows.offending, budget).map(Outcome::Failed)
    }

    /// Why the test does not have the truth value `wanted`, or nothing if it does.
    fn explain(
        &mut self,
        test: &Logic<Claim>,
        wanted: bool,
        budget: &mut Budget,
    ) -> Result<Option<Explanation>, Halt> {
        let (parts, needs_all) = match test {
            Logic::Atom(claim) => return self.explain_claim(claim, wanted, budget),
            Logic::Not(inner) => return self.explain(inner, !wanted, budget),
            Logic::And(parts) => (parts, wanted),
            Logic::Or(parts) => (parts, !wanted),
        };
        let mut found = Vec::new();
        for part in parts {
            match self.explain(part, wanted, budget)? {
                Some(explanation) => found.push(explanation),
                None if needs_all => {}
                None => return Ok(None),
            }
        }
        Ok((!found.is_empty()).then_some(if needs_all {
            Explanation::All(found)
        } else {
            Explanation::Any(found)
        }))
    }

    fn explain_claim(
        &mut self,
        claim: &Claim,
        wanted: bool,
        budget: &mut Budget,
    ) -> Result<Option<Explanation>, Halt> {
        let (first, second) = claim.operands();
        let (left, right) = (self.operand(first, budget)?, self.operand(second, budget)?);
        let (a, b) = (&first.label, &second.label);
        let finding = |demand: String, verb: &str, rows, of: &Operand, missing| Finding {
            demand,
            verb: verb.to_owned(),
            rows,
            query: of.query,
            missing,
        };
        let present = |demand, verb, rows| finding(demand, verb, rows, first, false);
        let unequal = |rows, of: &Operand| {
            finding(format!("{a} must equal {b}"), &format!("{} lacks", of.label), rows, of, true)
        };
        let mut violations = match claim {
            Claim::Empty(_) => vec![present(format!("{a} must be empty"), "has", Relation::clone(&left))],
            Claim::Distinct(_) => {
                vec![present(format!("{a} must have distinct rows"), "repeats", left.firsts(false))]
            }
            Claim::Disjoint(..) => {
                vec![present(
                    format!("{a} and {b} must share no row"),
                    "both have",
                    left.sifted(&right, true),
                )]
            }
            Claim::Contains(..) => {
                vec![finding(
                    format!("{a} must contain {b}"),
                    "lacks",
                    right.sifted(&left, false),
                    first,
                    true,
                )]
            }
            Claim::Equal(..) => {
                vec![unequal(left.sifted(&right, false), second), unequal(right.sifted(&left, false), first)]
            }
        };
        violations.retain(|violation| !violation.rows.is_empty());
        if violations.is_empty() == wanted {
            return Ok(None);
        }
        self.held +=
            if wanted { violations.iter().map(|found| found.rows.bytes()).sum() } else { left.bytes() };
        self.pay(budget)?;
        if wanted {
            return Ok(Some(Explanation::All(violations.into_iter().map(Explanation::Finding).collect())));
        }
        let absent = |demand| finding(demand, "", Relation::new(left.width()), first, true);
        Ok(Some(Explanation::Finding(match claim {
            Claim::Empty(_) => absent(format!("{a} must have a row")),
            Claim::Distinct(_) => absent(format!("{a} must repeat a row")),
            Claim::Disjoint(..) => absent(format!("{a} and {b} must share a row")),
            Claim::Contains(..) if right.is_empty() => {
                Finding { query: second.query, ..absent(format!("{b} must have a row that {a} lacks")) }
            }
            Claim::Contains(..) => {
                present(format!("{a} must not contain {b}"), "has", left.sifted(&right, true))
            }
            Claim::Equal(..) => {
                present(format!("{a} must differ from {b}"), "both have", Relation::clone(&left))
            }
        })))
    }

    fn operand(&mut self, operand: &Operand, budget: &mut Budget) -> Result<Rc<Relation>, Halt> {
        let relation = self.relation(operand.query, budget)?;
        budget.spend(relation.cells().len() as u64)?;
        Ok(relation)
    }
}

impl Claim {
    /// A claim about one query has it for both.
    fn operands(&self) -> (&Operand, &Operand) {
        match self {
            Claim::Empty(only) | Claim::Distinct(only) => (only, only),
            Claim::Equal(left, right) | Claim::Contains(left, right) | Claim::Disjoint(left, right) => {
                (left, right)
            }
        }
    }
}

impl Explanation {
    fn for_each(&self, visit: &mut dyn FnMut(&Finding)) {
        match self {
            Explanation::Finding(finding) => visit(finding),
            Explanation::All(parts) | Explanation::Any(parts) => {
                parts.iter().for_each(|part| part.for_each(visit))
            }
        }
    }
}
