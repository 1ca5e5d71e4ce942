//! Each `console` fence of the README and the manual is what the binary prints, in the repository's root.
//! A line `…` stands for any lines. The tutorial has files of its own, and so its own test.

use std::fs;

use crate::{
    docs::pages,
    support::{Project, repository},
};

fn fits(shown: &[&str], printed: &[&str]) -> bool {
    match shown {
        [] => printed.is_empty(),
        ["…", rest @ ..] => (0..=printed.len()).any(|skipped| fits(rest, &printed[skipped..])),
        [line, rest @ ..] => printed.first() == Some(line) && fits(rest, &printed[1..]),
    }
}

#[test]
fn each_transcript_is_what_the_binary_prints() {
    let mut count = 0;
    for page in pages().iter().filter(|page| !page.ends_with("tutorial.md")) {
        let (text, page) = (fs::read_to_string(page).unwrap(), page.display());
        let fences = text.split("```console").skip(1).map(|rest| rest.split("```").next().unwrap());
        for transcript in fences.flat_map(|fence| fence.split("\n$ langlens ").skip(1)) {
            count += 1;
            let (command, shown) = transcript.split_once('\n').unwrap();
            let args = shlex::split(command).unwrap();
            let output = Project::new(&[]).command().current_dir(repository()).args(args).output().unwrap();
            let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
            let (shown, lines): (Vec<_>, Vec<_>) =
                (shown.lines().collect(), printed.trim_end().lines().collect());
            assert!(fits(&shown, &lines), "{page}: `langlens {command}` prints:\n{printed}");
        }
    }
    assert!(count > 0, "no page shows a command");
}
