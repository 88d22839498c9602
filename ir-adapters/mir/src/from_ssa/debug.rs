//! Keeps debug instructions truthful.
//!
//! They are not uses, so one may name a value whose register has passed to another by then. It then
//! says `$noreg`, which a debugger shows as optimised out.

use meetpoint::code::{Liveness, LivenessOf, Point};
use meetpoint::ssa::{CopyPlace, CopyStep, Location};
use meetpoint_text::Span;
use rustc_hash::FxHashMap;

use super::{Writer, phis, result};
use crate::{Block, Function, Inst, OperandKind, RegisterOperand, Value};

/// What the coalesced registers hold, part of the way through a block.
struct Contents<'l, 'a> {
    block: Block,
    liveness: &'l LivenessOf<Function<'a>>,
    /// By name, for those written in this block: the value, or `None` for a copy's.
    written: FxHashMap<Value, Option<Value>>,
}

impl Contents<'_, '_> {
    fn holds(&self, name: Value, value: Value) -> bool {
        match self.written.get(&name) {
            Some(&content) => content == Some(value),
            None => self.liveness.is_live(value, Point::Start(self.block)),
        }
    }

    fn copy(&mut self, steps: Option<&&[CopyStep<Inst, Value>]>) {
        for copy in steps.copied().into_iter().flatten() {
            if let Location::Value(name) = copy.to {
                self.written.insert(name, None);
            }
        }
    }
}

impl<'a> Writer<'_, 'a> {
    pub(super) fn update_debug_instructions(&mut self) {
        for (span, text) in self.debug_edits() {
            self.edits.replace(span, &text);
        }
    }

    fn debug_edits(&self) -> Vec<(Span, String)> {
        let (function, mut edits) = (self.function, Vec::new());
        if !(0..function.insts.len()).any(|inst| function.is_debug(Inst::new(inst))) {
            return edits;
        }
        let liveness = Liveness::new(function);
        let numbered_phis = numbered_phis(function);
        let copies = self.plan.copies().iter();
        let copies: FxHashMap<_, _> =
            copies.map(|copies| (copies.place, &copies.steps[..])).collect();
        let is_rewritten = self.rewritten_names();
        for block in function.layout() {
            let mut contents =
                Contents { block, liveness: &liveness, written: FxHashMap::default() };
            contents.copy(copies.get(&CopyPlace::Start(block)));
            for inst in function.insts(block) {
                contents.copy(copies.get(&CopyPlace::Before(inst)));
                let name_now = |value| {
                    let name = self.plan.rename(value);
                    let is_held = !is_rewritten[name.index()] || contents.holds(name, value);
                    is_held.then(|| function.value_name(name))
                };
                if function.is_debug(inst) {
                    edits.extend(renamed_operands(function, inst, name_now));
                    edits.extend(reference_as_value(function, inst, &numbered_phis, name_now));
                }
                let results = function.register_operands(inst).filter(|operand| operand.writes());
                for value in results.filter_map(RegisterOperand::value) {
                    if self.is_affected[value.index()] {
                        contents.written.insert(self.plan.rename(value), Some(value));
                    }
                }
            }
        }
        edits
    }

    /// By name: whether it now holds different values at different places.
    fn rewritten_names(&self) -> Vec<bool> {
        let function = self.function;
        let mut is_rewritten = vec![false; function.values.len()];
        for value in function.values().filter(|&value| self.plan.rename(value) != value) {
            is_rewritten[self.plan.rename(value).index()] = true;
        }
        for copy in self.plan.copies().iter().flat_map(|copies| &copies.steps) {
            if let Location::Value(name) = copy.to {
                is_rewritten[name.index()] = true;
            }
        }
        is_rewritten
    }
}

fn renamed_operands<'n>(
    function: &Function<'_>,
    inst: Inst,
    name_now: impl Fn(Value) -> Option<&'n str>,
) -> impl Iterator<Item = (Span, String)> {
    function.instruction(inst).operands().iter().filter_map(move |operand| {
        let register = operand.as_register()?;
        Some(match name_now(register.value()?) {
            Some(name) => (register.name, name.to_owned()),
            // Unlike a `%`, a `$` would run into the opcode.
            None if function.definition.text[..operand.span.start()].ends_with([' ', '\t']) => {
                (operand.span, "$noreg".to_owned())
            }
            None => (operand.span, " $noreg".to_owned()),
        })
    })
}

/// The result of each phi that has a `debug-instr-number`, by that number.
fn numbered_phis(function: &Function<'_>) -> FxHashMap<u32, Value> {
    let numbered = |phi| {
        let text = function.instruction(phi).text();
        let number = text.split_once("debug-instr-number")?.1.split(',').next()?;
        Some((number.trim().parse().ok()?, result(function, phi)))
    };
    function.layout().flat_map(|block| phis(function, block)).filter_map(numbered).collect()
}

/// Turns a `DBG_INSTR_REF` to phis, which are going, into a `DBG_VALUE_LIST` of their registers. One
/// that cannot be turned is left to dangle, which LLVM takes for optimised out.
fn reference_as_value<'n>(
    function: &Function<'_>,
    inst: Inst,
    numbered_phis: &FxHashMap<u32, Value>,
    name_now: impl Fn(Value) -> Option<&'n str>,
) -> Vec<(Span, String)> {
    const OPCODE: &str = "DBG_INSTR_REF";
    let span = function.instruction(inst).span();
    let references = function.instruction(inst).operands().get(2..).unwrap_or_default();
    if !function.definition.text[span.range()].starts_with(OPCODE) || references.is_empty() {
        return Vec::new();
    }
    let registers = references.iter().map(|operand| {
        let OperandKind::Other(text) = operand.kind else { return None };
        let number = text.strip_prefix("dbg-instr-ref(")?.split(',').next()?.trim().parse().ok()?;
        Some((operand.span, name_now(*numbered_phis.get(&number)?)?.to_owned()))
    });
    let opcode =
        (Span::new(span.start(), span.start() + OPCODE.len()), "DBG_VALUE_LIST".to_owned());
    registers.chain([Some(opcode)]).collect::<Option<_>>().unwrap_or_default()
}
