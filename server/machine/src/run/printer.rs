//! Telling a run's output while it goes on.

use model::Term;

use super::{Runner, outlet::Outlet};
use crate::{
    engine::Machine,
    heap::{FreeNames, Head, Heap, Ref, flag},
    readback::Reader,
};

pub struct Printer<'p, 'a> {
    outlet: Outlet<'p>,
    /// The root that keeps the items which were taken out of the state, the newest first.
    taken: usize,
    tell: Option<&'a mut dyn FnMut(Term)>,
}

impl<'p, 'a> Printer<'p, 'a> {
    pub fn new(machine: &mut Machine, outlet: Outlet<'p>, tell: Option<&'a mut dyn FnMut(Term)>) -> Self {
        machine.roots.push(Heap::NIL);
        Printer { outlet, taken: machine.roots.len() - 1, tell }
    }

    /// Takes the new items out of the run's state, and tells them.
    #[inline]
    pub fn drain(&mut self, machine: &mut Machine, runner: &Runner) {
        let root = runner.roots.start + self.outlet.term;
        let Some(items) = self.outlet.read(machine, machine.roots[root]).filter(|&it| it != Heap::NIL) else {
            return;
        };
        machine.roots[root] = self.outlet.write(machine, machine.roots[root], Heap::NIL);
        self.take(machine, items);
    }

    /// Takes what a rule had printed when its equations were stopped.
    pub fn salvage(&mut self, machine: &mut Machine, runner: &Runner) {
        let (items, root) = (machine.log(), runner.roots.start + self.outlet.term);
        if machine.heap.head(items) == Head::LINK
            && !machine.heap.is_open(items)
            && let Some(earlier) = self.outlet.read(machine, machine.roots[root])
        {
            let all = machine.heap.list(&machine.heap.elements(earlier).0, items);
            machine.roots[root] = self.outlet.write(machine, machine.roots[root], all);
        }
    }

    fn take(&mut self, machine: &mut Machine, items: Ref) {
        for item in machine.heap.elements(items).0 {
            // How a fresh name is spelt depends on the rest of the output.
            let mut walk = FreeNames::new(&[item], flag::NAMES);
            let names = std::iter::from_fn(|| walk.step(&machine.heap)).take(Reader::MAX_NODES);
            if self.tell.is_some() && names.flatten().any(|name| !machine.spelling(name).1) {
                self.tell = None;
            }
            if let Some(tell) = &mut self.tell {
                tell(Reader::new(machine).term(item));
            }
            machine.roots[self.taken] = machine.heap.push_front(item, machine.roots[self.taken]);
        }
    }

    /// Puts all the items back into the state.
    pub fn restore(self, machine: &mut Machine, runner: &Runner) {
        let root = runner.roots.start + self.outlet.term;
        let Some(later) = self.outlet.read(machine, machine.roots[root]) else { return };
        let (mut items, _) = machine.heap.elements(machine.roots[self.taken]);
        items.reverse();
        let all = machine.heap.list(&items, later);
        machine.roots[root] = self.outlet.write(machine, machine.roots[root], all);
    }
}
