//! `--show statements`: the steps, and the text of the blocks that the pseudo-code shows.

use meetpoint::Sink;
use meetpoint::code::{Analyses, Code, Operand};
use meetpoint::meaning::{Description, Op, Semantics, Term};
use meetpoint::structure::statements::{Statements, Step};
use serde::{Serialize, Serializer};

use super::facts::Block;
use crate::input::{Listing, Source};

#[derive(Serialize)]
#[serde(tag = "step", rename_all = "lowercase")]
enum JsonStep<'a> {
    Code { block: Block },
    Block,
    Loop { merge: Option<Block>, goes_on: Option<u32> },
    Branch { flag: Option<u32>, merge: Option<Block> },
    Arm { cases: &'a [u32] },
    End,
    Break { depth: u32 },
    Continue { depth: u32 },
    Set { flag: u32, value: u32 },
}

pub fn as_steps<S: Serializer>(
    statements: &Option<Statements<Block>>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(statements.iter().flat_map(Statements::steps).map(|step| match step {
        Step::Code(block) => JsonStep::Code { block },
        Step::Block => JsonStep::Block,
        Step::Loop { merge, goes_on } => JsonStep::Loop { merge, goes_on },
        Step::Branch { flag, merge } => JsonStep::Branch { flag, merge },
        Step::Arm(cases) => JsonStep::Arm { cases },
        Step::End => JsonStep::End,
        Step::Break(depth) => JsonStep::Break { depth },
        Step::Continue(depth) => JsonStep::Continue { depth },
        Step::Set { flag, value } => JsonStep::Set { flag, value },
    }))
}

/// A block's instructions, less a branch of which the statements say all.
pub struct BlockText {
    pub lines: Vec<String>,
    pub test: Option<Test>,
}

/// How a block picks its successor.
pub enum Test {
    /// Slot 0 if this is true.
    Condition(String),
    /// Slot `n` if the first of these equals the `n`th, and otherwise slot 0.
    Switch(Vec<String>),
}

/// The text of each block, with the instructions that `keeps` holds for.
fn texts<'a, L: Listing>(
    listing: &'a L,
    analyses: &Analyses<'_, L::View<'a>>,
    source: &Source,
    mut keeps: impl FnMut(L::Inst, &mut Option<Test>) -> bool,
) -> Vec<BlockText> {
    let text = |&block: &L::Block| {
        let (mut lines, mut test) = (Vec::new(), None);
        let parameters = analyses.parameters(block).map(|it| listing.name_of_value(it));
        let parameters = Vec::from_iter(parameters).join(", ");
        lines.extend((!parameters.is_empty()).then(|| format!("takes {parameters}")));
        let kept = analyses.instructions(block).iter().filter(|&&inst| keeps(inst, &mut test));
        lines.extend(kept.map(|&inst| source.on_one_line(listing.span_of_inst(inst))));
        BlockText { lines, test }
    };
    analyses.blocks().iter().map(text).collect()
}

pub fn plain_texts<'a, L: Listing>(
    listing: &'a L,
    analyses: &Analyses<'_, L::View<'a>>,
    source: &Source,
) -> Vec<BlockText> {
    texts(listing, analyses, source, |_, _| true)
}

pub fn texts_with_tests<'a, L: Listing<View<'a>: Semantics>>(
    listing: &'a L,
    analyses: &Analyses<'_, L::View<'a>>,
    source: &Source,
) -> Vec<BlockText> {
    let (code, mut described, mut sink) = (analyses.code(), Description::default(), Sink::new());
    let spell = |term: &Term<L::Value>| match *term {
        Term::Value(value) => listing.name_of_value(value),
        Term::Constant(it) => it.as_int().map_or_else(|| it.to_string(), |it| listing.spell(it)),
    };
    texts(listing, analyses, source, |inst, test| {
        described.clear();
        code.describe(inst, &mut described);
        match (described.op(), described.operands()) {
            (Op::Jump, _) => {}
            (Op::Branch, [condition, ..]) => *test = Some(Test::Condition(spell(condition))),
            (Op::Switch, terms) => *test = Some(Test::Switch(terms.iter().map(spell).collect())),
            // In MIR, a jump after the branch spells out its other edge.
            _ => return test.is_none(),
        }
        let mut operands = sink.collect(|out| code.operands(inst, out));
        operands.any(|operand| matches!(operand, Operand::Argument { .. }))
    })
}
