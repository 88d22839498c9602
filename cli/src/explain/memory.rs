//! What may last have changed the memory of an access.

use meetpoint::code::Analyses;
use meetpoint::meaning::Semantics;
use meetpoint::memory::MemoryState;

use super::lookup::Lookup;
use crate::failure::Failure;
use crate::input::Listing;

pub fn clobber<'a, L: Listing<View<'a>: Semantics>>(
    lookup: &Lookup<'a, L>,
    inst: &str,
) -> Result<String, Failure> {
    let inst = lookup.inst(inst)?;
    // One query can afford to look at the whole function.
    let mut search = Analyses::new(&lookup.listing.code()).clobber_search().with_budget(usize::MAX);
    let (access, defining) = (lookup.quote(inst), search.memory_ssa().defining(inst));
    let Some(clobber) = search.clobber(inst) else {
        return Ok(format!("{access} has no clobber: it touches no memory, or never runs."));
    };
    let mut answer = match clobber {
        MemoryState::Entry => format!("{access} finds its memory as it was on entry."),
        MemoryState::Def(writer) => format!("{access} is clobbered by {}.", lookup.quote(writer)),
        MemoryState::Phi(block) => format!(
            "{access} is clobbered by the memory phi of {}.\n  On one way there, {} may change its memory.",
            lookup.block_name(block),
            search.writer_behind(block, inst).map_or("something".into(), |it| lookup.quote(it)),
        ),
    };
    if defining != Some(clobber) {
        answer += "\n  The writes since then cannot touch that memory.";
    }
    Ok(answer)
}
