//! Keeps a function that may not terminate from making a false predicate provable.
//!
//! Its promise is assumed of its recursive calls, and `loop x = loop x` thereby keeps any promise,
//! even `false`. So unless the recursion is structural, one of two things must be shown: that some
//! value satisfies the promise for all arguments, or that a natural number falls at each call.

use model::{NodeId, Symbol};

use super::{Checked, Checker, Reason};
use crate::{
    logic::{Logic, Op, Sort},
    plain::Head,
    program::{Expr, Kind, Tag},
    refined::{Arrow, Refined, Shape},
};

/// The most metrics that are tried for one function.
const MOST_METRICS: usize = 16;

/// The calls that a function being checked makes of itself.
pub(super) struct Recursion {
    target: Option<Kind>,
    arity: usize,
    /// What is known at each, and its arguments.
    calls: Vec<(Logic, Vec<Logic>)>,
}

type Metric<'a> = Box<dyn Fn(&[Logic]) -> Logic + 'a>;

impl Checker<'_> {
    /// `target` is how the body refers to the function, unless other functions share the recursion.
    pub(super) fn check_recursive(
        &mut self,
        name: Symbol,
        node: NodeId,
        target: Option<Kind>,
        body: &Expr,
        ty: &Refined,
    ) -> Checked<()> {
        let locals = body.under_lambdas().0;
        let is_alone = target.is_some();
        self.recursions.push(Recursion { target, arity: locals.len(), calls: Vec::new() });
        self.check(body, ty, &Reason::Promise(name))?;
        let Some(recursion) = self.recursions.pop() else { return Ok(()) };

        let attainable = self.hypothetically(|this| this.attainable(ty, &mut Vec::new()))?;
        let mut uses = 0;
        body.walk(&mut |expr| uses += usize::from(is_same(&expr.kind, &recursion.target)));
        if attainable.is_true() || (is_alone && uses == 0) || self.reflecting {
            return Ok(());
        }
        let mut alternatives = Vec::new();
        if is_alone && uses == recursion.calls.len() {
            let bound = locals.iter().filter_map(|local| self.bindings[*local].clone());
            let (parameters, types): (Vec<Logic>, Vec<Refined>) = bound.unzip();
            for metric in self.metrics(&types).into_iter().take(MOST_METRICS) {
                let before = metric(&parameters);
                alternatives.push(Logic::all(recursion.calls.iter().map(|(known, arguments)| {
                    let falls = Logic::apply(Op::Less, [metric(arguments), before.clone()]);
                    known.implies(Logic::all([
                        Logic::apply(Op::AtLeast, [before.clone(), Logic::int(0)]),
                        falls,
                    ]))
                })));
            }
        }
        self.claim(node, attainable, None, Reason::Attainable { name, alternatives })
    }

    /// A field that no value fits would let a function promise `false` by its result's type alone.
    pub(super) fn check_fields(&mut self, constructor: Symbol, node: NodeId) -> Checked<()> {
        for field in &self.program.constructors[&constructor].1 {
            let ty = self.refined(field);
            let attainable = self.attainable(&ty, &mut Vec::new())?;
            if !attainable.is_true() && is_exact(&attainable) {
                self.claim(node, attainable, None, Reason::Field(constructor))?;
            }
        }
        Ok(())
    }

    /// Data that may loop promises a value of each type that it is given, so there must be one.
    pub(super) fn check_opened(&mut self, node: NodeId, ty: &Refined) -> Checked<()> {
        match ty.shape {
            Shape::Apply(Head::Data(name), _) if self.program.data[&name].may_loop => {
                let attainable =
                    self.hypothetically(|this| this.attainable(&ty.shape.clone().into(), &mut Vec::new()))?;
                if attainable.is_true() {
                    return Ok(());
                }
                self.claim(node, attainable, None, Reason::Opened(name))
            }
            _ => ty.parts().into_iter().try_for_each(|part| self.check_opened(node, part)),
        }
    }

    pub(super) fn note_call(&mut self, function: &Kind, arguments: &[Logic]) -> Checked<()> {
        let is_called = |own: &&mut Recursion| is_same(function, &own.target) && own.arity == arguments.len();
        if let Some(recursion) = self.recursions.iter_mut().find(is_called) {
            self.budget.spend(self.facts.len() as u64)?;
            recursion.calls.push((Logic::all(self.facts.clone()), arguments.to_vec()));
        }
        Ok(())
    }

    /// An integer parameter, a measure of a parameter, or the gap between two integer parameters.
    fn metrics(&self, types: &[Refined]) -> Vec<Metric<'_>> {
        let plain = &self.program.types;
        let mut metrics: Vec<Metric<'_>> = Vec::new();
        let ints: Vec<usize> = (0..types.len()).filter(|index| types[*index].sort() == Sort::Int).collect();
        for &index in &ints {
            metrics.push(Box::new(move |values| values[index].clone()));
        }
        for (id, global) in
            self.program.globals.iter().enumerate().filter(|(id, _)| self.definitions[*id].is_some())
        {
            let &[from, to] = plain.parts(global.scheme.ty) else { continue };
            for (index, ty) in types.iter().enumerate() {
                if let Shape::Apply(head @ (Head::Data(_) | Head::Sort(_)), _) = ty.shape
                    && plain.head(from) == Some(head)
                    && Sort::of(plain, to) == Sort::Int
                {
                    metrics.push(Box::new(move |values| self.global_call(id, vec![values[index].clone()])));
                }
            }
        }
        for (&high, &low) in ints.iter().flat_map(|high| ints.iter().map(move |low| (high, low))).take(64) {
            if high != low {
                metrics.push(Box::new(move |values| {
                    Logic::apply(Op::Sub, [values[high].clone(), values[low].clone()])
                }));
            }
        }
        metrics
    }

    /// That some value has the type. Of data, only the parameters and the constants are tried.
    fn attainable(&mut self, ty: &Refined, parameters: &mut Vec<(Logic, Head)>) -> Checked<Logic> {
        if let Some(arrow) = ty.arrow() {
            let name = Some(arrow.variable).filter(|var| *var != Arrow::UNNAMED);
            let name = name.map(|var| self.variables[var].name).or(arrow.parameter.name);
            let argument = self.declare(name, &arrow.parameter);
            if let Shape::Apply(head, _) = arrow.parameter.shape {
                parameters.push((argument.clone(), head));
            }
            let result = self.call(arrow, Some(&argument))?;
            let function = self.declare(None, ty);
            let rest = arrow.parameter.of(&argument).implies(self.attainable(&result, parameters)?);
            return Ok(Logic::all([ty.of(&function), rest]));
        }
        let mut claims = Vec::new();
        for part in ty.parts() {
            claims.push(self.attainable(part, parameters)?);
        }
        if ty.predicates.is_empty() {
            return Ok(Logic::all(claims));
        }
        let mut candidates: Vec<Logic> = ty.singleton().into_iter().collect();
        if let Shape::Apply(head @ (Head::Data(_) | Head::Sort(_)), _) = ty.shape {
            candidates
                .extend(parameters.iter().filter(|(_, own)| *own == head).map(|(value, _)| value.clone()));
            if let Head::Data(name) = head {
                candidates.extend(self.program.data[&name].tags.iter().filter_map(|tag| match tag {
                    Tag::Constructor(constant) if constant.arity == 0 => {
                        Some(Logic::apply(Op::Construct(*constant), []))
                    }
                    _ => None,
                }));
            }
            // It stays a disjunction whatever the count, which marks the claim as inexact.
            let tried = candidates.iter().map(|candidate| ty.of(candidate));
            claims.push(Logic::raw(Op::Any, Sort::Bool, tried.chain([Logic::bool(false)]).collect()));
        } else if let Some(value) = candidates.first() {
            claims.push(ty.of(value));
        } else {
            let value = self.declare(ty.name, ty);
            claims.push(Logic::raw(Op::Exists, Sort::Bool, vec![value.clone(), ty.of(&value)]));
        }
        Ok(Logic::all(claims))
    }
}

/// Whether a model against a claim that a type is attainable shows that it is not.
pub(super) fn is_exact(claim: &Logic) -> bool {
    !claim.has(&|op| matches!(op, Op::Call(_) | Op::Any))
}

fn is_same(left: &Kind, right: &Option<Kind>) -> bool {
    match (left, right) {
        (Kind::Global(a), Some(Kind::Global(b))) | (Kind::Local(a), Some(Kind::Local(b))) => a == b,
        _ => false,
    }
}
