//! What the blocks of a random program do.

use meetpoint::meaning::{Access, Constant, Flags, Int, Object, Op, Pointer, Term, Type};

use super::callee::{Callee, REACH, Touch};
use super::generate::{Address, Generator, number};
use super::world::{ADDRESS, TUPLES, fields, size_of};

impl Generator {
    pub(super) fn pick_statements(&mut self) {
        self.kinds = vec![Self::load, Self::store, Self::store];
        let optional: [(fn(&mut Self), _); 16] = [
            (Self::update, 2),
            (Self::overwrite, 2),
            (Self::copy, 2),
            (Self::copy, 2),
            (Self::temporary, 4),
            (Self::fill, 2),
            (Self::offset, 1),
            (Self::index, 5),
            (Self::select, 4),
            (Self::through_cell, 4),
            (Self::restart_slot, 3),
            (Self::any_call, 3),
            (Self::stopping_call, 4),
            (Self::trap, 4),
            (Self::escape, 4),
            (Self::print, 1),
        ];
        for (kind, odds) in optional {
            if self.one_in(odds) {
                self.kinds.push(kind);
            }
        }
        let integers = [8, 16, 24, 32, 32, 64, 64].map(Type::Int);
        let all = [&integers[..], &TUPLES, &[Type::F32, Type::F64, ADDRESS]].concat();
        self.types = (0..=self.dice.below(4)).map(|_| self.pick(&all)).collect();
    }

    pub(super) fn statements(&mut self, most: usize) {
        for _ in 0..=self.dice.below(most + 1) {
            let kind = self.dice.below(self.kinds.len());
            self.kinds[kind](self);
        }
    }

    /// An address with `room` bytes behind it, and more often a recent one.
    pub(super) fn address(&mut self, room: u32, is_written: bool) -> Address {
        let suits = |it: &&Address| it.room >= room && (it.is_writable || !is_written);
        let all = Vec::from_iter(self.scope.addresses.iter().filter(suits).copied());
        all[self.dice.below(all.len()).max(self.dice.below(all.len()))]
    }

    pub(super) fn value(&mut self, ty: Type) -> Term<usize> {
        let has_type = |&it: &usize| self.program.lines[it].result == Some(ty);
        let known = Vec::from_iter(self.scope.values.iter().copied().filter(has_type));
        let bits = Int::new(8 * size_of(ty) as u16, self.dice.below(usize::MAX) as i128);
        match (self.dice.below(24), ty) {
            (0, _) if self.program.has_poison => Term::Constant(Constant::Poison(ty)),
            (1, _) if self.program.has_poison => Term::Constant(Constant::Undef(ty)),
            (..14, _) if !known.is_empty() => self.pick(&known).into(),
            (_, ADDRESS) => self.address(1, true).term,
            (_, Type::Tuple(_)) => {
                let mut tuple = Term::Constant(Constant::Undef(ty));
                for (index, (_, field)) in (0..).zip(fields(ty)) {
                    // No field is a tuple, so this goes one level deep.
                    let operands = [tuple, self.value(field)];
                    tuple = self.emit(Op::Insert(index), &operands, Some(ty)).into();
                }
                tuple
            }
            (..18, Type::Int(width)) => {
                let (op, state) =
                    (if width < 16 { Op::Trunc } else { Op::SExt }, self.scope.state.into());
                if width == 16 { state } else { self.emit(op, &[state], Some(ty)).into() }
            }
            _ => Term::Constant(Constant::from_bits(ty, bits).expect("an integer or a float")),
        }
    }

    /// A load or a store of a `ty`.
    pub(super) fn access(
        &mut self,
        op: Op,
        operands: &[Term<usize>],
        ty: Type,
        align: u32,
    ) -> usize {
        let (id, flags) =
            (self.emit(op, operands, (op == Op::Load).then_some(ty)), self.program.access_flags());
        self.last().flag(flags).accesses(Access::new(size_of(ty) as u32, align));
        for (offset, field) in fields(ty).into_iter().filter(|it| it.1 != ty) {
            self.last().field(offset as u32, size_of(field) as u32, field);
        }
        id
    }

    /// A load at `address`, or a store of `value`.
    fn access_at(&mut self, address: Address, ty: Type, value: Option<Term<usize>>) -> usize {
        let op = if value.is_some() { Op::Store } else { Op::Load };
        let id = self.access(
            op,
            &Vec::from_iter(value.into_iter().chain([address.term])),
            ty,
            address.align,
        );
        address.tags.inspect(|&tags| _ = self.last().tagged(tags));
        id
    }

