//! Why a value may be poison or undef.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::{self, Display};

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

impl<I: Copy, V: Copy> FlawChain<I, V> {
    /// One line for each value, in the IR's own names, with no newline after the last.
    pub fn describe<L: Display, M: Display>(
        &self,
        inst_name: impl Fn(I) -> L,
        value_name: impl Fn(V) -> M,
    ) -> String {
        let flaw = self.flaw;
        let line = |(index, &value): (usize, &V)| {
            let cause = match (self.values.get(index + 1), self.source) {
                (Some(&input), _) => format!("its input {} may be", value_name(input)),
                (None, FlawSource::Inst(inst)) => format!("{} can create {flaw}", inst_name(inst)),
                (None, FlawSource::Argument) => {
                    "it is an argument that is not marked well defined".into()
                }
                (None, FlawSource::NotSsa) => "it does not have exactly one definition".into(),
            };
            format!("{} may be {flaw} because {cause}", value_name(value))
        };
        self.values.iter().enumerate().map(line).collect::<Vec<_>>().join("\n")
    }
}

impl Display for Flaw {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Poison => "poison",
            Self::Undef => "undef",
        })
    }
}
