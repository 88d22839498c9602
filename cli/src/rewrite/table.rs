//! The passes that `rewrite --passes` can run. The tests of passes on LLVM IR go by this table too.

use cranelift_codegen::ir;
use meetpoint::edit::Refusal;
use meetpoint::ssa::Method;
use meetpoint_cranelift::ClifMut;
use meetpoint_passes as passes;

type ClifRefusal = Refusal<ir::Block, ir::Inst>;

pub struct Pass {
    pub name: &'static str,
    /// Its line in `--help`.
    pub summary: &'static str,
    pub on_llvm: fn(&mut meetpoint_llvm::Function<'_>) -> Result<(), meetpoint_llvm::Error>,
    pub on_clif: fn(&mut ClifMut<'_>) -> Result<(), ClifRefusal>,
}

/// The row of a generic pass. One that `refuses` returns a `Result` with a `Refusal`.
macro_rules! pass {
    ($name:literal, $pass:ident, $summary:literal) => {
        Pass {
            name: $name,
            summary: $summary,
            on_llvm: |function| never_refused(passes::$pass(function)),
            on_clif: |function| never_refused(passes::$pass(function)),
        }
    };
    ($name:literal, $pass:ident refuses, $summary:literal) => {
        Pass {
            name: $name,
            summary: $summary,
            on_llvm: |function| {
                passes::$pass(function).map(drop).map_err(|it| function.refused(&it))
            },
            on_clif: |function| passes::$pass(function).map(drop),
        }
    };
}

/// In an order that makes sense for running them all.
pub static PASSES: &[Pass] = &[
    Pass {
        name: "to-ssa",
        summary: "Promote stack slots to SSA values",
        on_llvm: |function| function.promote_slots(Method::Cytron),
        on_clif: |function| passes::to_ssa(function).map(drop).map_err(|it| at_entry(function, it)),
    },
    pass!("sccp", sccp, "Propagate constants, and remove the code that they cut off"),
    pass!("simplify-cfg", simplify_cfg, "Fold branches, and remove or merge needless blocks"),
    pass!(
        "loop-simplify",
        loop_simplify,
        "Give loops a preheader, one latch and exits of their own"
    ),
    pass!("gvn", gvn, "Replace each value that repeats an earlier one, loads included"),
    pass!("licm", licm, "Move invariant instructions out of loops"),
    Pass {
        name: "lcssa",
        summary: "Pass each value that leaves a loop through a phi at its exit",
        on_llvm: |function| passes::lcssa(function).map(drop).map_err(|it| refused(function, it)),
        on_clif: |function| passes::lcssa(function).map(drop).map_err(|it| at_entry(function, it)),
    },
    pass!("dce", dce, "Remove dead instructions and branches"),
    pass!("make-reducible", make_reducible refuses, "Give each cycle one entry, by a dispatch"),
    pass!("split-critical-edges", split_critical_edges, "Put a block on each critical edge"),
    Pass {
        name: "from-ssa",
        summary: "Replace phis by stack slots",
        on_llvm: |function| function.demote_phis(),
        on_clif: |function| match passes::from_ssa(function) {
            Err(passes::FromSsaError::Refused(refusal)) => Err(refusal),
            result => result.map(drop).map_err(|it| at_entry(function, it)),
        },
    },
];

/// The outcome of a pass that only improves code, and tells whether it did.
fn never_refused<T, E>(_: T) -> Result<(), E> {
    Ok(())
}

/// A refusal of a whole function of LLVM IR.
pub fn refused(
    function: &meetpoint_llvm::Function<'_>,
    reason: impl ToString,
) -> meetpoint_llvm::Error {
    function.refused(&Refusal::new(function.entry(), None, reason.to_string()))
}

/// A refusal of a whole function of `.clif`.
fn at_entry(function: &ClifMut<'_>, reason: impl ToString) -> ClifRefusal {
    let entry = function.as_clif().0.layout.entry_block().expect("it has a body");
    Refusal::new(entry, None, reason.to_string())
}
