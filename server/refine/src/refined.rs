//! Types with predicates.

use std::rc::Rc;

use model::Symbol;
use rustc_hash::FxHashMap;

use crate::{
    logic::{Logic, Op, Sort, Var},
    plain::{Head, Ty, Types},
};

/// `{ name : shape | predicates }`
#[derive(Clone, Debug)]
pub(crate) struct Refined {
    pub shape: Shape,
    /// What the user calls [`Op::This`].
    pub name: Option<Symbol>,
    pub predicates: Vec<Logic>,
}

#[derive(Clone, Debug)]
pub(crate) enum Shape {
    Variable(Ty),
    /// Anything but a function or a record.
    Apply(Head, Rc<[Refined]>),
    /// The fields that are known, in order of name, and the end of the row.
    Record(Rc<[(Symbol, Refined)]>, Ty),
    Arrow(Rc<Arrow>),
}

/// `(variable : parameter) -> ∃locals. facts ∧ result`
#[derive(Debug)]
pub(crate) struct Arrow {
    pub variable: Var,
    pub parameter: Refined,
    /// The variables of the body that the facts and the result mention. Each call renames them.
    pub locals: Vec<Var>,
    pub facts: Vec<Logic>,
    pub result: Refined,
}

impl Arrow {
    /// The variable of a parameter that nothing mentions.
    pub const UNNAMED: Var = 0;

    pub fn new(variable: Var, parameter: Refined, result: Refined) -> Arrow {
        Arrow { variable, parameter, locals: Vec::new(), facts: Vec::new(), result }
    }
}

pub(crate) type Substitution = FxHashMap<Var, Logic>;

pub(crate) fn substitute(term: &Logic, substitution: &Substitution) -> Logic {
    term.substitute(&mut |op| match op {
        Op::Var(var) => substitution.get(var).cloned(),
        _ => None,
    })
}

impl From<Shape> for Refined {
    fn from(shape: Shape) -> Refined {
        Refined { shape, name: None, predicates: Vec::new() }
    }
}

impl From<Arrow> for Refined {
    fn from(arrow: Arrow) -> Refined {
        Shape::Arrow(Rc::new(arrow)).into()
    }
}

impl Refined {
    pub fn scalar(head: Head) -> Refined {
        Shape::Apply(head, Rc::default()).into()
    }

    /// The type that says nothing beyond `ty`.
    pub fn trivial(types: &Types, ty: Ty) -> Refined {
        Refined::assemble(types, ty, &mut |part| Refined::trivial(types, part))
    }

    /// The outermost layer of `ty`, with `part` for each type under it.
    pub fn assemble(types: &Types, ty: Ty, part: &mut dyn FnMut(Ty) -> Refined) -> Refined {
        let parts = types.parts(ty);
        match types.head(ty).filter(|_| parts.is_empty() || types.step()) {
            None => Shape::Variable(types.resolve(ty)).into(),
            Some(Head::Arrow) => Arrow::new(Arrow::UNNAMED, part(parts[0]), part(parts[1])).into(),
            Some(Head::Field(_) | Head::NoFields) => {
                let (fields, rest) = types.fields(ty);
                Shape::Record(fields.into_iter().map(|(name, ty)| (name, part(ty))).collect(), rest).into()
            }
            Some(head) => Shape::Apply(head, parts.iter().map(|ty| part(*ty)).collect()).into(),
        }
    }

    /// This polymorphic type at the plain type `ty`. A type variable becomes what `chosen` has for
    /// it, or else a type with no predicate.
    pub fn instantiate(&self, types: &Types, ty: Ty, chosen: &[(Ty, Refined)]) -> Refined {
        let mut instance = match (&self.shape, types.parts(ty)) {
            (Shape::Variable(variable), _) => match chosen.iter().find(|(own, _)| own == variable) {
                Some((_, choice)) => choice.clone(),
                None => Refined::trivial(types, ty),
            },
            (Shape::Arrow(arrow), &[parameter, result]) => Refined::from(Arrow {
                variable: arrow.variable,
                parameter: arrow.parameter.instantiate(types, parameter, chosen),
                locals: arrow.locals.clone(),
                facts: arrow.facts.clone(),
                result: arrow.result.instantiate(types, result, chosen),
            }),
            (Shape::Record(..), _) => {
                let (fields, rest) = types.fields(ty);
                let fields = fields.into_iter().map(|(name, ty)| match self.field(name) {
                    Some(field) => (name, field.instantiate(types, ty, chosen)),
                    None => (name, Refined::trivial(types, ty)),
                });
                Shape::Record(fields.collect(), rest).into()
            }
            (Shape::Apply(head, parts), tys) if parts.len() == tys.len() => {
                let parts = parts.iter().zip(tys).map(|(part, ty)| part.instantiate(types, *ty, chosen));
                Shape::Apply(*head, parts.collect()).into()
            }
            _ => self.shape.clone().into(),
        };
        instance.name = self.name.or(instance.name);
        instance.predicates.extend(self.predicates.iter().cloned());
        instance
    }

