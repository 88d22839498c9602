//! The trait by which an IR takes back what passes have made of it, and what it is given.

use alloc::sync::Arc;
use core::ops::Deref;

use super::editor::State;
use super::{Block, Editor, Frame, Inst, Origins, OriginsOf, Refusal, RefusalOf, Value};
use crate::code::Code;
use crate::index::Table;
use crate::meaning::{Constant, Contents, Flags, Op, Semantics, Type};
use crate::{Cfg, Edge, Numbering, Sink};

/// Code in SSA form that can be replaced by a working copy of it.
///
/// Each block must end in one terminator, which holds all its branch arguments. The methods with
/// defaults say what the IR refuses. They are asked once, as the function is read.
pub trait WriteBack: Semantics {
    /// Becomes `function`, which is in SSA form, unless it has left that for a
    /// [target with registers](Target::has_registers).
    ///
    /// # Errors
    ///
    /// If the IR cannot hold it. The code must then be as it was.
    fn write_back(
        &mut self,
        function: &WrittenOf<'_, Self>,
    ) -> Result<(), Refusal<Self::Block, Self::Inst>>;

    /// What the IR can hold.
    fn target(&self) -> Target {
        Target::default()
    }

    /// Writes the instructions of `block` with its debug records among them. Each record is
    /// [described](Semantics::describe) as an [`Op::Record`].
    fn lines(&self, block: Self::Block, out: &mut Sink<Self::Inst>) {
        self.instructions(block, out);
    }

    /// What may be done to `block`. One that starts with a
    /// [leading](crate::meaning::Behavior::LEADS_BLOCK) instruction is pinned anyway, and takes no new edge.
    fn block_rule(&self, block: Self::Block) -> BlockRule {
        let _ = block;
        BlockRule::Free
    }

    /// What may be done to `edge`.
    fn edge_rule(&self, edge: Edge<Self::Block>) -> EdgeRule {
        let _ = edge;
        EdgeRule::Free
    }

    /// Whether a join may hold `value`. One may not hold a token of LLVM, for example.
    fn can_join(&self, value: Self::Value) -> bool {
        let _ = value;
        true
    }

    /// What the [constant](crate::meaning::Object::Constant) `global` holds in every run.
    fn contents(&self, global: u32) -> Option<Arc<Contents>> {
        let _ = global;
        None
    }

    /// The fields of `tuple`, an [other](Constant::Other) constant that has been described.
    fn tuple_fields(&self, tuple: Constant) -> Option<Arc<[Constant]>> {
        let _ = tuple;
        None
    }

    /// The note about a loop, such as `!llvm.loop`, that the terminator of `block` has, by the IR's own
    /// number for it. [`Written::loop_note`] says where each belongs in the end.
    fn loop_note(&self, block: Self::Block) -> Option<u32> {
        let _ = block;
        None
    }

    /// What a loop with this [`note`](Self::loop_note) asks for.
    fn loop_hints(&self, note: u32) -> LoopHints {
        let _ = note;
        LoopHints::default()
    }
}

/// What the note of a loop says to the passes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct LoopHints {
    /// Whether to unroll it in full, if the note says.
    pub unroll: Option<bool>,
    /// Whether it is undefined behaviour for it to run for ever without a side effect.
    pub must_progress: bool,
}

/// What an IR can hold. Every IR must be able to make a jump, a join, and any constant of a type that
/// the function has.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Target {
    /// Whether it can make this operation with these flags. The type is that of the result, of what is
    /// stored or held, or of what a branch tests. A pass leaves undone what needs any other.
    pub can_make: fn(Op, Flags, Type) -> bool,
    /// Whether it has poison and undef. If not, every value is well defined.
    pub has_poison: bool,
    /// Whether a value can be written more than once, so that leaving SSA form makes [`Op::Copy`]s, and
    /// no slots.
    pub has_registers: bool,
    /// Whether an edge may lead to an entry.
    pub entries_take_edges: bool,
    /// Whether it writes each constant as one instruction outside every cycle.
    pub places_constants: bool,
    /// The type of the address of a new slot.
    pub address: Option<Type>,
    /// If that is a pointer: how many bits it has, if that is known.
    pub address_width: Option<u16>,
    /// The flags of a new load or store that is known to be valid.
    pub access_flags: Flags,
    /// The keys of the opaque operations that give the top of the stack, and that go back to it.
    pub stack_keys: Option<[u64; 2]>,
    /// Whether reading a value can do harm on a path that did not, as in a coroutine whose frame is freed.
    pub values_can_expire: bool,
    /// The width of a new integer that a dispatch branches on.
    pub selector_width: u16,
}

