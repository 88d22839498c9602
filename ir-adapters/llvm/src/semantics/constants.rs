//! What constant operands hold.

use std::sync::PoisonError;

use meetpoint::meaning::{self, Behavior, Constant, Int, Term};

use super::{promised_by, when};
use crate::name::short_number;
use crate::syntax::Kind;
use crate::{Flag, Module, Opcode, Operand, OperandKind, Type, TypeKind, Value};

/// How far to look into nested constants.
const MOST_NESTING: u32 = 4;

impl Module<'_> {
    /// `operand`, which is no block, as the core sees it.
    #[inline]
    pub(crate) fn term(&self, operand: Operand<'_>) -> Term<Value> {
        operand.value().map_or_else(|| Term::Constant(self.constant(operand)), Term::Value)
    }

    #[inline]
    pub(crate) fn constant(&self, operand: Operand<'_>) -> Constant {
        match short_number(self.bytes(operand.span())).map(|it| (it, self.type_id(operand.ty()))) {
            Some((number, meaning::Type::Int(width))) => Constant::int(width, number.into()),
            _ => self.rarer_constant(operand),
        }
    }

    fn rarer_constant(&self, operand: Operand<'_>) -> Constant {
        use meaning::Type::{F32, F64};
        let text = operand.text();
        let ty = match (operand.ty(), operand.kind()) {
            // An index into an aggregate, or a callee.
            (None, OperandKind::Literal) if text.starts_with(|c: char| c.is_ascii_digit()) => {
                meaning::Type::Int(64)
            }
            (None, _) if !self.has_typed_pointers() => super::PLAIN_POINTER,
            (ty, _) => self.type_id(ty),
        };
        let known = match (operand.kind(), ty, text) {
            (OperandKind::Literal, meaning::Type::Int(width), _) => match text {
                "true" => Some(Constant::int(width, 1)),
                "false" | "zeroinitializer" => Some(Constant::int(width, 0)),
                _ => integer(width, text).map(Constant::Int),
            },
            (_, meaning::Type::Pointer(_), "null" | "zeroinitializer") => Some(Constant::Null(ty)),
            (OperandKind::Literal, F64, _) => {
                float(text).map(|it| Constant::Float(ty, it.to_bits()))
            }
            (OperandKind::Literal, F32, _) => float(text)
                .filter(|&it| f64::from(it as f32) == it)
                .map(|it| Constant::Float(ty, (it as f32).to_bits().into())),
            (OperandKind::Undef, ..) => Some(Constant::Undef(ty)),
            (OperandKind::Poison, ..) => Some(Constant::Poison(ty)),
            (OperandKind::Global, ..) => self.global_pointer(text, ty).map(Constant::Pointer),
            (OperandKind::Expression, meaning::Type::Pointer(_), _) => {
                self.stepped_pointer(operand, ty).map(Constant::Pointer)
            }
            _ => None,
        };
        known.unwrap_or_else(|| {
            let other = Constant::Other(ty, self.cache().texts.number(text), flaws_of(operand));
            if matches!(ty, meaning::Type::Tuple(_)) && operand.kind() == OperandKind::Aggregate {
                self.note_fields(other, operand);
            }
            other
        })
    }

    /// Only a tuple that holds no other is taken apart, since those nest without limit.
    fn note_fields(&self, tuple: Constant, written: Operand<'_>) {
        let is_flat =
            |parts: &Vec<Operand<'_>>| parts.iter().all(|it| it.kind() != OperandKind::Aggregate);
        if let Some(parts) = written.parts().filter(is_flat) {
            let fields = parts.into_iter().map(|part| self.constant(part)).collect();
            self.cache()
                .tuples
                .write()
                .unwrap_or_else(PoisonError::into_inner)
                .insert(tuple, fields);
        }
    }
}

/// A `float` too is written as the `double` that it extends to.
fn float(text: &str) -> Option<f64> {
    match text.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok().map(f64::from_bits),
        None if text == "zeroinitializer" => Some(0.0),
        None => text.parse().ok().filter(|_| text.contains('.')),
    }
}

/// The flaws that `operand` may have if it is a constant, and the risk of working it out.
#[inline]
pub(super) fn flaws_of(operand: Operand<'_>) -> Behavior {
    match operand.kind() {
        OperandKind::Value(_) | OperandKind::Literal | OperandKind::Block(_) => Behavior::PURE,
        _ => flaws_within(operand, MOST_NESTING),
    }
}

