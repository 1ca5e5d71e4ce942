//! What only an `.ott` file has: hovers on its declarations, and the `.lan` file that runs it.

use std::path::{Path, PathBuf};

use db::{File, Kind, Unreadable};
use lower::ott::{Definition, Hom, ItemKind, Meaning, Target};
use model::{Code, Fault, FormulaKind, Severity, Symbol, role, wording::counted};
use notation::Printer;
use text_size::{TextRange, TextSize};

use crate::{Analysis, Block, Depth, Diagnostic, Hover, execute::Properties, features::Feature};

/// A file that a quick fix creates.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NewFile {
    pub title: String,
    pub path: PathBuf,
    pub text: String,
}

pub(crate) struct Ott;

impl Feature for Ott {
    fn depth(&self) -> Depth {
        Depth::Quick
    }

    /// One note for all that cannot run: most files were never meant to.
    fn diagnostics(&self, analysis: &Analysis, file: File) -> Vec<Diagnostic> {
        let db = analysis.db();
        if db::ott::side_file(db, file).is_some() || db::language(db, file).incomplete {
            return Vec::new();
        }
        let parts = db::unrunnable(db, file);
        let Some(first) = parts.first() else { return Vec::new() };
        let code = Code { severity: Severity::Info, ..first.code };
        let message = match parts.len() {
            1 => first.message.clone(),
            count => format!("{}; {} cannot run either", first.message, counted(count - 1, "other part")),
        };
        let related = parts[1..].iter().map(|part| (analysis.location(part.at), part.message.clone()));
        let note = Fault::new(code, analysis.location(first.at), message);
        vec![Fault { related: related.collect(), help: first.help.clone(), ..note }]
    }

    fn hover(&self, analysis: &Analysis, file: File, offset: TextSize) -> Option<Hover> {
        let db = analysis.db();
        let entry = db::ott::entries(db, file).iter().find(|entry| entry.range.contains(offset))?;
        let (start, places) = db::ott::places(db, entry.id)?;
        let definition = db::ott::definition(db, db::ott::home(db, file));
        let here = || places.mentions.iter().filter(|it| it.range.contains(offset - start));
        // The suffix of a metavariable has the hover of its root.
        let word = here().max_by_key(|it| it.range.len())?.range;
        let mentions = places.mentions.iter().filter(|it| it.range.start() == word.start());
        let blocks: Vec<Block> = mentions
            .filter_map(|mention| match mention.target {
                Target::Root(root) => sort(definition, root),
                Target::Production(name) | Target::Token(name) => {
                    production(analysis, file, definition, name)
                }
                Target::Atom(sort) => {
                    Some(vec![Block::Text(format!("A concrete `{sort}`, and no metavariable"))])
                }
                Target::Rule(name) => Some(vec![Block::Text(format!("The rule `{name}`"))]),
                Target::Variable(_) => None,
            })
            .flatten()
            .collect();
        (!blocks.is_empty()).then_some(Hover { range: word + start, blocks })
    }
}

/// The search of the `.lan` file that runs the definition, which knows more, or else its own.
pub(crate) struct Search;

fn searcher(analysis: &Analysis, file: File) -> File {
    db::ott::side_file(analysis.db(), file).unwrap_or(file)
}

impl Feature for Search {
    fn depth(&self) -> Depth {
        Depth::Properties
    }

    fn diagnostics(&self, analysis: &Analysis, file: File) -> Vec<Diagnostic> {
        let (db, searcher) = (analysis.db(), searcher(analysis, file));
        let mut found = Properties.diagnostics(analysis, searcher);
        found.retain(|it| Kind::of(&it.at.path) == Kind::Ott);
        if searcher == file {
            found.retain(|it| it.code.severity == Severity::Error || db::unrunnable(db, file).is_empty());
            found.iter_mut().for_each(|it| it.code.severity = it.code.severity.max(Severity::Warning));
        }
        found
    }

    fn lenses(&self, analysis: &Analysis, file: File) -> Vec<crate::Lens> {
        if searcher(analysis, file) == file { Properties.lenses(analysis, file) } else { Vec::new() }
    }

    fn execute(
        &self,
        analysis: &Analysis,
        file: File,
        command: crate::Command,
        item: model::ItemId,
    ) -> Option<crate::Report> {
        Properties.execute(analysis, file, command, item)
    }
}

fn description(homs: &[Hom]) -> Option<Block> {
    let body = &homs.iter().find(|hom| hom.name == "com")?.body;
    Some(Block::Text(
        body.replace("[[", "`").replace("]]", "`").split_whitespace().collect::<Vec<_>>().join(" "),
    ))
}

