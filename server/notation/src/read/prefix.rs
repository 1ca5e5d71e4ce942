//! Prefix form: the tests, properties, functions and programs of classic files.
//!
//! Terms are read as they are written. Which word is a function, and what an environment means,
//! is settled when the language is completed.

use model::{
    BigInt, Fault, Formula, FormulaKind, Grammar, MAX_DEPTH, NodeId, Prim, Relation, SourceMap, Symbol, Term,
    TermKind, Var, role,
};
use rustc_hash::FxHashMap;

use super::build::{Built, Outcome, Word};
use super::resolve::Names;
use super::{Context, Mode, Signature, Span, Wanted, complaint};
use crate::NO_PARSE;
use crate::levels::{INFIX, Level, SUM};
use crate::sorts::{Sort, Sorts};
use crate::spelling::{excerpt, prefix_length, string_len, trivia_len, unquote};

/// Each symbol with its usual spelling, the longest first.
const SYMBOLS: [(&str, &str); 26] = [
    ("-->*", "-->*"),
    ("⟶*", "-->*"),
    ("-->", "-->"),
    ("⟶", "-->"),
    ("→*", "-->*"),
    ("→", "-->"),
    ("-/-", "-/-"),
    ("--", "--"),
    ("|->", "↦"),
    ("|-", "|-"),
    ("⊢", "|-"),
    ("<:", "<:"),
    ("/\\", "/\\"),
    ("∧", "/\\"),
    ("\\/", "or"),
    ("∨", "or"),
    ("!=", "!="),
    ("≠", "!="),
    ("[]", "[]"),
    ("∅", "Gamma"),
    ("Γ", "Gamma"),
    ("<=", "<="),
    ("≤", "<="),
    (">=", ">="),
    ("≥", ">="),
    ("¬", "not"),
];

#[derive(Debug)]
pub struct Prefix {
    /// For each constructor, the sort of names that each argument binds or is.
    arguments: FxHashMap<Symbol, Vec<Symbol>>,
    /// The number of parameters of each.
    functions: FxHashMap<Symbol, usize>,
    sorts: Sorts,
}

impl Prefix {
    pub fn new(grammar: &Grammar, signatures: &[Signature]) -> Prefix {
        let names = |argument: &Term| match &argument.kind {
            TermKind::Bind { sort, .. } => *sort,
            TermKind::Var(var)
                if var.name == Grammar::TYPE_NAMES
                    || grammar.category_of(*var) == Some(role::TYPE.into()) =>
            {
                Grammar::TYPE_NAMES.into()
            }
            _ => Grammar::TERM_NAMES.into(),
        };
        let mut arguments = FxHashMap::default();
        let own = grammar.categories.iter().filter(|category| category.subset_of.is_none());
        for (name, args) in
            own.flat_map(|category| &category.productions).filter_map(|production| production.term.as_cons())
        {
            arguments.entry(name).or_insert_with(|| args.iter().map(names).collect());
        }
        let functions = signatures.iter().map(|it| (it.name, it.parameters.len())).collect();
        Prefix { arguments, functions, sorts: Sorts::new(&Grammar::default()) }
    }

    pub fn read(&self, wanted: Wanted, span: Span, context: &Context, map: &mut SourceMap) -> Outcome<Built> {
        let at = trivia_len(span.text);
        let mut reader = Reader {
            prefix: self,
            span,
            context,
            map,
            at,
            end: 0,
            depth: 0,
            bound: FxHashMap::default(),
            words: FxHashMap::default(),
        };
        let mut built = match wanted {
            Wanted::Formula | Wanted::Conclusion => Built::Formula(reader.disjunction()?),
            Wanted::Term(category) => {
                Built::Term(reader.term(names_of(category == Some(role::TYPE.into())))?)
            }
            Wanted::Clause(function) => Built::Operands(reader.clause(function)?),
            Wanted::State => Built::Operands(reader.state()?.into_iter().map(Built::Term).collect()),
        };
        reader.eat(".");
        if reader.at < span.text.len() {
            return Err(reader.expected("the end"));
        }
        if !reader.words.is_empty() {
            let mut names = Names::new(&self.sorts, &reader.words, context.definitions);
            built.for_each_term(&mut |term| names.resolve(term, 1));
            names.finish(span.range)?;
        }
        Ok(built)
    }
}

fn names_of(types: bool) -> Symbol {
    Symbol::new(if types { Grammar::TYPE_NAMES } else { Grammar::TERM_NAMES })
}

fn word_len(text: &str) -> usize {
    let start = usize::from(text.starts_with('?'));
    if !text[start..].starts_with(|c: char| c.is_alphanumeric() || c == '_') {
        return 0;
    }
    let word = &text[..start + prefix_length(&text[start..], |c| c.is_alphanumeric() || "_'-".contains(c))];
    let len = word.find("--").unwrap_or(word.len());
    if word[..len].ends_with('-') && text[len..].starts_with("/-") { len - 1 } else { len }
}

