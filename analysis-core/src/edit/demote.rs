//! Replacing joins with stack slots.
//!
//! Each join gets a slot, which the blocks before it store to and its own block loads. The loads give
//! SSA values, so no store can overwrite what another still needs.
//!
//! A *closed* block, such as that of LLVM's `catchswitch`, can hold no load or store. Stores for its
//! joins move back to the nearest open blocks, and loads move on to the *landings*: the first open
//! blocks that it dominates. With several landings each use needs a load of its own, and one slot will
//! not do: a block stores before it knows which edge it takes, and in a loop the join's last value may
//! yet be read. So each landing copies the slot to a second, and the uses load that.

use alloc::vec;
use alloc::vec::Vec;

use hashbrown::{HashMap, HashSet};
use rustc_hash::FxBuildHasher;

use super::editor::Definition;
use super::{Block, Editor, Inst, MOST_ADDED, Refusal, Value};
use crate::meaning::{Access, Behavior, Op};
use crate::{Edge, ValueMap};

/// What is to be done for one join.
struct Demotion {
    join: Value,
    /// The edges whose sources store, and what.
    stores: Vec<(Edge<Block>, Value)>,
    /// The blocks that load as they start.
    landings: Vec<Block>,
    /// Whether the one landing dominates every use.
    is_direct: bool,
}

impl Editor {
    /// Replaces each join with a stack slot, and tells whether there were any. An edge is split only
    /// where its store could not stand before the branch, or would do harm on the other edges.
    ///
    /// # Errors
    ///
    /// If the IR cannot make a slot, a load or a store where one is needed, or there would be more than
    /// [`MOST_ADDED`]. Nothing is then changed.
    pub fn demote_joins(&mut self) -> Result<bool, Refusal> {
        let (mut demotions, mut budget) = (Vec::new(), MOST_ADDED);
        for block in self.layout().filter(|&block| !self.joins(block).is_empty()) {
            let region = self.closed_region(block);
            for (index, &join) in self.joins(block).iter().enumerate() {
                if !self.is_argument(join) || self.in_degree(block) > 0 {
                    demotions.push(self.plan_demotion(block, index, &region, &mut budget)?);
                }
            }
        }
        let Some(&entry) = self.entries.first().filter(|_| !demotions.is_empty()) else {
            return Ok(false);
        };
        let by_join: ValueMap<Self, _> = demotions.iter().map(|it| (it.join, it)).collect();
        for pad in self
            .layout()
            .filter_map(|block| self.instructions_of(block).next())
            .filter(|&it| self.leads_block(it))
        {
            let is_late = |it: &&Demotion| !it.is_direct || it.landings == [self.block_of(pad)];
            if self.operands_of(pad).any(|operand| by_join.get(operand).is_some_and(is_late)) {
                return Err(
                    self.refusal(pad, "this pad reads a phi, and no load may come before it")
                );
            }
        }

        let top =
            self.start(entry).ok_or_else(|| Refusal::whole("the entry has no room for a slot"))?;
        let starts: HashMap<_, _, FxBuildHasher> = demotions
            .iter()
            .flat_map(|it| &it.landings)
            .filter_map(|&it| Some((it, self.start(it)?)))
            .collect();
        let (mut slots, mut kept, mut loads) = (Vec::new(), ValueMap::<Self, _>::new(), Vec::new());
        for Demotion { join, landings, is_direct, .. } in &demotions {
            let slot = self.add_slot(top, *join);
            kept.extend((!is_direct).then(|| (*join, self.add_slot(top, *join))));
            for landing in landings {
                let loaded = self.load(starts[landing], slot, *join);
                match kept.get(*join) {
                    Some(&second) => self.store(starts[landing], loaded, second),
                    None => loads.push((*join, loaded)),
                }
            }
            slots.push(slot);
        }
        self.add_stores(&demotions, &slots);
        for inst in if kept.is_empty() { Vec::new() } else { self.all_instructions() } {
            for index in 0..self.operand_count(inst) {
                let join = self.operand(inst, index);
                if let Some(&second) = kept.get(join) {
                    let loaded = self.load(inst, second, join);
                    self.set_operand(inst, index, loaded);
                }
            }
        }
        let homes: HashSet<_, FxBuildHasher> =
            demotions.iter().filter_map(|it| self.home(it.join)).collect();
        homes.into_iter().for_each(|block| _ = self.remove_joins(block, |_| true));
        // Each load defines what was the join, which so keeps its name.
        for (join, loaded) in loads {
            self.values[join].definition = self.values[loaded].definition;
            let load = self.definition(loaded).expect("it is a result");
            self.pool[self.insts[load].start as usize] = join;
        }
        Ok(true)
    }

