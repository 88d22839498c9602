//! The operands that read a value after leaving a cycle that defines it.
//!
//! One operand can lie outside many cycles of a nest, so lists by cycle would be quadratic. Sorted
//! by the preorder number of the value's cycle, those for a cycle are "the keys below a bound in a
//! range", where the key is the depth of the smallest cycle around both definition and use.

use alloc::vec::Vec;

use crate::function::{Body, Role};
use crate::index::{Block, Buckets, Site, Value};
use crate::support::{Group, Preorder, RangeMin};

pub(super) struct LateReads {
    sites: Buckets<Preorder, Site>,
    depths: RangeMin,
}

impl LateReads {
    /// Indexes the reads of the values that `counts`.
    pub(super) fn new(body: &Body, counts: impl Fn(Value) -> bool) -> Self {
        let (cycles, uses) = (body.flow.cycles(), body.uses());
        let shape = &cycles.forest.nest.shape;
        let (mut sites, mut depths) = (Buckets::with_capacity(shape.len()), Vec::new());
        sites.close();
        for &group in shape.preorder() {
            let values = cycles.own_blocks(group).flat_map(|block| defined_in(body, block));
            for &site in values.filter(|&value| counts(value)).flat_map(|value| &uses[value]) {
                let common = cycles.common_group(group, cycles.group_of(using_block(body, site)));
                if common != group {
                    sites.items.push(site);
                    depths.push(shape.depth(common));
                }
            }
            sites.close();
        }
        let mut reads = Self { sites, depths: RangeMin::default() };
        reads.depths.refill(depths.into_iter());
        reads
    }

    /// A read outside `group` of a value defined inside it. Each is returned once in all calls.
    pub(super) fn take(&mut self, body: &Body, group: Group) -> Option<Site> {
        let shape = &body.flow.cycles().forest.nest.shape;
        let inside = self.sites.span(shape.subtree_numbers(group));
        let position = self.depths.first_below(inside, shape.depth(group))?;
        self.depths.replace(position, u32::MAX);
        Some(self.sites.items[position])
    }
}

/// The parameters of `block`, and the results of its instructions.
pub(super) fn defined_in(body: &Body, block: Block) -> impl Iterator<Item = Value> {
    let results = body.operands[body.sites_of_all(body.insts(block))].iter();
    body.parameters(block).iter().copied().chain(results.filter_map(|op| op.written()))
}

/// The block where threads compare what they read at `site`. For what an edge passes, that is its
/// target: threads that left a cycle on different iterations are converged only there.
pub(super) fn using_block(body: &Body, site: Site) -> Block {
    let op = body.operands[site];
    let passed_on = match op.role {
        Role::Argument(argument) => body.receiver(body.arguments[argument]),
        _ => None,
    };
    passed_on.map_or(body.block_of(op.inst), |(edge, _)| body.flow.target(edge))
}
