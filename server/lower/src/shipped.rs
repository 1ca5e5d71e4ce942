//! The definitions that come with the program. They lie in a folder that is on no disk.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

macro_rules! files {
    ($($path:literal),*) => {
        &[$(($path, include_str!(concat!("../../shipped/", $path)))),*]
    };
}

/// Those at the top are the definitions, and the others their parts.
const FILES: &[(&str, &str)] = files![
    "kool.lan",
    "kool/syntax.lan",
    "kool/classes.lan",
    "kool/control.lan",
    "kool/prelude.lan",
    "kool/threads.lan",
    "kool/synchronized.lan",
    "kool/semaphores.lan"
];

static FOLDER: LazyLock<PathBuf> =
    LazyLock::new(|| std::path::absolute("/<langlens>").unwrap_or_else(|_| "/<langlens>".into()));

/// Where the definition of this name is, if there is one.
pub fn path(name: &str) -> PathBuf {
    FOLDER.join(format!("{name}.lan"))
}

/// The paths of the definitions.
pub fn definitions() -> impl Iterator<Item = PathBuf> {
    FILES.iter().filter(|(path, _)| !path.contains('/')).map(|(path, _)| FOLDER.join(path))
}

pub fn text(path: &Path) -> Option<&'static str> {
    let inside = path.strip_prefix(&*FOLDER).ok()?;
    FILES.iter().find(|(path, _)| Path::new(path) == inside).map(|(_, text)| *text)
}
