//! What each LLVM instruction means for poison, undef and code motion.