impl Target {
    /// An IR without poison, registers or slots, which can make what `can_make` says.
    pub fn making(can_make: fn(Op, Flags, Type) -> bool) -> Self {
        let (has_poison, has_registers, entries_take_edges, values_can_expire, address) =
            Default::default();
        let (places_constants, access_flags, selector_width) = (false, Flags::NONE, 32);
        Self {
            can_make,
            has_poison,
            has_registers,
            entries_take_edges,
            places_constants,
            address,
            address_width: None,
            access_flags,
            stack_keys: None,
            values_can_expire,
            selector_width,
        }
    }
}

/// It can make nothing but what every IR must.
impl Default for Target {
    fn default() -> Self {
        Self::making(|_, _, _| false)
    }
}

/// What may be done to a block.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BlockRule {
    /// Anything.
    #[default]
    Free,
    /// It stays a block of its own while it can be reached.
    Pinned,
    /// It is pinned, and something else names it. If it cannot be reached it stays as an [`Op::Unreachable`].
    Named,
}

/// What may be done to an edge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum EdgeRule {
    /// Anything.
    #[default]
    Free,
    /// It can take a new block, but cannot be led to one that is there.
    SplitOnly,
    /// Nothing, as with an unwind or an indirect branch.
    Fixed,
}

/// Where an instruction that is to be written comes from. It is exhaustive on purpose: an IR that met an
/// unknown kind could only miscompile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source<I> {
    /// It is this one, perhaps with other operands and targets, with fewer promises, or in another place.
    Kept(I),
    /// It is a further instruction like that, with results of its own.
    Copy(I),
    /// Only its operation says what it is. It may take its place in the source from this instruction.
    New(Option<I>),
    /// It is a copy of this instruction of the function with this number, which has been inlined. If it is
    /// a call, it may have come to end its block, with an edge for unwinding.
    Inlined(u32, I),
}

/// A call that has been inlined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct InlinedCall<I> {
    /// The function that it called.
    pub callee: u32,
    /// The inlined call that it came by itself, unless it was in the function that is written.
    pub outer: Option<Frame>,
    /// The call, in the function of `outer`, unless it was new.
    pub call: Option<I>,
}

/// A working copy that is ready to be written back. It dereferences to the [`Editor`], whose
/// [`lines`](Editor::lines) are what to write.
#[derive(Debug)]
pub struct Written<'e, B: Numbering, I: Numbering, V: Numbering> {
    editor: &'e Editor,
    origins: &'e Origins<B, I, V>,
    module: &'e [Option<Origins<B, I, V>>],
    notes: Table<Block, Option<u32>>,
}

/// The type of [`Written`] for the IR `C`.
pub type WrittenOf<'e, C> =
    Written<'e, <C as Cfg>::Numbering, <C as Code>::InstNumbering, <C as Code>::ValueNumbering>;

