//! Where each node stands, with its jumps still as `goto`s.
//!
//! A node's *followers* stand after its branch, in reverse postorder: its children in the dominator tree
//! that several arms lead to. Those that lie outside a loop follow that loop instead, and so does the largest
//! piece of code that one of its exits leads to.

use alloc::vec::Vec;
use core::ops::Range;

use super::Style;
use super::graph::Reducible;
use crate::index::{Block, Buckets, EdgeId, Packed, Span, Table, index_type};

index_type! {
    /// Where a jump goes: to all that starts with a node, or back to the top of the loop that it heads.
    Target
    /// An arm. Those of one node are consecutive.
    ArmId
}

impl Target {
    fn new_to(node: Block, is_back: bool) -> Self {
        Self(2 * node.0 + u32::from(is_back))
    }

    pub(super) fn node(self) -> Block {
        Block(self.0 / 2)
    }

    pub(super) fn is_back(self) -> bool {
        self.0 % 2 == 1
    }
}

#[derive(Clone)]
pub(super) enum Mark {
    Code(Block),
    /// These two have the target that restarts the loop.
    Loop(Target),
    EndLoop(Target),
    /// Whether it is on the selector.
    Branch(bool),
    Arm(Range<u32>),
    EndBranch,
    Select(u32),
    Goto(Target),
    Label(Target),
}

pub(super) struct Layout {
    pub(super) marks: Vec<Mark>,
    pub(super) cases: Vec<u32>,
}

#[derive(Clone)]
struct ArmData {
    slots: Range<u32>,
    target: Target,
    case: Option<u32>,
}

enum Task {
    Mark(Mark),
    /// A node with its followers, and where a run goes that falls off their end.
    Node(Block, Option<Target>),
}

struct Planner<'g> {
    graph: &'g Reducible,
    style: Style,
    first_slot: &'g dyn Fn(Block) -> Option<usize>,
    arms: Table<ArmId, ArmData>,
    arms_of: Table<Block, Span<ArmId>>,
    is_follower: Table<Block, bool>,
    /// By `Target`: forwards those after the node's branch, and back those after its loop.
    followers: Buckets<Target, Block>,
    /// By node: the numbers of its predecessors in a preorder of the dominator tree, ascending.
    sources: Buckets<Block, u32>,
    /// Whether any edge leads out of what a node dominates.
    is_left: Table<Block, bool>,
    cases: Vec<u32>,
    tasks: Vec<Task>,
}

impl Layout {
    pub(super) fn new(
        graph: &Reducible,
        style: Style,
        keeps_edges_apart: bool,
        first_slot: &dyn Fn(Block) -> Option<usize>,
    ) -> Self {
        let (arms, arms_of, is_follower, followers, sources, is_left, cases, tasks) =
            Default::default();
        let mut planner = Planner {
            graph,
            style,
            first_slot,
            arms,
            arms_of,
            is_follower,
            followers,
            sources,
            is_left,
            cases,
            tasks,
        };
        planner.find_arms(keeps_edges_apart);
        planner.find_followers();
        planner.find_exits();
        let mut marks = Vec::with_capacity(5 * graph.flow.block_count());
        planner.tasks.extend(graph.flow.entries.first().map(|&entry| Task::Node(entry, None)));
        while let Some(task) = planner.tasks.pop() {
            match task {
                Task::Mark(mark) => marks.push(mark),
                Task::Node(node, next) => {
                    let first = planner.tasks.len();
                    planner.expand(node, next);
                    planner.tasks[first..].reverse();
                }
            }
        }
        Self { marks, cases: planner.cases }
    }
}

