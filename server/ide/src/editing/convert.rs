//! Rewrites a classic file in paper style.
//!
//! It prints the completed model, so the rules that classic style leaves implicit are written
//! out. `(abs T (x)E)` becomes `abs(T, x. E)`, which needs no precedence. The result is read
//! back, and offered only if it has no error.

mod declarations;
mod items;
mod writer;

use std::path::Path;

use db::{Db, File};
use lower::{ItemKind, Style, Target};
use model::{Severity, Symbol};
use rustc_hash::FxHashMap;
use text_size::{TextRange, TextSize};

use self::{declarations::is_implicit, writer::Writer};
use super::skeleton::capitalised;
use super::{Edit, apply, format::format_definition, line_break, line_end, line_start};
use crate::Analysis;

/// Text in paper style, or why there is none.
type Written<T = String> = Result<T, String>;

impl Analysis {
    /// The edit, or why there is none. It is offered on a classic file's first line and on its first item.
    pub fn conversion(&self, path: &Path, cursor: TextRange) -> Option<Written<Edit>> {
        let (db, file) = (self.db(), self.file(path));
        let is_lan = file.is_definition(db) && !self.is_program(path);
        let (text, outline) = (file.text(db), is_lan.then(|| db::outline(db, file))?);
        let first = outline.entries.iter().find(|entry| entry.kind != ItemKind::Use)?;
        let is_at_top = cursor.start() <= line_end(text, 0.into()) || first.range.contains(cursor.start());
        (outline.style == Style::Classic && is_at_top).then(|| {
            let paper = checked(db, file)?.replace('\n', line_break(text));
            Ok((TextRange::up_to(TextSize::of(text)), paper))
        })
    }
}

fn checked(db: &dyn Db, file: File) -> Written {
    if db::imports_of(db, file).iter().any(|(by, _)| by.target() != Target::Queries) {
        return Err("the file uses another definition".into());
    }
    let written = db::language(db, file);
    if written.incomplete {
        return Err("the file has errors".into());
    }
    if db::runnable(db, file).incomplete {
        let why = lower::completion_faults(written).into_iter().next().map(|fault| fault.message);
        return Err(format!("a rule cannot run: {}", why.unwrap_or_default()));
    }
    let paper = converted(db, file)?;
    let loaded = lower::load(file.path(db), &paper, &mut |_| Ok(String::new()));
    if let Some(fault) = loaded.faults.iter().find(|fault| fault.code.severity == Severity::Error) {
        let at = loaded.range(fault.at).start();
        let line = paper[TextRange::new(line_start(&paper, at), line_end(&paper, at))].trim();
        return Err(format!("`{line}` would have an error: {}", fault.message));
    }
    Ok(apply(&paper, format_definition(&paper, &lower::outline(file.id(db), &paper))))
}

fn converted(db: &dyn Db, file: File) -> Written {
    let (text, language) = (file.text(db), db::runnable(db, file));
    let (mut writer, entries) = (Writer::new(language), &db::outline(db, file).entries);
    let stem = file.name(db);
    let words = stem.trim_end_matches(".lan").split(|it: char| !it.is_alphanumeric());
    let name: String = words.map(capitalised).collect();
    let prefix = if name.starts_with(char::is_alphabetic) { "" } else { "Language" };
    let mut paper = format!("language {prefix}{name}\n\n");
    let rules: FxHashMap<_, _> = language.rules.iter().map(|rule| (rule.id, rule)).collect();
    let last_line = entries.iter().rfind(|entry| entry.kind == ItemKind::Grammar);
    let last_line = last_line.ok_or("the file has no grammar")?;
    let mut done = TextSize::default();
    for entry in entries {
        let end = line_end(text, entry.range.end());
        let has_own_line = text[TextRange::new(entry.range.end(), end)].trim_start().starts_with("//");
        let end = if has_own_line { end } else { entry.range.end() };
        paper += &comments(&text[TextRange::new(std::mem::replace(&mut done, end), end)]);
        let (source, id) = (&text[entry.range], entry.id);
        let item = match entry.kind {
            ItemKind::Use => Some(Ok(format!("{source}\n\n"))),
            ItemKind::Grammar => {
                let lines = writer.grammar.categories.iter().filter(|it| it.id == id && !is_implicit(it));
                Some(lines.map(|line| writer.line(line)).collect())
            }
            ItemKind::Rule => rules.get(&id).map(|it| writer.rule(it, it.name.map_or("", Symbol::as_str))),
            ItemKind::Property => {
                language.properties.iter().find(|it| it.id == id).map(|it| writer.property(it))
            }
            ItemKind::Test => language.tests.iter().find(|it| it.id == id).map(|it| writer.test(it, source)),
            ItemKind::Function => {
                let signature = text[entry.head].split("//").next().unwrap_or_default().trim_end();
                language.functions.iter().find(|it| it.id == id).map(|it| writer.function(it, signature))
            }
            ItemKind::Def => {
                let name = source["def".len()..].split([':', '=']).next().unwrap_or_default().trim();
                let definition = db::scope(db, file).definitions.iter().find(|it| it.name == name);
                definition.map(|it| writer.definition(it, source))
            }
            _ => None,
        };
        let line = || db::lines(db, file).line_col(entry.range.start()).line + 1;
        let item = item.unwrap_or_else(|| Err("such an item is not converted".into()));
        paper += &item.map_err(|why| format!("on line {}, {why}", line()))?;
        if entry == last_line {
            let lines = entries.iter().filter(|it| it.kind == ItemKind::Grammar).map(|it| it.id).collect();
            paper += &writer.implicit_parts(language, &lines)?;
        }
    }
    Ok(paper + &comments(&text[done.into()..]))
}

fn comments(text: &str) -> String {
    text.lines().filter_map(|line| Some(format!("{}\n", &line[line.find("//")?..]))).collect()
}
