//! `if`, `switch` and `loop` statements for any graph.
//!
//! # Algorithm
//!
//! Irreducible cycles first get the dispatches that [`Structure`](super::Structure) gives them. The
//! statements then follow the dominator tree, as in Ramsey's "Beyond Relooper": a block with one way in
//! stands in the arm that leads to it, and one with several after its dominator. We add three things, so
//! that the result reads well. An arm that leaves is a guard, and the other arm follows it. What comes after a
//! loop stands after it. And a jump leaves a scope that is there anyway, before it gets a `block` of its own.
//!
//! In the strict style, any other jump puts its target in a flag, and the statements on its way test that.
//!
//! # Complexity
//!
//! O(m log m) time for `m` edges. No block is copied, and there are O(m) steps.

mod graph;
mod jumps;
mod labelled;
mod layout;
mod strict;
mod tree;

use alloc::vec::Vec;
use core::fmt;
use core::ops::Range;

pub use self::tree::{Arm, Arms, Sequence, Statement};
use self::{graph::Reducible, jumps::Jumps, layout::Layout};
use crate::Cfg;
use crate::function::Flow;
use crate::index::{Block, Index};

/// Which statements may be used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Style {
    /// For Wasm, JavaScript, Java and Rust. Any scope can be left, and a reducible graph needs no flag.
    #[default]
    Labelled,
    /// For shaders. There is no `Block`, and a `Break` or a `Continue` names the innermost loop.
    Strict,
}

/// How to make [`Statements`].
pub struct Options<'a, B> {
    style: Style,
    keeps_edges_apart: bool,
    fall_through: Option<&'a dyn Fn(B) -> Option<usize>>,
}

impl<B> From<Style> for Options<'_, B> {
    fn from(style: Style) -> Self {
        Self { style, keeps_edges_apart: false, fall_through: None }
    }
}

impl<'a, B> Options<'a, B> {
    /// Gives each edge an arm of its own. Otherwise parallel edges share one, which is wrong for an emitter
    /// if they can pass different arguments.
    #[must_use]
    pub fn with_edges_apart(self) -> Self {
        Self { keeps_edges_apart: true, ..self }
    }

    /// Has `slot` say which successor a block would rather fall into. That one's arm comes first, and holds
    /// its code if no other edge leads there.
    #[must_use]
    pub fn with_fall_through(self, slot: &'a dyn Fn(B) -> Option<usize>) -> Self {
        Self { fall_through: Some(slot), ..self }
    }
}

impl<B> fmt::Debug for Options<'_, B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Options").field("style", &self.style).finish_non_exhaustive()
    }
}

/// A graph as statements: a flat list of [`steps`](Self::steps), or a [`tree`](Self::tree).
///
/// If the graph has several entries, set flag 0 to the index of one before the first step. No other flag is
/// read before it is set.
///
/// ```
/// use meetpoint::structure::statements::{Statements, Step::*, Style};
///
/// // 0; while (1) 2; 3
/// let graph: [&[usize]; 4] = [&[1], &[2, 3], &[1], &[]];
/// let statements = Statements::new(&meetpoint::from_fn([0], |b, out| out.extend(graph[b])), Style::Strict);
///
/// assert!(statements.steps().eq([
///     Code(0),
///     Loop { merge: Some(3), goes_on: Some(0) },
///     Code(1),
///     Branch { flag: None, merge: Some(2) },
///     Arm(&[1]),
///     Break(1),
///     Arm(&[0]),
///     End,
///     Code(2),
///     End,
///     Code(3),
/// ]));
/// ```
#[derive(Clone)]
pub struct Statements<B> {
    /// In layout order. A number past them is a dispatch.
    blocks: Vec<B>,
    list: List,
}

/// One step of [`Statements`]. A `Block`, a `Loop` and a `Branch` each open a *scope*.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Step<'a, B> {
    /// Runs a block. If it has several successors it picks one, and a `Branch` follows. With none the run ends.
    Code(B),
    /// A scope that is there to be left.
    Block,
    /// A scope that starts again when a run reaches its `End`.
    Loop {
        /// Its merge point: the block that a run comes to from its end, unless a flag makes it pass that by.
        /// Nested scopes may share one.
        merge: Option<B>,
        /// If it is a `while`, the slot on which it goes on. Its first six steps are then `Code`, `Branch`, an
        /// `Arm` with only a `Break` of this loop, an empty `Arm`, and `End`.
        goes_on: Option<u32>,
    },
    /// Goes to one of its arms, or past its `End` if none has the case.
    Branch {
        /// The flag that it tests. With none it goes by the slot that the last `Code` picked, and each slot
        /// is a case of some arm.
        flag: Option<u32>,
        /// Its merge point, as for a loop. A test for a jump that is under way has none.
        merge: Option<B>,
    },
    /// Starts an arm, for these cases. A run that reaches the next arm leaves the branch.
    Arm(&'a [u32]),
    /// Closes the innermost scope.
    End,
    /// Leaves an enclosing scope of any kind, counting outwards from 0.
    Break(u32),
    /// Restarts an enclosing loop, counting scopes likewise.
    Continue(u32),
    /// Sets a flag.
    Set {
        /// Which.
        flag: u32,
        /// To what.
        value: u32,
    },
}

