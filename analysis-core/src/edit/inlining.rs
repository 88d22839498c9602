//! Putting a copy of a callee in the place of a call.

use alloc::boxed::Box;
use alloc::vec::Vec;

use super::editor::{Definition, Extra, InstData, add_run, run_of};
use super::{Block, BlockRule, EdgeRule, Editor, Frame, Inst, Value};
use crate::Edge;
use crate::index::{Packed, Table};
use crate::meaning::{Access, Behavior, Constant, Detail, Flags, Head, Op, Unwinding};

/// How many inlined calls deep an instruction may lie. Each must be named in its debug location.
const MOST_DEPTH: u32 = 48;

/// A call that has been inlined.
#[derive(Clone, Copy)]
pub(super) struct FrameData {
    pub(super) function: u32,
    /// The frame of the call, and the instruction that it was read as there.
    pub(super) outer: Packed<Frame>,
    pub(super) call: Packed<Inst>,
    depth: u32,
}

impl Editor {
    /// Whether all of this function can stand in another. It takes linear time.
    pub fn is_inlinable(&self) -> bool {
        let is_bound = |inst| {
            let stays = Flags::NO_COPY | Flags::STAYS_AT_END | Flags::ESCAPED;
            let grows_stack = self.extra(inst).detail.grows_stack;
            self.flags(inst).intersects(stays | Flags::STAYS_IN_BLOCK.when(!grows_stack))
                || self.insts[inst].head.behavior.contains(Behavior::BARRIER)
                || grows_stack && self.target.stack_keys.zip(self.target.address).is_none()
                // It may be constant only while this function runs.
                || self.flags(inst).contains(Flags::IMMUTABLE)
        };
        matches!(self.entries[..], [entry] if self.in_degree(entry) == 0)
            && !self.has_left_ssa
            && !self.target.values_can_expire
            && self.layout().all(|block| {
                self.blocks[block].rule != BlockRule::Named && !self.lines(block).any(is_bound)
            })
    }

    /// Puts a copy of `callee`, the module's `function`, in the place of `call`, and tells whether it could.
    ///
    /// Slots go to the entry. If `call` has an edge for unwinding, so does each call of the copy that may
    /// unwind. This costs as much as the callee and what follows `call` in its block, so take a block's
    /// calls from the last. It can leave blocks unreachable.
    pub fn inline(&mut self, call: Inst, callee: &Self, function: u32) -> bool {
        if !callee.is_inlinable() || !self.fits(call, callee) {
            return false;
        }
        let (block, own) = (self.block_of(call), self.insts[call]);
        let is_invoke = self.terminator(block) == call;
        let Some(rest) = self.block_after(call) else { return false };
        let depth = own.frame.get().map_or(0, |outer| self.frames[outer].depth) + 1;
        let frame =
            self.frames.push(FrameData { function, outer: own.frame, call: own.origin, depth });
        let mut copy = Copying {
            pad: is_invoke.then(|| self.pad_of(block, callee)),
            values: Table::filled(callee.values.len(), Packed::NONE),
            blocks: Table::filled(callee.blocks.len(), block),
            frames: Table::filled(callee.frames.len(), Packed::NONE),
            first_mark: self.loop_notes.adopt(&callee.loop_notes),
            editor: self,
            callee,
            frame,
            rest,
        };
        copy.arguments(call);
        copy.declare(block);
        let entry = copy.blocks[callee.entries[0]];
        copy.leave(call, entry);
        callee.layout().for_each(|block| copy.block(block));
        self.has_records |= callee.has_records;
        self.contents.extend(callee.contents.iter().map(|(&global, it)| (global, it.clone())));
        self.tuples.extend(callee.tuples.iter().map(|(&tuple, it)| (tuple, it.clone())));
        true
    }

