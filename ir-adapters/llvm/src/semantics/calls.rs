//! Calls, by the attributes of the call and of its callee.

use meetpoint::poison::{Behavior, OperandRole};
use meetpoint_text::Span;

use super::constants::flaws_of;
use super::intrinsics::Intrinsic;
use super::promises::{CallPromises, ValuePromises};
use super::{ACCESSES, Roles, demand, give, promised_by, when};
use crate::{Attribute, Attributes, Flag, Function, Instruction, Module, Operand, OperandKind};

/// What the declaration of a function tells its callers.
#[derive(Debug, Default)]
pub(super) struct Callee {
    intrinsic: Option<Intrinsic>,
    promises: CallPromises,
    result: ValuePromises,
    parameters: Box<[ValuePromises]>,
}

impl Callee {
    fn read(module: &Module<'_>, callee: Operand<'_>) -> Self {
        let name = crate::name::Name::after_sigil(callee.text()).decoded();
        if let Some(name) = name.strip_prefix("llvm.") {
            return Self { intrinsic: Some(Intrinsic::named(name)), ..Self::default() };
        }
        let signature = module.global(callee.text()).and_then(|global| global.signature());
        signature.map_or_else(Self::default, |signature| Self {
            intrinsic: None,
            promises: CallPromises::of(signature.attributes()),
            result: ValuePromises::of(signature.return_attributes()),
            parameters: signature.parameters().map(|p| ValuePromises::of(p.attributes)).collect(),
        })
    }
}

impl Module<'_> {
    /// The attributes of an argument or a result within `span`. The usual ones need no lexer.
    #[inline]
    pub(super) fn value_promises(&self, span: Span) -> ValuePromises {
        match self.slice(span).trim_ascii() {
            "" | "fastcc" => ValuePromises::default(),
            "noundef" => ValuePromises { is_well_defined: true, ..ValuePromises::default() },
            _ => ValuePromises::of(Attributes::new(self, span)),
        }
    }

    /// The function attributes within `span`, which are nearly always a group and a few keywords.
    pub(super) fn promises_at(&self, span: Span) -> CallPromises {
        let read = |span| CallPromises::of(Attributes::new(self, span));
        let is_plain =
            |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b' ' | b'#' | b'_');
        if !self.slice(span).bytes().all(is_plain) {
            return read(span);
        }
        let mut start = span.start();
        let words = self.slice(span).split(' ').map(|word| {
            let here = Span::new(start, start + word.len());
            start += word.len() + 1;
            match word.starts_with('#').then(|| self.cached(word)).flatten() {
                Some(entity) => *entity.group.get_or_init(|| read(here)),
                None if word.contains('#') => read(here),
                None => CallPromises::of_one(Attribute { name: word, argument: None }),
            }
        });
        words.fold(CallPromises::default(), CallPromises::with)
    }
}

impl Function<'_> {
    pub(super) fn call(&self, inst: Instruction<'_>, roles: &mut Roles) -> Behavior {
        let (module, Some(target)) = (self.module(), inst.callee()) else {
            return Behavior::UNKNOWN;
        };
        match target.kind() {
            OperandKind::InlineAsm => Behavior::UNKNOWN,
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
        // A call cannot make itself speculatable.
        let own = self.module().promises_at(inst.data.syntax.attributes);
        let mut promises = callee.promises.with(own.without(CallPromises::SPECULATABLE));
        if promises.has(CallPromises::SPECULATABLE) && !has_type_of_callee(inst) {
            promises = own.without(CallPromises::SPECULATABLE);
        }
        let mut behavior = match callee.intrinsic {
            Some(intrinsic) => intrinsic_call(intrinsic, inst, roles),
            None => promises.behavior(),
        };
        let is_special = promises.has(CallPromises::SPECIAL)
            || inst.flags().contains(Flag::MustTail)
            || (inst.has_bundles() && !matches!(callee.intrinsic, Some(Intrinsic::Assume)));
        behavior |= when(is_special, Behavior::UNKNOWN)
            | when(promises.has(CallPromises::CONVERGENT), Behavior::CONVERGENT)
            | promised_by(inst.flags());

        for (index, argument) in inst.arguments().enumerate() {
            let declared = callee.parameters.get(index).copied().unwrap_or_default();
            behavior |= self.argument(argument, declared, behavior, roles);
        }
        if inst.result().is_some() {
            let own = self.module().value_promises(inst.data.syntax.keywords);
            let promise = Behavior::WELL_DEFINED_RESULT | Behavior::UNDEFINED_BEHAVIOR;
            behavior |= when(own.is_well_defined || callee.result.is_well_defined, promise)
                | when(own.makes_poison || callee.result.makes_poison, Behavior::CREATES_POISON);
        }
        behavior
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
        if can_only_demand && declared.is_well_defined {
            return demand(Some(argument), roles);
        }
        let between = Span::new(argument.syntax.ty.end(), argument.span().start());
        let own = match self.module().slice(between) {
            text if can_only_demand && text.starts_with(" noundef ") => {
                ValuePromises { is_well_defined: true, ..declared }
            }
            _ => self.module().value_promises(between),
        };
        let is_demanded = own.is_well_defined || declared.is_well_defined;
        let makes_poison = own.makes_poison || declared.makes_poison;
        let risk = if is_demanded { demand(Some(argument), roles) } else { Behavior::PURE };
        risk | flaws_of(argument)
            | when(makes_poison, Behavior::CREATES_POISON)
            // With a promise beside it, or of bytes behind it, a sound value can break `noundef`.
            | when(is_demanded, Behavior::UNDEFINED_BEHAVIOR)
            | when(own.is_copied || declared.is_copied, worst)
    }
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
        Intrinsic::Partial => when(may_be_set(1), Behavior::CREATES_POISON),
        Intrinsic::Bulk => {
            let is_volatile = may_be_set(inst.arguments().count().saturating_sub(1));
            let volatile = when(is_volatile, Behavior::EFFECTS | Behavior::MAY_NOT_RETURN);
            ACCESSES | Behavior::UNDEFINED_BEHAVIOR | Behavior::OPAQUE | volatile
        }
        Intrinsic::Assume => {
            demand(inst.arguments().next(), roles) | Behavior::UNDEFINED_BEHAVIOR | Behavior::PINNED
        }
    }
}

/// A call with another type than its callee's may be undefined behaviour, whatever that promises.
fn has_type_of_callee(inst: Instruction<'_>) -> bool {
    let signature = inst.callee().and_then(Operand::global).and_then(|global| global.signature());
    signature.is_some_and(|signature| {
        let parameters = signature.parameters().map(|parameter| Some(parameter.ty));
        !signature.is_variadic()
            && inst.ty() == Some(signature.return_type())
            && inst.arguments().map(Operand::ty).eq(parameters)
    })
}
