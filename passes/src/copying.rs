//! What the passes that copy blocks share: what may be copied, and a budget for repairing SSA form.

use meetpoint::edit::{Block, Editor, Inst};
use meetpoint::meaning::{Behavior, Flags};

/// A copied value that is read elsewhere may need a join in every block. A round may risk this many
/// inputs for each edge of the function, and for so many further edges.
const MOST_REPAIRED: usize = 16;
const SPARE_EDGES: usize = 1 << 18;

pub(crate) struct Repairs {
    most: usize,
    spent: usize,
}

impl Repairs {
    pub(crate) fn new(editor: &Editor) -> Self {
        let edge_count: usize = editor.layout().map(|block| editor.out_degree(block)).sum();
        Self { most: MOST_REPAIRED * (edge_count + SPARE_EDGES) / edge_count.max(1), spent: 0 }
    }

    /// Pays for copying `blocks`, if there is enough left.
    pub(crate) fn allow(&mut self, editor: &Editor, blocks: &[Block]) -> bool {
        let cost: usize = blocks.iter().map(|&block| escaping_values(editor, block)).sum();
        let is_allowed = self.spent + cost <= self.most;
        self.spent += if is_allowed { cost } else { 0 };
        is_allowed
    }

    /// Whether a value of those blocks is read outside its block.
    pub(crate) fn are_needed(&self) -> bool {
        self.spent > 0
    }
}

/// A bound on how many values of `block` are read outside it.
fn escaping_values(editor: &Editor, block: Block) -> usize {
    let insts = editor.instructions_of(block);
    let values = editor.joins(block).iter().chain(insts.clone().flat_map(|it| editor.results(it)));
    let inputs = editor.edges_from(block).flat_map(|edge| editor.inputs(edge));
    let reads = insts.flat_map(|inst| editor.operands_of(inst)).chain(inputs);
    let uses: usize = values.clone().map(|&value| editor.use_count(value)).sum();
    values.count().min(uses - reads.filter(|&it| editor.home(it) == Some(block)).count())
}

/// Whether a copy of `inst` on another path means what it does.
pub(crate) fn is_copyable(editor: &Editor, inst: Inst) -> bool {
    !editor.behavior_of(inst).intersects(Behavior::CONVERGENT | Behavior::BARRIER)
        && !editor.flags(inst).contains(Flags::NO_COPY)
}
