//! Poison, undef and freeze, and the code motion that they allow.
