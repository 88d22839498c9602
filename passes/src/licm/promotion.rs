//! Keeping in a value a location that a loop reads and writes.
//!
//! The location gets a slot, which is loaded before the loop and then promoted. The loop's stores move to its
//! exits only if each exit follows one of them, and nothing can see the memory meanwhile. Otherwise they stay,
//! and only the loads go.

use alloc::vec;
use alloc::vec::Vec;

use meetpoint::edit::{Block, Editor, Inst, Value};
use meetpoint::meaning::{Access, Behavior, Flags, Op, Type};
use meetpoint::memory::{AliasInfoOf, Place};
use meetpoint::ssa::Method;
use meetpoint::{Cycle, Edge};

use crate::extents::is_dereferenceable;

/// How many loops of a nest a location can leave.
const MOST_ROUNDS: usize = 3;

/// The most instructions in a loop that is looked at, and the most locations that are tried there.
const MOST_INSTRUCTIONS: usize = 2048;
const MOST_LOCATIONS: usize = 16;

/// The loads and stores of one location in a loop, which nothing else there accesses.
struct Location {
    accesses: Vec<Inst>,
    /// A store of it, whose address is computed outside the loop.
    model: Inst,
    must_load: bool,
    can_sink: bool,
}

struct Plan {
    header: Block,
    /// In order.
    back_edges: Vec<Edge<Block>>,
    exits: Vec<Edge<Block>>,
    locations: Vec<Location>,
}

pub(super) fn promote(editor: &mut Editor) {
    for _ in 0..MOST_ROUNDS {
        let plans = plan(editor);
        let mut slots = Vec::new();
        plans.iter().for_each(|plan| _ = apply(editor, plan, &mut slots));
        slots.sort_unstable();
        if slots.is_empty()
            || editor
                .promote_among(Method::default(), |it| slots.binary_search(&it).is_ok())
                .is_err()
        {
            break;
        }
    }
}

/// Whether `inst` is a load or a store that another can stand for.
fn is_plain(editor: &Editor, inst: Inst) -> bool {
    let (own, flags) = (editor.target_ir().access_flags, editor.flags(inst));
    matches!(editor.op(inst), Op::Load | Op::Store)
        && flags.contains(Flags::UNCHECKED)
        && flags & (Flags::BYTE_ORDER | Flags::NARROW | Flags::BYTEWISE) == own & Flags::BYTE_ORDER
        && !editor
            .behavior_of(inst)
            .intersects(Behavior::EFFECTS | Behavior::PINNED | Behavior::OBSERVABLE)
}

fn held(editor: &Editor, access: Inst) -> Value {
    editor.result(access).unwrap_or_else(|| editor.operand(access, 0))
}

fn plan(editor: &Editor) -> Vec<Plan> {
    let cycles = editor.cycles();
    let mut planner = Planner { editor, aliases: None, counted: None };
    // By cycle: how many instructions it has, or too many once a loop in it has a plan.
    let (mut sizes, mut plans) = (vec![0_usize; cycles.iter().len()], Vec::new());
    for cycle in cycles.iter().rev().filter(|_| editor.entry_blocks().len() == 1) {
        let own = cycles.own_blocks(cycle).map(|block| editor.instructions_of(block).count());
        let size = own
            .chain(cycles.children(cycle).map(|it| sizes[it.index()]))
            .fold(0, usize::saturating_add);
        let plan = (size <= MOST_INSTRUCTIONS && cycles.is_reducible(cycle))
            .then(|| planner.plan(cycle))
            .flatten();
        sizes[cycle.index()] = if plan.is_some() { usize::MAX } else { size };
        plans.extend(plan);
    }
    plans
}

struct Planner<'e> {
    editor: &'e Editor,
    /// These two are worked out once a loop needs them.
    aliases: Option<AliasInfoOf<Editor>>,
    /// The headers of the loops that have a bound, in order.
    counted: Option<Vec<Block>>,
}

