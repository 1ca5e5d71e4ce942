//! `use` items. The caller finds the files that they name.

use std::path::Path;

use model::{Code, Fault, Origin, Symbol, code};
use syntax::lan::{ItemKind, ast};

use crate::Source;

pub const BAD_IMPORT: Code = code!(Error, "bad-import");
const IMPORT_CYCLE: Code = code!(Error, "import-cycle");

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Use {
    pub origin: Origin,
    /// Relative to the folder of the file that holds it, with `/` for each backslash.
    pub path: String,
    pub alias: Option<Symbol>,
}

/// What a [`Use`] names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Language,
    /// A bare name: a definition that comes with the program.
    Shipped,
    Queries,
    Functions,
    /// One file of an Ott definition. All those that a file uses are read together.
    Ott,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Import<T> {
    pub by: Use,
    pub found: Result<T, Unavailable>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unavailable {
    Missing,
    /// With the reason.
    Unreadable(String),
    /// The names of the files on the cycle.
    Cycle(Vec<String>),
}

/// The `use` items among a file's declarations.
pub fn uses(declarations: &[Source]) -> Vec<Use> {
    let read = |source: &Source| {
        let ast::Item::Use { path, alias } = source.read(&source.parse().tree())? else { return None };
        Some(Use {
            origin: source.id.whole(),
            path: path.text.replace('\\', "/"),
            alias: alias.map(|alias| alias.text.into()),
        })
    };
    declarations.iter().filter(|source| source.kind == ItemKind::Use).filter_map(read).collect()
}

impl Use {
    pub fn target(&self) -> Target {
        match Path::new(&self.path.to_lowercase()).extension().and_then(|extension| extension.to_str()) {
            Some("lsql") => Target::Queries,
            Some("fun") => Target::Functions,
            Some("ott") => Target::Ott,
            None if !self.path.contains('/') => Target::Shipped,
            _ => Target::Language,
        }
    }

    pub(crate) fn fault(&self, why: &Unavailable) -> Fault {
        let path = &self.path;
        let fault = |message| Fault::new(BAD_IMPORT, self.origin, message);
        match why {
            Unavailable::Missing if self.target() == Target::Shipped => {
                fault(format!("no definition named `{path}` comes with LangLens"))
                    .help(format!("name a file with its extension, as in `{path}.lan`"))
            }
            Unavailable::Missing => {
                fault(format!("there is no file `{path}`")).help("a path is relative to this file's folder")
            }
            Unavailable::Unreadable(reason) => fault(format!("cannot read `{path}`: {reason}")),
            Unavailable::Cycle(files) => {
                let message = format!("`{path}` leads back to this file: {}", files.join(" → "));
                Fault::new(IMPORT_CYCLE, self.origin, message)
                    .help("move what they share into a file of its own")
            }
        }
    }
}
