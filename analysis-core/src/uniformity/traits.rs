//! The trait by which an IR names its sources of divergence.

use crate::Sink;
use crate::code::Code;

/// Code that many threads run together.
///
/// Unless it has a [`Rule`], a result is uniform if the operands of its instruction are, and an
/// argument of the function is uniform. Memory is not followed: a load needs a rule if threads can
/// read different things at one address, as they do from a stack.
///
/// ```
/// use meetpoint::code::{Code, Operand};
/// use meetpoint::{Cfg, Dense, Sink};
/// use meetpoint::uniformity::{Divergence, Rule, Uniformity};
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
/// impl Divergence for Function {
///     /// The function's argument is the number of the thread.
///     fn value_rules(&self, out: &mut Sink<(usize, Rule)>) { out.push((0, Rule::Divergent)) }
/// }
///
/// let passing = |value| vec![Operand::Argument { slot: 0, index: 0, value }];
/// let function = Function(vec![passing(Some(0)), passing(None), vec![]]);
/// assert!(Uniformity::new(&function).divergent_values().eq([0, 1]));
/// ```
pub trait Divergence: Code {
    /// Writes the values that have a rule. Of several for one value, the last counts.
    ///
    /// A block parameter to which a terminator passes a result of its own needs
    /// [`Rule::Divergent`], unless that result is always uniform.
    fn value_rules(&self, out: &mut Sink<(Self::Value, Rule)>);

    /// Writes the blocks whose choice of a successor has a rule. Any other choice is uniform if the
    /// operands of the block's terminators are.
    fn branch_rules(&self, out: &mut Sink<(Self::Block, Rule)>) {
        let _ = out;
    }

    /// Whether `inst` is a terminator, though it is not the last of its block. An IR that ends each
    /// block with just one can keep the default.
    fn is_early_terminator(&self, inst: Self::Inst) -> bool {
        let _ = inst;
        false
    }
}

/// What an IR knows of a value or a branch, beyond its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Rule {
    /// A source of divergence: it may differ between threads whatever its operands are.
    Divergent,
    /// It is the same in all converged threads whatever its operands are, as a ballot is.
    Uniform,
    /// A phi or block parameter that receives the same on every edge, so that only data matters.
    SameOnEveryEdge,
}
