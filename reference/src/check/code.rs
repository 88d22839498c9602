//! Checks that an implementation of `Code` or `Semantics` keeps its promises.

use std::fmt::Debug;

use meetpoint::code::{Code, InstKind, Operand, verify};
use meetpoint::meaning::{Behavior, Description, Op, Semantics, Term, described_behavior};
use meetpoint::{IdSet, Numbering, Sink};

use super::adapter;
use crate::Failure;

/// Checks an adapter's [`Code`] on one function, which need not be in SSA form, in quadratic time.
///
/// - All that [`adapter`] checks holds.
/// - Each instruction is listed once. Asking again gives the same answers, appended to the sink.
/// - The numberings tell different instructions and values apart, and equal ones not.
/// - A phi has one result and only inputs, and nothing else has those.
/// - Arguments and results on edges name edges that exist, and fit the parameters there.
///
/// It cannot tell that an operand has been left out. [`semantics`] can, if that is described.
pub fn code<C>(code: &C) -> Result<(), Failure>
where
    C: Code<Block: Debug, Inst: Debug, Value: Debug> + ?Sized,
{
    adapter(code)?;
    Listing::read(code).and_then(|listing| listing.check(code)).map_err(Failure::new)
}

/// Checks all that [`code`] does, and that the function, which must be in SSA form, looks so. That
/// finds a result or a parameter that has been left out, and a phi that does not fit its edges.
pub fn code_in_ssa_form<C>(function: &C) -> Result<(), Failure>
where
    C: Code<Block: Debug, Inst: Debug, Value: Debug> + ?Sized,
{
    code(function)?;
    verify(function).first().map_or(Ok(()), |fault| Err(Failure::new(fault.to_string())))
}

/// Checks all that [`code`] does, and that the function's [`Semantics`] agree with it and with
/// themselves.
///
/// - Asking again gives the same answers, appended to the sink.
/// - A description has as many operands as its operation takes, and they are those that `Code` lists.
/// - Only values that an instruction reads have roles.
/// - What has arguments or results on edges is a terminator, and only terminators follow one.
/// - The last instruction of a block has a result, a register or some behaviour. If the block has
///   several edges, it is more than a computation.
/// - `FREEZE`, `FREES_MEMORY`, `LEADS_BLOCK` and `LOCAL_PROMISES` come with what they require.
///
/// Whether a description is true of the instruction shows only by running code, as
/// [`meaning`](super::meaning) does.
pub fn semantics<C>(function: &C) -> Result<(), Failure>
where
    C: Semantics<Block: Debug, Inst: Debug, Value: Debug> + ?Sized,
{
    code(function)?;
    let listing = Listing::read(function).map_err(Failure::new)?;
    listing
        .blocks
        .iter()
        .try_for_each(|block| block.check_semantics(function))
        .map_err(Failure::new)
}

/// Fails with the message unless the condition holds.
macro_rules! require {
    ($holds:expr, $($message:tt)*) => {
        if !$holds {
            return Err(format!($($message)*));
        }
    };
}
pub(super) use require;

/// What `ask` writes, if it writes the same to a sink that is in use, and leaves the rest there.
pub(super) fn answer<T: Copy + PartialEq + Debug>(
    method: &str,
    about: &dyn Debug,
    ask: impl Fn(&mut Sink<T>),
) -> Result<Vec<T>, String> {
    let first = Vec::from_iter(Sink::new().collect(&ask));
    let twice = Vec::from_iter(Sink::new().collect(|out| {
        out.extend(&first);
        ask(out);
    }));
    require!(
        twice == first.repeat(2),
        "`{method}({about:?})` wrote {first:?}. Asked again, it left {twice:?} in the same sink"
    );
    Ok(first)
}

/// All that `Code` says of a function.
pub(super) struct Listing<C: Code + ?Sized> {
    pub(super) blocks: Vec<ListedBlock<C>>,
}

pub(super) struct ListedBlock<C: Code + ?Sized> {
    pub(super) id: C::Block,
    pub(super) successors: Vec<C::Block>,
    pub(super) parameters: Vec<C::Value>,
    pub(super) insts: Vec<ListedInst<C>>,
}

pub(super) struct ListedInst<C: Code + ?Sized> {
    pub(super) id: C::Inst,
    pub(super) kind: InstKind,
    pub(super) operands: Vec<Operand<C::Block, C::Value>>,
}

