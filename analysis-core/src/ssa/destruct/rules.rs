//! The trait by which an IR says where copies may go.

use crate::Edge;
use crate::code::Code;

/// What an IR allows on the way out of SSA form.
///
/// The defaults suit an IR with one class of registers, whose blocks end in one terminator, and
/// whose edges can all be split.
///
/// ```
/// use meetpoint::code::{Code, Operand};
/// use meetpoint::{Cfg, Dense, Sink};
/// use meetpoint::ssa::{CopyRules, destruct};
///
/// /// A chain of blocks, each of one instruction with these operands. Block `n` has the parameter `n`.
/// struct Function(Vec<Vec<Operand<usize, usize>>>);
///
/// impl Cfg for Function {
///     type Block = usize;
///     type Numbering = Dense<usize>;
///     fn entries(&self, out: &mut Sink<usize>) { out.push(0) }
///     fn blocks(&self, out: &mut Sink<usize>) { out.extend(0..self.0.len()) }
///     fn successors(&self, block: usize, out: &mut Sink<usize>) {
///         out.extend(Some(block + 1).filter(|&next| next < self.0.len()));
///     }
/// }
///
/// impl Code for Function {
///     type Inst = usize;
///     type InstNumbering = Dense<usize>;
///     type Value = usize;
///     type ValueNumbering = Dense<usize>;
///     fn parameters(&self, block: usize, out: &mut Sink<usize>) { out.push(block) }
///     fn instructions(&self, block: usize, out: &mut Sink<usize>) { out.push(block) }
///     fn operands(&self, inst: usize, out: &mut Sink<Operand<usize, usize>>) { out.extend(&self.0[inst]) }
/// }
///
/// impl CopyRules for Function {
///     /// Values from 2 on live in another class of registers.
///     fn can_share(&self, a: usize, b: usize) -> bool { (a < 2) == (b < 2) }
/// }
///
/// let passing = |value| vec![Operand::Argument { slot: 0, index: 0, value: Some(value) }];
/// let plan = destruct(&Function(vec![passing(0), passing(1), vec![Operand::Use(2)]])).unwrap();
/// assert!(plan.rename(0) == plan.rename(1) && plan.rename(1) != plan.rename(2));
/// ```
pub trait CopyRules: Code {
    /// Whether `a` and `b` may have one name if they do not interfere; that is, whether they are in
    /// the same register class. The answer must be symmetric and transitive.
    ///
    /// A value that cannot share with itself keeps its name and its one definition. If none can,
    /// each phi gets a temporary that its edges write and its block reads, as suits stack slots.
    fn can_share(&self, a: Self::Value, b: Self::Value) -> bool {
        let _ = (a, b);
        true
    }

    /// Whether a new block can be put on `edge`. An indirect branch or an unwind often forbids it.
    fn can_split(&self, edge: Edge<Self::Block>) -> bool {
        let _ = edge;
        true
    }

    /// The last point in the source of `edge` where a copy still runs before control takes the
    /// edge. Parallel edges must agree.
    fn copy_point(&self, edge: Edge<Self::Block>) -> CopyPoint<Self::Inst> {
        let _ = edge;
        CopyPoint::BeforeLast
    }

    /// Whether an operand of `inst` that holds no value is made by the branch as it takes the edge,
    /// like the result of Cranelift's `try_call`. Unlike a constant, it cannot be copied sooner.
    fn is_made_on_edge(&self, inst: Self::Inst, operand: usize) -> bool {
        let _ = (inst, operand);
        false
    }

    /// Whether an input of a phi or branch takes only part of its value, such as a subregister.
    /// Its copy is then always made, as a [`CopySource::Part`](super::CopySource::Part).
    fn reads_part(&self, inst: Self::Inst, operand: usize) -> bool {
        let _ = (inst, operand);
        false
    }
}

/// Where a block takes the copies for one of its edges.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CopyPoint<I> {
    /// Before its last instruction.
    BeforeLast,
    /// Before this instruction of it: the first of several terminators, or a call that may unwind.
    Before(I),
    /// After all its instructions, because it falls through.
    End,
}

/// [`CopyRules`] apart from the code, for [`Analyses::destruct_with`](crate::code::Analyses::destruct_with).
///
/// Implement it on a type of your own when the adapter is not yours, or when the rules depend on
/// the target. `B`, `I` and `V` are the IR's ids. `()` has the defaults, which are the same.
///
/// ```
/// use meetpoint::code::Analyses;
/// use meetpoint::ssa::DestructRules;
/// use meetpoint_reference::ssa::Program;
///
/// struct StackSlots;
///
/// impl<B, I, V> DestructRules<B, I, V> for StackSlots {
///     fn can_share(&self, _: V, _: V) -> bool { false }
/// }
///
/// let code: Program = "b0(v0): jump b1(v0)\nb1(v1): return v1".parse().unwrap();
/// let analyses = Analyses::new(&code);
/// assert!(analyses.destruct_with(&()).unwrap().copies().is_empty());
/// assert!(!analyses.destruct_with(&StackSlots).unwrap().copies().is_empty());
/// ```
pub trait DestructRules<B, I, V> {
    /// See [`CopyRules::can_share`].
    fn can_share(&self, _a: V, _b: V) -> bool {
        true
    }

    /// See [`CopyRules::can_split`].
    fn can_split(&self, _edge: Edge<B>) -> bool {
        true
    }

    /// See [`CopyRules::copy_point`].
    fn copy_point(&self, _edge: Edge<B>) -> CopyPoint<I> {
        CopyPoint::BeforeLast
    }

    /// See [`CopyRules::is_made_on_edge`].
    fn is_made_on_edge(&self, _inst: I, _operand: usize) -> bool {
        false
    }

    /// See [`CopyRules::reads_part`].
    fn reads_part(&self, _inst: I, _operand: usize) -> bool {
        false
    }
}

impl<B, I, V> DestructRules<B, I, V> for () {}

pub(super) struct OwnRules<'c, C: ?Sized>(pub(super) &'c C);

impl<C: CopyRules + ?Sized> DestructRules<C::Block, C::Inst, C::Value> for OwnRules<'_, C> {
    fn can_share(&self, a: C::Value, b: C::Value) -> bool {
        self.0.can_share(a, b)
    }
    fn can_split(&self, edge: Edge<C::Block>) -> bool {
        self.0.can_split(edge)
    }
    fn copy_point(&self, edge: Edge<C::Block>) -> CopyPoint<C::Inst> {
        self.0.copy_point(edge)
    }
    fn is_made_on_edge(&self, inst: C::Inst, operand: usize) -> bool {
        self.0.is_made_on_edge(inst, operand)
    }
    fn reads_part(&self, inst: C::Inst, operand: usize) -> bool {
        self.0.reads_part(inst, operand)
    }
}
