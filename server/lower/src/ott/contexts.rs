//! Evaluation contexts as papers write them: `E ::= [] | E e | v E` with `E [ e ]`, and no `contextrules`.

use model::{Term, TermKind};

use super::meaning::renamed;
use super::{Definition, Element, Meaning, Production, SortKind};

const HOLES: [&str; 12] = ["[]", "[.]", "[_]", "[__]", "[-]", "[·]", "_", "__", "□", "hole", "Hole", "HOLE"];

impl Definition {
    /// Marks each sort that is a hole and frames of a sort of terms, which a meta production plugs.
    pub(super) fn find_contexts(&mut self) {
        let plugs = self.productions.iter().filter(|it| it.meta).filter_map(|it| self.plugged(it));
        let found: Vec<_> = plugs.filter(|&(context, terms)| self.is_context(context, terms)).collect();
        for (context, terms) in found {
            self.sorts[context].context = Some((terms, terms));
            self.sorts[context].is_recursive = true;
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

    fn is_context(&self, context: usize, terms: usize) -> bool {
        let sort = &self.sorts[context];
        let (holes, frames): (Vec<_>, Vec<_>) =
            self.productions_of(context).filter(|it| !it.meta).partition(|it| is_hole(it));
        sort.kind == SortKind::Nonterminal
            && sort.context.is_none()
            && sort.within.is_empty()
            && holes.len() == 1
            && frames.iter().all(|frame| self.around(frame, terms).is_some())
    }

    /// The production of the terms that the frame is written like, with a context for one operand.
    fn around(&self, frame: &Production, terms: usize) -> Option<&Production> {
        let mut elements = frame.elements.clone();
        let mut inner = elements.iter_mut().filter_map(|element| match element {
            Element::Slot(slot) if slot.sort == frame.sort => Some(slot),
            _ => None,
        });
        inner.next().filter(|_| inner.next().is_none())?.sort = terms;
        self.productions_of(terms).find(|it| !it.meta && self.fits(&elements, &it.elements))
    }

    /// Makes each production of such a context the term that it is, once those of the terms have theirs.
    pub(super) fn frame_contexts(&mut self) {
        for index in 0..self.productions.len() {
            let (own, sort) = (&self.productions[index], &self.sorts[self.productions[index].sort]);
            let Some((terms, _)) = sort.context.filter(|_| sort.is_recursive && !own.meta) else { continue };
            let template = match self.around(own, terms) {
                Some(other) => renamed(self, other, own),
                None => Term { node: own.origin.node, kind: TermKind::Hole },
            };
            let own = &mut self.productions[index];
            (own.meaning, own.template) = (Meaning::Constructor, template);
        }
    }
}

fn is_hole(production: &Production) -> bool {
    let text: Option<String> = production.elements.iter().map(Element::as_token).collect();
    text.is_some_and(|text| HOLES.contains(&text.as_str()))
}
