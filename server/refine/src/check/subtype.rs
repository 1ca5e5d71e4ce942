//! Subtyping: implication between predicates, and the usual variance under type constructors.

use model::NodeId;

use super::{Checked, Checker, Reason};
use crate::{
    logic::{Constructor, Logic, Op},
    plain::Head,
    refined::{Refined, Shape},
};

impl Checker<'_> {
    /// Requires that `value`, whose type `found` is already assumed of it, also has type `wanted`.
    pub(super) fn conform(
        &mut self,
        node: NodeId,
        value: &Logic,
        found: &Refined,
        wanted: &Refined,
        reason: &Reason,
    ) -> Checked<()> {
        self.require(node, value, wanted, reason)?;
        if self.reflecting || !(found.is_refined_inside() || wanted.is_refined_inside()) {
            return Ok(());
        }
        let part = |this: &mut Self, value: Option<Logic>, found: &Refined, wanted: &Refined| {
            this.budget.spend(1)?;
            this.hypothetically(|this| {
                let known = value.and_then(|value| found.singleton().or(Some(value)));
                let value = known.unwrap_or_else(|| this.declare(None, found));
                this.assume(found.of(&value));
                this.conform(node, &value, found, wanted, reason)
            })
        };
        let found = &self.sharpened(value, found.clone());
        match (&found.shape, &wanted.shape) {
            (Shape::Arrow(found), Shape::Arrow(wanted)) => self.hypothetically(|this| {
                let argument = this.fresh(None, &wanted.parameter);
                this.conform(node, &argument, &wanted.parameter, &found.parameter, &Reason::Precondition)?;
                let (result, promised) =
                    (this.call(found, Some(&argument))?, this.call(wanted, Some(&argument))?);
                let value = this.name(&result);
                this.conform(node, &value, &result, &promised, &Reason::Postcondition)
            }),
            (Shape::Record(fields, _), Shape::Record(..)) => fields.iter().try_for_each(|(name, found)| {
                let field = Logic::apply(Op::Field(*name), [value.clone()]);
                wanted.field(*name).map_or(Ok(()), |wanted| part(self, Some(field), found, wanted))
            }),
            (Shape::Apply(head, found), Shape::Apply(_, wanted)) => {
                let tuple = Constructor::tuple(found.len());
                for (index, (found, wanted)) in found.iter().zip(wanted.iter()).enumerate() {
                    let selected = Logic::apply(Op::Select(tuple, index), [value.clone()]);
                    if !found.restates(wanted) {
                        part(self, (*head == Head::Tuple).then_some(selected), found, wanted)?;
                    }
                    if matches!(head, Head::Data(name) if self.program.data[name].invariant) {
                        part(self, None, wanted, found)?;
                    }
                }
                Ok(())
            }
            // A `.lan` file passes terms of which no shape is known.
            _ if wanted.is_refined_inside() && !matches!(wanted.shape, Shape::Arrow(_)) => {
                wanted.parts().into_iter().try_for_each(|wanted| {
                    part(self, None, &Shape::Apply(Head::Tuple, Default::default()).into(), wanted)
                })
            }
            _ => Ok(()),
        }
    }
}
