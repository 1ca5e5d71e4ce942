//! The inputs: files, which are read on first use, and the set of definitions in view.

use std::{
    fmt,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

use lower::normalize;
use model::FileId;
use rustc_hash::FxHashMap;
use salsa::Setter;

use crate::ott::{Listing, Reading};

/// Where the text of a file comes from when no editor holds it.
pub trait Disk: Send + Sync {
    fn read(&self, path: &Path) -> Contents;
}

pub type Contents = Result<Arc<str>, Unreadable>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unreadable {
    Missing,
    /// It is there, and this is why it cannot be read.
    Because(String),
}

impl fmt::Display for Unreadable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Unreadable::Missing => "there is no such file",
            Unreadable::Because(reason) => reason,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Lan,
    Lsql,
    Fun,
    Ott,
    Other,
}

impl Kind {
    /// What starts a comment that ends with its line.
    pub fn comment(self) -> &'static str {
        if self == Kind::Ott { "%" } else { "//" }
    }

    pub fn of(path: &Path) -> Kind {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            // A folder's queries pass over a `.lan_` file, but it is a definition still.
            Some("lan" | "lan_") => Kind::Lan,
            Some("lsql") => Kind::Lsql,
            Some("fun") => Kind::Fun,
            Some("ott") => Kind::Ott,
            _ => Kind::Other,
        }
    }
}

#[salsa::input(debug)]
pub struct File {
    pub path: Arc<Path>,
    #[returns(copy)]
    pub id: FileId,
    pub contents: Contents,
}

impl File {
    /// Empty if the file cannot be read.
    pub fn text(self, db: &dyn Db) -> &str {
        self.contents(db).as_deref().unwrap_or_default()
    }

    pub fn kind(self, db: &dyn Db) -> Kind {
        Kind::of(self.path(db))
    }

    /// Whether it is read as a `.lan` file.
    pub fn is_definition(self, db: &dyn Db) -> bool {
        matches!(self.kind(db), Kind::Lan | Kind::Other)
    }

    /// Whether it has a grammar and rules.
    pub fn is_language(self, db: &dyn Db) -> bool {
        self.is_definition(db) || self.kind(db) == Kind::Ott
    }

    /// The last part of the path.
    pub fn name(self, db: &dyn Db) -> String {
        self.path(db).file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// The file that `relative` names from this file's folder.
    pub fn neighbour(self, db: &dyn Db, relative: impl AsRef<Path>) -> File {
        db.file(&self.path(db).join("..").join(relative))
    }
}

/// The definitions among which a query file looks for those that it is attached to.
#[salsa::input(singleton)]
pub(crate) struct Workspace {
    pub definitions: Vec<PathBuf>,
    pub listings: Vec<Listing>,
}

#[salsa::db]
pub trait Db: salsa::Database {
    /// For an analysis to poll. An edit unwinds it, so that no cancelled result is memoised.
    fn cancelled(&self) -> bool {
        self.unwind_if_revision_cancelled();
        false
    }

    /// The file at an absolute path. It need not exist.
    fn file(&self, path: &Path) -> File;

    fn file_by_id(&self, id: FileId) -> File;

    /// A second id of an `.ott` file, for its items as they are read away from its home.
    fn alias(&self, file: File, reading: &Reading) -> FileId;

    /// The reading that the id is an alias for.
    fn aliased(&self, id: FileId) -> Option<Reading>;
}

#[salsa::db]
#[derive(Clone)]
pub struct Database {
    storage: salsa::Storage<Database>,
    disk: Arc<dyn Disk>,
    files: Arc<Mutex<Files>>,
}

#[derive(Default)]
struct Files {
    by_path: FxHashMap<Arc<Path>, File>,
    by_id: Vec<File>,
    aliases: Vec<(FileId, Reading)>,
}

impl Database {
    pub fn new(disk: Arc<dyn Disk>) -> Database {
        Database::with_storage(disk, salsa::Storage::default())
    }

    /// A database that tells `observe` of each step that salsa takes.
    pub fn observed(disk: Arc<dyn Disk>, observe: Box<dyn Fn(salsa::Event) + Send + Sync>) -> Database {
        Database::with_storage(disk, salsa::Storage::new(Some(observe)))
    }

