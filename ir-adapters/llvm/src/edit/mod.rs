//! Editing a function in memory, through the traits of [`meetpoint::edit`].
//!
//! There is one model of a function, edited or not. Ids are never used again, and what is removed
//! stays in its table. An operand is replaced in the table of operands alone, and keeps its place in
//! the instruction's text for the printer to fill. Any other change gives the instruction a new
//! text, which is read like the rest.

mod code;
mod constants;
mod extras;
mod graph;
mod instructions;
mod literal;
mod loop_notes;
mod operations;
mod scopes;
mod weaken;

use std::sync::OnceLock;

use meetpoint_text::Span;

pub(crate) use self::instructions::indices;
pub use self::literal::Literal;
pub(crate) use self::literal::Term;
use self::loop_notes::LoopNotes;
use crate::function::{InstData, Link, State, ValueData};
use crate::syntax::InstSyntax;
use crate::write::{NewNodes, Promotion};
use crate::{Block, Function, Inst, Origin, Value};

/// What editing and printing need to know of a function, and reading does not.
#[derive(Clone, Debug, Default)]
pub(crate) struct Journal {
    /// By block that was read: the terminator that it was read with.
    pub(crate) first_terminators: Vec<Inst>,
    /// How many instructions and debug records were read.
    pub(crate) lines_read: usize,
    /// By block.
    pub(crate) blocks: Vec<BlockNote>,
    /// What is still to be named, in the order of its making.
    pub(crate) unnamed: Vec<Unnamed>,
    /// Set before the first change to an edge.
    pub(crate) loop_notes: OnceLock<LoopNotes>,
    pub(crate) promotion: Promotion,
    pub(crate) new_nodes: NewNodes,
    /// The copied instructions that still have the `noalias` scopes of their originals.
    copies: Vec<Inst>,
    /// Their blocks, and those of their originals.
    copied: rustc_hash::FxHashSet<Block>,
    pub(crate) calls_dbg_value: bool,
    /// Why the function cannot be printed, if an edit could not be made.
    pub(crate) failure: Option<String>,
    /// Set once the function has been found valid, which edits must leave it.
    pub(crate) is_valid: OnceLock<()>,
    pub(crate) address_taken: OnceLock<Vec<Block>>,
    has_pads: OnceLock<bool>,
    /// The `alloca`s that have lifetime markers, sorted.
    marked_slots: OnceLock<Vec<Value>>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct BlockNote {
    /// The block that was read and that this one is printed after, or else itself.
    pub(crate) anchor: Block,
    pub(crate) has_new_predecessors: bool,
    newest_phi: Option<Inst>,
}

/// A new value or block, whose name is to be that of `after` with an `ending`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Unnamed {
    pub(crate) what: Local,
    pub(crate) after: Option<Value>,
    pub(crate) ending: &'static str,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Local {
    Block(Block),
    Value(Value),
}

impl Function<'_> {
    /// Comes before every change, and forgets whatever a change could make untrue.
    #[inline]
    pub(crate) fn touch(&mut self) {
        if !self.is_edited() {
            self.link_blocks();
        }
        self.journal.promotion.retire();
    }

    /// Gives each instruction and debug record its place in a ring.
    #[cold]
    fn link_blocks(&mut self) {
        let terminators: Vec<_> = self.layout().map(|block| self.terminator(block).id()).collect();
        let note = |anchor| BlockNote { anchor, has_new_predecessors: false, newest_phi: None };
        self.journal.blocks = self.layout().map(note).collect();
        let first_record = self.insts.len();
        for record in std::mem::take(&mut self.records) {
            let syntax = InstSyntax::unknown(record.operands);
            self.insts.push(InstData {
                syntax,
                span: record.span,
                block: self.entry(),
                result: None,
            });
        }
        let in_metadata = &self.operands.in_metadata;
        let before = |at: usize| in_metadata.partition_point(|it| it.span.start() < at) as u32;
        let link = |(index, data): (usize, &InstData)| {
            let wrapped = before(data.span.start())..before(data.span.end());
            Link::alone(Inst::new(index), index >= first_record, data.span, wrapped)
        };
        self.links = self.insts.iter().enumerate().map(link).collect();

        let (mut inst, mut record) = (0, first_record);
        self.inst_count = 0;
        for (block, terminator) in self.layout().zip(&terminators) {
            self.sequences[block.index()] = Default::default();
            while inst <= terminator.index() {
                let start = self.insts[inst].span.start();
                let is_record = self.insts.get(record).is_some_and(|it| it.span.start() < start);
                let next = if is_record { &mut record } else { &mut inst };
                self.append(Inst::new(*next), block);
                self.links[*next].state = State::AtHome;
                *next += 1;
            }
        }
        self.journal.first_terminators = terminators;
        self.journal.lines_read = self.insts.len();
    }

    /// Makes a new value the result of `inst`.
    pub(crate) fn add_result(
        &mut self,
        inst: Inst,
        after: Option<Value>,
        ending: &'static str,
    ) -> Value {
        let value = Value::new(self.values.len());
        self.values.push(ValueData {
            origin: Origin::Undefined,
            name: Span::default(),
            number: None,
        });
        self.journal.unnamed.push(Unnamed { what: Local::Value(value), after, ending });
        self.set_result(inst, value);
        value
    }

    /// Makes `inst` the definition of `value`, whose old one has been removed.
    pub(crate) fn set_result(&mut self, inst: Inst, value: Value) {
        self.values[value.index()].origin = Origin::Inst(inst);
        self.insts[inst.index()].result = Some(value);
    }

    /// Gives `value` a name if it has only a number.
    pub(crate) fn name_if_numbered(&mut self, value: Value, name: &'static str) {
        let data = &mut self.values[value.index()];
        if data.number.take().is_some() {
            data.name = Span::default();
            let unnamed = Unnamed { what: Local::Value(value), after: None, ending: name };
            self.journal.unnamed.push(unnamed);
        }
    }

    /// The instruction that defines `value`, or that did until it was removed.
    pub(crate) fn definition(&self, value: Value) -> Option<crate::Instruction<'_>> {
        let Origin::Inst(inst) = self.origin(value) else { return None };
        Some(self.instruction(inst))
    }
}
