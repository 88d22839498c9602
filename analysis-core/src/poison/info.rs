//! Which values are well defined.
//!
//! # Definition
//!
//! A value is *well defined* when it is neither poison nor undef, each time that it is computed in
//! a run free of undefined behaviour.
//!
//! # Algorithm
//!
//! Backwards: a value cannot have a flaw if its definition is certain to reach a use for which that
//! flaw is undefined behaviour, and it cannot be poison if it is certain to poison such a value.
//! Forwards: every other flaw spreads from its source along the uses, until a freeze stops it.
//! Neither direction has a depth limit.
//!
//! # Example
//!
//! ```text
//! a = add x, 1      x is an argument of which nothing is promised
//! b = mul x, 2
//! branch a
//! ```
//!
//! Backwards: the branch is certain to run, so `a` is well defined. Poison in `x` would poison `a`,
//! so `x` is not poison. It may be undef, since an undef operand can give a well-defined result.
//! Forwards: `b` may then be undef too.
//!
//! # Complexity
//!
//! Linear in the code, with a factor of log n at worst for edges and for uses in other blocks.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::{fmt, iter};

use super::facts::Facts;
use super::{Behavior, Flaw, FlawChain, FlawSource, Model, Semantics};
use crate::Numbering;
use crate::code::{Analyses, Code};
use crate::function::{Def, NamedCode, Op, Role};
use crate::index::{Inst, Span, Value};

/// Which values may be poison or undef, which freezes are redundant, and which instructions can be
/// speculated.
///
/// The definition of each value must dominate its uses. A value with several definitions or none,
/// or one newer than the result, may be anything. Unreachable code is treated like any other.
///
/// ```
/// use meetpoint::poison::{Flaw, Model, PoisonInfo, FlawSource};
/// # use meetpoint_reference::poison::Program;
///
/// let code: Program = "b0: v2 = add.nsw v0 1; v3 = and v2 1; v4 = freeze v3; return v4".parse()?;
/// let info = PoisonInfo::new(&code, Model::Deferred);
///
/// assert!(info.is_well_defined(4));
/// let chain = info.chain_to_source(3, Flaw::Poison).unwrap();
/// assert_eq!((chain.values, chain.source), (vec![3, 2], FlawSource::Inst(2)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct PoisonInfo<I: Numbering, V: Numbering> {
    code: Arc<NamedCode<I, V>>,
    pub(crate) facts: Facts,
}

/// The type of [`PoisonInfo`] for the IR `C`.
pub type PoisonInfoOf<C> = PoisonInfo<<C as Code>::InstNumbering, <C as Code>::ValueNumbering>;

impl<C: Semantics + ?Sized> Analyses<'_, C> {
    /// Which values are well defined under `model`.
    pub fn poison_info(&self, model: Model) -> PoisonInfoOf<C> {
        let facts = Facts::new(self.body(), self.descriptions().clone(), model);
        PoisonInfo { code: self.code.clone(), facts }
    }
}

impl<I: Numbering, V: Numbering> PoisonInfo<I, V> {
    /// Analyses `code` under `model`.
    pub fn new<C>(code: &C, model: Model) -> Self
    where
        C: Semantics<InstNumbering = I, ValueNumbering = V> + ?Sized,
        I: Numbering<Id = C::Inst>,
        V: Numbering<Id = C::Value>,
    {
        Analyses::new(code).poison_info(model)
    }

    /// Whether `value` is proved to be neither poison nor undef.
    #[inline]
    pub fn is_well_defined(&self, value: V::Id) -> bool {
        self.code.values.number(value).is_some_and(|value| self.facts.flaws(value) == 0)
    }

    /// Whether there is no proof that `value` is free of `flaw`.
    #[inline]
    pub fn may_be(&self, value: V::Id, flaw: Flaw) -> bool {
        self.code.values.number(value).is_none_or(|value| self.facts.flaws(value) & flaw.bit() != 0)
    }

