//! Memory SSA, on numbers.

use crate::function::Body;
use crate::index::{Block, Buckets, Index, Inst, Packed, Span, Table, Value, index_type};
use crate::meaning::Descriptions;
use crate::ssa::{Held, Input, Method, Problem, StandIn, Step, Variable, solve};

index_type! {
    /// A state of memory: first the one on entry, then one after each access, then the phis. Nothing
    /// refers to the state after an access that only reads.
    State
}

impl State {
    pub(crate) const ENTRY: Self = Self(0);
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Origin {
    Entry,
    Use,
    Def(Inst),
    Phi(Block, Span<Input>),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct StateData {
    pub(super) origin: Origin,
    /// The nearest state that dominates it. For an access, that is the one that it starts from.
    pub(super) above: State,
    /// How many states dominate it.
    pub(super) depth: u32,
}

#[derive(Clone, Debug)]
pub(crate) struct States {
    pub(super) all: Table<State, StateData>,
    pub(super) inputs: Table<Input, State>,
    pub(super) accesses: Table<Inst, Packed<State>>,
    pub(super) phis: Table<Block, Packed<State>>,
}

impl States {
    pub(crate) fn new(body: &Body, descriptions: &Descriptions) -> Self {
        let (flow, tree) = (&body.flow, body.flow.dominators());
        let new = |origin| StateData { origin, above: State::ENTRY, depth: 0 };
        let mut all = Table::with_capacity(body.all_insts().len() / 2 + 2);
        all.push(new(Origin::Entry));
        let mut accesses = Table::filled(body.all_insts().len(), Packed::NONE);
        // To the construction, memory is one variable, and a state is a value written to it. Only a
        // block's last write matters there, and without pruning no read does.
        let mut steps = Buckets::with_capacity(flow.block_count());
        let mut runs: Table<Block, Span<State>> = Table::with_capacity(flow.block_count());
        for block in flow.blocks() {
            let (first, mut last_write) = (all.end(), None);
            for inst in if tree.is_reachable(block) { body.insts(block) } else { Span::default() } {
                let footprint = descriptions.footprint(inst);
                if footprint.touches_memory() {
                    let is_def = footprint.changes_memory();
                    let state = all.push(new(if is_def { Origin::Def(inst) } else { Origin::Use }));
                    accesses[inst] = Packed::some(state);
                    last_write = if is_def { Some(state) } else { last_write };
                }
            }
            let write = |state: State| Step::Write {
                variable: Variable::default(),
                held: Held::Value(Value(state.0)),
            };
            steps.items.extend(last_write.map(write));
            steps.close();
            runs.push(Span::new(first, all.end()));
        }

        let (mut phis, mut inputs) =
            (Table::filled(flow.block_count(), Packed::NONE), Table::default());
        let has_joins = flow.edge_count() >= flow.block_count() || flow.entries.len() > 1;
        if !steps.items.is_empty() && (has_joins || tree.preorder().count() < flow.block_count()) {
            let problem = Problem { flow, steps, variable_count: 1, value_count: 0 };
            let web = solve(&problem, Method::Minimal, &|_| StandIn::Never);
            let first_phi = all.end();
            for phi in &web.phis.items {
                phis[phi.block] = Packed::some(all.push(new(Origin::Phi(phi.block, phi.inputs))));
            }
            inputs.refill(web.inputs.items.iter().map(|&held| match held {
                Held::Undefined => State::ENTRY,
                Held::Value(state) => State(state.0),
                Held::Phi(phi) => first_phi.plus(phi.index()),
            }));
        }

        let mut ends = Table::filled(flow.block_count(), State::ENTRY);
        for block in tree.preorder() {
            let mut above = tree.immediate_dominator(block).map_or(State::ENTRY, |it| ends[it]);
            for state in phis[block].get().into_iter().chain(runs[block]) {
                let StateData { origin, .. } = all[state];
                all[state] = StateData { origin, above, depth: all[above].depth + 1 };
                above = if matches!(origin, Origin::Use) { above } else { state };
            }
            ends[block] = above;
        }
        Self { all, inputs, accesses, phis }
    }

    /// The state that `inst` starts from, if it is a reachable access.
    #[inline]
    pub(crate) fn before(&self, inst: Inst) -> Option<State> {
        self.accesses[inst].get().map(|state| self.all[state].above)
    }

    /// The state that `inst` leaves, if it is a reachable access.
    #[inline]
    pub(crate) fn after(&self, inst: Inst) -> Option<State> {
        let state = self.accesses[inst].get()?;
        Some(if matches!(self.all[state].origin, Origin::Use) {
            self.all[state].above
        } else {
            state
        })
    }
}
