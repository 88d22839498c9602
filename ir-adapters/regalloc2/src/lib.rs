//! Meetpoint's analyses on regalloc2 functions.
