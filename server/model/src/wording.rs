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
    cut(text.split_whitespace().take(LONGEST).collect::<Vec<_>>().join(" "), LONGEST)
}

/// The first `most` characters, and `…` if there are more.
pub fn cut(text: String, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}

/// The editor offers a fix for a finding whose help starts so.
pub fn did_you_mean(meant: impl std::fmt::Display) -> String {
    format!("did you mean `{meant}`?")
}