    /// Whether `call` passes and takes what `callee` does, and the IR can make what that needs.
    fn fits(&self, call: Inst, callee: &Self) -> bool {
        let (block, parameters) = (self.block_of(call), callee.joins(callee.entries[0]));
        let results = self.results(call).iter().map(|&result| self.ty(result));
        let lands = self.pad_value(block).map(|value| self.ty(value));
        let ends_well = |last| {
            let types = callee.operands_of(last).map(|value| callee.ty(value));
            match (callee.op(last), callee.extra(last).detail.unwinding) {
                (Op::Return, _) => types.eq(results.clone()),
                (_, Unwinding::Resumes) => self.terminator(block) != call || types.eq(lands),
                _ => true,
            }
        };
        let can_copy = |argument| {
            self.target.address == Some(self.ty(argument))
                && self.can_make_bulk(Op::CopyMemory, &[argument])
        };
        let is_passed = |(argument, &parameter): (Value, &Value)| {
            self.ty(argument) == callee.ty(parameter)
                && (callee.promises_of(parameter).0.copied.is_none() || can_copy(argument))
        };
        let own_depth = self.insts[call].frame.get().map_or(0, |frame| self.frames[frame].depth);
        let lines = callee.layout().flat_map(|block| callee.lines(block));
        let depths =
            lines.filter_map(|line| Some(callee.frames[callee.insts[line].frame.get()?].depth));
        self.op(call) == Op::Call
            && !self.extra(call).detail.is_irregular
            && !self.flags(call).intersects(Flags::STAYS_AT_END | Flags::STAYS_IN_BLOCK)
            && !self.target.values_can_expire
            && self.entries.len() == 1
            && self.in_degree(self.entries[0]) == 0
            && (self.terminator(block) != call || lands.is_some())
            && self.operand_count(call) == 1 + parameters.len()
            && self.operands_of(call).skip(1).zip(parameters).all(is_passed)
            && self.results(call).iter().all(|&result| self.can_join(result))
            && callee.layout().all(|block| ends_well(callee.terminator(block)))
            && own_depth + depths.max().unwrap_or(0) < MOST_DEPTH
    }

    /// If `block` has a normal edge and then one to a landing pad: what that gives.
    fn pad_value(&self, block: Block) -> Option<Value> {
        let pad = self.successors_of(block).nth(1).filter(|_| self.out_degree(block) == 2)?;
        let first =
            self.lines(pad).next().filter(|&it| self.leads_block(it) && self.next(it).is_some())?;
        self.result(first).filter(|&value| self.can_join(value))
    }

    /// A new block for what follows `call`.
    fn block_after(&mut self, call: Inst) -> Option<Block> {
        let block = self.block_of(call);
        let Some(next) = self.insts[call].next.get() else {
            return self.split_edge(Edge { from: block, slot: 0 });
        };
        if self.is_entry(block) {
            let after = core::iter::successors(Some(next), |&inst| self.next(inst));
            let slots = Vec::from_iter(after.filter(|&inst| self.op(inst) == Op::Slot));
            slots.into_iter().for_each(|slot| self.move_before(slot, self.start_of_entry()));
        }
        self.split_block(self.insts[call].next.or_out_of_bounds())
    }

    fn start_of_entry(&self) -> Inst {
        self.blocks[self.entries[0]].first.or_out_of_bounds()
    }

    /// Where the call that ends `block` unwinds to.
    fn pad_of(&mut self, block: Block, callee: &Self) -> Pad {
        let (edge, pad) = (Edge { from: block, slot: 1 }, |this: &Self| {
            this.target(Edge { from: block, slot: 1 })
        });
        let resumes =
            |block| callee.extra(callee.terminator(block)).detail.unwinding == Unwinding::Resumes;
        if callee.layout().any(resumes) && !self.only_lands(pad(self)) {
            self.split_pad(pad(self));
        }
        Pad { block: pad(self), inputs: self.inputs(edge).collect() }
    }

    /// Whether `pad` does nothing but land, and pass its values on.
    fn only_lands(&self, pad: Block) -> bool {
        let (first, last) = (self.blocks[pad].first.or_out_of_bounds(), self.terminator(pad));
        let own = self.joins(pad).iter().chain(self.results(first));
        self.next(first) == Some(last) && self.op(last) == Op::Jump && {
            let passed = self.inputs(Edge { from: pad, slot: 0 });
            own.map(|&value| self.use_count(value)).sum::<usize>()
                == passed.filter(|&value| self.home(value) == Some(pad)).count()
        }
    }

