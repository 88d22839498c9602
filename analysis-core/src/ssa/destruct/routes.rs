//! Finds the phis and their inputs, and chooses where each edge's parallel copy would go.

use alloc::vec;
use alloc::vec::Vec;

use super::{CopyPoint, Rules, Stuck};
use crate::code::InstKind;
use crate::code::body::{Body, Role, Site};
use crate::code::lists::Lists;
use crate::numbering::NONE;

/// A *join* is a phi's result or a block parameter. A *name* is a value, or after those the carrier
/// of a join.
pub(super) struct Routes {
    /// By block. A join's number is its place among the items.
    pub(super) joins: Lists<u32>,
    /// By edge, in the order of their joins.
    pub(super) transfers: Lists<Transfer>,
    /// By edge; `None` if it has nothing to copy.
    pub(super) routes: Vec<Option<Route>>,
    value_count: u32,
}

/// A copy of an input to the carrier of its join.
#[derive(Clone, Copy)]
pub(super) struct Transfer {
    pub(super) join: u32,
    pub(super) site: Site,
    /// `NONE` for a literal.
    pub(super) value: u32,
    pub(super) is_part: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Route {
    /// In the edge's source, before this instruction, or at its end if that is past the last.
    Source { before: u32 },
    /// At the top of its target, which has no other way in.
    Target,
    /// In a new block.
    Split,
}

impl Routes {
    pub(super) fn new(body: &Body, rules: &dyn Rules) -> Result<Self, Stuck> {
        let (joins, transfers) = joins_and_transfers(body, rules);
        let routes = vec![None; body.edges.edge_count()];
        let mut this = Self { joins, transfers, routes, value_count: body.value_count() as u32 };
        // By target: the latest edge whose copies go in its source.
        let mut latest = vec![NONE; body.edges.block_count()];
        for block in body.edges.blocks() {
            let phis_end = phis_end(body, block);
            for edge in body.edges.outgoing(block).filter(|&e| !this.transfers[e].is_empty()) {
                let route = this.choose(body, rules, edge, phis_end);
                if matches!(route, Route::Source { .. }) {
                    let twin = &mut latest[body.edges.target(edge) as usize];
                    let twin = core::mem::replace(twin, edge);
                    let twin = body.edges.outgoing(block).contains(&twin).then_some(twin);
                    this.check_in_source(rules, edge, twin)?;
                    if twin.is_some() {
                        continue;
                    }
                }
                this.routes[edge as usize] = Some(route);
            }
        }
        Ok(this)
    }

    pub(super) fn name_count(&self) -> usize {
        self.value_count as usize + self.joins.items.len()
    }

    pub(super) fn carrier(&self, join: u32) -> u32 {
        self.value_count + join
    }

    pub(super) fn result(&self, join: u32) -> u32 {
        self.joins.items[join as usize]
    }

    /// A value with the type and class of `name`.
    pub(super) fn like(&self, name: u32) -> u32 {
        name.checked_sub(self.value_count).map_or(name, |join| self.result(join))
    }

    /// Every transfer that has a route, with its edge.
    pub(super) fn routed(&self) -> impl Iterator<Item = (u32, Route, Transfer)> {
        let edges = self.routes.iter().zip(0..).filter_map(|(&route, edge)| Some((edge, route?)));
        edges.flat_map(|(edge, route)| self.transfers[edge].iter().map(move |&t| (edge, route, t)))
    }

    fn choose(&self, body: &Body, rules: &dyn Rules, edge: u32, phis_end: u32) -> Route {
        let (from, to) = (body.edges.source(edge), body.edges.target(edge));
        let end = body.insts(from).end;
        let before = match rules.copy_point(edge) {
            CopyPoint::BeforeLast => end.saturating_sub(1),
            CopyPoint::Before(inst) => inst,
            CopyPoint::End => end,
        };
        let in_source = Route::Source { before: before.max(phis_end) };
        let is_ready = |transfer: &Transfer| match transfer.value {
            NONE => !rules.is_made_on_edge(transfer.site),
            _ => !transfer.is_too_late(body, edge, in_source),
        };
        // An entry's parameters are their own carriers, and the branch may still read them.
        let has_own_carriers = body.edges.is_entry(to) && !body.parameters[to].is_empty();
        if body.edges.outgoing(from).len() == 1
            && !has_own_carriers
            && self.transfers[edge].iter().all(is_ready)
        {
            in_source
        } else if body.edges.incoming(to).len() == 1 && !body.edges.is_entry(to) {
            Route::Target
        } else if rules.can_split(edge) {
            Route::Split
        } else {
            in_source
        }
    }

