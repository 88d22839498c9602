//! Dense ids for what a function holds.

meetpoint_text::dense_ids! {
    /// A basic block. Blocks are numbered in file order, so the entry is 0.
    Block,
    /// An instruction. Instructions are numbered in file order.
    Inst,
    /// An argument or an instruction's result. Arguments come first, then results in file order.
    Value,
}
