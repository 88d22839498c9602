//! Questions about memory: clobbers, overlaps and escapes.

use std::collections::BTreeSet;

use meetpoint::code::Analyses;
use meetpoint::meaning::Semantics;
use meetpoint::memory::{MemoryState, Separation};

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

pub fn overlap<'a, L: Listing<View<'a>: Semantics>>(
    lookup: &Lookup<'a, L>,
    a: &str,
    b: &str,
) -> Result<String, Failure> {
    let (a, b) = (lookup.inst(a)?, lookup.inst(b)?);
    let aliases = Analyses::new(&lookup.listing.code()).alias_info();
    if let Some(idle) = [a, b].into_iter().find(|&inst| aliases.places(inst).is_empty()) {
        return Ok(format!(
            "They do not overlap: {} touches no memory, or never runs.",
            lookup.quote(idle)
        ));
    }
    let pairs =
        || aliases.places(a).iter().flat_map(|a| aliases.places(b).iter().map(move |b| (a, b)));
    let always: Option<Vec<_>> = pairs().map(|(a, b)| aliases.separation(a, b)).collect();
    let both = format!("{} and {}", lookup.quote(a), lookup.quote(b));
    Ok(match always {
        Some(reasons) => format!("{both} do not overlap:{}", because(&reasons)),
        None => match pairs().map(|(a, b)| aliases.separation_in_one_iteration(a, b)).collect() {
            Some::<Vec<_>>(reasons) => {
                format!("{both} may overlap, but not within one iteration:{}", because(&reasons))
            }
            None => format!("{both} may overlap: nothing that is known keeps them apart."),
        },
    })
}

/// A line for each kind of reason, each after a line break.
fn because(reasons: &[Separation]) -> String {
    let words = |reason: &Separation| match reason {
        Separation::Objects => "they lie in different objects",
        Separation::NotEscaped => {
            "one lies in an object that had not escaped when the other's pointer was made"
        }
        Separation::Constant => "one is written, and the other never changes",
        Separation::Regions => "they lie in different regions",
        Separation::Offsets => "they cover different offsets from one pointer",
        Separation::Types => "their tags give them different types",
        Separation::Scopes => "their tags put one outside a scope that the other is inside",
        _ => "they are known to be apart",
    };
    BTreeSet::from_iter(reasons.iter().map(words)).iter().map(|it| format!("\n  {it}.")).collect()
}

pub fn escape<'a, L: Listing<View<'a>: Semantics>>(
    lookup: &Lookup<'a, L>,
    pointer: &str,
    inst: &str,
) -> Result<String, Failure> {
    let (pointer, inst) = (lookup.value(pointer)?, lookup.inst(inst)?);
    let aliases = Analyses::new(&lookup.listing.code()).alias_info();
    let (place, at) = (aliases.object_of(pointer), lookup.quote(inst));
    let object = format!("The object of {}", lookup.listing.name_of_value(pointer));
    Ok(match (aliases.has_escaped(&place, inst), aliases.capture_before(&place, inst)) {
        (false, _) if aliases.escapes(&place) => {
            format!("{object} has not escaped at {at}, but may elsewhere.")
        }
        (false, _) => format!("{object} has not escaped at {at}, and never does."),
        (true, Some(capture)) => {
            format!("{object} may have escaped at {at}, by\n  {}.", lookup.quote(capture))
        }
        (true, None) => format!(
            "{object} counts as escaped at {at}:\n  it is not known to be a slot, a new allocation or an \
             argument that nothing else points into."
        ),
    })
}
