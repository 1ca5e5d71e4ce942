//! The name of a production or a judgment that was given none.

use model::Element;

use crate::levels::solid;
use crate::spelling::word_len;

#[rustfmt::skip]
const SYMBOL_NAMES: [(&str, &str); 44] = [
    ("→", "arrow"), ("->", "arrow"), ("⟶", "arrow"), ("-->", "arrow"), ("⇒", "implies"), ("=>", "implies"),
    ("λ", "lambda"), ("\\", "lambda"), ("Λ", "Lambda"), ("∀", "forall"), ("∃", "exists"), ("μ", "mu"),
    ("ν", "nu"), ("τ", "tau"), ("ε", "epsilon"), ("Π", "Pi"), ("Σ", "Sigma"), ("∅", "empty"), ("⊤", "top"),
    ("⊥", "bottom"), ("+", "plus"), ("-", "minus"), ("*", "times"), ("×", "times"), ("/", "divide"),
    ("=", "equal"), ("==", "equal"), ("<", "less"), ("≤", "atMost"), ("<=", "atMost"), (":=", "assign"),
    ("::", "cons"), ("!", "bang"), ("¬", "not"), ("∧", "and"), ("∨", "or"), ("⊢", "entails"), ("|-", "entails"),
    ("⇓", "evaluates"), ("<:", "below"), (";", "semicolon"), ("|", "bar"), ("{", "braces"), ("[", "brackets"),
];

/// A name from the keywords, or else from the first symbol that has one.
pub fn derived_name(elements: &[Element], fallback: &str) -> String {
    let mut tokens = Vec::new();
    for element in elements {
        match element {
            Element::Token(token) => tokens.push(token.as_str()),
            Element::Sequence(sequence) => {
                tokens.extend(sequence.row.iter().filter_map(|element| match element {
                    Element::Token(token) => Some(token.as_str()),
                    _ => None,
                }))
            }
            _ => {}
        }
    }
    let symbol =
        |token: &str| SYMBOL_NAMES.iter().find(|(symbol, _)| *symbol == token).map(|(_, name)| *name);
    let is_word = |token: &&&str| token.starts_with(char::is_alphanumeric) && symbol(token).is_none();
    let mut words = tokens.iter().filter(is_word);
    let Some(first) = words.next() else {
        let juxtaposes = tokens.is_empty() && solid(elements).count() > 1;
        let named = tokens.iter().find_map(|token| symbol(token));
        return named.map_or_else(
            || if juxtaposes { "app".to_string() } else { recase(fallback, false) },
            String::from,
        );
    };
    let first = if word_len(first) == 0 {
        format!("{}{first}", recase(fallback, false))
    } else {
        recase(first, false)
    };
    words.fold(first, |name, word| name + &recase(word, true))
}

fn recase(word: &str, upper: bool) -> String {
    let mut chars = word.chars();
    let first = chars.next().map(|c| if upper { c.to_ascii_uppercase() } else { c.to_ascii_lowercase() });
    first.into_iter().chain(chars).collect()
}
