//! Making selects of small diamonds and triangles.

use alloc::vec::Vec;

use meetpoint::Edge;
use meetpoint::edit::{Block, Editor, Inst, Value};
use meetpoint::meaning::{Behavior, Flags, Op};

/// Both arms will run, so they may hold only so many instructions together, counting the selects.
const MOST_INSTRUCTIONS: usize = 3;

/// How many blocks an arm may have.
const MOST_BLOCKS: usize = 3;

/// The block whose branch is the nearest above `edge`, if only jumps lie between.
pub(super) fn head_above(editor: &Editor, edge: Edge<Block>) -> Option<Block> {
    let above = |&block: &Block| Some(only_edge_into(editor, block)?.from);
    let mut blocks = core::iter::successors(Some(edge.from), above).take(1 + MOST_BLOCKS);
    let head = blocks.find(|&block| editor.op(editor.terminator(block)) != Op::Jump)?;
    (editor.op(editor.terminator(head)) == Op::Branch).then_some(head)
}

fn only_edge_into(editor: &Editor, block: Block) -> Option<Edge<Block>> {
    editor.incoming_edges(block).next().filter(|_| editor.in_degree(block) == 1)
}

#[derive(Default)]
struct Arms {
    blocks: Vec<Block>,
    insts: Vec<Inst>,
    /// Each instruction that repeats one of `insts`, with that.
    twins: Vec<(Inst, Inst)>,
}

impl Arms {
    /// Follows `edge` to `end` through blocks that may run needlessly, and returns the last edge.
    fn follow(
        &mut self,
        editor: &Editor,
        mut edge: Edge<Block>,
        end: Block,
    ) -> Option<Edge<Block>> {
        for _ in 0..=MOST_BLOCKS {
            let block = editor.target(edge);
            if block == end {
                return editor.can_redirect(edge, end).then_some(edge);
            }
            let last = editor.terminator(block);
            if editor.op(last) != Op::Jump
                || editor.in_degree(block) > 1
                || editor.is_pinned(block)
                || !editor.joins(block).is_empty()
            {
                return None;
            }
            for inst in editor.instructions_of(block).filter(|&inst| inst != last) {
                let kind = |it| (editor.op(it), editor.flags(it).without(Flags::PROMISES));
                let is_same = |&&it: &&Inst| {
                    kind(it) == kind(inst)
                        && editor
                            .result(it)
                            .zip(editor.result(inst))
                            .is_some_and(|(a, b)| editor.ty(a) == editor.ty(b))
                        && editor.operands_of(it).eq(editor.operands_of(inst))
                };
                match self.insts.iter().find(is_same) {
                    _ if self.insts.len().max(self.twins.len()) > MOST_INSTRUCTIONS
                        || !is_cheap(editor, inst) =>
                    {
                        return None;
                    }
                    Some(&twin) => self.twins.push((inst, twin)),
                    None => self.insts.push(inst),
                }
            }
            self.blocks.push(block);
            edge = Edge { from: block, slot: 0 };
        }
        None
    }
}

fn is_cheap(editor: &Editor, inst: Inst) -> bool {
    use Op::*;
    let harmless = Behavior::OPAQUE | Behavior::WELL_DEFINED_RESULT;
    let op = editor.op(inst);
    !matches!(op, Opaque | Call | Load | UDiv | SDiv | URem | SRem | FAdd | FSub | FMul | FDiv)
        && harmless.contains(editor.behavior_of(inst))
}

/// Whether `end` has one join, which picks between the two values that the branch of `head` compares.
pub(super) fn picks_extreme(editor: &Editor, head: Block, end: Block) -> bool {
    let test = editor.definition(editor.operand(editor.terminator(head), 0));
    let compared = test.filter(|&it| matches!(editor.op(it), Op::Compare(_)));
    compared.and_then(|it| editor.operand_array::<2>(it)).is_some_and(|both| {
        let mut inputs = editor.incoming_edges(end).flat_map(|edge| editor.inputs(edge));
        editor.joins(end).len() == 1
            && editor.in_degree(end) == 2
            && inputs.all(|it| both.contains(&it))
    })
}

/// If both edges of the branch that ends `head` soon come to `end`, runs both arms in `head`, and picks
/// among their results. Returns the first instruction that is new there, or else the new jump.
pub(super) fn flatten(editor: &mut Editor, head: Block, end: Block) -> Option<Inst> {
    let (mut arms, branch) = (Arms::default(), editor.terminator(head));
    let first = arms.follow(editor, Edge { from: head, slot: 0 }, end)?;
    let second = arms.follow(editor, Edge { from: head, slot: 1 }, end)?;
    let pairs: Vec<(Value, Value)> = editor.inputs(first).zip(editor.inputs(second)).collect();
    let mut differing = pairs.iter().filter(|(a, b)| a != b);
    // A constant may be undefined behaviour to work out.
    let can_pick = |&value: &Value| {
        editor.can_make(Op::Select, Flags::NONE, editor.ty(value))
            && !editor.is_made(value)
            && editor.constant(value).is_none_or(|it| Behavior::OPAQUE.contains(it.behavior()))
    };
    if arms.insts.len() + differing.clone().count() > MOST_INSTRUCTIONS
        || !differing.all(|(a, b)| can_pick(a) && can_pick(b))
        || editor.target_ir().values_can_expire
    {
        return None;
    }
    let (condition, mut made) = (editor.operand(branch, 0), arms.insts.first().copied());
    arms.insts.iter().for_each(|&inst| editor.move_before(inst, branch));
    for (inst, twin) in arms.twins {
        editor.share_promises(twin, inst);
        editor.replace_instruction(inst, editor.results(twin)[0]);
    }
    let mut inputs = Vec::with_capacity(pairs.len());
    for (index, (a, b)) in pairs.into_iter().enumerate() {
        let (a, b) = (editor.resolve(a), editor.resolve(b));
        let mut input = a;
        if a != b {
            input =
                editor.build(branch, Op::Select, Flags::NONE, editor.ty(a), &[condition, a, b])?;
            editor.name_after(input, editor.joins(end)[index]);
            made = made.or(editor.definition(input));
        }
        inputs.push(input);
    }
    editor.set_terminator(head, Op::Jump, &[], &[end], |_, index| inputs[index]);
    editor.remove_dead_blocks(&arms.blocks);
    made.or(Some(branch))
}
