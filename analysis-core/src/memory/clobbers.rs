//! The search for what may last have changed the memory of an access.
//!
//! # Definition
//!
//! The states that dominate an access form a chain up to the entry. Its *clobber* is the highest of
//! them such that no path from there to the access, without coming back, passes a definition that may
//! write what the access reads or writes.
//!
//! # Algorithm
//!
//! Climb the chain. To pass a phi, look at every definition between its inputs and the next state of
//! the chain. Those may belong to an earlier iteration of a cycle, so there two offsets from one value
//! prove nothing unless that value is computed above the phi.
//!
//! Each finished climb and each phi is remembered by place, so later accesses jump over them.
//! The term and the idea of a cached search are those of LLVM's `MemorySSA.h`.
//!
//! # Complexity
//!
//! A query visits no more states than its budget. If that runs out, the answer is the state reached,
//! which is safe to use as the clobber.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt;

use hashbrown::HashMap;
use rustc_hash::FxBuildHasher;

use super::aliases::are_constant;
use super::states::{Origin, StateData};
use super::{Aliases, Iteration, MemorySsa, MemoryState, Place, State, States};
use crate::code::{Analyses, Code};
use crate::function::Body;
use crate::index::{Inst, Table};
use crate::meaning::Semantics;
use crate::{Cfg, Numbering};

const DEFAULT_BUDGET: usize = 256;

/// Finds the state of memory that an access really depends on, past the writes that cannot touch it.
///
/// ```
/// use meetpoint::code::Analyses;
/// use meetpoint::memory::MemoryState::{Def, Phi};
/// # use meetpoint_reference::poison::Program;
///
/// let code: Program = "b0: store 0 v0; jump b1
///                      b1: v4 = load 0; store 1 v4; branch v1 b1 b2
///                      b2: return 0".parse()?;
/// let mut search = Analyses::new(&code).clobber_search();
///
/// assert_eq!(search.memory_ssa().defining(4), Some(Phi(1)));
/// assert_eq!(search.clobber(4), Some(Def(2)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct ClobberSearch<B: Numbering, I: Numbering, V: Numbering> {
    ssa: MemorySsa<B, I, V>,
    walker: Walker,
}

/// The type of [`ClobberSearch`] for the IR `C`.
pub type ClobberSearchOf<C> =
    ClobberSearch<<C as Cfg>::Numbering, <C as Code>::InstNumbering, <C as Code>::ValueNumbering>;

impl<C: Semantics + ?Sized> Analyses<'_, C> {
    /// Prepares to search the function's memory SSA form for clobbers.
    pub fn clobber_search(&self) -> ClobberSearchOf<C> {
        ClobberSearch { ssa: self.memory_ssa(), walker: self.walker() }
    }

    pub(crate) fn walker(&self) -> Walker {
        let states = self.memory_states().clone();
        Walker {
            aliases: self.aliases().clone(),
            budget: DEFAULT_BUDGET,
            shortcuts: HashMap::default(),
            marks: Table::filled(states.all.len(), false),
            met: Vec::new(),
            states,
        }
    }
}

impl<B: Numbering, I: Numbering, V: Numbering> ClobberSearch<B, I, V> {
    /// Lets each query visit this many states, and not 256.
    #[must_use]
    pub fn with_budget(mut self, budget: usize) -> Self {
        self.walker.budget = budget;
        self
    }

    /// The form that is searched.
    pub fn memory_ssa(&self) -> &MemorySsa<B, I, V> {
        &self.ssa
    }

    /// A state that dominates `inst`, after which nothing changes what `inst` reads or writes: the
    /// highest such, unless the budget runs out. `None` if `inst` is no access.
    pub fn clobber(&mut self, inst: I::Id) -> Option<MemoryState<B::Id, I::Id>> {
        let (code, aliases) = (&self.ssa.code, self.walker.aliases.clone());
        let inst = code.inst(inst)?;
        Some(self.ssa.name(self.walker.climb(code.body(), inst, aliases.of(inst), 0)?))
    }

    /// Like [`clobber`](Self::clobber), for a `place` of any instruction that dominates the access `inst`.
    pub fn clobber_of(&mut self, place: &Place, inst: I::Id) -> Option<MemoryState<B::Id, I::Id>> {
        let code = &self.ssa.code;
        Some(self.ssa.name(self.walker.climb(code.body(), code.inst(inst)?, &[*place], 0)?))
    }

    /// Whether nothing may write `place` after the access `first`, and before the access `second`, which it
    /// dominates. The place is that of an instruction which dominates `first`, or is that.
    pub fn is_unchanged(&mut self, place: &Place, first: I::Id, second: I::Id) -> bool {
        let code = &self.ssa.code;
        let earlier = code.inst(first).and_then(|first| self.ssa.states.after(first));
        let pair = earlier.zip(code.inst(second));
        pair.is_some_and(|(earlier, inst)| {
            self.walker.spares(code.body(), inst, &[*place], earlier)
        })
    }

