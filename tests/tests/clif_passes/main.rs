//! Editing Cranelift functions, checked by Cranelift's verifier and interpreter.

mod generate;
mod harness;
mod memory;
mod notes;
mod operations;
mod passes;
mod primitives;
mod slots;