    /// Moves the landing of `handler` to a block of its own, so that plain edges can lead to the rest.
    fn split_pad(&mut self, handler: Block) {
        let (old, edges) = (
            self.blocks[handler].first.or_out_of_bounds(),
            Vec::from_iter(self.incoming_edges(handler)),
        );
        let (pad, landing) = (self.add_block(edges[0].from), self.copy_of(old));
        let joins = self.joins(handler).to_vec();
        let twin = |&join: &Value| self.add_typed_join(pad, self.ty(join), |_, _| join);
        let row = Vec::from_iter(joins.iter().map(twin));
        self.append(landing, pad);
        let led = Vec::from_iter(edges.iter().map(|&edge| self.edge_id(edge)));
        for edge in led {
            self.mirror.redirect(edge, pad);
            self.edges[edge].mark = Packed::NONE;
        }
        let jump = self.end_with_jump(pad, handler);
        self.set_row(jump, &row);
        let (value, landed) = (self.results(old)[0], self.results(landing)[0]);
        let join = self.add_typed_join(handler, self.ty(value), |_, _| landed);
        self.replace_instruction(old, join);
        self.graph_changed(|_| Box::new(move |to| to.inserted_block(pad, &edges, handler)));
    }

    fn add_empty_block(&mut self, previous: Block) -> Block {
        let block = self.add_block(previous);
        self.graph_changed(|_| Box::new(move |to| to.added_block(block, &[])));
        block
    }

    /// Gives `block` edges to `targets` in place of those that it has. They pass nothing yet.
    fn reconnect(&mut self, block: Block, targets: &[Block]) {
        self.graph_changed(|this| {
            let (old, new) = (Vec::from_iter(this.successors_of(block)), targets.to_vec());
            Box::new(move |to| to.replaced_successors(block, &old, &new))
        });
        self.disconnect(block, None);
        self.connect(block, targets);
    }
}

/// A landing pad, and what an edge to it passes.
struct Pad {
    block: Block,
    inputs: Vec<Value>,
}

/// One copy of a callee in the making. The tables go from the callee's ids to the editor's.
struct Copying<'a> {
    editor: &'a mut Editor,
    callee: &'a Editor,
    values: Table<Value, Packed<Value>>,
    blocks: Table<Block, Block>,
    frames: Table<Frame, Packed<Frame>>,
    first_mark: usize,
    frame: Frame,
    /// Where the copy returns to, and where it unwinds to.
    rest: Block,
    pad: Option<Pad>,
}

