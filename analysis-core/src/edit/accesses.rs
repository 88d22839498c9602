//! The accesses of the working copy: what is known of them, and making new ones.

use core::ops::Range;

use super::editor::{Extra, State, run_of};
use super::{Editor, Inst, Value};
use crate::meaning::{Access, AliasTags, Constant, Detail, Field, Flags, Head, Object, Op, Type};

impl Editor {
    /// The tags of an access. Only an instruction that was read keeps its scopes, and no copy of it.
    #[inline]
    pub fn tags(&self, inst: Inst) -> Option<AliasTags> {
        let tags = *run_of(&self.tags, &self.extra(inst).tags).first()?;
        Some(if self.insts[inst].is_read { tags } else { tags.in_scopes(0, 0) })
    }

    pub(super) fn drop_tags(&mut self, inst: Inst) {
        if self.tags(inst).is_some() {
            self.set_extra(inst, Extra { tags: 0..0, ..self.extra(inst).clone() });
            self.insts[inst].state = self.insts[inst].state.max(State::Weakened);
            self.changed();
        }
    }

    /// The fields of the tuple that `inst` loads or stores, if they are known.
    #[inline]
    pub fn fields(&self, inst: Inst) -> &[Field] {
        run_of(&self.fields, &self.extra(inst).fields)
    }

    /// Whether `address` is a constant, in a global whose contents are known.
    pub fn has_contents(&self, address: Value) -> bool {
        matches!(self.constant(address), Some(Constant::Pointer(pointer))
            if matches!(pointer.object, Object::Constant(it) if self.contents.contains_key(&it)))
    }

    /// What a load of a `ty` with these `flags` finds in `size` bytes, `offset` bytes past the constant
    /// `address`, if that is the same in every run.
    pub fn constant_at(
        &self,
        address: Value,
        offset: i64,
        size: u32,
        ty: Type,
        flags: Flags,
    ) -> Option<Constant> {
        let Constant::Pointer(pointer) = self.constant(address)? else { return None };
        let Object::Constant(global) = pointer.object else { return None };
        let offset = pointer.offset.checked_add(offset)?.try_into().ok()?;
        let found = self.contents.get(&global)?.read(offset, size as usize, ty, flags)?;
        // In other address spaces, null need not be zero.
        (!matches!(found, Constant::Null(_)) || self.target.address == Some(ty)).then_some(found)
    }

    /// Puts a new load, store or slot before `next`, unless the IR cannot make it. `ty` is the type of
    /// what is loaded, stored or held. A slot for a [`Type::UNKNOWN`] holds mere bytes.
    pub fn build_access(
        &mut self,
        next: Inst,
        op: Op,
        ty: Type,
        access: Access,
        operands: &[Value],
    ) -> Option<Inst> {
        self.build_access_with(next, op, self.target.access_flags, ty, access, operands)
    }

    /// Like [`build_access`](Self::build_access), with these `flags` in place of the
    /// [target's](super::Target::access_flags).
    pub fn build_access_with(
        &mut self,
        next: Inst,
        op: Op,
        flags: Flags,
        ty: Type,
        access: Access,
        operands: &[Value],
    ) -> Option<Inst> {
        let result = match op {
            _ if !self.can_make(op, flags, ty) => return None,
            Op::Slot => Some(self.target.address?),
            _ => Some(ty).filter(|_| op == Op::Load),
        };
        let inst = self.insert(next, Head::new(op, flags.when(op != Op::Slot)), result, operands);
        let holds = Some(ty).filter(|_| op == Op::Slot && ty != Type::UNKNOWN);
        self.set_detail(inst, Detail { access: Access { holds, ..access }, ..Detail::default() });
        Some(inst)
    }

    /// Whether the IR can make an [`Op::CopyMemory`] or an [`Op::FillMemory`] of such `addresses`.
    pub fn can_make_bulk(&self, op: Op, addresses: &[Value]) -> bool {
        let flags = self.target.access_flags & Flags::UNCHECKED;
        addresses.iter().all(|&address| self.can_make(op, flags, self.ty(address)))
    }

    /// Puts a new copy, whose ends do not overlap, or a new fill before `next`, unless the IR cannot make it.
    pub fn build_bulk(&mut self, next: Inst, op: Op, operands: [Value; 3]) -> Option<Inst> {
        let addresses = &operands[..if op == Op::CopyMemory { 2 } else { 1 }];
        let head = Head::new(op, self.target.access_flags & Flags::UNCHECKED);
        self.can_make_bulk(op, addresses).then(|| self.insert(next, head, None, &operands))
    }

    /// Promises that the addresses of an access that was built are multiples of `align`.
    pub fn set_alignment(&mut self, access: Inst, align: u32) {
        assert!(
            self.insts[access].state == State::New,
            "an access that was read keeps its alignment"
        );
        let mut extra = self.extra(access).clone();
        extra.detail.access.align = align;
        self.set_extra(access, extra);
        self.changed();
    }

    /// Puts a copy of `record`, which places a variable in a slot, before it. The copy says that these
    /// `bytes` of that slot lie at `address`. Its [`access`](Self::access) gives their offset and size,
    /// counted from the address that the record was read with.
    pub fn split_record(&mut self, record: Inst, bytes: Range<u32>, address: Value) {
        let (copy, mut extra) = (self.copy_of(record), self.extra(record).clone());
        let access = &mut extra.detail.access;
        (access.offset, access.size) = (access.offset + bytes.start as i32, bytes.len() as u32);
        self.set_extra(copy, extra);
        self.set_operand(copy, 0, address);
        self.link_before(copy, record);
    }
}
