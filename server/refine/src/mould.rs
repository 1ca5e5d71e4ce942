//! Plain types as plain data, for what the solver's one sort of data leaves out.
//!
//! The solver may fill a place that does not matter with a value of any type. A mould tells such a
//! value from a real one.

use model::Symbol;

use crate::{
    logic::{Constructor, Logic, Op, Sort},
    plain::{Head, Ty},
    program::{Program, Tag},
    refined::{Refined, Shape},
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Mould {
    Any,
    Int,
    Bool,
    String,
    Function,
    /// In a constructor's field, that parameter of its data type.
    Parameter(usize),
    Data(Symbol, Vec<Mould>),
    /// A category of a `.lan` file.
    Category,
    /// A tuple, or a record whose fields are all known.
    Product(Constructor, Vec<Mould>),
}

/// A constructor's data type and fields.
pub(crate) type Declared = (Symbol, Vec<Mould>);

impl Mould {
    /// Leaves out what is nested more deeply than a witness is worth showing.
    pub fn of(shape: &Shape, program: &Program) -> Mould {
        Mould::within(shape, program, &[], 4)
    }

    fn within(shape: &Shape, program: &Program, parameters: &[Ty], depth: usize) -> Mould {
        let part = |part: &Refined| Mould::within(&part.shape, program, parameters, depth - 1);
        match shape {
            _ if depth == 0 => Mould::Any,
            Shape::Variable(ty) => {
                parameters.iter().position(|own| own == ty).map_or(Mould::Any, Mould::Parameter)
            }
            Shape::Arrow(_) => Mould::Function,
            Shape::Apply(Head::Int, _) => Mould::Int,
            Shape::Apply(Head::Bool, _) => Mould::Bool,
            Shape::Apply(Head::String, _) => Mould::String,
            Shape::Apply(Head::Data(name), parts) => Mould::Data(*name, parts.iter().map(part).collect()),
            Shape::Apply(Head::Sort(_), _) => Mould::Category,
            Shape::Apply(Head::Tuple, parts) if !parts.is_empty() => {
                Mould::Product(Constructor::tuple(parts.len()), parts.iter().map(part).collect())
            }
            Shape::Record(fields, rest) if program.types.head(*rest).is_some() => {
                let names: Vec<&str> = fields.iter().map(|(name, _)| name.as_str()).collect();
                Mould::Product(Constructor::record(&names), fields.iter().map(|(_, ty)| part(ty)).collect())
            }
            Shape::Apply(..) | Shape::Record(..) => Mould::Any,
        }
    }

    pub fn declared(constructor: Constructor, program: &Program) -> Option<Declared> {
        let (data, fields) = program.constructors.get(&constructor.name)?;
        let parameters = &program.data[data].parameters;
        let shapes = fields.iter().map(|field| Refined::trivial(&program.types, field.ty).shape);
        Some((*data, shapes.map(|shape| Mould::within(&shape, program, parameters, 4)).collect()))
    }

    /// The moulds of the constructor's fields, if it makes values of this mould.
    pub fn fields(&self, constructor: Constructor, declared: Option<&Declared>) -> Option<Vec<Mould>> {
        match (self, declared) {
            (Mould::Any | Mould::Category, _) => Some(vec![Mould::Any; constructor.arity]),
            (Mould::String, _) if constructor.name.starts_with('"') => Some(Vec::new()),
            (Mould::Product(own, parts), _) if *own == constructor => Some(parts.clone()),
            (Mould::Data(own, arguments), Some((data, fields))) if own == data => {
                Some(fields.iter().map(|field| field.applied(arguments)).collect())
            }
            _ => None,
        }
    }

    fn applied(&self, arguments: &[Mould]) -> Mould {
        let all = |parts: &[Mould]| parts.iter().map(|part| part.applied(arguments)).collect();
        match self {
            Mould::Parameter(index) => arguments[*index].clone(),
            Mould::Data(name, parts) => Mould::Data(*name, all(parts)),
            Mould::Product(constructor, parts) => Mould::Product(*constructor, all(parts)),
            other => other.clone(),
        }
    }

    /// That the outermost `depth` constructors of the value are those of this mould.
    pub fn holds(&self, value: &Logic, program: &Program, depth: usize) -> Logic {
        let is_made_by = |constructor: Constructor| {
            let fields = self.fields(constructor, Mould::declared(constructor, program).as_ref());
            let parts: Vec<Logic> = match constructor.record_fields() {
                Some(names) => {
                    names.map(|name| Logic::apply(Op::Field(name.into()), [value.clone()])).collect()
                }
                None => (0..constructor.arity)
                    .map(|index| Logic::apply(Op::Select(constructor, index), [value.clone()]))
                    .collect(),
            };
            let inner =
                fields.iter().flatten().zip(&parts).map(|(it, part)| it.holds(part, program, depth - 1));
            Logic::all(inner.chain([value.equals(&Logic::apply(Op::Construct(constructor), parts.clone()))]))
        };
        let is_boxed = |sort| {
            let boxed = Logic::raw(Op::Box, Sort::Value, vec![value.at(sort)]);
            Logic::raw(Op::Equal, Sort::Bool, vec![boxed, value.clone()])
        };
        match self {
            Mould::Int => is_boxed(Sort::Int),
            Mould::Bool => is_boxed(Sort::Bool),
            Mould::Product(constructor, _) if depth > 0 => is_made_by(*constructor),
            Mould::Data(name, _) if depth > 0 && (1..=8).contains(&program.data[name].tags.len()) => {
                let constructors = program.data[name].tags.iter().filter_map(|tag| match tag {
                    Tag::Constructor(constructor) => Some(*constructor),
                    _ => None,
                });
                Logic::apply(Op::Any, constructors.map(is_made_by))
            }
            _ => Logic::bool(true),
        }
    }
}
