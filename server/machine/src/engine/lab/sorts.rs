//! What generation needs to know about each sort.

use rustc_hash::FxHashSet;

use crate::{
    Program,
    heap::{Head, Kind},
    signature::{ANY, Fit, Form, Signature, SortId},
};

/// The height of a sort that has no closed member.
const ENDLESS: u32 = u32::MAX / 2;

#[derive(Default)]
pub struct Sorts {
    /// That of each sort's lowest closed member.
    heights: Vec<u32>,
    /// Whether a member never holds another.
    flat: Vec<bool>,
    runtime: FxHashSet<Head>,
}

impl Sorts {
    pub fn new(program: &Program) -> Sorts {
        let (signature, count) = (&program.signature, program.signature.sorts.len());
        let mut sorts = Sorts { heights: vec![ENDLESS; count], ..Sorts::default() };
        for category in &program.language.grammar.categories {
            if category.runtime {
                let forms = &signature.sort(signature.named(Some(category.name))).forms;
                sorts.runtime.extend(forms.iter().map(|form| form.head));
            }
            for production in &category.productions {
                if production.notation.as_ref().is_some_and(|notation| notation.runtime)
                    && let Some((name, args)) = production.term.as_cons()
                {
                    sorts.runtime.extend(signature.head(name, args.len()));
                }
            }
        }
        let mut lowered = true;
        while std::mem::take(&mut lowered) {
            for sort in 0..count {
                let forms = signature.sorts[sort].forms.iter();
                let lowest = forms.map(|form| sorts.height(signature, sort as SortId, form)).min();
                if let Some(height) = lowest.filter(|&height| height < sorts.heights[sort]) {
                    (sorts.heights[sort], lowered) = (height, true);
                }
            }
        }
        sorts.flat = (0..count as SortId).map(|sort| is_flat(signature, sort)).collect();
        sorts
    }

    /// That of the lowest closed member of the sort that has this form.
    pub fn height(&self, signature: &Signature, sort: SortId, form: &Form) -> u32 {
        let tallest =
            |slots: &[SortId]| slots.iter().map(|&slot| self.heights[slot as usize]).max().unwrap_or(0);
        let is_names = signature.as_names(sort).is_some();
        match form.head.kind() {
            _ if self.is_runtime(form.head) => ENDLESS,
            Kind::Atom if !is_names && signature.sort(form.head.id()).bindable => ENDLESS,
            // A name is a poorer filler than a constant.
            Kind::Atom => 2 * u32::from(!is_names),
            Kind::Bind if signature.fit(form.slots[1], Head::new(Kind::Atom, form.head.id())) == Fit::Yes => {
                tallest(&form.slots[1..]).min(2) + 1
            }
            // The arguments of a subset's pattern may have to be in the subset too.
            Kind::Node | Kind::Bind => {
                (tallest(&form.slots) + 1 + 4 * u32::from(form.fit == Fit::Deep)).min(ENDLESS)
            }
            Kind::Big => ENDLESS,
            _ => 0,
        }
    }

    pub fn is_inhabited(&self, sort: SortId) -> bool {
        self.heights[sort as usize] < ENDLESS
    }

    pub fn is_possible(&self, height: u32) -> bool {
        height < ENDLESS
    }

    pub fn is_flat(&self, sort: SortId) -> bool {
        self.flat[sort as usize]
    }

    pub fn is_runtime(&self, head: Head) -> bool {
        self.runtime.contains(&head)
    }
}

fn is_flat(signature: &Signature, sort: SortId) -> bool {
    let base = signature.sort(sort).base;
    let mut seen = FxHashSet::default();
    let mut todo = vec![sort];
    while let Some(next) = todo.pop() {
        for &slot in signature.sort(next).forms.iter().flat_map(|form| &form.slots) {
            if slot == ANY || signature.sort(slot).base == base {
                return false;
            }
            todo.extend(seen.insert(slot).then_some(slot));
        }
    }
    sort != ANY
}
