//! Debug records, and turning one that places a variable in a slot into one of its value.

use meetpoint::meaning::{Description, Op, Record};
use meetpoint_text::Span;

use crate::syntax::indices;
use crate::{Function, Inst, Module, Operand, OperandKind, Value};

/// A `#dbg_declare`, or a `#dbg_value` that reads through an address. Before LLVM 19 these are calls
/// to intrinsics, and there is also `llvm.dbg.addr`.
pub(super) struct Declaration<'m> {
    pub(super) is_call: bool,
    /// `declare`, `addr` or `value`.
    pub(super) kind: &'m str,
    pub(super) variable: &'m str,
    /// What follows the address, with the expression that applies to the slot's contents.
    pub(super) rest: [std::borrow::Cow<'m, str>; 3],
    /// Whether that expression gives the variable.
    pub(super) is_convertible: bool,
}

impl<'m> Function<'m> {
    /// Describes a debug record, or a call that stands for one.
    pub(crate) fn describe_record(&self, line: Inst, out: &mut Description<Value>) {
        let (module, declaration) = (self.module(), self.declaration(line));
        let wrapped =
            self.wrapped_in(self.line_span(line)).iter().map(|&it| Operand::new(module, it));
        let kind = if declaration.is_some() { Record::Address } else { Record::Value };
        out.set(Op::Record(kind), wrapped.filter_map(Operand::value));
        declaration.map(|it| out.keyed(module.cache().texts.number(&it.rest.concat()).into()));
    }

    pub(super) fn declaration(&self, line: Inst) -> Option<Declaration<'_>> {
        let (module, span) = (self.module(), self.line_span(line));
        let (kind, arguments) = match self.record(line) {
            Some(record) => (
                module.parser(span).text().strip_prefix("#dbg_")?,
                &self.operands.list[indices(&record.operands)],
            ),
            None => {
                let call = self.instruction(line);
                (
                    call.intrinsic()?.strip_prefix("dbg.")?,
                    &self.operands.list[indices(&call.data.syntax.operands)][1..],
                )
            }
        };
        let ([address, variable, written, ..], [wrapped]) = (arguments, self.wrapped_in(span))
        else {
            return None;
        };
        let OperandKind::Value(slot) = wrapped.kind else { return None };
        let text = Some(module.slice(written.span))
            .filter(|_| !module.slice(address.span).starts_with(['!', 'd']))?;
        let (expression, is_convertible) = match kind {
            "declare" | "addr" => (text.into(), is_convertible(module, text)),
            "value" => (without_first_deref(module, text)?.into(), true),
            _ => return None,
        };
        // With a count, the value is only the first element of the variable.
        let count = self
            .definition(slot)
            .filter(|it| it.opcode() == crate::Opcode::Alloca)
            .and_then(|it| it.operand(0));
        let between = |start, end| module.slice(Span::new(start, end)).into();
        Some(Declaration {
            is_call: self.record(line).is_none(),
            kind,
            variable: module.slice(variable.span),
            rest: [
                between(address.span.end(), written.span.start()),
                expression,
                between(written.span.end(), span.end()),
            ],
            is_convertible: is_convertible && count.is_none_or(|count| count.integer() == Some(1)),
        })
    }
}

/// The operations of a `!DIExpression`, and their arguments.
pub(super) fn operations<'m>(
    module: &'m Module<'m>,
    expression: &'m str,
) -> Option<impl Iterator<Item = &'m str> + use<'m>> {
    let expression = module.metadata(expression).unwrap_or(expression);
    let mut words =
        expression.split(['(', ',', ')']).map(str::trim).filter(|word| !word.is_empty());
    (words.next() == Some("!DIExpression")).then_some(words)
}

/// An offset from the slot's address, for one, has no counterpart on its contents.
fn is_convertible<'m>(module: &'m Module<'m>, expression: &'m str) -> bool {
    operations(module, expression).is_some_and(|mut words| match words.next() {
        None | Some("DW_OP_LLVM_fragment") => true,
        Some(first) => first == "DW_OP_deref" && words.next().is_none(),
    })
}

/// If `expression` starts by reading through its address, the rest, which applies to what is read.
fn without_first_deref<'m>(module: &'m Module<'m>, expression: &'m str) -> Option<String> {
    let mut words = operations(module, expression)?;
    (words.next()? == "DW_OP_deref")
        .then(|| format!("!DIExpression({})", words.collect::<Vec<_>>().join(", ")))
}
