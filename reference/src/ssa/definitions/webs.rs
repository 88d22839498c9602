//! The classes of values that phis and block parameters tie together.

use std::collections::BTreeMap;

use ena::unify::{InPlaceUnificationTable, UnifyKey};

use crate::ssa::{Opcode, Program};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Key(u32);

impl UnifyKey for Key {
    type Value = ();

    fn index(&self) -> u32 {
        self.0
    }

    fn from_index(index: u32) -> Self {
        Self(index)
    }

    fn tag() -> &'static str {
        "value"
    }
}

/// For each value, the lowest of its *phi web*: the smallest class that holds each phi and block
/// parameter together with its inputs, reachable or not.
///
/// Leaving SSA form saves a copy only by giving one name to values of one web.
///
/// ```
/// use meetpoint_reference::ssa::{Program, definitions};
///
/// let program: Program = "
///     b0(v0 v1): branch v0 b1 b2
///     b1: v2 = op v0; jump b3(v2)
///     b2: jump b3(v1)
///     b3(v3): return v3"
///     .parse()
///     .unwrap();
/// assert_eq!(definitions::phi_webs(&program), [0, 1, 1, 1]);
/// ```
pub fn phi_webs(program: &Program) -> Vec<u32> {
    let mut classes = InPlaceUnificationTable::<Key>::new();
    let keys: Vec<_> = (0..program.value_count()).map(|_| classes.new_key(())).collect();
    let phis = program.insts().filter(|inst| inst.opcode == Opcode::Phi);
    let incoming = phis.flat_map(|phi| phi.inputs.iter().map(|input| (phi.result, input)));
    let targets = program.blocks().iter().flat_map(|block| &block.targets);
    let passed = targets.flat_map(|target| {
        program.blocks()[target.block].parameters.iter().copied().map(Some).zip(&target.arguments)
    });
    for (join, input) in incoming.chain(passed) {
        if let (Some(join), Some(input)) = (join, input.value()) {
            classes.union(Key(join), Key(input));
        }
    }
    let mut lowest = BTreeMap::new();
    keys.into_iter().map(|key| *lowest.entry(classes.find(key).0).or_insert(key.0)).collect()
}
