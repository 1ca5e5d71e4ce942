//! Small pieces of English for messages.

/// "an `Expression`", "a `Type`"
pub(crate) fn a(category: &str) -> String {
    let article = if category.starts_with(['A', 'E', 'I', 'O', 'U']) { "an" } else { "a" };
    format!("{article} `{category}`")
}

/// "no arguments", "1 argument", "2 arguments"
pub(crate) fn count(number: usize, noun: &str) -> String {
    match number {
        0 => format!("no {noun}s"),
        1 => format!("1 {noun}"),
        _ => format!("{number} {noun}s"),
    }
}

/// "`a`, `b` or `c`". A long list is cut short.
pub(crate) fn alternatives(texts: &[String]) -> String {
    const SHOWN: usize = 4;
    let mut quoted: Vec<String> = texts.iter().take(SHOWN).map(|text| format!("`{text}`")).collect();
    if texts.len() > SHOWN {
        quoted.push("more".to_owned());
    }
    match quoted.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} or {last}", others.join(", ")),
        _ => quoted.concat(),
    }
}
