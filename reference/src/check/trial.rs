//! One function under a series of edits, and what must hold after each is written back.

use std::collections::HashMap;
use std::fmt::Debug;

use meetpoint::edit::{Block, Editor, Refusal, Value, WriteBack};
use meetpoint::meaning::{Access, Constant, Flags, Op, Type};

use super::code::require;
use super::{code_in_ssa_form, semantics};
use crate::Failure;

pub(super) struct Trial<'c, C: ?Sized, T, F> {
    code: &'c mut C,
    /// What was observed at the start, and how.
    observation: (T, F),
}

impl<'c, C, T, F> Trial<'c, C, T, F>
where
    C: WriteBack<Block: Debug, Inst: Debug, Value: Debug> + ?Sized,
    T: PartialEq + Debug,
    F: FnMut(&C) -> T,
{
    pub(super) fn new(code: &'c mut C, mut observe: F) -> Result<Self, Failure> {
        code_in_ssa_form(code)?;
        semantics(code)?;
        read(code).map_err(Failure::new)?;
        Ok(Self { observation: (observe(code), observe), code })
    }

    /// Runs `edit` and writes back. Reading again must give what was written.
    pub(super) fn step(
        &mut self,
        what: &str,
        edit: impl FnOnce(&mut Editor),
    ) -> Result<(), Failure> {
        let write = || {
            let mut editor = Editor::default();
            let origins = editor.read(&*self.code).map_err(|refusal| refusal.to_string())?;
            edit(&mut editor);
            let written = editor.written(&origins).map_err(|refusal| refusal.to_string())?;
            self.code.write_back(&written).map_err(|it| format!("`write_back` refuses: {it}"))?;
            code_in_ssa_form(self.code).map_err(|failure| failure.report)?;
            Comparison::new(&written, &read(self.code)?).run()
        };
        let outcome = { write }();
        self.conclude(what, outcome)
    }

    /// Runs `edit`, after which the code need not be in SSA form. Either side may refuse.
    pub(super) fn last_step(
        mut self,
        what: &str,
        edit: impl FnOnce(&mut Editor) -> Result<bool, Refusal>,
    ) -> Result<(), Failure> {
        _ = Editor::default().rewrite(self.code, |editor, _| edit(editor));
        self.conclude(what, Ok(()))
    }

    fn conclude(&mut self, what: &str, outcome: Result<(), String>) -> Result<(), Failure> {
        let outcome = outcome.and_then(|()| {
            let (before, observe) = &mut self.observation;
            let after = observe(self.code);
            require!(after == *before, "the function gives {after:?}, where it gave {before:?}");
            Ok(())
        });
        outcome.map_err(|fault| Failure::new(format!("after {what}: {fault}")))
    }
}

pub(super) fn read<C: WriteBack<Block: Debug> + ?Sized>(code: &C) -> Result<Editor, String> {
    let mut editor = Editor::default();
    editor.read(code).map_err(|refusal| format!("the function cannot be read: {refusal}"))?;
    Ok(editor)
}

/// Matches the reachable code that was written with what is read back, whatever the ids, the layout
/// and the order of joins. Joins that nothing reads are only counted.
struct Comparison<'e> {
    written: &'e Editor,
    found: &'e Editor,
    blocks: HashMap<Block, Block>,
    values: HashMap<Value, Value>,
    /// The values that must be the same, each pair with the written block that reads it.
    reads: Vec<(Block, Value, Value)>,
}

impl<'e> Comparison<'e> {
    fn new(written: &'e Editor, found: &'e Editor) -> Self {
        Self { written, found, blocks: HashMap::new(), values: HashMap::new(), reads: Vec::new() }
    }

    fn run(mut self) -> Result<(), String> {
        let outcome = self.match_blocks().and_then(|()| self.match_reads());
        let Self { written, found, .. } = self;
        outcome
            .map_err(|fault| format!("{fault}\nto be written:\n{written:?}\nread back:\n{found:?}"))
    }

