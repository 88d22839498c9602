//! `--show constants`.

use meetpoint::code::Analyses;
use meetpoint::meaning::{Constant, Semantics, Type};
use meetpoint::{BlockMap, Edge};

use super::facts::{self, Constants};
use crate::failure::Failure;
use crate::input::Listing;

pub fn gather<'a, L>(
    listing: &'a L,
    analyses: &Analyses<'_, L::View<'a>>,
) -> Result<Constants, Failure>
where
    L: Listing<View<'a>: Semantics>,
{
    super::require_ssa_form(analyses, "constants")?;
    let constants = meetpoint_passes::Constants::new(analyses);
    let integers = constants.iter().filter(|(_, constant)| {
        matches!(
            constant,
            Constant::Int(_) | Constant::Undef(Type::Int(_)) | Constant::Poison(Type::Int(_))
        )
    });
    let spelled = |constant: &Constant| {
        constant.as_int().map_or_else(|| constant.to_string(), |it| listing.spell(it))
    };
    let positions: BlockMap<L::View<'a>, _> = analyses.blocks().iter().copied().zip(0..).collect();
    let edge = |Edge { from, slot }| facts::Edge { from: positions[from], slot: slot as u32 };
    Ok(Constants {
        values: integers.map(|(value, it)| (listing.name_of_value(value), spelled(it))).collect(),
        dead_edges: constants.dead_edges().map(edge).collect(),
    })
}
