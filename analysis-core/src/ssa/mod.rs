//! Into SSA form and out of it.
