//! The ids of a function's blocks, instructions and virtual registers.

meetpoint_text::dense_ids! {
    /// A basic block. Blocks are indexed in file order, whatever the numbers in their labels.
    Block,
    /// An instruction. Instructions are indexed in file order, across the whole function.
    Inst,
    /// A virtual register. Registers are indexed in order of first mention, whatever their numbers.
    Value,
}
