//! Replacing phis with stack slots.

use meetpoint::Edge;
use meetpoint::ssa::{
    CopyPlace, CopyRules, CopySource, CopyStep, DestructError, Location, destruct,
};

use super::Rewrite;
use super::rewriter::{Removals, Rewriter};
use crate::error::{Error, Result};
use crate::syntax::Role;
use crate::{Block, Function, Inst, Instruction, Opcode, Operand, Origin, Type, TypeKind, Value};

/// Replaces each phi with a stack slot, which its predecessors store to and its block loads.
///
/// An edge is split only where it leaves an `invoke` or `callbr` that has a result.
///
/// # Errors
///
/// If `function` is not in SSA form or has an unknown instruction; if a load or store would have
/// to go in the block of a `catchswitch`, which can hold neither; or if a phi has a type that is not
/// known to fit on the stack.
///
/// ```
/// use meetpoint_llvm::{Module, from_ssa};
///
/// let module = Module::parse(
///     "define i8 @f() {
///      entry:
///        br label %exit
///      exit:
///        %x = phi i8 [ 7, %entry ]
///        ret i8 %x
///      }",
/// )?;
/// let text = module.write([from_ssa(&module.functions().next().unwrap().parse()?)?]);
/// assert!(text.contains("store i8 7, ptr %x.slot") && text.contains("%x = load i8, ptr %x.slot"));
/// # Ok::<(), meetpoint_llvm::Error>(())
/// ```
pub fn from_ssa(function: &Function<'_>) -> Result<Rewrite> {
    function.check_understood()?;
    let plan = destruct(function).map_err(|error| refusal(function, error))?;
    let removals = Removals::new(function, |_| false, |inst| inst.opcode() == Opcode::Phi);
    if removals.is_empty() {
        return Ok(Rewrite::UNCHANGED);
    }
    let mut demoter =
        Demoter { function, rewriter: Rewriter::new(function, removals), slots: Vec::new() };
    for &phi in plan.temporaries() {
        demoter.add_slot(phi)?;
    }
    for copies in plan.copies() {
        let lines = copies.steps.iter().map(|&copy| demoter.load_or_store(copy));
        demoter.insert(copies.place, lines.collect())?;
    }
    Ok(demoter.rewriter.finish())
}

fn refusal(function: &Function<'_>, error: DestructError<Block, Inst, Value>) -> Error {
    if let DestructError::NotSsa(fault) = error {
        return function.refuse_fault(fault);
    }
    let cause = error.describe(|b| function.written_block_name(b), |v| function.value_name(v));
    function.refusal(function.terminator(error.block()).span(), cause)
}

/// The rules under which every copy is a load or a store: no value shares its name.
impl CopyRules for Function<'_> {
    fn can_share(&self, _: Value, _: Value) -> bool {
        false
    }

    /// A store to a phi's own slot is harmless on the other edges, so only the result of the
    /// terminator itself calls for a new block.
    fn can_split(&self, Edge { from, slot }: Edge<Block>) -> bool {
        let terminator = self.terminator(from);
        terminator.result().is_some()
            && match terminator.opcode() {
                Opcode::Invoke => slot == 0,
                // LLVM 14 repeats the indirect targets as arguments, which would have to change.
                Opcode::CallBr => slot == 0 || !terminator.arguments().any(is_block_address),
                _ => false,
            }
    }
}

fn is_block_address(operand: Operand<'_>) -> bool {
    operand.text().starts_with("blockaddress")
}

struct Slot<'f> {
    phi: Instruction<'f>,
    ty: &'f str,
    /// Its address with the type, such as `ptr %x.slot`.
    pointer: String,
}

struct Demoter<'f> {
    function: &'f Function<'f>,
    rewriter: Rewriter<'f>,
    slots: Vec<Slot<'f>>,
}

fn fits_in_memory(ty: Type<'_>) -> bool {
    // Of the targets' own types, LLVM lets only a few on the stack.
    const ALLOWED: [&str; 3] = ["x86_mmx", "\"aarch64.svcount\"", "\"riscv.vector.tuple\""];
    match ty.kind() {
        TypeKind::Token | TypeKind::Void => false,
        // A name that the module does not define is surely a structure's.
        TypeKind::Other => {
            ty.text().starts_with('%') || ALLOWED.iter().any(|it| ty.text().contains(it))
        }
        _ => true,
    }
}

