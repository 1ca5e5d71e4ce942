//! Joins a file to the part of the prelude that it uses.

use std::sync::{Arc, LazyLock};

use model::{FileId, Module, Namespace, Symbol};
use rustc_hash::{FxHashMap, FxHashSet};

type Name = (Namespace, Symbol);

/// Each item of the prelude as a module of its own, and the item that defines each name.
static PRELUDE: LazyLock<(Vec<Module>, FxHashMap<Name, usize>)> = LazyLock::new(|| {
    let mut reader = super::Reader::new(FileId::default());
    reader.read_file(include_str!("prelude.fun"));
    let Module { data, definitions } = reader.module;
    let data = data.into_iter().map(|data| Module { data: vec![data], ..Module::default() });
    let definitions = definitions.into_iter().map(|it| Module { definitions: vec![it], ..Module::default() });
    let items: Vec<Module> = data.chain(definitions).collect();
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

/// A name that the file defines hides the prelude's, which its other items go on using under a mark.
pub(super) fn link(mut module: Module, file: FileId) -> Module {
    let (items, names) = &*PRELUDE;
    let own: FxHashSet<Name> = defined(&module).collect();
    let mut pending: Vec<usize> = Vec::new();
    module.renamed(&mut |space, name| {
        pending.extend(names.get(&(space, name)).filter(|_| !own.contains(&(space, name))));
        name
    });
    let mut linked = FxHashSet::default();
    while let Some(index) = pending.pop() {
        if !linked.insert(index) {
            continue;
        }
        let mut item = items[index].renamed(&mut |space, name| {
            let Some(&index) = names.get(&(space, name)) else { return name };
            pending.push(index);
            if own.contains(&(space, name)) {
                Symbol::new(&format!("{name}{}prelude", Module::MARK))
            } else {
                name
            }
        });
        // Its items count as the file's, but have no place in its text.
        let adopt = |id: &mut model::ItemId| (id.file, id.occurrence) = (file, Module::PRELUDE);
        item.data.iter_mut().for_each(|data| adopt(&mut Arc::make_mut(data).id));
        item.definitions.iter_mut().for_each(|definition| adopt(&mut Arc::make_mut(definition).id));
        module.data.extend(item.data);
        module.definitions.extend(item.definitions);
    }
    module
}
