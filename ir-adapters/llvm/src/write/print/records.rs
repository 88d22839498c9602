//! Printing the debug records of slots that have been split or promoted.

use meetpoint::edit::Inst;
use meetpoint::meaning::{Op, Record};

use super::Printer;
use crate::write::debug::Declaration;
use crate::write::fragments::fragment;

impl Printer<'_> {
    /// Prints or leaves out `line`, a copy of the record `old`, if it now speaks of a value or of a part of
    /// its variable. Tells whether it does.
    pub(super) fn changed_record(&mut self, line: Inst, old: crate::Inst) -> bool {
        let (access, is_value) =
            (self.code.access(line), self.code.op(line) == Op::Record(Record::Value));
        let function = self.function;
        let Some(mut declaration) = function.declaration(old) else { return access.size > 0 };
        if access.size == 0 {
            if is_value {
                self.record(line, &declaration, "value");
            }
            return is_value;
        }
        let part = u64::try_from(access.offset).ok().and_then(|start| {
            let bytes = start..start + u64::from(access.size);
            fragment(function.module(), declaration.variable, &declaration.rest[1], bytes)
        });
        let Some(part) = part else { return true };
        let reads = match declaration.kind {
            "value" if !is_value && part.is_empty() => "DW_OP_deref",
            "value" if !is_value => "DW_OP_deref, ",
            _ => "",
        };
        declaration.rest[1] = format!("!DIExpression({reads}{part})").into();
        declaration.is_convertible = true;
        self.record(line, &declaration, if is_value { "value" } else { declaration.kind });
        true
    }

    /// Prints a record of this `kind` that has the operand of `line`, and the rest of `declaration`.
    fn record(&mut self, line: Inst, declaration: &Declaration<'_>, kind: &str) {
        let value = self.code.operand(line, 0);
        self.open_line(!declaration.is_call);
        if declaration.is_call {
            let name = format!("@llvm.dbg.{kind}");
            self.out.extend(["call void ", &name, "(metadata "]);
            self.declare(name, |name| format!("declare void {name}(metadata, metadata, metadata)"));
        } else {
            self.out.extend(["#dbg_", kind, "("]);
        }
        match self.pointer_type(value) {
            Some(ty) => self.out.push_str(&ty),
            None => self.ty(self.code.ty(value)),
        }
        self.out.push(' ');
        if declaration.is_convertible {
            self.value(value)
        } else {
            self.out.push_str("poison")
        }
        declaration.rest.iter().for_each(|part| self.out.push_str(part));
    }
}
