//! The quick fixes of static findings. Each carries out what its finding's help says.

use db::{Db, File};
use model::{Category, Production, Severity, role};
use text_size::{TextRange, TextSize};

use super::skeleton::{Rules, production_pieces, text};
use super::{line_break, line_end, line_start};
use crate::{Analysis, Depth, Diagnostic, Fix, features::Feature};

pub(crate) struct QuickFixes;

impl Feature for QuickFixes {
    fn fixes(&self, analysis: &Analysis, file: File, range: TextRange) -> Vec<Fix> {
        let (db, path) = (analysis.db(), file.path(analysis.db()));
        let mut found = analysis.diagnostics(path, Depth::Quick);
        found.extend(crate::refinement::type_errors(analysis, file));
        found.retain(|it| it.at.path == *path && it.at.range.intersect(range).is_some());
        let fixers = found.iter().map(|finding| Fixer { db, file, text: file.text(db), finding });
        let addition = |it: &Fixer| file.is_definition(db).then(|| it.context().or_else(|| it.rule()))?;
        let mends = fixers.clone().filter_map(|it| it.spelling().or_else(|| addition(&it)));
        let mut fixes: Vec<_> = mends.chain(fixers.filter_map(|it| it.allowance())).collect();
        fixes.dedup();
        fixes
    }
}

struct Fixer<'a> {
    db: &'a dyn Db,
    file: File,
    text: &'a str,
    finding: &'a Diagnostic,
}

impl<'a> Fixer<'a> {
    /// What the help quotes right after these words.
    fn advice(&self, opening: &str) -> Option<&'a str> {
        let (_, rest) = self.finding.help.as_ref()?.split_once(opening)?;
        Some(rest.strip_prefix(" `")?.split_once('`')?.0)
    }

    fn insertion(&self, title: String, at: TextSize, new: &str) -> Fix {
        Fix { title, edits: vec![(TextRange::empty(at), new.replace('\n', line_break(self.text)))] }
    }

    fn spelling(&self) -> Option<Fix> {
        let meant = self.advice("did you mean").or_else(|| self.advice("did you mean the function"))?;
        let (marked, meant) = (self.finding.at.range, meant.strip_prefix('@').unwrap_or(meant));
        let in_word = |it: char| it.is_alphanumeric() || "_-'".contains(it);
        let mut range = marked;
        // The mark may cover the whole term that the word heads.
        if meant.chars().all(in_word) && !self.text[marked].chars().all(in_word) {
            let words =
                self.text[marked].split_inclusive(|it| !in_word(it)).scan(marked.start(), |at, piece| {
                    *at += TextSize::of(piece);
                    let word = piece.trim_end_matches(|it| !in_word(it));
                    Some(TextRange::at(*at - TextSize::of(piece), TextSize::of(word)))
                });
            range = words.into_iter().find(|word| model::closest(&self.text[*word], [meant]).is_some())?;
        }
        Some(Fix { title: format!("Change to `{meant}`"), edits: vec![(range, meant.into())] })
    }

    fn context(&self) -> Option<Fix> {
        let frame = self.advice("add").filter(|_| self.finding.code.name == "missing-context")?;
        let grammar = &db::scope(self.db, self.file).grammar;
        let name = grammar.contexts()?.name;
        let last = grammar.categories.iter().rfind(|line| line.name == name)?;
        let title = format!("Add `{frame}` to `{name}`");
        Some(match db::place(self.db, last.id.whole())? {
            (file, line) if file == self.file => {
                // A classic line may end with a full stop.
                let has_stop = !grammar.lexicon.declared && self.text[line].ends_with('.');
                self.insertion(title, line.end() - TextSize::new(has_stop.into()), &format!(" | {frame}"))
            }
            _ => {
                let line = format!("\n\n{name} {} ::= ... | {frame}", last.roots.first()?);
                self.insertion(title, self.after(self.item()?), &line)
            }
        })
    }

    fn rule(&self) -> Option<Fix> {
        let (db, language) = (self.db, db::language(self.db, self.file));
        let judgment = if self.finding.code.name == "no-typing-rule" { role::TYPE_OF } else { role::STEP };
        let peers = || {
            let rules = language.rules.iter().filter(|rule| rule.id.file == self.file.id(db));
            rules.filter(|rule| rule.conclusion.as_judgment().is_some_and(|(name, _)| name == judgment))
        };
        let model = peers().next().and_then(|rule| db::place(db, rule.id.at(rule.conclusion.node)));
        let assumptions = model.and_then(|(_, range)| self.text[range].split("|-").next()?.split('⊢').next());
        let rules = Rules { grammar: &language.grammar, assumptions: assumptions.map_or("Gamma", str::trim) };
        let (title, rule) = match self.finding.code.name {
            "no-typing-rule" => {
                let (line, production) = self.production()?;
                ("Add a typing rule".into(), rules.typing(line.name, production)?)
            }
            "stuck-expression" => {
                let (line, production) = self.production()?;
                let (name, source) = (production.term.as_cons()?.0, text(production_pieces(production)));
                ("Add a reduction rule".into(), rules.reduction(line.name, Some(&name), &source)?)
            }
            "missing-case" => {
                let source = self.advice("add a rule for")?;
                let programs = language.grammar.category(role::VALUE)?.subset_of?;
                (format!("Add a reduction rule for `{source}`"), rules.reduction(programs, None, source)?)
            }
            "missing-context" if self.finding.message.starts_with("no rule steps inside") => {
                ("Add the rule that steps inside a context".into(), rules.context()?)
            }
            _ => return None,
        };
        let last = peers().next_back().and_then(|rule| db::place(db, rule.id.whole()));
        let last = last.map(|(_, range)| range).or(db::item_ranges(db, self.file).last().map(|it| it.1))?;
        let gap = if language.grammar.lexicon.declared { "\n\n" } else { "\n" };
        Some(self.insertion(title, self.after(last), &format!("{gap}{}", rule.trim_end())))
    }

    /// The production that is marked.
    fn production(&self) -> Option<(&'a Category, &'a Production)> {
        let lines = db::scope(self.db, self.file).grammar.categories.iter();
        let mut all = lines.flat_map(|line| line.productions.iter().map(move |it| (line, it)));
        all.find(|(_, production)| {
            let place = db::place(self.db, production.origin);
            place.is_some_and(|(file, range)| {
                file == self.file && range.contains(self.finding.at.range.start())
            })
        })
    }

    fn item(&self) -> Option<TextRange> {
        let mut items = db::item_ranges(self.db, self.file).iter().map(|(_, range)| *range);
        items.find(|item| item.contains(self.finding.at.range.start()))
    }

    /// Past the comment that ends the item's line, if there is one.
    fn after(&self, item: TextRange) -> TextSize {
        let end = line_end(self.text, item.end());
        let rest = self.text[TextRange::new(item.end(), end)].trim();
        if rest.is_empty() || rest.starts_with("//") { end } else { item.end() }
    }

    fn allowance(&self) -> Option<Fix> {
        let code = Some(self.finding.code).filter(|code| code.severity != Severity::Error)?.name;
        let item = self.item()?;
        let start = line_start(self.text, item.start());
        // A comment belongs to an item that ends on its line.
        let opening =
            if self.text[TextRange::new(start, item.start())].trim().is_empty() { "" } else { "\n" };
        let at = if opening.is_empty() { start } else { item.start() };
        let comment = self.file.kind(self.db).comment();
        Some(self.insertion(
            format!("Allow `{code}` here"),
            at,
            &format!("{opening}{comment} allow({code})\n"),
        ))
    }
}
