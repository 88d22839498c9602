//! Taking what a read finds from the write that clobbers it.

use alloc::vec::Vec;
use core::ops::Range;

use hashbrown::HashMap;
use meetpoint::edit::{Editor, Inst, Value};
use meetpoint::meaning::{Behavior, Constant, Flags, Int, Op, Type};
use meetpoint::memory::{AliasInfoOf, ClobberSearchOf, MemoryState, Place};
use rustc_hash::FxBuildHasher;

use super::{is_plain, is_unchecked};
use crate::builder::{Address, Builder, align_after, can_step, integer};
use crate::simplify::sweep::remove_unread;
use crate::tags::keeps_type;

/// What a write puts in its place.
#[derive(Clone, Copy)]
enum Written {
    Value(Value, Flags),
    Byte(Value),
    Copy(Source),
}

/// Where some bytes were copied from.
#[derive(Clone, Copy)]
struct Source {
    place: Place,
    address: Address,
    /// How far past that address they start.
    offset: u32,
    /// The copy that now stands for the one that the analyses know.
    copy: Inst,
}

struct Forwarder<'e> {
    editor: &'e mut Editor,
    aliases: AliasInfoOf<Editor>,
    search: ClobberSearchOf<Editor>,
    /// Of the writes that have been met, and are still there in some form.
    written: HashMap<Inst, Written, FxBuildHasher>,
    unread: Vec<Value>,
}

/// No edit here changes what memory holds, so the analyses stay true.
pub(super) fn forward(editor: &mut Editor) {
    let (aliases, search) = (editor.analyses().alias_info(), editor.analyses().clobber_search());
    let blocks = editor.dominators().reverse_postorder().iter();
    let insts = blocks.flat_map(|&block| editor.instructions_of(block));
    let accesses = Vec::from_iter(insts.filter(|&inst| is_plain(editor, inst)));
    let mut this =
        Forwarder { editor, aliases, search, written: HashMap::default(), unread: Vec::new() };
    for inst in accesses {
        match (this.editor.op(inst), this.aliases.places(inst)) {
            (Op::Load, &[place]) => _ = this.load(inst, place),
            (Op::Store, &[place]) => this.store(inst, place),
            (Op::FillMemory, [_]) => {
                _ = this.written.insert(inst, Written::Byte(this.editor.operand(inst, 1)))
            }
            (Op::CopyMemory, &[to, from]) if is_unchecked(this.editor, inst) => {
                this.copy(inst, to, from)
            }
            _ => {}
        }
    }
    remove_unread(this.editor, &mut this.unread);
}