impl<'f> Demoter<'f> {
    fn add_slot(&mut self, value: Value) -> Result<()> {
        let (function, module) = (self.function, self.function.module());
        let Origin::Inst(phi) = function.origin(value) else { unreachable!("only phis get slots") };
        let phi = function.instruction(phi);
        let ty = phi.ty().filter(|&ty| fits_in_memory(ty)).map(Type::text).ok_or_else(|| {
            function.refusal(phi.span(), "this phi's type is not known to fit on the stack")
        })?;
        let result = match function.values[value.index()].number {
            Some(_) => self.rewriter.names.make(None, "phi"),
            None => module.slice(function.values[value.index()].name).to_owned(),
        };
        self.rewriter.replace_value(value, &result);

        let name = self.rewriter.names.make(Some(value), ".slot");
        let (comma, space) = match module.stack_address_space() {
            0 => ("", String::new()),
            space => (",", format!(" addrspace({space})")),
        };
        let start = self.rewriter.block_start(function.graph.entry());
        self.rewriter.lines.insert_before(start, &format!("{name} = alloca {ty}{comma}{space}"));
        let pointer = match module.has_typed_pointers() {
            true => format!("{ty}{space}* {name}"),
            false => format!("ptr{space} {name}"),
        };
        self.slots.push(Slot { phi, ty, pointer });
        Ok(())
    }

    fn load_or_store(&self, CopyStep { to, from }: CopyStep<Inst, Value>) -> String {
        let store = |slot: usize, value: &str| {
            format!("store {} {value}, {}", self.slots[slot].ty, self.slots[slot].pointer)
        };
        match (to, from) {
            (Location::Temporary(slot), CopySource::Location(Location::Value(value))) => {
                store(slot, self.rewriter.value(value))
            }
            (Location::Temporary(slot), CopySource::Literal { inst, operand }) => {
                let input = self.function.instruction(inst).operand(2 * operand);
                store(slot, input.expect("the plan names an input of the phi").text())
            }
            (Location::Value(value), CopySource::Location(Location::Temporary(slot))) => {
                let Slot { phi, ty, pointer } = &self.slots[slot];
                let mut load = format!("{} = load {ty}, {pointer}", self.rewriter.value(value));
                load.extend(phi.attachment("dbg").into_iter().flat_map(|node| [", !dbg ", node]));
                load
            }
            _ => unreachable!("values that cannot share a name are copied only through slots"),
        }
    }

    fn insert(&mut self, place: CopyPlace<Block, Inst>, lines: Vec<String>) -> Result<()> {
        let offset = match place {
            CopyPlace::Start(block) => self.after_head(block)?,
            CopyPlace::Before(inst) => {
                self.with_room(self.function.instruction(inst))?.span().start()
            }
            CopyPlace::End(_) => unreachable!("every block ends with a terminator"),
            CopyPlace::Edge(edge) => {
                self.split(edge, lines);
                return Ok(());
            }
        };
        lines.iter().for_each(|line| self.rewriter.lines.insert_before(offset, line));
        Ok(())
    }

    fn with_room(&self, inst: Instruction<'f>) -> Result<Instruction<'f>> {
        let reason =
            "a phi needs a load or store here, but the block of a `catchswitch` can hold none";
        match inst.opcode() {
            Opcode::CatchSwitch => Err(self.function.refusal(inst.span(), reason)),
            _ => Ok(inst),
        }
    }

    /// Where the loads of `block` go: after its phis and its exception pad.
    fn after_head(&self, block: Block) -> Result<usize> {
        let function = self.function;
        let last = self.with_room(function.last_of_head(block).expect("it has a phi"))?;
        let is_own = |value| matches!(function.origin(value), Origin::Inst(i) if function.instruction(i).block() == block);
        if last.opcode() != Opcode::Phi && last.operands().filter_map(|o| o.value()).any(is_own) {
            let reason = "this pad reads a phi of its block, and no load may come before it";
            return Err(function.refusal(last.span(), reason));
        }
        Ok(self.rewriter.next_start(last.span().end()))
    }

    fn split(&mut self, edge: Edge<Block>, mut lines: Vec<String>) {
        let (graph, terminator) = (&self.function.graph, self.function.terminator(edge.from));
        let targets = graph.successors_of(edge.from);
        // The successors are the last operands.
        let label = terminator.operand(terminator.operands().len() - targets.len() + edge.slot);
        let label = label.filter(|label| label.syntax.role == Role::Successor).expect("an edge");
        let name = self.rewriter.names.make(terminator.result(), ".edge");
        lines.push(format!("br label {}", self.rewriter.block(targets[edge.slot])));
        self.rewriter.lines.replace(label.span(), &name);
        self.rewriter.lines.insert_block(terminator.span().end(), &name[1..], &lines);
        self.rewriter.move_edge(edge, Some(name));
    }
}
