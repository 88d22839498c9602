//! What the analyses say of a graph, as text that does not depend on the IR's ids.

use std::collections::BTreeMap;

use meetpoint::{
    Cfg, ControlDependence, CycleInfo, DepthFirstOrder, DominanceFrontiers, DominatorTree, Edge,
    EndlessCode, FlatCfg, GraphStats, InfiniteLoops, IteratedFrontiers, Numbering,
    PostDominatorTree, RegionInfo, StronglyConnectedComponents,
};

/// Statements by topic. A topic without statements is absent.
#[derive(Debug, Default, PartialEq)]
pub struct Facts(pub BTreeMap<String, Vec<String>>);

impl Facts {
    /// Runs every analysis, under each policy. Statements come in the analyses' own order.
    pub fn of<G: Cfg + ?Sized>(cfg: &G, name: impl Fn(G::Block) -> String) -> Self {
        let flat = FlatCfg::new(cfg);
        let mut writer = Writer { facts: Self::default(), flat: &flat, name: &name };
        let dominators = DominatorTree::new(cfg);
        writer.searches(&DepthFirstOrder::new(cfg), &StronglyConnectedComponents::new(cfg));
        writer.facts.add("stats", format!("{:?}", GraphStats::new(cfg)));
        writer.dominance(&dominators);
        writer.cycles(&CycleInfo::new(cfg), &CycleInfo::natural_loops(&dominators));
        for policy in [InfiniteLoops::Backedges, InfiniteLoops::Llvm, InfiniteLoops::Ignore] {
            writer.control(&dominators, &PostDominatorTree::with_policy(cfg, policy));
        }
        writer.facts
    }

    pub fn add(&mut self, topic: &str, statement: String) {
        self.0.entry(topic.to_owned()).or_default().push(statement);
    }

    /// The statements on `topic`, sorted, as one line.
    pub fn line(&self, topic: &str) -> String {
        let mut statements = self.0.get(topic).cloned().unwrap_or_default();
        statements.sort();
        statements.join("; ")
    }
}

/// A set of names, as `{a b}`.
pub fn braces(names: impl IntoIterator<Item = impl Into<String>>) -> String {
    let mut names: Vec<String> = names.into_iter().map(Into::into).collect();
    names.sort();
    format!("{{{}}}", names.join(" "))
}

struct Writer<'a, N: Numbering> {
    facts: Facts,
    flat: &'a FlatCfg<N>,
    name: &'a dyn Fn(N::Id) -> String,
}

impl<N: Numbering> Writer<'_, N> {
    fn set(&self, blocks: impl IntoIterator<Item = N::Id>) -> String {
        braces(blocks.into_iter().map(self.name))
    }

    fn edges(&self, edges: impl IntoIterator<Item = Edge<N::Id>>) -> String {
        braces(edges.into_iter().map(|edge| format!("{}#{}", (self.name)(edge.from), edge.slot)))
    }

    /// States `block: set` for each block whose set is not empty.
    fn per_block(&mut self, topic: &str, mut set: impl FnMut(&Self, N::Id) -> String) {
        for &block in self.flat.blocks() {
            let set = set(self, block);
            if set != "{}" {
                self.facts.add(topic, format!("{}: {set}", (self.name)(block)));
            }
        }
    }

    fn searches(
        &mut self,
        order: &DepthFirstOrder<N>,
        components: &StronglyConnectedComponents<N>,
    ) {
        for &block in self.flat.blocks() {
            let targets: Vec<_> =
                self.flat.successors(block).iter().map(|&b| (self.name)(b)).collect();
            self.facts.add("edges", format!("{} -> {}", (self.name)(block), targets.join(" ")));
        }
        order.preorder().for_each(|block| self.facts.add("preorder", (self.name)(block)));
        order.postorder().for_each(|block| self.facts.add("postorder", (self.name)(block)));
        for blocks in components.iter() {
            self.facts.add("components", self.set(blocks.iter().copied()));
        }
    }

    fn dominance(&mut self, tree: &DominatorTree<N>) {
        let (frontiers, mut iterated) =
            (DominanceFrontiers::new(tree), IteratedFrontiers::forward(tree));
        self.per_block("dom", |this, block| this.set(tree.children(block)));
        self.per_block("frontier", |this, block| this.set(frontiers.frontier(block).to_vec()));
        self.per_block("iterated", |this, block| this.set(iterated.of([block]).to_vec()));
    }

    fn cycles(&mut self, cycles: &CycleInfo<N>, loops: &CycleInfo<N>) {
        let start = |info: &CycleInfo<N>, cycle| {
            let (header, blocks) =
                ((self.name)(info.header(cycle)), info.blocks(cycle).map(self.name));
            format!("{header} depth {} {}", info.depth(cycle), braces(blocks))
        };
        for cycle in cycles.iter() {
            let entries = self.set(cycles.entries(cycle));
            self.facts.add("cycles", format!("{} entries {entries}", start(cycles, cycle)));
        }
        for cycle in loops.iter() {
            let latches = self.set(loops.latches(cycle));
            let exiting = self.set(loops.exiting_blocks(self.flat, cycle));
            let start = start(loops, cycle);
            self.facts.add("loops", format!("{start} latches {latches} exiting {exiting}"));
        }
    }

    fn control(&mut self, dominators: &DominatorTree<N>, tree: &PostDominatorTree<N>) {
        let topic = |what| format!("{what}/{:?}", tree.policy()).to_lowercase();
        let (control, endless) = (ControlDependence::new(tree), EndlessCode::new(tree));
        self.facts.add(&topic("roots"), self.set(tree.roots()));
        self.facts.add(&topic("postdom"), format!("<exit>: {}", self.set(tree.top_level())));
        self.per_block(&topic("postdom"), |this, block| this.set(tree.children(block)));
        self.per_block(&topic("control"), |this, block| this.edges(control.deciding_edges(block)));
        if !endless.blocks().is_empty() {
            let blocks = self.set(endless.blocks().to_vec());
            let edges = self.edges(endless.committing_edges().to_vec());
            self.facts.add(&topic("endless"), format!("{blocks} after {edges}"));
        }
        let regions = RegionInfo::new(dominators, tree);
        for region in regions.iter() {
            let [entry, exit] = [regions.entry(region), regions.exit(region)].map(self.name);
            let (depth, blocks) = (regions.depth(region), self.set(regions.blocks(region)));
            self.facts.add(&topic("regions"), format!("{entry} => {exit} depth {depth} {blocks}"));
        }
    }
}