impl<B: Numbering, I: Numbering, V: Numbering> Written<'_, B, I, V> {
    /// Where `inst` comes from.
    #[inline]
    pub fn source(&self, inst: Inst) -> Source<I::Id> {
        let data = &self.editor.insts[inst];
        if let Some((frame, place)) = self.inlined_from(inst) {
            let old = place.filter(|_| data.state != State::New);
            let function = self.editor.frames[frame].function;
            return old.map_or(Source::New(None), |old| Source::Inlined(function, old));
        }
        match data.origin.get() {
            Some(origin) if data.state != State::New && data.is_read => {
                Source::Kept(self.origins.insts.id(origin))
            }
            Some(origin) if data.state != State::New => Source::Copy(self.origins.insts.id(origin)),
            origin => Source::New(origin.map(|origin| self.origins.insts.id(origin))),
        }
    }

    /// If `inst` came by an inlined call: that, and the instruction of its callee that it is, or takes its
    /// place in the source from.
    #[inline]
    pub fn inlined_from(&self, inst: Inst) -> Option<(Frame, Option<I::Id>)> {
        let data = &self.editor.insts[inst];
        data.frame.get().map(|frame| (frame, self.id_in(Some(frame), data.origin.get())))
    }

    /// The call that `frame` stands for.
    pub fn inlined_call(&self, frame: Frame) -> InlinedCall<I::Id> {
        let data = self.editor.frames[frame];
        let outer = data.outer.get();
        InlinedCall { callee: data.function, outer, call: self.id_in(outer, data.call.get()) }
    }

    fn id_in(&self, frame: Option<Frame>, inst: Option<Inst>) -> Option<I::Id> {
        let origins = match frame {
            Some(frame) => self.module[self.editor.frames[frame].function as usize].as_ref()?,
            None => self.origins,
        };
        Some(origins.insts.id(inst?))
    }

    /// Whether `inst` has dropped flags, annotations or local promises that its source has.
    #[inline]
    pub fn is_weakened(&self, inst: Inst) -> bool {
        self.editor.insts[inst].state == State::Weakened
    }

    /// Whether `join` has replaced another, and so must drop any promises that the IR has on it.
    pub fn is_merged(&self, join: Value) -> bool {
        self.editor.values[join].stands_for_join
    }

    /// For an instruction that is not new: what each operand that was described as a value is now.
    #[inline]
    pub fn uses(&self, inst: Inst) -> impl Iterator<Item = Value> + Clone {
        let editor = self.editor;
        let described = editor.pool[editor.insts[inst].operands()].iter();
        described.filter(|&&it| editor.constant(it).is_none()).map(|&it| editor.resolve(it))
    }

    /// For a copy that was made of what was read, a number that it shares with all that were copied
    /// together with it. They may need scopes of their own.
    pub fn copy_number(&self, inst: Inst) -> Option<u32> {
        Some(self.editor.insts[inst].copy).filter(|&number| number > 0)
    }

    /// The IR's own id for `block`, unless it is new.
    #[inline]
    pub fn old_block(&self, block: Block) -> Option<B::Id> {
        Some(self.origins.blocks.id(self.editor.blocks[block].origin.get()?))
    }

    /// The IR's own id for `value`, unless it is new or a constant.
    #[inline]
    pub fn old_value(&self, value: Value) -> Option<V::Id> {
        self.namesake(value).filter(|_| self.editor.values[value].is_read)
    }

    /// What the IR's own `value` has come to. If nothing reads that, it may be gone, or have no definition.
    pub fn new_value(&self, value: V::Id) -> Option<Value> {
        self.editor.heir(self.origins.value(value)?)
    }

    /// The value of the IR that `value` is, or could be named after.
    pub fn namesake(&self, value: Value) -> Option<V::Id> {
        self.origins.values[self.editor.values[value].namesake.get()?]
    }

    /// The [note](WriteBack::loop_note) for the terminator of `block`. It must have no other.
    #[inline]
    pub fn loop_note(&self, block: Block) -> Option<u32> {
        *self.notes.get(block)?
    }

    /// `refusal` in the IR's own ids.
    pub fn old_refusal(&self, refusal: Refusal) -> Refusal<B::Id, I::Id> {
        self.origins.refusal(self.editor, refusal)
    }
}

impl<B: Numbering, I: Numbering, V: Numbering> Deref for Written<'_, B, I, V> {
    type Target = Editor;

    #[inline]
    fn deref(&self) -> &Editor {
        self.editor
    }
}

impl Editor {
    /// Whether anything has changed since it was read.
    pub fn has_changed(&self) -> bool {
        self.revision != self.first_revision
    }

