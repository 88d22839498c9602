//! Calls, by the attributes of the call and of its callee.

use std::iter;

use meetpoint::calls::Inlining;
use meetpoint::meaning::{
    Access, Behavior, Constant, Description, Flags, Op, OperandRole, Unwinding,
};
use meetpoint_text::Span;

use super::bounds::Bounds;
use super::constants::flaws_of;
use super::effects::{Effects, POINTED_TO};
use super::intrinsics::{Intrinsic, operation};
use super::promises::{CallPromises, ValuePromises};
use super::{ACCESSES, Roles, UNKNOWN_CALL, demand, give, promised_by, when};
use crate::{Flag, Function, Instruction, Module, Opcode, Operand, OperandKind, Type, Value};

/// What the declaration of a function tells its callers.
#[derive(Debug, Default)]
pub(super) struct Callee {
    intrinsic: Option<Intrinsic>,
    /// What the vocabulary calls it.
    op: Option<Op>,
    effects: Effects,
    promises: CallPromises,
    result: ValuePromises,
    bounds: Option<Bounds>,
    parameters: Box<[ValuePromises]>,
    /// The result's type, then those of the parameters.
    types: Box<[Span]>,
    is_variadic: bool,
}

impl Callee {
    fn read(module: &Module<'_>, callee: Operand<'_>) -> Self {
        let name = crate::name::Name::after_sigil(callee.text()).decoded();
        if let Some(name) = name.strip_prefix("llvm.") {
            return Self {
                intrinsic: Some(Intrinsic::named(name)),
                op: operation(name),
                ..Self::default()
            };
        }
        let Some(global) = module.global(callee.text()) else {
            return Self { promises: CallPromises::UNKNOWN, ..Self::default() };
        };
        global.signature().map_or_else(Self::default, |signature| Self {
            intrinsic: None,
            op: None,
            effects: Effects::of(module, signature.attributes()),
            promises: CallPromises::of(module, signature.attributes()),
            result: ValuePromises::of(signature.return_attributes()),
            bounds: Bounds::of(signature.return_attributes()),
            parameters: signature.parameters().map(|p| ValuePromises::of(p.attributes)).collect(),
            types: iter::once(signature.return_type())
                .chain(signature.parameters().map(|parameter| parameter.ty))
                .map(Type::span)
                .collect(),
            is_variadic: signature.is_variadic(),
        })
    }

    /// Whether `call` is written with another type than the declaration.
    fn is_mistyped_by(&self, module: &Module<'_>, call: Instruction<'_>) -> bool {
        let Some(callee) = call.callee().filter(|_| !self.types.is_empty()) else { return false };
        let spelled = Span::new(call.data.syntax.ty.start(), callee.span().start());
        let count = if self.is_variadic { self.types.len() } else { usize::MAX };
        let found = iter::once(call.ty()).chain(call.arguments().map(Operand::ty)).take(count);
        module.slice(spelled).trim_end_matches([' ', ')']).ends_with("...") != self.is_variadic
            || !found.eq(self.types.iter().map(|&ty| Type::new(module, ty)))
    }
}

