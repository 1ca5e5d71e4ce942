//! Small pieces of English for messages.

/// "1 rule", "2 rules"
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// "a, b or c"
pub fn either(choices: &[String]) -> String {
    match choices {
        [most @ .., last] if !most.is_empty() => format!("{} or {last}", most.join(", ")),
        _ => choices.concat(),
    }
}

/// "a" or "an", whichever goes before the noun.
pub fn article(noun: &str) -> &'static str {
    if noun.starts_with(|c: char| "aeio".contains(c.to_ascii_lowercase())) { "an" } else { "a" }
}

/// The text on one line, cut short if it is too long for a message.
pub fn shortened(text: &str) -> String {
    const LONGEST: usize = 100;
    let line = text.split_whitespace().take(LONGEST).collect::<Vec<_>>().join(" ");
    match line.char_indices().nth(LONGEST) {
        Some((cut, _)) => format!("{}…", &line[..cut]),
        None => line,
    }
}
