//! The joins of the working copy: adding and removing them, and repairing SSA form.

use alloc::vec::Vec;

use super::editor::Definition;
use super::{Block, Editor, Value};
use crate::Edge;
use crate::index::{self, Table};
use crate::meaning::Type;
use crate::ssa::{self, Phi, Reaching};

impl Editor {
    /// The joins of `block`. Those of an entry begin with the arguments of the function.
    #[inline]
    pub fn joins(&self, block: Block) -> &[Value] {
        &self.pool[self.blocks[block].joins.range()]
    }

    /// What `edge` passes to each of the [`joins`](Self::joins) of its target.
    #[inline]
    pub fn inputs(&self, edge: Edge<Block>) -> impl ExactSizeIterator<Item = Value> + Clone {
        self.row(self.edge_id(edge))
    }

    /// What `edge` passes to the join at `index`.
    #[inline]
    pub fn input(&self, edge: Edge<Block>, index: usize) -> Value {
        self.resolve(self.pool[self.edges[self.edge_id(edge)].inputs.range()][index])
    }

    /// Makes `edge` pass `input` to the join at `index`. Give parallel edges the same inputs.
    pub fn set_input(&mut self, edge: Edge<Block>, index: usize, input: Value) {
        let place = self.edges[self.edge_id(edge)].inputs.range().nth(index).expect("no such join");
        self.release(self.pool[place]);
        self.pool[place] = self.acquire(input);
        self.changed();
    }

    /// Adds a join with the type of `like` after the others of `block`, unless none may hold that.
    /// `input` is asked about each edge into the block, and must give parallel edges the same.
    pub fn add_join(
        &mut self,
        block: Block,
        like: Value,
        mut input: impl FnMut(Edge<Block>) -> Value,
    ) -> Option<Value> {
        let join = self
            .can_join(like)
            .then(|| self.add_typed_join(block, self.ty(like), |_, edge| input(edge)))?;
        self.name_after(join, like);
        Some(join)
    }

    /// Like [`add_join`](Self::add_join), for a type that a join is known to hold. In an entry it is
    /// undefined when a run starts there.
    pub fn add_typed_join(
        &mut self,
        block: Block,
        ty: Type,
        mut input: impl FnMut(&mut Self, Edge<Block>) -> Value,
    ) -> Value {
        let join = self.add_value(ty, Definition::Join(block));
        self.blocks[block].joins.push(&mut self.pool, join);
        let mut next = self.mirror.incoming(block).next();
        while let Some(edge) = next {
            let value = input(self, self.edge(edge));
            let value = self.acquire(value);
            self.edges[edge].inputs.push(&mut self.pool, value);
            next = self.mirror.next_incoming(edge);
        }
        self.changed();
        join
    }

    /// Removes the joins of `block` that are `unwanted`, but no argument of the function. Nothing may
    /// go on reading them: [replace](Self::replace_value) those that are read.
    pub fn remove_joins(&mut self, block: Block, mut unwanted: impl FnMut(Value) -> bool) -> bool {
        let joins = self.blocks[block].joins.range();
        let mut goes = |value| !self.is_argument(value) && unwanted(value);
        let gone: Vec<_> =
            self.pool[joins.clone()].iter().copied().filter(|&it| goes(it)).collect();
        if gone.is_empty() {
            return false;
        }
        gone.iter().for_each(|&join| self.values[join].definition = Definition::None);
        let mut next = self.mirror.incoming(block).next();
        while let Some(edge) = next {
            let (row, mut kept) = (self.edges[edge].inputs.range(), 0);
            for (join, input) in joins.clone().zip(row.clone()) {
                if self.values[self.pool[join]].definition == Definition::None {
                    self.release(self.pool[input]);
                } else {
                    self.pool[row.start + kept] = self.pool[input];
                    kept += 1;
                }
            }
            (self.edges[edge].inputs.len, next) = (kept as u32, self.mirror.next_incoming(edge));
        }
        let mut kept = 0;
        for join in joins.clone() {
            self.pool[joins.start + kept] = self.pool[join];
            kept += usize::from(self.values[self.pool[join]].definition != Definition::None);
        }
        self.blocks[block].joins.len = kept as u32;
        self.changed();
        true
    }
}

/// These read the whole function, so give each all its work in one call.
impl Editor {
    /// Gives each use of a value the latest of its definitions, as [`ssa::repair`] plans. A value that
    /// is paired with itself is undefined on the paths that miss its definition. A join must be able to
    /// hold each that needs one.
    pub fn repair(&mut self, definitions: impl IntoIterator<Item = (Value, Value)>) {
        let plan = self.analyses().repair(definitions);
        // The plan counts operands as `Code` lists them, which changes as soon as one is a constant.
        let mut places = Vec::with_capacity(plan.rewrites().len());
        for rewrites in plan.rewrites().chunk_by(|a, b| a.read.inst == b.read.inst) {
            let all: Vec<_> = self.listed_reads(rewrites[0].read.inst).collect();
            places.extend(rewrites.iter().map(|rewrite| all[rewrite.read.operand]));
        }
        let joins = self.add_phis(plan.phis(), |&original| original, |value| value);
        for (rewrite, (slot, index, old)) in plan.rewrites().iter().zip(places) {
            let (inst, new) =
                (rewrite.read.inst, self.reached(rewrite.to, &joins, self.ty(old), |_, it| it));
            match slot {
                Some(slot) => self.set_input(Edge { from: self.block_of(inst), slot }, index, new),
                None => self.set_operand(inst, index, new),
            }
        }
    }

