//! Reads a file's declarations together, into the scope in which its other items are read.

use std::sync::Arc;

use model::{Code, Fault, ItemId, SourceMap, code};
use rustc_hash::{FxHashMap, FxHashSet};
use syntax::Parse;
use syntax::lan::{ItemKind, Kind, Style};

use crate::{BAD_IMPORT, Import, Scope, Source, Target, Use, classic, paper};

pub const MISPLACED: Code = code!(Error, "misplaced-item");

#[derive(Debug, PartialEq, Eq)]
pub struct Declared {
    /// It holds no offsets, so an edit to a comment or to a rule leaves it equal.
    pub scope: Arc<Scope>,
    /// Functions have none here: theirs come from [`lower_item`](crate::lower_item), as do their faults.
    pub maps: Vec<(ItemId, SourceMap)>,
    pub faults: Vec<Fault>,
}

/// `declarations` are the file's items that [declare](ItemKind::declares), in order.
/// `parse` is [`Source::parse`], or a memo of it.
pub fn declare(
    style: Style,
    declarations: &[Source],
    parse: &dyn Fn(&Source) -> Parse<Kind>,
    imports: &[Import<Arc<Scope>>],
    cancelled: model::Cancelled,
) -> Declared {
    let mut faults = Vec::new();
    let mut incomplete = false;
    let mut inherited = Vec::new();
    for Import { by, found } in imports {
        let usable = found.as_ref().map_err(|why| by.fault(why)).and_then(|scope| fit(style, by, scope));
        incomplete |= usable.as_ref().map_or(by.target() != Target::Queries, |scope| scope.incomplete);
        match usable {
            Ok(scope) => inherited.push((by, scope)),
            Err(fault) => faults.push(fault),
        }
    }

    let (mut lines, mut items, mut functions, mut done) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (index, source) in declarations.iter().enumerate() {
        let (tree, mut sink) = source.open(parse(source));
        let is_line = source.kind == ItemKind::Grammar;
        if source.kind.is_read_twice() {
            incomplete |= sink.has_error() && source.kind == ItemKind::Function;
            functions.push(source.id);
        }
        if let Some(fault) = misplaced(source, index) {
            sink.faults = vec![fault];
            done.push(sink);
        } else if is_line && style == Style::Classic {
            lines.extend(classic::grammar_line(&tree, source.text, &mut sink));
            done.push(sink);
        } else {
            match source.read(&tree).filter(|_| is_line || !sink.has_error()) {
                Some(item) => items.push((item, sink)),
                None => done.push(sink),
            }
        }
    }

    let grammar = (style == Style::Classic).then(|| classic::grammar(&inherited, lines));
    let mut scope = paper::declare(grammar, &inherited, &mut items, cancelled);
    let (mut maps, mut lost) = (Vec::new(), Vec::new());
    let functions: FxHashSet<ItemId> = functions.into_iter().collect();
    let sources: FxHashMap<ItemId, &Source> = declarations.iter().map(|source| (source.id, source)).collect();
    let lines: FxHashSet<ItemId> = scope.grammar.categories.iter().map(|line| line.id).collect();
    for sink in done.into_iter().chain(items.into_iter().map(|(_, sink)| sink)) {
        let Source { kind, text, .. } = *sources[&sink.id];
        // Of the lines past the limit, only the first has an error.
        let is_lost = match kind {
            ItemKind::Grammar => sink.has_error() || !lines.contains(&sink.id),
            ItemKind::Judgment | ItemKind::Function => sink.has_error(),
            _ => false,
        };
        lost.extend((is_lost && style == Style::Paper).then_some(text));
        if !functions.contains(&sink.id) {
            // Only tests use a `def`, so a broken one misleads no analysis of the rules.
            incomplete |= sink.has_error() && kind != ItemKind::Def;
            maps.push((sink.id, sink.map));
            faults.extend(sink.faults);
        }
    }
    scope.lose(&lost);
    scope.incomplete = incomplete;
    Declared { scope: Arc::new(scope), maps, faults }
}

/// An import that a file of this style can build on.
fn fit<'a>(style: Style, by: &Use, scope: &'a Scope) -> Result<&'a Scope, Fault> {
    let path = &by.path;
    let message = match (style, scope.grammar.lexicon.declared) {
        _ if by.target() == Target::Functions => return Ok(scope),
        (Style::Classic, _) if by.target() == Target::Ott => {
            let message = format!("`{path}` is an Ott definition, and this file is classic");
            return Err(
                Fault::new(BAD_IMPORT, by.origin, message).help("start this file with `language Name`")
            );
        }
        (Style::Classic, true) => format!("`{path}` declares its own notation, and this file is classic"),
        (Style::Paper, false) => format!("`{path}` is classic, and this file declares its own notation"),
        (Style::Classic, false) if by.alias.is_some() => {
            "a classic file cannot use a language `as` a name".into()
        }
        _ => return Ok(scope),
    };
    Err(Fault::new(BAD_IMPORT, by.origin, message).help("start both files with `language Name`"))
}

fn misplaced(source: &Source, index: usize) -> Option<Fault> {
    use ItemKind::*;
    let keyword = source.text.split_whitespace().next()?;
    let (message, help) = match (source.kind, source.style) {
        (Language, style) if index > 0 || style == Style::Classic => (
            "`language` must be the first item of its file, and come only once".into(),
            "move it, or delete it",
        ),
        (Judgment | Index | Comment | Token | Grammar, Style::Classic)
            if source.kind != Grammar || keyword == "given" =>
        {
            (
                format!("`{keyword}` needs declared notation, and this file is classic"),
                "start the file with `language Name`",
            )
        }
        _ => return None,
    };
    Some(Fault::new(MISPLACED, source.id.whole(), message).help(help))
}
