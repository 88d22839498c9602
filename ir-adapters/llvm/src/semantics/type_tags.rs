//! `!tbaa`, as a path down the tree of types.
//!
//! A tag names a base type, the scalar type that is accessed, and its offset in the base. Its path leads
//! from the root to the scalar, and then to the field of the innermost structure on the way from the base.
//! That is sound because LLVM lets two fields overlap only if the way from one base meets the other base
//! at the other's offset, and from there the two ways are the same.
//!
//! Types are told apart by their names, since two nodes may be one type. Taking two for one is safe.

use meetpoint::meaning::AliasTags;

use super::bounds::typed_integer;
use crate::Module;

/// How deeply types may nest. Faulty ones may form a cycle.
const MOST_NESTING: usize = 64;

/// A node of the tree of types. The one field of a scalar is its parent, and a root has none.
pub(super) struct TaggedType {
    number: u32,
    /// The index of each field's node, and its offset.
    fields: Box<[(usize, u64)]>,
}

impl Module<'_> {
    /// What the tag that is `written` like `!7` promises.
    #[inline]
    pub(super) fn type_tag(&self, written: &str) -> AliasTags {
        let Some(tag) = self.node_index(written) else { return AliasTags::default() };
        let read = || AliasTags::default().of_type(self.path_of(tag).unwrap_or_default());
        *self.cached_node(tag).type_tag.get_or_init(read)
    }

    fn path_of(&self, tag: usize) -> Option<Vec<u32>> {
        let (base, scalar, offset) = match self.elements(self.node_text(tag))?[..] {
            // The oldest form is a type itself.
            [name, ..] if is_name(name) => (tag, tag, 0),
            [base, scalar, offset, ..] => {
                (self.node_index(base)?, self.node_index(scalar)?, typed_integer(offset)?.1)
            }
            _ => return None,
        };
        let mut path = Vec::from_iter(self.innermost_field(base, scalar, offset));
        let mut ty = self.tagged_type(scalar)?;
        while let [(parent, _)] = *ty.fields
            && path.len() < MOST_NESTING
        {
            path.push(ty.number);
            ty = self.tagged_type(parent)?;
        }
        path.push(ty.number);
        path.reverse();
        ty.fields.is_empty().then_some(path)
    }

    /// A number for the field that holds the `scalar` at `offset` in `base`.
    fn innermost_field(&self, base: usize, scalar: usize, mut offset: u64) -> Option<u32> {
        let mut outer = base;
        for _ in (0..MOST_NESTING).take_while(|_| base != scalar) {
            let TaggedType { number, fields } = self.tagged_type(outer)?;
            let &(inner, start) = fields[..fields.partition_point(|it| it.1 <= offset)].last()?;
            if inner == scalar {
                // A structure with one field looks like a scalar whose parent is that field.
                let is_structure = fields.len() > 1 && start == offset;
                return is_structure
                    .then(|| self.cache().texts.number(&format!("{number}+{start}")));
            }
            (outer, offset) = (inner, offset.checked_sub(start)?);
        }
        None
    }

    fn tagged_type(&self, index: usize) -> Option<&TaggedType> {
        let read = || {
            let texts = &self.cache().texts;
            let (number, fields) = match self.elements(self.node_text(index))?[..] {
                // Two roots must not be taken for one, so they go by their nodes.
                [] | [_] => (texts.number(&format!("root {index}")), Box::default()),
                [name, ..] if !is_name(name) => return None,
                [name, parent] => (texts.number(name), [(self.node_index(parent)?, 0)].into()),
                [name, ref rest @ ..] => {
                    let field =
                        |&[ty, at]: &[&str; 2]| self.node_index(ty).zip(Some(typed_integer(at)?.1));
                    (
                        texts.number(name),
                        rest.as_chunks().0.iter().map(field).collect::<Option<_>>()?,
                    )
                }
            };
            Some(TaggedType { number, fields })
        };
        self.cached_node(index).tagged_type.get_or_init(read).as_ref()
    }
}

fn is_name(element: &str) -> bool {
    element.starts_with("!\"")
}
