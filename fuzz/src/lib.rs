//! What the fuzz targets do with a text. See docs/limits.md for how to run them.

use std::{
    path::Path,
    sync::{Arc, LazyLock, Mutex},
};

use ide::{
    Analysis, Contents, Depth, Disk, Host, Kind, Page, Runner, TextRange, TextSize, Tools, Unreadable,
};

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
    assert!(analysis.semantic_tokens(path).is_sorted_by_key(|token| token.range.start()));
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
