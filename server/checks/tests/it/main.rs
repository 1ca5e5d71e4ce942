mod classic;
mod facts;
mod gaps;
mod language_tests;
mod rules;
mod slips;
mod sound;

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use expect_test::Expect;
use lower::Loaded;
use model::{Budget, Fault};

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// A language that has no findings as it stands.
fn sound(name: &str) -> PathBuf {
    root().join("test-data/checks/sound").join(name).with_extension("lan")
}

fn load(path: &Path, text: &str) -> Loaded {
    lower::load(path, text, &mut |path| fs::read_to_string(path))
}

/// The file with each text replaced, which must occur in it exactly once.
fn edited(path: &Path, edits: &[(&str, &str)]) -> Loaded {
    let mut text = fs::read_to_string(path).unwrap();
    for (old, new) in edits {
        assert_eq!(text.matches(old).count(), 1, "occurrences of `{old}`");
        text = text.replace(old, new);
    }
    load(path, &text)
}

fn findings(loaded: &Loaded) -> Vec<Fault> {
    checks::check_all(&loaded.language, &mut Budget::uncancellable(checks::BUDGET))
}

/// The faults of reading and the findings, each with the text that it marks.
fn render(loaded: &Loaded) -> String {
    let mut text = String::new();
    for fault in loaded.faults.iter().cloned().chain(findings(loaded)) {
        writeln!(text, "{} at `{}`\n  {}", fault.code.name, loaded.text(fault.at), fault.message).unwrap();
        if let Some(help) = &fault.help {
            writeln!(text, "  help: {help}").unwrap();
        }
        for (at, note) in &fault.related {
            writeln!(text, "  see `{}`: {note}", loaded.text(*at)).unwrap();
        }
    }
    text
}

/// Plants a fault in a sound language.
#[track_caller]
fn planted(name: &str, edits: &[(&str, &str)], expected: Expect) {
    let found = render(&edited(&sound(name), edits));
    assert_ne!(found, "", "nothing was found");
    expected.assert_eq(&found);
}

/// Makes an edit that looks like a fault and is none.
#[track_caller]
fn harmless(name: &str, edits: &[(&str, &str)]) {
    assert_eq!(render(&edited(&sound(name), edits)), "");
}