/// What is found out beforehand.
impl Planner<'_> {
    fn find_arms(&mut self, keeps_edges_apart: bool) {
        let (graph, flow, tree) = (self.graph, &self.graph.flow, self.graph.flow.dominators());
        let (mut edges, mut is_entered) = (Vec::new(), Table::filled(flow.block_count(), false));
        self.is_follower = is_entered.clone();
        for node in flow.blocks() {
            let (first, end) =
                (self.arms.end(), |&edge: &EdgeId| (flow.target(edge), graph.case(edge)));
            edges.clear();
            edges.extend(flow.outgoing(node).filter(|_| tree.is_reachable(node)));
            edges.sort_by_key(end);
            for alike in edges.chunk_by(|a, b| !keeps_edges_apart && end(a) == end(b)) {
                let ((to, case), start) = (end(&alike[0]), self.cases.len() as u32);
                let target = Target::new_to(to, tree.dominates(to, node));
                self.cases.extend(alike.iter().map(|&edge| flow.slot(edge) as u32));
                self.arms.push(ArmData { slots: start..self.cases.len() as u32, target, case });
                self.is_follower[to] |=
                    !target.is_back() && core::mem::replace(&mut is_entered[to], true);
            }
            let own = Span::new(first, self.arms.end());
            self.arms.items[own.range()]
                .sort_unstable_by_key(|arm| self.cases[arm.slots.start as usize]);
            self.arms_of.push(own);
        }
    }

    fn find_followers(&mut self) {
        let (flow, tree, cycles) =
            (&self.graph.flow, self.graph.flow.dominators(), self.graph.flow.cycles());
        // For a node: the header of the outermost loop that holds its dominator but not itself.
        let (mut left, mut headers) =
            (Table::<Block, _>::filled(flow.block_count(), Packed::<Block>::NONE), Vec::new());
        for &node in flow.nested_order().blocks.items.iter().filter(|_| cycles.all().len() > 0) {
            headers.truncate(cycles.block_depth(node) - usize::from(self.is_header(node)));
            headers.extend(self.is_header(node).then_some(node));
            for child in
                tree.shape.children(tree.traversal.nodes[node]).map(|it| tree.traversal.blocks[it])
            {
                left[child] = headers
                    .get(cycles.block_depth(child) - usize::from(self.is_header(child)))
                    .copied()
                    .into();
            }
        }
        // For a header: the largest exit with one way in, and whether any has several.
        let mut exits = Table::filled(flow.block_count(), (Packed::<Block>::NONE, false));
        for (node, header) in
            flow.order().reverse_postorder().filter_map(|it| Some((it, left[it].get()?)))
        {
            let (largest, has_merge) = &mut exits[header];
            *has_merge |= self.is_follower[node];
            // Of two alike, the header's own makes the loop a `while`.
            let worth = |it| (self.size(it), tree.immediate_dominator(it) == Some(header));
            if !self.is_follower[node] && largest.get().is_none_or(|it| worth(it) < worth(node)) {
                *largest = Packed::some(node);
            }
        }
        for &(largest, has_merge) in &exits.items {
            // A single block is better off in its arm, where it costs no label.
            if let Some(node) = largest.get().filter(|&it| !has_merge || self.size(it) > 1) {
                self.is_follower[node] = true;
            }
        }
        let place = |node: Block| {
            Some((
                left[node]
                    .get()
                    .map_or(Target::new_to(tree.immediate_dominator(node)?, false), |it| {
                        Target::new_to(it, true)
                    }),
                node,
            ))
        };
        let followers = flow.order().reverse_postorder().filter(|&node| self.is_follower[node]);
        self.followers.refill(2 * flow.block_count(), followers.filter_map(place));
    }

    fn find_exits(&mut self) {
        let (flow, tree) = (&self.graph.flow, self.graph.flow.dominators());
        let number = |node| tree.shape.preorder_number(tree.traversal.nodes[node]).0;
        let edges = tree
            .preorder()
            .flat_map(|from| flow.successors(from).map(move |to| (to, number(from))));
        self.sources.refill(flow.block_count(), Vec::from_iter(edges).into_iter());
        // The least depth of a node that holds the end of an edge from each subtree.
        let depth = |node| tree.shape.depth(tree.traversal.nodes[node]);
        let mut highest = Table::filled(flow.block_count(), u32::MAX);
        self.is_left = Table::filled(flow.block_count(), false);
        for node in tree.preorder().rev() {
            let own = self.arms[self.arms_of[node]]
                .iter()
                .map(|arm| depth(arm.target.node()) - u32::from(!arm.target.is_back()));
            let least = own.fold(highest[node], u32::min);
            self.is_left[node] = least < depth(node);
            tree.immediate_dominator(node)
                .into_iter()
                .for_each(|it| highest[it] = highest[it].min(least));
        }
    }

    fn is_header(&self, node: Block) -> bool {
        let cycles = self.graph.flow.cycles();
        cycles.innermost(node).is_some_and(|cycle| cycles.header(cycle) == node)
    }

    /// How many nodes `node` dominates.
    fn size(&self, node: Block) -> usize {
        let tree = self.graph.flow.dominators();
        tree.shape.subtree(tree.traversal.nodes[node]).len()
    }

    /// The node that stands in `arm`, unless that only jumps.
    fn inner(&self, arm: &ArmData) -> Option<Block> {
        Some(arm.target.node()).filter(|&node| !arm.target.is_back() && !self.is_follower[node])
    }

    /// Whether a run can get from `arm` straight to `next`.
    fn reaches(&self, arm: &ArmData, next: Option<Target>) -> bool {
        let (Some(node), Some(next)) = (self.inner(arm), next) else {
            return Some(arm.target) == next;
        };
        let tree = self.graph.flow.dominators();
        let (numbers, sources) =
            (tree.shape.subtree_numbers(tree.traversal.nodes[node]), &self.sources[next.node()]);
        sources
            .get(sources.partition_point(|&it| it < numbers.start.0))
            .is_some_and(|&it| it < numbers.end.0)
    }
}

