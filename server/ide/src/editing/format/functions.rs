//! The layout of a `.fun` item. Nothing is indented less than the line on which its parent starts, so the
//! bars of an inner `match` stay to the right of the outer one's, which is how the parser tells them apart.

use rowan::{SyntaxElement, SyntaxToken};
use syntax::Kind as _;
use syntax::fun::{FunKind, FunKind::*, Node};

use super::lines::{Break, Layout, STEP, Start};

impl Layout for FunKind {
    fn is_spaced(left: &SyntaxToken<FunKind>, right: &SyntaxToken<FunKind>) -> bool {
        let within = |token: &SyntaxToken<FunKind>| token.parent().map(|node| node.kind());
        match (left.kind(), right.kind()) {
            // The name of a test, which may hold any signs, and its colon.
            (Word, _) if within(left) == Some(Test) => false,
            (OpenParen | OpenBracket | Backslash | Dot, _) | (_, CloseParen | CloseBracket | Comma | Dot) => {
                false
            }
            _ => within(left) != Some(Prefix),
        }
    }

    fn joint(node: &Node, before: FunKind, part: &SyntaxElement<FunKind>, start: Start) -> (Break, usize) {
        let hanging = start.indent + STEP;
        let follows_else = || {
            let mut earlier = node.siblings_with_tokens(rowan::Direction::Prev).skip(1);
            earlier.find(|it| !it.kind().is_trivia()).is_some_and(|it| it.kind() == ElseWord)
        };
        let level = || if start.column == start.indent || follows_else() { start.indent } else { hanging };
        match (node.kind(), before, part.kind()) {
            (Match, _, Arm) => (Break::Together, hanging),
            (Let, InWord, _) | (If, _, ElseWord) => (Break::Together, level().max(STEP)),
            (Let, _, InWord) => (Break::Never, level().max(STEP)),
            (_, _, CloseParen | CloseBracket | CloseBrace) => (Break::Never, start.indent.max(STEP)),
            (_, Arrow | Equal, Match) => {
                let arm = part.as_node().and_then(|it| it.children().find(|it| it.kind() == Arm));
                (arm.map_or(Break::Never, |arm| Break::IfFullTo(arm.text_range().start())), hanging)
            }
            // These have breaks of their own.
            (_, _, Match | Lambda) => (Break::Never, hanging),
            (Binary, _, _) | (ArrowType, _, Arrow) | (Data, Variant, Bar) if part.as_token().is_some() => {
                (Break::IfFull, hanging)
            }
            (Binary | ArrowType, ..) => (Break::Never, hanging),
            (_, Comma | Arrow | Equal, _) | (Test, Colon, _) => (Break::IfFull, hanging),
            _ => (Break::Never, hanging),
        }
    }

    fn is_chain(self) -> bool {
        matches!(self, List | Binary | ArrowType | Lambda)
    }
}
