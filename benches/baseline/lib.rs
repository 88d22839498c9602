//! What the analyses would cost if each had been written for one IR.
//!
//! This crate compiles the core's own non-generic modules, so that the algorithms are the same, and
//! replaces everything generic (the traits, the sink, the numbering) by code that reads one IR
//! directly. The difference in cost is then the abstraction and nothing else.

extern crate alloc;

mod direct;

// The folder is a link to the core's sources, which `cargo package` follows and `#[path]` would not.
#[allow(dead_code, unused_imports, reason = "only construction is measured, not the queries")]
mod borrowed {
    pub(crate) mod support;

    pub(crate) mod graph {
        mod edge_list;
        mod search;
        mod stats;
        mod tarjan;

        pub(crate) use {edge_list::*, search::*, stats::*, tarjan::*};
    }

    #[path = "dominance/backward_search.rs"]
    mod backward_search;
    #[path = "cycles/collapse.rs"]
    mod collapse;
    #[path = "cycles/forest.rs"]
    mod forest;
    #[path = "dominance/infinite_loops.rs"]
    mod infinite_loops;
    #[path = "dominance/rooting.rs"]
    mod rooting;
    #[path = "dominance/semi_nca.rs"]
    mod semi_nca;

    pub(crate) use {forest::Forest, rooting::Rooting, semi_nca::SemiNca};
}

use borrowed::{graph, support};
pub use direct::{Answer, cranelift, llvm, mir};

mod numbering {
    pub(crate) const NONE: u32 = u32::MAX;
}
