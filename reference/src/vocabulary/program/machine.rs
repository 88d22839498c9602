//! Running a working copy, and recording what can be seen of that.
//!
//! The first run, before a pass, makes no choice: what it computes from undef is undef. The run after
//! the pass follows its lead in which memory is looked at, and picks bits at random.

use std::collections::{HashMap, HashSet};

use meetpoint::Edge;
use meetpoint::edit::{Editor, Inst, Value};
use meetpoint::meaning::{AliasTags, Constant, Extent, Flags, Object, Op, Pointer, Type};

use super::bytes::{Byte, bytes_of, constant_of};
use super::callee::{Callee, REACH, Touch};
use super::world::{self, ADDRESS, CELL, Input, OWN, TABLE, VARIABLES, fields, size_of};
use crate::strategies::Dice;
use crate::vocabulary::memory::Place;
use crate::vocabulary::{Memory, Operation, Outcome};

/// How many blocks the first run may take, which is over twice as many as lie on a path or a cycle. The
/// second may take thrice as many.
const FUEL: usize = 48;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Call(u32),
    Return,
    Trap,
    /// The last call unwinds out of the function, or never returns.
    Stop,
    Endless,
}

pub(super) struct Event {
    pub(super) kind: Kind,
    pub(super) values: Vec<Byte>,
    pub(super) memory: Vec<(Object, Vec<Byte>)>,
}

/// Why a run goes no further.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum End {
    /// With its last event.
    Finished,
    /// It has run for long enough, and may yet end.
    Cut,
    Undefined(Inst),
}

/// Some places that one run of an instruction reads or writes.
pub(super) struct Visit {
    pub(super) inst: Inst,
    /// How many blocks have run before its own.
    pub(super) time: usize,
    pub(super) places: Vec<Place>,
    /// The objects that a callee has found by then.
    pub(super) escaped: Vec<Object>,
}

#[derive(Default)]
pub(super) struct Run {
    pub(super) events: Vec<Event>,
    pub(super) visits: Vec<Visit>,
    /// When each place was last written, in blocks from the start.
    pub(super) written: HashMap<Place, usize>,
}

pub(super) struct Machine<'a> {
    editor: &'a Editor,
    /// The events of the first run, if this is the second.
    lead: Option<&'a [Event]>,
    values: Vec<Vec<Byte>>,
    memory: Memory,
    /// The start of each.
    objects: Vec<Pointer>,
    /// The objects that outlive the function.
    outside: &'a [Object],
    /// The objects that any callee can find.
    escaped: Vec<Object>,
    tags: HashMap<Place, AliasTags>,
    once_poison: HashSet<Place>,
    time: usize,
    dice: Dice,
    run: Run,
}

impl<'a> Machine<'a> {
    pub(super) fn run(
        editor: &'a Editor,
        input: &'a Input,
        lead: Option<&'a [Event]>,
    ) -> (Run, End) {
        let mut this = Self {
            editor,
            lead,
            values: vec![Vec::new(); editor.value_count()],
            memory: Memory::default(),
            objects: VARIABLES.into_iter().chain([TABLE]).map(world::start_of).collect(),
            outside: input.outside,
            escaped: VARIABLES.into_iter().filter(|&it| it != OWN).collect(),
            tags: HashMap::new(),
            once_poison: HashSet::new(),
            time: 0,
            dice: Dice::new(0),
            run: Run::default(),
        };
        for (object, bytes) in VARIABLES.into_iter().zip(&input.contents) {
            this.memory.write(&this.places_of(object), bytes.iter().copied());
        }
        this.memory.write(&this.places_of(TABLE), world::TABLE_BYTES.map(Byte::Bits));
        let Err(end) = this.follow(input);
        (this.run, end)
    }

    fn follow(&mut self, input: &Input) -> Result<std::convert::Infallible, End> {
        let editor = self.editor;
        let (mut block, mut passed) =
            (editor.entry_blocks()[0], input.arguments.map(bytes_of).to_vec());
        while self.time < if self.lead.is_some() { 3 * FUEL } else { FUEL } {
            for (join, bytes) in editor.joins(block).iter().zip(passed) {
                self.values[join.index()] = bytes;
            }
            let mut slot = 0;
            for inst in editor.instructions_of(block) {
                slot = self.step(inst)?;
            }
            let edge = Edge { from: block, slot };
            (block, passed) =
                (editor.target(edge), editor.inputs(edge).map(|it| self.bytes(it)).collect());
            self.time += 1;
        }
        if self.lead.is_none() {
            if input.arguments[0] != Constant::int(16, 0) {
                return Err(End::Cut);
            }
            // The second run may stop at another point of the cycle.
            for (&place, _) in self.run.written.iter().filter(|it| *it.1 >= FUEL / 2) {
                self.memory.write(&[place], [Byte::Poison]);
            }
        }
        Err(self.finish(Kind::Endless, Vec::new()))
    }

