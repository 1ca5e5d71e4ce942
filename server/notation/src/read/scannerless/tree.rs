//! One parse of a text.

use std::rc::Rc;

use model::Symbol;
use text_size::TextRange;

use super::{Name, Suffix};

#[derive(Clone, Debug)]
pub struct Tree {
    /// Empty for a production that is written as nothing.
    pub range: TextRange,
    pub shape: Shape,
    pub(super) measure: Measure,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Measure {
    /// How unlikely it is that this was meant.
    pub cost: u32,
    /// The loosest level that is open at each edge.
    pub left: u32,
    pub right: u32,
    pub size: u32,
    /// How deep dots nest in it.
    pub dots: u32,
}

#[derive(Clone, Debug)]
pub enum Shape {
    Name(Name),
    Atom {
        sort: usize,
        text: Symbol,
    },
    /// It has an operand for each slot and each list. If it is `annotated`, it starts with `:name:`.
    Form {
        production: usize,
        operands: Vec<Rc<Tree>>,
        annotated: bool,
    },
    List(Vec<Rc<Piece>>),
}

/// An item of a list, or a run of them.
#[derive(Clone, Debug)]
pub struct Piece {
    pub range: TextRange,
    /// One for each slot of the item.
    pub cells: Vec<Rc<Tree>>,
    pub extent: Option<Extent>,
    /// The cells after the dots, as they are written.
    pub last: Vec<Rc<Tree>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
    /// It stands in the suffixes of the cells. That of dots is declared nowhere.
    pub index: Symbol,
    /// Both are included. A comprehension need not say them.
    pub ends: Option<(Suffix, Suffix)>,
}

impl Tree {
    /// Its operands, or the cells of its pieces but for those after dots.
    pub fn children(&self) -> impl Iterator<Item = &Rc<Tree>> {
        let (operands, pieces) = match &self.shape {
            Shape::Form { operands, .. } => (&operands[..], &[][..]),
            Shape::List(pieces) => (&[][..], &pieces[..]),
            Shape::Name(_) | Shape::Atom { .. } => (&[][..], &[][..]),
        };
        operands.iter().chain(pieces.iter().flat_map(|piece| &piece.cells))
    }
}

/// Finds what the two ends of dots have in common, with `index` where they differ.
pub(super) struct Ends {
    pub index: Symbol,
    pub found: Option<(Suffix, Suffix)>,
}

impl Ends {
    pub fn all(&mut self, first: &[Rc<Tree>], last: &[Rc<Tree>]) -> Option<Vec<Rc<Tree>>> {
        first.iter().zip(last).map(|(first, last)| self.one(first, last)).collect()
    }

    fn one(&mut self, first: &Rc<Tree>, last: &Tree) -> Option<Rc<Tree>> {
        let shape = match (&first.shape, &last.shape) {
            (Shape::Name(name), Shape::Name(other)) => {
                let mut common = name.clone();
                for (place, from, to) in name.change(other)? {
                    self.agree(from, to)?;
                    common.suffix[place] = Suffix::Index(self.index);
                }
                Shape::Name(common)
            }
            (Shape::Atom { sort, text }, Shape::Atom { sort: other, text: same }) => {
                return ((sort, text) == (other, same)).then(|| first.clone());
            }
            (
                &Shape::Form { production, ref operands, annotated },
                Shape::Form { production: other, operands: others, .. },
            ) if production == *other => {
                Shape::Form { production, operands: self.all(operands, others)?, annotated }
            }
            (Shape::List(pieces), Shape::List(others)) if pieces.len() == others.len() => {
                let piece = |(piece, other): (&Rc<Piece>, &Rc<Piece>)| {
                    let cells =
                        self.all(&piece.cells, &other.cells).filter(|_| piece.extent == other.extent)?;
                    Some(Rc::new(Piece { cells, ..Piece::clone(piece) }))
                };
                Shape::List(pieces.iter().zip(others).map(piece).collect::<Option<_>>()?)
            }
            _ => return None,
        };
        Some(Rc::new(Tree { shape, ..**first }))
    }

    fn agree(&mut self, from: Suffix, to: Suffix) -> Option<()> {
        (*self.found.get_or_insert((from, to)) == (from, to)).then_some(())
    }
}
