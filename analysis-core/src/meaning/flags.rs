//! What qualifies an operation.

use super::behavior::bit_set;

bit_set! {
    /// A set of things that qualify an [`Op`](super::Op), built from the constants with `|`.
    ///
    /// With none, arithmetic wraps, a shift's amount is taken modulo the width, and a division or an
    /// access that fails traps. The [`PROMISES`](Self::PROMISES) may be dropped; the rest are part of
    /// what the instruction is.
    Flags(u64), NONE = "No flag.";

    /// The result is poison if it overflows as a signed number. On an offset this is LLVM's `nusw`.
    NO_SIGNED_WRAP = 0;
    /// The result is poison if it overflows as an unsigned number.
    NO_UNSIGNED_WRAP = 1;
    /// A division or a shift to the right is poison if it drops a remainder.
    EXACT = 2;
    /// An `Or` is poison if its operands share a bit.
    DISJOINT = 3;
    /// A `ZExt` is poison if its operand is negative.
    NON_NEGATIVE = 4;
    /// A compare is poison if the signs of its operands differ.
    SAME_SIGN = 5;
    /// An offset is poison if it leaves its object.
    IN_BOUNDS = 6;
    /// A count of zeros is poison if its operand is zero.
    NON_ZERO = 7;
    /// A NaN among the operands or results is poison.
    NO_NANS = 8;
    /// An infinity among the operands or results is poison.
    NO_INFINITIES = 9;
    /// The sign of a zero does not matter.
    NO_SIGNED_ZEROS = 10;
    /// A division may multiply by the reciprocal.
    RECIPROCAL = 11;
    /// It may be fused with its neighbours.
    CONTRACT = 12;
    /// It may be approximated.
    APPROXIMATE = 13;
    /// It may be reassociated.
    REASSOCIATE = 14;
    /// It has [annotations](super::Description::annotations).
    ANNOTATED = 15;

    /// Its corner is undefined: a shift by the width or more is poison, and a division or an access
    /// that fails is undefined behaviour.
    UNCHECKED = 16;
    /// An addition, subtraction or multiplication traps if it overflows as a signed number.
    TRAPS_ON_SIGNED_WRAP = 17;
    /// The same, as an unsigned number.
    TRAPS_ON_UNSIGNED_WRAP = 18;
    /// An access has the most significant byte first.
    BIG_ENDIAN = 19;
    /// An access is narrower than its integer: a store cuts that, and a load extends it with zeros.
    NARROW = 20;
    /// A narrow load extends with the sign instead.
    SIGNED = 21;
    /// The source and the target of a copy may overlap in part.
    MAY_OVERLAP = 22;
    /// What it reads does not change while the function runs.
    IMMUTABLE = 23;
    /// A load is valid wherever its address is available.
    NEVER_FAILS = 24;

    /// Its result points to an object that nothing else does yet, as that of `malloc`.
    NEW_OBJECT = 25;
    /// Code that we cannot see may reach or free this slot, as in a coroutine.
    ESCAPED = 26;
    /// An opaque instruction only tells the optimiser about its pointer operands. When one's slot is
    /// promoted it becomes poison, and the IR then leaves that hint out.
    HINT = 27;
    /// It must not be copied.
    NO_COPY = 28;
    /// Its block must not be split before it.
    STAYS_IN_BLOCK = 29;
    /// Its block must not be split after it, as with a call that must be a tail call.
    STAYS_AT_END = 30;
    /// An access has the byte order of the target, and which that is is not known.
    NATIVE_ENDIAN = 31;
    /// A load is poison only if all its bytes are. Otherwise a byte that is poison reads as any byte, and
    /// spares its neighbours, as it does in a copy.
    BYTEWISE = 32;
    /// Each run of this opaque instruction starts [alias scopes](super::AliasTags::in_scopes) anew.
    OPENS_SCOPE = 33;
}

impl Flags {
    /// The flags that an instruction can do without.
    pub const PROMISES: Self = Self((1 << 16) - 1);

    /// The flags that give the byte order of an access. With neither, the least significant byte is first.
    pub const BYTE_ORDER: Self = Self::BIG_ENDIAN.union(Self::NATIVE_ENDIAN);

    /// The promises that give poison where they are untrue.
    pub(crate) const POISONING: Self = Self((1 << 10) - 1);
}
