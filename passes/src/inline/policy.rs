//! Which calls are worth inlining.

use meetpoint::calls::Inlining;
use meetpoint::edit::{Editor, Inst, PackedEditor};
use meetpoint::meaning::Op;

/// The most that a callee may cost beyond what inlining saves: ordinarily, with a hint, on a path that ends
/// the program, and if nothing else needs it.
const THRESHOLD: usize = 50;
const HINTED_THRESHOLD: usize = 80;
const COLD_THRESHOLD: usize = 5;
const ONLY_CALL_THRESHOLD: usize = 3000;

/// What a constant, or the address of a slot, is taken to save at each use of its parameter.
const SAVING_PER_USE: usize = 3;

/// A call that could be inlined.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Candidate<'a> {
    /// The function that makes the call.
    pub caller: &'a Editor,
    /// The call.
    pub call: Inst,
    /// The callee, simplified, and with its own calls inlined.
    pub callee: &'a PackedEditor,
    /// How often the callee reads each of its parameters.
    pub parameter_uses: &'a [usize],
    /// About how many machine instructions the callee takes.
    pub cost: usize,
    /// What the call and the callee ask for, which is neither `Always` nor `Never`.
    pub inlining: Inlining,
    /// How many cycles hold the call.
    pub loop_depth: usize,
    /// Whether the callee goes if this call does.
    pub is_only_call: bool,
}

impl Candidate<'_> {
    /// The default policy.
    pub fn is_worth_it(&self) -> bool {
        let caller = self.caller;
        let saving = |(argument, &uses): (_, &usize)| {
            let base = caller.matches(argument, Op::Offset).map_or(argument, |[base, _]| base);
            let is_slot = caller.definition(base).is_some_and(|inst| caller.op(inst) == Op::Slot);
            let is_known = is_slot || caller.constant(argument).is_some();
            1 + SAVING_PER_USE * uses * usize::from(is_known)
        };
        let saved: usize =
            caller.operands_of(self.call).skip(1).zip(self.parameter_uses).map(saving).sum();
        let last = caller.terminator(caller.block_of(self.call));
        let threshold = match self.inlining {
            _ if self.is_only_call => ONLY_CALL_THRESHOLD,
            _ if matches!(caller.op(last), Op::Unreachable | Op::Trap) => COLD_THRESHOLD,
            Inlining::Hinted => HINTED_THRESHOLD << self.loop_depth.min(1),
            _ => THRESHOLD << self.loop_depth.min(1),
        };
        self.cost <= threshold + saved.min(2 * threshold)
    }
}

/// About how many machine instructions `function` takes.
pub(super) fn cost(function: &Editor) -> usize {
    function
        .layout()
        .flat_map(|block| function.instructions_of(block))
        .map(|it| crate::cost::of(function, it))
        .sum()
}
