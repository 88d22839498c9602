//! Sizes and alignments of types, by the module's `target datalayout`.

use super::constants::integer_width;
use crate::types::Fields;
use crate::{Module, Type, TypeKind};

/// How deeply a type may nest and still have a layout. A faulty one may contain itself.
const MOST_NESTING: u32 = 32;

/// In bytes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Layout {
    /// How much a load reads.
    pub(super) size: u64,
    pub(super) align: u64,
    /// Whether every release of LLVM gives it this alignment. If not, it has no known place in a
    /// structure.
    is_settled: bool,
    nesting: u32,
}

impl Layout {
    /// The distance between the elements of an array.
    pub(super) fn stride(self) -> Option<u64> {
        self.size.checked_next_multiple_of(self.align)
    }
}

/// Each list pairs a width in bits with an alignment in bytes. Later entries override earlier ones.
#[derive(Debug)]
pub(super) struct DataLayout {
    integers: Vec<(u64, u64)>,
    floats: Vec<(u64, u64)>,
    vectors: Vec<(u64, u64)>,
    /// By address space.
    pointers: Vec<(u64, (u64, u64))>,
    aggregates: u64,
    /// By address space: how many bits its addresses are computed in.
    indices: Vec<(u64, u64)>,
    /// Releases of LLVM may disagree on the alignment of integers with more bits than this.
    widest_settled: u64,
}

fn latest<T: Copy>(list: &[(u64, T)], key: u64) -> Option<T> {
    list.iter().rfind(|entry| entry.0 == key).map(|entry| entry.1)
}

impl DataLayout {
    /// Where none is written, LLVM takes the target's. `None` if we do not know that one, or if the
    /// text is only part of a module.
    pub(super) fn of(module: &Module<'_>) -> Option<Self> {
        let triple = module.triple().unwrap_or_default();
        if let Some(text) = module.data_layout().filter(|text| !text.is_empty()) {
            // Since LLVM 18, bitcode for several targets gains an entry for `i128` as it is read.
            let is_settled = triple.is_empty() || text.contains("i128:");
            return Self::parse(text, if is_settled { u64::MAX } else { 64 });
        }
        if triple.is_empty() {
            let is_unknown = module.data_layout().is_none() && module.is_part();
            return Self::parse("", u64::MAX).filter(|_| !is_unknown);
        }
        let text = match triple.split('-').next()? {
            _ if triple.ends_with("32") || triple.contains("nacl") => return None,
            "x86_64" => "p270:32:32-p271:32:32-i64:64-i128:128-f80:128",
            "aarch64" | "arm64" => "p270:32:32-p271:32:32-i64:64-i128:128",
            "riscv64" => "i64:64-i128:128",
            _ => return None,
        };
        Self::parse(text, if module.release().takes_layout_from_triple() { u64::MAX } else { 32 })
    }

    /// `None` if a part that matters here is malformed.
    fn parse(text: &str, widest_settled: u64) -> Option<Self> {
        let mut layout = Self {
            integers: vec![(8, 1), (16, 2), (32, 4), (64, 4)],
            floats: Vec::new(),
            vectors: Vec::new(),
            pointers: vec![(0, (64, 8))],
            aggregates: 1,
            indices: vec![(0, 64)],
            widest_settled,
        };
        for part in text.split('-').filter(|part| part.starts_with(['i', 'f', 'v', 'p', 'a'])) {
            let mut fields = part[1..].split(':');
            let head = fields.next()?;
            let key = if head.is_empty() { 0 } else { head.parse().ok()? };
            let mut next = || fields.next()?.parse::<u64>().ok();
            let bytes = |bits: u64| (bits / 8).max(1);
            match part.as_bytes()[0] {
                b'i' => layout.integers.push((key, bytes(next()?))),
                b'f' => layout.floats.push((key, bytes(next()?))),
                b'v' => layout.vectors.push((key, bytes(next()?))),
                b'p' => {
                    let (bits, align, _preferred) = (next()?, next()?, next());
                    layout.pointers.push((key, (bits, bytes(align))));
                    layout.indices.push((key, next().unwrap_or(bits)));
                }
                _ => layout.aggregates = bytes(next()?),
            }
        }
        Some(layout)
    }

    /// An integer of an unlisted width is aligned like the next wider one, or else the widest.
    fn integer(&self, bits: u64) -> Option<(u64, u64)> {
        let widths = self.integers.iter().map(|entry| entry.0);
        let listed = widths.clone().filter(|&width| width >= bits).min().or(widths.max())?;
        Some((bits, latest(&self.integers, listed)?))
    }

