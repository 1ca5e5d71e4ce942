use model::{Budget, FileId, Language, Module};
use tabulate::{Layout, Line, Narrowing, Subject, Summary, Table};

pub const FILE: FileId = FileId(0);
pub const WORK: u64 = 2_000_000;

pub const NATURALS: &str = r"
data Nat = Z | S Nat
def add = \a b -> match a with | Z -> b | S k -> S (add k b)
def le = \a b -> match (a, b) with | (Z, _) -> true | (S _, Z) -> false | (S j, S k) -> le j k
def eq = \a b -> match (a, b) with | (Z, Z) -> true | (S j, S k) -> eq j k | _ -> false
def loop = \n -> loop n
";

pub fn language(text: &str) -> Language {
    let loaded = lower::fun::load(FILE, text);
    assert_eq!(loaded.faults, []);
    loaded.language
}

pub fn module(text: &str) -> Module {
    Module::clone(&language(text).modules[0])
}

pub fn subject(text: &str, expression: &str, within: &str, result: &str) -> Subject {
    let given = |text| Some(text).filter(|text: &&str| !text.is_empty());
    let narrowing = Narrowing { within: given(within), result: given(result) };
    Subject::expression(&module(text), FILE, expression, narrowing).unwrap()
}

pub fn table(subject: &Subject) -> Table<'_> {
    Table::new(subject, &refine::NoSolver, &|| false)
}

pub fn lines(subject: &Subject, limit: u64, work: u64) -> (Vec<Line>, Summary) {
    let mut lines = Vec::new();
    let summary = table(subject).lines(limit, &mut Budget::uncancellable(work), &mut |line| {
        lines.push(line);
        true
    });
    (lines, summary)
}

/// The first rows, and how the table ends.
pub fn drawn(subject: &Subject, limit: u64) -> String {
    let (lines, summary) = lines(subject, limit, WORK / 10);
    let layout = Layout::new(&subject.columns(), &lines);
    let rows = lines.iter().map(|line| layout.line(line));
    [layout.heading()]
        .into_iter()
        .chain(rows)
        .chain([summary.sentence(), String::new()])
        .collect::<Vec<_>>()
        .join("\n")
}
