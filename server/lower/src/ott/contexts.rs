//! Evaluation contexts as papers write them: `E ::= [] | E e | v E` or `F ::= [] e | v []`, with
//! `E [ e ]` and no `contextrules`.

use std::ops::Range;

use model::{Term, TermKind};

use super::meaning::renamed;
use super::{Definition, Element, Meaning, Production, Slot, SortKind};

const HOLES: [&str; 12] = ["[]", "[.]", "[_]", "[__]", "[-]", "[·]", "_", "__", "□", "hole", "Hole", "HOLE"];

impl Definition {
    /// Marks each sort that is a hole and frames of a sort of terms, which a meta production plugs.
    pub(super) fn find_contexts(&mut self) {
        let plugs = self.productions.iter().filter(|it| it.meta).filter_map(|it| self.plugged(it));
        let found: Vec<_> = plugs.filter(|&(context, terms)| self.is_context(context, terms)).collect();
        for (context, terms) in found {
            self.sorts[context].context = Some((terms, terms));
            self.sorts[context].is_inferred = true;
        }
    }

    /// The sorts of `E [ e ]`.
    fn plugged(&self, production: &Production) -> Option<(usize, usize)> {
        let [Element::Slot(context), Element::Token(_), Element::Slot(term), Element::Token(_)] =
            production.elements[..]
        else {
            return None;
        };
        (term.sort == production.sort).then_some((context.sort, term.sort))
    }

    /// The hole alone and frames around a context, or else frames around the hole.
    fn is_context(&self, context: usize, terms: usize) -> bool {
        let sort = &self.sorts[context];
        let (holes, frames): (Vec<_>, Vec<_>) =
            self.productions_of(context).filter(|it| !it.meta).partition(|it| is_hole(&it.elements));
        let has_end = holes.len() == 1 || frames.iter().any(|frame| hole_in(frame).is_some());
        sort.kind == SortKind::Nonterminal
            && sort.context.is_none()
            && sort.within.is_empty()
            && has_end
            && frames.iter().all(|frame| self.frame(frame, terms).is_some())
    }

    /// The term that the frame is written like, with a context or the hole for one operand.
    fn frame(&self, frame: &Production, terms: usize) -> Option<Term> {
        let mut own = frame.clone();
        if let Some(place) = hole_in(frame) {
            let hole = Slot { name: HOLES[0].into(), sort: frame.sort, node: frame.origin.node };
            own.elements.splice(place, [Element::Slot(hole)]);
        }
        let mut elements = own.elements.clone();
        let mut inner = elements.iter_mut().filter_map(|element| match element {
            Element::Slot(slot) if slot.sort == frame.sort => Some(slot),
            _ => None,
        });
        inner.next().filter(|_| inner.next().is_none())?.sort = terms;
        let other = self.productions_of(terms).find(|it| !it.meta && self.fits(&elements, &it.elements))?;
        let mut term = renamed(self, other, &own);
        term.walk_mut(&mut |part| {
            if part.as_var().is_some_and(|var| var.name == HOLES[0]) {
                part.kind = TermKind::Hole;
            }
        });
        Some(term)
    }

    /// Makes each production of such a context the term that it is, once those of the terms have theirs.
    pub(super) fn frame_contexts(&mut self) {
        for index in 0..self.productions.len() {
            let (own, sort) = (&self.productions[index], &self.sorts[self.productions[index].sort]);
            let Some((terms, _)) = sort.context.filter(|_| sort.is_inferred && !own.meta) else { continue };
            let template =
                self.frame(own, terms).unwrap_or(Term { node: own.origin.node, kind: TermKind::Hole });
            let own = &mut self.productions[index];
            (own.meaning, own.template) = (Meaning::Constructor, template);
        }
    }
}

fn is_hole(elements: &[Element]) -> bool {
    let text: Option<String> = elements.iter().map(Element::as_token).collect();
    text.is_some_and(|text| HOLES.contains(&text.as_str()))
}

/// The tokens that spell the hole, in a frame that holds no context.
fn hole_in(frame: &Production) -> Option<Range<usize>> {
    let (count, is_flat) = (frame.elements.len(), frame.slots().all(|slot| slot.sort != frame.sort));
    let mut runs = (0..count).flat_map(|start| (start + 1..=count.min(start + 3)).map(move |end| start..end));
    runs.find(|run| is_flat && run.len() < count && is_hole(&frame.elements[run.clone()]))
}
