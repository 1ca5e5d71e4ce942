//! Reading a large `.lan` file: cutting it into items, which every edit does, and lowering all of it.

use std::{hint::black_box, process::Command};

use anyhow::{Result, ensure};
use model::FileId;

use super::{Bench, time};
use crate::shell;

pub fn run(bench: &Bench) -> Result<()> {
    for rules in [2_000, 20_000] {
        let script = bench.shared.join("lang-sql/synthetic.py");
        let text = shell::read(Command::new("python3").arg(script).arg(rules.to_string()))?;
        let cut = time(21, || {
            ensure!(black_box(lower::outline(FileId(0), &text)).entries.len() >= rules);
            Ok(())
        })?;
        bench.report(&format!("cut {rules} classic rules"), cut, None);
        let loaded = time(5, || {
            ensure!(lower::load_text(&text).language.rules.len() == rules);
            Ok(())
        })?;
        bench.report(&format!("lower {rules} classic rules"), loaded, None);
        let language = lower::load_text(&text).language;
        let completed = time(5, || {
            ensure!(lower::complete(&language).rules.len() > rules);
            Ok(())
        })?;
        bench.report(&format!("complete {rules} classic rules"), completed, None);
    }
    Ok(())
}
