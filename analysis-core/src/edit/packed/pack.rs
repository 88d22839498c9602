//! Packing: each block with its joins, edges and lines, and then the values.

use alloc::boxed::Box;
use alloc::vec;
use alloc::vec::Vec;
use core::hash::Hash;

use hashbrown::HashMap;
use rustc_hash::FxBuildHasher;

use super::numbers::{Series, Writer};
use super::*;
use crate::edit::Value;
use crate::edit::editor::{Definition, Extra, InstData, add_run, run_of};
use crate::edit::loop_notes::Mark;
use crate::index::{Index, Packed, Table};
use crate::meaning::Detail;

impl Editor {
    /// The same function, in a form that takes little memory, in linear time. What has been removed or
    /// replaced is left out, and the rest has new ids once it is [unpacked](PackedEditor::unpack). It has no
    /// analyses, and no [observer](Self::notify).
    pub fn pack(&self) -> PackedEditor {
        let mut packer = Packer::new(self);
        self.layout().for_each(|block| packer.block(block));
        packer.finish()
    }

    /// What the value that was read as `value` has come to.
    pub(crate) fn heir(&self, value: Value) -> Option<Value> {
        let heir = self.heirs.as_ref().map_or(Some(value), |heirs| heirs[value.index()].get());
        Some(self.resolve(heir?))
    }
}

struct Packer<'e> {
    editor: &'e Editor,
    rest: Editor,
    counts: Counts,
    out: Writer,
    /// The new id of all that stays, by its old one.
    blocks: Table<Block, Packed<Block>>,
    insts: Table<Inst, Packed<Inst>>,
    values: Table<Value, Packed<Value>>,
    marks: HashMap<Mark, Mark, FxBuildHasher>,
    extras: Vec<u32>,
    /// The old ids of the values that have new ones.
    kept: Vec<Value>,
    kinds: Vec<Kind>,
    kind_numbers: HashMap<Kind, u32, FxBuildHasher>,
}

impl<'e> Packer<'e> {
    /// Numbers the blocks, the lines and their extras. Values are numbered as they are met.
    fn new(editor: &'e Editor) -> Self {
        let mut blocks = Table::filled(editor.blocks.len(), Packed::NONE);
        let mut insts = Table::filled(editor.insts.len(), Packed::NONE);
        let (mut counts, mut has_extra) = (Counts::default(), vec![false; editor.extras.len()]);
        for block in editor.layout() {
            blocks[block] = Packed::some(Block::new(counts.blocks));
            counts.blocks += 1;
            for line in editor.lines(block) {
                insts[line] = Packed::some(Inst::new(counts.lines));
                has_extra[editor.insts[line].extra as usize] = true;
                counts.lines += 1;
            }
        }
        let (mut rest, mut out) = (editor.settings(), Writer::default());
        let extras = share_extras(editor, &has_extra, &mut rest);
        out.bytes.reserve(16 * counts.lines);
        let values = Table::filled(editor.values.len(), Packed::NONE);
        let (kept, marks) = (Vec::with_capacity(2 * counts.lines), HashMap::default());
        let kinds = Vec::with_capacity(counts.lines.min(100));
        let kind_numbers = HashMap::with_capacity_and_hasher(kinds.capacity(), FxBuildHasher);
        Self {
            editor,
            rest,
            counts,
            out,
            blocks,
            insts,
            values,
            marks,
            extras,
            kept,
            kinds,
            kind_numbers,
        }
    }

    #[inline]
    fn number(&mut self, old: Value) -> Value {
        if self.values[old].get().is_none() {
            self.values[old] = Packed::some(Value::new(self.kept.len()));
            self.kept.push(old);
        }
        self.values[old].or_out_of_bounds()
    }

    #[inline]
    fn list(&mut self, values: impl ExactSizeIterator<Item = Value>) {
        self.out.put(values.len() as u32);
        self.counts.pool += values.len();
        for value in values {
            let new = self.number(value);
            self.out.put_next(Series::Operand, new.0);
        }
    }

    fn block(&mut self, block: Block) {
        let (editor, data) = (self.editor, self.editor.blocks[block]);
        self.out.put(data.rule as u32);
        self.out.put_id(Series::BlockOrigin, data.origin);
        self.list(editor.joins(block).iter().copied());
        self.out.put(editor.out_degree(block) as u32);
        for edge in editor.mirror.outgoing(block) {
            let data = editor.edges[edge];
            let mark = data.mark.get().map(|old| {
                let adopt = || self.rest.loop_notes.adopt_one(&editor.loop_notes, old);
                self.marks.entry(old).or_insert_with(adopt).index() as u32
            });
            self.out.put_id(Series::Target, self.blocks[editor.mirror.edges[edge].to]);
            self.out.put(data.rule as u32);
            self.out.put(mark.map_or(0, |mark| mark + 1));
            self.list(editor.row(edge));
            self.counts.edges += 1;
        }
        let count = |line: Packed<Inst>| self.insts[line.or_out_of_bounds()].or_out_of_bounds().0;
        self.out.put(count(data.last) + 1 - count(data.first));
        editor.lines(block).for_each(|line| self.line(&editor.insts[line]));
    }

