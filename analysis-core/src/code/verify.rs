//! The verifier of SSA form.
//!
//! # Definition
//!
//! Code is in *SSA form* when each value has one definition, which dominates its reachable uses;
//! phis stand first in their block and match its incoming edges; and each edge passes one argument
//! to each parameter of its target.
//!
//! # Complexity
//!
//! Linear in the code, plus the dominator tree and a sort of each branch's arguments.

use alloc::vec;
use alloc::vec::Vec;

use super::body::{Body, Def, Role, Site};
use super::dominance::Dominance;
use super::{Code, DefUse, DefUseOf, Fault, FaultKind, InstKind, PhiInputs};
use crate::numbering::NONE;

/// Every breach of SSA form in `code`, in layout order.
///
/// As in LLVM, a read in unreachable code need not be dominated by its definition. Reads of a value
/// with several definitions are not checked either.
///
/// ```
/// use meetpoint::code::{FaultKind, verify};
/// use meetpoint_reference::ssa::Program;
///
/// let code: Program = "
///     b0(v0): branch v0 b1 b2
///     b1: v1 = op v0; jump b2
///     b2: return v1"
///     .parse()?;
/// let faults = verify(&code);
///
/// assert_eq!(faults.len(), 1);
/// assert_eq!((faults[0].block, faults[0].kind), (2, FaultKind::NotDominated(1)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn verify<C: Code + ?Sized>(code: &C) -> Vec<Fault<C::Block, C::Inst, C::Value>> {
    faults(code, &DefUse::new(code))
}

pub(crate) fn faults<C: Code + ?Sized>(
    code: &C,
    def_use: &DefUseOf<C>,
) -> Vec<Fault<C::Block, C::Inst, C::Value>> {
    let ids = &def_use.code;
    let mut verifier = Verifier {
        body: &ids.body,
        dominance: &def_use.dominance,
        style: code.phi_inputs(),
        same_constant: &|a, b| {
            code.same_constant(ids.insts.id(a.inst), a.operand as usize, b.operand as usize)
        },
        tallies: vec![Tally::default(); ids.blocks.len()],
        predecessors: Vec::new(),
        arguments: Vec::new(),
        faults: Vec::new(),
    };
    ids.body.edges.blocks().for_each(|block| verifier.check_block(block));

    let (block, value) = (|block| ids.blocks.id(block), |value| ids.values.id(value));
    let translate = |fault: Fault<u32, u32, u32>| Fault {
        block: block(fault.block),
        inst: fault.inst.map(|inst| ids.insts.id(inst)),
        kind: match fault.kind {
            FaultKind::Redefined(v) => FaultKind::Redefined(value(v)),
            FaultKind::Undefined(v) => FaultKind::Undefined(value(v)),
            FaultKind::NotDominated(v) => FaultKind::NotDominated(value(v)),
            FaultKind::MisplacedPhi => FaultKind::MisplacedPhi,
            FaultKind::MissingInputs { from, count } => {
                FaultKind::MissingInputs { from: block(from), count }
            }
            FaultKind::StrayInput(from) => FaultKind::StrayInput(from.map(block)),
            FaultKind::ExtraInput(from) => FaultKind::ExtraInput(block(from)),
            FaultKind::ConflictingInputs(from) => FaultKind::ConflictingInputs(block(from)),
            FaultKind::WrongArguments(slot) => FaultKind::WrongArguments(slot),
        },
    };
    verifier.faults.into_iter().map(translate).collect()
}

struct Verifier<'a> {
    body: &'a Body,
    dominance: &'a Dominance,
    style: PhiInputs,
    same_constant: &'a dyn Fn(Site, Site) -> bool,
    /// By block. All zero but for `predecessors`.
    tallies: Vec<Tally>,
    /// Those of the block at hand, each once.
    predecessors: Vec<u32>,
    /// The slot and index of each argument in the block at hand.
    arguments: Vec<(u32, u32)>,
    faults: Vec<Fault<u32, u32, u32>>,
}

/// What one predecessor owes the phi at hand, and has paid.
#[derive(Clone, Copy, Default)]
struct Tally {
    wanted: u32,
    found: u32,
    first: Option<Site>,
}

