//! Programs as text.

use std::fmt;
use std::str::FromStr;

use super::program::{Input, Inst, MOST_INSTS, Op, Program};

const NAMES: [(Op, &str); 23] = [
    (Op::Add, "add"),
    (Op::AddNsw, "add.nsw"),
    (Op::AddFlags, "add.flags"),
    (Op::And, "and"),
    (Op::Less, "less"),
    (Op::Shl, "shl"),
    (Op::Div, "div"),
    (Op::DivTrap, "div.trap"),
    (Op::Select, "select"),
    (Op::Freeze, "freeze"),
    (Op::Noundef, "noundef"),
    (Op::Load, "load"),
    (Op::Read, "read"),
    (Op::Phi, "phi"),
    (Op::Store, "store"),
    (Op::Write, "write"),
    (Op::Print, "print"),
    (Op::Call, "call"),
    (Op::Ballot, "ballot"),
    (Op::Test, "test"),
    (Op::Jump, "jump"),
    (Op::Branch, "branch"),
    (Op::Return, "return"),
];

/// Why a text is not a [`Program`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ParseProgramError {
    /// This statement is malformed, or its block or result has a number out of turn.
    #[error("cannot read `{0}`")]
    Statement(String),
    /// The interpreter has no room for so many instructions.
    #[error("more than {MOST_INSTS} arguments and instructions")]
    TooLong,
    /// A block lacks its terminator, a phi is out of place, or a use is not dominated.
    #[error("the program is not in SSA form")]
    Invalid,
}

impl FromStr for Program {
    type Err = ParseProgramError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let mut program = Self::empty(2);
        for statement in text.split([';', '\n']).map(str::trim).filter(|s| !s.is_empty()) {
            let read = program.read_statement(statement);
            read.ok_or_else(|| ParseProgramError::Statement(statement.to_owned()))?;
            if program.insts.len() > MOST_INSTS {
                return Err(ParseProgramError::TooLong);
            }
        }
        program.is_valid().then_some(program).ok_or(ParseProgramError::Invalid)
    }
}

impl Program {
    fn read_statement(&mut self, mut text: &str) -> Option<()> {
        if let ("bits 2" | "bits 3", true) = (text, self.layout.is_empty()) {
            self.bits = text["bits ".len()..].parse().ok()?;
            return Some(());
        }
        if let Some((label, rest)) = text.split_once(':') {
            (numbered('b', label)? == self.layout.len()).then(|| self.layout.push(Vec::new()))?;
            text = rest;
        }
        let (result, text) = text.split_once('=').map_or((None, text), |(v, rest)| (Some(v), rest));
        let inst = self.read_inst(text)?;
        let expected = inst.op.has_result().then_some(Some(self.insts.len()));
        let block = self.layout.len().checked_sub(1)?;
        (result.map(|name| numbered('v', name)) == expected).then(|| {
            self.insert(block, self.layout[block].len(), inst);
        })
    }

    fn read_inst(&self, text: &str) -> Option<Inst> {
        let mut words = text.split_whitespace();
        let name = words.next()?;
        let mut inst = Inst::new(NAMES.iter().find(|entry| entry.1 == name)?.0, []);
        for word in words {
            match (word, numbered('b', word), numbered('v', word)) {
                ("undef", ..) => inst.inputs.push(Input::Undef),
                ("poison", ..) => inst.inputs.push(Input::Poison),
                (_, Some(block), _) => inst.blocks.push(block),
                (_, _, Some(value)) => inst.inputs.push(Input::Value(value)),
                _ => inst
                    .inputs
                    .push(Input::Number(word.parse().ok().filter(|n| n >> self.bits == 0u8)?)),
            }
        }
        let counts = match inst.op {
            Op::Phi => (inst.blocks.len(), inst.inputs.len()),
            Op::Jump => (0, 1),
            Op::Branch => (1, 2),
            op => (op.arity(), 0),
        };
        ((inst.inputs.len(), inst.blocks.len()) == counts).then_some(inst)
    }
}

fn numbered(letter: char, word: &str) -> Option<usize> {
    word.trim().strip_prefix(letter)?.parse().ok()
}

impl fmt::Display for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Value(value) => write!(f, "v{value}"),
            Self::Number(number) => write!(f, "{number}"),
            Self::Undef => f.write_str("undef"),
            Self::Poison => f.write_str("poison"),
        }
    }
}

impl fmt::Display for Inst {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(NAMES.iter().find(|entry| entry.0 == self.op).map_or("", |entry| entry.1))?;
        if self.op == Op::Phi {
            let mut pairs = self.blocks.iter().zip(&self.inputs);
            return pairs.try_for_each(|(block, input)| write!(f, " b{block} {input}"));
        }
        self.inputs.iter().try_for_each(|input| write!(f, " {input}"))?;
        self.blocks.iter().try_for_each(|block| write!(f, " b{block}"))
    }
}

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "bits {}", self.bits)?;
        for (block, insts) in self.layout.iter().enumerate() {
            write!(f, "\nb{block}:")?;
            for &inst in insts {
                if self.insts[inst].op.has_result() {
                    write!(f, " v{inst} =")?;
                }
                write!(f, " {};", self.insts[inst])?;
            }
        }
        Ok(())
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