impl Copying<'_> {
    fn arguments(&mut self, call: Inst) {
        let (editor, callee) = (&mut *self.editor, self.callee);
        for (index, &parameter) in callee.joins(callee.entries[0]).iter().enumerate() {
            let mut argument = editor.operand(call, 1 + index);
            if let Some(extent) = callee.promises_of(parameter).0.copied {
                let (head, ty) = (Head::new(Op::Slot, Flags::NONE), editor.ty(argument));
                let slot = editor.insert(editor.start_of_entry(), head, Some(ty), &[]);
                let access = Access::new(extent.size, extent.align() as u32);
                editor.set_detail(slot, Detail { access, ..Detail::default() });
                let size = editor.intern(Constant::int(64, extent.size.into()));
                let source = core::mem::replace(&mut argument, editor.results(slot)[0]);
                editor.build_bulk(call, Op::CopyMemory, [argument, source, size]);
            }
            self.values[parameter] = Packed::some(argument);
        }
    }

    /// Makes the blocks, after `previous`, and the values.
    fn declare(&mut self, mut previous: Block) {
        let (editor, callee) = (&mut *self.editor, self.callee);
        for block in callee.layout() {
            previous = editor.add_empty_block(previous);
            (self.blocks[block], editor.blocks[previous].rule) =
                (previous, callee.blocks[block].rule);
            for &join in callee.joins(block).iter().filter(|_| !callee.is_entry(block)) {
                let twin = editor.add_typed_join(previous, callee.ty(join), |_, _| join);
                self.values[join] = Packed::some(twin);
            }
            for &result in callee.lines(block).flat_map(|line| callee.results(line)) {
                let twin = editor.add_value(callee.ty(result), Definition::None);
                let (new, old) = (&mut editor.values[twin], &callee.values[result]);
                (new.can_join, new.is_early) = (old.can_join, old.is_early);
                self.values[result] = Packed::some(twin);
            }
        }
    }

    /// Replaces `call` by a jump to `entry`, and its results by joins where the copy returns.
    fn leave(&mut self, call: Inst, entry: Block) {
        let (block, editor, callee) = (self.editor.block_of(call), &mut *self.editor, self.callee);
        let mut lines = callee.layout().flat_map(|block| callee.lines(block));
        let keys = editor
            .target
            .stack_keys
            .filter(|_| lines.any(|it| callee.extra(it).detail.grows_stack));
        if let Some([save, restore]) = keys {
            let saved = editor.build_opaque(
                call,
                (save, None),
                Behavior::UNKNOWN,
                editor.target.address,
                &[],
            );
            let (next, saved) =
                (editor.blocks[self.rest].first.or_out_of_bounds(), editor.results(saved)[0]);
            editor.build_opaque(next, (restore, None), Behavior::UNKNOWN, None, &[saved]);
        }
        editor.reconnect(block, &[entry]);
        for result in editor.results(call).to_vec() {
            let join = editor.add_typed_join(self.rest, editor.ty(result), |_, _| result);
            editor.name_after(join, result);
            editor.replace_value(result, join);
        }
        if editor.terminator(block) == call {
            editor.insert(call, Head::new(Op::Jump, Flags::NONE), None, &[]);
        }
        editor.discard(call);
    }

    fn value(&mut self, value: Value) -> Value {
        let (callee, value) = (self.callee, self.callee.resolve(value));
        match (callee.constant(value), self.values[value].get()) {
            (Some(&constant), _) => self.editor.intern(constant),
            (None, Some(twin)) => self.editor.resolve(twin),
            // Only a debug record, or code that never runs, reads a value that is gone.
            (None, None) => self.editor.add_value(callee.ty(value), Definition::None),
        }
    }

    /// The editor's frame for one of the callee's, which is at most `MOST_DEPTH` deep.
    fn frame(&mut self, frame: Packed<Frame>) -> Frame {
        let Some(old) = frame.get() else { return self.frame };
        self.frames[old].get().unwrap_or_else(|| {
            let (data, outer) =
                (self.callee.frames[old], self.frame(self.callee.frames[old].outer));
            let depth = self.editor.frames[outer].depth + 1;
            let new =
                self.editor.frames.push(FrameData { outer: Packed::some(outer), depth, ..data });
            self.frames[old] = Packed::some(new);
            new
        })
    }

    /// A copy of `inst` that is in no block yet.
    fn instruction(&mut self, inst: Inst) -> Inst {
        let (callee, data) = (self.callee, self.callee.insts[inst]);
        let (start, copy) = (self.editor.pool.len() as u32, self.editor.insts.end());
        for &result in callee.results(inst) {
            let twin = self.values[result].or_out_of_bounds();
            self.editor.values[twin].definition = match callee.values[result].definition {
                Definition::EdgeResult(_, slot) => Definition::EdgeResult(copy, slot),
                _ => Definition::Result(copy),
            };
            self.editor.pool.push(twin);
        }
        for &operand in &callee.pool[data.operands()] {
            let mut twin = self.value(operand);
            if !data.head.op.is_record() {
                self.editor.acquire(twin);
            }
            if callee.constant(operand).is_none() {
                twin = self.editor.as_read(twin);
            }
            self.editor.pool.push(twin);
        }
        let (frame, editor) = (Packed::some(self.frame(data.frame)), &mut *self.editor);
        let mut extra = 0;
        if data.extra != 0 {
            let old = callee.extra(inst);
            extra = editor.extras.len() as u32;
            editor.extras.push(Extra {
                detail: old.detail,
                locations: add_run(
                    &mut editor.locations,
                    run_of(&callee.locations, &old.locations),
                ),
                roles: add_run(&mut editor.roles, run_of(&callee.roles, &old.roles)),
                fields: add_run(&mut editor.fields, run_of(&callee.fields, &old.fields)),
                tags: add_run(&mut editor.tags, run_of(&callee.tags, &old.tags)),
            });
        }
        editor.insts.push(InstData { start, extra, frame, copy: 0, is_read: false, ..data })
    }

    fn block(&mut self, old: Block) {
        let (callee, mut block, last) =
            (self.callee, self.blocks[old], self.callee.terminator(old));
        for line in callee.lines(old).filter(|&line| line != last) {
            let copy = self.instruction(line);
            if callee.op(line) == Op::Slot && callee.is_entry(old) {
                self.editor.link_before(copy, self.editor.start_of_entry());
                continue;
            }
            self.editor.append(copy, block);
            let may_unwind = callee.op(line) == Op::Call
                && callee.behavior_of(line).contains(Behavior::MAY_NOT_RETURN)
                && callee.extra(line).detail.unwinding != Unwinding::Never;
            if let Some(pad) = self.pad.as_ref().filter(|_| may_unwind) {
                block = self.editor.make_invoke(copy, pad);
            }
        }
        let operands = Vec::from_iter(callee.operands_of(last).map(|it| self.value(it)));
        let resumes = callee.extra(last).detail.unwinding == Unwinding::Resumes;
        match self.pad.as_ref().filter(|_| resumes) {
            Some(pad) => {
                let (handler, row) = self.editor.way_past(pad, operands[0]);
                self.jump(block, last, handler, &row);
            }
            None if callee.op(last) == Op::Return => self.jump(block, last, self.rest, &operands),
            None => self.terminator(block, old),
        }
    }

    /// Ends `block` with a jump that takes the place of the callee's `last`.
    fn jump(&mut self, block: Block, last: Inst, target: Block, row: &[Value]) {
        let old = self.callee.insts[last];
        let (frame, editor) = (Packed::some(self.frame(old.frame)), &mut *self.editor);
        let jump = editor.create(Head::new(Op::Jump, Flags::NONE), None, &[]);
        (editor.insts[jump].origin, editor.insts[jump].frame) = (old.origin, frame);
        editor.append(jump, block);
        editor.reconnect(block, &[target]);
        editor.set_row(editor.mirror.outgoing(block).start, row);
    }

    fn terminator(&mut self, block: Block, old: Block) {
        let callee = self.callee;
        let copy = self.instruction(callee.terminator(old));
        let targets = Vec::from_iter(callee.successors_of(old).map(|target| self.blocks[target]));
        self.editor.append(copy, block);
        self.editor.reconnect(block, &targets);
        for (new, old) in self.editor.mirror.outgoing(block).zip(callee.mirror.outgoing(old)) {
            let row = Vec::from_iter(callee.row(old).map(|input| self.value(input)));
            self.editor.set_row(new, &row);
            let (data, old) = (&mut self.editor.edges[new], callee.edges[old]);
            (data.rule, data.mark) =
                (old.rule, old.mark.get().map(|it| it.after(self.first_mark)).into());
        }
    }
}

