//! A run of numbers in which a small one takes one byte: LEB128.

use alloc::vec::Vec;

use crate::index::{Index, Packed};

/// A number that is written as its distance from the last in its series.
#[derive(Clone, Copy)]
pub(super) enum Series {
    BlockOrigin,
    Target,
    Origin,
    Frame,
    Operand,
    Namesake,
    Home,
    Definer,
}

const SERIES: usize = Series::Definer as usize + 1;

#[derive(Default)]
pub(super) struct Writer {
    pub(super) bytes: Vec<u8>,
    last: [u32; SERIES],
}

impl Writer {
    #[inline]
    pub(super) fn put(&mut self, mut number: u32) {
        while number >= 0x80 {
            self.bytes.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.bytes.push(number as u8);
    }

    #[inline]
    pub(super) fn put_next(&mut self, series: Series, number: u32) {
        let last = core::mem::replace(&mut self.last[series as usize], number);
        let distance = number.wrapping_sub(last) as i32;
        // The sign goes to the lowest bit.
        self.put(((distance << 1) ^ (distance >> 31)) as u32);
    }

    #[inline]
    pub(super) fn put_id<I: Index>(&mut self, series: Series, id: Packed<I>) {
        self.put_next(series, id.get().map_or(0, |id| id.index() as u32 + 1));
    }
}

pub(super) struct Reader<'a> {
    bytes: core::slice::Iter<'a, u8>,
    last: [u32; SERIES],
}

impl<'a> Reader<'a> {
    pub(super) fn new(bytes: &'a [u8]) -> Self {
        Self { bytes: bytes.iter(), last: [0; SERIES] }
    }

    #[inline]
    pub(super) fn get(&mut self) -> u32 {
        let (mut number, mut shift) = (0, 0);
        for &byte in &mut self.bytes {
            number |= u32::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                break;
            }
            shift += 7;
        }
        number
    }

    #[inline]
    pub(super) fn get_next(&mut self, series: Series) -> u32 {
        let distance = self.get();
        let last = &mut self.last[series as usize];
        *last = last.wrapping_add((distance >> 1) ^ (distance & 1).wrapping_neg());
        *last
    }

    #[inline]
    pub(super) fn get_id<I: Index>(&mut self, series: Series) -> Packed<I> {
        self.get_next(series).checked_sub(1).map(|index| I::new(index as usize)).into()
    }
}