impl Planner<'_> {
    fn plan(&mut self, cycle: Cycle) -> Option<Plan> {
        let (editor, cycles, tree) = (self.editor, self.editor.cycles(), self.editor.dominators());
        let header = Some(cycles.header(cycle)).filter(|&header| !editor.is_entry(header))?;
        let insts = cycles.blocks(cycle).flat_map(|block| editor.instructions_of(block));
        let is_invariant = |it| editor.home(it).is_none_or(|home| !cycles.contains(cycle, home));
        let is_model = |&inst: &Inst| {
            editor.op(inst) == Op::Store
                && is_invariant(editor.operand(inst, 1))
                && is_plain(editor, inst)
        };
        let mut models = Vec::from_iter(insts.clone().filter(is_model));
        let all = models.first().map(|_| {
            insts.clone().fold(Behavior::PURE, |all, inst| all | editor.behavior_of(inst))
        })?;
        if all.contains(Behavior::BARRIER) || editor.target_ir().values_can_expire {
            return None;
        }
        let aliases = self.aliases.get_or_insert_with(|| editor.analyses().alias_info()).clone();
        let accesses = Vec::from_iter(insts.filter(|&inst| !aliases.places(inst).is_empty()));
        let exits = cycles.exit_edges(editor, cycle);
        let may_stop = all.intersects(Behavior::TRAPS | Behavior::MAY_NOT_RETURN);
        let mut locations = Vec::new();
        for _ in 0..MOST_LOCATIONS {
            let Some(&model) = models.first() else { break };
            let place = aliases.places(model).first().copied().filter(|it| it.size().is_some());
            let is_same = |inst| {
                place.is_some_and(|place| is_access_of(editor, &aliases, inst, model, &place))
            };
            models.retain(|&other| other != model && !is_same(other));
            let Some(place) = place else { continue };
            let (own, others): (Vec<_>, Vec<_>) = accesses.iter().partition(|&&inst| is_same(inst));
            let is_near = |other: &Place| {
                own.iter().any(|&it| {
                    aliases.separation_in_one_iteration(&aliases.places(it)[0], other).is_none()
                })
            };
            let mut near =
                others.iter().flat_map(|&inst| aliases.places(inst)).filter(|it| is_near(it));
            let is_shared = near.clone().next().is_some();
            if near.any(Place::is_written) {
                continue;
            }
            let stores = own
                .iter()
                .filter(|&&inst| editor.op(inst) == Op::Store)
                .map(|&inst| editor.block_of(inst));
            let follows_store = |edge: &Edge<Block>| {
                stores.clone().any(|it| tree.dominates(it, edge.from))
                    && editor.can_insert_block(*edge)
            };
            let is_private =
                place.slot().is_some() && !aliases.has_escaped(&place, editor.terminator(header));
            let can_sink = !is_shared
                && exits.iter().all(follows_store)
                && (is_private || !may_stop && self.ends(cycle));
            let must_load = own.iter().any(|&inst| editor.op(inst) == Op::Load);
            let can_load = || {
                is_dereferenceable(editor, editor.operand(model, 1), editor.access(model))
                    || self.is_certain(cycle, &own, may_stop)
            };
            if if must_load { can_load() } else { can_sink } {
                locations.push(Location { accesses: own, model, must_load, can_sink });
            }
        }
        let back_edges =
            editor.incoming_edges(header).filter(|edge| cycles.contains(cycle, edge.from));
        let mut back_edges = Vec::from_iter(back_edges);
        back_edges.sort_unstable();
        (!locations.is_empty()).then_some(Plan { header, back_edges, exits, locations })
    }

    /// Whether `cycle` is known to end, and so are all in it.
    fn ends(&mut self, cycle: Cycle) -> bool {
        let (editor, cycles) = (self.editor, self.editor.cycles());
        let is_header =
            |&block: &Block| cycles.innermost(block).is_some_and(|it| cycles.header(it) == block);
        let counted = || {
            let loops = editor.analyses().quick_induction().into_iter();
            let mut headers =
                Vec::from_iter(loops.filter_map(|it| it.most_back_edges.and(Some(it.header))));
            headers.sort_unstable();
            headers
        };
        let mut headers = cycles.blocks(cycle).filter(is_header);
        headers.all(|it| {
            editor.loop_hints(it).must_progress
                || self.counted.get_or_insert_with(counted).binary_search(&it).is_ok()
        })
    }

    /// Whether one of `accesses` runs whenever `cycle` is entered.
    fn is_certain(&self, cycle: Cycle, accesses: &[Inst], may_stop: bool) -> bool {
        let (editor, cycles, tree) = (self.editor, self.editor.cycles(), self.editor.dominators());
        let header = cycles.header(cycle);
        let goes_on = |&inst: &Inst| {
            !editor
                .behavior_of(inst)
                .intersects(Behavior::TRAPS | Behavior::MAY_NOT_RETURN | Behavior::EFFECTS)
        };
        let leaves = |&block: &Block| {
            editor.successors_of(block).any(|it| it == header || !cycles.contains(cycle, it))
        };
        let is_passed = |&access: &Inst| {
            cycles
                .blocks(cycle)
                .filter(leaves)
                .all(|it| tree.dominates(editor.block_of(access), it))
        };
        editor.instructions_of(header).take_while(goes_on).any(|inst| accesses.contains(&inst))
            || !may_stop
                && cycles.children(cycle).next().is_none()
                && accesses.iter().take(MOST_LOCATIONS).any(is_passed)
    }
}

