//! The view that takes back what passes have made of a function.

mod cold;
mod constants;
mod labels;
mod operations;
mod writer;

use std::fmt;

use cranelift_codegen::entity::EntitySet;
use cranelift_codegen::ir::{self, Block, Function, Inst, InstructionData, Value};
use meetpoint::code::{Code, Operand};
use meetpoint::edit::{BlockRule, Refusal, Target, WriteBack, WrittenOf};
use meetpoint::meaning::{
    Behavior, Description, Flags, Op, OperandRole, Semantics, Term, Type, described_behavior,
};
use meetpoint::{Cfg, Sink};

use crate::Clif;
use crate::vocabulary::core_type;

/// A Cranelift function that passes can edit.
///
/// - The function must pass Cranelift's verifier, and does so again after each edit. What is kept of it
///   keeps its ids. An edit that would give a block more than 65,535 parameters is refused.
/// - A function that changes gets one instruction for each constant and each `stack_addr` that it
///   reads, as late as can be outside every loop. An undefined value is zero.
/// - A new or merged block is cold if it can run only before or only after cold ones. An empty cold block
///   stays if it alone marks its path as cold.
/// - A value that stands for another gets its value labels too.
/// - A stack slot is promoted if it is only ever read and written from its start, with one type and byte
///   order, by plain `load`s and `store`s of its `stack_addr`. One that nothing names any more stays
///   declared, with a size of zero.
/// - Leaving SSA form turns block parameters into stack slots. Those that receive what a `try_call`
///   returns or throws remain, since nothing else can.
///
/// ```
/// use cranelift_codegen::cursor::{Cursor, FuncCursor};
/// use cranelift_codegen::ir::{Function, InstBuilder, types};
/// use meetpoint::{Edge, edit::Editable};
/// use meetpoint_cranelift::ClifMut;
///
/// let mut function = Function::new();
/// let [entry, spin] = [(); 2].map(|()| function.dfg.make_block());
/// let mut cursor = FuncCursor::new(&mut function);
/// for block in [entry, spin] {
///     cursor.insert_block(block);
///     cursor.ins().jump(spin, &[]);
/// }
/// ClifMut::new(&mut function, types::I64).edit(|editor| {
///     let last = editor.layout().last().unwrap();
///     editor.split_edge(Edge { from: last, slot: 0 })
/// })?;
/// assert!(function.block_successors(spin).eq(function.layout.last_block()));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct ClifMut<'f> {
    function: &'f mut Function,
    pointer_type: ir::Type,
    /// The values that something reads.
    used: EntitySet<Value>,
    /// The blocks by which a `get_exception_handler_address` names a `try_call`.
    named: EntitySet<Block>,
    /// The blocks that a branch with several edges leads to.
    chosen: EntitySet<Block>,
}

impl<'f> ClifMut<'f> {
    /// Prepares `function` for editing, in linear time. New stack slots get addresses of
    /// `pointer_type`.
    pub fn new(function: &'f mut Function, pointer_type: ir::Type) -> Self {
        let (used, named, chosen) = Default::default();
        let mut this = Self { function, pointer_type, used, named, chosen };
        this.survey();
        this
    }

    /// The function as it is now.
    #[inline]
    pub fn as_clif(&self) -> Clif<'_> {
        Clif(self.function)
    }

    fn survey(&mut self) {
        (self.used, self.named, self.chosen) = Default::default();
        let (clif, dfg) = (Clif(self.function), &self.function.dfg);
        for inst in clif.insts() {
            dfg.inst_values(inst).for_each(|it| _ = self.used.insert(dfg.resolve_aliases(it)));
            if let InstructionData::ExceptionHandlerAddress { block, .. } = dfg.insts[inst] {
                self.named.insert(block);
            } else if let calls @ [_, _, ..] = clif.destinations(inst) {
                calls.iter().for_each(|it| _ = self.chosen.insert(it.block(&dfg.value_lists)));
            }
        }
    }
}

impl WriteBack for ClifMut<'_> {
    fn write_back(&mut self, function: &WrittenOf<'_, Self>) -> Result<(), Refusal<Block, Inst>> {
        let written = writer::write(self.as_clif(), function, self.pointer_type);
        *self.function = written.map_err(|refusal| function.old_refusal(refusal))?;
        self.survey();
        Ok(())
    }

    fn target(&self) -> Target {
        let mut target = Target::making(operations::can_make);
        target.address = Some(core_type(self.pointer_type));
        target.places_constants = true;
        target.access_flags = operations::ACCESS;
        target
    }

    /// A block that an instruction names may not become part of the entry.
    fn block_rule(&self, block: Block) -> BlockRule {
        let is_marker = cold::is_marker(self.as_clif(), block, self.chosen.contains(block));
        if is_marker || self.named.contains(block) { BlockRule::Pinned } else { BlockRule::Free }
    }
}

impl Semantics for ClifMut<'_> {
    /// The working copy finds constant operands for itself.
    fn describe(&self, inst: Inst, out: &mut Description<Value>) {
        let Function { stencil, .. } = &*self.function;
        self.as_clif().describe_with(inst, out, Term::Value);
        if out.op() == Op::Copy && !self.used.contains(stencil.dfg.first_result(inst)) {
            // As a constant it would be no instruction of the working copy, and no pass would find it dead.
            out.clear();
            out.behaves(Behavior::PURE);
        } else if stencil.dfg.insts[inst].exception_table().is_some() {
            // The address of a handler belongs to one call.
            let is_named =
                stencil.layout.inst_block(inst).is_some_and(|it| self.named.contains(it));
            out.flag(Flags::NO_COPY.when(is_named));
        }
    }

    fn behavior(&self, inst: Inst, roles: &mut Sink<(Value, OperandRole)>) -> Behavior {
        described_behavior(self, inst, roles)
    }

    #[inline]
    fn value_type(&self, value: Value) -> Type {
        self.as_clif().value_type(value)
    }

    fn is_well_defined_argument(&self, _: Value) -> bool {
        true
    }
}

macro_rules! read_as_clif {
    ($($trait:path {
        $(type $type:ident;)* $(fn $method:ident($($name:ident: $ty:ty),*) $(-> $out:ty)?;)*
    })*) => {$(
        impl $trait for ClifMut<'_> {
            $(type $type = <Clif<'static> as $trait>::$type;)*
            $(
                #[inline]
                fn $method(&self, $($name: $ty),*) $(-> $out)? {
                    <Clif as $trait>::$method(&self.as_clif(), $($name),*)
                }
            )*
        }
    )*};
}

// Every method that `Clif` defines must be listed, or `ClifMut` would take the trait's default.
read_as_clif! {
    Cfg {
        type Block;
        type Numbering;
        fn entries(out: &mut Sink<Block>);
        fn successors(block: Block, out: &mut Sink<Block>);
        fn blocks(out: &mut Sink<Block>);
        fn block_count_hint() -> usize;
    }
    Code {
        type Inst;
        type InstNumbering;
        type Value;
        type ValueNumbering;
        fn parameters(block: Block, out: &mut Sink<Value>);
        fn instructions(block: Block, out: &mut Sink<Inst>);
        fn operands(inst: Inst, out: &mut Sink<Operand<Block, Value>>);
    }
}

impl fmt::Debug for ClifMut<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ClifMut").field(&self.function).finish()
    }
}
