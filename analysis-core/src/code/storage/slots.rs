//! The fewest reusable slots for the values of a function in SSA form.
//!
//! # Algorithm
//!
//! In SSA form, a value that is live at a definition was defined on every path there. So a walk down
//! the depth-first tree has placed all that a new value interferes with, and can give it any slot
//! that they do not hold. It makes a new slot only when live values hold all the others, so no
//! assignment has fewer. Going back up, it undoes what it did to the slots' holders.
//!
//! Many values may die on one edge, and on each of many edges. Releasing their slots one by one
//! would be quadratic. So they join a shared set of *stale* holders, and one is evicted only when
//! its slot is wanted.
//!
//! # Complexity
//!
//! About that of liveness: O(n log n) for code of size `n`, given a few classes.

use alloc::vec::Vec;
use core::fmt;
use core::hash::Hash;

use super::timeline::Timeline;
use crate::code::live_sets::LiveSets;
use crate::code::shared_sets::Set;
use crate::code::{Analyses, Code, Fault};
use crate::function::Body;
use crate::graph::Node;
use crate::index::{Index, Packed, Table, Value, index_type};
use crate::names::Names;
use crate::{Hashed, Numbering};

/// A slot for each value, such that no two that [interfere](crate::code::Liveness::interfere) share
/// one. Each class has as many as its greatest [pressure](crate::code::Liveness::pressure) in
/// reachable code.
///
/// The first entry's parameters take the first slots, in order. Phis and block parameters remain
/// yours to lower, as one [parallel copy](crate::ssa::sequence_copies) on each edge. A join and its
/// inputs take the same slot if that is free when their turn comes, so that the copy vanishes.
///
/// ```
/// use meetpoint::code::Analyses;
/// use meetpoint_reference::ssa::Program;
///
/// let code: Program = "
///     b0(v0 v1): jump b1(v1)
///     b1(v2): v3 = op v2 v0; branch b1(v3) b2
///     b2: v4 = op v3; return v4"
///     .parse()?;
/// let slots = Analyses::new(&code).slots(|_| "i32").expect("the code is in SSA form");
///
/// assert_eq!(slots.classes(), ["i32", "i32"]);
/// assert_eq!([1, 2, 3].map(|value| slots.slot(value)), [Some(1); 3]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Slots<V: Numbering, K> {
    values: Names<V, Value>,
    slots: Table<Value, Packed<Slot>>,
    classes: Vec<K>,
}

/// The type of [`Slots`] for the IR `C`, with classes of type `K`.
pub type SlotsOf<C, K> = Slots<<C as Code>::ValueNumbering, K>;

type FaultOf<C> = Fault<<C as crate::Cfg>::Block, <C as Code>::Inst, <C as Code>::Value>;

impl<C: Code + ?Sized> Analyses<'_, C> {
    /// Assigns values to the fewest slots. Only those with the same `class`, such as a type, share.
    ///
    /// # Errors
    ///
    /// With the first fault, if the reachable code is not in SSA form.
    pub fn slots<K: Copy + Eq + Hash>(
        &self,
        class: impl FnMut(C::Value) -> K,
    ) -> Result<SlotsOf<C, K>, FaultOf<C>> {
        self.verify_reachable()
            .first()
            .map_or_else(|| Ok(self.slots_of_verified(class)), |&fault| Err(fault))
    }

    /// Like [`slots`](Self::slots), for code that you know to be in SSA form. For any other the slots mean nothing.
    pub fn slots_of_verified<K: Copy + Eq + Hash>(
        &self,
        mut class: impl FnMut(C::Value) -> K,
    ) -> SlotsOf<C, K> {
        let (values, mut names) = (self.code.values.clone(), Names::<Hashed<K>, Class>::default());
        let classes = values.ids.iter().map(|&value| names.intern(class(value))).collect();
        let live = self.liveness().sets;
        let Walk { slots, states, .. } = Walk::run(self.body(), &live, classes, names.len());
        let classes = states.items.iter().map(|state| names.id(state.class)).collect();
        Slots { values, slots, classes }
    }
}

impl<V: Numbering, K> Slots<V, K> {
    /// The slot of `value`, if reachable code defines it.
    pub fn slot(&self, value: V::Id) -> Option<usize> {
        self.slots[self.values.number(value)?].get().map(Slot::index)
    }

    /// The class of each slot. Those of all classes are numbered together, from 0.
    pub fn classes(&self) -> &[K] {
        &self.classes
    }
}

impl<V: Numbering<Id: fmt::Debug>, K> fmt::Debug for Slots<V, K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rows = self.values.ids.iter().filter_map(|&value| Some((value, self.slot(value)?)));
        f.debug_map().entries(rows).finish()
    }
}

index_type! {
    /// A local variable or register that values of one class take in turn.
    Slot
    /// A class of values.
    Class
}

#[derive(Clone, Copy)]
struct State {
    class: Class,
    holder: Packed<Value>,
    /// Without a holder, where the slot stands among the free ones of its class.
    free_index: u32,
}

struct Walk {
    /// A copy, since combining sets adds more.
    live: LiveSets<Value>,
    classes: Table<Value, Class>,
    /// The values of each class, if there are several.
    members: Table<Class, Set>,
    slots: Table<Value, Packed<Slot>>,
    /// A join that each value is passed to, and the slot that each join or an input has taken.
    receivers: Table<Value, Packed<Value>>,
    wishes: Table<Value, Packed<Slot>>,
    states: Table<Slot, State>,
    free: Table<Class, Vec<Slot>>,
    /// The holders that died on an edge.
    stale: Set,
    /// Each change of holder on the way to the block at hand, with the holder before.
    undo: Vec<(Slot, Packed<Value>)>,
}

