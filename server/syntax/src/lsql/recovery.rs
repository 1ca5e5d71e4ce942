//! What the tokens around a place suggest: which reading to take, what a fault's cause is, and
//! where the next statement starts.

use model::{Code, Fault, closest, code, wording::did_you_mean};
use rowan::TextRange;

use super::{Lsql, Lsql::*, WORDS, Word};
use crate::{SYNTAX, Token, is_blank, quote};

const KEYWORD_CASE: Code = code!(Error, "keyword-case");

/// The words that can follow a query, and never a test.
const RELATING: &[&str] = &["=", "IS", "CONTAINS", "DISJOINT", "DISTINCT", "UNION", "EXCEPT", "INTERSECT"];
const STARTING: &[&str] = &["DEFINE", "TEST", "SELECT", "ROWS", "ROW", "INSERT"];
/// The words after which a query at the margin goes on with the same statement.
const AWAITING_QUERY: &[&str] =
    &["FROM", ",", "=", "(", "UNION", "EXCEPT", "INTERSECT", "CONTAINS", "DISJOINT", "TEST", "NOT", "INTO"];
/// Keywords that are also likely names of columns, and so count as keywords only after `IS`.
const AFTER_IS: &[&str] = &["VAR", "BOUND", "CONSTANT", "CONSTRUCTED", "SKELETON", "EMPTY", "DERIVED"];

pub(super) struct Layout<'t> {
    text: &'t str,
    tokens: &'t [Token<Lsql>],
    /// For each `(`, the position of its `)`.
    closers: Vec<Option<usize>>,
}

