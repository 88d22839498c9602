//! Reads the IR dumps of Sparse, the Linux kernel's checker, for Meetpoint.
//!
//! [`Module::parse`] finds the functions in what `sparse -fdump-ir` or `sparse -ventry` printed,
//! and [`FunctionText::parse`] reads one of them. A [`Function`] implements [`meetpoint::Cfg`], and
//! [`meetpoint::code::Code`] over its pseudo-registers.
//!
//! ```
//! use meetpoint_sparse::Module;
//!
//! let module = Module::parse(
//!     "wait.c:1:6: warning: symbol 'wait' was not declared. Should it be static?
//! wait:
//! .L0:
//!     <entry-point>
//!     br          .L1
//!
//! .L1:
//!     load.32     %r2 <- 0[%arg1]
//!     cbr         %r2, .L3, .L1
//!
//! .L3:
//!     ret",
//! )?;
//! let function = module.functions().next().unwrap().parse()?;
//! let looping = function.successors_of(function.entry())[0];
//! let successors = function.successors_of(looping).iter();
//! assert!(successors.map(|&block| function.block_name(block)).eq(["L3", "L1"]));
//! # Ok::<(), meetpoint_sparse::Error>(())
//! ```

mod adapter;
mod divergence;
mod error;
mod function;
mod ids;
mod instruction;
mod module;
mod read;

pub use error::{Error, ErrorKind};
pub use function::Function;
pub use ids::{Block, Inst, Value};
pub use instruction::Instruction;
pub use meetpoint_text::{Position, Span};
pub use module::{FunctionText, Module};