fn sort(definition: &Definition, root: Symbol) -> Option<Vec<Block>> {
    let sort = definition.sort(root)?;
    let roots: Vec<&str> = sort.roots.iter().map(|root| root.text.as_str()).collect();
    let own = definition.productions.iter().filter(|it| definition.sorts[it.sort].name == sort.name);
    let forms: String = own.map(|production| format!("\n  | {}", production.written())).collect();
    let mut blocks = vec![Block::Code(format!("{} ::={forms}", roots.join(", ")))];
    blocks.extend(description(&sort.homs));
    blocks.extend((sort.category != sort.name).then(|| Block::Text(format!("Role: `{}`", sort.category))));
    Some(blocks)
}

fn production(analysis: &Analysis, file: File, definition: &Definition, name: Symbol) -> Option<Vec<Block>> {
    let (db, production) = (analysis.db(), definition.production(name)?);
    let mut blocks = vec![Block::Code(format!("{}    :: {name}", production.written()))];
    blocks.extend(description(&production.homs));
    let roles = [role::TYPE_OF, role::STEP, role::SUBTYPE];
    let role = roles.into_iter().find(|role| production.meaning == Meaning::Judgment((*role).into()));
    blocks.extend(role.map(|role| Block::Text(format!("Role: `{role}`"))));
    let language = db::runnable(db, searcher(analysis, file));
    let printer = Printer::new(&language.grammar);
    for rule in language.rules.iter().filter(|rule| rule.name == Some(name)) {
        let premises: Vec<String> = rule.premises.iter().map(|premise| printer.formula(premise)).collect();
        let conclusion = printer.formula(&rule.conclusion);
        blocks.push(match &rule.premises[..] {
            _ if rule.conclusion.as_judgment().is_none_or(|(concluded, _)| concluded != name) => continue,
            [only] if only.kind == FormulaKind::Missing => {
                Block::Text("It has no meaning that can be run.".into())
            }
            [] => Block::Text(format!("`{conclusion}` holds")),
            _ => Block::Text(format!("`{conclusion}` holds if `{}`", premises.join("` and `"))),
        });
    }
    Some(blocks)
}

impl Analysis {
    /// The files of the Ott definition that this one is part of, or none.
    pub fn ott_files(&self, path: &Path) -> Vec<PathBuf> {
        let (db, file) = (self.db(), self.file(path));
        let files = if file.kind(db) == Kind::Ott { db::sources(db, file) } else { Vec::new() };
        files.iter().map(|file| file.path(db).to_path_buf()).collect()
    }

    /// A `.lan` file in this folder that runs the Ott definition.
    pub fn side_text(&self, path: &Path, folder: &Path) -> Option<String> {
        let (db, file, files) = (self.db(), self.file(path), self.ott_files(path));
        let name = files.first()?.file_stem()?.to_string_lossy();
        let paths: Vec<String> = files.iter().map(|path| relative(folder, path)).collect();
        let definition = db::ott::definition(db, db::ott::home(db, file));
        Some(lower::meaning::side_file(&name, &paths, definition, db::runnable(db, file)))
    }

    /// It is offered on the first line, on each `defn`, and on what cannot run.
    pub fn side_file_fix(&self, path: &Path, range: TextRange) -> Option<NewFile> {
        let (db, file) = (self.db(), self.file(path));
        let first =
            self.ott_files(path).into_iter().next().filter(|_| db::ott::side_file(db, file).is_none())?;
        let first_line = TextRange::up_to(TextSize::of(self.text(path).lines().next().unwrap_or_default()));
        let headers =
            db::ott::entries(db, file).iter().filter(|it| it.kind == ItemKind::Defn).map(|it| it.range);
        let gaps = db::unrunnable(db, file).into_iter().filter(|it| it.at.0 == file).map(|it| it.at.1);
        headers.chain(gaps).chain([first_line]).find(|place| place.intersect(range).is_some())?;
        let is_free = |new: &PathBuf| *self.file(new).contents(db) == Err(Unreadable::Missing);
        let new =
            ["lan", "ott.lan"].into_iter().map(|extension| first.with_extension(extension)).find(is_free)?;
        let title = format!("Write `{}` to run this definition", new.file_name()?.display());
        Some(NewFile { title, text: self.side_text(path, new.parent()?)?, path: new })
    }
}

/// The way from a folder to a file, as a `use` spells it.
fn relative(folder: &Path, file: &Path) -> String {
    let shared = folder.components().zip(file.components()).take_while(|(a, b)| a == b).count();
    let up = folder.components().skip(shared).map(|_| "..".into());
    let down = file.components().skip(shared).map(|part| part.as_os_str().to_string_lossy());
    up.chain(down).collect::<Vec<_>>().join("/")
}
