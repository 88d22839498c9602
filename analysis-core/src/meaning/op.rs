//! The vocabulary of operations.

use core::cmp::Ordering;

use super::Int;

/// What an instruction is. The operands are listed in order. Arithmetic is on scalars of the result's
/// type, and [`Flags`](super::Flags) say what its corners do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Op {
    /// Anything else. It does what its [`Behavior`](super::Behavior) says.
    #[default]
    Opaque,
    /// The callee, then the arguments. Otherwise it is like `Opaque`, and may end a block.
    Call,
    /// Debug information. Its operands are *weak*: they follow a replacement and keep nothing alive.
    Record(Record),

    /// Its one operand. An instruction that makes a constant is a copy of that.
    Copy,
    /// The second operand if the first, an integer, is not zero, and otherwise the third.
    Select,
    /// Its operand, or any fixed value if that is poison or undef.
    Freeze,
    /// Undefined behaviour if its operand is zero.
    Assume,

    /// `a + b`
    Add,
    /// `a - b`
    Sub,
    /// `a * b`
    Mul,
    /// `a / b`, unsigned. It fails if `b` is zero.
    UDiv,
    /// `a / b`, signed. It fails if `b` is zero, or the result does not fit.
    SDiv,
    /// `a % b`, unsigned. It fails if `b` is zero.
    URem,
    /// `a % b`, signed. It fails if `b` is zero, and when unchecked wherever `SDiv` does.
    SRem,
    /// `a & b`
    And,
    /// `a | b`
    Or,
    /// `a ^ b`
    Xor,
    /// `a << b`. The amount may have any width, and unless unchecked is taken modulo the width of `a`.
    Shl,
    /// `a >> b`, unsigned, and otherwise like `Shl`.
    LShr,
    /// `a >> b`, signed, and otherwise like `Shl`.
    AShr,
    /// The lesser of two, unsigned.
    UMin,
    /// The greater of two, unsigned.
    UMax,
    /// The lesser of two, signed.
    SMin,
    /// The greater of two, signed.
    SMax,
    /// The wrapped result, and then 1 if it overflowed or else 0: two results, or one tuple.
    Checked(Arithmetic),
    /// 1 if two integers or two pointers compare so, and otherwise 0.
    Compare(Predicate),
    /// -1, 0 or 1 as the first of two integers is less than the second, equal to it or greater. They are signed
    /// if this says so. The result has at least two bits.
    ThreeWay(bool),
    /// The low bits of a wider integer.
    Trunc,
    /// A narrower integer, extended with zeros.
    ZExt,
    /// A narrower integer, extended with its sign.
    SExt,
    /// How many bits of its operand are set.
    CountOnes,
    /// How many of the highest bits are clear.
    LeadingZeros,
    /// How many of the lowest bits are clear.
    TrailingZeros,

    /// `a + b` on floats.
    FAdd,
    /// `a - b` on floats.
    FSub,
    /// `a * b` on floats.
    FMul,
    /// `a / b` on floats.
    FDiv,
    /// A float with its sign bit flipped.
    FNeg,
    /// 1 if two floats compare in one of these ways, and otherwise 0. From the lowest bit up they are:
    /// equal, greater, less, unordered.
    FCompare(u8),

    /// The same bits with another type, or the same pointer.
    Bitcast,
    /// The address in a pointer.
    PointerToInt,
    /// A pointer with this address.
    IntToPointer,
    /// The field of a tuple with this index.
    Extract(u16),
    /// A tuple, then what takes the place of its field with this index.
    Insert(u16),

    /// The address of a new stack slot, of the size that its [`Access`](super::Access) gives. It may have
    /// one operand: a constant that the IR reads to say that size.
    Slot,
    /// A pointer into the same object: the base, a constant offset in bytes, and then pairs of an index
    /// and a constant scale. The constants have the width in which addresses are computed, and each
    /// index is sign-extended or cut to that. A new one adds either a constant or one index.
    Offset,
    /// Reads at an address. It fails if that is not valid.
    Load,
    /// The value, then the address to write it to.
    Store,
    /// The target, the source, and the length in bytes.
    CopyMemory,
    /// The target, a byte, and the length in bytes.
    FillMemory,
    /// The slot at this address comes into use, with undefined contents.
    LifetimeStart,
    /// The slot at this address goes out of use.
    LifetimeEnd,

    /// Takes the one edge.
    Jump,
    /// Takes edge 0 if its operand, an integer, is not zero, and otherwise edge 1.
    Branch,
    /// An integer, then distinct constants. It takes edge `n` if operand `n` equals the first, and
    /// otherwise edge 0.
    Switch,
    /// Leaves the function with its operands.
    Return,
    /// Undefined behaviour.
    Unreachable,
    /// Ends the program, and its block.
    Trap,
    /// Ends the program if whether its operand is zero equals this.
    TrapIfZero(bool),
}