impl Editor {
    /// Makes `call`, the last line of its block so far, a terminator that unwinds to `pad`. Returns the new
    /// block that it returns to.
    fn make_invoke(&mut self, call: Inst, pad: &Pad) -> Block {
        let block = self.block_of(call);
        let next = self.add_empty_block(block);
        self.insts[call].head.behavior |= Behavior::TERMINATOR;
        for place in self.insts[call].results() {
            self.values[self.pool[place]].definition = Definition::EdgeResult(call, 0);
        }
        self.reconnect(block, &[next, pad.block]);
        let unwind = self.edge_id(Edge { from: block, slot: 1 });
        self.set_row(unwind, &pad.inputs);
        self.edges[unwind].rule = EdgeRule::Fixed;
        next
    }

    /// Where `pad`, which only lands, goes on to, and what it would pass there if it had landed `value`.
    fn way_past(&self, pad: &Pad, value: Value) -> (Block, Vec<Value>) {
        let (jump, joins) = (Edge { from: pad.block, slot: 0 }, self.joins(pad.block));
        let forward = |input| match joins.iter().position(|&join| join == input) {
            Some(index) => pad.inputs[index],
            None if self.home(input) == Some(pad.block) => value,
            None => input,
        };
        (self.target(jump), self.inputs(jump).map(forward).collect())
    }
}