    /// Why `value` may have `flaw`, or `None` if it cannot.
    pub fn chain_to_source(&self, value: V::Id, flaw: Flaw) -> Option<FlawChain<I::Id, V::Id>> {
        if !self.may_be(value, flaw) {
            return None;
        }
        let Some(first) = self.code.values.number(value) else {
            return Some(FlawChain {
                flaw,
                values: Vec::from([value]),
                source: FlawSource::NotSsa,
            });
        };
        let chain = iter::successors(Some(first), |&value| self.facts.cause(value, flaw));
        let source = self.source(chain.clone().last()?, flaw);
        Some(FlawChain {
            flaw,
            values: chain.map(|value| self.code.values.id(value)).collect(),
            source,
        })
    }

    /// Whether running `inst` where it did not run before changes nothing but its results, which
    /// may then be poison. [`Motion::may_speculate`](super::Motion::may_speculate) says why not.
    ///
    /// This says nothing of what it would read there: a load can be speculatable, yet not be free
    /// to pass a store. Unlike LLVM's, the answer is no while the instruction has
    /// [`local_promises`](Semantics::local_promises) that would have to be dropped.
    #[inline]
    pub fn is_speculatable(&self, inst: I::Id) -> bool {
        self.code
            .insts
            .number(inst)
            .is_some_and(|inst| self.facts.is_speculatable(&self.code.body, inst))
    }

    /// The well-defined results of instructions, in layout order. Parameters are left out, and so
    /// are values with several definitions.
    pub fn well_defined_results(&self) -> impl Iterator<Item = V::Id> {
        let body = &self.code.body;
        let results = body.all_results().map(|(_, _, value)| value).filter(|&value| {
            self.facts.flaws(value) == 0 && body.definitions().only(value).is_some()
        });
        results.map(|value| self.code.values.id(value))
    }

    /// The results of the speculatable instructions, in layout order.
    pub fn speculatable_results(&self) -> impl Iterator<Item = V::Id> {
        let body = &self.code.body;
        let results =
            body.all_results().filter(|&(_, inst, _)| self.facts.is_speculatable(body, inst));
        results.map(|(_, _, value)| self.code.values.id(value))
    }

    /// The freezes whose operand is well defined, in layout order. Any or all of them may be
    /// replaced by their operands.
    pub fn redundant_freezes(&self) -> impl Iterator<Item = I::Id> {
        let body = &self.code.body;
        let is_redundant = |&inst: &Inst| {
            let behavior = self.facts.behavior(inst);
            behavior.contains(Behavior::FREEZE)
                && !behavior.intersects(Behavior::OPAQUE)
                && body.inputs_of(inst).all(|input| self.facts.flaws(input) == 0)
        };
        let has_freezes = self.facts.descriptions.anywhere.contains(Behavior::FREEZE);
        let insts = if has_freezes { body.all_insts() } else { Span::default() };
        insts.filter(is_redundant).map(|inst| self.code.insts.id(inst))
    }

    fn source(&self, value: Value, flaw: Flaw) -> FlawSource<I::Id> {
        let body = &self.code.body;
        let passes_flawed_constant = |op: &&Op| {
            let Role::Argument(argument) = op.role else { return false };
            op.value().is_none()
                && self.facts.behavior(op.inst).created_flaws() & flaw.bit() != 0
                && body.receiver(body.arguments[argument]).is_some_and(|(_, to)| to == value)
        };
        let creator = match body.definitions().only(value) {
            None => return FlawSource::NotSsa,
            Some(Def::Result { inst, .. }) => Some(inst),
            Some(Def::Parameter { .. }) => {
                body.operands.items.iter().find(passes_flawed_constant).map(|op| op.inst)
            }
        };
        creator.map_or(FlawSource::Argument, |inst| FlawSource::Inst(self.code.insts.id(inst)))
    }
}

/// Lists the values that are well defined.
impl<I: Numbering, V: Numbering<Id: fmt::Debug>> fmt::Debug for PoisonInfo<I, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let values = self.code.values.ids.iter().filter(|&&value| self.is_well_defined(value));
        f.debug_struct("PoisonInfo").field("well_defined", &values.collect::<Vec<_>>()).finish()
    }
}
