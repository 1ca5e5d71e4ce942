//! From `.fun` items to a [`Program`]: resolves names and infers plain types.

mod expression;
mod pattern;
mod written;

use indexmap::IndexSet;
use model::{
    Code, Data, Definition, Fault, Functional, ItemId, Module, NodeId, Role, Symbol, Term, TermKind, Type,
    graph::components, wording::did_you_mean,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    codes,
    logic::Constructor,
    plain::{Head, Scheme, Ty, Types},
    print,
    program::{DataType, Expr, Global, GlobalId, LocalId, Program, Style, Tag, Written},
};

/// Adds a module's items to the program. Its types and constructors must have names of their own.
pub(crate) fn infer(module: &Module, program: &mut Program, faults: &mut Vec<Fault>) {
    let mut inference = Inference {
        first: program.globals.len(),
        program,
        faults,
        declared: FxHashMap::default(),
        names: FxHashMap::default(),
        constructors: FxHashMap::default(),
        item: Item::default(),
    };
    inference.declare_data(module);
    inference.declare_definitions(module);

    let edges: Vec<Vec<GlobalId>> = (module.definitions.iter())
        .map(|definition| inference.references([&definition.signature], Some(&definition.body)))
        .collect();
    let fields = module.data.iter().flat_map(|data| &data.constructors).flat_map(|each| &each.fields);
    let mut groups = components(&edges, &inference.references(fields, None));
    groups.iter_mut().flatten().for_each(|index| *index += inference.first);
    for group in &groups {
        if inference.program.types.is_cancelled() {
            return;
        }
        inference.group(module, group);
    }
    for data in &module.data {
        inference.refine_data(data);
    }
    program.groups.extend(groups);
}

struct Inference<'a, 'c> {
    program: &'a mut Program<'c>,
    faults: &'a mut Vec<Fault>,
    /// The global of the module's first definition.
    first: GlobalId,
    declared: FxHashMap<Symbol, &'a Data>,
    names: FxHashMap<Symbol, GlobalId>,
    constructors: FxHashMap<Symbol, ConstructorType>,
    item: Item,
}

#[derive(Clone)]
struct ConstructorType {
    data: Symbol,
    arity: usize,
    /// A function from its fields.
    scheme: Scheme,
}

/// The state within one item.
#[derive(Default)]
struct Item {
    id: ItemId,
    /// For each name its bindings, innermost last.
    scope: FxHashMap<Symbol, Vec<(LocalId, Scheme)>>,
    /// The names in scope, in the order in which they were bound.
    bound: Vec<Symbol>,
    type_variables: Vec<(Symbol, Ty)>,
    /// In a data declaration, only the parameters are type variables.
    closed: bool,
    /// Whether predicates are skipped, because the functions that they use have no types yet.
    plain: bool,
    in_predicate: bool,
    /// The aliases being expanded, and where the outermost is used.
    aliases: Vec<(Symbol, NodeId)>,
    /// The arguments of the innermost of them.
    arguments: Vec<(Symbol, Written)>,
    /// A lone expression keeps to the core calculus, where `=` does not compare booleans.
    core: bool,
    errors: usize,
}

