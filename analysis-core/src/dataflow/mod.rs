//! Write your own analysis: supply a [`Lattice`] and a transfer function, and get a fixed point.
//!
//! | Implement | Keeps a state for each | Flows | Solve with |
//! | --- | --- | --- | --- |
//! | [`Analysis`] | Block | Either way | [`solve`], or by instruction [`Snapshot::solve`] |
//! | [`ValueAnalysis`] | SSA value | From definitions to uses | [`Snapshot::solve_values`] |
//! | [`UseAnalysis`] | SSA value | From uses to definitions | [`Snapshot::solve_uses`] |
//!
//! The ready-made lattices are [`Union`], [`Intersection`], [`Flat`], [`Map`], pairs and `Option`.
//! No lattice needs a bottom element: what nothing has flowed into has no state.
//!
//! ```
//! use meetpoint::dataflow::{self, Analysis, Intersection};
//!
//! /// The blocks that lie on every path from the entry.
//! struct Passed;
//!
//! impl Analysis<usize> for Passed {
//!     type State = Intersection;
//!
//!     fn boundary(&self, _: usize) -> Intersection {
//!         Intersection::default()
//!     }
//!     fn block(&self, block: usize, passed: &mut Intersection) {
//!         passed.insert(block);
//!     }
//! }
//!
//! let successors: [&[usize]; 5] = [&[1], &[2, 3], &[4], &[4], &[1]];
//! let cfg = meetpoint::from_fn([0], |block, out| out.extend(successors[block]));
//! let solution = dataflow::solve(&cfg, &Passed);
//! assert!(solution.input(4).is_some_and(|passed| passed.iter().eq([0, 1])));
//! ```
//!
//! [`Snapshot::solve`]: crate::code::Snapshot::solve
//! [`Snapshot::solve_values`]: crate::code::Snapshot::solve_values
//! [`Snapshot::solve_uses`]: crate::code::Snapshot::solve_uses

mod analysis;
mod bit_set;
mod cursor;
mod dense;
mod lattice;
mod map;
mod schedule;
mod solution;
mod sparse;
mod worklist;

pub use analysis::{Analysis, Direction};
pub use bit_set::{BitSet, Intersection, Union};
pub use cursor::Cursor;
pub use dense::solve;
pub use lattice::{Flat, Lattice};
pub use map::Map;
pub use solution::Solution;
pub use sparse::{States, UseAnalysis, ValueAnalysis, ValueSolution};