    fn typed_address(&mut self, is_written: bool) -> (Address, Type) {
        let ty = self.types[self.dice.below(self.types.len())];
        (self.address(size_of(ty) as u32, is_written), ty)
    }

    fn load(&mut self) {
        let (address, ty) = self.typed_address(false);
        let mut value = self.access_at(address, ty, None);
        if matches!(ty, Type::Tuple(_)) && self.one_in(2) {
            let index = self.dice.below(2);
            value =
                self.emit(Op::Extract(index as u16), &[value.into()], Some(fields(ty)[index].1));
        }
        self.scope.values.push(value);
        if self.one_in(2) {
            self.print();
        }
    }

    fn store(&mut self) {
        let (address, ty) = self.typed_address(true);
        let value = self.value(ty);
        self.access_at(address, ty, Some(value));
    }

    /// Reads a place and writes it back, changed if it holds an integer.
    fn update(&mut self) {
        let (address, ty) = self.typed_address(true);
        let mut value = self.access_at(address, ty, None);
        if let (Type::Int(width), false) = (ty, self.one_in(4)) {
            value = self.emit(Op::Add, &[value.into(), number(width, 77)], Some(ty));
        }
        self.interlude();
        self.access_at(address, ty, Some(value.into()));
    }

    fn overwrite(&mut self) {
        let (address, ty) = self.typed_address(true);
        let [first, second] = [ty; 2].map(|ty| Some(self.value(ty)));
        self.access_at(address, ty, first);
        self.interlude();
        self.access_at(address, ty, second);
    }

    /// Perhaps something that keeps a pass from joining the accesses on both sides of it.
    fn interlude(&mut self) {
        let kinds =
            [Self::load, Self::store, Self::copy, Self::trap, Self::stopping_call, Self::any_call];
        if let Some(kind) = kinds.get(self.dice.below(2 * kinds.len())) {
            kind(self);
        }
    }

    /// At most `most`, and often all of that.
    fn length(&mut self, most: u32) -> Term<usize> {
        match self.dice.below(16) {
            0 => self.bits(most.min(3)),
            1..6 => number(64, self.dice.below(most as usize + 1)),
            _ => number(64, most as usize),
        }
    }

    fn copy_between(&mut self, to: Address, from: Address, length: Term<usize>) {
        let are_apart =
            to.root != from.root && [to, from].iter().all(|it| it.root.is_some() || it.room > 8);
        let may_overlap = if are_apart { self.one_in(6) } else { !self.one_in(6) };
        let flags =
            (self.program.access_flags() & Flags::UNCHECKED) | Flags::MAY_OVERLAP.when(may_overlap);
        self.emit(Op::CopyMemory, &[to.term, from.term, length], None);
        self.last().flag(flags).accesses(Access::new(0, to.align.min(from.align)));
    }

    fn copy(&mut self) {
        let (to, from) = (self.address(1, true), self.address(1, false));
        let length = self.length(to.room.min(from.room));
        self.copy_between(to, from, length);
    }

    /// Builds something in a slot that nothing else uses, and copies it on.
    fn temporary(&mut self) {
        let (to, is_marked) = (self.address(REACH, true), self.one_in(2));
        let (room, align) = (self.pick(&[REACH, to.room]), self.pick(&[1, to.align, 8]));
        let slot = self.slot(room, align);
        let own = Address { room, align, root: Some(slot), ..Address::any(slot) };
        if is_marked {
            self.emit(Op::LifetimeStart, &[own.term], None);
        }
        for _ in 0..=self.dice.below(2) {
            match self.dice.below(3) {
                0 => {
                    let (ty, value) = (self.types[0], self.value(self.types[0]));
                    self.access_at(Address { tags: to.tags, ..own }, ty, Some(value));
                }
                1 => {
                    let from = self.address(1, false);
                    let length = self.length(room.min(from.room));
                    self.copy_between(own, from, length);
                }
                _ => {
                    let callee = self.pick(&[2, 2, 5, 8, 2 + Callee::FIRST_TO_STOP]);
                    self.call_with(callee, own.term, number(8, 0));
                }
            }
            self.interlude();
        }
        self.copy_between(to, own, number(64, room as usize));
        if is_marked {
            self.emit(Op::LifetimeEnd, &[own.term], None);
        }
    }

    fn fill(&mut self) {
        let to = self.address(1, true);
        let operands = [to.term, self.value(Type::Int(8)), self.length(to.room)];
        let flags = self.program.access_flags() & Flags::UNCHECKED;
        self.emit(Op::FillMemory, &operands, None);
        self.last().flag(flags).accesses(Access::new(0, to.align));
    }

