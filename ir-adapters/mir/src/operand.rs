//! What an instruction names: registers, constants, blocks and memory.

use meetpoint_text::Span;

use crate::{Block, MemoryFlags, RegisterFlags, Value};

/// One operand of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Operand<'a> {
    /// What it is.
    pub kind: OperandKind<'a>,
    /// Its text, keywords and type included.
    pub span: Span,
}

impl<'a> Operand<'a> {
    /// The operand as a register, if it is one.
    #[inline]
    pub fn as_register(&self) -> Option<&RegisterOperand<'a>> {
        match &self.kind {
            OperandKind::Register(operand) => Some(operand),
            _ => None,
        }
    }

    /// The operand as a block, if it is one.
    #[inline]
    pub fn as_block(&self) -> Option<Block> {
        match self.kind {
            OperandKind::Block(block) => Some(block),
            _ => None,
        }
    }
}

/// The kinds of operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OperandKind<'a> {
    /// A register that is read or written.
    Register(RegisterOperand<'a>),
    /// A bare integer: `-8`.
    Immediate(i64),
    /// An integer with a type, as `G_CONSTANT` takes: `i32 7`, `i1 true`.
    Integer {
        /// The width of the type.
        bits: u32,
        /// The number as written, with 1 for `true`.
        value: i64,
    },
    /// A block: `%bb.3`.
    Block(Block),
    /// The registers that a call preserves: `csr_64`, `CustomRegMask($rbx)`.
    RegisterMask(&'a str),
    /// Anything else, as written: `@global`, `%stack.0`, `intpred(eq)`, `float 1.0`, `!12`, or an
    /// integer that does not fit 64 bits.
    Other(&'a str),
}

/// A register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Register<'a> {
    /// No register: `$noreg` or `_`.
    None,
    /// A register of the machine, by its name without the `$`.
    Physical(&'a str),
    /// A virtual register. Its class and type are the [`Function`](crate::Function)'s to tell.
    Virtual(Value),
}

/// A register as an operand: `killed %3.sub_8bit`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RegisterOperand<'a> {
    /// The register.
    pub register: Register<'a>,
    /// Its keywords.
    pub flags: RegisterFlags,
    /// The index of the part that is meant, such as `sub_8bit`, or `None` for the whole.
    pub subregister: Option<&'a str>,
    /// The register's name, with its sigil.
    pub(crate) name: Span,
}

impl RegisterOperand<'_> {
    /// The register, if it is virtual.
    #[inline]
    pub fn value(&self) -> Option<Value> {
        match self.register {
            Register::Virtual(value) => Some(value),
            _ => None,
        }
    }

    /// Whether the instruction writes the register.
    #[inline]
    pub fn writes(&self) -> bool {
        self.flags.contains(RegisterFlags::DEF)
    }

    /// Whether the register's old contents matter. A write to a subregister keeps the rest, so it
    /// reads too; an `undef` or `debug-use` operand never does.
    #[inline]
    pub fn reads(&self) -> bool {
        !self.flags.intersects(RegisterFlags::UNDEF | RegisterFlags::DEBUG_USE)
            && (!self.writes() || self.subregister.is_some())
    }
}

/// One access listed after an instruction's `::`, such as `(volatile load (s32) from %ir.p)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MemoryOperand<'a> {
    /// Its keywords.
    pub flags: MemoryFlags,
    /// All that stands between its parentheses: size, address, alignment and metadata too.
    pub text: &'a str,
}
