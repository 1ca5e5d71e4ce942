//! Completion in Lang-SQL: tables where one is due, and else the columns that are in scope.

use db::{Db, File};
use syntax::Kind as _;
use syntax::lsql::{self, Lsql, Token};
use text_size::TextRange;

use super::{Completion, Offer};
use crate::symbols::queries::{Schema, language_names};
use crate::{Class, editing::apply};

pub(super) fn offers(db: &dyn Db, file: File, typed: TextRange) -> Vec<Completion> {
    // With a word at the cursor, a query that lacks only that word has its whole tree.
    let tree = lsql::parse(&apply(file.text(db), [(typed, "word")])).tree();
    let Some(here) = tree.token_at_offset(typed.start()).right_biased() else { return Vec::new() };
    let mut schema = Schema::new(&tree);
    let mut known: Vec<_> = language_names(db, file).into_iter().collect();
    known.sort_by_key(|(name, class)| (*class, *name));
    let words = |kinds: &'static [Lsql]| {
        lsql::WORDS.iter().filter(move |word| kinds.contains(&word.kind)).map(|word| match word.kind {
            Lsql::BaseTable => Completion::word(word.text, Offer::Name(Class::Table), word.help),
            Lsql::Keyword => Completion::word(word.text, Offer::Keyword, word.help),
            _ => Completion::word(word.text, Offer::Name(Class::Function), word.help),
        })
    };
    let of_language =
        |(name, class): &(model::Symbol, Class)| Completion::word(name, Offer::Name(*class), "");

    if wants_table(&here) {
        let mut defined: Vec<_> = schema.defined.keys().copied().collect();
        defined.sort();
        let defined = defined.iter().map(|name| Completion::word(name, Offer::Name(Class::Table), "DEFINE"));
        let categories = known.iter().filter(|(_, class)| *class == Class::Category).map(of_language);
        let opening = ["SELECT", "ROWS"].map(|word| Completion::word(word, Offer::Keyword, ""));
        return defined.chain(words(&[Lsql::BaseTable])).chain(categories).chain(opening).collect();
    }
    let mut columns = here.parent().map(|parent| schema.in_scope(&parent).to_vec()).unwrap_or_default();
    if columns.is_empty() {
        let statement = here.parent_ancestors().find(|it| it.parent().is_some_and(|it| it == tree));
        let tokens =
            statement.iter().flat_map(|it| it.descendants_with_tokens()).filter_map(|it| it.into_token());
        let tables = tokens.filter(|it| matches!(it.kind(), Lsql::Name | Lsql::BaseTable) && wants_table(it));
        columns = tables.flat_map(|table| schema.table(&table)).collect();
    }
    (columns.iter().map(|column| Completion::word(&column.name, Offer::Name(Class::Column), "column")))
        .chain(words(&[Lsql::Macro, Lsql::Function, Lsql::Keyword]))
        .chain(known.iter().map(of_language))
        .collect()
}

fn wants_table(token: &Token) -> bool {
    const BEFORE_QUERY: [&str; 7] = ["FROM", "UNION", "EXCEPT", "INTERSECT", "CONTAINS", "DISJOINT", "TEST"];
    let earlier = std::iter::successors(token.prev_token(), Token::prev_token);
    let mut earlier = earlier.filter(|it| !it.kind().is_trivia()).skip_while(|it| it.kind() == Lsql::Open);
    let Some(previous) = earlier.next() else { return false };
    match previous.kind() {
        Lsql::Equals => earlier.nth(1).is_some_and(|it| it.text() == "DEFINE"),
        Lsql::Comma => {
            let mut depth = 0;
            let mut beside = earlier.filter(|it| {
                depth += i32::from(it.kind() == Lsql::Close) - i32::from(it.kind() == Lsql::Open);
                depth < 0 || (depth == 0 && it.kind() == Lsql::Keyword)
            });
            beside.next().is_some_and(|it| it.text() == "FROM")
        }
        _ => BEFORE_QUERY.contains(&previous.text()),
    }
}
