//! The annotations of a production or a judgment.

use model::{Associativity, Element, Fault, Notation, Precedence, Symbol, closest};
use text_size::TextRange;

use super::tokens::fault;
use super::{Annotation, Form};
use crate::Span;
use crate::levels::solid;
use crate::spelling::{prefix_length, string_len, unquote};

const ANNOTATIONS: [&str; 11] =
    ["left", "right", "with", "above", "below", "bind", "env", "runtime", "distinct", "out", "tex"];

/// What the annotations of a production or a judgment say.
#[derive(Clone, Default)]
pub struct Marks<'t> {
    pub name: Option<Span<'t>>,
    pub associativity: Option<Associativity>,
    pub precedence: Precedence,
    pub anchor: Option<Span<'t>>,
    pub environment: bool,
    pub runtime: bool,
    pub binds: Vec<Span<'t>>,
    pub distinct: Vec<Span<'t>>,
    pub outputs: Vec<Span<'t>>,
    line: Option<Span<'t>>,
    tex: Option<Span<'t>>,
    tex_of_tokens: Vec<(Symbol, Symbol)>,
}

impl<'t> Marks<'t> {
    pub fn of(form: &Form<'t>, is_judgment: bool, faults: &mut Vec<Fault<TextRange>>) -> Marks<'t> {
        let mut marks = Marks::default();
        for annotation in &form.annotations {
            faults.extend(marks.add(annotation, is_judgment).err());
        }
        marks
    }

    pub fn without_binders(&self) -> Marks<'t> {
        Marks { binds: Vec::new(), ..self.clone() }
    }

    fn add(
        &mut self,
        &Annotation { name, arguments }: &Annotation<'t>,
        is_judgment: bool,
    ) -> Result<(), Fault<TextRange>> {
        let word = name.text;
        let reject = |problem: &str| fault(name.range, format!("`@{word}` {problem}"));
        // Without an argument, `@line` is a name like any other.
        if word == "line" && arguments.is_some() && !is_judgment {
            self.line = arguments;
            return Ok(());
        }
        if !ANNOTATIONS.contains(&word) {
            if self.name.is_none() && arguments.is_none() {
                self.name = Some(name);
                return Ok(());
            }
            if let Some((first, meant)) =
                self.name.and_then(|first| Some((first, closest(first.text, ANNOTATIONS)?)))
                && arguments.is_none()
                && closest(word, ANNOTATIONS).is_none()
            {
                self.name = Some(name);
                let message = format!("`@{}` is no annotation", first.text);
                return Err(fault(first.range, message).help(format!("did you mean `@{meant}`?")));
            }
            let fault = reject("is no annotation");
            return Err(match (closest(word, ANNOTATIONS), self.name) {
                (Some(meant), _) => fault.help(format!("did you mean `@{meant}`?")),
                (None, Some(first)) => fault.help(format!("the name is already `{}`", first.text)),
                (None, None) => fault,
            });
        }
        if word != "tex" && is_judgment != (word == "out") {
            return Err(reject(if is_judgment {
                "belongs on a production"
            } else {
                "belongs on a judgment"
            }));
        }
        match (word, arguments.filter(|arguments| !arguments.text.trim().is_empty())) {
            ("left" | "right", None) if self.associativity.is_some() => {
                return Err(reject("contradicts or repeats an annotation before it"));
            }
            ("left", None) => self.associativity = Some(Associativity::Left),
            ("right", None) => self.associativity = Some(Associativity::Right),
            ("env", None) => self.environment = true,
            ("runtime", None) => self.runtime = true,
            ("left" | "right" | "env" | "runtime", Some(_)) => return Err(reject("takes no arguments")),
            (_, None) => return Err(reject("needs arguments in parentheses")),
            ("bind", Some(arguments)) => self.binds.push(arguments),
            ("distinct", Some(arguments)) => self.distinct.push(arguments),
            ("out", Some(arguments)) => self.outputs.push(arguments),
            ("tex", Some(arguments)) => match quoted(arguments).as_deref() {
                Some(&[tex]) => self.tex = Some(inside(tex)),
                Some(&[token, tex]) => {
                    check_tex(inside(tex), 0)?;
                    self.tex_of_tokens.push((unquote(token.text).as_str().into(), inside(tex).text.into()));
                }
                _ => return Err(reject("takes TeX in quotes, or a token and its TeX, both in quotes")),
            },
            (_, Some(_)) if self.anchor.is_some() => return Err(reject("sets the level a second time")),
            (_, Some(anchor)) => {
                let place = match word {
                    "with" => Precedence::With,
                    "above" => Precedence::Above,
                    _ => Precedence::Below,
                };
                (self.precedence, self.anchor) =
                    (place(anchor.text.trim().trim_start_matches('@').into()), Some(anchor));
            }
        }
        Ok(())
    }

    pub fn notation(&self, elements: Vec<Element>, faults: &mut Vec<Fault<TextRange>>) -> Notation {
        let slots = solid(&elements).filter(|element| !matches!(element, Element::Token(_))).count();
        let tex = self.tex.filter(|tex| check_tex(*tex, slots).map_err(|fault| faults.push(fault)).is_ok());
        let line = self.line.and_then(|line| {
            let is_named = |it: &Element| matches!(it, Element::Slot(var) if var.name == line.text.trim());
            let is_slot = elements.iter().any(is_named);
            faults
                .extend((!is_slot).then(|| {
                    fault(line.range, "`@line` takes the one slot that holds the line".to_string())
                }));
            is_slot.then(|| line.text.trim().into())
        });
        Notation {
            line,
            tex: tex.map(|tex| tex.text.into()),
            tex_of_tokens: self.tex_of_tokens.clone(),
            elements,
            associativity: self.associativity,
            precedence: self.precedence,
            runtime: self.runtime || line.is_some(),
        }
    }
}

/// The strings of a list, with their quotes.
fn quoted(list: Span) -> Option<Vec<Span>> {
    let (mut strings, mut at) = (Vec::new(), 0);
    while at < list.text.len() {
        let end = at + string_len(&list.text[at..])?;
        strings.push(list.part(at, end));
        at = end + prefix_length(&list.text[end..], |it| it == ',' || it.is_whitespace());
    }
    Some(strings)
}

/// TeX is not unescaped, or `\tau` would start with a tab.
fn inside(string: Span) -> Span {
    string.part(1, string.text.len() - 1)
}

fn check_tex(tex: Span, slots: usize) -> Result<(), Fault<TextRange>> {
    crate::tex::flaw(tex.text, slots).map_or(Ok(()), |flaw| Err(fault(tex.range, format!("this TeX {flaw}"))))
}
