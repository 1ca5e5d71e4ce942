use expect_test::Expect;
use model::{Fault, Formula, Grammar, ItemId, SourceMap, Term};
use notation::{Annotation, Context, Declaration, Entry, Form, Mode, Parser, Printer, Read, Signature, Span};
use syntax::lan::{self, Style, ast};
use text_size::TextRange;

pub const STLC: &str = "
Type T ::= Bool                            @bool
         | T1 → T2                         @arrow @right

Expression e ::= x                         @var
         | true                            @true
         | false                           @false
         | e1 e2                           @app @left
         | if e1 then e2 else e3           @if
         | λx:T. e                         @abs @bind(x in e)

Name x ::= name
Value v ::= true | false | λx:T. e
Context E ::= [] | E e | v E | if E then e1 else e2
Env Γ ::= map x T

judgment Γ ⊢ e : T     @typeOf @out(T)
judgment e ⟶ e'        @step @out(e')
";

pub const RECORDS: &str = "
index i, k, n
Label l ::= name
Type T ::= ... | {l1:T1, ..., ln:Tn}    @recordType @distinct(l)
Expression e ::= ... | e.l @project @above(app) | {l1=e1, ..., ln=en} @record
Value v ::= ... | {l1=v1, ..., ln=vn}
Context E ::= ... | {l1=v1, ..., lk=vk, l=E, l1'=e1, ..., ln'=en}
judgment T1 <: T2    @subtype
";

pub const SYSTEM_F: &str = "
TypeName X ::= name
Type T ::= ... | X | ∀X. T       @all @bind(X in T)
Expression e ::= ... | e [T]     @tapp @with(app)
         | ΛX. e                 @tabs @bind(X in e)
Env Γ ::= ∅ | Γ, x:T | Γ, X      @env
";

pub const WHILE: &str = r#"
Expression e ::= n @num | x | w @text | -e @neg | e1[e2] @index @above(neg)
         | e1 * e2 @times @left | e1 / e2 @div @with(times) | e1 + e2 @plus @left | e1 - e2 @minus @with(plus)
         | e1 < e2 @less | not e @not
Command c ::= skip | x := e @assign | if e then c @when | if e then c1 else c2 @if | while e do c @while
         | c1; c2 @seq @right
Name x ::= name
Number n ::= int
Text w ::= string
Store σ ::= map x n
judgment ⟨c, σ⟩ ⟶ ⟨c', σ'⟩    @step @out(c', σ')
judgment σ ⊢ e ⇓ e'    @eval @out(e')
"#;

pub const JAVA: &str = "
index i, n
ClassName C ::= name
MethodName m ::= name
Field f ::= name
Name x ::= name
Expression e ::= x | e.f @get | e.m(e1, ..., en) @call @with(get) | new C(e1, ..., en) @new | (C) e @cast
Method M ::= C m(C1 x1, ..., Cn xn) { return e; }    @method @bind(this, x1, ..., xn in e)
Methods Ms ::= M1 ... Mn
Class L ::= class C extends C' { C1 f1; ... Cn fn; Ms } @class
given CT ::= map C L
Env Γ ::= map x C
judgment Γ ⊢ e : C    @typeOf @out(C)
judgment e ⟶ e'    @step @out(e')
";

pub struct Language {
    pub grammar: Grammar,
    pub parser: Parser,
    pub printer: Printer,
    /// Those of the declarations, one a line.
    pub faults: String,
}

fn span(span: ast::Span) -> Span {
    Span { text: span.text, range: span.range }
}

fn declaration(item: ast::Item) -> Declaration {
    fn spans(spans: Vec<ast::Span>) -> Vec<Span> {
        spans.into_iter().map(span).collect()
    }
    fn annotations(all: Vec<ast::Annotation>) -> Vec<Annotation> {
        all.into_iter()
            .map(|it| Annotation { name: span(it.name), arguments: it.arguments.map(span) })
            .collect()
    }
    fn form(form: ast::Form) -> Form {
        Form { body: span(form.body), annotations: annotations(form.annotations) }
    }
    match item {
        ast::Item::Grammar(ast::GrammarLine { given, name, roots, extends, productions }) => {
            let productions = productions.into_iter().map(form).collect();
            Declaration::Category { given, name: span(name), roots: spans(roots), extends, productions }
        }
        ast::Item::Judgment(written) => Declaration::Judgment(form(written)),
        ast::Item::Index(names) => Declaration::Index(spans(names)),
        ast::Item::Comment { delimiters, annotations: all } => {
            Declaration::Comment { delimiters: spans(delimiters), annotations: annotations(all) }
        }
        ast::Item::Token { sort, pattern } => Declaration::Token { sort: span(sort), pattern: span(pattern) },
        other => panic!("{other:?} is no declaration"),
    }
}

