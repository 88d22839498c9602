//! An ordinary compiler's IR: arenas of blocks and instructions, with block parameters and no use lists.
//!
//! A value is the index of the instruction that defines it. Constants are in the arena, but in no block.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

use meetpoint::meaning::{Constant, Type};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Opcode {
    #[default]
    Parameter,
    /// An integer of up to 64 bits, sign-extended.
    Number(i64),
    /// Any other constant, by its place in the pool.
    Pooled(usize),
    Add,
    Sub,
    Mul,
    And,
    Or,
    Xor,
    Shl,
    LShr,
    AShr,
    Eq,
    Ne,
    Ult,
    Ule,
    Ugt,
    Uge,
    Slt,
    Sle,
    Sgt,
    Sge,
    Trunc,
    ZExt,
    SExt,
    Select,
    Offset,
    /// Another operation that only computes, such as those on floats, by a number for its kind.
    Pure(u64),
    /// These three have a size in bytes.
    Slot(u32),
    Load(u32),
    Store(u32),
    /// A call, or anything else that may have an effect.
    Call,
    Jump,
    If,
    Switch,
    Return,
    Unreachable,
}

impl Opcode {
    pub fn is_constant(self) -> bool {
        matches!(self, Self::Number(_) | Self::Pooled(_))
    }

    pub fn has_effect(self) -> bool {
        use Opcode::*;
        matches!(self, Load(_) | Store(_) | Call | Jump | If | Switch | Return | Unreachable)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Inst {
    pub opcode: Opcode,
    /// The type of its result, if it has one.
    pub ty: Option<Type>,
    pub operands: Vec<usize>,
    pub targets: Vec<Target>,
}

#[derive(Clone, Debug, Default)]
pub struct Target {
    pub block: usize,
    pub arguments: Vec<usize>,
}

/// A block that has been removed has no instructions.
#[derive(Clone, Debug, Default)]
pub struct Block {
    pub parameters: Vec<usize>,
    pub insts: Vec<usize>,
}

/// Block 0 is the entry.
#[derive(Clone, Debug, Default)]
pub struct Function {
    pub blocks: Vec<Block>,
    pub insts: Vec<Inst>,
    pub pool: Vec<Constant>,
    pub numbers: Map<(u16, i64), usize>,
}

impl Function {
    pub fn add(&mut self, opcode: Opcode, ty: Type) -> usize {
        self.insts.push(Inst { opcode, ty: Some(ty), ..Inst::default() });
        self.insts.len() - 1
    }

    /// The one value that stands for the low `width` bits of `number`.
    pub fn number(&mut self, width: u16, number: i64) -> usize {
        let number = number << (64 - width) >> (64 - width);
        let next = self.insts.len();
        let id = *self.numbers.entry((width, number)).or_insert(next);
        if id == next {
            self.add(Opcode::Number(number), Type::Int(width));
        }
        id
    }

    pub fn terminator(&self, block: usize) -> usize {
        *self.blocks[block].insts.last().expect("the block has not been removed")
    }

    pub fn targets(&self, block: usize) -> &[Target] {
        &self.insts[self.terminator(block)].targets
    }

    /// The instructions, and the parameters that would be phis.
    pub fn size(&self) -> usize {
        let all: usize = self.blocks.iter().map(|it| it.parameters.len() + it.insts.len()).sum();
        all - self.blocks[0].parameters.len()
    }
}

pub type Map<K, V> = HashMap<K, V, BuildHasherDefault<WordHasher>>;

/// One multiplication for each word, since no compiler would pay for the default hasher.
#[derive(Default)]
pub struct WordHasher(u64);

impl Hasher for WordHasher {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        for chunk in bytes.chunks(8) {
            let mut word = [0; 8];
            word[..chunk.len()].copy_from_slice(chunk);
            self.0 = (self.0 ^ u64::from_le_bytes(word)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        }
    }

    fn finish(&self) -> u64 {
        self.0.rotate_left(26)
    }
}
