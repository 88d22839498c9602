//! The trait by which a result follows edits.

use alloc::boxed::Box;

use super::{Block, Editor};
use crate::Edge;

/// Something that is told of each change that an editor makes to a graph, just after it is made.
///
/// The calls tell enough to keep a copy of the graph, slots included. `()` ignores them, and a pair
/// tells both of its parts.
///
/// ```
/// use meetpoint::Edge;
/// use meetpoint::edit::{Editable, Observer};
/// use meetpoint_reference::ssa::{EditableProgram, Joins};
///
/// /// How many blocks have been gained.
/// struct Growth(isize);
///
/// impl<B> Observer<B> for Growth {
///     fn inserted_block(&mut self, _: B, _: &[Edge<B>], _: B) { self.0 += 1 }
///     fn split_block(&mut self, _: B, _: B) { self.0 += 1 }
///     fn added_block(&mut self, _: B, _: &[B]) { self.0 += 1 }
///     fn merged_blocks(&mut self, _: B, _: B) { self.0 -= 1 }
///     fn removed_blocks(&mut self, blocks: &[B]) { self.0 -= blocks.len() as isize }
///     fn redirected(&mut self, _: Edge<B>, _: B, _: B) {}
///     fn replaced_successors(&mut self, _: B, _: &[B], _: &[B]) {}
/// }
///
/// let mut growth = Growth(0);
/// EditableProgram::new("b0: jump b1\nb1: return".parse()?, Joins::Phis).edit(|editor| {
///     editor.notify(&mut growth);
///     editor.split_edge(Edge { from: editor.entry_blocks()[0], slot: 0 });
///     editor.notify(&mut growth);
/// })?;
/// assert_eq!(growth.0, 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait Observer<B> {
    /// `edges`, which led to `target`, now lead to the new `block`, whose one edge leads there.
    fn inserted_block(&mut self, block: B, edges: &[Edge<B>], target: B);

    /// The edges out of `block` now leave the new block `tail`, and its one edge leads there.
    fn split_block(&mut self, block: B, tail: B);

    /// `second` is gone, and its edges leave `first`, in place of the one edge between them.
    fn merged_blocks(&mut self, first: B, second: B);

    /// `edge`, which led to `old`, now leads to `new`.
    fn redirected(&mut self, edge: Edge<B>, old: B, new: B);

    /// The successors of `block` were `old`, and are now `new`.
    fn replaced_successors(&mut self, block: B, old: &[B], new: &[B]);

    /// There is a new `block`, with these `successors` and no edge into it.
    fn added_block(&mut self, block: B, successors: &[B]);

    /// `blocks`, which were unreachable, are gone with their edges.
    fn removed_blocks(&mut self, blocks: &[B]);
}

macro_rules! tell {
    ($(fn $method:ident($($name:ident: $ty:ty),*);)*) => {
        impl<B> Observer<B> for () {
            $(fn $method(&mut self, $(_: $ty),*) {})*
        }
        impl<B, O: Observer<B> + ?Sized> Observer<B> for &mut O {
            $(fn $method(&mut self, $($name: $ty),*) { (**self).$method($($name),*) })*
        }
        impl<B: Copy, O: Observer<B>, P: Observer<B>> Observer<B> for (O, P) {
            $(fn $method(&mut self, $($name: $ty),*) {
                self.0.$method($($name),*);
                self.1.$method($($name),*);
            })*
        }
    };
}

tell! {
    fn inserted_block(block: B, edges: &[Edge<B>], target: B);
    fn split_block(block: B, tail: B);
    fn merged_blocks(first: B, second: B);
    fn redirected(edge: Edge<B>, old: B, new: B);
    fn replaced_successors(block: B, old: &[B], new: &[B]);
    fn added_block(block: B, successors: &[B]);
    fn removed_blocks(blocks: &[B]);
}

/// One call to an [`Observer`], kept for later.
pub(super) type Notice = Box<dyn FnOnce(&mut dyn Observer<Block>) + Send + Sync>;

impl Editor {
    /// Tells `observer` of each change to the graph since the last call, so that it is current again.
    /// The first call only starts the record.
    pub fn notify(&mut self, observer: &mut impl Observer<Block>) {
        self.notices.get_or_insert_default().drain(..).for_each(|notice| notice(observer));
    }

    /// Comes with every change to the graph. `notice` is called only if a record is kept.
    #[inline]
    pub(super) fn graph_changed(&mut self, notice: impl FnOnce(&Self) -> Notice) {
        self.changed();
        self.cache.forget_graph();
        if let Some(notice) = self.notices.is_some().then(|| notice(self)) {
            self.notices.get_or_insert_default().push(notice);
        }
    }
}
