//! Value numbering.
//!
//! # Definition
//!
//! A value is *redundant* when a *leader*, defined where it dominates the value, can stand for it:
//!
//! - both apply one operator to operands that have the same leaders, and nothing between them changes
//!   the memory that they read;
//! - the value is loaded from where the leader was stored, with no such change between;
//! - both are phis or parameters of one block, and each edge passes them the same;
//! - the value is a phi or parameter that receives only the leader, or itself.
//!
//! # Algorithm
//!
//! One walk of the dominator tree, as in LLVM's `EarlyCSE.h`, with a table of the expressions computed
//! above. Children are taken in
//! reverse postorder, so only what comes by a back edge is not yet numbered when a phi is. The walk
//! *guesses* that two such phis are equal if their other inputs are, and their back edges bring the
//! results of like instructions. Afterwards it checks each guess. A wrong one tells more phis apart,
//! and the walk is made again. In
//!
//! ```text
//! i = phi(0, i2); j = phi(0, j2); i2 = i + 1; j2 = j + 1
//! ```
//!
//! the guess that `j` is `i` makes `j2` equal `i2`, which bears it out.
//!
//! # Complexity
//!
//! Linear: the last of a fixed number of walks guesses nothing, and each load has a budget.

use alloc::vec::Vec;

use super::joins::Guesses;
use super::keys::Keys;
use super::walk::{IsUnchanged, Walk};
use crate::code::Analyses;
use crate::function::Body;
use crate::index::{Block, Inst, Value};
use crate::meaning::{Descriptions, Semantics};

/// A wrong guess about one phi can hide one about another, but seldom more than a few deep.
const MOST_GUESSING_WALKS: usize = 6;

/// A value that need not be computed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Redundancy<B, I, V> {
    /// The value.
    pub value: V,
    /// Where it is defined.
    pub block: B,
    /// What defines it, unless it is a block parameter. All that instruction's results are redundant,
    /// and it may be removed even if it can trap.
    pub inst: Option<I>,
    /// What can stand for it, which is not itself redundant.
    pub leader: Leader<I, V>,
}

/// What can stand for a redundant value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Leader<I, V> {
    /// A value that is computed in the same way.
    Twin {
        /// That value.
        value: V,
        /// What defines it, which must drop each flag and annotation that the redundant one lacks.
        inst: Option<I>,
    },
    /// This value, of which the redundant one is a mere copy, through memory or a phi.
    Original(V),
    /// The constant that this instruction stores.
    StoredConstant(I),
}

impl<C: Semantics + ?Sized> Analyses<'_, C> {
    /// The redundant values of the reachable code, which must be in SSA form, block by block.
    ///
    /// Replace all of them or none, since one may be redundant only because another is. That only refines
    /// what the program can do. Two freezes are never equal, and an instruction that is convergent or
    /// depends on its context repeats only one in its own block.
    ///
    /// ```
    /// use meetpoint::code::Analyses;
    /// use meetpoint::redundancy::Leader::{Original, Twin};
    /// # use meetpoint_reference::poison::Program;
    ///
    /// let code: Program = "b0: v2 = add v0 v1; store 0 v2; store 1 v0
    ///                      v5 = load 0; v6 = add v1 v0; return v6".parse()?;
    /// let found = Analyses::new(&code).redundancies();
    /// let twin = Twin { value: 2, inst: Some(2) };
    /// assert!(found.iter().map(|it| (it.value, it.leader)).eq([(5, Original(2)), (6, twin)]));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn redundancies(&self) -> Vec<Redundancy<C::Block, C::Inst, C::Value>> {
        let (body, descriptions) = (self.body(), &**self.descriptions());
        if body.definitions().has_several() {
            return Vec::new();
        }
        let keys = Keys::read(self.code(), &self.code, descriptions);
        let mut walker = None;
        let mut is_unchanged = |earlier, later| {
            let states = self.memory_states();
            states.after(earlier).is_some_and(|state| {
                states.before(later) == Some(state)
                    || walker
                        .get_or_insert_with(|| self.walker())
                        .is_unchanged_since(body, later, state)
            })
        };
        let found = find(body, descriptions, &keys, &mut is_unchanged).into_iter();
        let name = |Redundancy { value, block, inst, leader }| Redundancy {
            value: self.id::<Value>(value),
            block: self.id::<Block>(block),
            inst: inst.map(|inst| self.id::<Inst>(inst)),
            leader: match leader {
                Leader::Twin { value, inst } => Leader::Twin {
                    value: self.id::<Value>(value),
                    inst: inst.map(|inst| self.id::<Inst>(inst)),
                },
                Leader::Original(value) => Leader::Original(self.id::<Value>(value)),
                Leader::StoredConstant(store) => Leader::StoredConstant(self.id::<Inst>(store)),
            },
        };
        found.map(name).collect()
    }
}

fn find(
    body: &Body,
    descriptions: &Descriptions,
    keys: &Keys,
    is_unchanged: IsUnchanged<'_>,
) -> Vec<Redundancy<Block, Inst, Value>> {
    let order = body.flow.dominator_walk();
    let mut guesses = Guesses::Unmade;
    for round in 1.. {
        let mut walk = Walk::new(body, descriptions, keys, guesses);
        for (position, &(block, scope_end)) in (0..).zip(&order) {
            walk.number_joins(block);
            walk.number_instructions(block, position, scope_end, is_unchanged);
        }
        if walk.has_guessed_right() {
            return walk.found;
        }
        guesses =
            if round < MOST_GUESSING_WALKS { walk.better_guesses() } else { Guesses::Forbidden };
    }
    unreachable!("a walk that guesses nothing is never wrong")
}
