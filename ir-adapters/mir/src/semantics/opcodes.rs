//! Opcodes, grouped by what they do.

use meetpoint::meaning::Behavior;

use super::memory::SYNCHRONIZES;

#[derive(Clone, Copy)]
pub(super) enum Class {
    /// No operand has a role.
    Plain(Behavior),
    /// Every operand passes poison on.
    Arithmetic(Behavior),
    Shift,
    Division {
        is_signed: bool,
    },
    Select,
    /// Reads or writes the lane that the operand at `index` names.
    Lane {
        index: usize,
    },
    Shuffle,
    /// Combines the lanes of an integer vector.
    Reduction,
    Load,
    Store,
    /// Copies or fills a run of memory.
    Bulk,
    Branch,
    Unknown,
}

/// Whether `opcode` is a generic one that we know, and reads no memory.
pub(crate) fn is_computation(opcode: &str) -> bool {
    let class = opcode.strip_prefix("G_").map_or(Class::Unknown, Class::of_generic);
    !matches!(class, Class::Load | Class::Bulk | Class::Unknown)
}

impl Class {
    pub(super) fn of(opcode: &str, is_x86: bool) -> Self {
        match opcode.strip_prefix("G_") {
            Some(generic) => Self::of_generic(generic),
            None => match opcode {
                "COPY" => Self::Arithmetic(Behavior::PURE),
                "PHI" | "EXTRACT_SUBREG" | "INSERT_SUBREG" => Self::Plain(Behavior::PURE),
                // The last two need not fill all of their result.
                "IMPLICIT_DEF" | "REG_SEQUENCE" | "SUBREG_TO_REG" => {
                    Self::Plain(Behavior::CREATES_UNDEF)
                }
                "LIFETIME_START" | "LIFETIME_END" => {
                    Self::Plain(Behavior::WRITES_MEMORY | Behavior::PINNED)
                }
                _ if is_x86 => Self::of_x86(opcode),
                _ => Self::Unknown,
            },
        }
    }

