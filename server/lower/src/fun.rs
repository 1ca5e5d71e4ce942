//! Lowers a `.fun` file twice: to a [`Module`], as it is written, for the checker, and to plain
//! functions for the machine.

mod item;
mod lift;
mod prelude;
mod term;

use std::sync::Arc;

use model::{Fault, FileId, ItemId, Language, Module, SourceMap};
use syntax::{ItemIds, TextRange, fun};

pub use self::{
    item::Item,
    lift::{Interface, Lifted, entry},
    prelude::prelude_names,
};

pub struct Loaded {
    pub language: Language,
    /// In file order. The ranges of a source map count from the start of its item.
    pub items: Vec<(ItemId, TextRange, SourceMap)>,
    pub faults: Vec<Fault<TextRange>>,
}

pub fn load(file: FileId, text: &str) -> Loaded {
    extend(file, &Module::default(), text)
}

/// Loads a file with one more item, the last: an expression, whose ranges count from the end of `text`.
pub fn load_with(file: FileId, text: &str, expression: &str) -> Loaded {
    let range = syntax::range(text.len(), text.len() + expression.len());
    let last = (range, Item::lower(file, &fun::parse_expression(expression)));
    join(file, &Module::default(), read(file, text).chain([last]))
}

/// Loads more items after those of a module. Its `items` and `faults` are those of `text` alone.
pub fn extend(file: FileId, module: &Module, text: &str) -> Loaded {
    join(file, module, read(file, text))
}

fn read(file: FileId, text: &str) -> impl Iterator<Item = (TextRange, Item)> {
    fun::items(text).into_iter().map(move |range| (range, Item::read(file, &text[range])))
}

fn join(file: FileId, earlier: &Module, items: impl Iterator<Item = (TextRange, Item)>) -> Loaded {
    let mut ids = ItemIds::new(file);
    let items: Vec<_> = items.map(|(range, item)| (ids.next(item.key), range, item)).collect();
    let faults: Vec<_> = items.iter().flat_map(|(_, range, item)| item.faults_at(*range)).collect();
    let module = Arc::new(link(file, earlier, items.iter().map(|(id, _, item)| (*id, item))));
    let interface = Interface::of(&module);
    let lifted = module.definitions.iter().map(|definition| interface.lift(definition));
    let language = language(&module, lifted, !faults.is_empty());
    Loaded {
        language,
        items: items.into_iter().map(|(id, range, item)| (id, range, item.map)).collect(),
        faults,
    }
}

/// The items after those of `earlier`, and then the part of the prelude that they use.
pub fn link<'a>(file: FileId, earlier: &Module, items: impl Iterator<Item = (ItemId, &'a Item)>) -> Module {
    let (mut module, mut wanted) = (earlier.clone(), prelude::mentioned(earlier));
    for (id, item) in items {
        add(&mut module, item.module.clone(), id.occurrence, file);
        wanted.extend(&item.prelude);
    }
    prelude::link(module, wanted, file)
}

/// Moves the items of `more` to the module, as this occurrence of their names in the file.
fn add(module: &mut Module, more: Module, occurrence: u32, file: FileId) {
    let own = |id: ItemId| ItemId { file, occurrence, ..id };
    for mut data in more.data {
        if data.id != own(data.id) {
            Arc::make_mut(&mut data).id = own(data.id);
        }
        module.data.push(data);
    }
    for mut definition in more.definitions {
        if definition.id != own(definition.id) {
            Arc::make_mut(&mut definition).id = own(definition.id);
        }
        module.definitions.push(definition);
    }
}

/// `lifted` is what the module's [`Interface`] makes of each of its definitions.
pub fn language(module: &Arc<Module>, lifted: impl Iterator<Item = Lifted>, incomplete: bool) -> Language {
    let mut language = Language { modules: vec![module.clone()], incomplete, ..Language::default() };
    for lifted in lifted {
        language.functions.extend(lifted.functions);
        language.tests.extend(lifted.test);
    }
    language
}
