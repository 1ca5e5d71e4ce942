//! Lowers a `.fun` file twice: to a [`Module`], as it is written, for the checker, and to plain
//! functions for the machine.

mod item;
mod lift;
mod prelude;
mod term;

use std::sync::Arc;

use model::{Fault, FileId, ItemId, Language, Module, SourceMap};
use syntax::{ItemIds, TextRange, fun};

pub use self::{lift::entry, prelude::prelude_names};

pub struct Loaded {
    pub language: Language,
    /// In file order. The ranges of a source map count from the start of its item.
    pub items: Vec<(ItemId, TextRange, SourceMap)>,
    pub faults: Vec<Fault<TextRange>>,
}

pub fn load(file: FileId, text: &str) -> Loaded {
    let mut reader = Reader::new(file);
    reader.read_file(text);
    reader.finish()
}

/// Loads a file with one more item, the last: an expression, whose ranges count from the end of `text`.
pub fn load_with(file: FileId, text: &str, expression: &str) -> Loaded {
    let mut reader = Reader::new(file);
    reader.read_file(text);
    reader.read(syntax::range(text.len(), text.len() + expression.len()), &fun::parse_expression(expression));
    reader.finish()
}

/// Loads more items after those of a module. Its `items` and `faults` are those of `text` alone.
pub fn extend(file: FileId, module: &Module, text: &str) -> Loaded {
    let mut reader = Reader { module: module.clone(), ..Reader::new(file) };
    reader.read_file(text);
    reader.finish()
}

struct Reader {
    file: FileId,
    ids: ItemIds,
    module: Module,
    items: Vec<(ItemId, TextRange, SourceMap)>,
    faults: Vec<Fault<TextRange>>,
}

impl Reader {
    fn new(file: FileId) -> Reader {
        Reader {
            file,
            ids: ItemIds::new(file),
            module: Module::default(),
            items: Vec::new(),
            faults: Vec::new(),
        }
    }

    fn read_file(&mut self, text: &str) {
        for range in fun::items(text) {
            self.read(range, &fun::parse_item(&text[range]));
        }
    }

    fn read(&mut self, range: TextRange, parse: &syntax::Parse<fun::FunKind>) {
        let (id, map, faults) = item::lower(parse, &mut self.ids, &mut self.module);
        self.faults.extend(faults.iter().filter_map(|fault| fault.moved(|at| Some(*at + range.start()))));
        self.items.push((id, range, map));
    }

    fn finish(self) -> Loaded {
        let module = prelude::link(self.module, self.file);
        let (functions, tests) = lift::lift(&module);
        let (modules, incomplete) = (vec![Arc::new(module)], !self.faults.is_empty());
        let language = Language { functions, tests, modules, incomplete, ..Language::default() };
        Loaded { language, items: self.items, faults: self.faults }
    }
}
