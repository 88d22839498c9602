//! The grammar: from text to spans. Nothing here knows what a name refers to.
//!
//! Types and constants nest, but only inside brackets. The parser steps over a bracketed group by
//! counting, and views open one level of it on demand, so nothing recurses.

mod instruction;
mod lexer;
mod parser;
mod search;
mod signature;
mod usual;
mod value;

pub(crate) use instruction::{InstSyntax, Operands};
pub(crate) use lexer::{Kind, Lexer, is_name_byte};
pub(crate) use parser::Parser;
pub(crate) use search::{Landmark, next_landmark};
pub(crate) use signature::{ParameterSyntax, SignatureSyntax};
pub(crate) use value::{OperandSyntax, Role};

/// A run of [`Operands`], as indices.
#[inline]
pub(crate) fn indices(range: &std::ops::Range<u32>) -> std::ops::Range<usize> {
    range.start as usize..range.end as usize
}
