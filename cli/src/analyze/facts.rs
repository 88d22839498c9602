//! What is known of one function. Serialised, this is the JSON form of `docs/json.md`, whose keys
//! may be added to but never changed.

use std::borrow::Cow;
use std::rc::Rc;

use meetpoint::structure::statements::Statements;
use serde::{Serialize, Serializer};

use crate::input::{Dump, Outline};

pub type Block = u32;

#[derive(Serialize)]
pub struct Facts<'a> {
    pub name: &'a str,
    pub file: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dump: Option<&'a Dump>,
    pub blocks: &'a [Cow<'a, str>],
    #[serde(rename = "successors", serialize_with = "successor_lists")]
    pub outline: &'a Outline<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stats: Option<Stats>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dom: Option<Dominators>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub postdom: Option<PostDominators>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frontier: Option<Vec<Vec<Block>>>,
    #[serde(flatten)]
    pub control: Option<Control>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cycles: Option<Vec<Cycle>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub loops: Option<Vec<Cycle>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub loop_boundaries: Option<Vec<LoopBoundary>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub regions: Option<Vec<Region>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub endless: Option<Endless>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub structure: Option<Vec<Step>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[serde(serialize_with = "super::statements::as_steps")]
    pub statements: Option<Statements<Block>>,
    #[serde(flatten)]
    pub code: CodeFacts,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub calls: Option<CallFacts<'a>>,
}

#[derive(Serialize)]
pub struct CallFacts<'a> {
    pub callees: Vec<&'a str>,
    pub calls_unknown: bool,
    pub recursive: bool,
    pub effects: Effects,
}

#[derive(Serialize)]
pub struct Effects {
    pub reads: bool,
    pub writes: bool,
    pub unwinds: bool,
    pub may_not_return: bool,
}

/// The facts that need more than the graph.
#[derive(Default, Serialize)]
pub struct CodeFacts {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub liveness: Option<Liveness>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub poison: Option<Poison>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub constants: Option<Constants>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub memory: Option<super::memory::Memory>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub uniformity: Option<Uniformity>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ranges: Option<super::ranges::Ranges>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub induction: Option<Vec<super::induction::Loop>>,
    /// For the pseudo-code.
    #[serde(skip)]
    pub texts: Vec<super::statements::BlockText>,
}

fn successor_lists<S: Serializer>(outline: &Outline<'_>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(outline.layout().map(|block| outline.successors_of(block)))
}

#[derive(Serialize)]
pub struct Stats {
    pub blocks: usize,
    pub edges: usize,
    pub exits: usize,
    pub critical_edges: usize,
    pub unreachable_blocks: usize,
    /// Each degree that occurs, with its count of blocks.
    pub in_degrees: Vec<(usize, usize)>,
    pub out_degrees: Vec<(usize, usize)>,
}

#[derive(Serialize)]
pub struct Dominators {
    pub idom: Vec<Option<Block>>,
}

#[derive(Serialize)]
pub struct PostDominators {
    pub roots: Vec<Block>,
    pub ipdom: Vec<Option<Block>>,
    /// Tells apart the two meanings of a null in `ipdom`.
    pub outside: Vec<Block>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Edge {
    pub from: Block,
    pub slot: u32,
}

#[derive(Serialize)]
pub struct Control {
    pub control: Vec<Vec<Block>>,
    pub control_edges: Vec<Vec<Edge>>,
}

#[derive(Serialize)]
pub struct Cycle {
    pub header: Block,
    pub parent: Option<Block>,
    /// Absent for a natural loop.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub entries: Option<Vec<Block>>,
    pub own_blocks: Vec<Block>,
    #[serde(skip)]
    pub depth: usize,
}

#[derive(Serialize)]
pub struct LoopBoundary {
    pub header: Block,
    pub preheader: Option<Block>,
    pub latches: Vec<Block>,
    /// `None` if the function's loops have too many between them.
    pub exits: Option<Vec<Block>>,
}

#[derive(Serialize)]
pub struct Region {
    pub entry: Block,
    pub exit: Block,
    /// An index into the list of regions, since two regions can share an entry.
    pub parent: Option<usize>,
    pub own_blocks: Vec<Block>,
    #[serde(skip)]
    pub depth: usize,
}

#[derive(Serialize)]
pub struct Endless {
    pub blocks: Vec<Block>,
    pub loops: Vec<EndlessLoop>,
    pub edges: Vec<Edge>,
}

#[derive(Serialize)]
pub struct EndlessLoop {
    pub header: Block,
    pub blocks: Vec<Block>,
}

#[derive(Serialize)]
#[serde(tag = "step", rename_all = "lowercase")]
pub enum Step {
    Block,
    Loop,
    End,
    Code { block: Block, jumps: Vec<Jump> },
    Dispatch { jumps: Vec<Jump> },
}

#[derive(Serialize)]
pub struct Jump {
    pub depth: Option<u32>,
    pub case: Option<u32>,
}

/// A value's name, shared by all the sets that hold it.
pub type Value = Rc<str>;

#[derive(Serialize)]
pub struct Liveness {
    pub live_in: Vec<Vec<Value>>,
    pub live_out: Vec<Vec<Value>>,
}

#[derive(Serialize)]
pub struct Constants {
    /// Each value's name, with its constant.
    #[serde(serialize_with = "as_object")]
    pub values: Vec<(String, String)>,
    pub dead_edges: Vec<Edge>,
}

pub fn as_object<S: Serializer>(
    pairs: &[(String, impl Serialize)],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map(pairs.iter().map(|(key, value)| (key, value)))
}

#[derive(Serialize)]
pub struct Poison {
    pub well_defined: Vec<String>,
    pub speculatable: Vec<String>,
    pub redundant_freezes: Vec<String>,
}

#[derive(Serialize)]
pub struct Uniformity {
    /// Whether we know the intrinsics and address spaces of the function's target.
    pub gpu: bool,
    pub divergent_values: Vec<String>,
    pub divergent_branches: Vec<Block>,
    pub temporal: Vec<TemporalUse>,
    pub joins: Vec<Block>,
    pub partial_blocks: Vec<Block>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct TemporalUse {
    pub block: Block,
    pub value: String,
}