    /// The width in bits and the alignment of anything but an array or a structure.
    fn primitive(&self, kind: &TypeKind<'_>) -> Option<(u64, u64)> {
        let natural = |list, bits: u64| {
            Some((bits, latest(list, bits).or(bits.div_ceil(8).checked_next_power_of_two())?))
        };
        match *kind {
            TypeKind::Integer(bits) => self.integer(bits.into()),
            TypeKind::Float(bits) => natural(&self.floats, bits.into()),
            TypeKind::Pointer { address_space } => {
                latest(&self.pointers, address_space.into()).or(latest(&self.pointers, 0))
            }
            TypeKind::Vector { length, element, is_scalable: false } => match element.kind() {
                TypeKind::Vector { .. } => None,
                element => natural(&self.vectors, self.primitive(&element)?.0.checked_mul(length)?),
            },
            _ => None,
        }
    }
}

impl Module<'_> {
    pub(super) fn read_layout(&self, ty: Type<'_>) -> Option<Layout> {
        let span = if ty.text().starts_with('%') { ty.definition().span() } else { ty.span() };
        self.cache().layouts.get_or_read(span, || self.layout_within(ty, MOST_NESTING))
    }

    /// The offsets of the fields, as far as they have sizes.
    pub(super) fn field_offsets(
        &self,
        fields: &Fields<'_>,
        is_packed: bool,
    ) -> impl Iterator<Item = u64> {
        fields.iter().scan(0, move |end: &mut u64, field| {
            let field = self.read_layout(field).filter(|it| it.is_settled || is_packed)?;
            let offset = end.checked_next_multiple_of(if is_packed { 1 } else { field.align })?;
            *end = offset.checked_add(field.stride()?)?;
            Some(offset)
        })
    }

    /// How many bits the addresses of `pointer` are computed in.
    #[inline]
    pub(super) fn index_width(&self, pointer: Type<'_>) -> Option<u16> {
        let space = match self.bytes(pointer.span()) {
            b"ptr" => 0,
            _ if let TypeKind::Pointer { address_space } = pointer.kind() => address_space,
            _ => return None,
        };
        let widths = &self.cache().data_layout.as_ref()?.indices;
        let width = latest(widths, space.into()).or(latest(widths, 0))?;
        (1..=128).contains(&width).then_some(width as u16)
    }

    /// How many bits a plain pointer has.
    pub(crate) fn pointer_width(&self) -> Option<u16> {
        latest(&self.cache().data_layout.as_ref()?.pointers, 0)?.0.try_into().ok()
    }

    fn layout_within(&self, ty: Type<'_>, levels: u32) -> Option<Layout> {
        let named = ty.text().starts_with('%').then(|| self.cached(ty.text())).flatten();
        let Some(slot) = named.map(|entity| &entity.layout) else {
            return self.compute(ty, levels);
        };
        // Not `get_or_init`, which a type that contains itself would enter twice.
        let layout = slot.get().copied().or_else(|| self.compute(ty, levels))?;
        Some(*slot.get_or_init(|| layout)).filter(|layout| layout.nesting <= levels)
    }

    fn compute(&self, ty: Type<'_>, levels: u32) -> Option<Layout> {
        let rules = self.cache().data_layout.as_ref()?;
        let kind = match (integer_width(ty), ty.text()) {
            (Some(bits), _) => TypeKind::Integer(bits),
            (_, "ptr") => TypeKind::Pointer { address_space: 0 },
            _ => ty.kind(),
        };
        match kind {
            TypeKind::Array { length, element } => {
                let element = self.layout_within(element, levels.checked_sub(1)?)?;
                let size = element.stride()?.checked_mul(length)?;
                Some(Layout { size, nesting: element.nesting + 1, ..element })
            }
            TypeKind::Struct { fields, is_packed } => {
                let packed = self.pack(&fields, is_packed, levels.checked_sub(1)?)?;
                let align = if is_packed { 1 } else { packed.align.max(rules.aggregates) };
                Some(Layout {
                    size: packed.stride()?,
                    align,
                    nesting: packed.nesting + 1,
                    ..packed
                })
            }
            kind => {
                let (bits, align) = rules.primitive(&kind)?;
                let is_settled =
                    bits <= rules.widest_settled || !matches!(kind, TypeKind::Integer(_));
                // The stride of any other width depends on the alignment.
                (is_settled || bits.is_power_of_two()).then_some(())?;
                Some(Layout { size: bits.div_ceil(8), align, is_settled, nesting: 0 })
            }
        }
    }

    /// Lays `fields` out in a row, with no padding after the last.
    fn pack(&self, fields: &Fields<'_>, is_packed: bool, levels: u32) -> Option<Layout> {
        let empty = Layout { size: 0, align: 1, is_settled: true, nesting: 0 };
        fields.iter().try_fold(empty, |row, field| {
            let field =
                self.layout_within(field, levels).filter(|it| it.is_settled || is_packed)?;
            let align = if is_packed { 1 } else { field.align };
            let size = row.size.checked_next_multiple_of(align)?.checked_add(field.stride()?)?;
            Some(Layout {
                size,
                align: row.align.max(align),
                nesting: row.nesting.max(field.nesting),
                ..row
            })
        })
    }
}
