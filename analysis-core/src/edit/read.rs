//! Reading an IR into the working copy.

use alloc::format;
use alloc::vec::Vec;
use core::sync::atomic::{AtomicUsize, Ordering};
use core::{fmt, iter};

use super::editor::{BlockData, Definition, EdgeData, Extra, List, State, add_run};
use super::mirror::EditedEdge;
use super::{Block, Editor, Inst, Refusal, Value, WriteBack};
use crate::code::{Code, InstKind, Operand, PhiInputs, verify};
use crate::index::{Index, Packed, Table};
use crate::meaning::{Behavior, Constant, Description, Object, Op, Pointer, Term, Type};
use crate::names::Names;
use crate::numbering::ABSENT;
use crate::numbering::sealed::Lookup;
use crate::{Cfg, Edge, Numbering, Sink};

/// How the ids of an [`Editor`] answer to those of the IR that it has read. Those that it gives hold until
/// the editor is [packed](Editor::pack).
pub struct Origins<B: Numbering, I: Numbering, V: Numbering> {
    pub(super) blocks: Names<B, Block>,
    pub(super) insts: Names<I, Inst>,
    lookup: V,
    pub(super) values: Table<Value, Option<V::Id>>,
    /// Tells this read from every other, by any editor.
    pub(super) read: usize,
}

/// The type of [`Origins`] for the IR `C`.
pub type OriginsOf<C> =
    Origins<<C as Cfg>::Numbering, <C as Code>::InstNumbering, <C as Code>::ValueNumbering>;

impl<B: Numbering, I: Numbering, V: Numbering> Origins<B, I, V> {
    /// The editor's id for `block`.
    pub fn block(&self, block: B::Id) -> Option<Block> {
        self.blocks.number(block)
    }

    /// The editor's id for `inst`. A phi has none, and nor has an instruction that makes a constant.
    pub fn inst(&self, inst: I::Id) -> Option<Inst> {
        self.insts.number(inst)
    }

    /// The editor's id for `value`, which may since have been [replaced](Editor::resolve).
    pub fn value(&self, value: V::Id) -> Option<Value> {
        Some(Value(self.lookup.get(value))).filter(|&it| self.values.get(it) == Some(&Some(value)))
    }

    /// `refusal`, which is about `editor`, in the IR's ids.
    pub fn refusal(&self, editor: &Editor, refusal: Refusal) -> Refusal<B::Id, I::Id> {
        self.packed_refusal(editor.refusal_as_read(refusal))
    }

    /// The same, for the refusal of a [`PackedEditor`](super::PackedEditor).
    pub fn packed_refusal(
        &self,
        Refusal { block, inst, reason }: Refusal,
    ) -> Refusal<B::Id, I::Id> {
        let block = block.and_then(|block| self.blocks.ids.get(block.index()).copied());
        Refusal {
            block,
            inst: inst.and_then(|inst| self.insts.ids.get(inst.index()).copied()),
            reason,
        }
    }
}

impl<B: Numbering, I: Numbering, V: Numbering> fmt::Debug for Origins<B, I, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Origins").field("blocks", &self.blocks).finish_non_exhaustive()
    }
}

impl Editor {
    /// Becomes a copy of `code`, in linear time.
    ///
    /// # Errors
    ///
    /// If the code is not in SSA form, has operands of the wrong types, or is described amiss.
    pub fn read<C: WriteBack + ?Sized>(
        &mut self,
        code: &C,
    ) -> Result<OriginsOf<C>, Refusal<C::Block, C::Inst>> {
        self.read_checked(code, None)
    }

    /// `refusal`, in the ids that the function was read with.
    pub(super) fn refusal_as_read(&self, Refusal { block, inst, reason }: Refusal) -> Refusal {
        let inst = inst.map(|inst| self.insts[inst]).filter(|data| data.frame.get().is_none());
        let block = block.and_then(|block| self.blocks.get(block)?.origin.get());
        Refusal { block, inst: inst.and_then(|data| data.origin.get()), reason }
    }

