//! Calls, by the attributes of the call and of its callee.

use std::iter;

use meetpoint::poison::{Behavior, OperandRole};
use meetpoint_text::Span;

use super::constants::flaws_of;
use super::intrinsics::Intrinsic;
use super::promises::{CallPromises, ValuePromises};
use super::{ACCESSES, Roles, UNKNOWN_CALL, demand, give, promised_by, when};
use crate::{Flag, Function, Instruction, Module, Operand, OperandKind, Type};

/// What the declaration of a function tells its callers.
#[derive(Debug, Default)]
pub(super) struct Callee {
    pub(super) intrinsic: Option<Intrinsic>,
    promises: CallPromises,
    result: ValuePromises,
    parameters: Box<[ValuePromises]>,
    /// The result's type, then those of the parameters.
    types: Box<[Span]>,
    is_variadic: bool,
}

impl Callee {
    fn read(module: &Module<'_>, callee: Operand<'_>) -> Self {
        let name = crate::name::Name::after_sigil(callee.text()).decoded();
        if let Some(name) = name.strip_prefix("llvm.") {
            return Self { intrinsic: Some(Intrinsic::named(name)), ..Self::default() };
        }
        let Some(global) = module.global(callee.text()) else {
            return Self { promises: CallPromises::UNKNOWN, ..Self::default() };
        };
        global.signature().map_or_else(Self::default, |signature| Self {
            intrinsic: None,
            promises: CallPromises::of(module, signature.attributes()),
            result: ValuePromises::of(signature.return_attributes()),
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
        let spelled = Span::new(call.data.syntax.ty.start(), callee.syntax.place as usize);
        let count = if self.is_variadic { self.types.len() } else { usize::MAX };
        let found = iter::once(call.ty()).chain(call.arguments().map(Operand::ty)).take(count);
        module.slice(spelled).trim_end_matches([' ', ')']).ends_with("...") != self.is_variadic
            || !found.eq(self.types.iter().map(|&ty| Type::new(module, ty)))
    }
}

impl Function<'_> {
    /// The declaration of the global that `call` names, if the call has its type.
    pub(super) fn declared_callee(&self, call: Instruction<'_>) -> Option<&Callee> {
        let (module, target) = (self.module(), call.callee()?);
        let callee =
            module.cached(target.text())?.callee.get_or_init(|| Callee::read(module, target));
        (!callee.is_mistyped_by(module, call)).then_some(callee)
    }

    /// What `call` and its callee promise between them. An intrinsic's declaration has no say.
    fn promises_of(&self, call: Instruction<'_>) -> CallPromises {
        let module = self.module();
        let own = CallPromises::of(module, call.attributes());
        let Some(target) = call.callee().filter(|it| it.kind() == OperandKind::Global) else {
            return own;
        };
        let of = |callee: &Callee| match callee.intrinsic {
            Some(intrinsic) => intrinsic.promises(),
            None if callee.is_mistyped_by(module, call) => callee.promises.limits(),
            None => callee.promises,
        };
        own.with(match module.cached(target.text()) {
            Some(entity) => of(entity.callee.get_or_init(|| Callee::read(module, target))),
            None => of(&Callee::read(module, target)),
        })
    }

    /// Whether `call` is neither `convergent` nor `noduplicate`.
    pub(crate) fn may_copy_call(&self, call: Instruction<'_>) -> bool {
        let promises = self.promises_of(call);
        !promises.has(CallPromises::CONVERGENT) && !promises.has(CallPromises::NO_DUPLICATE)
    }

    pub(super) fn call(&self, inst: Instruction<'_>, roles: &mut Roles) -> Behavior {
        let (module, Some(target)) = (self.module(), inst.callee()) else {
            return Behavior::UNKNOWN;
        };
        match target.kind() {
            OperandKind::InlineAsm => {
                let has_effects =
                    target.text().split('"').next().is_some_and(|it| it.contains("sideeffect"));
                UNKNOWN_CALL | when(!has_effects, removable(inst, self.promises_of(inst)))
            }
            OperandKind::Global => match module.cached(target.text()) {
                Some(entity) => self.call_to(
                    entity.callee.get_or_init(|| Callee::read(module, target)),
                    inst,
                    roles,
                ),
                None => self.call_to(&Callee::read(module, target), inst, roles),
            },
            _ => demand(Some(target), roles) | self.call_to(&Callee::default(), inst, roles),
        }
    }

    fn call_to(&self, callee: &Callee, inst: Instruction<'_>, roles: &mut Roles) -> Behavior {
        let module = self.module();
        if callee.is_mistyped_by(module, inst) {
            // What such a call does is up to the target, so the callee's promises do not cover it.
            let callee = Callee { promises: callee.promises.limits(), ..Callee::default() };
            return self.call_to(&callee, inst, roles);
        }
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
                intrinsic_call(intrinsic, inst, roles)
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

        for (index, argument) in inst.arguments().enumerate() {
            let declared = callee.parameters.get(index).copied().unwrap_or_default();
            behavior |= self.argument(argument, declared, behavior, roles);
        }
        if inst.result().is_some() {
            let own = ValuePromises::of(inst.return_attributes());
            behavior |= own.with(callee.result).result_behavior();
        }
        // Metadata says nothing new of a call that may do anything.
        if behavior.contains(Behavior::OPAQUE | Behavior::UNDEFINED_BEHAVIOR) {
            behavior
        } else {
            behavior | self.metadata_behavior(inst)
        }
    }

    /// What `argument` adds to a call that is `known` to do so much already.
    #[inline]
    fn argument(
        &self,
        argument: Operand<'_>,
        declared: ValuePromises,
        known: Behavior,
        roles: &mut Roles,
    ) -> Behavior {
        let worst = Behavior::OPAQUE | Behavior::UNDEFINED_BEHAVIOR | Behavior::READS_MEMORY;
        let can_only_demand = known.contains(worst);
        if can_only_demand && argument.value().is_none() {
            return Behavior::PURE;
        }
        let own = argument.attributes();
        if can_only_demand {
            let is_demanded =
                declared.is_well_defined || ValuePromises::each(own).any(|it| it.is_well_defined);
            return if is_demanded { demand(Some(argument), roles) } else { Behavior::PURE };
        }
        let promises = ValuePromises::of(own).with(declared);
        let risk =
            if promises.is_well_defined { demand(Some(argument), roles) } else { Behavior::PURE };
        risk | flaws_of(argument) | promises.behavior() | when(promises.is_copied, worst)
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
