//! Unpacking, which reads the numbers in the order that `pack.rs` writes them.

use alloc::vec::Vec;
use core::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use super::numbers::{Reader, Series};
use super::*;
use crate::edit::editor::{BlockData, Definition, EdgeData, InstData, List, ValueData};
use crate::edit::loop_notes::Mark;
use crate::edit::{BlockRule, EdgeRule, Value};
use crate::index::{Index, Packed, Table};

impl PackedEditor {
    /// The working copy, in linear time.
    pub fn unpack(&self) -> Editor {
        let (rest, counts) = (&*self.rest, self.counts);
        // Most are edited next, and would then be copied at once.
        let room = |count: usize| count + count / 4 + 8;
        let mut editor = Editor {
            entries: rest.entries.clone(),
            first_block: (counts.blocks > 0).then_some(Block(0)).into(),
            blocks: Table::with_capacity(room(counts.blocks)),
            edges: Table::with_capacity(room(counts.edges)),
            insts: Table::with_capacity(room(counts.lines)),
            values: Table::with_capacity(room(counts.values)),
            pool: Vec::with_capacity(room(counts.pool)),
            extras: rest.extras.clone(),
            locations: rest.locations.clone(),
            roles: rest.roles.clone(),
            tags: rest.tags.clone(),
            fields: rest.fields.clone(),
            constants: rest.constants.clone(),
            interned: HashTable::with_capacity(rest.constants.len()),
            loop_notes: rest.loop_notes.clone(),
            made_constants: rest.made_constants.clone(),
            heirs: rest.heirs.clone(),
            ..rest.settings()
        };
        editor.mirror.blocks = Table::filled(counts.blocks, Default::default());
        editor.mirror.edges = Table::with_capacity(room(counts.edges));
        rest.entries.iter().for_each(|&entry| editor.mirror.blocks[entry].is_entry = true);
        let (mut numbers, mut targets) = (Reader::new(&self.numbers), Vec::new());
        (0..counts.blocks).for_each(|_| self.block(&mut editor, &mut numbers, &mut targets));
        (0..counts.values).for_each(|_| value(&mut editor, &mut numbers));
        editor
    }

    fn block(&self, editor: &mut Editor, numbers: &mut Reader<'_>, targets: &mut Vec<Block>) {
        let block = editor.blocks.end();
        let rule = [BlockRule::Free, BlockRule::Pinned, BlockRule::Named][numbers.get() as usize];
        let (origin, joins) = (numbers.get_id(Series::BlockOrigin), list(editor, numbers));
        targets.clear();
        for _ in 0..numbers.get() {
            targets.push(numbers.get_id(Series::Target).or_out_of_bounds());
            let rule =
                [EdgeRule::Free, EdgeRule::SplitOnly, EdgeRule::Fixed][numbers.get() as usize];
            let mark = numbers.get().checked_sub(1).map(|mark| Mark::new(mark as usize)).into();
            let inputs = list(editor, numbers);
            editor.edges.push(EdgeData { inputs, rule, mark });
        }
        editor.mirror.connect(block, targets);
        let lines = editor.insts.len()..editor.insts.len() + numbers.get() as usize;
        let line = |index: usize| Packed::from(lines.contains(&index).then(|| Inst::new(index)));
        for index in lines.clone() {
            let Kind { head, state, is_read, result_count, extra } =
                self.kinds[numbers.get() as usize];
            let (origin, frame) = (numbers.get_id(Series::Origin), numbers.get_id(Series::Frame));
            let (copy, List { start, len, .. }) = (numbers.get(), list(editor, numbers));
            editor.insts.push(InstData {
                head,
                start,
                result_count,
                state,
                is_read,
                operand_count: len - u32::from(result_count),
                extra,
                block: Packed::some(block),
                previous: line(index.wrapping_sub(1)),
                next: line(index + 1),
                origin,
                frame,
                copy,
            });
        }
        let at =
            |index: usize| Packed::from((index < self.counts.blocks).then(|| Block::new(index)));
        let (previous, next) = (at(block.index().wrapping_sub(1)), at(block.index() + 1));
        let (first, last) = (line(lines.start), line(lines.end - 1));
        editor.blocks.push(BlockData { joins, first, last, previous, next, rule, origin });
    }
}

#[inline]
fn list(editor: &mut Editor, numbers: &mut Reader<'_>) -> List {
    List::new(
        &mut editor.pool,
        (0..numbers.get()).map(|_| Value(numbers.get_next(Series::Operand))),
    )
}

fn value(editor: &mut Editor, numbers: &mut Reader<'_>) {
    let (value, bits) = (editor.values.end(), numbers.get());
    let definition = match bits >> VALUE_BITS {
        0 => Definition::None,
        1 => Definition::Result(Inst(numbers.get_next(Series::Definer))),
        2 => Definition::Join(Block(numbers.get_next(Series::Home))),
        3 => {
            let index = editor.interned.len();
            let hash = FxBuildHasher.hash_one(editor.constants[index]);
            editor.interned.insert_unique(hash, value, |_| unreachable!("there is room for all"));
            Definition::Constant(index as u32)
        }
        4 => Definition::Argument(Block(numbers.get_next(Series::Home)), numbers.get()),
        _ => Definition::EdgeResult(Inst(numbers.get_next(Series::Definer)), numbers.get()),
    };
    editor.values.push(ValueData {
        definition,
        ty: join_type([numbers.get(), numbers.get()]),
        uses: numbers.get(),
        namesake: numbers.get_id(Series::Namesake),
        forward: if bits & IS_REPLACED == 0 { value.0 } else { numbers.get() }.into(),
        is_read: bits & IS_READ != 0,
        can_join: bits & CANNOT_JOIN == 0,
        is_early: bits & IS_EARLY != 0,
        stands_for_join: bits & STANDS_FOR_JOIN != 0,
    });
}