    /// Runs `inst`, and returns the slot of the edge that it takes, if it is a terminator.
    fn step(&mut self, inst: Inst) -> Result<usize, End> {
        let editor = self.editor;
        let (result, operands) = (editor.result(inst), Vec::from_iter(editor.operands_of(inst)));
        let ty = result.map(|it| editor.ty(it));
        let mut it = Operation::new(editor.op(inst), editor.flags(inst), ty.as_slice());
        it.access = *editor.access(inst);
        let field = |tuple, index: u16| {
            let (offset, ty) = fields(editor.ty(tuple))[usize::from(index)];
            offset..offset + size_of(ty)
        };
        let bytes = match (it.op, &operands[..]) {
            (Op::Call, _) => return self.call(inst),
            (Op::Return, _) => {
                return Err(self.finish(
                    Kind::Return,
                    operands.iter().flat_map(|&it| self.bytes(it)).collect(),
                ));
            }
            // A landing pad.
            (Op::Opaque, _) => vec![Byte::Bits(0)],
            (Op::Slot, _) => {
                let extent = Extent::new(it.access.size.into(), it.access.align.into());
                let slot = Pointer::new(ADDRESS, Object::Slot(inst.index() as u32), Some(extent));
                self.objects.push(slot);
                bytes_of(Constant::Pointer(slot))
            }
            (Op::Load, &[address]) => {
                let places = self.places(inst, &it, address, it.access.size.into())?;
                let mut bytes = reordered(&it, it.types[0], &self.memory.read(&places));
                for (offset, ty) in fields(it.types[0]) {
                    it.spread_poison(&mut bytes[offset..][..size_of(ty)]);
                }
                bytes
            }
            (Op::Store, &[value, address]) => {
                let places = self.places(inst, &it, address, it.access.size.into())?;
                self.write(inst, &places, reordered(&it, editor.ty(value), &self.bytes(value)))?;
                Vec::new()
            }
            (Op::CopyMemory | Op::FillMemory, &[target, source, length]) => {
                self.copy_or_fill(inst, &it, [target, source, length])?;
                Vec::new()
            }
            (Op::Copy | Op::Bitcast | Op::PointerToInt | Op::IntToPointer, &[value]) => {
                let mut bytes = self.bytes(value);
                bytes.resize(size_of(it.types[0]), Byte::Bits(0));
                bytes
            }
            (Op::Extract(index), &[tuple]) => self.bytes(tuple)[field(tuple, index)].to_vec(),
            (Op::Insert(index), &[tuple, new]) => {
                let mut bytes = self.bytes(tuple);
                bytes.splice(field(tuple, index), self.bytes(new));
                bytes
            }
            (Op::Select, &[condition, a, b]) => match self.constant(condition) {
                Constant::Int(number) => self.bytes(if number.is_zero() { b } else { a }),
                _ => bytes_of(Constant::Poison(it.types[0])),
            },
            (Op::Freeze, &[value]) => {
                self.bytes(value).into_iter().map(|it| self.frozen(it)).collect()
            }
            _ => match self.compute(&it, &operands) {
                Outcome::Gives(results) => results.into_iter().flat_map(bytes_of).collect(),
                Outcome::Takes(slot) => return Ok(slot),
                Outcome::Traps => return Err(self.finish(Kind::Trap, Vec::new())),
                Outcome::Undefined | Outcome::Unknown => return Err(End::Undefined(inst)),
            },
        };
        if let Some(result) = result {
            self.values[result.index()] = bytes;
        }
        Ok(0)
    }

    fn compute(&mut self, it: &Operation, operands: &[Value]) -> Outcome {
        use Op::*;
        let is_control = matches!(it.op, Branch | Switch | Assume);
        if is_control && self.bytes(operands[0]).contains(&Byte::Undef) {
            return Outcome::Undefined;
        }
        let constants = Vec::from_iter(operands.iter().map(|&it| self.constant(it)));
        match (it.op, &constants[..]) {
            (Offset, &[null @ Constant::Null(_), ..]) => Outcome::of(null),
            _ if constants.iter().any(|it| matches!(it, Constant::Poison(_)))
                && !it.types.is_empty() =>
            {
                it.poison()
            }
            _ if constants.iter().any(|it| matches!(it, Constant::Undef(_))) => {
                Outcome::Gives(it.types.iter().copied().map(Constant::Undef).collect())
            }
            _ => self.memory.run(it, &constants, Constant::Undef),
        }
    }

