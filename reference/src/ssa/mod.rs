//! Liveness and SSA form, from their definitions.