impl Forwarder<'_> {
    /// The write that last wrote all of `place` before `inst`, and which of its bytes those are.
    fn writer(&mut self, place: &Place, inst: Inst) -> Option<(Inst, Written, Range<u32>)> {
        let MemoryState::Def(writer) = self.search.clobber_of(place, inst)? else { return None };
        let bytes = place.bytes_within(self.aliases.places(writer).first()?)?;
        Some((writer, *self.written.get(&writer)?, bytes))
    }

    fn remove(&mut self, inst: Inst) {
        self.unread.extend(self.editor.operands_of(inst));
        self.editor.remove_instruction(inst);
    }

    fn load(&mut self, load: Inst, place: Place) -> Option<()> {
        let (result, flags) = (self.editor.result(load)?, self.editor.flags(load));
        let (writer, written, bytes) =
            self.writer(&place, load).filter(|_| !flags.contains(Flags::NARROW))?;
        let (ty, size) = (self.editor.ty(result), bytes.len() as u32);
        let value = match written {
            Written::Byte(byte) => {
                let constant = repeated(self.editor, byte, size, ty)?;
                self.editor.intern(constant)
            }
            Written::Value(whole, order) if order == flags & Flags::BYTE_ORDER => {
                self.part_of(whole, self.aliases.places(writer)[0].size()?, bytes, load)?
            }
            Written::Value(..) => return None,
            Written::Copy(source) => {
                let overlaps = self.editor.flags(source.copy).contains(Flags::MAY_OVERLAP);
                let is_there = !overlaps
                    && self.search.is_unchanged(&source.place.part(bytes.clone()), writer, load);
                // An early load costs a register, which is worth it only if the copy may then go.
                let next = if is_there { load } else { place.slot().and(Some(source.copy))? };
                let flags = flags & (Flags::BYTE_ORDER | Flags::BYTEWISE);
                let own = self.editor.target_ir().access_flags;
                let can_load = (flags | own) & Flags::BYTE_ORDER == flags & Flags::BYTE_ORDER
                    && self.editor.fields(load).is_empty()
                    && self.editor.can_make(Op::Load, own | flags, ty);
                let next = Some(next).filter(|_| can_load)?;
                let mut at = Builder { editor: self.editor, next };
                let address = at.step(source.address, source.offset + bytes.start);
                at.load(address, size, ty, flags)
            }
        };
        self.editor.replace_value(result, value);
        self.remove(load);
        Some(())
    }

    /// What `load` finds in some `bytes` of a stored value of `size` bytes.
    fn part_of(&mut self, whole: Value, size: u32, bytes: Range<u32>, load: Inst) -> Option<Value> {
        let (flags, editor) = (self.editor.flags(load), &mut *self.editor);
        let (from, to) = (editor.ty(whole), editor.ty(editor.results(load)[0]));
        let is_integer = size <= 16 && from == integer(size) && to == integer(bytes.len() as u32);
        let can_make = |op, ty| {
            editor.can_make(op, Flags::NONE, ty) || editor.can_make(op, Flags::UNCHECKED, ty)
        };
        if from == to && bytes == (0..size) {
            return Some(editor.resolve(whole));
        } else if !is_integer
            || flags.contains(Flags::NATIVE_ENDIAN)
            || !can_make(Op::LShr, from)
            || !can_make(Op::Trunc, to)
        {
            return None;
        }
        let mut at = Builder { editor, next: load };
        let below = if flags.contains(Flags::BIG_ENDIAN) { size - bytes.end } else { bytes.start };
        let bits = at.shifted(Op::LShr, whole, 8 * below);
        Some(at.resized(bits, bytes.len() as u32))
    }

    fn store(&mut self, store: Inst, place: Place) {
        let (value, flags) = (self.editor.operand(store, 0), self.editor.flags(store));
        // A constant with flaws may be another at each use.
        let is_sound = self.editor.constant(value).is_none_or(|it| it.behavior() == Behavior::PURE);
        if flags.contains(Flags::NARROW) || !is_sound {
            return;
        }
        // A store that goes still tells what is there.
        self.written.insert(store, Written::Value(value, flags & Flags::BYTE_ORDER));
        if self.is_there(store, place, value) {
            self.remove(store);
        }
    }

    /// Whether `place` already holds the `value` that `store` writes to it.
    fn is_there(&mut self, store: Inst, place: Place, value: Value) -> bool {
        let (editor, flags) = (&*self.editor, self.editor.flags(store));
        let order = flags & Flags::BYTE_ORDER;
        let is_same_load = |&load: &Inst| {
            let read = self.aliases.places(load).first().filter(|_| editor.op(load) == Op::Load);
            read.is_some_and(|read| {
                read.size() == place.size() && read.bytes_within(&place).is_some()
            }) && editor.flags(load) & (Flags::BYTE_ORDER | Flags::NARROW | Flags::BYTEWISE)
                == order
                && is_plain(editor, load)
                && keeps_type(editor, load, store)
        };
        // A store can trap where a load did not.
        let load = editor
            .definition(value)
            .filter(is_same_load)
            .filter(|_| flags.contains(Flags::UNCHECKED));
        let place = place.size().map_or(place, |size| place.part(0..size));
        if load.is_some_and(|load| self.search.is_unchanged(&place, load, store)) {
            return true;
        }
        match self.writer(&place, store).filter(|it| keeps_type(self.editor, it.0, store)) {
            Some((writer, Written::Value(earlier, own), _)) => {
                let has_same_size = self.aliases.places(writer)[0].size() == place.size();
                self.editor.resolve(earlier) == value && own == order && has_same_size
            }
            Some((_, Written::Byte(byte), bytes)) => {
                let there = repeated(self.editor, byte, bytes.len() as u32, self.editor.ty(value));
                there.is_some() && there.as_ref() == self.editor.constant(value)
            }
            _ => false,
        }
    }

    fn copy(&mut self, copy: Inst, to: Place, from: Place) {
        let (editor, Some(size)) = (&*self.editor, from.size()) else { return };
        let address =
            Address { pointer: editor.operand(copy, 1), align: editor.access(copy).align };
        let own = Source { place: from.part(0..size), address, offset: 0, copy };
        if to.bytes_within(&from).is_some() || self.is_undefined(&own.place, copy) {
            return self.remove(copy);
        }
        let written = self.copy_from_origin(to, own);
        let can_step = can_step(self.editor, address.pointer);
        let own = (can_step && !self.editor.is_removed(copy)).then_some(Written::Copy(own));
        self.written.extend(written.or(own).map(|it| (copy, it)));
    }

    /// Whether `place` lies in a slot that nothing has written since it came into use.
    fn is_undefined(&mut self, place: &Place, inst: Inst) -> bool {
        super::temporaries::is_undefined(self.editor, &self.aliases, &mut self.search, place, inst)
    }

    /// Replaces a copy of what a store, a fill or a copy wrote by a write of the same kind.
    fn copy_from_origin(
        &mut self,
        to: Place,
        Source { place, copy, .. }: Source,
    ) -> Option<Written> {
        let (writer, written, bytes) = self.writer(&place, copy)?;
        let [target, _, length] = self.editor.operand_array(copy)?;
        let written = match written {
            Written::Value(value, order) => {
                let (editor, size) = (&mut *self.editor, bytes.len() as u32);
                let (value, flags) = (editor.resolve(value), editor.target_ir().access_flags);
                let is_whole = self.aliases.places(writer)[0].size() == Some(size);
                if !is_whole
                    || order != flags & Flags::BYTE_ORDER
                    || !editor.can_make(Op::Store, flags, editor.ty(value))
                {
                    return None;
                }
                let target = Address { pointer: target, align: editor.access(copy).align.max(1) };
                Builder { editor, next: copy }.store(value, target, size);
                written
            }
            Written::Byte(byte) => {
                self.editor.build_bulk(
                    copy,
                    Op::FillMemory,
                    [target, self.editor.resolve(byte), length],
                )?;
                written
            }
            Written::Copy(origin) => {
                let (place, offset) =
                    (origin.place.part(bytes.clone()), origin.offset + bytes.start);
                let is_intact = !self.editor.flags(origin.copy).contains(Flags::MAY_OVERLAP)
                    && self.search.is_unchanged(&place, writer, copy);
                if is_intact && to.bytes_within(&place).is_some() {
                    self.remove(copy);
                    return None;
                } else if !is_intact
                    || self
                        .aliases
                        .separation_in_one_iteration(&to.part(0..bytes.len() as u32), &place)
                        .is_none()
                    || !self.editor.can_make_bulk(Op::CopyMemory, &[target, origin.address.pointer])
                {
                    return None;
                }
                let mut at = Builder { editor: self.editor, next: copy };
                let address = at.step(origin.address, offset);
                let align = align_after(address.align, at.editor.access(copy).align.max(1));
                let new = at.bulk(
                    Op::CopyMemory,
                    Address { pointer: target, align },
                    address.pointer,
                    bytes.len() as u32,
                );
                Written::Copy(Source { place, address, offset: 0, copy: new })
            }
        };
        self.remove(copy);
        Some(written)
    }
}

/// The `ty` that `size` copies of `byte` make.
fn repeated(editor: &Editor, byte: Value, size: u32, ty: Type) -> Option<Constant> {
    let byte = editor.int(byte).filter(|_| (1..=u32::from(Int::MOST_BITS / 8)).contains(&size))?;
    let one = Int::new(8 * size as u16, (byte.low_bits() as u8).into());
    let found = Constant::from_bits(ty, (0..size).fold(one, |all, _| all.shift_left(8) | one))?;
    // In other address spaces, null need not be zero.
    (!matches!(found, Constant::Null(_)) || editor.target_ir().address == Some(ty)).then_some(found)
}
