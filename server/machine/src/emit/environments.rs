//! `Γ, x1:T1, ..., xn:Tn` and `Γ1, Γ2`, where `Γ` is an ordered environment and not a map.

use model::{Item, Prim, Term, TermKind};

use super::Emitter;
use crate::{
    clause::{Action, Clause, Definition, Target, Waits, nil, var},
    code::Operand,
    signature::{ANY, Functor, SortId},
};

/// Entries, and the environment that they go on to.
pub struct Extension<'t> {
    older: &'t Term,
    entries: &'t [Item],
    sort: SortId,
    /// One entry added to `older`: its variables are `older`, `key` and perhaps `value`.
    once: Term,
    entry: Term,
}

impl Emitter<'_, '_> {
    fn extenders(&self, sort: SortId) -> impl Iterator<Item = &Functor> {
        let signature = &self.machine.signature;
        let functors = signature.sort(sort).forms.iter().filter_map(|form| signature.functor(form.head));
        functors.filter(|functor| functor.entry.is_some())
    }

    /// The environment's own sort, or else `place`, the sort of where it stands.
    fn environment_sort(&self, term: &Term, place: SortId) -> SortId {
        let signature = &self.machine.signature;
        match &term.kind {
            TermKind::Var(var) if var.category.is_some() => signature.named(var.category),
            TermKind::Prim(Prim::Union | Prim::Append, parts) => self.environment_sort(&parts[0], place),
            TermKind::Cons(name, args) => {
                let head = signature.head(*name, args.len());
                let has = |&sort: &SortId| {
                    signature.sort(sort).forms.iter().any(|form| Some(form.head) == head)
                        && self.extenders(sort).next().is_some()
                };
                [place].into_iter().chain(0..signature.sorts.len() as SortId).find(has).unwrap_or(place)
            }
            _ => place,
        }
    }

    pub(super) fn as_extension<'t>(&self, term: &'t Term, place: SortId) -> Option<Extension<'t>> {
        let TermKind::Prim(Prim::Union, parts) = &term.kind else { return None };
        let [older, Term { kind: TermKind::Map(entries) | TermKind::Set(entries), .. }] = &parts[..] else {
            return None;
        };
        let cells = match &entries.first()?.term().kind {
            TermKind::Tuple(cells) => &cells[..],
            _ => std::slice::from_ref(entries[0].term()),
        };
        let signature = &self.machine.signature;
        let fits = |cell: &Term, slot: SortId| match &cell.kind {
            TermKind::Var(var) | TermKind::Member { family: var, .. } => {
                signature.overlap(signature.named(var.category), slot)
            }
            _ => true,
        };
        let sort = self.environment_sort(older, place);
        let (functor, at) = self.extenders(sort).find_map(|functor| {
            let entry = functor.entry.filter(|_| functor.slots.len() == cells.len() + 1)?;
            let slots = [entry.key].into_iter().chain(entry.value).map(|at| functor.slots[at as usize]);
            cells.iter().zip(slots).all(|(cell, slot)| fits(cell, slot)).then_some((functor, entry))
        })?;
        let slot = |place: u32| match place {
            _ if place == at.older => var("older"),
            _ if place == at.key => var("key"),
            _ => var("value"),
        };
        let once = TermKind::Cons(functor.name, (0..functor.slots.len() as u32).map(slot).collect()).into();
        let entry = at.value.map_or(var("key"), |_| TermKind::Tuple(vec![var("key"), var("value")]).into());
        Some(Extension { older, entries, sort, once, entry })
    }

    /// Tries each way to cut an environment into an older and a newer part.
    pub(super) fn match_appended(&mut self, whole: Operand, parts: &[Term]) -> bool {
        let [older, newer] = parts else { return false };
        let sort = self.environment_sort(older, self.environment_sort(newer, ANY));
        let signature = &self.machine.signature;
        let mut clauses = Vec::new();
        for functor in signature.sort(sort).forms.iter().filter_map(|form| signature.functor(form.head)) {
            let after = |rest: &str| {
                let slot = |at: u32| match functor.entry {
                    Some(entry) if entry.older == at => var(rest),
                    _ => var(&format!("part{at}")),
                };
                Term::from(TermKind::Cons(functor.name, (0..functor.slots.len() as u32).map(slot).collect()))
            };
            if functor.slots.is_empty() {
                clauses.insert(0, Clause::new(vec![var("whole")], Vec::new(), vec![var("whole"), after("")]));
            } else if functor.entry.is_some() {
                let cut = Action::Call(Target::Own, vec![var("rest")], vec![var("older"), var("newer")]);
                clauses.push(Clause::new(vec![after("rest")], vec![cut], vec![var("older"), after("newer")]));
            }
        }
        let proc = self.machine.add_proc(None, Definition::new(clauses, 2));
        let first = self.call(proc, &[whole], None);
        self.pattern(Operand::reg(first), older, sort);
        self.pattern(Operand::reg(first + 1), newer, sort);
        true
    }

    pub(super) fn extend(&mut self, extension: Extension) -> Operand {
        let Extension { older, entries, sort, once, entry } = extension;
        let own = [self.build_list(entries, ANY), self.build(older, sort)];
        let add = vec![
            Action::Uncons(var("list"), entry, var("tail")),
            Action::Call(Target::Own, vec![var("tail"), once], vec![var("newest")]),
        ];
        let clauses = vec![
            Clause::new(vec![nil(), var("older")], Vec::new(), vec![var("older")]),
            Clause::new(vec![var("list"), var("older")], add, vec![var("newest")]),
        ];
        let proc = self.machine.add_proc(None, Definition::new(clauses, 1).waiting(Waits::ForEither(0, 0)));
        Operand::reg(self.call(proc, &own, None))
    }
}
