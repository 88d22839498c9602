//! Out of SSA form.
//!
//! # The two traps
//!
//! The obvious way is to replace a phi by a copy at the end of each predecessor. It fails twice.
//!
//! ```text
//! the lost copy                          the swap
//!
//! loop: x = phi(0, y)                    loop: a = phi(1, b)
//!       y = x + 1                              b = phi(2, a)
//!       branch loop, done                      branch loop, done
//! done: return x
//! ```
//!
//! On the left, `x = y` before the branch also runs on the way to `done`, which then returns `y`.
//! On the right, `a = b; b = a` loses the old `a`. The phis of a block act as one *parallel copy*,
//! which reads all its sources before it writes any destination.
//!
//! # Algorithm
//!
//! That of Boissinot, Darte, Rastello, Dupont de Dinechin and Guillon ("Revisiting Out-of-SSA
//! Translation for Correctness, Code Quality, and Efficiency", 2009): first make the code correct
//! with copies, then remove those that can go.
//!
//! 1. `routes`: each phi gets a *carrier*, a new variable that a parallel copy on each edge writes,
//!    and one at the top of the block reads. A carrier is dead on every other path, so its copy can
//!    stand before a branch whose edge cannot be split.
//! 2. `ranges`: find the live ranges of carriers, phis and inputs, as segments of one line. Two
//!    ranges *interfere* where they overlap and hold different values.
//! 3. `coalesce`: give the two sides of each copy one name unless they interfere, inner cycles
//!    first.
//! 4. `sequence`: put what is left of each parallel copy in order.
//!
//! We depart from them in using segments, which cover early definitions and copies in the middle
//! of a block with no special case, and allow merging the smaller class of names into the larger.
//!
//! # Example
//!
//! Take the lost copy, and suppose that the back edge cannot be split. The carrier is `c`.
//!
//! ```text
//! after step 1                           after step 3
//!
//!       c = 0                                  y = 0
//! loop: x = c                            loop: x = y
//!       y = x + 1                              y = x + 1
//!       c = y                                  branch loop, done
//!       branch loop, done                done: return x
//! done: return x
//! ```
//!
//! At the branch, `x` is live and `c` holds `y`, so `x` and `c` interfere and `x = c` stays. If the
//! edge can be split, `c` merges with `x` instead, and the one copy left is `x = y` on that edge.
//!
//! In the swap, each carrier merges with its phi. That leaves the parallel copy `(a, b) = (b, a)`
//! on the back edge, which step 4 turns into `t = a; a = b; b = t`.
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
pub use rules::{CopyPoint, CopyRules, DestructRules};

use self::routes::Routes;
use self::rules::OwnRules;
use self::sequence::Schedule;
use crate::code::{Analyses, Code};
use crate::function::Body;
use crate::index::{Block, EdgeId, Inst, Site, Value};
use crate::{Cfg, Edge};

type Error<C> = DestructError<<C as Cfg>::Block, <C as Code>::Inst, <C as Code>::Value>;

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
    Analyses::new(code).destruct()
}

impl<C: Code + ?Sized> Analyses<'_, C> {
    /// Plans the way out of SSA form, as [`destruct`] does.
    ///
    /// # Errors
    ///
    /// As for [`destruct`].
    pub fn destruct(&self) -> Result<DestructionOf<C>, Error<C>>
    where
        C: CopyRules,
    {
        self.destruct_with(&OwnRules(self.code()))
    }

    /// Like [`destruct`](Self::destruct), under rules that are apart from the code. For the default
    /// rules, pass `&()`.
    ///
    /// # Errors
    ///
    /// As for [`destruct`].
    pub fn destruct_with(
        &self,
        rules: &impl DestructRules<C::Block, C::Inst, C::Value>,
    ) -> Result<DestructionOf<C>, Error<C>> {
        if let Some(&fault) = self.verify().first() {
            return Err(DestructError::NotSsa(fault));
        }
        let asked = Asked { code: self, rules };
        let schedule = schedule(self.body(), &asked).map_err(|stuck| asked.error(stuck))?;
        Ok(Destruction {
            values: self.code.values.clone(),
            fingerprint: self.body().fingerprint(),
            names: schedule.names,
            temporaries: schedule.temporaries.iter().map(|&like| self.id(like)).collect(),
            copies: schedule.copies.iter().map(|copies| asked.copies(copies)).collect(),
        })
    }
}

