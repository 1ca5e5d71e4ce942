//! The least value of a measure that counts.
//!
//! That a length is never negative takes an induction, which the solver does not do. So a bound is
//! guessed, assumed of the recursive calls, and kept if every result then meets it.

use model::Budget;
use rustc_hash::FxHashMap;

use crate::{
    logic::Op,
    measures::Traits,
    program::{Expr, GlobalId, Kind, LocalId, Program},
};

const WORK: u64 = 100_000;

/// Gives the measures of a recursive group the bound 1 or 0, if either holds of them all.
pub(crate) fn infer(program: &Program, group: &[GlobalId], traits: &mut [Traits], outer: &Budget) {
    for guess in [Some(1), Some(0), None] {
        group.iter().for_each(|id| traits[*id].least = guess);
        let mut bounds = Bounds { program, traits, locals: FxHashMap::default(), budget: outer.part(WORK) };
        if group.iter().all(|id| bounds.least(program.globals[*id].body.under_lambdas().1) >= guess) {
            return;
        }
    }
}

struct Bounds<'a, 'c> {
    program: &'a Program<'c>,
    traits: &'a [Traits],
    locals: FxHashMap<LocalId, Option<u8>>,
    budget: Budget<'a>,
}

impl Bounds<'_, '_> {
    /// A number that the value is not below, or `None` if it may be negative.
    fn least(&mut self, expr: &Expr) -> Option<u8> {
        self.budget.spend(1).ok()?;
        match &expr.kind {
            Kind::Int(value) => u8::try_from(value.min(&u8::MAX.into())).ok(),
            Kind::Local(local) => *self.locals.get(local)?,
            Kind::Op(Op::Add, parts) => Some(self.least(&parts[0])?.saturating_add(self.least(&parts[1])?)),
            Kind::Op(Op::Mul, parts) => Some(self.least(&parts[0])?.saturating_mul(self.least(&parts[1])?)),
            Kind::If(parts) => self.least(&parts[1]).min(self.least(&parts[2])),
            Kind::Match(_, arms) => arms.iter().map(|arm| self.least(&arm.body)).min()?,
            Kind::Annotated(inner, _) | Kind::Owes(inner, ..) | Kind::Has(inner, _) => self.least(inner),
            Kind::Let { local, value, body, .. } => {
                let least = self.least(value);
                self.locals.insert(*local, least);
                self.least(body)
            }
            Kind::Apply(function, arguments) => self.call(function.as_global()?, arguments),
            _ => None,
        }
    }

    /// A helper that is not recursive, such as `max`, is looked into.
    fn call(&mut self, callee: GlobalId, arguments: &[Expr]) -> Option<u8> {
        if self.traits[callee].recursive {
            return self.traits[callee].least;
        }
        let (parameters, body) = self.program.globals[callee].body.under_lambdas();
        let arguments: Vec<Option<u8>> = arguments.iter().map(|argument| self.least(argument)).collect();
        self.locals.extend(parameters.into_iter().zip(arguments));
        self.least(body)
    }
}
