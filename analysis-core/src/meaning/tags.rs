//! What an access promises about the others that it may overlap.

/// How much of a type's path is kept. What is left names a wider type, which is safe.
const MOST_DEPTH: usize = 6;

/// The type and the scopes of an access, as in LLVM's `!tbaa`, `!alias.scope` and `!noalias`. The
/// default promises nothing.
///
/// ```
/// use meetpoint::meaning::AliasTags;
///
/// let (c, char, int, float) = (0, 1, 2, 3);
/// let of = |path: &[u32]| AliasTags::default().of_type(path.iter().copied());
/// assert!(of(&[c, char, int]).differ_in_type(&of(&[c, char, float])));
/// assert!(!of(&[c, char]).differ_in_type(&of(&[c, char, float])));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct AliasTags {
    path: [u32; MOST_DEPTH],
    depth: u8,
    inside: u32,
    outside: u32,
}

impl AliasTags {
    /// The same, with the type at the end of `path`, which goes down a tree of types from its root.
    ///
    /// Two accesses in one tree overlap only if the path of one begins with that of the other. A field
    /// of a structure is a child of the field's own type. A number must mean the same in all of a module.
    #[must_use]
    pub fn of_type(mut self, path: impl IntoIterator<Item = u32>) -> Self {
        self.path = [0; MOST_DEPTH];
        self.depth = self.path.iter_mut().zip(path).map(|(own, node)| *own = node).count() as u8;
        self
    }

    /// The same, for an access that is `inside` these scopes, and overlaps no access that is inside one of
    /// the scopes that it is `outside`. Each bit is a scope of this function.
    ///
    /// A scope that is [opened](super::Flags::OPENS_SCOPE) must be so before any access that names it, and
    /// the promise holds only until it is opened again.
    #[must_use]
    pub fn in_scopes(self, inside: u32, outside: u32) -> Self {
        Self { inside, outside, ..self }
    }

    /// Whether their types keep two accesses apart.
    #[inline]
    pub fn differ_in_type(&self, other: &Self) -> bool {
        let shared = usize::from(self.depth.min(other.depth));
        shared > 1 && self.path[0] == other.path[0] && self.path[..shared] != other.path[..shared]
    }

    /// Whether their scopes do.
    #[inline]
    pub fn differ_in_scope(&self, other: &Self) -> bool {
        (self.inside & other.outside) | (other.inside & self.outside) != 0
    }
}
