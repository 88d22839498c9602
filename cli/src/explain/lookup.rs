//! From what a user types to a function's blocks, values and instructions, and back to words.

use meetpoint::code::{Code, Operand, Point};
use meetpoint::{Cfg, Edge, Sink};

use crate::failure::Failure;
use crate::input::{Listing, Outline, Source};
use crate::names;

/// How much of an instruction is quoted, in bytes.
const QUOTED: usize = 100;

pub struct Lookup<'a, L: Listing> {
    pub listing: &'a L,
    outline: &'a Outline<'a>,
    source: &'a Source,
    /// Every instruction with its block, in file order.
    pub insts: Vec<(L::Block, L::Inst)>,
    /// Every value that is defined, with the instruction that does so unless it is a parameter.
    values: Vec<(L::Value, Option<L::Inst>)>,
}

impl<'a, L: Listing> Lookup<'a, L> {
    pub fn new(listing: &'a L, outline: &'a Outline<'a>, source: &'a Source) -> Self {
        let (code, mut insts, mut values) = (listing.code(), Vec::new(), Vec::new());
        for block in listing.block_list() {
            values.extend(
                Sink::new().collect(|out| code.parameters(block, out)).map(|value| (value, None)),
            );
            insts.extend(
                Sink::new().collect(|out| code.instructions(block, out)).map(|inst| (block, inst)),
            );
        }
        let mut read_only = Vec::new();
        for &(_, inst) in &insts {
            for operand in Sink::new().collect(|out| code.operands(inst, out)) {
                match operand {
                    Operand::Def(value)
                    | Operand::EarlyDef(value)
                    | Operand::EdgeDef { value, .. } => values.push((value, Some(inst))),
                    Operand::Use(value) => read_only.push((value, None)),
                    _ => {}
                }
            }
        }
        // In broken code, a value that nothing defines is just what one would ask about.
        values.extend(read_only);
        Self { listing, outline, source, insts, values }
    }

    pub fn block(&self, typed: &str) -> Result<L::Block, Failure> {
        Ok(self.listing.block_list()[self.outline.find_block(typed)? as usize])
    }

    /// The value, with the instruction that defines it unless it is a parameter.
    pub fn definition(&self, typed: &str) -> Result<(L::Value, Option<L::Inst>), Failure> {
        let name = |&(value, _): &(L::Value, _)| self.listing.name_of_value(value);
        let distance = |name: String| {
            let (bare, wanted) = (names::unadorned(&name), names::unadorned(typed));
            let matches = [
                // The quotes tell `%"2"` from `%2`.
                names::without_sigil(&name) == names::without_sigil(typed),
                // Sparse adds the variable's name, as in `%r7(sum)`.
                bare == wanted || (name.ends_with(')') && bare.split('(').next() == Some(wanted)),
            ];
            matches.iter().position(|&is_match| is_match)
        };
        let found = names::closest(&self.values, |entry| distance(name(entry)));
        let unknown = || names::unknown("value", typed, self.values.iter().map(name));
        found.first().map(|&&entry| entry).ok_or_else(unknown)
    }

    pub fn value(&self, typed: &str) -> Result<L::Value, Failure> {
        Ok(self.definition(typed)?.0)
    }

    /// The instruction on a line, if `typed` has the form `line:N`.
    pub fn inst_on_line(&self, typed: &str) -> Option<Result<L::Inst, Failure>> {
        let number = typed.strip_prefix("line:")?;
        let find = || {
            let mut lines = self.source.text.split_inclusive('\n');
            let start: usize = lines
                .by_ref()
                .take(number.parse::<usize>().ok()?.checked_sub(self.source.lines_before + 1)?)
                .map(str::len)
                .sum();
            let end = start + lines.next()?.len();
            self.insts.iter().map(|&(_, inst)| inst).find(|&inst| {
                let span = self.listing.span_of_inst(inst);
                span.start() < end && start < span.end()
            })
        };
        Some(find().ok_or_else(|| {
            Failure::new(format!("`{}` has no instruction on line {number}", self.outline.name))
        }))
    }

    pub fn inst(&self, typed: &str) -> Result<L::Inst, Failure> {
        self.inst_on_line(typed).unwrap_or_else(|| {
            self.definition(typed)?
                .1
                .ok_or_else(|| Failure::new(format!("no instruction defines `{typed}`")))
        })
    }

    /// The top of a block or just before `line:N`; or else the bottom, or just after.
    pub fn point(&self, typed: &str, is_end: bool) -> Result<Point<L::Block, L::Inst>, Failure> {
        Ok(match (self.inst_on_line(typed).transpose()?, is_end) {
            (Some(inst), false) => Point::Before(inst),
            (Some(inst), true) => Point::After(inst),
            (None, false) => Point::Start(self.block(typed)?),
            (None, true) => Point::End(self.block(typed)?),
        })
    }

    pub fn definer(&self, value: L::Value) -> Option<L::Inst> {
        self.values.iter().find(|entry| entry.0 == value)?.1
    }

    pub fn edge_name(&self, Edge { from, slot }: Edge<L::Block>) -> String {
        let to = Sink::new().collect(|out| self.listing.code().successors(from, out)).nth(slot);
        super::path([from].into_iter().chain(to).map(|block| self.block_name(block)))
    }

    pub fn block_name(&self, block: L::Block) -> String {
        self.listing.name_of_block(block)
    }

    /// The instruction's text and line.
    pub fn quote(&self, inst: L::Inst) -> String {
        let span = self.listing.span_of_inst(inst);
        let text = self.source.on_one_line(span);
        let (shown, rest) = text.split_at(text.floor_char_boundary(QUOTED));
        format!(
            "`{shown}{}` (line {})",
            if rest.is_empty() { "" } else { "…" },
            self.source.position(span.start()).line
        )
    }
}
