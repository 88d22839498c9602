//! Uniformity: which values are the same in all threads that run a GPU kernel together.
//!
//! Implement [`Divergence`] to name the sources, and ask a [`Uniformity`].
//!
//! # Definition
//!
//! The definitions are those of LLVM's page "Convergence And Uniformity". A group of threads starts
//! at one entry. For each cycle that it is in, a thread counts how often it has run the header since
//! it entered: that is its *iteration*. Two threads' executions of an instruction are *converged* when
//! they are on the same iteration of every cycle around it. A value is *uniform* when converged
//! executions always give the same result, and otherwise *divergent*. Divergence spreads from the
//! sources in four ways:
//!
//! - **Through data**, from an operand to the results of its instruction, or to its branch.
//! - **Through control.** A *join* of a divergent branch is a block where two disjoint paths from
//!   it meet. Converged threads arrive there by different edges, so its phis and parameters differ.
//! - **In time.** A cycle has a *divergent exit* if one thread can leave it while another goes round
//!   again. Past such a cycle, threads hold values from different iterations.
//! - **In irreducible cycles**, whose header is an arbitrary choice. Where the choice could change
//!   which executions are converged, the cycle is *unconverged* and all its values are divergent.
//!   So what we call uniform is uniform under every choice.
//!
//! # Algorithm
//!
//! One worklist of facts, each of which records the fact that it follows from. Joins and divergent
//! exits are one question about an acyclic graph (`iteration_graph`), answered by passing labels along
//! dominance frontiers (`join_finder`). `solver` has the rules for irreducible cycles. Where data
//! alone settles every value, the joins and exits are found only once a query needs them.
//!
//! # Complexity
//!
//! O(n log n) time and O(n) space in the size of the function. To keep that bound on any graph, the
//! search for joins has a budget, past which it may report joins that are none.

mod info;
mod iteration_graph;
mod join_finder;
mod late_reads;
mod partial;
mod solver;
mod traits;
mod witness;

pub use info::{Uniformity, UniformityOf};
pub use traits::{Divergence, Rule};
pub use witness::Step;
