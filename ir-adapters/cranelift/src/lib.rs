//! Meetpoint's analyses on Cranelift functions.
