//! Which moves are safe.
//!
//! # Definition
//!
//! A *hoist* moves an instruction to the end of a block that strictly dominates its own, before the
//! terminators. A *sink* moves it to the start of a block that its own strictly dominates, after
//! the phis.
//!
//! # Algorithm
//!
//! Of two such blocks, the lower can run again before the upper does exactly when its innermost
//! cycle does not hold the upper. That is so for irreducible cycles too: a closed path passes the
//! header of the smallest cycle around it, and no other block of a cycle dominates its header.
//! Whether the lower is certain to run is read off a forest built once. Without aliasing, any
//! write may change what any read sees.
//!
//! # Complexity
//!
//! Nearly linear to build. A query looks at the instruction's operands and uses; if it touches
//! memory or registers or has an effect, also at the code between the two points; and if it
//! clobbers a register, at the code up to that register's next writes.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt;

use super::Refusal;
use super::planner::Planner;
use crate::code::{Analyses, Code, Snapshot};
use crate::index::{Block, Inst};
use crate::meaning::Semantics;
use crate::memory::Aliases;
use crate::poison::{Model, PoisonInfo, Verdict};
use crate::{Cfg, Numbering};

/// Answers whether an instruction may move, and if not, why.
///
/// Each answer is for one move on the code as it was analysed; after making it, analyse again.
/// To empty whole loops from one analysis, use a [`HoistPlan`](crate::poison::HoistPlan).
/// Flags such as `nsw` may stay on an instruction that moves. Where something else must go, the
/// answer is [`Refusal::MustDrop`].
///
/// ```
/// use meetpoint::poison::{Hazard, Model, Motion, Refusal};
/// # use meetpoint_reference::poison::Program;
///
/// let code: Program = "b0: v2 = freeze v0; v3 = add v0 1; jump b1
///                      b1: print v2; print v3; branch v1 b1 b2
///                      b2: return 0".parse()?;
/// let motion = Motion::new(&code, Model::Deferred);
///
/// assert_eq!(motion.may_sink(3, 1), Ok(()));
/// let hazard = Hazard::Nondeterministic;
/// assert_eq!(motion.may_sink(2, 1), Err(Refusal::IntoCycle { header: 1, hazard }));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Motion<B: Numbering, I: Numbering, V: Numbering> {
    info: PoisonInfo<I, V>,
    code: Snapshot<B, I, V>,
    aliases: Option<Arc<Aliases>>,
}

/// The type of [`Motion`] for the IR `C`.
pub type MotionOf<C> =
    Motion<<C as Cfg>::Numbering, <C as Code>::InstNumbering, <C as Code>::ValueNumbering>;

/// What the condition of a hoisted branch needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Condition {
    /// It can be tested as it is: it is well defined, or the branch was certain to test it.
    Sound,
    /// It must be frozen at the target, and the branch must test the frozen value.
    NeedsFreeze,
}

type Answer<T, B, I, V> =
    Result<T, Refusal<<B as Numbering>::Id, <I as Numbering>::Id, <V as Numbering>::Id>>;

impl<C: Semantics + ?Sized> Analyses<'_, C> {
    /// Which moves are safe under `model`.
    pub fn motion(&self, model: Model) -> MotionOf<C> {
        // Nearly every query needs these, so the first one should not be the slow one.
        let body = self.body();
        let _ = (body.uses(), body.flow.dominators(), body.flow.cycles());
        Motion { info: self.poison_info(model), code: self.snapshot(), aliases: None }
    }
}

impl<C: Semantics + ?Sized> Analyses<'_, C> {
    /// Like [`motion`](Self::motion), but accesses that cannot overlap may pass each other.
    pub fn motion_with_aliasing(&self, model: Model) -> MotionOf<C> {
        Motion { aliases: Some(self.aliases().clone()), ..self.motion(model) }
    }
}

impl<B: Numbering, I: Numbering, V: Numbering> Motion<B, I, V> {
    /// Analyses `code` under `model`. Any write conflicts with every access here, as it does not
    /// under [`Analyses::motion_with_aliasing`].
    pub fn new<C>(code: &C, model: Model) -> Self
    where
        C: Semantics<Numbering = B, InstNumbering = I, ValueNumbering = V> + ?Sized,
        B: Numbering<Id = C::Block>,
        I: Numbering<Id = C::Inst>,
        V: Numbering<Id = C::Value>,
    {
        Analyses::new(code).motion(model)
    }

