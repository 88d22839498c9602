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

use alloc::vec::Vec;

use super::scopes::Scopes;
use super::{Analyses, Code, Fault, FaultKind, InstKind, PhiInputs};
use crate::Cfg;
use crate::function::{Body, Def, Definitions, Dominance, Op, Role};
use crate::index::{Block, Index, Inst, Packed, Site, Table, Value};

type Faults<C> = Vec<Fault<<C as Cfg>::Block, <C as Code>::Inst, <C as Code>::Value>>;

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
    Analyses::new(code).verify()
}

impl<C: Code + ?Sized> Analyses<'_, C> {
    /// Every breach of SSA form, as [`verify`] finds them.
    pub fn verify(&self) -> Faults<C> {
        self.faults(self.body().definitions(), false)
    }

    /// Every breach of SSA form that would be left if the unreachable blocks were deleted, with the
    /// inputs that phis have from them. It suits an IR that leaves dead code as it falls.
    pub fn verify_reachable(&self) -> Faults<C> {
        let (mut definitions, tree) = (Definitions::default(), self.body().flow.dominators());
        definitions.refill(self.body(), Some(tree));
        self.faults(&definitions, true)
    }

    /// [`Code::same_constant`], for two operands of one instruction.
    pub(crate) fn same_constant(&self, a: Site, b: Site) -> bool {
        let (a, b) = (self.id(a), self.id(b));
        self.code().same_constant(a.inst, a.operand, b.operand)
    }

    fn faults(&self, definitions: &Definitions, skips_unreachable: bool) -> Faults<C> {
        let verifier = Verifier {
            body: self.body(),
            definitions,
            dominance: self.body().dominance(),
            skips_unreachable,
            style: self.code().phi_inputs(),
            same_constant: &|a, b| self.same_constant(a, b),
            tallies: Table::default(),
            arguments: Vec::new(),
            faults: Vec::new(),
        };
        let (block, value) = (|block: Block| self.id(block), |value: Value| self.id(value));
        let translate = |fault: Fault<Block, Inst, Value>| Fault {
            block: block(fault.block),
            inst: fault.inst.map(|inst| self.id(inst)),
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
        verifier.run().into_iter().map(translate).collect()
    }
}

struct Verifier<'a> {
    body: &'a Body,
    definitions: &'a Definitions,
    dominance: Dominance<'a>,
    skips_unreachable: bool,
    style: PhiInputs,
    same_constant: &'a dyn Fn(Site, Site) -> bool,
    /// All zero but for the predecessors of the block at hand.
    tallies: Table<Block, Tally>,
    /// The slot and index of each argument in the block at hand.
    arguments: Vec<(u32, u32)>,
    faults: Vec<Fault<Block, Inst, Value>>,
}

/// How many inputs the phi must list for this predecessor, and how many it does.
#[derive(Clone, Copy, Default)]
struct Tally {
    wanted: u32,
    found: u32,
    first: Packed<Site>,
}

