//! Each `console` fence of the README and of the command line's page is what the binary prints,
//! in the repository's root. A line `…` stands for any lines.

use std::fs;

use crate::support::{Project, repository};

fn fits(shown: &[&str], printed: &[&str]) -> bool {
    match shown {
        [] => printed.is_empty(),
        ["…", rest @ ..] => (0..=printed.len()).any(|skipped| fits(rest, &printed[skipped..])),
        [line, rest @ ..] => printed.first() == Some(line) && fits(rest, &printed[1..]),
    }
}

#[test]
fn each_transcript_is_what_the_binary_prints() {
    for page in ["README.md", "docs/cli.md", "docs/properties.md", "docs/search.md", "docs/tabulation.md"] {
        let text = fs::read_to_string(repository().join(page)).unwrap();
        let fences = text.split("```console").skip(1).map(|rest| rest.split("```").next().unwrap());
        let transcripts: Vec<_> = fences.flat_map(|fence| fence.split("\n$ langlens ").skip(1)).collect();
        assert!(!transcripts.is_empty(), "{page} shows no command");
        for transcript in transcripts {
            let (command, shown) = transcript.split_once('\n').unwrap();
            let args = shlex::split(command).unwrap();
            let output = Project::new(&[]).command().current_dir(repository()).args(args).output().unwrap();
            let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
            let (shown, lines): (Vec<_>, Vec<_>) =
                (shown.lines().collect(), printed.trim_end().lines().collect());
            assert!(fits(&shown, &lines), "{page}: `langlens {command}` prints:\n{printed}");
        }
    }
}
