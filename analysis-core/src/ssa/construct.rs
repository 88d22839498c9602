//! SSA construction for a finished function, by either method.

use alloc::vec::Vec;
use core::fmt;
use core::hash::{Hash, Hasher};

use rustc_hash::FxHasher;

use super::promote::{Accesses, Promotion};
use super::web::{Held, Variable};
use super::{Access, Method, Phi, Reaching, Variables};
use crate::function::Flow;
use crate::index::{Buckets, Packed, Table, Value};
use crate::names::Names;
use crate::{Cfg, Numbering, Sink};

/// A plan that replaces variables with SSA values.
///
/// [`apply`](Self::apply) carries it out. To do that yourself: add the [`phis`](Self::phis); give the users of each read its
/// [`replacement`](Self::replacement); and delete the [`promoted`](Self::promoted) variables, with
/// every access whose address has a [`variable_at`](Self::variable_at).
#[derive(Clone)]
pub struct Construction<B, V: Numbering> {
    values: Names<V, Value>,
    promoted: Vec<V::Id>,
    phis: Vec<Phi<B, V::Id, V::Id>>,
    replacements: Table<Value, Option<Reaching<V::Id>>>,
    /// The promoted variable that the value is the address of.
    addresses: Table<Value, Packed<Variable>>,
    fingerprint: u64,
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
    construct_within(function, method, usize::MAX).expect("there is no limit")
}

/// The error for a plan whose phis would have more inputs than was allowed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TooManyInputs {
    /// How many were allowed.
    pub limit: usize,
}

impl fmt::Display for TooManyInputs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the result would exceed the limit of {} phi inputs", self.limit)
    }
}

impl core::error::Error for TooManyInputs {}

/// Like [`construct`], for input that you do not trust: each of `n` variables may need a phi of `n`
/// inputs.
///
/// # Errors
///
/// As soon as the phis that are placed have more than `limit` inputs in all. Those that would have
/// been found redundant may count too.
pub fn construct_within<F: Variables + ?Sized>(
    function: &F,
    method: Method,
    limit: usize,
) -> Result<ConstructionOf<F>, TooManyInputs> {
    let (flow, blocks) = Flow::read(function);
    let (values, variable_count, accesses) = read_accesses(function, &blocks.ids);
    let fingerprint = fingerprint(&flow, &accesses);
    let value = |value| values.id(value);
    let variable = |variable: Variable| value(variable.address());
    let promotion = Promotion {
        flow: &flow,
        accesses,
        variable_count,
        value_count: values.len(),
        fits: &|slot, held| function.fits(variable(slot), value(held)),
        stand_in: &|held| function.stand_in(value(held)).numbered(|block| blocks.number(block)),
    };
    let mut round = promotion.run(method, limit).ok_or(TooManyInputs { limit })?;
    drop(promotion);

    let addresses = values.numbers().map(|address| round.promoted_at(address).into()).collect();
    let promoted = round.promoted.iter().map(variable).collect();
    let (mut settled, tree) = (round.web.settle(), flow.dominators());
    let edge = |&edge: &_| (flow.name(edge, &blocks), tree.is_reachable(flow.source(edge)));
    let incoming = |block| flow.incoming(block).iter().map(edge);
    let phis = settled.phis(|block| blocks.id(block), variable, value, incoming);
    let replacement = |result: Value| {
        let is_read = settled.web.reads[result].is_some();
        is_read.then(|| settled.reaching(Held::Value(result), value))
    };
    let replacements = values.numbers().map(replacement).collect();
    Ok(Construction { values, promoted, phis, replacements, addresses, fingerprint })
}

/// A hash by which a plan knows its function again.
fn fingerprint(flow: &Flow, accesses: &Accesses) -> u64 {
    let mut hasher = FxHasher::default();
    (flow.ends(), &accesses.items).hash(&mut hasher);
    accesses.lengths().for_each(|(_, length)| hasher.write_usize(length));
    hasher.finish()
}

/// Numbers the values, variables first, and returns the variables' count and each block's accesses.
fn read_accesses<F: Variables + ?Sized>(
    function: &F,
    blocks: &[F::Block],
) -> (Names<F::ValueNumbering, Value>, usize, Accesses) {
    let mut values = Names::default();
    for variable in Sink::new().collect(|out| function.variables(out)) {
        values.intern(variable);
    }
    let variable_count = values.len();
    let (mut accesses, mut sink) = (Buckets::with_capacity(blocks.len()), Sink::new());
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
    /// Whether the plan was made for `function` as it is now.
    pub(crate) fn is_for<F: Variables<Value = V::Id> + ?Sized>(&self, function: &F) -> bool {
        let (flow, blocks) = Flow::read(function);
        let (values, _, accesses) = read_accesses(function, &blocks.ids);
        values.ids == self.values.ids && fingerprint(&flow, &accesses) == self.fingerprint
    }

    /// The variables that the plan does away with, in the order given.
    pub fn promoted(&self) -> &[V::Id] {
        &self.promoted
    }

    /// The phis to add, by block in layout order and then by variable.
    pub fn phis(&self) -> &[Phi<B, V::Id, V::Id>] {
        &self.phis
    }

    /// What replaces `result`, if it is the result of a read of a promoted variable. No
    /// replacement, and no input of a phi, is itself such a result.
    pub fn replacement(&self, result: V::Id) -> Option<Reaching<V::Id>> {
        self.replacements[self.values.number(result)?]
    }

    /// Each read of a promoted variable, with its replacement.
    pub(crate) fn replacements(&self) -> impl Iterator<Item = (V::Id, Reaching<V::Id>)> {
        let reads = self.values.ids.iter().zip(&self.replacements.items);
        reads.filter_map(|(&read, new)| Some((read, (*new)?)))
    }

    /// The promoted variable that `address` is, or is replaced by.
    pub fn variable_at(&self, address: V::Id) -> Option<V::Id> {
        let variable = self.addresses[self.values.number(address)?].get()?;
        Some(self.values.id(variable.address()))
    }
}

impl<B: fmt::Debug, V: Numbering<Id: fmt::Debug>> fmt::Debug for Construction<B, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let reads: Vec<_> = self.replacements().collect();
        f.debug_struct("Construction")
            .field("promoted", &self.promoted)
            .field("phis", &self.phis)
            .field("replacements", &reads)
            .finish()
    }
}
