//! The obligations of a rule: what one premise or the conclusion requires must follow from the rest.

use super::{Checked, Checker, Reason, Watch};
use crate::{
    logic::{Logic, Sort},
    program::{Expr, Kind, Rule},
};

impl Checker<'_> {
    /// Premises have no order, so each may rely on all the others. Two of them must not vouch for
    /// each other, though: a later premise counts only where its own requirements are met.
    pub(super) fn rule(&mut self, rule: &Rule) -> Checked<()> {
        for local in &rule.locals {
            let variable = self.bind_plainly(*local);
            if let Some(var) = variable.as_var().filter(|_| rule.members.contains(local)) {
                self.variables[var].temporary = true;
            }
        }
        let (mut outright, mut provisos, mut owners) = (Vec::new(), Vec::new(), Vec::new());
        for (index, condition) in rule.conditions.iter().enumerate() {
            let first_goal = self.goals.len();
            let holds = self.learn(condition)?;
            let met = self.goals[first_goal..]
                .iter()
                .map(|goal| Logic::all(goal.facts.clone()).implies(goal.claim.clone()));
            provisos.push(Logic::all(met).implies(holds.clone()));
            outright.push(holds);
            owners.resize(self.goals.len(), index);
        }
        for output in &rule.outputs {
            self.value(output)?;
        }
        owners.resize(self.goals.len(), rule.conditions.len());
        for (goal, owner) in self.goals.iter_mut().zip(owners) {
            self.budget.spend(outright.len() as u64)?;
            let others = outright[..owner].iter().chain(provisos.iter().skip(owner + 1));
            goal.facts.splice(..0, others.cloned());
            goal.takes_premise = true;
        }
        if self.watch == Watch::Nodes(self.item) {
            let known = self.printer().facts(&outright);
            self.found.descriptions.iter_mut().for_each(|description| description.facts = known.clone());
        }
        if let Some(last) = rule.side_conditions.last() {
            self.facts = provisos;
            self.claim(*last, Logic::bool(false), None, Reason::Possible(rule.side_conditions.clone()))?;
        }
        Ok(())
    }

    pub(super) fn literal(&mut self, owes: &Expr) -> Checked<()> {
        let Kind::Owes(literal, sort, name) = &owes.kind else { return Ok(()) };
        let (value, sort) = (self.term(literal), self.refined(sort));
        self.require(owes.node, &value, &sort, &Reason::Literal(*name))
    }

    /// All that is known if the condition holds.
    fn learn(&mut self, condition: &Expr) -> Checked<Logic> {
        let holds = self.value(condition)?.at(Sort::Bool);
        self.assume(holds);
        Ok(Logic::all(self.facts.split_off(0)))
    }
}
