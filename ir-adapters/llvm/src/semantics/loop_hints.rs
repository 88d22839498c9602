//! What `!llvm.loop` asks for.

use meetpoint::edit::LoopHints;

use super::bounds::typed_integer;
use crate::Module;

impl Module<'_> {
    /// What the note that is `written` like `!7` says.
    pub(crate) fn loop_hints(&self, written: &str) -> LoopHints {
        let nodes = self.elements(written).unwrap_or_default();
        let properties = Vec::from_iter(nodes.iter().filter_map(|node| {
            let elements = self.elements(node)?;
            let name = elements.first()?.strip_prefix("!\"llvm.loop.")?.strip_suffix('"')?;
            Some((name, elements.get(1).map_or(Some(1), |it| Some(typed_integer(it)?.1))?))
        }));
        let get = |name| properties.iter().find(|it| it.0 == name).map(|it| it.1);
        let has = |name| get(name).is_some_and(|value| value != 0);
        let mut hints = LoopHints::default();
        hints.must_progress = has("mustprogress");
        hints.unroll = match get("unroll.count") {
            _ if has("unroll.disable") => Some(false),
            Some(1) => Some(false),
            // It asks for so many copies, which may or may not be all.
            Some(_) => None,
            None if has("unroll.full") || has("unroll.enable") => Some(true),
            None => has("disable_nonforced").then_some(false),
        };
        hints
    }
}