    fn match_blocks(&mut self) -> Result<(), String> {
        let Self { written, found, .. } = *self;
        let counts = [written, found].map(|it| (it.layout().count(), it.entry_blocks().len()));
        require!(
            counts[0] == counts[1],
            "the blocks and entries number {:?}, not {:?}",
            counts[1],
            counts[0]
        );
        let entries = written.entry_blocks().iter().zip(found.entry_blocks());
        let mut pending: Vec<_> = entries.map(|(&a, &b)| (a, b)).collect();
        while let Some((a, b)) = pending.pop() {
            if let Some(known) = self.blocks.insert(a, b) {
                require!(known == b, "an edge to {a:?} leads elsewhere");
                continue;
            }
            require!(written.out_degree(a) == found.out_degree(b), "{a:?} has other edges");
            require!(written.joins(a).len() == found.joins(b).len(), "{a:?} has other joins");
            pending.extend(written.successors_of(a).zip(found.successors_of(b)));
            let joins = written.joins(a).iter().copied().zip(found.joins(b).iter().copied());
            self.values.extend(joins.filter(|it| written.is_argument(it.0)));
            let [own, other] = [(written, a), (found, b)]
                .map(|(it, block)| Vec::from_iter(it.instructions_of(block)));
            require!(own.len() == other.len(), "{a:?} has other instructions");
            for (x, y) in own.into_iter().zip(other) {
                let (expected, is) = (shape(written, x), shape(found, y));
                require!(expected == is, "{x:?} of {a:?} is {is:?}, not {expected:?}");
                let results = written.results(x).iter().zip(found.results(y));
                self.values.extend(results.map(|(&x, &y)| (x, y)));
                // An opaque instruction need not list the constants that have replaced its operands.
                let reads = [(written, x), (found, y)].map(|(editor, inst)| {
                    let is_listed =
                        |&it: &Value| !editor.op(inst).is_opaque() || editor.constant(it).is_none();
                    Vec::from_iter(editor.operands_of(inst).filter(is_listed))
                });
                require!(reads[0].len() == reads[1].len(), "{x:?} of {a:?} has other operands");
                self.reads.extend(reads[0].iter().zip(&reads[1]).map(|(&x, &y)| (a, x, y)));
            }
        }
        Ok(())
    }

    fn match_reads(&mut self) -> Result<(), String> {
        let Self { written, found, .. } = *self;
        while let Some((block, x, y)) = self.reads.pop() {
            let is_same = match (written.constant(x), self.values.get(&x)) {
                (Some(x), _) => found.constant(y).is_some_and(|y| may_be_written_as(x, y)),
                (_, Some(&known)) => known == y,
                _ => self.match_joins(x, y).is_some(),
            };
            require!(is_same, "{block:?} reads {:?} for {:?}", found.term(y), written.term(x));
        }
        Ok(())
    }

    fn match_joins(&mut self, x: Value, y: Value) -> Option<()> {
        let Self { written, found, .. } = *self;
        let (a, b) = (written.home(x)?, found.home(y)?);
        let i = written.joins(a).iter().position(|&join| join == x)?;
        let j =
            found.joins(b).iter().position(|&join| join == y).filter(|_| self.blocks[&a] == b)?;
        self.values.insert(x, y);
        for edge in written.incoming_edges(a) {
            let Some(&from) = self.blocks.get(&edge.from) else { continue };
            let other = found.input(meetpoint::Edge { from, slot: edge.slot }, j);
            self.reads.push((edge.from, written.input(edge, i), other));
        }
        Some(())
    }
}

/// All that an instruction is, apart from its operands. Promises may be lost or found.
fn shape(editor: &Editor, inst: meetpoint::edit::Inst) -> (Op, Flags, [i64; 2], Vec<Type>) {
    let types = editor.results(inst).iter().map(|&result| editor.ty(result)).collect();
    let flags = editor.flags(inst).without(Flags::PROMISES | Flags::NEVER_FAILS);
    let Access { size, offset, .. } = *editor.access(inst);
    (editor.op(inst), flags, [size.into(), offset.into()], types)
}

/// An IR may pick what is undefined, and may number afresh what only it knows.
fn may_be_written_as(written: &Constant, found: &Constant) -> bool {
    use Constant::*;
    match (written, found) {
        (Made(..), Made(..)) | (Other(..), Other(..)) => true,
        (Pointer(a), Pointer(b)) => a.offset == b.offset && a.ty == b.ty,
        // An integer may turn out to be the address of something.
        (Int(_), Pointer(_)) => written.ty() == found.ty(),
        _ => written.may_become(found),
    }
}
