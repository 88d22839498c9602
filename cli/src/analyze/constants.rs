//! `--show constants`.

use std::fmt::Display;

use meetpoint::code::Analyses;
use meetpoint::dataflow::{Constant, Fold};
use meetpoint::{BlockMap, Edge};

use super::facts::{self, Constants};
use crate::failure::Failure;
use crate::input::Listing;

pub fn gather<'a, L>(
    listing: &'a L,
    analyses: &Analyses<'_, L::View<'a>>,
) -> Result<Constants, Failure>
where
    L: Listing<View<'a>: Fold<Exact: Display>>,
{
    if !analyses.verify().is_empty() {
        return Err(Failure::new("constants can be found only in valid SSA form")
            .help("`meetpoint verify` lists the faults"));
    }
    let constants = meetpoint_passes::Constants::new(analyses);
    let spelled = |constant: &Constant<_>| match constant {
        Constant::Poison => "poison".into(),
        Constant::Undef => "undef".into(),
        Constant::Exact(exact) => format!("{exact}"),
    };
    let positions: BlockMap<L::View<'a>, _> = analyses.blocks().iter().copied().zip(0..).collect();
    let edge = |Edge { from, slot }| facts::Edge { from: positions[from], slot: slot as u32 };
    Ok(Constants {
        values: constants.iter().map(|(v, it)| (listing.name_of_value(v), spelled(it))).collect(),
        dead_edges: constants.dead_edges().map(edge).collect(),
    })
}
