//! The generic opcodes that are operations of the core's vocabulary.
//!
//! Arithmetic on floats stays opaque, since before LLVM 23 their types are those of integers.

use meetpoint::meaning::{
    Arithmetic, Constant, Description, Flags, Int, Op, Predicate, Term, Type,
};

use crate::{Function, Inst, InstFlags, OperandKind, Value};

const PROMISES: [(InstFlags, Flags); 8] = [
    (InstFlags::NSW, Flags::NO_SIGNED_WRAP),
    (InstFlags::NUSW, Flags::NO_SIGNED_WRAP),
    (InstFlags::NUW, Flags::NO_UNSIGNED_WRAP),
    (InstFlags::EXACT, Flags::EXACT),
    (InstFlags::DISJOINT, Flags::DISJOINT),
    (InstFlags::NNEG, Flags::NON_NEGATIVE),
    (InstFlags::SAMESIGN, Flags::SAME_SIGN),
    (InstFlags::INBOUNDS, Flags::IN_BOUNDS),
];

/// In the order of [`Predicate::ALL`].
const PREDICATES: [&str; 10] = ["eq", "ne", "ult", "uge", "ugt", "ule", "slt", "sge", "sgt", "sle"];

const BIT: Type = Type::Int(1);

impl Function<'_> {
    pub(super) fn core_type(&self, value: Value) -> Type {
        let parsed = self.value_type(value).and_then(|ty| match ty.split_at_checked(1)? {
            ("s" | "i", width) => width
                .parse()
                .ok()
                .filter(|width| (1..=Int::MOST_BITS).contains(width))
                .map(Type::Int),
            ("f", "32") => Some(Type::F32),
            ("f", "64") => Some(Type::F64),
            ("p", space) => space.parse().ok().map(Type::Pointer),
            _ => None,
        });
        parsed.unwrap_or(Type::UNKNOWN)
    }

    /// Describes `inst` if it is such an operation, on whole virtual registers of the right scalar types.
    /// Otherwise `out` is left alone.
    pub(super) fn describe_operation(
        &self,
        inst: Inst,
        out: &mut Description<Value>,
    ) -> Option<()> {
        use Op::*;
        use Type::{Int as I, Pointer as P};
        let it = self.instruction(inst);
        let (op, corners) = operation(it.opcode())?;
        // Results, then perhaps one operand that is no register, then inputs; but a branch's block is last.
        let (mut values, mut types, mut count) = ([None; 4], [Type::UNKNOWN; 4], 0);
        let (mut results, mut other) = (0, None);
        for operand in it.operands() {
            let Some(register) = operand.as_register() else {
                other.replace(operand.kind).is_none().then_some(())?;
                continue;
            };
            let is_whole = register.subregister.is_none()
                && (register.reads() || register.writes() && results == count);
            let value = register.value().filter(|_| is_whole)?;
            (*values.get_mut(count)?, types[count]) = (Some(value), self.core_type(value));
            (count, results) = (count + 1, results + usize::from(register.writes()));
        }
        let term =
            |value: &Option<Value>| {
                let value = (*value)?;
                let constant = self.core_type(value).width().zip(self.constant(value));
                Some(constant.map_or(value.into(), |(width, n)| {
                    Term::Constant(Constant::int(width, n.into()))
                }))
            };
        let inputs = values[results..].iter().filter_map(term);
        let (types, is_known) = (&types[..count], |ty| ty != Type::UNKNOWN);
        let are_same = types.iter().all(|&ty| ty == types[0] && is_known(ty));
        match (op, results, types, other) {
            (Copy, 1, &[I(width)], Some(OperandKind::Integer { bits, value }))
                if bits == width.into() =>
            {
                out.constant(Constant::int(width, value.into()))
            }
            (Compare(_), 1, &[BIT, a @ (I(_) | P(_)), b], Some(OperandKind::Other(text)))
                if a == b =>
            {
                let name = text.strip_prefix("intpred(")?.strip_suffix(')')?;
                let index = PREDICATES.iter().position(|&known| known == name)?;
                out.set(Compare(Predicate::ALL[index]), inputs)
            }
            (Offset, 1, &[a @ P(_), b, I(width)], None) if a == b => {
                let (base, step, number) = (term(&values[1])?, term(&values[2])?, |n| {
                    Term::Constant(Constant::int(width, n))
                });
                match step {
                    Term::Constant(_) => out.set(op, [base, step]),
                    Term::Value(_) => out.set(op, [base, number(0), step, number(1)]),
                }
            }
            (Jump, 0, [], Some(OperandKind::Block(_)))
            | (Branch, 0, [BIT], Some(OperandKind::Block(_))) => {
                self.has_all_edges(inst, op).then(|| out.set(op, inputs))?
            }
            (Jump | Branch | Compare(_) | Offset, ..) | (.., Some(_)) => return None,
            _ => {
                let fits = match (op, results, types) {
                    (Checked(_), 2, &[a @ I(_), BIT, b, c]) => a == b && a == c,
                    (Select, 1, &[a, BIT, b, c]) => a == b && a == c && is_known(a),
                    (Shl | LShr | AShr, 1, &[I(a), I(b), I(_)]) => a == b,
                    (Trunc, 1, &[I(a), I(b)]) => a < b,
                    (ZExt | SExt, 1, &[I(a), I(b)]) => a > b,
                    (PointerToInt, 1, [I(_), P(_)]) | (IntToPointer, 1, [P(_), I(_)]) => true,
                    (Copy | Freeze, 1, [_, _]) => are_same,
                    (Checked(_) | Select | PointerToInt | IntToPointer, ..) => false,
                    (Trunc | ZExt | SExt, ..) => false,
                    (_, 1, [I(_), ..]) => are_same && op.takes(count - 1),
                    _ => false,
                };
                fits.then(|| out.set(op, inputs))?
            }
        };
        for (own, flag) in PROMISES {
            out.flag(flag.when(it.flags().contains(own)));
        }
        out.flag(corners);
        Some(())
    }

    /// Whether the branch `inst` settles which edge its block takes, in the order of slots that `op` has.
    fn has_all_edges(&self, inst: Inst, op: Op) -> bool {
        let index = self.blocks.partition_point(|block| block.insts.end as usize <= inst.index());
        let block = crate::Block::new(index);
        let target = |inst| self.instruction(inst).operands().last().and_then(|it| it.as_block());
        let mut branches = self.insts(block).filter(|&it| !self.is_phi(it) && target(it).is_some());
        let is_last = |it: Inst| self.insts(block).next_back() == Some(it);
        match (op, self.successors_of(block)) {
            _ if !self.insts(block).rev().take(2).any(|it| it == inst) => false,
            _ if branches.next() != Some(inst) => false,
            (Op::Jump, &[only]) => target(inst) == Some(only) && is_last(inst),
            (Op::Branch, &[taken, other]) if target(inst) == Some(taken) => match branches.next() {
                Some(jump) => {
                    self.instruction(jump).opcode() == "G_BR" && target(jump) == Some(other)
                }
                None => is_last(inst) && other.index() == index + 1,
            },
            _ => false,
        }
    }
}

