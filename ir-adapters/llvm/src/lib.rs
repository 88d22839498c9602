//! Reads and writes textual LLVM IR for Meetpoint, with no LLVM installed.
//!
//! [`Module::parse`] only finds where things are. Each [`FunctionText`] is then read on its own, on
//! any thread: as a [`ControlFlow`], which passes over everything but labels and terminators, or
//! as a whole [`Function`], on which any pass of `meetpoint-passes` runs. [`Function::into_rewrite`]
//! gives its new text as a [`Rewrite`], and [`Module::write`] joins those into the new module.
//!
//! ```
//! use meetpoint_llvm::Module;
//!
//! let module = Module::parse(
//!     "define i32 @abs(i32 %x) {
//!        %negative = icmp slt i32 %x, 0
//!        br i1 %negative, label %flip, label %keep
//!      flip:
//!        %y = sub nsw i32 0, %x
//!        ret i32 %y
//!      keep:
//!        ret i32 %x
//!      }",
//! )?;
//! let abs = module.functions().next().unwrap();
//! let graph = abs.control_flow()?;
//! let targets = graph.successors_of(graph.entry());
//! assert!(targets.iter().map(|&block| graph.block_name(block)).eq(["flip", "keep"]));
//! # Ok::<(), meetpoint_llvm::Error>(())
//! ```

mod attributes;
mod control_flow;
mod divergence;
mod error;
mod flags;
mod function;
mod ids;
mod memo;
mod module;
mod name;
mod opcode;
mod operand;
mod semantics;
mod syntax;
mod types;
mod write;

use attributes::{Attribute, Attributes};
pub use control_flow::ControlFlow;
pub use error::{Error, ErrorKind};
pub use flags::{Flag, Flags};
use function::Origin;
pub use function::{Function, Instruction};
pub use ids::{Block, Inst, Value};
pub use meetpoint_text::{Position, Span};
pub use module::{FunctionText, Module};
use module::{Global, GlobalKind, Signature};
pub use opcode::Opcode;
pub use operand::{Operand, OperandKind};
pub use types::Type;
use types::TypeKind;
pub use write::{Driver, Rewrite};
