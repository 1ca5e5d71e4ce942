//! The productions of Lang-SQL. Each gives up with the first fault that it meets.

use model::Fault;
use rowan::TextRange;

use super::{Lsql, Lsql::*, MAX_NESTING, recovery::Layout};
use crate::{Parser, SYNTAX, TOO_DEEP};

type Parsed = Result<(), Box<Fault<TextRange>>>;

pub(super) fn script<'t>(parser: &mut Parser<'t, Lsql>, text: &'t str) {
    let layout = Layout::new(text, parser.rest());
    let mut reader = Reader { parser, layout, depth: 0 };
    while !reader.parser.at_end() {
        reader.statement();
    }
}

struct Reader<'p, 't> {
    parser: &'p mut Parser<'t, Lsql>,
    layout: Layout<'t>,
    depth: usize,
}

/// What `AND`, `OR` and `NOT` combine.
#[derive(Clone, Copy, PartialEq)]
enum Logic {
    Formula,
    Test,
}

impl Reader<'_, '_> {
    fn statement(&mut self) {
        let (mark, start) = (self.parser.mark(), self.parser.position());
        let (kind, parsed) = if self.eat("DEFINE") {
            (Define, self.definition())
        } else if self.eat("TEST") {
            (Test, self.disjunction(Logic::Test))
        } else {
            (Show, self.query())
        };
        let parsed = parsed.and_then(|()| match self.layout.may_follow_statement(self.parser.position()) {
            true => Ok(()),
            false => self.expected("the end of the statement"),
        });
        if let Err(fault) = parsed {
            if self.parser.position() == start {
                self.parser.bump();
            }
            self.parser.report(*fault);
            let layout = &self.layout;
            self.parser.skip_until(|parser| layout.resumes_at(parser.position()));
            self.parser.finish(mark, Error);
        }
        self.parser.finish(mark, kind);
    }

    fn definition(&mut self) -> Parsed {
        self.expect(Name, "a name that starts with a capital letter")?;
        self.expect(Equals, "`=`")?;
        self.query()
    }

    fn query(&mut self) -> Parsed {
        self.chain(Combination, &["UNION", "EXCEPT"], |reader| {
            reader.chain(Combination, &["INTERSECT"], Reader::primary)
        })
    }

    fn primary(&mut self) -> Parsed {
        match (self.parser.current(), self.parser.text()) {
            (BaseTable | Name, _) => self.leaf(Table),
            (Open, _) => self.node(Parentheses, |reader| reader.parenthesised(Reader::query)),
            (_, "SELECT") => self.node(Select, Reader::select),
            (_, "ROWS" | "ROW") => self.node(Rows, |reader| {
                reader.parser.bump();
                reader.column_name()?;
                reader.expect(Equals, "`=`")?;
                reader.expression()
            }),
            (_, "INSERT") => {
                let fault = Fault::new(SYNTAX, self.parser.range(), "`INSERT INTO` is not supported");
                Err(fault
                    .help("queries cannot change a language; to add rows to a result, use `UNION`")
                    .into())
            }
            _ => self.expected("a query"),
        }
    }

    fn select(&mut self) -> Parsed {
        self.parser.bump();
        self.eat("DISTINCT");
        if !self.parser.eat(Star) {
            self.separated(Comma, |reader| reader.node(Column, Reader::column))?;
        }
        self.node(From, |reader| {
            reader.keyword("FROM")?;
            reader.separated(Comma, Reader::primary)
        })?;
        self.clause(Where, "WHERE", |reader| reader.disjunction(Logic::Formula))?;
        let grouped = self.parser.text() == "GROUP";
        self.clause(GroupBy, "GROUP", |reader| {
            reader.keyword("BY")?;
            reader.separated(Comma, Reader::column_name)
        })?;
        if !grouped && self.parser.text() == "HAVING" {
            return self.expected("`GROUP BY` before `HAVING`");
        }
        self.clause(Having, "HAVING", |reader| {
            reader.eat("ALL");
            reader.disjunction(Logic::Formula)
        })
    }

    fn column(&mut self) -> Parsed {
        self.expression()?;
        if self.eat("AS") {
            self.eat_any(&["ROWS", "ROWS*", "ROW", "ROW*"]);
            self.column_name()?;
        }
        Ok(())
    }

