//! What the naive enumerator has said of each mutant, kept between runs since a verdict may take a minute.

use std::{
    collections::HashMap,
    fs::{self, File},
    hash::{DefaultHasher, Hash, Hasher},
    io::Write,
    time::Duration,
};

use anyhow::Result;
use cpu_time::ThreadTime;
use model::Language;
use refute::Subject;

use super::naive;
use crate::shell;

pub struct Verdicts {
    /// By the hash of a mutant's text: whether it was refuted, and after how long a search.
    known: HashMap<u64, (bool, Duration)>,
    file: File,
}

impl Verdicts {
    pub fn open() -> Result<Verdicts> {
        let path = shell::root().join("target/naive-verdicts.jsonl");
        let file = File::options().create(true).append(true).open(&path)?;
        let lines = fs::read_to_string(path)?;
        Ok(Verdicts { known: lines.lines().map(serde_json::from_str).collect::<Result<_, _>>()?, file })
    }

    /// Whether the enumerator refutes the language that this text stands for, within so much CPU time.
    pub fn refutes(&mut self, text: &str, language: &Language, patience: Duration) -> Result<bool> {
        let mut hasher = DefaultHasher::new();
        (include_str!("naive.rs"), text).hash(&mut hasher);
        let key = hasher.finish();
        if let Some(&(refuted, time)) = self.known.get(&key).filter(|it| it.0 || it.1 >= patience) {
            return Ok(refuted && time <= patience);
        }
        let (subject, start) = (Subject::new(language), ThreadTime::now());
        let refuted = naive::refutes(subject.language(), &|| start.elapsed() >= patience);
        let verdict = (refuted, if refuted { start.elapsed().min(patience) } else { patience });
        self.file.write_all(format!("{}\n", serde_json::to_string(&(key, verdict))?).as_bytes())?;
        self.known.insert(key, verdict);
        Ok(refuted)
    }
}
