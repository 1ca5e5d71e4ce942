//! What a program lacks, in words for someone who has not read the grammar.

use model::{Element, Grammar, Symbol};

/// With more, a list of operators hides what else may follow.
pub const MOST_OPERATORS: usize = 3;

/// The tokens of a category that is only a choice among tokens and names, and else its name as plain words.
pub fn choices(grammar: &Grammar, category: Symbol, description: &str) -> Vec<String> {
    tokens(grammar, category, 0).unwrap_or_else(|| vec![in_words(description)])
}

fn tokens(grammar: &Grammar, category: Symbol, depth: usize) -> Option<Vec<String>> {
    const DEEPEST: usize = 4;
    if depth > 0 && grammar.category(&category)?.builtin == Some(model::Builtin::Name) {
        return Some(vec!["a name".into()]);
    }
    let mut found = Vec::new();
    for production in grammar.productions(&category) {
        let notation = production.notation.as_ref().filter(|_| depth < DEEPEST)?;
        match &notation.elements[..] {
            _ if notation.runtime => {}
            [Element::Token(token)] => found.push(format!("`{token}`")),
            [Element::Slot(var)] => found.extend(tokens(grammar, var.category?, depth + 1)?),
            _ => return None,
        }
    }
    Some(found).filter(|found| !found.is_empty())
}

/// `a NameList` as `a name list`. Initials stay as they are.
fn in_words(description: &str) -> String {
    let letters: Vec<char> = description.chars().collect();
    let mut words = String::new();
    for (at, &letter) in letters.iter().enumerate() {
        if letter.is_uppercase() && letters.get(at + 1).is_some_and(|next| next.is_lowercase()) {
            words.extend((at > 0 && letters[at - 1].is_alphabetic()).then_some(' '));
            words.extend(letter.to_lowercase());
        } else {
            words.push(letter);
        }
    }
    words
}
