//! What the fuzz targets do with a text. See docs/limits.md for how to run them.

mod mutate;

use std::{
    path::Path,
    sync::{Arc, LazyLock, Mutex, mpsc},
    thread,
    time::Duration,
};

use ide::{
    Analysis, Contents, Depth, Disk, Host, Kind, Page, Runner, TextRange, TextSize, Tools, Unreadable,
};

pub use mutate::mutate;

/// Makes a fuzz target of a function of text.
#[macro_export]
macro_rules! target {
    ($run:expr) => {
        libfuzzer_sys::fuzz_target!(|text: &str| $run(text));
        libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
            $crate::mutate(data, size, max_size, seed)
        });
    };
}

/// The files beside the input: it may use them, and programs are read in their notations.
const FILES: [(&str, &str); 6] = [
    ("/stlc.lan", include_str!("../../examples/stlc.lan")),
    ("/records.lan", include_str!("../../examples/records.lan")),
    ("/ml.lan", include_str!("../../examples/ml.lan")),
    ("/lists.fun", include_str!("../../examples/lists.fun")),
    ("/classic.lan", concat!(include_str!("../../examples/faulty/references.lan"), "use \"input.lsql\"\n")),
    ("/objects.lan", "language Objects\nuse \"kool\"\n"),
];

struct Files;

impl Disk for Files {
    fn read(&self, path: &Path) -> Contents {
        let found = FILES.iter().find(|(name, _)| path == Path::new(name));
        found.map(|(_, text)| (*text).into()).ok_or(Unreadable::Missing)
    }
}

fn host() -> Host {
    Host::new(Arc::new(Files), Tools::default())
}

/// Gives the text to every parser, whose trees must keep each byte of it.
pub fn parsers(text: &str) {
    use syntax::{fun, lan, lsql, ott};
    assert_eq!(lsql::parse(text).tree().text(), text);
    for item in fun::items(text) {
        assert_eq!(fun::parse_item(&text[item]).tree().text(), text[item]);
    }
    for item in ott::cut(text) {
        assert_eq!(ott::parse(item.kind, &text[item.range]).tree().text(), text[item.range]);
    }
    for style in [lan::Style::Classic, lan::Style::Paper] {
        for item in lan::cut(style, text) {
            for part in [&text[item.range], &text[item.head]] {
                assert_eq!(lan::parse(style, item.kind, part).tree().text(), part);
            }
        }
    }
}

/// Parses, lowers, checks and formats the text, and asks what an editor asks while it is typed.
pub fn file(path: &str, text: &str) {
    model::on_large_stack(|| {
        let (mut host, path) = (host(), Path::new(path));
        if Kind::of(path) == Kind::Lsql {
            host.add_definitions(["/classic.lan".into()]);
        }
        host.set_text(path, text.into());
        let formatted = ask(&host.analysis(), path);
        host.set_text(path, formatted.as_str().into());
        let again = ide::apply(&formatted, host.analysis().format(path));
        assert_eq!(again, formatted, "formatting twice changes more");
    });
}

/// Runs the text's example tests and the editor's search for counterexamples, until the next edit comes.
pub fn rules(text: &str) {
    let path = Path::new(if text.contains("\ndefns") { "/input.ott" } else { "/input.lan" });
    let mut host = host();
    host.set_text(path, text.into());
    let (analysis, (finished, outcome)) = (host.analysis(), mpsc::channel());
    thread::spawn(move || {
        model::on_large_stack(move || analysis.catch(|it| it.diagnostics(path, Depth::Properties)));
        finished.send(())
    });
    _ = outcome.recv_timeout(Duration::from_millis(300));
    // This waits for the work to end, so work that cannot be cancelled is a time-out.
    host.stop();
}

/// Gives the formatted text.
fn ask(analysis: &Analysis, path: &Path) -> String {
    for found in analysis.diagnostics(path, Depth::Static) {
        assert!(
            analysis
                .text(&found.at.path)
                .get(found.at.range.start().into()..found.at.range.end().into())
                .is_some(),
            "{found:?} lies nowhere"
        );
    }
    let text = analysis.text(path);
    assert!(analysis.semantic_tokens(path).flat_map(|it| [it.range.start(), it.range.end()]).is_sorted());
    analysis.outline(path);
    analysis.sheet(path);
    analysis.hints(path, TextRange::up_to(TextSize::of(text)));
    let middle = TextSize::of(&text[..text.floor_char_boundary(text.len() / 2)]);
    analysis.completions(path, middle);
    analysis.references(path, middle, true);
    analysis.fixes(path, TextRange::empty(middle));
    ide::apply(text, analysis.format(path))
}

/// Reads the text as a formula, a term and a program of several languages.
pub fn notation(text: &str) {
    static HOST: LazyLock<Mutex<Host>> = LazyLock::new(|| Mutex::new(host()));
    model::on_large_stack(|| {
        let analysis = HOST.lock().expect("a panic ends the run").analysis();
        let languages = FILES.iter().map(|(name, _)| Path::new(name)).filter(|it| Kind::of(it) == Kind::Lan);
        for runner in languages.map(|path| Runner::new(&analysis, path, Page::PANEL)) {
            for fault in [runner.formula(text).err(), runner.term(text).err(), runner.program(text).err()] {
                assert!(fault.is_none_or(|it| text.get(it.at.start().into()..it.at.end().into()).is_some()));
            }
        }
    });
}
