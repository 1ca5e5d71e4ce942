//! What generation needs to know about each sort.

use model::role;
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
    /// Whether a member is a chain, as a list or a numeral is, and no type.
    chains: Vec<bool>,
    /// Whether a member is a tree that is no type, or is one under a binder.
    expressions: Vec<bool>,
    /// The sort of types, if there is one.
    types: Option<SortId>,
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
        let types = program.language.grammar.category(role::TYPE);
        sorts.types = types.map(|line| signature.named(Some(line.name)));
        for sort in 0..count as SortId {
            let base = signature.sort(under_binders(signature, sort)).base;
            let is_own = |slot: &&SortId| signature.sort(under_binders(signature, **slot)).base == base;
            let widest =
                signature.sort(base).forms.iter().map(|form| form.slots.iter().filter(is_own).count()).max();
            let is_data = !sorts.is_flat(sort) && Some(base) != sorts.types;
            let is_named = signature.sort(sort).name.is_some();
            sorts.chains.push(is_data && is_named && widest == Some(1));
            sorts.expressions.push(is_data && widest > Some(1));
        }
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

    pub fn is_chain(&self, sort: SortId) -> bool {
        self.chains[sort as usize]
    }

    pub fn is_expression(&self, sort: SortId) -> bool {
        self.expressions[sort as usize]
    }

    pub fn is_type(&self, signature: &Signature, sort: SortId) -> bool {
        Some(signature.sort(sort).base) == self.types
    }

    pub fn makes_type(&self, signature: &Signature, head: Head) -> bool {
        self.types.is_some_and(|types| signature.fit(types, head) == Fit::Yes)
    }

    pub fn is_runtime(&self, head: Head) -> bool {
        self.runtime.contains(&head)
    }
}

fn under_binders(signature: &Signature, mut sort: SortId) -> SortId {
    while let Some(form) = signature.sort(sort).forms.first().filter(|form| form.head.is(Kind::Bind)) {
        sort = form.slots[1];
    }
    sort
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
