//! The items whose formulas are spans, as plain data. Ranges are relative to the item.

use rowan::{GreenNodeData, Language, NodeOrToken};

pub use model::text::Span;

use super::{ItemKind, Kind, Node, Style};
use crate::TextRange;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Item<'t> {
    Language(Span<'t>),
    /// The path has no quotes.
    Use {
        path: Span<'t>,
        alias: Option<Span<'t>>,
    },
    Remove(Vec<Span<'t>>),
    Index(Vec<Span<'t>>),
    Grammar(GrammarLine<'t>),
    Judgment(Form<'t>),
    Rule(Rule<'t>),
    Property(Rule<'t>),
    Function(Function<'t>),
    Def {
        name: Span<'t>,
        category: Option<Span<'t>>,
        body: Span<'t>,
    },
    Test(Test<'t>),
    Start {
        equation: Span<'t>,
        annotations: Vec<Annotation<'t>>,
        given: Vec<Given<'t>>,
    },
    Output(Span<'t>),
    Equation(Span<'t>),
    Proposition(Proposition<'t>),
    /// One or two delimiters, without their quotes.
    Comment {
        delimiters: Vec<Span<'t>>,
        annotations: Vec<Annotation<'t>>,
    },
    /// The pattern has no slashes.
    Token {
        sort: Span<'t>,
        pattern: Span<'t>,
    },
    Tabulate(Span<'t>),
    Meaning {
        production: Span<'t>,
        body: Span<'t>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GrammarLine<'t> {
    pub given: bool,
    pub name: Span<'t>,
    pub roots: Vec<Span<'t>>,
    /// The productions start with `...`.
    pub extends: bool,
    pub productions: Vec<Form<'t>>,
}

/// A production or a judgment.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Form<'t> {
    pub body: Span<'t>,
    pub annotations: Vec<Annotation<'t>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Annotation<'t> {
    /// Without the `@`.
    pub name: Span<'t>,
    /// What is between the parentheses.
    pub arguments: Option<Span<'t>>,
    pub range: TextRange,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rule<'t> {
    pub name: Option<Span<'t>>,
    pub premises: Vec<Span<'t>>,
    pub conclusion: Span<'t>,
    /// It has no bar, and `conclusion` may go on with its premises: `F  if G`.
    pub on_one_line: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Function<'t> {
    pub name: Span<'t>,
    pub parameters: Vec<Type<'t>>,
    pub result: Type<'t>,
    pub clauses: Vec<Span<'t>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type<'t> {
    Named(Span<'t>),
    Refined { range: TextRange, variable: Span<'t>, base: Span<'t>, predicate: Option<Span<'t>> },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Proposition<'t> {
    pub name: Span<'t>,
    /// What is between the parentheses.
    pub parameters: Option<Span<'t>>,
    pub body: Span<'t>,
    pub annotations: Vec<Annotation<'t>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Test<'t> {
    pub name: Span<'t>,
    pub claim: Claim<'t>,
    pub given: Vec<Given<'t>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Claim<'t> {
    Holds(Span<'t>),
    Only(Span<'t>),
    Stuck(Span<'t>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Given<'t> {
    pub root: Span<'t>,
    pub value: Span<'t>,
}

/// The name on a rule's bar, without the brackets that papers put around it.
pub fn rule_name<'t>(item: &Node, text: &'t str) -> Option<Span<'t>> {
    let name = item.children_with_tokens().find(|child| child.kind() == Kind::RuleName)?;
    let name = Span::new(text, name.text_range());
    let bracketed = matches!(name.text.as_bytes(), [b'(', _, .., b')'] | [b'[', _, .., b']']);
    Some(if bracketed { name.trimmed(1, 1) } else { name })
}

impl<'t> Item<'t> {
    /// Reads the tree of `text`. There is no item if a part that it needs is missing.
    pub fn read(style: Style, kind: ItemKind, tree: &Node, text: &'t str) -> Option<Item<'t>> {
        let green = tree.green();
        let item = View { node: &green, range: tree.text_range(), text, style };
        let names = item.spans(Kind::Name);
        let name = names.first().copied();
        Some(match kind {
            ItemKind::Language => Item::Language(name?),
            ItemKind::Use => Item::Use { path: item.span(Kind::String)?.trimmed(1, 1), alias: name },
            ItemKind::Remove => Item::Remove(names),
            ItemKind::Index => Item::Index(names),
            ItemKind::Grammar => Item::Grammar(GrammarLine {
                given: item.span(Kind::Keyword).is_some(),
                name: name?,
                roots: names[1..].to_vec(),
                extends: item.span(Kind::Dots).is_some(),
                productions: item.each(Kind::Production, View::form)?,
            }),
            ItemKind::Judgment => Item::Judgment(item.form()?),
            ItemKind::Rule => Item::Rule(item.rule(rule_name(tree, text))?),
            ItemKind::Property => Item::Property(item.rule(name)?),
            ItemKind::Function => Item::Function(Function {
                name: name?,
                parameters: item.each(Kind::Parameter, View::sort)?,
                result: item.each(Kind::Result, View::sort)?.pop()?,
                clauses: item.each(Kind::Clause, View::formula)?,
            }),
            ItemKind::Def => {
                Item::Def { name: name?, category: names.get(1).copied(), body: item.formula()? }
            }
            ItemKind::Test => {
                let claim = match item.spans(Kind::Keyword).last()?.text {
                    "only" => Claim::Only,
                    "stuck" => Claim::Stuck,
                    _ => Claim::Holds,
                };
                Item::Test(Test { name: name?, claim: claim(item.formula()?), given: item.given()? })
            }
            ItemKind::Start => Item::Start {
                equation: item.formula()?,
                annotations: item.annotations()?,
                given: item.given()?,
            },
            ItemKind::Output => Item::Output(item.formula()?),
            ItemKind::Comment => Item::Comment {
                delimiters: item.spans(Kind::String).iter().map(|string| string.trimmed(1, 1)).collect(),
                annotations: item.annotations()?,
            },
            ItemKind::Token => Item::Token { sort: name?, pattern: item.span(Kind::Regex)?.trimmed(1, 1) },
            ItemKind::Tabulate => Item::Tabulate(item.formula()?),
            ItemKind::Meaning => Item::Meaning { production: name?, body: item.formula()? },
            ItemKind::Equation => Item::Equation(item.formula()?),
            ItemKind::Proposition => Item::Proposition(Proposition {
                name: name?,
                parameters: item.each(Kind::Parameter, |view| Some(view.span(Kind::Span)))?.pop().flatten(),
                body: item.formula()?,
                annotations: item.annotations()?,
            }),
        })
    }
}

/// A node without a cursor, which would allocate at each step over a long grammar line.
struct View<'n, 't> {
    node: &'n GreenNodeData,
    range: TextRange,
    text: &'t str,
    style: Style,
}

impl<'n, 't> View<'n, 't> {
    /// The range of each child of the kind, with the child if it is a node.
    fn children(&self, kind: Kind) -> impl Iterator<Item = (TextRange, Option<&'n GreenNodeData>)> {
        let mut end = self.range.start();
        self.node.children().filter_map(move |child| {
            let range = TextRange::at(end, child.text_len());
            end = range.end();
            (child.kind() == Kind::kind_to_raw(kind)).then(|| (range, NodeOrToken::into_node(child)))
        })
    }

    fn spans(&self, kind: Kind) -> Vec<Span<'t>> {
        self.children(kind).map(|(range, _)| Span::new(self.text, range)).collect()
    }

    fn span(&self, kind: Kind) -> Option<Span<'t>> {
        self.children(kind).next().map(|(range, _)| Span::new(self.text, range))
    }

    fn each<T>(&self, kind: Kind, read: impl Fn(&Self) -> Option<T>) -> Option<Vec<T>> {
        let nodes =
            self.children(kind).filter_map(|(range, node)| Some(View { node: node?, range, ..*self }));
        nodes.map(|view| read(&view)).collect()
    }

    /// In a classic file a formula may end with a full stop, as rules do there.
    fn formula(&self) -> Option<Span<'t>> {
        let span = self.span(Kind::Span)?;
        Some(span.trimmed(0, usize::from(self.style == Style::Classic && span.text.ends_with('.'))))
    }

    fn form(&self) -> Option<Form<'t>> {
        Some(Form { body: self.span(Kind::Span)?, annotations: self.annotations()? })
    }

    fn annotations(&self) -> Option<Vec<Annotation<'t>>> {
        self.each(Kind::Annotation, |view| {
            let name = view.span(Kind::Tag)?.trimmed(1, 0);
            Some(Annotation { name, arguments: view.span(Kind::Span), range: view.range })
        })
    }

    fn rule(&self, name: Option<Span<'t>>) -> Option<Rule<'t>> {
        let conclusion = self.each(Kind::Conclusion, View::formula)?.pop()?;
        let on_one_line = self.span(Kind::Bar).is_none() && self.span(Kind::RuleName).is_some();
        Some(Rule { name, premises: self.each(Kind::Premise, View::formula)?, conclusion, on_one_line })
    }

    fn sort(&self) -> Option<Type<'t>> {
        match self.spans(Kind::Name)[..] {
            [name] => Some(Type::Named(name)),
            [variable, base] => {
                Some(Type::Refined { range: self.range, variable, base, predicate: self.span(Kind::Span) })
            }
            _ => None,
        }
    }

    fn given(&self) -> Option<Vec<Given<'t>>> {
        self.each(Kind::Given, |view| Some(Given { root: view.span(Kind::Name)?, value: view.formula()? }))
    }
}
