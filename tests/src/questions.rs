//! Every question about a function's code, for testing that none panics on a damaged one.

use meetpoint::Sink;
use meetpoint::code::{Analyses, Code, DefUse, Liveness, Point, verify};
use meetpoint::poison::{Flaw, Model, Motion, Preheaders, Semantics};

/// Asks about the first few values, instructions and blocks only, to keep a round of fuzzing short.
const FEW: usize = 6;

fn first_few<T: Copy>(fill: impl FnOnce(&mut Sink<T>)) -> Vec<T> {
    Sink::new().collect(fill).take(FEW).collect()
}

/// Verifies `code`, and checks that each value that is live into a block has a path to a use.
///
/// # Panics
///
/// If one has none.
pub fn ask_about_code<C: Code>(code: &C) {
    verify(code);
    let liveness = Liveness::new(code);
    for block in first_few(|out| code.blocks(out)) {
        for value in liveness.live_in(block).take(FEW) {
            assert!(liveness.path_to_use(value, Point::Start(block)).is_some());
        }
    }
}

/// Does what [`ask_about_code`] does, and asks about poison and every kind of move.
///
/// # Panics
///
/// If an answer disagrees with its evidence.
pub fn ask_about_semantics<C: Semantics>(code: &C) {
    ask_about_code(code);
    let motion = Motion::new(code, Model::Deferred);
    let info = motion.poison_info();
    for value in DefUse::new(code).values() {
        let chain = info.chain_to_source(value, Flaw::Poison);
        assert_eq!(chain.is_some(), info.may_be(value, Flaw::Poison));
    }
    let blocks = first_few(|out| code.blocks(out));
    for &home in &blocks {
        motion.invariants(home);
        let insts = first_few(|out| code.instructions(home, out));
        insts.windows(2).for_each(|pair| _ = motion.may_swap(pair[0], pair[1]));
        for inst in insts {
            assert_eq!(motion.may_speculate(inst).is_ok(), info.is_speculatable(inst));
            _ = (motion.may_duplicate(inst), motion.may_remove(inst));
            for &to in &blocks {
                _ = (motion.may_hoist(inst, to), motion.may_sink(inst, to));
                _ = motion.may_hoist_branch(inst, to);
            }
        }
    }
}

/// Asks for every clobber, redundancy and hoist.
///
/// # Panics
///
/// If an access has no clobber.
pub fn ask_about_memory<C: Semantics>(code: &C) {
    let analyses = Analyses::new(code);
    let mut search = analyses.clobber_search();
    assert!(analyses.memory_ssa().accesses().all(|inst| search.clobber(inst).is_some()));
    analyses.redundancies();
    analyses.hoist_plan(Model::Deferred, Preheaders::AsNeeded);
}