impl Function<'_> {
    /// Describes a `call` or an `invoke`, and returns its behaviour.
    pub(super) fn describe_call(
        &self,
        inst: Instruction<'_>,
        out: &mut Description<Value>,
    ) -> Behavior {
        let (module, Some(target)) = (self.module(), inst.callee()) else {
            return Behavior::UNKNOWN;
        };
        let own;
        let known = (target.kind() == OperandKind::Global).then(|| module.cached(target.text()));
        let callee = match known {
            Some(Some(entity)) => entity.callee.get_or_init(|| Callee::read(module, target)),
            _ => {
                own = known.map(|_| Callee::read(module, target)).unwrap_or_default();
                &own
            }
        };
        let behavior = if let Some(behavior) =
            callee.op.and_then(|op| self.describe_intrinsic(op, inst, out))
        {
            return behavior;
        } else if callee.is_mistyped_by(module, inst) {
            // What such a call does is up to the target, so the callee's promises do not cover it.
            out.is_irregular();
            let limited = Callee { promises: callee.promises.limits(), ..Callee::default() };
            self.call_to(&limited, false, inst, out)
        } else {
            self.call_to(callee, target.kind() != OperandKind::InlineAsm, inst, out)
        };
        let ends_block = when(inst.opcode() == Opcode::Invoke, Behavior::TERMINATOR);
        ends_block
            | match target.kind() {
                OperandKind::Global => behavior,
                OperandKind::InlineAsm => {
                    let has_effects =
                        target.text().split('"').next().is_some_and(|it| it.contains("sideeffect"));
                    UNKNOWN_CALL | (behavior & Behavior::REMOVABLE.when(!has_effects))
                }
                _ => behavior | demand(Some(target), out.roles()),
            }
    }

    /// Describes a call that is `op`, and returns what it may do beyond that. `None`, with nothing written,
    /// if there is more to it.
    fn describe_intrinsic(
        &self,
        op: Op,
        inst: Instruction<'_>,
        out: &mut Description<Value>,
    ) -> Option<Behavior> {
        let (module, count) = (self.module(), inst.operands().len() - 1);
        if inst.opcode() != Opcode::Call
            || inst.has_bundles()
            || inst.flags().contains(Flag::MustTail)
        {
            return None;
        } else if op.is_record() {
            self.describe_record(inst.id(), out);
            return Some(Behavior::PURE);
        }
        let (last, first) = (inst.arguments().last()?, inst.operand(1)?);
        let terms =
            |skipped, taken| inst.arguments().skip(skipped).take(taken).map(|it| module.term(it));
        match op {
            // Before LLVM 22, a size comes first.
            Op::LifetimeStart | Op::LifetimeEnd
                if count == 1 || count == 2 && first.value().is_none() =>
            {
                _ = out.set(op, terms(count - 1, 1))
            }
            Op::CopyMemory | Op::FillMemory if count == 4 && last.integer() == Some(0) => {
                let addresses = inst.arguments().take(if op == Op::CopyMemory { 2 } else { 1 });
                let align = addresses.map(|it| it.attributes().alignment().unwrap_or(1)).min()?;
                let mut access = Access::new(0, align.try_into().unwrap_or(1));
                access.region = POINTED_TO;
                let may_overlap = inst.intrinsic()?.starts_with("memmove");
                out.set(op, terms(0, 3))
                    .accesses(access)
                    .flag(Flags::UNCHECKED | Flags::MAY_OVERLAP.when(may_overlap));
                self.describe_tags(inst, out);
                let is_demanded =
                    |it: &Operand<'_>| ValuePromises::of(it.attributes()).is_well_defined;
                inst.arguments()
                    .filter(is_demanded)
                    .for_each(|it| _ = demand(Some(it), out.roles()));
            }
            Op::LifetimeStart | Op::LifetimeEnd | Op::CopyMemory | Op::FillMemory => return None,
            _ => {
                let counts_zeros = matches!(op, Op::LeadingZeros | Op::TrailingZeros);
                let taken = count - usize::from(counts_zeros || op == Op::Copy);
                let is_bare = |it: Operand<'_>| it.attributes().text().trim_ascii().is_empty();
                let is_plain = op.takes(taken)
                    && module.type_id(first.ty()).width().is_some()
                    && inst.arguments().all(is_bare);
                let is_promised = counts_zeros && last.integer()? != 0;
                is_plain.then(|| {
                    out.set(op, terms(0, taken)).flag(Flags::NON_ZERO.when(is_promised))
                })?;
                let result = inst.return_attributes();
                self.describe_bounds(inst, Bounds::of(result), out);
                return Some(
                    ValuePromises::of(result).behavior()
                        | self.describe_annotations(inst, result.text().into(), out),
                );
            }
        }
        Some(Behavior::PURE)
    }

    /// Unless `is_declared`, nothing limits what the callee does with memory and its arguments.
    fn call_to(
        &self,
        callee: &Callee,
        is_declared: bool,
        inst: Instruction<'_>,
        out: &mut Description<Value>,
    ) -> Behavior {
        let module = self.module();
        self.list_operands(Op::Call, inst, out);
        // A call cannot make itself speculatable.
        let own = CallPromises::of(module, inst.attributes()).without(CallPromises::SPECULATABLE);
        let mut promises = callee.promises.with(own);
        if promises.has(CallPromises::SPECULATABLE)
            && (callee.is_variadic || !has_convention_of_callee(inst))
        {
            promises = promises.without(CallPromises::SPECULATABLE);
        }
        let mut behavior = match callee.intrinsic {
            Some(intrinsic) => {
                // Those that return twice are known, whatever a missing group may say.
                promises = promises.without(CallPromises::RETURNS_TWICE);
                let opens_scope = inst.intrinsic() == Some("experimental.noalias.scope.decl");
                let is_hint = matches!(inst.intrinsic(), Some("assume" | "fake.use"));
                out.flag(
                    Flags::HINT.when(is_hint)
                        | Flags::OPENS_SCOPE.when(opens_scope)
                        | Flags::STAYS_IN_BLOCK.when(inst.needs_entry() || inst.is_heart()),
                );
                intrinsic_call(intrinsic, inst, out.roles())
                    | when(inst.leads_block(), Behavior::LEADS_BLOCK)
            }
            None => promises.behavior() | self.traits().of_calls(),
        };
        let is_special = promises.has(CallPromises::SPECIAL)
            || inst.flags().contains(Flag::MustTail)
            || (inst.has_bundles() && !matches!(callee.intrinsic, Some(Intrinsic::Assume)));
        let known = callee.intrinsic.map_or(promises, |it| promises.with(it.promises()));
        behavior |= when(is_special, UNKNOWN_CALL)
            | removable(inst, known)
            | when(promises.has(CallPromises::CONVERGENT), Behavior::CONVERGENT)
            | when(promises.has(CallPromises::RETURNS_TWICE), Behavior::BARRIER)
            | promised_by(inst.flags());
        let is_single =
            known.has(CallPromises::CONVERGENT) || known.has(CallPromises::NO_DUPLICATE);
        let is_last = (callee.intrinsic.is_some() || inst.flags().contains(Flag::MustTail))
            && inst.needs_terminator();
        out.flag(Flags::NO_COPY.when(is_single) | Flags::STAYS_AT_END.when(is_last));

        let is_asm =
            !is_declared && inst.callee().is_some_and(|it| it.kind() == OperandKind::InlineAsm);
        let may_throw =
            |it: Operand<'_>| it.text().split('"').next().is_some_and(|it| it.contains("unwind"));
        if known.has(CallPromises::NO_UNWIND)
            || callee.intrinsic.is_some() && !inst.is_bound()
            || is_asm && !inst.callee().is_some_and(may_throw)
        {
            out.unwinds(Unwinding::Never);
        }
        if inst.has_bundles()
            || is_last
            || callee.is_variadic
            || promises.has(CallPromises::RETURNS_TWICE)
        {
            out.is_irregular();
        }
        if own.has(CallPromises::NO_INLINE) || own.has(CallPromises::ALWAYS_INLINE) {
            out.inlines(if own.has(CallPromises::NO_INLINE) {
                Inlining::Never
            } else {
                Inlining::Always
            });
        }

        let is_declared = is_declared && callee.intrinsic.is_none() && !inst.has_bundles();
        for (index, argument) in inst.arguments().enumerate() {
            let declared = callee.parameters.get(index).copied().unwrap_or_default();
            let promises = ValuePromises::of(argument.attributes()).with(declared);
            let worst = Behavior::OPAQUE | Behavior::UNDEFINED_BEHAVIOR | Behavior::READS_MEMORY;
            if promises.is_well_defined {
                behavior |= demand(Some(argument), out.roles());
            }
            behavior |= flaws_of(argument) | promises.behavior() | when(promises.is_copied, worst);
            if promises.is_copied && !declared.is_copied {
                out.is_irregular();
            }
            if promises.is_uncaptured && is_declared {
                out.does_not_capture(index + 1);
            }
        }
        if is_declared && !out.is_brief() {
            Effects::of(module, inst.attributes()).and(callee.effects).describe(inst, out);
        }
        if inst.result().is_some() {
            let result = ValuePromises::of(inst.return_attributes()).with(callee.result);
            behavior |= result.result_behavior();
            let bounds = (result.makes_poison && !out.is_brief())
                .then(|| Bounds::of(inst.return_attributes()));
            let attached = || module.range(inst.attachment("range")?);
            if self.describe_bounds(inst, bounds.flatten().or(callee.bounds).or_else(attached), out)
            {
                // Calls that can stand for each other have equal keys, and so equal attributes.
                out.annotations(module.cache().texts.number("range"));
            }
            out.flag(
                Flags::NEW_OBJECT
                    .when(inst.return_attributes().has("noalias") && !self.traits().is_coroutine),
            );
        }
        // Neither metadata nor a key says anything new of a call that writes.
        if behavior
            .contains(Behavior::WRITES_MEMORY | Behavior::OPAQUE | Behavior::UNDEFINED_BEHAVIOR)
        {
            return behavior;
        } else if !out.is_brief()
            && !inst.has_bundles()
            && !inst.return_attributes().has("noalias")
            && inst.ty().is_some_and(|it| it.text() != "token")
        {
            // Attributes cannot be dropped, so they are the key.
            let all = [inst.return_attributes(), inst.attributes()]
                .into_iter()
                .chain(inst.arguments().map(Operand::attributes));
            let key = Vec::from_iter(all.map(|it| it.text().trim_ascii())).join("\0");
            out.keyed(u64::from(module.cache().texts.number(&key)) << 8 | Opcode::Call as u64);
            if inst.intrinsic().is_some_and(|name| name.starts_with("is.constant")) {
                out.folds_by(|_, _, operands| {
                    operands.last()?.as_int().map(|_| Constant::int(1, 1))
                });
            }
        }
        behavior | self.describe_metadata(inst, out)
    }
}

