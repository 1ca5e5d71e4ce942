//! Where the root of a category's metavariables is written: the `e` of `e1'`, in definitions and in queries.

use db::{Db, File, Kind};
use model::{Grammar, Symbol};
use notation::Roots;
use rustc_hash::FxHashMap;
use syntax::lsql::{self, Lsql};
use text_size::{TextRange, TextSize};

use super::references::homes;
use super::{Class, Name, Spelling, mentions};

/// In order. `category` holds the homes of the root's category.
pub(super) fn places(db: &dyn Db, file: File, category: &[(File, Name)], root: &str) -> Vec<TextRange> {
    let mut verdicts = FxHashMap::default();
    let mut is_wanted = |text: Symbol| {
        let name = Name { class: Class::Category, text, scope: None };
        *verdicts.entry(text).or_insert_with(|| homes(db, file, name).iter().any(|it| category.contains(it)))
    };
    // Under `use … as F` the root is `F.e`.
    let own = |start: TextSize, written: &str| {
        let prefix = written.strip_suffix(root).filter(|it| it.is_empty() || it.ends_with('.'))?;
        Some(TextRange::at(start + TextSize::of(prefix), TextSize::of(root)))
    };
    let (text, all) = (file.text(db), mentions(db, file));
    match file.kind(db) {
        Kind::Fun => Vec::new(),
        Kind::Ott => super::ott::roots(db, file, root),
        Kind::Lsql => {
            let languages = db::queried_languages(db, file).iter();
            let roots: Vec<_> = languages.map(|it| Roots::new(&db::scope(db, *it).grammar)).collect();
            let tokens =
                db::script_tree(db, file).tree().descendants_with_tokens().filter_map(|it| it.into_token());
            let words = tokens.filter(|token| matches!(token.kind(), Lsql::Id | Lsql::Name));
            let place = |word: lsql::Token| {
                let start = word.text_range().start();
                let is_named = all.binary_search_by_key(&start, |it| it.range.start()).is_ok();
                let mut found = roots.iter().filter_map(|roots| roots.whole(word.text()));
                own(start, &found.find(|it| !is_named && is_wanted(it.category))?.root)
            };
            words.filter_map(place).collect()
        }
        _ => {
            let grammar = &db::scope(db, file).grammar;
            let roots = Roots::new(grammar);
            let place = |mention: &super::Mention| {
                let (start, word) = (mention.range.start(), &text[mention.range]);
                match (mention.class(), mention.category) {
                    (Class::Category, _) if mention.spelling == Spelling::Token => {
                        own(start, word).filter(|_| is_wanted(mention.name.text))
                    }
                    (_, Some(of)) if is_wanted(of) => match grammar.lexicon.declared {
                        true => own(start, &roots.scan(word)?.root),
                        false => own(start, classic_root(grammar, word)?),
                    },
                    _ => None,
                }
            };
            all.iter().filter_map(place).collect()
        }
    }
}

fn classic_root(grammar: &Grammar, word: &str) -> Option<&'static str> {
    let roots = grammar.categories.iter().flat_map(|line| &line.roots).map(|root| root.as_str());
    roots.filter(|root| word.starts_with(root)).max_by_key(|root| root.len())
}
