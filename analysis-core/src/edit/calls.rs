//! The calls of the working copy, and what summaries add to their descriptions.

use alloc::vec::Vec;

use super::editor::Extra;
use super::{Editor, Inst, OriginsOf, PackedEditor, Refusal, WriteBack};
use crate::calls::{Inlining, Member, Summary};
use crate::meaning::{Behavior, Flags, Location, Op, Unwinding, callee_named_by};

/// The working copies of a module's functions, and the origins of each.
type ReadModule<C> = (Vec<Member<PackedEditor>>, Vec<Option<OriginsOf<C>>>);

impl Editor {
    /// Reads each body of `module` into a packed editor. [`written_in`](Self::written_in) takes the
    /// origins.
    ///
    /// # Errors
    ///
    /// The first function that cannot be [read](Self::read), and why.
    #[expect(clippy::type_complexity, reason = "a refusal is in the IR's own ids")]
    pub fn read_module<'c, C: WriteBack + ?Sized + 'c>(
        module: impl IntoIterator<Item = Member<&'c C>>,
    ) -> Result<ReadModule<C>, (u32, Refusal<C::Block, C::Inst>)> {
        let mut editor = Self::default();
        let read = |(function, Member { symbol, body }): (u32, Member<&C>)| {
            let origins =
                body.map(|code| editor.read(code)).transpose().map_err(|it| (function, it))?;
            Ok((Member { symbol, body: body.map(|_| editor.pack()) }, origins))
        };
        (0..).zip(module).map(read).collect()
    }

    /// The function that `inst` calls, if it is a direct and regular call.
    #[inline]
    pub fn callee(&self, inst: Inst) -> Option<u32> {
        let is_regular = self.op(inst) == Op::Call && !self.extra(inst).detail.is_irregular;
        callee_named_by(self.constant(is_regular.then(|| self.operand(inst, 0))?)?)
    }

    /// What `call` asks of an inliner.
    pub fn inlining(&self, call: Inst) -> Inlining {
        self.extra(call).detail.inlining
    }

    /// Whether `inst` takes stack that is freed only when the function returns.
    pub fn grows_stack(&self, inst: Inst) -> bool {
        self.extra(inst).detail.grows_stack
    }

    /// Refines the description of each call by the summary of its callee, so that every analysis and pass
    /// goes by that. This is no change to the code.
    pub fn apply_summaries(&mut self, of_callee: impl Fn(u32) -> Option<Summary>) {
        for inst in self.all_instructions() {
            if let Some(summary) = self.callee(inst).and_then(&of_callee) {
                self.refine(inst, &summary);
                self.cache.forget_code();
            }
        }
    }

    fn refine(&mut self, call: Inst, summary: &Summary) {
        let (mut extra, count) = (self.extra(call).clone(), self.operand_count(call) - 1);
        let Extra { detail, locations, .. } = &mut extra;
        let arguments = 0..count.min(63);
        let kept = arguments.clone().filter(|&index| !summary.captures(index));
        detail.uncaptured |= kept.map(|index| 2 << index).sum::<u64>();
        if !summary.unwinds {
            detail.unwinding = Unwinding::Never;
        }
        let touches = |reach: crate::calls::Reach| reach.is_elsewhere || reach.arguments != 0;
        let (reads, writes) = (touches(summary.read), touches(summary.written));
        if locations.start == locations.end && count < 64 && !summary.has_effects {
            let start = self.locations.len() as u32;
            for (reach, is_written) in [(summary.read, false), (summary.written, true)] {
                let goes = |&index: &usize| (reach.arguments >> index) & 1 == 1;
                let operands = arguments.clone().filter(goes).map(|index| Some(index + 1));
                let operands = operands.chain(reach.is_elsewhere.then_some(None));
                let location = |operand| Location { is_written, ..Location::read(operand, None) };
                self.locations.extend(operands.map(location));
            }
            *locations = start..self.locations.len() as u32;
        }
        let head = &mut self.insts[call].head;
        let ordered = Behavior::EFFECTS
            | Behavior::CHANGES_CONTEXT
            | Behavior::CLOBBERS_REGISTERS
            | Behavior::PINNED
            | Behavior::CONVERGENT.when(!head.flags.contains(Flags::NO_COPY));
        // An effect of the call may have stood for its accesses.
        let accesses = Behavior::READS_MEMORY.when(reads) | Behavior::WRITES_MEMORY.when(writes);
        if !summary.has_effects {
            let own = head.behavior | accesses.when(head.behavior.contains(Behavior::EFFECTS));
            let all = Behavior::READS_MEMORY | Behavior::WRITES_MEMORY;
            head.behavior = own.without(ordered | all.without(accesses));
        }
        let frees = Behavior::FREES_MEMORY.when(!summary.frees && !summary.has_effects);
        head.behavior = head.behavior.without(frees | Behavior::STOPS.when(!summary.stops));
        self.set_extra(call, extra);
    }

    /// Frees the cached analyses of the code.
    pub fn forget_analyses(&mut self) {
        self.cache.forget_code();
        self.cache.forget_graph();
    }
}
