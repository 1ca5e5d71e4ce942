//! A host over files in memory.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

use ide::{Contents, Disk, Host, Tools, Unreadable};

pub const CLASSIC: &str = include_str!("../../../../examples/faulty/references.lan");
pub const QUERIES: &str = include_str!("../../../../examples/faulty/references.lsql");
pub const PAPER: &str = include_str!("../../../../examples/stlc.lan");

#[derive(Default)]
pub struct Memory(pub Mutex<BTreeMap<PathBuf, String>>);

impl Disk for Memory {
    fn read(&self, path: &Path) -> Contents {
        self.0.lock().unwrap().get(path).map(|text| text.as_str().into()).ok_or(Unreadable::Missing)
    }
}

impl Memory {
    pub fn with(files: &[(&str, &str)]) -> Arc<Memory> {
        Arc::new(Memory(Mutex::new(files.iter().map(|(path, text)| (path.into(), (*text).into())).collect())))
    }

    pub fn host(self: &Arc<Memory>) -> Host {
        let mut host = Host::new(self.clone(), Tools::default());
        let paths: Vec<_> = self.0.lock().unwrap().keys().cloned().collect();
        host.add_definitions(paths);
        host
    }
}