    fn with_storage(disk: Arc<dyn Disk>, storage: salsa::Storage<Database>) -> Database {
        let db = Database { storage, disk, files: Arc::default() };
        Workspace::new(&db, Vec::new(), Vec::new());
        db
    }

    /// Cancels the work of all clones and waits for them to be dropped, unless nothing changes.
    pub fn set_contents(&mut self, path: &Path, contents: Contents) {
        let contents = contents.map(with_line_feeds);
        let file = self.file_or(path, || contents.clone());
        if *file.contents(self) != contents {
            _ = file.set_contents(self).to(contents);
        }
    }

    /// Reads again each file at or under `path` that has been used, unless `keep` says otherwise.
    /// Case is ignored: on Windows and macOS a `use` may spell a name otherwise than the disk does.
    pub fn reload(&mut self, path: &Path, keep: impl Fn(&Path) -> bool) {
        let folded = |path: &Path| PathBuf::from(path.to_string_lossy().to_lowercase());
        let path = folded(&normalize(path));
        let known: Vec<_> =
            self.files().by_path.keys().filter(|it| folded(it).starts_with(&path)).cloned().collect();
        for path in known.iter().filter(|path| !keep(path)) {
            self.set_contents(path, self.read(path));
        }
    }

    pub fn definitions(&self) -> &[PathBuf] {
        Workspace::get(self).definitions(self)
    }

    pub fn set_definitions(&mut self, mut paths: Vec<PathBuf>) {
        paths.sort();
        paths.dedup();
        if self.definitions() != paths {
            Workspace::get(self).set_definitions(self).to(paths);
        }
    }

    /// Says which `.ott` files belong together.
    pub fn set_listings(&mut self, mut listings: Vec<Listing>) {
        listings.iter_mut().flat_map(|listing| &mut listing.files).for_each(|path| *path = normalize(path));
        if *Workspace::get(self).listings(self) != listings {
            Workspace::get(self).set_listings(self).to(listings);
        }
    }

    fn read(&self, path: &Path) -> Contents {
        lower::shipped::text(path).map_or_else(|| self.disk.read(path), |text| Ok(text.into()))
    }

    fn file_or(&self, path: &Path, contents: impl FnOnce() -> Contents) -> File {
        let mut files = self.files();
        if let Some(file) = files.by_path.get(path) {
            return *file;
        }
        let path = normalize(path);
        if let Some(file) = files.by_path.get(path.as_path()) {
            return *file;
        }
        let path: Arc<Path> = path.into();
        let file = File::new(self, path.clone(), FileId(files.by_id.len() as u32), contents());
        files.by_path.insert(path, file);
        files.by_id.push(file);
        file
    }

    fn files(&self) -> std::sync::MutexGuard<'_, Files> {
        self.files.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
    }
}

#[salsa::db]
impl salsa::Database for Database {}

#[salsa::db]
impl Db for Database {
    fn file(&self, path: &Path) -> File {
        self.file_or(path, || self.read(&normalize(path)).map(with_line_feeds))
    }

    fn file_by_id(&self, id: FileId) -> File {
        self.files().by_id[id.0 as usize]
    }

    fn alias(&self, file: File, reading: &Reading) -> FileId {
        let mut files = self.files();
        let mut known = files.aliases.iter().filter(|(id, _)| files.by_id[id.0 as usize] == file);
        if let Some((id, _)) = known.find(|(_, known)| known == reading) {
            return *id;
        }
        let id = FileId(files.by_id.len() as u32);
        files.by_id.push(file);
        files.aliases.push((id, reading.clone()));
        id
    }

    fn aliased(&self, id: FileId) -> Option<Reading> {
        self.files().aliases.iter().find(|(alias, _)| *alias == id).map(|(_, reading)| reading.clone())
    }
}

/// Turns each carriage return that ends a line by itself into a line feed. No offset moves.
pub fn with_line_feeds(text: Arc<str>) -> Arc<str> {
    if text.match_indices('\r').all(|(at, _)| text[at + 1..].starts_with('\n')) {
        return text;
    }
    text.split("\r\n").map(|part| part.replace('\r', "\n")).collect::<Vec<_>>().join("\r\n").into()
}
