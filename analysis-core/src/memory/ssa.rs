//! Memory SSA.
//!
//! # Definition
//!
//! All of memory is one variable. A *definition* is an instruction that may write memory or has
//! effects: it takes one state of memory and makes another. A *use* only reads. There is a *phi* in
//! each block of the iterated frontier of the definitions, whether or not anything reads it.
//!
//! # Algorithm
//!
//! Minimal SSA construction for that variable, by Cytron's method. The form is the one that LLVM's
//! `MemorySSA.h` describes.
//!
//! # Complexity
//!
//! Nearly linear in the code.

use alloc::sync::Arc;
use core::fmt;

use super::states::{Origin, State, States};
use crate::code::{Analyses, Code, Snapshot};
use crate::meaning::Semantics;
use crate::{Cfg, Edge, Numbering};

/// A state of memory, named by what made it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MemoryState<B, I> {
    /// As it was when the function was entered.
    Entry,
    /// As this instruction left it.
    Def(I),
    /// As it was when this block was entered, which depends on the edge taken.
    Phi(B),
}

type PhiInput<B, I> = (Edge<B>, MemoryState<B, I>);

/// Links each access to the state of memory that it starts from. Unreachable code has no accesses.
///
/// ```
/// use meetpoint::code::Analyses;
/// use meetpoint::memory::MemoryState::{Def, Entry, Phi};
/// # use meetpoint_reference::poison::Program;
///
/// let code: Program = "b0: branch v0 b1 b2
///                      b1: store 0 v1; jump b2
///                      b2: v5 = load 0; return v5".parse()?;
/// let memory = Analyses::new(&code).memory_ssa();
///
/// assert_eq!(memory.defining(5), Some(Phi(2)));
/// assert!(memory.phi_inputs(2).map(|(_, state)| state).eq([Entry, Def(3)]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct MemorySsa<B: Numbering, I: Numbering, V: Numbering> {
    pub(super) code: Snapshot<B, I, V>,
    pub(super) states: Arc<States>,
}

/// The type of [`MemorySsa`] for the IR `C`.
pub type MemorySsaOf<C> =
    MemorySsa<<C as Cfg>::Numbering, <C as Code>::InstNumbering, <C as Code>::ValueNumbering>;

impl<C: Semantics + ?Sized> Analyses<'_, C> {
    /// The memory SSA form of the function.
    pub fn memory_ssa(&self) -> MemorySsaOf<C> {
        MemorySsa { code: self.snapshot(), states: self.memory_states().clone() }
    }
}

impl<B: Numbering, I: Numbering, V: Numbering> MemorySsa<B, I, V> {
    /// The definitions and the uses, in layout order.
    pub fn accesses(&self) -> impl Iterator<Item = I::Id> + Clone {
        let accesses = self.states.accesses.iter().filter(|(_, state)| state.get().is_some());
        accesses.map(|(inst, _)| self.code.id(inst))
    }

    /// Whether `inst` makes a new state of memory.
    pub fn is_definition(&self, inst: I::Id) -> bool {
        self.code.inst(inst).is_some_and(|it| self.states.before(it) != self.states.after(it))
    }

    /// The state that `inst` starts from, unless it is no access.
    pub fn defining(&self, inst: I::Id) -> Option<MemoryState<B::Id, I::Id>> {
        Some(self.name(self.states.before(self.code.inst(inst)?)?))
    }

    /// The blocks that have a phi, in layout order.
    pub fn phis(&self) -> impl Iterator<Item = B::Id> + Clone {
        let phis = self.states.phis.iter().filter(|(_, state)| state.get().is_some());
        phis.map(|(block, _)| self.code.id(block))
    }

    /// What each reachable edge passes to the phi of `block`, if it has one. The phi of an entry also
    /// takes the state on entry, by no edge.
    pub fn phi_inputs(&self, block: B::Id) -> impl Iterator<Item = PhiInput<B::Id, I::Id>> + Clone {
        let flow = &self.code.body().flow;
        let phi = self.code.block(block).and_then(|block| self.states.phis[block].get());
        let (edges, inputs) = match phi.map(|phi| self.states.all[phi].origin) {
            Some(Origin::Phi(block, inputs)) => (flow.incoming(block), &self.states.inputs[inputs]),
            _ => Default::default(),
        };
        let pairs = edges.iter().zip(inputs);
        pairs
            .filter(|&(&edge, _)| flow.dominators().is_reachable(flow.source(edge)))
            .map(|(&edge, &state)| (self.code.id(edge), self.name(state)))
    }

    pub(super) fn name(&self, state: State) -> MemoryState<B::Id, I::Id> {
        match self.states.all[state].origin {
            Origin::Entry => MemoryState::Entry,
            Origin::Def(inst) => MemoryState::Def(self.code.id(inst)),
            Origin::Phi(block, _) => MemoryState::Phi(self.code.id(block)),
            Origin::Use => unreachable!("nothing refers to the state after a use"),
        }
    }
}

impl<B: Numbering, I: Numbering, V: Numbering> fmt::Debug for MemorySsa<B, I, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MemorySsa").field("phis", &self.phis().count()).finish_non_exhaustive()
    }
}
