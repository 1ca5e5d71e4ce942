//! What an unknown can be: a member of a sort of the grammar, or a value of a type of a `.fun` file.

use std::{cell::RefCell, rc::Rc};

use model::{Functional, Item, Symbol, Term, TermKind, Type};
use rustc_hash::FxHashMap;

use crate::{
    Program,
    heap::{Head, Kind},
    signature::{ANY, Fit, INT, SortId},
};

/// How deep the smallest value of a type may be.
const MAX_SMALLEST: usize = 12;
/// How many aliases may stand for one another in a row.
const MAX_ALIASES: usize = 100;

/// The first ids are those of the sorts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TypeId(pub(super) u32);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shape {
    Integer,
    Text,
    /// Names of this category.
    Name(Symbol),
    /// The rest of a sequence.
    Sequence,
    /// Any other sort.
    Sort,
    /// With the fewest fields first.
    Data(Vec<(Symbol, Vec<TypeId>)>),
    Tuple(Vec<TypeId>),
    Record(Vec<(Symbol, TypeId)>),
    Function(TypeId, TypeId),
}

/// Types are made as they are met, since a recursive one may have endlessly many instances.
pub struct Domain<'p> {
    pub(super) program: &'p Program,
    types: RefCell<Vec<(Type, Option<Rc<Shape>>)>>,
    ids: RefCell<FxHashMap<Type, TypeId>>,
}

impl<'p> Domain<'p> {
    pub fn new(program: &'p Program) -> Domain<'p> {
        Domain { program, types: RefCell::default(), ids: RefCell::default() }
    }

    fn data(&self, name: Symbol) -> Option<&'p model::Data> {
        let mut all = self.program.language.modules.iter().flat_map(|module| &module.data);
        all.find(|data| data.name == name).map(|data| &**data)
    }

    /// Refinements are left out, and a type variable stands for `Int`.
    pub fn id(&self, ty: &Type) -> TypeId {
        let mut ty = ty.clone();
        for _ in 0..MAX_ALIASES {
            ty = match ty {
                Type::Refined { base, .. } => *base,
                Type::Data(_, name, ref arguments)
                    if let Some(data) = self.data(name)
                        && let Some(alias) = &data.alias =>
                {
                    data.instance(alias, arguments)
                }
                _ => break,
            };
        }
        match ty {
            Type::Unstated | Type::Refined { .. } => TypeId(ANY),
            Type::Variable(..) => TypeId(INT),
            Type::Named(name) => TypeId(self.program.signature.named(Some(name))),
            ty => *self.ids.borrow_mut().entry(ty).or_insert_with_key(|ty| {
                let mut types = self.types.borrow_mut();
                types.push((ty.clone(), None));
                TypeId((self.program.signature.sorts.len() + types.len() - 1) as u32)
            }),
        }
    }

    /// Sorts have the same ids in every domain of a program.
    pub fn is_sort(&self, id: TypeId) -> bool {
        self.as_sort(id).is_some()
    }

    pub(super) fn as_sort(&self, id: TypeId) -> Option<SortId> {
        ((id.0 as usize) < self.program.signature.sorts.len()).then_some(id.0)
    }

    pub fn shape(&self, id: TypeId) -> Rc<Shape> {
        let signature = &self.program.signature;
        let Some(index) = (id.0 as usize).checked_sub(signature.sorts.len()) else {
            let sort = signature.sort(id.0);
            let only =
                |kinds: &[Kind]| id.0 != ANY && sort.forms.iter().all(|it| kinds.contains(&it.head.kind()));
            return Rc::new(match signature.as_names(id.0).and_then(|names| signature.sort(names).name) {
                Some(names) => Shape::Name(names),
                None if only(&[Kind::Int, Kind::Big]) => Shape::Integer,
                None if only(&[Kind::Str]) => Shape::Text,
                None if sort.name.is_none() && sort.forms.iter().any(|it| it.head == Head::NIL) => {
                    Shape::Sequence
                }
                None => Shape::Sort,
            });
        };
        if let Some(shape) = &self.types.borrow()[index].1 {
            return shape.clone();
        }
        let ty = self.types.borrow()[index].0.clone();
        let shape = Rc::new(match &ty {
            Type::Data(_, name, arguments) if let Some(data) = self.data(*name) => {
                let field = |field: &Type| self.id(&data.instance(field, arguments));
                let mut constructors: Vec<(Symbol, Vec<TypeId>)> = data
                    .constructors
                    .iter()
                    .map(|it| (it.name, it.fields.iter().map(field).collect()))
                    .collect();
                constructors.sort_by_key(|(_, fields)| fields.len());
                Shape::Data(constructors)
            }
            Type::Tuple(parts) => Shape::Tuple(parts.iter().map(|part| self.id(part)).collect()),
            Type::Record(fields) => {
                Shape::Record(fields.iter().map(|(name, ty)| (*name, self.id(ty))).collect())
            }
            Type::Arrow { parameter, result, .. } => Shape::Function(self.id(parameter), self.id(result)),
            _ => Shape::Data(Vec::new()),
        });
        self.types.borrow_mut()[index].1 = Some(shape.clone());
        shape
    }

