//! Meetpoint's analyses on Cranelift functions.
//!
//! [`Clif`] is a view of an [`ir::Function`](Function): it copies nothing and needs no
//! `ControlFlowGraph`, and results answer in Cranelift's own `Block`, `Inst` and `Value`.
//! [`ClifMut`] is the same view, and takes back what passes have made of the function. A [`Module`]
//! holds functions that call each other.
//!
//! ```
//! use cranelift_codegen::cursor::{Cursor, FuncCursor};
//! use cranelift_codegen::ir::{Function, InstBuilder};
//! use meetpoint::CycleInfo;
//! use meetpoint_cranelift::Clif;
//!
//! let mut function = Function::new();
//! let [entry, spin] = [(); 2].map(|()| function.dfg.make_block());
//! let mut cursor = FuncCursor::new(&mut function);
//! for block in [entry, spin] {
//!     cursor.insert_block(block);
//!     cursor.ins().jump(spin, &[]);
//! }
//! assert_eq!(CycleInfo::new(&Clif(&function)).block_depth(spin), 1);
//! ```

mod code;
mod divergence;
mod module;
mod opaque;
mod semantics;
mod vocabulary;
mod write;

use cranelift_codegen::entity::EntityRef;
use cranelift_codegen::ir::{Block, BlockCall, Function, Inst, InstructionData};
use meetpoint::{Cfg, Dense, DenseIndex, Sink};

/// The release of Cranelift that this adapter is for, 0.135. Types of any other are different types.
pub use cranelift_codegen;
pub use module::Module;
pub use vocabulary::spell;
pub use write::{Body, ClifMut};

/// A Cranelift function, as a [`Cfg`] and as [`Code`](meetpoint::code::Code).
///
/// - The blocks are those of the layout. A detached block, which the function has made but not
///   inserted or has removed, is not one; if a branch still names it, it counts as an exit.
/// - Successors come in the order of Cranelift's `branch_destination`: a `br_table`'s default
///   first, and a `try_call`'s handlers before its normal return.
/// - A block that has no terminator yet has no successors.
/// - A value alias is reported as the value that it stands for.
#[derive(Clone, Copy, Debug)]
pub struct Clif<'f>(pub &'f Function);

/// Indexes Cranelift's ids by their entity number.
#[derive(Clone, Copy, Debug)]
pub enum EntityIndex {}

impl<Id: EntityRef> DenseIndex<Id> for EntityIndex {
    #[inline]
    fn index(id: Id) -> usize {
        id.index()
    }
}

/// The numbering to name in the type of a result, as in `DominatorTree<BlockNumbering>`.
pub type BlockNumbering = Dense<Block, EntityIndex>;

impl<'f> Clif<'f> {
    /// The edges out of `inst`, by successor slot.
    #[inline]
    fn destinations(self, inst: Inst) -> &'f [BlockCall] {
        let dfg = &self.0.dfg;
        dfg.insts[inst].branch_destination(&dfg.jump_tables, &dfg.exception_tables)
    }

    /// Every instruction, in layout order.
    fn insts(self) -> impl Iterator<Item = Inst> + 'f {
        self.0.layout.blocks().flat_map(move |block| self.0.layout.block_insts(block))
    }
}

impl Cfg for Clif<'_> {
    type Block = Block;
    type Numbering = BlockNumbering;

    #[inline]
    fn entries(&self, out: &mut Sink<Block>) {
        out.extend(self.0.layout.entry_block());
    }

    // Left to itself the compiler keeps this a call, which costs a search a tenth more instructions.
    #[inline(always)]
    fn successors(&self, block: Block, out: &mut Sink<Block>) {
        let Some(last) = self.0.layout.last_inst(block) else { return };
        let target = |call: &BlockCall| call.block(&self.0.dfg.value_lists);
        // Nearly every block ends in one of the first two, and `branch_destination` is a call into
        // another crate that does not get inlined.
        match &self.0.dfg.insts[last] {
            InstructionData::Jump { destination, .. } => out.push(target(destination)),
            InstructionData::Brif { blocks: [taken, not_taken], .. } => {
                out.push(target(taken));
                out.push(target(not_taken));
            }
            _ => out.extend(self.destinations(last).iter().map(target)),
        }
    }

    #[inline]
    fn blocks(&self, out: &mut Sink<Block>) {
        out.extend(self.0.layout.blocks());
    }

    #[inline]
    fn block_count_hint(&self) -> usize {
        self.0.dfg.num_blocks()
    }
}
