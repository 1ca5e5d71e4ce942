//! After any edits, every answer is that of a cold start.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use fastrand::Rng;
use ide::{Analysis, Depth, Host, TextSize};

use crate::support::{CLASSIC, Memory, PAPER, QUERIES};

const EXTENSION: &str = "language Fix
use \"stlc.lan\"
use \"sizes.fun\"

Expression e ::= ... | fix e    @fix

Γ ⊢ e : T → T
------------- T-Fix
Γ ⊢ fix e : T

function depth : Type -> Type
  depth(Bool) = Bool
  depth(T1 → T2) = depth(T2)

test typed: ∅ ⊢ fix negate : Bool
";

const FUNCTIONS: &str = "data Nat = Zero | Succ Nat

def size : Nat -> { n : Int | n >= 0 } = \\m -> match m with
  | Zero -> 0
  | Succ k -> 1 + size k

test two: size (Succ (Succ Zero)) = 2
";

/// Whole lines that change how the files depend on each other.
const LINES: [&str; 6] = [
    "use \"fix.lan\"\n",
    "use \"stlc.lan\" as S\n",
    "use \"references.lsql\"\n",
    "remove T-App\n",
    "// allow(error-type)\n",
    "\n",
];

fn edited(random: &mut Rng, text: &str, original: &str) -> String {
    let boundary = |random: &mut Rng| text.floor_char_boundary(random.usize(..=text.len()));
    let start = boundary(random);
    let end = text.floor_char_boundary(start + random.usize(..12));
    let mut lines: Vec<_> = text.split_inclusive('\n').chain(["\n"]).collect();
    let (line, other) = (random.usize(..lines.len()), random.usize(..lines.len()));
    match random.u8(..9) {
        0 => return format!("{}{}", &text[..start], &text[end..]),
        1 => {
            let at = boundary(random);
            return format!("{}{}{}", &text[..at], &text[start..end], &text[at..]);
        }
        2 => drop(lines.remove(line)),
        3 => lines.insert(other, lines[line]),
        4 => lines.swap(line, other),
        5 => lines.insert(line, LINES[random.usize(..LINES.len())]),
        _ => return original.into(),
    }
    lines.concat()
}

/// Everything that can be asked about a file, with no id that depends on the order of loading.
fn answers(analysis: &Analysis, path: &Path, seed: u64) -> String {
    let mut random = Rng::with_seed(seed);
    let mut answers = format!("{:#?}", analysis.diagnostics(path, Depth::Examples));
    let lenses = analysis.lenses_within(path, Depth::Examples);
    answers.extend(lenses.iter().map(|lens| format!("\n{:?} {}", lens.range, lens.title)));
    if let Some(lens) = random.choice(&lenses) {
        answers += &with_paths(analysis, &format!("\n{:?}", analysis.execute(lens.command, lens.item)));
    }
    let text = analysis.text(path);
    for _ in 0..4 {
        let offset = TextSize::new(text.floor_char_boundary(random.usize(..=text.len())) as u32);
        answers += &format!("\n{:#?}{:?}", analysis.hover(path, offset), analysis.definition(path, offset));
    }
    answers
}

/// The text with each file's id replaced by its path.
fn with_paths(analysis: &Analysis, text: &str) -> String {
    let mut parts = text.split("FileId(");
    let first = parts.next().unwrap().to_owned();
    parts.fold(first, |text, part| {
        let (id, rest) = part.split_once(')').unwrap();
        let file = db::Db::file_by_id(analysis.db(), model::FileId(id.parse().unwrap()));
        text + &file.path(analysis.db()).to_string_lossy() + rest
    })
}

/// Changes a file in the editor or on disk, or deletes it.
fn apply(random: &mut Rng, disk: &Arc<Memory>, host: &mut Host, (path, original): (&str, &str)) {
    let path = PathBuf::from(path);
    let text = edited(random, host.analysis().text(&path), original);
    disk.0.lock().unwrap().insert(path.clone(), text.clone());
    match random.u8(..12) {
        0 => drop(disk.0.lock().unwrap().remove(&path)),
        1 | 2 => {}
        _ => return host.set_text(&path, text.into()),
    }
    host.close(&path);
}

/// Set `SEED` to try other edits, or to repeat those of a failure.
fn check(files: &[(&str, &str)], edits: u64) {
    let first_seed = std::env::var("SEED").map_or(0, |seed| seed.parse().unwrap());
    for seed in first_seed..first_seed + 3 {
        let (mut random, disk) = (Rng::with_seed(seed), Memory::with(files));
        let mut host = disk.host();
        for edit in 0..edits {
            let file = files[random.usize(..files.len())];
            apply(&mut random, &disk, &mut host, file);
            // Asking about some files only leaves memos of many ages behind.
            let path = Path::new(files[random.usize(..files.len())].0);
            let (warm, cold) =
                (answers(&host.analysis(), path, edit), answers(&disk.host().analysis(), path, edit));
            assert!(
                warm == cold,
                "seed {seed}, edit {edit}, {path:?}\n{warm}\n\nbut a cold start gives\n\n{cold}"
            );
        }
    }
}

#[test]
fn classic_files_and_their_queries() {
    model::on_large_stack(|| {
        check(
            &[("/a.lan", CLASSIC), ("/references.lsql", QUERIES), ("/queries.lsql", "TEST Error IS EMPTY\n")],
            40,
        )
    });
}

#[test]
fn paper_style_files_that_use_each_other() {
    model::on_large_stack(|| {
        let files = [
            ("/stlc.lan", PAPER),
            ("/fix.lan", EXTENSION),
            ("/sizes.fun", FUNCTIONS),
            ("/queries.lsql", QUERIES),
        ];
        check(&files, 30);
    });
}

#[test]
fn ott_files_that_two_side_files_read_differently() {
    model::on_large_stack(|| {
        let alone = ("/alone.lan", "language Alone\nuse \"core.ott\"\ntest adds: 1 + 2 --> 3\n");
        check(&[&crate::ott::FILES[..], &[alone]].concat(), 25);
    });
}