fn schedule(body: &Body, rules: &dyn Rules) -> Result<Schedule, Stuck> {
    let routes = Routes::new(body, rules)?;
    let ranges = ranges::live_ranges(body, &routes, rules);
    let classes = coalesce::coalesce(body, &routes, ranges, rules)?;
    Ok(sequence::schedule(body, &routes, &classes))
}

/// [`DestructRules`], in numbers.
trait Rules {
    fn can_share(&self, a: Value, b: Value) -> bool;
    fn can_split(&self, edge: EdgeId) -> bool;
    fn copy_point(&self, edge: EdgeId) -> CopyPoint<Inst>;
    fn is_made_on_edge(&self, site: Site) -> bool;
    fn reads_part(&self, site: Site) -> bool;
    fn same_constant(&self, a: Site, b: Site) -> bool;
}

/// A phi or parameter that cannot be given its input.
enum Stuck {
    OnEdge(EdgeId, Value),
    AtEntry(Block, Value),
}

/// Asks the IR's rules in its own ids, and translates the plan into them.
struct Asked<'a, C: Code + ?Sized, R> {
    code: &'a Analyses<'a, C>,
    rules: &'a R,
}

impl<C: Code + ?Sized, R> Asked<'_, C, R> {
    fn error(&self, stuck: Stuck) -> Error<C> {
        let code = self.code;
        match stuck {
            Stuck::OnEdge(edge, value) => {
                DestructError::Unsplittable { edge: code.id(edge), value: code.id(value) }
            }
            Stuck::AtEntry(block, value) => {
                DestructError::EntryParameter { block: code.id(block), value: code.id(value) }
            }
        }
    }

    fn copies(&self, copies: &Copies<Block, Inst, Value>) -> Copies<C::Block, C::Inst, C::Value> {
        let code = self.code;
        let location = |location: Location<Value>| match location {
            Location::Value(value) => Location::Value(code.id(value)),
            Location::Temporary(index) => Location::Temporary(index),
        };
        let source = |source: CopySource<Inst, Value>| match source {
            CopySource::Location(from) => CopySource::Location(location(from)),
            CopySource::Part { of, inst, operand } => {
                CopySource::Part { of: location(of), inst: code.id(inst), operand }
            }
            CopySource::Literal { inst, operand } => {
                CopySource::Literal { inst: code.id(inst), operand }
            }
        };
        let place = match copies.place {
            CopyPlace::Start(block) => CopyPlace::Start(code.id(block)),
            CopyPlace::Before(inst) => CopyPlace::Before(code.id(inst)),
            CopyPlace::End(block) => CopyPlace::End(code.id(block)),
            CopyPlace::Edge(Edge { from, slot }) => {
                CopyPlace::Edge(Edge { from: code.id(from), slot })
            }
        };
        let steps =
            copies.steps.iter().map(|m| CopyStep { to: location(m.to), from: source(m.from) });
        Copies { place, steps: steps.collect() }
    }
}

impl<C: Code + ?Sized, R: DestructRules<C::Block, C::Inst, C::Value>> Rules for Asked<'_, C, R> {
    fn can_share(&self, a: Value, b: Value) -> bool {
        self.rules.can_share(self.code.id(a), self.code.id(b))
    }

    fn can_split(&self, edge: EdgeId) -> bool {
        self.rules.can_split(self.code.id(edge))
    }

    fn copy_point(&self, edge: EdgeId) -> CopyPoint<Inst> {
        match self.rules.copy_point(self.code.id(edge)) {
            CopyPoint::BeforeLast => CopyPoint::BeforeLast,
            CopyPoint::End => CopyPoint::End,
            CopyPoint::Before(inst) => {
                let insts = self.code.body().insts(self.code.body().flow.source(edge));
                let inst = self.code.inst(inst).filter(|&inst| insts.contains(inst));
                CopyPoint::Before(inst.expect("a copy point must lie in its edge's source"))
            }
        }
    }

    fn is_made_on_edge(&self, site: Site) -> bool {
        let read = self.code.id(site);
        self.rules.is_made_on_edge(read.inst, read.operand)
    }

    fn reads_part(&self, site: Site) -> bool {
        let read = self.code.id(site);
        self.rules.reads_part(read.inst, read.operand)
    }

    fn same_constant(&self, a: Site, b: Site) -> bool {
        self.code.same_constant(a, b)
    }
}
