//! Walks over directed graphs.

use std::hash::Hash;

use rustc_hash::FxHashSet;

/// The starts, and all that they lead to.
pub fn reached<Node: Copy + Eq + Hash, Next: IntoIterator<Item = Node>>(
    starts: impl IntoIterator<Item = Node>,
    mut successors: impl FnMut(Node) -> Next,
) -> FxHashSet<Node> {
    let mut found = FxHashSet::default();
    let mut pending: Vec<Node> = starts.into_iter().filter(|start| found.insert(*start)).collect();
    while let Some(node) = pending.pop() {
        pending.extend(successors(node).into_iter().filter(|next| found.insert(*next)));
    }
    found
}

/// The strongly connected components of a graph, each after those that it reaches. The nodes of
/// `first`, with what they reach, come before the others.
pub fn components(edges: &[Vec<usize>], first: &[usize]) -> Vec<Vec<usize>> {
    struct Search<'a> {
        edges: &'a [Vec<usize>],
        /// A node's place on `stack`; `usize::MAX` once its component is complete.
        place: Vec<Option<usize>>,
        stack: Vec<usize>,
        found: Vec<Vec<usize>>,
    }
    fn visit(search: &mut Search<'_>, node: usize) -> usize {
        if let Some(place) = search.place[node] {
            return place;
        }
        let place = search.stack.len();
        search.place[node] = Some(place);
        search.stack.push(node);
        let lowest = search.edges[node].iter().fold(place, |lowest, next| lowest.min(visit(search, *next)));
        if lowest == place {
            let mut component = search.stack.split_off(place);
            component.iter().for_each(|member| search.place[*member] = Some(usize::MAX));
            component.sort_unstable();
            search.found.push(component);
        }
        lowest
    }
    let mut search = Search { edges, place: vec![None; edges.len()], stack: Vec::new(), found: Vec::new() };
    for node in first.iter().copied().chain(0..edges.len()) {
        visit(&mut search, node);
    }
    search.found
}
