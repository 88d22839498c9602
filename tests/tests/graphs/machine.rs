//! A small back end's function, as regalloc2 sees it, lowered from Cranelift's.

use cranelift_codegen::ir::{self, BlockArg};
use meetpoint_cranelift::Clif;
use meetpoint_reference::Graph;
use regalloc2::{Block, Inst, InstRange, Operand, PRegSet, RegClass, VReg};

#[derive(Default)]
pub struct MachineFunction {
    pub blocks: Vec<MachineBlock>,
    pub operands: Vec<Vec<Operand>>,
    pub vreg_count: usize,
}

pub struct MachineBlock {
    pub insts: InstRange,
    pub parameters: Vec<VReg>,
    pub successors: Vec<Block>,
    pub predecessors: Vec<Block>,
    pub arguments: Vec<Vec<VReg>>,
}

pub fn vreg(number: usize) -> VReg {
    VReg::new(number, RegClass::Int)
}

impl MachineFunction {
    /// Blocks are numbered in layout order, and each value keeps its number. What a `try_call`
    /// passes on of its own becomes a new register that the branch defines.
    pub fn lower(function: &ir::Function) -> Self {
        let (dfg, (graph, ids)) = (&function.dfg, Graph::from_cfg(&Clif(function)));
        let register = |&value: &ir::Value| vreg(dfg.resolve_aliases(value).as_u32() as usize);
        let blocks = |list: &[usize]| list.iter().copied().map(Block::new).collect();
        let mut machine = Self { vreg_count: dfg.num_values(), ..Self::default() };
        for (number, &block) in ids.iter().enumerate() {
            let (first, mut arguments) = (machine.operands.len(), Vec::new());
            for inst in function.layout.block_insts(block) {
                let calls =
                    dfg.insts[inst].branch_destination(&dfg.jump_tables, &dfg.exception_tables);
                let passed = calls.iter().flat_map(|call| call.args(&dfg.value_lists));
                // Cranelift lists plain arguments, then those passed to blocks, then contexts.
                let (mut reads, plain) =
                    (Vec::from_iter(dfg.inst_values(inst)), dfg.inst_args(inst).len());
                reads.drain(plain..plain + passed.filter_map(|a| a.as_value()).count());
                let mut operands: Vec<_> =
                    reads.iter().map(register).map(Operand::reg_use).collect();
                operands.extend(dfg.inst_results(inst).iter().map(register).map(Operand::reg_def));
                let mut lower = |argument| match argument {
                    BlockArg::Value(value) => register(&value),
                    _ => {
                        machine.vreg_count += 1;
                        operands.push(Operand::reg_def(vreg(machine.vreg_count - 1)));
                        vreg(machine.vreg_count - 1)
                    }
                };
                arguments = calls
                    .iter()
                    .map(|c| c.args(&dfg.value_lists).map(&mut lower).collect())
                    .collect();
                machine.operands.push(operands);
            }
            machine.blocks.push(MachineBlock {
                insts: InstRange::new(Inst::new(first), Inst::new(machine.operands.len())),
                parameters: dfg.block_params(block).iter().map(register).collect(),
                successors: blocks(graph.successors(number)),
                predecessors: blocks(graph.predecessors(number)),
                arguments,
            });
        }
        machine
    }

    fn ended_by(&self, inst: Inst) -> Option<&MachineBlock> {
        self.blocks.iter().find(|block| block.insts.iter().next_back() == Some(inst))
    }
}

impl regalloc2::Function for MachineFunction {
    fn num_insts(&self) -> usize {
        self.operands.len()
    }
    fn num_blocks(&self) -> usize {
        self.blocks.len()
    }
    fn entry_block(&self) -> Block {
        Block::new(0)
    }
    fn block_insns(&self, block: Block) -> InstRange {
        self.blocks[block.index()].insts
    }
    fn block_succs(&self, block: Block) -> &[Block] {
        &self.blocks[block.index()].successors
    }
    fn block_preds(&self, block: Block) -> &[Block] {
        &self.blocks[block.index()].predecessors
    }
    fn block_params(&self, block: Block) -> &[VReg] {
        &self.blocks[block.index()].parameters
    }
    fn is_ret(&self, inst: Inst) -> bool {
        self.ended_by(inst).is_some_and(|block| block.successors.is_empty())
    }
    fn is_branch(&self, inst: Inst) -> bool {
        self.ended_by(inst).is_some_and(|block| !block.successors.is_empty())
    }
    fn branch_blockparams(&self, block: Block, _: Inst, slot: usize) -> &[VReg] {
        &self.blocks[block.index()].arguments[slot]
    }
    fn inst_operands(&self, inst: Inst) -> &[Operand] {
        &self.operands[inst.index()]
    }
    fn inst_clobbers(&self, _: Inst) -> PRegSet {
        PRegSet::empty()
    }
    fn num_vregs(&self) -> usize {
        self.vreg_count
    }
    fn spillslot_size(&self, _: RegClass) -> usize {
        1
    }
    fn allow_multiple_vreg_defs(&self) -> bool {
        true
    }
}
