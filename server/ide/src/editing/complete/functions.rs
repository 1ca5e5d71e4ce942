//! Completion in a `.fun` file: the names and keywords that can stand at the cursor.

use db::{Db, File};
use model::{Module, Namespace};
use rustc_hash::FxHashSet;
use syntax::fun::{self, FunKind, Node};
use text_size::TextRange;

use super::{Completion, Offer};
use crate::Class;
use crate::editing::{apply, line_start};
use crate::symbols::mentions;

/// What the word at the cursor is.
#[derive(Clone, Copy)]
enum Place {
    /// The first of an item, which may be a lone expression.
    Start,
    Expression,
    Pattern,
    Type,
    Field,
    /// The name of something new.
    Binder,
}

impl Place {
    /// The classes of name that fit, the likeliest first, and the keywords.
    fn takes(self) -> (&'static [Class], &'static str) {
        const VALUES: &[Class] = &[Class::Variable, Class::Function, Class::Constructor];
        match self {
            Place::Start => (VALUES, "def data type test tabulate let if match true false"),
            Place::Expression => (VALUES, "let in if then else match with true false"),
            Place::Pattern => (&[Class::Constructor], "true false when"),
            Place::Type => (&[Class::Category], "Int Bool String"),
            Place::Field => (&[Class::Field], ""),
            Place::Binder => (&[], ""),
        }
    }
}

pub(super) fn offers(db: &dyn Db, file: File, typed: TextRange) -> Vec<Completion> {
    let text = file.text(db);
    let is_first = line_start(text, typed.start()) == typed.start();
    let item =
        db::item_ranges(db, file).iter().map(|(_, range)| *range).rfind(|it| it.start() < typed.start());
    let item = item.filter(|_| !is_first).map(|range| range.cover(typed));
    let (classes, keywords) =
        item.map_or(Place::Start, |item| place(&text[item], typed - item.start())).takes();

    let mut seen = FxHashSet::default();
    let names = mentions(db, file).iter().filter(|it| it.range.start() != typed.start()).map(|it| it.name);
    let in_scope = names.filter(|name| name.scope.is_none() || name.scope == item.map(TextRange::start));
    let own = in_scope.filter(|name| classes.contains(&name.class) && seen.insert(*name));
    let mut own: Vec<_> = own.map(|name| (name.class, name.text.as_str(), "")).collect();
    own.sort_by_key(|(class, ..)| classes.iter().position(|it| it == class));

    let prelude = lower::fun::prelude_names().map(|(space, name)| {
        let class = match space {
            Namespace::Type => Class::Category,
            Namespace::Constructor => Class::Constructor,
            Namespace::Definition => Class::Function,
        };
        (class, Module::spelling(name.as_str()), "prelude")
    });
    let prelude =
        prelude.filter(|(class, name, _)| classes.contains(class) && name.starts_with(char::is_alphabetic));
    let names = own
        .into_iter()
        .chain(prelude)
        .map(|(class, name, detail)| Completion::word(name, Offer::Name(class), detail));
    let keywords = keywords.split_whitespace().map(|word| Completion::word(word, Offer::Keyword, ""));
    // An item nearly always starts with a keyword.
    if item.is_none() { keywords.chain(names).collect() } else { names.chain(keywords).collect() }
}

/// Reads the item with a word at the cursor. The parser goes from left to right, so what follows may be missing.
fn place(item: &str, typed: TextRange) -> Place {
    let tree = fun::parse_item(&apply(item, [(typed, "Word")])).tree();
    let Some(mut node) = tree.token_at_offset(typed.start()).right_biased().and_then(|word| word.parent())
    else {
        return Place::Expression;
    };
    match node.kind() {
        FunKind::NamedType => return Place::Type,
        FunKind::Field => return Place::Field,
        FunKind::Test => return Place::Binder,
        _ => {}
    }
    let is_alone = |node: &Node| node.kind() == FunKind::Name;
    while let Some(parent) = node.parent() {
        let is_first = parent.first_child().as_ref() == Some(&node);
        match parent.kind() {
            FunKind::Data | FunKind::Alias | FunKind::Variant if is_alone(&node) => return Place::Binder,
            FunKind::Def | FunKind::Lambda if is_first && is_alone(&node) => return Place::Binder,
            FunKind::Entry if is_first => {
                let is_record = parent.parent().is_some_and(|it| it.kind() == FunKind::Record);
                return if is_record { Place::Field } else { Place::Binder };
            }
            FunKind::Arm | FunKind::Let | FunKind::Lambda if is_first => return Place::Pattern,
            FunKind::Arm | FunKind::Let | FunKind::Lambda => break,
            _ => node = parent,
        }
    }
    Place::Expression
}
