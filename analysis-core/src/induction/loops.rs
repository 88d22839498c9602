//! What is found out about each loop.

use alloc::vec::Vec;

use super::Linear;
use super::finder::find_loops;
use crate::code::{Analyses, Code};
use crate::index::{Block, Value};
use crate::meaning::{Int, Predicate, Semantics, Term};
use crate::ranges::Ranges;
use crate::{Cfg, Edge, Numbering};

/// The induction variables and the counts of a natural loop. Counts are unsigned.
///
/// ```
/// use meetpoint::code::Analyses;
/// use meetpoint_reference::ssa::{EditableProgram, Joins};
///
/// let text = "b0: jump b1(0)
///             b1(v0): v1 = add v0 3; v2 = less v1 10; if v2 b1(v1) b2
///             b2: return v1";
/// let code = EditableProgram::new(text.parse()?, Joins::Parameters);
/// let loops = Analyses::new(&code).induction();
///
/// assert_eq!(loops[0].back_edges.and_then(|count| count.to_u64()), Some(3));
/// assert_eq!(loops[0].variables[1].start.to_string(), "3");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Loop<B, V> {
    /// Its header.
    pub header: B,
    /// The basic ones first. Only values whose innermost loop this is are among them.
    pub variables: Vec<Variable<V>>,
    /// The ways out, which are the witness of the counts. An edge has several if its condition has parts.
    /// Of the edges that leave from inner loops, at least one is listed.
    pub exits: Vec<Exit<B, V>>,
    /// Its count, if that is a known constant.
    pub back_edges: Option<Int>,
    /// A bound on its count. A loop that has one ends, if the cycles in it do.
    pub most_back_edges: Option<Int>,
}

/// The type of [`Loop`] for the IR `C`.
pub type LoopOf<C> = Loop<<C as Cfg>::Block, <C as Code>::Value>;

/// An induction variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Variable<V> {
    /// The value.
    pub value: V,
    /// What it is in the first iteration. A term may be computed in the loop, but does not change there.
    pub start: Linear<V>,
    /// What each iteration adds, likewise.
    pub step: Linear<V>,
    /// Whether it is a join of the header.
    pub is_basic: bool,
    /// Whether it is known never to wrap as an unsigned number without being poison. The step is signed.
    /// A derived one may be poison or not computed at first, and then its `start` may have wrapped.
    pub no_unsigned_wrap: bool,
    /// The same, as a signed number.
    pub no_signed_wrap: bool,
}

impl<V> Variable<V> {
    /// One of the two claims that it does not wrap.
    pub fn never_wraps(&self, is_signed: bool) -> bool {
        if is_signed { self.no_signed_wrap } else { self.no_unsigned_wrap }
    }
}

/// One way out of a loop. Its counts are those that the loop would have with no other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Exit<B, V> {
    /// The edge that leaves.
    pub edge: Edge<B>,
    /// Its count in terms of invariant values, or why there is no such formula.
    pub test: Result<ExitTest<V>, Obstacle>,
    /// Its count, if that is a known constant.
    pub back_edges: Option<Int>,
    /// A bound on its count.
    pub most_back_edges: Option<Int>,
}

/// A loop goes on while `start + k * step` compares so with `limit`, and that counter cannot jump the limit.
///
/// So the count is 0 if the start fails the compare. Otherwise it is `(distance - strict) / |step| + 1`, where
/// `distance` is how far the limit lies from the start in the direction of the step, and `strict` is 1 if the
/// limit itself fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ExitTest<V> {
    /// The induction variable that is compared.
    pub counter: V,
    /// Its start.
    pub start: Linear<V>,
    /// Its step, which is not zero.
    pub step: Int,
    /// How it compares while the loop goes on.
    pub predicate: Predicate,
    /// What it is compared with.
    pub limit: Linear<V>,
}

impl<V: Copy + Eq> ExitTest<V> {
    /// The count, given the number that each term holds.
    pub fn evaluate(&self, number: impl Fn(Term<V>) -> Option<Int>) -> Option<Int> {
        count_between(
            self.start.evaluate(&number)?,
            self.step,
            self.predicate,
            self.limit.evaluate(&number)?,
        )
    }
}

/// The formula of an [`ExitTest`]. None if the count does not fit.
pub(super) fn count_between(
    start: Int,
    step: Int,
    predicate: Predicate,
    limit: Int,
) -> Option<Int> {
    if !predicate.holds(start, limit) {
        return Some(start.with(0));
    }
    let distance = if step.is_negative() { start - limit } else { limit - start };
    let strict = start.with((!predicate.holds(limit, limit)).into());
    Some((distance - strict).divide(step.abs())?.0 + start.with(1)).filter(|count| !count.is_zero())
}

/// Why an exit has no formula for its count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Obstacle {
    /// An iteration can go round without passing its test.
    NotAlwaysTested,
    /// It leaves from an inner loop.
    InInnerLoop,
    /// It is not decided by a compare of integers or pointers.
    NoCompare,
    /// Neither side of its compare is an induction variable with a constant step.
    NoCounter,
    /// What the counter is compared with changes in the loop.
    LimitVaries,
    /// The counter may wrap, or step over its limit.
    MayWrap,
    /// No iteration takes it.
    NeverTaken,
}

impl<C: Semantics + ?Sized> Analyses<'_, C> {
    /// The natural loops, each before those in it, with their induction variables and counts.
    pub fn induction(&self) -> Vec<LoopOf<C>> {
        if self.body().flow.cycles().all().len() == 0 {
            Vec::new()
        } else {
            self.ranges().induction()
        }
    }

    /// The same, in a fraction of the time, without what follows from ranges. It finds the counts of most loops whose
    /// start and limit are a constant apart, and fewer bounds and claims about wrapping.
    pub fn quick_induction(&self) -> Vec<LoopOf<C>> {
        self.no_ranges().induction()
    }
}

impl<B: Numbering, I: Numbering, V: Numbering> Ranges<B, I, V> {
    /// Like [`Analyses::induction`], which would find the ranges again.
    pub fn induction(&self) -> Vec<Loop<B::Id, V::Id>> {
        let (code, (operations, facts)) = (&self.code, &*self.found);
        let (block, value) = (|it: Block| code.id(it), |it: Value| code.id(it));
        let variable = |it: Variable<Value>| Variable {
            value: value(it.value),
            start: it.start.map(value),
            step: it.step.map(value),
            is_basic: it.is_basic,
            no_unsigned_wrap: it.no_unsigned_wrap,
            no_signed_wrap: it.no_signed_wrap,
        };
        let test =
            |ExitTest { counter, start, step, predicate, limit }: ExitTest<Value>| ExitTest {
                counter: value(counter),
                start: start.map(value),
                step,
                predicate,
                limit: limit.map(value),
            };
        let exit = |it: Exit<Block, Value>| Exit {
            edge: Edge { from: block(it.edge.from), slot: it.edge.slot },
            test: it.test.map(test),
            back_edges: it.back_edges,
            most_back_edges: it.most_back_edges,
        };
        let name = |it: Loop<Block, Value>| Loop {
            header: block(it.header),
            variables: it.variables.into_iter().map(variable).collect(),
            exits: it.exits.into_iter().map(exit).collect(),
            back_edges: it.back_edges,
            most_back_edges: it.most_back_edges,
        };
        find_loops(code.body(), operations, facts).into_iter().map(name).collect()
    }
}
