//! From the tree of one item to its place in a module.

use std::sync::Arc;

use model::{
    Constructor, Data, Definition, Fault, FileId, ItemId, Module, NodeId, Role, SourceMap, Symbol, TermKind,
    Type,
};
use syntax::{
    Parse, TextRange,
    fun::{FunKind, Node},
};

use super::prelude;
use super::term::{Lowering, is_type, word};

/// An item apart from its file, as the first there of its name.
pub struct Item {
    pub key: u64,
    /// Its one definition or type, unless not even its name could be read.
    pub module: Module,
    pub map: SourceMap,
    faults: Vec<Fault<TextRange>>,
    /// The names in it that the prelude has.
    pub(super) prelude: Vec<prelude::Name>,
}

impl Item {
    pub fn read(file: FileId, text: &str) -> Item {
        Item::lower(file, &syntax::fun::parse_item(text))
    }

    pub(super) fn lower(file: FileId, parse: &Parse<FunKind>) -> Item {
        let item = lower(file, parse);
        Item { prelude: prelude::mentioned(&item.module), ..item }
    }

    pub fn faults_at(&self, place: TextRange) -> impl Iterator<Item = Fault<TextRange>> {
        self.faults.iter().filter_map(move |fault| fault.moved(|at| Some(*at + place.start())))
    }
}

/// An item with a syntax error keeps its name, and its signature if that is whole, so that its
/// users get no errors of their own.
pub(super) fn lower(file: FileId, parse: &Parse<FunKind>) -> Item {
    let mut module = Module::default();
    let root = parse.tree();
    let mut lowering = Lowering::new(root.text_range(), parse.faults.clone());
    let item = root.first_child().unwrap_or_else(|| root.clone());
    let name_node =
        item.first_child().filter(|first| first.kind() == FunKind::Name && first.first_token().is_some());
    let name = match item.kind() {
        FunKind::Def | FunKind::Data | FunKind::Alias => name_node.as_ref().map(word),
        FunKind::Test => {
            let words = syntax::own_tokens(&item).filter(|token| token.kind() == FunKind::Word);
            Some(Symbol::new(&words.map(|token| token.text().to_owned()).collect::<String>()))
        }
        _ => None,
    };
    let key = match name {
        Some(name) => syntax::key([
            syntax::own_tokens(&item).next().as_ref().map_or("", |keyword| keyword.text()),
            &name,
        ]),
        None => {
            let all = root.descendants_with_tokens().filter_map(|it| it.into_token());
            let all: Vec<_> = all.filter(|token| !syntax::Kind::is_trivia(token.kind())).collect();
            syntax::key(all.iter().map(|token| token.text()))
        }
    };
    let id = ItemId { file, key, occurrence: 0 };
    let node = name_node
        .filter(|_| item.kind() != FunKind::Line)
        .map_or(NodeId::WHOLE, |name| lowering.place(&name));
    let role = match (item.kind(), name) {
        (FunKind::Data | FunKind::Alias, Some(name)) => {
            module.data.push(Arc::new(data(&item, id, node, name, &mut lowering)));
            None
        }
        (FunKind::Def, Some(name)) => Some(Role::Named(name)),
        (FunKind::Test, Some(name)) => Some(Role::Test(name)),
        (FunKind::Tabulate, _) => Some(Role::Tabulate),
        (FunKind::Line, _) => Some(Role::Expression),
        _ => None,
    };
    if let Some(role) = role {
        let mut value = item.last_child();
        let mut signature = Type::Unstated;
        if let Some(annotated) =
            value.take_if(|value| item.kind() == FunKind::Def && value.kind() == FunKind::Annotated)
        {
            let is_whole = syntax::own_tokens(&annotated).any(|token| token.kind() == FunKind::Equal);
            signature =
                annotated.first_child().filter(|_| is_whole).map_or(Type::Unstated, |ty| lowering.ty(&ty));
            value = annotated.last_child();
        }
        let body = value
            .filter(|_| parse.faults.is_empty())
            .map_or(TermKind::Missing.into(), |value| lowering.term(&value));
        module.definitions.push(Arc::new(Definition { id, role, node, signature, body }));
    }
    Item { key, module, map: lowering.map, faults: lowering.faults, prelude: Vec::new() }
}

fn data(item: &Node, id: ItemId, node: NodeId, name: Symbol, lowering: &mut Lowering) -> Data {
    let parameters =
        item.children().skip(1).filter(|child| child.kind() == FunKind::Name).map(|name| word(&name));
    let broken = !lowering.faults.is_empty();
    let mut data = Data {
        id,
        name,
        node,
        parameters: parameters.collect(),
        constructors: Vec::new(),
        alias: None,
        broken,
    };
    if broken {
        data.alias = (item.kind() == FunKind::Alias).then_some(Type::Unstated);
        return data;
    }
    for child in item.children() {
        if is_type(&child) {
            data.alias = Some(lowering.ty(&child));
        } else if let (FunKind::Variant, Some(name)) = (child.kind(), child.first_child()) {
            let fields = child.children().skip(1).map(|field| lowering.ty(&field)).collect();
            data.constructors.push(Constructor { node: lowering.place(&name), name: word(&name), fields });
        }
    }
    data
}
