//! Input that is huge, deep, explosive or half typed gets a right verdict or "undecided".

use super::check;
use crate::support::{Project, codes, repository};

#[test]
fn a_literal_may_have_a_thousand_digits() {
    let big = "9".repeat(1000);
    assert!(check(&format!("div 1 ({big} + 1 - {big})")).is_empty());
    let refuted = check(&format!("\\x : Int -> div 1 (x + {big})"));
    assert!(refuted[0]["message"].as_str().unwrap().contains(&format!("x = -{big}")));
}

#[test]
fn no_text_of_the_users_reaches_the_solver() {
    let attack = r#""|) (assert false) (echo \"end\") ; \n""#;
    let text = format!(
        "data T = V | Assert | C0\n\\s : {{ s : String | s = {attack} }} -> \\x0 : T -> \\exit : Int -> div 1 exit\n"
    );
    assert_eq!(codes(&check(&text)), ["refuted"]);
    let script = Project::new(&[("a.fun", &text)]).run(&["check", "--smt", "a.fun"]).stdout;
    assert!(
        script
            .lines()
            .filter(|line| !line.starts_with(';'))
            .all(|line| !line.contains("echo") && !line.contains("exit"))
    );
}

#[test]
fn hard_arithmetic_is_never_accepted() {
    let found = check("\\x y z -> div 1 (x * x * x + y * y * y + z * z * z - 33)\ndiv 1 0\ndiv 1 1\n");
    assert!(matches!(codes(&found)[..], ["undecided" | "refuted", "refuted"]), "{found:?}");
}

#[test]
fn what_doubles_at_each_level_is_undecided() {
    let levels = |first: &str, next: &dyn Fn(usize) -> String| {
        (1..24).map(next).fold(first.to_owned(), |all, line| all + &line)
    };
    let facts = levels("let f0 = \\x : Int -> div x 2 in ", &|n| {
        format!("let f{n} = \\x : Int -> f{0} (f{0} x) in ", n - 1)
    });
    let types =
        levels("let f0 = \\x -> (x, x) in ", &|n| format!("let f{n} = \\x -> f{0} (f{0} x) in ", n - 1));
    let aliases = levels("type T0 = Int\n", &|n| format!("type T{n} = (T{0}, T{0})\n", n - 1));
    for text in [facts + "div 1 (f23 1)", types + "f23 1", aliases + "\\x : T23 -> div 1 0"] {
        let found = check(&text);
        assert!(!found.is_empty() && codes(&found).iter().all(|code| *code == "undecided"), "{found:?}");
    }
}

#[test]
fn nesting_is_refused_past_the_limit_and_checked_below_it() {
    let nests = |depth: usize| {
        [
            ("(", "1", ")"),
            ("-", "1", ""),
            ("1 + ", "1", ""),
            ("\\x -> ", "1", ""),
            ("let x = 1 in ", "x", ""),
            ("1 :: ", "[]", ""),
        ]
        .map(|(before, inner, after)| format!("{}{inner}{}\n", before.repeat(depth), after.repeat(depth)))
        .concat()
    };
    assert_eq!(codes(&check(&nests(1_000))), [] as [&str; 0]);
    assert_eq!(codes(&check(&nests(20_000))), ["too-deep"; 6]);
}

#[test]
fn a_file_with_any_part_missing_is_still_checked() {
    let mut random = fastrand::Rng::with_seed(4);
    let project = Project::new(&[]);
    for name in ["types.fun", "refinements.fun"] {
        let text = std::fs::read_to_string(repository().join("test-data/refine").join(name)).unwrap();
        let words: Vec<&str> = text.split_inclusive([' ', '\n']).collect();
        for round in 0..4 {
            let damage = |word: &&str| match random.u8(..16) {
                0 if !word.ends_with('\n') => String::new(),
                1 => format!("{} {word}", random.choice(&words).unwrap().trim()),
                _ => word.to_string(),
            };
            project.write(
                &format!("{round}-{name}"),
                words.iter().map(damage).collect::<String>() + "\n(1 : { v : Int | v = 2 })",
            );
        }
    }
    let found = project.run(&["check", "--types", "--json", "."]).json();
    let is_last =
        |finding: &&serde_json::Value| finding["message"].as_str().is_some_and(|it| it.contains("`1 = 2`"));
    assert_eq!(found.iter().filter(is_last).count(), 8);
}