/// Each of these adds tasks in the order of the text.
impl Planner<'_> {
    fn mark(&mut self, mark: Mark) {
        self.tasks.push(Task::Mark(mark));
    }

    fn expand(&mut self, node: Block, next: Option<Target>) {
        let (onward, back) = (Target::new_to(node, false), Target::new_to(node, true));
        let is_header = self.is_header(node);
        let inner_next = if is_header { Some(back) } else { next };
        self.tasks.extend(is_header.then_some(Task::Mark(Mark::Loop(back))));
        self.tasks.extend(self.graph.is_block(node).then_some(Task::Mark(Mark::Code(node))));
        let first = self.followers[onward].first().map(|&it| Target::new_to(it, false));
        self.branch(node, first.or(inner_next));
        self.follow(onward, inner_next);
        if is_header {
            self.mark(Mark::EndLoop(back));
            self.follow(back, next);
        }
    }

    fn follow(&mut self, list: Target, next: Option<Target>) {
        let followers = &self.followers[list];
        for (index, &node) in followers.iter().enumerate() {
            let next = followers.get(index + 1).map(|&it| Target::new_to(it, false)).or(next);
            self.tasks.extend([
                Task::Mark(Mark::Label(Target::new_to(node, false))),
                Task::Node(node, next),
            ]);
        }
    }

    fn branch(&mut self, node: Block, next: Option<Target>) {
        let arms = self.arms_of[node];
        if self.graph.flow.outgoing(node).len() < 2 {
            return arms.for_each(|only| self.arm(&self.arms[only].clone(), next));
        }
        let is_wanted = |arm: &ArmData, slot| {
            self.cases[arm.slots.start as usize..arm.slots.end as usize].contains(&(slot as u32))
        };
        let wanted = (self.first_slot)(node)
            .and_then(|slot| self.arms[arms].iter().position(|arm| is_wanted(arm, slot)));
        let (first, is_guard) = match &self.arms[arms] {
            [a, b] => self.order(node, [a, b], wanted, next),
            _ => (wanted.unwrap_or(0), false),
        };
        self.arms.items[arms.range()][..=first].rotate_right(1);
        let rest = self.inner(&self.arms[arms][arms.len() - 1]).filter(|_| is_guard);
        let onward = rest.map(|rest| Target::new_to(rest, false));
        self.mark(Mark::Branch(!self.graph.is_block(node)));
        for id in arms {
            let arm = self.arms[id].clone();
            self.mark(Mark::Arm(arm.slots.clone()));
            if Some(arm.target) == onward {
                self.tasks.extend(arm.case.map(|case| Task::Mark(Mark::Select(case))));
            } else {
                self.arm(&arm, onward.or(next));
            }
        }
        self.mark(Mark::EndBranch);
        self.tasks.extend(
            onward
                .into_iter()
                .flat_map(|it| [Task::Mark(Mark::Label(it)), Task::Node(it.node(), next)]),
        );
    }

    /// Which of two arms comes first, and whether it is a guard, so that the other's code can follow the branch.
    fn order(
        &self,
        node: Block,
        arms: [&ArmData; 2],
        wanted: Option<usize>,
        next: Option<Target>,
    ) -> (usize, bool) {
        let cycles = self.graph.flow.cycles();
        let is_exit = |arm: &ArmData| {
            cycles.innermost(node).is_some_and(|it| !cycles.contains(it, arm.target.node()))
        };
        // In the strict style, a jump forwards falls out of its arm.
        let leaves = arms.map(|arm| {
            let ends = || {
                is_exit(arm) || self.inner(arm).map_or(arm.target.is_back(), |it| !self.is_left[it])
            };
            !self.reaches(arm, next) && (self.style == Style::Labelled || ends())
        });
        let sizes = arms.map(|arm| self.inner(arm).map_or(0, |it| self.size(it)));
        // Only a test and its arms, which can be written as `else if`.
        let is_chain = |arm| {
            self.inner(arm).is_some_and(|it| {
                self.arms_of[it].len() == 2
                    && !self.is_header(it)
                    && self.followers[Target::new_to(it, false)].is_empty()
            })
        };
        let first = wanted.unwrap_or(match leaves {
            [true, true] => {
                usize::from((!is_exit(arms[1]), sizes[1]) < (!is_exit(arms[0]), sizes[0]))
            }
            [a, b] if a != b => usize::from(b),
            _ => usize::from(
                sizes[0] == 0 && sizes[1] > 0
                    || sizes[1] > 0 && sizes[0] > sizes[1] && is_chain(arms[0]),
            ),
        });
        (first, leaves[first])
    }

    fn arm(&mut self, arm: &ArmData, next: Option<Target>) {
        self.tasks.extend(arm.case.map(|case| Task::Mark(Mark::Select(case))));
        self.tasks.push(
            self.inner(arm)
                .map_or(Task::Mark(Mark::Goto(arm.target)), |node| Task::Node(node, next)),
        );
    }
}
