//! `--show memory`.

use meetpoint::code::Analyses;
use meetpoint::meaning::Semantics;
use meetpoint::memory::MemoryState;
use meetpoint::{IdMap, InstMap};
use serde::Serialize;

use super::facts::Block;
use crate::input::{Listing, Source};

#[derive(Serialize)]
pub struct Memory {
    pub phis: Vec<Block>,
    pub accesses: Vec<Access>,
}

#[derive(Serialize)]
pub struct Access {
    pub line: usize,
    pub kind: &'static str,
    /// `None` for the state on entry, as with the clobber.
    pub defining: Option<State>,
    pub clobber: Option<State>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Line(usize),
    Phi(Block),
}

pub fn gather<'a, L: Listing<View<'a>: Semantics>>(
    listing: &'a L,
    analyses: &Analyses<'_, L::View<'a>>,
    source: &Source,
) -> Memory {
    let mut search = analyses.clobber_search();
    let ssa = search.memory_ssa().clone();
    let blocks: IdMap<<L::View<'a> as meetpoint::Cfg>::Numbering, Block> =
        listing.block_list().into_iter().zip(0..).collect();
    let line = |inst| (inst, source.line_of(listing.span_of_inst(inst).start()));
    let lines: InstMap<L::View<'a>, usize> = ssa.accesses().map(line).collect();
    let state = |state| match state? {
        MemoryState::Entry => None,
        MemoryState::Def(inst) => Some(State::Line(lines[inst])),
        MemoryState::Phi(block) => Some(State::Phi(blocks[block])),
    };
    let describe = |inst| Access {
        line: lines[inst],
        kind: if ssa.is_definition(inst) { "def" } else { "use" },
        defining: state(ssa.defining(inst)),
        clobber: state(search.clobber(inst)),
    };
    Memory {
        phis: ssa.phis().map(|block| blocks[block]).collect(),
        accesses: ssa.accesses().map(describe).collect(),
    }
}
