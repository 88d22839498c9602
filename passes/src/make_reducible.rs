//! Gives every cycle one entry.
//!
//! # Algorithm
//!
//! [`dispatches`] says which edges must pass through a dispatch. The edges that enter one case, and
//! those that return to it, are each gathered in a *port*: a block that only jumps. The ports are
//! then led to a new block, which branches on a selector. That keeps dominance, so no value needs
//! repair. Only the inputs of the cases' joins must be carried through the dispatch.
//!
//! A join there for each join of each case would need a number of inputs that is quadratic in the
//! cases. So the cases share: the `k`-th join of one type, in any case, travels in the same *lane*.
//! Ports that use few of the lanes meet in a narrower block first, so that one case with many joins
//! does not make all the others pass as many undefined inputs.
//!
//! # Complexity
//!
//! Linear time and growth, given a few types, beyond finding the cycles and sorting the ports.

use alloc::vec::Vec;
use core::cmp::Reverse;

use meetpoint::Edge;
use meetpoint::edit::{Block, Editable, Editor, Refusal, RefusalOf, Value};
use meetpoint::meaning::{Flags, Int, Op, Type};
use meetpoint::structure::{Case, dispatches};

/// Up to this many narrow ports are led straight to a wide block, which saves them a jump.
const MOST_NARROW_PORTS: usize = 4;

/// Makes each irreducible cycle start with a branch on a new selector, and tells whether there were
/// any. No block is copied, and the rest of the code is left as it is.
///
/// # Errors
///
/// If an edge into such a cycle, or back to its header, cannot be split, as an unwind or an indirect
/// branch cannot; or if such a cycle holds one of several entries. The refusal names the block that
/// is entered.
pub fn make_reducible<C: Editable + ?Sized>(code: &mut C) -> Result<bool, RefusalOf<C>> {
    code.try_edit(run)
}

fn run(editor: &mut Editor) -> Result<bool, Refusal> {
    if !editor.cycles().has_irreducible_cycle() {
        return Ok(false);
    }
    let dispatches = dispatches(&*editor);
    let can_dispatch =
        editor.can_make(Op::Switch, Flags::NONE, Type::Int(editor.target_ir().selector_width));
    for case in dispatches.iter().flatten() {
        let mut edges = case.entering.iter().chain(&case.returning);
        if editor.is_entry(case.block)
            || !can_dispatch
            || !edges.all(|&edge| editor.can_insert_block(edge))
        {
            return Err(refusal(case.block));
        }
    }
    dispatches.iter().try_for_each(|cases| add_dispatch(editor, cases))?;
    Ok(true)
}

fn refusal(entry: Block) -> Refusal {
    let reason =
        "an irreducible cycle is entered here in a way that cannot be led through a dispatch";
    Refusal::new(entry, None, reason)
}

/// A block that only jumps, on its way to a dispatch.
struct Port {
    jump: Edge<Block>,
    /// The case that the jump leads to for now.
    target: Block,
    selector: Value,
    /// What it passes, by lane.
    inputs: Vec<(Lane, Value)>,
}

/// The `nth` join, in any case, whose type is the `kind`-th to have been met.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Lane {
    kind: usize,
    nth: usize,
}

/// A block where ports meet: the dispatch, or a narrower one on the way there.
struct Hub {
    block: Block,
    /// Ascending, each with its join.
    lanes: Vec<(Lane, Value)>,
    selector: Value,
}

impl Hub {
    fn index(&self, lane: Lane) -> usize {
        self.lanes.partition_point(|&(other, _)| other < lane)
    }
}

/// Each step leaves code that does what it did, so a refusal can come at any time.
fn add_dispatch(editor: &mut Editor, cases: &[Case<Block>]) -> Result<(), Refusal> {
    // For each kind, its type and a value that has it.
    let mut kinds = Vec::new();
    let lanes: Vec<_> = cases.iter().map(|case| lanes_of(editor, case.block, &mut kinds)).collect();
    // A block that both sides passed through would be a second entry of the cycle.
    let (mut entering, mut returning) = (Vec::new(), Vec::new());
    for (number, (case, lanes)) in cases.iter().zip(&lanes).enumerate() {
        for (edges, ports) in [(&case.entering, &mut entering), (&case.returning, &mut returning)] {
            if !edges.is_empty() {
                let jump = gather(editor, edges).ok_or_else(|| refusal(case.block))?;
                let inputs = lanes.iter().copied().zip(editor.inputs(jump)).collect();
                let selector =
                    editor.integer(Int::new(editor.target_ir().selector_width, number as i128));
                ports.push(Port { jump, target: case.block, selector, inputs });
            }
        }
    }
    for ports in [&mut entering, &mut returning] {
        ports.sort_by_key(|port| Reverse(port.inputs.len()));
    }

    let dispatch = open_hub(editor, &entering[0], lanes.iter().flatten().copied(), &kinds)?;
    let targets: Vec<_> = cases.iter().map(|case| case.block).collect();
    let input = |case: usize, join: usize| dispatch.lanes[dispatch.index(lanes[case][join])].1;
    if !editor.make_dispatch(dispatch.block, dispatch.selector, &targets, input) {
        return Err(refusal(targets[0]));
    }
    lead_all(editor, &entering[1..], &dispatch, &kinds)?;
    lead_all(editor, &returning, &dispatch, &kinds)
}