fn is_access_of(
    editor: &Editor,
    aliases: &AliasInfoOf<Editor>,
    inst: Inst,
    model: Inst,
    place: &Place,
) -> bool {
    matches!(aliases.places(inst), [own] if own.size() == place.size() && own.bytes_within(place).is_some())
        && is_plain(editor, inst)
        && editor.ty(held(editor, inst)) == editor.ty(held(editor, model))
}

fn apply(editor: &mut Editor, plan: &Plan, slots: &mut Vec<Value>) -> Option<()> {
    let (flags, first) = (editor.target_ir().access_flags, editor.start(editor.entry_blocks()[0])?);
    let can_hold = |it: &&Location| {
        let value = held(editor, it.model);
        editor.can_join(value)
            && editor.ty(value) != Type::UNKNOWN
            && [Op::Slot, Op::Load, Op::Store]
                .iter()
                .all(|&op| editor.can_make(op, flags, editor.ty(value)))
    };
    let locations = Vec::from_iter(plan.locations.iter().filter(can_hold));
    editor.target_ir().address.and(locations.first())?;
    // An edge from another loop may have been split since.
    let entering =
        editor.incoming_edges(plan.header).filter(|it| plan.back_edges.binary_search(it).is_err());
    let preheader = editor.split_predecessors(&Vec::from_iter(entering))?;
    let exits = plan.exits.iter().filter(|_| locations.iter().any(|it| it.can_sink));
    let exits: Option<Vec<_>> = exits.map(|&edge| editor.split_edge(edge)).collect();
    for &&Location { ref accesses, model, must_load, can_sink } in &locations {
        let (ty, address) = (editor.ty(held(editor, model)), editor.operand(model, 1));
        // The model may not run, so nothing is known of the alignment.
        let (mut memory, own) = (*editor.access(model), Access::new(editor.access(model).size, 0));
        (memory.align, memory.region) = (1, None);
        let slot = editor.build_access(first, Op::Slot, ty, own, &[])?;
        let slot = editor.results(slot)[0];
        slots.push(slot);
        let load = |editor: &mut Editor, next, from, access| {
            editor
                .build_access(next, Op::Load, ty, access, &[from])
                .and_then(|it| editor.result(it))
        };
        if must_load {
            let next = editor.terminator(preheader);
            let value = load(editor, next, address, memory)?;
            editor.build_access(next, Op::Store, ty, own, &[value, slot]);
        }
        let exits = exits.as_ref().filter(|_| can_sink);
        for &exit in exits.into_iter().flatten() {
            let next = editor.terminator(exit);
            let value = load(editor, next, slot, own)?;
            editor.build_access(next, Op::Store, ty, memory, &[value, address]);
        }
        for &inst in accesses {
            if editor.op(inst) == Op::Load {
                let value = load(editor, inst, slot, own)?;
                editor.replace_instruction(inst, value);
            } else {
                editor.build_access(inst, Op::Store, ty, own, &[editor.operand(inst, 0), slot]);
                exits.into_iter().for_each(|_| editor.remove_instruction(inst));
            }
        }
    }
    Some(())
}
