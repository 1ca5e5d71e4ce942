//! The whole files of the language reference work as they are written.

use std::fs;

use anyhow::{Context, Result};

use super::Conformance;
use crate::shell;

pub fn run(conformance: &mut Conformance) -> Result<()> {
    let page = fs::read_to_string(conformance.shared.join("LANGUAGE.md"))?;
    let folder = tempfile::tempdir()?;
    let save = |language: &str| -> Result<_> {
        let heading = format!("language {language}\n");
        let text = page.split("```\n").find(|block| block.starts_with(&heading));
        let path = folder.path().join(language).with_extension("lan");
        fs::write(&path, text.with_context(|| format!("the page has no `{}`", heading.trim()))?)?;
        Ok(path.to_string_lossy().into_owned())
    };
    let (stlc, arith) = (save("Stlc")?, save("Arith")?);

    prints(conformance, "Stlc has no findings", &["check", "--json", &stlc], "")?;
    let tested = conformance.langlens()?.args(["test", "--json", "--effort", "0.2", &stlc]).output()?;
    let results = shell::json_lines(&String::from_utf8(tested.stdout)?)?;
    for name in ["identity", "not_a_function", "applies", "progress", "preservation"] {
        let verdict =
            results.iter().find(|result| result["name"] == name).and_then(|it| it["verdict"].as_str());
        conformance.equal(&format!("Stlc's test {name}"), verdict, Some("passed"));
    }
    let negate = "(λb:Bool. if b then false else true) true";
    prints(conformance, "Stlc runs", &["run", &stlc, "-e", negate], "false")?;
    prints(
        conformance,
        "Stlc runs in ASCII",
        &["run", &stlc, "-e", r"(\f:Bool -> Bool. f true) \x:Bool. x"],
        "true",
    )?;
    prints(conformance, "Arith divides", &["run", &arith, "-e", "7 div 2"], "3")
}

fn prints(conformance: &mut Conformance, name: &str, args: &[&str], printed: &str) -> Result<()> {
    let output = conformance.langlens()?.args(args).output()?;
    conformance.equal(
        name,
        (output.status.code(), String::from_utf8(output.stdout)?.trim()),
        (Some(0), printed),
    );
    Ok(())
}
