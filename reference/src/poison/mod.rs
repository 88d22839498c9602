//! Poison, undef and freeze, by running every choice.
