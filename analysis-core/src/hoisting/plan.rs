//! All that can leave the loops of a function, planned at once.

use core::fmt;

use super::nest_planner::{Plan, plan};
use crate::code::{Analyses, Code, Snapshot};
use crate::meaning::Semantics;
use crate::motion::Refusal;
use crate::poison::{Facts, Model};
use crate::{Cfg, Numbering};

/// Takes each instruction out of as many cycles as it can leave, and says why it leaves no more.
///
/// Making all the [`hoists`](Self::hoists), in order, only refines what the program can do.
///
/// ```
/// use meetpoint::code::Analyses;
/// use meetpoint::poison::{Hazard, Landing, Model, Preheaders, Refusal};
/// # use meetpoint_reference::poison::Program;
///
/// let code: Program = "b0: jump b1
///                      b1: v3 = load 0; v4 = add v3 1; store 1 v4; branch v0 b2 b3
///                      b2: v7 = div v4 v1; jump b1
///                      b3: return 0".parse()?;
/// let plan = Analyses::new(&code).hoist_plan(Model::Deferred, Preheaders::Existing);
///
/// let to = Landing::EndOf(0);
/// assert!(plan.hoists().map(|hoist| (hoist.inst, hoist.to)).eq([(3, to), (4, to)]));
/// assert_eq!(plan.refusal(7), Some(Refusal::NotCertain(Hazard::UndefinedBehavior)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct HoistPlan<B: Numbering, I: Numbering, V: Numbering> {
    code: Snapshot<B, I, V>,
    plan: Plan,
}

/// The type of [`HoistPlan`] for the IR `C`.
pub type HoistPlanOf<C> =
    HoistPlan<<C as Cfg>::Numbering, <C as Code>::InstNumbering, <C as Code>::ValueNumbering>;

/// One move of a [`HoistPlan`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Hoist<B, I> {
    /// What moves.
    pub inst: I,
    /// Where it goes, after all that went there before it.
    pub to: Landing<B>,
    /// Whether it must drop its [`local_promises`](Semantics::local_promises).
    pub must_drop: bool,
}

/// Where code goes when it leaves a cycle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Landing<B> {
    /// The end of this block, before its terminators.
    EndOf(B),
    /// A new block, through which all edges from outside the cycle with this header must lead to it.
    NewPreheader(B),
}

/// Whether a [`HoistPlan`] may count on new blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Preheaders {
    /// It may ask for a preheader for any reducible cycle.
    AsNeeded,
    /// It uses only the blocks that there are.
    Existing,
}

impl<C: Semantics + ?Sized> Analyses<'_, C> {
    /// Plans to move all that is invariant out of its cycles, under `model`.
    pub fn hoist_plan(&self, model: Model, preheaders: Preheaders) -> HoistPlanOf<C> {
        let body = self.body();
        if body.flow.cycles().forest.nest.shape.len() == 0 {
            return HoistPlan { code: self.snapshot(), plan: Plan::default() };
        }
        let facts = Facts::without_flaws(body, self.descriptions().clone(), model);
        HoistPlan {
            code: self.snapshot(),
            plan: plan(body, &facts, preheaders, &|| self.aliases()),
        }
    }
}

impl<B: Numbering, I: Numbering, V: Numbering> HoistPlan<B, I, V> {
    /// The moves, each after those of its operands.
    pub fn hoists(&self) -> impl ExactSizeIterator<Item = Hoist<B::Id, I::Id>> + Clone {
        self.plan.hoists.iter().map(|&Hoist { inst, to, must_drop }| {
            let to = match to {
                Landing::EndOf(block) => Landing::EndOf(self.code.id(block)),
                Landing::NewPreheader(header) => Landing::NewPreheader(self.code.id(header)),
            };
            Hoist { inst: self.code.id(inst), to, must_drop }
        })
    }

    /// Why `inst` stays in the innermost cycle that it is in after the moves. `None` if it is then in none.
    pub fn refusal(&self, inst: I::Id) -> Option<Refusal<B::Id, I::Id, V::Id>> {
        let code = &self.code;
        let refusal = (*self.plan.refusals.get(code.inst(inst)?)?)?;
        Some(refusal.map(|b| code.id(b), |i| code.id(i), |v| code.id(v)))
    }
}

impl<B: Numbering, I: Numbering, V: Numbering> fmt::Debug for HoistPlan<B, I, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HoistPlan").field("hoists", &self.plan.hoists.len()).finish_non_exhaustive()
    }
}
