//! Instructions and values: the [`Code`] trait, and what can be read off it.

mod traits;

pub use traits::{Code, InstKind, Operand, PhiInputs};