    /// `block`, and if it is closed the blocks that it dominates and reaches through closed ones.
    fn closed_region(&self, block: Block) -> Vec<Block> {
        let (mut region, mut seen, mut done) =
            (vec![block], HashSet::<_, FxBuildHasher>::default(), 0);
        while let Some(&from) = region.get(done) {
            done += 1;
            let onward = self.successors_of(from).filter(|_| self.start(from).is_none());
            region.extend(
                onward.filter(|&to| {
                    self.dominators().strictly_dominates(block, to) && seen.insert(to)
                }),
            );
        }
        region
    }

    fn plan_demotion(
        &self,
        block: Block,
        index: usize,
        region: &[Block],
        budget: &mut usize,
    ) -> Result<Demotion, Refusal> {
        let (join, refuse) = (self.joins(block)[index], |reason| Refusal::new(block, None, reason));
        let can_make = |op| self.can_make(op, self.target.access_flags, self.ty(join));
        if self.is_entry(block) || self.entries.len() > 1 {
            return Err(refuse("this join has no one place to get its first value"));
        } else if self.target.address.is_none() {
            return Err(refuse(
                "this phi needs a slot, and the stack's address space is not known",
            ));
        } else if ![Op::Slot, Op::Load, Op::Store].into_iter().all(can_make) {
            return Err(refuse("this phi's type is not known to fit on the stack"));
        }
        // Other ways into the region must pass on the value that the join has.
        let (mut stores, mut pending) =
            (Vec::new(), Vec::from_iter(region.iter().map(|&it| (it, join))));
        let mut seen = HashSet::<_, FxBuildHasher>::from_iter(
            region.iter().copied().filter(|&it| self.start(it).is_none()),
        );
        while let Some((to, value)) = pending.pop() {
            let place = if value == join && to == block {
                Some(index)
            } else {
                self.place_among_joins(to, value)
            };
            for edge in self.incoming_edges(to) {
                *budget = budget.checked_sub(1).ok_or_else(|| Refusal::too_many("phi inputs"))?;
                let value = place.map_or(value, |index| self.input(edge, index));
                let may_trap = self
                    .constant(value)
                    .is_some_and(|it| it.behavior().contains(Behavior::UNDEFINED_BEHAVIOR));
                let is_stuck = !self.can_insert_block(edge) && self.needs_own_edge(edge, value);
                if is_stuck && may_trap {
                    return Err(refuse(
                        "a constant that may trap is passed on an edge that cannot be split",
                    ));
                } else if is_stuck
                    && (self.is_made(value)
                        || self.definition(value) == Some(self.terminator(edge.from)))
                {
                    return Err(Refusal::new(
                        edge.from,
                        None,
                        "an edge needs a copy, but cannot be split",
                    ));
                } else if self.start(edge.from).is_some() {
                    stores.push((edge, value));
                } else if seen.insert(edge.from) {
                    pending.push((edge.from, value));
                }
            }
        }
        let landings: Vec<_> =
            region.iter().copied().filter(|&it| self.start(it).is_some()).collect();
        *budget =
            budget.checked_sub(landings.len()).ok_or_else(|| Refusal::too_many("new lines"))?;
        Ok(Demotion { join, stores, is_direct: landings.len() == 1 && region.len() <= 2, landings })
    }

