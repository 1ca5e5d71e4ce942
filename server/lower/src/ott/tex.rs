//! `tex` homs as the model's `@tex`. One that needs a macro of its author's is left out.

use model::Symbol;
use syntax::ott::ast::Span;

use super::definition::hom;
use super::notes::quotations;
use super::{Definition, Element, Hom, Production, SortKind};

/// Ott's own macros, as its preamble defines them.
const MACROS: [(&str, &str); 4] =
    [(r"\ottkw{", r"\mathbf{"), (r"\ottnt{", r"\mathit{"), (r"\ottmv{", r"\mathit{"), (r"\ottsym{", "{")];

/// With `#1` for the first operand.
pub(super) fn of_production(production: &Production) -> Option<Symbol> {
    let text = hom(&production.homs, "tex")?;
    let (mut tex, mut at) = (String::new(), 0);
    for quoted in quotations(Span::whole(text)) {
        let place = production.holders().position(|holder| is_quoted(holder, quoted.text.trim()))?;
        let (start, end) = (usize::from(quoted.range.start()) - 2, usize::from(quoted.range.end()) + 2);
        tex += &format!("{}#{}", text.get(at..start)?, Some(place + 1).filter(|number| *number < 10)?);
        at = end;
    }
    portable(&(tex + text.get(at..)?), production.holders().count())
}

/// A list is quoted from its first item on, with whatever dots.
fn is_quoted(holder: &Element, quoted: &str) -> bool {
    let Element::List(list) = holder else { return holder.as_slot().is_some_and(|it| it.name == quoted) };
    let mut rest = quoted.trim_start_matches("</");
    let is_next = |element: &Element| {
        let word = element.as_token().or(element.as_slot().map(|it| it.name.as_str().trim_end_matches('\'')));
        word.and_then(|word| rest.split_once(word)).map(|(_, after)| rest = after).is_some()
    };
    (quoted.contains("..") || quoted.contains("//")) && list.item.iter().all(is_next)
}

/// Of the terminals and the roots.
pub(super) fn of_words(definition: &Definition) -> Vec<(Symbol, Symbol)> {
    let plain = |homs: &[Hom]| portable(hom(homs, "tex").filter(|text| !text.contains("[["))?, 0);
    let terminals = definition.productions.iter().filter_map(|production| match production.elements[..] {
        [Element::Token(token)] if definition.sorts[production.sort].kind == SortKind::Terminals => {
            Some((token, plain(&production.homs)?))
        }
        _ => None,
    });
    let roots = definition.sorts.iter().flat_map(|sort| &sort.roots);
    terminals.chain(roots.filter_map(|root| Some((root.text, plain(&root.homs)?)))).collect()
}

fn portable(tex: &str, slots: usize) -> Option<Symbol> {
    let tex = tex.split_whitespace().collect::<Vec<_>>().join(" ");
    let tex = MACROS.iter().fold(tex, |tex, (own, plain)| tex.replace(own, plain));
    notation::tex::is_portable(&tex, slots).then(|| Symbol::new(&tex))
}
