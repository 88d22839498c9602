//! Value numbering: which values only repeat an earlier one.
//!
//! [`Analyses::redundancies`](crate::code::Analyses::redundancies) goes by the descriptions of
//! [`Semantics`](crate::meaning::Semantics). It uses no algebra, so `x + 0` is not `x`.

mod joins;
mod keys;
mod numbering;
mod table;
mod walk;

use keys::Operation;
pub use numbering::{Leader, Redundancy};
