//! Reading files, and one face for the five IRs.

mod calls;
pub mod clif;
mod dumps;
mod json;
mod listing;
mod module;
mod outline;
mod source;

pub use calls::Calls;
pub use dumps::Dump;
pub use json::VERSION as JSON_VERSION;
pub use listing::Listing;
pub use module::{Body, FunctionText, Module, NO_SEMANTICS};
pub(crate) use module::{with_code, with_semantics};
pub use outline::Outline;
pub use source::Source;
