//! Reads Sparse's IR dumps for Meetpoint.
