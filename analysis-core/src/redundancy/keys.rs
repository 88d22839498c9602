//! The key of each instruction, in numbers.

use hashbrown::HashMap;
use rustc_hash::FxBuildHasher;

use crate::code::InstKind;
use crate::function::NamedCode;
use crate::index::{Buckets, Index, Inst, Packed, Site, Table, index_type};
use crate::meaning::{Behavior, Constant, Description, Descriptions, Flags, Op, Predicate};
use crate::meaning::{Semantics, Term, Type};

/// How to read a key.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Operation {
    /// The instruction equals no other.
    Unique,
    /// It applies the operator to the operands.
    Plain,
    /// The same, and the first two operands may change places.
    Commutative,
    /// It is a [bytewise](Flags::BYTEWISE) load, for which a plain one cannot stand.
    Bytewise,
    /// It stores the last operand. The rest is the key of a load that reads just that back.
    Store,
}

/// All that two instructions must share, apart from their operands. Promises can be dropped.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Operator {
    op: Op,
    flags: Flags,
    ty: Type,
    /// The key of an opaque instruction, or the size and the offset of an access.
    detail: u64,
}

index_type! {
    /// A part of a key. The values come first, under their own numbers, and then the constants and the
    /// operators.
    Word
}

pub(super) struct Keys {
    pub(super) operations: Table<Inst, Operation>,
    /// The operator, and then the operands.
    pub(super) words: Buckets<Inst, Word>,
    /// The constants that phis and branches pass, where the IR names them.
    pub(super) constants: Table<Site, Packed<Word>>,
}

impl Keys {
    pub(super) fn read<C: Semantics + ?Sized>(
        code: &C,
        named: &NamedCode<C::InstNumbering, C::ValueNumbering>,
        descriptions: &Descriptions,
    ) -> Self {
        let NamedCode { insts, values, body } = named;
        let mut this = Self {
            operations: Table::filled(insts.len(), Operation::Unique),
            words: Buckets::default(),
            constants: Table::filled(body.operands.len(), Packed::NONE),
        };
        this.words.restart(insts.len(), 3 * insts.len());
        let (mut symbols, mut it) = (Symbols::new(values.len()), Description::default());
        for inst in body.all_insts() {
            let (footprint, behavior) = (descriptions.footprint(inst), descriptions.behavior(inst));
            let result = body.results_of(inst).next().map(|result| values.id(result));
            if body.kind(inst) == InstKind::Phi || behavior.contains(Behavior::TERMINATOR) {
                let passed = body.ops(body.sites(inst)).filter(|(_, op)| op.value().is_none());
                if passed.clone().next().is_some() {
                    named.describe(code, inst, &mut it);
                    let is_complete = it.passed.len() == passed.clone().count();
                    for ((site, _), constant) in passed.zip(&it.passed).filter(|_| is_complete) {
                        let is_made = matches!(constant, Constant::Made(..));
                        this.constants[site] =
                            (!is_made).then(|| symbols.constant(constant)).into();
                    }
                }
            } else if footprint.is_mergeable() && result.is_some() || footprint.only_stores() {
                named.describe(code, inst, &mut it);
                let ty = match it.operands.first().filter(|_| it.op() == Op::Store) {
                    Some(Term::Constant(constant)) => Some(constant.ty()),
                    stored => stored.and_then(Term::value).or(result).map(|it| code.value_type(it)),
                };
                let key = ty.and_then(|ty| operator(&mut it, ty));
                if let Some((operator, operation)) =
                    key.filter(|key| (key.1 == Operation::Store) == footprint.only_stores())
                {
                    let start = this.words.items.len();
                    this.words.items.push(symbols.operator(operator));
                    this.words.items.extend(it.operands.iter().map_while(|term| match term {
                        Term::Value(value) => values.number(*value).map(|value| Word(value.0)),
                        Term::Constant(constant) => Some(symbols.constant(constant)),
                    }));
                    if this.words.items.len() - start == 1 + it.operands.len() {
                        this.operations[inst] = operation;
                    }
                }
            }
            this.words.close();
        }
        this
    }
}

/// The operator of an instruction that gives or stores a `ty`. Puts its operands in the key's order.
#[inline]
fn operator<V>(it: &mut Description<V>, ty: Type) -> Option<(Operator, Operation)> {
    use Predicate::{Sge, Sgt, Uge, Ugt};
    let (access, mut op) = (it.access(), it.op());
    let mut flags = it.flags().without(Flags::PROMISES);
    let mut detail = (u64::from(access.size) << 32) | u64::from(access.offset as u32);
    let mut operation =
        if op.swapped() == Some(op) { Operation::Commutative } else { Operation::Plain };
    match op {
        _ if flags.contains(Flags::NEW_OBJECT) => return None,
        Op::Opaque | Op::Call => detail = it.detail.key?,
        Op::Store if flags.contains(Flags::NARROW) => return None,
        Op::Load | Op::Store => {
            operation =
                if flags.contains(Flags::BYTEWISE) { Operation::Bytewise } else { operation };
            // An access that has not failed stands for any other, however that would have.
            flags = flags & (Flags::BYTE_ORDER | Flags::NARROW | Flags::SIGNED);
            if op == Op::Store {
                it.operands.reverse();
                (op, operation) = (Op::Load, Operation::Store);
            }
        }
        Op::Compare(Ugt | Uge | Sgt | Sge) | Op::FCompare(2 | 3 | 10 | 11) => {
            it.operands.reverse();
            op = op.swapped()?;
        }
        _ => {}
    }
    Some((Operator { op, flags, ty, detail }, operation))
}

/// Gives equal operators, and equal constants, equal words.
struct Symbols {
    next: Word,
    operators: HashMap<Operator, Word, FxBuildHasher>,
    constants: HashMap<Constant, Word, FxBuildHasher>,
}

impl Symbols {
    fn new(value_count: usize) -> Self {
        let room = 8 + value_count.min(1 << 10) / 4;
        let operators = HashMap::with_capacity_and_hasher(room, FxBuildHasher);
        let constants = HashMap::with_capacity_and_hasher(room, FxBuildHasher);
        Self { next: Word::new(value_count), operators, constants }
    }

    fn operator(&mut self, operator: Operator) -> Word {
        self.next = self.next.plus(1);
        *self.operators.entry(operator).or_insert(self.next)
    }

    fn constant(&mut self, constant: &Constant) -> Word {
        self.next = self.next.plus(1);
        *self.constants.entry(*constant).or_insert(self.next)
    }
}