/// The lane of each join of `block`. New types are added to `kinds`.
fn lanes_of(editor: &Editor, block: Block, kinds: &mut Vec<(Type, Value)>) -> Vec<Lane> {
    let mut counts = Vec::new();
    let lane = |&join: &Value| {
        let known = kinds.iter().position(|&(ty, _)| ty == editor.ty(join));
        let kind = known.unwrap_or(kinds.len());
        kinds.extend(known.is_none().then_some((editor.ty(join), join)));
        counts.resize(kinds.len(), 0);
        counts[kind] += 1;
        Lane { kind, nth: counts[kind] - 1 }
    };
    editor.joins(block).iter().map(lane).collect()
}

/// The jump of a port for `edges`, which all lead to one block.
fn gather(editor: &mut Editor, edges: &[Edge<Block>]) -> Option<Edge<Block>> {
    let is_free_jump = |edge: Edge<Block>| {
        editor.only_jumps(edge.from) && editor.can_redirect(edge, editor.target(edge))
    };
    match *edges {
        [only] if is_free_jump(only) => Some(only),
        _ => Some(Edge { from: editor.split_predecessors(edges)?, slot: 0 }),
    }
}

/// Puts a hub with these lanes on the jump of `first`. It goes on to that port's target for now.
fn open_hub(
    editor: &mut Editor,
    first: &Port,
    lanes: impl Iterator<Item = Lane>,
    kinds: &[(Type, Value)],
) -> Result<Hub, Refusal> {
    let mut lanes: Vec<_> = lanes.collect();
    lanes.sort_unstable();
    lanes.dedup();
    let selector = editor.ty(first.selector);
    let block = editor.split_edge(first.jump).ok_or_else(|| refusal(first.target))?;
    let mut add = |ty, like: Option<Value>| {
        let join = editor.add_typed_join(block, ty, |editor, _| editor.undefined(ty));
        like.into_iter().for_each(|like| editor.name_after(join, like));
        join
    };
    let lanes = lanes
        .into_iter()
        .map(|lane| (lane, add(kinds[lane.kind].0, Some(kinds[lane.kind].1))))
        .collect();
    let hub = Hub { block, lanes, selector: add(selector, None) };
    for (index, input) in row(editor, first, &hub).into_iter().enumerate() {
        editor.set_input(first.jump, index, input);
    }
    Ok(hub)
}

/// What `port` passes to each join of `hub`.
fn row(editor: &mut Editor, port: &Port, hub: &Hub) -> Vec<Value> {
    let mut row: Vec<_> =
        hub.lanes.iter().map(|&(_, join)| editor.undefined(editor.ty(join))).collect();
    port.inputs.iter().for_each(|&(lane, input)| row[hub.index(lane)] = input);
    row.push(port.selector);
    row
}

/// Leads `ports`, the widest first, to `dispatch`. Whenever their width has halved, the rest go
/// through a new hub.
fn lead_all(
    editor: &mut Editor,
    ports: &[Port],
    dispatch: &Hub,
    kinds: &[(Type, Value)],
) -> Result<(), Refusal> {
    let (mut narrowest, mut width) = (None, dispatch.lanes.len());
    for (index, port) in ports.iter().enumerate() {
        let (hub, rest) = (narrowest.as_ref().unwrap_or(dispatch), &ports[index..]);
        if 2 * port.inputs.len() + 2 > width || rest.len() <= MOST_NARROW_PORTS {
            lead(editor, port, hub)?;
            continue;
        }
        let lanes = rest.iter().flat_map(|port| port.inputs.iter().map(|&(lane, _)| lane));
        let narrower = open_hub(editor, port, lanes, kinds)?;
        let onward = Port {
            jump: Edge { from: narrower.block, slot: 0 },
            target: port.target,
            selector: narrower.selector,
            inputs: narrower.lanes.clone(),
        };
        lead(editor, &onward, hub)?;
        (narrowest, width) = (Some(narrower), port.inputs.len());
    }
    Ok(())
}

fn lead(editor: &mut Editor, port: &Port, hub: &Hub) -> Result<(), Refusal> {
    let row = row(editor, port, hub);
    let is_done = editor.redirect_edge(port.jump, hub.block, &row);
    is_done.then_some(()).ok_or_else(|| refusal(port.target))
}
