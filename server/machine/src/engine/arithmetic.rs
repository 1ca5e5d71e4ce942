//! Integers of any size.

use std::cmp::Ordering;

use model::{Prim, Relation};
use num_bigint::BigInt;
use num_traits::{Euclid, Zero};

use super::{Machine, Miss, Tried, require};
use crate::{
    code::{Callee, Op},
    heap::{Head, NONE, Ref},
};

/// The most words that an integer or a string may take.
pub const MAX_LITERAL: u32 = 1 << 18;

impl Machine<'_> {
    fn integer(&mut self, node: Ref) -> Tried<BigInt> {
        self.work += u64::from(self.heap.len(node));
        self.heap.as_big(node).ok_or(Miss::Fail)
    }

    /// With a third argument, the result, a sum or a difference is solved for one unknown.
    #[inline]
    pub(super) fn arithmetic(&mut self, prim: Prim, args: &[Ref]) -> Tried<Ref> {
        let (left, right) = (args[0], args[1]);
        if let (Some(left), Some(right)) = (self.heap.as_int(left), self.heap.as_int(right)) {
            let small = match prim {
                Prim::Add => left.checked_add(right),
                Prim::Sub => left.checked_sub(right),
                Prim::Mul => left.checked_mul(right),
                Prim::Div => left.checked_div_euclid(right),
                _ => left.checked_rem_euclid(right),
            };
            if let Some(value) = small {
                return Ok(self.heap.int(value));
            }
        }
        let result = args.get(2).copied().filter(|&result| !self.heap.is_unknown(result));
        let (unknown, inverse, operands) =
            match (self.heap.is_unknown(left), self.heap.is_unknown(right), result) {
                (false, false, _) => return self.large(prim, left, right),
                (true, true, _) => return Err(Miss::Wait(left, right)),
                (unknown, _, None) => return Err(Miss::Wait(if unknown { left } else { right }, NONE)),
                (true, _, Some(result)) => {
                    (left, if prim == Prim::Add { Prim::Sub } else { Prim::Add }, [result, right])
                }
                (_, _, Some(result)) => {
                    (right, Prim::Sub, if prim == Prim::Add { [result, left] } else { [left, result] })
                }
            };
        let value = self.arithmetic(inverse, &operands)?;
        self.bind(unknown, value)?;
        Ok(args[2])
    }

    fn large(&mut self, prim: Prim, left: Ref, right: Ref) -> Tried<Ref> {
        let lengths = (self.heap.len(left), self.heap.len(right));
        if lengths.0 + lengths.1 > MAX_LITERAL {
            return Err(Miss::TooLarge);
        }
        let (left, right) = (self.integer(left)?, self.integer(right)?);
        require(!(matches!(prim, Prim::Div | Prim::Mod) && right.is_zero()))?;
        if !matches!(prim, Prim::Add | Prim::Sub) {
            self.work +=
                u64::from(lengths.0.max(lengths.1)) * u64::from(lengths.0.min(lengths.1)).isqrt() / 8;
        }
        let value = match prim {
            Prim::Add => left + right,
            Prim::Sub => left - right,
            Prim::Mul => left * right,
            Prim::Div => left.div_euclid(&right),
            _ => left.rem_euclid(&right),
        };
        Ok(self.heap.big(&value))
    }

    /// Of two integers, or of two strings.
    #[inline]
    pub(super) fn order(&mut self, left: Ref, right: Ref) -> Tried<Ordering> {
        if let (Some(left), Some(right)) = (self.heap.as_int(left), self.heap.as_int(right)) {
            return Ok(left.cmp(&right));
        }
        match (self.heap.head(self.known(left)?), self.heap.head(self.known(right)?)) {
            (Head::INT | Head::BIG, Head::INT | Head::BIG) | (Head::STR, Head::STR) => {
                self.compare(left, right)
            }
            _ => Err(Miss::Fail),
        }
    }

    /// The most that the goals which wait for an unknown integer plainly allow it to be.
    pub(super) fn upper_bound(&self, unknown: Ref) -> i64 {
        let is_natural = |other: Ref| {
            self.heap.is_unknown(other)
                && self.watchers(other).any(|goal| {
                    self.callee(goal) == Callee::Op(Op::Relation(Relation::AtLeast))
                        && self.heap.as_int(self.held(goal)[1]) == Some(0)
                })
        };
        let bound = |goal: Ref| {
            let held = self.held(goal);
            let Callee::Op(op) = self.callee(goal) else { return None };
            match op {
                Op::Relation(Relation::AtMost | Relation::Less) => self.heap.as_int(held[1]),
                Op::Relation(Relation::AtLeast | Relation::Greater) => self.heap.as_int(held[0]),
                Op::Prim(Prim::Add) if is_natural(held[0]) && is_natural(held[1]) => {
                    self.heap.as_int(held[2])
                }
                _ => None,
            }
        };
        self.watchers(unknown).filter_map(bound).min().unwrap_or(i64::MAX)
    }

    pub(super) fn index(&self, node: Ref) -> Tried<i64> {
        self.heap.as_int(self.known(node)?).ok_or(Miss::Fail)
    }
}