    /// With `is_unsettled`, dominance is not checked, and those values stay results even if they are
    /// constants.
    pub(super) fn read_checked<C: WriteBack + ?Sized>(
        &mut self,
        code: &C,
        is_unsettled: Option<&dyn Fn(C::Value) -> bool>,
    ) -> Result<OriginsOf<C>, Refusal<C::Block, C::Inst>> {
        self.clear();
        let (blocks, insts, lookup, values) = Default::default();
        let origins = Origins { blocks, insts, lookup, values, read: 0 };
        let (it, operands, phis, arguments) = Default::default();
        let mut reader =
            Reader { editor: self, code, origins, is_unsettled, it, operands, phis, arguments };
        let (outcome, mut origins) = (reader.read(), reader.origins);
        let outcome = outcome.and_then(|()| {
            if is_unsettled.is_some() { Ok(()) } else { self.check_all() }
                .map_err(|it| origins.refusal(self, it))
        });
        if let Err(refusal) = outcome {
            // The verifier says more exactly what is wrong, if it is with SSA form.
            let fault = verify(code).first().copied();
            *self = Self { revision: self.revision + 1, ..Self::default() };
            return Err(fault.map_or(refusal, |fault| {
                let cause = fault.describe(|_| "a block", |_| "a value");
                Refusal::new(
                    fault.block,
                    fault.inst,
                    format!("the code is not in SSA form: {cause}"),
                )
            }));
        }
        self.mark_loops(
            |block| code.loop_note(origins.blocks.id(block)),
            |note| code.loop_hints(note),
        );
        for constant in &self.constants {
            if let Constant::Pointer(Pointer { object: Object::Constant(global), .. }) = *constant {
                self.contents.extend(code.contents(global).map(|contents| (global, contents)));
            } else if let Constant::Other(Type::Tuple(_), ..) = constant {
                self.tuples.extend(code.tuple_fields(*constant).map(|fields| (*constant, fields)));
            }
        }
        static READS: AtomicUsize = AtomicUsize::new(1);
        origins.read = READS.fetch_add(1, Ordering::Relaxed);
        (self.last_read, self.first_revision) = (origins.read, self.revision);
        self.read_values = self.values.len();
        Ok(origins)
    }
}

type Outcome<C> = Result<(), Refusal<<C as Cfg>::Block, <C as Code>::Inst>>;

/// An input that has not been read.
const MISSING: Value = Value(u32::MAX);

struct Reader<'a, C: WriteBack + ?Sized> {
    editor: &'a mut Editor,
    code: &'a C,
    origins: OriginsOf<C>,
    is_unsettled: Option<&'a dyn Fn(C::Value) -> bool>,
    it: Description<C::Value>,
    operands: Sink<Operand<C::Block, C::Value>>,
    /// Each with its block, and its place among the joins.
    phis: Vec<(C::Inst, Block, usize)>,
    /// What branches pass: the edge, the place among the joins, and the value.
    arguments: Vec<(EditedEdge, usize, Value)>,
}

