//! Stable ids for the parts of a definition, and the map from them to text.

use text_size::TextRange;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(pub u32);

/// A top-level item: a grammar line, rule, function, test or query.
///
/// It survives edits to comments and to other items.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ItemId {
    pub file: FileId,
    /// The hash of the item's kind and name or, if it has no name, of its tokens.
    pub key: u64,
    /// Tells apart the items of one file that have the same key.
    pub occurrence: u32,
}

impl ItemId {
    pub fn at(self, node: NodeId) -> Origin {
        Origin { item: self, node }
    }

    pub fn whole(self) -> Origin {
        self.at(NodeId::WHOLE)
    }
}

/// A production, formula or term, numbered within its item.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub u32);

impl NodeId {
    /// The item itself. Also the id of a node that nobody wrote.
    pub const WHOLE: NodeId = NodeId(0);
}

/// Where a part of the model came from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Origin {
    pub item: ItemId,
    pub node: NodeId,
}

/// The ranges of one item's nodes, relative to the start of the item.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceMap {
    ranges: Vec<TextRange>,
}

impl SourceMap {
    pub fn new(whole: TextRange) -> SourceMap {
        SourceMap { ranges: vec![whole] }
    }

    pub fn add(&mut self, range: TextRange) -> NodeId {
        self.ranges.push(range);
        NodeId(self.ranges.len() as u32 - 1)
    }

    pub fn range(&self, node: NodeId) -> TextRange {
        *self.ranges.get(node.0 as usize).unwrap_or(&self.ranges[0])
    }

    pub fn iter(&self) -> impl Iterator<Item = (NodeId, TextRange)> + '_ {
        (0..).map(NodeId).zip(self.ranges.iter().copied())
    }
}
