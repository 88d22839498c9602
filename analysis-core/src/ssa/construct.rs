//! SSA construction for a finished function, by either method.

use alloc::vec::Vec;
use core::fmt;

use super::problem::Flow;
use super::promote::Promotion;
use super::web::Node;
use super::{Access, Phi, Reaching, Variables};
use crate::code::edges::Edges;
use crate::code::lists::Lists;
use crate::id_map::IdMap;
use crate::numbering::NONE;
use crate::{Cfg, Numbering, Sink};

/// How to decide where phis go.
///
/// `Cytron` and `Braun` leave the same phis, which are the fewest. The other three place exactly
/// what their definitions call for, and remove nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Method {
    /// `Pruned`, then redundant phis are removed. Its time does not depend on how long variables live.
    #[default]
    Cytron,
    /// A backward search from each read, then redundant phis are removed. Where so many
    /// variables live so long that this would take quadratic time, `Cytron` takes over.
    Braun,
    /// A phi in each block of the iterated frontier of a variable's writes.
    Minimal,
    /// `Minimal`, but only for variables that some block reads before it writes them.
    SemiPruned,
    /// `Minimal`, but only in blocks that the variable is live into.
    Pruned,
}

/// A plan that replaces variables with SSA values.
///
/// To apply it: add the [`phis`](Self::phis); give the users of each read its
/// [`replacement`](Self::replacement); and delete the [`promoted`](Self::promoted) variables, with
/// every access whose address has a [`variable_at`](Self::variable_at).
#[derive(Clone)]
pub struct Construction<B, V: Numbering> {
    values: IdMap<V>,
    promoted: Vec<V::Id>,
    phis: Vec<Phi<B, V::Id, V::Id>>,
    /// By value.
    replacements: Vec<Option<Reaching<V::Id>>>,
    /// By value: the promoted variable that it is the address of, or `NONE`.
    addresses: Vec<u32>,
}

/// The type of [`Construction`] for the IR `F`.
pub type ConstructionOf<F> = Construction<<F as Cfg>::Block, <F as Variables>::ValueNumbering>;

/// Plans the promotion of `function`'s variables to SSA values.
///
/// A variable is promoted when its address is only read from, written to and unset. Promoting one
/// can free another whose address it held; the plan covers up to 64 such rounds, and always refers
/// to the function as it is now. Reads in unreachable blocks are undefined.
///
/// ```
/// use meetpoint::ssa::{Method, Reaching, construct};
/// use meetpoint_reference::ssa::{Atom, Program};
///
/// let function: Program = "
///     b0(v0): branch v0 b1 b2
///     b1: store s0 v0; jump b2
///     b2: v1 = load s0; return v1"
///     .parse()?;
/// let plan = construct(&function, Method::Cytron);
///
/// let phi = &plan.phis()[0];
/// assert_eq!(plan.replacement(Atom::Value(1)), Some(Reaching::Phi(0)));
/// assert_eq!((phi.block, phi.variable), (2, Atom::Slot(0)));
/// let inputs = phi.inputs.iter().map(|&(edge, input)| (edge.from, input));
/// assert!(inputs.eq([(0, Reaching::Undefined), (1, Reaching::Value(Atom::Value(0)))]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn construct<F: Variables + ?Sized>(function: &F, method: Method) -> ConstructionOf<F> {
    let (blocks, edges) = Edges::read(function);
    let (values, variable_count, accesses) = read_accesses(function, &blocks.ids);
    let (flow, value) = (Flow::new(edges), |value| values.id(value));
    let promotion = Promotion {
        flow: &flow,
        accesses,
        variable_count,
        value_count: values.len(),
        fits: &|variable, held| function.fits(value(variable), value(held)),
        stand_in: &|held| function.stand_in(value(held)).numbered(|block| blocks.number(block)),
    };
    let mut round = promotion.run(method);
    drop(promotion);

    let numbers = 0..values.len() as u32;
    let addresses = numbers.clone().map(|v| round.promoted_at(v).unwrap_or(NONE)).collect();
    let promoted = round.promoted.ones().map(|variable| value(variable as u32)).collect();
    let mut settled = round.web.settle();
    let edge = |edge| flow.edges.name(edge, &blocks);
    let phis = flow.phis(&mut settled, |block| blocks.id(block), edge, value, value);
    let replacement = |number: u32| {
        let is_read = settled.web.reads[number as usize].is_some();
        is_read.then(|| settled.reaching(Node::Value(number), value))
    };
    let replacements = numbers.map(replacement).collect();
    Construction { values, promoted, phis, replacements, addresses }
}

/// Numbers the values, variables first, and returns the variables' count and each block's accesses.
fn read_accesses<F: Variables + ?Sized>(
    function: &F,
    blocks: &[F::Block],
) -> (IdMap<F::ValueNumbering>, usize, Lists<Access<u32>>) {
    let mut values = IdMap::default();
    for variable in Sink::new().collect(|out| function.variables(out)) {
        values.intern(variable);
    }
    let variable_count = values.len();
    let (mut accesses, mut sink) = (Lists::with_capacity(blocks.len()), Sink::new());
    for &block in blocks {
        let mut number = |value| values.intern(value);
        let found = sink.collect(|out| function.accesses(block, out));
        accesses.items.extend(found.map(|access| match access {
            Access::Read { address, result } => {
                Access::Read { address: number(address), result: number(result) }
            }
            Access::Write { address, value } => {
                Access::Write { address: number(address), value: number(value) }
            }
            Access::Unset { address } => Access::Unset { address: number(address) },
            Access::Escape(value) => Access::Escape(number(value)),
        }));
        accesses.close();
    }
    (values, variable_count, accesses)
}

impl<B, V: Numbering> Construction<B, V> {
    /// The variables that the plan does away with, in the order given.
    pub fn promoted(&self) -> &[V::Id] {
        &self.promoted
    }

    /// The phis to add, by block in layout order and then by variable.
    pub fn phis(&self) -> &[Phi<B, V::Id, V::Id>] {
        &self.phis
    }

    /// What takes the place of `result`, if it is the result of a read of a promoted variable. No
    /// replacement, and no input of a phi, is itself such a result.
    pub fn replacement(&self, result: V::Id) -> Option<Reaching<V::Id>> {
        self.replacements[self.values.number(result)? as usize]
    }

    /// The promoted variable that `address` is, or is replaced by.
    pub fn variable_at(&self, address: V::Id) -> Option<V::Id> {
        let variable = self.addresses[self.values.number(address)? as usize];
        (variable != NONE).then(|| self.values.id(variable))
    }
}

impl<B: fmt::Debug, V: Numbering<Id: fmt::Debug>> fmt::Debug for Construction<B, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let reads = self.values.ids.iter().zip(&self.replacements);
        let reads: Vec<_> = reads.filter_map(|(read, new)| Some((read, (*new)?))).collect();
        f.debug_struct("Construction")
            .field("promoted", &self.promoted)
            .field("phis", &self.phis)
            .field("replacements", &reads)
            .finish()
    }
}
