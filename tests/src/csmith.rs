//! Random C programs from Csmith.
