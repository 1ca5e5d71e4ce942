//! Every whole file that the manual shows gives exactly the diagnostics that are marked in it.
//!
//! A fence's info string is `lan`, `lsql`, `fun` or `ott`, and then options after commas: `fragment` if it
//! is no whole file, `merge` for Ott's merging, or `name=a.lan` so that the page's later fences can use it. They can also use
//! the files of `examples/`. A query runs on the last definition that its page has shown.

use std::{fs, path::PathBuf};

use crate::support::{Project, UNIT, repository};

const SEARCH_CODES: [&str; 4] = ["counterexample", "vacuous-property", "unused-rule", "untested-soundness"];

struct Fence {
    /// Of its first line of text, from 1.
    line: usize,
    extension: String,
    name: Option<String>,
    merges: bool,
    text: String,
}

fn files_in(folder: &str, extensions: &[&str]) -> Vec<PathBuf> {
    let paths = fs::read_dir(repository().join(folder)).unwrap().map(|entry| entry.unwrap().path());
    paths
        .filter(|path| extensions.iter().any(|it| path.extension().is_some_and(|found| found == *it)))
        .collect()
}

pub fn pages() -> Vec<PathBuf> {
    [".", "docs", "docs/diagnostics"].map(|folder| files_in(folder, &["md"])).concat()
}

fn fences(page: &str) -> Vec<Fence> {
    let mut found = Vec::new();
    let mut lines = page.lines().enumerate();
    while let Some((index, line)) = lines.next() {
        let Some((indent, info)) = line.split_once("```").filter(|(indent, _)| indent.trim().is_empty())
        else {
            continue;
        };
        let body = lines.by_ref().map(|(_, line)| line).take_while(|line| line.trim() != "```");
        let text = body.flat_map(|line| [line.strip_prefix(indent).unwrap_or(line), "\n"]).collect();
        let options: Vec<_> = info.split(',').map(str::trim).collect();
        if ["lan", "lsql", "fun", "ott"].contains(&options[0]) && !options.contains(&"fragment") {
            let name = options.iter().find_map(|option| option.strip_prefix("name=")).map(Into::into);
            found.push(Fence {
                line: index + 2,
                extension: options[0].into(),
                name,
                merges: options.contains(&"merge"),
                text,
            });
        }
    }
    found
}

/// The text without its marks, and each mark as `line severity code`.
fn unmarked(text: &str) -> (String, Vec<String>) {
    let (mut plain, mut marks) = (String::new(), Vec::new());
    for (index, line) in text.lines().enumerate() {
        let mut rest = line;
        while let Some((before, mark)) = rest.rsplit_once("// ")
            && let Some((severity @ ("error" | "warning" | "info"), codes)) = mark.split_once(": [")
        {
            let codes = codes.split(']').next().unwrap_or_default().split(',');
            marks.extend(codes.map(|code| format!("{} {severity} {}", index + 1, code.trim())));
            rest = before.trim_end();
        }
        plain.extend([rest, "\n"]);
    }
    marks.sort();
    marks.dedup();
    (plain, marks)
}

/// What is wrong with the page's fences.
fn mismatches(page: &str) -> Vec<String> {
    let project = Project::new(&[]);
    for example in files_in("examples", &["lan", "lsql", "fun"]) {
        project.write(&example.file_name().unwrap().to_string_lossy(), fs::read(&example).unwrap());
    }
    let mut definition = format!("Error ::=\n{UNIT}");
    let mut wrong = Vec::new();
    for fence in fences(page) {
        let (text, marked) = unmarked(&fence.text);
        let name = fence.name.unwrap_or_else(|| format!("fence{}.{}", fence.line, fence.extension));
        project.write(&name, &text);
        match fence.extension.as_str() {
            "lan" => definition = text,
            "lsql" => project.write("queried.lan", format!("{definition}\nuse \"{name}\"\n")),
            _ => {}
        }
        // A search is slow in a debug build, so only a fence that shows one of its findings gets one.
        let is_searched = |mark: &String| SEARCH_CODES.iter().any(|code| mark.ends_with(code));
        let depth = if marked.iter().any(is_searched) { "--properties" } else { "--tests" };
        let merge = fence.merges.then_some("--merge");
        let output =
            project.run(&["check", depth, "--json", &name].into_iter().chain(merge).collect::<Vec<_>>());
        let all: Vec<_> = output.json().into_iter().filter(|it| it["file"] == name).collect();
        let describe = |it: &serde_json::Value| {
            format!("{} {} {}", it["line"], it["severity"].as_str().unwrap(), it["code"].as_str().unwrap())
        };
        let mut found: Vec<_> = all.iter().map(describe).collect();
        found.sort();
        found.dedup();
        if found != marked {
            let messages: String =
                all.iter().map(|it| format!("\n    {}: {}", it["line"], it["message"])).collect();
            wrong.push(format!("{}: marked {marked:?}, found {found:?}{messages}", fence.line));
        }
    }
    wrong
}

#[test]
fn each_fence_gives_the_diagnostics_marked_in_it() {
    let pages = pages();
    let wrong = pages.iter().flat_map(|page| {
        let name = page.strip_prefix(repository()).unwrap().display();
        mismatches(&fs::read_to_string(page).unwrap()).into_iter().map(move |it| format!("{name}:{it}"))
    });
    let wrong: Vec<_> = wrong.collect();
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

#[test]
fn a_missing_mark_and_a_false_one_are_both_caught() {
    assert_eq!(mismatches("```lsql\nselect * FROM rule\n```\n").len(), 1);
    assert_eq!(mismatches("```lsql\nrule // error: [syntax]\n```\n").len(), 1);
    assert_eq!(mismatches("```lsql\nselect * FROM rule // error: [keyword-case]\n```\n").len(), 0);
}

#[test]
fn each_codes_page_shows_that_code() {
    let silent = |page: &PathBuf| {
        let mark = format!(": [{}]", page.file_stem().unwrap().display());
        // A file that passes a limit of size is too long to show.
        !mark.contains("too-") && !fs::read_to_string(page).unwrap().contains(&mark)
    };
    assert_eq!(
        files_in("docs/diagnostics", &["md"]).into_iter().filter(silent).collect::<Vec<_>>(),
        [] as [PathBuf; 0]
    );
}
