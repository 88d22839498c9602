//! The editor of code: what it knows of joins and values, and how it writes that back.

use alloc::vec::Vec;
use core::cell::Cell;
use core::ops::Deref;
use core::{fmt, mem};

use super::join_reader::{JoinReader, defined};
use super::mirror::{EditedBlock, EditedEdge};
use super::{EditCode, GraphEditor, Input, InputOf, JoinTable, Observer};
use crate::code::Operand;
use crate::index::{Index, Table};
use crate::{Edge, InstSet, Sink, ValueMap, ValueSet};

/// Edits code in SSA form, and keeps the inputs of its joins right.
///
/// Edges change in the IR at once. The inputs of joins, replaced values, removed instructions and
/// bypassed blocks are written in one batch: by [`code`](Self::code), by [`finish`](Self::finish), or
/// when the editor is dropped. So any number of edits takes time linear in the function and in what
/// they move. The queries about the graph are those of [`GraphEditor`].
///
/// An edit that the IR refuses returns `None` or `false`, and changes nothing.
///
/// ```
/// use meetpoint::Edge;
/// use meetpoint::edit::Editor;
/// use meetpoint_reference::ssa::{EditableProgram, Joins};
///
/// let text = "b0(v0): branch v0 b1 b1 b1\n b1: v1 = phi b0:7 b0:7 b0:7; return v1";
/// let mut code = EditableProgram::new(text.parse()?, Joins::Phis);
/// let mut editor = Editor::new(&mut code);
/// assert_eq!(editor.split_edge(Edge { from: 0, slot: 1 }), Some(2));
/// editor.finish();
///
/// let text = "b0(v0): branch v0 b1 b2 b1\n b1: v1 = phi b0:7 b0:7 b2:7; return v1\n b2: jump b1";
/// assert_eq!(code.to_program(), text.parse()?);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Panics
///
/// Its methods panic if given a block or an edge that the function does not have.
pub struct Editor<'c, C: EditCode + ?Sized, O: Observer<C::Block> = ()> {
    pub(super) graph: GraphEditor<'c, C, O>,
    pub(super) joins: Table<EditedBlock, Joins<C::Value>>,
    /// An input for each join of the edge's target. Replaced values may linger here.
    pub(super) rows: Table<EditedEdge, Vec<InputOf<C>>>,
    /// The values that terminators define.
    pub(super) branch_results: ValueSet<C>,
    /// Scratch space: where each join of one block stands.
    pub(super) places: ValueMap<C, usize>,
    /// The blocks whose joins the IR has yet to be told of.
    stale: Vec<EditedBlock>,
    /// Chains of these are shortened as they are followed. They have no cycle.
    replacements: ValueMap<C, Cell<InputOf<C>>>,
    removed: InstSet<C>,
}

pub(super) struct Joins<V> {
    pub(super) values: Vec<V>,
    /// How many of the first are arguments of the function.
    pub(super) arguments: u32,
    is_stale: bool,
}

impl<V> Default for Joins<V> {
    fn default() -> Self {
        Self { values: Vec::new(), arguments: 0, is_stale: false }
    }
}

impl<'c, C: EditCode + ?Sized> Editor<'c, C> {
    /// Reads the graph and the joins of `code`, in linear time.
    pub fn new(code: &'c mut C) -> Self {
        Self::observed(code, ())
    }
}

impl<'c, C: EditCode + ?Sized, O: Observer<C::Block>> Editor<'c, C, O> {
    /// Like [`new`](Editor::new), and tells `observer` of each change to the graph.
    pub fn observed(code: &'c mut C, observer: O) -> Self {
        let mut editor = Self {
            graph: GraphEditor::observed(code, observer),
            joins: Table::default(),
            rows: Table::default(),
            branch_results: ValueSet::<C>::new(),
            places: ValueMap::<C, _>::new(),
            stale: Vec::new(),
            replacements: ValueMap::<C, _>::new(),
            removed: InstSet::<C>::new(),
        };
        editor.read_joins();
        editor
    }

    /// Brings the code up to date, and lends it for reading.
    ///
    /// If values have been replaced or instructions removed, this takes linear time, and may change
    /// the order of a block's [`joins`](Self::joins).
    pub fn code(&mut self) -> &C {
        if self.replacements.is_empty() {
            self.write_back()
        } else {
            self.reread()
        }
        self.graph.ir
    }

    /// Brings the code up to date, as dropping the editor does.
    pub fn finish(self) {}

    /// The observer, for queries that change it.
    pub fn observer_mut(&mut self) -> &mut O {
        &mut self.graph.observer
    }

    /// The joins of `block`. Those of an entry begin with its parameters. The edits that read the
    /// whole function may change their order.
    pub fn joins(&self, block: C::Block) -> &[C::Value] {
        &self.joins[self.vertex(block)].values
    }

    /// What `edge` passes to each of the [`joins`](Self::joins) of its target.
    pub fn inputs(
        &self,
        edge: Edge<C::Block>,
    ) -> impl ExactSizeIterator<Item = InputOf<C>> + Clone {
        self.row(self.arc(edge))
    }

