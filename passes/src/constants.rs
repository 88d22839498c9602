//! Sparse conditional constant propagation: finding the constants.
//!
//! # Definition
//!
//! Each value starts with no state, and rises through poison, undef and one exact constant to
//! *varying*. A phi takes the highest of what its executable edges pass, or is varying if two exact
//! constants differ. So `phi(undef, 5)` is 5, which is one of the things that it may do.
//!
//! A constant is thus a choice, and the choices hold together: a value that was computed from the
//! phi may be replaced only if the phi is too.
//!
//! # Algorithm
//!
//! That of Wegman and Zadeck, as a [`ValueAnalysis`]. A value changes at most three times, so the
//! time is linear.

use alloc::vec::Vec;
use core::cell::{RefCell, RefMut};
use core::fmt;

use meetpoint::code::{Analyses, Code, Operand};
use meetpoint::dataflow::{Lattice, States, ValueAnalysis, ValueSolution};
use meetpoint::meaning::{Behavior, Constant, Description, Op, Semantics, Term, fold, taken_slot};
use meetpoint::{Cfg, Edge, Numbering, Sink};

/// The values that can be replaced by constants, and the edges that no run takes.
///
/// ```
/// use meetpoint::code::Analyses;
/// use meetpoint::meaning::Constant;
/// use meetpoint_passes::Constants;
/// use meetpoint_reference::poison::Program;
///
/// // The loop would change v3 only if v3 had changed already.
/// let code: Program = "
///     b0: jump b1
///     b1: v3 = phi b0 0 b1 v4; v4 = add v3 v3; branch v4 b1 b2
///     b2: return v4"
///     .parse()?;
/// let constants = Constants::new(&Analyses::new(&code));
/// assert_eq!(constants.get(4).and_then(Constant::as_int).and_then(|it| it.to_u64()), Some(0));
/// assert!(constants.dead_edges().eq([meetpoint::Edge { from: 1, slot: 0 }]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Constants<B: Numbering, I: Numbering, V: Numbering>(ValueSolution<B, I, V, Level>);

/// The type of [`Constants`] for the IR `C`.
pub type ConstantsOf<C> =
    Constants<<C as Cfg>::Numbering, <C as Code>::InstNumbering, <C as Code>::ValueNumbering>;

impl<B: Numbering, I: Numbering, V: Numbering> Constants<B, I, V> {
    /// Finds the constants of code in SSA form.
    pub fn new<C>(analyses: &Analyses<'_, C>) -> Self
    where
        C: Semantics<Block = B::Id, Inst = I::Id, Value = V::Id> + ?Sized,
        C: Code<Numbering = B, InstNumbering = I, ValueNumbering = V>,
    {
        Self(analyses.solve_values(&Propagation { analyses, last: RefCell::default() }))
    }

    /// The constant that may replace `value`. A value in code that never runs has none.
    #[inline]
    pub fn get(&self, value: V::Id) -> Option<&Constant> {
        self.0.get(value)?.0.as_ref()
    }

    /// Each value that has a constant, with that, in order of first appearance.
    pub fn iter(&self) -> impl Iterator<Item = (V::Id, &Constant)> + Clone {
        self.0.iter().filter_map(|(value, level)| Some((value, level.0.as_ref()?)))
    }

    /// Whether a run may get to `block`.
    #[inline]
    pub fn is_executable(&self, block: B::Id) -> bool {
        self.0.is_executable(block)
    }

    /// Whether a run may take `edge`.
    #[inline]
    pub fn is_edge_executable(&self, edge: Edge<B::Id>) -> bool {
        self.0.is_edge_executable(edge)
    }

    /// The edges that no run takes, those out of dead blocks included, by source in layout order and
    /// then by slot.
    pub fn dead_edges(&self) -> impl Iterator<Item = Edge<B::Id>> + Clone {
        self.0.dead_edges()
    }
}

impl<B: Numbering, I: Numbering, V: Numbering> fmt::Debug for Constants<B, I, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Constants").field(&self.0).finish()
    }
}

/// A constant, or with `None` varying.
#[derive(Clone)]
struct Level(Option<Constant>);

impl Level {
    /// A constant that could be another at each use, or do harm, counts as varying.
    #[inline]
    fn of(constant: Option<Constant>) -> Self {
        Self(constant.filter(|constant| match constant {
            Constant::Undef(_) | Constant::Poison(_) => true,
            Constant::Made(..) => false,
            _ => constant.behavior() == Behavior::PURE,
        }))
    }
}