    fn place_among_joins(&self, block: Block, value: Value) -> Option<usize> {
        let is_own = self.values[value].definition == Definition::Join(block);
        self.joins(block).iter().position(|&join| is_own && join == value)
    }

    /// Whether a store of `value` for `edge` cannot stand before the branch, or could do harm there.
    fn needs_own_edge(&self, edge: Edge<Block>, value: Value) -> bool {
        let is_harmful = match self.constant(value) {
            Some(constant) => constant.behavior().contains(Behavior::UNDEFINED_BEHAVIOR),
            None => self.target.values_can_expire,
        };
        self.is_made(value)
            || self.definition(value) == Some(self.terminator(edge.from))
            || is_harmful && self.out_degree(edge.from) > 1
    }

    fn add_stores(&mut self, demotions: &[Demotion], slots: &[Value]) {
        let stores = demotions
            .iter()
            .zip(slots)
            .flat_map(|(it, &slot)| it.stores.iter().map(move |&store| (store, slot)));
        let mut stores: Vec<_> =
            stores.map(|((edge, value), slot)| (edge, self.target(edge), slot, value)).collect();
        stores.sort_by_key(|&(edge, target, slot, _)| (edge.from, target, slot));
        for group in stores.chunk_by(|a, b| (a.0.from, a.1) == (b.0.from, b.1)) {
            let differ =
                |pair: &[(_, _, Value, Value)]| pair[0].2 == pair[1].2 && pair[0].3 != pair[1].3;
            let is_made = group.iter().any(|it| self.is_made(it.3));
            if is_made || group.windows(2).any(differ) {
                // Each edge has inputs of its own.
                let mut group = group.to_vec();
                group.sort_by_key(|it| it.0);
                group.chunk_by(|a, b| a.0 == b.0).for_each(|own| self.store_on(own, true));
            } else {
                self.store_on(group, group.iter().any(|it| self.needs_own_edge(it.0, it.3)));
            }
        }
    }

    /// Makes `stores`, which are for edges from one block to one other, on a new block if `is_apart`.
    fn store_on(&mut self, stores: &[(Edge<Block>, Block, Value, Value)], is_apart: bool) {
        let mut edges: Vec<_> = stores.iter().filter(|_| is_apart).map(|it| it.0).collect();
        edges.sort_unstable();
        edges.dedup();
        let middle = self.split_predecessors(&edges);
        let next = self.terminator(middle.unwrap_or(stores[0].0.from));
        for same in stores.chunk_by(|a, b| a.2 == b.2) {
            let (_, _, slot, mut value) = same[0];
            if let Some(middle) = middle.filter(|_| self.is_made(value)) {
                // What an edge makes has to arrive in a join, which stays.
                let place = self
                    .inputs(edges[0])
                    .position(|input| input == value)
                    .expect("the edge passes it");
                value = self.joins(middle)[place];
            }
            self.store(next, value, slot);
        }
    }

    fn add_slot(&mut self, next: Inst, join: Value) -> Value {
        let inst = self
            .build_access(next, Op::Slot, self.ty(join), Access::default(), &[])
            .expect("it was asked");
        self.insts[inst].origin = Default::default();
        self.name_after(self.results(inst)[0], join);
        self.results(inst)[0]
    }

    fn load(&mut self, next: Inst, slot: Value, join: Value) -> Value {
        let inst = self
            .build_access(next, Op::Load, self.ty(join), Access::default(), &[slot])
            .expect("it was asked");
        self.insts[inst].origin = Default::default();
        self.name_after(self.results(inst)[0], join);
        self.results(inst)[0]
    }

    fn store(&mut self, next: Inst, value: Value, slot: Value) {
        let inst = self
            .build_access(next, Op::Store, self.ty(value), Access::default(), &[value, slot])
            .expect("it was asked");
        self.insts[inst].origin = Default::default();
    }
}