impl<C: Code<Block: Debug, Inst: Debug, Value: Debug> + ?Sized> Listing<C> {
    pub(super) fn read(code: &C) -> Result<Self, String> {
        let inst = |id| {
            let operands = answer("operands", &id, |out| code.operands(id, out))?;
            Ok(ListedInst { id, kind: code.kind(id), operands })
        };
        let block = |id| {
            let insts = answer("instructions", &id, |out| code.instructions(id, out))?;
            Ok(ListedBlock {
                id,
                successors: answer("successors", &id, |out| code.successors(id, out))?,
                parameters: answer("parameters", &id, |out| code.parameters(id, out))?,
                insts: insts.into_iter().map(inst).collect::<Result<_, String>>()?,
            })
        };
        let blocks =
            Sink::new().collect(|out| code.blocks(out)).map(block).collect::<Result<_, _>>();
        blocks.map(|blocks| Self { blocks })
    }

    pub(super) fn insts(&self) -> impl Iterator<Item = &ListedInst<C>> + Clone {
        self.blocks.iter().flat_map(|block| &block.insts)
    }

    fn block(&self, id: C::Block) -> Option<&ListedBlock<C>> {
        self.blocks.iter().find(|block| block.id == id)
    }

    fn check(&self, code: &C) -> Result<(), String> {
        let insts: Vec<_> = self.insts().map(|inst| inst.id).collect();
        for (index, inst) in insts.iter().enumerate() {
            require!(!insts[..index].contains(inst), "`instructions` lists {inst:?} twice");
        }
        check_numbering::<C::InstNumbering>("InstNumbering", insts)?;
        let parameters = self.blocks.iter().flat_map(|block| block.parameters.iter().copied());
        let operands = self.insts().flat_map(|inst| inst.reads().chain(inst.results()));
        check_numbering::<C::ValueNumbering>("ValueNumbering", parameters.chain(operands))?;
        self.insts().try_for_each(|inst| inst.check_kind(code))?;
        self.blocks.iter().try_for_each(|block| self.check_edges(block))
    }

    fn check_edges(&self, block: &ListedBlock<C>) -> Result<(), String> {
        let mut passed = vec![Vec::new(); block.successors.len()];
        for ListedInst { id, operands, .. } in &block.insts {
            for operand in operands {
                if let Operand::Argument { slot, .. } | Operand::EdgeDef { slot, .. } = *operand {
                    require!(slot < passed.len(), "{id:?} has {operand:?}, but no such edge");
                }
                if let Operand::Argument { slot, index, .. } = *operand {
                    passed[slot].push(index);
                }
            }
        }
        for (to, mut indices) in block.successors.iter().zip(passed) {
            let count = self.block(*to).map_or(0, |target| target.parameters.len());
            indices.sort_unstable();
            require!(
                indices.iter().copied().eq(0..count),
                "{to:?} has {count} parameter(s), but {:?} passes the arguments {indices:?}",
                block.id
            );
        }
        Ok(())
    }
}

fn check_numbering<N: Numbering<Id: Debug>>(
    name: &str,
    ids: impl IntoIterator<Item = N::Id>,
) -> Result<(), String> {
    let (mut numbered, mut seen) = (IdSet::<N>::new(), Vec::new());
    for id in ids {
        if !seen.contains(&id) {
            seen.push(id);
        }
        numbered.insert(id);
        require!(numbered.len() >= seen.len(), "`{name}` takes {id:?} for an earlier id");
        require!(numbered.len() == seen.len(), "`{name}` gives {id:?} more than one number");
    }
    Ok(())
}

impl<C: Code<Block: Debug, Inst: Debug, Value: Debug> + ?Sized> ListedInst<C> {
    pub(super) fn reads(&self) -> impl Iterator<Item = C::Value> {
        self.operands.iter().filter_map(|operand| match *operand {
            Operand::Use(value) | Operand::Source(value) => Some(value),
            Operand::Incoming { value, .. } | Operand::Argument { value, .. } => value,
            _ => None,
        })
    }

    pub(super) fn results(&self) -> impl Iterator<Item = C::Value> {
        self.operands.iter().filter_map(|operand| match *operand {
            Operand::Def(value) | Operand::EarlyDef(value) | Operand::EdgeDef { value, .. } => {
                Some(value)
            }
            _ => None,
        })
    }

    fn check_kind(&self, code: &C) -> Result<(), String> {
        let Self { id, kind, operands } = self;
        let is_input =
            |op: &&Operand<_, _>| matches!(op, Operand::Incoming { .. } | Operand::Source(_));
        let (inputs, results) = (operands.iter().filter(is_input).count(), self.results().count());
        let fits = match kind {
            InstKind::Phi => results == 1 && inputs + 1 == operands.len(),
            InstKind::PhiSource => results == 1 && inputs == 0 && operands.len() <= 2,
            _ => inputs == 0,
        };
        require!(fits, "{id:?} is of the kind {kind:?}, but has the operands {operands:?}");
        for (index, operand) in operands.iter().enumerate() {
            if let Operand::Incoming { value: None, .. } = operand {
                let is_reflexive = code.same_constant(*id, index, index);
                require!(is_reflexive, "`same_constant({id:?}, {index}, {index})` is false");
            }
        }
        Ok(())
    }
}