    #[inline]
    fn line(&mut self, data: &InstData) {
        let (editor, InstData { head, state, is_read, result_count, .. }) = (self.editor, *data);
        let kind =
            Kind { head, state, is_read, result_count, extra: self.extras[data.extra as usize] };
        self.out.put(*self.kind_numbers.entry(kind).or_insert_with(|| {
            self.kinds.push(kind);
            self.kinds.len() as u32 - 1
        }));
        self.out.put_id(Series::Origin, data.origin);
        self.out.put_id(Series::Frame, data.frame);
        self.out.put(data.copy);
        let all = editor.pool[data.results().start..data.operands().end].iter().enumerate();
        self.list(all.map(|(index, &value)| {
            // A writer must still be able to tell an operand that was no constant when it was read.
            let now = editor.resolve(value);
            let stays =
                now == value || index < result_count.into() || editor.constant(now).is_some();
            if stays { value } else { now }
        }));
    }

    fn value(&mut self, old: Value) {
        let (data, now) = (&self.editor.values[old], self.editor.resolve(old));
        let (block, inst) = (|it| self.blocks[it], |it| self.insts[it]);
        let (kind, home, definer, index) = match data.definition {
            Definition::None => (0, Packed::NONE, Packed::NONE, None),
            Definition::Result(it) => (1, Packed::NONE, inst(it), None),
            Definition::Join(it) => (2, block(it), Packed::NONE, None),
            Definition::Constant(index) => {
                self.rest.constants.push(self.editor.constants[index as usize]);
                (3, Packed::NONE, Packed::NONE, None)
            }
            Definition::Argument(it, index) => (4, block(it), Packed::NONE, Some(index)),
            Definition::EdgeResult(it, slot) => (5, Packed::NONE, inst(it), Some(slot)),
        };
        let is_defined = kind == 3 || home.get().is_some() || definer.get().is_some();
        let bit = |bit, is_set| bit * u32::from(is_set);
        self.out.put(
            bit(kind << VALUE_BITS, is_defined)
                | bit(IS_READ, data.is_read)
                | bit(CANNOT_JOIN, !data.can_join)
                | bit(IS_EARLY, data.is_early)
                | bit(STANDS_FOR_JOIN, data.stands_for_join)
                | bit(IS_REPLACED, now != old),
        );
        home.get().into_iter().for_each(|it| self.out.put_next(Series::Home, it.0));
        definer.get().into_iter().for_each(|it| self.out.put_next(Series::Definer, it.0));
        index.filter(|_| is_defined).into_iter().for_each(|index| self.out.put(index));
        split_type(data.ty).into_iter().for_each(|part| self.out.put(part));
        self.out.put(data.uses);
        self.out.put_id(Series::Namesake, data.namesake);
        if now != old {
            let now = self.number(now);
            self.out.put(now.0);
        }
    }

    fn finish(mut self) -> PackedEditor {
        let editor = self.editor;
        for &(constant, block) in &editor.made_constants {
            let made = self.blocks[block].get().map(|block| (self.number(constant), block));
            self.rest.made_constants.extend(made);
        }
        while let Some(&value) = self.kept.get(self.counts.values) {
            self.value(value);
            self.counts.values += 1;
        }
        let Self { mut rest, blocks, insts, values, counts, out, kinds, .. } = self;
        let heir = |index| editor.heir(Value::new(index)).map_or(Packed::NONE, |it| values[it]);
        rest.heirs = Some((0..editor.read_values).map(heir).collect());
        rest.entries = editor.entries.iter().map(|&it| blocks[it].or_out_of_bounds()).collect();
        let strays = editor.loop_notes.strays.iter();
        rest.loop_notes.strays =
            strays.filter_map(|&(it, note)| Some((insts[it].get()?, note))).collect();
        // A copy has no room to spare.
        rest.constants = rest.constants.clone();
        let (kinds, numbers) = (kinds.as_slice().into(), out.bytes.as_slice().into());
        PackedEditor { rest: Box::new(rest), counts, kinds, numbers }
    }
}

/// Gives `rest` one of each extra that `is_used`, and returns their new numbers. Most are accesses of a few kinds.
fn share_extras(editor: &Editor, is_used: &[bool], rest: &mut Editor) -> Vec<u32> {
    let mut known = HashMap::<_, _, FxBuildHasher>::default();
    rest.extras.push(Extra::default());
    let number = |(index, old): (usize, &Extra)| {
        if index == 0 || !is_used[index] {
            return 0;
        }
        let (locations, roles) =
            (run_of(&editor.locations, &old.locations), run_of(&editor.roles, &old.roles));
        let (fields, tags) = (run_of(&editor.fields, &old.fields), run_of(&editor.tags, &old.tags));
        *known.entry((comparable(old.detail), locations, roles, fields, tags)).or_insert_with(
            || {
                rest.extras.push(Extra {
                    detail: old.detail,
                    locations: add_run(&mut rest.locations, locations),
                    roles: add_run(&mut rest.roles, roles),
                    fields: add_run(&mut rest.fields, fields),
                    tags: add_run(&mut rest.tags, tags),
                });
                rest.extras.len() as u32 - 1
            },
        )
    };
    let numbers = editor.extras.iter().enumerate().map(number).collect();
    // A copy has no room to spare.
    (rest.extras, rest.locations, rest.roles) =
        (rest.extras.clone(), rest.locations.clone(), rest.roles.clone());
    numbers
}

/// `detail`, with its folding known by its address.
fn comparable(detail: Detail) -> impl Eq + Hash {
    let Detail {
        access,
        key,
        folding,
        uncaptured,
        unwinding,
        inlining,
        is_irregular,
        grows_stack,
        bounds,
    } = detail;
    (
        access,
        key,
        folding.map(|it| it as usize),
        uncaptured,
        unwinding,
        inlining,
        is_irregular,
        grows_stack,
        bounds,
    )
}
