//! Questions about values and instructions.

use meetpoint::code::{Analyses, Liveness, Point};
use meetpoint::poison::{Condition, Flaw, Model, PoisonInfo, Refusal, Semantics};

use super::lookup::Lookup;
use crate::arguments::Move;
use crate::failure::Failure;
use crate::input::Listing;

pub fn liveness<L: Listing>(
    lookup: &Lookup<'_, L>,
    value: &str,
    place: &str,
    is_out: bool,
) -> Result<String, Failure> {
    let value = lookup.value(value)?;
    let point = lookup.point(place, is_out)?;
    let place = match point {
        Point::Before(inst) => format!("before {}", lookup.quote(inst)),
        Point::After(inst) => format!("after {}", lookup.quote(inst)),
        Point::Start(block) => format!("into {}", lookup.block_name(block)),
        Point::End(block) => format!("out of {}", lookup.block_name(block)),
    };
    let name = lookup.listing.name_of_value(value);
    Ok(match Liveness::new(&lookup.listing.code()).path_to_use(value, point) {
        None => {
            format!("{name} is not live {place}: no path from there reads it before it is defined.")
        }
        Some(why) => format!(
            "{name} is live {place}. This path leads to a use:\n  {}\n  {} {}",
            super::path(why.blocks.iter().map(|&block| lookup.block_name(block))),
            if why.read.incoming.is_some() { "on leaving, for" } else { "at" },
            lookup.quote(why.read.inst),
        ),
    })
}

pub fn poison<'a, L: Listing<View<'a>: Semantics>>(
    lookup: &Lookup<'a, L>,
    model: Model,
    value: &str,
) -> Result<String, Failure> {
    let (value, info) = (lookup.value(value)?, PoisonInfo::new(&lookup.listing.code(), model));
    let name = |value| lookup.listing.name_of_value(value);
    if info.is_well_defined(value) {
        return Ok(format!(
            "{} is well defined: neither poison nor undef in any run without undefined behaviour.",
            name(value)
        ));
    }
    let explain = |flaw| match info.chain_to_source(value, flaw) {
        Some(chain) => format!(
            "{}.",
            chain.describe(|inst| lookup.quote(inst), name).replace('\n', ",\n  and ")
        ),
        None => format!("{} is never {flaw}.", name(value)),
    };
    Ok([Flaw::Poison, Flaw::Undef].map(explain).join("\n"))
}

pub fn motion<'a, L: Listing<View<'a>: Semantics>>(
    lookup: &Lookup<'a, L>,
    model: Model,
    asked: &Move,
) -> Result<String, Failure> {
    let (Move::Speculate { inst }
    | Move::Hoist { inst, .. }
    | Move::Sink { inst, .. }
    | Move::Duplicate { inst }
    | Move::Swap { inst }
    | Move::Remove { inst }) = asked;
    let (inst, motion) =
        (lookup.inst(inst)?, Analyses::new(&lookup.listing.code()).motion_with_aliasing(model));
    let mut from_here = lookup.insts.iter().skip_while(|&&(_, other)| other != inst);
    let next_in_block = from_here
        .next()
        .zip(from_here.next())
        .filter(|(here, next)| here.0 == next.0)
        .map(|(_, next)| next.1);
    let plain = |verdict: Result<(), _>| verdict.map(|()| "");
    let (action, verdict) = match asked {
        Move::Speculate { .. } => ("be speculated".into(), plain(motion.may_speculate(inst))),
        Move::Duplicate { .. } => ("be duplicated".into(), plain(motion.may_duplicate(inst))),
        Move::Remove { .. } => ("be removed".into(), plain(motion.may_remove(inst))),
        Move::Sink { block, .. } => {
            let block = lookup.block(block)?;
            (format!("sink to {}", lookup.block_name(block)), plain(motion.may_sink(inst, block)))
        }
        Move::Hoist { block, .. } => {
            let block = lookup.block(block)?;
            let verdict = match motion.may_hoist_branch(inst, block) {
                Ok(Condition::Sound) => Ok(", with no freeze"),
                Ok(Condition::NeedsFreeze) => Ok(", but only if its condition is frozen there"),
                Err(Refusal::NotABranch) => plain(motion.may_hoist(inst, block)),
                Err(refusal) => Err(refusal),
            };
            (format!("be hoisted to {}", lookup.block_name(block)), verdict)
        }
        Move::Swap { .. } => {
            let next = next_in_block.ok_or_else(|| {
                Failure::new(format!("{} is the last of its block", lookup.quote(inst)))
            })?;
            (
                format!("change places with {}", lookup.quote(next)),
                plain(motion.may_swap(inst, next)),
            )
        }
    };
    Ok(match verdict {
        Ok(proviso) => format!("{} may {action}{proviso}.", lookup.quote(inst)),
        Err(Refusal::MustDrop { inst: promiser }) => format!(
            "{} may {action}, but only if you drop {} from {}:\n  \
             what is promised there may be untrue where it did not run.",
            lookup.quote(inst),
            lookup.listing.code().local_promises(promiser).join(", "),
            if promiser == inst { "it" } else { "the latter" },
        ),
        Err(refusal) => {
            let value_name = |value| lookup.listing.name_of_value(value);
            let why = refusal.describe(
                |block| lookup.block_name(block),
                |inst| lookup.quote(inst),
                value_name,
            );
            format!("{} may not {action}:\n  {why}.", lookup.quote(inst))
        }
    })
}
