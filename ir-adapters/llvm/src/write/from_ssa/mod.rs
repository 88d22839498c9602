//! Replacing phis with stack slots.

mod dispatch;
mod frames;
mod rules;

use meetpoint::Edge;
use meetpoint::edit::{CopyListOf, EditCfg, EditCopies, Input, Refusal};
use meetpoint::ssa::{CopyPlace, DestructError, DestructionOf, Location, destruct};
use meetpoint_text::Span;
use rustc_hash::{FxHashMap, FxHashSet};

use self::dispatch::Dispatches;
use self::rules::Obstacle;
use crate::edit::Term;
use crate::error::{Error, Result};
use crate::syntax::{OperandSyntax, Role};
use crate::{Block, Function, Inst, Instruction, Opcode, Operand, OperandKind, Value};

impl Function<'_> {
    /// Replaces each phi with a stack slot, which its predecessors store to and its block loads.
    ///
    /// An edge is split only where it leaves an `invoke` or `callbr` that has a result, where it passes
    /// a constant that may trap, or in a coroutine. The block of a `catchswitch` can hold no load or
    /// store, so those go in the blocks before and after it.
    ///
    /// # Errors
    ///
    /// If the function is not in SSA form or has an unknown instruction; if an exception pad reads a phi
    /// that cannot be loaded before it; if a constant that may trap is passed on an edge that cannot be
    /// split; if a phi has a type that is not known to fit on the stack; or if the result would be too
    /// large.
    pub fn demote_phis(&mut self) -> Result<()> {
        self.check_editable()?;
        if self.all_instructions().all(|inst| inst.opcode() != Opcode::Phi) {
            return Ok(());
        }
        let plan = destruct(self).map_err(|error| self.refuse_destruction(error))?;
        plan.apply(self).map(drop).map_err(|refusal| match self.find_obstacle() {
            Some(Obstacle { operand: Some(input), reason, .. }) => {
                self.refusal(input.span(), reason)
            }
            _ => self.refused(&refusal),
        })
    }

    fn refuse_destruction(&self, error: DestructError<Block, Inst, Value>) -> Error {
        let cause = error.describe(|b| self.written_block_name(b), |v| self.value_name(v));
        self.refusal(self.terminator(error.block()).span(), cause)
    }
}

impl EditCopies for Function<'_> {
    fn check_copies(
        &self,
        _: &DestructionOf<Self>,
    ) -> std::result::Result<(), Refusal<Block, Inst>> {
        let refusal =
            |it: Obstacle<'_>| Refusal::new(it.inst.block(), Some(it.inst.id()), it.reason);
        self.find_obstacle().map(refusal).map_or(Ok(()), Err)
    }

    /// No value shares a name, so none gets a new one.
    fn insert_copies(
        &mut self,
        _: &dyn Fn(Value) -> Value,
        temporaries: &[Value],
        copies: &[CopyListOf<Self>],
    ) {
        let mut dispatches = Dispatches::new(self);
        let mut demoter = Demoter {
            function: self,
            slots: Vec::new(),
            last_at_head: FxHashMap::default(),
            phis: FxHashMap::default(),
            second_slots: FxHashMap::default(),
            deferred: Vec::new(),
        };
        temporaries.iter().for_each(|&phi| demoter.add_slot(phi));
        // Lines that are added at one place keep their order, so loads must come before their readers.
        if let Some(dispatches) = &dispatches {
            demoter.land_dispatch_phis(dispatches);
        }
        copies.iter().for_each(|copies| demoter.add_copies(copies));
        if let Some(dispatches) = &mut dispatches {
            demoter.store_in_throwers(dispatches);
            demoter.load_at_uses();
        }
    }
}

#[derive(Clone, Copy)]
struct Slot<'m> {
    /// The phi that it replaces, with its block and its result.
    phi: Inst,
    block: Block,
    value: Value,
    ty: &'m str,
    address: Value,
}