    /// Which values are well defined.
    pub fn poison_info(&self) -> &PoisonInfo<I, V> {
        &self.info
    }

    /// Whether `inst` may run where it did not: [`PoisonInfo::is_speculatable`], with a reason.
    /// One that is speculatable only without its local promises gets [`Refusal::MustDrop`].
    pub fn may_speculate(&self, inst: I::Id) -> Answer<(), B, I, V> {
        let (inst, facts) = (self.inst(inst)?, &self.info.facts);
        self.named(
            facts.may_speculate(self.code.body(), inst).and_then(|()| facts.keeps_promises(inst)),
        )
    }

    /// Whether `inst` may move to the end of `to`, before its terminators.
    pub fn may_hoist(&self, inst: I::Id, to: B::Id) -> Answer<(), B, I, V> {
        self.named(self.planner().hoist(self.inst(inst)?, self.block(to)?))
    }

    /// Whether `inst` may move to the start of `to`, after its phis.
    pub fn may_sink(&self, inst: I::Id, to: B::Id) -> Answer<(), B, I, V> {
        self.named(self.planner().sink(self.inst(inst)?, self.block(to)?))
    }

    /// Whether a copy of `inst` may run straight after it and take over any of its uses.
    pub fn may_duplicate(&self, inst: I::Id) -> Answer<(), B, I, V> {
        self.named(self.planner().duplicate(self.inst(inst)?))
    }

    /// Whether `first` may change places with `second`, the next instruction of its block.
    pub fn may_swap(&self, first: I::Id, second: I::Id) -> Answer<(), B, I, V> {
        self.named(self.planner().swap(self.inst(first)?, self.inst(second)?))
    }

    /// Whether `inst` is dead: nothing uses its results, and it has no effect and no defined trap.
    pub fn may_remove(&self, inst: I::Id) -> Answer<(), B, I, V> {
        self.named(self.planner().remove(self.inst(inst)?))
    }

    /// Whether the decision of `branch` may be made at the end of `to` instead, as unswitching a
    /// loop does, and whether its condition then needs a freeze.
    ///
    /// This is about the branch alone. Copying the code between the two points once for each
    /// outcome is up to the caller, and convergent code there forbids it.
    pub fn may_hoist_branch(&self, branch: I::Id, to: B::Id) -> Answer<Condition, B, I, V> {
        self.named(self.planner().hoist_branch(self.inst(branch)?, self.block(to)?))
    }

    /// The instructions of the cycle with this `header` whose results stay the same for as long as
    /// a run stays in the cycle, each after those that it reads. There are none if `header` heads
    /// no cycle of [`CycleInfo`](crate::CycleInfo).
    ///
    /// A freeze is not among them, since each run could pick another value, though it may well be
    /// hoisted. Nor need an invariant instruction be safe to hoist: ask [`Self::may_hoist`].
    pub fn invariants(&self, header: B::Id) -> Vec<I::Id> {
        let found = self.block(header).map(|header| self.planner().invariants(header));
        found.unwrap_or_default().into_iter().map(|inst| self.code.id(inst)).collect()
    }

    fn planner(&self) -> Planner<'_> {
        Planner::new(self.code.body(), &self.info.facts, self.aliases.as_deref())
    }

    fn inst(&self, inst: I::Id) -> Answer<Inst, B, I, V> {
        self.code.inst(inst).ok_or(Refusal::Unreachable)
    }

    fn block(&self, block: B::Id) -> Answer<Block, B, I, V> {
        self.code.block(block).ok_or(Refusal::Unreachable)
    }

    fn named<T>(&self, verdict: Verdict<T>) -> Answer<T, B, I, V> {
        let code = &self.code;
        verdict.map_err(|refusal| refusal.map(|b| code.id(b), |i| code.id(i), |v| code.id(v)))
    }
}

impl<B: Numbering, I: Numbering, V: Numbering> fmt::Debug for Motion<B, I, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Motion").field("model", &self.info.facts.model).finish_non_exhaustive()
    }
}
