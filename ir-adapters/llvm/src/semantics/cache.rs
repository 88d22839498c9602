//! What has been worked out about a module's globals, types and attribute groups, whose text would
//! otherwise be read again for every instruction that names them.

use std::sync::{Arc, OnceLock, RwLock};

use meetpoint::meaning::{AliasTags, Constant, Contents, Extent, Object};
use rustc_hash::FxHashMap;

use super::bounds::Bounds;
use super::calls::Callee;
use super::effects::Effects;
use super::interner::Interner;
use super::layout::{DataLayout, Layout};
use super::promises::CallPromises;
use super::scopes::Scope;
use super::shapes::Shape;
use super::type_tags::TaggedType;
use crate::Module;
use crate::memo::Memo;

pub(crate) struct Cache {
    pub(super) data_layout: Option<DataLayout>,
    /// Those of the types that most instructions have, and of the others that have no name.
    pub(super) common_shapes: [OnceLock<Shape>; 5],
    pub(super) shapes: RwLock<FxHashMap<Box<str>, Arc<Shape>>>,
    pub(crate) is_big_endian: bool,
    /// Types, constants, keys, annotations and loop notes.
    pub(crate) texts: Interner,
    /// The fields of the constant tuples that have been described.
    pub(crate) tuples: RwLock<FxHashMap<Constant, Arc<[Constant]>>>,
    /// Whether the module mentions lifetime markers, and `llvm.experimental.convergence.loop`.
    pub(crate) has_lifetimes: bool,
    pub(crate) has_hearts: bool,
    /// Whether any function may be a coroutine. Most modules spare us looking at each callee.
    pub(super) has_suspends: bool,
    /// Likewise for `llvm.stackrestore`.
    pub(super) has_stack_restores: bool,
    /// Likewise, whether any loop may have `llvm.licm.disable`.
    pub(super) may_disable_licm: bool,
    pub(super) layouts: Memo<Option<Layout>>,
    pub(super) entities: Vec<Entity>,
    /// By metadata node. Few of those are ever asked about.
    nodes: OnceLock<Box<[OnceLock<Box<Node>>]>>,
    /// The names of the functions that `!nvvm.annotations` calls kernels.
    pub(crate) annotated_kernels: OnceLock<rustc_hash::FxHashSet<String>>,
}

impl Cache {
    fn new(module: &Module<'_>) -> Self {
        const STEMS: [&str; 5] = [
            "llvm.lifetime.",
            "llvm.experimental.convergence.loop",
            "llvm.coro.suspend",
            "llvm.stackrestore",
            "llvm.licm.disable",
        ];
        let mut mentions = [false; STEMS.len()];
        for at in memchr::memmem::find_iter(module.text.as_bytes(), "llvm.") {
            for (is_mentioned, stem) in mentions.iter_mut().zip(STEMS) {
                *is_mentioned |= module.text[at..].starts_with(stem);
            }
        }
        let [has_lifetimes, has_hearts, has_suspends, has_stack_restores, may_disable_licm] =
            mentions;
        Self {
            data_layout: DataLayout::of(module),
            common_shapes: Default::default(),
            shapes: Default::default(),
            is_big_endian: module.data_layout().is_some_and(|it| it.split('-').any(|it| it == "E")),
            texts: Interner::default(),
            tuples: Default::default(),
            has_lifetimes,
            has_hearts,
            has_suspends,
            has_stack_restores,
            may_disable_licm,
            annotated_kernels: OnceLock::new(),
            nodes: OnceLock::new(),
            layouts: Memo::default(),
            entities: (0..module.entity_count()).map(|_| Entity::default()).collect(),
        }
    }
}

#[derive(Default)]
pub(super) struct Entity {
    pub(super) callee: OnceLock<Callee>,
    pub(super) group: OnceLock<CallPromises>,
    pub(super) layout: OnceLock<Layout>,
    pub(super) shape: OnceLock<Shape>,
    pub(super) object: OnceLock<(Object, Option<Extent>)>,
    pub(super) contents: OnceLock<Option<Arc<Contents>>>,
    pub(super) effects: OnceLock<Effects>,
}

/// What a metadata node says, in each of the ways in which it can be attached.
#[derive(Default)]
pub(super) struct Node {
    pub(super) type_tag: OnceLock<AliasTags>,
    pub(super) tagged_type: OnceLock<Option<TaggedType>>,
    pub(super) scopes: OnceLock<Option<Box<[Scope]>>>,
    pub(super) range: OnceLock<Option<Bounds>>,
}

impl Module<'_> {
    /// The slots for the metadata node at `index`.
    #[inline]
    pub(super) fn cached_node(&self, index: usize) -> &Node {
        let make = || (0..self.node_count()).map(|_| OnceLock::new()).collect();
        self.cache().nodes.get_or_init(make)[index].get_or_init(Box::default)
    }

    #[inline]
    pub(crate) fn cache(&self) -> &Cache {
        self.semantics.get_or_init(|| Cache::new(self))
    }

    /// The slots for what is `written` like `@f`, `%T` or `#0`, if the module has it.
    #[inline]
    pub(super) fn cached(&self, written: &str) -> Option<&Entity> {
        self.cache().entities.get(self.entity_index(written)?)
    }
}