impl<'t> Layout<'t> {
    pub(super) fn new(text: &'t str, tokens: &'t [Token<Lsql>]) -> Layout<'t> {
        let (mut closers, mut open) = (vec![None; tokens.len()], Vec::new());
        for (position, token) in tokens.iter().enumerate() {
            if token.kind == Open {
                open.push(position);
            } else if token.kind == Close
                && let Some(opener) = open.pop()
            {
                closers[opener] = Some(position);
            }
        }
        Layout { text, tokens, closers }
    }

    /// Whether the `(` here opens an operand, as in `(A UNION B) = C`, and not a test.
    /// What follows its `)` tells, so the parser never backs up.
    pub(super) fn is_operand(&self, position: usize) -> bool {
        self.closers[position].is_some_and(|closer| match self.kind(closer + 1) {
            Id => RELATING.iter().any(|word| word.eq_ignore_ascii_case(self.word(closer + 1))),
            _ => RELATING.contains(&self.word(closer + 1)),
        })
    }

    /// Whether the word here has a `(` right after it, which cannot be the next statement's.
    pub(super) fn is_miswritten_call(&self, position: usize) -> bool {
        self.kind(position + 1) == Open && self.gap(position + 1).is_empty() && !self.starts(position + 2)
    }

    /// Whether a complete statement may end before this token. If not, the token spoils it.
    pub(super) fn may_follow_statement(&self, position: usize) -> bool {
        if self.borrowed_clause(position).is_some() {
            return false;
        }
        let continues = self
            .miscased(position)
            .map_or(self.kind(position) == Keyword, |word| !STARTING.contains(&word.text));
        // `Test A IS EMPTY` would pass for the two queries `Test` and `A`.
        let led = self.at_margin(position - 1) && self.miscased(position - 1).is_some();
        let next = self.at_margin(position) && !continues;
        self.kind(position) == End || next || (self.starts(position) && (!led || self.at_margin(position)))
    }

    /// Whether a statement is likely to start here, after one that is broken.
    pub(super) fn resumes_at(&self, position: usize) -> bool {
        if matches!(self.word(position), "DEFINE" | "TEST") {
            return true;
        }
        let starts = self.starts(position)
            || self.miscased(position).is_some_and(|word| STARTING.contains(&word.text));
        let starts = starts && self.borrowed_clause(position).is_none();
        let awaited = AWAITING_QUERY.iter().any(|word| word.eq_ignore_ascii_case(self.before(position, 1)));
        starts && self.at_margin(position) && (!awaited || self.gap(position).matches('\n').count() > 1)
    }

    /// Improves on `plain`, which says only that `what` was expected here.
    pub(super) fn explain(&self, position: usize, what: &str, plain: Fault<TextRange>) -> Fault<TextRange> {
        if let Some(advice) = self.borrowed_clause(position) {
            return plain.help(advice);
        }
        // A keyword in the wrong case may have passed for a name, so that the fault shows just after it.
        let passed =
            position.checked_sub(1).filter(|&before| !self.at_margin(position) || self.starts(before));
        let miscased = passed.into_iter().chain([position]).find_map(|at| Some((at, self.miscased(at)?)));
        if let Some((at, word)) = miscased {
            let message = format!("{} must be in upper case, as all keywords are", quote(self.word(at)));
            let fault = Fault::new(KEYWORD_CASE, self.tokens[at].range, message);
            return fault.help(format!("write `{}`", word.text));
        }
        if position > 0 && self.resumes_at(position) {
            let message = format!("expected {what} after {}", quote(self.before(position, 1)));
            return Fault::new(SYNTAX, self.tokens[position - 1].range, message);
        }
        match self.advice(position, what) {
            Some(advice) => plain.help(advice),
            None => plain,
        }
    }

    fn advice(&self, position: usize, what: &str) -> Option<String> {
        let advice = match (self.kind(position), self.word(position)) {
            (_, ";") => "statements need no separator",
            (_, "<" | "!" | "≠") => "the comparisons are `=` and `>`; for inequality write `NOT (a = b)`",
            (_, "\"" | "'") => "there are no strings: write the name without quotes",
            (_, "-" | "#") => "a comment starts with `//`",
            (_, ".") => "there are no qualified names: rename a column with `AS` in a subquery",
            (_, "*") if self.before(position, 2) == "COUNT" => "write `COUNT()`",
            (_, "AS") if matches!(self.kind(position.saturating_sub(1)), Name | BaseTable) => {
                "a table takes no other name: rename its columns in a subquery"
            }
            (Id, _) if self.before(position, 1) == "FROM" && self.misspelling(position).is_none() => {
                "a category, or a table that you define, starts with a capital letter"
            }
            (_, "NOT") if self.before(position, 1) == "IS" => "write `NOT (… IS …)`",
            (BaseTable | Macro | Function, word) if !what.contains("query") => {
                return Some(format!("`{word}` is a reserved word"));
            }
            _ => return self.misspelling(position).map(did_you_mean),
        };
        Some(advice.to_owned())
    }

    /// What to write for a part of SQL that Lang-SQL lacks. Its words would pass for the names of tables.
    fn borrowed_clause(&self, position: usize) -> Option<&'static str> {
        let next = self.tokens.get(position + 1).filter(|token| !token.starts_line)?;
        Some(match (self.word(position), self.word(position + 1)) {
            ("ORDER", "BY") => "there is no `ORDER BY`: rows are in file order",
            ("LIMIT", _) if next.kind == Int => {
                "there is no `LIMIT`: write `WHERE n > POSITION()` in an outer `SELECT`"
            }
            ("JOIN", _) | ("INNER" | "LEFT" | "RIGHT" | "FULL" | "CROSS" | "NATURAL", "JOIN" | "OUTER") => {
                "there is no `JOIN`: write `FROM A, B WHERE a = b`"
            }
            ("IN", "(") => "there is no `IN`: join the two tables, or use `INTERSECT`",
            _ => return None,
        })
    }

    /// The reserved word that this token, or the capitalised word before it, may be meant for.
    fn misspelling(&self, position: usize) -> Option<&'static str> {
        let before = position.checked_sub(1).filter(|&before| self.kind(before) == Name);
        before.into_iter().chain([position]).filter(|&at| matches!(self.kind(at), Id | Name)).find_map(|at| {
            let lower = self.kind(at) == Id;
            let alike = WORDS.iter().filter(|word| matches!(word.kind, BaseTable | Macro) == lower);
            closest(self.word(at), alike.map(|word| word.text))
        })
    }

    /// The keyword or function that this token spells in the wrong case.
    fn miscased(&self, position: usize) -> Option<&'static Word> {
        if !matches!(self.kind(position), Id | Name) {
            return None;
        }
        let word = super::word(&self.word(position).to_ascii_uppercase())?;
        let fits = match word.kind {
            Function => matches!(self.kind(position + 1), Open | OpenBracket),
            _ if AFTER_IS.contains(&word.text) => (1..=2).any(|back| self.before(position, back) == "IS"),
            _ => !matches!(word.text, "CONCL" | "PREM"),
        };
        fits.then_some(word)
    }

    fn starts(&self, position: usize) -> bool {
        matches!(self.kind(position), Name | BaseTable | Open) || STARTING.contains(&self.word(position))
    }

    fn at_margin(&self, position: usize) -> bool {
        self.tokens.get(position).is_some_and(|token| token.starts_line)
            && !self.gap(position).ends_with(|c| is_blank(c) && !matches!(c, '\n' | '\r' | '\u{feff}'))
    }

    /// The blanks and comments before a token.
    fn gap(&self, position: usize) -> &'t str {
        let start = position.checked_sub(1).map_or(0.into(), |before| self.tokens[before].range.end());
        &self.text[TextRange::new(start, self.tokens[position].range.start())]
    }

    fn before(&self, position: usize, back: usize) -> &'t str {
        position.checked_sub(back).map_or("", |before| self.word(before))
    }

    fn word(&self, position: usize) -> &'t str {
        self.tokens.get(position).map_or("", |token| &self.text[token.range])
    }

    fn kind(&self, position: usize) -> Lsql {
        self.tokens.get(position).map_or(End, |token| token.kind)
    }
}
