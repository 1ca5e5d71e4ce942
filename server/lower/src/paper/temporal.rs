//! Formulas of linear temporal logic, with Maude's spelling and precedence.

use model::{Code, Connective, Fault, Ltl, Modality, SourceMap, Symbol, closest, code};
use syntax::TextRange;
use syntax::lan::ast::Span;

use super::program::Reading;
use super::{OpenScope, part, pieces};

const BAD_LTL: Code = code!(Error, "bad-ltl");

/// It bounds the depth of a formula too.
const MOST_OPERANDS: usize = 1000;

const MODALITIES: [(Modality, &[&str]); 4] = [
    (Modality::Not, &["~", "¬", "!"]),
    (Modality::Always, &["[]", "□"]),
    (Modality::Eventually, &["<>", "◇", "◊"]),
    (Modality::Next, &["O", "○"]),
];

/// The textbooks' letters. A proposition of the same name hides one.
const LETTERS: [(Modality, &str); 3] =
    [(Modality::Always, "G"), (Modality::Eventually, "F"), (Modality::Next, "X")];

/// Each with its level, loosest first. All group to the right.
const CONNECTIVES: [(Connective, u8, &[&str]); 7] = [
    (Connective::Implies, 0, &["->", "→", "=>", "⇒", "⟹"]),
    (Connective::Iff, 0, &["<->", "↔", "<=>", "⇔"]),
    (Connective::Until, 1, &["U"]),
    (Connective::Release, 1, &["R"]),
    (Connective::WeakUntil, 1, &["W"]),
    (Connective::Or, 2, &["\\/", "∨", "||"]),
    (Connective::And, 3, &["/\\", "∧", "&&"]),
];

struct Reader<'a, 't> {
    scope: &'a OpenScope<'a>,
    map: &'a mut SourceMap,
    rest: Span<'t>,
    operands: usize,
}

pub(super) fn read(scope: &OpenScope, written: Span, map: &mut SourceMap) -> Reading<Ltl> {
    let mut reader = Reader { scope, map, rest: written, operands: 0 };
    reader.take(0);
    let formula = reader.formula(0)?;
    if reader.rest.text.is_empty() { Ok(formula) } else { Err(reader.expected("an operator")) }
}

