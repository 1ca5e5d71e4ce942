//! The paper-style fixtures pass their own tests, and the tutorial's commands print what it shows.

use std::fmt::Write;
use std::fs;

use expect_test::expect_file;

use crate::support::{Project, repository};

#[test]
fn every_fixture_passes_its_own_tests() {
    for path in fs::read_dir(repository().join("test-data/paper")).unwrap().map(|entry| entry.unwrap().path())
    {
        if path.extension().is_none_or(|extension| extension != "lan") {
            continue;
        }
        let output = Project::new(&[]).run(&["test", "--json", "--no-properties", &path.to_string_lossy()]);
        let tests: Vec<_> = output.json().into_iter().filter(|result| result["kind"] == "test").collect();
        assert!(!tests.is_empty() && !output.stderr.contains("error"), "{path:?}: {}", output.stderr);
        for test in tests {
            assert_eq!(test["verdict"], "passed", "{test}");
        }
    }
}

#[test]
fn a_program_is_read_with_its_languages_comments_and_prints_its_output() {
    let [language, program] =
        ["threads.lan", "greeting.thr"].map(|it| repository().join("test-data/paper").join(it));
    let output = Project::new(&[]).run(&["run", &language.to_string_lossy(), &program.to_string_lossy()]);
    assert_eq!((output.status, output.stdout.trim_end()), (0, "hello, world"));
}

/// Follows the tutorial as a reader would. A `mistake` lasts until the next block replaces it.
#[test]
fn the_tutorial_shows_what_its_commands_print() {
    let path = repository().join("docs/tutorial.md");
    let (project, page) = (Project::new(&[]), fs::read_to_string(&path).unwrap());
    let (mut file, mut followed) = (String::new(), Vec::new());
    for part in page.split("```") {
        let (info, body) = part.split_once('\n').unwrap_or((part, ""));
        if info == "console" {
            followed.push(transcript(&project, body));
            continue;
        }
        if info.starts_with("lan") {
            project.write("calc.lan", format!("{file}{body}"));
            if !info.ends_with("mistake") {
                file = format!("{file}{body}\n");
            }
        }
        followed.push(part.to_owned());
    }
    expect_file![path].assert_eq(&followed.join("```"));
    assert_eq!(project.run(&["check", "--tests", "--deny-warnings", "calc.lan"]).status, 0);
}

fn transcript(project: &Project, shown: &str) -> String {
    let mut text = String::from("console\n");
    for command in shown.lines().filter_map(|line| line.strip_prefix("$ langlens ")) {
        let (words, quoted) = command.split_once('\'').unwrap_or((command, ""));
        let args: Vec<_> = words.split_whitespace().chain(quoted.strip_suffix('\'')).collect();
        let output = project.run(&args);
        write!(text, "$ langlens {command}\n{}{}", output.stdout, output.stderr).unwrap();
    }
    text
}
