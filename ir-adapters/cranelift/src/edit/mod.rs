//! The view through which a function is edited.

mod code;
mod constants;
mod copies;
mod graph;
mod literal;
mod operations;
mod reading;
mod slots;

use std::fmt;
use std::sync::OnceLock;

use cranelift_codegen::entity::EntitySet;
use cranelift_codegen::ir::{
    Block, BlockCall, ExceptionTable, Function, Inst, InstructionData, JumpTable, Type, Value,
    ValueListPool,
};
use meetpoint::Edge;
use meetpoint::edit::Refusal;

use crate::Clif;
use crate::handlers::HandlerAddresses;
pub use literal::Literal;
pub use slots::SlotOrValue;

/// A Cranelift function that passes can edit. It reads as a [`Clif`] does.
///
/// - The function must pass Cranelift's verifier, and does so again after each pass that
///   [`check_limits`](Self::check_limits) accepts.
/// - A constant that a pass needs is made at the top of the entry. An undefined value is zero.
/// - A new block is cold if it can run only before or only after cold ones. An empty cold block
///   stays if it alone marks its path as cold.
/// - A value that stands for another gets its value labels too.
/// - A stack slot is a [variable](meetpoint::ssa::Variables) if it is only ever read and written from
///   its start, with one type, by plain `load`s and `store`s of its `stack_addr`. Once promoted it
///   stays declared, with a size of zero.
/// - Leaving SSA form turns block parameters into stack slots. Those that receive what a `try_call`
///   returns or throws remain, since nothing else can.
///
/// ```
/// use cranelift_codegen::cursor::{Cursor, FuncCursor};
/// use cranelift_codegen::ir::{Function, InstBuilder, types};
/// use meetpoint::{Edge, edit::EditCfg};
/// use meetpoint_cranelift::ClifMut;
///
/// let mut function = Function::new();
/// let [entry, spin] = [(); 2].map(|()| function.dfg.make_block());
/// let mut cursor = FuncCursor::new(&mut function);
/// for block in [entry, spin] {
///     cursor.insert_block(block);
///     cursor.ins().jump(spin, &[]);
/// }
/// let back_edge = Edge { from: spin, slot: 0 };
/// let latch = ClifMut::new(&mut function, types::I64).insert_block(&[back_edge], spin);
/// assert!(function.block_successors(spin).eq([latch]));
/// ```
pub struct ClifMut<'f> {
    function: &'f mut Function,
    pointer_type: Type,
    /// Found on demand, and forgotten when an access to a slot may have appeared.
    slot_types: OnceLock<slots::SlotTypes>,
    handler_addresses: HandlerAddresses,
    /// A block that was to get too many parameters. From then on no block's are changed.
    overfull: Option<Block>,
}

/// Cranelift numbers the parameters of a block in 16 bits.
const MOST_PARAMETERS: usize = u16::MAX as usize;

impl<'f> ClifMut<'f> {
    /// Prepares `function` for editing, in linear time. New stack slots get addresses of
    /// `pointer_type`.
    pub fn new(function: &'f mut Function, pointer_type: Type) -> Self {
        let mut handler_addresses = HandlerAddresses::default();
        let insts = function.layout.blocks().flat_map(|block| function.layout.block_insts(block));
        insts.for_each(|inst| handler_addresses.add(&function.dfg, inst));
        let slot_types = OnceLock::new();
        let mut this =
            Self { function, pointer_type, slot_types, handler_addresses, overfull: None };
        let (mut jump_tables, mut exception_tables) = (EntitySet::new(), EntitySet::new());
        let layout = &this.function.layout;
        let branches: Vec<Inst> = layout.blocks().filter_map(|b| layout.last_inst(b)).collect();
        for branch in branches {
            this.unshare(
                branch,
                |table| !jump_tables.insert(table),
                |table| !exception_tables.insert(table),
            );
        }
        this
    }

    /// The function as it is now.
    #[inline]
    pub fn as_clif(&self) -> Clif<'_> {
        Clif(self.function)
    }

    /// Whether the edits so far fit in a Cranelift function. Ask after each pass.
    ///
    /// # Errors
    ///
    /// If a block needed more than 65,535 parameters. The function is then invalid, and must be
    /// discarded.
    pub fn check_limits(&self) -> Result<(), Refusal<Block, Inst>> {
        let Some(block) = self.overfull else { return Ok(()) };
        Err(Refusal::new(
            block,
            None,
            "a block would exceed Cranelift's limit of 65,535 parameters",
        ))
    }

    fn add_parameter(&mut self, mut block: Block, ty: Type) -> Value {
        let dfg = &mut self.function.dfg;
        if dfg.num_block_params(block) >= MOST_PARAMETERS {
            // The pass cannot be stopped, so it gets a value that belongs to no block of the layout.
            self.overfull.get_or_insert(block);
            block = dfg.make_block();
        }
        dfg.append_block_param(block, ty)
    }

    /// Lets each edge of `inst` be changed alone. Branches may share a table, and copies of a
    /// `BlockCall` share its target and arguments.
    fn unshare(
        &mut self,
        inst: Inst,
        is_jump_table_shared: impl FnOnce(JumpTable) -> bool,
        mut is_exception_table_shared: impl FnMut(ExceptionTable) -> bool,
    ) {
        let dfg = &mut self.function.dfg;
        match &mut dfg.insts[inst] {
            InstructionData::BranchTable { table, .. } if is_jump_table_shared(*table) => {
                *table = dfg.jump_tables.push(dfg.jump_tables[*table].clone());
            }
            InstructionData::TryCall { exception: table, .. }
            | InstructionData::TryCallIndirect { exception: table, .. }
                if is_exception_table_shared(*table) =>
            {
                *table = dfg.exception_tables.push(dfg.exception_tables[*table].clone());
            }
            _ => {}
        }
        let data = &mut dfg.insts[inst];
        for call in data.branch_destination_mut(&mut dfg.jump_tables, &mut dfg.exception_tables) {
            *call = call.deep_clone(&mut dfg.value_lists);
        }
    }

    fn terminator(&self, block: Block) -> Inst {
        self.function.layout.last_inst(block).expect("every block ends in a terminator")
    }

    fn call(&self, edge: Edge<Block>) -> BlockCall {
        self.as_clif().destinations(self.terminator(edge.from))[edge.slot]
    }

    /// Changes where `edge` leads or what it passes.
    fn edit_call(
        &mut self,
        edge: Edge<Block>,
        edit: impl FnOnce(&mut BlockCall, &mut ValueListPool),
    ) {
        let branch = self.terminator(edge.from);
        let dfg = &mut self.function.dfg;
        let calls = dfg.insts[branch]
            .branch_destination_mut(&mut dfg.jump_tables, &mut dfg.exception_tables);
        edit(&mut calls[edge.slot], &mut dfg.value_lists);
    }

    /// Every instruction, in layout order.
    fn insts(&self) -> impl Iterator<Item = Inst> {
        let layout = &self.function.layout;
        layout.blocks().flat_map(|block| layout.block_insts(block))
    }
}

impl fmt::Debug for ClifMut<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ClifMut").field(&self.function).finish()
    }
}