impl<'t> Reader<'_, 't> {
    /// Takes so many bytes, and the blanks and comments after them.
    fn take(&mut self, length: usize) -> Span<'t> {
        let taken = part(self.rest, 0, length);
        self.rest = part(self.rest, length, self.rest.text.len());
        while self.rest.text.starts_with("//") {
            let end = self.rest.text.len();
            self.rest = part(self.rest, self.rest.text.find('\n').unwrap_or(end), end);
        }
        taken
    }

    /// The name that comes next. It may have hyphens, but does not run into `->`.
    fn word(&self) -> &'t str {
        let text = self.rest.text;
        let is_letter = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | '\'');
        let joins =
            |at: usize| text[at..].strip_prefix('-').is_some_and(|after| after.starts_with(is_letter));
        let end = text.char_indices().find(|&(at, letter)| !is_letter(letter) && !joins(at));
        &text[..end.map_or(text.len(), |(at, _)| at)]
    }

    fn eat(&mut self, spellings: &[&str]) -> bool {
        let is_next = |spelling: &&&str| match self.word() {
            "" => self.rest.text.starts_with(**spelling),
            word => word == **spelling,
        };
        spellings.iter().find(is_next).map(|spelling| self.take(spelling.len())).is_some()
    }

    fn expected(&self, what: &str) -> Fault<TextRange> {
        let length = self.word().len().max(self.rest.text.chars().next().map_or(0, char::len_utf8));
        let found = part(self.rest, 0, length);
        let message = match found.text {
            "" => format!("expected {what}, but the formula ends"),
            text => format!("expected {what}, found `{text}`"),
        };
        Fault::new(BAD_LTL, found.range, message).help("the operators are ~ [] <> O /\\ \\/ U R W -> <->")
    }

    fn formula(&mut self, loosest: u8) -> Reading<Ltl> {
        let mut left = self.operand()?;
        while let Some(&(connective, level, _)) =
            CONNECTIVES.iter().find(|(_, level, spellings)| *level >= loosest && self.eat(spellings))
        {
            left = Ltl::Binary(connective, Box::new(left), Box::new(self.formula(level)?));
        }
        Ok(left)
    }

    fn operand(&mut self) -> Reading<Ltl> {
        self.operands += 1;
        if self.operands > MOST_OPERANDS {
            let message = format!("a formula may have at most {MOST_OPERANDS} parts");
            return Err(Fault::new(BAD_LTL, self.rest.range, message));
        }
        if let Some(&(modality, _)) = MODALITIES.iter().find(|(_, spellings)| self.eat(spellings)) {
            return Ok(Ltl::Unary(modality, Box::new(self.operand()?)));
        }
        let scope = self.scope;
        let mut letters =
            LETTERS.iter().filter(|(_, letter)| scope.propositions.iter().all(|it| it.0 != *letter));
        if let Some(&(modality, _)) = letters.find(|(_, letter)| self.eat(&[letter])) {
            return Ok(Ltl::Unary(modality, Box::new(self.operand()?)));
        }
        if self.eat(&["("]) {
            let inner = self.formula(0)?;
            return if self.eat(&[")"]) { Ok(inner) } else { Err(self.expected("an operator or `)`")) };
        }
        match self.word() {
            "" => Err(self.expected("a proposition")),
            word @ ("True" | "true" | "False" | "false") => {
                self.take(word.len());
                Ok(Ltl::Truth(word.eq_ignore_ascii_case("true")))
            }
            word => {
                let name = self.take(word.len());
                self.atom(name)
            }
        }
    }

    fn arguments(&mut self) -> Reading<Vec<Span<'t>>> {
        if !self.rest.text.starts_with('(') {
            return Ok(Vec::new());
        }
        let Some((end, _)) = pieces::occurrences(self.rest.text, ")").find(|(_, depth)| *depth == 1) else {
            return Err(Fault::new(BAD_LTL, self.rest.range, "these arguments have no closing `)`"));
        };
        let inside = part(self.take(end + 1), 1, end);
        Ok(if inside.text.is_empty() { Vec::new() } else { pieces::split(inside, ",") })
    }

    fn atom(&mut self, written: Span) -> Reading<Ltl> {
        let (scope, name, arguments) = (self.scope, Symbol::new(written.text), self.arguments()?);
        let named = || scope.propositions.iter().filter(|heading| heading.0 == name);
        let read = |sorts: &Vec<Option<Symbol>>, map: &mut SourceMap| {
            let terms = arguments.iter().zip(sorts).map(|(&text, &sort)| {
                scope.parser.term(sort, text, &scope.test_context(), map).map(|(term, _)| term)
            });
            Ok(Ltl::Atom(name, terms.collect::<Reading<_>>()?))
        };
        let fitting = named().map(|heading| &heading.1).filter(|sorts| sorts.len() == arguments.len());
        if let Some(reading) = pieces::first_reading(fitting, read, self.map) {
            return reading;
        }
        if let Some((_, sorts)) = named().next() {
            let (wanted, given) = (model::wording::counted(sorts.len(), "argument"), arguments.len());
            return Err(Fault::new(
                BAD_LTL,
                written.range,
                format!("`{name}` takes {wanted}, and has {given}"),
            ));
        }
        let fault = Fault::new(BAD_LTL, written.range, format!("there is no proposition `{name}`"));
        Err(fault
            .help(format!("declare it in the definition: `proposition {name}: PATTERN`"))
            .suggest(closest(&name, scope.propositions.iter().map(|heading| heading.0.as_str()))))
    }
}
