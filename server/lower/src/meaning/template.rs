//! The `.lan` file that runs an Ott definition, as a start to edit.

use std::fmt::Write;

use model::{Element, Judgment, Language, Mode, role};

use super::{gaps, open};
use crate::ott::Definition;

/// It states what has been inferred, and has a line to complete for each gap that is open.
/// `paths` lead from the new file to those of the definition.
pub fn side_file(name: &str, paths: &[String], definition: &Definition, runnable: &Language) -> String {
    let mut text = format!("language {}\n\n", language_name(name));
    paths.iter().for_each(|path| _ = writeln!(text, "use \"{path}\""));
    text.push('\n');
    for (name, what) in [(role::TYPE_OF, "typing"), (role::STEP, "reduction")] {
        _ = match definition.grammar.judgment(name) {
            Some(judgment) => match declaration(judgment) {
                Some(declaration) => writeln!(text, "{declaration}"),
                None => Ok(()),
            },
            None => writeln!(text, "// If a judgment is {what}, declare it here: judgment … @{name} @out(…)"),
        };
    }
    let gaps = gaps(definition);
    for (gap, _) in open(&gaps, runnable) {
        let what = if gap.result.is_some() { "TERM" } else { "FORMULA" };
        _ = writeln!(text, "\n// {}\n// meaning {}: {what}", gap.written, gap.name);
    }
    text
}

/// `my-calculus` is `MyCalculus`.
fn language_name(stem: &str) -> String {
    let words = stem.split(|it: char| !it.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let name: String = words.flat_map(|word| [word[..1].to_uppercase(), word[1..].into()]).collect();
    if name.starts_with(char::is_alphabetic) { name } else { format!("Ott{name}") }
}

/// `None` for a form with dots, which `.lan` cannot declare.
fn declaration(judgment: &Judgment) -> Option<String> {
    let mut words = Vec::new();
    for element in &judgment.notation.as_ref()?.elements {
        words.push(match element {
            Element::Token(token) if *token == "|" || token.contains(['@', '/', '.']) => {
                format!("\"{token}\"")
            }
            Element::Token(token) => token.to_string(),
            Element::Slot(var) => var.name.to_string(),
            Element::Space => continue,
            Element::Sequence(_) => return None,
        });
    }
    let outputs = judgment.places.iter().filter(|place| place.mode == Mode::Out);
    let outputs: Vec<&str> = outputs.map(|place| place.var.name.as_str()).collect();
    let modes = if outputs.is_empty() { String::new() } else { format!(" @out({})", outputs.join(", ")) };
    Some(format!("judgment {}    @{}{modes}", words.join(" "), judgment.name))
}