    /// Why the phi of `block`, which dominates `inst`, clobbers it: a definition that may write its
    /// memory on one way to that block but not on all.
    pub fn writer_behind(&mut self, block: B::Id, inst: I::Id) -> Option<I::Id> {
        let (code, mut budget) = (&self.ssa.code, self.walker.budget);
        let (block, inst) = (code.block(block)?, code.inst(inst)?);
        let (phi, when) =
            (self.ssa.states.phis[block].get()?, Iteration::Across(code.body(), block));
        let aliases = self.walker.aliases.clone();
        Some(code.id(self.walker.writer_behind(aliases.of(inst), phi, when, &mut budget).ok()??))
    }
}

impl<B: Numbering, I: Numbering, V: Numbering> fmt::Debug for ClobberSearch<B, I, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ClobberSearch").field("budget", &self.walker.budget).finish_non_exhaustive()
    }
}

struct OutOfBudget;

/// The search, on numbers.
#[derive(Clone)]
pub(crate) struct Walker {
    states: Arc<States>,
    aliases: Arc<Aliases>,
    budget: usize,
    /// How far a place is known to climb from a state. A phi that stops it leads to itself.
    shortcuts: HashMap<(Place, State), State, FxBuildHasher>,
    marks: Table<State, bool>,
    /// The states that are marked.
    met: Vec<State>,
}

impl Walker {
    /// Whether the memory that `inst` reads is as it was in `earlier`, which dominates it.
    pub(crate) fn is_unchanged_since(&mut self, body: &Body, inst: Inst, earlier: State) -> bool {
        let aliases = self.aliases.clone();
        self.spares(body, inst, aliases.of(inst), earlier)
    }

    fn spares(&mut self, body: &Body, inst: Inst, places: &[Place], earlier: State) -> bool {
        let depth = self.states.all[earlier].depth;
        self.climb(body, inst, places, depth).is_some_and(|it| self.states.all[it].depth <= depth)
    }

    /// Climbs from `inst` to the clobber of `places`, or until it is no deeper than `ceiling`.
    fn climb(&mut self, body: &Body, inst: Inst, places: &[Place], ceiling: u32) -> Option<State> {
        let start = self.states.before(inst)?;
        if are_constant(places) {
            return Some(State::ENTRY);
        }
        let only = if let &[only] = places { Some(only) } else { None };
        let (mut state, mut budget) = (start, self.budget);
        while self.states.all[state].depth > ceiling && budget > 0 {
            budget -= 1;
            let StateData { origin, above, .. } = self.states.all[state];
            if matches!(origin, Origin::Def(def) if self.aliases.may_write(def, places, Iteration::Same))
            {
                break;
            }
            let known = only.and_then(|place| self.shortcuts.get(&(place, state)));
            let next = match (known, origin) {
                (Some(&next), _) => next,
                (None, Origin::Phi(block, _)) => {
                    let when = Iteration::Across(body, block);
                    let Ok(writer) = self.writer_behind(places, state, when, &mut budget) else {
                        break;
                    };
                    let next = if writer.is_none() { above } else { state };
                    self.shortcuts.extend(only.map(|place| ((place, state), next)));
                    next
                }
                (None, _) => above,
            };
            if next == state {
                break;
            }
            state = next;
        }
        self.shortcuts.extend(only.filter(|_| state != start).map(|it| ((it, start), state)));
        Some(state)
    }

    /// A definition between `phi` and the state above it that may write `places`.
    fn writer_behind(
        &mut self,
        places: &[Place],
        phi: State,
        when: Iteration<'_>,
        budget: &mut usize,
    ) -> Result<Option<Inst>, OutOfBudget> {
        let Self { states, aliases, marks, met, .. } = self;
        met.drain(..).for_each(|state| marks[state] = false);
        met.extend([states.all[phi].above, phi]);
        met.iter().for_each(|&state| marks[state] = true);
        let mut done = 1;
        while let Some(&state) = met.get(done) {
            done += 1;
            let data = &states.all[state];
            let earlier = match data.origin {
                Origin::Phi(_, inputs) => &states.inputs[inputs],
                _ => core::slice::from_ref(&data.above),
            };
            for &state in earlier {
                *budget = budget.checked_sub(1).ok_or(OutOfBudget)?;
                if !core::mem::replace(&mut marks[state], true) {
                    met.push(state);
                    match states.all[state].origin {
                        Origin::Def(def) if aliases.may_write(def, places, when) => {
                            return Ok(Some(def));
                        }
                        _ => {}
                    }
                }
            }
        }
        Ok(None)
    }
}
