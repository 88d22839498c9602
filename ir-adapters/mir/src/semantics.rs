//! What machine instructions mean for poison and code motion.
