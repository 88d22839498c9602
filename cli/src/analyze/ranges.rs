//! `--show ranges`.

use meetpoint::code::Analyses;
use meetpoint::meaning::{Int, Semantics};
use meetpoint::ranges::{KnownBits, Range, RangesOf};
use serde::Serialize;

use super::facts::as_object;
use crate::input::Listing;

#[derive(Serialize)]
pub struct Ranges {
    #[serde(serialize_with = "as_object")]
    pub values: Vec<(String, Bounds)>,
}

#[derive(Serialize)]
pub struct Bounds {
    signed: [String; 2],
    unsigned: [String; 2],
    known_zeros: String,
    known_ones: String,
    #[serde(skip)]
    pub range: Range,
}

pub fn gather<'a, L: Listing<View<'a>: Semantics>>(
    listing: &'a L,
    analyses: &Analyses<'_, L::View<'a>>,
    ranges: &RangesOf<L::View<'a>>,
) -> Ranges {
    let defined = analyses.blocks().iter().flat_map(|&block| {
        let results = analyses.instructions(block).iter().flat_map(|&it| analyses.results(it));
        analyses.parameters(block).chain(results)
    });
    let describe = |value| {
        let range = ranges.of(value)?;
        let bounds = Bounds {
            signed: <[Int; 2]>::from(range.signed()).map(|it| it.to_string()),
            unsigned: <[Int; 2]>::from(range.unsigned()).map(unsigned),
            known_zeros: unsigned(range.bits().zeros),
            known_ones: unsigned(range.bits().ones),
            range,
        };
        Some((listing.name_of_value(value), bounds))
    };
    Ranges { values: defined.filter_map(describe).collect() }
}

/// In decimal.
pub fn unsigned(number: Int) -> String {
    // An `Int` prints as signed, and the widest has no bit to spare.
    let wide = number.zero_extend(Int::MOST_BITS);
    match wide.divide(wide.with(10)) {
        Some((tens, units)) if wide.is_negative() => format!("{tens}{units}"),
        _ => wide.to_string(),
    }
}

/// What is known, as in `0..=12, low bits 00`. Each part is left out if it says nothing more.
pub fn in_words(range: &Range) -> String {
    if let Some(number) = range.constant() {
        let is_flag = range.width() == 1;
        return if is_flag { number.is_negative().to_string() } else { number.to_string() };
    }
    let (full, (low, high)) = (Range::full(range.width()), range.signed());
    let mut parts = Vec::new();
    if range.is_non_negative() {
        parts.push(format!("{low}..={high}"));
    } else {
        parts.extend((range.signed() != full.signed()).then(|| format!("signed {low}..={high}")));
        let [low, high] = <[Int; 2]>::from(range.unsigned()).map(unsigned);
        let is_bounded = range.unsigned() != full.unsigned();
        parts.extend(is_bounded.then(|| format!("unsigned {low}..={high}")));
    }
    let KnownBits { zeros, ones } = range.bits();
    let bit = |number: Int, at: u16| number.shift_right(at.into()).low_bits() & 1 == 1;
    // The bounds imply the known bits above the first that is unknown.
    let below_unknown = (0..range.width()).rev().skip_while(|&at| bit(zeros | ones, at));
    let digit = |at| match (bit(zeros, at), bit(ones, at)) {
        (true, _) => '0',
        (_, true) => '1',
        _ => '?',
    };
    let digits: String = below_unknown.map(digit).skip_while(|&it| it == '?').collect();
    parts.extend((!digits.is_empty()).then(|| format!("low bits {digits}")));
    if parts.is_empty() { "any number".into() } else { parts.join(", ") }
}