impl<C: Semantics<Block: Debug, Inst: Debug, Value: Debug> + ?Sized> ListedInst<C> {
    fn check_description(&self, code: &C) -> Result<(), String> {
        let (id, mut it) = (self.id, Description::default());
        code.describe(id, &mut it);
        let (op, count) = (it.op(), it.operands().len());
        require!(op.takes(count), "{id:?} is described as {op:?} of {count} operand(s)");
        // The operands of a debug record are no uses.
        for value in it.operands().iter().filter_map(Term::value).filter(|_| !op.is_record()) {
            let is_read = self.reads().any(|read| read == value);
            require!(
                is_read,
                "{id:?} is described as reading {value:?}, which `operands` leaves out"
            );
        }
        // A constant may stand for a value that holds it.
        let constants = it.operands().iter().filter_map(Term::constant).count();
        let mut missing = Vec::new();
        for operand in self.operands.iter().filter(|_| op != Op::Opaque || count > 0) {
            match *operand {
                Operand::Use(value)
                    if !it.operands().contains(&value.into()) && !missing.contains(&value) =>
                {
                    missing.push(value)
                }
                _ => {}
            }
        }
        require!(
            missing.len() <= constants,
            "{id:?} reads {missing:?}, which `describe` leaves out"
        );
        Ok(())
    }
}

impl<C: Semantics<Block: Debug, Inst: Debug, Value: Debug> + ?Sized> ListedBlock<C> {
    fn check_semantics(&self, code: &C) -> Result<(), String> {
        let mut has_ended = false;
        for (index, inst) in self.insts.iter().enumerate() {
            let id = inst.id;
            let [behavior, again] =
                [(); 2].map(|()| described_behavior(code, id, &mut Sink::new()));
            require!(behavior == again, "`behavior({id:?})` was {behavior:?}, and then {again:?}");
            inst.check_description(code)?;
            answer("behavior", &id, |out| _ = code.behavior(id, out))?;
            for (value, role) in Sink::new().collect(|out| _ = described_behavior(code, id, out)) {
                let is_read = inst.reads().any(|read| read == value);
                require!(is_read, "{value:?} has the role {role:?}, but {id:?} does not read it");
            }
            let registers = answer("registers", &id, |out| code.registers(id, out))?;

            let has = |flags| behavior.intersects(flags);
            let (ends, results) = (has(Behavior::TERMINATOR), inst.results().count());
            let (is_last, is_pure) = (index + 1 == self.insts.len(), behavior == Behavior::PURE);
            let is_on_edge = |op: &Operand<_, _>| {
                matches!(op, Operand::Argument { .. } | Operand::EdgeDef { .. })
            };
            let is_first = || self.insts[..index].iter().all(|inst| inst.kind != InstKind::Plain);
            let faults = [
                (has_ended && !ends, "follows a TERMINATOR"),
                (!ends && inst.operands.iter().any(is_on_edge), "has operands on edges"),
                (is_last && is_pure && registers.is_empty() && results == 0, "ends its block"),
                (
                    is_last
                        && self.successors.len() > 1
                        && only_computes(behavior)
                        && registers.is_empty(),
                    "ends a block that branches",
                ),
                (has(Behavior::FREEZE) && (results != 1 || inst.reads().count() > 1), "is no copy"),
                (
                    has(Behavior::FREES_MEMORY)
                        && !has(Behavior::WRITES_MEMORY | Behavior::EFFECTS),
                    "has neither WRITES_MEMORY nor EFFECTS",
                ),
                (has(Behavior::LEADS_BLOCK) && !is_first(), "follows more than phis"),
                (
                    has(Behavior::LOCAL_PROMISES) && code.local_promises(id).is_empty(),
                    "has no `local_promises`",
                ),
            ];
            if let Some((_, fault)) = faults.iter().find(|(is_there, _)| *is_there) {
                return Err(format!("{id:?} is described as {behavior:?}, but {fault}"));
            }
            has_ended |= ends;
        }
        Ok(())
    }
}

fn only_computes(behavior: Behavior) -> bool {
    (Behavior::OPAQUE | Behavior::UNDEFINED_BEHAVIOR).contains(behavior)
}