    /// Makes it ready to be written back. A debug record whose value is gone, or no longer reaches it,
    /// gets poison.
    ///
    /// # Errors
    ///
    /// If edits have left it broken, or `origins` are those of another read.
    #[expect(clippy::type_complexity, reason = "both sides are named by the IR's numberings")]
    pub fn written<'e, B: Numbering, I: Numbering, V: Numbering>(
        &'e mut self,
        origins: &'e Origins<B, I, V>,
    ) -> Result<Written<'e, B, I, V>, Refusal<B::Id, I::Id>> {
        self.written_in(origins, &[])
    }

    /// Like [`written`](Self::written), for a function into which others of its `module` may have been
    /// inlined. Those must be as they were read until all have been written.
    ///
    /// # Errors
    ///
    /// As for `written`, or if `module` lacks the origins of one of those.
    #[expect(clippy::type_complexity, reason = "both sides are named by the IR's numberings")]
    pub fn written_in<'e, B: Numbering, I: Numbering, V: Numbering>(
        &'e mut self,
        origins: &'e Origins<B, I, V>,
        module: &'e [Option<Origins<B, I, V>>],
    ) -> Result<Written<'e, B, I, V>, Refusal<B::Id, I::Id>> {
        let is_known = |function: u32| module.get(function as usize).is_some_and(Option::is_some);
        if origins.read != self.last_read {
            return Err(Refusal::whole("these origins are those of another function"));
        } else if !self.frames.items.iter().all(|frame| is_known(frame.function)) {
            return Err(Refusal::whole("the origins of an inlined function are missing"));
        }
        self.settle().map_err(|refusal| origins.refusal(self, refusal))?;
        Ok(Written { notes: self.hand_out_notes(), editor: self, origins, module })
    }

    /// Reads `code`, runs `edit`, and writes the result back if that succeeds and has changed anything.
    /// One editor can serve many functions in turn, and keeps its memory.
    ///
    /// # Errors
    ///
    /// If the code is not in SSA form, before or after; if `edit` fails; or if the IR refuses the result.
    /// The code is then as it was.
    pub fn rewrite<C: WriteBack + ?Sized, T>(
        &mut self,
        code: &mut C,
        edit: impl FnOnce(&mut Self, &OriginsOf<C>) -> Result<T, Refusal>,
    ) -> Result<T, Refusal<C::Block, C::Inst>> {
        let origins = self.read(&*code)?;
        self.finish(code, origins, edit)
    }

    /// Like [`rewrite`](Self::rewrite), for code whose definitions need not dominate their uses until
    /// `edit` has [repaired](Self::repair) it.
    ///
    /// # Errors
    ///
    /// As for `rewrite`.
    pub fn mend<C: WriteBack + ?Sized, T>(
        &mut self,
        code: &mut C,
        edit: impl FnOnce(&mut Self, &OriginsOf<C>) -> Result<T, Refusal>,
    ) -> Result<T, Refusal<C::Block, C::Inst>> {
        self.mend_with(code, &|_| true, edit)
    }

    /// A value that `is_placeholder` is read as a result, even if it is a constant.
    pub(super) fn mend_with<C: WriteBack + ?Sized, T>(
        &mut self,
        code: &mut C,
        is_placeholder: &dyn Fn(C::Value) -> bool,
        edit: impl FnOnce(&mut Self, &OriginsOf<C>) -> Result<T, Refusal>,
    ) -> Result<T, Refusal<C::Block, C::Inst>> {
        let origins = self.read_checked(&*code, Some(is_placeholder))?;
        self.finish(code, origins, edit)
    }

    fn finish<C: WriteBack + ?Sized, T>(
        &mut self,
        code: &mut C,
        origins: OriginsOf<C>,
        edit: impl FnOnce(&mut Self, &OriginsOf<C>) -> Result<T, Refusal>,
    ) -> Result<T, Refusal<C::Block, C::Inst>> {
        let result = edit(self, &origins).map_err(|refusal| origins.refusal(self, refusal))?;
        if self.has_changed() {
            code.write_back(&self.written(&origins)?)?;
        }
        Ok(result)
    }
}

/// What a pass takes: an [`Editor`], or an IR that is read into one and written back. There is no need
/// to implement it.
pub trait Editable {
    /// How a refusal names a block.
    type EditedBlock: Copy;
    /// How a refusal names an instruction.
    type EditedInst: Copy;

    /// Runs `edit` on the working copy, as [`Editor::rewrite`] does.
    ///
    /// # Errors
    ///
    /// As for `Editor::rewrite`.
    fn try_edit<T>(
        &mut self,
        edit: impl FnOnce(&mut Editor) -> Result<T, Refusal>,
    ) -> Result<T, RefusalOf<Self>>;

    /// The same, for an edit that cannot fail itself.
    ///
    /// # Errors
    ///
    /// As for `Editor::rewrite`.
    fn edit<T>(&mut self, edit: impl FnOnce(&mut Editor) -> T) -> Result<T, RefusalOf<Self>> {
        self.try_edit(|editor| Ok(edit(editor)))
    }
}

impl Editable for Editor {
    type EditedBlock = Block;
    type EditedInst = Inst;

    fn try_edit<T>(
        &mut self,
        edit: impl FnOnce(&mut Editor) -> Result<T, Refusal>,
    ) -> Result<T, Refusal> {
        if self.has_left_ssa {
            Err(Refusal::whole("the code has left SSA form"))
        } else {
            edit(self)
        }
    }
}

impl<C: WriteBack + ?Sized> Editable for C {
    type EditedBlock = C::Block;
    type EditedInst = C::Inst;

    fn try_edit<T>(
        &mut self,
        edit: impl FnOnce(&mut Editor) -> Result<T, Refusal>,
    ) -> Result<T, RefusalOf<C>> {
        Editor::default().rewrite(self, |editor, _| edit(editor))
    }
}