impl Verifier<'_> {
    fn run(mut self) -> Vec<Fault<Block, Inst, Value>> {
        let body = self.body;
        // Each kind of check is a sweep of its own, which most functions can skip.
        if self.definitions.has_several() {
            body.flow.blocks().for_each(|block| self.check_parameters(block));
        }
        for block in body.flow.blocks().filter(|&block| !body.head(block).is_empty()) {
            self.check_phis(block);
        }
        self.check_operands();
        self.check_arguments();
        if self.skips_unreachable {
            self.faults.retain(|fault| self.dominance.tree.is_reachable(fault.block));
        }
        self.faults.sort_by_key(|fault| (fault.block, fault.inst));
        self.faults
    }

    fn is_skipped(&self, block: Block) -> bool {
        self.skips_unreachable && !self.dominance.tree.is_reachable(block)
    }

    fn check_parameters(&mut self, block: Block) {
        for (&value, index) in self.body.parameters(block).iter().zip(0..) {
            if self.definitions[value].first() != Some(&Def::Parameter { block, index }) {
                self.faults.push(Fault { block, inst: None, kind: FaultKind::Redefined(value) });
            }
        }
    }

    /// Settles nearly all sound operands by their scopes, and looks closely at the rest.
    fn check_operands(&mut self) {
        let body = self.body;
        if self.definitions.has_several() {
            return body.operands.indices().for_each(|site| self.check_operand(site));
        }
        let scopes = Scopes::new(body, self.dominance.tree);
        for block in body.flow.blocks() {
            let start = scopes.start_of(block);
            let is_doubtful = |op: &Op| match op.role {
                Role::Incoming(from) => {
                    !from.get().is_some_and(|from| scopes.holds(op, scopes.end_of(from)))
                }
                _ => !(op.writes() | scopes.holds(op, start.before(op.inst))),
            };
            let mut sites = body.sites_of_all(body.insts(block));
            while let Some(sound) = body.operands[sites].iter().position(is_doubtful) {
                self.check_operand(sites.start.plus(sound));
                sites.start = sites.start.plus(sound + 1);
            }
        }
    }

    #[inline(never)]
    fn check_operand(&mut self, site: Site) {
        let op = self.body.operands[site];
        let Some(value) = op.value() else { return };
        let is_reachable = |block| self.dominance.tree.is_reachable(block);
        let kind = match self.definitions[value] {
            [_] if op.writes() => return,
            [only] if self.dominance.covers_use(only, site) => return,
            [_] if self.body.reading_block(site).is_some_and(is_reachable) => {
                FaultKind::NotDominated(value)
            }
            [] if !op.incoming().is_some_and(|from| self.is_skipped(from)) => {
                FaultKind::Undefined(value)
            }
            [first, ..] if op.writes() && first != (Def::Result { site, inst: op.inst }) => {
                FaultKind::Redefined(value)
            }
            _ => return,
        };
        self.report(op.inst, kind);
    }

    fn check_phis(&mut self, block: Block) {
        let body = self.body;
        let wanted = self.count_predecessors(block);
        let mut is_past_phis = false;
        for inst in body.head(block) {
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
        }
        body.flow.predecessors(block).for_each(|from| self.tallies[from].wanted = 0);
    }

    /// Sets up the tallies for `block`, and returns how many inputs its phis need.
    fn count_predecessors(&mut self, block: Block) -> usize {
        self.tallies.items.resize(self.body.flow.block_count(), Tally::default());
        let mut total = 0;
        for from in self.body.flow.predecessors(block) {
            let is_first = self.tallies[from].wanted == 0;
            if (is_first || self.style == PhiInputs::PerEdge) && !self.is_skipped(from) {
                self.tallies[from].wanted += 1;
                total += 1;
            }
        }
        total
    }

    fn check_phi(&mut self, phi: Inst, mut missing: usize) {
        let (body, block) = (self.body, self.body.block_of(phi));
        let inputs = body.ops(body.sites(phi)).filter(|(_, op)| op.is_incoming());
        for (site, op) in inputs.clone() {
            let Some(from) = op.incoming().filter(|&from| self.tallies[from].wanted > 0) else {
                if !op.incoming().is_some_and(|from| self.is_skipped(from)) {
                    self.report(phi, FaultKind::StrayInput(op.incoming()));
                }
                continue;
            };
            let tally = &mut self.tallies[from];
            let first = tally.first.get().unwrap_or(site);
            (tally.first, tally.found) = (Packed::some(first), tally.found + 1);
            let is_spare = tally.found > tally.wanted;
            missing -= usize::from(!is_spare);
            if is_spare && self.style == PhiInputs::PerEdge {
                self.report(phi, FaultKind::ExtraInput(from));
            } else if first != site && !self.are_equal(first, site) {
                self.report(phi, FaultKind::ConflictingInputs(from));
            }
        }
        let is_strict = self.style == PhiInputs::PerEdge;
        if missing > 0 && (is_strict || self.dominance.tree.is_reachable(block)) {
            // One fault for the phi: one for each input would make the report quadratic.
            let is_short = |&from: &Block| self.tallies[from].found < self.tallies[from].wanted;
            let from = body.flow.predecessors(block).find(is_short);
            let from = from.expect("a missing input leaves some predecessor short");
            self.report(phi, FaultKind::MissingInputs { from, count: missing });
        }
        for from in inputs.filter_map(|(_, op)| op.incoming()) {
            (self.tallies[from].found, self.tallies[from].first) = (0, Packed::NONE);
        }
    }

    fn are_equal(&self, a: Site, b: Site) -> bool {
        let [first, second] = [a, b].map(|site| self.body.operands[site].value());
        let copied = self.copied(first);
        (first == second && first.is_some())
            || (copied == self.copied(second) && (copied.is_some() || (self.same_constant)(a, b)))
    }

    /// What `input` copies if a phi source defines it, and else `input`. `None` is a constant.
    fn copied(&self, input: Option<Value>) -> Option<Value> {
        match self.definitions.only(input?).and_then(Def::inst) {
            Some(inst) if self.body.kind(inst) == InstKind::PhiSource => {
                self.body.inputs_of(inst).next()
            }
            _ => input,
        }
    }

    fn check_arguments(&mut self) {
        let body = self.body;
        let expects_some = |&(_, to): &(Block, Block)| !body.parameters(to).is_empty();
        if body.arguments.len() == 0 && !body.flow.ends().iter().any(expects_some) {
            return;
        }
        let mut all = body.arguments.items.iter().peekable();
        for block in body.flow.blocks() {
            let sites = body.sites_of_all(body.insts(block));
            self.arguments.clear();
            while let Some(argument) = all.next_if(|argument| sites.contains(argument.site)) {
                self.arguments.push((argument.slot, argument.index));
            }
            self.arguments.sort_unstable();
            let mut report = |slot: usize| {
                let inst = body.insts(block).last();
                self.faults.push(Fault { block, inst, kind: FaultKind::WrongArguments(slot) });
            };
            let mut groups = self.arguments.chunk_by(|a, b| a.0 == b.0).peekable();
            for (slot, target) in body.flow.successors(block).enumerate() {
                let passed =
                    groups.next_if(|group| group[0].0 as usize == slot).unwrap_or_default();
                let indices = passed.iter().map(|&(_, index)| index as usize);
                if !indices.eq(0..body.parameters(target).len()) {
                    report(slot);
                }
            }
            groups.for_each(|group| report(group[0].0 as usize));
        }
    }

    #[cold]
    fn report(&mut self, inst: Inst, kind: FaultKind<Block, Value>) {
        self.faults.push(Fault { block: self.body.block_of(inst), inst: Some(inst), kind });
    }
}
