//! Editing any IR: the working copy on which passes run, and the trait that writes it back.
//!
//! | Implement | To get |
//! | --- | --- |
//! | [`WriteBack`] | An [`Editor`], through [`Editable::edit`]; [`ValueBuilder`]; the `apply` of each plan; the crate `meetpoint-passes` |
//! | [`EditCfg`] | [`GraphEditor`], which changes a graph without joins in place |
//!
//! A *join* is a phi or a block parameter, named by the value that it defines. It has one *input* for
//! each edge into its block.

mod accesses;
mod blocks;
mod calls;
mod cloning;
mod demote;
mod editor;
mod graph;
mod graph_editor;
mod ids;
mod inlining;
mod instructions;
mod joins;
mod loop_notes;
mod mirror;
mod observer;
mod packed;
mod plans;
mod print;
mod promote;
mod read;
mod reading;
mod refusal;
mod surgery;
mod value_builder;
mod values;
mod verify;
mod write_back;

pub use editor::Editor;
pub use graph::{BranchKind, EditCfg};
pub use graph_editor::GraphEditor;
pub use ids::{Block, Frame, Inst, Value};
pub use observer::Observer;
pub use packed::PackedEditor;
pub use read::{Origins, OriginsOf};
pub use refusal::{MOST_ADDED, Refusal, RefusalOf};
pub use value_builder::{Completion, ValueBuilder};
pub use write_back::{
    BlockRule, EdgeRule, Editable, InlinedCall, LoopHints, Source, Target, WriteBack, Written,
    WrittenOf,
};
