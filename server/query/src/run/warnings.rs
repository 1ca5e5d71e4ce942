//! The names of a script that this language shows to be misspelt.

use model::{Fault, Symbol, closest, role, wording::did_you_mean};
use rustc_hash::FxHashSet;
use syntax::lsql::{Lsql, WORDS};

use super::{Run, UNKNOWN_TABLE};
use crate::read::NOT_A_COLUMN;
use crate::script::{Base, MAX_SUGGESTIONS, Mention, MentionKind};

/// The predicates that a script may ask for in a language that has no use for them.
const PREDICATES: [&str; 5] = [role::TYPE_OF, role::STEP, role::SUBTYPE, "nstep", "value"];

/// Shorter names, such as `inl` and `nil`, are alike by chance.
const SHORTEST_MISSPELLING: usize = 4;

impl Run<'_, '_> {
    /// Their origins are in the script.
    pub fn warnings(&mut self) -> Vec<Fault> {
        self.script
            .mentions
            .iter()
            .filter_map(|mention| self.warning(mention))
            .take(MAX_SUGGESTIONS)
            .collect()
    }

    fn warning(&mut self, &Mention { name, at, kind }: &Mention) -> Option<Fault> {
        match kind {
            MentionKind::Table | MentionKind::Category if self.tables.line(name).is_some() => None,
            MentionKind::Table => {
                let message = format!("`{name}` is neither defined nor a category, so it is an empty table");
                let defined = self.script.definitions.iter().map(|(name, _)| name.as_str());
                let base = WORDS.iter().filter(|word| word.kind == Lsql::BaseTable).map(|word| word.text);
                let help = match defined.clone().any(|defined| name == defined) {
                    true => Some("its `DEFINE` comes later: move that up".to_owned()),
                    false => closest(&name, self.categories().chain(defined).chain(base)).map(did_you_mean),
                };
                Some(Fault { help, ..Fault::new(UNKNOWN_TABLE, at, message) })
            }
            MentionKind::Category => {
                let message = format!("`{name}` is not a category of the language, so nothing belongs to it");
                Some(Fault {
                    help: closest(&name, self.categories()).map(did_you_mean),
                    ..Fault::new(UNKNOWN_TABLE, at, message)
                })
            }
            MentionKind::Predicate if PREDICATES.contains(&name.as_str()) => None,
            MentionKind::Predicate => {
                let rules = self.tables.base(Base::Rules);
                let used: FxHashSet<_> = rules.rows().map(|row| row[1].value).collect();
                let used: Vec<&str> = used.into_iter().filter_map(|id| self.tables.store.name(id)).collect();
                let near = closest(&name, used.iter().copied().chain(PREDICATES))
                    .filter(|_| !used.contains(&&*name))?;
                let message = format!("`{name}` is not a column here, and no rule has such a predicate");
                Some(Fault::new(NOT_A_COLUMN, at, message).help(did_you_mean(near)))
            }
            MentionKind::Compared => {
                let near = self.misspelt_constructor(name).filter(|_| !self.occurs(name))?;
                let message = format!("`{name}` is not a column here, and is nowhere in the language");
                Some(Fault::new(NOT_A_COLUMN, at, message).help(did_you_mean(near)))
            }
            MentionKind::NearColumn(column) => (!self.occurs(name)).then(|| {
                let message = format!("`{name}` is not a column here, and is nowhere in the language");
                Fault::new(NOT_A_COLUMN, at, message).help(did_you_mean(column))
            }),
        }
    }

    /// A script for many languages may name a constructor that this one lacks, so only a close likeness counts.
    fn misspelt_constructor(&self, name: Symbol) -> Option<&'static str> {
        let productions = self.tables.language.grammar.categories.iter().flat_map(|line| &line.productions);
        let constructors = productions.filter_map(|production| Some(production.term.as_cons()?.0));
        let is_doubtful =
            name.len() >= SHORTEST_MISSPELLING && constructors.clone().all(|known| known != name);
        is_doubtful.then(|| closest(&name, constructors.map(Symbol::as_str)))?
    }

    fn categories(&self) -> impl Iterator<Item = &str> {
        self.tables.language.grammar.categories.iter().map(|line| line.name.as_str())
    }

    fn occurs(&mut self, name: Symbol) -> bool {
        let wanted = self.tables.store.symbol(name);
        PREDICATES.contains(&name.as_str())
            || [Base::Grammar, Base::GrammarInfo, Base::Relations, Base::Rules].into_iter().any(|base| {
                let table = self.tables.base(base);
                table.cells().iter().any(|&cell| self.tables.store.mentions(cell, wanted))
            })
    }
}