    /// Checks that copies before the branch can serve `edge`. They are those of `twin`, if that
    /// parallel edge has any there.
    fn check_in_source(
        &self,
        rules: &dyn Rules,
        edge: u32,
        twin: Option<u32>,
    ) -> Result<(), Stuck> {
        let twins = &self.transfers[twin.unwrap_or(edge)];
        for (own, other) in self.transfers[edge].iter().zip(twins) {
            let is_same = own.site == other.site
                || match (own.value, other.value) {
                    (NONE, NONE) => rules.same_constant(other.site, own.site),
                    (a, b) => a == b && !own.is_part && !other.is_part,
                };
            if !is_same || (own.value == NONE && rules.is_made_on_edge(own.site)) {
                return Err(Stuck { value: self.result(own.join), edge: Some(edge) });
            }
        }
        Ok(())
    }
}

impl Transfer {
    pub(super) fn is_whole_value(self) -> bool {
        self.value != NONE && !self.is_part
    }

    /// Whether the input is defined only after the place of its copy. It must then be defined
    /// straight into the carrier.
    pub(super) fn is_too_late(self, body: &Body, edge: u32, route: Route) -> bool {
        let Route::Source { before } = route else { return false };
        let rest = before..body.insts(body.edges.source(edge)).end;
        self.value != NONE
            && body.definitions[self.value][0].inst().is_some_and(|inst| rest.contains(&inst))
    }
}

/// The instruction after the last phi of `block`.
fn phis_end(body: &Body, block: u32) -> u32 {
    let last = body.insts(block).rfind(|&inst| body.kind(inst) == InstKind::Phi);
    last.map_or(body.insts(block).start, |phi| phi + 1)
}

fn joins_and_transfers(body: &Body, rules: &dyn Rules) -> (Lists<u32>, Lists<Transfer>) {
    let edges = &body.edges;
    let (mut joins, mut transfers) = (Lists::with_capacity(edges.block_count()), Vec::new());
    let transfer = |join, site| {
        let value = body.op(site).value;
        Transfer { join, site, value, is_part: value != NONE && rules.reads_part(site) }
    };
    // By predecessor: its input to the latest phi that has one.
    let mut inputs = vec![Site { inst: NONE, operand: 0 }; edges.block_count()];
    for block in edges.blocks() {
        if !(edges.is_entry(block) && edges.incoming(block).is_empty()) {
            joins.items.extend(&body.parameters[block]);
        }
        for phi in body.insts(block).filter(|&inst| body.kind(inst) == InstKind::Phi) {
            let Some(result) = body.operands[phi].iter().find(|op| op.writes()) else { continue };
            let join = joins.items.len() as u32;
            joins.items.push(result.value);
            for (site, op) in body.sites(phi) {
                op.incoming().into_iter().for_each(|from| inputs[from as usize] = site);
            }
            for &edge in edges.incoming(block) {
                let site = inputs[edges.source(edge) as usize];
                if site.inst == phi {
                    transfers.push((edge, transfer(join, site)));
                }
            }
        }
        joins.close();
    }
    for (site, op) in body.operands.keys().flat_map(|inst| body.sites(inst)) {
        if let Role::Argument { slot, index } = op.role {
            let edge = edges.outgoing(body.block_of(site.inst)).start + slot;
            let join = joins.range(edges.target(edge)).start + index;
            transfers.push((edge, transfer(join, site)));
        }
    }
    let mut transfers = Lists::group(edges.edge_count(), transfers.iter().copied());
    for edge in transfers.keys() {
        transfers[edge].sort_unstable_by_key(|transfer| transfer.join);
    }
    (joins, transfers)
}