    #[rustfmt::skip]
    fn of_generic(opcode: &str) -> Self {
        match opcode {
            "ADD" | "SUB" | "MUL" | "AND" | "OR" | "XOR" | "PTR_ADD" | "ICMP" | "FCMP"
            | "FNEG" | "TRUNC" | "SEXT" | "ZEXT" | "SEXT_INREG" | "SITOFP" | "UITOFP"
            | "PTRTOINT" | "INTTOPTR" | "BITCAST" | "CONSTANT_FOLD_BARRIER"
            | "SMIN" | "SMAX" | "UMIN" | "UMAX" | "SCMP" | "UCMP" | "ABS" | "UMULH" | "SMULH"
            | "UADDO" | "SADDO" | "USUBO" | "SSUBO" | "UMULO" | "SMULO"
            | "UADDSAT" | "SADDSAT" | "USUBSAT" | "SSUBSAT"
            | "CTPOP" | "CTLZ" | "CTTZ" | "BSWAP" | "BITREVERSE" => Self::Arithmetic(Behavior::PURE),

            "FPTOSI" | "FPTOUI" | "ADDRSPACE_CAST" | "USHLSAT" | "SSHLSAT"
            | "CTLZ_ZERO_UNDEF" | "CTTZ_ZERO_UNDEF" => Self::Arithmetic(Behavior::CREATES_POISON),

            "CONSTANT" | "FCONSTANT" | "FRAME_INDEX" | "GLOBAL_VALUE" | "CONSTANT_POOL"
            | "BLOCK_ADDR" | "JUMP_TABLE" | "PHI" | "PTRMASK" | "FSHL" | "FSHR" | "ROTL" | "ROTR"
            | "UADDE" | "SADDE" | "USUBE" | "SSUBE"
            | "EXTRACT" | "INSERT" | "MERGE_VALUES" | "UNMERGE_VALUES"
            | "BUILD_VECTOR" | "BUILD_VECTOR_TRUNC" | "CONCAT_VECTORS" | "SPLAT_VECTOR"
            | "FABS" | "FCOPYSIGN" | "IS_FPCLASS" | "FPTOSI_SAT" | "FPTOUI_SAT" => Self::Plain(Behavior::PURE),

            // Each run picks the payload of a NaN anew.
            "FADD" | "FSUB" | "FMUL" | "FDIV" | "FREM" | "FPEXT" | "FPTRUNC" => {
                Self::Arithmetic(Behavior::NONDETERMINISTIC)
            }
            "FSQRT" | "FMA" | "FCANONICALIZE" | "FFLOOR" | "FCEIL" | "FRINT" | "FNEARBYINT"
            | "INTRINSIC_TRUNC" | "INTRINSIC_ROUND" | "INTRINSIC_ROUNDEVEN"
            | "FMINNUM" | "FMAXNUM" | "FMINIMUM" | "FMAXIMUM"
            | "FSIN" | "FCOS" | "FPOW" | "FPOWI" | "FEXP" | "FEXP2" | "FLOG" | "FLOG2" | "FLOG10"
            | "VECREDUCE_FADD" | "VECREDUCE_FMUL" | "VECREDUCE_SEQ_FADD" | "VECREDUCE_SEQ_FMUL"
            | "VECREDUCE_FMAX" | "VECREDUCE_FMIN" => Self::Plain(Behavior::NONDETERMINISTIC),

            "VECREDUCE_ADD" | "VECREDUCE_MUL" | "VECREDUCE_AND" | "VECREDUCE_OR" | "VECREDUCE_XOR"
            | "VECREDUCE_SMAX" | "VECREDUCE_SMIN" | "VECREDUCE_UMAX" | "VECREDUCE_UMIN" => Self::Reduction,

            "FREEZE" => Self::Plain(Behavior::FREEZE),
            "IMPLICIT_DEF" => Self::Plain(Behavior::CREATES_UNDEF),
            "ANYEXT" => Self::Arithmetic(Behavior::CREATES_UNDEF),
            // What they assert may hold only where they stand.
            "ASSERT_SEXT" | "ASSERT_ZEXT" | "ASSERT_ALIGN" => {
                Self::Arithmetic(Behavior::CREATES_POISON | Behavior::PINNED)
            }
            "SHL" | "LSHR" | "ASHR" => Self::Shift,
            "UDIV" | "UREM" => Self::Division { is_signed: false },
            "SDIV" | "SREM" => Self::Division { is_signed: true },
            "SELECT" => Self::Select,
            "EXTRACT_VECTOR_ELT" => Self::Lane { index: 2 },
            "INSERT_VECTOR_ELT" => Self::Lane { index: 3 },
            "SHUFFLE_VECTOR" => Self::Shuffle,
            "LOAD" | "SEXTLOAD" | "ZEXTLOAD" => Self::Load,
            "STORE" => Self::Store,
            "MEMCPY" | "MEMCPY_INLINE" | "MEMMOVE" | "MEMSET" | "BZERO" => Self::Bulk,
            "FENCE" => Self::Plain(SYNCHRONIZES),
            "TRAP" | "UBSANTRAP" => Self::Plain(Behavior::TRAPS | Behavior::EFFECTS),
            "BR" => Self::Plain(Behavior::TERMINATOR),
            "BRCOND" => Self::Branch,
            "BRJT" | "BRINDIRECT" => Self::Plain(Behavior::TERMINATOR | Behavior::UNDEFINED_BEHAVIOR),
            _ => Self::Unknown,
        }
    }

    /// Jumps, and integer instructions on registers and immediates such as `ADD32ri8`.
    #[rustfmt::skip]
    fn of_x86(opcode: &str) -> Self {
        let (name, rest) = opcode.split_at(opcode.find(|c: char| c.is_ascii_digit()).unwrap_or(0));
        match (name, rest.trim_start_matches(|c: char| c.is_ascii_digit())) {
            ("JMP_" | "JCC_", "") => Self::Plain(Behavior::TERMINATOR),
            ("ADD" | "SUB" | "AND" | "OR" | "XOR" | "CMP" | "TEST" | "MOV" | "IMUL",
                "rr" | "ri" | "ri8" | "ri32" | "rri" | "rri8" | "rri32")
            | ("MOVZX" | "MOVSX", "rr8" | "rr16" | "rr32")
            | ("NEG" | "NOT" | "INC" | "DEC" | "LEA", "r")
            | ("MOV", "r0") => Self::Plain(Behavior::PURE),
            _ => Self::Unknown,
        }
    }
}
