//! The instructions whose results do not change within a cycle.

use alloc::vec::Vec;

use hashbrown::{HashMap, HashSet};
use rustc_hash::FxBuildHasher;

use super::planner::Planner;
use crate::index::{Block, Inst, Value};
use crate::meaning::{Behavior, Footprint, RegisterAccess};
use crate::memory::{Aliases, Iteration};

/// A load is held against no more of a cycle's writes than this.
const MOST_WRITERS: usize = 512;

/// One of a cycle's `writers` that may change what `reader` reads, given that its address does not.
pub(crate) fn clobber_among(
    writers: &[Inst],
    reader: Inst,
    aliases: Option<&Aliases>,
) -> Option<Inst> {
    let Some(aliases) = aliases else { return writers.first().copied() };
    if aliases.reads_only_constants(reader) {
        return None;
    }
    let mut checked = writers.iter().take(MOST_WRITERS);
    let found = checked.find(|&&writer| aliases.may_clobber(writer, reader, Iteration::Same));
    found.or(writers.get(MOST_WRITERS)).copied()
}

/// What a cycle may change, apart from values.
#[derive(Default)]
struct Changes {
    writers: Vec<Inst>,
    context: bool,
    any_register: bool,
    registers: HashSet<u32, FxBuildHasher>,
}

impl Changes {
    fn add(&mut self, inst: Inst, footprint: Footprint<'_>) {
        self.writers.extend(footprint.changes_memory().then_some(inst));
        self.context |= footprint.behavior.contains(Behavior::CHANGES_CONTEXT);
        self.any_register |= footprint.behavior.contains(Behavior::CLOBBERS_REGISTERS);
        let writes = footprint.registers.iter().filter(|a| !matches!(a, RegisterAccess::Read(_)));
        self.registers.extend(writes.map(|access| access.register()));
    }

    /// Whether they affect an instruction by any other way than memory.
    fn affect(&self, footprint: Footprint<'_>) -> bool {
        let is_stale = |access: &RegisterAccess| {
            matches!(access, RegisterAccess::Read(register)
                if self.any_register || self.registers.contains(register))
        };
        (self.context && footprint.behavior.contains(Behavior::READS_CONTEXT))
            || footprint.registers.iter().any(is_stale)
    }
}

impl Planner<'_> {
    /// A topological sort of the candidates, which leaves out any that waits for a varying input.
    pub(crate) fn invariants(self, header: Block) -> Vec<Inst> {
        let cycle = self.cycles.innermost(header).filter(|&c| self.cycles.header(c) == header);
        let Some(cycle) = cycle else { return Vec::new() };
        let insts = || self.cycles.blocks(cycle).flat_map(|block| self.body.insts(block));
        let mut changes = Changes::default();
        insts().for_each(|inst| changes.add(inst, self.facts.footprint(inst)));

        let is_inside = |&value: &Value| {
            let home = self.definition(value).map(|def| def.block(self.body));
            home.is_ok_and(|home| self.cycles.contains(cycle, home))
        };
        let mut found = Vec::new();
        let mut waiting = HashMap::<_, _, FxBuildHasher>::default();
        for inst in insts().filter(|&inst| self.is_repeatable(inst, &changes)) {
            match self.body.inputs_of(inst).filter(is_inside).count() {
                0 => found.push(inst),
                count => drop(waiting.insert(inst, count)),
            }
        }
        let mut done = 0;
        while let Some(&inst) = found.get(done) {
            done += 1;
            for &site in self.body.results_of(inst).flat_map(|value| &self.body.uses()[value]) {
                let user = self.body.operands[site].inst;
                let Some(count) = waiting.get_mut(&user) else { continue };
                *count -= 1;
                if *count == 0 {
                    found.push(user);
                }
            }
        }
        found
    }

    /// Whether `inst` has results, and the same ones whenever its operands are the same.
    fn is_repeatable(self, inst: Inst, changes: &Changes) -> bool {
        self.body.results_of(inst).next().is_some()
            && self.duplicate(inst).is_ok()
            && !changes.affect(self.facts.footprint(inst))
            && !(self.facts.behavior(inst).contains(Behavior::READS_MEMORY)
                && clobber_among(&changes.writers, inst, self.aliases).is_some())
    }
}