impl Verifier<'_> {
    fn check_block(&mut self, block: u32) {
        let body = self.body;
        for (&value, index) in body.parameters[block].iter().zip(0..) {
            if body.definitions[value][0] != (Def::Parameter { block, index }) {
                self.faults.push(Fault { block, inst: None, kind: FaultKind::Redefined(value) });
            }
        }
        let wanted = self.count_predecessors(block);
        let mut is_past_phis = false;
        for inst in body.insts(block) {
            match body.kind(inst) {
                InstKind::Phi => {
                    if is_past_phis {
                        self.report(inst, FaultKind::MisplacedPhi);
                    }
                    self.check_phi(inst, wanted);
                }
                InstKind::DeadPhi => {}
                InstKind::Plain | InstKind::PhiSource => is_past_phis = true,
            }
            self.check_operands(inst);
        }
        self.check_arguments(block);
    }

    fn check_operands(&mut self, inst: u32) {
        let body = self.body;
        for (site, op) in body.sites(inst) {
            if let Role::Argument { slot, index } = op.role {
                self.arguments.push((slot, index));
            }
            if op.value == NONE {
                continue;
            }
            let place = op.incoming().unwrap_or(body.block_of(inst));
            let kind = match body.definitions[op.value] {
                [] => FaultKind::Undefined(op.value),
                [first, ..] if op.writes() && first != Def::Result(site) => {
                    FaultKind::Redefined(op.value)
                }
                [only]
                    if !op.writes()
                        && !self.dominance.covers_use(body, only, site)
                        && self.dominance.is_reachable(place) =>
                {
                    FaultKind::NotDominated(op.value)
                }
                _ => continue,
            };
            self.report(inst, kind);
        }
    }

    /// Sets up the tallies for `block`, and returns how many inputs its phis need.
    fn count_predecessors(&mut self, block: u32) -> usize {
        for from in self.predecessors.drain(..) {
            self.tallies[from as usize].wanted = 0;
        }
        let mut total = 0;
        for from in self.body.edges.predecessors(block) {
            let wanted = &mut self.tallies[from as usize].wanted;
            if *wanted == 0 {
                self.predecessors.push(from);
            } else if self.style == PhiInputs::PerPredecessor {
                continue;
            }
            *wanted += 1;
            total += 1;
        }
        total
    }

    fn check_phi(&mut self, phi: u32, mut missing: usize) {
        let body = self.body;
        let inputs = body.sites(phi).filter_map(|(site, op)| Some((site, op.incoming()?)));
        for (site, from) in inputs.clone() {
            let Some(tally) = self.tallies.get_mut(from as usize).filter(|t| t.wanted > 0) else {
                self.report(phi, FaultKind::StrayInput((from != NONE).then_some(from)));
                continue;
            };
            tally.found += 1;
            let (first, is_spare) = (*tally.first.get_or_insert(site), tally.found > tally.wanted);
            missing -= usize::from(!is_spare);
            if is_spare && self.style == PhiInputs::PerEdge {
                self.report(phi, FaultKind::ExtraInput(from));
            } else if first != site && !self.are_equal(first, site) {
                self.report(phi, FaultKind::ConflictingInputs(from));
            }
        }
        let is_strict = self.style == PhiInputs::PerEdge;
        if missing > 0 && (is_strict || self.dominance.is_reachable(body.block_of(phi))) {
            // One fault for the phi: one for each input would make the report quadratic.
            let tally = |from: u32| self.tallies[from as usize];
            let short = self.predecessors.iter().find(|&&p| tally(p).found < tally(p).wanted);
            let from = *short.expect("a missing input leaves some predecessor short");
            self.report(phi, FaultKind::MissingInputs { from, count: missing });
        }
        for (_, from) in inputs {
            if let Some(tally) = self.tallies.get_mut(from as usize) {
                (tally.found, tally.first) = (0, None);
            }
        }
    }

    fn are_equal(&self, a: Site, b: Site) -> bool {
        let [first, second] = [a, b].map(|site| self.body.op(site).value);
        let copied = self.copied(first);
        (first == second && first != NONE)
            || (copied == self.copied(second) && (copied != NONE || (self.same_constant)(a, b)))
    }

    /// What `value` copies if a phi source defines it, and else `value`. `NONE` is a constant.
    fn copied(&self, value: u32) -> u32 {
        let body = self.body;
        match (value != NONE).then(|| &body.definitions[value]) {
            Some(&[Def::Result(site)]) if body.kind(site.inst) == InstKind::PhiSource => {
                body.operands[site.inst].iter().find(|op| op.reads()).map_or(NONE, |op| op.value)
            }
            _ => value,
        }
    }

    fn check_arguments(&mut self, block: u32) {
        let (inst, targets) = (self.body.insts(block).last(), self.body.edges.successors(block));
        let mut report = |slot: usize| {
            self.faults.push(Fault { block, inst, kind: FaultKind::WrongArguments(slot) });
        };
        self.arguments.sort_unstable();
        let mut groups = self.arguments.chunk_by(|a, b| a.0 == b.0).peekable();
        for (slot, &target) in targets.iter().enumerate() {
            let passed = groups.next_if(|group| group[0].0 as usize == slot).unwrap_or_default();
            let indices = passed.iter().map(|&(_, index)| index as usize);
            if !indices.eq(0..self.body.parameters[target].len()) {
                report(slot);
            }
        }
        groups.for_each(|group| report(group[0].0 as usize));
        self.arguments.clear();
    }

    fn report(&mut self, inst: u32, kind: FaultKind<u32, u32>) {
        self.faults.push(Fault { block: self.body.block_of(inst), inst: Some(inst), kind });
    }
}