    /// What `edge` passes to the join at `index`.
    pub fn input(&self, edge: Edge<C::Block>, index: usize) -> InputOf<C> {
        self.resolve(self.rows[self.arc(edge)][index])
    }

    /// Makes `edge` pass `input` to the join at `index`. Give parallel edges the same inputs.
    pub fn set_input(&mut self, edge: Edge<C::Block>, index: usize, input: InputOf<C>) {
        let arc = self.arc(edge);
        self.rows[arc][index] = input;
        self.mark_stale(self.mirror.arcs[arc].to);
    }

    /// Adds a join with the type of `like` after the others of `block`, unless none may hold that.
    /// `input` is asked about each edge into the block, and must give parallel edges the same.
    pub fn add_join(
        &mut self,
        block: C::Block,
        like: C::Value,
        input: impl FnMut(Edge<C::Block>) -> InputOf<C>,
    ) -> Option<C::Value> {
        self.cfg().can_join(like).then_some(())?;
        let join = self.graph.ir.add_join(block, like);
        self.adopt_join(block, join, input);
        Some(join)
    }

    /// Removes the joins of `block` that are `unwanted`, but no argument of the function. Nothing may
    /// go on reading them: [replace](Self::replace_value) those that are read.
    pub fn remove_joins(
        &mut self,
        block: C::Block,
        mut unwanted: impl FnMut(C::Value) -> bool,
    ) -> bool {
        let vertex = self.vertex(block);
        let Joins { values, arguments, .. } = &mut self.joins[vertex];
        let stays = |(&value, index)| index < *arguments || !unwanted(value);
        let stays: Vec<bool> = values.iter().zip(0..).map(stays).collect();
        if !stays.contains(&false) {
            return false;
        }
        retain(values, &stays);
        self.graph.mirror.incoming(vertex).for_each(|arc| retain(&mut self.rows[arc], &stays));
        self.mark_stale(vertex);
        true
    }

    /// Makes all that reads `value` read `with` instead, which must be available there, and so is a
    /// value, a constant or undefined. The
    /// definition stays. A value that comes round to replacing itself becomes undefined.
    pub fn replace_value(&mut self, value: C::Value, with: InputOf<C>) {
        let with = Some(self.resolve(with)).filter(|&with| with != Input::Value(value));
        self.replacements.insert(value, Cell::new(with.unwrap_or(Input::Undefined)));
    }

    /// What `input` has come to, after the replacements that are yet to be written.
    pub fn resolve(&self, input: InputOf<C>) -> InputOf<C> {
        let next = |input| match input {
            Input::Value(value) => self.replacements.get(value),
            _ => None,
        };
        let (mut last, mut passed) = (input, input);
        while let Some(cell) = next(last) {
            last = cell.get();
        }
        while let Some(cell) = next(passed) {
            passed = cell.replace(last);
        }
        last
    }

    /// Changes the operands of `inst`, which stands in `block` and is no phi, as
    /// [`EditCode::replace_uses`] does, but leaves what it passes to joins.
    pub fn replace_uses(
        &mut self,
        block: C::Block,
        inst: C::Inst,
        with: impl Fn(C::Value) -> Option<InputOf<C>>,
    ) {
        let mut operands = Sink::new();
        self.cfg().operands(inst, &mut operands);
        if operands.items.iter().any(|(operand, _)| matches!(operand, Operand::Argument { .. })) {
            self.mark_successors_stale(self.vertex(block));
        }
        self.graph.ir.replace_uses(inst, &with);
    }

    /// Removes `inst`, which is no phi and no terminator. Nothing may go on reading its results.
    pub fn remove_instruction(&mut self, inst: C::Inst) {
        self.removed.insert(inst);
    }

    /// Moves instructions to the ends of blocks, as [`EditCode::move_instructions`] does. Move all
    /// in one call.
    pub fn move_instructions(&mut self, moves: &[(C::Inst, C::Block)]) {
        self.graph.ir.move_instructions(moves);
    }

    /// Takes note of a join that the IR has just added.
    pub(super) fn adopt_join(
        &mut self,
        block: C::Block,
        join: C::Value,
        mut input: impl FnMut(Edge<C::Block>) -> InputOf<C>,
    ) {
        let vertex = self.vertex(block);
        self.joins[vertex].values.push(join);
        for arc in self.graph.mirror.incoming(vertex) {
            self.rows[arc].push(input(self.graph.edge(arc)));
        }
        self.mark_stale(vertex);
    }

    pub(super) fn row(&self, arc: EditedEdge) -> impl ExactSizeIterator<Item = InputOf<C>> + Clone {
        self.rows[arc].iter().map(|&input| self.resolve(input))
    }

    /// Fills `places` for the joins of `vertex`.
    pub(super) fn index_joins(&mut self, vertex: EditedBlock) {
        self.places.clear();
        self.places.extend(self.joins[vertex].values.iter().copied().zip(0..));
    }