fn flaws_within(operand: Operand<'_>, levels: u32) -> Behavior {
    let own = match operand.kind() {
        OperandKind::Undef => return Behavior::CREATES_UNDEF,
        OperandKind::Poison => return Behavior::CREATES_POISON,
        OperandKind::Aggregate => Behavior::PURE,
        OperandKind::Expression if operand.text().starts_with("blockaddress") => {
            return Behavior::PURE;
        }
        OperandKind::Expression if super::pointers::split_byte_step(operand.text()).is_some() => {
            return Behavior::CREATES_POISON;
        }
        OperandKind::Expression => expression_flaws(operand),
        _ => return Behavior::PURE,
    };
    match levels.checked_sub(1).and_then(|levels| Some((operand.parts()?, levels))) {
        Some((parts, levels)) => parts.iter().fold(own, |all, &p| all | flaws_within(p, levels)),
        None => Behavior::OPAQUE | when(operand.may_trap(), Behavior::UNDEFINED_BEHAVIOR),
    }
}

impl Operand<'_> {
    /// Whether it is a constant that holds a division, as one can up to LLVM 14. That runs where the
    /// constant is used, which for a phi is on one edge.
    fn may_trap(self) -> bool {
        if !matches!(self.kind(), OperandKind::Expression | OperandKind::Aggregate) {
            return false;
        }
        let mut parser = self.module.parser(self.span());
        while parser.kind() != Kind::End
            && !matches!(parser.text(), "udiv" | "sdiv" | "urem" | "srem")
        {
            parser.bump();
        }
        parser.kind() != Kind::End
    }
}

fn expression_flaws(operand: Operand<'_>) -> Behavior {
    use Opcode::*;
    match operand.expression() {
        Some((GetElementPtr | Add | Sub | Xor | Trunc | PtrToInt | IntToPtr | BitCast, flags)) => {
            promised_by(flags) | when(flags.contains(Flag::Unknown), Behavior::CREATES_POISON)
        }
        // Until LLVM 15, a constant could divide, whenever an instruction that names it ran.
        Some((UDiv | SDiv | URem | SRem, _)) => Behavior::OPAQUE | Behavior::UNDEFINED_BEHAVIOR,
        _ => Behavior::OPAQUE,
    }
}

/// The signed numbers in an integer constant, or in a vector of them.
#[derive(Clone, Copy)]
pub(super) struct Lanes {
    pub(super) least: i128,
    pub(super) greatest: i128,
    pub(super) width: u32,
}

/// Reads `constant` at the type of `typed`, since a second operand is written without one.
pub(super) fn lanes_of(constant: Option<Operand<'_>>, typed: Option<Operand<'_>>) -> Option<Lanes> {
    let constant = constant.filter(|constant| constant.value().is_none())?;
    let ty = typed?.ty()?;
    let width = integer_width(ty).or_else(|| match ty.kind() {
        TypeKind::Vector { element, .. } => integer_width(element),
        _ => None,
    })?;
    if constant.kind() != OperandKind::Aggregate {
        return signed(constant, width).map(|number| Lanes {
            least: number,
            greatest: number,
            width,
        });
    }
    let numbers: Vec<_> =
        constant.parts()?.iter().map(|&lane| signed(lane, width)).collect::<Option<_>>()?;
    Some(Lanes { least: *numbers.iter().min()?, greatest: *numbers.iter().max()?, width })
}

#[inline]
pub(super) fn integer_width(ty: Type<'_>) -> Option<u32> {
    ty.text().strip_prefix('i')?.parse().ok()
}

/// So that `i8 255` is -1, and `i8 256` is 0.
#[inline]
fn signed(literal: Operand<'_>, width: u32) -> Option<i128> {
    let unused_bits = 128 - width.clamp(1, 128);
    literal.integer().map(|number| number << unused_bits >> unused_bits)
}

/// A number in decimal, or in unsigned hexadecimal.
fn integer(width: u16, text: &str) -> Option<Int> {
    let Some(digits) = text.strip_prefix("u0x") else { return Int::parse(width, text) };
    digits.chars().try_fold(Int::new(width, 0), |sum, digit| {
        Some(sum * sum.with(16) + sum.with(digit.to_digit(16)?.into()))
    })
}
