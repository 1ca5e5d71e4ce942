//! What a file can tabulate: its items, its functions, and what the command line names.

use std::{path::Path, sync::Arc};

use db::{Db, File, Kind};
use model::{
    Definition, Fault, FileId, ItemId, Module, Role, Symbol, Tabulated, closest, wording::did_you_mean,
};
use tabulate::{Narrowing, Subject, needed_by};
use text_size::TextRange;

use crate::Analysis;

/// All that a table depends on, and so the key of its jobs.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Source {
    /// Its types are inferred by the job, and not on each edit.
    Expression {
        module: Arc<Module>,
        file: FileId,
        text: String,
    },
    Subject(Arc<Subject>),
}

impl Source {
    pub fn subject(&self) -> Result<Arc<Subject>, String> {
        match self {
            Source::Expression { module, file, text } => {
                Subject::expression(module, *file, text, Narrowing::default()).map(Arc::new)
            }
            Source::Subject(subject) => Ok(subject.clone()),
        }
    }
}

pub(super) fn module(db: &dyn Db, file: File) -> Option<&Module> {
    db::language(db, file).modules.first().filter(|_| file.kind(db) == Kind::Fun).map(|module| &**module)
}

fn own(db: &dyn Db, file: File) -> impl Iterator<Item = &Arc<Definition>> {
    module(db, file)
        .into_iter()
        .flat_map(|it| &it.definitions)
        .filter(|it| it.id.occurrence != Module::PRELUDE)
}

/// The `tabulate` items.
pub(super) fn items(db: &dyn Db, file: File) -> Vec<ItemId> {
    let functional = own(db, file).filter(|it| it.role == Role::Tabulate).map(|it| it.id);
    functional.chain(db::language(db, file).tabulations.iter().map(|it| it.id)).collect()
}

/// The functions that the file defines.
pub(super) fn functions(db: &dyn Db, file: File) -> Vec<(ItemId, Symbol)> {
    if file.kind(db) == Kind::Fun {
        return own(db, file)
            .filter(|it| it.is_function())
            .filter_map(|it| Some((it.id, it.name()?)))
            .collect();
    }
    let own = db::language(db, file)
        .functions
        .iter()
        .filter(|it| it.id.file == file.id(db) && !it.parameters.is_empty());
    own.map(|function| (function.id, function.name)).collect()
}

fn item_text(db: &dyn Db, item: ItemId) -> Option<&str> {
    let (file, range) = db::place(db, item.whole())?;
    file.text(db)[range].trim_start().strip_prefix("tabulate")
}

/// That of a `tabulate` item or of a function.
pub(super) fn source(db: &dyn Db, file: File, item: ItemId) -> Option<Source> {
    if let Some(module) = module(db, file) {
        let definition = module.definitions.iter().find(|it| it.id == item)?;
        let text = match definition.role {
            Role::Named(name) => name.to_string(),
            Role::Tabulate => item_text(db, item)?.trim().into(),
            _ => return None,
        };
        return Some(Source::Expression {
            module: needed_by(module, |it| it.id == item).into(),
            file: item.file,
            text,
        });
    }
    let (written, language) = (db::language(db, file), db::runnable(db, file));
    let subject = match written.tabulations.iter().find(|it| it.id == item).map(|it| &it.subject) {
        Some(Tabulated::Formula(formula)) => {
            Subject::formula(language, &lower::complete_formula(written, formula.clone()))
        }
        Some(Tabulated::Function(name)) => {
            Subject::function(language, language.functions.iter().find(|it| it.name == *name)?)
        }
        None => Subject::function(language, language.functions.iter().find(|it| it.id == item)?),
    };
    Some(Source::Subject(subject.into()))
}

/// What the command line asks for a table of.
#[derive(Clone, Copy)]
pub enum Asked<'t> {
    /// Each `tabulate` item.
    Items,
    Function(&'t str),
    /// In a `.fun` file, an expression.
    Formula(&'t str),
}

pub enum Unfit {
    Because(String),
    /// The name of an argument, its text, and what is wrong in that.
    Text(&'static str, String, Box<Fault<TextRange>>),
}

impl Analysis {
    pub fn subjects(&self, path: &Path, asked: Asked, narrowing: Narrowing) -> Result<Vec<Subject>, Unfit> {
        let (db, file) = (self.db(), self.file(path));
        if let Some(module) = module(db, file) {
            let texts = match asked {
                Asked::Items => items(db, file).into_iter().filter_map(|item| item_text(db, item)).collect(),
                Asked::Function(text) | Asked::Formula(text) => vec![text],
            };
            let subject =
                |text| Subject::expression(module, file.id(db), text, narrowing).map_err(Unfit::Because);
            return texts.into_iter().map(subject).collect();
        }
        let (scope, written, language) =
            (db::scope(db, file), db::language(db, file), db::runnable(db, file));
        let unfit = |name, text: &str, fault| Unfit::Text(name, text.into(), Box::new(fault));
        let formula = |name, text: &str| {
            let read = lower::read_formula(scope, text).map_err(|fault| unfit(name, text, fault))?;
            Ok(lower::complete_formula(written, read.value))
        };
        let subjects = match asked {
            Asked::Items => {
                (items(db, file).into_iter().filter_map(|item| source(db, file, item)?.subject().ok()))
                    .map(Arc::unwrap_or_clone)
                    .collect()
            }
            Asked::Formula(text) => vec![Subject::formula(language, &formula("FORMULA", text)?)],
            Asked::Function(name) => {
                // `⊔` is short for `_ ⊔ _`.
                let called = |name: &str| language.functions.iter().find(|it| it.name == name);
                let function = called(name).or_else(|| called(&format!("_ {name} _"))).ok_or_else(|| {
                    let help = match closest(name, language.functions.iter().map(|it| it.name.as_str())) {
                        Some(meant) => did_you_mean(meant),
                        None => "give a formula with -e".into(),
                    };
                    Unfit::Because(format!("there is no function `{name}`; {help}"))
                })?;
                vec![Subject::function(language, function)]
            }
        };
        let narrowed = |mut subject: Subject| {
            if let Some(text) = narrowing.result {
                let sort = subject.result_sort().ok_or_else(|| {
                    Unfit::Because(
                        "`--result` needs a judgment with one output: write the pattern in the formula"
                            .into(),
                    )
                })?;
                let pattern =
                    lower::read_of_sort(scope, sort, text).map_err(|fault| unfit("PATTERN", text, fault))?;
                subject = subject.giving(language, pattern);
            }
            let Some(text) = narrowing.within else { return Ok(subject) };
            let inputs = subject.columns().join("`, `");
            subject.within(language, formula("PREDICATE", text)?).map_err(|name| {
                Unfit::Because(format!("`--where` speaks of `{name}`, but the inputs are `{inputs}`"))
            })
        };
        subjects.into_iter().map(narrowed).collect()
    }

    /// The names that a new test must not have.
    pub fn test_names(&self, path: &Path) -> Vec<Symbol> {
        db::language(self.db(), self.file(path)).tests.iter().map(|test| test.name).collect()
    }
}