    /// Adds an address that is at most `most` bytes past `base`, and a multiple of `step`.
    pub(super) fn advance(
        &mut self,
        base: Address,
        operands: &[Term<usize>],
        most: u32,
        step: u32,
    ) {
        let flags = Flags::IN_BOUNDS.when(self.program.has_poison && self.one_in(2));
        let term = self.emit(Op::Offset, &[&[base.term], operands].concat(), Some(ADDRESS)).into();
        self.last().flag(flags);
        let align = 1 << (base.align | step).trailing_zeros();
        self.scope.addresses.push(Address { term, room: base.room - most, align, ..base });
    }

    fn offset(&mut self) {
        let (base, by) = (self.address(2, false), self.pick(&[1, 2, 3, 4, 4, 4, 8, 8]));
        let by = by % base.room;
        self.advance(base, &[number(64, by as usize)], by, by);
    }

    fn index(&mut self) {
        let scale = self.pick(&[1, 4, 8]);
        let base = self.address(scale + 1, false);
        let operands = [number(64, 0), self.bits(1), number(64, scale as usize)];
        self.advance(base, &operands, scale, scale);
    }

    fn select(&mut self) {
        let (a, b, condition) = (self.address(1, false), self.address(1, false), self.condition());
        let value = self.emit(Op::Select, &[condition, a.term, b.term], Some(ADDRESS));
        let (room, align) = (a.room.min(b.room), a.align.min(b.align));
        let is_writable = a.is_writable && b.is_writable;
        self.load_or_keep(Address { room, align, is_writable, ..Address::any(value) });
    }

    /// A select or a join that is only loaded from can be split.
    pub(super) fn load_or_keep(&mut self, address: Address) {
        if address.room as usize >= size_of(self.types[0]) && self.one_in(2) {
            let value = self.access_at(address, self.types[0], None);
            self.scope.values.push(value);
            self.print();
        } else {
            self.scope.addresses.push(address);
        }
    }

    /// Stores a pointer, or loads one that is then used.
    fn through_cell(&mut self) {
        let cell = self.cells[self.dice.below(self.cells.len())];
        if self.one_in(2) {
            let address = self.address(8, true);
            self.access(Op::Store, &[address.term, cell], ADDRESS, 8);
        } else {
            let address = Address::any(self.access(Op::Load, &[cell], ADDRESS, 8));
            self.scope.addresses.push(address);
        }
    }

    /// Writes a place, lets its address escape, and perhaps writes it again.
    fn escape(&mut self) {
        let (address, ty) = (self.address(REACH, true), self.types[0]);
        let [first, second] = [ty; 2].map(|ty| Some(self.value(ty)));
        self.access_at(address, ty, first);
        if self.one_in(2) {
            self.access(Op::Store, &[address.term, self.cells[0]], ADDRESS, 8);
        } else {
            self.call_with(Callee::FIRST_TO_CAPTURE, address.term, number(8, 0));
        }
        if self.one_in(2) {
            self.access_at(address, ty, second);
        }
        self.interlude();
    }

    fn restart_slot(&mut self) {
        if let Some(&slot) = self.marked.get(self.dice.below(3)) {
            self.emit(Op::LifetimeEnd, &[slot.into()], None);
            self.emit(Op::LifetimeStart, &[slot.into()], None);
        }
    }

    fn trap(&mut self) {
        let operands = [self.rarely()];
        self.emit(Op::TrapIfZero(false), &operands, None);
    }

    fn print(&mut self) {
        if let Some(&value) = self.scope.values.last() {
            self.call_with(0, Term::Constant(Constant::Null(ADDRESS)), value.into());
        }
    }

    fn any_call(&mut self) {
        let callee = self.dice.below(Callee::COUNT as usize);
        self.call(callee as u32);
    }

    fn stopping_call(&mut self) {
        self.call(Callee::FIRST_TO_STOP);
    }

    pub(super) fn call(&mut self, function: u32) {
        let callee = Callee::new(function);
        let pointer = match (callee.behind_pointer, callee.captures) {
            (Touch::Nothing, false) => Term::Constant(Constant::Null(ADDRESS)),
            (touch, captures) => self.address(REACH, captures || touch == Touch::Writes).term,
        };
        self.call_with(function, pointer, number(8, 0));
    }

    fn call_with(&mut self, function: u32, pointer: Term<usize>, shown: Term<usize>) {
        let callee = Callee::new(function);
        let name = Constant::Pointer(Pointer::new(ADDRESS, Object::Function(function), None));
        let stops = if callee.may_stop { self.rarely() } else { number(16, 0) };
        self.emit(Op::Call, &[Term::Constant(name), stops, pointer, shown], None);
        callee.describe(self.last());
    }
}
