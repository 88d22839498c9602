//! Running a working copy of some loops, and telling a watcher of each step.

use meetpoint::Edge;
use meetpoint::edit::{Block, Editor, Inst, Value};
use meetpoint::meaning::{Constant, Flags, Op};

use super::arithmetic::{Number, POINTER, compute, offset};

/// What each value holds, by its index. Poison is none.
pub(super) type Values = [Option<Number>];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum End {
    Returns,
    Traps,
    Undefined,
    /// It has run for long enough, and may yet end.
    Cut,
}

#[derive(Clone, Copy)]
pub(super) enum Moment {
    Entry,
    /// Its joins have their values.
    Start(Block),
    After(Inst, Option<Value>),
    /// The joins of its target still have their old values.
    Edge(Edge<Block>, Block),
}

pub(super) struct Run {
    /// What each call is given, and then the result.
    pub(super) shown: Vec<Option<Number>>,
    /// Whether it froze poison, so that another run might differ.
    pub(super) has_chosen: bool,
    pub(super) end: End,
}

struct Step {
    inst: Inst,
    op: Op,
    flags: Flags,
    operands: Vec<usize>,
    result: Option<Value>,
    width: u16,
}

#[derive(Default)]
struct Steps {
    joins: Vec<usize>,
    steps: Vec<Step>,
    edges: Vec<(Block, Vec<usize>)>,
}

/// A function in plain tables, since each is run hundreds of times.
pub(super) struct Machine {
    entry: Block,
    blocks: Vec<Steps>,
    constants: Vec<Option<Number>>,
}

impl Machine {
    pub(super) fn new(editor: &Editor) -> Self {
        let (mut blocks, mut constants) = (Vec::new(), vec![None; editor.value_count()]);
        let mut index = |value: Value| {
            if let Some(Constant::Int(it)) = editor.constant(value) {
                constants[value.index()] = Some(Number::new(it.width(), it.low_bits() as i64));
            }
            value.index()
        };
        for block in editor.layout() {
            blocks.resize_with(blocks.len().max(block.index() + 1), Steps::default);
            let own = &mut blocks[block.index()];
            own.joins.extend(editor.joins(block).iter().map(|it| it.index()));
            own.steps.extend(editor.instructions_of(block).map(|inst| {
                let (op, flags, result) =
                    (editor.op(inst), editor.flags(inst), editor.result(inst));
                let width = result.and_then(|it| editor.ty(it).width()).unwrap_or(0);
                let operands = editor.operands_of(inst).map(&mut index).collect();
                Step { inst, op, flags, operands, result, width }
            }));
            let edge = |it| (editor.target(it), editor.inputs(it).map(&mut index).collect());
            own.edges.extend(editor.edges_from(block).map(edge));
        }
        Self { entry: editor.entry_blocks()[0], blocks, constants }
    }

    /// Runs up to `fuel` blocks, unless `watch` finds a fault.
    pub(super) fn run(
        &self,
        input: [u8; 2],
        fuel: usize,
        mut watch: impl FnMut(Moment, &Values) -> Result<(), String>,
    ) -> Result<Run, String> {
        let mut run = Run { shown: Vec::new(), has_chosen: false, end: End::Cut };
        let (mut values, mut block) = (self.constants.clone(), self.entry);
        let [x, y] = input.map(|it| Number::new(8, it.into()));
        let (mut passed, mut operands) = (vec![Some(x), Some(POINTER), Some(y)], Vec::new());
        watch(Moment::Entry, &values)?;
        for _ in 0..fuel {
            let (own, mut slot) = (&self.blocks[block.index()], 0);
            own.joins.iter().zip(passed.drain(..)).for_each(|(&join, it)| values[join] = it);
            watch(Moment::Start(block), &values)?;
            for step in &own.steps {
                operands.clear();
                operands.extend(step.operands.iter().map(|&it| values[it]));
                match (step.run(&operands, &mut run, &mut slot), step.result) {
                    (Err(end), _) => return Ok(Run { end, ..run }),
                    (Ok(number), Some(result)) => values[result.index()] = number,
                    (Ok(_), None) => {}
                }
                watch(Moment::After(step.inst, step.result), &values)?;
            }
            let (target, inputs) = &own.edges[slot];
            watch(Moment::Edge(Edge { from: block, slot }, *target), &values)?;
            passed.extend(inputs.iter().map(|&it| values[it]));
            block = *target;
        }
        Ok(run)
    }
}

impl Step {
    fn run(
        &self,
        operands: &Values,
        run: &mut Run,
        slot: &mut usize,
    ) -> Result<Option<Number>, End> {
        use Op::*;
        match (self.op, operands) {
            (Jump, _) => {}
            (Call, _) => run.shown.push(operands[1]),
            (Return, _) => {
                run.shown.extend(operands);
                return Err(End::Returns);
            }
            (Trap, _) => return Err(End::Traps),
            (Unreachable, _)
            | (Branch | Switch | Assume, [None, ..])
            | (Assume, [Some(Number { bits: 0, .. })])
            | (UDiv | SDiv | URem | SRem, [_, None]) => return Err(End::Undefined),
            (Assume, _) => {}
            (Branch, [Some(it)]) => *slot = usize::from(it.bits == 0),
            (Switch, [it, cases @ ..]) => {
                *slot = cases.iter().position(|case| case == it).map_or(0, |at| at + 1);
            }
            (TrapIfZero(when), [Some(it)]) if (it.bits == 0) == when => return Err(End::Traps),
            (TrapIfZero(_), _) => {}
            (Freeze, [None]) => {
                run.has_chosen = true;
                return Ok(Some(Number::new(self.width, 77 * run.shown.len() as i64)));
            }
            (Copy | Freeze, &[it]) => return Ok(it),
            (Select, &[Some(it), a, b]) => return Ok(if it.bits == 0 { b } else { a }),
            _ if operands.contains(&None) => {}
            (Offset, _) => {
                return Ok(offset(self.flags, &Vec::from_iter(operands.iter().flatten().copied())));
            }
            (_, &[Some(a), Some(b)] | &[Some(a @ b)]) => {
                return compute(self.op, self.flags, self.width, [a, b]);
            }
            _ => unimplemented!("{:?} in a loop", self.op),
        }
        Ok(None)
    }
}
