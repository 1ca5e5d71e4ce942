//! Joins a file to the part of the prelude that it uses.

use std::sync::LazyLock;

use model::{FileId, Module, Namespace, Symbol};
use rustc_hash::{FxHashMap, FxHashSet};
use syntax::{TextRange, fun};

pub(super) type Name = (Namespace, Symbol);

/// Each item of the prelude as a module of its own, and the item that defines each name.
static PRELUDE: LazyLock<(Vec<Module>, FxHashMap<Name, usize>)> = LazyLock::new(|| {
    let text = include_str!("prelude.fun");
    let read =
        |range: TextRange| super::item::lower(FileId::default(), &fun::parse_item(&text[range])).module;
    let items: Vec<Module> = fun::items(text).into_iter().map(read).collect();
    let names = items
        .iter()
        .enumerate()
        .flat_map(|(index, item)| defined(item).map(move |name| (name, index)))
        .collect();
    (items, names)
});

/// Every name that the prelude defines.
pub fn prelude_names() -> impl Iterator<Item = (Namespace, Symbol)> {
    PRELUDE.0.iter().flat_map(defined)
}

fn defined(module: &Module) -> impl Iterator<Item = Name> {
    let types = module.data.iter().map(|data| (Namespace::Type, data.name));
    let constructors =
        module.data.iter().flat_map(|data| &data.constructors).map(|it| (Namespace::Constructor, it.name));
    let definitions = module.definitions.iter().filter_map(|it| Some((Namespace::Definition, it.name()?)));
    types.chain(constructors).chain(definitions)
}

/// The names in the module that the prelude has.
pub(super) fn mentioned(module: &Module) -> Vec<Name> {
    let mut found = Vec::new();
    module.renamed(&mut |space, name| {
        found.extend(PRELUDE.1.contains_key(&(space, name)).then_some((space, name)));
        name
    });
    found
}

/// A name that the file defines hides the prelude's, which its other items go on using under a mark.
pub(super) fn link(mut module: Module, wanted: Vec<Name>, file: FileId) -> Module {
    let (items, names) = &*PRELUDE;
    let own: FxHashSet<Name> = defined(&module).filter(|name| names.contains_key(name)).collect();
    let mut pending: Vec<usize> =
        wanted.iter().filter(|name| !own.contains(name)).map(|name| names[name]).collect();
    let mut linked = FxHashSet::default();
    while let Some(index) = pending.pop() {
        if !linked.insert(index) {
            continue;
        }
        let item = items[index].renamed(&mut |space, name| {
            let Some(&index) = names.get(&(space, name)) else { return name };
            pending.push(index);
            if own.contains(&(space, name)) {
                Symbol::new(&format!("{name}{}prelude", Module::MARK))
            } else {
                name
            }
        });
        // Its items count as the file's, but have no place in its text.
        super::add(&mut module, item, Module::PRELUDE, file);
    }
    module
}
