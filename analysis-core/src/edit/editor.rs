//! The working copy, and its tables.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::ops::Range;
use core::sync::atomic::AtomicU32;

use hashbrown::{HashMap, HashTable};
use rustc_hash::FxBuildHasher;

use super::inlining::FrameData;
use super::loop_notes::{LoopNotes, Mark};
use super::mirror::{EditedEdge, Mirror};
use super::observer::Notice;
use super::reading::Cache;
use super::{Block, BlockRule, EdgeRule, Frame, Inst, Target, Value};
use crate::index::{Packed, Table};
use crate::meaning::{AliasTags, Argument, Constant, Contents, Detail, Field, Head};
use crate::meaning::{Location, OperandRole, Type};

/// A working copy of one function in SSA form, on which passes run. [`edit`](super::Editable::edit)
/// reads an IR into one, and writes it back if anything changed.
///
/// It has block parameters and no phis. Constants are interned as values. A replaced value is forwarded
/// to its replacement, so replacing takes constant time, and every query gives values as they are now.
/// It is itself a [`Cfg`](crate::Cfg), [`Code`](crate::code::Code) and
/// [`Semantics`](crate::meaning::Semantics). The analyses that it hands out are cached until an edit
/// spoils them, and borrow it, so none can be used stale.
///
/// An edit that the IR refuses returns `None` or `false`, and changes nothing. Code that an edit has
/// left broken is refused when it is to be written back.
///
/// ```
/// use meetpoint::edit::Editable;
/// use meetpoint::meaning::Op;
/// # use meetpoint_reference::poison::Program;
///
/// let mut code: Program = "b0: v2 = add v0 0; return v2".parse()?;
/// code.edit(|editor| {
///     for inst in editor.all_instructions() {
///         if let (Op::Add, Some([x, y])) = (editor.op(inst), editor.operand_array(inst)) {
///             if editor.int(y).is_some_and(|y| y.is_zero()) {
///                 editor.replace_instruction(inst, x);
///             }
///         }
///     }
/// })?;
/// assert!(code.to_string().ends_with("b0: return v0;"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Panics
///
/// Its methods panic if given a block, an edge or an instruction that the function does not have.
#[derive(Default)]
pub struct Editor {
    pub(super) target: Target,
    pub(super) mirror: Mirror,
    pub(super) entries: Vec<Block>,
    pub(super) first_block: Packed<Block>,
    pub(super) blocks: Table<Block, BlockData>,
    pub(super) edges: Table<EditedEdge, EdgeData>,
    pub(super) insts: Table<Inst, InstData>,
    pub(super) values: Table<Value, ValueData>,
    /// Every list of values. Replaced ones linger here.
    pub(super) pool: Vec<Value>,
    /// The first is for the instructions that need none.
    pub(super) extras: Vec<Extra>,
    pub(super) locations: Vec<Location>,
    pub(super) roles: Vec<(u32, OperandRole)>,
    pub(super) tags: Vec<AliasTags>,
    pub(super) fields: Vec<Field>,
    /// Those of the constant globals that it names.
    pub(super) contents: HashMap<u32, Arc<Contents>, FxBuildHasher>,
    /// The fields of the constant tuples that it names.
    pub(super) tuples: HashMap<Constant, Arc<[Constant]>, FxBuildHasher>,
    /// Each with whether it is well defined.
    pub(super) arguments: Vec<(Argument, bool)>,
    pub(super) constants: Vec<Constant>,
    pub(super) interned: HashTable<Value>,
    pub(super) loop_notes: LoopNotes,
    pub(super) frames: Table<Frame, FrameData>,
    pub(super) has_records: bool,
    /// The constants that were instructions, each with its block, if the IR places those itself.
    pub(super) made_constants: Vec<(Value, Block)>,
    /// Whether a value may have several definitions, which only writing back can deal with.
    pub(super) has_left_ssa: bool,
    pub(super) copy_count: u32,
    pub(super) revision: u64,
    /// The revision at which it was read.
    pub(super) first_revision: u64,
    /// The number that the [`Origins`](super::Origins) of that read have.
    pub(super) last_read: usize,
    /// How many values there were then.
    pub(super) read_values: usize,
    /// Once it has been packed: what each of those has come to, unless nothing reads that.
    pub(super) heirs: Option<Arc<[Packed<Value>]>>,
    pub(super) cache: Cache,
    pub(super) notices: Option<Vec<Notice>>,
}

/// A run of the pool, which may have room to grow.
#[derive(Clone, Copy, Default)]
pub(super) struct List {
    pub(super) start: u32,
    pub(super) len: u32,
    room: u32,
}

impl List {
    pub(super) fn new(pool: &mut Vec<Value>, values: impl IntoIterator<Item = Value>) -> Self {
        let start = pool.len();
        pool.extend(values);
        let len = (pool.len() - start) as u32;
        Self { start: start as u32, len, room: len }
    }

    #[inline]
    pub(super) fn range(self) -> Range<usize> {
        self.start as usize..(self.start + self.len) as usize
    }

