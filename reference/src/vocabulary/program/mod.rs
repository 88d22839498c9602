//! Random functions that are rich in accesses, and their adapter.

mod aliases;
mod bytes;
mod callee;
mod check;
mod generate;
mod loops;
mod machine;
mod statements;
mod world;

use std::sync::Arc;

use meetpoint::code::{Code, Operand};
use meetpoint::edit::{EdgeRule, Editor, Refusal, Target, WriteBack, WrittenOf};
use meetpoint::meaning::{Argument, Contents, Description, Flags, Op, Semantics, Term, Type};
use meetpoint::{Cfg, Dense, Edge, Sink};

pub use loops::{Informative, Loops};
use world::{ADDRESS, OWN_ARGUMENT, TABLE_BYTES};

/// A random function of loads, stores, copies, fills and calls, on slots, arguments and globals.
///
/// It is only there to be read into an [`Editor`], which the interpreter runs before and after a pass.
/// Memory holds bytes, each of which may be undef, poison or a part of a pointer. These must stay the
/// same, or become better defined:
///
/// | At | What is seen |
/// | --- | --- |
/// | A call | Its arguments, and the memory that it can read |
/// | A return | The result, and all memory but the slots |
/// | A trap, or a call that does not come back | All memory but the slots that have not escaped |
/// | An endless loop | The same, apart from the bytes that it keeps writing |
///
/// Outside the slots, no byte may be written that was not. A write of undef may be left out.
///
/// ```
/// use meetpoint_reference::vocabulary::Program;
///
/// for seed in 0..20 {
///     Program::random(seed).check(|editor| _ = meetpoint_passes::gvn(editor))?;
/// }
/// # Ok::<(), meetpoint_reference::Failure>(())
/// ```
#[derive(Clone, Debug)]
pub struct Program {
    /// A value has the number of the line that defines it. A parameter is a line in no block.
    lines: Vec<Line>,
    blocks: Vec<Block>,
    /// Whether it is like LLVM IR. If not, it has no poison, and an access through null traps.
    has_poison: bool,
    is_big_endian: bool,
    /// Whether what its own argument points to is a copy, which dies with the call.
    takes_copy: bool,
}

#[derive(Clone, Debug)]
struct Line {
    description: Description<usize>,
    result: Option<Type>,
}

#[derive(Clone, Debug, Default)]
struct Block {
    parameters: Vec<usize>,
    lines: Vec<usize>,
    /// Each target, with what is passed to it.
    edges: Vec<(usize, Vec<usize>)>,
}

impl Program {
    /// A working copy of it. Each has the same ids.
    pub fn to_editor(&self) -> Editor {
        self.read().expect("a random program is valid")
    }

    fn read(&self) -> Result<Editor, Refusal<usize, usize>> {
        let mut editor = Editor::default();
        editor.read(&Adapter(self)).map(|_| editor)
    }

    /// The flags of an access that may fail.
    fn access_flags(&self) -> Flags {
        Flags::UNCHECKED.when(self.has_poison) | Flags::BIG_ENDIAN.when(self.is_big_endian)
    }
}

struct Adapter<'p>(&'p Program);

impl Cfg for Adapter<'_> {
    type Block = usize;
    type Numbering = Dense<usize>;

    fn entries(&self, out: &mut Sink<usize>) {
        out.push(0);
    }

    fn blocks(&self, out: &mut Sink<usize>) {
        out.extend(0..self.0.blocks.len());
    }

    fn successors(&self, block: usize, out: &mut Sink<usize>) {
        out.extend(self.0.blocks[block].edges.iter().map(|edge| edge.0));
    }
}

impl Code for Adapter<'_> {
    type Inst = usize;
    type InstNumbering = Dense<usize>;
    type Value = usize;
    type ValueNumbering = Dense<usize>;

    fn parameters(&self, block: usize, out: &mut Sink<usize>) {
        out.extend(&self.0.blocks[block].parameters);
    }

    fn instructions(&self, block: usize, out: &mut Sink<usize>) {
        out.extend(&self.0.blocks[block].lines);
    }

    fn operands(&self, id: usize, out: &mut Sink<Operand<usize, usize>>) {
        let Line { description, result } = &self.0.lines[id];
        out.extend(description.operands().iter().filter_map(Term::value).map(Operand::Use));
        let ended = self.0.blocks.iter().filter(|block| block.lines.last() == Some(&id));
        for (slot, (_, inputs)) in ended.flat_map(|block| &block.edges).enumerate() {
            let pass = |(index, &value)| Operand::Argument { slot, index, value: Some(value) };
            out.extend(inputs.iter().enumerate().map(pass));
        }
        out.extend(result.map(|_| Operand::Def(id)));
    }
}

impl Semantics for Adapter<'_> {
    fn describe(&self, id: usize, out: &mut Description<usize>) {
        out.clone_from(&self.0.lines[id].description);
    }

    fn value_type(&self, id: usize) -> Type {
        self.0.lines[id].result.unwrap_or(Type::UNKNOWN)
    }

    fn argument(&self, id: usize) -> Argument {
        let mut argument = Argument::default();
        argument.is_own_object = id == OWN_ARGUMENT;
        argument.extent = world::promised_extent(id);
        argument.copied = argument.extent.filter(|_| id == OWN_ARGUMENT && self.0.takes_copy);
        argument
    }

    fn is_well_defined_argument(&self, _: usize) -> bool {
        true
    }
}

impl WriteBack for Adapter<'_> {
    fn target(&self) -> Target {
        let mut target = Target::making(|op, flags, ty| {
            let is_whole = ty.width().is_none_or(|width| width % 8 == 0);
            !flags.contains(Flags::NARROW) && (is_whole || !matches!(op, Op::Load | Op::Store))
        });
        (target.has_poison, target.address) = (self.0.has_poison, Some(ADDRESS));
        target.access_flags = self.0.access_flags() | Flags::UNCHECKED;
        target
    }

    fn edge_rule(&self, edge: Edge<usize>) -> EdgeRule {
        let last = self.0.blocks[edge.from].lines.last();
        let is_call = last.is_some_and(|&it| self.0.lines[it].description.op() == Op::Call);
        if is_call && edge.slot == 1 { EdgeRule::Fixed } else { EdgeRule::Free }
    }

    fn contents(&self, _: u32) -> Option<Arc<Contents>> {
        let mut contents = Contents::default();
        contents.push_bytes(TABLE_BYTES);
        Some(Arc::new(contents))
    }

    fn write_back(&mut self, _: &WrittenOf<'_, Self>) -> Result<(), Refusal<usize, usize>> {
        Err(Refusal::whole("the interpreter runs the working copy itself"))
    }
}
