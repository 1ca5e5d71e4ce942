//! Maps, sets, bags, environments and families.

use model::Prim;

use super::{Machine, Miss, Tried, require};
use crate::{
    code::Op,
    heap::{Head, Heap, Kind, Ref},
    signature::{ANY, SortId},
};

impl Machine<'_> {
    fn key(&self, head: Head, element: Ref) -> Ref {
        if head == Head::MAP { self.heap.field(element, 0) } else { element }
    }

    /// Where the key is among so many sorted elements, or else where it would go.
    #[inline]
    fn bisect(
        &mut self,
        (head, length): (Head, usize),
        element: impl Fn(&Heap, usize) -> Ref,
        key: Ref,
    ) -> Tried<Result<usize, usize>> {
        let (mut low, mut high) = (0, length);
        while low < high {
            let middle = (low + high) / 2;
            match self.compare(self.key(head, element(&self.heap, middle)), key)? {
                std::cmp::Ordering::Less => low = middle + 1,
                std::cmp::Ordering::Equal => return Ok(Ok(middle)),
                std::cmp::Ordering::Greater => high = middle,
            }
        }
        Ok(Err(low))
    }

    fn search(&mut self, head: Head, elements: &[Ref], key: Ref) -> Tried<Result<usize, usize>> {
        self.bisect((head, elements.len()), |_, at| elements[at], key)
    }

    fn find(&mut self, collection: Ref, key: Ref) -> Tried<Result<usize, usize>> {
        let (shape, key) =
            ((self.heap.head(collection), self.heap.len(collection) as usize), self.ground(key)?);
        self.bisect(shape, |heap, at| heap.field(collection, at as u32), key)
    }

    /// Sorts the elements. Of two entries with one key, the later wins.
    pub fn collection(&mut self, head: Head, elements: Vec<Ref>) -> Tried<Ref> {
        let mut sorted: Vec<Ref> = Vec::with_capacity(elements.len());
        for element in elements {
            let element = match head {
                Head::MAP => {
                    let entry = self.known(element)?;
                    require(self.heap.head(entry) == Head::TUPLE && self.heap.len(entry) == 2)?;
                    let key = self.ground(self.heap.child(entry, 0))?;
                    let same = key == self.heap.field(entry, 0);
                    if same { entry } else { self.heap.node(Head::TUPLE, &[key, self.heap.field(entry, 1)]) }
                }
                _ => self.ground(element)?,
            };
            match self.search(head, &sorted, self.key(head, element))? {
                Ok(at) if head != Head::BAG => sorted[at] = element,
                Ok(at) | Err(at) => sorted.insert(at, element),
            }
        }
        Ok(self.heap.node(head, &sorted))
    }

    /// The elements of a whole list.
    pub(super) fn sequence(&mut self, list: Ref) -> Tried<Vec<Ref>> {
        let (elements, end) = self.heap.elements(list);
        self.work += elements.len() as u64;
        require(self.heap.head(self.known(end)?) == Head::NIL)?;
        Ok(elements)
    }

    pub(super) fn lookup(&mut self, mut table: Ref, key: Ref) -> Tried<Ref> {
        while let Some(entry) =
            self.signature.functor(self.heap.head(table)).and_then(|functor| functor.entry)
        {
            self.visit()?;
            if self.equal(self.heap.field(table, entry.key), key)? {
                return Ok(self.heap.child(table, entry.value.ok_or(Miss::Fail)?));
            }
            table = self.heap.child(table, entry.older);
        }
        require(self.heap.head(self.known(table)?) == Head::MAP)?;
        let at = self.find(table, key)?.map_err(|_| Miss::Fail)?;
        Ok(self.heap.child(self.heap.field(table, at as u32), 1))
    }

    /// The ordered environment with the entries of `newer` after those of `older`.
    pub(super) fn append(&mut self, older: Ref, newer: Ref) -> Tried<Ref> {
        let (mut entries, mut rest) = (Vec::new(), self.known(newer)?);
        while let Some(entry) = self.signature.functor(self.heap.head(rest)).and_then(|functor| functor.entry)
        {
            self.visit()?;
            entries.push((rest, entry.older));
            rest = self.known(self.heap.child(rest, entry.older))?;
        }
        Ok(entries.into_iter().rev().fold(older, |older, (entry, place)| {
            let mut children = self.heap.children(entry).to_vec();
            children[place as usize] = older;
            self.build(self.heap.head(entry), &children)
        }))
    }

    pub(super) fn update(&mut self, map: Ref, key: Ref, value: Ref) -> Tried<Ref> {
        require(self.heap.head(self.known(map)?) == Head::MAP)?;
        let key = self.ground(key)?;
        let found = self.find(map, key)?;
        let entry = self.heap.node(Head::TUPLE, &[key, value]);
        self.work += u64::from(self.heap.len(map)) / 4;
        Ok(self.heap.with_element(map, found, entry))
    }

    /// What `∈` ranges over.
    pub(super) fn members(&mut self, mut term: Ref) -> Tried<Vec<Ref>> {
        let head = self.heap.head(self.known(term)?);
        self.work += u64::from(self.heap.len(term));
        if head.is_collection() {
            return Ok(self.heap.payload(term).iter().map(|&element| self.key(head, element)).collect());
        } else if matches!(head, Head::NIL | Head::LINK) {
            return self.sequence(term);
        }
        let mut keys = Vec::new();
        while let Some(entry) = self.signature.functor(self.heap.head(term)).and_then(|functor| functor.entry)
        {
            self.visit()?;
            keys.push(self.heap.child(term, entry.key));
            term = self.known(self.heap.child(term, entry.older))?;
        }
        require(self.heap.head(term).is(Kind::Node))?;
        Ok(keys)
    }

    pub(super) fn contains(&mut self, collection: Ref, element: Ref) -> Tried<bool> {
        if self.heap.head(collection).is_collection() {
            return Ok(self.heap.len(collection) > 0 && self.find(collection, element)?.is_ok());
        }
        let mut answer = Ok(false);
        for member in self.members(collection)? {
            match self.equal(element, member) {
                Ok(true) => return Ok(true),
                Ok(false) => {}
                Err(miss) => answer = answer.and(Err(miss)),
            }
        }
        answer
    }

    /// Two collections as one kind. An empty one is of any kind, and a sequence counts as a set.
    fn alike(&mut self, left: Ref, right: Ref) -> Tried<(Head, Ref, Ref)> {
        let mut both = [left, right];
        for side in &mut both {
            if !self.heap.head(*side).is_collection() {
                let members = self.members(*side)?;
                *side = self.collection(Head::SET, members)?;
            }
        }
        let empty = self.heap.len(both[0]) == 0 && self.heap.len(both[1]) > 0;
        Ok((self.heap.head(both[usize::from(empty)]), both[0], both[1]))
    }

    pub(super) fn combine(&mut self, prim: Prim, left: Ref, right: Ref) -> Tried<Ref> {
        let (head, left, right) = self.alike(left, right)?;
        // An empty map without some keys is still a map.
        if prim == Prim::Difference && self.heap.len(left) == 0 {
            return Ok(left);
        }
        let mut kept = self.heap.payload(left).to_vec();
        let mut common = Vec::new();
        self.work += kept.len() as u64 / 4;
        let counts = head == Head::BAG && prim == Prim::Union;
        for element in self.heap.payload(right).to_vec() {
            let key = self.key(self.heap.head(right), element);
            match (prim, self.search(head, &kept, key)?) {
                (Prim::Intersection | Prim::Difference, Ok(at)) => common.push(kept.remove(at)),
                (Prim::Intersection | Prim::Difference, Err(_)) => {}
                _ if self.heap.head(right) != head => return Err(Miss::Fail),
                (_, found) if counts => {
                    found.into_iter().for_each(|at| _ = kept.remove(at));
                    common.push(element);
                }
                (Prim::Union, Ok(at)) => kept[at] = element,
                (_, Ok(_)) if head != Head::BAG => return Err(Miss::Fail),
                (_, Ok(at) | Err(at)) => kept.insert(at, element),
            }
        }
        match prim {
            Prim::Intersection => Ok(self.heap.node(head, &common)),
            _ if counts => self.collection(head, [kept, common].concat()),
            _ => Ok(self.heap.node(head, &kept)),
        }
    }

    /// The pairs of values that must be equal for one collection to be within another.
    pub(super) fn within(&mut self, left: Ref, right: Ref) -> Tried<Option<Vec<(Ref, Ref)>>> {
        let (head, left, right) = self.alike(left, right)?;
        let rest = self.combine(Prim::Difference, left, right)?;
        if self.heap.len(rest) > 0 {
            return Ok(None);
        }
        let mut pairs = Vec::new();
        if head == Head::MAP && self.heap.head(right) == Head::MAP {
            for entry in self.heap.payload(left).to_vec() {
                pairs.push((self.heap.field(entry, 1), self.lookup(right, self.heap.field(entry, 0))?));
            }
        }
        Ok(Some(pairs))
    }

    /// The sequence itself or, of a scope, the names that are bound at this depth.
    fn distinct_list(&self, slot: Ref, depth: u32) -> Ref {
        let slot = self.heap.follow(slot);
        match depth {
            _ if !self.heap.head(slot).is(Kind::Bind) => slot,
            0 => self.heap.child(slot, 0),
            _ => self.distinct_list(self.heap.child(slot, 1), depth - 1),
        }
    }

    pub(super) fn distinct(&mut self, list: Ref, place: Option<u32>) -> Tried<()> {
        let (elements, end) = self.heap.elements(self.distinct_list(list, place.unwrap_or(0)));
        let mut unknowns: Vec<Ref> = self.heap.is_unknown(end).then_some(end).into_iter().collect();
        let mut labels = Vec::new();
        for element in elements {
            let tuple = place.filter(|_| self.heap.head(element) == Head::TUPLE);
            match self.ground(tuple.map_or(element, |place| self.heap.child(element, place))) {
                Ok(label) => labels.push(label),
                Err(Miss::Wait(unknown, _)) => unknowns.push(unknown),
                Err(miss) => return Err(miss),
            }
        }
        let count = labels.len();
        let set = self.collection(Head::SET, labels)?;
        require(self.heap.len(set) as usize == count)?;
        if !unknowns.is_empty() {
            self.put_off_op(Op::Distinct(place), &[list], &unknowns, ANY);
        }
        Ok(())
    }

    /// A family is a tree that grows as its members are asked for: a member and two subtrees, of which
    /// the bits of an index choose one at each level.
    pub(super) fn slot(&mut self, family: Ref, index: Ref, sort: SortId) -> Tried<Ref> {
        let mut path = u64::try_from(self.index(index)?).map_err(|_| Miss::Fail)? + 1;
        let mut tree = family;
        loop {
            if self.heap.is_unknown(tree) {
                let parts = [sort, ANY, ANY].map(|sort| self.heap.unknown(sort));
                let grown = self.heap.node(Head::TUPLE, &parts);
                self.bind(tree, grown)?;
                tree = grown;
            }
            if path == 1 {
                return Ok(self.heap.child(tree, 0));
            }
            tree = self.heap.child(tree, 1 + (path & 1) as u32);
            path >>= 1;
        }
    }

    /// The member, if it was ever asked for.
    pub fn member(&self, family: Ref, index: i64) -> Option<Ref> {
        let mut path = u64::try_from(index).ok()? + 1;
        let mut tree = self.heap.follow(family);
        while !self.heap.is_unknown(tree) {
            if path == 1 {
                return Some(self.heap.child(tree, 0));
            }
            tree = self.heap.child(tree, 1 + (path & 1) as u32);
            path >>= 1;
        }
        None
    }
}
