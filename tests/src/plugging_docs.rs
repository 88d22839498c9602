//! Compiles and runs the examples in the pages on plugging in and testing.

#[doc = include_str!("../../docs/plugging-in.md")]
mod plugging_in {}

#[doc = include_str!("../../docs/testing-your-compiler.md")]
mod testing_your_compiler {}
