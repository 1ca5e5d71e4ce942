//! From the paths that people type to absolute ones, and back.

use std::{
    path::{Path, PathBuf},
    sync::LazyLock,
};

use anyhow::{Result, anyhow, ensure};
use ide::{Analysis, Kind};
use rustc_hash::FxHashSet;

use crate::host;

pub fn absolute(path: &Path) -> Result<PathBuf> {
    Ok(ide::normalize(&std::path::absolute(path)?))
}

/// Each file, and the files under each folder that have one of the extensions, once.
pub fn expand(paths: &[PathBuf], extensions: &[&str]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in paths {
        let path = absolute(path)?;
        if path.is_dir() {
            let found = host::files_under(&path, usize::MAX, extensions);
            ensure!(
                !found.is_empty(),
                "`{}` holds no file to read (.{})",
                shown(&path),
                extensions.join(", .")
            );
            files.extend(found);
        } else {
            files.push(path);
        }
    }
    let mut seen = FxHashSet::default();
    files.retain(|file| seen.insert(file.clone()));
    Ok(files)
}

/// The absolute path of a file that can be read.
pub fn readable(analysis: &Analysis, path: &Path) -> Result<PathBuf> {
    let path = absolute(path)?;
    match analysis.file(&path).contents(analysis.db()) {
        Ok(_) => Ok(path),
        Err(reason) => Err(anyhow!("cannot read `{}`: {reason}", shown(&path))),
    }
}

/// The absolute path of a definition that can be read.
pub fn language(analysis: &Analysis, path: &Path) -> Result<PathBuf> {
    ensure!(Kind::of(path) != Kind::Lsql, "`{}` holds queries, and a definition is needed here", shown(path));
    let shipped = ide::shipped::path(&path.to_string_lossy());
    if path.components().count() == 1 && !path.is_file() && ide::shipped::text(&shipped).is_some() {
        return Ok(shipped);
    }
    readable(analysis, path)
}

/// The path from the current folder, if it lies under that.
pub fn shown(path: &Path) -> String {
    static CURRENT: LazyLock<PathBuf> = LazyLock::new(|| std::env::current_dir().unwrap_or_default());
    let relative = path.strip_prefix(&*CURRENT).unwrap_or(path);
    if relative.as_os_str().is_empty() { ".".into() } else { relative.display().to_string() }
}
