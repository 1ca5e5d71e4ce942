//! What is said of a term that does not fit its position.

use super::{ARGUMENT_SORT, Slot, Sorts, UNDECLARED, a};
use crate::signature::{Declaration, Signature};
use model::wording::did_you_mean;
use model::{Fault, Symbol, Term};

impl Sorts<'_> {
    pub(super) fn undeclared(&mut self, term: &Term, name: Symbol, slot: Slot) {
        let signature = self.signature;
        // One that only `Value` or `Error` lists is reported there, once.
        let is_namesake = signature.declarations(name).next().is_some();
        let is_listed =
            !is_namesake && signature.productions(name).any(|found| !signature.is_context(found.line.name));
        if !is_listed && !signature.partial && !signature.grammar.categories.is_empty() {
            let message = match slot.category.filter(|_| is_namesake) {
                Some(due) => format!("no production of `{due}` declares `{name}`"),
                None => format!("no production declares `{name}`"),
            };
            let fault = Fault::new(UNDECLARED, self.item.at(term.node), message);
            self.faults.push(fault.help(how_to_declare(signature, term, slot.category)));
        }
    }

    pub(super) fn mismatch(&mut self, term: &Term, found: &str, slot: Slot) {
        if self.signature.partial {
            return;
        }
        let show = |term| self.signature.show(term);
        let due = match (slot.shape.filter(|_| slot.is_binder() == Some(true)), slot.category) {
            (Some(shape), _) => format!("a binder `{}`", show(shape)),
            (None, Some(category)) => a(&category),
            (None, None) => "a plain term".to_owned(),
        };
        let message = format!("`{}` {found}, but {due} is due here", show(term));
        let fault = Fault::new(ARGUMENT_SORT, self.item.at(term.node), message);
        self.faults.push(match (self.wrapper(term, slot), slot.owner) {
            (Some(wrapper), _) => fault.help(format!("did you mean `({wrapper} {})`?", show(term))),
            (None, Some(owner)) => fault
                .help(format!("`{}` declares `{}`", owner.line.name, show(&owner.production.term)))
                .related(owner.production.origin, "the production"),
            (None, None) => fault.help(format!("write {due} in its place")),
        });
    }

    /// The only constructor that makes a term of the sort that is due out of this one alone.
    fn wrapper(&self, term: &Term, slot: Slot) -> Option<Symbol> {
        let (found, due) =
            (self.evident_sort(term)?, slot.category.filter(|_| slot.is_binder() != Some(true))?);
        let heads =
            self.signature.grammar.productions(&due).filter_map(|production| production.term.as_cons());
        let mut wrappers =
            heads.filter(|(_, args)| matches!(args, [arg] if self.signature.category(arg) == Some(found)));
        wrappers.next().filter(|_| wrappers.next().is_none()).map(|(name, _)| name)
    }
}

/// The help for a constructor that no production declares.
pub(crate) fn how_to_declare(signature: &Signature, term: &Term, category: Option<Symbol>) -> String {
    let meant = term.as_cons().and_then(|(name, args)| {
        let fits = |found: Declaration| {
            found.args().len() == args.len()
                && category.is_none_or(|due| signature.fits(found.line.name, due))
        };
        let fitting = signature.constructors().filter(|other| signature.declarations(*other).any(fits));
        model::closest(&name, fitting.map(Symbol::as_str))
    });
    match (meant, category) {
        (Some(meant), _) => did_you_mean(meant),
        (None, Some(category)) => format!("add a production for it to `{}`", signature.base(category)),
        (None, None) => "add a production for it to the grammar".to_owned(),
    }
}