/// A call that only reads, and returns, can go even if it must not move.
fn removable(call: Instruction<'_>, promises: CallPromises) -> Behavior {
    let is_plain = !call.has_bundles() && !call.flags().contains(Flag::MustTail);
    when(is_plain && promises.has(CallPromises::ONLY_READS_AND_RETURNS), Behavior::REMOVABLE)
}

fn intrinsic_call(intrinsic: Intrinsic, inst: Instruction<'_>, roles: &mut Roles) -> Behavior {
    let may_be_set = |index| inst.arguments().nth(index).and_then(Operand::integer) != Some(0);
    if matches!(intrinsic, Intrinsic::Arithmetic(_) | Intrinsic::Partial) {
        for argument in inst.arguments() {
            give(Some(argument), OperandRole::PassesPoison, roles);
        }
    }
    match intrinsic {
        Intrinsic::Plain(behavior) | Intrinsic::Arithmetic(behavior) => behavior,
        Intrinsic::Query | Intrinsic::Unknown => UNKNOWN_CALL,
        Intrinsic::Partial => when(may_be_set(1), Behavior::CREATES_POISON),
        Intrinsic::Bulk => {
            let is_volatile = may_be_set(inst.arguments().count().saturating_sub(1));
            let volatile = when(is_volatile, Behavior::EFFECTS | Behavior::MAY_NOT_RETURN);
            ACCESSES | Behavior::UNDEFINED_BEHAVIOR | Behavior::OPAQUE | volatile
        }
        Intrinsic::Assume => {
            // A bundle may say that memory is dereferenceable here.
            demand(inst.arguments().next(), roles)
                | Behavior::UNDEFINED_BEHAVIOR
                | Behavior::PINNED
                | when(inst.has_bundles(), Behavior::UNDEFINED_AFTER_FREE)
        }
    }
}

/// A call with another convention than its callee's is undefined behaviour.
fn has_convention_of_callee(inst: Instruction<'_>) -> bool {
    const FAMILIES: [&str; 6] = ["aarch64_", "amdgpu_", "ptx_", "riscv_", "spir_", "x86_"];
    let is_convention = |name: &str| {
        name != "ccc" && (name.ends_with("cc") || FAMILIES.iter().any(|f| name.starts_with(f)))
    };
    let [own, declared] = [
        Some(inst.return_attributes()),
        inst.callee().and_then(Operand::global).map(|g| g.keywords()),
    ]
    .map(|keywords| keywords?.iter().find(|keyword| is_convention(keyword.name)));
    own == declared
}
