//! The passes that have names, and the standard pipeline.

use alloc::vec;
use alloc::vec::Vec;

use meetpoint::edit::{Editable, RefusalOf};

use crate::*;

impl Pass {
    /// Every pass of this crate, in an order that makes sense for running them all, and last `optimize`.
    pub fn all() -> Vec<Self> {
        let mut all = singles();
        all.push(Self::group("optimize", standard()).summarized("Run the standard pipeline"));
        all
    }

    /// The one of [`all`](Self::all) with this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::all().into_iter().find(|pass| pass.name() == name)
    }
}

fn singles() -> Vec<Pass> {
    vec![
        Pass::refusing("to-ssa", to_ssa).summarized("Promote stack slots to SSA values"),
        Pass::new("sroa", sroa).summarized("Split stack slots into their parts, and promote those"),
        inlining().summarized("Inline calls bottom-up, and remove unused private functions"),
        Pass::new("sccp", sccp)
            .summarized("Propagate constants, and remove the code that they cut off"),
        Pass::new("simplify-cfg", simplify_cfg)
            .summarized("Fold branches, and remove or merge needless blocks"),
        Pass::new("simplify", simplify)
            .summarized("Fold, apply algebraic rules, number values and learn from branches"),
        Pass::new("jump-threading", jump_threading)
            .summarized("Lead each edge past a branch whose outcome it decides"),
        Pass::new("ranges", ranges)
            .summarized("Fold what ranges decide, widen counters, and remove idle loops"),
        Pass::new("loop-rotate", loop_rotate)
            .summarized("Make a guarded do-while of each loop that tests at its top"),
        Pass::new("loop-unroll", loop_unroll)
            .summarized("Unroll loops with a small constant count in full"),
        Pass::new("loop-simplify", loop_simplify)
            .summarized("Give loops a preheader, one latch and exits of their own"),
        Pass::new("gvn", gvn)
            .summarized("Replace each value that repeats an earlier one, loads included"),
        Pass::new("dse", dse).summarized("Forward copies, and remove stores that nothing reads"),
        Pass::new("licm", licm).summarized("Move invariant instructions out of loops"),
        Pass::refusing("lcssa", lcssa)
            .summarized("Pass each value that leaves a loop through a phi at its exit"),
        Pass::new("dce", dce).summarized("Remove dead instructions and branches"),
        Pass::refusing("make-reducible", make_reducible)
            .summarized("Give each cycle one entry, by a dispatch"),
        Pass::new("split-critical-edges", split_critical_edges)
            .summarized("Put a block on each critical edge"),
        Pass::refusing("from-ssa", from_ssa).summarized("Replace phis by stack slots"),
    ]
}

fn inlining() -> Pass {
    Pass::inlining(|candidate| candidate.is_worth_it())
}

/// `inline` also runs `sroa`, `simplify` and `jump-threading`, on a function alone too.
const STANDARD: [&str; 10] = [
    "inline",
    "gvn",
    "dse",
    "loop-rotate",
    "licm",
    "ranges",
    "jump-threading",
    "loop-unroll",
    "sroa",
    "simplify",
];

fn standard() -> Vec<Pass> {
    let singles = singles();
    STANDARD
        .iter()
        .flat_map(|&name| singles.iter().find(|pass| pass.name() == name))
        .cloned()
        .collect()
}

impl Pipeline {
    /// The passes that [`optimize`] runs.
    pub fn standard() -> Self {
        standard().into_iter().collect()
    }
}

/// Runs the [standard pipeline](Pipeline::standard), and tells whether it changed anything.
///
/// # Errors
///
/// As for [`Editable::edit`].
pub fn optimize<C: Editable + ?Sized>(code: &mut C) -> Result<bool, RefusalOf<C>> {
    Pipeline::standard().run(code)
}
