//! Types, read once and interned.

use std::sync::{Arc, OnceLock, PoisonError};

use meetpoint::meaning::{self, Description, Int};
use meetpoint_text::Span;

use super::layout::Layout;
use crate::syntax::Kind;
use crate::{Module, Type, TypeKind, Value};

/// `ptr`. Every other pointer has the number of its text.
pub(crate) const PLAIN_POINTER: meaning::Type = meaning::Type::Pointer(0);

/// A tuple with more is accessed only whole.
const MOST_FIELDS: u64 = 32;

/// What is known of a type.
pub(super) struct Shape {
    pub(super) id: meaning::Type,
    pub(super) layout: Option<Layout>,
    pub(super) is_structure: bool,
    /// How many fields or elements it has.
    pub(super) length: u64,
    /// The fields of a structure, or the element of an array. Only a type with a layout has any, which
    /// bounds how deeply they nest.
    pub(super) members: Box<[Member]>,
}

pub(super) struct Member {
    pub(super) offset: u64,
    span: Span,
    shape: OnceLock<Arc<Shape>>,
}

impl Module<'_> {
    /// The type as the core sees it.
    #[inline]
    pub(crate) fn type_id(&self, ty: Option<Type<'_>>) -> meaning::Type {
        match ty.map(|ty| (ty, self.bytes(ty.span()))) {
            None => meaning::Type::UNKNOWN,
            Some((_, b"ptr")) => PLAIN_POINTER,
            Some((_, b"i32")) => meaning::Type::Int(32),
            Some((_, b"i64")) => meaning::Type::Int(64),
            Some((_, b"i8")) => meaning::Type::Int(8),
            Some((_, b"i16")) => meaning::Type::Int(16),
            Some((_, b"i1")) => meaning::Type::Int(1),
            Some((ty, _)) => self.rarer_type_id(ty),
        }
    }

    #[inline(never)]
    fn rarer_type_id(&self, ty: Type<'_>) -> meaning::Type {
        self.with_shape(ty, |shape| shape.id)
    }

    /// `None` for a type without a fixed size.
    #[inline]
    pub(super) fn layout(&self, ty: Type<'_>) -> Option<Layout> {
        self.with_shape(ty, |shape| shape.layout)
    }

    #[inline]
    pub(super) fn with_shape<T>(&self, ty: Type<'_>, look: impl FnOnce(&Shape) -> T) -> T {
        let cache = self.cache();
        let slot = match self.bytes(ty.span()) {
            b"ptr" => Some(&cache.common_shapes[0]),
            b"i8" => Some(&cache.common_shapes[1]),
            b"i16" => Some(&cache.common_shapes[2]),
            b"i32" => Some(&cache.common_shapes[3]),
            b"i64" => Some(&cache.common_shapes[4]),
            [b'%', ..] => self.cached(ty.text()).map(|entity| &entity.shape),
            _ => None,
        };
        match slot {
            Some(slot) => look(slot.get_or_init(|| self.read_shape(ty))),
            None => look(&self.shape_by_text(ty)),
        }
    }

    pub(super) fn shape_of<'s>(&self, member: &'s Member) -> &'s Shape {
        member.shape.get_or_init(|| self.shape_by_text(Type::written(self, member.span)))
    }

    /// The offset and the shape of the field or element of `outer` at `index`.
    pub(super) fn part_of<'s>(&self, outer: &'s Shape, index: usize) -> Option<(u64, &'s Shape)> {
        if index as u64 >= outer.length {
            return None;
        } else if outer.is_structure {
            return outer.members.get(index).map(|field| (field.offset, self.shape_of(field)));
        }
        let element = self.shape_of(outer.members.first()?);
        Some((element.layout?.stride()? * index as u64, element))
    }

    /// Gives `out` the fields of a `tuple` that is loaded or stored, if they are few and all known.
    pub(super) fn list_fields(&self, tuple: &Shape, out: &mut Description<Value>) {
        let fields = (0..tuple.length as usize).map(|index| {
            let (offset, field) = self.part_of(tuple, index)?;
            Some((u32::try_from(offset).ok()?, u32::try_from(field.layout?.size).ok()?, field.id))
        });
        if tuple.length <= MOST_FIELDS && fields.clone().all(|field| field.is_some()) {
            fields.flatten().for_each(|(offset, size, ty)| _ = out.field(offset, size, ty));
        }
    }

    fn shape_by_text(&self, ty: Type<'_>) -> Arc<Shape> {
        let shapes = &self.cache().shapes;
        let known = shapes.read().unwrap_or_else(PoisonError::into_inner).get(ty.text()).cloned();
        known.unwrap_or_else(|| {
            let shape = Arc::new(self.read_shape(ty));
            shapes
                .write()
                .unwrap_or_else(PoisonError::into_inner)
                .insert(ty.text().into(), shape.clone());
            shape
        })
    }

    fn read_shape(&self, ty: Type<'_>) -> Shape {
        let (layout, kind) = (self.read_layout(ty), ty.kind());
        let is_structure = matches!(kind, TypeKind::Struct { .. });
        let text = spaced(if is_structure { ty } else { ty.definition() }, self);
        let number = || self.cache().texts.number(&text);
        let id = match (&kind, &*text) {
            (&TypeKind::Integer(bits), _)
                if text.starts_with('i') && (1..=Int::MOST_BITS.into()).contains(&bits) =>
            {
                meaning::Type::Int(bits as u16)
            }
            (_, "float") => meaning::Type::F32,
            (_, "double") => meaning::Type::F64,
            (_, "ptr" | "ptr addrspace(0)") => PLAIN_POINTER,
            (TypeKind::Pointer { .. }, _) => meaning::Type::Pointer(number()),
            (TypeKind::Struct { .. } | TypeKind::Array { .. }, _) => meaning::Type::Tuple(number()),
            _ => meaning::Type::Other(number()),
        };
        let member = |(offset, ty): (u64, Type<'_>)| Member {
            offset,
            span: ty.span(),
            shape: OnceLock::new(),
        };
        let length = match &kind {
            TypeKind::Array { length, .. } => *length,
            TypeKind::Struct { fields, .. } => fields.iter().count() as u64,
            _ => 0,
        };
        let members = match kind {
            _ if layout.is_none() => Box::default(),
            TypeKind::Array { element, .. } => [member((0, element))].into(),
            TypeKind::Struct { fields, is_packed } => {
                self.field_offsets(&fields, is_packed).zip(fields.iter()).map(member).collect()
            }
            _ => Box::default(),
        };
        Shape { id, layout, is_structure, length, members }
    }

    /// Appends the text of `ty`, and tells whether it has one.
    pub(crate) fn spell_type(&self, ty: meaning::Type, out: &mut String) -> bool {
        match ty {
            meaning::Type::Int(width) => {
                out.push('i');
                crate::write::push_number(width.into(), out);
            }
            meaning::Type::F32 => out.push_str("float"),
            meaning::Type::F64 => out.push_str("double"),
            PLAIN_POINTER => out.push_str("ptr"),
            meaning::Type::Pointer(number)
            | meaning::Type::Tuple(number)
            | meaning::Type::Other(number) => {
                return self.cache().texts.text(number).map(|text| out.push_str(&text)).is_some();
            }
            _ => return false,
        }
        true
    }
}

/// The tokens of `ty`, spaced as LLVM prints them.
fn spaced(ty: Type<'_>, module: &Module<'_>) -> String {
    let (mut text, mut last) = (String::new(), "(");
    let mut parser = module.parser(ty.span());
    while parser.kind() != Kind::End {
        let token = parser.text();
        parser.bump();
        let is_joined = matches!(last, "(" | "[" | "<")
            || matches!(token, "," | "*" | ")" | "]" | ">")
            || matches!((last, token), ("addrspace" | "target", "(") | ("{", "}"));
        text.extend([if is_joined { "" } else { " " }, token]);
        last = token;
    }
    text
}
