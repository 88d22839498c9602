//! Compiles and runs the Rust examples of the README and the manual.

#[doc = include_str!("../../README.md")]
mod readme {}

#[doc = include_str!("../../docs/plugging-in.md")]
mod plugging_in {}

#[doc = include_str!("../../docs/liveness.md")]
mod liveness {}

#[doc = include_str!("../../docs/testing-your-compiler.md")]
mod testing_your_compiler {}

#[doc = include_str!("../../docs/dataflow.md")]
mod dataflow {}

#[doc = include_str!("../../docs/llvm-ir.md")]
mod llvm_ir {}

#[doc = include_str!("../../docs/poison.md")]
mod poison {}

#[doc = include_str!("../../docs/ssa.md")]
mod ssa {}

#[doc = include_str!("../../docs/back-ends.md")]
mod back_ends {}

#[doc = include_str!("../../docs/meaning.md")]
mod meaning {}

#[doc = include_str!("../../docs/editing.md")]
mod editing {}

#[doc = include_str!("../../docs/passes.md")]
mod passes {}

#[doc = include_str!("../../docs/calls.md")]
mod calls {}

#[doc = include_str!("../../docs/updating.md")]
mod updating {}

#[doc = include_str!("../../docs/ranges.md")]
mod ranges {}