    pub fn sort(&self) -> Sort {
        match self.shape {
            Shape::Apply(Head::Int, _) => Sort::Int,
            Shape::Apply(Head::Bool, _) => Sort::Bool,
            _ => Sort::Value,
        }
    }

    pub fn arrow(&self) -> Option<&Rc<Arrow>> {
        match &self.shape {
            Shape::Arrow(arrow) => Some(arrow),
            _ => None,
        }
    }

    pub fn field(&self, name: Symbol) -> Option<&Refined> {
        let Shape::Record(fields, _) = &self.shape else { return None };
        fields.iter().find(|(field, _)| *field == name).map(|(_, field)| field)
    }

    /// Adds the conjunct `v = value`.
    pub fn exactly(mut self, value: &Logic) -> Refined {
        self.predicates.push(Logic::leaf(Op::This, self.sort()).equals(value));
        self
    }

    /// The `t` of a last conjunct `v = t`.
    pub fn singleton(&self) -> Option<Logic> {
        let last = self.predicates.last().filter(|last| last.op == Op::Equal)?;
        let is_definition = last.parts[0].bare().op == Op::This && !last.parts[1].has(&|op| *op == Op::This);
        is_definition.then(|| last.parts[1].at(self.sort()))
    }

    /// What the type says of `value` itself, leaving aside its parts.
    pub fn of(&self, value: &Logic) -> Logic {
        let facts = self.predicates.iter().map(|predicate| predicate.of(value));
        Logic::all(facts.filter(|fact| fact.op != Op::Equal || fact.parts[0] != fact.parts[1]))
    }

    pub fn parts(&self) -> Vec<&Refined> {
        match &self.shape {
            Shape::Variable(_) => Vec::new(),
            Shape::Apply(_, parts) => parts.iter().collect(),
            Shape::Record(fields, _) => fields.iter().map(|(_, field)| field).collect(),
            Shape::Arrow(arrow) => vec![&arrow.parameter, &arrow.result],
        }
    }

    /// Whether some part has a predicate.
    pub fn is_refined_inside(&self) -> bool {
        self.parts().into_iter().any(|part| !part.predicates.is_empty() || part.is_refined_inside())
    }

    /// Whether it is a subtype of `other` to the letter, so that there is nothing to prove.
    pub fn restates(&self, other: &Refined) -> bool {
        !self.is_refined_inside()
            && !other.is_refined_inside()
            && other.predicates.iter().all(|predicate| self.predicates.contains(predicate))
    }

    pub fn size(&self) -> usize {
        let facts = self.arrow().into_iter().flat_map(|arrow| &arrow.facts);
        let own = facts.chain(&self.predicates).map(|term| term.size);
        own.chain(self.parts().into_iter().map(Refined::size)).fold(1, usize::saturating_add)
    }

    /// Bound variables are unique, and never free in a term, so nothing can be captured.
    pub fn substitute(&self, substitution: &Substitution) -> Refined {
        let terms = |terms: &[Logic]| terms.iter().map(|term| substitute(term, substitution)).collect();
        let shape = match &self.shape {
            Shape::Apply(head, parts) if !parts.is_empty() => {
                Shape::Apply(*head, parts.iter().map(|part| part.substitute(substitution)).collect())
            }
            Shape::Variable(_) | Shape::Apply(..) => self.shape.clone(),
            Shape::Record(fields, rest) => {
                let fields = fields.iter().map(|(name, field)| (*name, field.substitute(substitution)));
                Shape::Record(fields.collect(), *rest)
            }
            Shape::Arrow(arrow) => Shape::Arrow(Rc::new(Arrow {
                variable: arrow.variable,
                parameter: arrow.parameter.substitute(substitution),
                locals: arrow.locals.clone(),
                facts: terms(&arrow.facts),
                result: arrow.result.substitute(substitution),
            })),
        };
        Refined { shape, name: self.name, predicates: terms(&self.predicates) }
    }
}

impl Sort {
    pub fn of(types: &Types, ty: Ty) -> Sort {
        match types.head(ty) {
            Some(Head::Int) => Sort::Int,
            Some(Head::Bool) => Sort::Bool,
            _ => Sort::Value,
        }
    }
}
