//! Building the accesses and conversions that stand for an access to memory.

use core::cmp::Ordering;

use meetpoint::edit::{Editor, Inst, Value};
use meetpoint::meaning::{Access, Constant, Flags, Op, Type};

const CHECKED: &str = "the IR was asked whether it can make this";

/// A pointer, with what it is known to be a multiple of.
#[derive(Clone, Copy)]
pub(crate) struct Address {
    pub(crate) pointer: Value,
    pub(crate) align: u32,
}

/// The alignment `by` bytes past a multiple of `align`.
pub(crate) fn align_after(align: u32, by: u32) -> u32 {
    1 << (align.max(1) | by).trailing_zeros()
}

/// Builds instructions before `next`, which the IR is known to be able to make.
pub(crate) struct Builder<'e> {
    pub(crate) editor: &'e mut Editor,
    pub(crate) next: Inst,
}

impl Builder<'_> {
    pub(crate) fn build(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        let corner = Flags::UNCHECKED.when(!self.editor.can_make(op, Flags::NONE, ty));
        self.editor.build(self.next, op, corner, ty, operands).expect(CHECKED)
    }

    /// The bits of a `value` of `size` bytes.
    pub(crate) fn bits(&mut self, value: Value, size: u32) -> Value {
        match self.editor.ty(value) {
            Type::Int(_) => value,
            Type::Pointer(_) => self.build(Op::PointerToInt, integer(size), &[value]),
            _ => self.build(Op::Bitcast, integer(size), &[value]),
        }
    }

    /// The integer `bits` as a `ty` of the same size.
    pub(crate) fn typed(&mut self, bits: Value, ty: Type) -> Value {
        match ty {
            Type::Int(_) => bits,
            Type::Pointer(_) => self.build(Op::IntToPointer, ty, &[bits]),
            _ => self.build(Op::Bitcast, ty, &[bits]),
        }
    }

    pub(crate) fn resized(&mut self, bits: Value, size: u32) -> Value {
        match self.editor.ty(bits).width().cmp(&integer(size).width()) {
            Ordering::Less => self.build(Op::ZExt, integer(size), &[bits]),
            Ordering::Equal => bits,
            Ordering::Greater => self.build(Op::Trunc, integer(size), &[bits]),
        }
    }

    pub(crate) fn shifted(&mut self, op: Op, bits: Value, by: u32) -> Value {
        let ty = self.editor.ty(bits);
        let Some(width) = ty.width().filter(|_| by > 0) else { return bits };
        let by = self.editor.intern(Constant::int(width, by.into()));
        self.build(op, ty, &[bits, by])
    }

    pub(crate) fn step(&mut self, base: Address, by: u32) -> Address {
        if by == 0 {
            return Address { align: base.align.max(1), ..base };
        }
        let (offset, ty) = (self.length(by), self.editor.ty(base.pointer));
        let pointer = match ty {
            Type::Int(width) if !self.editor.can_make(Op::Offset, Flags::NONE, ty) => {
                let offset = self.editor.intern(Constant::int(width, by.into()));
                self.build(Op::Add, ty, &[base.pointer, offset])
            }
            _ => self.build(Op::Offset, ty, &[base.pointer, offset]),
        };
        Address { pointer, align: align_after(base.align, by) }
    }

    fn length(&mut self, bytes: u32) -> Value {
        self.editor.intern(Constant::int(64, bytes.into()))
    }

    fn access(&mut self, op: Op, flags: Flags, ty: Type, access: Access, of: &[Value]) -> Inst {
        let flags = self.editor.target_ir().access_flags | flags;
        self.editor.build_access_with(self.next, op, flags, ty, access, of).expect(CHECKED)
    }

    pub(crate) fn slot(&mut self, ty: Type, size: u32, align: u32) -> Value {
        let slot = self.access(Op::Slot, Flags::NONE, ty, Access::new(size, align), &[]);
        self.editor.results(slot)[0]
    }

    pub(crate) fn load(&mut self, from: Address, size: u32, ty: Type, flags: Flags) -> Value {
        let load = self.access(Op::Load, flags, ty, Access::new(size, from.align), &[from.pointer]);
        self.editor.results(load)[0]
    }

    pub(crate) fn store(&mut self, value: Value, to: Address, size: u32) {
        let (ty, access) = (self.editor.ty(value), Access::new(size, to.align));
        self.access(Op::Store, Flags::NONE, ty, access, &[value, to.pointer]);
    }

    /// A copy from `source`, which is aligned as well as `to`, or a fill with that byte.
    pub(crate) fn bulk(&mut self, op: Op, to: Address, source: Value, size: u32) -> Inst {
        let length = self.length(size);
        let inst =
            self.editor.build_bulk(self.next, op, [to.pointer, source, length]).expect(CHECKED);
        self.editor.set_alignment(inst, to.align);
        inst
    }
}

pub(crate) fn integer(size: u32) -> Type {
    Type::Int(8 * size as u16)
}

/// Whether [`Builder::step`] works on `pointer`.
pub(crate) fn can_step(editor: &Editor, pointer: Value) -> bool {
    let ty = editor.ty(pointer);
    editor.can_make(Op::Offset, Flags::NONE, ty)
        || ty.width().is_some() && editor.can_make(Op::Add, Flags::NONE, ty)
}
