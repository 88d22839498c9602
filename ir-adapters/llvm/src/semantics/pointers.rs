//! Addresses: the steps of a `getelementptr`, globals, and what arguments point to.

use meetpoint::meaning::{
    self, Argument, Behavior, Constant, Description, Extent, Int, Object, Op, Pointer, Term,
};

use super::bounds::Bounds;
use super::constants::flaws_of;
use super::shapes::Shape;
use crate::{
    Attributes, Flag, Function, GlobalKind, Instruction, Module, Opcode, Operand, OperandKind,
    Type, Value,
};

impl Function<'_> {
    /// Describes a `getelementptr` of one pointer.
    #[inline]
    pub(super) fn describe_offset(
        &self,
        step: Instruction<'_>,
        out: &mut Description<Value>,
    ) -> Option<()> {
        let (module, mut operands, ty) = (self.module(), step.operands(), step.ty()?);
        let base = operands.next()?;
        let is_integer = |index: Operand<'_>| module.type_id(index.ty()).width().is_some();
        if !matches!(module.type_id(base.ty()), meaning::Type::Pointer(_))
            || !operands.clone().all(is_integer)
        {
            return None;
        }
        let (mut scaled, mut count) = ([None; 2], 0);
        let width = module.index_width(base.ty()?);
        let mut note = |index, stride| {
            *scaled.get_mut(count)? = Some((index, stride));
            count += 1;
            Some(())
        };
        let known = width.and_then(|width| module.steps(ty, operands.clone(), width, &mut note));
        out.set(Op::Offset, [module.term(base)]);
        let Some((offset, moves)) = known else {
            // The object is the same, however far it steps.
            let unknown = Term::Constant(Constant::Other(
                meaning::Type::UNKNOWN,
                module.cache().texts.number(ty.text()),
                Behavior::PURE,
            ));
            out.push(unknown);
            operands.for_each(|index| _ = out.push(module.term(index)).push(unknown));
            return Some(());
        };
        out.push(Term::Constant(Constant::Int(offset)));
        for (index, stride) in scaled.into_iter().flatten() {
            out.push(module.term(index))
                .push(Term::Constant(Constant::Int(offset.with(stride.into()))));
        }
        // Its flags speak of each step, so another with the same sum may promise less.
        if moves > 1 && count > 0 && !step.flags().is_empty() {
            let steps = [ty.text()].into_iter().chain(
                step.operands().map(|it| if it.value().is_some() { "_" } else { it.text() }),
            );
            out.annotations(module.cache().texts.number(&Vec::from_iter(steps).join(" ")));
        }
        Some(())
    }

    /// `dereferenceable` speaks of the function's entry alone, as LLVM 23 has settled.
    pub(super) fn promises_of_argument(
        &self,
        argument: Value,
        attributes: Attributes<'_>,
    ) -> Argument {
        let (traits, mut promises) = (self.traits(), Argument::default());
        let has_any = |names: &[&str]| attributes.unexpanded().any(|it| names.contains(&it.name));
        // While a coroutine is suspended, its caller runs and can reach its frame.
        promises.is_own_object = has_any(&["noalias", "byval"]) && !traits.is_coroutine;
        promises.extent =
            attributes.get("dereferenceable").and_then(|it| it.number()).map(|size| {
                let lasts = !traits.may_free
                    || has_any(&["byval", "byref", "sret"])
                    || (has_any(&["noalias"]) && has_any(&["nofree", "readonly"]));
                let mut extent = Extent::new(size, attributes.alignment().unwrap_or(1));
                extent.may_be_freed = !lasts || traits.is_coroutine;
                extent
            });
        promises.bounds = Bounds::of(attributes).and_then(|it| it.for_type(self.type_of(argument)));
        promises.bounds = promises.bounds.or(has_any(&["nonnull"]).then_some((1, u64::MAX)));
        promises.copied = self.copied_extent(attributes);
        promises
    }

    /// The bytes that a `byval` among these `attributes` copies, if they are known.
    pub(crate) fn copied_extent(&self, attributes: Attributes<'_>) -> Option<Extent> {
        let (module, written) = (self.module(), attributes.get("byval")?.argument?);
        // The argument is a slice of the module's text.
        let start = (written.as_ptr() as usize).checked_sub(module.text().as_ptr() as usize)?;
        let span = Some(meetpoint_text::Span::new(start, start + written.len()));
        let span = span.filter(|it| it.end() <= module.text().len())?;
        let layout = module.layout(crate::Type::new(module, module.parser(span).ty().ok()?)?)?;
        let align = attributes.alignment().unwrap_or(1).max(layout.align);
        u32::try_from(layout.size).ok().map(|_| Extent::new(layout.size, align))
    }
}

