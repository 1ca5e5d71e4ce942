//! The world outside, as `ide` sees it: the file system and the tools that jobs use.

use std::{
    fs, io,
    path::{Path, PathBuf},
    sync::Arc,
};

use ide::{Analysis, Contents, Host, Kind, Tools, Unreadable};
use serde::Deserialize;

const MAX_FILE_BYTES: u64 = 16 << 20;

/// Each item takes a few kilobytes to analyse, however short it is.
const MAX_FILE_LINES: usize = 500_000;

/// What an editor may set, as the protocol's `initializationOptions`.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Settings {
    /// Whether the editor shows the result of a command. If not, the server sends a message.
    pub shows_reports: bool,
    /// The absolute path of Z3.
    pub z3_path: Option<PathBuf>,
    pub ott_definitions: Vec<OttDefinition>,
    /// How many times the usual work an example test may do.
    pub example_effort: Option<f64>,
}

/// An Ott definition that spans several files.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct OttDefinition {
    files: Vec<PathBuf>,
    merge: bool,
}

impl OttDefinition {
    pub fn within(&self, folder: &Path) -> ide::Listing {
        ide::Listing { files: self.files.iter().map(|file| folder.join(file)).collect(), merge: self.merge }
    }
}

pub fn new(settings: &Settings) -> Host {
    Host::new(Arc::new(FileSystem), tools(settings))
}

/// A snapshot of the files on disk, for a command that runs once.
pub fn batch() -> Analysis {
    new(&Settings::default()).analysis()
}

pub fn tools(settings: &Settings) -> Tools {
    Tools {
        solver: Box::new(refine::Memo::new(crate::z3::Z3::new(settings.z3_path.clone()))),
        example_effort: settings.example_effort.map_or(1, |effort| (effort as u64).max(1)),
        check_code: |code| crate::codes::page(code).map(drop),
    }
}

struct FileSystem;

impl ide::Disk for FileSystem {
    fn read(&self, path: &Path) -> Contents {
        read(path)
    }
}

pub fn read(path: &Path) -> Contents {
    let unreadable = |error: io::Error| match error.kind() {
        // On Windows, the folder of the shipped definitions has a name that no file can have.
        io::ErrorKind::NotFound | io::ErrorKind::NotADirectory | io::ErrorKind::InvalidFilename => {
            Unreadable::Missing
        }
        kind => Unreadable::Because(kind.to_string()),
    };
    // A pipe or a device might never end.
    let metadata = fs::metadata(path).map_err(unreadable)?;
    if !metadata.is_file() {
        return Err(Unreadable::Because("it is not a file".into()));
    }
    check_size(metadata.len())?;
    match String::from_utf8(fs::read(path).map_err(unreadable)?) {
        Ok(text) => within_limits(text.strip_prefix('\u{feff}').unwrap_or(&text).into()),
        Err(error) => {
            let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            let line = valid.split(|byte| *byte == b'\n').count();
            Err(Unreadable::Because(format!("line {line} is not UTF-8; save the file as UTF-8")))
        }
    }
}

pub fn within_limits(text: Arc<str>) -> Contents {
    check_size(text.len() as u64)?;
    let count = |end| text.bytes().filter(|byte| *byte == end).count();
    if text.len() > MAX_FILE_LINES && count(b'\n').max(count(b'\r')) > MAX_FILE_LINES {
        return Err(Unreadable::Because(format!("it has more than {MAX_FILE_LINES} lines")));
    }
    Ok(text)
}

fn check_size(bytes: u64) -> Result<(), Unreadable> {
    if bytes > MAX_FILE_BYTES {
        return Err(Unreadable::Because(format!("it is larger than {} MiB", MAX_FILE_BYTES >> 20)));
    }
    Ok(())
}

/// The files at most `depth` levels under a folder that have one of the extensions, in order.
pub fn files_under(folder: &Path, depth: usize, extensions: &[&str]) -> Vec<PathBuf> {
    let searched = |entry: &walkdir::DirEntry| entry.depth() == 0 || is_searched(entry.path());
    let walk = walkdir::WalkDir::new(folder).max_depth(depth).sort_by_file_name();
    (walk.into_iter().filter_entry(searched).flatten())
        .filter(|entry| !entry.file_type().is_dir())
        .map(walkdir::DirEntry::into_path)
        .filter(|path| {
            path.extension().is_some_and(|found| extensions.iter().any(|it| found.eq_ignore_ascii_case(it)))
        })
        .collect()
}

/// What is hidden, and the folders that build tools fill, are passed over.
pub fn is_searched(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    !(name.starts_with('.') || name == "node_modules" || name == "target")
}

/// The definitions that a query file is likely to be attached to, or a program to be written for.
pub fn definitions_near(path: &Path) -> Vec<PathBuf> {
    match (Kind::of(path), path.parent()) {
        (Kind::Lsql, Some(folder)) => files_under(folder, 2, &["lan"]),
        (Kind::Other | Kind::Ott, Some(folder)) => files_under(folder, 1, &["lan"]),
        _ => Vec::new(),
    }
}

/// With huge pages, each thread and each growing table would keep megabytes that it never uses.
pub fn use_small_pages() {
    #[cfg(target_os = "linux")]
    let _ = rustix::thread::disable_transparent_huge_pages(true);
}
