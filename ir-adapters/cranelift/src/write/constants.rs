//! Making instructions of the constants that the working copy reads.
//!
//! Each is made once, in the lowest block that dominates its uses and lies in no cycle: just before its
//! first use there, or else before the terminator.

use std::collections::HashMap;

use cranelift_codegen::cursor::FuncCursor;
use cranelift_codegen::ir::immediates::{Ieee16, Ieee32, Ieee64};
use cranelift_codegen::ir::{self, InstBuilder, types};
use meetpoint::edit::{Block, Inst, Refusal, Value};
use meetpoint::meaning::{Constant, Object, Op, Pointer};

use super::imports::add_constant;
use super::writer::Writer;

#[derive(Default)]
pub(super) struct Constants {
    /// By the index of an instruction: the constants to make before it.
    before: HashMap<usize, Vec<Value>>,
    /// The first instruction that made each constant.
    origins: HashMap<Value, ir::Inst>,
}

impl Writer<'_> {
    /// Gives each constant that is read an id and a place.
    pub(super) fn plan_constants(&mut self) -> Result<(), Refusal> {
        let (copy, dfg) = (self.copy, &self.old.0.dfg);
        for inst in self.old.insts().filter(|&inst| self.old.constant(inst).is_some()) {
            let value = copy.new_value(dfg.first_result(inst));
            // One that was read as a result may since have been replaced with another.
            if let Some(value) =
                value.filter(|&it| copy.constant(it) == self.old_constant(inst).as_ref())
            {
                self.constants.origins.entry(value).or_insert(inst);
            }
        }
        let (tree, entry) = (copy.dominators(), copy.entry_blocks()[0]);
        let mut outside = vec![entry; copy.block_count()];
        for &block in tree.reverse_postorder() {
            let above =
                tree.immediate_dominator(block).filter(|_| copy.cycles().block_depth(block) > 0);
            outside[block.index()] = above.map_or(block, |above| outside[above.index()]);
        }
        // Each constant with its block and its first use, in the order of those uses.
        let (mut places, mut indices) = (Vec::<(Value, Block, Inst)>::new(), HashMap::new());
        let unreachable = copy.layout().filter(|&block| !tree.is_reachable(block));
        for block in tree.reverse_postorder().iter().copied().chain(unreachable) {
            for inst in copy.instructions_of(block) {
                for value in self
                    .reads(block, inst)
                    .filter(|&it| copy.constant(it).is_some() && !copy.is_made(it))
                {
                    let index = *indices.entry(value).or_insert(places.len());
                    places.extend((index == places.len()).then_some((value, block, inst)));
                    let home = &mut places[index].1;
                    *home = tree.nearest_common_dominator(*home, block).unwrap_or(entry);
                }
            }
        }
        for (value, home, first) in places {
            let home = outside[home.index()];
            let next = if copy.block_of(first) == home { first } else { copy.terminator(home) };
            self.constants.before.entry(next.index()).or_default().push(value);
            let id = match (self.constants.origins.get(&value), copy.constant(value)) {
                (Some(&origin), _) => dfg.first_result(origin),
                (
                    _,
                    Some(
                        Constant::Int(_)
                        | Constant::Float(..)
                        | Constant::Undef(_)
                        | Constant::Poison(_),
                    ),
                )
                | (_, Some(Constant::Pointer(Pointer { object: Object::Slot(_), .. }))) => {
                    self.new_value(value)?
                }
                _ => return Err(copy.refusal(first, "Cranelift has no such constant")),
            };
            self.values[value.index()] = Some(id);
        }
        Ok(())
    }

    /// The constant that the function's own `old` makes, as the working copy knows it.
    pub(super) fn old_constant(&self, old: ir::Inst) -> Option<Constant> {
        self.old.constant(old).map(|constant| self.scope.constant(constant))
    }

    /// Whether `inst` comes from one that makes a constant. Most of those are not in the working copy.
    pub(super) fn is_constant(&self, inst: Inst) -> bool {
        let is_dead = || self.copy.results(inst).iter().all(|&it| self.copy.use_count(it) == 0);
        self.model(inst).is_some_and(|(from, old)| from.constant(old).is_some())
            && (self.copy.op(inst) == Op::Copy || is_dead())
    }

    /// The operands and inputs that `inst` will have as values.
    fn reads(&self, block: Block, inst: Inst) -> impl Iterator<Item = Value> {
        let copy = self.copy;
        let (kept, count) = match self.model(inst) {
            Some(_) if self.is_constant(inst) => (None, 0),
            Some((from, old)) => (Some(from.arguments(copy, inst, old)), 0),
            None => (None, if copy.op(inst) == Op::Switch { 1 } else { usize::MAX }),
        };
        let edges = copy.edges_from(block).take(if copy.terminator(block) == inst {
            usize::MAX
        } else {
            0
        });
        let operands = kept.into_iter().flatten().chain(copy.operands_of(inst).take(count));
        operands.chain(edges.flat_map(move |edge| copy.inputs(edge)))
    }

    /// Ends `block` with the constants that come before `next`.
    pub(super) fn place_constants(&mut self, block: Block, next: Inst) {
        for value in self.constants.before.remove(&next.index()).unwrap_or_default() {
            let origin = self.constants.origins.get(&value).copied();
            self.put_constant(block, value, self.copy.constant(value).copied(), origin);
        }
    }

    /// Ends `block` with what makes `value` that `constant`, or else zero.
    pub(super) fn put_constant(
        &mut self,
        block: Block,
        value: Value,
        constant: Option<Constant>,
        origin: Option<ir::Inst>,
    ) {
        let id = self.value(value);
        let ty = self.new.dfg.value_type(id);
        if let Some(Constant::Pointer(Pointer { object: Object::Slot(slot), offset, .. })) =
            constant
        {
            let slot = self.slot(slot);
            self.cursor(block, origin).ins().with_result(id).stack_addr(ty, slot, offset as i32);
            return;
        }
        let mut cursor = self.cursor(block, origin);
        match constant {
            Some(Constant::Int(number)) => make(&mut cursor, Some(id), ty, number.low_bits()),
            Some(Constant::Float(_, bits)) => make(&mut cursor, Some(id), ty, bits.into()),
            _ => make(&mut cursor, Some(id), ty, 0),
        };
    }
}

/// Makes a constant with these `bits`, under `id` if one is given. A vector has them in each lane.
pub(super) fn make(
    cursor: &mut FuncCursor,
    id: Option<ir::Value>,
    ty: ir::Type,
    bits: u128,
) -> ir::Value {
    match ty {
        _ if ty != ty.lane_type() => {
            let lane = make(cursor, None, ty.lane_type(), bits);
            cursor.ins().with_results([id]).splat(ty, lane)
        }
        types::F16 => cursor.ins().with_results([id]).f16const(Ieee16::with_bits(bits as u16)),
        types::F32 => cursor.ins().with_results([id]).f32const(Ieee32::with_bits(bits as u32)),
        types::F64 => cursor.ins().with_results([id]).f64const(Ieee64::with_bits(bits as u64)),
        types::F128 => {
            let constant =
                add_constant(&mut cursor.func.dfg.constants, bits.to_le_bytes()[..].into());
            cursor.ins().with_results([id]).f128const(constant)
        }
        types::I128 => {
            let [low, high] = [bits, bits >> 64].map(|half| make(cursor, None, types::I64, half));
            cursor.ins().with_results([id]).iconcat(low, high)
        }
        _ => {
            let bits = bits as u64 & u64::MAX >> (64 - ty.bits());
            cursor.ins().with_results([id]).iconst(ty, bits as i64)
        }
    }
}
