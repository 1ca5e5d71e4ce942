//! The roles that a `.lan` file gives to the judgments of an Ott definition, by declaring them again.

use model::{Element, Judgment, role};
use notation::Roots;
use syntax::lan::{ItemKind, ast};

use crate::Source;
use crate::ott::{Definition, Meaning, Options};

/// How the `.lan` file with these declarations reads its `.ott` files. `plain` reads them with the
/// options that it is given, and is called only if the file chooses a role.
pub fn options<D: AsRef<Definition>>(declarations: &[Source], plain: impl FnOnce(&Options) -> D) -> Options {
    let mut options = Options { merge: true, ..Options::default() };
    let judgments = declarations.iter().filter(|source| source.kind == ItemKind::Judgment);
    let forms = judgments.filter_map(|source| match source.read(&source.parse().tree())? {
        ast::Item::Judgment(form) => Some(form),
        _ => None,
    });
    let role_of = |form: ast::Form<'_>| {
        let is_role = |name: &&str| form.annotations.iter().any(|annotation| annotation.name.text == *name);
        Some((
            [role::TYPE_OF, role::STEP, role::SUBTYPE].into_iter().find(is_role)?,
            form.body.text.to_owned(),
        ))
    };
    let chosen: Vec<_> = forms.filter_map(role_of).collect();
    if chosen.is_empty() {
        return options;
    }
    let definition = plain(&options);
    let definition = definition.as_ref();
    let roots = Roots::new(&definition.grammar);
    for (role, text) in chosen {
        let judgment = definition.grammar.judgments.iter().find(|judgment| spells(&roots, &text, judgment));
        let choice = match role {
            role::TYPE_OF => &mut options.typing,
            role::STEP => &mut options.reduction,
            _ => &mut options.subtyping,
        };
        *choice = judgment.and_then(|judgment| {
            Some(
                definition.productions.iter().find(|it| it.meaning == Meaning::Judgment(judgment.name))?.name,
            )
        });
    }
    options
}

/// Whether the text has the judgment's tokens, and a metavariable of the right category in each place.
fn spells(roots: &Roots, text: &str, judgment: &Judgment) -> bool {
    let mut elements = judgment.notation.iter().flat_map(|notation| &notation.elements);
    let rest = elements.try_fold(text, |rest, element| {
        let rest = rest.trim_start();
        match element {
            Element::Space => Some(rest),
            Element::Token(token) => {
                let quoted = || rest.strip_prefix('"')?.strip_prefix(&**token)?.strip_prefix('"');
                rest.strip_prefix(&**token).or_else(quoted)
            }
            Element::Slot(var) => roots
                .scan(rest)
                .filter(|found| Some(found.category) == var.category)
                .map(|it| &rest[it.len..]),
            Element::Sequence(_) => None,
        }
    });
    rest.is_some_and(|rest| rest.trim().is_empty())
}
