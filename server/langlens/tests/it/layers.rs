//! The crates keep to the layers that `docs/architecture.md` gives them.

use std::{fs, path::PathBuf};

use crate::support::repository;

/// The crates of the page's table, lowest first.
fn layers() -> Vec<String> {
    let page = fs::read_to_string(repository().join("docs/architecture.md")).unwrap();
    let names = page.lines().filter_map(|line| Some(line.strip_prefix("| `")?.split_once('`')?.0));
    let layers: Vec<_> = names.filter(|name| folder(name).is_dir()).map(String::from).collect();
    assert!(layers.len() > 1, "the page has no table of crates");
    layers
}

fn folder(name: &str) -> PathBuf {
    repository().join("server").join(name)
}

fn dependencies(name: &str) -> Vec<String> {
    let manifest = fs::read_to_string(folder(name).join("Cargo.toml")).unwrap();
    let section = manifest.lines().skip_while(|line| *line != "[dependencies]").skip(1);
    let entries = section.take_while(|line| !line.starts_with('['));
    entries.filter_map(|line| Some(line.split_once(['.', ' '])?.0.to_owned())).collect()
}

#[test]
fn a_crate_depends_only_on_lower_ones() {
    let layers = layers();
    for (level, name) in layers.iter().enumerate() {
        for dependency in dependencies(name) {
            let is_allowed = match dependency.as_str() {
                "salsa" => name == "db" || name == "ide",
                "tokio" | "tower-lsp-server" => name == "langlens",
                other => !folder(other).is_dir() || layers[..level].contains(&dependency),
            };
            assert!(is_allowed, "`{name}` depends on `{dependency}`");
        }
    }
}

#[test]
fn only_the_binary_reaches_files_clocks_and_processes() {
    let outside = [
        "std::fs",
        "fs::read",
        "fs::write",
        "File::open",
        "Instant",
        "SystemTime",
        "Command::new",
        "env::var",
        "println!",
    ];
    for name in layers().iter().filter(|name| *name != "langlens") {
        let entries = walkdir::WalkDir::new(folder(name).join("src")).into_iter().map(Result::unwrap);
        for file in entries.filter(|entry| entry.path().extension().is_some_and(|it| it == "rs")) {
            let text = fs::read_to_string(file.path()).unwrap();
            let found = outside.iter().find(|word| text.contains(**word));
            assert_eq!(found, None, "in {}", file.path().display());
        }
    }
}
