//! The working copy as text, for dumps. Nothing reads it back.

use core::fmt::{self, Write};

use super::{Editor, Value};
use crate::meaning::Flags;

impl Editor {
    fn list(
        &self,
        f: &mut fmt::Formatter<'_>,
        values: impl Iterator<Item = Value>,
        is_typed: bool,
    ) -> fmt::Result {
        values.enumerate().try_for_each(|(index, value)| {
            f.write_str(if index > 0 { ", " } else { "" })?;
            match self.constant(value) {
                Some(constant) => write!(f, "{constant}"),
                None if is_typed => write!(f, "{value:?}: {:?}", self.ty(value)),
                None => write!(f, "{value:?}"),
            }
        })
    }
}

impl fmt::Display for Editor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for block in self.layout() {
            write!(f, "{block:?}(")?;
            self.list(f, self.joins(block).iter().copied(), true)?;
            f.write_str("):")?;
            for line in self.lines(block) {
                f.write_str("\n    ")?;
                self.list(f, self.results(line).iter().map(|&result| self.resolve(result)), true)?;
                write!(
                    f,
                    "{}{:?}",
                    if self.results(line).is_empty() { "" } else { " = " },
                    self.op(line)
                )?;
                if self.flags(line) != Flags::NONE {
                    write!(f, " [{:?}]", self.flags(line))?;
                }
                f.write_str(if self.operand_count(line) > 0 { " " } else { "" })?;
                self.list(f, self.operands_of(line), false)?;
            }
            for edge in self.edges_from(block) {
                write!(f, " -> {:?}(", self.target(edge))?;
                self.list(f, self.inputs(edge), false)?;
                f.write_char(')')?;
            }
            f.write_char('\n')?;
        }
        Ok(())
    }
}

impl fmt::Debug for Editor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
