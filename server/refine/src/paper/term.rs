//! Terms as expressions.

use model::{Bounds, Builtin, Item, NodeId, Prim, Symbol, Term, TermKind, Var};

use super::{Translation, boolean, joined, sorts::Slot};
use crate::{
    codes,
    logic::{Constructor, Op, Sort},
    plain::{Head, Ty, Types},
    print,
    program::{Expr, Kind, LocalId, Style},
};

/// A metavariable's name, and its index if it is a member of a family.
pub(super) type Key = (Symbol, Option<Term>);

/// A term that is matched is known to fit its slot, and one that is built must be shown to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Position {
    Matched,
    Built,
    /// A premise's place with no mode, which may be used either way.
    Either,
}

impl<'a> Translation<'a, '_> {
    pub(super) fn term(&mut self, term: &Term, slot: Slot<'a>, position: Position) -> Expr {
        let expr = self.bare(term, slot, position);
        let own = Slot::Like(term).category();
        let category = slot.category().filter(|category| Some(*category) != own);
        let (Some(name), Some(sort)) = (category, self.refinement(category)) else { return expr };
        let (node, ty) = (expr.node, sort.ty);
        if self.item.in_predicate {
            let message =
                format!("a predicate cannot build a term that holds a `{name}`: nothing proves it to be one");
            self.report(codes::ILL_FORMED, node, message);
            return expr;
        }
        let is_given = match &term.kind {
            TermKind::Var(var) | TermKind::Member { family: var, .. } => {
                !self.item.computed.contains(&var.name)
            }
            _ => false,
        };
        if term.kind != TermKind::Wildcard && !(is_given && position == Position::Matched) {
            return Expr { node, ty, kind: Kind::Owes(Box::new(expr), sort, name) };
        }
        self.item.inexact = true;
        Expr { node, ty, kind: Kind::Has(Box::new(expr), sort) }
    }

    /// The term, leaving aside what the slot requires of the whole of it.
    pub(super) fn bare(&mut self, term: &Term, slot: Slot<'a>, position: Position) -> Expr {
        let node = term.node;
        let mut ty = self.plain(slot.category());
        if position != Position::Built {
            self.note_match(term, slot);
        }
        let kind = match &term.kind {
            TermKind::Int(value) => return Expr { node, ty: Types::INT, kind: Kind::Int(value.clone()) },
            TermKind::Bool(value) => return boolean(node, Kind::Bool(*value)),
            TermKind::Var(var) => return self.metavariable(node, *var, None),
            TermKind::Member { family, index } => return self.metavariable(node, *family, Some(index)),
            TermKind::Prim(prim, parts) => return self.primitive(node, *prim, parts, slot, position),
            TermKind::Call(name, arguments) => return self.call(node, *name, arguments),
            // In prefix form a call looks like a constructor.
            TermKind::Cons(name, arguments) if self.is_function(*name) => {
                return self.call(node, *name, arguments);
            }
            TermKind::Str(text) => {
                ty = Types::STRING;
                Kind::Construct(Constructor::string(text).name, Vec::new())
            }
            TermKind::Name { text, .. } => Kind::Construct(Constructor::name(text).name, Vec::new()),
            TermKind::Cons(name, parts) => {
                let parts = parts.iter().enumerate();
                Kind::Construct(
                    *name,
                    parts
                        .map(|(index, part)| self.term(part, self.argument(*name, index), position))
                        .collect(),
                )
            }
            TermKind::Tuple(parts) => {
                let parts = parts.iter().enumerate();
                Kind::Tuple(
                    parts.map(|(index, part)| self.term(part, self.inside(slot, index), position)).collect(),
                )
            }
            TermKind::Bind { binder, body, .. } => {
                let binder = self.term(binder, Slot::Sort(None), position);
                Kind::Op(Op::Bind, vec![binder, self.term(body, self.inside(slot, 0), position)])
            }
            TermKind::Seq(items) | TermKind::Map(items) | TermKind::Set(items) | TermKind::Bag(items) => {
                let element = self.inside(slot, 0);
                Kind::Opaque(items.iter().map(|item| self.element(item, element, position)).collect())
            }
            _ => {
                self.item.broken |= term.kind == TermKind::Missing;
                let mut parts = Vec::new();
                term.for_each_child(&mut |part| parts.push(self.term(part, Slot::Sort(None), position)));
                Kind::Opaque(parts)
            }
        };
        self.item.inexact |= matches!(kind, Kind::Opaque(_));
        if matches!(kind, Kind::Construct(..)) && Sort::of(&self.program.types, ty) != Sort::Value {
            ty = self.plain(None);
        }
        Expr { node, ty, kind }
    }

    /// Notes whether the place where a metavariable is matched vouches for its refined sort.
    pub(super) fn note_match(&mut self, term: &Term, slot: Slot<'a>) {
        let (var, index) = match &term.kind {
            TermKind::Var(var) => (var, None),
            TermKind::Member { family, index } => (family, Some(index.unplaced())),
            _ => return,
        };
        if slot.category() == var.category {
            self.item.vouched.insert(var.name);
        } else if self.refinement(var.category).is_some() {
            self.item.narrowed.push(((var.name, index), term.node));
        }
    }

    fn element(&mut self, item: &Item, slot: Slot<'a>, position: Position) -> Expr {
        let element = self.term(item.term(), slot, position);
        match item {
            Item::One(_) => element,
            Item::Range(term, bounds) => {
                self.for_any_index(bounds, boolean(term.node, Kind::Opaque(vec![element])))
            }
        }
    }

    /// What holds for each index is checked, and known, for one arbitrary index.
    pub(super) fn for_any_index(&mut self, bounds: &Bounds, inner: Expr) -> Expr {
        let index = self.metavariable(NodeId::WHOLE, Var::named(bounds.index), None);
        let [from, to] =
            [&bounds.from, &bounds.to].map(|end| self.term(end, Slot::Sort(None), Position::Built));
        let ends = [vec![from, index.clone()], vec![index, to]]
            .map(|pair| boolean(NodeId::WHOLE, Kind::Op(Op::AtMost, pair)));
        self.item.inexact = true;
        let in_range = joined(NodeId::WHOLE, Op::And, ends);
        self.item.ranges.push(in_range.clone());
        boolean(inner.node, Kind::Op(Op::Implies, vec![in_range, inner]))
    }

    fn metavariable(&mut self, node: NodeId, var: Var, index: Option<&Term>) -> Expr {
        self.item.inexact |= !self.item.bound.contains(&var.name);
        let local = self.local(var, index);
        self.use_of(local, node)
    }

    pub(super) fn local(&mut self, var: Var, index: Option<&Term>) -> LocalId {
        let key = (var.name, index.map(Term::unplaced));
        if let Some((local, _)) = self.item.locals.get(&key) {
            return *local;
        }
        let is_index = var.category.is_none() && self.language.grammar.lexicon.declared;
        let ty = if is_index { Types::INT } else { self.plain(var.category) };
        let name =
            index.map_or(var.name, |index| Symbol::new(&format!("{}{}", var.name, crate::spell::fun(index))));
        let local = self.program.local(name, NodeId::WHOLE, ty);
        self.item.locals.insert(key, (local, var.category));
        local
    }

    pub(super) fn use_of(&self, local: LocalId, node: NodeId) -> Expr {
        Expr { node, ty: self.program.locals[local].ty, kind: Kind::Local(local) }
    }

    fn primitive(
        &mut self,
        node: NodeId,
        prim: Prim,
        parts: &[Term],
        slot: Slot<'a>,
        position: Position,
    ) -> Expr {
        let op = Op::of(prim).unwrap_or(Op::Builtin(prim));
        let collection = parts.first().and_then(category_of_map).or(slot.category());
        let entry = match self.builtin(collection) {
            Some(Builtin::Map(key, value)) => [Some(key), Some(value)],
            _ => [None; 2],
        };
        let mut operands = Vec::new();
        for (index, part) in parts.iter().enumerate() {
            operands.push(match (prim, index) {
                (Prim::Update | Prim::Extend, 1 | 2) => {
                    self.term(part, Slot::Sort(entry[index - 1]), position)
                }
                (Prim::Update | Prim::Extend | Prim::Union | Prim::Sum | Prim::Concat, _)
                | (Prim::If, 1 | 2) => self.bare(
                    part,
                    if slot.category().is_none() && collection.is_some() {
                        Slot::Sort(collection)
                    } else {
                        slot
                    },
                    position,
                ),
                _ => self.term(part, Slot::Sort(None), Position::Built),
            });
        }
        self.item.inexact |= matches!(prim, Prim::Lookup | Prim::Sum | Prim::Apply);
        let ty = match (prim, op.signature()) {
            (Prim::If, _) if let Ok(parts) = <Box<[Expr; 3]>>::try_from(operands.clone()) => {
                return Expr { node, ty: parts[1].ty, kind: Kind::If(parts) };
            }
            (Prim::Lookup, _) => self.plain(entry[1]),
            (_, Some((_, Sort::Int))) => Types::INT,
            (_, Some((_, Sort::Bool)) | None) => Types::BOOL,
            (_, Some((_, Sort::Value))) => self.plain(slot.category()),
        };
        let expr = Expr { node, ty, kind: Kind::Op(op, operands) };
        match self.refinement(entry[1]).filter(|_| prim == Prim::Lookup) {
            Some(sort) => Expr { node, ty, kind: Kind::Has(Box::new(expr), sort) },
            None => expr,
        }
    }

    fn is_function(&self, name: Symbol) -> bool {
        !self.language.grammar.lexicon.declared && self.functions.contains_key(&name)
    }

    fn call(&mut self, node: NodeId, name: Symbol, arguments: &[Term]) -> Expr {
        let Some(&id) = self.functions.get(&name) else {
            // The function could not be read, which has been reported.
            self.item.broken = true;
            return Expr::opaque(node, self.plain(None));
        };
        self.item.callees.push(id);
        let function = self.program.types.instantiate(&self.program.globals[id].scheme);
        let (mut ty, mut operands) = (function, Vec::new());
        for argument in arguments {
            let parts = self.program.types.parts(ty).to_vec();
            let (Some(Head::Arrow), &[parameter, result]) = (self.program.types.head(ty), &parts[..]) else {
                self.item.broken = true;
                break;
            };
            let category = match self.program.types.head(parameter) {
                Some(Head::Sort(category)) => Some(category),
                _ => None,
            };
            let operand = self.bare(argument, Slot::Sort(category), Position::Built);
            if self.program.globals[id].style == Style::Fun {
                self.agree(name, &operand, parameter);
            }
            operands.push(operand);
            ty = result;
        }
        let function = Expr { node: NodeId::WHOLE, ty: function, kind: Kind::Global(id) };
        let kind =
            if operands.is_empty() { function.kind } else { Kind::Apply(Box::new(function), operands) };
        Expr { node, ty, kind }
    }

    /// Reading has checked the sorts of all arguments but those of a `.fun` definition.
    fn agree(&mut self, function: Symbol, argument: &Expr, parameter: Ty) {
        let types = &mut self.program.types;
        let are_terms = [argument.ty, parameter].map(|ty| matches!(types.head(ty), Some(Head::Sort(_))));
        let is_unsorted = are_terms[0] && !self.language.grammar.lexicon.declared;
        if are_terms != [true; 2] && !is_unsorted && !types.unify(argument.ty, parameter) {
            let [found, wanted] = print::plain(self.program, [argument.ty, parameter]);
            self.report(
                codes::MISMATCH,
                argument.node,
                format!("`{function}` takes `{wanted}` here, but this is `{found}`"),
            );
        }
    }
}

/// The category of the metavariable that a map, or an update of one, starts from.
fn category_of_map(term: &Term) -> Option<Symbol> {
    match &term.kind {
        TermKind::Prim(Prim::Update | Prim::Extend | Prim::Union, parts) => category_of_map(parts.first()?),
        _ => Slot::Like(term).category(),
    }
}