    /// Makes room for the blocks and edges that the graph has gained.
    pub(super) fn grow(&mut self) {
        self.joins.items.resize_with(self.graph.mirror.vertices.len(), Joins::default);
        self.rows.items.resize_with(self.graph.mirror.arcs.len(), Vec::new);
    }

    pub(super) fn mark_stale(&mut self, vertex: EditedBlock) {
        if !mem::replace(&mut self.joins[vertex].is_stale, true) {
            self.stale.push(vertex);
        }
    }

    pub(super) fn mark_successors_stale(&mut self, vertex: EditedBlock) {
        for arc in self.mirror.outgoing(vertex) {
            if !self.rows[arc].is_empty() {
                self.mark_stale(self.mirror.arcs[arc].to);
            }
        }
    }

    /// Tells the IR of the joins of `vertex`, if it is out of date.
    pub(super) fn write_joins(&mut self, vertex: EditedBlock) {
        if !mem::take(&mut self.joins[vertex].is_stale) || self.mirror.vertices[vertex].is_removed {
            return;
        }
        let edges: Vec<_> = self.mirror.incoming(vertex).map(|arc| self.edge(arc)).collect();
        let inputs: Vec<_> = self.mirror.incoming(vertex).flat_map(|arc| self.row(arc)).collect();
        let table = JoinTable { joins: &self.joins[vertex].values, edges: &edges, inputs: &inputs };
        self.graph.ir.set_joins(self.graph.names.id(vertex), table);
    }

    /// Brings the IR up to date, and the joins into its order.
    pub(super) fn reread(&mut self) {
        self.write_back();
        self.read_joins();
    }

    fn write_back(&mut self) {
        self.graph.remove_retired();
        mem::take(&mut self.stale).into_iter().for_each(|vertex| self.write_joins(vertex));
        if !self.replacements.is_empty() {
            self.replacements.keys().iter().for_each(|&v| _ = self.resolve(Input::Value(v)));
            self.graph.ir.replace_values(&|value| self.replacements.get(value).map(Cell::get));
            self.replacements.clear();
        }
        if !self.removed.is_empty() {
            self.graph.ir.remove_instructions(&|inst| self.removed.contains(inst));
            self.removed.clear();
        }
    }

    /// Reads all joins and their inputs from the IR. An input that it lacks is undefined.
    fn read_joins(&mut self) {
        self.grow();
        let Self { graph, joins, rows, branch_results, .. } = self;
        let (code, mirror, mut reader) = (&*graph.ir, &graph.mirror, JoinReader::<C>::new());
        // For the phi at hand, by predecessor.
        let mut passed = Table::filled(mirror.vertices.len(), Input::Undefined);
        let mut terminators = Vec::with_capacity(mirror.vertices.len());
        for vertex in graph.vertices() {
            let (parameters, last) =
                reader.read_block(code, graph.names.id(vertex), &mut joins[vertex].values);
            terminators.extend(last.map(|last| (vertex, last)));
            joins[vertex].arguments =
                parameters as u32 * u32::from(mirror.vertices[vertex].is_entry);
            for arc in mirror.incoming(vertex) {
                rows[arc].clear();
                rows[arc].resize(joins[vertex].values.len(), Input::Undefined);
            }
            for index in 0..reader.phis.len() {
                reader.read_inputs(code, reader.phis[index], |operand, input| {
                    if let Operand::Incoming { from, .. } = operand {
                        graph.names.number(from).into_iter().for_each(|from| passed[from] = input);
                    }
                });
                let sources = mirror.incoming(vertex).map(|arc| (arc, mirror.arcs[arc].from));
                sources
                    .clone()
                    .for_each(|(arc, from)| rows[arc][parameters + index] = passed[from]);
                sources.for_each(|(_, from)| passed[from] = Input::Undefined);
            }
        }
        for (vertex, last) in terminators {
            reader.read_inputs(code, last, |operand, input| match operand {
                Operand::Argument { slot, index, .. } => {
                    let row = &mut rows[mirror.outgoing(vertex).start.plus(slot)];
                    row.get_mut(index).into_iter().for_each(|old| *old = input);
                }
                _ => branch_results.extend(defined(operand)),
            });
        }
    }
}

fn retain<T>(items: &mut Vec<T>, stays: &[bool]) {
    let mut stays = stays.iter();
    items.retain(|_| stays.next() == Some(&true));
}

impl<'c, C: EditCode + ?Sized, O: Observer<C::Block>> Deref for Editor<'c, C, O> {
    type Target = GraphEditor<'c, C, O>;

    fn deref(&self) -> &Self::Target {
        &self.graph
    }
}

impl<C: EditCode + ?Sized, O: Observer<C::Block>> Drop for Editor<'_, C, O> {
    fn drop(&mut self) {
        self.write_back();
    }
}

impl<C: EditCode + ?Sized, O: Observer<C::Block>> fmt::Debug for Editor<'_, C, O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Editor").field(&self.graph).finish()
    }
}
