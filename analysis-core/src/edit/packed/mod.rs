//! A working copy at rest, in about a quarter of the memory.
//!
//! Only what is live is kept, and gets new ids in layout order. The links between instructions and between
//! blocks then go without saying. The rest is a run of small numbers, and tables of what repeats.

mod numbers;
mod pack;
mod unpack;

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::fmt;

use super::editor::State;
use super::{Block, Editable, Editor, Inst, Refusal};
use crate::meaning::{Head, Type};

/// An [`Editor`] that has been set aside, as those of a module are. [`Editor::pack`] makes one.
///
/// A pass takes it as it takes an editor. To run several, call them within one [`edit`](Editable::edit).
/// Its refusals are for [`Origins::packed_refusal`](super::Origins::packed_refusal).
///
/// ```
/// use meetpoint::edit::{Editable, Editor};
/// # use meetpoint_reference::poison::Program;
///
/// let code: Program = "b0: v2 = add v0 v1; return v0".parse()?;
/// let mut editor = Editor::default();
/// editor.read(&code)?;
/// let mut packed = editor.pack();
/// packed.edit(|editor| editor.remove_instruction(editor.all_instructions()[0]))?;
/// assert!(packed.has_changed() && packed.unpack().all_instructions().len() == 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct PackedEditor {
    /// All but the blocks, edges, instructions and values.
    rest: Box<Editor>,
    counts: Counts,
    kinds: Box<[Kind]>,
    numbers: Box<[u8]>,
}

#[derive(Clone, Copy, Default)]
struct Counts {
    blocks: usize,
    edges: usize,
    lines: usize,
    values: usize,
    pool: usize,
}

/// What many instructions have in common.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Kind {
    head: Head,
    state: State,
    is_read: bool,
    result_count: u16,
    extra: u32,
}

/// The bits of a value's first number. Those above them tell what kind of definition it has.
const IS_READ: u32 = 1;
const CANNOT_JOIN: u32 = 1 << 1;
const IS_EARLY: u32 = 1 << 2;
const STANDS_FOR_JOIN: u32 = 1 << 3;
const IS_REPLACED: u32 = 1 << 4;
const VALUE_BITS: u32 = 5;

fn split_type(ty: Type) -> [u32; 2] {
    match ty {
        Type::Int(width) => [0, width.into()],
        Type::F32 => [1, 0],
        Type::F64 => [2, 0],
        Type::Pointer(number) => [3, number],
        Type::Tuple(number) => [4, number],
        Type::Other(number) => [5, number],
    }
}

fn join_type([kind, number]: [u32; 2]) -> Type {
    match kind {
        0 => Type::Int(number as u16),
        1 => Type::F32,
        2 => Type::F64,
        3 => Type::Pointer(number),
        4 => Type::Tuple(number),
        _ => Type::Other(number),
    }
}

impl PackedEditor {
    /// As for [`Editor::revision`].
    pub fn revision(&self) -> u64 {
        self.rest.revision
    }

    /// As for [`Editor::has_changed`].
    pub fn has_changed(&self) -> bool {
        self.rest.has_changed()
    }

    /// Whether it may have debug records.
    pub fn has_records(&self) -> bool {
        self.rest.has_records
    }

    /// Whether passes can no longer run on it.
    pub fn has_left_ssa(&self) -> bool {
        self.rest.has_left_ssa
    }

    /// The functions that have been inlined into it, at any depth, in the order of their numbers.
    pub fn inlined_functions(&self) -> Vec<u32> {
        let mut functions = Vec::from_iter(self.rest.frames.items.iter().map(|it| it.function));
        functions.sort_unstable();
        functions.dedup();
        functions
    }
}

impl Editable for PackedEditor {
    type EditedBlock = Block;
    type EditedInst = Inst;

    fn try_edit<T>(
        &mut self,
        edit: impl FnOnce(&mut Editor) -> Result<T, Refusal>,
    ) -> Result<T, Refusal> {
        let mut editor = self.unpack();
        let result = editor.try_edit(edit).map_err(|refusal| editor.refusal_as_read(refusal))?;
        // A summary changes no code, but adds to the extras.
        if (editor.revision, editor.extras.len()) != (self.revision(), self.rest.extras.len()) {
            *self = editor.pack();
        }
        Ok(result)
    }
}

impl fmt::Debug for PackedEditor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.unpack().fmt(f)
    }
}

impl Editor {
    /// A copy of what has no ids of blocks, instructions or values, and is the same when it is packed.
    fn settings(&self) -> Self {
        Self {
            target: self.target,
            contents: self.contents.clone(),
            tuples: self.tuples.clone(),
            arguments: self.arguments.clone(),
            frames: self.frames.clone(),
            has_records: self.has_records,
            has_left_ssa: self.has_left_ssa,
            copy_count: self.copy_count,
            revision: self.revision,
            first_revision: self.first_revision,
            last_read: self.last_read,
            read_values: self.read_values,
            ..Self::default()
        }
    }
}
