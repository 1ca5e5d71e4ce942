//! The typed languages of the classic corpus, and whether each is sound.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail};
use lower::Loaded;

const FOLDERS: [&str; 3] = ["Lang-n-Check", "Example_queries", "Language_Tests"];

const UNSOUND: [&str; 8] = [
    "Example_queries/stlc_cbv_exc.lan",
    "Example_queries/fpl_cbv.lan",
    "Example_queries/fpl_cbv_with_grammar_of_dependent_types.lan",
    "Language_Tests/stlc_cbv_exc.lan",
    "Language_Tests/fpl_fixed_tests_A_B_C.lan",
    "Language_Tests/fpl_fixed_testA.lan_",
    "Language_Tests/fpl_fixed_tests_A_B.lan_",
    "Language_Tests/fpl_with_mistakes.lan_",
];

const GRAMMARS: [&str; 3] = [
    "Example_queries/stlc_CK.lan",
    "Example_queries/stlc_CEK.lan",
    "Example_queries/stlc_ref_only_grammar.lan",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Soundness {
    Sound,
    Unsound,
    BreaksProgress,
    /// It has no rules.
    Moot,
}

pub struct Entry {
    pub name: String,
    pub path: PathBuf,
    pub soundness: Soundness,
}

pub fn languages(shared: &Path) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    let corpus = FOLDERS.map(|folder| (folder, format!("lang-sql/corpus/{folder}/languages")));
    for (folder, path) in corpus.into_iter().chain([("failing", "lang-sql/failing".into())]) {
        for path in files(&shared.join(path))? {
            let name = format!("{folder}/{}", path.file_name().unwrap_or_default().display());
            let soundness = match name.as_str() {
                name if UNSOUND.contains(&name) => Soundness::Unsound,
                name if GRAMMARS.contains(&name) => Soundness::Moot,
                name if name.ends_with(".lan") && name.starts_with("failing/no_") => {
                    Soundness::BreaksProgress
                }
                name if name.ends_with(".lan") && folder != "failing" => Soundness::Sound,
                _ => continue,
            };
            entries.push(Entry { name, path, soundness });
        }
    }
    Ok(entries)
}

/// What a folder holds, in order.
pub fn files(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))?;
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

/// A definition that can be read in full, with the files that it uses.
pub fn load(path: &Path) -> Result<Loaded> {
    let text = fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
    let loaded = lower::load(path, &text, &mut |path| fs::read_to_string(path));
    match loaded.faults.iter().find(|fault| fault.code.severity == model::Severity::Error) {
        Some(fault) => bail!("{}: {}", path.display(), fault.message),
        None => Ok(loaded),
    }
}