impl<'m> Module<'m> {
    /// The bytes that the constants among `indices` step over `ty`, and how many indices may move at all.
    /// `scaled` is given each other index with its stride. `None` if a size is unknown, or a constant is
    /// negative and another index moves too.
    #[inline]
    fn steps<'o>(
        &self,
        ty: Type<'_>,
        indices: impl Iterator<Item = Operand<'o>>,
        width: u16,
        scaled: &mut impl FnMut(Operand<'o>, u64) -> Option<()>,
    ) -> Option<(Int, usize)> {
        self.with_shape(ty, |outermost| {
            let (mut outer, mut sum, mut moves, mut goes_back) = (None::<&Shape>, 0_i128, 0, false);
            for index in indices {
                let number = match index.kind() {
                    OperandKind::Value(_) => None,
                    _ => Some(self.constant(index).as_int()?.to_i64()?),
                };
                let (inner, distance) = match outer {
                    Some(structure) if structure.is_structure => {
                        let field = structure.members.get(usize::try_from(number?).ok()?)?;
                        (self.shape_of(field), Some(field.offset.into()))
                    }
                    _ => {
                        let element = outer.map_or(Some(outermost), |it| {
                            Some(self.shape_of(it.members.first()?))
                        })?;
                        let stride = element.layout?.stride()?;
                        number.map_or_else(|| scaled(index, stride), |_| Some(()))?;
                        (element, number.map(|count| i128::from(count) * i128::from(stride)))
                    }
                };
                moves += usize::from(distance != Some(0));
                goes_back |= distance.is_some_and(i128::is_negative);
                (outer, sum) = (Some(inner), sum.checked_add(distance.unwrap_or(0))?);
            }
            (!goes_back || moves == 1).then(|| (Int::new(width, sum), moves))
        })
    }

    /// The address of the global that is `written` so.
    #[inline]
    pub(super) fn global_pointer(&self, written: &str, ty: meaning::Type) -> Option<Pointer> {
        let index = self.entity_index(written).filter(|_| written.starts_with('@'))?;
        let &(object, extent) = self.cache().entities[index].object.get_or_init(|| {
            let (number, global) = (index as u32, self.global(written));
            let object = match global.map(|global| global.kind()) {
                Some(GlobalKind::Variable) => Object::Variable(number),
                Some(GlobalKind::Constant) => Object::Constant(number),
                Some(GlobalKind::Function) if let Some(number) = self.function_number(written) => {
                    return (Object::Function(number), None);
                }
                _ => return (Object::Alias(number), None),
            };
            let extent =
                global.filter(|global| !global.keywords().has("extern_weak")).and_then(|global| {
                    let layout = self.layout(global.value_type()?)?;
                    Some(Extent::new(layout.size, global.alignment().unwrap_or(layout.align)))
                });
            (object, extent)
        });
        Some(Pointer::new(ty, object, extent))
    }

    /// The address that a constant `getelementptr` of a global makes.
    pub(super) fn stepped_pointer(
        &self,
        constant: Operand<'_>,
        ty: meaning::Type,
    ) -> Option<Pointer> {
        let width = self.index_width(constant.ty()?).filter(|&width| width >= 32)?;
        let mut is_confined = false;
        let (global, offset, is_forward) = match split_byte_step(constant.text()) {
            Some((global, offset)) => (global, Int::new(width, offset.into()), true),
            None => {
                let (opcode, flags) = constant.expression()?;
                let mut parser = self.parser(constant.span());
                parser.expression_keywords().ok().filter(|_| opcode == Opcode::GetElementPtr)?;
                is_confined = flags.contains(Flag::Unknown);
                let (over, mut parts) =
                    (Type::written(self, parser.ahead().ty().ok()?), constant.parts()?.into_iter());
                let global = parts.next()?.text();
                let offset = self.steps(over, parts, width, &mut |_, _| None)?.0;
                (global, offset, !offset.is_negative())
            }
        };
        let mut pointer = self.global_pointer(global, ty)?;
        pointer.offset = offset.to_i64()?;
        pointer.spelling = self.cache().texts.number(constant.text());
        let is_in_bounds =
            is_forward && pointer.extent.is_some_and(|it| it.advance(pointer.offset).is_some());
        pointer.may_be_poison = !is_in_bounds && flaws_of(constant) != Behavior::PURE;
        // With `inrange`, as in the address of a vtable, not all of the global may be read.
        pointer.extent.take_if(|_| is_confined);
        Some(pointer)
    }
}

/// The global and the offset of a constant written exactly as LLVM prints a field of a global.
pub(super) fn split_byte_step(text: &str) -> Option<(&str, u64)> {
    let rest = text.strip_prefix("getelementptr inbounds nuw (i8, ptr ")?.strip_suffix(')')?;
    let (global, offset) = rest.split_at(rest.bytes().position(|byte| byte == b',')?);
    Some((global, offset.strip_prefix(", i64 ")?.parse::<u32>().ok()?.into()))
}
