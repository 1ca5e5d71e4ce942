//! The edits of a rename, and the names that cannot be changed.

use std::path::Path;

use db::{Db, File, Kind};
use model::{Symbol, role};
use rustc_hash::FxHashMap;
use text_size::{TextRange, TextSize};

use super::references::{homes, references, relatives};
use super::trial::{Omitted, try_out, untouched};
use super::{Class, Mention, Spelling, mention_at, mentions, roots};
use crate::{Analysis, Edit, Location};

impl Analysis {
    /// The text that a rename here would replace, or why there can be none.
    pub fn renamable(&self, path: &Path, offset: TextSize) -> Result<TextRange, String> {
        Ok(subject(self.db(), self.file(path), offset)?.range)
    }

    /// Each place and what to write there, or why that would change a meaning.
    pub fn rename(
        &self,
        path: &Path,
        offset: TextSize,
        new: &str,
    ) -> Result<Vec<(Location, String)>, String> {
        let (db, file) = (self.db(), self.file(path));
        let subject = subject(db, file, offset)?;
        let old = &file.text(db)[subject.range];
        if new.is_empty() || new.contains(|it: char| it.is_whitespace() || it == '"') || new.contains("//") {
            return Err(format!("`{new}` is not a name"));
        }
        if subject.spelling == Spelling::Name && has_role(db, file, subject.class(), new) {
            return Err(format!("the name `{new}` would give it a role that it does not have"));
        }
        if let Some(category) = subject.category.filter(|category| !fits_category(db, file, *category, new)) {
            return Err(format!(
                "`{new}` is no metavariable of `{category}`; rename the root in the line that declares `{category}`"
            ));
        }
        let homes = homes(db, file, subject.name);
        let files = relatives(db, file, &homes);
        let mut places = FxHashMap::<File, Vec<Edit>>::default();
        let is_root = (subject.class(), subject.spelling) == (Class::Category, Spelling::Token);
        if is_root {
            for (file, found) in files.iter().map(|file| (*file, roots::places(db, *file, &homes, old))) {
                found.into_iter().for_each(|place| places.entry(file).or_default().push((place, new.into())));
            }
        } else {
            let found = references(db, file, subject.name);
            // A production that is given no name is named after its keyword.
            let is_named = subject.class() != Class::Field
                && found.iter().any(|(_, it)| it.declares && it.spelling == Spelling::Name);
            for (file, mention) in
                found.into_iter().filter(|(_, it)| !is_named || it.spelling == subject.spelling)
            {
                if let Some(edit) = edit(db, file, &mention, old, new) {
                    places.entry(file).or_default().push(edit);
                }
            }
        }
        if let Some(file) = places.keys().find(|file| lower::shipped::text(file.path(db)).is_some()) {
            return Err(format!("`{old}` belongs to `{}`, which comes with LangLens", file.name(db)));
        }
        // A word can change the reading only of the rules that have it, before or after.
        let is_narrow =
            notation::is_plain_word(new) && !is_root && files.iter().all(|file| file.is_definition(db));
        if !is_narrow || try_out(db, &files, &places, &untouched(db, &files, &places, new), new).is_err() {
            try_out(db, &files, &places, &Omitted::default(), new)?;
        }
        let edited = files.iter().filter_map(|file| Some((*file, places.get(file)?)));
        Ok(edited
            .flat_map(|(file, all)| {
                all.iter().map(move |(at, text)| (self.location((file, *at)), text.clone()))
            })
            .collect())
    }
}

fn subject(db: &dyn Db, file: File, offset: TextSize) -> Result<Mention, String> {
    let mention = mention_at(db, file, offset).ok_or("there is nothing to rename here")?;
    let (old, class) = (&file.text(db)[mention.range], mention.class());
    if mention.spelling == Spelling::Name && has_role(db, file, class, old) {
        return Err(format!("`{old}` has its role by its name, so checks and runs would lose it"));
    }
    if mention.spelling == Spelling::Token
        && old.len() > 1
        && old.ends_with('*')
        && class == Class::Judgment
        && !mention.declares
    {
        return Err(format!("`{old}` may be many steps; rename the symbol where the judgment is declared"));
    }
    let is_member = |it: &Mention| {
        it.spelling == Spelling::Token
            && it.name.scope == mention.name.scope
            && it.category == mention.category
    };
    if mention.category.is_some() && mentions(db, file).iter().any(is_member) {
        return Err(format!("`{old}` stands beside a sequence, whose members are known by their numbers"));
    }
    let found = homes(db, file, mention.name);
    let is_declared = |(home, name): &(File, super::Name)| {
        mentions(db, *home).iter().any(|it| it.name == *name && (it.declares || class.needs_no_declaration()))
    };
    if !found.iter().any(is_declared) {
        return Err(format!("`{old}` is not declared in these files"));
    }
    // Ott declares the `app` of `t_app`, whose prefix is its grammar rule's.
    let declared = found.iter().filter(|(home, _)| home.kind(db) == Kind::Ott).find_map(|(home, name)| {
        mentions(db, *home).iter().find(|it| it.name == *name && it.declares && it.spelling == Spelling::Name)
    });
    let own =
        declared.filter(|_| mention.spelling == Spelling::Name).map_or(mention.range, |it| it.range).len();
    let range = TextRange::new(mention.range.end() - own.min(mention.range.len()), mention.range.end());
    Ok(Mention { range, ..mention })
}

