//! Code as an emitter sees it that folds some values into expression trees.

use alloc::vec::Vec;
use core::fmt;

use crate::code::{Code, InstKind, Operand, PhiInputs};
use crate::{Cfg, Hashed, IdMap, IdSet, Sink};

/// A view of `C` in which some values need no storage, since each is computed where it is read.
///
/// Their instructions are gone, and whatever read one reads the leaves of its tree instead. So the
/// [slots](crate::code::Analyses::slots), the intervals and the pressure of the view are those of the emitter.
/// A folded value that an edge passes counts as a constant, whose leaves the branch reads: compute all those of an
/// edge before you write any of its joins, or any result of the branch.
///
/// ```
/// use meetpoint::code::{Analyses, Folded};
/// use meetpoint_reference::ssa::Program;
///
/// let code: Program = "b0(v0): v1 = op v0; v2 = op v0; v3 = op v1 v2; return v3".parse()?;
/// let view = Folded::new(&code, |value| value == 1 || value == 3);
/// let slots = Analyses::new(&view).slots(|_| ()).expect("the code is in SSA form");
///
/// // The first argument lives on until the return computes `v1`.
/// assert_eq!([0, 1, 2, 3].map(|value| slots.slot(value)), [Some(0), None, Some(1), None]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Folded<'c, C: Code + ?Sized> {
    code: &'c C,
    /// The instruction of each folded value, and a number for that.
    trees: IdMap<C::ValueNumbering, (C::Inst, usize)>,
    gone: IdSet<C::InstNumbering>,
    /// For the last instruction of a block: the folded values that it passes to phis.
    passed: IdMap<C::InstNumbering, Vec<C::Value>>,
}

impl<'c, C: Code + ?Sized> Folded<'c, C> {
    /// Folds each instruction for all of whose results `is_folded` holds, unless it is a phi or ends its block.
    /// It is yours to see that such an instruction may run later.
    pub fn new(code: &'c C, is_folded: impl Fn(C::Value) -> bool) -> Self {
        let mut this = Self { code, trees: IdMap::new(), gone: IdSet::new(), passed: IdMap::new() };
        let (mut insts, mut operands, mut inputs) = (Sink::new(), Sink::new(), Vec::new());
        let (mut ends, mut count) = (IdMap::<C::Numbering, C::Inst>::new(), 0);
        for block in Sink::new().collect(|out| code.blocks(out)) {
            let mut insts = insts.collect(|out| code.instructions(block, out)).peekable();
            while let Some(inst) = insts.next() {
                let (mut results, mut can_fold) =
                    (Vec::new(), insts.peek().is_some() && code.kind(inst) == InstKind::Plain);
                for operand in operands.collect(|out| code.operands(inst, out)) {
                    match operand {
                        Operand::Use(_) => {}
                        Operand::Def(value) | Operand::EarlyDef(value)
                            if can_fold && is_folded(value) =>
                        {
                            results.push(value)
                        }
                        Operand::Incoming { from, value: Some(value) } => {
                            inputs.push((from, value))
                        }
                        _ => can_fold = false,
                    }
                }
                if can_fold && !results.is_empty() {
                    this.gone.insert(inst);
                    results
                        .into_iter()
                        .for_each(|result| _ = this.trees.insert(result, (inst, count)));
                    count += 1;
                } else if insts.peek().is_none() {
                    ends.insert(block, inst);
                }
            }
        }
        for (from, value) in inputs.into_iter().filter(|&(_, value)| this.trees.contains_key(value))
        {
            ends.get(from)
                .into_iter()
                .for_each(|&last| this.passed.get_or_insert_with(last, Vec::new).push(value));
        }
        this
    }

    /// The instruction of `value`, if that is folded.
    pub fn tree(&self, value: C::Value) -> Option<C::Inst> {
        Some(self.trees.get(value)?.0)
    }
}

impl<C: Code + ?Sized> Cfg for Folded<'_, C> {
    type Block = C::Block;
    type Numbering = C::Numbering;

    fn entries(&self, out: &mut Sink<C::Block>) {
        self.code.entries(out);
    }

    fn successors(&self, block: C::Block, out: &mut Sink<C::Block>) {
        self.code.successors(block, out);
    }

    fn blocks(&self, out: &mut Sink<C::Block>) {
        self.code.blocks(out);
    }

    fn block_count_hint(&self) -> usize {
        self.code.block_count_hint()
    }
}

impl<C: Code + ?Sized> Code for Folded<'_, C> {
    type Inst = C::Inst;
    type InstNumbering = C::InstNumbering;
    type Value = C::Value;
    type ValueNumbering = C::ValueNumbering;

    fn parameters(&self, block: C::Block, out: &mut Sink<C::Value>) {
        self.code.parameters(block, out);
    }

    fn instructions(&self, block: C::Block, out: &mut Sink<C::Inst>) {
        let start = out.items.len();
        self.code.instructions(block, out);
        let all = out.items.split_off(start);
        out.items.extend(all.into_iter().filter(|&(inst, _)| !self.gone.contains(inst)));
    }

    /// It takes as long as the trees are large. The leaves come first.
    fn operands(&self, inst: C::Inst, out: &mut Sink<Operand<C::Block, C::Value>>) {
        let (start, mut pending) =
            (out.items.len(), self.passed.get(inst).cloned().unwrap_or_default());
        self.code.operands(inst, out);
        let is_folded = |value: &mut C::Value| self.trees.contains_key(*value);
        for (operand, _) in &mut out.items[start..] {
            match operand {
                Operand::Use(value) | Operand::Source(value) => {
                    pending.extend(is_folded(value).then_some(*value))
                }
                Operand::Argument { value, .. } => pending.extend(value.take_if(is_folded)),
                Operand::Incoming { value, .. } => _ = value.take_if(is_folded),
                _ => {}
            }
        }
        if pending.is_empty() {
            return;
        }
        let (own, mut operands) = (out.items.split_off(start), Sink::new());
        // A value may be read twice in a tree.
        let mut seen = IdSet::<Hashed<usize>>::new();
        while let Some(value) = pending.pop() {
            match self.trees.get(value) {
                Some(&(_, number)) if !seen.insert(number) => {}
                Some(&(tree, _)) => {
                    let reads = operands.collect(|out| self.code.operands(tree, out));
                    pending.extend(reads.filter_map(|it| {
                        if let Operand::Use(value) = it { Some(value) } else { None }
                    }));
                }
                None => out.push(Operand::Use(value)),
            }
        }
        let is_gone = |it: &Operand<_, _>| matches!(*it, Operand::Use(value) | Operand::Source(value) if self.trees.contains_key(value));
        out.items.extend(own.into_iter().filter(|(operand, _)| !is_gone(operand)));
    }

    fn kind(&self, inst: C::Inst) -> InstKind {
        self.code.kind(inst)
    }

    fn phi_inputs(&self) -> PhiInputs {
        self.code.phi_inputs()
    }
}

impl<C: Code + ?Sized> fmt::Debug for Folded<'_, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Folded").finish_non_exhaustive()
    }
}