/// The operation, and what its corners do. A compare's predicate is yet to be read.
#[rustfmt::skip]
fn operation(opcode: &str) -> Option<(Op, Flags)> {
    use Arithmetic::*;
    use Op::*;
    let op = match opcode.strip_prefix("G_").or((opcode == "COPY").then_some("CONSTANT"))? {
        "CONSTANT" => Copy, "SELECT" => Select, "FREEZE" => Freeze,
        "ADD" => Add, "SUB" => Sub, "MUL" => Mul, "AND" => And, "OR" => Or, "XOR" => Xor,
        "UDIV" => UDiv, "SDIV" => SDiv, "UREM" => URem, "SREM" => SRem,
        "SHL" => Shl, "LSHR" => LShr, "ASHR" => AShr,
        "UMIN" => UMin, "UMAX" => UMax, "SMIN" => SMin, "SMAX" => SMax,
        "SADDO" => Checked(SAdd), "SSUBO" => Checked(SSub), "SMULO" => Checked(SMul),
        "UADDO" => Checked(UAdd), "USUBO" => Checked(USub), "UMULO" => Checked(UMul),
        "ICMP" => Compare(Predicate::Eq), "TRUNC" => Trunc, "ZEXT" => ZExt, "SEXT" => SExt,
        "CTPOP" => CountOnes, "CTLZ" => LeadingZeros, "CTTZ" => TrailingZeros,
        "CTLZ_ZERO_UNDEF" => return Some((LeadingZeros, Flags::NON_ZERO)),
        "CTTZ_ZERO_UNDEF" => return Some((TrailingZeros, Flags::NON_ZERO)),
        "PTRTOINT" => PointerToInt, "INTTOPTR" => IntToPointer, "PTR_ADD" => Offset,
        "BR" => Jump, "BRCOND" => Branch,
        _ => return None,
    };
    Some((op, Flags::UNCHECKED.when(matches!(op, UDiv | SDiv | URem | SRem | Shl | LShr | AShr))))
}