    pub(super) fn push(&mut self, pool: &mut Vec<Value>, value: Value) {
        if self.len == self.room {
            let start = pool.len();
            pool.extend_from_within(self.range());
            (self.start, self.room) = (start as u32, 2 * self.len + 2);
            pool.resize(start + self.room as usize, value);
        }
        pool[self.range().end] = value;
        self.len += 1;
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct BlockData {
    pub(super) joins: List,
    /// The ends of its list of instructions and records.
    pub(super) first: Packed<Inst>,
    pub(super) last: Packed<Inst>,
    /// Its neighbours in the layout.
    pub(super) previous: Packed<Block>,
    pub(super) next: Packed<Block>,
    pub(super) rule: BlockRule,
    /// Its id when it was read, unless it is new.
    pub(super) origin: Packed<Block>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct EdgeData {
    pub(super) inputs: List,
    pub(super) rule: EdgeRule,
    pub(super) mark: Packed<Mark>,
}

#[derive(Clone, Copy)]
pub(super) struct InstData {
    pub(super) head: Head,
    /// Where its results lie in the pool. Its operands follow them.
    pub(super) start: u32,
    pub(super) result_count: u16,
    pub(super) state: State,
    /// Whether it is its origin itself.
    pub(super) is_read: bool,
    pub(super) operand_count: u32,
    pub(super) extra: u32,
    /// None once it is removed.
    pub(super) block: Packed<Block>,
    pub(super) previous: Packed<Inst>,
    pub(super) next: Packed<Inst>,
    /// The instruction that it is, copies, or takes the place of, by its id when it was read.
    pub(super) origin: Packed<Inst>,
    /// The inlined call that it came by. Its origin is then one of that callee.
    pub(super) frame: Packed<Frame>,
    /// Which copy of blocks made it, or 0 if it is not a first copy.
    pub(super) copy: u32,
}

impl InstData {
    #[inline]
    pub(super) fn results(&self) -> Range<usize> {
        self.start as usize..self.start as usize + usize::from(self.result_count)
    }

    #[inline]
    pub(super) fn operands(&self) -> Range<usize> {
        self.results().end..self.results().end + self.operand_count as usize
    }
}

/// How an instruction differs from its origin, apart from its operands.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum State {
    Same,
    /// It has dropped a promise.
    Weakened,
    New,
}

/// What only accesses and opaque instructions have.
#[derive(Clone, Default)]
pub(super) struct Extra {
    pub(super) detail: Detail,
    pub(super) locations: Range<u32>,
    pub(super) roles: Range<u32>,
    pub(super) fields: Range<u32>,
    /// One at most.
    pub(super) tags: Range<u32>,
}

pub(super) struct ValueData {
    /// Itself, or what has replaced it. Chains are shortened as they are followed, and have no cycle.
    pub(super) forward: AtomicU32,
    pub(super) ty: Type,
    /// How many operands and inputs read it. Those of records do not count.
    pub(super) uses: u32,
    pub(super) definition: Definition,
    /// The value that it is, or is named after, by its id when it was read.
    pub(super) namesake: Packed<Value>,
    /// Whether it is its namesake itself.
    pub(super) is_read: bool,
    pub(super) can_join: bool,
    /// Whether it is written before the last operand is read.
    pub(super) is_early: bool,
    /// Whether it has replaced a join.
    pub(super) stands_for_join: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Definition {
    None,
    /// By its place in `constants`.
    Constant(u32),
    /// By its place in `arguments`.
    Argument(Block, u32),
    Join(Block),
    Result(Inst),
    /// It exists only on the edge in this slot.
    EdgeResult(Inst, u32),
}

impl Editor {
    /// What the IR can hold.
    pub fn target_ir(&self) -> &Target {
        &self.target
    }

    /// A number that rises with every change.
    #[inline]
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Runs `edit`, and tells whether it changed anything.
    pub fn changes(&mut self, edit: impl FnOnce(&mut Self)) -> bool {
        let before = self.revision;
        edit(self);
        self.revision != before
    }

    /// Comes with every change.
    #[inline]
    pub(super) fn changed(&mut self) {
        self.revision += 1;
        self.cache.forget_code();
    }

    /// Makes it a function with no blocks, and keeps the memory. The graph is left for the reader.
    pub(super) fn clear(&mut self) {
        self.blocks.items.clear();
        self.edges.items.clear();
        self.insts.items.clear();
        self.values.items.clear();
        self.pool.clear();
        self.extras.clear();
        self.extras.push(Extra::default());
        self.locations.clear();
        self.roles.clear();
        self.tags.clear();
        self.fields.clear();
        self.contents.clear();
        self.tuples.clear();
        self.arguments.clear();
        self.constants.clear();
        self.frames.items.clear();
        self.made_constants.clear();
        self.interned.clear();
        (self.loop_notes, self.notices, self.copy_count, self.heirs) = Default::default();
        (self.has_records, self.has_left_ssa) = (false, false);
        self.cache.forget_graph();
        self.changed();
    }
}

/// The items of `table` in `range`.
#[inline]
pub(super) fn run_of<'t, T>(table: &'t [T], range: &Range<u32>) -> &'t [T] {
    &table[range.start as usize..range.end as usize]
}

/// Appends `items` to `table`, and returns their place there.
#[inline]
pub(super) fn add_run<T: Copy>(table: &mut Vec<T>, items: &[T]) -> Range<u32> {
    let start = table.len() as u32;
    table.extend_from_slice(items);
    start..table.len() as u32
}
