//! The mentions of a `.fun` file. The local variables of one item that share a name count as one.

use db::{Db, File, functional::Piece};
use model::{Functional, Module, Role, Symbol, Term, TermKind, Type};
use rustc_hash::FxHashSet;
use syntax::{char_length, fun::FunKind, line_length, prefix_length, range};
use text_size::TextRange;

use super::paint::{Canvas, Owner, silent_length};
use super::{Class, Mention, Spelling};

pub(super) fn mentions(db: &dyn Db, file: File) -> Vec<Mention> {
    let entries = db::functional::entries(db, file).iter();
    entries
        .flat_map(|entry| of_item(db, entry.piece).iter().map(|it| it.placed(entry.range.start())))
        .collect()
}

/// In order, with ranges that count from the item's start.
#[salsa::tracked(no_eq)]
fn of_item<'db>(db: &'db dyn Db, piece: Piece<'db>) -> Vec<Mention> {
    let (item, text) = (db::functional::item(db, piece), piece.text(db));
    let mut painter = Painter { canvas: Canvas::new(&item.map), binders: Vec::new(), test: None };
    for data in &item.module.data {
        painter.canvas.node(data.node, Owner::Type(data.name), true);
        data.alias.iter().for_each(|alias| painter.ty(alias));
        for constructor in &data.constructors {
            painter.canvas.node(constructor.node, Owner::Constructor(constructor.name), true);
            constructor.fields.iter().for_each(|field| painter.ty(field));
        }
    }
    for definition in &item.module.definitions {
        match definition.role {
            Role::Named(name) => painter.canvas.node(definition.node, Owner::Function(name), true),
            Role::Test(name) => painter.test = Some(name),
            Role::Expression | Role::Tabulate => {}
        }
        painter.ty(&definition.signature);
        painter.term(&definition.body);
    }
    painter.canvas.dry();
    let mut found = Vec::new();
    fields(text, &mut found);
    let spelt = found.iter().filter(|it| it.spelling == Spelling::Name).map(|it| it.range).collect();
    painter.words(text, &spelt, &mut found);
    found.sort_by_key(|mention| (mention.range.start(), mention.range.end()));
    found
}

fn fields(item: &str, found: &mut Vec<Mention>) {
    if !item.contains(['{', '.']) {
        return;
    }
    for node in syntax::fun::parse_item(item).tree().descendants() {
        let record = node.parent().map(|parent| parent.kind());
        let name = match (node.kind(), record) {
            (FunKind::Field, _) => node.last_token(),
            (FunKind::Entry, Some(FunKind::Record | FunKind::RecordType)) => node.first_token(),
            _ => None,
        };
        let Some(name) = name.filter(|name| name.kind() == FunKind::Word) else { continue };
        let field = Mention::new(name.text_range(), Class::Field, name.text().into());
        let spelling = if node.text_range() == field.range { Spelling::Implicit } else { Spelling::Name };
        found.push(
            field
                .spelt(spelling)
                .declaring(node.kind() == FunKind::Entry && record == Some(FunKind::RecordType)),
        );
    }
}

struct Painter<'a> {
    canvas: Canvas<'a>,
    /// The variables that types bind, which have no node.
    binders: Vec<Symbol>,
    test: Option<Symbol>,
}

impl Painter<'_> {
    fn ty(&mut self, ty: &Type) {
        ty.walk(&mut |ty| match ty {
            Type::Data(node, name, _) => self.canvas.node(*node, Owner::Type(*name), false),
            Type::Arrow { name, .. } => self.binders.extend(*name),
            Type::Refined { variable, predicate, .. } => {
                self.binders.push(*variable);
                predicate.for_each_term(&mut |term| self.term(term));
            }
            _ => {}
        });
    }

    fn term(&mut self, term: &Term) {
        self.canvas.term(term);
        term.walk(&mut |term| {
            if let TermKind::Functional(form) = &term.kind
                && let Functional::Lambda { annotation, .. } | Functional::Annotated { annotation, .. } =
                    &**form
            {
                self.ty(annotation);
            }
        });
    }

    fn words(&mut self, text: &str, fields: &FxHashSet<TextRange>, found: &mut Vec<Mention>) {
        let mut at = 0;
        while at < text.len() {
            let rest = &text[at..];
            let silent = if rest.starts_with('#') { line_length(rest) } else { silent_length(rest) };
            let length = prefix_length(rest, |it| (it.is_alphanumeric() && it != 'λ') || "_'".contains(it));
            if silent > 0 || length == 0 {
                at += silent.max(char_length(rest));
                continue;
            }
            let (word, place) = (&rest[..length], range(at, at + length));
            at += length;
            let is = |name: Symbol| Module::spelling(&name) == word;
            let node = self.canvas.at(place.start()).map(|node| (node.owner, node.declares));
            let (class, declares) = match node {
                _ if fields.contains(&place) => continue,
                _ if place.start() > 0.into() && self.test.take_if(|name| is(*name)).is_some() => {
                    (Class::Rule, true)
                }
                Some((Owner::Function(name), declares)) if is(name) => (Class::Function, declares),
                Some((Owner::Constructor(name), declares)) if is(name) => (Class::Constructor, declares),
                Some((Owner::Type(name), declares)) if is(name) => (Class::Category, declares),
                Some((Owner::Variable(var), _)) if is(var.name) => (Class::Variable, false),
                _ if self.binders.iter().any(|name| is(*name))
                    && text[at..].trim_start().starts_with(':') =>
                {
                    (Class::Variable, false)
                }
                _ => continue,
            };
            found.push(Mention::new(place, class, word.into()).declaring(declares));
        }
    }
}
