//! `--show uniformity`.

use std::collections::{BTreeSet, HashMap};
use std::hash::Hash;

use meetpoint::code::Analyses;
use meetpoint::uniformity::Divergence;

use super::facts::{Block, TemporalUse, Uniformity};
use crate::explain::{Lookup, uniformity_of};
use crate::failure::Failure;
use crate::input::Listing;

pub fn gather<'a, L: Listing<Block: Hash, View<'a>: Divergence>>(
    lookup: &Lookup<'a, L>,
    analyses: &Analyses<'_, L::View<'a>>,
    sources: &[String],
    gpu: bool,
) -> Result<Uniformity, Failure> {
    let (listing, found) = (lookup.listing, uniformity_of(lookup, analyses, sources)?);
    let blocks = || listing.block_list().into_iter().zip(0..);
    let positions: HashMap<L::Block, Block> = blocks().collect();
    let temporal = found.temporal_uses().map(|(value, block)| TemporalUse {
        block: positions[&block],
        value: listing.name_of_value(value),
    });
    let partial = blocks().filter(|&(block, _)| found.may_run_partially(block));
    Ok(Uniformity {
        gpu,
        divergent_values: found.divergent_values().map(|it| listing.name_of_value(it)).collect(),
        divergent_branches: found.divergent_branches().map(|block| positions[&block]).collect(),
        temporal: Vec::from_iter(BTreeSet::from_iter(temporal)),
        joins: found.joins().map(|block| positions[&block]).collect(),
        partial_blocks: partial.map(|(_, position)| position).collect(),
    })
}