pub fn describe(fault: &Fault<TextRange>, text: &str) -> String {
    let help = fault.help.as_ref().map_or(String::new(), |help| format!(" ({help})"));
    let marked: String = text[fault.at].chars().take(40).collect();
    format!("{} at «{marked}»: {}{help}", fault.code.name, fault.message)
}

impl Language {
    pub fn of(grammar: Grammar, signatures: &[Signature]) -> Language {
        Language {
            parser: Parser::new(&grammar.clone().into(), signatures),
            printer: Printer::new(&grammar),
            grammar,
            faults: String::new(),
        }
    }

    pub fn new(text: &str) -> Language {
        Language::of(Grammar::default(), &[]).extend(text)
    }

    pub fn extend(&self, text: &str) -> Language {
        let language = self.try_extend(text);
        assert_eq!(language.faults, "");
        language
    }

    pub fn try_extend(&self, text: &str) -> Language {
        let pieces = lan::cut(Style::Paper, text);
        let mut sinks: Vec<_> = pieces
            .iter()
            .map(|piece| (SourceMap::new(TextRange::up_to(piece.range.len())), Vec::new()))
            .collect();
        let entries = pieces.iter().zip(&mut sinks).filter_map(|(piece, (map, faults))| {
            let text = &text[piece.range];
            let tree = lan::parse(Style::Paper, piece.kind, text).tree();
            let declaration = declaration(ast::Item::read(Style::Paper, piece.kind, &tree, text)?);
            Some(Entry { id: ItemId { key: piece.key, ..ItemId::default() }, declaration, map, faults })
        });
        let grammar = notation::declare(&self.grammar, &mut entries.collect::<Vec<_>>());
        let mut faults = String::new();
        for (piece, (map, found)) in pieces.iter().zip(sinks) {
            for fault in found.into_iter().filter_map(|fault| fault.moved(|at| Some(map.range(at.node)))) {
                faults += &(describe(&fault, &text[piece.range]) + "\n");
            }
        }
        Language { faults, ..Language::of(grammar, &[]) }
    }

    pub fn with_functions(self, functions: &[(&str, &[&str], &str)]) -> Language {
        let signature = |&(name, parameters, result): &(&str, &[&str], &str)| Signature {
            name: name.into(),
            parameters: parameters.iter().map(|&sort| Some(sort.into())).collect(),
            result: Some(result.into()),
        };
        Language::of(self.grammar, &functions.iter().map(signature).collect::<Vec<_>>())
    }

    pub fn formula(&self, context: &Context, text: &str) -> Read<Formula> {
        self.parser.formula(Span::whole(text), context, &mut map())
    }

    pub fn term(&self, mode: Mode, category: &str, text: &str) -> Read<Term> {
        let read =
            self.parser.pattern(Some(category.into()), Span::whole(text), &Context::new(mode), &mut map());
        read.map(|(term, _)| term)
    }

    /// A printer that knows no notation, and so shows the structure.
    pub fn structure(&self) -> Printer {
        Printer::new(&Grammar { lexicon: self.grammar.lexicon.clone(), ..Grammar::default() })
    }

    /// Shows, for each line, its structure and, if that differs, how it is printed again.
    pub fn check_with(&self, lines: &str, expected: Expect, read: impl Fn(&str) -> Read<Formula>) {
        let mut report = String::new();
        for line in lines.lines().map(str::trim).filter(|line| !line.is_empty()) {
            report += &match read(line) {
                Err(fault) => format!("{line}\n    {}\n", describe(&fault, line)),
                Ok(formula) => {
                    let printed = self.printer.formula(&formula);
                    let again =
                        if printed == line { String::new() } else { format!("    printed: {printed}\n") };
                    format!("{line}\n    {}\n{again}", self.structure().formula(&formula))
                }
            };
        }
        expected.assert_eq(&report);
    }

    pub fn check(&self, mode: Mode, lines: &str, expected: Expect) {
        self.check_with(lines, expected, |line| self.formula(&Context::new(mode), line));
    }

    /// The categories, with each production as it is written and as a term.
    pub fn outline(&self, names: &[&str]) -> String {
        let mut outline = String::new();
        for category in
            self.grammar.categories.iter().filter(|category| names.contains(&category.name.as_str()))
        {
            let parent = category.subset_of.map_or(String::new(), |parent| format!(" ⊆ {parent}"));
            outline += &format!("{}{parent}\n", category.name);
            for production in &category.productions {
                let (written, term) =
                    (self.printer.production(production), self.structure().term(&production.term));
                outline += &format!("    {written}  =  {term}\n");
            }
        }
        outline
    }
}

pub fn map() -> SourceMap {
    SourceMap::new(TextRange::default())
}
