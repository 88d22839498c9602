//! Reads and writes textual LLVM IR for Meetpoint, with no LLVM installed.
