//! The debug locations of inlined code, each of which names the call that it came by.

use meetpoint::edit::{Frame, WrittenOf};
use rustc_hash::FxHashMap;

use super::Callees;
use super::new_nodes::NewNodes;
use crate::{Function, Module};

/// How many calls a location that was read may have come by.
const MOST_CALLS: usize = 1000;

/// The nodes that have been made so far.
#[derive(Default)]
pub(super) struct Locations {
    sites: FxHashMap<Frame, Option<String>>,
    /// By the node of a call, and a location that was read.
    moved: FxHashMap<(String, String), String>,
}

impl Locations {
    /// A node of its own for the call that `frame` stands for, unless that has no location. It recurses as
    /// deep as calls are inlined, which the core bounds.
    pub(super) fn site(
        &mut self,
        (own, callees): (&Function<'_>, Callees<'_>),
        code: &WrittenOf<'_, Function<'_>>,
        frame: Frame,
        nodes: &mut NewNodes,
    ) -> Option<String> {
        if let Some(known) = self.sites.get(&frame) {
            return known.clone();
        }
        let (call, module) = (code.inlined_call(frame), own.module());
        let caller = call.outer.map_or(Some(own), |it| callees.get(code.inlined_call(it).callee));
        let written =
            caller.zip(call.call).and_then(|(caller, it)| caller.instruction(it).attachment("dbg"));
        let site = match call.outer.map(|outer| self.site((own, callees), code, outer, nodes)) {
            None => written
                .and_then(|it| text_of(module, it))
                .map(|it| nodes.add(|_| format!("distinct {it}"))),
            Some(None) => None,
            Some(Some(outer)) => {
                written.and_then(|it| self.moved(module, it, &outer, true, nodes)).or(Some(outer))
            }
        };
        self.sites.insert(frame, site.clone());
        site
    }

    /// The location that is `written`, once its function has been inlined at `site`.
    pub(super) fn moved(
        &mut self,
        module: &Module<'_>,
        written: &str,
        site: &str,
        is_call: bool,
        nodes: &mut NewNodes,
    ) -> Option<String> {
        let key = |name: &str| (site.to_owned(), name.to_owned());
        let (mut chain, mut next, mut outer) = (Vec::new(), Some(written), site.to_owned());
        while let Some(name) = next {
            if let Some(known) =
                self.moved.get(&key(name)).filter(|_| !is_call || !chain.is_empty())
            {
                outer.clone_from(known);
                break;
            }
            let fields = text_of(module, name).filter(|_| chain.len() < MOST_CALLS)?;
            let fields = Vec::from_iter(
                fields.strip_prefix("!DILocation(")?.strip_suffix(')')?.split(',').map(str::trim),
            );
            next = fields.iter().find_map(|it| Some(it.strip_prefix("inlinedAt:")?.trim()));
            chain.push((name, fields));
        }
        for (index, (name, mut fields)) in chain.into_iter().enumerate().rev() {
            fields.retain(|field| !field.starts_with("inlinedAt:"));
            let distinct = if index > 0 || is_call { "distinct " } else { "" };
            outer = nodes.add(|_| {
                format!("{distinct}!DILocation({}, inlinedAt: {outer})", fields.join(", "))
            });
            if index > 0 || !is_call {
                self.moved.insert(key(name), outer.clone());
            }
        }
        Some(outer)
    }
}

/// The node that is `written` by its number or in full, less any `distinct`.
pub(super) fn text_of<'m>(module: &'m Module<'_>, written: &'m str) -> Option<&'m str> {
    let text = if written.ends_with(')') { written } else { module.metadata(written)? };
    Some(text.strip_prefix("distinct").unwrap_or(text).trim())
}