impl<'a> Inference<'a, '_> {
    fn start(&mut self, id: ItemId) {
        self.item = Item { id, ..Item::default() };
        self.program.types.next_item();
    }

    fn declare_data(&mut self, module: &'a Module) {
        for data in &module.data {
            if let Some(first) = self.declared.get(&data.name) {
                self.faults.push(duplicate(data.name, data.id.at(data.node), first.id.at(first.node)));
                continue;
            }
            self.declared.insert(data.name, data);
            let parameters = data.parameters.iter().map(|name| self.program.types.parameter(*name)).collect();
            let tags = (data.constructors.iter())
                .map(|each| Tag::Constructor(Constructor { name: each.name, arity: each.fields.len() }));
            self.program.data.insert(
                data.name,
                DataType { parameters, tags: tags.collect(), invariant: false, may_loop: false },
            );
        }
        let mut places = FxHashMap::default();
        let mut holds: Vec<(Symbol, Head)> = Vec::new();
        for data in module.data.iter() {
            if !self.enter_data(data) {
                continue;
            }
            self.item.plain = true;
            let quantified = self.program.data[&data.name].parameters.clone();
            let result = self.program.types.apply(Head::Data(data.name), quantified.clone());
            for constructor in &data.constructors {
                let at = data.id.at(constructor.node);
                if let Some(first) = places.insert(constructor.name, at) {
                    self.faults.push(duplicate(constructor.name, at, first));
                    continue;
                }
                let fields: Vec<Ty> = constructor.fields.iter().map(|field| self.written(field).ty).collect();
                let types = &mut self.program.types;
                let mut pending = fields.clone();
                while let Some(ty) = pending.pop().filter(|_| types.step()) {
                    holds.extend(types.head(ty).map(|head| (data.name, head)));
                    pending.extend(types.parts(ty));
                }
                let ty = fields.iter().rev().fold(result, |result, field| types.arrow(*field, result));
                let scheme = Scheme { quantified: quantified.clone(), ty };
                let declared = ConstructorType { data: data.name, arity: fields.len(), scheme };
                self.constructors.insert(constructor.name, declared);
            }
        }
        self.classify_data(module, &holds);
    }

    /// `holds` pairs each data type with the heads of the types in its fields.
    fn classify_data(&mut self, module: &Module, holds: &[(Symbol, Head)]) {
        let names: IndexSet<Symbol> = module.data.iter().map(|data| data.name).collect();
        let (mut edges, mut has_function) = (vec![Vec::new(); names.len()], vec![false; names.len()]);
        for (name, head) in holds {
            let Some(from) = names.get_index_of(name) else { continue };
            has_function[from] |= *head == Head::Arrow;
            if let Head::Data(held) = head {
                edges[from].extend(names.get_index_of(held));
            }
        }
        for group in components(&edges, &[]) {
            let held = group.iter().flat_map(|index| &edges[*index]);
            let inner = held.clone().map(|index| &self.program.data[&names[*index]]);
            let invariant =
                group.iter().any(|index| has_function[*index]) || inner.clone().any(|it| it.invariant);
            let is_recursive = held.clone().any(|index| group.binary_search(index).is_ok());
            let may_loop = (invariant && is_recursive) || inner.clone().any(|it| it.may_loop);
            for index in &group {
                self.program
                    .data
                    .entry(names[*index])
                    .and_modify(|it| (it.invariant, it.may_loop) = (invariant, may_loop));
            }
        }
    }

    /// Starts on a data declaration, unless it repeats an earlier one's name.
    fn enter_data(&mut self, data: &Data) -> bool {
        self.start(data.id);
        let parameters = self.program.data[&data.name].parameters.iter().copied();
        self.item.type_variables = data.parameters.iter().copied().zip(parameters).collect();
        self.item.closed = true;
        self.declared[&data.name].id == data.id
    }

    fn refine_data(&mut self, data: &Data) {
        if !self.enter_data(data) {
            return;
        }
        if let Some(alias) = &data.alias {
            self.written(alias);
        }
        for constructor in &data.constructors {
            let fields = constructor.fields.iter().map(|field| self.written(field)).collect();
            self.program.constructors.entry(constructor.name).or_insert((data.name, fields));
            self.program.declarations.push((constructor.name, data.id.at(constructor.node)));
        }
    }

    fn declare_definitions(&mut self, module: &Module) {
        for (id, definition) in (self.first..).zip(&module.definitions) {
            let at = definition.id.at(definition.node);
            if let Some(name) = definition.name() {
                let first = *self.names.entry(name).or_insert(id);
                if first != id {
                    self.faults.push(duplicate(name, at, self.program.globals[first].at));
                }
            }
            self.program.globals.push(Global {
                at,
                role: definition.role,
                style: Style::Fun,
                signature: None,
                scheme: Types::INT.into(),
                body: Expr::opaque(definition.node, Types::INT),
                broken: false,
            });
        }
    }

    /// The indices of the definitions that some types and a term use, through aliases and predicates too.
    fn references<'t>(
        &self,
        types: impl IntoIterator<Item = &'t Type>,
        term: Option<&'t Term>,
    ) -> Vec<GlobalId>
    where
        'a: 't,
    {
        let (mut types, mut terms): (Vec<&Type>, Vec<&Term>) = (Vec::from_iter(types), Vec::from_iter(term));
        let (mut found, mut expanded) = (Vec::new(), FxHashSet::default());
        loop {
            if let Some(term) = terms.pop() {
                term.walk(&mut |term| match &term.kind {
                    TermKind::Call(name, _) => found.extend(self.names.get(name).map(|id| id - self.first)),
                    TermKind::Functional(form) => {
                        if let Functional::Lambda { annotation, .. }
                        | Functional::Annotated { annotation, .. } = &**form
                        {
                            types.push(annotation);
                        }
                    }
                    _ => {}
                });
            } else if let Some(ty) = types.pop() {
                ty.walk(&mut |ty| match ty {
                    Type::Refined { predicate, .. } => predicate.for_each_term(&mut |term| terms.push(term)),
                    Type::Data(_, name, _) if expanded.insert(*name) => {
                        types.extend(self.declared.get(name).and_then(|data| data.alias.as_ref()))
                    }
                    _ => {}
                });
            } else {
                return found;
            }
        }
    }

    /// Within a group, a definition is polymorphic only if it has a signature.
    fn group(&mut self, module: &Module, group: &[GlobalId]) {
        self.program.types.level = 1;
        for &id in group {
            self.program.globals[id].scheme = self.program.types.unknown().into();
        }
        let mut items = Vec::new();
        for &id in group {
            self.start(module.definitions[id - self.first].id);
            self.signature(id, &module.definitions[id - self.first]);
            items.push(std::mem::take(&mut self.item));
        }
        for (&id, item) in group.iter().zip(items) {
            let definition = &module.definitions[id - self.first];
            self.item = Item { core: definition.role == Role::Expression, ..item };
            let body = self.expression(&definition.body, self.program.globals[id].scheme.ty);
            if !self.program.types.next_item() {
                self.report(codes::UNDECIDED, definition.node, "the types here grow too large to check");
            }
            let global = &mut self.program.globals[id];
            (global.body, global.broken) = (body, self.item.errors > 0);
        }
        self.program.types.level = 0;
        for &id in group {
            let Program { globals, types, .. } = &mut *self.program;
            let global = &mut globals[id];
            let is_unknown = global.broken && global.signature.is_none();
            let ty = if is_unknown { types.parameter(Symbol::new("a")) } else { global.scheme.ty };
            global.scheme = types.generalize(ty);
        }
    }

    fn signature(&mut self, id: GlobalId, definition: &Definition) {
        if let Role::Test(_) = definition.role {
            self.program.globals[id].scheme = Types::BOOL.into();
        } else if definition.signature != Type::Unstated {
            let written = self.written(&definition.signature);
            let quantified = self.item.type_variables.iter().map(|(_, ty)| *ty).collect();
            let global = &mut self.program.globals[id];
            global.scheme = Scheme { quantified, ty: written.ty };
            global.signature = (self.item.errors == 0).then_some(written);
        }
    }

    fn bind(&mut self, name: Symbol, node: NodeId, scheme: Scheme) -> LocalId {
        let local = self.program.local(name, self.place(node), scheme.ty);
        self.item.scope.entry(name).or_default().push((local, scheme));
        self.item.bound.push(name);
        local
    }

    /// Runs `inner`, and then forgets the names that it bound.
    fn scoped<T>(&mut self, inner: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.item.bound.len();
        let result = inner(self);
        for name in self.item.bound.drain(outer..) {
            self.item.scope.entry(name).or_default().pop();
        }
        result
    }

    /// The nodes of an alias belong to another item, so they stand where it is used.
    fn place(&self, node: NodeId) -> NodeId {
        self.item.aliases.first().map_or(node, |(_, site)| *site)
    }

    fn report(&mut self, code: Code, node: NodeId, message: impl Into<String>) {
        self.report_with(code, node, message.into(), None);
    }

    fn report_with(&mut self, code: Code, node: NodeId, message: String, help: Option<String>) {
        self.item.errors += 1;
        // A data declaration is read twice, and an alias at each use. Each reports once.
        if !self.item.plain && self.item.aliases.is_empty() {
            let code = if self.item.in_predicate { codes::ILL_FORMED } else { code };
            self.faults.push(Fault { help, ..Fault::new(code, self.item.id.at(node), message) });
        }
    }

    fn unbound(&mut self, node: NodeId, what: &str, name: Symbol, known: Vec<Symbol>) {
        // Suggestions cost a pass over all names, which a file full of faults cannot afford.
        let known = known.iter().map(|name| name.as_str()).filter(|_| self.faults.len() < 100);
        let help = model::closest(&name, known).map(did_you_mean);
        self.report_with(codes::UNBOUND, node, format!("there is no {what} `{name}` in scope"), help);
    }

    fn agree(&mut self, node: NodeId, found: Ty, expected: Ty) {
        if !self.program.types.unify(found, expected) {
            let [found, expected] = print::plain(self.program, [found, expected]);
            self.report(codes::MISMATCH, node, format!("expected `{expected}`, but this has type `{found}`"));
        }
    }
}

fn duplicate(name: Symbol, at: model::Origin, first: model::Origin) -> Fault {
    Fault::new(codes::REDEFINED, at, format!("`{name}` is defined twice"))
        .related(first, "the first definition")
        .help("rename one of them")
}
