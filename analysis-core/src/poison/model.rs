//! The two meanings of a result that cannot be defined.

/// What becomes of a result that an instruction cannot define, such as an `add nsw` that overflows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Model {
    /// It is poison or undef, and spreads until a freeze stops it or a use makes it undefined
    /// behaviour. This is LLVM IR's meaning.
    #[default]
    Deferred,
    /// It is frozen on arrival: some value, picked anew each time the instruction runs. Every
    /// value is then well defined, and whatever could create poison or undef is bound by the rules
    /// for freeze.
    Frozen,
}
