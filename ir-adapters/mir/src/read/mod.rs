//! The reader. `documents` splits a file into functions; the rest read one function.

mod body;
pub(crate) mod cursor;
mod documents;
mod instruction;
mod operand;
mod registers;
mod successors;
mod yaml;

pub(crate) use body::function;
pub(crate) use documents::module;
pub(crate) use yaml::scalar;
