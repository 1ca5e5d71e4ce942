//! Whole languages: the sound ones get no finding, and the faulty example gets its three.

use std::fs;
use std::path::PathBuf;

use expect_test::expect_file;

use crate::{edited, findings, load, render, root, sound};

fn languages(folder: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(root().join(folder)).unwrap().map(|entry| entry.unwrap().path());
    let mut paths: Vec<_> =
        entries.filter(|path| path.extension().is_some_and(|found| found == "lan")).collect();
    paths.sort();
    assert!(!paths.is_empty());
    paths
}

#[test]
fn sound_languages_have_no_findings() {
    let paths = languages("test-data/checks/sound").into_iter().chain(languages("examples"));
    let reports =
        paths.map(|path| (render(&edited(&path, &[])), path)).filter(|(report, _)| !report.is_empty());
    let reports: Vec<String> =
        reports.map(|(report, path)| format!("{}\n{report}", path.display())).collect();
    assert!(reports.is_empty(), "{}", reports.join("\n"));
}

#[test]
fn the_faulty_example_has_three_mistakes_that_are_mended_one_by_one() {
    let path = root().join("examples/faulty/references.lan");
    expect_file![root().join("test-data/checks/references.snap")].assert_eq(&render(&edited(&path, &[])));
    let mends = [
        (" | (abs T (x)C)", ""),
        ("(raise E) : (nat)", "(raise E) : T"),
        ("(refType T2) <== T1 <: T2", "(refType T2) <== T1 <: T2 /\\ T2 <: T1"),
    ];
    for mended in 1..=3 {
        assert_eq!(findings(&edited(&path, &mends[..mended])).len(), 3 - mended);
    }
}

#[test]
fn a_half_typed_rule_invents_no_gap() {
    for path in ["functional", "channels", "congruences", "vectors"].map(sound) {
        let text = fs::read_to_string(&path).unwrap();
        for rule in
            text.lines().filter(|line| line.ends_with('.') && line.contains('(') && !line.starts_with("//"))
        {
            let broken = text.replacen(rule, &rule.replacen('(', "( ", 1).replacen(')', " ", 1), 1);
            let loaded = load(&path, &broken);
            assert!(loaded.language.incomplete, "{rule}");
            let codes: Vec<_> = findings(&loaded).iter().map(|fault| fault.code.name).collect();
            assert_eq!(codes, [] as [&str; 0], "{rule}");
        }
    }
}

#[test]
fn no_shuffle_of_words_makes_a_check_panic() {
    let mut random = fastrand::Rng::with_seed(7);
    for path in languages("test-data/checks/sound") {
        let text = fs::read_to_string(&path).unwrap();
        let words: Vec<&str> = text.split_inclusive(|c: char| !c.is_alphanumeric()).collect();
        let names: Vec<usize> =
            (0..words.len()).filter(|i| words[*i].starts_with(char::is_alphabetic)).collect();
        for _ in 0..15 {
            let mut changed: Vec<String> = words.iter().map(|word| word.to_string()).collect();
            for _ in 0..4 {
                let (from, to) = (random.choice(&names).unwrap(), random.choice(&names).unwrap());
                let stem = |word: &str| word.trim_end_matches(|c: char| !c.is_alphanumeric()).len();
                changed[*to] =
                    [&words[*from][..stem(words[*from])], &words[*to][stem(words[*to])..]].concat();
            }
            let loaded = load(&path, &changed.concat());
            for fault in findings(&loaded) {
                assert!(!loaded.text(fault.at).is_empty() && fault.help.is_some(), "{fault:?}");
            }
        }
    }
}

#[test]
fn deep_and_wide_patterns_get_an_answer() {
    let analyse = || {
        let deep = format!("(half {}V{}) --> (zero).", "(succ ".repeat(3000), ")".repeat(3000));
        let loaded = edited(&sound("functional"), &[("(half (succ (succ V))) --> (succ (half V)).", &deep)]);
        assert_eq!(
            findings(&loaded).iter().map(|fault| fault.code.name).collect::<Vec<_>>(),
            ["missing-case"]
        );

        // Splitting these rows in full would take 2^30 cases.
        let mut wide = format!("Expression E ::= (tt) | (ff) | (all{})\n", " E".repeat(60));
        wide +=
            "Type T ::= (bool)\nValue V ::= (tt) | (ff)\nGamma |- (tt) : (bool).\nGamma |- (ff) : (bool).\n";
        let args = |arg: &dyn Fn(usize) -> String| (0..60).map(arg).collect::<Vec<_>>();
        let premises = args(&|i| format!("Gamma |- E{i} : (bool)")).join(" /\\ ");
        wide +=
            &format!("Gamma |- (all {}) : (bool) <== {premises}.\n", args(&|i| format!("E{i}")).join(" "));
        for (first, forms) in
            (0..30).flat_map(|i| ["tt", "ff"].map(|one| ["tt", "ff"].map(|other| (i, [one, other]))).concat())
        {
            let arg = |i| if i % 30 == first { format!("({})", forms[i / 30]) } else { format!("E{i}") };
            wide += &format!("(all {}) --> (tt).\n", args(&arg).join(" "));
        }
        assert_eq!(render(&lower::load_text(&wide)), "");
    };
    model::on_large_stack(analyse);
}
