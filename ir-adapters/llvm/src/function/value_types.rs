//! The types of values, which most instructions do not spell for their result.

use meetpoint::meaning;
use meetpoint_text::Span;

use crate::semantics::PLAIN_POINTER;
use crate::{Function, Opcode, Operand, OperandKind, Origin, Type, Value};

impl Function<'_> {
    /// The type of `value`. It is unknown if neither its definition nor a use spells it, as for the token
    /// of an exception pad.
    #[inline]
    pub(crate) fn type_of(&self, value: Value) -> meaning::Type {
        let module = self.module();
        let is_scalar = |operand: Operand<'_>| {
            operand.ty().is_some_and(|ty| !matches!(module.bytes(ty.span()), [b'<' | b'%', ..]))
        };
        let spelled = match self.origin(value) {
            Origin::Argument(index) => self.signature().parameter(index).map(|it| it.ty),
            Origin::Inst(inst) => {
                let inst = self.instruction(inst);
                let of_operand = |index| inst.operand(index).and_then(Operand::ty);
                match inst.opcode() {
                    Opcode::ICmp | Opcode::FCmp if inst.operand(0).is_some_and(is_scalar) => {
                        return meaning::Type::Int(1);
                    }
                    Opcode::Alloca
                        if !module.has_typed_pointers() && !inst.attributes().has("addrspace") =>
                    {
                        return PLAIN_POINTER;
                    }
                    Opcode::GetElementPtr if inst.operands().all(is_scalar) => {
                        of_operand(0).filter(|ty| !module.bytes(ty.span()).ends_with(b"*"))
                    }
                    Opcode::Alloca | Opcode::GetElementPtr => None,
                    Opcode::Select | Opcode::AtomicRmw => of_operand(1),
                    Opcode::FNeg | Opcode::Freeze | Opcode::InsertElement | Opcode::InsertValue => {
                        of_operand(0)
                    }
                    opcode if opcode.is_binary() => of_operand(0),
                    // A name may stand for the whole type of the callee.
                    Opcode::Call | Opcode::Invoke | Opcode::CallBr => inst.ty().filter(|ty| {
                        let is_function =
                            |it: &str| it.ends_with(')') && !it.starts_with(['p', 't']);
                        !(ty.text().starts_with('%') && is_function(ty.definition().text()))
                    }),
                    _ => inst.ty(),
                }
            }
            Origin::Undefined => None,
        };
        module.type_id(spelled.or_else(|| Type::new(module, self.types_at_uses()[value.index()])))
    }

    /// By value: its type as some use spells it, or nothing.
    fn types_at_uses(&self) -> &[Span] {
        self.types_at_uses.get_or_init(|| {
            let mut types = vec![Span::default(); self.values.len()];
            for operand in self.operands.in_metadata.iter().chain(&self.operands.list) {
                if let (OperandKind::Value(value), false) =
                    (operand.kind, operand.ty.range().is_empty())
                {
                    types[value.index()] = operand.ty;
                }
            }
            types
        })
    }
}
