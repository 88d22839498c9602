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

impl Module<'_> {
    /// What the tag that is `written` like `!7` promises.
    #[inline]
    pub(super) fn type_tag(&self, written: &str) -> AliasTags {
        let read = || AliasTags::default().of_type(self.path_of(written).unwrap_or_default());
        self.cached_node(written).map(|node| *node.type_tag.get_or_init(read)).unwrap_or_default()
    }

    fn path_of(&self, tag: &str) -> Option<Vec<u32>> {
        let (base, scalar, offset) = match self.elements(tag)?[..] {
            // The oldest form is a type itself.
            [name, ..] if is_name(name) => (tag, tag, 0),
            [base, scalar, offset, ..] => (base, scalar, typed_integer(offset)?.1),
            _ => return None,
        };
        let (mut path, mut ty) =
            (Vec::from_iter(self.innermost_field(base, scalar, offset)), scalar);
        while path.len() < MOST_NESTING {
            match self.elements(ty)?[..] {
                [name, parent] | [name, parent, _] if is_name(name) => {
                    path.push(self.cache().texts.number(name));
                    ty = parent;
                }
                // Two roots must not be taken for one, so they go by their nodes.
                [] | [_] => {
                    path.push(self.cache().texts.number(ty));
                    path.reverse();
                    return Some(path);
                }
                _ => return None,
            }
        }
        None
    }

    /// A number for the field that holds the `scalar` at `offset` in `base`.
    fn innermost_field(&self, base: &str, scalar: &str, mut offset: u64) -> Option<u32> {
        let mut ty = base;
        for _ in (0..MOST_NESTING).take_while(|_| base != scalar) {
            let elements = self.elements(ty)?;
            let (name, fields) = elements.split_first().filter(|it| is_name(it.0))?;
            let starts =
                fields.as_chunks().0.iter().map(|&[ty, at]| Some((ty, typed_integer(at)?.1)));
            let starts = starts.collect::<Option<Vec<_>>>()?;
            let &(inner, start) = starts.iter().rfind(|field| field.1 <= offset)?;
            if inner == scalar {
                // A structure with one field looks like a scalar whose parent is that field.
                let is_structure = starts.len() > 1 && start == offset;
                return is_structure.then(|| self.cache().texts.number(&format!("{name} {start}")));
            }
            (ty, offset) = (inner, offset - start);
        }
        None
    }
}

fn is_name(element: &str) -> bool {
    element.starts_with("!\"")
}
