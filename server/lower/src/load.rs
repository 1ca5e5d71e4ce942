//! Lowers a whole file and its imports in one go, by the steps that the database memoises one by one.

use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use model::{Fault, FileId, ItemId, Language, Origin, SourceMap};
use rustc_hash::FxHashMap;
use syntax::{TextRange, TextSize};

use crate::{
    Functions, Import, Scope, Source, Target, Unavailable, Use, assemble, declare, lower_item, meaning, ott,
    outline, shipped, uses,
};

pub struct Loaded {
    pub language: Arc<Language>,
    pub scope: Arc<Scope>,
    /// Those of all the files, in the order of the files and of their text.
    pub faults: Vec<Fault>,
    /// By [`FileId`]. The first is the file that was asked for.
    pub files: Vec<LoadedFile>,
    places: Places,
}

pub struct LoadedFile {
    pub path: PathBuf,
    pub text: String,
    /// The `.lsql` files that it uses.
    pub queries: Vec<PathBuf>,
}

type Places = FxHashMap<ItemId, (TextSize, SourceMap)>;
type Definition = (Arc<Scope>, Arc<Language>);

/// `read` is asked for each file that is used, unless it is a shipped one.
pub fn load(path: &Path, text: &str, read: &mut dyn FnMut(&Path) -> io::Result<String>) -> Loaded {
    let (files, faults, places, done, open) = Default::default();
    let mut loader = Loader { read, files, faults, places, done, open };
    let (scope, language) = loader.language(normalize(path), text);
    let mut loaded =
        Loaded { language, scope, faults: Vec::new(), files: loader.files, places: loader.places };
    loader.faults.sort_by_key(|fault| (fault.at.item.file, loaded.range(fault.at).start()));
    loaded.faults = loader.faults;
    loaded
}

/// Loads a text that has no files beside it.
pub fn load_text(text: &str) -> Loaded {
    load(Path::new("main.lan"), text, &mut |_| Err(io::ErrorKind::NotFound.into()))
}

impl Loaded {
    /// The range in the origin's own file.
    pub fn range(&self, origin: Origin) -> TextRange {
        self.places
            .get(&origin.item)
            .map_or(TextRange::default(), |(start, map)| map.range(origin.node) + start)
    }

    pub fn text(&self, origin: Origin) -> &str {
        self.files.get(origin.item.file.0 as usize).map_or("", |file| &file.text[self.range(origin)])
    }
}

struct Loader<'a> {
    read: &'a mut dyn FnMut(&Path) -> io::Result<String>,
    files: Vec<LoadedFile>,
    faults: Vec<Fault>,
    places: Places,
    done: FxHashMap<PathBuf, Definition>,
    /// The files whose imports are being loaded, outermost first.
    open: Vec<PathBuf>,
}

