//! Giving copies of code their own `noalias` scopes.
//!
//! A scope's promise holds within one run of its `llvm.experimental.noalias.scope.decl`. If a copy
//! of that kept the scope, the promise would seem to hold between the two runs as well.

use meetpoint_text::Span;
use rustc_hash::FxHashMap;

use crate::{Function, Inst, Instruction};

/// Where `inst` names the list of scopes that it declares.
fn declared_list(inst: Instruction<'_>) -> Option<Span> {
    inst.intrinsic().filter(|&name| name == "experimental.noalias.scope.decl")?;
    Some(inst.arguments().next()?.span())
}

/// Where `inst` names lists of scopes.
fn lists(inst: Instruction<'_>) -> impl Iterator<Item = Span> {
    let attached = inst.attachment_spans().filter(|it| matches!(it.0, "alias.scope" | "noalias"));
    attached.map(|(_, node)| node).chain(declared_list(inst))
}

impl Function<'_> {
    /// Each scope that `inst` declares, with its domain. `None` if the text lacks one of the nodes.
    pub(super) fn declared_scopes(&self, inst: Inst) -> Option<Vec<(String, String)>> {
        let Some(list) = declared_list(self.instruction(inst)) else { return Some(Vec::new()) };
        let with_domain =
            |scope| Some((String::from(scope), (*self.elements(scope)?.get(1)?).into()));
        self.elements(self.module().slice(list))?.into_iter().map(with_domain).collect()
    }

    /// Replaces the scopes that the latest copies declare, in all of those copies. Blocks are copied
    /// one at a time, so this waits until an edge is led anywhere.
    pub(crate) fn renew_scopes(&mut self) {
        if self.journal.copies.is_empty() {
            return;
        }
        self.journal.copied = Default::default();
        let mut copies = std::mem::take(&mut self.journal.copies);
        copies.retain(|&inst| self.contains(inst));
        let mut scopes = FxHashMap::default();
        for &inst in &copies {
            for (scope, domain) in self.declared_scopes(inst).unwrap_or_default() {
                let text = |name: &str| format!("distinct !{{{name}, {domain}}}");
                scopes.entry(scope).or_insert_with(|| self.add_node(text));
            }
        }
        if scopes.is_empty() {
            return;
        }
        let (module, mut renewed) = (self.module(), FxHashMap::default());
        for inst in copies {
            let mut changes = Vec::new();
            for place in lists(self.instruction(inst)).collect::<Vec<_>>() {
                let list = module.slice(place);
                let new = renewed.entry(list).or_insert_with(|| self.renew_list(list, &scopes));
                changes.extend(new.clone().map(|new| (place, new)));
            }
            self.respell(inst, changes.iter().map(|(place, new)| (*place, new.as_str())));
        }
    }

    /// What replaces `list`, if anything must. One that the text lacks ceases to promise anything.
    fn renew_list(&mut self, list: &str, scopes: &FxHashMap<String, String>) -> Option<String> {
        let Some(old) = self.elements(list) else { return Some("!{}".into()) };
        let new: Vec<_> = old.iter().map(|&it| scopes.get(it).map_or(it, String::as_str)).collect();
        let text = (new != old).then(|| format!("!{{{}}}", new.join(", ")))?;
        Some(self.add_node(|_| text))
    }
}