fn has_role(db: &dyn Db, file: File, class: Class, name: &str) -> bool {
    const OF_CLASSIC_FILES: &str = "x X e v Gamma map lookup fresh update value nstep Relation Label Process";
    let is_classic = |file: &File| file.is_definition(db) && !db::scope(db, *file).grammar.lexicon.declared;
    let languages = if file.kind(db) == Kind::Lsql { db::queried_languages(db, file) } else { &[file] };
    match class {
        _ if file.kind(db) == Kind::Ott => false,
        Class::Rule | Class::Table | Class::Column | Class::Field => false,
        _ if OF_CLASSIC_FILES.split(' ').any(|it| it == name) && languages.iter().any(is_classic) => true,
        Class::Category => {
            [role::EXPRESSION, role::TYPE, role::VALUE, role::ERROR].contains(&name)
                || role::CONTEXTS.contains(&name)
        }
        Class::Judgment => [role::TYPE_OF, role::STEP, role::SUBTYPE].contains(&name),
        _ => false,
    }
}

/// In paper style, a metavariable's name tells its category.
fn fits_category(db: &dyn Db, file: File, category: Symbol, name: &str) -> bool {
    let Some(scope) = file.is_definition(db).then(|| db::scope(db, file)) else { return true };
    let variable = || notation::Roots::new(&scope.grammar).scan(name);
    !scope.grammar.lexicon.declared
        || variable().is_some_and(|it| it.len == name.len() && it.category == category)
}

fn edit(db: &dyn Db, file: File, mention: &Mention, old: &str, new: &str) -> Option<Edit> {
    // `{ x }` stands for `{ x = x }`, of which only one name changes.
    let all = mentions(db, file);
    let first = all.get(all.partition_point(|it| it.range.start() < mention.range.start()))?;
    if (first.class(), first.spelling) == (Class::Field, Spelling::Implicit) {
        let (field, value) = if mention.class() == Class::Field { (new, old) } else { (old, new) };
        return Some((mention.range, format!("{field} = {value}")));
    }
    let aliases = notation::SPELLINGS.iter().filter(|(symbol, ascii)| [*symbol, *ascii].contains(&old));
    let mut spellings = std::iter::once(old).chain(aliases.flat_map(|(symbol, ascii)| [*symbol, *ascii]));
    let (text, is_token) = (file.text(db), mention.spelling == Spelling::Token);
    let place = spellings.find_map(|old| own_part(text, mention, old))?;
    Some((place, if is_token { kept_apart(text, place, new) } else { new.into() }))
}

/// With a blank wherever it would run into a word, as `fun` would for the `λ` of `λx`.
fn kept_apart(text: &str, place: TextRange, new: &str) -> String {
    let blank = |own: Option<char>, other: Option<char>| match own.zip(other) {
        Some((own, other))
            if own.is_ascii_alphanumeric() && (other.is_alphanumeric() || "_'".contains(other)) =>
        {
            " "
        }
        _ => "",
    };
    let before = blank(new.chars().next(), text[..place.start().into()].chars().next_back());
    let after = blank(new.chars().next_back(), text[place.end().into()..].chars().next());
    format!("{before}{new}{after}")
}

/// Where the mention spells `old`, perhaps after the prefix of a `use … as`.
fn own_part(text: &str, mention: &Mention, old: &str) -> Option<TextRange> {
    if mention.class() == Class::Variable {
        return Some(mention.range);
    }
    let written = Some(&text[mention.range]).filter(|_| mention.spelling != Spelling::Implicit)?;
    // The star of `⟶*` is not the judgment's.
    let starred =
        || written.strip_suffix('*').filter(|_| mention.class() == Class::Judgment)?.strip_suffix(old);
    let before = written.strip_suffix(old).or_else(starred)?;
    (before.is_empty() || before.ends_with('.') || mention.spelling == Spelling::Name)
        .then(|| TextRange::at(mention.range.start() + TextSize::of(before), TextSize::of(old)))
}
