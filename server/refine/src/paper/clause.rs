//! The clauses of a metafunction as the arms of a `match`.

use model::{Clause, Function, NodeId, Symbol, Term, TermKind, Var};

use super::{Translation, boolean, conjuncts, joined, sorts::Slot, term::Position};
use crate::{
    logic::{Constructor, Op, Sort},
    program::{Arm, Expr, Kind, LocalId, Pattern, Tag},
};

/// What a clause's patterns have bound so far, and the equations that its repeats stand for.
#[derive(Default)]
struct Matched {
    locals: Vec<LocalId>,
    /// Those of the locals whose sort their place in the pattern settles.
    tested: Vec<LocalId>,
    repeats: Vec<Expr>,
}

impl<'a> Translation<'a, '_> {
    pub(super) fn clause(&mut self, function: &Function, clause: &Clause) -> Arm {
        clause.patterns.iter().for_each(|pattern| self.bind(pattern));
        let conditions: Vec<_> = clause.guard.iter().flat_map(conjuncts).collect();
        self.find_flow(&conditions);
        // The patterns come last, to bind each member of a family that the rest has named.
        let guard = clause.guard.as_ref().map(|guard| self.refutable(guard));
        let mut body = self.bare(&clause.body, Slot::Sort(function.result.sort()), Position::Built);
        let mut matched = Matched::default();
        let patterns = clause.patterns.iter().zip(&function.parameters);
        let patterns =
            patterns.map(|(term, ty)| self.pattern(term, Slot::Sort(ty.sort()), &mut matched)).collect();

        let locals = self
            .item
            .locals
            .values()
            .map(|(local, _)| *local)
            .filter(|local| !matched.locals.contains(local))
            .collect();
        let conditions = matched.repeats.into_iter().chain(self.sort_facts(&matched.tested)).chain(guard);
        let guard = Some(joined(clause.node, Op::And, conditions))
            .filter(|guard| !matches!(guard.kind, Kind::Bool(true)));
        for debt in self.sort_debts() {
            let local = self.program.local(Symbol::new(""), NodeId::WHOLE, debt.ty);
            let (ty, value) = (body.ty, Box::new(debt));
            let kind = Kind::Let { local, recursive: false, value, body: Box::new(body) };
            body = Expr { node: NodeId::WHOLE, ty, kind };
        }
        Arm { pattern: Pattern::tuple(patterns), locals, guard, body }
    }

    fn pattern(&mut self, term: &Term, slot: Slot<'a>, matched: &mut Matched) -> Pattern {
        let pattern = match &term.kind {
            TermKind::Wildcard => Pattern::Any,
            TermKind::Int(value) => Pattern::int(value),
            TermKind::Bool(value) => Pattern::bool(*value),
            TermKind::Str(text) => Pattern::string(text),
            TermKind::Var(var) => {
                let local = self.occurrence(*var, term.node, matched);
                matched.tested.push(local);
                self.note_match(term, slot);
                Pattern::Bind(local, Box::new(self.narrowed(*var, slot)))
            }
            TermKind::Cons(name, parts) => {
                let fields = parts
                    .iter()
                    .enumerate()
                    .map(|(index, part)| self.pattern(part, self.argument(*name, index), matched));
                let (fields, tag) =
                    (fields.collect(), Tag::Constructor(Constructor { name: *name, arity: parts.len() }));
                Pattern::Case { tag, family: self.family(slot.category()), fields }
            }
            TermKind::Bind { binder, body, .. } if let Some(var) = binder.as_var() => {
                let local = self.occurrence(var, binder.node, matched);
                Pattern::Open(local, Box::new(self.pattern(body, self.inside(slot, 0), matched)))
            }
            _ => {
                self.bare(term, slot, Position::Matched);
                self.like(term, matched)
            }
        };
        match self.refinement(slot.category()) {
            Some(sort) => Pattern::Within { inner: Box::new(pattern), sort },
            None => pattern,
        }
    }

    /// A repeated metavariable is a new one, which the guard compares with the first.
    fn occurrence(&mut self, var: Var, node: NodeId, matched: &mut Matched) -> LocalId {
        let first = self.local(var, None);
        if !matched.locals.contains(&first) {
            self.program.locals[first].node = node;
            matched.locals.push(first);
            return first;
        }
        let repeat = self.program.local(var.name, node, self.program.locals[first].ty);
        let both = [first, repeat].map(|local| self.use_of(local, NodeId::WHOLE));
        matched.repeats.push(boolean(NodeId::WHOLE, Kind::Op(Op::Equal, both.into())));
        repeat
    }

    /// The test that a metavariable makes by having a smaller category than its slot.
    fn narrowed(&mut self, var: Var, slot: Slot<'a>) -> Pattern {
        let Some(category) =
            self.language.grammar.category_of(var).filter(|own| Some(*own) != slot.category())
        else {
            return Pattern::Any;
        };
        let (own, wanted) = (self.plain(Some(category)), self.plain(slot.category()));
        let is_whole = self.language.grammar.category(&category).is_none_or(|it| it.subset_of.is_none());
        if own == wanted && is_whole && Sort::of(&self.program.types, own) != Sort::Value {
            return Pattern::Any;
        }
        Pattern::Case { tag: Tag::Member(category), family: self.family(slot.category()), fields: Vec::new() }
    }

    fn like(&mut self, term: &Term, matched: &mut Matched) -> Pattern {
        let mut locals = Vec::new();
        term.walk(&mut |part| match &part.kind {
            TermKind::Var(var) => locals.push(self.local(*var, None)),
            TermKind::Member { family, .. } => {
                let members = self
                    .item
                    .locals
                    .iter()
                    .filter(|((name, index), _)| *name == family.name && index.is_some());
                locals.extend(members.map(|(_, (local, _))| *local));
            }
            _ => {}
        });
        locals.sort_unstable();
        locals.dedup();
        locals.retain(|local| !matched.locals.contains(local));
        matched.locals.extend(&locals);
        Pattern::Like(locals)
    }
}
