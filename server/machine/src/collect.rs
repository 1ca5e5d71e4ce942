//! A sliding garbage collector. It keeps the order of nodes, on which backtracking and the order of
//! names both rest.

use crate::heap::{HEADER, Heap, Ref};

pub struct Collection {
    /// One bit for each live word.
    live: Vec<u64>,
    /// How many live words come before each group of 64.
    before: Vec<u32>,
    todo: Vec<Ref>,
}

impl Collection {
    pub fn new(heap: &Heap) -> Collection {
        let mut live = vec![0; heap.words.len() / 64 + 1];
        live[0] = (1 << Heap::FIXED) - 1;
        Collection { live, before: Vec::new(), todo: Vec::new() }
    }

    fn is_live(&self, word: Ref) -> bool {
        self.live[word as usize / 64] >> (word % 64) & 1 != 0
    }

    pub fn keep(&mut self, heap: &Heap, root: Ref) {
        self.todo.push(root);
        while let Some(node) = self.todo.pop() {
            if self.is_live(node) {
                continue;
            }
            let (mut word, end) = (node, node + HEADER + heap.len(node));
            while word < end {
                let count = (end - word).min(64 - word % 64);
                self.live[word as usize / 64] |= (u64::MAX >> (64 - count)) << (word % 64);
                word += count;
            }
            for &child in heap.children(node) {
                self.todo.push(child);
            }
        }
    }

    /// Drops all that was not kept. Every root must then be passed through [`Collection::moved`].
    pub fn compact(&mut self, heap: &mut Heap) {
        let mut total = 0;
        for bits in &self.live {
            self.before.push(total);
            total += bits.count_ones();
        }
        let (mut from, mut to) = (Heap::FIXED, Heap::FIXED);
        while to < total {
            let ahead = self.live[from as usize / 64] >> (from % 64);
            if ahead & 1 == 0 {
                from += ahead.trailing_zeros().min(64 - from % 64);
                continue;
            }
            let size = HEADER + heap.len(from);
            let children = if heap.head(from).has_children() { HEADER } else { size };
            let run = &mut heap.words[to as usize..(from + size) as usize];
            let gap = (from - to) as usize;
            for offset in 0..size as usize {
                let word = run[gap + offset];
                run[offset] = if offset < children as usize { word } else { self.moved(word) };
            }
            from += size;
            to += size;
        }
        heap.words.truncate(total as usize);
    }

    /// The new address of a node, or of a boundary between nodes.
    pub fn moved(&self, node: Ref) -> Ref {
        let group = node as usize / 64;
        self.before[group] + (self.live[group] & ((1 << (node % 64)) - 1)).count_ones()
    }
}