impl Walk {
    fn run(
        body: &Body,
        live: &LiveSets<Value>,
        classes: Table<Value, Class>,
        count: usize,
    ) -> Self {
        let mut walk = Self::new(body, live.clone(), classes, count);
        let (traversal, mut timeline) =
            (body.flow.dominators().traversal, Timeline::new(body, live));
        // For each node, the length of `undo` and the stale holders at its end.
        let mut ends = Table::<Node, _>::filled(1, (0, Set::EMPTY));
        for node in traversal.search.nodes() {
            let (block, parent) = (traversal.blocks[node], traversal.search.parent(node));
            walk.go_back_to(ends[parent]);
            if parent != Node::ROOT {
                let sets = &mut walk.live.sets;
                let dying = sets.difference(live.outs[traversal.blocks[parent]], live.ins[block]);
                walk.stale = sets.union(walk.stale, dying);
            }
            for change in timeline.changes(block) {
                if change.starts {
                    walk.place(change.value);
                } else if let Some(slot) = walk.slots[change.value].get() {
                    walk.hand_over(slot, Packed::NONE);
                }
            }
            ends.push((walk.undo.len(), walk.stale));
        }
        walk
    }

    fn new(
        body: &Body,
        mut live: LiveSets<Value>,
        classes: Table<Value, Class>,
        count: usize,
    ) -> Self {
        let mut members = Table::filled(if count > 1 { count } else { 0 }, Set::EMPTY);
        for (value, &class) in classes.iter().filter(|_| count > 1) {
            let alone = live.set_of(value);
            members[class] = live.sets.union(members[class], alone);
        }
        let (joins, mut receivers) = (body.joins(), Table::filled(classes.len(), Packed::NONE));
        for &(join, site) in body.flow.edge_ids().flat_map(|edge| joins.passed_on(edge)) {
            if let Some(input) = body.operands[site].value() {
                receivers[input] = Packed::some(joins.value(join));
            }
        }
        Self {
            live,
            members,
            receivers,
            slots: Table::filled(classes.len(), Packed::NONE),
            wishes: Table::filled(classes.len(), Packed::NONE),
            classes,
            states: Table::default(),
            free: Table::filled(count, Vec::new()),
            stale: Set::EMPTY,
            undo: Vec::new(),
        }
    }

    fn place(&mut self, value: Value) {
        let (class, receiver) = (self.classes[value], self.receivers[value].get());
        let wishes = [Some(value), receiver].map(|join| self.wishes[join?].get());
        let slot = (wishes.into_iter().flatten())
            .find(|&slot| self.states[slot].class == class && self.vacate(slot))
            .or_else(|| self.free[class].last().copied())
            .or_else(|| self.evict_any(class))
            .unwrap_or_else(|| self.new_slot(class));
        self.hand_over(slot, Packed::some(value));
        (self.slots[value], self.wishes[value]) = (Packed::some(slot), Packed::some(slot));
        if let Some(join) = receiver.filter(|&join| self.wishes[join] == Packed::NONE) {
            self.wishes[join] = Packed::some(slot);
        }
    }

    /// Tells whether `slot` can be taken. If its holder is stale, that is forgotten.
    fn vacate(&mut self, slot: Slot) -> bool {
        let Some(holder) = self.states[slot].holder.get() else { return true };
        let (before, alone) = (self.stale, self.live.set_of(holder));
        self.stale = self.live.sets.difference(before, alone);
        self.stale != before
    }

    fn evict_any(&mut self, class: Class) -> Option<Slot> {
        let mut candidates = self.stale;
        if let Some(&members) = self.members.get(class) {
            let others = self.live.sets.difference(candidates, members);
            candidates = self.live.sets.difference(candidates, others);
        }
        let holder = self.live.values(candidates).next()?;
        self.slots[holder].get().filter(|&slot| self.vacate(slot))
    }

    fn new_slot(&mut self, class: Class) -> Slot {
        let slot = self.states.push(State { class, holder: Packed::NONE, free_index: 0 });
        self.free[class].push(slot);
        slot
    }

    fn hand_over(&mut self, slot: Slot, holder: Packed<Value>) {
        self.undo.push((slot, self.states[slot].holder));
        self.set_holder(slot, holder);
    }

    fn go_back_to(&mut self, (length, stale): (usize, Set)) {
        for index in (length..self.undo.len()).rev() {
            let (slot, holder) = self.undo[index];
            self.set_holder(slot, holder);
        }
        self.undo.truncate(length);
        self.stale = stale;
    }

    fn set_holder(&mut self, slot: Slot, holder: Packed<Value>) {
        let State { class, holder: old, free_index } = self.states[slot];
        let free = &mut self.free[class];
        if old == Packed::NONE {
            free.swap_remove(free_index as usize);
            if let Some(&moved) = free.get(free_index as usize) {
                self.states[moved].free_index = free_index;
            }
        }
        self.states[slot] = State { class, holder, free_index: free.len() as u32 };
        if holder == Packed::NONE {
            free.push(slot);
        }
    }
}
