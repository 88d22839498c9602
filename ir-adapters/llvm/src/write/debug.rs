//! Debug info that places a variable in a stack slot.

use meetpoint_text::Span;

use super::slots::Id;
use crate::syntax::OperandSyntax;
use crate::{Function, Inst, Module, Opcode, OperandKind, Value};

/// A `#dbg_declare`, or before LLVM 19 a call to `llvm.dbg.declare`.
pub(super) struct Declaration<'f> {
    pub(super) slot: Id,
    pub(super) span: Span,
    pub(super) call: Option<Inst>,
    /// From the comma after the address to the end.
    rest: &'f str,
    /// Whether its expression means the same when applied to the slot's contents.
    is_convertible: bool,
}

/// The declarations whose address `slot_at` knows, by slot.
pub(super) fn declarations<'f>(
    function: &'f Function<'f>,
    slot_at: impl Fn(Value) -> Option<Id>,
) -> Vec<Declaration<'f>> {
    let (module, wrapped) = (function.module(), &function.operands.in_metadata);
    if wrapped.is_empty() {
        return Vec::new();
    }
    let arguments = |range: &std::ops::Range<u32>| {
        &function.operands.list[range.start as usize..range.end as usize]
    };
    let records = function.records.iter();
    let records = records.filter(|record| module.parser(record.span).text() == "#dbg_declare");
    let records = records.map(|record| (record.span, None, arguments(&record.operands)));
    let calls = function.all_instructions().filter(|inst| {
        inst.opcode() == Opcode::Call
            && inst.result().is_none()
            && inst.intrinsic() == Some("dbg.declare")
    });
    let calls = calls
        .map(|call| (call.span(), Some(call.id()), &arguments(&call.data.syntax.operands)[1..]));

    let declaration = |(span, call, arguments): (Span, _, &[OperandSyntax])| {
        let [address, _, expression, ..] = arguments else { return None };
        let inner = wrapped.binary_search_by_key(&address.span.end(), |found| found.span.end());
        let OperandKind::Value(value) = wrapped[inner.ok()?].kind else { return None };
        let rest = module.slice(Span::new(address.span.end(), span.end()));
        let is_convertible = is_convertible(module, module.slice(expression.span));
        Some(Declaration { slot: slot_at(value)?, span, call, rest, is_convertible })
    };
    let mut all: Vec<_> = records.chain(calls).filter_map(declaration).collect();
    all.sort_by_key(|declaration| declaration.slot);
    all
}

/// An offset from the slot's address, for one, has no counterpart on its contents.
fn is_convertible(module: &Module<'_>, expression: &str) -> bool {
    let expression = module.metadata(expression).unwrap_or(expression);
    let mut words =
        expression.split(['(', ',', ')']).map(str::trim).filter(|word| !word.is_empty());
    words.next() == Some("!DIExpression")
        && match words.next() {
            None | Some("DW_OP_LLVM_fragment") => true,
            Some(first) => first == "DW_OP_deref" && words.next().is_none(),
        }
}

impl Declaration<'_> {
    /// A note, in this declaration's form, that its variable now holds `value`.
    pub(super) fn value_note(&self, ty: &str, value: &str) -> String {
        let value = if self.is_convertible { value } else { "poison" };
        let start =
            if self.call.is_some() { "call void @llvm.dbg.value(metadata " } else { "#dbg_value(" };
        format!("{start}{ty} {value}{}", self.rest)
    }
}