    fn bytes(&self, value: Value) -> Vec<Byte> {
        let constant = self.editor.constant(value);
        constant.map_or_else(|| self.values[value.index()].clone(), |&it| bytes_of(it))
    }

    fn frozen(&mut self, byte: Byte) -> Byte {
        match byte {
            Byte::Undef | Byte::Poison if self.lead.is_some() => {
                Byte::Bits(self.dice.below(256) as u8)
            }
            Byte::Poison => Byte::Undef,
            _ => byte,
        }
    }

    /// What one use of `value` sees.
    fn constant(&mut self, value: Value) -> Constant {
        let ty = self.editor.ty(value);
        if let Some(&known @ (Constant::Int(_) | Constant::Pointer(_))) =
            self.editor.constant(value)
        {
            return known;
        }
        let bytes = self.bytes(value);
        if bytes.contains(&Byte::Poison) {
            return Constant::Poison(ty);
        }
        let bits: Option<Vec<_>> = bytes.into_iter().map(|it| self.frozen(it).bits()).collect();
        bits.map_or(Constant::Undef(ty), |bits| constant_of(ty, &bits, &self.objects))
    }

    /// The places that an access touches. Only one through null may trap.
    fn places(
        &mut self,
        inst: Inst,
        it: &Operation,
        address: Value,
        size: u64,
    ) -> Result<Vec<Place>, End> {
        let address = self.constant(address);
        let places = match self.memory.places(it, address, size) {
            Err(Outcome::Traps) if address == Constant::Null(ADDRESS) => {
                return Err(self.finish(Kind::Trap, Vec::new()));
            }
            found => found.map_err(|_| End::Undefined(inst))?,
        };
        // Any two tags of a program that differ promise not to overlap.
        if let (Some(tags), None) = (self.editor.tags(inst), self.lead) {
            if places.iter().any(|&place| *self.tags.entry(place).or_insert(tags) != tags) {
                return Err(End::Undefined(inst));
            }
        }
        self.visit(inst, places.clone(), self.escaped.clone());
        Ok(places)
    }

    fn visit(&mut self, inst: Inst, places: Vec<Place>, escaped: Vec<Object>) {
        self.run.visits.push(Visit { inst, time: self.time, places, escaped });
    }

    fn write(&mut self, inst: Inst, places: &[Place], mut bytes: Vec<Byte>) -> Result<(), End> {
        // As in LLVM, a pass may leave out a write of undef, and the dead writes before it.
        if self.lead.is_none() {
            for ((new, old), &place) in bytes.iter_mut().zip(self.memory.read(places)).zip(places) {
                if old == Byte::Poison {
                    self.once_poison.insert(place);
                }
                if *new == Byte::Undef && self.once_poison.contains(&place) {
                    *new = Byte::Poison;
                }
            }
        }
        self.memory.write(places, bytes);
        self.run.written.extend(places.iter().map(|&place| (place, self.time)));
        if places.iter().any(|place| place.0 == TABLE) { Err(End::Undefined(inst)) } else { Ok(()) }
    }

    fn copy_or_fill(
        &mut self,
        inst: Inst,
        it: &Operation,
        [target, source, length]: [Value; 3],
    ) -> Result<(), End> {
        let length = self.constant(length).as_int().and_then(|it| it.to_u64());
        let length = length.ok_or(End::Undefined(inst))?;
        let to = self.places(inst, it, target, length)?;
        if it.op == Op::FillMemory {
            return self.write(inst, &to, self.bytes(source).repeat(to.len()));
        }
        let from = self.places(inst, it, source, length)?;
        if from != to && !it.has(Flags::MAY_OVERLAP) && from.iter().any(|it| to.contains(it)) {
            return Err(End::Undefined(inst));
        }
        self.write(inst, &to, self.memory.read(&from))
    }

