//! The bytes of constant globals.

use std::iter::repeat_n;
use std::sync::Arc;

use meetpoint::meaning::{self, Constant, Contents, Int};

use super::shapes::Shape;
use crate::name::Name;
use crate::{Global, Module, Operand, OperandKind};

/// A larger global is left unread.
const MOST_BYTES: u64 = 1 << 16;

impl Module<'_> {
    /// What the constant global that is the entity at `index` holds in every run.
    pub(crate) fn contents(&self, index: usize) -> Option<Arc<Contents>> {
        let slot = &self.cache().entities.get(index)?.contents;
        slot.get_or_init(|| self.read_contents(Global::new(self, index)).map(Arc::new)).clone()
    }

    fn read_contents(&self, global: Global<'_>) -> Option<Contents> {
        self.with_shape(global.value_type()?, |shape| {
            let size = shape.layout.filter(|layout| layout.size <= MOST_BYTES)?.size;
            let mut out = Contents::default();
            let mut pending = vec![(global.definitive_initializer()?, 0, shape)];
            while let Some((constant, offset, shape)) = pending.pop() {
                if constant.kind() == OperandKind::Aggregate && !shape.members.is_empty() {
                    let parts = constant.parts().filter(|it| it.len() as u64 == shape.length)?;
                    for (index, part) in parts.into_iter().enumerate().rev() {
                        let (distance, inner) = self.part_of(shape, index)?;
                        pending.push((part, offset + distance, inner));
                    }
                } else {
                    pad(offset, &mut out)?;
                    self.push_leaf(constant, shape, &mut out)?;
                }
            }
            pad(size, &mut out).map(|()| out)
        })
    }

    /// Appends a `constant` that is not taken apart. `None` if it does not fit its `shape`.
    fn push_leaf(&self, constant: Operand<'_>, shape: &Shape, out: &mut Contents) -> Option<()> {
        let size = usize::try_from(shape.layout?.size).ok()?;
        match constant.text() {
            _ if self.type_id(constant.ty()) != shape.id => return None,
            "zeroinitializer" | "null" => out.push_bytes(repeat_n(0, size)),
            "undef" | "poison" => out.push_undefined(size),
            text if let Some(string) = text.strip_prefix('c') => {
                let Name::Text(bytes) = Name::bare(string) else { return None };
                (bytes.len() == size).then(|| out.push_bytes(bytes.iter().copied()))?;
            }
            _ if matches!(shape.id, meaning::Type::Other(_)) => out.push_unknown(size, None),
            _ => match self.constant(constant) {
                // The bits that fill up the last byte of any other width are not specified.
                Constant::Int(bits) if bits.width() % 8 == 0 => self.push_bits(bits, out),
                Constant::Float(_, bits) => {
                    self.push_bits(Int::new(8 * size as u16, bits.into()), out)
                }
                address @ Constant::Pointer(_) => out.push_unknown(size, Some(address)),
                _ => out.push_unknown(size, None),
            },
        }
        Some(())
    }

    fn push_bits(&self, bits: Int, out: &mut Contents) {
        let places = 0..u32::from(bits.width() / 8);
        let bytes = places.map(|place| bits.shift_right(8 * place).low_bits() as u8);
        if self.cache().is_big_endian { out.push_bytes(bytes.rev()) } else { out.push_bytes(bytes) }
    }
}

/// Fills `out` up to `end` with zeros, which is what LLVM emits for padding.
fn pad(end: u64, out: &mut Contents) -> Option<()> {
    let count = usize::try_from(end).ok()?.checked_sub(out.size())?;
    out.push_bytes(repeat_n(0, count));
    Some(())
}
