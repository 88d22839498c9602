//! Out of SSA form.
//!
//! # Algorithm
//!
//! After Boissinot, Darte, Rastello, de Dinechin and Guillon: first make the code correct with
//! copies, then remove those that coalescing can.
//!
//! 1. `routes`: each phi gets a *carrier*, a new variable that a parallel copy on each edge
//!    writes, and one at the top of the block reads. A carrier is dead on every other path, so
//!    its copy can stand before a branch whose edge cannot be split.
//! 2. `ranges`: the live ranges of carriers, phis and inputs, as segments of one line. Each segment
//!    says which value it holds, and two ranges interfere only where they hold different ones.
//! 3. `coalesce`: the two sides of each copy are merged unless they interfere, inner cycles first.
//! 4. `sequence`: what is left of each parallel copy is put in order.
//!
//! We depart from them in using segments, which cover early definitions and copies in the middle
//! of a block with no special case, and allow merging the smaller class into the larger.
//!
//! # Complexity
//!
//! About O(n log² n) for code of size `n`. Values whose ranges are in so many pieces that they
//! would exceed a linear budget are not coalesced.

mod coalesce;
mod plan;
mod ranges;
mod routes;
mod rules;
mod sequence;

pub use plan::{
    Copies, CopyPlace, CopySource, CopyStep, DestructError, Destruction, DestructionOf, Location,
};
pub use rules::{CopyPoint, CopyRules};

use self::routes::Routes;
use self::sequence::Schedule;
use crate::code::body::{Body, Site};
use crate::code::snapshot::Snapshot;
use crate::code::verify::faults;
use crate::code::{Code, DefUse};
use crate::{Cfg, Edge};

type Error<C> = DestructError<<C as Cfg>::Block, <C as Code>::Inst, <C as Code>::Value>;
type Ids<C> =
    Snapshot<<C as Cfg>::Numbering, <C as Code>::InstNumbering, <C as Code>::ValueNumbering>;

/// Plans to replace the phis or block parameters of `code` with as few copies as it can.
///
/// An edge is split only if copies remain on it, and neither of its ends can take them.
///
/// # Errors
///
/// If `code` is not in SSA form, or needs a copy where its [`CopyRules`] allow none.
///
/// ```
/// use meetpoint::ssa::{CopyPlace, destruct};
/// use meetpoint::Edge;
/// use meetpoint_reference::ssa::Program;
///
/// // A loop that swaps v2 and v3.
/// let code: Program = "
///     b0(v0 v1): jump b1(v0 v1)
///     b1(v2 v3): v4 = op v2; branch v4 b1(v3 v2) b2
///     b2: return v2"
///     .parse()?;
/// let plan = destruct(&code)?;
///
/// assert_eq!((plan.rename(2), plan.rename(3)), (0, 1));
/// let [swap] = plan.copies() else { panic!("only the back edge needs copies") };
/// assert_eq!((swap.place, swap.steps.len()), (CopyPlace::Edge(Edge { from: 1, slot: 0 }), 3));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn destruct<C: CopyRules + ?Sized>(code: &C) -> Result<DestructionOf<C>, Error<C>> {
    let def_use = DefUse::new(code);
    if let Some(&fault) = faults(code, &def_use).first() {
        return Err(DestructError::NotSsa(fault));
    }
    let (ids, _) = def_use.into_parts();
    let asked = Asked { code, ids: &ids };
    let schedule = schedule(&ids.body, &asked).map_err(|stuck| asked.error(stuck))?;
    let copies = schedule.copies.iter().map(|copies| asked.copies(copies)).collect();
    let temporaries = schedule.temporaries.iter().map(|&like| ids.values.id(like)).collect();
    Ok(Destruction { values: ids.values, names: schedule.names, temporaries, copies })
}

fn schedule(body: &Body, rules: &dyn Rules) -> Result<Schedule, Stuck> {
    let routes = Routes::new(body, rules)?;
    let ranges = ranges::live_ranges(body, &routes, rules);
    let classes = coalesce::coalesce(body, &routes, ranges, rules)?;
    Ok(sequence::schedule(body, &routes, &classes))
}