impl<C: WriteBack + ?Sized> Reader<'_, C> {
    fn read(&mut self) -> Outcome<C> {
        let (editor, code) = (&mut *self.editor, self.code);
        editor.target = code.target();
        editor.entries = editor.mirror.read(code, &mut self.origins.blocks);
        let count = self.origins.blocks.len();
        let at = |index: usize| Packed::from((index < count).then(|| Block::new(index)));
        editor.first_block = at(0);
        editor.blocks.items.extend(self.origins.blocks.ids.iter().enumerate().map(
            |(index, &block)| {
                let (previous, next, rule) =
                    (at(index.wrapping_sub(1)), at(index + 1), code.block_rule(block));
                BlockData { previous, next, rule, origin: at(index), ..BlockData::default() }
            },
        ));
        let (mut parameters, mut lines) = (Sink::new(), Sink::new());
        let blocks = self.origins.blocks.numbers();
        for block in blocks {
            lines.tag = block.0;
            code.lines(self.origins.blocks.id(block), &mut lines);
        }
        self.origins.insts.reset(lines.items.len());
        self.origins.lookup.reset(lines.items.len());
        self.origins.values.items.reserve(lines.items.len());
        self.editor.insts.items.reserve(lines.items.len());
        let mut lines = lines.items.chunk_by(|a, b| a.1 == b.1);
        for block in blocks {
            let id = self.origins.blocks.id(block);
            let refusal = |inst, reason: &'static str| Refusal::new(id, inst, reason);
            for parameter in parameters.collect(|out| code.parameters(id, out)) {
                let definition = if self.editor.is_entry(block) {
                    self.editor
                        .arguments
                        .push((code.argument(parameter), code.is_well_defined_argument(parameter)));
                    Definition::Argument(block, self.editor.arguments.len() as u32 - 1)
                } else {
                    Definition::Join(block)
                };
                self.join(block, parameter, definition).map_err(|reason| refusal(None, reason))?;
            }
            let own = lines
                .next()
                .filter(|own| own[0].1 == block.0)
                .ok_or(refusal(None, "this block is empty"))?;
            for (index, &(line, _)) in own.iter().enumerate() {
                self.line(block, line, index + 1 == own.len())
                    .map_err(|reason| refusal(Some(line), reason))?;
            }
        }
        self.inputs()
    }

    #[inline]
    fn value(&mut self, id: C::Value) -> Value {
        let entry = self.origins.lookup.entry(id);
        if *entry == ABSENT {
            let value = self.editor.add_value(self.code.value_type(id), Definition::None);
            let data = &mut self.editor.values[value];
            (*entry, data.namesake, data.is_read) = (value.0, Packed::some(value), true);
            data.can_join = self.code.can_join(id);
            self.origins.values.items.resize(value.index(), None);
            self.origins.values.push(Some(id));
        }
        Value(*entry)
    }

    #[inline]
    fn define(&mut self, id: C::Value, definition: Definition) -> Result<Value, &'static str> {
        let value = self.value(id);
        let old = core::mem::replace(&mut self.editor.values[value].definition, definition);
        let is_first = old == Definition::None && self.editor.resolve(value) == value;
        if is_first { Ok(value) } else { Err("a value is defined more than once") }
    }

    fn join(
        &mut self,
        block: Block,
        id: C::Value,
        definition: Definition,
    ) -> Result<(), &'static str> {
        let join = self.define(id, definition)?;
        self.editor.blocks[block].joins.push(&mut self.editor.pool, join);
        Ok(())
    }

    #[inline]
    fn line(&mut self, block: Block, id: C::Inst, is_last: bool) -> Result<(), &'static str> {
        let code = self.code;
        self.it.clear();
        self.operands.items.clear();
        let kind = code.kind(id);
        if kind == InstKind::Plain {
            code.describe(id, &mut self.it);
        }
        if !self.it.op().is_record() {
            code.operands(id, &mut self.operands);
        }
        if let (Some(is_unsettled), Op::Copy, [Term::Constant(_)]) =
            (self.is_unsettled, self.it.op(), &self.it.operands[..])
        {
            // A constant that is put together from a placeholder is none.
            if self
                .operands
                .items
                .iter()
                .any(|it| matches!(it.0, Operand::Use(part) if is_unsettled(part)))
            {
                self.it.clear();
                self.it.behaves(Behavior::PURE);
            }
        }
        let op = self.it.op();
        let defined = |(operand, _): &(_, u32)| {
            if let Operand::Def(value) = *operand { Some(value) } else { None }
        };
        if kind != InstKind::Plain {
            let is_in_place = kind == InstKind::Phi
                && !is_last
                && self.editor.blocks[block].first.get().is_none();
            let result = self.operands.items.iter().find_map(defined).filter(|_| is_in_place);
            self.phis.push((id, block, self.editor.joins(block).len()));
            return self.join(
                block,
                result.ok_or("this is no phi at the top of its block")?,
                Definition::Join(block),
            );
        } else if !op.takes(self.it.operands.len()) {
            return Err("this is described with the wrong number of operands");
        } else if let (Op::Copy, &[Term::Constant(constant)], false) =
            (op, &self.it.operands[..], is_last)
        {
            let is_settled = |&result: &C::Value| {
                self.is_unsettled.is_none_or(|is_unsettled| !is_unsettled(result))
            };
            if let Some(result) = self.operands.items.iter().find_map(defined).filter(is_settled) {
                let (result, constant) =
                    (self.define(result, Definition::None)?, self.editor.intern(constant));
                self.editor.replace_value(result, constant);
                if self.editor.target.places_constants {
                    self.editor.made_constants.push((constant, block));
                }
                return Ok(());
            }
        }
        let (inst, start) = (self.origins.insts.intern(id), self.editor.pool.len());
        let (is_unlisted, mut passed) = (op == Op::Opaque && self.it.operands.is_empty(), 0);
        for index in 0..self.operands.items.len() {
            let (value, definition) = match self.operands.items[index].0 {
                Operand::Use(value) => {
                    self.it.operands.extend(is_unlisted.then_some(Term::Value(value)));
                    continue;
                }
                Operand::Def(value) | Operand::EarlyDef(value) => (value, Definition::Result(inst)),
                Operand::EdgeDef { value, slot } => {
                    (value, Definition::EdgeResult(inst, slot as u32))
                }
                Operand::Argument { slot, index, value } if is_last => {
                    let edge = self
                        .editor
                        .mirror
                        .outgoing(block)
                        .get(slot)
                        .ok_or("this passes an argument on no edge")?;
                    let input = self.input(value, &mut passed)?;
                    self.arguments.push((edge, index, input));
                    continue;
                }
                _ => return Err("this has an operand that only a phi or a terminator can have"),
            };
            let result = self.define(value, definition)?;
            self.editor.values[result].is_early =
                matches!(self.operands.items[index].0, Operand::EarlyDef(_));
            self.editor.pool.push(result);
        }
        let result_count = u16::try_from(self.editor.pool.len() - start)
            .map_err(|_| "this has too many results")?;
        for index in 0..self.it.operands.len() {
            let operand = match self.it.operands[index] {
                Term::Value(value) => self.value(value),
                Term::Constant(constant) => self.editor.intern(constant),
            };
            if !op.is_record() {
                self.editor.acquire(operand);
            }
            self.editor.pool.push(operand);
        }
        self.it.head.behavior |= Behavior::TERMINATOR.when(is_last) | self.register_behavior(id);
        let editor = &mut *self.editor;
        if editor.push_inst(self.it.head, start, result_count, State::Same) != inst {
            return Err("this instruction is listed twice");
        }
        (editor.insts[inst].origin, editor.insts[inst].is_read) = (Packed::some(inst), true);
        editor.append(inst, block);
        editor.has_records |= op.is_record();
        if self.it.has_detail || !self.it.roles.items.is_empty() {
            self.add_extra(inst);
        }
        self.check_edges(block, is_last)
    }

    /// The working copy knows no physical registers, so what touches one must stay where it is.
    #[inline]
    fn register_behavior(&self, id: C::Inst) -> Behavior {
        let mut registers = Sink::new();
        self.code.registers(id, &mut registers);
        (Behavior::PINNED | Behavior::CLOBBERS_REGISTERS).when(!registers.items.is_empty())
    }

    #[inline]
    fn check_edges(&self, block: Block, is_last: bool) -> Result<(), &'static str> {
        let slots = match self.it.op() {
            Op::Jump => 1,
            Op::Branch => 2,
            Op::Switch => self.it.operands.len(),
            Op::Return | Op::Unreachable | Op::Trap => 0,
            Op::Opaque | Op::Call if is_last => return Ok(()),
            _ if is_last || self.it.head.behavior.contains(Behavior::TERMINATOR) => usize::MAX,
            _ => return Ok(()),
        };
        let is_right = is_last && slots == self.editor.out_degree(block);
        if is_right {
            Ok(())
        } else {
            Err("a block must end in one terminator, which has all its edges")
        }
    }

    fn add_extra(&mut self, inst: Inst) {
        let Self { editor, it, .. } = self;
        let first_role = editor.roles.len() as u32;
        // Roles mostly come in the order of their operands. Any operand that holds the value will do.
        let mut index = 0;
        for &((value, role), _) in &it.roles.items {
            let mut places = (index..it.operands.len()).chain(0..index);
            match places.find(|&place| it.operands[place].value() == Some(value)) {
                Some(place) => {
                    editor.roles.push((place as u32, role));
                    index = place;
                }
                None => editor.insts[inst].head.behavior |= Behavior::UNDEFINED_BEHAVIOR,
            }
        }
        editor.insts[inst].extra = editor.extras.len() as u32;
        editor.extras.push(Extra {
            detail: it.detail,
            locations: add_run(&mut editor.locations, &it.locations),
            roles: first_role..editor.roles.len() as u32,
            fields: add_run(&mut editor.fields, &it.fields),
            tags: add_run(&mut editor.tags, it.tags.as_slice()),
        });
    }

    /// An input of a join. `passed` counts the constants that the instruction at hand has passed.
    fn input(
        &mut self,
        value: Option<C::Value>,
        passed: &mut usize,
    ) -> Result<Value, &'static str> {
        if let Some(value) = value {
            return Ok(self.value(value));
        }
        *passed += 1;
        let constant = self
            .it
            .passed
            .get(*passed - 1)
            .ok_or("this passes a constant that is not described")?;
        Ok(self.editor.intern(*constant))
    }

    fn inputs(&mut self) -> Outcome<C> {
        for edge in self.editor.mirror.edges.indices() {
            let (named, editor) = (self.editor.edge(edge), &mut *self.editor);
            let count = editor.joins(editor.mirror.edges[edge].to).len();
            let rule = self
                .code
                .edge_rule(Edge { from: self.origins.blocks.id(named.from), slot: named.slot });
            let inputs = List::new(&mut editor.pool, iter::repeat_n(MISSING, count));
            editor.edges.push(EdgeData { inputs, rule, mark: Packed::NONE });
        }
        for &(edge, index, input) in &self.arguments {
            let place = self.editor.edges[edge].inputs.range().nth(index);
            let place = place.filter(|&place| self.editor.pool[place] == MISSING);
            self.editor.pool
                [place.ok_or(Refusal::whole("a branch passes too many arguments"))?] = input;
        }
        let mut by_source =
            Table::filled(self.editor.blocks.len() * usize::from(!self.phis.is_empty()), MISSING);
        for (phi, block, index) in core::mem::take(&mut self.phis) {
            let id = self.origins.blocks.id(block);
            self.phi(phi, block, index, &mut by_source)
                .map_err(|reason| Refusal::new(id, Some(phi), reason))?;
        }
        let editor = &mut *self.editor;
        for edge in editor.edges.indices() {
            for (index, place) in editor.edges[edge].inputs.range().enumerate() {
                let (from, to) = (editor.edge(edge).from, editor.mirror.edges[edge].to);
                if editor.pool[place] == MISSING {
                    if self.code.phi_inputs() == PhiInputs::PerEdge
                        || editor.dominators().is_reachable(from)
                    {
                        return Err(Refusal::new(
                            self.origins.blocks.id(to),
                            None,
                            "a join lacks an input",
                        ));
                    }
                    editor.pool[place] = editor.undefined(editor.ty(editor.joins(to)[index]));
                }
                editor.acquire(editor.pool[place]);
            }
        }
        Ok(())
    }

    /// `by_source` holds nothing before and after.
    fn phi(
        &mut self,
        phi: C::Inst,
        block: Block,
        index: usize,
        by_source: &mut Table<Block, Value>,
    ) -> Result<(), &'static str> {
        self.it.clear();
        self.operands.items.clear();
        self.code.describe(phi, &mut self.it);
        self.code.operands(phi, &mut self.operands);
        let (mut passed, mut count, mut sources) = (0, 0, 0);
        for at in 0..self.operands.items.len() {
            let (from, value) = match self.operands.items[at].0 {
                Operand::Incoming { from, value } => (from, value),
                Operand::Def(_) => continue,
                _ => return Err("this phi has an input that names no block"),
            };
            let from =
                self.origins.block(from).ok_or("this phi has an input from no known block")?;
            let input = self.input(value, &mut passed)?;
            let old = core::mem::replace(&mut by_source[from], input);
            if old != MISSING && self.editor.resolve(old) != self.editor.resolve(input) {
                return Err("this phi has two inputs from one block");
            }
            (count, sources) = (count + 1, sources + usize::from(old == MISSING));
        }
        let Editor { mirror, edges, pool, .. } = &mut *self.editor;
        for edge in mirror.incoming(block) {
            pool[edges[edge].inputs.range()][index] = by_source[mirror.edges[edge].from];
        }
        let clear =
            |edge: EditedEdge| core::mem::replace(&mut by_source[mirror.edges[edge].from], MISSING);
        let is_counted =
            self.code.phi_inputs() != PhiInputs::PerEdge || count == mirror.blocks[block].in_degree;
        let is_right =
            mirror.incoming(block).map(clear).filter(|&it| it != MISSING).count() == sources;
        if is_counted && is_right {
            Ok(())
        } else {
            Err("this phi's inputs are not those of its edges")
        }
    }
}