/// A [`Step`], in numbers.
#[derive(Clone, PartialEq)]
enum Item {
    Code(Block),
    Block,
    Loop(Option<Block>),
    Branch(Option<u32>, Option<Block>),
    Arm(Range<u32>),
    End,
    Break(u32),
    Continue(u32),
    Set(u32, u32),
}

#[derive(Clone, Default)]
struct List {
    items: Vec<Item>,
    cases: Vec<u32>,
    /// For a step that opens a scope, its `End`; and for an arm, the next arm or that `End`.
    ends: Vec<u32>,
    flag_count: u32,
}

impl<B: Copy> Statements<B> {
    /// Makes statements of the reachable blocks of `cfg`, in a [`Style`] or with more [`Options`].
    pub fn new<'a, G: Cfg<Block = B> + ?Sized>(cfg: &G, options: impl Into<Options<'a, B>>) -> Self
    where
        B: 'a,
    {
        let ((flow, names), Options { style, keeps_edges_apart, fall_through }) =
            (Flow::read(cfg), options.into());
        let first_slot = |block: Block| fall_through?(*names.ids.get(block.index())?);
        let list = List::new(flow, style, keeps_edges_apart, &first_slot);
        Self { blocks: names.ids, list }
    }

    /// The steps, in order.
    pub fn steps(
        &self,
    ) -> impl DoubleEndedIterator<Item = Step<'_, B>> + ExactSizeIterator + Clone {
        (0..self.list.items.len()).map(|index| self.step(index))
    }

    /// The same statements, nested. Their depth can be that of the input, so walk them with a stack.
    pub fn tree(&self) -> Sequence<'_, B> {
        Sequence { all: self, steps: 0..self.list.items.len() }
    }

    /// How many flags there are, which is at most two. They are numbered from 0.
    pub fn flag_count(&self) -> usize {
        self.list.flag_count as usize
    }

    fn step(&self, index: usize) -> Step<'_, B> {
        let name = |block: &Option<Block>| self.blocks.get((*block)?.index()).copied();
        match &self.list.items[index] {
            Item::Code(block) => Step::Code(self.blocks[block.index()]),
            Item::Block => Step::Block,
            Item::Loop(merge) => {
                Step::Loop { merge: name(merge), goes_on: self.list.goes_on(index) }
            }
            Item::Branch(flag, merge) => Step::Branch { flag: *flag, merge: name(merge) },
            Item::Arm(cases) => Step::Arm(self.list.cases(cases)),
            Item::End => Step::End,
            &Item::Break(depth) => Step::Break(depth),
            &Item::Continue(depth) => Step::Continue(depth),
            &Item::Set(flag, value) => Step::Set { flag, value },
        }
    }
}

impl List {
    fn new(
        flow: Flow,
        style: Style,
        keeps_edges_apart: bool,
        first_slot: &dyn Fn(Block) -> Option<usize>,
    ) -> Self {
        let graph = Reducible::new(flow);
        let Layout { marks, cases } = Layout::new(&graph, style, keeps_edges_apart, first_slot);
        let jumps = Jumps::new(&marks, graph.flow.block_count(), style);
        let mut list = Self { cases, flag_count: graph.has_dispatch().into(), ..Self::default() };
        match style {
            Style::Labelled => labelled::write(&marks, jumps, &mut list),
            Style::Strict => strict::write(&marks, &jumps, &mut list),
        }
        list.find_ends();
        list
    }

    fn cases(&self, range: &Range<u32>) -> &[u32] {
        &self.cases[range.start as usize..range.end as usize]
    }

    fn find_ends(&mut self) {
        // For each open scope: its first step, and its last arm.
        let mut open: Vec<[usize; 2]> = Vec::new();
        self.ends = alloc::vec![0; self.items.len()];
        for (index, item) in self.items.iter().enumerate() {
            match (item, open.last_mut()) {
                (Item::Block | Item::Loop(_) | Item::Branch(..), _) => open.push([index; 2]),
                (Item::Arm(_), Some([_, arm])) => {
                    self.ends[core::mem::replace(arm, index)] = index as u32
                }
                (Item::End, _) => {
                    open.pop().into_iter().flatten().for_each(|it| self.ends[it] = index as u32)
                }
                _ => {}
            }
        }
    }

    fn goes_on(&self, index: usize) -> Option<u32> {
        use Item::*;
        match &self.items[index + 1..] {
            [Code(_), Branch(None, _), Arm(leaving), Break(1), Arm(onward), End, ..]
                if leaving.len() + onward.len() == 2 =>
            {
                Some(self.cases(onward)[0])
            }
            _ => None,
        }
    }
}

impl<B: Copy + fmt::Debug> fmt::Debug for Statements<B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.steps()).finish()
    }
}
