//! `!alias.scope` and `!noalias`, as bits.
//!
//! Two accesses do not overlap if, in some domain, one has scopes and the other's `!noalias` lists them
//! all. So a bit stands for a *set*: the scopes that some access has in one domain.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Function, Module};

/// A number for its domain, and one for itself.
pub(super) type Scope = (u32, u32);

/// By the index of a list's node: the sets that it has as an `!alias.scope`, and those that it covers as a
/// `!noalias`.
pub(crate) type ScopeBits = FxHashMap<usize, (u32, u32)>;

impl Function<'_> {
    /// The bits of the `list` of scopes, which is attached in this function.
    #[inline]
    pub(super) fn scope_bits(&self, list: &str) -> (u32, u32) {
        let all = self.scope_bits.get_or_init(|| self.number_scopes());
        self.module().node_index(list).and_then(|it| all.get(&it).copied()).unwrap_or_default()
    }

    fn number_scopes(&self) -> ScopeBits {
        let (module, mut seen, mut sets) = (self.module(), FxHashSet::default(), Vec::new());
        let attached = self.all_instructions().flat_map(|inst| inst.attachments());
        let lists =
            attached.filter(|&it| matches!(it.0, "alias.scope" | "noalias") && seen.insert(it));
        let lists = Vec::from_iter(lists.filter_map(|(kind, list)| {
            Some((kind, module.node_index(list)?, module.scopes(list)?))
        }));
        let own = lists.iter().filter(|list| list.0 == "alias.scope");
        for list in own {
            // The numbers of domains depend on chance, and must not decide which sets get a bit.
            let mut new = Vec::from_iter(by_domain(list.2).filter(|set| !sets.contains(set)));
            new.sort_unstable_by_key(|set| set[0].1);
            sets.extend(new.into_iter().take(u32::BITS as usize - sets.len()));
        }
        let bits = |holds: &dyn Fn(&[Scope]) -> bool| {
            sets.iter().enumerate().map(|(bit, set)| u32::from(holds(set)) << bit).sum()
        };
        let numbered = lists.iter().map(|&(_, index, list)| {
            let inside = bits(&|set| by_domain(list).any(|own| own == set));
            (index, (inside, bits(&|set| set.iter().all(|it| list.binary_search(it).is_ok()))))
        });
        numbered.collect()
    }
}

fn by_domain(list: &[Scope]) -> impl Iterator<Item = &[Scope]> {
    list.chunk_by(|a, b| a.0 == b.0)
}

impl Module<'_> {
    /// The scopes in `list`, sorted, if all are known.
    fn scopes(&self, list: &str) -> Option<&[Scope]> {
        let scope = |written| {
            // Two nodes with one text may be one domain, and taking two domains for one is safe.
            let domain = self.metadata(self.elements(written)?.get(1)?)?;
            Some((self.cache().texts.number(domain), self.node_index(written)? as u32))
        };
        let read = || {
            let mut scopes: Vec<_> =
                self.elements(list)?.into_iter().map(scope).collect::<Option<_>>()?;
            scopes.sort_unstable();
            scopes.dedup();
            Some(scopes.into())
        };
        self.cached_node(self.node_index(list)?).scopes.get_or_init(read).as_deref()
    }
}