    /// For each pair, gives the block a join for the value, which the uses that it reaches read from
    /// then on. Further joins are added where those paths meet others.
    ///
    /// Returns the joins in the same order, or `None` if no join may hold one of the values. No pair
    /// may come twice.
    pub fn force_joins(&mut self, pairs: &[(Value, Block)]) -> Option<Vec<Value>> {
        if !pairs.iter().all(|&(value, _)| self.can_join(value)) {
            return None;
        }
        let add = |&(value, block): &_| self.add_join(block, value, |_| value);
        let joins: Vec<_> = pairs.iter().map(add).collect::<Option<_>>()?;
        self.repair(pairs.iter().map(|&(value, _)| value).zip(joins.iter().copied()));
        Some(joins)
    }

    /// Adds the `phis` of a plan as joins, and returns their values in the same order. `like` gives a
    /// value with the type of a variable, and `input` turns the plan's values into the editor's.
    pub fn add_phis<X, V: Copy>(
        &mut self,
        phis: &[Phi<Block, X, V>],
        like: impl Fn(&X) -> Value,
        input: impl Fn(V) -> Value,
    ) -> Vec<Value> {
        let typed = |this: &Self, index: usize| {
            let like = like(&phis[index].variable);
            (this.ty(like), like)
        };
        self.add_planned(phis, |block| block, typed, |_, value| input(value))
    }

    /// `variable` gives the type of the phi at an index, and the value to name it after.
    pub(super) fn add_planned<B: Copy, X, V: Copy>(
        &mut self,
        phis: &[Phi<B, X, V>],
        block: impl Fn(B) -> Block,
        variable: impl Fn(&Self, usize) -> (Type, Value),
        input: impl Fn(&mut Self, V) -> Value,
    ) -> Vec<Value> {
        let joins: Vec<_> =
            (self.values.len()..).take(phis.len()).map(|index| Value(index as u32)).collect();
        let mut indices = Vec::with_capacity(phis.len());
        for (phi, &join) in phis.iter().zip(&joins) {
            let (ty, like) = variable(self, indices.len());
            indices.push(self.joins(block(phi.block)).len());
            self.add_typed_join(block(phi.block), ty, |_, _| join);
            self.name_after(join, like);
        }
        for ((phi, &join), index) in phis.iter().zip(&joins).zip(indices) {
            for &(Edge { from, slot }, reaching) in &phi.inputs {
                let value = self.reached(reaching, &joins, self.ty(join), &input);
                self.set_input(Edge { from: block(from), slot }, index, value);
            }
        }
        joins
    }

    /// `reaching` as a value of type `ty`, given the joins that a plan's phis have become.
    pub(super) fn reached<V>(
        &mut self,
        reaching: Reaching<V>,
        joins: &[Value],
        ty: Type,
        value: impl FnOnce(&mut Self, V) -> Value,
    ) -> Value {
        match reaching {
            Reaching::Value(it) => value(self, it),
            Reaching::Phi(index) => joins[index],
            Reaching::Undefined => self.undefined(ty),
        }
    }

    /// Replaces the joins that only ever hold one thing by that, and tells whether there were any.
    /// This finds cycles of joins too, however deeply nested, in near-linear time.
    pub fn remove_redundant_joins(&mut self) -> bool {
        let mut open = Vec::new();
        for block in self.layout().filter(|&it| self.in_degree(it) > 0) {
            let indices = 0..self.joins(block).len();
            open.extend(
                indices.filter(|&it| !self.has_two_sources(block, it)).map(|it| (block, it)),
            );
        }
        if open.is_empty() {
            return false;
        }
        let tree = self.dominators();
        open.retain(|&(block, _)| tree.is_reachable(block));
        let joins = Vec::from_iter(open.iter().map(|&(block, index)| self.joins(block)[index]));
        let plain = |value: Value| Reaching::Value(index::Value(value.0));
        let mut meanings: Table<Value, _> = self.values.indices().map(plain).collect();
        joins.iter().enumerate().for_each(|(index, &join)| meanings[join] = Reaching::Phi(index));
        // Two inputs that differ keep a join that has them from being redundant.
        let unique = [0, 1].map(|beyond| plain(Value(self.values.end().0 + beyond)));
        let (mut inputs, mut ends) = (Vec::new(), Vec::with_capacity(joins.len()));
        for &(block, index) in &open {
            for edge in self.incoming_edges(block).filter(|edge| tree.is_reachable(edge.from)) {
                match self.input(edge, index) {
                    input if self.is_made(input) => inputs.extend(unique),
                    input => inputs.push(meanings[input]),
                }
            }
            inputs.extend(unique.into_iter().filter(|_| self.is_entry(block)));
            ends.push(inputs.len());
        }
        let mut has_changed = false;
        for (index, equal) in ssa::equal_inputs(&inputs, &ends).into_iter().enumerate() {
            if equal != Reaching::Phi(index) && self.resolve(joins[index]) == joins[index] {
                let with = self.reached(equal, &joins, self.ty(joins[index]), |_, it| Value(it.0));
                self.replace_value(joins[index], with);
                (meanings[joins[index]], has_changed) = (Reaching::Undefined, true);
            }
        }
        open.dedup_by_key(|&mut (block, _)| block);
        for (block, _) in open.into_iter().filter(|_| has_changed) {
            self.remove_joins(block, |join| meanings[join] == Reaching::Undefined);
        }
        has_changed
    }

    /// Whether reachable edges pass the join at `index` two things that differ, and are no joins. It must then stay.
    fn has_two_sources(&self, block: Block, index: usize) -> bool {
        let edges = self.incoming_edges(block).filter(|it| self.dominators().is_reachable(it.from));
        let mut sources = edges.map(|edge| self.input(edge, index)).filter(|&it| {
            !matches!(self.values[it].definition, Definition::Join(_) | Definition::Argument(..))
        });
        sources.next().is_some_and(|first| sources.any(|other| other != first))
    }
}
