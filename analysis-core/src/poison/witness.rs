//! Why a value may be poison or undef.

use alloc::vec::Vec;
use core::fmt;

/// One of the two ways in which a value can fail to be well defined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Flaw {
    /// The value is an error that spreads through most instructions.
    Poison,
    /// Each use of the value may see a different one.
    Undef,
}

/// Where poison or undef comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FlawSource<I> {
    /// This instruction can create it. It defines the value, or is a branch that passes it.
    Inst(I),
    /// The value is an argument of the function, and nothing is promised about it.
    Argument,
    /// The value has no definition, or several.
    NotSsa,
}

/// A chain of values along which poison or undef may reach the first.
///
/// It shows why the analysis has no proof. It does not show that some run takes that way.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FlawChain<I, V> {
    /// What may travel along the chain.
    pub flaw: Flaw,
    /// The value asked about, then an input of its definition, and so on. No chain is shorter.
    pub values: Vec<V>,
    /// Where the last of the values gets it from.
    pub source: FlawSource<I>,
}

impl<I, V> FlawChain<I, V> {
    /// The same chain with other ids, such as the names that the IR prints.
    pub fn map<I2, V2>(
        self,
        inst: impl FnOnce(I) -> I2,
        value: impl FnMut(V) -> V2,
    ) -> FlawChain<I2, V2> {
        let source = match self.source {
            FlawSource::Inst(creator) => FlawSource::Inst(inst(creator)),
            FlawSource::Argument => FlawSource::Argument,
            FlawSource::NotSsa => FlawSource::NotSsa,
        };
        FlawChain { flaw: self.flaw, values: self.values.into_iter().map(value).collect(), source }
    }
}

impl fmt::Display for Flaw {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Poison => "poison",
            Self::Undef => "undef",
        })
    }
}

/// Prints one line for each value, with no newline after the last.
impl<I: fmt::Display, V: fmt::Display> fmt::Display for FlawChain<I, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let flaw = self.flaw;
        for (value, input) in self.values.iter().zip(self.values.iter().skip(1)) {
            writeln!(f, "{value} may be {flaw} because its input {input} may be")?;
        }
        let Some(last) = self.values.last() else { return Ok(()) };
        write!(f, "{last} may be {flaw} because ")?;
        match &self.source {
            FlawSource::Inst(inst) => write!(f, "{inst} can create {flaw}"),
            FlawSource::Argument => {
                f.write_str("it is an argument that is not marked well defined")
            }
            FlawSource::NotSsa => f.write_str("it does not have exactly one definition"),
        }
    }
}