struct Demoter<'f, 'm> {
    function: &'f mut Function<'m>,
    slots: Vec<Slot<'m>>,
    /// The last line that has been added at the start of each block.
    last_at_head: FxHashMap<Block, Inst>,
    /// The phi that defined each value, if there are dispatch blocks.
    phis: FxHashMap<Value, Inst>,
    /// For the phis that are loaded at each use: the slot that keeps their value.
    second_slots: FxHashMap<Value, Slot<'m>>,
    /// The stores that are left to the throwers of a pad: the pad, the slot and its content.
    deferred: Vec<(Block, usize, Term)>,
}

impl<'m> Demoter<'_, 'm> {
    fn add_slot(&mut self, value: Value) {
        let phi = self.function.definition(value).expect("only phis get slots");
        let (ty, block, phi) =
            (self.function.module().slice(phi.data.syntax.ty), phi.block(), phi.id());
        self.function.name_if_numbered(value, "phi");
        // LLVM moves into a coroutine's frame each slot with accesses on both sides of a suspend,
        // and none lies between a store to this one and its load.
        let is_coroutine = self.function.is_unsplit_coroutine();
        let mark = if is_coroutine { ", !coro.outside.frame !{}" } else { "" };
        let address = self.allocate(ty, value, ".slot", mark);
        self.slots.push(Slot { phi, block, value, ty, address });
    }

    /// Adds an `alloca`, which is named after the value that it holds.
    fn allocate(
        &mut self,
        ty: &str,
        held: Value,
        ending: &'static str,
        attachments: &str,
    ) -> Value {
        let space = self.address_space();
        let comma = if space.is_empty() { "" } else { "," };
        let alloca = self.function.make(&format!("alloca {ty}{comma}{space}{attachments}"), &[]);
        self.insert_after_head(self.function.entry(), [alloca]);
        self.function.add_result(alloca, Some(held), ending)
    }

    fn address_space(&self) -> String {
        match self.function.module().stack_address_space() {
            Some(0) | None => String::new(),
            Some(space) => format!(" addrspace({space})"),
        }
    }

    fn pointer_type(&self, slot: Slot<'m>) -> String {
        match self.function.module().has_typed_pointers() {
            true => format!("{}{}*", slot.ty, self.address_space()),
            false => format!("ptr{}", self.address_space()),
        }
    }

    fn load(&mut self, slot: Slot<'m>) -> Inst {
        let mut load = format!("load {}, {} %0", slot.ty, self.pointer_type(slot));
        let place = self.function.instruction(slot.phi).attachment("dbg");
        load.extend(place.into_iter().flat_map(|node| [", !dbg ", node]));
        self.function.make(&load, &[Term::value(slot.address)])
    }

    /// A load that defines what the phi did.
    fn load_phi(&mut self, slot: Slot<'m>) -> Inst {
        let load = self.load(slot);
        self.function.set_result(load, slot.value);
        load
    }

    fn load_anew(&mut self, slot: Slot<'m>) -> (Inst, Value) {
        let load = self.load(slot);
        (load, self.function.add_result(load, Some(slot.value), "."))
    }

    fn store(&mut self, slot: Slot<'m>, content: Term) -> Inst {
        let store = format!("store {} %0, {} %0", slot.ty, self.pointer_type(slot));
        self.function.make(&store, &[content, Term::value(slot.address)])
    }

    fn add_copies(&mut self, copies: &CopyListOf<Function<'m>>) {
        let block = match copies.place {
            CopyPlace::Start(block) => block,
            CopyPlace::Before(inst) => self.function.instruction(inst).block(),
            CopyPlace::End(block) | CopyPlace::Edge(Edge { from: block, .. }) => block,
        };
        let (mut lines, mut stores) = (Vec::new(), Vec::new());
        for &step in &copies.steps {
            let (index, content) = match step {
                (Location::Value(_), Input::Value(Location::Temporary(slot))) => (slot, None),
                (Location::Temporary(slot), input) => {
                    (slot, Some(self.function.term(input.map(value_at))))
                }
                _ => unreachable!("values that cannot share a name are copied only through slots"),
            };
            match (content, copies.place) {
                _ if self.function.is_dispatch(self.slots[index].block) => {}
                (None, _) => lines.push(self.load_phi(self.slots[index])),
                (Some(content), _) if self.function.is_dispatch(block) => {
                    self.deferred.push((block, index, content));
                }
                (Some(content), CopyPlace::Start(_)) => self.push_store(index, content, &mut lines),
                (Some(content), _) => stores.push((index, content)),
            }
        }
        self.insert_after_head(block, lines);
        if !stores.is_empty() {
            self.store_before_branch(block, &stores);
        }
    }

    /// Adds the store to `lines`, after a load of `content` if that needs one.
    fn push_store(&mut self, slot: usize, mut content: Term, lines: &mut Vec<Inst>) {
        if let OperandKind::Value(value) = content.kind
            && let Some(&second) = self.second_slots.get(&value)
        {
            let (load, value) = self.load_anew(second);
            lines.push(load);
            content = Term::value(value);
        }
        lines.push(self.store(self.slots[slot], content));
    }

    /// Puts `stores` at the end of `from`, or on their edges where other paths must not run them.
    fn store_before_branch(&mut self, from: Block, stores: &[(usize, Term)]) {
        let targets = self.function.successors_of(from).to_vec();
        let edges = || targets.iter().enumerate().map(|(slot, &to)| (Edge { from, slot }, to));
        let fixed = edges().filter(|&(edge, _)| !self.function.can_insert_block(edge));
        let fixed: FxHashSet<_> = fixed.map(|(_, target)| target).collect();
        let mut before = Vec::new();
        // By target: its edges, and the lines to put on them.
        let mut on_edges = FxHashMap::<_, (Vec<_>, Vec<_>)>::default();
        for &(slot, content) in stores {
            let target = self.slots[slot].block;
            let waits =
                targets.len() > 1 && self.is_harmful_early(content) && !fixed.contains(&target);
            let lines =
                if waits { &mut on_edges.entry(target).or_default().1 } else { &mut before };
            self.push_store(slot, content, lines);
        }
        self.insert_at_end(from, before);
        for (edge, target) in edges() {
            on_edges.entry(target).and_modify(|(edges, _)| edges.push(edge));
        }
        for &target in &targets {
            if let Some((edges, lines)) = on_edges.remove(&target) {
                let block = self.function.insert_block(&edges, target);
                self.insert_at_end(block, lines);
            }
        }
    }

    /// Whether storing `content` could do harm on a path that does not lead to its phi.
    fn is_harmful_early(&self, Term { kind, span }: Term) -> bool {
        let constant = OperandSyntax::new(kind, Role::Plain, Span::default(), span);
        match kind {
            // It may have to be fetched from a coroutine's frame, which some paths have freed.
            OperandKind::Value(_) => self.function.is_unsplit_coroutine(),
            _ => Operand::new(self.function.module(), constant).may_trap(),
        }
    }

    fn insert_at_end(&mut self, block: Block, lines: Vec<Inst>) {
        let terminator = self.function.terminator(block).id();
        lines.into_iter().for_each(|line| self.function.insert_before(line, terminator));
    }

    /// Puts `lines` after the exception pad of `block`, and after those that were put there before.
    fn insert_after_head(&mut self, block: Block, lines: impl IntoIterator<Item = Inst>) {
        for line in lines {
            let pad =
                || self.function.last_of_head(block).filter(|it| !it.opcode().is_terminator());
            let previous =
                self.last_at_head.insert(block, line).or_else(|| pad().map(Instruction::id));
            self.function.insert_after(line, block, previous);
        }
    }
}

fn value_at(location: Location<Value>) -> Value {
    let Location::Value(value) = location else { unreachable!("no slot is copied to another") };
    value
}
