//! Ranges and decided compares, against what a run holds.

use meetpoint::code::Point;
use meetpoint::edit::{Editor, Value};
use meetpoint::meaning::{Int, Op, Predicate};
use meetpoint::ranges::{Range, RangesOf};

use super::Informative;
use super::arithmetic::Number;
use super::machine::{Moment, Values};
use crate::vocabulary::integers::holds;

enum Claim {
    /// The unsigned bounds, the signed ones, and the bits that are clear and set.
    Within {
        value: Value,
        numbers: [i64; 6],
        is_later: bool,
    },
    Holds(Predicate, Value, Value),
}

/// The claims at the start of each block and after each instruction, and whether a run has come there.
#[derive(Default)]
pub(super) struct Facts {
    starts: Vec<(Vec<Claim>, bool)>,
    afters: Vec<(Vec<Claim>, bool)>,
}

fn within(value: Value, range: Range, is_later: bool) -> Claim {
    let (unsigned, signed) = (|it: Int| it.low_bits() as i64, |it: Int| it.to_i64().unwrap_or(0));
    let ((a, b), (x, y), bits) = (range.unsigned(), range.signed(), range.bits());
    let numbers =
        [unsigned(a), unsigned(b), signed(x), signed(y), unsigned(bits.zeros), unsigned(bits.ones)];
    Claim::Within { value, numbers, is_later }
}

fn put(table: &mut Vec<(Vec<Claim>, bool)>, index: usize, claims: Vec<Claim>) {
    table.resize_with(table.len().max(index + 1), Default::default);
    table[index].0 = claims;
}

impl Facts {
    pub(super) fn new(editor: &Editor, ranges: &RangesOf<Editor>) -> Self {
        let (tree, mut this) = (editor.dominators(), Self::default());
        // `new` are defined at the point, and come last in `scope`.
        let claims = |point, scope: &[Value], new: &[Value], asks_all: bool| {
            let own = new.iter().filter_map(|&it| Some((it, ranges.of(it)?)));
            let own = own.filter(|it| !it.1.is_full());
            let mut claims = Vec::from_iter(own.map(|(it, range)| within(it, range, false)));
            let known = scope.iter().filter_map(|&it| Some((it, ranges.at(it.into(), point)?)));
            let known = Vec::from_iter(known);
            let asked = if asks_all { 0 } else { known.len().saturating_sub(new.len()) };
            for (index, &(a, range)) in known.iter().enumerate().skip(asked) {
                claims.extend((ranges.of(a) != Some(range)).then(|| within(a, range, true)));
                for &(b, other) in known[..index].iter().filter(|it| it.1.width() == range.width())
                {
                    let open = Predicate::ALL.into_iter().step_by(2);
                    for it in open.filter(|&it| range.decides(it, &other).is_none()) {
                        let answer = ranges.decides(it, a.into(), b.into(), point);
                        let truth = answer.map(|holds| if holds { it } else { it.inverse() });
                        claims.extend(truth.map(|it| Claim::Holds(it, a, b)));
                    }
                }
            }
            claims
        };
        for block in editor.layout().filter(|&it| tree.is_reachable(it)) {
            let mut scope = Vec::new();
            for above in editor.layout().filter(|&it| it != block && tree.dominates(it, block)) {
                scope.extend(editor.joins(above));
                scope.extend(editor.instructions_of(above).filter_map(|it| editor.result(it)));
            }
            scope.extend(editor.joins(block));
            let found = claims(Point::Start(block), &scope, editor.joins(block), true);
            put(&mut this.starts, block.index(), found);
            for inst in editor.instructions_of(block) {
                scope.extend(editor.results(inst));
                let is_check = matches!(editor.op(inst), Op::Assume | Op::TrapIfZero(_));
                let found = claims(Point::After(inst), &scope, editor.results(inst), is_check);
                put(&mut this.afters, inst.index(), found);
            }
        }
        this
    }

    pub(super) fn check(&mut self, moment: Moment, values: &Values) -> Result<(), String> {
        let (claims, is_reached) = match moment {
            Moment::Start(block) => &mut self.starts[block.index()],
            Moment::After(inst, _) => &mut self.afters[inst.index()],
            Moment::Entry | Moment::Edge(..) => return Ok(()),
        };
        *is_reached = true;
        match (claims.iter().find_map(|it| it.fault(values)), moment) {
            (Some(fault), Moment::Start(block)) => {
                Err(format!("at the start of {block:?}, {fault}"))
            }
            (Some(fault), Moment::After(inst, _)) => Err(format!("after {inst:?}, {fault}")),
            _ => Ok(()),
        }
    }

    pub(super) fn tally(&self, all: &mut Informative) {
        for claim in self.starts.iter().chain(&self.afters).filter(|it| it.1).flat_map(|it| &it.0) {
            match claim {
                Claim::Within { is_later: false, .. } => all.ranges += 1,
                Claim::Within { .. } => all.narrowed += 1,
                Claim::Holds(..) => all.relations += 1,
            }
        }
    }
}

impl Claim {
    fn fault(&self, values: &Values) -> Option<String> {
        match *self {
            Self::Within { value, numbers: [low, high, least, most, zeros, ones], .. } => {
                let it @ Number { bits, .. } = values[value.index()]?;
                let is_within = (low..=high).contains(&bits)
                    && (least..=most).contains(&it.read(true))
                    && (bits & zeros, !bits & ones) == (0, 0);
                (!is_within).then(|| {
                    format!(
                        "{value:?} is {bits}, out of its range: {low} to {high}, signed {least} to {most}, \
                         clear {zeros:#b}, set {ones:#b}"
                    )
                })
            }
            Self::Holds(predicate, left, right) => {
                let (a, b) = (values[left.index()]?, values[right.index()]?);
                (!holds(predicate, [a.bits, b.bits], [a.read(true), b.read(true)])).then(|| {
                    format!(
                        "{left:?} {predicate:?} {right:?} is untrue of {} and {}",
                        a.bits, b.bits
                    )
                })
            }
        }
    }
}
