//! Giving copies of code their own `noalias` scopes.
//!
//! A scope's promise holds within one run of its `llvm.experimental.noalias.scope.decl`. If a copy
//! of that kept the scope, the promise would seem to hold between the two runs as well.

use meetpoint::edit::{Source, WrittenOf};
use rustc_hash::FxHashMap;

use super::new_nodes::NewNodes;
use crate::{Function, Instruction, Module, Operand};

/// The list of scopes that `inst` declares.
pub(super) fn declared_list(inst: Instruction<'_>) -> Option<Operand<'_>> {
    inst.intrinsic().filter(|&name| name == "experimental.noalias.scope.decl")?;
    inst.arguments().next()
}

/// By the number of a copy, and the old scope or list.
#[derive(Default)]
pub(super) struct Scopes {
    scopes: FxHashMap<(u32, String), String>,
    lists: FxHashMap<(u32, String), String>,
}

impl Scopes {
    /// Makes a new scope for each that a copy declares.
    pub(super) fn new(
        function: &Function<'_>,
        code: &WrittenOf<'_, Function<'_>>,
        nodes: &mut NewNodes,
    ) -> Self {
        let (mut this, module) = (Self::default(), function.module());
        for inst in code.all_instructions() {
            let (Source::Copy(old), Some(copy)) = (code.source(inst), code.copy_number(inst))
            else {
                continue;
            };
            let Some(list) = declared_list(function.instruction(old)) else { continue };
            for scope in nodes.elements(module, list.text()).unwrap_or_default() {
                if let Some(domain) =
                    nodes.elements(module, &scope).and_then(|it| it.into_iter().nth(1))
                {
                    let text = |name: &str| format!("distinct !{{{name}, {domain}}}");
                    this.scopes.entry((copy, scope)).or_insert_with(|| nodes.add(text));
                }
            }
        }
        this
    }

    /// What takes the place of `list` in a copy. It ceases to promise anything if the text lacks it, or if
    /// the copy has no number.
    pub(super) fn renewed(
        &mut self,
        module: &Module<'_>,
        copy: Option<u32>,
        list: &str,
        nodes: &mut NewNodes,
    ) -> Option<String> {
        let (copy, old) = (copy?, nodes.elements(module, list)?);
        let Self { scopes, lists } = self;
        let renew = || {
            let new: Vec<_> = old
                .iter()
                .map(|it| scopes.get(&(copy, it.clone())).unwrap_or(it).as_str())
                .collect();
            if new == old { list.into() } else { nodes.add(|_| format!("!{{{}}}", new.join(", "))) }
        };
        Some(lists.entry((copy, list.into())).or_insert_with(renew).clone())
    }
}
