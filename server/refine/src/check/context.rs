//! The variables, bindings and facts that are in force at a place.

use super::{Checked, Checker, LARGEST_ARGUMENT};
use crate::{
    logic::{Logic, Op, Variable},
    program::LocalId,
    refined::Refined,
};
use model::{Module, Symbol};

impl Checker<'_> {
    pub(super) fn variable(&mut self, variable: Variable) -> Logic {
        let sort = variable.sort;
        self.declared.push(self.variables.len());
        self.variables.push(variable);
        Logic::leaf(Op::Var(self.variables.len() - 1), sort)
    }

    /// A new variable for a value of the type, of which nothing is assumed yet.
    pub(super) fn declare(&mut self, name: Option<Symbol>, ty: &Refined) -> Logic {
        let shape = Some(ty.shape.clone());
        let temporary = name.is_none();
        let name = name.or(ty.name).unwrap_or_else(|| "v".into());
        self.variable(Variable { name, sort: ty.sort(), temporary, arguments: Vec::new(), shape })
    }

    pub(super) fn assume(&mut self, fact: Logic) {
        if !fact.is_true() {
            self.facts.push(fact);
        }
    }

    /// Some value of the type.
    pub(super) fn fresh(&mut self, name: Option<Symbol>, ty: &Refined) -> Logic {
        let value = self.declare(name, ty);
        self.assume(ty.of(&value));
        value
    }

    /// The term for a value that was just computed, and has this type.
    pub(super) fn name(&mut self, ty: &Refined) -> Logic {
        let Some(term) = ty.singleton().filter(|term| term.size <= LARGEST_ARGUMENT) else {
            return self.fresh(None, ty);
        };
        self.assume(ty.of(&term));
        term
    }

    /// Brings a local into scope as a new variable. One that nobody wrote has no spelling.
    pub(super) fn bind(&mut self, local: LocalId, ty: Refined) -> Logic {
        let value = self.fresh(
            Some(self.program.locals[local].name).filter(|name| !Module::spelling(name).is_empty()),
            &ty,
        );
        self.bind_to(local, value.clone(), ty);
        value
    }

    pub(super) fn bind_plainly(&mut self, local: LocalId) -> Logic {
        self.bind(local, Refined::trivial(&self.program.types, self.program.locals[local].ty))
    }

    pub(super) fn bind_to(&mut self, local: LocalId, value: Logic, ty: Refined) {
        let node = self.program.locals[local].node;
        if self.is_watched(node) {
            self.describe(node, &ty, self.facts.len());
        }
        self.bindings[local] = Some((value, ty));
    }

    /// Runs `inner` on a path where `condition` holds.
    pub(super) fn under<T>(
        &mut self,
        condition: &Logic,
        inner: impl FnOnce(&mut Self) -> Checked<T>,
    ) -> Checked<T> {
        let path = self.enter(condition.clone());
        let result = inner(self)?;
        self.leave(path);
        Ok(result)
    }

    pub(super) fn enter(&mut self, condition: Logic) -> usize {
        self.facts.push(condition);
        self.facts.len() - 1
    }

    /// Ends a path: what was learnt on it holds only if it was taken.
    pub(super) fn leave(&mut self, path: usize) {
        let mut learnt = self.facts.split_off(path);
        let condition = learnt.remove(0);
        self.assume(condition.implies(Logic::all(learnt)));
    }

    /// Runs `inner`, and forgets all that it learnt.
    pub(super) fn hypothetically<T>(&mut self, inner: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        let (facts, declared) = (self.facts.len(), self.declared.len());
        let result = inner(self);
        self.facts.truncate(facts);
        self.declared.truncate(declared);
        result
    }
}