impl Loader<'_> {
    fn add_file(&mut self, path: PathBuf, text: &str) -> FileId {
        self.files.push(LoadedFile { path, text: text.into(), queries: Vec::new() });
        FileId(self.files.len() as u32 - 1)
    }

    fn language(&mut self, path: PathBuf, text: &str) -> Definition {
        let file = self.add_file(path.clone(), text);
        let outline = outline(file, text);
        let declaring = outline.entries.iter().filter(|entry| entry.kind.declares());
        let declarations: Vec<Source> =
            declaring.map(|entry| entry.declaration(outline.style, text)).collect();

        let (mut scopes, mut languages) = (Vec::new(), Vec::new());
        self.open.push(path);
        let uses = uses(&declarations);
        let mut of_ott = self.ott(file, &uses, &declarations);
        for by in uses {
            let found = match by.target() {
                Target::Ott => self.text(file, &by).map(|_| of_ott.take()),
                _ => self.import(file, &by),
            };
            if let Some(found) = found.transpose() {
                scopes.push(Import { by: by.clone(), found: found.clone().map(|(scope, _)| scope) });
                languages.push(Import { by, found: found.map(|(_, language)| language) });
            }
        }
        self.open.pop();

        let declared = declare(outline.style, &declarations, &|source| source.parse(), &scopes, model::NEVER);
        self.faults.extend(declared.faults);
        let mut maps: FxHashMap<ItemId, SourceMap> = declared.maps.into_iter().collect();
        let functions = Functions::of(&declared.scope);
        let mut items = Vec::with_capacity(outline.entries.len());
        for entry in &outline.entries {
            let map = maps.remove(&entry.id).unwrap_or_else(|| {
                let lowered = lower_item(
                    entry.source(outline.style, text),
                    || &declared.scope,
                    || &functions,
                    model::NEVER,
                );
                self.faults.extend(lowered.faults);
                items.push(lowered.item);
                lowered.map
            });
            self.places.insert(entry.id, (entry.range.start(), map));
        }
        let (language, faults) = assemble(&declared.scope, &languages, &items);
        self.faults.extend(faults);
        (declared.scope, Arc::new(language))
    }

    fn path(&self, file: FileId, by: &Use) -> PathBuf {
        match by.target() {
            Target::Shipped => shipped::path(&by.path),
            _ => normalize(&self.files[file.0 as usize].path.with_file_name(&by.path)),
        }
    }

    fn text(&mut self, file: FileId, by: &Use) -> Result<String, Unavailable> {
        let path = self.path(file, by);
        let text = shipped::text(&path).map_or_else(|| (self.read)(&path), |text| Ok(text.into()));
        text.map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => Unavailable::Missing,
            _ => Unavailable::Unreadable(error.to_string()),
        })
    }

    /// The one definition that the file's `.ott` files make up.
    fn ott(&mut self, file: FileId, uses: &[Use], declarations: &[Source]) -> Option<Definition> {
        let (mut texts, mut paths) = (Vec::new(), Vec::new());
        for by in uses.iter().filter(|by| by.target() == Target::Ott) {
            let path = self.path(file, by);
            if let (Ok(text), false) = (self.text(file, by), paths.contains(&path)) {
                paths.push(path.clone());
                texts.push((self.add_file(path, &text), text));
            }
        }
        texts.first()?;
        let files: Vec<_> = texts.iter().map(|(id, text)| (*id, text.as_str())).collect();
        let options = meaning::options(declarations, |options| ott::load(&files, options).definition);
        let loaded = ott::load(&files, &options);
        let language = meaning::runnable(&loaded.definition, &loaded.language);
        self.faults.extend(loaded.faults);
        self.places.extend(loaded.places.into_iter().map(|(id, (start, places))| (id, (start, places.map))));
        Some((Arc::new(Scope::of_ott(&loaded.definition)), Arc::new(language)))
    }

    /// Queries give no definition.
    fn import(&mut self, file: FileId, by: &Use) -> Result<Option<Definition>, Unavailable> {
        let path = self.path(file, by);
        if let Some(first) = self.open.iter().position(|open| *open == path) {
            let cycle = self.open[first..].iter().chain([&path]).filter_map(|path| path.file_name());
            return Err(Unavailable::Cycle(cycle.map(|name| name.to_string_lossy().into()).collect()));
        }
        if let Some(done) = self.done.get(&path) {
            return Ok(Some(done.clone()));
        }
        let text = self.text(file, by)?;
        let definition = match by.target() {
            Target::Queries => {
                self.files[file.0 as usize].queries.push(path);
                return Ok(None);
            }
            Target::Functions => self.functions(path.clone(), &text),
            _ => self.language(path.clone(), &text),
        };
        self.done.insert(path, definition.clone());
        Ok(Some(definition))
    }

    fn functions(&mut self, path: PathBuf, text: &str) -> Definition {
        let loaded = crate::fun::load(self.add_file(path, text), text);
        self.places.extend(loaded.items.into_iter().map(|(id, range, map)| (id, (range.start(), map))));
        (Arc::new(Scope::of_functions(&loaded.language)), Arc::new(loaded.language))
    }
}

/// The path without `.` and `..`, so that one file has one name.
pub fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if normal.file_name().is_some() => _ = normal.pop(),
            Component::ParentDir if normal.has_root() => {}
            _ => normal.push(component),
        }
    }
    normal
}