    fn column_name(&mut self) -> Parsed {
        self.expect(Id, "a column name that starts with a small letter")
    }

    fn disjunction(&mut self, logic: Logic) -> Parsed {
        self.chain(Or, &["OR"], |reader| reader.chain(And, &["AND"], |reader| reader.unit(logic)))
    }

    fn unit(&mut self, logic: Logic) -> Parsed {
        let group = |reader: &mut Self| reader.parenthesised(|reader| reader.disjunction(logic));
        if self.parser.text() == "NOT" {
            return self.clause(Not, "NOT", group);
        }
        if self.parser.at(Open)
            && (logic == Logic::Formula || !self.layout.is_operand(self.parser.position()))
        {
            return self.node(Parentheses, group);
        }
        let mark = self.parser.mark();
        let kind = match logic {
            Logic::Formula => self.atomic_formula()?,
            Logic::Test => self.atomic_test()?,
        };
        self.parser.finish(mark, kind);
        Ok(())
    }

    fn atomic_formula(&mut self) -> Result<Lsql, Box<Fault<TextRange>>> {
        self.expression()?;
        if self.eat_any(&["=", ">"]) {
            return self.expression().map(|()| Comparison);
        }
        if !self.eat("IS") {
            self.expected("`=`, `>` or `IS`")?;
        } else if self.eat("DERIVED") {
            self.keyword("BY")?;
            self.expect(Name, "a category")?;
        } else if self.parser.eat(Name) {
            if !self.eat_any(&["VAR", "SKELETON"]) {
                self.expected("`VAR` or `SKELETON`")?;
            }
        } else if !self.eat_any(&["BOUND", "CONSTANT", "CONSTRUCTED", "VAR"]) {
            self.expected("`BOUND`, `CONSTANT`, `CONSTRUCTED`, `DERIVED BY`, `VAR` or a category")?;
        }
        Ok(Property)
    }

    fn atomic_test(&mut self) -> Result<Lsql, Box<Fault<TextRange>>> {
        self.query()?;
        if self.eat_any(&["=", "CONTAINS", "DISJOINT"]) {
            return self.query().map(|()| Comparison);
        }
        if self.eat("IS") {
            self.keyword("EMPTY")?;
        } else if !self.eat("DISTINCT") {
            self.expected("`=`, `CONTAINS`, `DISJOINT`, `IS EMPTY` or `DISTINCT ROWS`")?;
        } else if !self.eat("ROW") {
            self.keyword("ROWS")?;
        }
        Ok(Property)
    }

    fn expression(&mut self) -> Parsed {
        match (self.parser.current(), self.parser.text()) {
            (Id | Name, _) if self.layout.is_miswritten_call(self.parser.position()) => {
                self.expected("a function")
            }
            (Id | Name | Int | Macro, _) | (_, "CONCL" | "PREM") => self.leaf(Atom),
            (Function, _) => self.node(Call, Reader::call),
            (OpenBracket, _) => self.node(List, |reader| {
                reader.parser.bump();
                reader.elements(Semicolon, CloseBracket, "`;` or `]`")
            }),
            (Open, _) => self.term(),
            _ => self.expected("an expression"),
        }
    }

    fn call(&mut self) -> Parsed {
        let tagged = self.parser.text() == "ADD-INDEX";
        self.parser.bump();
        if tagged && self.parser.eat(OpenBracket) {
            if !self.eat_any(&["OPNAME", "CNAME", "RNAME", "PNAME"]) {
                return self.expected("`OPNAME`, `CNAME`, `RNAME` or `PNAME`");
            }
            self.expect(CloseBracket, "`]`")?;
        }
        self.expect(Open, "`(`")?;
        self.elements(Comma, Close, "`,` or `)`")
    }

    fn elements(&mut self, separator: Lsql, close: Lsql, what: &str) -> Parsed {
        if !self.parser.at(close) {
            self.separated(separator, Reader::expression)?;
        }
        self.expect(close, what)
    }

