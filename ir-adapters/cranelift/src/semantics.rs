//! What each Cranelift instruction may do, for the poison analyses.
