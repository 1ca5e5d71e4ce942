//! Distinct rows of words, numbered in the order in which they came. States, terms and the keys of
//! caches are all kept so: one flat array, and an open-addressing table of numbers.

pub fn hash(row: &[u32]) -> u32 {
    let mix =
        |hash: u64, &word: &u32| (hash.rotate_left(26) ^ u64::from(word)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (row.iter().fold(1, mix) >> 32) as u32
}

/// Makes room for more items. Room that is not yet used takes no memory, while each outgrown copy lingers in the
/// allocator, so a vector grows by leaps until it is large.
#[inline]
pub fn make_room<T>(items: &mut Vec<T>, more: usize) {
    const LEAP: usize = 15;
    const LONGEST_LEAP: usize = 1 << 28;
    if items.capacity() - items.len() < more {
        items.reserve(more + (LEAP * items.len()).min(LONGEST_LEAP / size_of::<T>()));
    }
}

#[derive(Clone, Copy, Default)]
struct Slot {
    hash: u32,
    /// One more than the row's number, so that zero is a free slot.
    row: u32,
}

pub struct Rows {
    words: Vec<u32>,
    /// Where each row starts, and then where the next will.
    starts: Vec<u32>,
    slots: Vec<Slot>,
}

impl Default for Rows {
    fn default() -> Rows {
        Rows { words: Vec::new(), starts: vec![0], slots: vec![Slot::default(); 16] }
    }
}

impl Rows {
    pub fn len(&self) -> u32 {
        self.starts.len() as u32 - 1
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.words) + size_of_val(&*self.starts) + size_of_val(&*self.slots)
    }

    /// Whether it is near the most that its offsets can address.
    pub fn is_full(&self) -> bool {
        self.words.len().max(self.slots.len()) > 1 << 31
    }

    #[inline]
    pub fn get(&self, row: u32) -> &[u32] {
        &self.words[self.starts[row as usize] as usize..self.starts[row as usize + 1] as usize]
    }

    /// The row's number, or else the slot that it would take.
    #[inline]
    fn probe(&self, row: &[u32], hash: u32) -> Result<u32, usize> {
        let mask = self.slots.len() - 1;
        let mut at = hash as usize & mask;
        loop {
            let slot = self.slots[at];
            if slot.row == 0 {
                return Err(at);
            } else if slot.hash == hash && self.get(slot.row - 1).iter().eq(row) {
                return Ok(slot.row - 1);
            }
            at = (at + 1) & mask;
        }
    }

    #[inline]
    pub fn find(&self, row: &[u32], hash: u32) -> Option<u32> {
        self.probe(row, hash).ok()
    }

    /// Reads the slots that these hashes lead to. Here the waits for memory overlap; in the probes they would not.
    pub fn warm(&self, hashes: impl Iterator<Item = u32>) {
        let mask = self.slots.len() - 1;
        std::hint::black_box(hashes.fold(0, |all, hash| all ^ self.slots[hash as usize & mask].row));
    }

    /// The row's number, and whether it is new.
    #[inline]
    pub fn insert(&mut self, row: &[u32], hash: u32) -> (u32, bool) {
        let free = match self.probe(row, hash) {
            Ok(known) => return (known, false),
            Err(free) => free,
        };
        make_room(&mut self.words, row.len());
        make_room(&mut self.starts, 1);
        self.words.extend_from_slice(row);
        self.starts.push(self.words.len() as u32);
        self.slots[free] = Slot { hash, row: self.len() };
        if self.starts.len() * 4 > self.slots.len() * 3 {
            self.grow();
        }
        (self.len() - 1, true)
    }

    #[cold]
    fn grow(&mut self) {
        let mut slots = vec![Slot::default(); 2 * self.slots.len()];
        let mask = slots.len() - 1;
        for slot in self.slots.iter().filter(|slot| slot.row != 0) {
            let mut at = slot.hash as usize & mask;
            while slots[at].row != 0 {
                at = (at + 1) & mask;
            }
            slots[at] = *slot;
        }
        self.slots = slots;
    }
}
