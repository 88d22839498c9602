//! What leaving SSA form returns.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::{self, Debug, Display};

use crate::code::{Code, Fault};
use crate::index::{Table, Value};
use crate::names::Names;
use crate::{Cfg, Edge, Numbering};

/// A plan that replaces phis and block parameters with copies.
///
/// [`apply`](Self::apply) carries it out.
///
/// To do that yourself: make the [`temporaries`](Self::temporaries); insert the [`copies`](Self::copies);
/// [`rename`](Self::rename) every value, wherever it is read or written; and delete the phis, the
/// arguments of branches, and the parameters of all blocks but entries.
#[derive(Clone)]
pub struct Destruction<B, I, V: Numbering> {
    pub(super) values: Names<V, Value>,
    pub(super) names: Table<Value, Value>,
    pub(super) temporaries: Vec<V::Id>,
    pub(super) copies: Vec<Copies<B, I, V::Id>>,
    pub(crate) fingerprint: u64,
}

/// The type of [`Destruction`] for the IR `C`.
pub type DestructionOf<C> =
    Destruction<<C as Cfg>::Block, <C as Code>::Inst, <C as Code>::ValueNumbering>;

impl<B, I, V: Numbering> Destruction<B, I, V> {
    /// The name that `value` goes by afterwards: of the values coalesced with it, the first to
    /// appear. Most values keep their own.
    pub fn rename(&self, value: V::Id) -> V::Id {
        self.values.number(value).map_or(value, |value| self.values.id(self.names[value]))
    }

    /// For each new variable that the copies need, a value whose type and class it has.
    pub fn temporaries(&self) -> &[V::Id] {
        &self.temporaries
    }

    /// The copies to insert, by block in layout order; within a block from top to bottom, and then
    /// its edges. Each place comes at most once.
    pub fn copies(&self) -> &[Copies<B, I, V::Id>] {
        &self.copies
    }
}

impl<B: Debug, I: Debug, V: Numbering<Id: Debug>> Debug for Destruction<B, I, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = self.values.ids.iter().map(|&value| (value, self.rename(value)));
        f.debug_struct("Destruction")
            .field("renamed", &names.filter(|(old, new)| old != new).collect::<Vec<_>>())
            .field("temporaries", &self.temporaries)
            .field("copies", &self.copies)
            .finish()
    }
}

/// The copies to insert at one place.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Copies<B, I, V> {
    /// Where they go.
    pub place: CopyPlace<B, I>,
    /// The copies, to run one after another. There is at least one.
    pub steps: Vec<CopyStep<I, V>>,
}

/// Where copies go.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CopyPlace<B, I> {
    /// At the top of the block, where its phis were, and ahead of its other copies.
    Start(B),
    /// Just before the instruction, which is a [`CopyPoint`](super::CopyPoint).
    Before(I),
    /// After the block's last instruction.
    End(B),
    /// In a new block that splits the edge.
    Edge(Edge<B>),
}

/// One copy. Its values have been renamed already.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CopyStep<I, V> {
    /// What is written.
    pub to: Location<V>,
    /// What is read.
    pub from: CopySource<I, V>,
}

/// A variable of the code after SSA form.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Location<V> {
    /// The one named after this value.
    Value(V),
    /// A new one, by its index in [`Destruction::temporaries`].
    Temporary(usize),
}

/// What a copy reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CopySource<I, V> {
    /// A variable.
    Location(Location<V>),
    /// Part of a variable; see [`CopyRules::reads_part`](super::CopyRules::reads_part).
    Part {
        /// The variable.
        of: Location<V>,
        /// The phi or branch whose input says which part.
        inst: I,
        /// That input's index in what [`Code::operands`] writes.
        operand: usize,
    },
    /// An input that is not a value: a constant, undefined, or made by a branch on its edge.
    Literal {
        /// The phi or branch that has the input.
        inst: I,
        /// Its index in what [`Code::operands`] writes.
        operand: usize,
    },
}

/// Why code cannot be taken out of SSA form.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DestructError<B, I, V> {
    /// It is not in SSA form. This is the first fault.
    NotSsa(Fault<B, I, V>),
    /// A copy can run neither before the branch nor on its edge, and coalescing cannot do without
    /// it. Either the branch itself makes the input, or parallel edges pass different ones.
    Unsplittable {
        /// The edge.
        edge: Edge<B>,
        /// The phi's result or the parameter.
        value: V,
    },
    /// A parameter of an entry is also passed by a branch, and cannot have one name for both.
    EntryParameter {
        /// The entry.
        block: B,
        /// The parameter.
        value: V,
    },
}

impl<B: Copy, I, V: Copy> DestructError<B, I, V> {
    /// The block where the trouble lies.
    pub fn block(&self) -> B {
        match *self {
            Self::NotSsa(Fault { block, .. }) | Self::EntryParameter { block, .. } => block,
            Self::Unsplittable { edge, .. } => edge.from,
        }
    }

    /// What is wrong, as a phrase in the IR's own names.
    pub fn describe<N: Display, M: Display>(
        &self,
        block_name: impl Fn(B) -> N,
        value_name: impl Fn(V) -> M,
    ) -> String {
        match *self {
            Self::NotSsa(ref fault) => {
                format!("the code is not in SSA form: {}", fault.describe(block_name, value_name))
            }
            Self::Unsplittable { edge, value } => format!(
                "{} needs a copy on an edge from {} that cannot be split",
                value_name(value),
                block_name(edge.from)
            ),
            Self::EntryParameter { block, value } => format!(
                "{} comes into {} from both the caller and a branch, and cannot have one name",
                value_name(value),
                block_name(block)
            ),
        }
    }
}

impl<B: Copy + Debug, I, V: Copy + Debug> Display for DestructError<B, I, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.describe(|b| format!("block {b:?}"), |v| format!("value {v:?}")))
    }
}

impl<B: Copy + Debug, I: Debug, V: Copy + Debug> core::error::Error for DestructError<B, I, V> {}