    fn call(&mut self, inst: Inst) -> Result<usize, End> {
        let editor = self.editor;
        let ([_, stops, pointer, shown], number) = editor
            .operand_array(inst)
            .zip(editor.callee(inst))
            .expect("a pass keeps a call's shape");
        let (callee, mut values) = (Callee::new(number), self.bytes(shown));
        let size = if callee.behind_pointer == Touch::Nothing { 0 } else { REACH };
        let behind = self.places(
            inst,
            &Operation::new(Op::Call, Flags::UNCHECKED, []),
            pointer,
            size.into(),
        )?;
        // As in LLVM, a callee may be handed the final place of a temporary, whatever that holds.
        let loosen =
            |byte| if byte == Byte::Undef && self.lead.is_none() { Byte::Poison } else { byte };
        values.extend(self.memory.read(&behind).into_iter().map(loosen));
        values.extend(self.bytes(pointer).into_iter().filter(|_| callee.captures));
        let mut found = Vec::new();
        if callee.elsewhere > Touch::Nothing {
            found = self.reachable(
                self.escaped.iter().copied().chain(values.iter().filter_map(|it| it.object())),
            );
        }
        let found = self.observe(Kind::Call(number), values, found)?;
        self.visit(inst, found.iter().map(|&it| (it, 0)).collect(), found.clone());
        // It changes only some bytes, so that the others still show what the program has stored.
        let (count, mut changed) = (self.run.events.len(), Vec::new());
        if callee.behind_pointer == Touch::Writes {
            changed = behind;
        }
        if callee.elsewhere == Touch::Writes {
            changed.extend(
                found
                    .iter()
                    .filter(|&&it| it != CELL && it != TABLE)
                    .flat_map(|&it| self.places_of(it)),
            );
            self.escaped = found;
        }
        let changed = Vec::from_iter(changed.into_iter().skip(count % 3).step_by(3));
        self.write(inst, &changed, vec![Byte::Bits(count as u8); changed.len()])?;
        if callee.captures {
            let mut bytes = self.bytes(pointer);
            if editor.target_ir().access_flags.contains(Flags::BIG_ENDIAN) {
                bytes.reverse();
            }
            self.write(inst, &self.places_of(CELL)[..bytes.len()], bytes)?;
        }
        let stops = callee.may_stop && self.constant(stops) != Constant::int(16, 0);
        match editor.next(inst) {
            Some(_) if stops => Err(self.finish(Kind::Stop, Vec::new())),
            _ => Ok(stops.into()),
        }
    }

    fn places_of(&self, object: Object) -> Vec<Place> {
        let extent = self.objects.iter().find(|it| it.object == object).and_then(|it| it.extent);
        (0..extent.map_or(0, |it| it.size.into())).map(|offset| (object, offset)).collect()
    }

    /// The `roots`, and all that any part of a pointer in them leads to.
    fn reachable(&self, roots: impl Iterator<Item = Object>) -> Vec<Object> {
        let (mut pending, mut found) = (Vec::from_iter(roots), Vec::new());
        while let Some(object) = pending.pop() {
            if !found.contains(&object) {
                found.push(object);
                let bytes = self.memory.read(&self.places_of(object));
                pending.extend(bytes.into_iter().filter_map(Byte::object));
            }
        }
        found
    }

    /// Records an event, and returns the objects that were looked at.
    fn observe(
        &mut self,
        mut kind: Kind,
        mut values: Vec<Byte>,
        mut objects: Vec<Object>,
    ) -> Result<Vec<Object>, End> {
        if let Some(lead) = self.lead {
            let expected = lead.get(self.run.events.len()).ok_or(End::Cut)?;
            objects = expected.memory.iter().map(|it| it.0).collect();
            if let (Kind::Endless, Kind::Call(_)) = (expected.kind, kind) {
                (kind, values) = (Kind::Endless, Vec::new());
            }
        }
        let memory =
            objects.iter().map(|&it| (it, self.memory.read(&self.places_of(it)))).collect();
        self.run.events.push(Event { kind, values, memory });
        match self.lead {
            Some(lead) if lead.len() == self.run.events.len() => Err(End::Cut),
            _ => Ok(objects),
        }
    }

    fn finish(&mut self, kind: Kind, values: Vec<Byte>) -> End {
        let outside = self.outside.iter().copied();
        let objects = match kind {
            Kind::Return => outside.collect(),
            _ => self.reachable(outside.chain(self.escaped.iter().copied())),
        };
        _ = self.observe(kind, values, objects);
        End::Finished
    }
}

/// Turns the bytes of a `ty` into those that an access keeps in memory, or back. Padding becomes undef.
fn reordered(access: &Operation, ty: Type, bytes: &[Byte]) -> Vec<Byte> {
    let mut all = vec![Byte::Undef; bytes.len()];
    for (offset, ty) in fields(ty) {
        let field = &mut all[offset..][..size_of(ty)];
        field.copy_from_slice(&bytes[offset..][..size_of(ty)]);
        if access.has(Flags::BIG_ENDIAN) {
            field.reverse();
        }
    }
    all
}