    /// A term as a classic `.lan` file writes it.
    fn term(&mut self) -> Parsed {
        if self.parser.at(Open) && matches!(self.parser.nth_text(1), "x" | "X") && self.parser.nth(2) == Close
        {
            return self.node(Binder, |reader| {
                reader.parenthesised(|reader| reader.leaf(Literal))?;
                reader.term()
            });
        }
        let mark = self.parser.mark();
        match self.parser.current() {
            Open => self.node(Constructor, |reader| reader.parenthesised(Reader::application))?,
            Id | Name | Int => self.leaf(Literal)?,
            _ => return self.expected("a term"),
        }
        // Each substitution wraps those before it, so a run of them nests.
        for depth in self.depth.. {
            if !self.parser.at(OpenBracket) {
                break;
            }
            self.check_depth(depth)?;
            self.parser.bump();
            self.deeper(|reader| {
                reader.term()?;
                reader.expect(Slash, "`/`")?;
                reader.term()
            })?;
            self.expect(CloseBracket, "`]`")?;
            self.parser.finish(mark, Substitution);
        }
        Ok(())
    }

    fn application(&mut self) -> Parsed {
        if !matches!(self.parser.current(), Id | Name | Macro | BaseTable) {
            return self.expected("the name of a constructor");
        }
        self.leaf(Literal)?;
        while matches!(self.parser.current(), Open | Id | Name | Int) {
            self.term()?;
        }
        Ok(())
    }

    /// Operands with one of `operators` between them. A lone operand gets no node.
    fn chain(&mut self, kind: Lsql, operators: &[&str], operand: impl Fn(&mut Self) -> Parsed) -> Parsed {
        let mark = self.parser.mark();
        operand(self)?;
        if operators.contains(&self.parser.text()) {
            while self.eat_any(operators) {
                operand(self)?;
            }
            self.parser.finish(mark, kind);
        }
        Ok(())
    }

    fn separated(&mut self, separator: Lsql, element: impl Fn(&mut Self) -> Parsed) -> Parsed {
        element(self)?;
        while self.parser.eat(separator) {
            element(self)?;
        }
        Ok(())
    }

    fn parenthesised(&mut self, inside: impl FnOnce(&mut Self) -> Parsed) -> Parsed {
        self.expect(Open, "`(`")?;
        inside(self)?;
        self.expect(Close, "`)`")
    }

    /// An optional part that starts with a keyword.
    fn clause(&mut self, kind: Lsql, keyword: &str, rest: impl FnOnce(&mut Self) -> Parsed) -> Parsed {
        if self.parser.text() != keyword {
            return Ok(());
        }
        self.node(kind, |reader| {
            reader.parser.bump();
            rest(reader)
        })
    }

    fn leaf(&mut self, kind: Lsql) -> Parsed {
        self.parser.node(kind, Parser::bump);
        Ok(())
    }

    fn node(&mut self, kind: Lsql, inside: impl FnOnce(&mut Self) -> Parsed) -> Parsed {
        let mark = self.parser.mark();
        self.deeper(inside)?;
        self.parser.finish(mark, kind);
        Ok(())
    }

    fn deeper(&mut self, inside: impl FnOnce(&mut Self) -> Parsed) -> Parsed {
        self.check_depth(self.depth)?;
        self.depth += 1;
        let parsed = inside(self);
        self.depth -= 1;
        parsed
    }

    fn check_depth(&self, depth: usize) -> Parsed {
        if depth < MAX_NESTING {
            return Ok(());
        }
        let message = format!("this statement nests more than {MAX_NESTING} levels deep");
        Err(Fault::new(TOO_DEEP, self.parser.range(), message).help("name its parts with `DEFINE`").into())
    }

    fn eat(&mut self, text: &str) -> bool {
        self.eat_any(&[text])
    }

    fn eat_any(&mut self, texts: &[&str]) -> bool {
        let found = texts.contains(&self.parser.text());
        if found {
            self.parser.bump();
        }
        found
    }

    fn keyword(&mut self, keyword: &str) -> Parsed {
        if self.eat(keyword) { Ok(()) } else { self.expected(&format!("`{keyword}`")) }
    }

    fn expect(&mut self, kind: Lsql, what: &str) -> Parsed {
        if self.parser.eat(kind) { Ok(()) } else { self.expected(what) }
    }

    fn expected(&self, what: &str) -> Parsed {
        Err(self.layout.explain(self.parser.position(), what, self.parser.expectation(what)).into())
    }
}