/// What an [`Op::Record`] says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Record {
    /// A variable lives at its one operand. Promoting that slot gives copies that are `Value`s.
    Address,
    /// Anything else, such as that a variable now holds its operand.
    Value,
}

/// What an [`Op::Checked`] computes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "signed or unsigned, and the operation")]
pub enum Arithmetic {
    SAdd,
    UAdd,
    SSub,
    USub,
    SMul,
    UMul,
}

impl Arithmetic {
    /// The operation that wraps, and whether overflow is judged by signed numbers.
    pub fn parts(self) -> (Op, bool) {
        let op = [Op::Add, Op::Sub, Op::Mul][self as usize / 2];
        (op, matches!(self, Self::SAdd | Self::SSub | Self::SMul))
    }
}

/// How an [`Op::Compare`] compares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "as in LLVM's `icmp`")]
pub enum Predicate {
    Eq,
    Ne,
    Ult,
    Uge,
    Ugt,
    Ule,
    Slt,
    Sge,
    Sgt,
    Sle,
}

impl Predicate {
    /// All of them, each beside its inverse.
    pub const ALL: [Self; 10] = {
        use Predicate::*;
        [Eq, Ne, Ult, Uge, Ugt, Ule, Slt, Sge, Sgt, Sle]
    };

    /// The one that holds when this one does not.
    #[must_use]
    pub fn inverse(self) -> Self {
        Self::ALL[self as usize ^ 1]
    }

    /// The one that says the same of the operands in the other order.
    #[must_use]
    pub fn swapped(self) -> Self {
        use Predicate::*;
        [Eq, Ne, Ugt, Ule, Ult, Uge, Sgt, Sle, Slt, Sge][self as usize]
    }

    /// Whether it orders signed numbers.
    pub fn is_signed(self) -> bool {
        self as usize >= Self::Slt as usize
    }

    /// The one that says the same of operands that are not negative, and is not signed.
    #[must_use]
    pub fn unsigned(self) -> Self {
        Self::ALL[self as usize - 4 * usize::from(self.is_signed())]
    }

    /// Whether it holds of operands in this `order`.
    pub fn accepts(self, order: Ordering) -> bool {
        match self {
            Self::Eq => order.is_eq(),
            Self::Ne => order.is_ne(),
            Self::Ult | Self::Slt => order.is_lt(),
            Self::Uge | Self::Sge => order.is_ge(),
            Self::Ugt | Self::Sgt => order.is_gt(),
            Self::Ule | Self::Sle => order.is_le(),
        }
    }

    /// Whether it holds of `a` and `b`.
    pub fn holds(self, a: Int, b: Int) -> bool {
        self.accepts(a.compare(b, self.is_signed()))
    }
}

impl Op {
    /// Whether only the IR knows what it does.
    #[inline]
    pub fn is_opaque(self) -> bool {
        matches!(self, Self::Opaque | Self::Call)
    }

    /// Whether it is debug information.
    #[inline]
    pub fn is_record(self) -> bool {
        matches!(self, Self::Record(_))
    }

    /// The operation that gives the same for its two operands in the other order, if there is one.
    #[inline]
    pub fn swapped(self) -> Option<Self> {
        use Op::*;
        match self {
            Add | Mul | And | Or | Xor | UMin | UMax | SMin | SMax | FAdd | FMul => Some(self),
            Checked(kind) if kind.parts().0 != Sub => Some(self),
            Compare(predicate) => Some(Compare(predicate.swapped())),
            FCompare(ways) => Some(FCompare((ways & 9) | ((ways & 2) << 1) | ((ways & 4) >> 1))),
            _ => None,
        }
    }

    /// Whether it can have `count` operands.
    pub fn takes(self, count: usize) -> bool {
        use Op::*;
        match self {
            Opaque | Return | Record(_) => true,
            Call | Switch => count >= 1,
            Offset => count >= 2 && count % 2 == 0,
            Jump | Unreachable | Trap => count == 0,
            Slot => count <= 1,
            Copy | Freeze | Assume | Trunc | ZExt | SExt | CountOnes | LeadingZeros
            | TrailingZeros | FNeg | Bitcast | PointerToInt | IntToPointer | Extract(_) | Load
            | LifetimeStart | LifetimeEnd | Branch | TrapIfZero(_) => count == 1,
            Select | CopyMemory | FillMemory => count == 3,
            _ => count == 2,
        }
    }
}