    /// The letter that unknowns of the type are best named by.
    pub fn root(&self, id: TypeId) -> Symbol {
        let Some(index) = (id.0 as usize).checked_sub(self.program.signature.sorts.len()) else {
            let root = self.program.root_of(id.0);
            let builtins = [(Type::INT, "n"), (Type::BOOL, "b"), (Type::STRING, "s")];
            return builtins
                .iter()
                .find(|(name, _)| root == *name)
                .map_or(root, |(_, letter)| (*letter).into());
        };
        match &self.types.borrow()[index].0 {
            Type::Data(_, name, _) if *name == "List" => "xs".into(),
            Type::Data(_, name, _) => {
                Symbol::new(&name.chars().take(1).flat_map(char::to_lowercase).collect::<String>())
            }
            Type::Arrow { .. } => "f".into(),
            Type::Record(_) => "r".into(),
            _ => "p".into(),
        }
    }

    /// A value of the least depth. `None` if the type has no finite one.
    pub fn smallest(&self, id: TypeId) -> Option<Term> {
        let mut known = FxHashMap::default();
        (0..MAX_SMALLEST).find_map(|depth| self.within(id, depth, &mut known))
    }

    fn within(
        &self,
        id: TypeId,
        depth: usize,
        known: &mut FxHashMap<(TypeId, usize), Option<Term>>,
    ) -> Option<Term> {
        if let Some(found) = known.get(&(id, depth)) {
            return found.clone();
        }
        let mut all = |ids: &[TypeId]| -> Option<Vec<Term>> {
            ids.iter().map(|&id| self.within(id, depth.checked_sub(1)?, known)).collect()
        };

        let kind = match &*self.shape(id) {
            Shape::Data(constructors) => {
                constructors.iter().find_map(|(name, fields)| Some(TermKind::Cons(*name, all(fields)?)))
            }
            Shape::Tuple(parts) => all(parts).map(TermKind::Tuple),
            Shape::Record(fields) => {
                let (names, types): (Vec<Symbol>, Vec<TypeId>) = fields.iter().copied().unzip();
                all(&types).map(|values| {
                    TermKind::from(Functional::Record {
                        base: None,
                        fields: names.into_iter().zip(values).collect(),
                    })
                })
            }
            Shape::Function(_, result) => all(&[*result]).map(|mut body| {
                let parameter = TermKind::Var(model::Var::named("_".into())).into();
                TermKind::from(Functional::Lambda {
                    parameter,
                    annotation: Type::Unstated,
                    body: body.remove(0),
                })
            }),
            _ => self.smallest_member(id.0, &mut all),
        };
        known.entry((id, depth)).or_insert(kind.map(Term::from)).clone()
    }

    fn smallest_member(
        &self,
        sort: SortId,
        all: &mut dyn FnMut(&[TypeId]) -> Option<Vec<Term>>,
    ) -> Option<TermKind> {
        let signature = &self.program.signature;
        let mut forms: Vec<_> =
            signature.sort(sort).forms.iter().filter(|form| form.fit == Fit::Yes).collect();
        // A name would be free.
        forms.sort_by_key(|form| (form.head.is(Kind::Atom), form.slots.len()));
        forms.into_iter().find_map(|form| {
            let mut parts = || all(&form.slots.iter().copied().map(TypeId).collect::<Vec<_>>());
            let names = || signature.sort(form.head.id()).name;
            let no_items = Vec::<Item>::new();
            Some(match form.head {
                Head::NIL => TermKind::Seq(no_items),
                Head::MAP => TermKind::Map(no_items),
                Head::SET => TermKind::Set(no_items),
                Head::BAG => TermKind::Bag(no_items),
                Head::HOLE => TermKind::Hole,
                Head::FALSE | Head::TRUE => TermKind::Bool(form.head == Head::TRUE),
                Head::INT | Head::BIG => TermKind::Int(0.into()),
                Head::STR => TermKind::Str(String::new()),
                Head::TUPLE => TermKind::Tuple(parts()?),
                head if head.is(Kind::Atom) => {
                    TermKind::Name { sort: names()?, text: self.program.root_of(head.id()) }
                }
                head if head.is(Kind::Bind) => {
                    let [binder, body] = <[Term; 2]>::try_from(parts()?).ok()?.map(Box::new);
                    TermKind::Bind { sort: names()?, binder, body }
                }
                head => TermKind::Cons(signature.functor(head)?.name, parts()?),
            })
        })
    }
}
