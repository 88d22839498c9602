//! SSA construction for a front end that needs each operand at once.

use alloc::vec::Vec;
use core::fmt;

use super::{Editor, Refusal, WriteBack};
use crate::ssa::{Builder, PendingPhi, Phi, Reaching};
use crate::{Edge, IdMap, Numbering};

/// A [`Builder`] whose reads give the IR's own values, and that adds the joins itself.
///
/// Where the answer to a read is not known yet, the front end emits a *placeholder*: any instruction
/// or join that defines a value of the variable's type, and nothing else. When the function is whole,
/// [`finish`](Self::finish) replaces and removes them all, or [`into_plan`](Self::into_plan) says how to. Otherwise the steps are a `Builder`'s.
///
/// It is generic over the numberings of blocks, variables and values. The manual has an example.
#[derive(Clone)]
pub struct ValueBuilder<B: Numbering, X: Numbering, V: Numbering> {
    builder: Builder<B, X, V>,
    /// What each stands for.
    placeholders: IdMap<V, Reaching<V::Id, PendingPhi>>,
    /// The same, in the order in which they were made.
    made: Vec<Placeholder<V::Id>>,
    /// By index of a pending phi, its placeholder.
    of_phis: Vec<Option<V::Id>>,
    /// For each variable that has been read, a value of its type.
    likes: IdMap<X, V::Id>,
}

type Placeholder<V> = (V, Reaching<V, PendingPhi>);

/// What completes the function of a [`ValueBuilder`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Completion<B, X, V> {
    /// The joins to add. No input is a placeholder.
    pub phis: Vec<Phi<B, X, V>>,
    /// Each placeholder, with what must take its place. A placeholder that is a block parameter can itself serve as
    /// the join that it stands for, if that is in its block.
    pub placeholders: Vec<(V, Reaching<V>)>,
}

impl<B: Numbering, X: Numbering, V: Numbering> ValueBuilder<B, X, V> {
    /// Starts a function at `entry`.
    pub fn new(entry: B::Id) -> Self {
        let (placeholders, likes) = (IdMap::new(), IdMap::new());
        Self {
            builder: Builder::new(entry),
            placeholders,
            made: Vec::new(),
            of_phis: Vec::new(),
            likes,
        }
    }

    /// As [`Builder::add_entry`].
    pub fn add_entry(&mut self, block: B::Id) {
        self.builder.add_entry(block);
    }

    /// As [`Builder::add_edge`]. The branch passes nothing for the variables.
    pub fn add_edge(&mut self, edge: Edge<B::Id>, target: B::Id) {
        self.builder.add_edge(edge, target);
    }

    /// As [`Builder::seal`].
    pub fn seal(&mut self, block: B::Id) {
        self.builder.seal(block);
    }

    /// As [`Builder::write`].
    pub fn write(&mut self, block: B::Id, variable: X::Id, value: V::Id) {
        let held = self.placeholders.get(value).copied().unwrap_or(Reaching::Value(value));
        self.builder.write(block, variable, held);
    }

    /// As [`Builder::initialize`].
    pub fn initialize(&mut self, entry: B::Id, variable: X::Id, value: V::Id) {
        self.builder.initialize(entry, variable, value);
    }

    /// What `variable` holds at the current end of `block`. `placeholder` is called if one is needed.
    pub fn read(
        &mut self,
        block: B::Id,
        variable: X::Id,
        placeholder: impl FnOnce() -> V::Id,
    ) -> V::Id {
        let held = self.builder.read(block, variable);
        let make = || {
            let value = placeholder();
            self.placeholders.insert(value, held);
            self.made.push((value, held));
            value
        };
        let value = match held {
            Reaching::Value(value) => value,
            Reaching::Undefined => make(),
            Reaching::Phi(phi) => {
                self.of_phis.resize(self.of_phis.len().max(phi.index() + 1), None);
                *self.of_phis[phi.index()].get_or_insert_with(make)
            }
        };
        self.likes.insert(variable, value);
        value
    }

    /// Says what is left to do, for a front end that would rather do it itself. That needs no trait, and takes
    /// time only for the joins and the placeholders.
    pub fn into_plan(self) -> Completion<B::Id, X::Id, V::Id> {
        let built = self.builder.finish();
        let placeholders =
            self.made.into_iter().map(|(value, held)| (value, built.resolve(held))).collect();
        Completion { placeholders, phis: built.into_phis() }
    }

    /// Adds the joins that are needed to `code`, and replaces and removes the placeholders.
    ///
    /// # Errors
    ///
    /// If `code` is not the function that was built, or as for [`Editor::rewrite`].
    pub fn finish<C>(self, code: &mut C) -> Result<(), Refusal<B::Id, C::Inst>>
    where
        C: WriteBack<Block = B::Id, Value = V::Id> + ?Sized,
    {
        let Self { builder, placeholders, likes, .. } = self;
        let built = builder.finish();
        Editor::default().mend_with(
            code,
            &|value| placeholders.contains_key(value),
            |editor, origins| {
                let is_read = |phi: &Phi<_, _, _>| {
                    origins.block(phi.block).is_some_and(|block| {
                        let target = |edge: Edge<_>| {
                            editor.successors_of(origins.block(edge.from)?).nth(edge.slot)
                        };
                        editor.in_degree(block) == phi.inputs.len()
                            && phi.inputs.iter().all(|it| target(it.0) == Some(block))
                    })
                };
                if !built.phis().iter().all(is_read) {
                    return Err(Refusal::whole(
                        "the builder was told of other edges than the function has",
                    ));
                }
                let value = |_: &mut Editor, id| origins.known_value(id);
                let typed = |editor: &Editor, index: usize| {
                    let like = origins.known_value(likes[built.phis()[index].variable]);
                    (editor.ty(like), like)
                };
                let joins =
                    editor.add_planned(built.phis(), |it| origins.known_block(it), typed, value);
                let mut homes = Vec::new();
                for (placeholder, &held) in
                    placeholders.iter().filter_map(|(it, held)| Some((origins.value(it)?, held)))
                {
                    let with =
                        editor.reached(built.resolve(held), &joins, editor.ty(placeholder), value);
                    match editor.definition(placeholder) {
                        Some(inst) => editor.remove_instruction(inst),
                        None => homes.extend(editor.home(placeholder)),
                    }
                    editor.replace_value(placeholder, with);
                }
                homes.sort_unstable();
                homes.dedup();
                let is_placeholder = |join| {
                    origins
                        .values
                        .get(join)
                        .is_some_and(|id| id.is_some_and(|id| placeholders.contains_key(id)))
                };
                homes.into_iter().for_each(|block| _ = editor.remove_joins(block, is_placeholder));
                Ok(())
            },
        )
    }
}

impl<B: Numbering, X: Numbering, V: Numbering> fmt::Debug for ValueBuilder<B, X, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ValueBuilder").field(&self.builder).finish()
    }
}
