//! The declarations that speak of sorts and productions declared elsewhere.

use model::{NodeId, Term, TermKind};
use notation::scannerless::{Goal, Place, Priority};
use rustc_hash::FxHashMap;
use syntax::ott::ast::{Part, Span, without_quotes};

use super::declare::{Declarer, bad};
use super::notes::homs;
use super::terms::Lowering;
use super::{Element, ItemKind, Operation, SortKind, Target};

const HOLE: &str = "__";

impl<'a> Declarer<'a> {
    pub fn relate(&mut self) {
        use ItemKind::*;
        let mut above = vec![Vec::new(); self.definition.sorts.len()];
        for (item, written) in
            self.items_of(&[Subrules, Contextrules, Substitutions, Freevars, Parsing, Homs])
        {
            let kind = self.sources[item].kind;
            for entry in &written.entries {
                match kind {
                    Subrules => self.subrule(item, entry, &mut above),
                    Contextrules => self.contextrule(item, entry),
                    Parsing => self.priority(item, entry),
                    Homs => self.more_homs(item, written.names[0].text, entry),
                    _ => self.operation(item, entry),
                };
            }
        }
        for (sort, declared) in self.definition.sorts.iter_mut().enumerate() {
            declared.within = reached(&above, sort);
            declared.within.sort_by_key(|&upper| above[upper].is_empty());
        }
    }

    fn sort_named(&mut self, item: usize, root: Span) -> Option<usize> {
        let found = self.definition.by_root.get(&root.text.into()).copied();
        match found {
            Some(_) => self.notes[item].mention(root.range, Target::Root(root.text.into())),
            None => self.report(item, Declarer::undeclared(root, "root", self.names.roots())),
        }
        found
    }

    fn nonterminal(&mut self, item: usize, root: Span) -> Option<usize> {
        let sort = self.sort_named(item, root)?;
        if matches!(self.definition.sorts[sort].kind, SortKind::Metavar | SortKind::Indexvar) {
            self.report(
                item,
                bad(root.range, format!("expected a rule of the grammar, but `{}` is a metavar", root.text)),
            );
            return None;
        }
        Some(sort)
    }

    fn production_named(&mut self, item: usize, name: Span) -> Option<usize> {
        let found = self.definition.by_name.get(&name.text.into()).copied();
        match found {
            Some(_) => self.notes[item].mention(name.range, Target::Production(name.text.into())),
            None => {
                let known = self.definition.productions.iter().map(|production| production.name);
                self.report(item, Declarer::undeclared(name, "production", known));
            }
        }
        found
    }

    fn subrule(&mut self, item: usize, entry: &Part, above: &mut [Vec<usize>]) -> Option<()> {
        let [lower, upper] = [0, 1].map(|place| self.nonterminal(item, entry.names[place]));
        let (lower, upper) = (lower?, upper?);
        if lower == upper || reached(above, upper).contains(&lower) {
            self.report(
                item,
                bad(entry.range, format!("this makes `{}` a subrule of itself", entry.names[0].text)),
            );
            return None;
        }
        above[lower].push(upper);
        Some(())
    }

    fn contextrule(&mut self, item: usize, entry: &Part) -> Option<()> {
        let [context, whole, hole] = [0, 1, 2].map(|place| self.nonterminal(item, entry.names[place]));
        self.definition.sorts[context?].context.get_or_insert((whole?, hole?));
        Some(())
    }

    fn operation(&mut self, item: usize, entry: &Part) -> Option<()> {
        let sort = self.nonterminal(item, entry.names[0]);
        let variable = self.sort_named(item, entry.names[1])?;
        let multiple = entry.operator.is_some_and(|word| word.text == "multiple");
        let origin = self.notes[item].sink.origin(entry.range);
        let operation =
            Operation { name: entry.names[2].text.into(), sort: sort?, variable, multiple, origin };
        match self.sources[item].kind {
            ItemKind::Substitutions => self.definition.substitutions.push(operation),
            _ => self.definition.freevars.push(operation),
        }
        Some(())
    }

    fn priority(&mut self, item: usize, entry: &Part) -> Option<()> {
        let [child, parent] = [0, 1].map(|place| self.production_named(item, entry.names[place]));
        let (child, parent) = (child?, parent?);
        let places: &[Place] = match entry.operator?.text {
            "left" => &[Place::Last],
            "right" => &[Place::First],
            "non" => &[Place::First, Place::Last],
            _ => &[Place::Any],
        };
        self.priorities.extend(places.iter().map(|&place| Priority { child, parent, place }));
        Some(())
    }

    fn more_homs(&mut self, item: usize, prefix: &str, entry: &'a Part<'a>) -> Option<()> {
        let name = Span { text: &format!("{prefix}{}", entry.names[0].text), ..entry.names[0] };
        let production = self.production_named(item, name)?;
        self.definition.productions[production].homs.extend(homs(&entry.homs));
        self.written[production].bindspecs.extend(entry.bindspecs.iter().map(|words| (item, &words[..])));
        Some(())
    }

    /// For each production of a context, the term that it is, with a hole.
    pub fn frames(&mut self) -> FxHashMap<usize, Term> {
        let mut frames = FxHashMap::default();
        for index in 0..self.written.len() {
            let (definition, production) = (&self.definition, &self.definition.productions[index]);
            let sort = &definition.sorts[production.sort];
            let Some((whole, hole)) = sort.context.filter(|_| !production.meta && !sort.is_inferred) else {
                continue;
            };
            let Some((item, range)) = self.place_of(index) else { continue };
            let filler = format!("{}_'_'_", definition.sorts[hole].name);
            let words = self.written[index].words.iter().map(|word| without_quotes(*word).text);
            let holes = words.clone().filter(|word| *word == HOLE).count();
            let text =
                words.map(|word| if word == HOLE { &filler } else { word }).collect::<Vec<_>>().join(" ");
            let parsed =
                definition.parser.parse(Goal::Sort(whole), notation::Span::whole(&text), model::NEVER);
            let has_list = production.elements.iter().any(|element| matches!(element, Element::List(_)));
            let problem = match parsed {
                _ if holes != 1 => "a production of a context must hold `__` exactly once".to_string(),
                Ok(trees) => {
                    let mut frame = Lowering::new(definition, &trees[..1]).term(&trees[0]);
                    frame.walk_mut(&mut |term| {
                        if term.as_var().is_some_and(|var| *var.name == filler) {
                            term.kind = TermKind::Hole;
                        }
                        let slot = production
                            .slots()
                            .find(|slot| term.as_var().is_some_and(|var| var.name == slot.name));
                        term.node = slot.map_or(production.origin.node, |slot| slot.node);
                    });
                    frames.insert(index, frame);
                    continue;
                }
                // A comprehension is written otherwise in a term.
                Err(_) if has_list => {
                    frames.insert(index, Term { node: NodeId::WHOLE, kind: TermKind::Missing });
                    continue;
                }
                Err(_) => format!("with its hole filled, this is no `{}`", definition.sorts[whole].name),
            };
            self.report(item, bad(range, problem).help("a context is one frame deep, as in `| __ t`"));
        }
        frames
    }
}

fn reached(above: &[Vec<usize>], start: usize) -> Vec<usize> {
    let (mut all, mut open) = (Vec::new(), above[start].clone());
    while let Some(sort) = open.pop() {
        if !all.contains(&sort) {
            all.push(sort);
            open.extend(&above[sort]);
        }
    }
    all
}