/// [`CopyRules`], in numbers.
trait Rules {
    fn can_share(&self, a: u32, b: u32) -> bool;
    fn can_split(&self, edge: u32) -> bool;
    fn copy_point(&self, edge: u32) -> CopyPoint<u32>;
    fn is_made_on_edge(&self, site: Site) -> bool;
    fn reads_part(&self, site: Site) -> bool;
    fn same_constant(&self, a: Site, b: Site) -> bool;
}

/// A phi or parameter that cannot be given its input on `edge`, or if there is none by the caller.
struct Stuck {
    value: u32,
    edge: Option<u32>,
}

/// Translates questions to an IR, and the answer to it.
struct Asked<'a, C: CopyRules + ?Sized> {
    code: &'a C,
    ids: &'a Ids<C>,
}

impl<C: CopyRules + ?Sized> Asked<'_, C> {
    fn edge(&self, edge: u32) -> Edge<C::Block> {
        self.ids.body.edges.name(edge, &self.ids.blocks)
    }

    fn error(&self, stuck: Stuck) -> Error<C> {
        let (body, value) = (&self.ids.body, self.ids.values.id(stuck.value));
        match stuck.edge {
            Some(edge) => DestructError::Unsplittable { edge: self.edge(edge), value },
            None => {
                let block = body.defining_block(body.definitions[stuck.value][0]);
                DestructError::EntryParameter { block: self.ids.blocks.id(block), value }
            }
        }
    }

    fn copies(&self, copies: &Copies<u32, u32, u32>) -> Copies<C::Block, C::Inst, C::Value> {
        let (block, inst) = (|block| self.ids.blocks.id(block), |inst| self.ids.insts.id(inst));
        let location = |location| match location {
            Location::Value(value) => Location::Value(self.ids.values.id(value)),
            Location::Temporary(index) => Location::Temporary(index),
        };
        let source = |source| match source {
            CopySource::Location(from) => CopySource::Location(location(from)),
            CopySource::Part { of, inst: at, operand } => {
                CopySource::Part { of: location(of), inst: inst(at), operand }
            }
            CopySource::Literal { inst: at, operand } => {
                CopySource::Literal { inst: inst(at), operand }
            }
        };
        let place = match copies.place {
            CopyPlace::Start(at) => CopyPlace::Start(block(at)),
            CopyPlace::Before(at) => CopyPlace::Before(inst(at)),
            CopyPlace::End(at) => CopyPlace::End(block(at)),
            CopyPlace::Edge(Edge { from, slot }) => {
                CopyPlace::Edge(Edge { from: block(from), slot })
            }
        };
        let steps =
            copies.steps.iter().map(|m| CopyStep { to: location(m.to), from: source(m.from) });
        Copies { place, steps: steps.collect() }
    }
}

impl<C: CopyRules + ?Sized> Rules for Asked<'_, C> {
    fn can_share(&self, a: u32, b: u32) -> bool {
        self.code.can_share(self.ids.values.id(a), self.ids.values.id(b))
    }

    fn can_split(&self, edge: u32) -> bool {
        self.code.can_split(self.edge(edge))
    }

    fn copy_point(&self, edge: u32) -> CopyPoint<u32> {
        match self.code.copy_point(self.edge(edge)) {
            CopyPoint::BeforeLast => CopyPoint::BeforeLast,
            CopyPoint::End => CopyPoint::End,
            CopyPoint::Before(inst) => {
                let insts = self.ids.body.insts(self.ids.body.edges.source(edge));
                let inst = self.ids.insts.number(inst).filter(|inst| insts.contains(inst));
                CopyPoint::Before(inst.expect("a copy point must lie in its edge's source"))
            }
        }
    }

    fn is_made_on_edge(&self, site: Site) -> bool {
        self.code.is_made_on_edge(self.ids.insts.id(site.inst), site.operand as usize)
    }

    fn reads_part(&self, site: Site) -> bool {
        self.code.reads_part(self.ids.insts.id(site.inst), site.operand as usize)
    }

    fn same_constant(&self, a: Site, b: Site) -> bool {
        self.code.same_constant(self.ids.insts.id(a.inst), a.operand as usize, b.operand as usize)
    }
}