impl Lattice for Level {
    #[inline]
    fn join(&mut self, other: &Self) -> bool {
        self.0 = match (&self.0, &other.0) {
            (None, _) => return false,
            (Some(ours), Some(theirs)) if theirs.may_become(ours) => return false,
            (Some(ours), Some(theirs)) if ours.may_become(theirs) => Some(*theirs),
            _ => None,
        };
        true
    }
}

struct Propagation<'a, C: Code + ?Sized> {
    analyses: &'a Analyses<'a, C>,
    last: RefCell<Described<C>>,
}

/// The instruction that was last asked about.
struct Described<C: Code + ?Sized> {
    inst: Option<C::Inst>,
    it: Description<C::Value>,
    /// Filled when first needed: for each operand, how many before it pass a constant.
    passed_before: Vec<usize>,
}

impl<C: Code + ?Sized> Default for Described<C> {
    fn default() -> Self {
        Self { inst: None, it: Description::default(), passed_before: Vec::new() }
    }
}

impl<C: Semantics + ?Sized> Propagation<'_, C> {
    #[inline]
    fn describe(&self, inst: C::Inst) -> RefMut<'_, Described<C>> {
        let mut last = self.last.borrow_mut();
        if last.inst.replace(inst) != Some(inst) {
            last.it.clear();
            last.passed_before.clear();
            self.analyses.code().describe(inst, &mut last.it);
        }
        last
    }
}

#[inline]
fn constant_of<V: Copy>(term: &Term<V>, states: &impl States<V, Level>) -> Option<Constant> {
    match *term {
        Term::Value(value) => states.get(value)?.0,
        Term::Constant(constant) => Level::of(Some(constant)).0,
    }
}

impl<C: Semantics + ?Sized> ValueAnalysis<C::Inst, C::Value> for Propagation<'_, C> {
    type State = Level;

    #[inline]
    fn unknown(&self, _: C::Value) -> Level {
        Level(None)
    }

    #[inline]
    fn result(
        &self,
        inst: C::Inst,
        result: C::Value,
        states: &impl States<C::Value, Level>,
    ) -> Level {
        let (it, ty) = (&self.describe(inst).it, || self.analyses.code().value_type(result));
        let operand = |index| constant_of(it.operands().get(index)?, states);
        Level::of(match (it.op(), it.key()) {
            (_, Some((key, Some(folding)))) => {
                let has_several = self.analyses.results(inst).nth(1).is_some();
                let index = self.analyses.results(inst).position(|it| it == result);
                let index =
                    index.filter(|_| has_several).map(|it| Some(Constant::int(32, it as i128)));
                let operands: Option<Vec<_>> =
                    (0..it.operands().len()).map(operand).chain(index).collect();
                operands.and_then(|operands| folding(key, ty(), &operands))
            }
            (Op::Opaque | Op::Call | Op::Load | Op::Offset | Op::Slot, _) => None,
            (op, _) => {
                let is_second = matches!(op, Op::Checked(_))
                    && self.analyses.results(inst).next() != Some(result);
                fold(op, it.flags(), ty(), is_second.into(), operand)
            }
        })
    }

    fn passed_constant(&self, inst: C::Inst, operand: usize) -> Option<Level> {
        let Described { it, passed_before, .. } = &mut *self.describe(inst);
        if passed_before.is_empty() {
            let mut count = 0;
            for operand in Sink::new().collect(|out| self.analyses.code().operands(inst, out)) {
                passed_before.push(count);
                count += usize::from(matches!(
                    operand,
                    Operand::Argument { value: None, .. } | Operand::Incoming { value: None, .. }
                ));
            }
        }
        Some(Level::of(it.passed().get(passed_before[operand]).copied()))
    }

    #[inline]
    fn rule_out(
        &self,
        inst: C::Inst,
        states: &impl States<C::Value, Level>,
        is_feasible: &mut [bool],
    ) {
        let it = &self.describe(inst).it;
        let operand = |index| constant_of(it.operands().get(index)?, states);
        if let Some(taken) = taken_slot(it.op(), it.operands().len(), operand) {
            is_feasible.iter_mut().enumerate().for_each(|(slot, flag)| *flag = slot == taken);
        }
    }
}
