//! Renumbering labels, and mending the `; preds =` comments that would otherwise mislead.

use meetpoint::Edge;
use meetpoint_text::Span;

use super::Rewriter;
use crate::Block;

/// The column at which LLVM starts a `; preds =` comment.
const COMMENT_COLUMN: usize = 50;

impl Rewriter<'_> {
    pub(super) fn finish_labels(&mut self) {
        let graph = &self.function.graph;
        let edges_of = |from| {
            let targets = graph.successors_of(from).iter().enumerate();
            targets.map(move |(slot, &to)| (to, Edge { from, slot }))
        };
        // By target, and then from the last source to the first, as LLVM mostly lists them.
        let mut edges: Vec<_> = graph.layout().rev().flat_map(edges_of).collect();
        edges.sort_by_key(|&(to, _)| to);
        let (mut rest, mut line) = (edges.as_slice(), String::new());
        for block in graph.layout() {
            let incoming;
            (incoming, rest) =
                rest.split_at(rest.iter().take_while(|edge| edge.0 == block).count());
            if let Some(span) = self.new_label(block, incoming.iter().map(|edge| edge.1), &mut line)
            {
                self.lines.replace(span, &line);
            }
        }
    }

    /// Writes the label of `block` and its comment to `line`, and returns what they replace.
    fn new_label(
        &self,
        block: Block,
        incoming: impl Iterator<Item = Edge<Block>> + Clone,
        line: &mut String,
    ) -> Option<Span> {
        let module = self.function.module();
        let label = self.function.graph.blocks[block.index()].label;
        let is_stale = incoming.clone().any(|edge| {
            self.is_renumbered(edge.from)
                || self.removes_block(edge.from)
                || self.moved_edges.contains_key(&edge)
        });
        if label.range().is_empty() || !(is_stale || self.is_renumbered(block)) {
            return None;
        }
        line.clear();
        match self.numbers[block.index()] {
            Some(_) => line.extend([&self.block(block)[1..], ":"]),
            None => line.push_str(module.slice(label)),
        }
        let comment = self.lines.comment_after(label.end());
        let Some(old) = comment.filter(|&old| module.slice(old).starts_with("; preds = ")) else {
            return Some(label);
        };
        line.extend(std::iter::repeat_n(' ', COMMENT_COLUMN.saturating_sub(line.len()).max(1)));
        if is_stale {
            self.list_predecessors(incoming, line);
        } else {
            line.push_str(module.slice(old));
        }
        Some(Span::new(label.start(), old.end()))
    }

    fn list_predecessors(&self, incoming: impl Iterator<Item = Edge<Block>>, line: &mut String) {
        let kept = incoming.filter(|edge| !self.removes_block(edge.from));
        let mut sources = kept.filter_map(|edge| {
            self.moved_edges.get(&edge).map_or(Some(self.block(edge.from)), Option::as_deref)
        });
        match sources.next() {
            Some(first) => line.extend(["; preds = ", first]),
            None => line.push_str("; No predecessors!"),
        }
        sources.for_each(|source| line.extend([", ", source]));
    }
}
