//! The handle on a function that has been read.

use alloc::boxed::Box;
use alloc::sync::Arc;
use core::fmt;
use core::ops::Deref;

use once_cell::race::OnceBox;

use super::{Reader, SnapshotOf};
use crate::code::Code;
use crate::meaning::{Descriptions, Semantics};
use crate::memory::{Aliases, States};

/// A function read once, from which any number of analyses can be built.
///
/// They share its instructions, operands, use lists, dominators and cycles, each of which is worked
/// out when the first of them needs it. The handle borrows the IR, so it cannot go stale. The
/// results and its [`snapshot`](Self::snapshot) borrow nothing, and may outlive it.
///
/// ```
/// use meetpoint::code::Analyses;
/// use meetpoint_reference::ssa::Program;
///
/// let code: Program = "
///     b0(v0): jump b1(v0)
///     b1(v1): v2 = op v1; branch v2 b1(v2) b2
///     b2: return v0"
///     .parse()?;
/// let analyses = Analyses::new(&code);
///
/// assert_eq!(analyses.verify(), []);
/// assert!(analyses.liveness().live_in(1).eq([0]));
/// assert_eq!(analyses.def_use().uses(2).len(), 2);
/// assert_eq!(analyses.dominators().reverse_postorder(), [0, 1, 2]);
/// assert_eq!(analyses.cycles().block_depth(1), 1);
/// assert!(analyses.operands(code.inst(1, 0)).map(|(_, value)| value).eq([1]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Analyses<'c, C: Code + ?Sized> {
    code: &'c C,
    snapshot: SnapshotOf<C>,
    meaning: Arc<Meaning>,
}

/// What has been worked out from the semantics.
#[derive(Default)]
pub(crate) struct Meaning {
    descriptions: OnceBox<Arc<Descriptions>>,
    memory_states: OnceBox<Arc<States>>,
    aliases: OnceBox<Arc<Aliases>>,
}

impl<'c, C: Code + ?Sized> Analyses<'c, C> {
    /// Reads `code`, in linear time.
    pub fn new(code: &'c C) -> Self {
        let mut snapshot = SnapshotOf::<C>::default();
        Reader::default().read(code, &mut snapshot);
        Self::of_snapshot(code, snapshot)
    }

    pub(super) fn of_snapshot(code: &'c C, snapshot: SnapshotOf<C>) -> Self {
        Self::of_parts(code, (snapshot, Arc::default()))
    }

    /// The parts must be those of `code` as it is now.
    pub(crate) fn of_parts(
        code: &'c C,
        (snapshot, meaning): (SnapshotOf<C>, Arc<Meaning>),
    ) -> Self {
        Self { code, snapshot, meaning }
    }

    pub(crate) fn into_parts(self) -> (SnapshotOf<C>, Arc<Meaning>) {
        (self.snapshot, self.meaning)
    }

    /// The IR that was read.
    pub fn code(&self) -> &'c C {
        self.code
    }

    /// What was read, to keep while the IR is edited. This copies nothing.
    pub fn snapshot(&self) -> SnapshotOf<C> {
        self.snapshot.clone()
    }
}

impl<C: Semantics + ?Sized> Analyses<'_, C> {
    pub(crate) fn descriptions(&self) -> &Arc<Descriptions> {
        let read = || Box::new(Arc::new(Descriptions::read(self.code, &self.snapshot.code)));
        self.meaning.descriptions.get_or_init(read)
    }

    pub(crate) fn memory_states(&self) -> &Arc<States> {
        let build = || Box::new(Arc::new(States::new(self.body(), self.descriptions())));
        self.meaning.memory_states.get_or_init(build)
    }

    pub(crate) fn aliases(&self) -> &Arc<Aliases> {
        let read = || Aliases::read(self.code, &self.snapshot.code, self.descriptions());
        self.meaning.aliases.get_or_init(|| Box::new(Arc::new(read())))
    }
}

impl<C: Code + ?Sized> Deref for Analyses<'_, C> {
    type Target = SnapshotOf<C>;

    #[inline]
    fn deref(&self) -> &SnapshotOf<C> {
        &self.snapshot
    }
}

impl<C: Code + ?Sized> fmt::Debug for Analyses<'_, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Analyses").field(&self.snapshot).finish()
    }
}