struct Reader<'a> {
    prefix: &'a Prefix,
    span: Span<'a>,
    context: &'a Context<'a>,
    map: &'a mut SourceMap,
    at: usize,
    /// Where the last token ended.
    end: usize,
    depth: usize,
    bound: FxHashMap<&'a str, Vec<Symbol>>,
    words: FxHashMap<NodeId, Word>,
}

impl<'a> Reader<'a> {
    /// The token at the offset, in its usual spelling, and its length.
    fn token_at(&self, at: usize) -> (&'a str, usize) {
        let rest = &self.span.text[at..];
        if let Some((written, usual)) = SYMBOLS.iter().find(|(written, _)| rest.starts_with(written)) {
            return (usual, written.len());
        }
        let len = match word_len(rest) {
            0 => string_len(rest).or(rest.chars().next().map(char::len_utf8)).unwrap_or(0),
            len => len,
        };
        (&rest[..len], len)
    }

    fn peek(&self) -> &'a str {
        self.token_at(self.at).0
    }

    /// The next few tokens.
    fn ahead<const N: usize>(&self) -> [&'a str; N] {
        let mut at = self.at;
        [(); N].map(|()| {
            let (token, len) = self.token_at(at);
            at += len + trivia_len(&self.span.text[at + len..]);
            token
        })
    }

    fn bump(&mut self) -> &'a str {
        let (token, len) = self.token_at(self.at);
        self.end = self.at + len;
        self.at = self.end + trivia_len(&self.span.text[self.end..]);
        token
    }

    fn eat(&mut self, token: &str) -> bool {
        let found = self.peek() == token;
        if found {
            self.bump();
        }
        found
    }

    fn expect(&mut self, token: &str) -> Outcome<()> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    fn expected(&self, wanted: &str) -> Box<Fault<text_size::TextRange>> {
        let found = self.span.part(self.at, self.at + self.token_at(self.at).1);
        Box::new(match found.text {
            "" => Fault::new(
                NO_PARSE,
                self.span.part(self.end, self.end).range,
                format!("expected {wanted}, but the text ends"),
            ),
            text => Fault::new(NO_PARSE, found.range, format!("expected {wanted}, found {}", excerpt(text))),
        })
    }

    fn place(&mut self, start: usize) -> NodeId {
        self.map.add(self.span.part(start, self.end.max(start)).range)
    }

    fn placed(&mut self, start: usize, kind: TermKind) -> Term {
        Term { node: self.place(start), kind }
    }

    fn deeper(&mut self) -> Outcome<()> {
        self.depth += 1;
        if self.depth > MAX_DEPTH { Err(Box::new(complaint::too_deep(self.span.range))) } else { Ok(()) }
    }

    /// `sort` is that of the names which the place takes.
    fn term(&mut self, sort: Symbol) -> Outcome<Term> {
        let (start, depth) = (self.at, self.depth);
        self.deeper()?;
        let mut term = if self.at_binder() { self.binder(sort)? } else { self.atom(sort)? };
        while self.eat("[") {
            self.deeper()?;
            let new = Box::new(self.term(sort)?);
            self.expect("/")?;
            let old = Box::new(self.term(sort)?);
            self.expect("]")?;
            term = self.placed(
                start,
                TermKind::Subst { body: Box::new(term), new, old, spelling: Default::default() },
            );
        }
        self.depth = depth;
        Ok(term)
    }

    /// `(y)` is a binder if the grammar has no such constant and a term follows with no blank.
    fn at_binder(&self) -> bool {
        let ["(", name, ")", next] = self.ahead() else { return false };
        let is_term = next == "(" || next == "[]" || word_len(next) > 0;
        matches!(name, "x" | "X")
            || (self.context.mode != Mode::Rule
                && is_term
                && word_len(name) > 0
                && !self.prefix.arguments.contains_key(&name.into())
                && self.span.text[self.at..].split_once(')').is_some_and(|(_, after)| trivia_len(after) == 0))
    }

    fn binder(&mut self, sort: Symbol) -> Outcome<Term> {
        let start = self.at;
        self.bump();
        let (name_start, name) = (self.at, self.bump());
        let sort = if matches!(name, "x" | "X") { name.into() } else { sort };
        let binder = Box::new(self.placed(
            name_start,
            match self.context.mode {
                Mode::Rule => TermKind::Var(Var::named(name.into())),
                _ => TermKind::Name { sort, text: name.into() },
            },
        ));
        self.bump();
        self.bound.entry(name).or_default().push(sort);
        let body = Box::new(self.term(names_of(false))?);
        self.bound.entry(name).or_default().pop();
        Ok(self.placed(start, TermKind::Bind { sort, binder, body }))
    }

    fn atom(&mut self, sort: Symbol) -> Outcome<Term> {
        let (start, token, mode) = (self.at, self.peek(), self.context.mode);
        if token == "-" && self.ahead::<2>()[1].starts_with(|c: char| c.is_ascii_digit()) {
            self.bump();
            let value: BigInt = self.peek().parse().map_err(|_| self.expected("a number"))?;
            self.bump();
            return Ok(self.placed(start, TermKind::Int(-value)));
        }
        if token == "(" {
            self.bump();
            // Parentheses group only arithmetic, which no constructor starts.
            let [first, second] = self.ahead();
            let is_number = first == "(" || first == "-" || first.starts_with(|c: char| c.is_ascii_digit());
            let is_operand =
                self.operator(second).is_some() && !self.prefix.arguments.contains_key(&first.into());
            if mode != Mode::Program && (is_number || is_operand || self.at_call()) {
                let inner = self.expression()?;
                return self.expect(")").map(|()| inner);
            }
            if !self.peek().starts_with(char::is_alphabetic) {
                return Err(self.expected("a constructor"));
            }
            let name = Symbol::new(self.bump());
            let mut args = Vec::new();
            while !self.eat(")") {
                if self.peek().is_empty() {
                    return Err(self.expected("`)`"));
                }
                let sorts = self.prefix.arguments.get(&name);
                args.push(self.term(sorts.and_then(|sorts| sorts.get(args.len()).copied()).unwrap_or(sort))?);
            }
            return Ok(self.placed(start, TermKind::Cons(name, args)));
        }
        if self.at_call() {
            return self.call();
        }
        let bound = self.bound.get(token).and_then(|sorts| sorts.last().copied());
        let definition = self.context.definitions.iter().rposition(|definition| definition.name == token);
        let kind = match token {
            "[]" => TermKind::Hole,
            "_" if mode != Mode::Program => TermKind::Wildcard,
            _ if string_len(token).is_some() => TermKind::Str(unquote(token)),
            _ if word_len(token) == 0 || (token.starts_with('?') && mode != Mode::Test) => {
                return Err(self.expected("a term"));
            }
            _ if let Ok(value) = token.parse() => TermKind::Int(value),
            _ if let Some(local) = self.context.locals.iter().rev().find(|local| local.name == token) => {
                TermKind::Var(*local)
            }
            _ if mode == Mode::Rule
                || token.starts_with('?')
                || (bound.is_none() && definition.is_some()) =>
            {
                TermKind::Var(Var::named(token.into()))
            }
            _ => TermKind::Name { sort: bound.unwrap_or(sort), text: token.into() },
        };
        self.bump();
        let term = self.placed(start, kind);
        if definition.is_some() && bound.is_none() {
            self.words.insert(term.node, Word { slot: Sort::FORMULA, definition });
        }
        Ok(term)
    }

    fn at_call(&self) -> bool {
        let name = self.peek();
        self.context.mode != Mode::Program
            && self.span.text[self.at..].strip_prefix(name).is_some_and(|rest| rest.starts_with('('))
            && self.prefix.functions.contains_key(&name.into())
    }

    /// `f(a, b)`
    fn call(&mut self) -> Outcome<Term> {
        let (start, name) = (self.at, Symbol::new(self.bump()));
        self.bump();
        let mut args = Vec::new();
        for index in 0..self.prefix.functions[&name] {
            if index > 0 {
                self.expect(",")?;
            }
            args.push(self.expression()?);
        }
        self.expect(")")?;
        Ok(self.placed(start, TermKind::Call(name, args)))
    }

    /// A term, or arithmetic on terms.
    fn expression(&mut self) -> Outcome<Term> {
        self.arithmetic(SUM)
    }

    fn operator(&self, token: &str) -> Option<(Prim, Level)> {
        let found = INFIX.iter().find(|(_, known, _)| *known == token && "+-*/%".contains(token));
        found.filter(|_| self.context.mode != Mode::Program).map(|&(prim, _, level)| (prim, level))
    }

    fn arithmetic(&mut self, loosest: Level) -> Outcome<Term> {
        let (start, depth) = (self.at, self.depth);
        let mut term = self.term(names_of(false))?;
        while let Some((prim, level)) = self.operator(self.peek()).filter(|(_, level)| *level <= loosest) {
            self.bump();
            self.deeper()?;
            let operands = vec![term, self.arithmetic(level - 1)?];
            term = self.placed(start, TermKind::Prim(prim, operands));
        }
        self.depth = depth;
        Ok(term)
    }

    fn state(&mut self) -> Outcome<Vec<Term>> {
        let mut terms = vec![self.expression()?];
        if self.eat(";") {
            terms.push(self.store()?);
        }
        Ok(terms)
    }

    fn store(&mut self) -> Outcome<Term> {
        let start = self.at;
        if self.span.text[start..].starts_with('∅') || self.peek() == "empty" {
            self.bump();
            return Ok(self.placed(start, TermKind::Map(Vec::new())));
        }
        self.expression()
    }

    /// `(f p p) = body`, or `f(p, p) = body`.
    fn clause(&mut self, function: Symbol) -> Outcome<Vec<Built>> {
        let in_prefix = self.eat("(");
        self.expect(&function)?;
        if !in_prefix {
            self.expect("(")?;
        }
        let mut operands = Vec::new();
        while !self.eat(")") {
            operands.push(Built::Term(self.expression()?));
            self.eat(",");
        }
        self.expect("=")?;
        operands.push(Built::Term(self.expression()?));
        if self.eat("when") {
            operands.push(Built::Formula(self.disjunction()?));
        }
        Ok(operands)
    }

    fn joined(
        &mut self,
        token: &str,
        part: fn(&mut Self) -> Outcome<Formula>,
        join: fn(Vec<Formula>) -> FormulaKind,
    ) -> Outcome<Formula> {
        let start = self.at;
        let mut parts = vec![part(self)?];
        while self.eat(token) {
            parts.push(part(self)?);
        }
        Ok(if parts.len() == 1 {
            parts.remove(0)
        } else {
            Formula { node: self.place(start), kind: join(parts) }
        })
    }

    fn disjunction(&mut self) -> Outcome<Formula> {
        self.joined("or", |reader| reader.joined("/\\", Self::formula, FormulaKind::And), FormulaKind::Or)
    }

    fn formula(&mut self) -> Outcome<Formula> {
        let (start, depth) = (self.at, self.depth);
        self.deeper()?;
        let kind = if self.eat("not") {
            FormulaKind::Not(Box::new(self.formula()?))
        } else if self.eat("value") {
            FormulaKind::Judgment("value".into(), vec![self.expression()?])
        } else if matches!(self.peek(), "Gamma" | "|-") {
            self.typing()?
        } else {
            self.relation()?
        };
        self.depth = depth;
        Ok(Formula { node: self.place(start), kind })
    }

    fn typing(&mut self) -> Outcome<FormulaKind> {
        let start = self.at;
        self.eat("Gamma");
        let mut environment = TermKind::Var(Var::named("Gamma".into()));
        if self.eat(",") {
            if !matches!(self.peek(), "x" | "X") {
                return Err(self.expected("`x` or `X`"));
            }
            environment = match self.bump() {
                "X" => TermKind::Cons("gammaAddX".into(), Vec::new()),
                _ => {
                    self.expect(":")?;
                    TermKind::Cons("gammaAddx".into(), vec![self.term(names_of(true))?])
                }
            };
        }
        let environment = self.placed(start, environment);
        if self.eat("|") {
            self.bump();
        }
        self.expect("|-")?;
        let subject = self.expression()?;
        self.expect(":")?;
        Ok(FormulaKind::Judgment(
            role::TYPE_OF.into(),
            vec![environment, subject, self.term(names_of(true))?],
        ))
    }

    fn relation(&mut self) -> Outcome<FormulaKind> {
        let mut terms = self.state()?;
        let judgment = |name: &str, terms| FormulaKind::Judgment(name.into(), terms);
        let operator = self.peek();
        if !matches!(operator, "-->" | "-->*" | "--" | "-/-" | "<:" | "=" | "!=" | "<" | "<=" | ">" | ">=") {
            return match (terms.pop(), terms.is_empty()) {
                (Some(Term { kind: TermKind::Cons(name, args), .. }), true) => {
                    Ok(FormulaKind::Judgment(name, args))
                }
                _ => Err(self.expected("`-->`, `<:` or `=`")),
            };
        }
        self.bump();
        if matches!(operator, "--" | "-/-") {
            terms.push(self.expression()?);
            self.expect("-->")?;
        }
        match operator {
            "-/-" => return Ok(judgment("nstep", terms)),
            "<:" => terms.push(self.term(names_of(true))?),
            _ => terms.extend(self.state()?),
        }
        let relation = match operator {
            "-->*" => return Ok(FormulaKind::Steps(role::STEP.into(), terms)),
            "<:" => return Ok(judgment(role::SUBTYPE, terms)),
            "=" => Relation::Equal,
            "!=" => Relation::Unequal,
            "<" => Relation::Less,
            "<=" => Relation::AtMost,
            ">" => Relation::Greater,
            ">=" => Relation::AtLeast,
            _ => return Ok(judgment(role::STEP, terms)),
        };
        match <[Term; 2]>::try_from(terms) {
            Ok([left, right]) => Ok(FormulaKind::Relation(relation, Box::new(left), Box::new(right))),
            Err(_) => Err(self.expected("one term on each side")),
        }
    }
}
